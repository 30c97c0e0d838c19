// A block takes several lines. Each thread loads a few values of one line into registers, and at each stage twiddles
// them, runs its butterflies and trades the results through shared memory. The first stage reads global memory and the
// last writes it, each with the thread layout that suits its array. There are no branches: spare threads repeat the
// last line or butterfly, and skip their stores.
#include "gpu/fft/kernel.h"

#include <cstddef>

#include "gpu/fft/butterfly.h"

namespace graft::gpu::fft {
namespace {

using SideArguments = Arguments::Side;

Reg remainder(Reg a, Reg b) { return a.ptx->emit(Type::u32, "rem.u32", a.name() + ", " + b.name()); }

Reg both(Reg first, Reg second) { return first && second ? first & second : first ? first : second; }

// The input or the output, and where its arguments are.
struct Side : Variant::Side {
  size_t at;
};

// One of the butterflies that a thread runs in a stage.
struct Work {
  Reg index;
  Reg guard;
  Values values;
};

// A thread's line in the input or the output.
struct Line {
  Reg address;
  Reg part;
  Reg guard;
};

// The position and address of a butterfly's first value, and how far both move with each value of its part.
struct Cursor {
  Reg position;
  Reg step;
  Reg address;
  Reg stride;
};

class Writer {
 public:
  Writer(const Variant& variant, const Schedule& schedule)
      : variant_(variant),
        schedule_(schedule),
        in_{variant.in, offsetof(Arguments, in)},
        out_{variant.out, offsetof(Arguments, out)},
        length_(variant.problem.length),
        value_bytes_(variant.problem.value_bytes()),
        real_(variant.problem.wide ? Type::f64 : Type::f32) {}

  std::string module() {
    const auto& stages = schedule_.stages;
    begin(stages.front());
    load_input(stages.front());
    for (size_t i = 0; i < stages.size(); ++i) {
      for (Work& work : work_) {
        if (stages[i].done > 1) twiddle(stages[i], work);
        work.values = butterfly(work.values);
      }
      if (i + 1 == stages.size()) {
        store_output(stages[i]);
      } else if (stages[i].done * stages[i].radix == length_) {
        filter(stages[i]);
      } else {
        exchange(stages[i], stages[i + 1]);
      }
    }
    return ptx_.module(sizeof(Arguments) / 8, schedule_.threads(), kernel_name);
  }

 private:
  Reg number(int value) { return ptx_.constant(Type::u32, value); }
  Reg special(std::string_view name) { return cast(ptx_.special(name), Type::u32); }

  Reg argument(Type type, size_t offset) {
    return ptx_.emit(type, text("ld.param.{}", suffix_of(type)), text("[slots+{}]", offset));
  }

  // `table` is the offset of its address among the arguments.
  Complex look_up(size_t table, Reg index, i64 further = 0, Reg guard = {}) {
    const Reg address = argument(Type::i64, table) + cast(index, Type::i64) * value_bytes_;
    return load("global.nc", real_, {address, further * value_bytes_, guard});
  }

  // Gives this thread its line in the block and its butterflies.
  void begin(const Stage& stage) {
    const Reg thread = special("%tid.x");
    const Reg divisor = number(stage.across ? schedule_.lines : schedule_.threads_per_line);
    slot_ = stage.across ? remainder(thread, divisor) : thread / divisor;
    const Reg first = stage.across ? thread / divisor : remainder(thread, divisor);
    const int butterflies = length_ / stage.radix;
    work_.clear();
    for (int start = 0; start < butterflies; start += schedule_.threads_per_line) {
      const Reg index = first + start;
      const bool spare = start + schedule_.threads_per_line > butterflies;
      work_.push_back({spare ? min(index, number(butterflies - 1)) : index, spare ? index < butterflies : Reg(),
                       Values(stage.radix)});
    }
  }

