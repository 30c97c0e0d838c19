// Lists the samples that may start a peak, and then strikes out, as -1, those that are none or break a limit.
#include <bit>

#include "backend/signal.h"
#include "core/error.h"
#include "core/generated/signal_events.h"
#include "routines/formulas/formula.h"
#include "routines/generated/scans.h"
#include "routines/generated/signal_events.h"
#include "routines/generated/sorts.h"
#include "routines/result.h"
#include "routines/signal/block_extremes.graft.h"
#include "routines/signal/lines.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

constexpr i64 longest_peak_signal = i64{1} << 30;
static_assert(peak_columns == static_cast<int>(SignalPeakColumn::right_crossing) + 1);
constexpr i64 peak_limits = 10;
constexpr i64 first_measured_limit = 6;
constexpr f64 no_value = std::numeric_limits<f64>::quiet_NaN();

struct PeakRules {
  std::span<const f64> limits;
  i64 distance;
  bool measure;
  i64 reach;
  f64 depth;
  const Array* heights;

  bool limits_measures() const {
    return std::any_of(limits.begin() + std::min(std::ssize(limits), first_measured_limit), limits.end(),
                       [](f64 limit) { return !std::isnan(limit); });
  }
};

Array checked_signal(const Array& input, const PeakRules& rules) {
  check_ordered(input);
  if (input.rank() != 1) fail(Status::shape, "input has shape {}, but needs one axis", to_text(input.shape));
  if (input.size() > longest_peak_signal)
    fail(Status::limit, "input has {} samples, but the most is 2^30", input.size());
  dsp::check_range(std::ssize(rules.limits), 0, peak_limits, "the number of limits");
  if (rules.distance < 1) fail(Status::argument, "distance is {}, but must be 1 or more", rules.distance);
  if (rules.reach < 0) fail(Status::argument, "reach is {}, but must be 0 or more", rules.reach);
  if (!(rules.depth >= 0)) fail(Status::argument, "depth is {}, but must be 0 or more", rules.depth);
  if (rules.heights && (rules.heights->shape != Dims{2, input.size()} || is_complex(rules.heights->type))) {
    fail(Status::shape, "heights is {} of shape {}, but must be real and of shape (2, {})",
         name_of(rules.heights->type), to_text(rules.heights->shape), input.size());
  }
  return packed(input, floating_of(input.type));
}

// See backend/signal_peaks.h.
Array tree_of_extremes(const Array& x) {
  static_assert(peak_block == 16, "as in block_extremes.graft");
  const auto leaves = static_cast<i64>(std::bit_ceil<u64>(ceil_div(x.size(), peak_block)));
  Array tree(x.context(), x.type, {2 * leaves, 2});
  const auto level = [&](i64 nodes) { return dsp::part(tree, 0, nodes, nodes); };
  const Array bottom = level(leaves);
  evaluate(embedded::block_extremes, {{"x", x}}, &bottom);
  for (i64 nodes = leaves / 2; nodes > 0; nodes /= 2) {
    const Array above = level(nodes);
    const auto children = [&](i64 first) { return dsp::part(level(2 * nodes), 0, first, nodes, 2); };
    evaluate("max(left, right)", {{"left", children(0)}, {"right", children(1)}}, &above);
  }
  return tree;
}

Array marked_places(const Array& mask, i64 capacity, const Array& count) {
  return reshaped(nonzero_fixed(mask, capacity, count), {capacity});
}

// With -1 for the place -1.
Array gathered(const Array& values, const Array& places) {
  const Array out(values.context(), values.type, places.shape);
  return evaluate("out[j] = places[j] < 0 ? -1 : values[places[j]]", {{"values", values}, {"places", places}}, &out);
}

class PeakFinder {
 public:
  PeakFinder(const Array& input, const PeakRules& rules)
      : rules_(rules), x_(checked_signal(input, rules)), tree_(tree_of_extremes(x_)) {
    if (rules.heights) heights_ = packed(*rules.heights, Type::f64);
  }

