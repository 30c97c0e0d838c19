#include "cpu/fft/lines.h"

#include <algorithm>
#include <array>
#include <utility>

#include "cpu/fft/butterflies.h"

namespace graft::cpu::GRAFT_ISA {
namespace {

// Runs a pass on as many lines as a vector has lanes. Spare lanes repeat the last line.
template <class Real>
class Group {
  using Value = Lanes<Real>;
  using Complex = std::complex<Real>;
  static constexpr int lanes = Value::count;

  // Where each lane's values lie: `count` of them, `stride` bytes apart.
  struct Track {
    std::array<std::byte*, lanes> first;
    std::array<i64, lanes> count;
    i64 stride;
  };

 public:
  Group(const FftPass& pass, const FftTables<Real>& tables, std::byte* scratch)
      : pass_(pass), tables_(tables), values_(reinterpret_cast<Value*>(scratch)), spare_(values_ + pass.radix) {}

  void run(i64 first, i64 last) {
    for (int lane = 0; lane < lanes; ++lane) locate(lane, std::min(first + lane, last));
    load();
    if (pass_.done > 1) twiddle();
    transform(tables_, values_);
    if (pass_.filter) {
      const auto* filter = reinterpret_cast<const Complex*>(pass_.filter);
      for (i64 k = 0; k < pass_.radix; ++k) spare_[k] = values_[tables_.places[k]] * Value::all(filter[k]);
      std::copy_n(spare_, pass_.radix, values_);
      transform(tables_, values_);
    }
    store();
  }

 private:
  static Real* parts_of(Value& value) { return reinterpret_cast<Real*>(&value); }

  void locate(int lane, i64 line) {
    in_[lane] = pass_.in.address;
    out_[lane] = pass_.out.address;
    part_[lane] = 0;
    auto rest = static_cast<u32>(line);
    for (int axis = 0; axis < pass_.axis_count; ++axis) {
      const auto size = static_cast<u32>(pass_.axes[axis].size);
      const i64 index = std::exchange(rest, rest / size) % size;
      if (axis == pass_.part_axis) {
        part_[lane] = index;
      } else {
        in_[lane] += index * pass_.axes[axis].in_stride;
        out_[lane] += index * pass_.axes[axis].out_stride;
      }
    }
    const i64 within = pass_.done == 1 ? 0 : part_[lane] % pass_.done;
    origin_[lane] = (part_[lane] - within) * pass_.radix + within;
  }

  // The side's array, or its factors.
  Track track(const FftPass::Side& side, bool factors) const {
    const bool is_input = &side == &pass_.in;
    const i64 step = is_input ? pass_.parts : pass_.done;
    const i64 stride = factors ? i64{sizeof(Complex)} : side.stride;
    Track track{.stride = stride * step};
    for (int lane = 0; lane < lanes; ++lane) {
      const i64 start = is_input ? part_[lane] : origin_[lane];
      const i64 left = std::max<i64>(side.count - start, 0);
      track.first[lane] = (factors ? side.factors : is_input ? in_[lane] : out_[lane]) + start * stride;
      track.count[lane] = std::min(step == 1 ? left : ceil_div(left, step), pass_.radix);
    }
    return track;
  }

  // Calls visit(lane, address) for each value j that the track holds, after begin(j) has given the visitor.
  template <class Begin>
  static void walk(const Track track, Begin begin) {
    const auto [shortest, longest] = std::ranges::minmax(track.count);
    for (i64 j = 0; j < shortest; ++j) {
      const auto visit = begin(j);
      for (int lane = 0; lane < lanes; ++lane)
        visit(lane, reinterpret_cast<Real*>(track.first[lane] + j * track.stride));
    }
    for (i64 j = shortest; j < longest; ++j) {
      const auto visit = begin(j);
      for (int lane = 0; lane < lanes; ++lane) {
        if (j < track.count[lane]) visit(lane, reinterpret_cast<Real*>(track.first[lane] + j * track.stride));
      }
    }
  }

  template <bool complex>
  void gather(const Track& track, Value* to) const {
    std::fill(to + std::ranges::min(track.count), to + pass_.radix, Value::all(0));
    walk(track, [to](i64 j) {
      if (!complex) to[j].im = Real{0};
      return [parts = parts_of(to[j])](int lane, const Real* from) {
        const Real re = from[0];
        if (complex) parts[lanes + lane] = from[1];
        parts[lane] = re;
      };
    });
  }

