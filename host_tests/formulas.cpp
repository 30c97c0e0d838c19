// The formula language, by a table of cases with known answers, and the rules of binding.
#include <cmath>

#include "support/formula.h"

using std::vector;

namespace {

struct Case {
  const char* text;
  graft_type type;
  vector<f64> expected;
};

// Of p = u8 (10, 200, 0), q = i32 (-7, 7, 0), f = f32 (1.5, -2.5, NaN) and m = u8 ((1, 2, 3), (4, 5, 6)).
const Case cases[] = {
    {"p - 12", GRAFT_I32, {-2, 188, -12}},
    {"p * p * p * p * p // 1000000", GRAFT_I32, {0, 320000, 0}},
    {"p / 4", GRAFT_F32, {2.5, 50, 0}},
    {"q / 2", GRAFT_F64, {-3.5, 3.5, 0}},
    {"q // 2", GRAFT_I64, {-4, 3, 0}},
    {"q % -3", GRAFT_I64, {-1, -2, 0}},
    {"p // q + p % q", GRAFT_I64, {-6, 32, 0}},
    {"f % 2", GRAFT_F32, {1.5, 1.5, NAN}},
    {"-2 ** 2 + 2 ** 3 ** 2 + q * 0", GRAFT_I64, {508, 508, 508}},
    {"p * 10 ** -1", GRAFT_F32, {1, 20, 0}},
    {"q >> p", GRAFT_I64, {-1, 0, 0}},
    {"1 << p", GRAFT_I32, {1024, 0, 1}},
    {"~p & 0x3C | 1", GRAFT_U8, {53, 53, 61}},
    {"f > 0 || !p", GRAFT_BOOL, {1, 0, 1}},
    {"max(f, 0)", GRAFT_F32, {1.5, 0, NAN}},
    {"fmax(f, 0)", GRAFT_F32, {1.5, 0, 0}},
    {"where(q < 0, p, 7)", GRAFT_U8, {10, 7, 7}},
    {"u8(f * 101)", GRAFT_U8, {152, 0, 0}},
    {"abs(complex(3, p * 0 + 4) * complex(0, 1))", GRAFT_F32, {5, 5, 5}},
    {"let a = p\r\nlet b = a * 2  # twice\r\na = a + 0.5; out = (a +\n b)", GRAFT_F32, {30.5, 600.5, 0.5}},
    {"m * p", GRAFT_I32, {10, 400, 0, 40, 1000, 0}},
    {"sum(m)", GRAFT_I64, {21}},
    {"prod(m, axis=-1)", GRAFT_I64, {6, 120}},
    {"mean(m, axis=0)", GRAFT_F32, {2.5, 3.5, 4.5}},
    {"var(m * 2, AXIS = (0,))", GRAFT_F32, {9, 9, 9}},
    {"amin(f)", GRAFT_F32, {NAN}},
    {"argmax(m % 3, axis=1)", GRAFT_I64, {1, 1}},
    {"count(m > p)", GRAFT_I64, {2}},
    {"all(m > 1, axis=1)", GRAFT_BOOL, {0, 1}},
    {"m[1, q // 7]", GRAFT_U8, {0, 5, 4}},
    {"linear(m, 0.5, f)", GRAFT_F32, {4, 0, 0}},
    {"linear(m, 0, f, border=Mirror, fill=9)", GRAFT_F32, {2.5, 2.5, 9}},
    {"nearest(p, q, border='wrap')", GRAFT_U8, {0, 200, 10}},
    {"cubic(m, 1, 1.5 + 0 * p, border=nearest)", GRAFT_F32, {5.5625, 5.5625, 5.5625}},
    {"linear(m, 5.36e9 + q, 1.0, fill=3)", GRAFT_F32, {3, 3, 3}},
    {"let s = 0; for i in 0..size(m, 0) { for j in 1..3 { s = s + m[i, j] * p } }; s", GRAFT_I32, {160, 3200, 0}},
    {"let a = p; let b = 1; for k in 0..3 { let t = a; a = b; b = t }; a - b", GRAFT_I32, {-9, -199, 1}},
    {"let s = q; for k in 5..2 { s = 1 }; s", GRAFT_I32, {-7, 7, 0}},
    {"let s = 0; for t in 0..5 { s = 2 * s + t * (normal(1, p, t) < 99) }; s", GRAFT_I64, {26, 26, 26}},
    {"max(max(-i16(q), -p), -(p + 92))", GRAFT_I32, {7, -7, 0}},
    {"abs(where(p > 100, p, -5)) + 0", GRAFT_I32, {5, 200, 5}},
    {"m - mean(m, axis=1)", GRAFT_F32, {-1, 0, 1, -1, 0, 1}},
    {"m * 2 - amax(m, axis=0)", GRAFT_I32, {-2, -1, 0, 4, 5, 6}},
    {"if q < 0 { out = f } else if q > 0 { out = 2 * sqrt(p - 100) }", GRAFT_F32, {1.5, 20, 0}},
    {"fn g(v) { for k in 0..99 { if k * k > v { return k } }; return 0 }; g(p)", GRAFT_I64, {4, 15, 1}},
    {"let s = 0; for k in q..p max 20 { if k % 2 { continue }; s += 1 }; s", GRAFT_I64, {8, 10, 0}},
    {"let v = zeros(40); v[p // 5] = q; v[2] += 1; sum(v) + v[q + 9]", GRAFT_I64, {-12, 1, 1}},
    {"over i in 0..2; out[i] = dot(m[i, :], [1, 0, 2])", GRAFT_I32, {7, 16}},
    {"let t = f32(p); derivative(t * t * t, t)", GRAFT_F32, {300, 120000, 0}},
    {"precision f32; over i in 0..3; out[i] = popcount(p[i]) + i / 2", GRAFT_F32, {2, 3.5, 1}},
    // Philox4x32-10's published answers for counters and keys of all zeros and all ones.
    {"floor(uniform(0, 0, 0) * 2.0 ** 32)", GRAFT_F64, {0x6627e8d5}},
    {"floor(uniform(-1, -1, -1) * 2.0 ** 32)", GRAFT_F64, {0x408f276d}},
};

}  // namespace

