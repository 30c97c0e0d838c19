// Turns break, continue and return into flags, so that later stages see only blocks that are left at their end.
//
//   for k in 0..n { if c { break }; rest }
//   let running = true; for k in 0..n while running { if c { running = false }; if running { rest } }
#include <ranges>

#include "formula/limits.h"
#include "formula/syntax/syntax.h"

namespace graft::formula {
namespace {

using Kind = Statement::Kind;

// How a loop is left early.
struct Exits {
  bool whole = false, round = false;
};

class ExitRemover {
 public:
  explicit ExitRemover(Body& body) : body_(body), old_(std::exchange(body.statements, {})), exits_(old_.size()) {}

  void run() {
    // A function's last statement needs no flag to be its last.
    if (!old_.empty() && old_.back().kind == Kind::leave_call) old_.pop_back();
    find_exits();
    blocks_.push_back({.flag = "#in_call"});
    if (returns_early_) set_flag(Kind::let, blocks_.back().flag, true, old_.front().place);
    for (std::size_t at = 0; at < old_.size(); ++at) rewrite(std::move(old_[at]), exits_[at]);
    close_guards({});
  }

 private:
  struct Block {
    bool is_loop = false;
    std::string flag;          // that is false once the rest of the innermost loop's round, or of the call, is skipped
    std::string running = {};  // of a loop
    bool is_left = false, is_returned_from = false;
    bool needs_guard = false;
    int guards = 0;
  };

  void find_exits() {
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < old_.size(); ++at) {
      const Kind kind = old_[at].kind;
      if (kind == Kind::loop || kind == Kind::branch) open.push_back(at);
      if (kind == Kind::end) open.pop_back();
      returns_early_ |= kind == Kind::leave_call;
      for (std::size_t depth = kind < Kind::leave_loop ? 0 : open.size(); depth-- > 0;) {
        if (old_[open[depth]].kind != Kind::loop) continue;
        (kind == Kind::leave_round ? exits_[open[depth]].round : exits_[open[depth]].whole) = true;
        if (kind != Kind::leave_call) break;
      }
    }
  }

  void add(Kind kind, const std::string& target, Node node) {
    const auto at = static_cast<int>(body_.nodes.size());
    body_.statements.push_back(
        {.kind = kind, .place = node.place, .target = target, .first_node = at, .end_node = at + 1, .value = at});
    body_.nodes.push_back(std::move(node));
  }

  void set_flag(Kind kind, const std::string& flag, bool value, Place place) {
    add(kind, flag, {.kind = Node::Kind::truth, .place = place, .integer = value});
  }

  void close_guards(Place place) {
    for (int& guards = blocks_.back().guards; guards > 0; --guards) body_.statements.push_back({Kind::end, place});
    blocks_.back().needs_guard = false;
  }

  void rewrite(Statement statement, Exits exits) {
    const Place place = statement.place;
    if (statement.kind == Kind::otherwise || statement.kind == Kind::end) close_guards(place);
    if (Block& block = blocks_.back(); std::exchange(block.needs_guard, false)) {
      add(Kind::branch, "", {Node::Kind::name, place, {}, block.flag});
      ++block.guards;
    }
    if (statement.kind >= Kind::leave_loop) return leave(statement.kind, place);
    if (statement.kind == Kind::loop) return open_loop(std::move(statement), exits);
    if (statement.kind == Kind::branch) blocks_.push_back({.flag = blocks_.back().flag});
    if (statement.kind == Kind::end) close_block();
    body_.statements.push_back(std::move(statement));
  }

  void open_loop(Statement loop, Exits exits) {
    const Place place = loop.place;
    Block block{.is_loop = true};
    if (exits.whole) {
      block.flag = block.running = loop.running_flag = text("#running{}", blocks_.size());
      set_flag(Kind::let, block.running, true, place);
    }
    body_.statements.push_back(std::move(loop));
    if (exits.round) {
      block.flag = text("#in_round{}", blocks_.size());
      set_flag(Kind::let, block.flag, true, place);
    }
    blocks_.push_back(std::move(block));
  }

  void close_block() {
    const Block closed = std::move(blocks_.back());
    blocks_.pop_back();
    Block& outer = blocks_.back();
    outer.needs_guard = closed.is_returned_from || (closed.is_left && !closed.is_loop);
    outer.is_left |= outer.needs_guard;
    outer.is_returned_from |= closed.is_returned_from;
  }

  void leave(Kind kind, Place place) {
    for (const Block& block : blocks_ | std::views::reverse) {
      if (!block.is_loop) continue;
      set_flag(Kind::assign, block.flag, false, place);
      if (kind != Kind::leave_round && block.running != block.flag) set_flag(Kind::assign, block.running, false, place);
      if (kind != Kind::leave_call) break;
    }
    if (kind == Kind::leave_call) set_flag(Kind::assign, blocks_.front().flag, false, place);
    if (std::ssize(body_.nodes) > most_nodes) fail(Status::limit, "the function has too many returns inside loops");
    Block& block = blocks_.back();
    block.is_left = block.needs_guard = true;
    block.is_returned_from |= kind == Kind::leave_call;
  }

  Body& body_;
  std::vector<Statement> old_;
  std::vector<Exits> exits_;  // by statement
  bool returns_early_ = false;
  std::vector<Block> blocks_;
};

}  // namespace

void remove_exits(Body& body) { ExitRemover(body).run(); }

}  // namespace graft::formula
