// Cuts PTX into words and single marks. A word may hold dots: "ld.global.f32", ".reg", "%tid.x", "1.5".
#pragma once

#include <algorithm>

#include "program.h"

namespace ptx {

class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text), next_(text.substr(0, 0)) { take(); }

  std::string_view peek() const { return next_; }
  bool at_end() const { return next_.empty(); }

  std::string_view take() {
    if (is_spent_) throw Fault{Fault::invalid_ptx, "the text ends too soon"};
    const std::string_view taken = next_;
    skip_blanks();
    std::size_t length = 0;
    while (length < rest_.size() && is_in_word(length)) ++length;
    next_ = rest_.substr(0, std::max<std::size_t>(length, 1));
    rest_.remove_prefix(next_.size());
    is_spent_ = next_.empty();
    return taken;
  }

  bool take_if(std::string_view token) {
    if (next_ != token) return false;
    take();
    return true;
  }

  void expect(std::string_view token) {
    if (!take_if(token))
      throw Fault{Fault::invalid_ptx, "expected " + std::string(token) + " at " + std::string(next_)};
  }

  // From the next token to the end of its statement.
  std::string_view statement() const {
    const std::string_view text(next_.data(), next_.size() + rest_.size());
    return text.substr(0, text.find(';'));
  }

 private:
  bool is_in_word(std::size_t at) const {
    const char c = rest_[at];
    if (c == ':') return rest_.substr(at).starts_with("::") || (at > 0 && rest_[at - 1] == ':');
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.' || c == '%' ||
           c == '_' || c == '$';
  }

  void skip_blanks() {
    while (!rest_.empty()) {
      if (rest_[0] <= ' ') {
        rest_.remove_prefix(1);
      } else if (rest_.starts_with("//")) {
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      } else {
        return;
      }
    }
  }

  std::string_view rest_, next_;
  bool is_spent_ = false;
};

}  // namespace ptx
