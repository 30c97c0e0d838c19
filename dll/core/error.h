#pragma once

#include <stdexcept>

#include "core/generated/library.h"
#include "core/text.h"

namespace graft {

// The guard turns this into a status, and its text into the thread's last error.
class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

[[noreturn]] void throw_error(Status status, fmt::string_view pattern, fmt::format_args arguments);

// A message names the argument, what was wrong and what would be right. The guard adds the function's name.
template <class... Arguments>
[[noreturn]] void fail(Status status, fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
  throw_error(status, pattern, fmt::make_format_args(arguments...));
}

}  // namespace graft
