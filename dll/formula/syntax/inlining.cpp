// Puts a copy of a function's statements before each statement that calls it, so that each call has locals, and
// types, of its own. A function assigns nothing outside itself, so the order of evaluation does not matter.
#include <algorithm>

#include "formula/limits.h"
#include "formula/syntax/syntax.h"

namespace graft::formula {
namespace {

using Kind = Statement::Kind;

class Inliner {
 public:
  Inliner(Body& out, std::span<const Definition> definitions) : out_(out), definitions_(definitions) {}

  void copy(const Body& body) {
    std::vector<int> moved_to(body.nodes.size());
    const auto move = [&](int& node) { node = node < 0 ? node : moved_to[node]; };
    for (Statement statement : body.statements) {
      for (int at = statement.first_node; at < statement.end_node; ++at) {
        Node node = body.nodes[at];
        std::ranges::for_each(node.operands, move);
        move(node.fill);
        if (node.kind == Node::Kind::user_call) node = expand(node);
        moved_to[at] = static_cast<int>(out_.nodes.size());
        out_.nodes.push_back(std::move(node));
      }
      for (int* node : {&statement.value, &statement.limit, &statement.most_rounds}) move(*node);
      std::ranges::for_each(statement.subscripts, move);
      add(std::move(statement));
    }
  }

 private:
  // It takes every node that no statement has yet.
  void add(Statement statement) {
    statement.first_node = out_.statements.empty() ? 0 : out_.statements.back().end_node;
    statement.end_node = static_cast<int>(out_.nodes.size());
    out_.statements.push_back(std::move(statement));
    if (std::ssize(out_.nodes) + std::ssize(out_.statements) > most_nodes) {
      fail(Status::limit, "with its calls inlined, the formula has over 2^17 parts: call less often, or use a loop");
    }
  }

  const Definition& checked_definition(const Node& call) const {
    const auto found = std::ranges::find(definitions_, call.word, &Definition::name);
    if (found == definitions_.end()) fail_at(call.place, "there is no function named {}", call.word);
    const std::size_t arity = found->parameters.size();
    if (call.operands.size() != arity) {
      fail_at(call.place, "{} takes {} argument{}, got {}", call.word, arity, arity == 1 ? "" : "s",
              call.operands.size());
    }
    if (std::ranges::count(active_, &*found) != 0)
      fail_at(call.place, "{} calls itself, but there is no recursion: use a loop", call.word);
    if (std::ssize(active_) >= deepest_nesting)
      at_place(call.place, [] { fail(Status::limit, "calls may be nested at most {} deep", deepest_nesting); });
    return *found;
  }

  Node expand(const Node& call) {
    const Definition& definition = checked_definition(call);
    Statement opening{Kind::call, call.place, call.word};
    std::vector<Statement> copies;
    for (std::size_t at = 0; at < call.operands.size(); ++at) {
      const std::string& parameter = definition.parameters[at];
      Node& argument = out_.nodes[call.operands[at]];
      const auto assigns = [&](const Statement& it) { return it.kind == Kind::assign && it.target == parameter; };
      if (argument.kind == Node::Kind::name && std::ranges::none_of(definition.body.statements, assigns)) {
        argument.kind = Node::Kind::alias;
        opening.parameters.push_back(parameter);
        opening.subscripts.push_back(call.operands[at]);
      } else {
        copies.push_back({.kind = Kind::let, .place = argument.place, .target = parameter, .value = call.operands[at]});
      }
    }
    const i64 statement = std::ssize(out_.statements);
    add(std::move(opening));
    for (Statement& let : copies) add(std::move(let));
    active_.push_back(&definition);
    copy(definition.body);
    active_.pop_back();
    add({Kind::end, call.place});
    return {.kind = Node::Kind::returned, .place = call.place, .integer = statement};
  }

  Body& out_;
  std::span<const Definition> definitions_;
  std::vector<const Definition*> active_;
};

// Whether no path reaches the end of a function.
bool always_returns(const Body& body) {
  struct Block {
    bool returns = false, first_half_returns = false;
  };
  std::vector<Block> blocks(1);
  for (const Statement& statement : body.statements) {
    if (statement.kind == Kind::loop || statement.kind == Kind::branch) blocks.emplace_back();
    if (statement.kind == Kind::leave_call) blocks.back().returns = true;
    if (statement.kind == Kind::otherwise) blocks.back() = {false, blocks.back().returns};
    if (statement.kind != Kind::end) continue;
    const Block closed = blocks.back();
    blocks.pop_back();
    blocks.back().returns |= closed.returns && closed.first_half_returns;
  }
  return blocks.back().returns;
}

}  // namespace

Syntax inline_calls(Parsed parsed) {
  for (Definition& definition : parsed.definitions) {
    if (!always_returns(definition.body)) fail_at(definition.place, "{} can end without a return", definition.name);
    remove_exits(definition.body);
  }
  remove_exits(parsed.main);
  const Body main = std::exchange<Body>(parsed.main, {});
  parsed.main.nodes.reserve(main.nodes.size());
  Inliner(parsed.main, parsed.definitions).copy(main);
  return std::move(parsed.main);
}

}  // namespace graft::formula
