// How a kernel is defined. Its body follows, and reads its arguments from `a`:
//
//   GRAFT_KERNEL(label_tiles, LabelArguments, __launch_bounds__(label_threads)) { ... }
#pragma once

#include "core/numbers.h"

#define GRAFT_KERNEL(name, Arguments, ...) extern "C" __global__ void __VA_ARGS__ name(const Arguments a)
