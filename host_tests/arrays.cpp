// Arrays, views, copies and transfers.
#include <cstring>
#include <numeric>
#include <random>

#include "support/formula.h"
#include "support/library.h"

using std::vector;

TEST_CASE("Every type goes up and comes back, through views that reverse and transpose", "[arrays]") {
  Rig rig(EACH_DEVICE);
  std::mt19937 random(1);
  for (graft_type type = GRAFT_U8; type <= GRAFT_F16; ++type) {
    for (const auto& [rows, columns] : {std::pair(3, 5), {132, 260}, {67, 131}}) {
      const auto size = static_cast<int>(size_of(type));
      vector<u8> sent(rows * columns * size);
      for (u8& byte : sent) byte = random() % 128;  // Never a NaN, whose bits a copy need not keep.
      graft_array array = rig.empty(type, {rows, columns});
      OK(graft_array_upload(array, sent.data(), std::ssize(sent), nullptr, 0));
      graft_array turned = rig.empty(type, {columns, rows});
      OK(graft_copy(permute(slice(array, 0, rows - 1, rows, -1), {1, 0}), turned));
      vector<u8> received(sent.size());
      vector<u8> expected;
      OK(graft_array_download(turned, received.data(), std::ssize(received), nullptr, 0));
      for (int at = 0; at < rows * columns; ++at) {
        const u8* element = &sent[((rows - 1 - at % rows) * columns + at / rows) * size];
        expected.insert(expected.end(), element, element + size);
      }
      CHECK((received == expected));
    }
  }
}

TEST_CASE("A bottom-up padded bitmap needs no copy, and its padding is never touched", "[arrays]") {
  Rig rig(EACH_DEVICE);
  const Shape strides{-4, 1};
  const vector<u8> bitmap{4, 5, 6, 99, 1, 2, 3};  // The last row ends without padding.
  graft_array image = rig.empty(GRAFT_U8, {2, 3});
  OK(graft_array_upload(image, bitmap.data(), 7, strides.data(), 2));
  CHECK(values_of<u8>(image) == vector<u8>{1, 2, 3, 4, 5, 6});
  vector<u8> back(8, 77);
  OK(graft_array_download(image, back.data(), 7, strides.data(), 2));
  CHECK(back == vector<u8>{4, 5, 6, 77, 1, 2, 3, 77});
}

TEST_CASE("No byte past a bitmap's last pixel is touched, at any size", "[arrays]") {
  Rig rig(EACH_DEVICE);
  constexpr i64 columns = 1021, pitch = 1024;
  for (const auto& [rows, step] : {std::pair<i64, i64>(3, pitch), {1000, -pitch}, {3000, pitch}, {9000, -pitch}}) {
    const i64 bytes = (rows - 1) * pitch + columns;
    const Shape strides{step, 1};
    u8* const bitmap = bytes_before_a_trap(bytes);
    for (i64 at = 0; at < bytes; ++at) bitmap[at] = at % pitch < columns ? at % 251 : 255;
    const vector<u8> original(bitmap, bitmap + bytes);
    graft_array image = rig.empty(GRAFT_U8, {rows, columns});
    OK(graft_array_upload(image, bitmap, bytes, strides.data(), 2));
    std::memset(bitmap, 255, bytes);
    OK(graft_array_download(image, bitmap, bytes, strides.data(), 2));
    CHECK(std::memcmp(bitmap, original.data(), bytes) == 0);
  }
}

TEST_CASE("Large transfers take column-major and unaligned host data, and strided views", "[arrays]") {
  Rig rig(EACH_DEVICE);
  const i64 rows = GENERATE(601, 1201);
  constexpr i64 columns = 2003;
  const vector<i32> values = ramp<i32>(rows * columns);
  const i64 bytes = rows * columns * 4;
  vector<u8> unaligned(bytes + 1);
  std::memcpy(&unaligned[1], values.data(), bytes);
  const Shape column_major{4, 4 * rows};
  graft_array odd_columns = slice(rig.empty(GRAFT_I32, {rows, 2 * columns}), 1, 1, columns, 2);
  OK(graft_array_upload(odd_columns, &unaligned[1], bytes, column_major.data(), 2));
  CHECK((values_of<i32>(permute(odd_columns, {1, 0})) == values));
  vector<i32> back(values.size());
  OK(graft_array_download(odd_columns, back.data(), bytes, column_major.data(), 2));
  CHECK((back == values));
}

TEST_CASE("A region of an image takes an upload of several megabytes", "[arrays]") {
  Rig rig(EACH_DEVICE);
  graft_array region = slice(rig.empty(GRAFT_I32, {1000, 1500}), 1, 7, 1300);
  const vector<i32> values = ramp<i32>(1'300'000);
  OK(graft_array_upload(region, values.data(), 4 * std::ssize(values), nullptr, 0));
  CHECK((values_of<i32>(region) == values));
}

