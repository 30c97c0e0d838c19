// Statements. In release 1.0 the only keywords were `let` and `for`, so every other word is one only where that
// release would have refused the text.
#include <algorithm>

#include "formula/syntax/expression_parser.h"

namespace graft::formula {
namespace {

using Kind = Statement::Kind;
using Update = Statement::Update;

class Parser : ExpressionParser {
 public:
  explicit Parser(std::string_view text) : ExpressionParser(text) { body_ = &parsed_.main; }

  Parsed run() {
    statements({});
    if (next().kind != Token::Kind::end) expected("a statement");
    return std::move(parsed_);
  }

 private:
  // What surrounds a statement.
  struct Within {
    bool block = false, loop = false, function = false;
    bool new_block = false;  // one that release 1.0 did not have
  };

  static bool is_line_end(const Token& token) { return token.kind == Token::Kind::separator && token.text.empty(); }
  static bool ends_statement(const Token& token) { return token.kind >= Token::Kind::separator || token.is("}"); }

  std::size_t past_line_ends(std::size_t ahead) const {
    while (is_line_end(next(ahead))) ++ahead;
    return ahead;
  }

  void skip(std::size_t tokens) {
    while (tokens-- > 0) take();
  }

  bool starts(std::string_view word) const { return next().is(word) && next(1).kind == Token::Kind::name; }

  bool starts_branch(std::size_t ahead = 0) const {
    if (!next(ahead).is("if")) return false;
    while (!ends_statement(next(ahead)) && !next(ahead).is("{")) ++ahead;
    return next(past_line_ends(ahead)).is("{");
  }

  Statement begin(Kind kind) { return {.kind = kind, .place = next().place, .first_node = node_count()}; }

  void finish(Statement statement) {
    statement.end_node = node_count();
    body_->statements.push_back(std::move(statement));
  }

  void note_new_statement() { parsed_.main.reads_old_outputs = false; }

  void statements(Within within) {
    for (;;) {
      while (next().kind == Token::Kind::separator) take();
      if (ends_statement(next())) return;
      if (starts("for")) {
        loop(within);
      } else if (starts_branch()) {
        branch(within);
      } else if (starts("fn") && next(2).is("(")) {
        definition(within);
      } else {
        simple_statement(within);
        if (!ends_statement(next())) expected("an operator or the end of the statement");
      }
    }
  }

  void block(Within within) {
    skip(past_line_ends(0));
    expect("{");
    within.block = true;
    statements(within);
    expect("}");
  }

  void range(Statement& statement) {
    statement.target = name();
    expect("in");
    statement.value = expression();
    expect("..");
    statement.limit = expression();
  }

  void loop(Within within) {
    Statement loop = begin(Kind::loop);
    take();
    range(loop);
    if (accept("max")) {
      loop.most_rounds = expression();
      within.new_block = true;
      note_new_statement();
    }
    finish(std::move(loop));
    within.loop = true;
    block(within);
    finish(begin(Kind::end));
  }

  // An `else if` is a branch inside the second block. A long chain of them does not recurse.
  void branch(Within within) {
    note_new_statement();
    within.new_block = true;
    int open = 0;
    for (bool goes_on = true; goes_on; ++open) {
      Statement branch = begin(Kind::branch);
      take();
      branch.value = expression();
      finish(std::move(branch));
      block(within);
      const std::size_t word = past_line_ends(0);
      goes_on = next(word).is("else") && starts_branch(word + 1);
      if (!goes_on && !(next(word).is("else") && next(past_line_ends(word + 1)).is("{"))) continue;
      skip(word + 1);
      finish(begin(Kind::otherwise));
      if (!goes_on) block(within);
    }
    while (open-- > 0) finish(begin(Kind::end));
  }

  void check_outside_blocks(Within within) const {
    if (within.block) fail_at(next().place, "{} cannot stand inside braces", next().text);
  }

  void definition(Within within) {
    check_outside_blocks(within);
    note_new_statement();
    Definition definition{.place = take().place};
    definition.name = name();
    if (std::ranges::count(parsed_.definitions, definition.name, &Definition::name) != 0)
      fail_at(definition.place, "{} is defined twice", definition.name);
    expect("(");
    for (bool more = !next().is(")"); more; more = accept(",")) {
      if (std::ranges::count(definition.parameters, next().text) != 0)
        fail_at(next().place, "the argument {} comes twice", next().text);
      definition.parameters.push_back(name());
    }
    expect(")");
    body_ = &definition.body;
    block({.function = true, .new_block = true});
    body_ = &parsed_.main;
    parsed_.definitions.push_back(std::move(definition));
  }

