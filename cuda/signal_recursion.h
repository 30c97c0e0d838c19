#pragma once

#include "core/numbers.h"

namespace graft::cuda {

inline constexpr int recursion_threads = 128;
inline constexpr int most_sections = 8;  // in one launch
inline constexpr int most_states = 32;
inline constexpr int links_per_group = 16;

// A number as the sum of two, of which `low` holds what `high` cannot.
template <class Real>
struct Pair {
  Real high, low;
};

// A thread filters one chunk of one line. Threads and links are in the order (a, chunk, b) of signals (a, time, b).
struct Chunks {
  const void* in;
  void* out;  // null in the first pass, which only fills the links
  const f64* before;
  f64* after;
  f64* links;  // (a, chunks - 1, b, states): the state at each chunk's end
  i64 size, width;
  i64 length, chunks;  // of a chunk; in a line
  i64 stage_stride;    // of `before` and `after`
  i64 begin, end;      // the threads of this launch
  i32 states, backward;
};

// `Number` is f64, or Pair<f32>. Each section's output is `scales` times that of the caller's filter.
template <class Number>
struct Sections {
  Chunks chunks;
  Number coefficients[most_sections][5];  // b0, b1, b2, -a1, -a2
  f64 scales[most_sections];
};

struct DirectForm {
  Chunks chunks;
  f64 b[most_states + 1], minus_a[most_states + 1];
};

// Turns each link into the state after it, by state = step * state + link. `lanes` threads take a group of links.
struct Linking {
  f64* links;             // (a, count, b, states)
  f64* totals;            // (a, groups - 1, b, states): the state at each group's end
  const Pair<f64>* step;  // transposed
  i64 count, groups, width;
  i64 begin, end;  // the groups of this launch, in the order (a, group, b)
  i32 states, lanes;
  i32 is_summing;  // the first pass, which only fills the totals
  i32 is_exact;    // uses the low parts of `step`
};

}  // namespace graft::cuda
