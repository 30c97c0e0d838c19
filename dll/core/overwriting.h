// A call that runs out of memory leaves its inputs as they were, so the caller can free some and repeat it. Where one
// that works in place cannot promise that, its message ends with the words below, which the C# binding looks for.
#pragma once

#include <string_view>

#include "core/error.h"

namespace graft {

inline constexpr std::string_view do_not_repeat = "; an input that is also an output may have changed";

// Runs a step of a call. `has_overwritten` tells whether an earlier step has written over one of the call's inputs.
template <class Step>
void run_step(bool has_overwritten, Step step) {
  try {
    step();
  } catch (const Error& error) {
    if (!has_overwritten || error.status() != Status::out_of_memory) throw;
    if (std::string_view(error.what()).ends_with(do_not_repeat)) throw;
    fail(Status::out_of_memory, "{}{}", error.what(), do_not_repeat);
  }
}

}  // namespace graft
