// A block takes several lines. Each thread loads a few values of one line into registers, and at each stage twiddles
// them, runs its butterflies and trades the results through shared memory. The first stage reads global memory and the
// last writes it, each with the thread layout that suits its array. There are no branches: spare threads repeat the
// last line or butterfly, and skip their stores.
#include "gpu/fft/kernel.h"

#include <bit>
#include <cstddef>

#include "gpu/fft/butterfly.h"

namespace graft::gpu::fft {
namespace {

using std::to_string;
constexpr auto predicate = Assembler::predicate;
constexpr auto word = Assembler::word;
constexpr auto pointer = Assembler::pointer;
constexpr auto real = Assembler::real;
using SideArguments = Arguments::Side;

// One of the butterflies that a thread runs in a stage.
struct Work {
  Operand index;
  Operand guard;
  Values values;
};

// A thread's line in the input or the output.
struct Line {
  Operand address;
  Operand part;
  Operand guard;
};

// The positions and addresses of one butterfly's values, from the first of them.
struct Cursor {
  Operand position;
  Operand step;
  Operand address;
  Operand stride;
};

class Writer {
 public:
  Writer(const Variant& variant, const Schedule& schedule)
      : variant_(variant),
        schedule_(schedule),
        length_(variant.problem.length),
        value_bytes_(variant.problem.value_bytes()),
        code_(variant.problem.wide) {}

  std::string body() {
    const auto& stages = schedule_.stages;
    begin(stages.front());
    load_input(stages.front());
    for (size_t i = 0; i < stages.size(); ++i) {
      for (Work& work : work_) {
        if (stages[i].done > 1) twiddle(stages[i], work);
        work.values = butterfly(code_, work.values);
      }
      if (i + 1 == stages.size()) {
        store_output(stages[i]);
      } else if (stages[i].done * stages[i].radix == length_) {
        filter(stages[i]);
      } else {
        exchange(stages[i], stages[i + 1]);
      }
    }
    return code_.body();
  }

 private:
  Operand integer(std::string_view instruction, std::initializer_list<Operand> operands) {
    return code_.compute(word, instruction, operands);
  }

  Operand argument(Assembler::Kind kind, size_t offset) {
    const char* instruction = kind == word ? "ld.param.u32" : kind == pointer ? "ld.param.u64" : "ld.param.$";
    return code_.compute(kind, instruction, {"[arguments+" + to_string(offset) + "]"});
  }

  Operand advance(const Operand& address, const Operand& index, const Operand& stride) {
    return code_.compute(pointer, "mad.lo.s64", {code_.compute(pointer, "cvt.u64.u32", {index}), stride, address});
  }

  Operand entry(const Operand& table, const Operand& index) {
    return code_.compute(pointer, "mad.wide.u32", {index, to_string(value_bytes_), table});
  }

  Complex look_up(const Operand& entry, i64 offset = 0, const Operand& guard = {}) {
    return code_.load("global.nc", {entry, offset * value_bytes_}, guard);
  }

  // Gives this thread its line in the block and its butterflies.
  void begin(const Stage& stage) {
    const Operand thread = integer("mov.u32", {"%tid.x"});
    const Operand divisor = to_string(stage.across ? schedule_.lines : schedule_.threads_per_line);
    slot_ = integer(stage.across ? "rem.u32" : "div.u32", {thread, divisor});
    const Operand first = integer(stage.across ? "div.u32" : "rem.u32", {thread, divisor});
    const int butterflies = length_ / stage.radix;
    work_.clear();
    for (int start = 0; start < butterflies; start += schedule_.threads_per_line) {
      Work work{integer("add.u32", {first, to_string(start)}), {}, Values(stage.radix)};
      if (start + schedule_.threads_per_line > butterflies) {
        work.guard = code_.compute(predicate, "setp.lt.u32", {work.index, to_string(butterflies)});
        work.index = integer("min.u32", {work.index, to_string(butterflies - 1)});
      }
      work_.push_back(work);
    }
  }

  Line locate(size_t side) {
    const Operand first = integer("mad.lo.u32", {integer("mov.u32", {"%ctaid.x"}), to_string(schedule_.lines),
                                                 argument(word, offsetof(Arguments, first_line))});
    const Operand last = argument(word, offsetof(Arguments, last_line));
    Operand rest = integer("add.u32", {first, slot_});
    Line line{argument(pointer, side + offsetof(SideArguments, address)), "0",
              code_.compute(predicate, "setp.le.u32", {rest, last})};
    rest = integer("min.u32", {rest, last});
    for (int axis = 0; axis < variant_.axes; ++axis) {
      Operand index = rest;
      if (axis + 1 < variant_.axes) {
        const Operand size = argument(word, offsetof(Arguments, sizes) + sizeof(u32) * axis);
        rest = integer("div.u32", {index, size});
        index = integer("sub.u32", {index, integer("mul.lo.u32", {rest, size})});
      }
      if (axis == variant_.part_axis) {
        line.part = index;
      } else {
        const size_t stride = side + offsetof(SideArguments, line_strides) + sizeof(i64) * axis;
        line.address = advance(line.address, index, argument(pointer, stride));
      }
    }
    return line;
  }

