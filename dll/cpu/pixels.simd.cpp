// Compilers do not find these instructions by themselves.
#include "cpu/pixels.h"

#include <cstring>
#include <xsimd/xsimd.hpp>

namespace graft::cpu::GRAFT_ISA {
namespace {

using Batch = xsimd::batch<f32>;
using Whole = xsimd::batch<i32>;
constexpr i64 lanes = Batch::size;

// These saturate, and keep the values' order.
#ifdef __AVX2__
Whole to_words(Whole a, Whole b) { return _mm256_permute4x64_epi64(_mm256_packs_epi32(a, b), 0xD8); }
Whole to_bytes(Whole a, Whole b, Whole c, Whole d) {
  const __m256i mixed = _mm256_packus_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
  return _mm256_permutevar8x32_epi32(mixed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}
#else
Whole to_words(Whole a, Whole b) { return _mm_packs_epi32(a, b); }
Whole to_bytes(Whole a, Whole b, Whole c, Whole d) { return _mm_packus_epi16(to_words(a, b), to_words(c, d)); }
#endif

// A vector of pixels. A conversion gives the lowest integer for NaN, and for all that is out of range.
template <class T>
Whole rounded(const f32* from, f32 gain) {
  const auto whole = [=](i64 k, f32 shift) {
    const Batch value = Batch::load_unaligned(from + k * lanes) * gain;
    const Batch number = std::is_same_v<T, u8> ? value : xsimd::select(xsimd::isnan(value), Batch(0), value);
    const Batch inside = xsimd::select(number > Batch(65536), Batch(65536), number);
    return xsimd::nearbyint_as_int(shift == 0 ? inside : xsimd::max(inside, Batch(0))) - static_cast<i32>(shift);
  };
  if constexpr (std::is_same_v<T, u8>) return to_bytes(whole(0, 0), whole(1, 0), whole(2, 0), whole(3, 0));
  if constexpr (std::is_same_v<T, i16>) return to_words(whole(0, 0), whole(1, 0));
  return to_words(whole(0, 32768), whole(1, 32768)) ^ Whole(static_cast<i32>(0x80008000));
}

template <class T>
void round_to(const f32* from, f32 gain, T* to, i64 count) {
  constexpr i64 step = sizeof(Whole) / sizeof(T);
  const auto put = [=](const f32* values, T* pixels, i64 length) {
    const Whole bits = rounded<T>(values, gain);
    std::memcpy(pixels, &bits, length * sizeof(T));
  };
  if (count < step) {
    f32 few[step] = {};
    std::memcpy(few, from, count * sizeof(f32));
    return put(few, to, count);
  }
  for (i64 i = 0; i < count - step; i += step) put(from + i, to + i, step);
  put(from + count - step, to + count - step, step);
}

}  // namespace

void round_pixels(const f32* from, f32 gain, Type type, void* to, i64 count) {
  with_pixel_type(type, [=]<class T>(T) {
    T* const pixels = static_cast<T*>(to);
    if constexpr (std::is_integral_v<T>) {
      round_to(from, gain, pixels, count);
    } else {
      const f32 factor = gain;
      for (i64 i = 0; i < count; ++i) pixels[i] = from[i] * factor;
    }
  });
}

void shuffle_bytes(const void* row, const Shuffle* shuffles, i64 count, void* picked) {
  for (const Shuffle* shuffle = shuffles; shuffle != shuffles + count; ++shuffle) {
    const u8* from = static_cast<const u8*>(row) + shuffle->from;
    u8* to = static_cast<u8*>(picked) + shuffle->to;
#ifdef __AVX2__
    const auto load = [](const u8* at) { return _mm_loadu_si128(reinterpret_cast<const __m128i*>(at)); };
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm_shuffle_epi8(load(from), load(shuffle->order)));
#else
    for (i64 i = 0; i < Shuffle::bytes; ++i) to[i] = from[shuffle->order[i]];
#endif
  }
}

}  // namespace graft::cpu::GRAFT_ISA
