// Recursive filters compute in f64 whatever the data's type: each step waits for the last, so that costs no time.
#include <xsimd/xsimd.hpp>

#include "cpu/signal/loops.h"

namespace graft::cpu::GRAFT_ISA {
namespace {

constexpr i64 samples_per_run = 128;
constexpr i64 sections_together = 4;  // their states stay in registers, and their chains overlap

using Doubles = xsimd::batch<f64>;

// `Value` is one line's f64, or a vector of several lines'. Values and states are `lanes` apart.
template <class Value>
Value load_lanes(const f64* from) {
  if constexpr (std::is_same_v<Value, f64>)
    return *from;
  else
    return Value::load_unaligned(from);
}

void store_lanes(f64* to, f64 value) { *to = value; }
void store_lanes(f64* to, const Doubles& values) { values.store_unaligned(to); }

template <class Value, int sections>
void run_sections(const f64* coefficients, f64* states, f64* values, i64 count, i64 lanes) {
  std::array<std::array<Value, 6>, sections> c;
  std::array<Value, 2 * sections> z;
  for (int k = 0; k < 6 * sections; ++k) c[k / 6][k % 6] = Value(coefficients[k]);
  for (int k = 0; k < 2 * sections; ++k) z[k] = load_lanes<Value>(states + k * lanes);
  for (i64 t = 0; t < count; ++t) {
    Value x = load_lanes<Value>(values + t * lanes);
    for (int s = 0; s < sections; ++s) {
      const Value y = c[s][0] * x + z[2 * s];
      z[2 * s] = c[s][1] * x + z[2 * s + 1] - c[s][4] * y;
      z[2 * s + 1] = c[s][2] * x - c[s][5] * y;
      x = y;
    }
    store_lanes(values + t * lanes, x);
  }
  for (int k = 0; k < 2 * sections; ++k) store_lanes(states + k * lanes, z[k]);
}

template <class Value>
void run_direct_form(const Cascade& cascade, f64* z, f64* values, i64 count, i64 lanes) {
  const f64 *b = cascade.b(0), *a = cascade.a(0);
  const i64 order = cascade.order;
  for (i64 t = 0; t < count; ++t) {
    const Value x = load_lanes<Value>(values + t * lanes);
    const Value y = b[0] * x + load_lanes<Value>(z);
    for (i64 k = 1; k < order; ++k) {
      store_lanes(z + (k - 1) * lanes, b[k] * x + load_lanes<Value>(z + k * lanes) - a[k] * y);
    }
    store_lanes(z + (order - 1) * lanes, b[order] * x - a[order] * y);
    store_lanes(values + t * lanes, y);
  }
}

template <class Value>
void run_cascade(const Cascade& cascade, f64* states, f64* values, i64 count, i64 lanes) {
  if (cascade.order != 2) return run_direct_form<Value>(cascade, states, values, count, lanes);
  static constexpr std::array runs{run_sections<Value, 1>, run_sections<Value, 2>, run_sections<Value, 3>,
                                   run_sections<Value, sections_together>};
  for (i64 stage = 0; stage < cascade.stages(); stage += sections_together) {
    runs[std::min(cascade.stages() - stage, sections_together) - 1](cascade.b(stage), states + 2 * stage * lanes,
                                                                    values, count, lanes);
  }
}

template <class T>
void recurse_as(const Recursion& job, i64 first, i64 count, f64* states) {
  const i64 size = job.in.shape[1], width = job.in.shape[2], order = job.cascade.order;
  const i64 lanes = count == 1 ? 1 : round_up(count, Doubles::size);
  const i64 step = job.backward ? -width : width;
  const auto state_of = [&](const View& all, i64 lane, i64 k) -> f64& {
    const i64 line = first + lane;
    return all.as<f64>()[k / order * all.strides[0] + (line / width * order + k % order) * width + line % width];
  };
  std::array<i64, recursion_lanes> starts{};
  std::array<f64, samples_per_run * recursion_lanes> values{};
  std::fill_n(states, job.cascade.states() * lanes, 0);
  for (i64 lane = 0; lane < count; ++lane) {
    starts[lane] = ((first + lane) / width * size + (job.backward ? size - 1 : 0)) * width + (first + lane) % width;
    for (i64 k = 0; k < job.cascade.states(); ++k) states[k * lanes + lane] = state_of(job.before, lane, k);
  }
  for (i64 done = 0; done < size; done += samples_per_run) {
    const i64 run = std::min(samples_per_run, size - done);
    for (i64 lane = 0; lane < count; ++lane) {
      const T* in = job.in.as<T>() + starts[lane] + done * step;
      for (i64 t = 0; t < run; ++t) values[t * lanes + lane] = in[t * step];
    }
    for (i64 lane = 0; lane < count; lane += Doubles::size) {
      (count == 1 ? run_cascade<f64> : run_cascade<Doubles>)(job.cascade, states + lane, &values[lane], run, lanes);
    }
    for (i64 lane = 0; lane < count; ++lane) {
      T* out = job.out.as<T>() + starts[lane] + done * step;
      for (i64 t = 0; t < run; ++t) out[t * step] = static_cast<T>(values[t * lanes + lane]);
    }
  }
  for (i64 lane = 0; lane < count; ++lane) {
    for (i64 k = 0; k < job.cascade.states(); ++k) state_of(job.after, lane, k) = states[k * lanes + lane];
  }
}

}  // namespace

void recurse_lines(const Recursion& job, i64 first, i64 count, f64* room) {
  (job.in.type == Type::f32 ? recurse_as<f32> : recurse_as<f64>)(job, first, count, room);
}

}  // namespace graft::cpu::GRAFT_ISA
