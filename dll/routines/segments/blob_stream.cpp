// Blobs that span the strips of a line-scan camera. Each strip is labelled and measured by itself, and its blobs are
// then joined with those that reached the last row of the strip before.
#include "backend/blobs_sums.h"
#include "backend/segments.h"
#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/blobs.h"
#include "routines/generated/scans.h"
#include "routines/generated/segments.h"
#include "routines/images.h"
#include "routines/result.h"
#include "routines/rows.h"
#include "routines/segments/stream_pairs.graft.h"
#include "routines/segments/stream_parts.graft.h"
#include "routines/segments/stream_state.graft.h"
#include "routines/segments/stream_table.graft.h"
#include "routines/segments/volumes.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

constexpr i64 state_columns = static_cast<i64>(BlobStreamState::per_column);

class Strip {
 public:
  Strip(const Array& mask, const Array& state, const Array* grey, i32 connectivity, bool last)
      : context_(mask.context()),
        state_(checked_state(mask, state, grey)),
        grey_(grey),
        rows_(mask.shape[0]),
        last_(last),
        diagonal_(checked_connectivity(connectivity, 2) == 2),
        labels_(context_, Type::i32, mask.shape),
        count_(filled_array(context_, Type::u32, {}, 0)) {
    if (rows_ == 0 && !last) fail(Status::shape, "mask has no rows, which only the last strip may");
    if (rows_ > 0) count_ = label_volumes(as_volumes(mask, 2), diagonal_ ? 2 : 1, as_volumes(labels_, 2));
  }

  const Array& count() const { return count_; }

  // With room for so many of the strip's own blobs. Calls table_for(how many ended), and fills what that gives.
  void join(i64 room, FunctionRef<Array(const Array&)> table_for) const {
    constexpr f64 far = std::numeric_limits<f64>::infinity();
    const i64 width = state_.shape[0];
    const i64 parts = width + room;
    const Binding state{"state", state_};
    const Binding labels{"labels", labels_};
    const Array parents(context_, Type::i32, {parts});
    const Binding roots{"parents", parents};
    const Array part_sums(context_, Type::f64, {parts, 4});
    const Array part_lows(context_, Type::f64, {parts, 6});
    run(embedded::stream_parts,
        {state, {"blobs", blobs(labels_, room, grey_)}, {"far", far}, {"sums", part_sums}, {"lows", part_lows}, roots});
    const Array pairs(context_, Type::i32, {width, 3, 2});
    run(embedded::stream_pairs, {state, labels, {"room", room}, {"diagonal", diagonal_}, {"pairs", pairs}});
    context_.use<Segments>()->unite(pairs.as<i32>(), 3 * width, parents.as<i32>(), parts);

    const Binding sums{"sums", filled_array(context_, Type::f64, part_sums.shape, 0)};
    const Binding lows{"lows", filled_array(context_, Type::f64, part_lows.shape, far)};
    run("over k in 0..size(parents, 0), field in 0..6\n"
        "if part_sums[k, 0] > 0 { sums[parents[k], field] += part_sums[k, field]; lows[parents[k], field] min= "
        "part_lows[k, field] }",
        {roots, {"part_sums", part_sums}, {"part_lows", part_lows}, sums, lows});
    const Binding firsts{"firsts", filled_array(context_, Type::i32, {parts}, static_cast<f64>(width))};
    run("over x in 0..size(labels, 1)\nlet label = labels[size(labels, 0) - 1, x]\n"
        "if label > 0 && label <= room && !last { firsts[parents[size(labels, 1) + label - 1]] min= x }",
        {labels, {"room", room}, {"last", last_}, roots, firsts});

    const Array ended(context_, Type::boolean, {parts});
    run("ended[k] = sums[k, 0] > 0 && firsts[k] == width", {{"ended", ended}, sums, firsts, {"width", width}});
    const Array ranks = cumulative_sum(ended, 0);
    const Array table = table_for(ranks.with(ranks.selected(0, parts - 1)));
    const Binding chosen{"chosen", filled_array(context_, Type::i32, {table.shape[0]}, -1)};
    run("over k in 0..size(ended, 0)\nif ended[k] { chosen[i64(ranks[k]) - 1] max= k }",
        {{"ended", ended}, {"ranks", ranks}, chosen});
    run(embedded::stream_table, {chosen, sums, lows, {"unknown", f64{NAN}}, {"out", table}});
    run(embedded::stream_state,
        {state, labels, roots, firsts, sums, lows, {"room", room}, {"last", last_}, {"rows", rows_}});
  }

 private:
  static Array checked_state(const Array& mask, const Array& state, const Array* grey) {
    check_volumes(mask, 2, "mask");
    if (mask.rank() != 2 || mask.shape[1] == 0)
      fail(Status::shape, "mask has shape {}, but must be (rows, width), with a width above 0", to_text(mask.shape));
    if (grey) check_same_shape(*grey, "grey", mask, "mask");
    if (state.type != Type::f64) fail(Status::type, "state is {}, but must be f64", name_of(state.type));
    const i64 needed = mask.shape[1] * state_columns;
    if (!state.is_packed() || state.size() < needed) {
      fail(Status::shape, "state has shape {}, but for a width of {} it must be packed and hold {} numbers",
           to_text(state.shape), mask.shape[1], needed);
    }
    return reshaped(part(reshaped(state, {state.size()}), 0, 0, needed), {mask.shape[1], state_columns});
  }

  void run(std::string_view formula, std::initializer_list<Binding> bindings) const {
    Formula(context_, formula, bindings).run();
  }

  Context& context_;
  Array state_;
  const Array* grey_;
  i64 rows_;
  bool last_, diagonal_;
  Array labels_, count_;
};

}  // namespace

Array blob_stream_push(const Array& mask, const Array& state, const Array* grey, i32 connectivity, bool last) {
  const Strip strip(mask, state, grey, connectivity, last);
  Array table = state;
  strip.join(download_values<u32>(strip.count())[0], [&](const Array& ended) {
    return table = Array(mask.context(), Type::f64, {download_values<i64>(packed(ended, Type::i64))[0], blob_columns});
  });
  return table;
}

Array blob_stream_push_fixed(const Array& mask, const Array& state, i64 capacity, const Array* count, const Array* grey,
                             i32 connectivity, bool last, const Array* out) {
  constexpr i64 most = 1 << 30;
  if (capacity < 0 || capacity > most)
    fail(Status::argument, "capacity is {}, but must be from 0 to {}", capacity, most);
  if (count) check_counter(*count, "count");
  const Strip strip(mask, state, grey, connectivity, last);
  const Result result(mask.context(), out, Type::f64, {capacity, blob_columns}, {&mask, &state, grey});
  strip.join(capacity, [&](const Array& ended) {
    if (count)
      evaluate("where(own > capacity, max(i64(own), i64(ended)), i64(ended))",
               {{"own", strip.count()}, {"capacity", capacity}, {"ended", ended}}, count);
    return result.target();
  });
  return result.finish();
}

}  // namespace graft::routines
