#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace graft {

// Out of line, so that fmt's implementation is compiled once.
std::string format_text(fmt::string_view pattern, fmt::format_args arguments);

// text("{} of {}", 1, 2). Ignores the host's locale.
template <class... Arguments>
std::string text(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
  return format_text(pattern, fmt::make_format_args(arguments...));
}

// ASCII letters in lower case and no surrounding space: how options are compared.
std::string normalised(std::string_view option);

std::string replaced(std::string whole, std::string_view old, std::string_view fresh);

// The longest start of UTF-8 text that fits `bytes` and ends on a whole character.
std::string_view truncated(std::string_view whole, std::size_t bytes) noexcept;

}  // namespace graft