TEST_CASE("Views share their elements", "[arrays]") {
  Rig rig(EACH_DEVICE);
  graft_array array = rig.array(ramp<u16>(24), {2, 3, 4});
  graft_array view = nullptr;
  OK(graft_array_select(array, -1, 2, &view));
  CHECK(values_of<u16>(view) == vector<u16>{2, 6, 10, 14, 18, 22});
  CHECK(shape_of(reshape(view, {-1, 1, 2})) == Shape{3, 1, 2});
  OK(graft_array_fill(slice(reshape(view, {6}), 0, 5, 2, -5), 1e9));
  CHECK(values_of<u16>(view) == vector<u16>{65535, 6, 10, 14, 18, 65535});
  OK(graft_array_reinterpret(slice(slice(array, 0, 0, 1), 1, 1, 1), GRAFT_U32, &view));
  CHECK(values_of<u32>(view) == vector<u32>{0x50004, 0x70006});

  FAILS(graft_array_reinterpret(slice(array, 2, 1, 2), GRAFT_U32, &view), GRAFT_ERROR_SHAPE, "multiples of 4");
  const i64 all = 24;
  FAILS(graft_array_reshape(permute(array, {2, 1, 0}), &all, 1, &view), GRAFT_ERROR_SHAPE, "copy the array first");
  FAILS(graft_array_slice(array, 1, 1, 2, 2, &view), GRAFT_ERROR_SHAPE, "leave axis 1, whose size is 3");
  FAILS(graft_array_slice(array, 1, 1, 3, INT64_MIN, &view), GRAFT_ERROR_SHAPE, "leave axis 1");
  FAILS(graft_array_select(array, 3, 0, &view), GRAFT_ERROR_SHAPE, "has axes -3 to 2");
}

TEST_CASE("Conversion rounds to even and saturates; any byte but 0 is true", "[arrays]") {
  Rig rig(EACH_DEVICE);
  graft_array reals = rig.array<f64>({0.5, 1.5, 2.5, -0.6, 1e30, -1e30, NAN});
  const auto as = [&](graft_array input, graft_type type) {
    OK(graft_convert(input, type, nullptr, &input));
    return input;
  };
  for (graft_array input : {reals, as(reals, GRAFT_F32)}) {
    CHECK(values_of<u8>(as(input, GRAFT_U8)) == vector<u8>{0, 2, 2, 0, 255, 0, 0});
    CHECK(values_of<i32>(as(input, GRAFT_I32)) == vector<i32>{0, 2, 2, -1, INT32_MAX, INT32_MIN, 0});
    CHECK(values_of<i64>(as(input, GRAFT_I64)) == vector<i64>{0, 2, 2, -1, INT64_MAX, INT64_MIN, 0});
    CHECK(values_of<u64>(as(input, GRAFT_U64)) == vector<u64>{0, 2, 2, 0, UINT64_MAX, 0, 0});
  }
  graft_array flags = nullptr;
  OK(graft_array_reinterpret(rig.array<u8>({0, 1, 2, 255}), GRAFT_BOOL, &flags));
  CHECK(values_of<i16>(as(flags, GRAFT_I16)) == vector<i16>{0, 1, 1, 1});
  FAILS(graft_copy(rig.empty(GRAFT_C64, {7}), reals), GRAFT_ERROR_TYPE, "complex");
}

TEST_CASE("Empty arrays work", "[arrays]") {
  Rig rig(EACH_DEVICE);
  graft_array empty = rig.empty(GRAFT_F32, {3, 0});
  OK(graft_array_upload(empty, nullptr, 0, nullptr, 0));
  OK(graft_array_download(empty, nullptr, 0, nullptr, 0));
  CHECK(evaluate<f32>(rig, "a + 1", {{"a", empty}}).empty());
  CHECK(evaluate<f32>(rig, "sum(a, axis=1)", {{"a", empty}}) == vector<f32>{0, 0, 0});
  FAILS(try_formula(rig, "amax(a)", {{"a", empty}}), GRAFT_ERROR_SHAPE, "no elements");
}