  [[nodiscard]] int sample_bytes(const Variant::Side& side) const {
    return side.samples == Samples::real ? value_bytes_ / 2 : value_bytes_;
  }

  Operand step_of(size_t side) {
    return variant_.part_axis < 0 ? "1" : argument(word, side + offsetof(SideArguments, step));
  }

  Cursor start_at(const Variant::Side& kind, size_t side, const Line& line, const Operand& origin, const Work& work) {
    const Operand step = step_of(side);
    const Operand position = integer("mad.lo.u32", {work.index, step, origin});
    const Operand stride =
        kind.packed ? to_string(sample_bytes(kind)) : argument(pointer, side + offsetof(SideArguments, stride));
    return {position, step, advance(line.address, position, stride), advance("0", integer("mov.u32", {step}), stride)};
  }

  Location locate_value(const Variant::Side& kind, const Cursor& cursor, int offset) {
    if (kind.packed) return {cursor.address, i64{offset} * sample_bytes(kind)};
    return {code_.compute(pointer, "mad.lo.s64", {cursor.stride, to_string(offset), cursor.address})};
  }

  Operand position_of(const Cursor& cursor, int offset) {
    return integer("mad.lo.u32", {cursor.step, to_string(offset), cursor.position});
  }

  Operand holds(const Variant::Side& kind, size_t side, const Operand& position) {
    if (!kind.masked) return {};
    return code_.compute(predicate, "setp.lt.u32", {position, argument(word, side + offsetof(SideArguments, count))});
  }

  Complex gains(size_t side) {
    const size_t at =
        side + (variant_.problem.wide ? offsetof(SideArguments, wide_gains) : offsetof(SideArguments, gains));
    return {argument(real, at), argument(real, at + value_bytes_ / 2)};
  }

  Complex times_factor(const Complex& value, size_t side, const Operand& position, const Operand& guard) {
    const Operand table = argument(pointer, side + offsetof(SideArguments, factors));
    return code_.multiply(value, look_up(entry(table, position), 0, guard));
  }

  // A filtered pass reads and writes only the first half of its line.
  [[nodiscard]] bool is_unused(int offset) const { return variant_.problem.filtered && 2 * offset > length_; }

  void load_input(const Stage& stage) {
    constexpr size_t side = offsetof(Arguments, in);
    const Variant::Side& kind = variant_.in;
    const Line line = locate(side);
    const Operand sign = gains(side).im;
    for (Work& work : work_) {
      const Cursor cursor = start_at(kind, side, line, line.part, work);
      for (int m = 0; m < stage.radix; ++m) {
        const int offset = m * (length_ / stage.radix);
        if (is_unused(offset)) break;
        const Operand position = position_of(cursor, offset);
        const Operand guard = holds(kind, side, position);
        Complex value = code_.load("global", locate_value(kind, cursor, offset), guard, kind.samples == Samples::real);
        value.im = code_.multiply(value.im, sign);
        if (kind.samples == Samples::half_spectrum) value = halve_if_unpaired(value, position);
        work.values[m] = kind.has_factors ? times_factor(value, side, position, guard) : value;
      }
    }
    if (variant_.twiddled) twiddle_part(stage, line.part);
  }

  Complex halve_if_unpaired(const Complex& value, const Operand& position) {
    const Operand twice = integer("shl.b32", {position, "1"});
    const Operand first = code_.compute(predicate, "setp.eq.u32", {position, "0"});
    const Operand unpaired =
        code_.compute(predicate, "setp.eq.or.u32", {twice, argument(word, offsetof(Arguments, length)), first});
    return {code_.compute(real, "selp.$", {code_.multiply(value.re, code_.constant(0.5)), value.re, unpaired}),
            code_.compute(real, "selp.$", {code_.constant(0), value.im, unpaired})};
  }

  Complex root(const Operand& exponent) {
    const Operand table = argument(pointer, offsetof(Arguments, roots));
    const Operand bits = argument(word, offsetof(Arguments, root_bits));
    const Operand fine_count = integer("shl.b32", {"1", bits});
    const Operand fine = integer("and.b32", {exponent, integer("sub.u32", {fine_count, "1"})});
    const Operand coarse = integer("add.u32", {integer("shr.u32", {exponent, bits}), fine_count});
    return code_.multiply(look_up(entry(table, fine)), look_up(entry(table, coarse)));
  }

  // Multiplies value m by `first` times the m-th power of a root, given its powers 1, 2, 4...
  void apply_powers(Values& values, const Complex* first, const Values& doublings) {
    Values powers(values.size());
    if (first != nullptr) values[0] = code_.multiply(values[0], powers[0] = *first);
    for (size_t m = 1; m < values.size(); ++m) {
      const Complex& top = doublings[std::bit_width(m) - 1];
      const size_t rest = m - std::bit_floor(m);
      powers[m] = rest == 0 && first == nullptr ? top : code_.multiply(powers[rest], top);
      values[m] = code_.multiply(values[m], powers[m]);
    }
  }

