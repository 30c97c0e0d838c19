// A file named *.simd.cpp is compiled twice: into namespace sse2, and with AVX2 and FMA into namespace avx2. It puts
// its code in `namespace graft::cpu::GRAFT_ISA`, and should hold inner loops alone.
#pragma once

#include "platform/processor.h"

// Declares functions of such a file: GRAFT_DECLARE_SIMD(void blur_row(const u8* in, u8* out, i64 count);)
#define GRAFT_DECLARE_SIMD(...) \
  namespace sse2 {              \
  __VA_ARGS__                   \
  }                             \
  namespace avx2 {              \
  __VA_ARGS__                   \
  }

// The one that suits this processor: GRAFT_SIMD(blur_row)(in, out, count)
#define GRAFT_SIMD(name) (::graft::platform::has_avx2() ? avx2::name : sse2::name)
