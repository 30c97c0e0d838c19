// The kernel of an element-wise formula with transposed inputs. A block takes a tile of the last two axes, and each
// thread a piece of one column. Those inputs are read with neighbouring threads down a column instead, and turned over
// in shared memory, so that every access is to whole cache lines.
#pragma once

#include "gpu/formulas/layout.h"
#include "gpu/formulas/ptx.h"

namespace graft::gpu {

void emit_tiles(Ptx& ptx, const Layout& layout);

}  // namespace graft::gpu
