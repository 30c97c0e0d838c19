#include "cpu/formulas/walk.h"

namespace graft::cpu {

Walk::Walk(const Axes* outer, const Axes& inner) : streams_(inner.strides.size()), current_(streams_) {
  for (const Axes* axes : {&inner, outer}) {
    for (int axis = axes ? axes->shape.size() - 1 : -1; axis >= 0; --axis) {
      Axis& added = axes_.emplace_back(Axis{axes->shape[axis]});
      for (const Dims& strides : axes->strides) added.strides.push_back(strides[axis]);
    }
  }
}

void Walk::move(Axis& axis, i64 steps) {
  axis.at += steps;
  for (std::size_t stream = 0; stream < streams_; ++stream) current_[stream] += steps * axis.strides[stream];
}

void Walk::seek(i64 position) {
  position_ = position;
  for (Axis& axis : axes_) {
    move(axis, position % axis.size - axis.at);
    position /= axis.size;
  }
}

bool Walk::is_unbroken(int stream) const {
  for (std::size_t run = 1; run < runs_.size(); ++run) {
    if (offset(run, stream) != offset(0, stream) + runs_[run].lane) return false;
  }
  return stride(stream) == 1;
}

void Walk::cover(i64 first, int count) {
  if (first != position_) seek(first);
  runs_.clear();
  offsets_.clear();
  for (int lane = 0; lane < count;) {
    const auto length = static_cast<int>(std::min<i64>(count - lane, axes_.front().size - axes_.front().at));
    runs_.push_back({lane, length, position_});
    for (const i64 offset : current_) offsets_.push_back(offset);
    lane += length;
    position_ += length;
    move(axes_.front(), length);
    for (std::size_t axis = 0; axis + 1 < axes_.size() && axes_[axis].at == axes_[axis].size; ++axis) {
      move(axes_[axis], -axes_[axis].size);
      move(axes_[axis + 1], 1);
    }
  }
}

}  // namespace graft::cpu
