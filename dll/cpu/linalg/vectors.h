// For the *.simd.cpp files.
#pragma once

#include <xsimd/xsimd.hpp>

namespace graft::cpu::GRAFT_ISA {

#ifdef __AVX2__
template <class T>
using Vector = xsimd::batch<T, xsimd::fma3<xsimd::avx2>>;
#else
template <class T>
using Vector = xsimd::batch<T, xsimd::sse2>;
#endif

}  // namespace graft::cpu::GRAFT_ISA
