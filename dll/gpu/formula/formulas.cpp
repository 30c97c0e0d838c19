#include "backend/formulas.h"

#include "core/error.h"
#include "gpu/device.h"

namespace graft::gpu {

std::unique_ptr<Family> make_formulas(Device& /*device*/) {
  fail(Status::unsupported, "formulas do not run on the GPU yet");
}

}  // namespace graft::gpu
