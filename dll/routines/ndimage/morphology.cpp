// Rank filters, and grey and binary morphology, of any rank.
#include "routines/formulas/formula.h"
#include "routines/generated/ndimage.h"
#include "routines/ndimage/footprints.h"
#include "routines/segments/volumes.h"

namespace graft::routines {
namespace {

struct BinarySteps {
  AxisFootprint footprint;
  i32 iterations;
  const Array* within;
  bool outside;

  Array once(const Array& mask, bool grows) const {
    const Array next =
        (grows ? footprint.reversed() : footprint)
            .extreme(mask, grows ? Statistic::maximum : Statistic::minimum, Border::constant, outside ? 1 : 0, nullptr);
    return within ? evaluate("where(within, next, mask)", {{"within", *within}, {"next", next}, {"mask", mask}}, &next)
                  : next;
  }

  // To the end, erosion is the spreading of the background.
  Array to_the_end(const Array& mask, bool grows) const {
    for (i32 axes = 1; axes <= std::min(mask.rank(), 3); ++axes) {
      const i32 connectivity = footprint.connectivity(axes);
      if (connectivity == 0) continue;
      const Binding grown{"grows", grows};
      const Array seeds = evaluate("first == grows", {{"first", once(mask, grows)}, grown});
      const Array everywhere = filled_array(mask.context(), Type::boolean, {}, 1);
      const Array reached =
          nd_propagate(seeds, within ? *within : everywhere.with(everywhere.broadcast(mask.shape)), axes, connectivity);
      return evaluate("reached == grows", {{"reached", reached}, grown});
    }
    fail(Status::unsupported,
         "iterations below 1 need a structure that is an element and its neighbours along the last axes");
  }

  Array repeated(Array mask, bool grows) const {
    if (iterations < 1) return to_the_end(mask, grows);
    for (i32 done = 0; done < iterations; ++done) mask = once(mask, grows);
    return mask;
  }
};

}  // namespace

Array nd_rank_filter(const Array& input, RankFilter filter, std::span<const i32> sizes,
                     std::span<const std::byte> footprint, std::span<const i32> origins, Border border, f64 fill,
                     const Array* out) {
  check_filtered(input, out);
  const AxisFootprint window(AxisWindow(sizes, origins, input.rank()), footprint);
  const auto least = [&](const Array& values, const Array* into) {
    return window.extreme(values, Statistic::minimum, border, fill, into);
  };
  const auto dilated = [&](const Array& values) {
    return window.reversed().extreme(values, Statistic::maximum, border, fill, nullptr);
  };
  const auto difference = [&](const Array& high, const Array& low) {
    const Array target = out ? *out : Array(input.context(), input.type, input.shape);
    return evaluate("high - low", {{"high", high}, {"low", low}}, &target);
  };
  switch (filter) {
    case RankFilter::minimum: return least(input, out);
    case RankFilter::maximum: return window.extreme(input, Statistic::maximum, border, fill, out);
    case RankFilter::white_tophat: return difference(input, dilated(least(input, nullptr)));
    case RankFilter::black_tophat: return difference(least(dilated(input), nullptr), input);
    default: return window.median(input, border, fill, out);
  }
}

Array nd_binary_morphology(const Array& mask, Morphology operation, std::span<const i32> sizes,
                           std::span<const std::byte> footprint, std::span<const i32> origins, i32 iterations,
                           bool outside, const Array* within, const Array* out) {
  constexpr i32 most_iterations = 4096;
  check_filtered(mask, out);
  if (within) check_same_shape(*within, "within", mask, "mask");
  if (iterations > most_iterations)
    fail(Status::limit, "iterations is {}, but may be at most {}", iterations, most_iterations);
  const BinarySteps steps{{AxisWindow(sizes, origins, mask.rank()), footprint}, iterations, within, outside};
  const bool grows_first = operation == Morphology::dilation || operation == Morphology::closing;
  Array result = steps.repeated(mask.type == Type::boolean ? mask : convert(mask, Type::boolean), grows_first);
  if (operation == Morphology::opening || operation == Morphology::closing)
    result = steps.repeated(result, !grows_first);
  return out ? convert(result, out->type, out) : result;
}

}  // namespace graft::routines
