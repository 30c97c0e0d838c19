#pragma once

#include "backend/context.h"
#include "core/function_ref.h"

namespace graft::cpu {

// As parallel_for, but the body also gets `bytes` of undefined memory, which the context's budget counts. Fewer threads
// work if the budget has no room for them all. It allocates, so it must not be called inside a parallel_for.
void parallel_for_with_scratch(Context& context, i64 count, i64 grain, i64 bytes,
                               FunctionRef<void(i64, i64, std::byte*)> body);

}  // namespace graft::cpu
