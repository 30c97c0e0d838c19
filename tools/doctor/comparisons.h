// A job of everyday size for each family of routines, whose result on a GPU can be held against the CPU's.
#pragma once

#include <span>

#include "self_tests.h"

// The same on every device.
struct Samples {
  explicit Samples(const graft::Context& cpu);
  Samples(const Samples& original, const graft::Context& on);

  graft::Context context;
  graft::Array grey;   // 1024 x 1024 u8: blotches under noise
  graft::Array reals;  // 1024 x 1024 f32: noise from 0 to 1
};

struct Comparison {
  const char* name;
  graft::Array (*compute)(const Samples&);
  double tolerance;  // for each element, as a share of the largest
};

std::span<const Comparison> comparisons();

// The largest difference between two elements, as a share of the largest expected one. NaN equals only NaN.
double difference(const graft::Array& found, const graft::Array& expected);
