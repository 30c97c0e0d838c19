#include "core/parallel.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <optional>
#include <thread>
#include <vector>

#include "core/scope.h"
#include "core/task.h"
#include "platform/processor.h"
#include "platform/system.h"
#include "platform/threads.h"

namespace graft {
namespace {

thread_local bool is_in_loop;

int all_threads() {
  static const int count = [] {
    const int allowed = platform::allowed_processors();
    return std::clamp(allowed > 0 ? allowed : static_cast<int>(std::thread::hardware_concurrency()), 1, 64);
  }();
  return count;
}

struct Job {
  i64 count, grain;
  FunctionRef<void(i64, i64)> body;
  int workers_wanted;
  const Task* task;
  std::atomic<i64>* done;  // null inside another loop
  std::atomic<int> workers_busy = 0;
  std::atomic<i64> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure = nullptr;

  void work() noexcept {
    const AtScopeEnd restore([outer = Task::exchange_current(task), was_in_loop = is_in_loop] {
      Task::exchange_current(outer);
      is_in_loop = was_in_loop;
    });
    is_in_loop |= count > grain;
    try {
      for (i64 begin = 0; !failed && (begin = next.fetch_add(grain)) < count;) {
        Task::check_not_cancelled();
        body(begin, std::min(count, begin + grain));
        if (done) *done += std::min(grain, count - begin);
      }
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }
};

// Workers are never joined, since a host may free its last handle under the loader lock. A caller works on its own
// job and waits only for workers that have begun on it, so it finishes even if none ever comes.
class Pool {
 public:
  void run(Job& job) {
    std::unique_lock lock(mutex_, std::defer_lock);
    acquire(lock);
    hire(job.workers_wanted);
    jobs_.push_back(&job);
    const int vacancies = vacancies_ += job.workers_wanted;
    lock.unlock();
    rouse(vacancies);
    job.work();
    acquire(lock);
    std::erase(jobs_, &job);
    vacancies_ -= job.workers_wanted;
    lock.unlock();
    const auto finished = [&] { return job.workers_busy == 0; };
    if (spin_until(finished)) return;
    lock.lock();
    while (!finished()) worker_done_.wait(lock);
  }

  void rouse(int workers) {
    if (workers <= watchers_) return;
    if (workers >= workers_) return job_posted_.notify_all();
    for (int missing = workers - watchers_; missing > 0; --missing) job_posted_.notify_one();
  }

 private:
  static void acquire(std::unique_lock<platform::Mutex>& lock) {
    if (!spin_until([&] { return lock.try_lock(); })) lock.lock();
  }

  void hire(int wanted) noexcept {
    try {
      for (; workers_ < wanted; ++workers_) std::thread([this] { serve(); }).detach();
    } catch (const std::exception&) {  // Fewer threads do the same work.
    }
  }

  [[noreturn]] void serve() {
    const platform::DefaultFloatState float_state;
    std::unique_lock lock(mutex_, std::defer_lock);
    for (;;) {
      ++watchers_;
      if (!spin_until([&] { return vacancies_ > 0 && lock.try_lock(); })) lock.lock();
      --watchers_;
      if (jobs_.empty()) job_posted_.wait(lock);
      if (jobs_.empty()) {
        lock.unlock();
        continue;
      }
      Job& job = *jobs_.front();
      ++job.workers_busy;
      if (--job.workers_wanted == 0) jobs_.erase(jobs_.begin());
      --vacancies_;
      lock.unlock();
      job.work();
      acquire(lock);
      if (--job.workers_busy == 0) worker_done_.notify_all();
      lock.unlock();
    }
  }

  platform::Mutex mutex_;
  platform::Condition job_posted_, worker_done_;
  std::vector<Job*> jobs_;
  std::atomic<int> workers_ = 0;
  std::atomic<int> vacancies_ = 0;  // the workers that the jobs still want
  std::atomic<int> watchers_ = 0;   // idle workers that are still awake
};

Pool& pool() {
  static Pool& pool = *new Pool;
  return pool;
}

}  // namespace

bool spin_until(FunctionRef<bool()> condition, int microseconds) {
  using Clock = std::chrono::steady_clock;
  const auto patience = std::chrono::microseconds(all_threads() > 1 ? microseconds : 0);
  std::optional<Clock::time_point> start;
  do {
    for (int spin = 0; spin < 100; ++spin) {
      if (condition()) return true;
      platform::relax();
    }
    if (!start) start = Clock::now();
  } while (Clock::now() - *start < patience);
  return false;
}

void expect_parallel_for(int threads) { pool().rouse(std::min(threads, thread_count()) - 1); }

int thread_count() {
  const Task* task = Task::current();
  if (!task || task->most_threads() >= all_threads()) return all_threads();
  return is_in_loop ? 1 : task->most_threads();
}

void parallel_for(i64 count, i64 grain, FunctionRef<void(i64, i64)> body, int most_threads) {
  grain = std::max<i64>(grain, 1);
  const auto threads = static_cast<int>(std::min<i64>({ceil_div(count, grain), thread_count(), most_threads}));
  const Task* task = Task::current();
  const bool shows_progress = task && !is_in_loop && count > grain;
  if (shows_progress) {
    task->controls().done = 0;
    task->controls().items = count;
  }
  Job job{count, grain, body, threads - 1, task, shows_progress ? &task->controls().done : nullptr};
  threads > 1 ? pool().run(job) : job.work();
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace graft
