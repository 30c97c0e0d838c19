// Each reducer is a State with `of` (one value as a state), `merge` and `result`. Reals accumulate in f64.
#include <algorithm>
#include <xsimd/xsimd.hpp>

#include "cpu/formulas/loops.h"
#include "formula/graph/semantics.h"

namespace graft::cpu::GRAFT_ISA {
namespace {

using Kind = formula::Reducer::Kind;

template <class T>
using Accumulator = std::conditional_t<std::is_floating_point_v<T>, f64, u64>;

template <class T, bool multiplies>
struct Total {
  using Value = T;
  using Second = T;
  Accumulator<T> total = multiplies ? 1 : 0;

  static Total of(T value, T /*second*/) { return {static_cast<Accumulator<T>>(value)}; }
  void merge(const Total& other) { total = multiplies ? total * other.total : total + other.total; }
  auto result(i64 /*part*/) const { return total; }
};

template <class T>
struct ComplexProduct {
  using Value = T;
  using Second = T;
  f64 real = 1, imaginary = 0;

  static ComplexProduct of(T real, T imaginary) { return {static_cast<f64>(real), static_cast<f64>(imaginary)}; }
  void merge(const ComplexProduct& other) {
    *this = {real * other.real - imaginary * other.imaginary, real * other.imaginary + imaginary * other.real};
  }
  f64 result(i64 part) const { return part == 0 ? real : imaginary; }
};

template <class T, bool largest>
struct Extreme {
  using Value = T;
  using Second = T;
  using Limits = std::numeric_limits<T>;
  T best = Limits::has_infinity ? (largest ? 0 - Limits::infinity() : Limits::infinity())
           : largest            ? Limits::min()
                                : Limits::max();

  static Extreme of(T value, T /*second*/) { return {value}; }
  bool beats(const Extreme& other) const {
    return (largest ? best > other.best : best < other.best) | ((best != best) & (other.best == other.best));
  }
  void merge(const Extreme& other) {
    best = ((largest ? other.best > best : other.best < best) | (other.best != other.best)) ? other.best : best;
  }
  T result(i64 /*part*/) const { return best; }
};

template <class T, bool largest, class Position>
struct FirstExtreme {
  using Value = T;
  using Second = Position;
  Extreme<T, largest> extreme;
  i64 position = std::numeric_limits<i64>::max();

  static FirstExtreme of(T value, Position position) { return {{value}, position}; }
  void merge(const FirstExtreme& other) {
    if (other.extreme.beats(extreme) || (other.position < position && !extreme.beats(other.extreme))) *this = other;
  }
  i64 result(i64 /*part*/) const { return position; }
};

// Merged by Chan, Golub and LeVeque's rule.
template <class T>
struct Deviations {
  using Value = T;
  using Second = T;
  f64 count = 0, mean = 0, squares = 0;

