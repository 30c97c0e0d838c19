// Random integer formulas on random types, shapes and strides, against plain 64-bit arithmetic. They prove that
// narrowing, merged axes and wide accesses never show. The Python tests do the same for the other types.
#include <functional>
#include <random>

#include "support/formula.h"

using std::vector;

namespace {

using Elements = std::array<i64, 3>;

struct Expression {
  std::string text;
  std::function<i64(const Elements&)> value;
};

i64 floor_divide(i64 a, i64 b) {
  return b == 0 ? 0 : b == -1 ? static_cast<i64>(0 - static_cast<u64>(a)) : a / b - (a % b != 0 && (a < 0) != (b < 0));
}
i64 wrapped(u64 value) { return static_cast<i64>(value); }

struct Operation {
  const char *before, *between;
  i64 (*value)(i64, i64);
};

const Operation operations[] = {
    {"(", "+", [](i64 a, i64 b) { return wrapped(u64(a) + b); }},
    {"(", "-", [](i64 a, i64 b) { return wrapped(u64(a) - b); }},
    {"(", "*", [](i64 a, i64 b) { return wrapped(u64(a) * b); }},
    {"(", "//", floor_divide},
    {"(", "%", [](i64 a, i64 b) { return b == 0 ? 0 : wrapped(a - u64(floor_divide(a, b)) * b); }},
    {"(", "&", [](i64 a, i64 b) { return a & b; }},
    {"(", "|", [](i64 a, i64 b) { return a | b; }},
    {"(", "<<", [](i64 a, i64 b) { return u64(b) < 64 ? wrapped(u64(a) << b) : 0; }},
    {"(", ">>", [](i64 a, i64 b) { return a >> std::min<u64>(b, 63); }},
    {"(", "<", [](i64 a, i64 b) -> i64 { return a < b; }},
    {"xor(", ",", [](i64 a, i64 b) { return a ^ b; }},
    {"min(", ",", [](i64 a, i64 b) { return std::min(a, b); }},
    {"max(", ",", [](i64 a, i64 b) { return std::max(a, b); }},
    {"i16(", "-", [](i64 a, i64 b) { return std::clamp<i64>(wrapped(u64(a) - b), -32768, 32767); }},
};

class Generator {
 public:
  Generator(Rig& rig, unsigned seed) : rig_(rig), random_(seed) {}

  int below(int limit) { return static_cast<int>(random_() % limit); }

  Expression expression(int depth) {
    if (depth == 0 && below(4) == 0) {
      const i64 literal = random_() >> below(32);
      return {std::to_string(literal), [=](const Elements&) { return literal; }};
    }
    if (depth == 0) {
      const int which = below(3);
      return {std::string(1, static_cast<char>('a' + which)),
              [=](const Elements& elements) { return elements[which]; }};
    }
    const Operation& operation = operations[below(std::size(operations))];
    const Expression left = expression(depth - 1);
    const Expression right = expression(below(depth));
    return {operation.before + left.text + operation.between + right.text + ")",
            [=](const Elements& elements) { return operation.value(left.value(elements), right.value(elements)); }};
  }

  // Packed, pitched, or stepped and transposed.
  graft_array view(graft_type type, i64 rows, i64 columns) {
    switch (below(4)) {
      case 0: return slice(rig_.empty(type, {rows, columns / 16 * 16 + 32}), 1, below(2) ? 16 : 3, columns);
      case 1: return permute(slice(rig_.empty(type, {2 * columns, rows}), 0, 2 * columns - 1, columns, -2), {1, 0});
      default: return rig_.empty(type, {rows, columns});
    }
  }

  template <class T>
  graft_array filled(i64 rows, i64 columns, vector<i64>& values) {
    vector<T> elements(rows * columns);
    for (T& element : elements)
      values.push_back(element = static_cast<T>(static_cast<i64>(u64{random_()} << 32 | random_()) >> below(64)));
    graft_array array = view(type_of<T>, rows, columns);
    OK(graft_array_upload(array, elements.data(), std::ssize(elements) * static_cast<i64>(sizeof(T)), nullptr, 0));
    return array;
  }

  graft_array input(i64 rows, i64 columns, vector<i64>& values) {
    constexpr std::array makers{&Generator::filled<u8>,  &Generator::filled<i8>,  &Generator::filled<u16>,
                                &Generator::filled<i16>, &Generator::filled<u32>, &Generator::filled<i32>,
                                &Generator::filled<i64>};
    return (this->*makers[below(makers.size())])(rows, columns, values);
  }

 private:
  Rig& rig_;
  std::mt19937 random_;
};

}  // namespace

TEST_CASE("Random formulas agree with 64-bit arithmetic", "[formulas]") {
  Rig rig(EACH_DEVICE);
  for (unsigned seed = 0; seed < (rig.is_gpu() ? 20 : 200); ++seed) {
    Generator generator(rig, seed);
    const int rows = 1 + generator.below(40);
    const int columns = 1 + generator.below(100);
    const int axis = generator.below(2);
    const Expression expression = generator.expression(1 + generator.below(4));
    const std::string text =
        "let unused = a + b + c; out = " + expression.text + "; total = sum(out, axis=" + std::to_string(axis) + ")";
    CAPTURE(seed, text);
    std::array<vector<i64>, 3> values;
    graft_formula formula = run(rig, text,
                                {{"a", generator.input(rows, columns, values[0])},
                                 {"b", generator.input(1, columns, values[1])},
                                 {"c", generator.input(rows, 1, values[2])},
                                 {"out", generator.view(GRAFT_I64, rows, columns)}});
    vector<i64> expected;
    vector<i64> totals(axis == 0 ? columns : rows);
    for (int at = 0; at < rows * columns; ++at) {
      expected.push_back(expression.value({values[0][at], values[1][at % columns], values[2][at / columns]}));
      i64& total = totals[axis == 0 ? at % columns : at / columns];
      total = wrapped(static_cast<u64>(total) + expected.back());
    }
    CHECK((values_of<i64>(output(formula)) == expected));
    CHECK((values_of<i64>(output(formula, "total")) == totals));
  }
}
