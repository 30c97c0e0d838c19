// Recursive descent, with precedence climbing for the binary operators.
#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "formula/functions/functions.h"
#include "formula/limits.h"
#include "formula/syntax/lexer.h"
#include "formula/syntax/syntax.h"

namespace graft::formula {
namespace {

using Words = std::span<const std::string_view>;

// In the order of their enums.
constexpr std::array<std::string_view, 11> reductions{"sum",    "prod",   "mean", "var", "amin", "amax",
                                                      "argmin", "argmax", "any",  "all", "count"};
constexpr std::array<std::string_view, 4> samplings{"", "nearest", "linear", "cubic"};
constexpr std::array<std::string_view, 5> borders{"mirror", "reflect", "nearest", "wrap", "constant"};

template <class Enum>
std::optional<Enum> look_up(Words words, std::string_view word) {
  const auto found = std::ranges::find(words, word);
  return found == words.end() ? std::nullopt : std::optional(static_cast<Enum>(found - words.begin()));
}

enum Level { none, either, both, comparison, bit_or, bit_and, shift, sum, product };

Level level_of(std::string_view symbol) {
  constexpr std::array<std::pair<std::string_view, Level>, 18> levels{{{"||", either},
                                                                       {"&&", both},
                                                                       {"<", comparison},
                                                                       {"<=", comparison},
                                                                       {">", comparison},
                                                                       {">=", comparison},
                                                                       {"==", comparison},
                                                                       {"!=", comparison},
                                                                       {"|", bit_or},
                                                                       {"&", bit_and},
                                                                       {"<<", shift},
                                                                       {">>", shift},
                                                                       {"+", sum},
                                                                       {"-", sum},
                                                                       {"*", product},
                                                                       {"/", product},
                                                                       {"//", product},
                                                                       {"%", product}}};
  const auto* found = std::ranges::find(levels, symbol, [](const auto& entry) { return entry.first; });
  return found == levels.end() ? none : found->second;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(tokenise(text)) {}

  Syntax run() {
    statements();
    if (next().kind != Token::Kind::end) expected("a statement");
    return std::move(syntax_);
  }

 private:
  const Token& next(std::size_t ahead = 0) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }
  const Token& take() { return tokens_[at_++]; }

  bool accept(std::string_view word) {
    if (!next().is(word)) return false;
    take();
    return true;
  }

  [[noreturn]] void expected(std::string_view wanted) const {
    const Token& token = next();
    if (token.kind == Token::Kind::end) fail_at(token.place, "expected {}, but the text ends", wanted);
    if (token.text.empty()) fail_at(token.place, "expected {}, but the line ends", wanted);
    fail_at(token.place, "expected {}, but found '{}'", wanted, truncated(token.text, 40));
  }

  void expect(std::string_view word) {
    if (!accept(word)) expected(text("'{}'", word));
  }

  std::string name() {
    if (next().kind != Token::Kind::name) expected("a name");
    return std::string(take().text);
  }

  bool accept_option(std::string_view option) {
    if (!next(1).is("=") || normalised(next().text) != option) return false;
    at_ += 2;
    return true;
  }

  int node_count() const { return static_cast<int>(syntax_.nodes.size()); }

  int add(Node node) {
    syntax_.nodes.push_back(std::move(node));
    return node_count() - 1;
  }

  void statements() {
    for (;;) {
      while (next().kind == Token::Kind::separator) take();
      if (next().kind == Token::Kind::end || next().is("}")) return;
      if (next().is("for") && next(1).kind == Token::Kind::name) {
        loop();
      } else {
        assignment();
        if (next().kind < Token::Kind::separator && !next().is("}"))
          expected("an operator or the end of the statement");
      }
    }
  }

  void loop() {
    Statement loop{.kind = Statement::Kind::loop, .place = take().place, .target = name(), .first_node = node_count()};
    expect("in");
    loop.value = expression();
    expect("..");
    loop.limit = expression();
    loop.end_node = node_count();
    while (next().kind == Token::Kind::separator && next().text.empty()) take();
    expect("{");
    syntax_.statements.push_back(std::move(loop));
    statements();
    syntax_.statements.push_back({Statement::Kind::end_loop, next().place});
    expect("}");
  }

  // Whether the statement begins `name =` or `name[...] =`.
  bool has_target() const {
    std::size_t ahead = 1;
    for (int depth = 0; next(ahead).is("[") || (depth > 0 && next(ahead).kind != Token::Kind::end); ++ahead) {
      depth += next(ahead).is("[") ? 1 : next(ahead).is("]") ? -1 : 0;
    }
    return next().kind == Token::Kind::name && next(ahead).is("=");
  }

  void assignment() {
    Statement statement{
        .kind = Statement::Kind::assign, .place = next().place, .target = "out", .first_node = node_count()};
    if (next(1).kind == Token::Kind::name && accept("let")) {
      statement.kind = Statement::Kind::let;
      statement.target = name();
      expect("=");
    } else if (has_target()) {
      statement.target = name();
      if (accept("[")) statement.indices = index_names();
      expect("=");
    }
    if (const auto kind = look_up<Reduction>(reductions, next().text); kind && next(1).is("(")) {
      reduction(statement, *kind);
    } else {
      statement.value = expression();
    }
    statement.end_node = node_count();
    syntax_.statements.push_back(std::move(statement));
  }

