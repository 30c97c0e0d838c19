#pragma once

#include <string>
#include <vector>

#include "core/function_ref.h"
#include "core/generated/library.h"

namespace graft::abi {

// Every export runs inside this, so that no exception and no floating-point state passes between Graft and its host.
// A failure becomes the thread's last error, unless `function` is null. While the process exits, nothing runs.
int guard(const char* function, FunctionRef<void()> body, Status at_exit = Status::device_lost) noexcept;

std::string_view last_error();

// The last few of any thread, oldest first.
std::vector<std::string> recent_errors();

}  // namespace graft::abi
