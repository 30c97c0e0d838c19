#pragma once

#include "backend/context.h"
#include "backend/signal_cascade.h"
#include "backend/signal_peaks.h"
#include "backend/signal_trigger.h"
#include "core/view.h"

namespace graft {

// The views are packed and not empty. Signals have three axes, and time runs along the second.
class Signals : public Family {
 public:
  // out[a, i, b] is the sum over k of in[a, first + i * step - k, b] * kernel[k], where that lies inside the input.
  // The views are of one real or complex type.
  virtual void convolve(const View& in, const View& kernel, const View& out, i64 first, i64 step) = 0;

  // With p = first + i * down, out[a, i, b] is the sum over k of in[a, p / up - taps + 1 + k, b] * phases[p % up, k],
  // where that lies inside the input. `phases` is (up, taps), and on a GPU the transpose of a packed view. The views
  // are all f32 or all f64. The order of a sum depends only on its terms.
  virtual void resample(const View& in, const View& phases, const View& out, i64 first, i64 down) = 0;

  // Filters f32 or f64 values, in place if the views are the same. The states are f64 of shape (stages, a, order, b),
  // and do not overlap. On a GPU the order is at most Cascade::most_gpu_order, and 2 for f32.
  virtual void recurse(const View& in, const View& out, const Cascade& cascade, const View& before, const View& after,
                       bool backward) = 0;

  // `in` is f32 or f64, and `fired` bool. `state` is i64 of shape (a, 2, b): see TriggerState.
  virtual void trigger(const View& in, const View& fired, const View& state, const TriggerRule& rule) = 0;

  // Of `count` places, in a signal of that type.
  virtual void measure_peaks(const PeakJob& job, Type type, i64 count) = 0;

  // Visits the i64 `places` from the last that `order` names to the first, and sets to -1 each that is nearer than
  // `distance` to one that was kept. `cells` is i64 and all -1, with one for each `distance` places and two more.
  virtual void space_out(const View& places, const View& order, const View& cells, i64 distance) = 0;
};

}  // namespace graft
