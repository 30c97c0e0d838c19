// In sorted order, each different value starts a run.
#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/rearrange.h"
#include "routines/generated/scans.h"
#include "routines/generated/searching.h"
#include "routines/generated/sorts.h"
#include "routines/result.h"
#include "routines/rows.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

Array in_order(const Array& line, const Array& order) { return evaluate("a[order]", {{"a", line}, {"order", order}}); }

Array sorting_order(const Array& line) {
  if (!is_complex(line.type)) return argsort(line, 0, false);
  const Array by_imaginary = argsort(evaluate("where(isnan(a), 0, imag(a))", {{"a", line}}), 0, false);
  const Array reals = evaluate("where(isnan(a), 0.0 / 0, real(a))", {{"a", in_order(line, by_imaginary)}});
  return in_order(by_imaginary, argsort(reals, 0, false));
}

Array sorted_line(const Array& line) {
  return is_complex(line.type) ? in_order(line, sorting_order(line)) : sort(line, 0, false);
}

Array run_starts(const Array& sorted, bool merges_nan) {
  Array starts(sorted.context(), Type::boolean, sorted.shape);
  return evaluate("out[i] = i == 0 || a[i] != a[i - 1] && !(merges_nan && isnan(a[i - 1]))",
                  {{"a", sorted}, {"merges_nan", merges_nan}}, &starts);
}

}  // namespace

Array unique(const Array& input, bool merges_nan) {
  const Array sorted = sorted_line(reshaped(input, {input.size()}));
  return compress(sorted, run_starts(sorted, merges_nan));
}

Array unique_fixed(const Array& input, i64 capacity, const Array& count, bool merges_nan, const Array* firsts,
                   const Array* inverse, const Array* counts, const Array* out) {
  if (capacity < 0) fail(Status::argument, "capacity is {}, but must be 0 or more", capacity);
  checked_bytes(Type::c128, {capacity});
  check_out(&count, Type::i64, {}, "count");
  check_out(firsts, Type::i64, {capacity}, "firsts");
  check_out(inverse, Type::i64, input.shape, "inverse");
  check_out(counts, Type::i64, {capacity}, "counts");
  const Result result(input.context(), out, input.type, {capacity}, {}, Result::Layout::any);

  const Array line = reshaped(input, {input.size()});
  const std::optional<Array> order = firsts || inverse ? std::optional(sorting_order(line)) : std::nullopt;
  const Array sorted = order ? in_order(line, *order) : sorted_line(line);
  const Array starts = run_starts(sorted, merges_nan);
  // One more tells where the last run that fits ends.
  const Array at = array_select(nonzero_fixed(starts, capacity + 1, count), 0, 0);
  evaluate("out[i] = sorted[at[i]]", {{"sorted", sorted}, {"at", at}}, &result.target());
  if (firsts) evaluate("out[i] = where(at[i] < 0, -1, order[at[i]])", {{"at", at}, {"order", *order}}, firsts);
  if (counts) {
    evaluate("out[i] = where(at[i] < 0, 0, where(at[i + 1] < 0, n, at[i + 1]) - at[i])",
             {{"at", at}, {"n", line.size()}}, counts);
  }
  if (inverse && !line.empty()) {
    const Array places(input.context(), Type::i64, line.shape);
    array_fill(places, 0);
    // Each place is met once, so adding takes one pass where assigning would have to settle ties.
    Formula(input.context(), "over i in 0..size(order, 0); places[order[i]] += runs[i] - 1",
            {{"order", *order}, {"runs", cumulative_sum(starts, 0)}, {"places", places}})
        .run();
    copy(reshaped(places, input.shape), *inverse);
  }
  return result.finish();
}

}  // namespace graft::routines
