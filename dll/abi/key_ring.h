#pragma once

#include <deque>
#include <set>
#include <utility>

#include "keys.h"

namespace graft::abi {

// Hands keys out in turn. A line that runs for months uses them all, and starts again.
//
// Closing a context ends handles whose owners, such as a binding's objects, have yet to release them. Those keys are
// reserved until then, or a late release could free a stranger. C programs never release them, so the oldest lapse.
class KeyRing {
 public:
  explicit KeyRing(Key last = last_key, std::size_t most_reserved = 1 << 16)
      : last_(last), most_reserved_(most_reserved) {}

  template <class IsLive>
  Key take(IsLive is_live) {
    for (;;) {
      const Key key = std::exchange(next_, next_ == last_ ? first_key : next_ + 1);
      if (!is_live(key) && !reserved_.contains(key)) return key;
    }
  }

  void reserve(Key key) {
    by_age_.push_back(key);
    reserved_.insert(key);
    if (by_age_.size() > 2 * most_reserved_) forget_old();
  }

  void release(Key key) { reserved_.erase(key); }

 private:
  void forget_old() {
    std::erase_if(by_age_, [&](Key key) { return !reserved_.contains(key); });
    for (; by_age_.size() > most_reserved_; by_age_.pop_front()) reserved_.erase(by_age_.front());
  }

  Key next_ = first_key, last_;
  std::size_t most_reserved_;
  std::set<Key> reserved_;
  std::deque<Key> by_age_;
};

}  // namespace graft::abi
