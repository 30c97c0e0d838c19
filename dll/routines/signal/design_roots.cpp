// Recursive filters: an analog prototype, a change of frequency, and the bilinear transform.
#include <numbers>

#include "core/error.h"
#include "routines/signal/design.h"
#include "routines/signal/lines.h"

namespace graft::routines::dsp {
namespace {

using Root = std::complex<f64>;
using RootList = std::vector<Root>;

constexpr i32 most_poles = 64;

template <class Pole>
Roots all_pole_filter(i32 order, Pole pole_at) {
  check_range(order, 0, most_poles, "order");
  Roots roots;
  for (i32 m = 1 - order; m < order; m += 2) roots.poles.push_back(pole_at(std::numbers::pi * m / (2 * order)));
  return roots;
}

// Of `from - root` over the roots, which is real.
f64 product_from(f64 from, const RootList& roots) {
  Root product = 1;
  for (const Root& root : roots) product *= from - root;
  return product.real();
}

RootList moved_roots(RootList roots, Band band, f64 scale, f64 centre) {
  const bool inverts = band == Band::highpass || band == Band::bandstop;
  for (Root& root : roots) {
    root = inverts ? scale / root : scale * root;
    // The sign of a zero picks the square root below, and so the order of the poles, which is SciPy's.
    if (root.imag() == 0) root.imag(inverts ? -0.0 : 0.0);
  }
  if (band == Band::lowpass || band == Band::highpass) return roots;
  RootList split;
  for (const f64 sign : {1, -1}) {
    for (const Root& root : roots) split.push_back(root / 2.0 + sign * std::sqrt(root * root / 4.0 - centre * centre));
  }
  return split;
}

Roots analog_filter(const Roots& prototype, std::span<const f64> edges, Band band) {
  const f64 scale = edges.size() == 1 ? edges[0] : edges[1] - edges[0];
  const f64 centre = std::sqrt(edges.front() * edges.back());
  const size_t order = prototype.poles.size();
  Roots roots{{}, moved_roots(prototype.poles, band, scale, centre), prototype.gain};
  const bool inverts = band == Band::highpass || band == Band::bandstop;
  roots.gain *= inverts ? 1 / product_from(0, prototype.poles) : std::pow(scale, static_cast<f64>(order));
  if (band == Band::highpass || band == Band::bandpass) roots.zeros.resize(order);
  if (band == Band::bandstop) {
    roots.zeros.resize(order, {0, centre});
    roots.zeros.resize(2 * order, {0, -centre});
  }
  return roots;
}

// For frequencies that are the tangents of half the digital ones.
Roots bilinear(Roots roots) {
  roots.gain *= product_from(1, roots.zeros) / product_from(1, roots.poles);
  for (RootList* list : {&roots.zeros, &roots.poles}) {
    for (Root& root : *list) root = (1.0 + root) / (1.0 - root);
  }
  roots.zeros.resize(roots.poles.size(), -1);
  return roots;
}

// An even count of real roots, and one of each conjugate pair.
RootList upper_half(RootList roots) {
  if (roots.size() % 2 != 0) roots.emplace_back();
  for (Root& root : roots) {
    if (std::abs(root.imag()) <= 100 * std::numeric_limits<f64>::epsilon() * std::abs(root)) root = root.real();
  }
  std::erase_if(roots, [](const Root& root) { return root.imag() < 0; });
  std::ranges::sort(roots, {}, [](const Root& root) { return std::pair(root.imag() == 0, root.real()); });
  return roots;
}

// Takes the root that is nearest by `distance`, with its conjugate or else with the next nearest real one.
template <class Distance>
std::pair<Root, Root> take_pair(RootList& roots, Distance distance) {
  const auto take = [&](bool only_real) {
    const auto best = std::ranges::min_element(
        roots, {}, [&](const Root& root) { return std::pair(only_real && root.imag() != 0, distance(root)); });
    if (best == roots.end()) return Root{};
    const Root root = *best;
    roots.erase(best);
    return root;
  };
  const Root first = take(false);
  return {first, first.imag() != 0 ? std::conj(first) : take(true)};
}

}  // namespace

Roots butterworth(i32 order) {
  return all_pole_filter(order, [](f64 angle) { return -std::polar(1.0, angle); });
}

Roots chebyshev(i32 order, f64 ripple) {
  if (!(ripple > 0 && ripple <= 300))
    fail(Status::argument, "ripple is {}, but must be above 0 and at most 300 dB", ripple);
  const f64 excess = std::expm1(0.1 * ripple * std::numbers::ln10);
  Roots roots = all_pole_filter(
      order, [&](f64 angle) { return -std::sinh(Root(std::asinh(1 / std::sqrt(excess)) / order, angle)); });
  roots.gain = product_from(0, roots.poles) / (order % 2 == 0 ? std::sqrt(1 + excess) : 1);
  return roots;
}

Roots shaped(const Roots& prototype, std::span<const f64> cutoffs, Band band, f64 rate) {
  const size_t count = band == Band::lowpass || band == Band::highpass ? 1 : 2;
  if (cutoffs.size() != count) {
    fail(Status::argument, "cutoffs has {} values, but this band needs {}", cutoffs.size(), count);
  }
  if (rate != 0) check_rate(rate);
  const f64 highest = rate != 0 ? rate / 2 : std::numeric_limits<f64>::infinity();
  std::vector<f64> edges;
  for (const f64 cutoff : cutoffs) {
    if (!(cutoff > 0 && cutoff < highest)) {
      fail(Status::argument, "a cutoff is {}, but must lie between 0 and half the rate, which is {}", cutoff, highest);
    }
    edges.push_back(rate != 0 ? std::tan(std::numbers::pi * (cutoff / rate)) : cutoff);
  }
  if (count == 2 && cutoffs[0] >= cutoffs[1]) {
    fail(Status::argument, "cutoffs are {} and {}, but must rise", cutoffs[0], cutoffs[1]);
  }
  const Roots analog = analog_filter(prototype, edges, band);
  Roots roots = rate != 0 ? bilinear(analog) : analog;
  const auto is_finite = [](const Root& root) { return std::isfinite(std::abs(root)); };
  if (!std::isnormal(roots.gain) || !std::ranges::all_of(roots.poles, is_finite)) {
    fail(Status::limit, "the filter is beyond the range of f64: lower the order, or widen the band");
  }
  return roots;
}

std::vector<f64> sections_of(const Roots& roots) {
  RootList zeros = upper_half(roots.zeros), poles = upper_half(roots.poles);
  std::vector<f64> sections;
  for (size_t count = std::max<size_t>((roots.poles.size() + 1) / 2, 1); count > 0; --count) {
    const auto p = take_pair(poles, [](const Root& pole) { return std::abs(1 - std::abs(pole)); });
    const auto z = take_pair(zeros, [&](const Root& zero) { return std::abs(zero - p.first); });
    for (const auto& [one, other] : {p, z}) {
      sections.insert(sections.begin(), {1, 0 - (one + other).real(), (one * other).real()});
    }
  }
  for (int k = 0; k < 3; ++k) sections[k] *= roots.gain;
  return sections;
}

}  // namespace graft::routines::dsp
