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

TEST_CASE("C++ operators have NumPy's types and values", "[cpp]") {
  const graft::Context gpu(static_cast<graft::Device>(EACH_DEVICE));
  const graft::Array pixels = gpu.upload<u8>({10, 200, 250}), reals = gpu.upload<f32>({-4, 9, 1});
  CHECK((pixels + 10).to_vector<u8>() == std::vector<u8>{20, 210, 4});
  CHECK((1 - reals * 0.5).to_vector<f32>() == std::vector<f32>{3, -3.5, 0.5});
  CHECK((pixels / 4U).to_vector<f64>() == std::vector<f64>{2.5, 50, 62.5});
  CHECK((-reals % 4).to_vector<f32>() == std::vector<f32>{0, 3, 3});
  CHECK((reals * c128(0, 1)).select(0, 0).to_vector<c64>()[0] == c64(0, -4));
  CHECK(graft::where((pixels > 100) & reals.not_equal(1), graft::sqrt(reals.abs()), -1).to_vector<f32>() ==
        std::vector<f32>{-1, 3, -1});
  CHECK((pixels < 1000).all().scalar<bool>());
  CHECK((pixels.astype(Type::u64) + (UINT64_MAX - 9)).to_vector<u64>() == std::vector<u64>{0, 190, 240});
  CHECK(pixels.clip(-5, 220).astype(Type::i8).to_vector<i8>() == std::vector<i8>{10, -56, -36});
  pixels >>= 1;
  CHECK(pixels.to_vector<u8>() == std::vector<u8>{5, 100, 125});

  CHECK(status_of([&] { pixels + 256; }, "outside the range of u8") == Status::argument);
  CHECK(status_of([&] { pixels *= 0.5; }, "does not go into out's u8") == Status::type);
  CHECK(status_of([&] { pixels.astype(Type::i16).pow(-1); }, "negative integer powers") == Status::argument);
  CHECK(status_of([&] { graft::add(1, 2); }, "must be an array") == Status::argument);
}

TEST_CASE("C++ reductions take axes", "[cpp]") {
  const graft::Context gpu(static_cast<graft::Device>(EACH_DEVICE));
  const graft::Array a = gpu.upload<f32>({1, 3, 10, 20}, {2, 2});
  CHECK(((a - a.mean(1, true)) / a.std(1, true)).to_vector<f32>() == std::vector<f32>{-1, 1, -1, 1});
  CHECK(a.sum(0).to_vector<f32>() == std::vector<f32>{11, 23});
  CHECK(a.max({0, 1}, true).shape() == Shape{1, 1});
  CHECK(a.var(-1, false, 1).to_vector<f32>() == std::vector<f32>{2, 50});
  CHECK(a.argmax().scalar<i64>() == 3);
  CHECK(status_of([&] { a.sum(2); }, "axes") != Status::ok);
}

TEST_CASE("C++ gathers, scatters and counts", "[cpp]") {
  const graft::Context gpu(static_cast<graft::Device>(EACH_DEVICE));
  const graft::Array table = gpu.upload<f32>({1, 2, 3, 4, 5, 6}, {2, 3});
  const graft::Array rows = gpu.upload<i32>({1, 0, 1}), columns = gpu.upload<i64>({-1, 0, 2});
  CHECK(table.gather({rows, columns}).to_vector<f32>() == std::vector<f32>{6, 1, 6});
  table.scatter({rows, columns}, gpu.upload<f32>({10, 20, 30}), 0, graft::Combination::add);
  CHECK(table.to_vector<f32>() == std::vector<f32>{21, 2, 3, 4, 5, 46});
  CHECK(rows.bincount(3).to_vector<i64>() == std::vector<i64>{1, 2, 0});
  CHECK(rows.unique().search_sorted(columns).to_vector<i64>() == std::vector<i64>{0, 0, 2});
  CHECK(status_of([&] { table.gather({columns}); }, "index 2 is outside") == Status::argument);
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