  // No two are neighbours.
  Array possible_starts() const {
    Array mask(context(), Type::boolean, x_.shape);
    array_fill(mask, 0);
    if (x_.size() < 3) return mask;
    const auto from = [&](const Array& array, i64 first) { return dsp::part(array, 0, first, x_.size() - 2); };
    const Array inner = from(mask, 1);
    const f64 least = rules_.limits.empty() ? no_value : rules_.limits[0];
    evaluate("before < x && after <= x && !(x < least)",
             {{"before", from(x_, 0)}, {"x", from(x_, 1)}, {"after", from(x_, 2)}, {"least", least}}, &inner);
    return mask;
  }

  // Turns each start into its peak's position, or -1.
  void screen(const Array& places) const {
    const bool spaces = rules_.distance > 1 && !places.empty();
    measure(places, !spaces && rules_.limits_measures());
    if (!spaces) return;
    const i64 distance = std::min(rules_.distance, x_.size());
    const Array order = argsort(gathered(x_, places), 0, false);
    const Array cells(context(), Type::i64, {x_.size() / distance + 3});
    array_fill(cells, -1);
    context().use<Signals>()->space_out(places, order, cells, distance);
    if (rules_.limits_measures()) measure(places, true);
  }

  void tabulate(const Array& places, const Array& table) const {
    measure(places, rules_.measure || rules_.limits_measures(), table.as<f64>());
  }

 private:
  Context& context() const { return x_.context(); }

  void measure(const Array& places, bool in_full, f64* table = nullptr) const {
    if (places.empty()) return;
    PeakJob job{.signal = x_.data,
                .tree = tree_.data,
                .heights = heights_ ? heights_->as<f64>() : nullptr,
                .places = places.as<i64>(),
                .size = x_.size(),
                .leaves = tree_.shape[0] / 2,
                .reach = rules_.reach == 0 ? x_.size() : std::min(rules_.reach, x_.size()),
                .depth = rules_.depth,
                .measures = in_full};
    job.table = table;
    for (i64 k = 0; k < peak_limits; ++k)
      job.limits[k / 2][k % 2] = k < std::ssize(rules_.limits) ? rules_.limits[k] : no_value;
    context().use<Signals>()->measure_peaks(job, x_.type, places.size());
  }

  const PeakRules& rules_;
  Array x_, tree_;
  std::optional<Array> heights_;
};

}  // namespace

Array signal_find_peaks(const Array& input, std::span<const f64> limits, i64 distance, bool measure, i64 reach,
                        f64 depth, const Array* heights) {
  const PeakRules rules{limits, distance, measure, reach, depth, heights};
  const PeakFinder finder(input, rules);
  const Array starts = nonzero(finder.possible_starts());
  const Array places = reshaped(starts, {starts.size()});
  finder.screen(places);
  const Array peaks = compress(places, evaluate("place >= 0", {{"place", places}}));
  Array table(input.context(), Type::f64, {peaks.size(), peak_columns});
  finder.tabulate(peaks, table);
  return table;
}

Array signal_find_peaks_fixed(const Array& input, i64 capacity, const Array& count, std::span<const f64> limits,
                              i64 distance, bool measure, i64 reach, f64 depth, const Array* heights,
                              const Array* out) {
  dsp::check_range(capacity, 0, longest_peak_signal, "capacity");
  check_out(&count, Type::i64, {}, "count");
  const PeakRules rules{limits, distance, measure, reach, depth, heights};
  const PeakFinder finder(input, rules);
  const Result result(input.context(), out, Type::f64, {capacity, peak_columns}, {&input, heights});
  const Array total(input.context(), Type::i64, {});
  const Array places = marked_places(finder.possible_starts(), input.size() / 2, total);
  finder.screen(places);
  const Array chosen = marked_places(evaluate("place >= 0", {{"place", places}}), capacity, total);
  finder.tabulate(gathered(places, chosen), result.target());
  copy(total, count);
  return result.finish();
}

}  // namespace graft::routines
