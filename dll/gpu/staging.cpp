#include "gpu/staging.h"

#include "core/parallel.h"
#include "gpu/driver.h"
#include "platform/system.h"

namespace graft::gpu {
namespace {

// Pinned memory is scarce on Windows: 32 MiB in all, taken as it is needed.
constexpr i64 slot_bytes = 2 << 20;
constexpr int most_slots = 16;
constexpr int most_threads = 8;
constexpr i64 share_bytes = 128 << 10;

// Threads that call the driver at once hold each other up. So a short transfer goes slot by slot, and its threads
// only share the copying within each. A long one gives each thread whole slots.
class Pieces {
 public:
  explicit Pieces(const HostView& view) : view_(view), is_long_(view.bytes() > 4 * slot_bytes) {}

  void for_each_slot(FunctionRef<void(i64, i64)> body) const {
    parallel_for(view_.size(), slot_bytes / view_.element_size, body, is_long_ ? most_threads : 1);
  }

  void share(i64 count, FunctionRef<void(i64, i64)> body) const {
    parallel_for(count, (is_long_ ? slot_bytes : share_bytes) / view_.element_size, body, most_threads);
  }

 private:
  const HostView& view_;
  bool is_long_;
};

}  // namespace

// One slot, ready to use. It never waits for another thread: if all slots are out, it makes one for itself.
class StagingRing::Lease {
 public:
  explicit Lease(StagingRing& ring) : ring_(ring), current_(ring.card_) {
    std::unique_lock lock(ring.mutex_);
    const bool can_grow = ring.slots_ < most_slots;
    if (!ring.idle_.empty() &&
        (!can_grow || is_ready(driver().cuEventQuery(ring.idle_.front().last_copy.get()), "cuEventQuery"))) {
      slot_.splice(slot_.end(), ring.idle_, ring.idle_.begin());
      return;
    }
    slot_.push_back({make_memory(can_grow), ring.card_.make_event(false)});
    kept_ = can_grow;
    ring.slots_ += can_grow ? 1 : 0;
  }

  ~Lease() {
    if (!kept_) {
      driver().cuEventSynchronize(event());
      return;
    }
    const std::lock_guard lock(ring_.mutex_);
    ring_.idle_.splice(ring_.idle_.end(), slot_);
  }

  std::byte* memory() const { return slot_.front().memory.get(); }
  void mark(CUstream stream) const { GRAFT_DRIVER(cuEventRecord, event(), stream); }
  void wait() const { GRAFT_DRIVER(cuEventSynchronize, event()); }

 private:
  CUevent event() const { return slot_.front().last_copy.get(); }

  // Ordinary memory works too, more slowly.
  std::shared_ptr<std::byte> make_memory(bool pinned) const {
    const Card& card = ring_.card_;
    if (std::byte* memory = pinned ? card.allocate_pinned(slot_bytes) : nullptr) {
      return {memory, [&card](std::byte* freed) { card.free_pinned(freed); }};
    }
    if (std::byte* memory = platform::allocate_aligned(slot_bytes)) return {memory, platform::free_aligned};
    throw std::bad_alloc();
  }

  StagingRing& ring_;
  Card::Current current_;
  std::list<Slot> slot_;
  bool kept_ = true;
};

void StagingRing::upload(CUstream stream, std::byte* to, const HostView& from) {
  const i64 size = from.element_size;
  const Pieces pieces(from);
  pieces.for_each_slot([&](i64 begin, i64 end) {
    const Lease slot(*this);
    slot.wait();
    pieces.share(end - begin, [&](i64 first, i64 last) {
      from.gather_for_device(begin + first, last - first, slot.memory() + first * size);
    });
    GRAFT_DRIVER(cuMemcpyHtoDAsync_v2, address_of(to + begin * size), slot.memory(), (end - begin) * size, stream);
    slot.mark(stream);
  });
}

void StagingRing::download(CUstream stream, const HostView& to, const std::byte* from) {
  if (to.bytes() > slot_bytes) {
    // Threads and slots are shared with other contexts, so none of them should sit behind this queue's work.
    const Card::Current current(card_);
    GRAFT_DRIVER(cuStreamSynchronize, stream);
  }
  const i64 size = to.element_size;
  const Pieces pieces(to);
  pieces.for_each_slot([&](i64 begin, i64 end) {
    const Lease slot(*this);
    slot.wait();
    GRAFT_DRIVER(cuMemcpyDtoHAsync_v2, slot.memory(), address_of(from + begin * size), (end - begin) * size, stream);
    slot.mark(stream);
    slot.wait();
    pieces.share(end - begin,
                 [&](i64 first, i64 last) { to.scatter(begin + first, last - first, slot.memory() + first * size); });
  });
}

}  // namespace graft::gpu
