// What a call leaves behind when memory runs out.
#include <functional>

#include "support/rig.h"
// After the loader, which it builds on.
#include "graft.hpp"

using graft::Array;
using graft::Type;
using std::vector;

namespace {

struct InPlace {
  const char* name;
  Type type;
  Shape shape;
  std::function<void(const Array&)> run;
  bool may_stop_half_way = false;
};

vector<InPlace> calls_in_place(const graft::Context& context) {
  const auto formula = [&](const char* text) {
    return [&context, text](const Array& a) {
      context.create_formula(text).set({{"a", a}, {"b", a.slice(0, 0, 1).select(0, 0)}}).run();
    };
  };
  const auto backward = graft::Scaling::backward;
  return {
      {"FFT",
       Type::c64,
       {40'000, 3},
       [=](const Array& a) {
         a.fft({0, 1}, {}, backward, a);
       }},
      {"FFT of prime lengths",
       Type::c64,
       {101, 307},
       [=](const Array& a) {
         a.ifft({0, 1}, {}, backward, a);
       }},
      {"prefix sums", Type::f32, {40'000, 3}, [](const Array& a) { a.cumulative_sum(0, a); }},
      {"Gaussian",
       Type::f32,
       {100, 100},
       [](const Array& a) { a.gaussian(9, 9, -1, -1, graft::Border::mirror, 0, a); }},
      {"matrix product", Type::f32, {64, 64}, [](const Array& a) { a.matmul(a, a); }},
      {"formula", Type::f64, {2000, 64}, formula("total = sum(a + b, axis=0); top = amax(a); a = a * 2"), true},
  };
}

vector<u8> bytes_of(const Array& array) {
  vector<u8> bytes(static_cast<std::size_t>(array.size() * size_of(static_cast<graft_type>(array.type()))));
  array.download(bytes.data(), bytes.size());
  return bytes;
}

}  // namespace

TEST_CASE("A call that runs out of memory leaves its input as it was, or says that it may not have", "[memory]") {
  const graft::Context context(static_cast<graft::Device>(EACH_DEVICE));
  int refusals = 0;
  for (const InPlace& call : calls_in_place(context)) {
    const Array array = context.create_array(call.type, call.shape);
    array.fill(1);
    const vector<u8> before = bytes_of(array);
    context.trim();
    const i64 used = context.usage(graft::Usage::bytes_in_use);
    for (i64 spare = 1;; spare += spare / 2 + 256, ++refusals) {
      CAPTURE(call.name, spare);
      context.set_budget(used + spare);
      try {
        call.run(array);
        break;
      } catch (const graft::Error& error) {
        REQUIRE(error.status() == graft::Status::out_of_memory);
        const bool warns = std::string(error.what()).ends_with("an input that is also an output may have changed");
        REQUIRE((warns ? call.may_stop_half_way : bytes_of(array) == before));
        if (warns) array.upload(before.data(), before.size());
      }
    }
    context.set_budget(1 << 30);
  }
  CHECK(refusals > 50);
}

TEST_CASE("FFT plans are counted, bounded, and freed by trimming", "[memory]") {
  const graft::Context cpu(graft::Device::cpu);
  const Array line = cpu.upload(vector<c64>(4096));
  const i64 before = cpu.usage(graft::Usage::bytes_in_use);
  // Each of these lengths has a large prime factor, and so tables; the later ones are smaller.
  const auto bytes_of_plans = [&](i64 most, i64 least) {
    for (i64 factor = most; factor >= least; --factor) line.slice(0, 0, 29 * factor).fft();
    return cpu.usage(graft::Usage::bytes_in_use) - before;
  };
  const i64 full = bytes_of_plans(140, 71);
  CHECK(full > 0);
  CHECK(bytes_of_plans(70, 1) <= full);
  cpu.trim();
  CHECK(cpu.usage(graft::Usage::bytes_in_use) == before);
}
