// The trigger's rule. Device code includes this too.
#pragma once

#include "core/numbers.h"

namespace graft {

// A value, times `sign`, fires from `fire` up and arms below `arm`. The levels are values of the signal's type.
struct TriggerRule {
  f64 sign, fire, arm;
  i64 holdoff;
};

struct TriggerState {
  i64 armed;  // 0 or 1
  i64 held;   // how many of the next samples cannot fire

  GRAFT_ANYWHERE void pass(i64 samples) { held = held > samples ? held - samples : 0; }

  // Takes one sample, and tells whether it fires.
  GRAFT_ANYWHERE bool take(bool reaches_fire, bool reaches_arm, i64 holdoff) {
    const bool fires = reaches_fire && armed != 0 && held <= 0;
    if (reaches_fire || reaches_arm) armed = reaches_arm;
    pass(1);
    if (fires) held = holdoff;
    return fires;
  }
};

}  // namespace graft
