// What someone probably meant by text that is wrong: habits from C, NumPy and MATLAB, and characters from a paper.
// Each hint is the end of a message, or empty.
#pragma once

#include <span>
#include <string>

#include "formula/syntax/lexer.h"
#include "formula/syntax/syntax.h"

namespace graft::formula {

// Shows the first character of the text, and what to write for it.
std::string character_hint(std::string_view text);

std::string_view number_hint(std::string_view word);

// For an error that was found at token `at`.
std::string_view statement_hint(std::span<const Token> tokens, std::size_t at);

std::string_view unbound_hint(const Syntax& syntax, const Symbol& input);

}  // namespace graft::formula
