#pragma once

#include <set>

#include "formula/syntax/lexer.h"
#include "formula/syntax/syntax.h"

namespace graft::formula {

// Recursive descent, with precedence climbing for the binary operators. The parser of statements builds on it.
class ExpressionParser {
 protected:
  explicit ExpressionParser(std::string_view text);

  const Token& next(std::size_t ahead = 0) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }
  const Token& take() { return tokens_[at_++]; }
  bool accept(std::string_view word);
  void expect(std::string_view word);
  [[noreturn]] void expected(std::string_view wanted) const;
  std::string name();

  int node_count() const { return static_cast<int>(body_->nodes.size()); }
  int add(Node node);

  int expression();
  std::vector<int> subscripts();  // after the opening bracket

  Body* body_ = nullptr;  // that receives the nodes

 private:
  bool accept_option(std::string_view option);
  bool starts_negation() const;
  int call(const Token& token, std::vector<int> operands, std::string_view function = {});
  int binary(int loosest);
  int negation();
  int unary();
  int primary();
  int named_call(const Token& token);
  int coordinate();
  std::vector<int> list(std::string_view closing);
  std::string array_name(const Token& call);
  int size(const Token& call);
  int sample(const Token& call, Sampling sampling);
  Border border();
  int reduction(const Token& call, Reduction kind);
  std::vector<i32> axes();
  int derivative(const Token& call);

  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  std::set<std::string_view> defined_;  // by `fn`, anywhere in the text
  int choices_ = 0;                     // between their ? and :
};

}  // namespace graft::formula
