#pragma once

#include "backend/context.h"

namespace graft::routines {

inline Device context_device(const Context& context) { return context.device(); }
inline std::string context_fallback_reason(const Context& context) { return context.fallback_reason; }
inline void context_wait(Context& context) { context.wait(); }
inline void* context_stream(Context& context) { return context.stream(); }

i64 context_usage(Context& context, Usage usage);
void context_trim(Context& context);
void context_set_budget(Context& context, i64 bytes);
void context_set_launch_time(Context& context, f64 milliseconds);

}  // namespace graft::routines
