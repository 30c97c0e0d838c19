#include "formula/syntax/habits.h"

#include <algorithm>
#include <bit>

namespace graft::formula {
namespace {

struct PlainForm {
  char32_t first, last;
  std::string_view form;
};

constexpr PlainForm plain_forms[] = {
    {0x2212, 0x2212, "-"},       {0x2010, 0x2015, "-"},       {0x00D7, 0x00D7, "*"},       {0x00B7, 0x00B7, "*"},
    {0x2217, 0x2219, "*"},       {0x22C5, 0x22C5, "*"},       {0x00F7, 0x00F7, "/"},       {0x2215, 0x2215, "/"},
    {0x2044, 0x2044, "/"},       {0x2018, 0x201B, "'"},       {0x201C, 0x201F, "\""},      {0x2264, 0x2264, "<="},
    {0x2265, 0x2265, ">="},      {0x2260, 0x2260, "!="},      {0x00B2, 0x00B2, "**2"},     {0x00B3, 0x00B3, "**3"},
    {0x221A, 0x221A, "sqrt()"},  {0x03C0, 0x03C0, "pi()"},    {0x2026, 0x2026, ".."},      {0x2000, 0x200B, "a space"},
    {0x202F, 0x202F, "a space"}, {0x205F, 0x205F, "a space"}, {0x3000, 0x3000, "a space"}, {0xFEFF, 0xFEFF, "a space"},
};

bool touches(const Token& left, const Token& right) { return left.text.data() + left.text.size() == right.text.data(); }

bool is_decimal_comma(std::span<const Token> tokens) {
  return tokens.size() >= 3 && tokens[0].kind == Token::Kind::integer && tokens[1].is(",") &&
         tokens[2].kind == Token::Kind::integer && touches(tokens[0], tokens[1]) && touches(tokens[1], tokens[2]);
}

}  // namespace

std::string character_hint(std::string_view text) {
  const auto lead = static_cast<u8>(text[0]);
  if (lead == '.') return "'.': operators already work element by element, and functions need no prefix such as np.";
  if (lead > ' ' && lead <= '~') return graft::text("'{}'", text[0]);
  const std::string_view whole = text.substr(0, std::countl_one(lead));
  const auto continues = [](char byte) { return (byte & 0xC0) == 0x80; };
  if (lead < 0xC2 || lead > 0xF4 || std::ranges::count_if(whole, continues) + 1 != std::countl_one(lead)) {
    return graft::text("(byte {:#04x}): outside comments, a formula is plain ASCII", lead);
  }
  u32 code = lead & 0x7F >> whole.size();
  for (const char byte : whole.substr(1)) code = code << 6 | (byte & 0x3F);
  const std::string shown = graft::text("'{}' (U+{:04X}): ", whole, code);
  if (code > 0xFF00 && code < 0xFF5F) return shown + "write " + static_cast<char>(code - 0xFF00 + ' ');  // Full width.
  for (const auto& [first, last, form] : plain_forms) {
    if (code >= first && code <= last) return shown + "write " + std::string(form);
  }
  return shown + "outside comments, a formula is plain ASCII";
}

std::string_view number_hint(std::string_view word) {
  const std::string_view suffix = word.substr(word.find_last_of("0123456789.") + 1);
  if (suffix == "f" || suffix == "F") return ": drop the f, since a number takes the precision of the elements";
  if (suffix == "j" || suffix == "J" || suffix == "i") return ": write an imaginary number as complex(0, 1)";
  return suffix.empty() ? "" : ": a number has no suffix, and a product needs *";
}

std::string_view statement_hint(std::span<const Token> tokens, std::size_t at) {
  std::size_t first = at;
  while (first > 0 && tokens[first - 1].kind != Token::Kind::separator && !tokens[first - 1].is("{")) --first;
  const Token& start = tokens[first];
  if (start.is("while") || start.is("do")) return "; there is no while: write for k in 0..most { if done { break } }";
  if (start.is("for")) return "; a loop is for k in first..end { ... }";
  if (start.is("if") || start.is("else")) return "; a branch is if condition { ... } else { ... }";
  if (start.is("elif") || start.is("elseif")) return "; write else if";
  if (start.is("def") || start.is("function")) return "; a function is fn name(a, b) { return a + b }";
  if (start.is("return")) return "; return belongs in a fn: assign to an output instead";
  for (const std::string_view word : {"int", "float", "double", "auto", "const", "var"}) {
    if (start.is(word) && at == first + 1) return "; a local is declared by let";
  }
  if (tokens[at].is("[") && at > 0 && tokens[at - 1].is("]")) return "; write a[i, j] for a[i][j]";
  if (tokens[at].is("if")) return "; a choice is condition ? a : b";
  if (tokens[at].is(":")) return "; a subscript is one integer, or : for a whole axis";
  if (at > 1 && tokens[at - 1].is("+") && tokens[at - 2].is("+")) return "; write n += 1 for n++";
  for (std::size_t seen = first; seen <= at; ++seen) {
    if (tokens[seen].is("//")) return "; // divides: write # before a comment";
    if (is_decimal_comma(tokens.subspan(seen))) return "; a decimal mark is a point, as in 1.5";
  }
  return "";
}

std::string_view unbound_hint(const Syntax& syntax, const Symbol& input) {
  const std::string& name = input.name;
  if (name == "pi") return ": write pi() for the constant";
  if (name == "break" || name == "continue") return ": as a statement, it must stand inside an if";
  if (name == "true" || name == "false" || name == "True" || name == "False") return ": write bool(1) or bool(0)";
  if (name == "inf" || name == "nan") return ": write 1 / 0 for infinity, and 0 / 0 for NaN";
  const bool lacks_indices =
      syntax.index_count == 0 && std::ranges::any_of(syntax.names(), &Symbol::is_subscripted_output);
  return lacks_indices && !input.needs_array ? ": if it is an index, give its range, as in over i in 0..n" : "";
}

}  // namespace graft::formula
