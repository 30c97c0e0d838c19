#include "backend/sorts.h"
#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/sorts.h"
#include "routines/result.h"
#include "routines/rows.h"
#include "routines/sorts/quantile_at.graft.h"
#include "routines/sorts/quantile_between.graft.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

constexpr i64 shortest_selected = 256;

// Where the quantile lies among the sorted values.
f64 place_of(f64 fraction, i64 length, QuantileMethod method) {
  const f64 place = fraction * static_cast<f64>(length - 1);
  switch (method) {
    case QuantileMethod::lower: return std::floor(place);
    case QuantileMethod::higher: return std::ceil(place);
    case QuantileMethod::nearest: return std::rint(place);
    case QuantileMethod::midpoint: return (std::floor(place) + std::ceil(place)) / 2;
    default: return place;
  }
}

Array selected(const Array& rows, std::span<const i64> ranks) {
  const Array values = packed(rows, rows.type == Type::boolean ? Type::u8 : computed_type(rows.type));
  Array picked(rows.context(), values.type, {rows.shape[0], 2 * std::ssize(ranks) + 1});
  rows.context().use<Sorts>()->select(values, ranks, picked);
  return picked;
}

}  // namespace

Array quantile(const Array& input, std::span<const f64> fractions, i32 axis, QuantileMethod method, const Array* out) {
  check_ordered(input);
  axis = checked_axis(axis, input.rank());
  const i64 length = input.shape[axis], count = static_cast<i64>(fractions.size());
  if (length == 0) fail(Status::shape, "axis {} is empty, but a quantile needs one value or more", axis);
  std::vector<f64> places;
  for (const f64 fraction : fractions) {
    if (!(fraction >= 0 && fraction <= 1)) {
      fail(Status::argument, "fractions[{}] is {}, but must be from 0 to 1", places.size(), fraction);
    }
    places.push_back(place_of(fraction, length, method));
  }

  const bool interpolates = method == QuantileMethod::linear || method == QuantileMethod::midpoint;
  Dims shape = input.shape.without(axis);
  shape.insert(0, count);
  const Result result(input.context(), out, interpolates && is_integer(input.type) ? Type::f64 : input.type, shape, {});
  if (result.target().empty()) return result.finish();
  const Array rows = as_rows(input, axis, input.type);
  const Array table = reshaped(result.target(), {count, rows.shape[0]});
  const bool selects = length >= shortest_selected && count <= Sorts::most_ranks;
  std::vector<i64> ranks;
  std::vector<f64> lows_and_weights;
  for (const f64 place : places) {
    const f64 low = std::floor(place);
    lows_and_weights.insert(lows_and_weights.end(), {selects ? 2 * static_cast<f64>(ranks.size()) : low, place - low});
    ranks.push_back(static_cast<i64>(low));
  }
  const Binding where{"places", upload_values(input.context(), Type::f64, {count, 2}, lows_and_weights)};
  // Sorting takes twice its input, so a copy of that is sorted a third at a time.
  const i64 step = rows.data == input.data ? rows.shape[0] : ceil_div(rows.shape[0], 3);
  for (i64 first = 0; first < rows.shape[0]; first += step) {
    const i64 count_of_rows = std::min(step, rows.shape[0] - first);
    const Array some = rows.with(rows.sliced(0, first, count_of_rows)),
                columns = table.with(table.sliced(1, first, count_of_rows));
    evaluate(interpolates ? embedded::quantile_between : embedded::quantile_at,
             {{"sorted", selects ? selected(some, ranks) : sort(some, 1, false)}, where}, &columns);
  }
  return result.finish();
}

}  // namespace graft::routines
