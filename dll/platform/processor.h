// What differs between compilers in reaching the processor.
#pragma once

#include <cstddef>
#include <cstdint>

namespace graft::platform {

// AVX2 together with FMA.
bool has_avx2() noexcept;

// For one turn of a loop that waits for another thread.
void relax() noexcept;

// Copies without reading `to` into the cache. Others are sure to see the bytes only after this thread's
// finish_streaming().
void stream_bytes(std::byte* to, const std::byte* from, std::size_t bytes) noexcept;
void finish_streaming() noexcept;

// Masks floating-point traps and sets the default rounding for its lifetime, then puts back the caller's state.
// Delphi and Free Pascal run with traps on.
class DefaultFloatState {
 public:
  DefaultFloatState() noexcept;
  ~DefaultFloatState();
  DefaultFloatState(const DefaultFloatState&) = delete;
  DefaultFloatState& operator=(const DefaultFloatState&) = delete;

 private:
  std::uint32_t sse_;
  std::uint32_t x87_;
};

}  // namespace graft::platform
