#include "gpu/formulas/reducers.h"

namespace graft::gpu {
namespace {

using formula::Op;
using Kind = formula::Reducer::Kind;

constexpr f64 infinity = std::numeric_limits<f64>::infinity();

bool seeks_largest(Kind kind) { return kind == Kind::maximum || kind == Kind::first_maximum; }

// Pairwise, which rounds less than a running total and gives the GPU independent work.
template <class T, class Combine>
T folded(std::vector<T> values, Combine combine) {
  for (std::size_t count = values.size(); count > 1; count -= count / 2) {
    for (std::size_t at = 0; at < count / 2; ++at) values[at] = combine(values[at], values[count - 1 - at]);
  }
  return values.front();
}

std::vector<Reg> converted(const std::vector<Reg>& values, Type type) {
  std::vector<Reg> converted;
  converted.reserve(values.size());
  for (const Reg& value : values) converted.push_back(cast(value, type));
  return converted;
}

// f64 is slow on most GPUs, so a few f32 values are added in f32, and again in f64 only if that overflowed.
Reg real_total(const std::vector<Reg>& values) {
  const Reg quick = total(values);
  if (quick.type != Type::f32) return quick;
  const Reg sum = cast(quick, Type::f64);
  sum.ptx->when(negation(is_finite(quick)), [&] { sum.ptx->assign(sum, total(converted(values, Type::f64))); });
  return sum;
}

// From the distances to the first value, which are small even where the mean is large.
State deviations_of(const std::vector<Sample>& samples, Type type) {
  const Reg first = cast(samples[0].value, type);
  std::vector<Reg> counts, distances, squares;
  for (const auto& [value, second, valid] : samples) {
    counts.push_back(cast(valid, Type::i32));
    distances.push_back(cast(select(valid, value, samples[0].value), type) - first);
  }
  const Reg count = cast(total(counts), type), mean = total(distances) / count;
  for (std::size_t at = 0; at < samples.size(); ++at) {
    const Reg deviation = select(samples[at].valid, distances[at] - mean, mean.like(0));
    squares.push_back(deviation * deviation);
  }
  return {count, first, mean, total(squares)};
}

// Chan, Golub and LeVeque's rule, for states of (count, mean, squared deviations).
State merged_deviations(const State& a, const State& b) {
  const Reg count = a[0] + b[0];
  const Reg share = b[0] / select(count < 1, count.like(1), count);
  const Reg step = b[1] - a[1];
  return {count, a[1] + step * share, a[2] + b[2] + step * (step * (a[0] * share))};
}

State merged_light(const State& a, const State& b) {
  const Reg origin = select(a[0] < 1, b[1], a[1]);
  const State both = merged_deviations({a[0], a[2], a[3]}, {b[0], (b[1] - origin) + b[2], b[3]});
  return {both[0], origin, both[1], both[2]};
}

State merged_first_extreme(bool largest, const State& a, const State& b) {
  const Reg earlier = b[1] < a[1];
  Reg wins = (largest ? a[0] < b[0] : b[0] < a[0]) | (equal(a[0], b[0]) & earlier);
  if (is_real(a[0].type)) wins = wins | (negation(equal(b[0], b[0])) & (equal(a[0], a[0]) | earlier));
  return {select(wins, b[0], a[0]), select(wins, b[1], a[1])};
}

}  // namespace

Reg total(const std::vector<Reg>& values) {
  return folded(values, [](Reg a, Reg b) { return a + b; });
}

Reg is_finite(Reg value) { return value.ptx->apply(Op::abs, value) < infinity; }

bool has_light_state(const formula::Reducer& reducer) {
  return reducer.kind == Kind::squared_deviations && reducer.type == Type::f32;
}

State empty_light_state(Ptx& ptx) {
  const auto zero = [&] { return ptx.constant(Type::f32, 0); };
  return {zero(), zero(), zero(), zero()};
}

State light_state_of(const std::vector<Sample>& samples) { return deviations_of(samples, Type::f32); }

State widened(const State& light) {
  const State wide = converted(light, Type::f64);
  return {wide[0], wide[1] + wide[2], wide[3]};
}

State empty_state(Ptx& ptx, const formula::Reducer& reducer, Type index_type) {
  const auto accumulator = [&](f64 value) { return ptx.constant(reducer.result_type(), value); };
  const Reg worst = ptx.constant(reducer.type, seeks_largest(reducer.kind) ? -infinity : infinity);
  switch (reducer.kind) {
    case Kind::sum: return {accumulator(0)};
    case Kind::product: return {accumulator(1)};
    case Kind::complex_product: return {accumulator(1), accumulator(0)};
    case Kind::squared_deviations: return {accumulator(0), accumulator(0), accumulator(0)};
    case Kind::minimum:
    case Kind::maximum: return {worst};
    default: return {worst, ptx.constant(index_type, infinity)};
  }
}

State state_of(const formula::Reducer& reducer, const std::vector<Sample>& samples) {
  if (reducer.kind == Kind::squared_deviations) return widened(deviations_of(samples, Type::f64));
  // A sample that is not valid is replaced by one that changes nothing.
  const Sample& first = samples.front();
  const bool is_total = reducer.kind <= Kind::complex_product;
  const Sample harmless =
      is_total ? Sample{first.value.like(reducer.kind == Kind::sum ? 0 : 1), first.value.like(0)} : first;
  std::vector<Reg> values;
  std::vector<State> states;
  for (const auto& [value, second, valid] : samples) {
    values.push_back(select(valid, value, harmless.value));
    State& state = states.emplace_back(State{values.back()});
    if (second) state.push_back(select(valid, second, harmless.second));
  }
  if (reducer.kind == Kind::sum && is_real(reducer.type)) return {real_total(values)};
  for (State& state : states) state = is_total ? converted(state, reducer.result_type()) : state;
  return folded(states, [&](const State& a, const State& b) { return merged(reducer, a, b); });
}

State merged(const formula::Reducer& reducer, const State& a, const State& b) {
  switch (reducer.kind) {
    case Kind::sum: return a.size() == 1 ? State{a[0] + b[0]} : State{a[0] + b[0], a[1] + b[1]};
    case Kind::product: return {a[0] * b[0]};
    case Kind::complex_product: return {a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]};
    case Kind::squared_deviations: return a[0].type == Type::f32 ? merged_light(a, b) : merged_deviations(a, b);
    case Kind::minimum: return {min(a[0], b[0])};
    case Kind::maximum: return {max(a[0], b[0])};
    default: return merged_first_extreme(seeks_largest(reducer.kind), a, b);
  }
}

std::array<Reg, 2> result_of(const formula::Reducer& reducer, const State& state) {
  if (reducer.kind == Kind::complex_product) return {state[0], state[1]};
  return {cast(state.back(), reducer.result_type())};
}

}  // namespace graft::gpu
