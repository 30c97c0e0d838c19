// What both back ends implement. They trust their arguments: the routines above have checked them.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "backend/memory.h"
#include "backend/queue.h"
#include "backend/tape.h"
#include "backend/workspace.h"
#include "core/generated/contexts.h"
#include "core/host_view.h"
#include "core/scope.h"
#include "core/task.h"

namespace graft {

class Context;
class KernelLoader;

// The base of each family's interface. Its methods run in a turn of the queue, so its plans need no lock of their
// own; on a GPU they must queue work and return, never wait.
class Family {
 public:
  virtual ~Family() = default;

  // Drops plans and scratch space. Any allocation may call this, so hold what is in use by a shared pointer.
  virtual void trim() {}
};

// A point in a context's queue.
class Fence {
 public:
  explicit Fence(std::shared_ptr<Context> context) : context_(std::move(context)) {}
  virtual ~Fence() = default;
  Context& context() const { return *context_; }

  virtual bool passed() const = 0;
  virtual void wait() const = 0;
  virtual f64 milliseconds_since(const Fence& start) const = 0;  // both have passed

 private:
  std::shared_ptr<Context> context_;
};

// One device, one ordered queue and one memory cache.
class Context : public std::enable_shared_from_this<Context>, protected MemorySource {
 public:
  virtual ~Context() = default;

  Device device() const { return device_; }
  bool is_gpu() const { return device_ != Device::cpu; }

  Queue& queue() const { return queue_; }

  // `context.use<Fft>()->transform(...)` holds the queue's turn to the end of the statement.
  template <class Interface>
  auto use() {
    struct Locked {
      std::unique_lock<Queue> turn;
      Interface* family;
      Interface* operator->() const { return family; }
    };
    for (const auto& family : families_) {
      if (auto* found = dynamic_cast<Interface*>(family.get())) return Locked{begin_work(), found};
    }
    throw std::bad_cast();
  }

  // A plan or a kernel from a family's LruCache. Making one is no part of a pipeline, and is never skipped by a cancel.
  // A pipeline that uses one holds it, so the family's trim() must call drop_unused().
  template <class Cache, class Key, class Make, class... Weigh>
  auto cached(Cache& cache, const Key& key, Make make, Weigh... weigh) {
    const auto make_apart = [&] {
      const Workspace::Use outside(nullptr);
      const AtScopeEnd restore([this, was = std::exchange(is_making_plan_, true)] { is_making_plan_ = was; });
      return make();
    };
    auto plan = cache.get(key, make_apart, weigh...);
    if (Workspace* workspace = Workspace::in_use(*this)) workspace->keep(plan);
    return plan;
  }

  // If memory is short, trims, then trims the device's other contexts, before it fails.
  Buffer allocate(i64 bytes, Need need = Need::required);
  void trim();
  MemoryCache& memory() { return memory_; }

  // Between the caller's memory and packed device memory, in the queue's order. Only a download waits for the device.
  void upload(std::byte* to, const HostView& from);
  void download(const HostView& to, const std::byte* from);

  // Queues a copy. Either end may be a host array, or belong to another context of the same back end.
  void copy_bytes(std::byte* to, const std::byte* from, i64 bytes);

  virtual std::shared_ptr<Fence> fence() = 0;    // never waits for a turn
  virtual void queue_after(Context& other) = 0;  // of any back end: later work waits for what that has queued so far
  virtual void wait() = 0;

  // These two never wait for a turn.
  void cancel();
  virtual f64 progress() = 0;

  // After a wait on the user's behalf: fails, once, if queued work has been cancelled.
  void report_cancel();

  // Null on the CPU, where a step is simply called again.
  virtual std::unique_ptr<Tape> make_tape() { return nullptr; }

  // How often the back end has been given work, as seen in a turn.
  i64 jobs() const { return jobs_; }

  // Memory for background copies, pinned where possible: new, or the caller's for as long as the result lives.
  virtual std::shared_ptr<std::byte> allocate_host(i64 bytes);
  virtual std::shared_ptr<void> pin(std::byte* /*memory*/, i64 /*bytes*/) { return nullptr; }

  // Fails unless kernels can reach these bytes, as far as the device can tell.
  virtual void check_reachable(const std::byte* /*memory*/, i64 /*bytes*/) {}

  // Only a GPU has these.
  virtual void* stream();
  virtual KernelLoader& kernel_loader();

  std::string fallback_reason;
  std::atomic<f64> launch_seconds = 0.05;
  std::atomic<i64> compilations = 0;
  std::atomic<i64> launches = 0;
  std::atomic<i64> submissions = 0;
  std::atomic<i64> bytes_copied = 0;
  std::atomic<i64> waits = 0;
  Controls controls;

 protected:
  Context(Device device, std::shared_ptr<DeviceMemory> memory) : device_(device), memory_(*this, std::move(memory)) {}

  void add(std::unique_ptr<Family> family) { families_.push_back(std::move(family)); }

  // A back end's constructor ends with the first. Its destructor calls the second while it can still take memory back.
  void share_device() { memory_.join_device(); }
  void release_resources() noexcept;

  // In a turn.
  virtual void send(std::byte* to, const HostView& from) = 0;
  virtual void fetch(const HostView& to, const std::byte* from) = 0;
  virtual void move_bytes(std::byte* to, const std::byte* from, i64 bytes) = 0;
  bool is_making_plan() const { return is_making_plan_; }

  // Work that calls have left behind them, and how the cancel of that number is rid of it.
  virtual bool has_queued_work() { return false; }
  virtual void skip_queued_work(u64 /*cancel*/) {}

 private:
  void give_way() override;
  std::unique_lock<Queue> begin_work();

  Device device_;
  MemoryCache memory_;
  mutable Queue queue_;
  std::vector<std::unique_ptr<Family>> families_;
  i64 jobs_ = 0;
  bool is_making_plan_ = false;
  std::atomic<u64> last_skipping_cancel_ = 0;
};

}  // namespace graft
