// What every test uses. A test that begins with `Rig rig(EACH_DEVICE);` runs once on each back end.
#pragma once

#include <catch2/catch.hpp>
#include <complex>
#include <cstdint>
#include <string>
#include <vector>

#include "graft_loader.h"

using u8 = std::uint8_t;
using i8 = std::int8_t;
using u16 = std::uint16_t;
using i16 = std::int16_t;
using u32 = std::uint32_t;
using i32 = std::int32_t;
using u64 = std::uint64_t;
using i64 = graft_int64;
using f32 = float;
using f64 = double;
using c64 = std::complex<float>;
using c128 = std::complex<double>;
using Shape = std::vector<i64>;

template <class T>
inline constexpr graft_type type_of = std::is_same_v<T, u8>    ? GRAFT_U8
                                      : std::is_same_v<T, i8>  ? GRAFT_I8
                                      : std::is_same_v<T, u16> ? GRAFT_U16
                                      : std::is_same_v<T, i16> ? GRAFT_I16
                                      : std::is_same_v<T, u32> ? GRAFT_U32
                                      : std::is_same_v<T, i32> ? GRAFT_I32
                                      : std::is_same_v<T, u64> ? GRAFT_U64
                                      : std::is_same_v<T, i64> ? GRAFT_I64
                                      : std::is_same_v<T, f32> ? GRAFT_F32
                                      : std::is_same_v<T, f64> ? GRAFT_F64
                                      : std::is_same_v<T, c64> ? GRAFT_C64
                                                               : GRAFT_C128;

// The CPU, and a GPU if there is one. With GRAFT_DEVICE set, that device alone, and the tests fail without it.
const std::vector<graft_device>& devices_under_test();
#define EACH_DEVICE GENERATE(from_range(devices_under_test()))

std::string last_error();

// Fails the test, with the library's message, unless the call succeeded.
void require_ok(graft_status status, const char* call);
#define OK(call) require_ok(call, #call)

// Checks that the call gave this status, and a message that holds these words.
void check_failure(graft_status status, graft_status expected, const std::string& words, const char* call);
#define FAILS(call, expected, words) check_failure(call, expected, words, #call)

i64 size_of(graft_type type);
i64 element_count(const Shape& shape);
graft_type type_of_array(graft_array array);
Shape shape_of(graft_array array);

// Views, for brevity. They live until the context closes.
graft_array slice(graft_array array, int axis, i64 start, i64 count, i64 step = 1);
graft_array permute(graft_array array, const std::vector<graft_int32>& axes);
graft_array reshape(graft_array array, const Shape& shape);

// The elements in row-major order. T must be the array's type, or u8 for bool.
template <class T>
std::vector<T> values_of(graft_array array) {
  REQUIRE((type_of_array(array) == GRAFT_BOOL ? GRAFT_U8 : type_of_array(array)) == type_of<T>);
  std::vector<T> values(static_cast<std::size_t>(element_count(shape_of(array))));
  OK(graft_array_download(array, values.data(), static_cast<i64>(values.size() * sizeof(T)), nullptr, 0));
  return values;
}

// A context whose arrays lie between guard bands. It checks the bands, and frees everything, when the test ends.
class Rig {
 public:
  enum class Bands { checked, unchecked };  // A driver that skips kernels never fills them.

  explicit Rig(graft_device device, Bands bands = Bands::checked);
  ~Rig();
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;

  graft_context context() const { return context_; }
  bool is_gpu() const { return device_ != GRAFT_DEVICE_CPU; }
  i64 usage(graft_usage usage) const;

  // Every byte starts as 0xA5, so that an element which was never written shows.
  graft_array empty(graft_type type, const Shape& shape);

  template <class T>
  graft_array array(const std::vector<T>& values, const Shape& shape) {
    graft_array made = empty(type_of<T>, shape);
    OK(graft_array_upload(made, values.data(), static_cast<i64>(values.size() * sizeof(T)), nullptr, 0));
    return made;
  }
  template <class T>
  graft_array array(const std::vector<T>& values) {
    return array(values, {static_cast<i64>(values.size())});
  }

 private:
  graft_device device_ = GRAFT_DEVICE_CPU;
  Bands checking_;
  graft_context context_ = nullptr;
  std::vector<graft_array> bands_;
};
