#include "backend/memory.h"

#include <algorithm>
#include <bit>

#include "core/scope.h"

namespace graft {
namespace {

// Sixteen sizes to each doubling, so that sizes which vary a little share blocks.
i64 block_size(i64 bytes) {
  return round_up(bytes, std::max<i64>(512, static_cast<i64>(std::bit_floor(static_cast<u64>(bytes))) / 16));
}

}  // namespace

Buffer::~Buffer() {
  if (data_) owner_->recycle(data_, bytes_);
}

Buffer MemoryCache::try_allocate(i64 bytes) {
  bytes = block_size(bytes);
  std::unique_lock lock(mutex_);
  if (const auto fit = free_blocks_.lower_bound(bytes); fit != free_blocks_.end() && fit->first < bytes + bytes / 2) {
    const auto [size, block] = *fit;
    free_blocks_.erase(fit);
    usage_.cached -= size;
    usage_.in_use += size;
    usage_.peak = std::max(usage_.peak, usage_.in_use);
    return {*this, block, size};
  }
  if (usage_.in_use + reserved_ + bytes > usage_.budget) return {};
  reserved_ += bytes;
  const bool hoarding = usage_.cached > std::max(2 * usage_.peak, usage_.budget / 8);
  const bool must_trim = hoarding || usage_.in_use + reserved_ + usage_.cached > usage_.budget;
  lock.unlock();  // The driver may block.
  std::byte* block = nullptr;
  {
    const AtScopeEnd settle([&] {
      lock.lock();
      reserved_ -= bytes;
    });
    if (must_trim) trim();
    block = acquire(bytes);
  }
  if (!block) return {};
  ++usage_.allocations;
  usage_.in_use += bytes;
  usage_.peak = std::max(usage_.peak, usage_.in_use);
  return {*this, block, bytes};
}

std::byte* MemoryCache::acquire(i64 bytes) {
  i64 taken = device_->taken_;
  do {
    if (!has_own_budget_ && taken + bytes > device_->budget_) return nullptr;
  } while (!device_->taken_.compare_exchange_weak(taken, taken + bytes));
  std::byte* block = nullptr;
  const AtScopeEnd settle([&] { device_->taken_ -= block ? 0 : bytes; });
  block = source_.acquire(bytes);
  return block;
}

void MemoryCache::give_back(std::byte* block, i64 bytes) noexcept {
  source_.give_back(block);
  device_->taken_ -= bytes;
}

void MemoryCache::recycle(std::byte* block, i64 bytes) noexcept {
  try {
    const std::lock_guard lock(mutex_);
    usage_.in_use -= bytes;
    // In front of its equals, so that the block most likely to be in the device's cache goes out first.
    free_blocks_.emplace_hint(free_blocks_.lower_bound(bytes), bytes, block);
    usage_.cached += bytes;
  } catch (const std::bad_alloc&) {
    give_back(block, bytes);
  }
}

void MemoryCache::trim() noexcept {
  std::unique_lock lock(mutex_);
  const auto blocks = std::exchange(free_blocks_, {});
  usage_.cached = 0;
  lock.unlock();
  for (const auto& [bytes, block] : blocks) give_back(block, bytes);
}

void MemoryCache::reset_peak() {
  const std::lock_guard lock(mutex_);
  usage_.peak = usage_.in_use;
}

void MemoryCache::set_budget(i64 bytes) {
  std::unique_lock lock(mutex_);
  usage_.budget = bytes;
  has_own_budget_ = true;
  const bool over = usage_.in_use + usage_.cached > bytes;
  lock.unlock();
  if (over) trim();
}

MemoryUsage MemoryCache::usage() const {
  const std::lock_guard lock(mutex_);
  return usage_;
}

void MemoryCache::join_device() {
  const std::lock_guard lock(device_->mutex_);
  device_->sources_.push_back(&source_);
}

void MemoryCache::leave_device() noexcept {
  const std::lock_guard lock(device_->mutex_);
  std::erase(device_->sources_, &source_);
}

void MemoryCache::trim_other_contexts() {
  const std::lock_guard lock(device_->mutex_);
  for (MemorySource* source : device_->sources_) {
    if (source != &source_) source->give_way();
  }
}

i64 MemoryCache::bytes_of_other_contexts() const {
  const MemoryUsage own = usage();
  return device_->taken_ - own.in_use - own.cached;
}

}  // namespace graft
