// An output is the product of a run of inputs with one phase of the filter.
#include <xsimd/xsimd.hpp>

#include "cpu/signal/loops.h"

namespace graft::cpu::GRAFT_ISA {
namespace {

template <class T>
T dot_product(const T* in, const T* weights, i64 count) {
  using Batch = xsimd::batch<T>;
  constexpr i64 lanes = Batch::size;
  Batch sums(0);
  i64 k = 0;
  for (; k + lanes <= count; k += lanes) sums += Batch::load_unaligned(in + k) * Batch::load_unaligned(weights + k);
  std::array<T, lanes> parts;
  sums.store_unaligned(parts.data());
  T sum = 0;
  for (i64 lane = 0; lane < lanes / 2; ++lane) sum += parts[lane] + parts[lane + lanes / 2];
  for (; k < count; ++k) sum += in[k] * weights[k];
  return sum;
}

template <class T>
void weigh_rows(const T* in, const T* weights, i64 count, i64 width, T* out) {
  using Batch = xsimd::batch<T>;
  constexpr i64 lanes = Batch::size;
  i64 b = 0;
  for (; b + lanes <= width; b += lanes) {
    Batch sums(0);
    for (i64 k = 0; k < count; ++k) sums += Batch::load_unaligned(in + k * width + b) * weights[k];
    sums.store_unaligned(out + b);
  }
  for (; b < width; ++b) {
    T sum = 0;
    for (i64 k = 0; k < count; ++k) sum += in[k * width + b] * weights[k];
    out[b] = sum;
  }
}

template <class T>
void resample_as(const View& in, const View& phases, const View& out, i64 first, i64 down, i64 begin, i64 end) {
  const i64 size = in.shape[1], count = out.shape[1], width = out.shape[2];
  const i64 up = phases.shape[0], taps = phases.shape[1];
  const i64 whole_step = down / up, phase_step = down % up;
  for (i64 row = begin / count; row * count < end; ++row) {
    const i64 from = std::max<i64>(begin - row * count, 0), to = std::min(end - row * count, count);
    i64 start = (first + from * down) / up - taps + 1, phase = (first + from * down) % up;
    for (i64 i = from; i < to; ++i) {
      const i64 low = std::clamp<i64>(start, 0, size), used = std::min(start + taps, size) - low;
      const T* values = in.as<T>() + (row * size + low) * width;
      const T* weights = phases.as<T>() + phase * taps + std::max<i64>(low - start, 0);
      T* results = out.as<T>() + (row * count + i) * width;
      if (width == 1)
        *results = dot_product(values, weights, used);
      else
        weigh_rows(values, weights, used, width, results);
      phase += phase_step;
      start += whole_step + (phase >= up);
      phase -= phase >= up ? up : 0;
    }
  }
}

}  // namespace

void resample_part(const View& in, const View& phases, const View& out, i64 first, i64 down, i64 begin, i64 end) {
  (in.type == Type::f32 ? resample_as<f32> : resample_as<f64>)(in, phases, out, first, down, begin, end);
}

}  // namespace graft::cpu::GRAFT_ISA
