#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>

#include "core/numbers.h"

namespace graft {

// Keeps the most recently used values, up to a total weight, and always the last. They are shared, and one that
// somebody else holds is not evicted. Not thread-safe.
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
    for (auto left = by_age_.size(); left > 0 && weight_ + weight > capacity_; --left) {
      const auto oldest = entries_.find(*by_age_.front());
      if (oldest->second.value.use_count() == 1) {
        drop(oldest);
      } else {
        by_age_.splice(by_age_.end(), by_age_, by_age_.begin());
      }
    }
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

  // Keeps only the values that somebody else holds too, and would otherwise be made a second time.
  void drop_unused() {
    for (auto entry = entries_.begin(); entry != entries_.end();)
      entry = entry->second.value.use_count() == 1 ? drop(entry) : std::next(entry);
  }

 private:
  struct Entry {
    std::shared_ptr<Value> value;
    i64 weight;
    typename std::list<const Key*>::iterator age;
  };

  using Entries = std::map<Key, Entry, std::less<>>;

  typename Entries::iterator drop(typename Entries::iterator entry) {
    weight_ -= entry->second.weight;
    by_age_.erase(entry->second.age);
    return entries_.erase(entry);
  }

  i64 capacity_, weight_ = 0;
  Entries entries_;
  std::list<const Key*> by_age_;  // the oldest first
};

}  // namespace graft
