// Pixels for the tests of the image routines.
#pragma once

#include <random>

#include "support/rig.h"

template <class T = u8>
std::vector<T> random_pixels(i64 count, int levels = 256, unsigned seed = 5) {
  std::mt19937 random(seed);
  std::vector<T> values(static_cast<std::size_t>(count));
  for (T& value : values) value = static_cast<T>(random() % levels);
  return values;
}
