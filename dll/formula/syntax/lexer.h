#pragma once

#include <string_view>
#include <vector>

#include "core/numbers.h"
#include "formula/syntax/place.h"

namespace graft::formula {

struct Token {
  enum class Kind { name, integer, real, quoted, symbol, separator, end };

  Kind kind;
  std::string_view text;
  Place place;
  i64 integer = 0;
  f64 real = 0;

  bool is(std::string_view word) const { return text == word && (kind == Kind::symbol || kind == Kind::name); }
};

// Ends with an `end` token. Comments are dropped, and so are line ends inside round or square brackets.
std::vector<Token> tokenise(std::string_view text);

}  // namespace graft::formula
