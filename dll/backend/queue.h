// The one owner of a context's work.
//
// - A call takes a turn, from when its arguments are checked until it returns, so the work of two calls never mixes.
//   routines::Call takes it, and is also where a recording and a profile see the call.
// - A launch is one bounded piece of that work: a kernel from gpu::Device::launch, or a parallel_for on the CPU.
// - The call's Handles keep its arrays alive during the turn. Work that a GPU has yet to do needs no more than that:
//   a freed Buffer is reused only later in the same queue, and whatever leaves the context waits for the device first.
#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>

#include "platform/threads.h"

namespace graft {

class Queue {
 public:
  using Time = std::chrono::steady_clock::time_point;

  // Turns nest. A thread takes the turns of two queues together, with std::scoped_lock, or a CPU's before a GPU's.
  using Turn = std::lock_guard<Queue>;
  void lock();
  bool try_lock();
  void unlock() noexcept;

  // Lets other calls in, while the one whose turn it is waits for a GPU.
  class Pause {
   public:
    explicit Pause(Queue& queue);
    ~Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;

   private:
    Queue& queue_;
    int depth_;
  };

  // When the present turn ends; now, if there is none. Only wait_for() waits for that.
  using Mark = std::shared_ptr<const std::optional<Time>>;
  Mark mark();
  bool has_passed(const Mark& mark);
  Time wait_for(const Mark& mark);
  bool is_taken();

 private:
  void enter() noexcept;

  std::recursive_mutex turn_;
  int depth_ = 0;

  platform::Mutex mutex_;  // for what follows
  bool is_taken_ = false;
  std::shared_ptr<std::optional<Time>> end_;
  platform::Condition ended_;
};

}  // namespace graft
