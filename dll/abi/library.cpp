#include "abi/library.h"

#include "gpu/card.h"

namespace graft::abi {

void shutdown() {
  release_handles(nullptr);
  gpu::Card::close_all();
}

}  // namespace graft::abi
