#include "platform/processor.h"

#include <emmintrin.h>

#include <algorithm>
#include <cstring>

#ifdef _MSC_VER
#include <float.h>
#include <immintrin.h>
#include <intrin.h>
#endif

namespace graft::platform {
namespace {

constexpr std::uint32_t default_sse = 0x1F80;

#ifdef _MSC_VER

constexpr std::uint32_t default_x87 = _MCW_EM | _RC_NEAR;

std::uint32_t read_x87() { return _control87(0, 0); }

void write_x87(std::uint32_t control) {
  _clear87();
  _control87(control, _MCW_EM | _MCW_RC);
}

bool detect_avx2() {
  int basic[4];
  int extended[4];
  __cpuid(basic, 1);
  __cpuidex(extended, 7, 0);
  constexpr int fma_and_xsave = (1 << 12) | (1 << 27);
  return (basic[2] & fma_and_xsave) == fma_and_xsave && (extended[1] & (1 << 5)) && (_xgetbv(0) & 6) == 6;
}

#else

// With a 64-bit mantissa, which MinGW's maths library assumes.
constexpr std::uint32_t default_x87 = 0x37F;

std::uint32_t read_x87() {
  std::uint16_t control = 0;
  __asm__ volatile("fnstcw %0" : "=m"(control));
  return control;
}

// A flag left raised would trap as soon as it is unmasked.
void write_x87(std::uint32_t control) {
  const auto word = static_cast<std::uint16_t>(control);
  __asm__ volatile("fnclex; fldcw %0" : : "m"(word));
}

bool detect_avx2() {
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

#endif

}  // namespace

bool has_avx2() noexcept {
  static const bool present = detect_avx2();
  return present;
}

void relax() noexcept { _mm_pause(); }

void stream_bytes(std::byte* to, const std::byte* from, std::size_t bytes) noexcept {
  constexpr std::size_t line = 64;
  const std::size_t head = std::min<std::size_t>(bytes, (0 - reinterpret_cast<std::uintptr_t>(to)) % line);
  const std::size_t tail = bytes - (bytes - head) % line;
  std::memcpy(to, from, head);
  for (std::size_t at = head; at < tail; at += sizeof(__m128i))
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + at), _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
  std::memcpy(to + tail, from + tail, bytes - tail);
}

void finish_streaming() noexcept { _mm_sfence(); }

DefaultFloatState::DefaultFloatState() noexcept : sse_(_mm_getcsr()), x87_(read_x87()) {
  if (x87_ != default_x87) write_x87(default_x87);
  _mm_setcsr(default_sse);
}

DefaultFloatState::~DefaultFloatState() {
  if (x87_ != default_x87) write_x87(x87_);
  _mm_setcsr(sse_);
}

}  // namespace graft::platform
