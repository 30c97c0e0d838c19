#pragma once

#include "backend/formulas.h"

namespace graft::cpu {

// Lanes that follow each other along the fastest axis.
struct Run {
  int lane, count;
  i64 position;  // of its first element, in the whole walk
};

// A pass's elements in order, a block at a time.
class Walk {
 public:
  Walk(const Axes* outer, const Axes& inner);

  // Moves to the `count` elements from `first` on.
  void cover(i64 first, int count);

  std::span<const Run> runs() const { return runs_; }
  i64 offset(std::size_t run, int stream) const { return offsets_[run * streams_ + stream]; }
  i64 row_length() const { return axes_.front().size; }
  i64 stride(int stream) const { return axes_.front().strides[stream]; }

  // Whether the block's elements follow each other in that stream.
  bool is_unbroken(int stream) const;

 private:
  struct Axis {
    i64 size;
    std::vector<i64> strides;  // by stream
    i64 at = 0;
  };

  void seek(i64 position);
  void move(Axis& axis, i64 steps);

  std::size_t streams_;
  std::vector<Axis> axes_;  // the fastest first
  i64 position_ = 0;
  std::vector<i64> current_;
  std::vector<Run> runs_;
  std::vector<i64> offsets_;
};

}  // namespace graft::cpu
