// A transform shares the rounding errors of its largest values among all its results. But weights that add up to 0 need
// only the differences between neighbours, and none of those in a patch is above twice the root of its energy. So the
// patches are scored in rounds, from the strongest down, and each round leaves out the differences that are too large
// to lie in any patch that is left.
#include "routines/matching/local_scores.h"

#include "routines/formulas/formula.h"
#include "routines/generated/fft.h"
#include "routines/generated/scans.h"
#include "routines/images.h"
#include "routines/matching/join_moments.graft.h"
#include "routines/transfers.h"

namespace graft::routines {
namespace {

constexpr f64 energies_in_a_round = 0x1p40;  // the strongest over the weakest

struct Moments {
  Array mean;
  Array energy;
};

// From the moments of rectangles of `area` pixels to those of `length` of them in a line.
Moments along(const Array& planes, const Moments& single, i64 area, int axis, i64 length) {
  return by_doubling(single, length, [&](const Moments& a, i64 length_a, const Moments& b, i64 length_b) {
    const i64 count = b.mean.shape[axis] - length_a;
    const auto of_a = [&](const Array& values) { return part(values, axis, 0, count); };
    const auto of_b = [&](const Array& values) { return part(values, axis, length_a, count); };
    const f64 share_b = static_cast<f64>(length_b) / static_cast<f64>(length_a + length_b);
    Formula join(planes.context(), embedded::join_moments,
                 {{"first_a", of_a(planes)},
                  {"mean_a", of_a(a.mean)},
                  {"energy_a", of_a(a.energy)},
                  {"first_b", of_b(planes)},
                  {"mean_b", of_b(b.mean)},
                  {"energy_b", of_b(b.energy)},
                  {"share_b", share_b},
                  {"weight", share_b * static_cast<f64>(length_a * area)}});
    join.run();
    return Moments{join.get_array("mean"), join.get_array("energy")};
  });
}

// Each patch's sum of squared deviations, over all channels. It is not finite if a pixel is not.
Array energies(const Array& images, i64 rows, i64 columns) {
  const Array zeros = evaluate("0 * images", {{"images", images}});
  const Moments down = along(images, {zeros, zeros}, 1, 1, rows);
  const Moments patches = along(part(images, 1, 0, down.mean.shape[1]), down, rows, 2, columns);
  return evaluate("sum(energy, axis=3)", {{"energy", patches.energy}});
}

// The sum of the values after each one, along an axis.
Array sums_after(const Array& values, int axis) {
  const Array running = cumulative_sum(values, axis);
  return evaluate("total - running", {{"total", part(running, axis, values.shape[axis] - 1, 1)}, {"running", running}});
}

// A patch's pixel is its first one, plus the differences down its first column, plus those along the pixel's row.
class Correlator {
 public:
  Correlator(const Array& weights, std::span<const i64> lengths)
      : lengths_(lengths),
        across_(transform(sums_after(weights, 3))),
        down_(transform(sums_after(part(cumulative_sum(weights, 3), 3, weights.shape[3] - 1, 1), 2))) {}

  // Of the differences up to this size.
  Array correlate(const Array& images, f64 largest) const {
    const Array total(images.context(), Type::c128, across_.shape.without(0).with(0, images.shape[0]));
    array_fill(total, 0);
    const Array differences(images.context(), Type::f64, images.shape.without(3));
    for (i64 channel = 0; channel < images.shape[3]; ++channel) {
      for (const int down : {0, 1}) {
        evaluate(
            "let gap = a[n, y + down, x + 1 - down] - a[n, y, x]; out[n, y, x] = where(abs(gap) <= largest, gap, 0)",
            {{"a", images.with(images.selected(3, channel))}, {"down", down}, {"largest", largest}}, &differences);
        const Array& weights = down == 1 ? down_ : across_;
        evaluate("total = total + spectrum * conj(weights)",
                 {{"spectrum", transform(differences)}, {"weights", weights.with(weights.selected(0, channel))}},
                 &total);
      }
    }
    return irfft(total, plane_axes, lengths_, Scaling::backward);
  }

 private:
  Array transform(const Array& planes) const { return rfft(planes, last_axes, lengths_, Scaling::backward); }

  std::span<const i64> lengths_;
  Array across_, down_;  // The spectra of the differences' weights, by channel.
};

}  // namespace

void match_locally(const Array& images, const Array& weights, std::span<const i64> lengths, const Array& scores) {
  const Array values = packed(images, Type::f64);
  const Binding energy{"energy", energies(values, weights.shape[2], weights.shape[3])};
  const Correlator correlator(weights, lengths);
  evaluate("0 * energy", {energy}, &scores);
  for (f64 bound = INFINITY;;) {
    const f64 strongest =
        download_values<f64>(evaluate("amax(where(energy < bound, energy, 0))", {energy, {"bound", bound}}))[0];
    if (!(strongest > 0 && strongest < bound)) return;
    const Array sums = correlator.correlate(values, 2 * std::sqrt(strongest));
    evaluate("scores = where(energy > 0 && energy < bound, clamp(sums / sqrt(energy), -1, 1), scores)",
             {energy, {"bound", bound}, {"sums", part(part(sums, 1, 0, scores.shape[1]), 2, 0, scores.shape[2])}},
             &scores);
    bound = strongest / energies_in_a_round;
  }
}

}  // namespace graft::routines
