// Filter design, on the host and in f64.
#pragma once

#include <complex>
#include <span>

#include "backend/signal_cascade.h"
#include "core/generated/signal.h"
#include "core/generated/signal_design.h"

namespace graft::routines::dsp {

inline constexpr i64 most_taps = i64{1} << 24;

struct Roots {
  std::vector<std::complex<f64>> zeros, poles;
  f64 gain = 1;
};

// Analog low-pass filters with a cutoff of 1.
Roots butterworth(i32 order);
Roots chebyshev(i32 order, f64 ripple);

// Such a filter moved to a band, and made digital unless the rate is 0.
Roots shaped(const Roots& prototype, std::span<const f64> cutoffs, Band band, f64 rate);

// Of a digital filter: six values for each. The sharpest comes last, and each has the zeros nearest to its poles.
std::vector<f64> sections_of(const Roots& roots);

// `edges` are shares of half the rate.
std::vector<f64> windowed_sinc(i64 taps, std::vector<f64> edges, bool pass_zero, WindowFunction window, f64 parameter,
                               bool scale);

// These check the caller's lists.
Cascade cascade_of(std::span<const f64> sections);
Cascade cascade_of(std::span<const f64> numerator, std::span<const f64> denominator);

// Under a constant input of 1.
std::vector<f64> resting_state(const Cascade& cascade);

}  // namespace graft::routines::dsp
