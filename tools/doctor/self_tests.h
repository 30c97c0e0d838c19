// A small job with a known answer for each family of routines.
#pragma once

#include <span>

#include "graft_loader.h"
// After the loader, which it builds on.
#include "graft.hpp"

struct SelfTest {
  const char* family;
  double (*compute)(const graft::Context&);
  double expected;
};

std::span<const SelfTest> self_tests();
