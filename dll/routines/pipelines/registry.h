#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "backend/context.h"

namespace graft::routines::pipelines {

// The recordings or profiles that are under way. They keep their context alive, so it cannot own them.
template <class T>
class Registry {
 public:
  static Registry& instance() {
    static Registry& registry = *new Registry;
    return registry;
  }

  // Every call asks, and nearly always there is none.
  std::shared_ptr<T> find(const Context& context, u32 thread = 0) {
    if (is_empty_) return nullptr;
    const std::lock_guard lock(mutex_);
    const auto found = entry_of(context, thread);
    return found == entries_.end() ? nullptr : found->value;
  }

  // False if there is one already.
  bool add(std::shared_ptr<T> value, const Context& context, u32 thread = 0) {
    const std::lock_guard lock(mutex_);
    if (entry_of(context, thread) != entries_.end()) return false;
    entries_.push_back({&context, thread, std::move(value)});
    is_empty_ = false;
    return true;
  }

  std::shared_ptr<T> take(const Context& context, u32 thread = 0) {
    const std::lock_guard lock(mutex_);
    return take(entry_of(context, thread));
  }

  // Those of one context, or with null all. Destroying one can wait for a device, so that is done unlocked.
  void drop(const Context* context) {
    const auto take_next = [&] {
      const std::lock_guard lock(mutex_);
      return take(context ? std::ranges::find(entries_, context, &Entry::context) : entries_.begin());
    };
    while (take_next()) {
    }
  }

 private:
  struct Entry {
    const Context* context;
    u32 thread;
    std::shared_ptr<T> value;
  };
  using Place = typename std::vector<Entry>::iterator;

  Place entry_of(const Context& context, u32 thread) {
    return std::ranges::find_if(entries_,
                                [&](const Entry& it) { return it.context == &context && it.thread == thread; });
  }

  std::shared_ptr<T> take(Place place) {
    if (place == entries_.end()) return nullptr;
    std::shared_ptr<T> value = std::move(place->value);
    entries_.erase(place);
    is_empty_ = entries_.empty();
    return value;
  }

  std::mutex mutex_;
  std::vector<Entry> entries_;
  std::atomic<bool> is_empty_ = true;
};

}  // namespace graft::routines::pipelines
