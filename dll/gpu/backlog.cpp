#include "gpu/backlog.h"

#include "core/task.h"
#include "gpu/driver.h"

namespace graft::gpu {
namespace {

constexpr int request_words = 1024;

}  // namespace

Backlog::~Backlog() {
  if (requests_) card_.free_pinned(reinterpret_cast<std::byte*>(requests_));
  const Card::Current current(card_, std::nothrow);
  if (latch_) started_driver().cuMemFree_v2(reinterpret_cast<CUdeviceptr>(latch_));
}

const u32* Backlog::latch() {
  if (latch_) return latch_;
  const Card::Current current(card_);
  CUdeviceptr words = 0;
  GRAFT_DRIVER(cuMemAlloc_v2, &words, 2 * sizeof(u32));
  return latch_ = reinterpret_cast<u32*>(words);
}

// A call from before the cancel must not open the latch: its next kernel would read what a skipped one never wrote.
void Backlog::before_launch(f64 seconds_between_marks) {
  const auto words = reinterpret_cast<CUdeviceptr>(latch());
  const u64 cancels = cancels_;
  Task::check_not_cancelled();
  if (opened_after_ != cancels) GRAFT_DRIVER(cuMemsetD8Async, words, 0, 2 * sizeof(u32), stream_);
  opened_after_ = cancels;
  if (unmarked_seconds_ < seconds_between_marks) return;
  mark(cancels);
  Task::check_not_cancelled();
}

// The driver may block while it queues, so the lock is not held for that.
void Backlog::mark(u64 cancels) {
  auto* const ring = requests_ ? requests_ : reinterpret_cast<u32*>(card_.allocate_pinned(request_words * sizeof(u32)));
  const u64 request = cancels % request_words;
  std::unique_lock lock(mutex_);
  requests_ = ring;
  if (ring && cancels == cancels_) ring[request] = 0;
  drop_passed_marks();
  if (marks_.empty()) marked_seconds_ = finished_seconds_ = 0;
  lock.unlock();
  if (ring)
    GRAFT_DRIVER(cuMemcpyHtoDAsync_v2, reinterpret_cast<CUdeviceptr>(latch_), ring + request, sizeof(u32), stream_);
  Event event = card_.make_event(false);
  GRAFT_DRIVER(cuEventRecord, event.get(), stream_);
  lock.lock();
  marked_seconds_ += unmarked_seconds_.exchange(0);
  marks_.push_back({std::move(event), marked_seconds_});
}

void Backlog::drop_passed_marks() {
  for (; !marks_.empty() && is_ready(driver().cuEventQuery(marks_.front().event.get()), "cuEventQuery");
       marks_.pop_front()) {
    finished_seconds_ = marks_.front().seconds;
  }
}

bool Backlog::is_empty() const {
  const Card::Current current(card_);
  return is_ready(driver().cuStreamQuery(stream_), "cuStreamQuery");
}

void Backlog::skip(u64 cancel) {
  const std::lock_guard lock(mutex_);
  if (!requests_) return;
  requests_[(cancel - 1) % request_words] = 1;
}

f64 Backlog::finished_share() {
  if (is_empty()) return 1;
  const Card::Current current(card_);
  const std::lock_guard lock(mutex_);
  drop_passed_marks();
  const f64 queued = marked_seconds_ + unmarked_seconds_;
  return queued > 0 ? std::min(finished_seconds_ / queued, 0.999) : 0;
}

}  // namespace graft::gpu
