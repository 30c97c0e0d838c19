#include "routines/contexts.h"

#include "core/error.h"
#include "formula/source.h"

namespace graft::routines {

void context_wait(Context& context) {
  ++context.waits;
  context.wait();
  context.report_cancel();
}

i64 context_usage(Context& context, Usage usage) {
  const MemoryUsage memory = context.memory().usage();
  switch (usage) {
    case Usage::bytes_in_use: return memory.in_use;
    case Usage::bytes_cached: return memory.cached;
    case Usage::peak_bytes: return memory.peak;
    case Usage::allocations: return memory.allocations;
    case Usage::compilations: return context.compilations;
    case Usage::launches: return context.launches;
    case Usage::submissions: return context.submissions;
    case Usage::budget: break;
  }
  return memory.budget;
}

void context_trim(Context& context) {
  formula::Source::forget_all();
  context.trim();
  context.memory().reset_peak();
}

void context_set_budget(Context& context, i64 bytes) {
  if (bytes <= 0) fail(Status::argument, "bytes is {}, but a budget must be above 0", bytes);
  context.memory().set_budget(std::min(bytes, max_bytes));
}

void context_set_launch_time(Context& context, f64 milliseconds) {
  if (!(milliseconds >= 0.001 && milliseconds <= 1000)) {
    fail(Status::argument, "milliseconds is {}, but must be from 0.001 to 1000", milliseconds);
  }
  context.launch_seconds = milliseconds / 1000;
}

void context_set_threads(Context& context, i32 count) {
  if (count < 0) fail(Status::argument, "count is {}, but must be 1 or more, or 0 for all", count);
  context.controls.most_threads = count == 0 ? Controls::all_threads : count;
}

}  // namespace graft::routines
