#include "support/rig.h"

// After the loader, which the rig includes.
#include "graft.hpp"

using graft::Status;
using graft::Type;

namespace {

template <class Call>
Status status_of(Call call, const std::string& words) {
  try {
    call();
  } catch (const graft::Error& error) {
    CHECK_THAT(error.what(), Catch::Contains(words));
    return error.status();
  }
  return Status::ok;
}

}  // namespace

static_assert(graft::type_of<bool>() == Type::boolean && graft::type_of<u8>() == Type::u8);
static_assert(graft::type_of<i16>() == Type::i16 && graft::type_of<unsigned long long>() == Type::u64);
static_assert(graft::type_of<f32>() == Type::f32 && graft::type_of<c64>() == Type::c64);
static_assert(graft::type_of<f64>() == Type::f64 && graft::type_of<c128>() == Type::c128);

TEST_CASE("C++ arrays, views and outputs", "[cpp]") {
  const graft::Context gpu(static_cast<graft::Device>(EACH_DEVICE));
  const graft::Array matrix = gpu.upload<i32>({1, 2, 3, 4, 5, 300}, {2, 3});
  CHECK(matrix.permute({1, 0}).strides() == Shape{4, 12});
  CHECK(matrix.slice(1, 2, 2, -2).to_vector<i32>() == std::vector{3, 1, 300, 4});
  CHECK(matrix.select(0, 1).select(0, 2).scalar<f64>() == 300);

  const graft::Array bytes = gpu.create_array(Type::u8, {2, 3});
  CHECK(matrix.convert(Type::u8, bytes).handle() == bytes.handle());
  std::vector<u8> bottom_up(7, 99);
  bytes.download(bottom_up.data(), bottom_up.size(), {-4, 1});
  CHECK(bottom_up == std::vector<u8>{4, 5, 255, 99, 1, 2, 3});
}

TEST_CASE("C++ moves f16 as its bits", "[cpp]") {
  const graft::Context gpu(static_cast<graft::Device>(EACH_DEVICE));
  const graft::Array halves = gpu.upload<graft::Half>({{0x3C00}, {0xC100}});
  CHECK(halves.convert(Type::f32).to_vector<f32>() == std::vector<f32>{1, -2.5});
  CHECK(halves.cumulative_sum(0).to_vector<graft::Half>()[1].bits == 0xBE00);
}

TEST_CASE("C++ formulas bind each kind of value", "[cpp]") {
  const graft::Context gpu(static_cast<graft::Device>(EACH_DEVICE));
  const graft::Array raw = gpu.upload<u8>({10, 20});
  CHECK(gpu.evaluate("(raw - dark) * gain", {{"raw", raw}, {"dark", 12}, {"gain", 1.5F}}).to_vector<f32>() ==
        std::vector<f32>{-3, 12});
  CHECK(gpu.evaluate("sum(raw * z)", {{"raw", raw}, {"z", c128(0, 2)}}).scalar<c128>() == c128(0, 60));

  const graft::Formula difference = gpu.create_formula("a - b");
  CHECK(difference.inputs() == "a b");
  CHECK(difference.apply({raw, gpu.upload<u8>({1, 30})}).to_vector<i32>() == std::vector{9, -10});
  gpu.evaluate("raw + 1", {{"raw", raw}}, raw);
  CHECK(gpu.create_fence().wait());
  CHECK(raw.to_vector<u8>() == std::vector<u8>{11, 21});
}

TEST_CASE("C++ objects free their handle with the last copy", "[cpp]") {
  const graft::Context gpu(static_cast<graft::Device>(EACH_DEVICE));
  graft::Array kept;
  {
    const graft::Array made = gpu.create_array(Type::u8, {1000});
    kept = made;
  }
  CHECK(kept.size() == 1000);
  kept = {};
  CHECK(gpu.usage(graft::Usage::bytes_in_use) == 0);
}

TEST_CASE("C++ failures throw", "[cpp]") {
  const graft::Context gpu(graft::Device::cpu);
  const graft::Array x = gpu.upload<f32>({1, 2});
  CHECK(status_of([&] { gpu.create_formula("max(1, 2, 3)"); }, "line 1, column 1") == Status::formula);
  CHECK(status_of([&] { gpu.evaluate("a = x; b = x", {{"x", x}}); }, "outputs a b") == Status::formula);
  CHECK(status_of([&] { x.to_vector<i32>(); }, "element type") == Status::type);
  CHECK(status_of([&] { x.scalar<f32>(); }, "2 elements") == Status::shape);
  CHECK(status_of([&] { graft::Array().fill(0); }, "array") == Status::handle);
  gpu.close();
  CHECK(status_of([&] { x.fill(0); }, "array") == Status::handle);
}
