// Runs a kernel's grid, block after block, and throws a `Fault` at the first thing that PTX forbids or leaves
// undefined.
#pragma once

#include "program.h"

namespace ptx {

// A live allocation. Its bytes go on to a multiple of 16, and a load may reach that far.
struct Region {
  u64 start = 0, size = 0;
  u8* bytes = nullptr;
};

struct Launch {
  std::array<u32, 3> grid, block;
  u64 dynamic_shared;
  std::vector<u8> parameters;
  Region (*region_at)(u64 address);  // the last that starts at or before the address
};

// Gives the number of f64 operations.
i64 run(const Program& program, const Launch& launch);

}  // namespace ptx
