// A mutex and a condition variable that the system wakes directly. MinGW's own go through events and semaphores, which
// can take longer than the work that a thread is woken for.
#pragma once

#include <condition_variable>
#include <mutex>

namespace graft::platform {

#ifdef _WIN32

class Mutex {
 public:
  void lock() noexcept;
  bool try_lock() noexcept;
  void unlock() noexcept;

 private:
  friend class Condition;
  void* state_ = nullptr;
};

class Condition {
 public:
  void wait(std::unique_lock<Mutex>& lock) noexcept;
  void notify_all() noexcept;
  void notify_one() noexcept;

 private:
  void* state_ = nullptr;
};

#else

using Mutex = std::mutex;
using Condition = std::condition_variable;

#endif

}  // namespace graft::platform