TEST_CASE("Formulas give their known answers", "[formulas]") {
  Rig rig(EACH_DEVICE);
  const Bindings arrays{{"p", rig.array<u8>({10, 200, 0})},
                        {"q", rig.array<i32>({-7, 7, 0})},
                        {"f", rig.array<f32>({1.5, -2.5, NAN})},
                        {"m", rig.array<u8>({1, 2, 3, 4, 5, 6}, {2, 3})}};
  for (const auto& [text, type, expected] : cases) {
    INFO(text);
    graft_formula formula = nullptr;
    OK(make_formula(rig, text, {}, &formula));
    for (const Binding& array : arrays)
      graft_formula_set_array(formula, array.name, std::get<graft_array>(array.value));
    OK(graft_formula_run(formula));
    CHECK(type_of_array(output(formula)) == type);
    const vector<f64> result = evaluate<f64>(rig, "f64(a)", {{"a", output(formula)}});
    CAPTURE(result);
    CHECK(
        std::ranges::equal(result, expected, [](f64 a, f64 b) { return a == b || (std::isnan(a) && std::isnan(b)); }));
  }
}

TEST_CASE("A wrong formula is refused with its place and cause", "[formulas]") {
  Rig rig(EACH_DEVICE);
  graft_array a = rig.array<f32>({1, 2});
  const std::pair<const char*, const char*> wrong[] = {
      {"max(a, 1, 2)", "line 1, column 1: max takes 2 arguments, got 3"},
      {"b = a\r\n  c = a ^ 2", "line 2, column 9: ^ is not an operator: use **"},
      {"a > 1 & a < 2", "needs parentheses"},
      {"1 < a < 2", "do not chain"},
      {"Sqrt(a)", "no function named Sqrt: write sqrt"},
      {"(a + 1", "expected ')', but the text ends"},
      {"a * 1,5", "found ','"},
      {"a \xC3\x97 2", "column 3: unexpected character"},
      {"let b = a", "no output"},
      {"a[a]", "a subscript takes integers"},
      {"a << 1", "<< takes integers"},
      {"a = a + 1; b = a[0]", "subscripted after it is assigned"},
      {"b[i + 1] = a", "if it is an index, give its range"},
      {"for k in 0..i64(a) { b = k }", "literals, bound integers and sizes"},
      {"u64(a) + i8(a)", "u64 and a signed element"},
      {"complex(a, a) < 1", "does not take complex"},
      {"a + gain", "the input gain is not bound"},
      {"b[i] = a", "b has subscripts, so it must be bound"},
  };
  for (const auto& [text, message] : wrong) FAILS(try_formula(rig, text, {{"a", a}}), GRAFT_ERROR_FORMULA, message);
  FAILS(try_formula(rig, "a", {{"A", a}}), GRAFT_ERROR_FORMULA, "no input or output named 'A'; it has: a out");
  FAILS(try_formula(rig, "a + b", {{"a", a}, {"b", rig.empty(GRAFT_U8, {3})}}), GRAFT_ERROR_SHAPE,
        "a has shape (2) and b has shape (3)");
  FAILS(try_formula(rig, "a = b", {{"a", a}, {"b", rig.empty(GRAFT_U8, {3, 2})}}), GRAFT_ERROR_SHAPE,
        "broadcast to (3, 2)");
  FAILS(try_formula(rig, "a = 1; b = 2", {{"a", a}, {"b", slice(a, 0, 1, 2, -1)}}), GRAFT_ERROR_ARGUMENT, "overlap");
  CHECK(values_of<f32>(a) == vector<f32>{1, 2});
}

