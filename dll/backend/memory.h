#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "core/numbers.h"

namespace graft {

class BlockOwner {
 public:
  virtual void recycle(std::byte* block, i64 bytes) noexcept = 0;

 protected:
  ~BlockOwner() = default;
};

// Memory that would only make the work faster is not worth trimming for, and its lack is no failure.
enum class Need { required, optional };

// A block of device memory, aligned to 64 bytes at least, that goes back to its owner. Queued work may still be
// using it then: its next user comes later in the same queue.
class Buffer {
 public:
  Buffer() = default;
  Buffer(BlockOwner& owner, std::byte* data, i64 bytes) : owner_(&owner), data_(data), bytes_(bytes) {}
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer();

  std::byte* data() const { return data_; }
  i64 bytes() const { return bytes_; }  // of the block, which may be more than was asked for
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data_);
  }

 private:
  void swap(Buffer& other) noexcept {
    std::swap(owner_, other.owner_);
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
  }

  BlockOwner* owner_ = nullptr;
  std::byte* data_ = nullptr;
  i64 bytes_ = 0;
};

// Where a cache gets its blocks.
class MemorySource {
 public:
  virtual std::byte* acquire(i64 bytes) = 0;  // null when memory has run out
  virtual void give_back(std::byte* block) noexcept = 0;
  virtual void give_way() = 0;  // frees what can be spared, for another context of the device

 protected:
  ~MemorySource() = default;
};

struct MemoryUsage {
  i64 in_use = 0, cached = 0, peak = 0, allocations = 0, budget = 0;
};

// What all the contexts on one device have taken from it. Their default budget is one for them all.
class DeviceMemory {
 public:
  explicit DeviceMemory(i64 size) : budget_(size / 10 * 9) {}

 private:
  friend class MemoryCache;

  const i64 budget_;
  std::atomic<i64> taken_ = 0;
  std::mutex mutex_;
  std::vector<MemorySource*> sources_;
};

// Keeps freed blocks for reuse, so that a repeated frame takes nothing from the driver. Thread-safe.
class MemoryCache final : private BlockOwner {
 public:
  MemoryCache(MemorySource& source, std::shared_ptr<DeviceMemory> device)
      : source_(source), device_(std::move(device)), usage_{.budget = device_->budget_} {}

  // An empty buffer if the budget or the device cannot give that much.
  Buffer try_allocate(i64 bytes);
  void trim() noexcept;
  void reset_peak();
  void set_budget(i64 bytes);
  MemoryUsage usage() const;

  // Between these two, other contexts may ask the source to give way.
  void join_device();
  void leave_device() noexcept;
  void trim_other_contexts();
  i64 bytes_of_other_contexts() const;

 private:
  void recycle(std::byte* block, i64 bytes) noexcept override;
  std::byte* acquire(i64 bytes);
  void give_back(std::byte* block, i64 bytes) noexcept;

  MemorySource& source_;
  std::shared_ptr<DeviceMemory> device_;
  std::atomic<bool> has_own_budget_ = false;
  mutable std::mutex mutex_;
  std::multimap<i64, std::byte*> free_blocks_;
  MemoryUsage usage_;
  i64 reserved_ = 0;  // for blocks that are being acquired
};

}  // namespace graft
