// Decides how a block of threads transforms its lines: the radices, the threads, and the layout of shared memory.
#pragma once

#include <complex>
#include <vector>

#include "core/numbers.h"

namespace graft::gpu::fft {

// `across` says that neighbouring lines lie nearer in memory than neighbouring values of one line, so that
// neighbouring threads should take neighbouring lines.
struct Problem {
  int length = 1;
  bool wide = false;
  bool across_in = false;
  bool across_out = false;
  bool filtered = false;  // two transforms, with a product between them
  bool lean = false;      // each value costs much code or many registers, so a thread should hold few

  [[nodiscard]] int value_bytes() const { return wide ? 16 : 8; }
  auto operator<=>(const Problem&) const = default;  // NOLINT(modernize-use-nullptr)
};

// One step of Stockham's algorithm: it joins `radix` transforms of length `done`.
struct Stage {
  int radix = 1;
  int done = 1;
  bool across = false;
  int first_twiddle = 0;
  // Its results go to shared memory with `padding` values after each joined transform, and lines `pitch` apart.
  int padding = 0;
  int pitch = 0;
};

struct Schedule {
  int threads_per_line = 1;
  int lines = 1;
  int shared_bytes = 0;
  std::vector<Stage> stages;
  // For each stage, and each power of two m below its radix, exp(-2 pi i m k / (done radix)) for k below `done`.
  std::vector<std::complex<f64>> twiddles;

  [[nodiscard]] int threads() const { return threads_per_line * lines; }
};

// The longest line that one block takes, given its most shared memory.
int longest_line(bool wide, bool across, int shared_limit);

Schedule make_schedule(const Problem& problem, int shared_limit);

}  // namespace graft::gpu::fft
