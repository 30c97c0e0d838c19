#include "abi/library.h"

#include "formula/source.h"
#include "gpu/card.h"
#include "routines/pipelines/pipeline.h"

namespace graft::abi {

void context_close(const Context& context) {
  routines::pipelines::abandon_recordings(&context);
  release_handles(&context);
  formula::Source::forget_all();
}

void shutdown() {
  routines::pipelines::abandon_recordings(nullptr);
  release_handles(nullptr);
  formula::Source::forget_all();
  gpu::Card::close_all();
}

}  // namespace graft::abi