  void simple_statement(Within within) {
    if (starts("over") && next(2).is("in")) return over(within);
    if (starts("precision") && ends_statement(next(2))) return precision(within);
    if (within.function && next().is("return")) return give_result();
    if (within.new_block && (next().is("break") || next().is("continue")) && ends_statement(next(1))) {
      if (!within.loop) fail_at(next().place, "{} must stand inside a loop", next().text);
      finish(begin(next().is("break") ? Kind::leave_loop : Kind::leave_round));
      return skip(1);
    }
    assignment(within);
  }

  void over(Within within) {
    check_outside_blocks(within);
    if (std::exchange(parsed_.main.has_over, true)) fail_at(next().place, "one over names all the indices");
    note_new_statement();
    take();
    do {
      Statement index = begin(Kind::over);
      range(index);
      finish(std::move(index));
    } while (accept(","));
  }

  void precision(Within within) {
    check_outside_blocks(within);
    take();
    const std::string type = normalised(next().text);
    if (type != "f32" && type != "f64") expected("f32 or f64");
    if (std::exchange(has_precision_, true)) fail_at(next().place, "a formula has one precision");
    parsed_.main.is_single = type == "f32";
    take();
  }

  void give_result() {
    Statement result = begin(Kind::assign);
    take();
    result.target = result_name;
    result.value = expression();
    finish(std::move(result));
    finish(begin(Kind::leave_call));
  }

  // How the tokens from `ahead` on assign, if they do.
  std::optional<Update> assignment_at(std::size_t ahead) const {
    constexpr std::array<std::string_view, 7> words{"=", "+=", "-=", "*=", "/=", "min", "max"};
    const auto* found = std::ranges::find_if(words, [&](std::string_view word) { return next(ahead).is(word); });
    const auto update = static_cast<Update>(found - words.data());
    if (found == words.data() + words.size() || (update >= Update::min && !next(ahead + 1).is("="))) return {};
    return update;
  }

  // Whether the statement begins `name =`, `name[...] +=` or the like.
  bool has_target() const {
    std::size_t ahead = 1;
    for (int depth = 0; next(ahead).is("[") || (depth > 0 && next(ahead).kind != Token::Kind::end); ++ahead) {
      depth += next(ahead).is("[") ? 1 : next(ahead).is("]") ? -1 : 0;
    }
    return next().kind == Token::Kind::name && assignment_at(ahead);
  }

  void assignment(Within within) {
    Statement statement = begin(Kind::assign);
    const Token& first = next();
    if (starts("let")) {
      take();
      statement.kind = Kind::let;
      statement.target = name();
      expect("=");
    } else if (has_target()) {
      statement.target = name();
      if (accept("[")) {
        if (next().is("]")) expected("a subscript");
        statement.subscripts = subscripts();
      }
      if (!assignment_at(0)) expected("'='");
      statement.update = *assignment_at(0);
      skip(statement.update >= Update::min ? 2 : 1);
      if (statement.update != Update::none) note_new_statement();
    }
    statement.value = expression();
    if (statement.target.empty() && ends_statement(next())) {
      if (within.function) fail_at(first.place, "this value is not used: a function gives its result by return");
      if (first.is("+") || first.is("-")) check_broken_line(first, statement);
      statement.target = "out";
    }
    finish(std::move(statement));
  }

  // Only `-t`, right after `t` has been made, is likely to be meant as a statement.
  void check_broken_line(const Token& sign, const Statement& statement) {
    if (body_->statements.empty() || body_->statements.back().kind > Kind::assign) return;
    const Statement& previous = body_->statements.back();
    const bool reads_previous =
        std::ranges::count(std::span(body_->nodes).subspan(statement.first_node), previous.target, &Node::word) != 0;
    const bool is_last = previous.kind == Kind::let && next(past_line_ends(0)).kind == Token::Kind::end;
    if (previous.place.line == sign.place.line || (sign.is("-") && (reads_previous || is_last))) return;
    parsed_.main.warnings.push_back(
        {sign.place, text("this line starts with {}, but is a new statement that assigns out; to continue the line "
                          "above, put the whole expression in round brackets",
                          sign.text)});
  }

  Parsed parsed_;
  bool has_precision_ = false;
};

}  // namespace

Parsed parse(std::string_view text) { return Parser(text).run(); }

}  // namespace graft::formula
