#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>

#include "core/numbers.h"

namespace graft {

// Keeps the most recently used values. They are shared, so one that is in use survives eviction and clear().
// Not thread-safe.
template <class Key, class Value>
class LruCache {
 public:
  explicit LruCache(std::size_t capacity) : capacity_(capacity) {}

  // `make` returns a shared pointer, and may use this cache itself.
  template <class Lookup, class Make>
  std::shared_ptr<Value> get(const Lookup& key, Make&& make) {
    auto found = entries_.find(key);
    if (found == entries_.end()) {
      std::shared_ptr<Value> value = make();
      if (entries_.size() >= capacity_) {
        entries_.erase(std::ranges::min_element(entries_, {}, [](const auto& entry) { return entry.second.last_use; }));
      }
      found = entries_.emplace(Key(key), Entry{std::move(value), 0}).first;
    }
    found->second.last_use = ++clock_;
    return found->second.value;
  }

  void clear() { entries_.clear(); }

 private:
  struct Entry {
    std::shared_ptr<Value> value;
    u64 last_use;
  };

  std::size_t capacity_;
  std::map<Key, Entry, std::less<>> entries_;
  u64 clock_ = 0;
};

}  // namespace graft
