#pragma once

#include "backend/context.h"

namespace graft::routines {

inline Device context_device(const Context& context) { return context.device(); }
inline std::string context_fallback_reason(const Context& context) { return context.fallback_reason; }
inline void* context_stream(Context& context) { return context.stream(); }

void context_wait(Context& context);
i64 context_usage(Context& context, Usage usage);
void context_trim(Context& context);
void context_set_budget(Context& context, i64 bytes);
void context_set_launch_time(Context& context, f64 milliseconds);
void context_set_threads(Context& context, i32 count);

}  // namespace graft::routines
