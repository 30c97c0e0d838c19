#include "core/parallel.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "platform/processor.h"

namespace graft {
namespace {

struct Job {
  i64 count, grain;
  FunctionRef<void(i64, i64)> body;
  int workers_wanted;
  int workers_busy = 0;
  std::atomic<i64> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure = nullptr;

  void work() noexcept {
    try {
      for (i64 begin = 0; !failed && (begin = next.fetch_add(grain)) < count;)
        body(begin, std::min(count, begin + grain));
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
    std::unique_lock lock(mutex_);
    hire(job.workers_wanted);
    jobs_.push_back(&job);
    for (int worker = 0; worker < job.workers_wanted; ++worker) job_posted_.notify_one();
    lock.unlock();
    job.work();
    lock.lock();
    std::erase(jobs_, &job);
    worker_done_.wait(lock, [&] { return job.workers_busy == 0; });
  }

 private:
  void hire(int wanted) noexcept {
    try {
      for (; workers_ < wanted; ++workers_) std::thread([this] { serve(); }).detach();
    } catch (const std::exception&) {  // Fewer threads do the same work.
    }
  }

  [[noreturn]] void serve() {
    const platform::DefaultFloatState float_state;
    std::unique_lock lock(mutex_);
    for (;;) {
      job_posted_.wait(lock, [&] { return !jobs_.empty(); });
      Job& job = *jobs_.front();
      ++job.workers_busy;
      if (--job.workers_wanted == 0) jobs_.erase(jobs_.begin());
      lock.unlock();
      job.work();
      lock.lock();
      if (--job.workers_busy == 0) worker_done_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable job_posted_, worker_done_;
  std::vector<Job*> jobs_;
  int workers_ = 0;
};

}  // namespace

int thread_count() {
  static const int count = std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, 64);
  return count;
}

void parallel_for(i64 count, i64 grain, FunctionRef<void(i64, i64)> body, int most_threads) {
  grain = std::max<i64>(grain, 1);
  const auto threads = static_cast<int>(std::min<i64>({ceil_div(count, grain), thread_count(), most_threads}));
  Job job{count, grain, body, threads - 1};
  if (threads > 1) {
    static Pool& pool = *new Pool;
    pool.run(job);
  } else {
    job.work();
  }
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace graft
