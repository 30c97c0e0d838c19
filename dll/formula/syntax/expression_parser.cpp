#include "formula/syntax/expression_parser.h"

#include <algorithm>
#include <array>
#include <utility>

#include "formula/functions/functions.h"
#include "formula/limits.h"
#include "formula/syntax/habits.h"

namespace graft::formula {
namespace {

using Words = std::span<const std::string_view>;

// In the order of their enums.
constexpr std::array<std::string_view, 12> reductions{"sum",  "prod",   "mean",   "var", "std", "amin",
                                                      "amax", "argmin", "argmax", "any", "all", "count"};
constexpr std::array<std::string_view, 4> samplings{"", "nearest", "linear", "cubic"};
constexpr std::array<std::string_view, 5> borders{"mirror", "reflect", "nearest", "wrap", "constant"};

template <class Enum>
std::optional<Enum> look_up(Words words, std::string_view word) {
  const auto found = std::ranges::find(words, word);
  return found == words.end() ? std::nullopt : std::optional(static_cast<Enum>(found - words.begin()));
}

enum Level { none, either, both, comparison, bit_or, bit_and, shift, sum, product };

Level level_of(std::string_view symbol) {
  constexpr std::pair<std::string_view, Level> levels[] = {
      {"||", either},     {"or", either},    {"&&", both},       {"and", both},      {"<", comparison},
      {"<=", comparison}, {">", comparison}, {">=", comparison}, {"==", comparison}, {"!=", comparison},
      {"|", bit_or},      {"&", bit_and},    {"<<", shift},      {">>", shift},      {"+", sum},
      {"-", sum},         {"*", product},    {"/", product},     {"//", product},    {"%", product},
      {"@", product}};
  const auto* found = std::ranges::find(levels, symbol, [](const auto& entry) { return entry.first; });
  return found == std::end(levels) ? none : found->second;
}

// C and Python read these differently, so neither reading is guessed.
void check_beside_comparison(const Node& side) {
  const Level level = side.bracketed ? none : level_of(side.word);
  if (level == comparison) fail_at(side.place, "comparisons do not chain: write (a < b) && (b < c)");
  if (level == bit_or || level == bit_and) fail_at(side.place, "a comparison beside {} needs parentheses", side.word);
}

}  // namespace

std::string_view name_of(Reduction reduction) { return reductions.at(static_cast<int>(reduction)); }

ExpressionParser::ExpressionParser(std::string_view text) : tokens_(tokenise(text)) {
  for (std::size_t at = 0; at < tokens_.size(); ++at) {
    if (next(at).is("fn") && next(at + 1).kind == Token::Kind::name && next(at + 2).is("("))
      defined_.insert(next(at + 1).text);
  }
}

bool ExpressionParser::accept(std::string_view word) {
  if (!next().is(word)) return false;
  take();
  return true;
}

void ExpressionParser::expect(std::string_view word) {
  if (!accept(word)) expected(text("'{}'", word));
}

void ExpressionParser::expected(std::string_view wanted) const {
  const Token& token = next();
  const std::string found = token.kind == Token::Kind::end ? "the text ends"
                            : token.text.empty()           ? "the line ends"
                                                           : text("found '{}'", truncated(token.text, 40));
  fail_at(token.place, "expected {}, but {}{}", wanted, found, statement_hint(tokens_, at_));
}

std::string ExpressionParser::name() {
  if (next().kind != Token::Kind::name) expected("a name");
  return std::string(take().text);
}

bool ExpressionParser::accept_option(std::string_view option) {
  if (!next(1).is("=") || normalised(next().text) != option) return false;
  at_ += 2;
  return true;
}

int ExpressionParser::add(Node node) {
  body_->nodes.push_back(std::move(node));
  return node_count() - 1;
}

int ExpressionParser::call(const Token& token, std::vector<int> operands, std::string_view function) {
  Node node{Node::Kind::call, token.place, std::move(operands), std::string(token.text)};
  try {
    node.function = &find_function(function.empty() ? token.text : function, static_cast<int>(node.operands.size()));
  } catch (const Error& error) {
    fail_at(token.place, "{}{}", error.what(), statement_hint(tokens_, at_ - 1));
  }
  return add(std::move(node));
}

// Choices bind to the right. Like signs and powers, they wait in a list, so that a long chain does not recurse.
int ExpressionParser::expression() {
  std::vector<std::pair<const Token*, std::vector<int>>> waiting;
  int value = binary(either);
  for (; next().is("?"); value = binary(either)) {
    const Token& mark = take();
    if (++choices_ > deepest_nesting)
      at_place(mark.place, [] { fail(Status::limit, "choices may be nested at most {} deep", deepest_nesting); });
    waiting.push_back({&mark, {value, expression()}});
    --choices_;
    expect(":");
  }
  for (; !waiting.empty(); waiting.pop_back()) {
    auto& [mark, operands] = waiting.back();
    operands.push_back(value);
    value = call(*mark, operands, "where");
  }
  return value;
}

int ExpressionParser::binary(int loosest) {
  int left = loosest <= comparison && starts_negation() ? negation() : unary();
  for (Level level = none; (level = level_of(next().text)) >= loosest;) {
    const Token& symbol = take();
    const int right = binary(level + 1);
    if (level == comparison) {
      for (const int side : {left, right}) check_beside_comparison(body_->nodes[side]);
    }
    left = call(symbol, {left, right}, level == either ? "||" : level == both ? "&&" : "");
  }
  return left;
}

// Before anything else, `not` is a name.
bool ExpressionParser::starts_negation() const {
  return next().is("not") &&
         (next(1).kind <= Token::Kind::real || next(1).is("(") || next(1).is("!") || next(1).is("~"));
}

int ExpressionParser::negation() {
  std::vector<const Token*> words;
  while (starts_negation()) words.push_back(&take());
  int value = binary(comparison);
  for (; !words.empty(); words.pop_back()) value = call(*words.back(), {value}, "!");
  return value;
}

int ExpressionParser::unary() {
  std::vector<std::pair<const Token*, std::vector<int>>> waiting;
  int value = -1;
  while (value < 0) {
    while (next().is("-") || next().is("+") || next().is("!") || next().is("~")) waiting.push_back({&take(), {}});
    value = primary();
    if (next().is("**")) waiting.push_back({&take(), {std::exchange(value, -1)}});
  }
  for (; !waiting.empty(); waiting.pop_back()) {
    auto& [symbol, operands] = waiting.back();
    operands.push_back(value);
    value = call(*symbol, operands);
  }
  return value;
}

int ExpressionParser::primary() {
  const Token& token = next();
  if (accept("(")) {
    const int inner = expression();
    expect(")");
    body_->nodes[inner].bracketed = true;
    return inner;
  }
  if (accept("[")) return add({Node::Kind::list, token.place, list("]")});
  if (token.kind > Token::Kind::real) expected("a value");
  take();
  if (token.kind != Token::Kind::name) {
    const Node::Kind kind = token.kind == Token::Kind::integer ? Node::Kind::integer : Node::Kind::real;
    return add({.kind = kind, .place = token.place, .integer = token.integer, .real = token.real});
  }
  if (accept("[")) return add({Node::Kind::sample, token.place, subscripts(), std::string(token.text)});
  return accept("(") ? named_call(token) : add({Node::Kind::name, token.place, {}, std::string(token.text)});
}

int ExpressionParser::named_call(const Token& token) {
  if (defined_.contains(token.text))
    return add({Node::Kind::user_call, token.place, list(")"), std::string(token.text)});
  if (const auto kind = look_up<Reduction>(reductions, token.text)) return reduction(token, *kind);
  if (const auto sampling = look_up<Sampling>(samplings, token.text)) return sample(token, *sampling);
  if (token.is("derivative")) return derivative(token);
  return token.is("size") ? size(token) : call(token, list(")"));
}

std::vector<int> ExpressionParser::list(std::string_view closing) {
  std::vector<int> values;
  if (accept(closing)) return values;
  do {
    if (next().is("axis") && next(1).is("=")) {
      fail_at(next().place, "only a reduction takes axis=: those for min and max are amin and amax");
    }
    values.push_back(expression());
  } while (accept(","));
  expect(closing);
  return values;
}

int ExpressionParser::coordinate() {
  const bool is_whole = next().is(":") && (next(1).is(",") || next(1).is("]") || next(1).is(")"));
  return is_whole ? add({Node::Kind::whole_axis, take().place}) : expression();
}

std::vector<int> ExpressionParser::subscripts() {
  std::vector<int> values;
  if (accept("]")) return values;
  do {
    values.push_back(coordinate());
  } while (accept(","));
  expect("]");
  return values;
}

std::string ExpressionParser::array_name(const Token& call) {
  if (next().kind != Token::Kind::name || !next(1).is(",")) {
    fail_at(call.place, "{} takes an array's name, and then {}", call.text,
            call.is("size") ? "an axis" : "its coordinates");
  }
  return name();
}

int ExpressionParser::size(const Token& call) {
  std::string array = array_name(call);
  expect(",");
  std::vector<int> axis = list(")");
  if (axis.size() != 1) fail_at(call.place, "size takes 2 arguments, got {}", axis.size() + 1);
  return add({Node::Kind::size, call.place, std::move(axis), std::move(array)});
}

int ExpressionParser::sample(const Token& call, Sampling sampling) {
  Node node{.kind = Node::Kind::sample, .place = call.place, .word = array_name(call), .sampling = sampling};
  while (accept(",")) {
    if (accept_option("fill")) {
      node.fill = expression();
    } else if (accept_option("border")) {
      node.border = border();
    } else if (next(1).is("=")) {
      expected("a coordinate, border= or fill=");
    } else {
      node.operands.push_back(coordinate());
    }
  }
  expect(")");
  return add(std::move(node));
}

Border ExpressionParser::border() {
  const std::string_view word = next().text;
  const auto found =
      look_up<Border>(borders, normalised(next().kind == Token::Kind::quoted ? word.substr(1, word.size() - 2) : word));
  if (!found) expected("a border: constant, nearest, reflect, mirror or wrap");
  take();
  return *found;
}

int ExpressionParser::reduction(const Token& call, Reduction kind) {
  Node node{Node::Kind::reduction, call.place, {expression()}, std::string(call.text)};
  node.reduction = kind;
  if (accept(",")) {
    if (!accept_option("axis")) expected("axis=");
    node.axes = axes();
  }
  if (next().is(",") && next(1).is("keepdims")) {
    fail_at(next(1).place, "there is no keepdims=: inside an expression, a reduction always keeps its axes");
  }
  expect(")");
  return add(std::move(node));
}

std::vector<i32> ExpressionParser::axes() {
  const bool list = accept("(");
  std::vector<i32> axes;
  do {
    if (list && next().is(")")) break;
    const int sign = accept("-") ? -1 : 1;
    if (next().kind != Token::Kind::integer) expected("an axis, written as an integer");
    axes.push_back(sign * static_cast<i32>(std::min<u64>(take().integer, small_integer)));
  } while (list && accept(","));
  if (list) expect(")");
  return axes;
}

int ExpressionParser::derivative(const Token& call) {
  std::vector<int> arguments = list(")");
  if (arguments.size() != 2 || body_->nodes[arguments[1]].kind != Node::Kind::name) {
    fail_at(call.place, "derivative takes a value and a name: give an expression or an element a name with let");
  }
  return add({Node::Kind::derivative, call.place, std::move(arguments)});
}

}  // namespace graft::formula
