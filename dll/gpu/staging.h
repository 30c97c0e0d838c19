#pragma once

#include <list>

#include "core/host_view.h"
#include "gpu/card.h"

namespace graft::gpu {

// Moves ordinary host memory through a few pinned slots: while the GPU copies some, threads fill or empty others.
// That is several times faster than the driver's own staging, and takes any strides on the way.
class StagingRing {
 public:
  explicit StagingRing(const Card& card) : card_(card) {}

  void upload(CUstream_st* stream, std::byte* to, const HostView& from);
  void download(CUstream_st* stream, const HostView& to, const std::byte* from);

 private:
  struct Slot {
    std::shared_ptr<std::byte> memory;
    Event last_copy;
  };
  class Lease;

  const Card& card_;
  std::mutex mutex_;
  std::list<Slot> idle_;  // oldest first; their last copies may still be under way
  int slots_ = 0;
};

}  // namespace graft::gpu
