#include "support/rig.h"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace {

constexpr i64 band_bytes = 256;
constexpr u8 poison = 0xA5;

std::vector<graft_device> find_devices() {
  graft_context context = nullptr;
  graft_device device = GRAFT_DEVICE_CPU;
  OK(graft_context_create(GRAFT_DEVICE_AUTO, &context));
  OK(graft_context_device(context, &device));
  OK(graft_release(context));
  if (device == GRAFT_DEVICE_CPU || std::getenv("GRAFT_DEVICE")) return {device};
  return {GRAFT_DEVICE_CPU, device};
}

}  // namespace

const std::vector<graft_device>& devices_under_test() {
  static const std::vector<graft_device> devices = find_devices();
  return devices;
}

std::string last_error() {
  std::array<char, 2048> message{};
  graft_last_error(message.data(), message.size(), nullptr);
  return message.data();
}

void require_ok(graft_status status, const char* call) {
  if (status != GRAFT_OK) FAIL(call << " gave status " << status << ": " << last_error());
}

void check_failure(graft_status status, graft_status expected, const std::string& words, const char* call) {
  const std::string message = last_error();
  INFO(call << ": " << message);
  CHECK(status == expected);
  CHECK_THAT(message, Catch::Contains(words));
}

i64 size_of(graft_type type) { return std::array{0, 1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8, 16, 2}.at(type); }

i64 element_count(const Shape& shape) {
  i64 count = 1;
  for (const i64 size : shape) count *= size;
  return count;
}

graft_type type_of_array(graft_array array) {
  graft_type type = 0;
  OK(graft_array_type(array, &type));
  return type;
}

Shape shape_of(graft_array array) {
  Shape shape(GRAFT_MAX_RANK);
  graft_int32 rank = 0;
  OK(graft_array_shape(array, shape.data(), GRAFT_MAX_RANK, &rank));
  shape.resize(rank);
  return shape;
}

graft_array slice(graft_array array, int axis, i64 start, i64 count, i64 step) {
  OK(graft_array_slice(array, axis, start, count, step, &array));
  return array;
}

graft_array permute(graft_array array, const std::vector<graft_int32>& axes) {
  OK(graft_array_permute(array, axes.data(), static_cast<int>(axes.size()), &array));
  return array;
}

graft_array reshape(graft_array array, const Shape& shape) {
  OK(graft_array_reshape(array, shape.data(), static_cast<int>(shape.size()), &array));
  return array;
}

Rig::Rig(graft_device device, Bands bands) : checking_(bands) {
  OK(graft_context_create(device, &context_));
  OK(graft_context_device(context_, &device_));
  if (const char* time = std::getenv("GRAFT_TEST_LAUNCH_TIME"))
    OK(graft_context_set_launch_time(context_, std::stod(time)));
}

Rig::~Rig() {
  bool bands_intact = true;
  for (graft_array band : bands_) {
    std::array<u8, band_bytes> bytes{};
    graft_array_download(band, bytes.data(), band_bytes, nullptr, 0);
    bands_intact &= std::ranges::count(bytes, poison) == band_bytes;
  }
  CHECK((bands_intact || checking_ == Bands::unchecked));
  CHECK(graft_context_close(context_) == GRAFT_OK);
}

i64 Rig::usage(graft_usage usage) const {
  i64 value = 0;
  OK(graft_context_usage(context_, usage, &value));
  return value;
}

graft_array Rig::empty(graft_type type, const Shape& shape) {
  const i64 bytes = element_count(shape) * size_of(type);
  const i64 whole = bytes + 2 * band_bytes;
  graft_array block = nullptr;
  OK(graft_array_create(context_, GRAFT_U8, &whole, 1, &block));
  OK(graft_array_fill(block, poison));
  bands_.push_back(slice(block, 0, 0, band_bytes));
  bands_.push_back(slice(block, 0, band_bytes + bytes, band_bytes));
  OK(graft_array_reinterpret(slice(block, 0, band_bytes, bytes), type, &block));
  return reshape(block, shape);
}
