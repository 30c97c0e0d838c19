// Each step begins as a group of its own. It then takes in every earlier group that it has an array in common with, if
// the two can be brought together past those between them, and can be one formula.
#include "routines/pipelines/fusion.h"

#include <map>

#include "core/overlap.h"
#include "routines/pipelines/joint.h"

namespace graft::routines::pipelines {
namespace {

constexpr std::ptrdiff_t furthest_group = 64;

using Group = std::vector<const Step*>;

template <class Test>
bool any_pair(const Step& first, const Step& second, Test test) {
  for (const std::optional<Operand>& a : first.operands) {
    for (const std::optional<Operand>& b : second.operands) {
      if (a && b && test(*a, *b)) return true;
    }
  }
  return false;
}

template <class Test>
bool any_pair(const Group& first, const Group& second, Test test) {
  return std::ranges::any_of(first, [&](const Step* a) {
    return std::ranges::any_of(second, [&](const Step* b) { return any_pair(*a, *b, test); });
  });
}

bool collide(const Operand& a, const Operand& b) { return (a.is_written || b.is_written) && overlaps(a.view, b.view); }

bool must_keep_order(const Group& first, const Group& second) {
  return first.front()->has_state || second.front()->has_state || any_pair(first, second, collide);
}

bool share_memory(const Operand& a, const Operand& b) {
  return collide(a, b) || (a.view == b.view && a.view.size() > 1);
}

std::vector<Step> spelled_out(std::vector<Step> steps) {
  const auto collide_apart = [](const Operand& a, const Operand& b) { return &a != &b && collide(a, b); };
  std::vector<Step> all;
  for (Step& step : steps) {
    std::vector<Step> parts = std::move(step.parts);
    if (parts.empty() || any_pair(step, step, collide_apart)) {
      all.push_back(std::move(step));
    } else {
      std::ranges::move(parts, std::back_inserter(all));
    }
  }
  return all;
}

std::vector<Step> without_dead_work(std::vector<Step> steps, std::span<const Block> blocks) {
  std::vector<bool> is_needed;
  for (const Block& block : blocks) is_needed.push_back(block.kind != Block::Kind::intermediate);
  std::vector<Step> live;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    bool is_live = step->has_state;
    step->for_each_operand([&](const Operand& it) { is_live |= it.is_written && is_needed[it.block]; });
    if (!is_live) continue;
    // A routine may read what it writes.
    step->for_each_operand([&](const Operand& it) {
      if (it.is_read || !step->formula) is_needed[it.block] = true;
    });
    live.push_back(std::move(*step));
  }
  std::ranges::reverse(live);
  return live;
}

// Work that moves past other work keeps its inputs for longer, or makes its outputs sooner. In a loop, that would hold
// the arrays of all the rounds at once. A join that spares an array its trip through memory may hold one more.
bool holds_too_much(const Group& joined, std::span<const Block> blocks, bool moves_down, bool spares_a_trip) {
  constexpr f64 trifle = 4 << 20;
  std::map<int, i64> held;
  for (const Step* step : joined) {
    for (const std::optional<Operand>& it : step->operands) {
      if (it && blocks[it->block].kind == Block::Kind::intermediate && (moves_down ? it->is_read : it->is_written))
        held[it->block] = it->view.bytes();
    }
  }
  for (const Step* step : joined) {
    for (const std::optional<Operand>& it : step->operands) {
      if (it && (moves_down ? it->is_written : it->is_read)) held.erase(it->block);
    }
  }
  i64 total = 0, largest = 0;
  for (const auto& [block, bytes] : held) total += bytes, largest = std::max(largest, bytes);
  return static_cast<f64>(total) > trifle + (spares_a_trip ? 2.5 : 1.5) * static_cast<f64>(largest);
}

// Joins the group at `place` with an earlier one, and gives the place of the two.
std::optional<std::ptrdiff_t> join_one(std::vector<Group>& groups, std::ptrdiff_t place,
                                       std::span<const Block> blocks) {
  const Group& own = groups[place];
  for (std::ptrdiff_t other = place - 1; other >= std::max<std::ptrdiff_t>(place - furthest_group, 0); --other) {
    if (!can_join(*groups[other].front()) || !any_pair(groups[other], own, share_memory)) continue;
    const auto passes_those_between = [&](const Group& moved) {
      return std::none_of(groups.begin() + other + 1, groups.begin() + place,
                          [&](const Group& between) { return must_keep_order(moved, between); });
    };
    const bool moves_down = passes_those_between(groups[other]);
    if (!moves_down && !passes_those_between(own)) continue;
    Group both = groups[other];
    both.insert(both.end(), own.begin(), own.end());
    if (other + 1 < place && holds_too_much(both, blocks, moves_down, any_pair(groups[other], own, collide))) continue;
    if (!Joint::of(both)) continue;
    groups[moves_down ? place : other] = std::move(both);
    groups.erase(groups.begin() + (moves_down ? other : place));
    return moves_down ? place - 1 : other;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Step> fused(std::vector<Step> steps, std::span<const Block> blocks) {
  steps = without_dead_work(spelled_out(std::move(steps)), blocks);
  std::vector<Group> groups;
  for (const Step& step : steps) {
    groups.push_back({&step});
    std::optional<std::ptrdiff_t> place = std::ssize(groups) - 1;
    while (place && can_join(step)) place = join_one(groups, *place, blocks);
  }

  std::vector<bool> is_read_later;
  for (const Block& block : blocks) is_read_later.push_back(block.kind != Block::Kind::intermediate);
  std::vector<Step> made;
  const auto add = [&](Step step) {
    step.for_each_operand([&](const Operand& it) {
      if (it.is_read || !step.formula) is_read_later[it.block] = true;
    });
    made.push_back(std::move(step));
  };
  for (auto group = groups.rbegin(); group != groups.rend(); ++group) {
    const std::optional<Joint> joint = group->size() > 1 ? Joint::of(*group) : std::nullopt;
    if (const std::optional<Step> step = joint ? joint->as_step(is_read_later) : std::nullopt) {
      add(*step);
    } else {
      std::for_each(group->rbegin(), group->rend(), [&](const Step* each) { add(*each); });
    }
  }
  std::ranges::reverse(made);
  return made;
}

}  // namespace graft::routines::pipelines
