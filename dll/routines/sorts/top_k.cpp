// A few best values of a row lie in as many of its groups: those with the best of their own. For more, the best k are
// among the best k of the row's pieces, and sorting a piece at a time bounds the scratch space.
#include <bit>

#include "core/error.h"
#include "core/overlap.h"
#include "routines/formulas/formula.h"
#include "routines/generated/sorts.h"
#include "routines/result.h"
#include "routines/rows.h"
#include "routines/sorts/best_of_groups.graft.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

// An argsort of this part of the input needs no more than twice the whole.
constexpr i64 pieces = 16;
constexpr i64 smallest_piece = 1 << 20;

// (rows, k) values and their positions.
struct Best {
  Array values, indices;

  static Best make(const Array& like, const Dims& shape) {
    return {{like.context(), like.type, shape}, {like.context(), Type::i64, shape}};
  }
  Best sliced(int axis, i64 start, i64 count) const {
    return {values.with(values.sliced(axis, start, count)), indices.with(indices.sliced(axis, start, count))};
  }
};

void gather(const Array& from, const Array& order, const Array& to) {
  evaluate("out[r, i] = a[r, order[r, i]]", {{"a", from}, {"order", order}}, &to);
}

void select_at_once(const Array& rows, bool largest, i64 first_index, const Best& best) {
  const Array order = argsort(rows, 1, largest);
  gather(rows, order, best.values);
  evaluate("order + first", {{"order", order.with(order.sliced(1, 0, best.values.shape[1]))}, {"first", first_index}},
           &best.indices);
}

void select_by_pieces(const Array& rows, bool largest, i64 piece, const Best& best) {
  const i64 k = best.values.shape[1], length = rows.shape[1], count = length / piece;
  const Best candidates = Best::make(rows, {rows.shape[0], count * k});
  for (i64 i = 0; i < count; ++i) {
    const i64 start = i * length / count, end = (i + 1) * length / count;
    select_at_once(rows.with(rows.sliced(1, start, end - start)), largest, start, candidates.sliced(1, i * k, k));
  }
  const Array order = argsort(candidates.values, 1, largest);
  gather(candidates.values, order, best.values);
  gather(candidates.indices, order, best.indices);
}

// One kernel that holds each row, and strikes out its best value k times. Where no number is left, the first NaN is
// next.
void select_in_turns(const Array& rows, bool largest, const Best& best) {
  const i64 k = best.values.shape[1];
  const std::string_view first = largest ? "amax" : "amin", last = largest ? "amin" : "amax";
  std::string steps = "over r in 0..size(a, 0), j in 0..size(a, 1)\nlet x = a[r, j]; let n = i32(size(a, 1))\n";
  steps += is_real(rows.type) ? "let worst = end; let number = where(isnan(x), end, x)\n"
                              : text("let worst = {}(x, axis=1); let number = x\n", last);
  std::string is_free = "j >= 0";
  for (i64 turn = 0; turn < k; ++turn) {
    steps += text(
        "let best{0} = {1}(where({2}, number, worst), axis=1)\n"
        "let place{0} = amin(where({2}, i32(j) + where(x == best{0}, 0, n), 2 * n), axis=1)\n"
        "let taken{0} = where(place{0} < n, place{0}, place{0} - n); index{0} = taken{0}\n",
        turn, first, is_free);
    is_free += text(" and j != taken{}", turn);
  }
  Formula formula(rows.context(), steps, {{"a", rows}});
  if (is_real(rows.type)) formula.set("end", (largest ? -1 : 1) * std::numeric_limits<f64>::infinity());
  for (i64 turn = 0; turn < k; ++turn) formula.set(text("index{}", turn), best.sliced(1, turn, 1).indices);
  formula.run();
  gather(rows, best.indices, best.values);
}

void select(const Array& rows, bool largest, const Best& best);

// The first value that a sort would give from each group of (rows, groups, group).
Array best_of_groups(const Array& groups, bool largest) {
  if (!is_real(groups.type)) return evaluate(largest ? "amax(a, axis=2)" : "amin(a, axis=2)", {{"a", groups}});
  constexpr f64 infinity = std::numeric_limits<f64>::infinity();
  const Array best =
      evaluate(embedded::best_of_groups, {{"a", groups}, {"direction", largest ? 1 : -1}, {"infinity", infinity}});
  return reshaped(best, groups.shape.without(2));
}

