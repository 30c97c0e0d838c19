// The shapes of a formula's kernel.
#pragma once

#include "gpu/formulas/layout.h"
#include "gpu/formulas/ptx.h"

namespace graft::gpu {

struct Emitted {
  std::string module;
  i64 saved_fields = 0;  // by each thread of a kernel that resumes
};

// For a pass and a class of layout. The PTX holds none of the user's text.
Emitted emit_kernel(const Layout& layout);

void emit_tiles(Ptx& ptx, const Layout& layout);
void emit_reduction(Ptx& ptx, const Layout& layout);
void emit_lines(Ptx& ptx, const Layout& layout);

}  // namespace graft::gpu
