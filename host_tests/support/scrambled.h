#pragma once

#include "support/rig.h"

// Values from 0 to `limit` - 1 in a scrambled order.
template <class T>
std::vector<T> scrambled(i64 count, i64 limit) {
  std::vector<T> values;
  for (i64 i = 0; i < count; ++i) values.push_back(static_cast<T>((i * 7919 + i * i % 31) % limit));
  return values;
}