// The values past the last whole group are always candidates.
void select_by_groups(const Array& rows, bool largest, i64 group, const Best& best) {
  const i64 count = rows.shape[0], k = best.values.shape[1], groups = rows.shape[1] / group;
  const View grouped{rows.type, rows.data, {count, groups, group}, {rows.strides[0], group, 1}};
  const Array firsts = best_of_groups(rows.with(grouped), largest);
  const Best leaders = Best::make(firsts, {count, k});
  select(firsts, largest, leaders);
  // In the row's order, so that equal values keep theirs.
  const Array chosen = sort(leaders.indices, 1, false);
  const Array candidates(rows.context(), rows.type, {count, k * group + rows.shape[1] % group});
  const auto place_of = [](std::string_view candidate) {
    return fmt::format(
        "let c = {}; let place = where(c < k * group, chosen[r, c // group] * group + c % group, c + skipped)\n",
        candidate);
  };
  const Binding skipped{"skipped", (groups - k) * group};
  evaluate(place_of("i") + "out[r, i] = a[r, place]",
           {{"a", rows}, {"chosen", chosen}, {"k", k}, {"group", group}, skipped}, &candidates);
  const Best among{best.values, {rows.context(), Type::i64, {count, k}}};
  select(candidates, largest, among);
  evaluate(place_of("among[r, i]") + "out[r, i] = place",
           {{"among", among.indices}, {"chosen", chosen}, {"k", k}, {"group", group}, skipped}, &best.indices);
}

void select(const Array& rows, bool largest, const Best& best) {
  constexpr u64 smallest_group = 16, largest_group = 1024;
  const i64 k = best.values.shape[1];
  const auto share = static_cast<u64>(rows.shape[1] / k);
  const bool has_groups = share >= 8 * smallest_group;
  // Groups take less work for each value, but more launches.
  if (rows.context().is_gpu() && k <= 8 && rows.shape[1] <= 8192 && (!has_groups || rows.size() * k <= 1 << 25)) {
    return select_in_turns(rows, largest, best);
  }
  if (has_groups) {
    const u64 group = std::clamp(u64{1} << std::bit_width(share) / 2, smallest_group, largest_group);
    return select_by_groups(rows, largest, static_cast<i64>(group), best);
  }
  const i64 piece = std::max({rows.size() / pieces, smallest_piece, pieces * k});
  const i64 rows_at_once = std::max<i64>(piece / rows.shape[1], 1);
  for (i64 first = 0; first < rows.shape[0]; first += rows_at_once) {
    const i64 count = std::min(rows_at_once, rows.shape[0] - first);
    const Array some = rows.with(rows.sliced(0, first, count));
    if (rows.shape[1] < 2 * piece) {
      select_at_once(some, largest, 0, best.sliced(0, first, count));
    } else {
      select_by_pieces(some, largest, piece, best.sliced(0, first, count));
    }
  }
}

}  // namespace

Array top_k(const Array& input, i64 k, i32 axis, bool largest, const Array* indices, const Array* out) {
  check_ordered(input);
  axis = checked_axis(axis, input.rank());
  if (k < 0 || k > input.shape[axis]) {
    fail(Status::argument, "k is {}, but must be from 0 to the size of the axis, {}", k, input.shape[axis]);
  }
  const Dims shape = input.shape.with(axis, k);
  check_out(out, input.type, shape);
  check_out(indices, Type::i64, shape, "indices");
  if (out && indices && overlaps(*out, *indices)) fail(Status::argument, "indices overlaps out: use separate arrays");
  Array values = out ? *out : Array(input.context(), input.type, shape);
  if (values.empty()) return values;

  const Dims as_table{values.size() / k, k};
  const bool is_in_place = !out && axis == input.rank() - 1;
  const Best best{is_in_place ? reshaped(values, as_table) : Array(input.context(), input.type, as_table),
                  {input.context(), Type::i64, as_table}};
  select(as_rows(input, axis, input.type), largest, best);
  const auto deliver = [&](const Array& rows, const Array& to) {
    const Array lines = to.with(to.moved(axis, to.rank() - 1));
    copy(reshaped(rows, lines.shape), lines);
  };
  if (!is_in_place) deliver(best.values, values);
  if (indices) deliver(best.indices, *indices);
  return values;
}

}  // namespace graft::routines
