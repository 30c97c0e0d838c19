#include "core/error.h"

namespace graft {

void throw_error(Status status, fmt::string_view pattern, fmt::format_args arguments) {
  throw Error(status, format_text(pattern, arguments));
}

}  // namespace graft
