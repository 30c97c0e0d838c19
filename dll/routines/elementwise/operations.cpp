#include "routines/elementwise/operations.h"

#include "core/error.h"
#include "routines/elementwise/complex_edges.graft.h"
#include "routines/elementwise/complex_inverses.graft.h"
#include "routines/elementwise/complex_power.graft.h"
#include "routines/elementwise/next_half.graft.h"

namespace graft::routines {
namespace {

struct Definition {
  Operation operation;
  std::string_view name;
  std::string_view expression;  // reads A, B and C, first in that order
  std::string_view kinds = {};  // for which the row is, of NumPy's b, u, i, e (f16), f and c; none for all
  std::string_view functions = {};
};

#define GRAFT_OPERATION(name) Operation::name, #name

// The first row that fits counts.
constexpr Definition definitions[] = {
    {GRAFT_OPERATION(add), "A || B", "b"},
    {GRAFT_OPERATION(add), "A + B"},
    {GRAFT_OPERATION(subtract), "A - B"},
    {GRAFT_OPERATION(multiply), "A && B", "b"},
    {GRAFT_OPERATION(multiply), "A * B"},
    {GRAFT_OPERATION(divide), "A / B"},
    {GRAFT_OPERATION(floor_divide), "copysign(A // B, A / B)", "ef"},
    {GRAFT_OPERATION(floor_divide), "A // B"},
    {GRAFT_OPERATION(remainder), "A % B"},
    {GRAFT_OPERATION(power), "complex_power(A, B)", "c", embedded::complex_power},
    {GRAFT_OPERATION(power), "A ** B"},
    {GRAFT_OPERATION(negative), "-A"},
    {GRAFT_OPERATION(positive), "A"},
    {GRAFT_OPERATION(absolute), "A", "bu"},
    {GRAFT_OPERATION(absolute), "abs(A)"},
    {GRAFT_OPERATION(sign), "complex_sign(A)", "c", embedded::complex_edges},
    {GRAFT_OPERATION(sign), "sign(A)"},
    {GRAFT_OPERATION(square), "A * A"},
    {GRAFT_OPERATION(reciprocal), "A == 1", "u"},
    {GRAFT_OPERATION(reciprocal), "where(A == 1 || A == -1, A, 0)", "i"},
    {GRAFT_OPERATION(reciprocal), "1 / A"},
    {GRAFT_OPERATION(conjugate), "conj(A)", "c"},
    {GRAFT_OPERATION(conjugate), "A"},
    {GRAFT_OPERATION(angle), "atan2(imag(A), real(A))", "c"},
    {GRAFT_OPERATION(angle), "atan2(0, A)"},
    {GRAFT_OPERATION(minimum), "min(A, B)"},
    {GRAFT_OPERATION(maximum), "max(A, B)"},
    {GRAFT_OPERATION(fmin), "fmin(A, B)", "ef"},
    {GRAFT_OPERATION(fmin), "min(A, B)"},
    {GRAFT_OPERATION(fmax), "fmax(A, B)", "ef"},
    {GRAFT_OPERATION(fmax), "max(A, B)"},
    {GRAFT_OPERATION(clip), "min(max(A, B), C)"},
    {GRAFT_OPERATION(where), "where(A != 0, B, C)"},
    {GRAFT_OPERATION(astype), "A"},

    {GRAFT_OPERATION(bitwise_and), "A & B"},
    {GRAFT_OPERATION(bitwise_or), "A | B"},
    {GRAFT_OPERATION(bitwise_xor), "xor(A, B)"},
    {GRAFT_OPERATION(invert), "!A", "b"},
    {GRAFT_OPERATION(invert), "~A"},
    {GRAFT_OPERATION(left_shift), "A << B"},
    {GRAFT_OPERATION(right_shift), "A >> B"},

    {GRAFT_OPERATION(less), "A < B"},
    {GRAFT_OPERATION(less_equal), "A <= B"},
    {GRAFT_OPERATION(greater), "A > B"},
    {GRAFT_OPERATION(greater_equal), "A >= B"},
    {GRAFT_OPERATION(equal), "A == B"},
    {GRAFT_OPERATION(not_equal), "A != B"},
    {GRAFT_OPERATION(logical_and), "A != 0 && B != 0"},
    {GRAFT_OPERATION(logical_or), "A != 0 || B != 0"},
    {GRAFT_OPERATION(logical_xor), "(A != 0) != (B != 0)"},
    {GRAFT_OPERATION(logical_not), "A == 0"},
    {GRAFT_OPERATION(isnan), "A != A"},
    {GRAFT_OPERATION(isinf), "isinf(real(A)) || isinf(imag(A))", "c"},
    {GRAFT_OPERATION(isinf), "isinf(A)"},
    {GRAFT_OPERATION(isfinite), "A - A == 0"},
    {GRAFT_OPERATION(signbit), "signbit(A)"},

    {GRAFT_OPERATION(floor), "A", "bui"},
    {GRAFT_OPERATION(floor), "floor(A)"},
    {GRAFT_OPERATION(ceil), "A", "bui"},
    {GRAFT_OPERATION(ceil), "ceil(A)"},
    {GRAFT_OPERATION(trunc), "A", "bui"},
    {GRAFT_OPERATION(trunc), "trunc(A)"},
    {GRAFT_OPERATION(rint), "complex(rint(real(A)), rint(imag(A)))", "c"},
    {GRAFT_OPERATION(rint), "rint(A)"},
    {GRAFT_OPERATION(copysign), "copysign(A, B)"},
    {GRAFT_OPERATION(nextafter), "next_half(A, B)", "e", embedded::next_half},
    {GRAFT_OPERATION(nextafter), "nextafter(A, B)"},

    {GRAFT_OPERATION(sqrt), "sqrt(A)"},
    {GRAFT_OPERATION(cbrt), "cbrt(A)"},
    {GRAFT_OPERATION(hypot), "hypot(A, B)"},
    {GRAFT_OPERATION(exp), "exp(A)"},
    {GRAFT_OPERATION(exp2), "exp(scaled(A, log(2.0)))", "c", embedded::complex_edges},
    {GRAFT_OPERATION(exp2), "exp2(A)"},
    {GRAFT_OPERATION(expm1), "complex_expm1(A)", "c", embedded::complex_edges},
    {GRAFT_OPERATION(expm1), "expm1(A)"},
    {GRAFT_OPERATION(log), "log(A)"},
    {GRAFT_OPERATION(log2), "scaled(log(A), 1 / log(2.0))", "c", embedded::complex_edges},
    {GRAFT_OPERATION(log2), "log2(A)"},
    {GRAFT_OPERATION(log10), "scaled(log(A), 1 / log(10.0))", "c", embedded::complex_edges},
    {GRAFT_OPERATION(log10), "log10(A)"},
    {GRAFT_OPERATION(log1p), "complex_log1p(A)", "c", embedded::complex_edges},
    {GRAFT_OPERATION(log1p), "log1p(A)"},
    {GRAFT_OPERATION(logaddexp), "max(A, B) + log1p(exp(where(A == B, 0, -abs(A - B))))"},
    {GRAFT_OPERATION(sin), "over_i(complex_sinh(times_i(A)))", "c", embedded::complex_edges},
    {GRAFT_OPERATION(sin), "sin(A)"},
    {GRAFT_OPERATION(cos), "complex_cosh(times_i(A))", "c", embedded::complex_edges},
    {GRAFT_OPERATION(cos), "cos(A)"},
    {GRAFT_OPERATION(tan), "over_i(complex_tanh(times_i(A)))", "c", embedded::complex_edges},
    {GRAFT_OPERATION(tan), "tan(A)"},
    {GRAFT_OPERATION(arcsin), "complex_asin(A)", "c", embedded::complex_inverses},
    {GRAFT_OPERATION(arcsin), "asin(A)"},
    {GRAFT_OPERATION(arccos), "complex_acos(A)", "c", embedded::complex_inverses},
    {GRAFT_OPERATION(arccos), "acos(A)"},
    {GRAFT_OPERATION(arctan), "swapped(complex_atanh(swapped(A)))", "c", embedded::complex_inverses},
    {GRAFT_OPERATION(arctan), "atan(A)"},
    {GRAFT_OPERATION(arctan2), "atan2(A, B)"},
    {GRAFT_OPERATION(sinh), "complex_sinh(A)", "c", embedded::complex_edges},
    {GRAFT_OPERATION(sinh), "sinh(A)"},
    {GRAFT_OPERATION(cosh), "complex_cosh(A)", "c", embedded::complex_edges},
    {GRAFT_OPERATION(cosh), "cosh(A)"},
    {GRAFT_OPERATION(tanh), "complex_tanh(A)", "c", embedded::complex_edges},
    {GRAFT_OPERATION(tanh), "tanh(A)"},
    {GRAFT_OPERATION(arcsinh), "swapped(complex_asin(swapped(A)))", "c", embedded::complex_inverses},
    {GRAFT_OPERATION(arcsinh), "asinh(A)"},
    {GRAFT_OPERATION(arccosh), "complex_acosh(A)", "c", embedded::complex_inverses},
    {GRAFT_OPERATION(arccosh), "acosh(A)"},
    {GRAFT_OPERATION(arctanh), "complex_atanh(A)", "c", embedded::complex_inverses},
    {GRAFT_OPERATION(arctanh), "atanh(A)"},
};

#undef GRAFT_OPERATION

char kind_letter(Type type) {
  if (!is_integer(type)) return type == Type::f16 ? 'e' : is_real(type) ? 'f' : 'c';
  return type == Type::boolean ? 'b' : is_signed(type) ? 'i' : 'u';
}

const Definition& definition_of(Operation operation, Type type = Type::f64) {
  for (const Definition& row : definitions) {
    const bool fits = row.kinds.empty() || row.kinds.find(kind_letter(type)) != row.kinds.npos;
    if (row.operation == operation && fits) return row;
  }
  fail(Status::internal, "operation {} has no definition", static_cast<int>(operation));
}

bool is_operand_letter(char letter) { return letter >= 'A' && letter <= 'C'; }

}  // namespace

std::string_view name_of_operation(Operation operation) { return definition_of(operation).name; }

int operand_count(Operation operation) {
  int count = 0;
  for (const char letter : definition_of(operation).expression) {
    if (is_operand_letter(letter)) count = std::max(count, letter - 'A' + 1);
  }
  return count;
}

OperationText operation_text(Operation operation, Type type, std::span<const std::string> terms) {
  const Definition& definition = definition_of(operation, type);
  OperationText result{definition.functions, {}};
  for (const char letter : definition.expression) {
    is_operand_letter(letter) ? result.expression += terms[letter - 'A'] : result.expression += letter;
  }
  return result;
}

}  // namespace graft::routines