  Line locate(const Side& side) {
    const Reg count = argument(Type::u32, offsetof(Arguments, lines));
    Reg rest = special("%ctaid.x") * schedule_.lines + argument(Type::u32, offsetof(Arguments, first_line)) + slot_;
    Line line{argument(Type::i64, side.at + offsetof(SideArguments, address)), number(0), rest < count};
    rest = min(rest, count - 1);
    for (int axis = 0; axis < variant_.axes; ++axis) {
      Reg index = rest;
      if (axis + 1 < variant_.axes) {
        const Reg size = argument(Type::u32, offsetof(Arguments, sizes) + sizeof(u32) * axis);
        rest = index / size;
        index = index - rest * size;
      }
      if (axis == variant_.part_axis) {
        line.part = index;
      } else {
        const Reg stride = argument(Type::i64, side.at + offsetof(SideArguments, line_strides) + sizeof(i64) * axis);
        line.address = line.address + cast(index, Type::i64) * stride;
      }
    }
    return line;
  }

  int sample_bytes(const Side& side) const { return side.samples == Samples::real ? value_bytes_ / 2 : value_bytes_; }

  Reg step_of(const Side& side) {
    return variant_.part_axis < 0 ? number(1) : argument(Type::u32, side.at + offsetof(SideArguments, step));
  }

  Complex gains_of(const Side& side) {
    const size_t at = real_ == Type::f64 ? offsetof(SideArguments, wide_gains) : offsetof(SideArguments, gains);
    return {argument(real_, side.at + at), argument(real_, side.at + at + value_bytes_ / 2)};
  }

  Cursor start_at(const Side& side, const Line& line, Reg origin, const Work& work) {
    const Reg step = step_of(side);
    const Reg position = work.index * step + origin;
    const Reg stride = side.packed ? ptx_.constant(Type::i64, sample_bytes(side))
                                   : argument(Type::i64, side.at + offsetof(SideArguments, stride));
    return {position, step, line.address + cast(position, Type::i64) * stride, cast(step, Type::i64) * stride};
  }

  // The position and place of the value `offset` after a cursor. The driver's time goes by the length of the text, so
  // there is no position unless something needs it.
  std::pair<Reg, Place> find(const Side& side, const Cursor& cursor, int offset) {
    const bool needed = side.masked || side.has_factors || side.samples == Samples::half_spectrum;
    const Reg position = needed ? cursor.position + cursor.step * offset : Reg();
    Place place = side.packed ? Place{cursor.address, i64{offset} * sample_bytes(side)}
                              : Place{cursor.address + cursor.stride * offset};
    if (side.masked) place.guard = position < argument(Type::u32, side.at + offsetof(SideArguments, count));
    place.real_only = side.samples == Samples::real;
    return {position, place};
  }

  Complex times_factor(const Complex& value, const Side& side, Reg position, Reg guard) {
    if (!side.has_factors) return value;
    const size_t table = side.at + offsetof(SideArguments, factors);
    if (variant_.problem.filtered) return value * look_up(table, position, 0, guard);
    const Reg given = ptx_.constant(Type::i64, 0) < argument(Type::i64, table);
    const Complex factor = look_up(table, position, 0, both(guard, given));
    return value * Complex{select(given, factor.re, factor.re.like(1)), factor.im};
  }

  // A filtered pass reads and writes only the first half of its line.
  bool is_used(int offset) const { return !variant_.problem.filtered || 2 * offset <= length_; }

  void load_input(const Stage& stage) {
    const Line line = locate(in_);
    const Complex gains{ptx_.constant(real_, 1), gains_of(in_).im};
    const int distance = length_ / stage.radix;
    for (Work& work : work_) {
      const Cursor cursor = start_at(in_, line, line.part, work);
      for (int m = 0; m < stage.radix && is_used(m * distance); ++m) {
        const auto [position, place] = find(in_, cursor, m * distance);
        Complex value = with_gains(load("global", real_, place), gains);
        if (in_.samples == Samples::half_spectrum) value = halved_if_unpaired(value, position);
        work.values[m] = times_factor(value, in_, position, place.guard);
      }
    }
    if (variant_.twiddled) twiddle_part(stage, line.part);
  }

  Complex halved_if_unpaired(const Complex& value, Reg position) {
    const Reg unpaired = (position < 1) | equal(position * 2, argument(Type::u32, offsetof(Arguments, length)));
    return {select(unpaired, value.re * 0.5, value.re), select(unpaired, value.im.like(0), value.im)};
  }

