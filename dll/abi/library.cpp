#include "abi/library.h"

#include "formula/source.h"
#include "gpu/card.h"

namespace graft::abi {

void context_close(const Context& context) {
  release_handles(&context);
  formula::Source::forget_all();
}

void shutdown() {
  release_handles(nullptr);
  formula::Source::forget_all();
  gpu::Card::close_all();
}

}  // namespace graft::abi
