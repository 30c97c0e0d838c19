// fma rounds once in every build. MinGW's own rounds twice, so this matters most in the Windows DLL.
#include <immintrin.h>

#include <cmath>
#include <limits>
#include <random>

#include "support/formula.h"

using std::vector;

namespace {

#ifdef __GNUC__
__attribute__((target("fma"))) f64 by_processor(f64 a, f64 b, f64 c) {
  return _mm_cvtsd_f64(_mm_fmadd_sd(_mm_set_sd(a), _mm_set_sd(b), _mm_set_sd(c)));
}

__attribute__((target("fma"))) f32 by_processor(f32 a, f32 b, f32 c) {
  return _mm_cvtss_f32(_mm_fmadd_ss(_mm_set_ss(a), _mm_set_ss(b), _mm_set_ss(c)));
}
#endif

}  // namespace

// Numbers alone are computed on the host, without the instruction.
TEST_CASE("fma rounds once", "[formulas]") {
  Rig rig(EACH_DEVICE);
  // The product is 2^-53 + 2^-131, so the sum lies just above a tie.
  const f64 a = 1 + 0x1p-26, b = 0x1p-53 - 0x1p-79 + 0x1p-105;
  const vector<f64> above{1 + 0x1p-52};
  CHECK(evaluate<f64>(rig, "x + fma(a, b, 1.0)", {{"x", rig.array<f64>({0})}, {"a", a}, {"b", b}}) == above);
  CHECK(evaluate<f64>(rig, "fma(a, b, 1.0)", {{"a", rig.array<f64>({a})}, {"b", b}}) == above);
  // Likewise 2^-24 + 2^-57.
  CHECK(evaluate<f32>(rig, "fma(a, b, 1.0)",
                      {{"a", rig.array<f32>({1 + 0x1p-11F})},
                       {"b", rig.array<f32>({0x1p-24F - 0x1p-35F + 0x1p-46F})}}) == vector<f32>{1 + 0x1p-23F});
}

#ifdef __GNUC__
TEMPLATE_TEST_CASE("fma of numbers agrees with the processor's instruction", "[formulas]", f32, f64) {
  if (!__builtin_cpu_supports("fma")) return;
  using Limits = std::numeric_limits<TestType>;
  Rig rig(GRAFT_DEVICE_CPU);
  graft_formula formula = nullptr;
  OK(make_formula(rig, sizeof(TestType) == 4 ? "out = fma(f32(a), f32(b), f32(c))" : "out = fma(a, b, c)",
                  {{"out", rig.empty(type_of<TestType>, {1})}}, &formula));
  graft_array out = output(formula);
  std::mt19937_64 random(13);
  const auto between = [&](int least, int most) { return least + static_cast<int>(random() % (most - least + 1)); };
  // Few set bits make ties likely.
  const auto number = [&](int exponent) {
    u64 bits = random() | u64{1} << 63;
    for (int thinnings = between(0, 5); thinnings > 0; --thinnings) bits &= random() | u64{1} << 63;
    return std::ldexp(static_cast<TestType>(bits), exponent - 63) * (random() % 2 == 0 ? 1 : -1);
  };
  constexpr int lowest = Limits::min_exponent - Limits::digits, highest = Limits::max_exponent,
                near = 2 * Limits::digits;
  for (int round = 0; round < 4000; ++round) {
    const int product = round % 3 == 0 ? between(-9, 9) : (round % 3 == 1 ? lowest : highest) + between(-near, near);
    const int first = product / 2 + between(-highest / 3, highest / 3);
    const TestType a = number(first), b = number(product - first);
    const TestType c = round % 5 == 0 ? -a * b : number(product + between(-2 * near, near));
    for (const auto& [name, value] : {std::pair("a", a), {"b", b}, {"c", c}})
      OK(graft_formula_set_number(formula, name, value));
    OK(graft_formula_run(formula));
    const TestType got = values_of<TestType>(out).front(), right = by_processor(a, b, c);
    CAPTURE(round, a, b, c, got, right);
    REQUIRE((std::isnan(right) ? std::isnan(got) : got == right && std::signbit(got) == std::signbit(right)));
  }
}
#endif
