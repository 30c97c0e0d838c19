#pragma once

#include <list>

#include "backend/queue.h"
#include "core/host_view.h"
#include "gpu/card.h"

namespace graft::gpu {

// Moves ordinary host memory through a few pinned slots: while the GPU copies some, threads fill or empty others.
// That is several times faster than the driver's own staging, and takes any strides on the way.
class StagingRing {
 public:
  explicit StagingRing(const Card& card) : card_(card) {}

  // In a turn of the stream's queue, which a download gives up while it waits for earlier work.
  void upload(CUstream_st* stream, std::byte* to, const HostView& from);
  void download(CUstream_st* stream, Queue& queue, const HostView& to, const std::byte* from);

  // Those that the stream used last, and has done with.
  void free_slots(CUstream_st* stream) noexcept;

 private:
  struct Slot {
    std::shared_ptr<std::byte> memory;
    Event last_copy;
    CUstream_st* stream = nullptr;  // of that copy
  };
  class Lease;

  const Card& card_;
  std::mutex mutex_;
  std::list<Slot> idle_;  // oldest first; their last copies may still be under way
  int slots_ = 0;
};

}  // namespace graft::gpu