  // The difference is NaN for an infinite value, as its variance is.
  static Deviations of(T value, T /*second*/) { return {1, static_cast<f64>(value), static_cast<f64>(value) * 0}; }
  void merge(const Deviations& other) {
    const f64 share = other.count / std::max(count + other.count, 1.0);
    const f64 step = other.mean - mean;
    *this = {count + other.count, mean + step * share, squares + other.squares + step * (step * (count * share))};
  }
  f64 result(i64 /*part*/) const { return squares; }
};

constexpr int stretch = 32;

// For a later stretch. The processor's own prefetching stops at each page, and a loop that widens its values is too
// long to run far ahead.
template <class T>
void prefetch_after(const T* values) {
  const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(values) + 2048;
  for (std::size_t byte = 0; byte < stretch * sizeof(T); byte += 64)
    _mm_prefetch(std::bit_cast<const char*>(ahead + byte), _MM_HINT_T0);
}

// Several states take turns, so that the loop vectorises and keeps one fixed order of rounding.
template <class State, class T, class Make>
State merged(const T* values, int count, Make state_at) {
  State total;
  int at = 0;
  if (count >= stretch) {
    std::array<State, stretch> partial{};
    for (; at + stretch <= count; at += stretch) {
      prefetch_after(values + at);
      for (int way = 0; way < stretch; ++way) partial[way].merge(state_at(at + way));
    }
    for (const State& state : partial) total.merge(state);
  }
  for (; at < count; ++at) total.merge(state_at(at));
  return total;
}

template <class State, class T, class Second>
void absorb(State& state, const T* values, const Second* seconds, int count) {
  state.merge(merged<State>(values, count, [&](int at) { return State::of(values[at], seconds[at]); }));
}

// The order does not matter, and a value may be met twice.
template <class T, bool largest>
void absorb(Extreme<T, largest>& state, const T* values, const T* /*seconds*/, int count) {
  using Vector = xsimd::batch<T>;
  constexpr int ways = 4, width = Vector::size;
  if (count >= ways * width) {
    const auto better = [](Vector a, Vector b) { return largest ? xsimd::max(a, b) : xsimd::min(a, b); };
    std::array<Vector, ways> best;
    best.fill(Vector(values[0]));
    xsimd::batch_bool<T> has_nan(false);
    for (int at = 0; at < count; at += ways * width) {
      const T* first = values + std::min(at, count - ways * width);
      for (int way = 0; way < ways; ++way) {
        const Vector some = Vector::load_unaligned(first + std::ptrdiff_t{way} * width);
        best[way] = better(best[way], some);
        if constexpr (std::is_floating_point_v<T>) has_nan = has_nan | xsimd::isnan(some);
      }
    }
    if (!xsimd::any(has_nan)) {
      std::array<T, width> lanes;
      better(better(best[0], best[1]), better(best[2], best[3])).store_unaligned(lanes.data());
      T extreme = lanes[0];
      for (const T lane : lanes) extreme = largest ? std::max(extreme, lane) : std::min(extreme, lane);
      return state.merge({extreme});
    }
  }
  for (int at = 0; at < count; ++at) state.merge({values[at]});
}

// Positions matter only in the rare block that holds a contender.
template <class T, bool largest, class Position>
void absorb(FirstExtreme<T, largest, Position>& state, const T* values, const Position* positions, int count) {
  Extreme<T, largest> block;
  absorb(block, values, values, count);
  if (state.extreme.beats(block)) return;
  // By bits, or the loop is not vectorised.
  using Word = std::make_unsigned_t<Position>;
  Word first = std::numeric_limits<Word>::max();
  const auto search = [&](auto is_extreme) {
    for (int at = 0; at < count; ++at)
      first = std::min(first, static_cast<Word>(positions[at]) | (static_cast<Word>(is_extreme(values[at])) - 1));
  };
  const T best = block.best;
  best == best ? search([best](T value) { return value == best; }) : search([](T value) { return value != value; });
  state.merge({block, static_cast<Position>(first)});
}

// Two sums over the block are far cheaper than a merge for each value.
template <class T>
void absorb(Deviations<T>& state, const T* values, const T* /*seconds*/, int count) {
  using Sum = Total<f64, false>;
  const auto first = static_cast<f64>(values[0]);
  const f64 mean = first + merged<Sum>(values, count, [&](int at) { return Sum{values[at] - first}; }).total / count;
  const Sum squares =
      merged<Sum>(values, count, [&](int at) { return Sum{(values[at] - mean) * (values[at] - mean)}; });
  state.merge({static_cast<f64>(count), mean, squares.total});
}

template <class State>
void absorb_each(State* __restrict states, const typename State::Value* values, const typename State::Second* seconds,
                 int count) {
  int at = 0;
  for (; at + stretch <= count; at += stretch) {
    prefetch_after(values + at);
    for (int lane = at; lane < at + stretch; ++lane) states[lane].merge(State::of(values[lane], seconds[lane]));
  }
  for (; at < count; ++at) states[at].merge(State::of(values[at], seconds[at]));
}

template <class State>
ReducerLoops loops_of() {
  using Value = const typename State::Value;
  using Second = const typename State::Second;
  return {
      sizeof(State),
      [](void* states, i64 count) { std::fill_n(static_cast<State*>(states), count, State()); },
      [](void* state, const void* values, const void* seconds, int count) {
        absorb(*static_cast<State*>(state), static_cast<Value*>(values), static_cast<Second*>(seconds), count);
      },
      [](void* states, const void* values, const void* seconds, int count) {
        absorb_each(static_cast<State*>(states), static_cast<Value*>(values), static_cast<Second*>(seconds), count);
      },
      [](void* states, const void* others, i64 count) {
        for (i64 at = 0; at < count; ++at) static_cast<State*>(states)[at].merge(static_cast<const State*>(others)[at]);
      },
      [](const void* states, i64 part, void* lanes, int count) {
        auto* results = static_cast<decltype(State().result(0))*>(lanes);
        for (int at = 0; at < count; ++at) results[at] = static_cast<const State*>(states)[at].result(part);
      },
  };
}

template <class T, bool largest>
ReducerLoops first_extreme(bool wide) {
  return wide ? loops_of<FirstExtreme<T, largest, i64>>() : loops_of<FirstExtreme<T, largest, i32>>();
}

}  // namespace

ReducerLoops reducer_loops(const formula::Reducer& reducer, bool wide) {
  return formula::with_machine_type(reducer.type, [&]<class T>(T) {
    if constexpr (std::is_floating_point_v<T>) {
      if (reducer.kind == Kind::complex_product) return loops_of<ComplexProduct<T>>();
      if (reducer.kind == Kind::squared_deviations) return loops_of<Deviations<T>>();
    }
    switch (reducer.kind) {
      case Kind::product: return loops_of<Total<T, true>>();
      case Kind::minimum: return loops_of<Extreme<T, false>>();
      case Kind::maximum: return loops_of<Extreme<T, true>>();
      case Kind::first_minimum: return first_extreme<T, false>(wide);
      case Kind::first_maximum: return first_extreme<T, true>(wide);
      default: return loops_of<Total<T, false>>();
    }
  });
}

}  // namespace graft::cpu::GRAFT_ISA
