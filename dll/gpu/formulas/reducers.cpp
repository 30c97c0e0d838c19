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

Reg total(const std::vector<Reg>& values) {
  return folded(values, [](Reg a, Reg b) { return a + b; });
}

// f64 is slow on most GPUs, so a few f32 values are combined in f32, and again in f64 only if that overflowed.
template <class Compute>
State in_f32_if_finite(Type type, Compute compute) {
  State state = compute(type);
  if (type != Type::f32) return state;
  Ptx& ptx = *state.back().ptx;
  const Reg is_finite = ptx.apply(Op::abs, state.back()) < infinity;
  for (Reg& field : state) field = cast(field, Type::f64);
  ptx.when(negation(is_finite), [&] {
    const State exact = compute(Type::f64);
    for (std::size_t at = 0; at < state.size(); ++at) ptx.assign(state[at], exact[at]);
  });
  return state;
}

std::vector<Reg> converted(const std::vector<Reg>& values, Type type) {
  std::vector<Reg> converted;
  converted.reserve(values.size());
  for (const Reg& value : values) converted.push_back(cast(value, type));
  return converted;
}

// From the distances to the first value, which are small even where the mean is large.
State deviations_of(const std::vector<Reg>& values, Reg count) {
  const State around_first = in_f32_if_finite(values[0].type, [&](Type type) {
    std::vector<Reg> distances = converted(values, type);
    std::vector<Reg> squares;
    const Reg first = distances[0];
    for (Reg& distance : distances) {
      distance = distance - first;
      squares.push_back(distance * distance);
    }
    const Reg sum = total(distances);
    const Reg mean = sum / cast(count, type);
    return State{mean, total(squares) - sum * mean};
  });
  return {cast(count, Type::f64), cast(values[0], Type::f64) + around_first[0], around_first[1]};
}

// Chan, Golub and LeVeque's rule, for states of (count, mean, squared deviations).
State merged_deviations(const State& a, const State& b) {
  const Reg count = a[0] + b[0];
  const Reg share = b[0] / select(count < 1, count.like(1), count);
  const Reg step = b[1] - a[1];
  return {count, a[1] + step * share, a[2] + b[2] + step * (step * (a[0] * share))};
}

State merged_first_extreme(bool largest, const State& a, const State& b) {
  const Reg earlier = b[1] < a[1];
  Reg wins = (largest ? a[0] < b[0] : b[0] < a[0]) | (equal(a[0], b[0]) & earlier);
  if (is_real(a[0].type)) wins = wins | (negation(equal(b[0], b[0])) & (equal(a[0], a[0]) | earlier));
  return {select(wins, b[0], a[0]), select(wins, b[1], a[1])};
}

}  // namespace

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
  // A sample that is not valid is replaced by one that changes nothing.
  const Sample& first = samples.front();
  const bool is_total = reducer.kind <= Kind::complex_product;
  const Sample harmless =
      is_total ? Sample{first.value.like(reducer.kind == Kind::sum ? 0 : 1), first.value.like(0)} : first;
  std::vector<Reg> values;
  std::vector<Reg> counts;
  std::vector<State> states;
  for (const auto& [value, second, valid] : samples) {
    values.push_back(select(valid, value, harmless.value));
    if (reducer.kind == Kind::squared_deviations) counts.push_back(cast(valid, Type::i32));
    State& state = states.emplace_back(State{values.back()});
    if (second) state.push_back(select(valid, second, harmless.second));
  }
  if (reducer.kind == Kind::squared_deviations) return deviations_of(values, total(counts));
  if (reducer.kind == Kind::sum && is_real(reducer.type)) {
    return in_f32_if_finite(reducer.type, [&](Type type) { return State{total(converted(values, type))}; });
  }
  for (State& state : states) state = is_total ? converted(state, reducer.result_type()) : state;
  return folded(states, [&](const State& a, const State& b) { return merged(reducer, a, b); });
}

State merged(const formula::Reducer& reducer, const State& a, const State& b) {
  switch (reducer.kind) {
    case Kind::sum: return {a[0] + b[0]};
    case Kind::product: return {a[0] * b[0]};
    case Kind::complex_product: return {a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]};
    case Kind::squared_deviations: return merged_deviations(a, b);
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
