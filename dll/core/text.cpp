#define FMT_HEADER_ONLY
#include "core/text.h"

#include <fmt/format.h>

namespace graft {

std::string format_text(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

std::string normalised(std::string_view option) {
  constexpr std::string_view space = " \t\r\n";
  option.remove_prefix(std::min(option.find_first_not_of(space), option.size()));
  std::string lower(option.substr(0, option.find_last_not_of(space) + 1));
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string replaced(std::string whole, std::string_view old, std::string_view fresh) {
  for (std::size_t at = 0; (at = whole.find(old, at)) != std::string::npos; at += fresh.size())
    whole.replace(at, old.size(), fresh);
  return whole;
}

std::string_view truncated(std::string_view whole, std::size_t bytes) noexcept {
  if (bytes >= whole.size()) return whole;
  while (bytes > 0 && (whole[bytes] & 0xC0) == 0x80) --bytes;
  return whole.substr(0, bytes);
}

}  // namespace graft
