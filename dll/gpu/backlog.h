// The work that a GPU has yet to do: how much of it is done, and how to be rid of it.
//
// A launch cannot be taken back, so every kernel begins by reading a latch in device memory, and ends if that is set.
// Only the stream itself sets the latch, at the marks between launches, by copying a word of the host's. So all the
// threads of a launch read the same, and cancelling is one store.
#pragma once

#include <atomic>
#include <deque>
#include <optional>

#include "gpu/card.h"

namespace graft::gpu {

class Backlog {
 public:
  Backlog(const Card& card, CUstream_st* stream, const std::atomic<u64>& cancels)
      : card_(card), stream_(stream), cancels_(cancels) {}
  ~Backlog();
  Backlog(const Backlog&) = delete;
  Backlog& operator=(const Backlog&) = delete;

  // These are for the queue's turn. `never_set` serves as the latch of work that must not be skipped.
  const u32* latch();
  const u32* never_set() { return latch() + 1; }
  void before_launch(f64 seconds_between_marks);
  void add(f64 seconds) { unmarked_seconds_ += seconds; }

  void note_wait() { unmarked_seconds_ = 0; }

  bool is_empty() const;
  void skip(u64 cancel);
  f64 finished_share();

 private:
  struct Mark {
    Event event;
    f64 seconds;  // by estimate, of all the work before it
  };

  void mark(u64 cancels);
  void drop_passed_marks();

  const Card& card_;
  CUstream_st* stream_;
  const std::atomic<u64>& cancels_;
  u32* latch_ = nullptr;
  std::atomic<f64> unmarked_seconds_ = 0;
  std::optional<u64> opened_after_;  // so many cancels

  std::mutex mutex_;         // for what follows
  u32* requests_ = nullptr;  // a pinned ring, with a word for the work before each cancel
  std::deque<Mark> marks_;
  f64 marked_seconds_ = 0, finished_seconds_ = 0;
};

}  // namespace graft::gpu
