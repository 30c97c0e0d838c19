#include "gpu/staging.h"

#include <utility>

#include "core/parallel.h"
#include "core/scope.h"
#include "gpu/driver.h"
#include "platform/system.h"

namespace graft::gpu {
namespace {

// Pinned memory is scarce on Windows: 64 MiB in all, taken as it is needed, of which one busy queue can hold up half.
constexpr i64 slot_bytes = 2 << 20;
constexpr int most_slots = 32;
constexpr int most_waiting_slots = 16;
constexpr int most_threads = 8;
constexpr i64 share_bytes = 128 << 10;

// Threads that call the driver at once hold each other up. So a short transfer is one thread's, and others
// only share the copying within each slot. A long one gives each thread whole slots.
bool is_long(const HostView& view) { return view.bytes() > 4 * slot_bytes; }

i64 slot_elements(const HostView& view) { return slot_bytes / view.element_size; }

// Calls copy(first, count, offset in the slot) over the elements of the slot that starts at `begin`.
void share_slot(const HostView& view, i64 begin, FunctionRef<void(i64, i64, i64)> copy) {
  parallel_for(
      std::min(slot_elements(view), view.size() - begin),
      (is_long(view) ? slot_bytes : share_bytes) / view.element_size,
      [&](i64 first, i64 end) { copy(begin + first, end - first, first * view.element_size); }, most_threads);
}

i64 bytes_in_slot(const HostView& view, i64 begin) {
  return std::min(slot_bytes, view.bytes() - begin * view.element_size);
}

}  // namespace

// One slot, for one stream. It never waits for another thread or another stream's work: if it would, it makes a slot.
class StagingRing::Lease {
 public:
  Lease(StagingRing& ring, CUstream stream) : ring_(ring), current_(ring.card_), stream_(stream) {
    std::unique_lock lock(ring.mutex_);
    if (const auto found = choose(); found != ring.idle_.end()) {
      slot_.splice(slot_.end(), ring.idle_, found);
      return;
    }
    kept_ = ring.slots_ < most_slots;
    ring.slots_ += kept_ ? 1 : 0;
    lock.unlock();  // Pinning is slow.
    const AtScopeEnd settle([&] {
      lock.lock();
      if (kept_ && slot_.empty()) --ring.slots_;
    });
    slot_.push_back({make_memory(kept_), ring.card_.make_event(false)});
  }

  ~Lease() {
    if (!kept_) {
      started_driver().cuEventSynchronize(event());
      return;
    }
    const std::lock_guard lock(ring_.mutex_);
    ring_.idle_.splice(ring_.idle_.end(), slot_);
  }

  std::byte* memory() const { return slot_.front().memory.get(); }
  void mark() {
    GRAFT_DRIVER(cuEventRecord, event(), stream_);
    slot_.front().stream = stream_;
  }
  void wait() const { GRAFT_DRIVER(cuEventSynchronize, event()); }

 private:
  CUevent event() const { return slot_.front().last_copy.get(); }

  // A slot whose copy is over; or else, if the ring should not grow, the oldest of this stream's own.
  std::list<Slot>::iterator choose() const {
    std::list<Slot>& idle = ring_.idle_;
    for (auto slot = idle.begin(); slot != idle.end(); ++slot) {
      const bool is_oldest_of_stream = std::ranges::find(idle, slot->stream, &Slot::stream) == slot;
      if (is_oldest_of_stream && is_ready(driver().cuEventQuery(slot->last_copy.get()), "cuEventQuery")) return slot;
    }
    const bool can_grow =
        ring_.slots_ < most_slots && std::ranges::count(idle, stream_, &Slot::stream) < most_waiting_slots;
    return can_grow ? idle.end() : std::ranges::find(idle, stream_, &Slot::stream);
  }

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
  CUstream stream_;
  std::list<Slot> slot_;
  bool kept_ = true;
};

void StagingRing::upload(CUstream stream, std::byte* to, const HostView& from) {
  // Streaming pays while the ring is small enough to stay in the caches of other cores.
  const Stores stores = is_long(from) ? Stores::cached : Stores::streamed;
  const auto send_slot = [&](i64 begin, i64 /*end*/) {
    Lease slot(*this, stream);
    slot.wait();
    share_slot(from, begin,
               [&](i64 first, i64 count, i64 offset) { from.gather(first, count, slot.memory() + offset, stores); });
    GRAFT_DRIVER(cuMemcpyHtoDAsync_v2, address_of(to + begin * from.element_size), slot.memory(),
                 bytes_in_slot(from, begin), stream);
    slot.mark();
  };
  parallel_for(from.size(), slot_elements(from), send_slot, is_long(from) ? most_threads : 1);
}

void StagingRing::download(CUstream stream, Queue& queue, const HostView& to, const std::byte* from) {
  const bool is_one_copy = to.bytes() <= slot_bytes;
  if (!is_one_copy) {
    // Threads and slots are shared with other contexts, so none of them should sit behind this queue's work.
    const Queue::Pause pause(queue);
    const Card::Current current(card_);
    GRAFT_DRIVER(cuStreamSynchronize, stream);
  }
  const i64 step = slot_elements(to);
  const auto fetch_slots = [&](i64 begin, i64 end) {
    std::list<Lease> slots;
    for (i64 first = begin; first < end; first += step) {
      Lease& slot = slots.emplace_back(*this, stream);
      GRAFT_DRIVER(cuMemcpyDtoHAsync_v2, slot.memory(), address_of(from + first * to.element_size),
                   bytes_in_slot(to, first), stream);
      slot.mark();
    }
    std::optional<Queue::Pause> pause;
    if (is_one_copy) pause.emplace(queue);
    if (!is_long(to)) expect_parallel_for(static_cast<int>(std::min<i64>(to.bytes() / share_bytes, most_threads)));
    for (const Lease& slot : slots) {
      slot.wait();
      share_slot(to, std::exchange(begin, begin + step),
                 [&](i64 first, i64 count, i64 offset) { to.scatter(first, count, slot.memory() + offset); });
    }
  };
  parallel_for(to.size(), is_long(to) ? step : to.size(), fetch_slots, most_threads);
}

void StagingRing::free_slots(CUstream stream) noexcept {
  const Card::Current current(card_, std::nothrow);
  std::list<Slot> freed;  // after the lock is let go
  const std::lock_guard lock(mutex_);
  for (auto next = idle_.begin(); next != idle_.end();) {
    const auto slot = next++;
    if (slot->stream == stream && started_driver().cuEventQuery(slot->last_copy.get()) == CUDA_SUCCESS)
      freed.splice(freed.end(), idle_, slot);
  }
  slots_ -= static_cast<int>(freed.size());
}

}  // namespace graft::gpu
