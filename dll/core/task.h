// The call that a thread is working for, and what other threads may do to it.
#pragma once

#include <atomic>

#include "core/numbers.h"

namespace graft {

// The number of the host's thread on whose behalf this one runs. No two threads of a process ever have the same.
u32 calling_thread() noexcept;

class OnBehalfOf {
 public:
  explicit OnBehalfOf(u32 thread) noexcept;
  ~OnBehalfOf();
  OnBehalfOf(const OnBehalfOf&) = delete;
  OnBehalfOf& operator=(const OnBehalfOf&) = delete;

 private:
  u32 before_;
};

// Shared by all the calls on one context.
struct Controls {
  static constexpr int all_threads = 64;

  std::atomic<int> most_threads = all_threads;
  std::atomic<u64> cancels = 0;
  std::atomic<u64> reported_cancels = 0;

  // The loop under way has done so many of its items, and makes up this stretch of its call.
  std::atomic<i64> done = 0, items = 1;
  std::atomic<f64> share_before = 0, own_share = 1;

  void begin_stretch(f64 before, f64 own) {
    done = 0;
    share_before = before;
    own_share = own;
  }
};

class Task {
 public:
  explicit Task(Controls& controls) noexcept;
  ~Task();
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;

  // Null outside a call.
  static const Task* current() noexcept;
  static const Task* exchange_current(const Task* task) noexcept;

  Controls& controls() const { return controls_; }
  int most_threads() const { return most_threads_; }

  // Fails if the context was cancelled after this thread's call began.
  static void check_not_cancelled();

 private:
  Controls& controls_;
  u64 cancels_;
  int most_threads_;
  const Task* outer_;
};

[[noreturn]] void fail_cancelled();

}  // namespace graft
