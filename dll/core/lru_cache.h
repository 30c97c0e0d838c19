#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>

#include "core/numbers.h"

namespace graft {

// Keeps the most recently used values, up to a total weight, and always the last. They are shared, so one that is in
// use survives eviction and clear(). Not thread-safe.
template <class Key, class Value>
class LruCache {
 public:
  explicit LruCache(i64 capacity) : capacity_(capacity) {}

  // Null if there is none.
  template <class Lookup>
  std::shared_ptr<Value> find(const Lookup& key) {
    const auto found = entries_.find(key);
    if (found == entries_.end()) return nullptr;
    by_age_.splice(by_age_.end(), by_age_, found->second.age);
    return found->second.value;
  }

  // `make` returns a shared pointer, and may use this cache itself.
  template <class Lookup, class Make, class Weigh>
  std::shared_ptr<Value> get(const Lookup& key, Make&& make, Weigh&& weigh) {
    if (std::shared_ptr<Value> found = find(key)) return found;
    std::shared_ptr<Value> value = make();
    const i64 weight = weigh(*value);
    while (!by_age_.empty() && weight_ + weight > capacity_) drop_oldest();
    std::list<const Key*> newest(1);
    newest.front() = &entries_.emplace(Key(key), Entry{value, weight, newest.begin()}).first->first;
    by_age_.splice(by_age_.end(), newest);
    weight_ += weight;
    return value;
  }

  // Each weighs 1.
  template <class Lookup, class Make>
  std::shared_ptr<Value> get(const Lookup& key, Make&& make) {
    return get(key, make, [](const Value&) { return 1; });
  }

  void clear() {
    by_age_.clear();
    entries_.clear();
    weight_ = 0;
  }

 private:
  struct Entry {
    std::shared_ptr<Value> value;
    i64 weight;
    typename std::list<const Key*>::iterator age;
  };

  void drop_oldest() {
    const auto oldest = entries_.find(*by_age_.front());
    weight_ -= oldest->second.weight;
    by_age_.pop_front();
    entries_.erase(oldest);
  }

  i64 capacity_, weight_ = 0;
  std::map<Key, Entry, std::less<>> entries_;
  std::list<const Key*> by_age_;  // the oldest first
};

}  // namespace graft