  Complex root(Reg exponent) {
    const Reg bits = argument(Type::u32, offsetof(Arguments, root_bits));
    const Reg fine_count = number(1) << bits;
    const Complex fine = look_up(offsetof(Arguments, roots), exponent & (fine_count - 1));
    return fine * look_up(offsetof(Arguments, roots), (exponent >> bits) + fine_count);
  }

  // The twiddles between two passes. Scattered look-ups are dear, so every second power is a square.
  void twiddle_part(const Stage& stage, Reg part) {
    const Reg turn = remainder(part, step_of(out_)) * argument(Type::u32, offsetof(Arguments, root_step));
    Values doublings;
    for (int power = 1; power < stage.radix; power *= 2) {
      const int exponent = length_ / stage.radix * power;
      doublings.push_back(doublings.size() % 2 == 1 ? doublings.back() * doublings.back() : root(turn * exponent));
    }
    for (Work& work : work_) {
      const Complex common = root(turn * work.index);
      apply_powers(work.values, doublings, &common);
    }
  }

  void twiddle(const Stage& stage, Work& work) {
    const Reg k = remainder(work.index, number(stage.done));
    Values doublings;
    for (int power = 1; power < stage.radix; power *= 2) {
      doublings.push_back(
          look_up(offsetof(Arguments, twiddles), k, stage.first_twiddle + std::ssize(doublings) * stage.done));
    }
    apply_powers(work.values, doublings);
  }

  void filter(const Stage& stage) {
    for (Work& work : work_) {
      for (int m = 0; m < stage.radix; ++m) {
        work.values[m] = work.values[m] * look_up(offsetof(Arguments, filter), work.index, i64{m} * stage.done);
      }
    }
  }

  // The address of value `index` of this thread's line, with `gap` more values after every `run`.
  Reg shared_address(const Stage& writer, Reg index, int run, int gap) {
    return special("dynamic") + (slot_ * writer.pitch + index + index / run * gap) * value_bytes_;
  }

  void exchange(const Stage& writer, const Stage& reader) {
    const int joined = writer.done * writer.radix;
    if (&writer != &schedule_.stages.front()) ptx_.line("bar.sync 0");
    for (const Work& work : work_) {
      const Reg address = shared_address(writer, work.index, writer.done, joined + writer.padding - writer.done);
      for (int m = 0; m < writer.radix; ++m) {
        store("shared", real_, {address, i64{m} * writer.done * value_bytes_, work.guard}, work.values[m]);
      }
    }
    ptx_.line("bar.sync 0");
    begin(reader);
    const int distance = length_ / reader.radix / joined * (joined + writer.padding);
    for (Work& work : work_) {
      const Reg address = shared_address(writer, work.index, joined, writer.padding);
      for (int m = 0; m < reader.radix; ++m) {
        work.values[m] = load("shared", real_, {address, i64{m} * distance * value_bytes_});
      }
    }
  }

  void store_output(const Stage& stage) {
    const Line line = locate(out_);
    const Reg within = remainder(line.part, step_of(out_));
    const Reg origin = (line.part - within) * length_ + within;
    const Complex gains = gains_of(out_);
    for (const Work& work : work_) {
      const Cursor cursor = start_at(out_, line, origin, work);
      const Reg active = both(line.guard, work.guard);
      for (int m = 0; m < stage.radix && is_used(m * stage.done); ++m) {
        auto [position, place] = find(out_, cursor, m * stage.done);
        const Complex value = times_factor(work.values[m], out_, position, place.guard);
        place.guard = both(active, place.guard);
        store("global", real_, place, with_gains(value, gains));
      }
    }
  }

  const Variant& variant_;
  const Schedule& schedule_;
  Side in_, out_;
  int length_;
  int value_bytes_;
  Type real_;
  Ptx ptx_;
  Reg slot_;  // this thread's line in the block
  std::vector<Work> work_;
};

}  // namespace

std::string write_kernel(const Variant& variant, const Schedule& schedule) {
  return Writer(variant, schedule).module();
}

}  // namespace graft::gpu::fft
