// The CPU transforms several lines at once, one in each lane of a vector, in place by decimation in frequency.
#pragma once

#include <complex>
#include <vector>

#include "backend/fft_pass.h"
#include "cpu/simd.h"

namespace graft::cpu {

template <class Real>
struct FftTables {
  // A level splits each block into `radix` blocks of `rest` values.
  struct Level {
    int radix;
    i64 rest;
    std::vector<std::complex<Real>> roots;     // of the radix
    std::vector<std::complex<Real>> twiddles;  // for each k below `rest`, those of outputs 1 to radix - 1
  };

  std::vector<Level> levels;
  std::vector<u32> places;  // where each result ends up
};

// The lines in hand, and their factors if they have any. A position takes two vectors, of 32 bytes at most.
inline i64 scratch_bytes(const FftPass& pass) {
  return pass.radix * 64 * (pass.in.factors || pass.out.factors ? 2 : 1);
}

GRAFT_DECLARE_SIMD(template <class Real> void transform_lines(const FftPass& pass, const FftTables<Real>& tables,
                                                              i64 begin, i64 end, std::byte* scratch);)

}  // namespace graft::cpu
