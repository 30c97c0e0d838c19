#pragma once

#include "core/function_ref.h"
#include "cpu/formulas/program.h"
#include "cpu/formulas/walk.h"

namespace graft::cpu {

// Runs a program over blocks of a walk. Each thread has its own.
class Machine {
 public:
  // Carries out an instruction that involves other elements: Op::reduce, Op::result or Op::accumulate.
  using Outside = FunctionRef<void(const formula::Instruction&, const Operands&, void* result, int lanes)>;

  Machine(const Program& program, const BoundPass& bound, const Axes* outer, const Axes& inner);

  // The most lanes in a block.
  int capacity() const { return capacity_; }

  // The lanes of the block that starts there. Blocks stop where long rows do, so that more of their values are the
  // same.
  int lanes_from(i64 first, i64 end) const;

  void compute(i64 first, int lanes, const Outside& outside);
  void store() const;

  std::span<const Run> runs() const { return walk_.runs(); }
  const void* value(int step, int lane) const;

 private:
  using Step = Program::Step;

  // How a step's lanes go in this block. A row's index has one value, and a column's rises by one from lane to lane.
  // Such a step is computed for its first lane, and spread when the others are needed.
  enum class Course : u8 { any, level, rising };
  struct Lanes {
    Course course = Course::any;
    bool is_spread = true;
  };

  // An odd number of cache lines, so that registers which are half used still spread over the whole cache.
  i64 pitch() const { return i64{capacity_} * 8 + 64; }
  std::byte* place(const Step& step) const { return registers_ + step.place * pitch(); }
  i64 integer(int step) const;
  void load(int at);
  void spread(int at, int lanes);
  Course course_of(const formula::Instruction& instruction, int lanes) const;
  int lanes_to_compute(int at, int lanes);
  bool lies_ready(const Step& step, Type stored) const;
  bool reads_stretch(int at, int lanes);
  void use_table(const Step& step, int lanes) const;
  bool enters(int block, int lanes) const;
  void broadcast(const Step& step, u64 bits, int lanes) const;

  const Program& program_;
  const BoundPass& bound_;
  Walk walk_;
  int capacity_;
  std::unique_ptr<std::byte[]> memory_;
  std::byte* registers_;
  std::vector<const void*> values_;  // by step: its register, or the array itself
  std::vector<Lanes> lanes_;         // by step
};

}  // namespace graft::cpu
