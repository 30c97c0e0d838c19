// What differs between compilers in reaching the processor.
#pragma once

#include <cstdint>

namespace graft::platform {

// AVX2 together with FMA.
bool has_avx2() noexcept;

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