TEST_CASE("Wrong sizes and buffers are refused, and change nothing", "[arrays]") {
  Rig rig(EACH_DEVICE);
  graft_array array = rig.array<u16>({1, 2, 3, 4, 5, 6}, {2, 3});
  graft_array created = nullptr;
  const auto create = [&](const Shape& shape) {
    return graft_array_create(rig.context(), GRAFT_F32, shape.data(), static_cast<int>(shape.size()), &created);
  };
  FAILS(create({i64{1} << 32, i64{1} << 32}), GRAFT_ERROR_LIMIT, "too large");
  FAILS(create({i64{1} << 40}), GRAFT_ERROR_OUT_OF_MEMORY, "budget");
  FAILS(create({2, -1}), GRAFT_ERROR_SHAPE, "negative");
  FAILS(create(Shape(9, 1)), GRAFT_ERROR_LIMIT, "at most 8");
  FAILS(graft_array_create(rig.context(), 99, nullptr, 0, &created), GRAFT_ERROR_ARGUMENT, "type is 99");
  CHECK(created == nullptr);

  vector<u16> data(8);
  const auto upload = [&](i64 bytes, const Shape& strides) {
    return graft_array_upload(array, data.data(), bytes, strides.data(), static_cast<int>(strides.size()));
  };
  FAILS(upload(10, {}), GRAFT_ERROR_BUFFER, "graft_array_upload: data holds 10 bytes");
  FAILS(upload(14, {}), GRAFT_ERROR_BUFFER, "exactly 12");
  FAILS(upload(12, {8, 2}), GRAFT_ERROR_BUFFER, "need 14");
  FAILS(upload(16, {INT64_MIN, 2}), GRAFT_ERROR_BUFFER, "far past");
  FAILS(upload(16, {2}), GRAFT_ERROR_SHAPE, "one per axis");
  FAILS(graft_array_upload(array, nullptr, 12, nullptr, 0), GRAFT_ERROR_ARGUMENT, "data is null");
  const Shape in_elements{3, 1};
  FAILS(graft_array_download(array, data.data(), 16, in_elements.data(), 2), GRAFT_ERROR_SHAPE, "strides are in bytes");
  FAILS(graft_convert(array, GRAFT_U8, array, &created), GRAFT_ERROR_ARGUMENT, "exactly one");
  FAILS(graft_copy(rig.empty(GRAFT_U16, {3, 2}), array), GRAFT_ERROR_SHAPE, "(3, 2)");
  CHECK(values_of<u16>(array) == vector<u16>{1, 2, 3, 4, 5, 6});
}

TEST_CASE("The cache reuses memory, keeps to its budget and trims", "[arrays]") {
  const Rig rig(EACH_DEVICE);
  const auto create = [&](i64 bytes, graft_array* created) {
    return graft_array_create(rig.context(), GRAFT_U8, &bytes, 1, created);
  };
  graft_array first = nullptr;
  graft_array second = nullptr;
  OK(graft_context_set_budget(rig.context(), 3 << 20));
  for (int round = 0; round < 3; ++round) {
    OK(create(2 << 20, &first));
    OK(graft_release(first));
  }
  CHECK(rig.usage(GRAFT_USAGE_ALLOCATIONS) == 1);
  CHECK(rig.usage(GRAFT_USAGE_BYTES_CACHED) == 2 << 20);
  OK(create(3 << 20, &first));
  FAILS(create(1 << 20, &second), GRAFT_ERROR_OUT_OF_MEMORY, "budget of 3145728");
  OK(graft_release(first));
  OK(create(1 << 20, &second));
  OK(graft_context_trim(rig.context()));
  CHECK(rig.usage(GRAFT_USAGE_BYTES_CACHED) == 0);
  CHECK(rig.usage(GRAFT_USAGE_BYTES_IN_USE) == 1 << 20);
}

TEST_CASE("Foreign memory is wrapped with no copy, except across processes", "[arrays]") {
  Rig rig(EACH_DEVICE);
  graft_array owner = rig.array(ramp<i32>(6));
  void* address = nullptr;
  if (is_proxy()) {
    FAILS(graft_array_address(owner, &address), GRAFT_ERROR_UNSUPPORTED, "cannot cross");
    FAILS(graft_context_stream(rig.context(), &address), GRAFT_ERROR_UNSUPPORTED, "cannot cross");
    return;
  }
  OK(graft_array_address(owner, &address));
  const i64 count = 3;
  const i64 stride = 8;
  graft_array wrapped = nullptr;
  OK(graft_array_wrap(rig.context(), address, GRAFT_I32, &count, 1, &stride, 1, &wrapped));
  OK(graft_array_fill(wrapped, -1));
  CHECK(values_of<i32>(owner) == vector<i32>{-1, 1, -1, 3, -1, 5});
  FAILS(graft_array_wrap(rig.context(), static_cast<char*>(address) + 1, GRAFT_I32, &count, 1, nullptr, 0, &wrapped),
        GRAFT_ERROR_ARGUMENT, "multiple of 4");
  vector<i32> on_host(3);
  if (rig.is_gpu())
    FAILS(graft_array_wrap(rig.context(), on_host.data(), GRAFT_I32, &count, 1, nullptr, 0, &wrapped),
          GRAFT_ERROR_ARGUMENT, "not memory of");
}

TEST_CASE("The parts of complex values are views, at the highest rank too", "[arrays]") {
  Rig rig(EACH_DEVICE);
  graft_array values = rig.array<c64>({{1, 2}, {3, 4}}, {1, 1, 1, 2, 1, 1, 1, 1}), real = nullptr, imaginary = nullptr;
  OK(graft_array_real_part(values, &real));
  OK(graft_array_imaginary_part(values, &imaginary));
  CHECK(values_of<f32>(imaginary) == std::vector<f32>{2, 4});
  OK(graft_array_fill(real, 7));
  CHECK(values_of<c64>(values) == std::vector<c64>{{7, 2}, {7, 4}});
  FAILS(graft_array_real_part(real, &imaginary), GRAFT_ERROR_TYPE, "c64");
}
