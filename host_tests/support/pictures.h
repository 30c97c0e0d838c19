// Pixels for the tests of the image routines.
#pragma once

#include <random>

#include "support/rig.h"

inline std::vector<u8> noise(i64 count, int levels = 256) {
  std::mt19937 random(5);
  std::vector<u8> values(static_cast<std::size_t>(count));
  for (u8& value : values) value = static_cast<u8>(random() % levels);
  return values;
}
