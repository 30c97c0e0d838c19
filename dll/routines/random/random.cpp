// Each call takes the state as Philox's key, and an element's position as its counter.
#include "routines/generated/random.h"

#include <cmath>

#include "core/error.h"
#include "routines/formulas/formula.h"
#include "routines/generated/picking.h"
#include "routines/random/draw_integers.graft.h"
#include "routines/random/draw_poisson.graft.h"
#include "routines/result.h"
#include "routines/rows.h"

namespace graft::routines {
namespace {

// 2^64 over the golden ratio. It is odd, so the states of one seed never repeat; and those of near seeds stay far
// apart.
constexpr i64 state_step = -0x61C8864680B583EB;

std::string drawing_formula(Distribution distribution, Type type) {
  if (distribution == Distribution::integers) {
    if (is_integer(type)) return std::string(embedded::draw_integers);
    fail(Status::type, "target is {}, but must be an integer type", name_of(type));
  }
  if (distribution == Distribution::poisson && !is_complex(type)) return std::string(embedded::draw_poisson);
  if (type != Type::f32 && type != Type::f64) fail(Status::type, "target is {}, but must be f32 or f64", name_of(type));
  const std::string_view suffix = type == Type::f32 ? "f" : "";
  if (distribution == Distribution::normal) return text("out[i] = first + second * normal{}(seed, i, 0)", suffix);
  return text("out[i] = first + (second - first) * uniform{}(seed, i, 0)", suffix);
}

// Integers are drawn as the bits of an i64, so that one formula serves u64 too.
Array as_signed(const Array& array) { return array.type == Type::u64 ? array_reinterpret(array, Type::i64) : array; }

Array flat_parameter(const Array& values, const Array& target, bool is_whole) {
  if (is_complex(values.type) || (is_whole && !is_integer(values.type))) {
    fail(Status::type, "a parameter is {}, but must be {}", name_of(values.type), is_whole ? "an integer" : "real");
  }
  return reshaped(array_broadcast(is_whole ? as_signed(values) : values, target.shape), {target.size()});
}

void check_numbers(Distribution distribution, Type type, f64 first, f64 second, bool has_first, bool has_second) {
  if (distribution == Distribution::normal && has_second && second < 0) {
    fail(Status::argument, "the deviation is {}, but must be 0 or more", second);
  }
  if (distribution == Distribution::poisson && has_first && !(first >= 0 && first <= 9e18)) {
    fail(Status::argument, "the mean is {}, but must be from 0 to 9e18", first);
  }
  if (distribution != Distribution::integers) return;
  const auto fits = [&](f64 bound) {
    const f64 held = with_scalar(type, [&]<class T>(T) { return static_cast<f64>(saturate<T>(bound)); });
    return held == bound && std::abs(bound) <= 0x1p53 && (type != Type::boolean || bound <= 1);
  };
  if ((has_first && !fits(first)) || (has_second && !fits(second)) || (has_first && has_second && first > second)) {
    fail(Status::argument, "the bounds are {} and {}, but must be integers in order, that fit {} and 53 bits", first,
         second, name_of(type));
  }
}

}  // namespace

void fill_random(const Array& target, const Array& state, Distribution distribution, f64 first, f64 second,
                 const Array* firsts, const Array* seconds) {
  if (state.rank() != 0 || (state.type != Type::i64 && state.type != Type::u64)) {
    fail(Status::type, "state is {} of shape {}, but must be i64 or u64, of rank 0", name_of(state.type),
         to_text(state.shape));
  }
  Formula formula(target.context(), drawing_formula(distribution, target.type));
  check_numbers(distribution, target.type, first, second, !firsts, !seconds);
  const bool is_whole = distribution == Distribution::integers;
  const auto set_parameter = [&](std::string_view name, f64 number, const Array* values) {
    if (values) return formula.set(name, flat_parameter(*values, target, is_whole));
    is_whole ? formula.set_integer(name, static_cast<i64>(number)) : formula.set_number(name, number);
  };
  set_parameter("first", first, firsts);
  if (distribution != Distribution::poisson) set_parameter("second", second, seconds);

  const Result result(target.context(), &target, target.type, target.shape, {&state});
  const Array seed = as_signed(state), flat = reshaped(result.target(), {target.size()});
  formula.set("seed", seed);
  formula.set("out", is_whole ? as_signed(flat) : flat);
  formula.run();
  evaluate("seed + step", {{"seed", seed}, {"step", state_step}}, &seed);
  result.finish();
}

}  // namespace graft::routines