  // The twiddles between two passes. Scattered look-ups are dear, so every second power is a square.
  void twiddle_part(const Stage& stage, const Operand& part) {
    const Operand turn = integer("mul.lo.u32", {integer("rem.u32", {part, step_of(offsetof(Arguments, out))}),
                                                argument(word, offsetof(Arguments, root_step))});
    Values doublings;
    for (int power = 1; power < stage.radix; power *= 2) {
      doublings.push_back(doublings.size() % 2 == 1
                              ? code_.multiply(doublings.back(), doublings.back())
                              : root(integer("mul.lo.u32", {turn, to_string(length_ / stage.radix * power)})));
    }
    for (Work& work : work_) {
      const Complex first = root(integer("mul.lo.u32", {turn, work.index}));
      apply_powers(work.values, &first, doublings);
    }
  }

  void twiddle(const Stage& stage, Work& work) {
    const Operand row = entry(argument(pointer, offsetof(Arguments, twiddles)),
                              integer("rem.u32", {work.index, to_string(stage.done)}));
    Values doublings;
    for (int power = 1; power < stage.radix; power *= 2) {
      doublings.push_back(look_up(row, stage.first_twiddle + static_cast<i64>(doublings.size()) * stage.done));
    }
    apply_powers(work.values, nullptr, doublings);
  }

  void filter(const Stage& stage) {
    for (Work& work : work_) {
      const Operand row = entry(argument(pointer, offsetof(Arguments, filter)), work.index);
      for (int m = 0; m < stage.radix; ++m) {
        work.values[m] = code_.multiply(work.values[m], look_up(row, i64{m} * stage.done));
      }
    }
  }

  // The address of `place` in this thread's line, with `gap` more values after every `run`.
  Operand shared_address(const Stage& writer, const Operand& place, int run, int gap) {
    const Operand padded = integer("mad.lo.u32", {integer("div.u32", {place, to_string(run)}), to_string(gap), place});
    const Operand index = integer("mad.lo.u32", {slot_, to_string(writer.pitch), padded});
    return integer("mad.lo.u32", {index, to_string(value_bytes_), integer("mov.u32", {"exchange"})});
  }

  void exchange(const Stage& writer, const Stage& reader) {
    const int joined = writer.done * writer.radix;
    if (&writer != &schedule_.stages.front()) code_.emit("bar.sync", {"0"});
    for (const Work& work : work_) {
      const Operand address = shared_address(writer, work.index, writer.done, joined + writer.padding - writer.done);
      for (int m = 0; m < writer.radix; ++m) {
        code_.store("shared", {address, i64{m} * writer.done * value_bytes_}, work.values[m], work.guard);
      }
    }
    code_.emit("bar.sync", {"0"});
    begin(reader);
    const int distance = length_ / reader.radix / joined * (joined + writer.padding);
    for (Work& work : work_) {
      const Operand address = shared_address(writer, work.index, joined, writer.padding);
      for (int m = 0; m < reader.radix; ++m) {
        work.values[m] = code_.load("shared", {address, i64{m} * distance * value_bytes_});
      }
    }
  }

  void store_output(const Stage& stage) {
    constexpr size_t side = offsetof(Arguments, out);
    const Variant::Side& kind = variant_.out;
    const Line line = locate(side);
    const Operand within = integer("rem.u32", {line.part, step_of(side)});
    const Operand origin = integer("mad.lo.u32", {integer("sub.u32", {line.part, within}), to_string(length_), within});
    const Complex gain = gains(side);
    for (const Work& work : work_) {
      const Cursor cursor = start_at(kind, side, line, origin, work);
      const Operand active = code_.both(line.guard, work.guard);
      for (int m = 0; m < stage.radix && !is_unused(m * stage.done); ++m) {
        const Operand position = position_of(cursor, m * stage.done);
        const Operand guard = holds(kind, side, position);
        Complex value = kind.has_factors ? times_factor(work.values[m], side, position, guard) : work.values[m];
        value = {code_.multiply(value.re, gain.re), code_.multiply(value.im, gain.im)};
        code_.store("global", locate_value(kind, cursor, m * stage.done), value, code_.both(active, guard),
                    kind.samples == Samples::real);
      }
    }
  }

  const Variant& variant_;
  const Schedule& schedule_;
  int length_;
  int value_bytes_;
  Assembler code_;
  Operand slot_;
  std::vector<Work> work_;
};

}  // namespace

std::string write_kernel(const Variant& variant, const Schedule& schedule) {
  return std::string(".version 6.3\n.target sm_50\n.address_size 64\n.extern .shared .align 16 .b8 exchange[];\n") +
         ".visible .entry " + kernel_name + "(.param .align 8 .b8 arguments[" + to_string(sizeof(Arguments)) + "])\n" +
         ".reqntid " + to_string(schedule.threads()) + "\n{\n" + Writer(variant, schedule).body() + "ret;\n}\n";
}

}  // namespace graft::gpu::fft
