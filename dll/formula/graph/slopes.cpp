#include "formula/graph/slopes.h"

#include <numbers>

#include "core/error.h"

namespace graft::formula {
namespace {

using std::numbers::ln10;
using std::numbers::ln2;

constexpr f64 erf_scale = 2 * std::numbers::inv_sqrtpi;

Term plus(Term a, Term b) { return a && b ? a + b : a ? a : b; }
Term minus(Term a, Term b) { return a && b ? a - b : b ? -b : a; }
Term times(Term slope, Term factor) { return !slope ? slope : slope.constant() == 1.0 ? factor : slope * factor; }
Term root(Term x) { return apply(Op::sqrt, x); }
Term unless(Term condition, Term value) { return select(condition, value.like(0), value); }

// For a factor that may be infinite: what does not move stays at 0.
Term times_steep(Term slope, Term factor) { return slope ? unless(is_zero(slope), times(slope, factor)) : slope; }

Term chosen(Term condition, Term a, Term b) {
  if (!a && !b) return {};
  return select(condition, a ? a : b.like(0), b ? b : a.like(0));
}

// Nothing for a staircase.
Term factor_of(Maths function, Term x, Term y) {
  switch (function) {
    case Maths::sin: return maths(Maths::cos, x);
    case Maths::cos: return -maths(Maths::sin, x);
    case Maths::tan: return 1 + y * y;
    case Maths::asin: return 1 / root((1 - x) * (1 + x));
    case Maths::acos: return -1 / root((1 - x) * (1 + x));
    case Maths::atan: return 1 / (1 + x * x);
    case Maths::sinh: return maths(Maths::cosh, x);
    case Maths::cosh: return maths(Maths::sinh, x);
    case Maths::tanh: return 1 / (maths(Maths::cosh, x) * maths(Maths::cosh, x));
    case Maths::asinh: return 1 / maths(Maths::hypot, x, x.like(1));
    case Maths::acosh: return 1 / (root(x - 1) * root(x + 1));
    case Maths::atanh: return 1 / ((1 - x) * (1 + x));
    case Maths::exp: return y;
    case Maths::exp2: return ln2 * y;
    case Maths::expm1: return maths(Maths::exp, x);
    case Maths::log: return 1 / x;
    case Maths::log2: return 1 / (ln2 * x);
    case Maths::log10: return 1 / (ln10 * x);
    case Maths::log1p: return 1 / (1 + x);
    case Maths::cbrt: return 1 / (3 * y * y);
    case Maths::erf: return erf_scale * maths(Maths::exp, -(x * x));
    case Maths::erfc: return -erf_scale * maths(Maths::exp, -(x * x));
    case Maths::erfinv: return maths(Maths::exp, y * y) / erf_scale;
    case Maths::lgamma: return maths(Maths::digamma, x);
    case Maths::tgamma: return y * maths(Maths::digamma, x);
    case Maths::j0: return -maths(Maths::j1, x);
    case Maths::i0: return maths(Maths::i1, x);
    case Maths::j1: return select(is_zero(x), x.like(0.5), maths(Maths::j0, x) - y / x);
    case Maths::i1: return select(is_zero(x), x.like(0.5), maths(Maths::i0, x) - y / x);
    case Maths::digamma:
      fail(Status::formula, "digamma has no derivative here, and so lgamma and tgamma have only one");
    default: return {};
  }
}

Term slope_of_maths(Maths function, Term result, Term x, Term y, Term dx, Term dy) {
  switch (function) {
    case Maths::pow:
      return plus(dx ? times_steep(dx, unless(is_zero(y), y * maths(Maths::pow, x, y - 1))) : dx,
                  dy ? times_steep(dy, unless(is_zero(result), result * maths(Maths::log, x))) : dy);
    case Maths::atan2: {
      const Term length = maths(Maths::hypot, x, y);
      return unless(is_zero(length), minus(times(dx, y / length), times(dy, x / length)) / length);
    }
    case Maths::hypot: return unless(is_zero(result), plus(times(dx, x / result), times(dy, y / result)));
    case Maths::fmod:
    case Maths::remainder: return minus(dx, times(dy, apply(Op::rint, (x - result) / y)));
    case Maths::nextafter: return dx;
    case Maths::ldexp: return dx ? maths(Maths::ldexp, dx, y) : dx;
    default: {
      const Term factor = factor_of(function, x, result);
      return factor ? times_steep(dx, factor) : factor;
    }
  }
}

}  // namespace

Term slope_of(const Instruction& instruction, Term result, const std::array<Term, 3>& operands,
              const std::array<Term, 3>& slopes) {
  const auto [a, b, c] = operands;
  const auto [da, db, dc] = slopes;
  const auto sign = [](Term x) { return apply(Op::copysign, x.like(1), x); };
  switch (instruction.op) {
    case Op::add: return plus(da, db);
    case Op::subtract: return minus(da, db);
    case Op::multiply: return plus(times(da, b), times(db, a));
    case Op::divide: return minus(da, times(db, result)) / b;
    case Op::negate: return -da;
    case Op::abs: return times(da, sign(a));
    case Op::min:
    case Op::max: return chosen(equal(result, a), da, db);
    case Op::select: return chosen(a, db, dc);
    case Op::cast:
    case Op::saturate: return cast(da, instruction.type);  // to f16, as to any other real type
    case Op::sqrt: return times_steep(da, 0.5 / result);
    case Op::copysign: return times(da, sign(a) * sign(b));
    case Op::fma:
    case Op::multiply_add: return plus(plus(times(da, b), times(db, a)), dc);
    case Op::maths: return slope_of_maths(static_cast<Maths>(instruction.detail), result, a, b, da, db);
    default: return {};
  }
}

}  // namespace graft::formula