  template <bool complex>
  void scatter(const Track& track) const {
    const auto scale = static_cast<Real>(pass_.scale);
    const Real imaginary_scale = pass_.out.conjugate ? -scale : scale;
    walk(track, [=, values = values_, places = tables_.places.data()](i64 k) {
      std::array<Real, 2 * lanes> parts;
      (values[places[k]].re * scale).store_unaligned(parts.data());
      (values[places[k]].im * imaginary_scale).store_unaligned(parts.data() + lanes);
      return [parts](int lane, Real* to) {
        to[0] = parts[lane];
        if (complex) to[1] = parts[lanes + lane];
      };
    });
  }

  void load() {
    const FftPass::Side& in = pass_.in;
    Value* values = values_;
    in.samples == Samples::real ? gather<false>(track(in, false), values) : gather<true>(track(in, false), values);
    if (in.conjugate) std::for_each_n(values, pass_.radix, [](Value& value) { value.im = -value.im; });
    if (in.samples == Samples::half_spectrum) {
      halve(0);
      if (pass_.length % 2 == 0) halve(pass_.length / 2);
    }
    if (!in.factors) return;
    gather<true>(track(in, true), spare_);
    for (i64 j = 0; j < pass_.radix; ++j) values[j] = values[j] * spare_[j];
  }

  void halve(i64 position) {
    Real* parts = parts_of(values_[position / pass_.parts]);
    for (int lane = 0; lane < lanes; ++lane) {
      if (part_[lane] != position % pass_.parts) continue;
      parts[lane] /= 2;
      parts[lanes + lane] = 0;
    }
  }

  // The twiddles between two passes. Looking one up is dear, so most are the product of two that were.
  void twiddle() {
    std::array<i64, lanes> turns;
    for (int lane = 0; lane < lanes; ++lane) turns[lane] = part_[lane] % pass_.done * (pass_.parts / pass_.done);
    const auto look_up = [&](i64 j) {
      const auto* roots = reinterpret_cast<const Complex*>(pass_.roots);
      const i64 fine_count = i64{1} << pass_.root_bits;
      std::array<Value, 2> both;
      for (int lane = 0; lane < lanes; ++lane) {
        const i64 exponent = turns[lane] * j;
        const std::array pair{roots[exponent & (fine_count - 1)], roots[fine_count + (exponent >> pass_.root_bits)]};
        for (const int i : {0, 1}) {
          parts_of(both[i])[lane] = pair[i].real();
          parts_of(both[i])[lanes + lane] = pair[i].imag();
        }
      }
      return both[0] * both[1];
    };
    constexpr i64 run = 16;
    std::array<Value, run> steps;
    for (i64 j = 0; j < std::min(run, pass_.radix); ++j) steps[j] = look_up(j);
    for (i64 first = 0; first < pass_.radix; first += run) {
      const Value base = look_up(first);
      for (i64 j = first; j < std::min(first + run, pass_.radix); ++j)
        values_[j] = values_[j] * (base * steps[j - first]);
    }
  }

  void store() {
    const FftPass::Side& out = pass_.out;
    if (out.factors) {
      gather<true>(track(out, true), spare_);
      for (i64 k = 0; k < pass_.radix; ++k) values_[tables_.places[k]] = values_[tables_.places[k]] * spare_[k];
    }
    out.samples == Samples::real ? scatter<false>(track(out, false)) : scatter<true>(track(out, false));
  }

  const FftPass& pass_;
  const FftTables<Real>& tables_;
  Value *values_, *spare_;
  std::array<std::byte*, lanes> in_{}, out_{};
  std::array<i64, lanes> part_{}, origin_{};
};

}  // namespace

template <class Real>
void transform_lines(const FftPass& pass, const FftTables<Real>& tables, i64 begin, i64 end, std::byte* scratch) {
  Group<Real> group(pass, tables, scratch);
  for (i64 first = begin; first < end; first += Lanes<Real>::count) group.run(first, end - 1);
}

template void transform_lines(const FftPass&, const FftTables<f32>&, i64, i64, std::byte*);
template void transform_lines(const FftPass&, const FftTables<f64>&, i64, i64, std::byte*);

}  // namespace graft::cpu::GRAFT_ISA
