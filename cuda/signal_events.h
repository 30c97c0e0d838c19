#pragma once

#include "backend/signal_peaks.h"
#include "backend/signal_trigger.h"

namespace graft::cuda {

// A warp takes a line.
struct Triggering {
  const void* in;
  u8* fired;
  i64* states;
  i64 size, width;
  i64 first_line;
  i64 begin, end;  // the samples of this launch
  TriggerRule rule;
};

inline constexpr int peak_threads = 128;

struct Measuring {
  PeakJob peaks;
  i64 begin, end;  // the places of this launch
};

// One warp does all.
struct Spacing {
  i64* places;
  const i64* order;
  i64* cells;
  i64 distance;
  i64 begin, end;  // the part of `order` for this launch
};

}  // namespace graft::cuda