TEST_CASE("A formula may reach each limit, and is refused past it", "[formulas]") {
  Rig rig(EACH_DEVICE);
  graft_array a = rig.array<i32>({1});
  const auto repeated = [](const std::string& text, int times) {
    std::string whole;
    while (times-- > 0) whole += text;
    return whole;
  };
  CHECK(evaluate<i32>(rig, repeated("(", 64) + "a" + repeated(")", 64), {{"a", a}}) == vector<i32>{1});
  CHECK(evaluate<i64>(rig, repeated("+", 30'000) + "a" + repeated("+0", 17'000), {{"a", a}}) == vector<i64>{1});
  FAILS(try_formula(rig, repeated("(", 65) + "a" + repeated(")", 65), {}), GRAFT_ERROR_LIMIT, "64 deep");
  FAILS(try_formula(rig, repeated("a+", 33'000) + "a", {}), GRAFT_ERROR_LIMIT, "64 KiB");
  FAILS(try_formula(rig, "let s = a; for k in 0..n { s = s + 1 }; s", {{"a", a}, {"n", INT64_MAX}}), GRAFT_ERROR_LIMIT,
        "2^32");

  vector<std::string> names(63 + 256 + 1);
  std::string text = "0";
  Bindings bindings;
  for (int at = 0; at < 63 + 256; ++at) {
    names[at] = "v" + std::to_string(at);
    text += at < 63 ? "+" + names[at] : "+v0*" + names[at] + "-v0*(" + names[at] + "-1)";
    bindings.push_back(at < 63 ? Binding(names[at].c_str(), a) : Binding(names[at].c_str(), at));
  }
  CHECK(evaluate<i64>(rig, text, bindings) == vector<i64>{63 + 256});
  bindings.back().value = a;
  FAILS(try_formula(rig, text, bindings), GRAFT_ERROR_LIMIT, "65 arrays");
}

TEST_CASE("Overlap gives the result of reading every input first", "[formulas]") {
  Rig rig(EACH_DEVICE);
  graft_array square = rig.array(ramp<i32>(10'000), {100, 100});
  run(rig, "a = a + b", {{"a", square}, {"b", permute(square, {1, 0})}});
  vector<i32> expected(10'000);
  for (int at = 0; at < 10'000; ++at) expected[at] = 101 * (at / 100 + at % 100);
  CHECK((values_of<i32>(square) == expected));

  graft_array line = rig.array(ramp<f32>(5));
  run(rig, "a[i] = a[i - 1] + a[i]", {{"a", line}});
  CHECK(values_of<f32>(line) == vector<f32>{0, 1, 3, 5, 7});
  // Interleaved outputs do not overlap, and each is read in place.
  OK(graft_context_trim(rig.context()));
  run(rig, "let t = a; a = b; b = t", {{"a", slice(line, 0, 0, 2, 2)}, {"b", slice(line, 0, 1, 2, 2)}});
  CHECK(rig.usage(GRAFT_USAGE_PEAK_BYTES) == rig.usage(GRAFT_USAGE_BYTES_IN_USE));
  CHECK(values_of<f32>(line) == vector<f32>{1, 0, 5, 3, 7});
}

TEST_CASE("A formula scatters, and runs along rows", "[formulas]") {
  Rig rig(EACH_DEVICE);
  constexpr i64 count = 5000;
  for (const i64 bins : {3, 20'000}) {  // Only the few have copies in shared memory.
    graft_array total = rig.array(vector<f32>(bins, 1)), last = rig.array(vector<i32>(bins, -1));
    run(rig, "over i in 0..size(a, 0); total[i % 4 - 1] += a[i]; last[i % 2] = i",
        {{"a", rig.array(ramp<f32>(count))}, {"total", total}, {"last", last}});
    CHECK(values_of<f32>(slice(total, 0, 0, 3)) == vector<f32>{3123751, 3125001, 3126251});
    CHECK(values_of<i32>(slice(last, 0, 0, 3)) == vector<i32>{4998, 4999, -1});
  }
  graft_array rows = rig.array(ramp<i32>(8), {2, 4});
  run(rig, "for t in 1..size(y, 1) { y[c, t] += y[c, t - 1] }", {{"y", rows}});
  CHECK(values_of<i32>(rows) == vector<i32>{0, 1, 3, 6, 4, 9, 15, 22});
}

TEST_CASE("Unaligned rows work", "[formulas]") {
  Rig rig(EACH_DEVICE);
  graft_array image = rig.array(vector<u8>(8 * 17, 240), {8, 17});
  for (int column = 0; column < 4; ++column) {
    graft_array out = slice(rig.empty(GRAFT_U8, {8, 17}), 1, column, 17 - column);
    run(rig, "a & 60", {{"a", slice(image, 1, column, 17 - column)}, {"out", out}});
    CHECK(values_of<u8>(out) == vector<u8>(8 * (17 - column), 48));
  }
}

TEST_CASE("Sums neither stall nor overflow, and NaN wins", "[formulas]") {
  Rig rig(EACH_DEVICE);
  graft_array ones = rig.empty(GRAFT_F32, {20'000'000});
  OK(graft_array_fill(ones, 1));
  CHECK(evaluate<f32>(rig, "sum(a)", {{"a", ones}}) == vector<f32>{2e7});
  graft_array large = rig.array(vector<f32>(4, 3e38F));
  CHECK(evaluate<f32>(rig, "mean(a)", {{"a", large}}) == vector<f32>{3e38F});
  CHECK(evaluate<f32>(rig, "var(a)", {{"a", large}}) == vector<f32>{0});
  graft_formula offset =
      run(rig, "let v = f32(1000000 + i % 2); a[i] = v; out = var(v)", {{"a", slice(ones, 0, 0, 100'000)}});
  CHECK(values_of<f32>(output(offset))[0] == Approx(0.25).epsilon(1e-6));
  CHECK(evaluate<i64>(rig, "argmin(a)", {{"a", rig.array<f32>({1, NAN, 5, 0.1F, NAN})}}) == vector<i64>{1});
  const vector<f32> row = ramp<f32>(524'281);
  CHECK((evaluate<f32>(rig, "sum(a, axis=0)", {{"a", rig.array(row, {1, 524'281})}}) == row));
}

TEST_CASE("New numbers, sizes and addresses compile nothing, and make no temporary array", "[formulas]") {
  Rig rig(EACH_DEVICE);
  graft_array first = rig.array(ramp<f32>(4096));
  graft_array second = rig.array(ramp<f32>(77));
  graft_formula formula = nullptr;
  OK(make_formula(rig, "a = sqrt(a * a) * gain + offset", {{"a", first}, {"gain", 1.0}, {"offset", 0}}, &formula));
  OK(graft_formula_prepare(formula));
  const i64 compilations = rig.usage(GRAFT_USAGE_COMPILATIONS);
  OK(graft_context_trim(rig.context()));
  OK(graft_formula_set_array(formula, "a", second));
  OK(graft_formula_set_number(formula, "gain", 2));
  OK(graft_formula_set_integer(formula, "offset", -100'000));
  OK(graft_formula_run(formula));
  CHECK(rig.usage(GRAFT_USAGE_COMPILATIONS) == compilations);
  CHECK(rig.usage(GRAFT_USAGE_PEAK_BYTES) == rig.usage(GRAFT_USAGE_BYTES_IN_USE));
  CHECK(values_of<f32>(second).back() == 152 - 100'000);
  CHECK(values_of<f32>(first).back() == 4095);
}

TEST_CASE("Running again takes up each change of a number, its kind or an array", "[formulas]") {
  Rig rig(EACH_DEVICE);
  graft_array out = rig.empty(GRAFT_F64, {2});
  graft_formula formula = nullptr;
  OK(make_formula(rig, "let s = a; for k in 0..n { s = s + step * step }; s",
                  {{"a", rig.array<f64>({1, 2})}, {"n", 1}, {"step", 2}, {"out", out}}, &formula));
  const auto gives = [&](const vector<f64>& expected) {
    OK(graft_formula_run(formula));
    return values_of<f64>(output(formula)) == expected;
  };
  CHECK(gives({5, 6}));
  OK(graft_formula_set_integer(formula, "n", i64{1} << 33));
  FAILS(graft_formula_run(formula), GRAFT_ERROR_LIMIT, "2^32");
  OK(graft_formula_set_integer(formula, "n", 3));
  CHECK(gives({13, 14}));
  OK(graft_formula_set_integer(formula, "step", i64{1} << 30));
  CHECK(gives({3 * 0x1p60, 3 * 0x1p60}));
  OK(graft_formula_set_number(formula, "step", 0.5));
  CHECK(gives({1.75, 2.75}));
  OK(graft_formula_set_array(formula, "a", slice(out, 0, 1, 2, -1)));
  CHECK(gives({3.5, 2.5}));
  CHECK(gives({3.25, 4.25}));
  OK(graft_formula_set_array(formula, "out", nullptr));
  CHECK(gives({5, 4}));
  CHECK(values_of<f64>(out) == vector<f64>{3.25, 4.25});
  graft_array earlier = output(formula);
  graft_array others = rig.array<f64>({10, 20, 30, 40, 50});
  for (const i64 first : {0, 2, 1}) {  // The last is aligned otherwise.
    OK(graft_formula_set_array(formula, "a", slice(others, 0, first, 2)));
    CHECK(gives({10.75 + 10 * first, 20.75 + 10 * first}));
  }
  CHECK(values_of<f64>(earlier) == vector<f64>{5, 4});
}

TEST_CASE("A formula computes on transposed views of every type", "[formulas]") {
  Rig rig(EACH_DEVICE);
  constexpr i64 images = 2, rows = 131, columns = 45;
  vector<i32> values = ramp<i32>(images * rows * columns);
  for (i32& value : values) value %= 101;
  graft_array plain = rig.array(values, {images, rows, columns});
  for (graft_type type = GRAFT_BOOL; type <= GRAFT_C128; ++type) {
    graft_array stored = rig.empty(type, {images, columns, rows});
    OK(graft_copy(rig.array(values, {images, columns, rows}), stored));
    graft_array out = rig.empty(GRAFT_I32, {images, rows, columns});
    run(rig, "out[n, y, x] = 2 * f64(abs(a)) + 1000 * b + y",
        {{"a", permute(stored, {0, 2, 1})}, {"b", plain}, {"out", out}});
    vector<i32> expected;
    for (i64 at = 0; at < std::ssize(values); ++at) {
      const i64 y = at / columns % rows;
      const i32 a = values[at / (rows * columns) * rows * columns + at % columns * rows + y];
      expected.push_back(2 * (type == GRAFT_BOOL ? std::min(a, 1) : a) + 1000 * values[at] + static_cast<i32>(y));
    }
    CAPTURE(type);
    CHECK((values_of<i32>(out) == expected));
  }
}

TEST_CASE("Reductions of very long loops, which get small blocks, are right", "[formulas]") {
  Rig rig(EACH_DEVICE);
  constexpr i64 rows = 9, columns = 140, steps = 110'000;
  graft_formula formula =
      run(rig, "let s = a; for k in 0..n { s = s + 1 }; down = sum(s, axis=0); along = sum(s, axis=1)",
          {{"a", rig.array(ramp<i32>(rows * columns), {rows, columns})}, {"n", steps}});
  vector<i64> down(columns), along(rows);
  for (i64 at = 0; at < rows * columns; ++at) down[at % columns] += at + steps, along[at / columns] += at + steps;
  CHECK(values_of<i64>(output(formula, "down")) == down);
  CHECK(values_of<i64>(output(formula, "along")) == along);
}

TEST_CASE("Cutting work into short launches changes no bit", "[formulas]") {
  Rig rig(EACH_DEVICE);
  const auto compute = [&] {
    graft_formula formula =
        run(rig, "let s = f32(0); for k in 0..20 { s = s + normalf(7, p, k) }; a[p] = s; v = var(s)",
            {{"a", rig.empty(GRAFT_F32, {100'000})}});
    return std::pair(values_of<f32>(output(formula, "a")), values_of<f32>(output(formula, "v")));
  };
  const auto whole = compute();
  CHECK(whole.second[0] == Approx(20).margin(4 * 20 * std::sqrt(2e-5)));
  OK(graft_context_set_launch_time(rig.context(), 0.001));
  const i64 launches = rig.usage(GRAFT_USAGE_LAUNCHES);
  CHECK((compute() == whole));
  if (rig.is_gpu()) CHECK(rig.usage(GRAFT_USAGE_LAUNCHES) > launches + 10);
}

TEST_CASE("Arrays past 2^31 and 2^32 elements are right", "[.large]") {
  const Rig rig(EACH_DEVICE);
  const Shape shape{65537, 65536};
  graft_array table = nullptr;
  OK(graft_array_create(rig.context(), GRAFT_U8, shape.data(), 2, &table));
  run(rig, "a[r, c] = r % 251", {{"a", table}});
  const vector<i64> sums = evaluate<i64>(rig, "sum(a, axis=1)", {{"a", table}});
  vector<i64> expected(sums.size());
  for (std::size_t row = 0; row < sums.size(); ++row) expected[row] = 65536 * static_cast<i64>(row % 251);
  CHECK((sums == expected));
  CHECK(evaluate<u8>(rig, "a[65536, 65535]", {{"a", table}}) == vector<u8>{65536 % 251});

  graft_array line = slice(reshape(table, {-1}), 0, 0, (i64{1} << 31) + 2);
  OK(graft_array_fill(line, 0));
  OK(graft_array_fill(slice(line, 0, (i64{1} << 31) + 1, 1), 1));
  CHECK(evaluate<i64>(rig, "argmax(a)", {{"a", line}}) == vector<i64>{2147483649});
}
