#include "formula/syntax/lexer.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "formula/limits.h"
#include "formula/syntax/habits.h"

namespace graft::formula {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) { return letter == '_' || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'); }
bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text) {}

  std::vector<Token> run() {
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
    while (!rest_.empty()) step();
    add(Token::Kind::end, 0);
    return std::move(tokens_);
  }

 private:
  char peek(std::size_t offset) const { return offset < rest_.size() ? rest_[offset] : '\0'; }

  template <class Test>
  std::size_t skip_while(std::size_t offset, Test test) const {
    while (test(peek(offset))) ++offset;
    return offset;
  }

  std::size_t word_end(std::size_t offset) const {
    return skip_while(offset, [](char letter) { return is_letter(letter) || is_digit(letter); });
  }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    place_.column += static_cast<int>(taken.size() - std::ranges::count_if(taken, continues_character));
    return taken;
  }

  Token& add(Token::Kind kind, std::size_t length) {
    const Place start = place_;
    return tokens_.emplace_back(Token{kind, take(length), start});
  }

  void step() {
    const char first = rest_.front();
    if (first == ' ' || first == '\t') {
      take(1);
    } else if (rest_.starts_with("\xC2\xA0")) {  // A no-break space, as pasted from a web page.
      take(2);
    } else if (first == '#') {
      take(rest_.find_first_of("\r\n"));
    } else if (first == '\r' || first == '\n') {
      if (brackets_ == 0) add(Token::Kind::separator, 0);
      take(rest_.starts_with("\r\n") ? 2 : 1);
      place_ = {place_.line + 1, 1};
    } else if (is_letter(first)) {
      add(Token::Kind::name, word_end(0));
    } else if (is_digit(first) || (first == '.' && is_digit(peek(1)))) {
      number();
    } else if ((first == '"' || first == '\'') && peek(word_end(1)) == first) {
      add(Token::Kind::quoted, word_end(1) + 1);
    } else {
      symbol();
    }
  }

  void number() {
    const bool hexadecimal = peek(0) == '0' && (peek(1) | 0x20) == 'x';
    const std::size_t digits = skip_while(0, is_digit);
    std::size_t length = digits;
    if (peek(length) == '.' && peek(length + 1) != '.') length = skip_while(length + 1, is_digit);
    if ((peek(length) | 0x20) == 'e') length += peek(length + 1) == '+' || peek(length + 1) == '-' ? 2 : 1;
    Token& token = add(length == digits ? Token::Kind::integer : Token::Kind::real, word_end(length));
    const char* begin = token.text.data();
    const char* end = begin + token.text.size();
    u64 bits = 0;
    const auto [stop, error] = hexadecimal        ? std::from_chars(begin + 2, end, bits, 16)
                               : length == digits ? std::from_chars(begin, end, token.integer)
                                                  : std::from_chars(begin, end, token.real);
    if (hexadecimal) token.integer = static_cast<i64>(bits);
    const std::string_view shown = truncated(token.text, 40);
    if (error == std::errc::result_out_of_range) fail_at(token.place, "{} does not fit 64 bits", shown);
    if (error != std::errc() || stop != end) fail_at(token.place, "{} is not a number{}", shown, number_hint(shown));
  }

  void symbol() {
    constexpr std::array pairs{
        "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "..", "+=", "-=", "*=", "/="};
    const char first = rest_.front();
    if (first == '^') fail_at(place_, "^ is not an operator: use ** for a power, or xor(a, b) for bits");
    if (rest_.starts_with("/*")) fail_at(place_, "/* does not start a comment: write # before one");
    if (std::string_view("+-*/%<>=!~&|()[]{},;?:@").find(first) == std::string_view::npos && !rest_.starts_with("..")) {
      fail_at(place_, "unexpected character {}", character_hint(rest_));
    }
    if (first == '(' || first == '[') ++brackets_;
    if ((first == ')' || first == ']') && brackets_ > 0) --brackets_;
    blocks_ += first == '{' ? 1 : first == '}' ? -1 : 0;
    if (std::max(brackets_, blocks_) > deepest_nesting) {
      at_place(place_, [] { fail(Status::limit, "brackets may be nested at most {} deep", deepest_nesting); });
    }
    const bool pair = std::ranges::any_of(pairs, [&](const char* both) { return rest_.starts_with(both); });
    add(first == ';' ? Token::Kind::separator : Token::Kind::symbol, pair ? 2 : 1);
  }

  std::string_view rest_;
  Place place_;
  int brackets_ = 0, blocks_ = 0;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenise(std::string_view text) { return Lexer(text).run(); }

}  // namespace graft::formula
