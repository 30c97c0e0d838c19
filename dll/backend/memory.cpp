#include "backend/memory.h"

#include <algorithm>
#include <bit>

namespace graft {
namespace {

// Sixteen sizes to each doubling, so that sizes which vary a little share blocks.
i64 block_size(i64 bytes) {
  return round_up(bytes, std::max<i64>(512, static_cast<i64>(std::bit_floor(static_cast<u64>(bytes))) / 16));
}

}  // namespace

Buffer::~Buffer() {
  if (data_) cache_->recycle(data_, bytes_);
}

Buffer MemoryCache::try_allocate(i64 bytes) {
  bytes = block_size(bytes);
  std::unique_lock lock(mutex_);
  if (const auto fit = free_blocks_.lower_bound(bytes); fit != free_blocks_.end() && fit->first < bytes + bytes / 2) {
    const auto [size, block] = *fit;
    free_blocks_.erase(fit);
    usage_.cached -= size;
    count_use(size);
    return {*this, block, size};
  }
  if (usage_.in_use + bytes > usage_.budget) return {};
  const bool hoarding = usage_.cached > std::max(2 * usage_.peak, usage_.budget / 8);
  const bool must_trim = hoarding || usage_.in_use + usage_.cached + bytes > usage_.budget;
  lock.unlock();  // The driver may block.
  if (must_trim) trim();
  std::byte* block = source_.acquire(bytes);
  if (!block) return {};
  lock.lock();
  ++usage_.allocations;
  count_use(bytes);
  return {*this, block, bytes};
}

void MemoryCache::count_use(i64 bytes) {
  usage_.in_use += bytes;
  usage_.peak = std::max(usage_.peak, usage_.in_use);
}

void MemoryCache::recycle(std::byte* block, i64 bytes) noexcept {
  try {
    const std::lock_guard lock(mutex_);
    usage_.in_use -= bytes;
    // In front of its equals, so that the block most likely to be in the device's cache goes out first.
    free_blocks_.emplace_hint(free_blocks_.lower_bound(bytes), bytes, block);
    usage_.cached += bytes;
  } catch (const std::bad_alloc&) {
    source_.give_back(block);
  }
}

void MemoryCache::trim() noexcept {
  std::unique_lock lock(mutex_);
  const auto blocks = std::exchange(free_blocks_, {});
  usage_.cached = 0;
  lock.unlock();
  for (const auto& [bytes, block] : blocks) source_.give_back(block);
}

void MemoryCache::reset_peak() {
  const std::lock_guard lock(mutex_);
  usage_.peak = usage_.in_use;
}

void MemoryCache::set_budget(i64 bytes) {
  std::unique_lock lock(mutex_);
  usage_.budget = bytes;
  const bool over = usage_.in_use + usage_.cached > bytes;
  lock.unlock();
  if (over) trim();
}

MemoryUsage MemoryCache::usage() const {
  const std::lock_guard lock(mutex_);
  return usage_;
}

}  // namespace graft
