#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <utility>

#include "core/numbers.h"

namespace graft {

class MemoryCache;

// A block of device memory, aligned to 64 bytes at least, that goes back to its cache. Queued work may still be
// using it then: its next user comes later in the same queue.
class Buffer {
 public:
  Buffer() = default;
  Buffer(MemoryCache& cache, std::byte* data, i64 bytes) : cache_(&cache), data_(data), bytes_(bytes) {}
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer();

  std::byte* data() const { return data_; }
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data_);
  }

 private:
  void swap(Buffer& other) noexcept {
    std::swap(cache_, other.cache_);
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
  }

  MemoryCache* cache_ = nullptr;
  std::byte* data_ = nullptr;
  i64 bytes_ = 0;
};

// Where a cache gets its blocks.
class MemorySource {
 public:
  virtual std::byte* acquire(i64 bytes) = 0;  // null when memory has run out
  virtual void give_back(std::byte* block) noexcept = 0;

 protected:
  ~MemorySource() = default;
};

struct MemoryUsage {
  i64 in_use = 0, cached = 0, peak = 0, allocations = 0, budget = 0;
};

// Keeps freed blocks for reuse, so that a repeated frame takes nothing from the driver. Thread-safe.
class MemoryCache {
 public:
  MemoryCache(MemorySource& source, i64 budget) : source_(source), usage_{.budget = budget} {}

  // An empty buffer if the budget or the device cannot give that much.
  Buffer try_allocate(i64 bytes);
  void trim() noexcept;
  void reset_peak();
  void set_budget(i64 bytes);
  MemoryUsage usage() const;

 private:
  friend class Buffer;
  void recycle(std::byte* block, i64 bytes) noexcept;
  void count_use(i64 bytes);

  MemorySource& source_;
  mutable std::mutex mutex_;
  std::multimap<i64, std::byte*> free_blocks_;
  MemoryUsage usage_;
};

}  // namespace graft