  std::vector<std::string> index_names() {
    std::vector<std::string> names;
    do {
      if (next().kind != Token::Kind::name || !(next(1).is(",") || next(1).is("]"))) {
        fail_at(next().place, "an output's subscripts must be plain index names: there is no scattered write");
      }
      names.push_back(name());
    } while (accept(","));
    expect("]");
    return names;
  }

  [[noreturn]] static void fail_inner_reduction(const Token& call) {
    fail_at(call.place, "{} must be the outermost call of an output's assignment; use its result in a second formula",
            call.text);
  }

  void reduction(Statement& statement, Reduction kind) {
    const Token& call = take();
    if (statement.kind == Statement::Kind::let) fail_inner_reduction(call);
    statement.kind = Statement::Kind::reduce;
    statement.reduction = kind;
    expect("(");
    statement.value = expression();
    if (accept(",")) {
      if (!accept_option("axis")) expected("axis=");
      statement.axes = axes();
    }
    expect(")");
    if (level_of(next().text) != none || next().is("**")) fail_inner_reduction(call);
  }

  std::vector<i32> axes() {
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

  int call(const Token& token, std::vector<int> operands) {
    const Function& function = at_place(
        token.place, [&]() -> const Function& { return find_function(token.text, static_cast<int>(operands.size())); });
    return add({.kind = Node::Kind::call,
                .place = token.place,
                .operands = std::move(operands),
                .word = std::string(token.text),
                .function = &function});
  }

  int expression(int loosest = either) {
    int left = unary();
    for (Level level = none; (level = level_of(next().text)) >= loosest;) {
      const Token& symbol = take();
      const int right = expression(level + 1);
      if (level == comparison) {
        for (const int side : {left, right}) check_beside_comparison(syntax_.nodes[side]);
      }
      left = call(symbol, {left, right});
    }
    return left;
  }

  // C and Python read these differently, so neither reading is guessed.
  static void check_beside_comparison(const Node& side) {
    const Level level = side.bracketed ? none : level_of(side.word);
    if (level == comparison) fail_at(side.place, "comparisons do not chain: write (a < b) && (b < c)");
    if (level == bit_or || level == bit_and) fail_at(side.place, "a comparison beside {} needs parentheses", side.word);
  }

  // Signs and powers bind to the right. They wait in a list, so that a long chain does not recurse.
  int unary() {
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

  int primary() {
    if (accept("(")) {
      const int inner = expression();
      expect(")");
      syntax_.nodes[inner].bracketed = true;
      return inner;
    }
    if (next().kind > Token::Kind::real) expected("a value");
    const Token& token = take();
    if (token.kind == Token::Kind::integer)
      return add({.kind = Node::Kind::integer, .place = token.place, .integer = token.integer});
    if (token.kind == Token::Kind::real)
      return add({.kind = Node::Kind::real, .place = token.place, .real = token.real});
    if (accept("[")) return add({Node::Kind::sample, token.place, list("]"), std::string(token.text)});
    if (!accept("(")) return add({Node::Kind::name, token.place, {}, std::string(token.text)});
    if (look_up<Reduction>(reductions, token.text)) fail_inner_reduction(token);
    if (const auto sampling = look_up<Sampling>(samplings, token.text)) return sample(token, *sampling);
    return token.text == "size" ? size(token) : call(token, list(")"));
  }

  std::vector<int> list(std::string_view closing) {
    std::vector<int> values;
    if (accept(closing)) return values;
    do {
      values.push_back(expression());
    } while (accept(","));
    expect(closing);
    return values;
  }

  std::string array_name(const Token& call) {
    if (next().kind != Token::Kind::name || !next(1).is(",")) {
      fail_at(call.place, "{} takes an array's name, and then {}", call.text,
              call.is("size") ? "an axis" : "its coordinates");
    }
    return name();
  }

  int size(const Token& call) {
    std::string array = array_name(call);
    expect(",");
    std::vector<int> axis = list(")");
    if (axis.size() != 1) fail_at(call.place, "size takes 2 arguments, got {}", axis.size() + 1);
    return add({Node::Kind::size, call.place, std::move(axis), std::move(array)});
  }

  int sample(const Token& call, Sampling sampling) {
    Node node{.kind = Node::Kind::sample, .place = call.place, .word = array_name(call), .sampling = sampling};
    while (accept(",")) {
      if (accept_option("fill")) {
        node.fill = expression();
      } else if (accept_option("border")) {
        node.border = border();
      } else if (next(1).is("=")) {
        expected("a coordinate, border= or fill=");
      } else {
        node.operands.push_back(expression());
      }
    }
    expect(")");
    return add(std::move(node));
  }

  Border border() {
    const std::string_view word = next().text;
    const auto found = look_up<Border>(
        borders, normalised(next().kind == Token::Kind::quoted ? word.substr(1, word.size() - 2) : word));
    if (!found) expected("a border: constant, nearest, reflect, mirror or wrap");
    take();
    return *found;
  }

  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  Syntax syntax_;
};

}  // namespace

Syntax parse(std::string_view text) { return Parser(text).run(); }

std::string_view name_of(Reduction reduction) { return reductions.at(static_cast<int>(reduction)); }

}  // namespace graft::formula
