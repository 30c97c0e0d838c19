#include "routines/pipelines/joint.h"

#include <bit>

#include "core/overlap.h"
#include "formula/limits.h"
#include "formula/syntax/join.h"

namespace graft::routines::pipelines {
namespace {

constexpr i64 most_joined = 128, most_loaded = 32, most_reducing = 8;

// In operations for each element.
constexpr f64 heaviest_step = 1000, heaviest_joint = 3000;
constexpr f64 heaviest_repeated = 400;  // work before a reduction is done again after it, unless a line fits a block
constexpr f64 heaviest_spread = 48;     // a smaller step's work is done again for every element of the domain...
constexpr i64 small_domain = 1 << 17;   // ...which costs less than a launch up to here

View with_axes(View view, u32 missing_axes) {
  for (int axis = 0; missing_axes >> axis != 0; ++axis) {
    if (missing_axes >> axis & 1) view = view.expanded(axis);
  }
  return view;
}

View with_rank(const View& view, int rank) { return with_axes(view, (1U << (rank - view.rank())) - 1); }

bool is_same_array(const View& a, const View& b) { return a.type == b.type && same_elements(a, b); }

bool needs_own_domain(const formula::Syntax& syntax) { return syntax.has_reductions || syntax.index_count > 0; }

bool is_measured(const formula::Syntax& syntax, int symbol) {
  return std::ranges::any_of(syntax.nodes, [&](const formula::Node& node) {
    return node.kind == formula::Node::Kind::size && node.symbol == symbol;
  });
}

}  // namespace

bool can_join(const Step& step) {
  if (!step.formula || step.formula->operations > heaviest_step || step.formula->domain.product() == 0) return false;
  return formula::can_be_joined(step.formula->source->syntax()) &&
         std::ranges::all_of(step.formula->plan->passes,
                             [](const formula::Pass& pass) { return pass.rounding == formula::Rounding::exact; });
}

std::optional<Joint> Joint::of(std::span<const Step* const> steps) {
  if (std::ssize(steps) > most_joined) return std::nullopt;
  const auto extent = [](const Step* step) {
    return std::pair(step->formula->domain.product(), step->formula->domain.size());
  };
  Joint joint;
  joint.domain_ = std::ranges::max(steps, {}, extent)->formula->domain;
  for (const Step* step : steps) {
    // A step with fewer axes lacks the first ones, or those that an earlier reduction dropped.
    const int lacking = joint.domain_.size() - step->formula->domain.size();
    if (lacking < 0) return std::nullopt;
    std::vector<u32> choices{(1U << lacking) - 1};
    for (const Access& write : joint.writes_) {
      if (std::popcount(write.missing_axes) == lacking && std::ranges::count(choices, write.missing_axes) == 0)
        choices.push_back(write.missing_axes);
    }
    const auto fits = [&](u32 missing_axes) {
      Joint tried = choices.size() == 1 ? std::move(joint) : joint;
      return tried.add(*step, missing_axes) && (joint = std::move(tried), true);
    };
    if (std::ranges::none_of(choices, fits)) return std::nullopt;
  }
  return joint.is_worth_it() ? std::optional(std::move(joint)) : std::nullopt;
}

bool Joint::add(const Step& step, u32 missing_axes) {
  const FormulaCall& call = *step.formula;
  const formula::Syntax& syntax = call.source->syntax();
  const Dims own = with_axes(View::packed(Type::u8, nullptr, call.domain), missing_axes).shape;
  if (broadcast_shapes(own, domain_) != domain_ || (needs_own_domain(syntax) && call.domain != domain_)) return false;
  const std::size_t first_read = reads_.size();
  for (int symbol = 0; symbol < syntax.externals; ++symbol) {
    if (step.operands[symbol] && syntax.symbols[symbol].is_input && !add_read(step, symbol, missing_axes)) return false;
  }
  const bool is_after_reduction =
      std::ranges::any_of(std::span(reads_).subspan(first_read), &Access::follows_reduction);
  feeds_back_ |= is_after_reduction;
  if (own != domain_ && !is_after_reduction && call.operations > heaviest_spread && domain_.product() > small_domain)
    return false;
  for (const formula::Plan::Output& output : call.plan->outputs) {
    if (!add_write(step, output, missing_axes, is_after_reduction || syntax.has_reductions)) return false;
  }
  steps_.push_back(&step);
  return true;
}

bool Joint::add_read(const Step& step, int symbol, u32 missing_axes) {
  const formula::Syntax& syntax = step.formula->source->syntax();
  const formula::Symbol& name = syntax.symbols[symbol];
  Access read{static_cast<int>(steps_.size()), symbol, *step.operands[symbol], {}, missing_axes, false};
  View& view = read.operand.view;
  read.operand.is_written = read.operand.is_new = false;
  if (name.needs_array) {
    if ((missing_axes & (missing_axes + 1)) != 0) return false;
    read.is_in_step = !name.read_elsewhere && view.shape == domain_;
  } else {
    view = with_axes(with_rank(view, step.formula->domain.size()), missing_axes);
    read.is_in_step = true;
  }
  if (read.is_in_step) read.spread = view.broadcast(domain_);
  for (auto at = std::ssize(writes_); at-- > 0 && read.source < 0;) {
    if (!overlaps(writes_[at].operand.view, view)) continue;
    if (!read.is_in_step || !is_same_array(writes_[at].spread, read.spread) || is_measured(syntax, symbol))
      return false;
    read.source = static_cast<int>(at);
    read.follows_reduction = writes_[at].follows_reduction;
  }
  reads_.push_back(read);
  return true;
}

bool Joint::add_write(const Step& step, const formula::Plan::Output& output, u32 missing_axes, bool follows_reduction) {
  const bool is_reduced = step.formula->source->names()[output.symbol].is_reduced;
  Access write{static_cast<int>(steps_.size()),    output.symbol, *step.operands[output.symbol], {},
               missing_axes | output.dropped_axes, true};
  const View placed = with_axes(write.operand.view, write.missing_axes);
  if (placed.rank() != domain_.size()) return false;
  if (!is_reduced) write.operand.view = placed;
  write.operand.is_read = write.operand.is_new = false;
  write.spread = placed.broadcast(domain_);
  write.follows_reduction = follows_reduction;
  // Loads see memory as it was, so only the last pass may write where they read, each element in its own place.
  for (const Access& read : reads_) {
    if (read.source >= 0 || !overlaps(read.operand.view, placed)) continue;
    if (is_reduced || !read.is_in_step || placed.shape != domain_ || !same_elements(read.operand.view, placed))
      return false;
  }
  for (Access& earlier : writes_) {
    if (!overlaps(earlier.operand.view, placed)) continue;
    if (earlier.step == write.step || !is_same_array(earlier.spread, write.spread)) return false;
    earlier.is_overwritten = true;
  }
  writes_.push_back(write);
  return true;
}

bool Joint::is_worth_it() const {
  f64 operations = 0;
  i64 reducing = 0, numbers = 0;
  for (const Step* step : steps_) {
    operations += step->formula->operations;
    reducing += step->formula->source->syntax().has_reductions ? 1 : 0;
    numbers += std::ranges::count_if(step->operands, [](const std::optional<Operand>& it) { return !it; });
  }
  std::vector<View> loaded;
  for (const Access& read : reads_) {
    if (read.source < 0 && std::ranges::count(loaded, read.operand.view) == 0) loaded.push_back(read.operand.view);
  }
  const bool repeats_much = feeds_back_ && domain_.product() > small_domain && operations > heaviest_repeated;
  return operations <= heaviest_joint && !repeats_much && reducing <= most_reducing &&
         numbers <= formula::most_numbers && std::ssize(loaded) <= most_loaded;
}

std::optional<Step> Joint::as_step(const std::vector<bool>& is_read_later) const {
  Step joined{.name = "fused", .formula = FormulaCall{.domain = domain_}, .calls = static_cast<int>(steps_.size())};
  FormulaCall& call = *joined.formula;
  const auto add_name = [&](const std::optional<Operand>& operand, const Value& number = {}) {
    joined.operands.push_back(operand);
    call.numbers.push_back(number);
    return static_cast<int>(call.numbers.size()) - 1;
  };
  std::vector<formula::JoinedPart> parts;
  for (const Step* step : steps_) {
    const FormulaCall& own = *step->formula;
    auto& links = parts.emplace_back(formula::JoinedPart{&own.source->syntax()}).links;
    links.resize(own.numbers.size());
    for (std::size_t symbol = 0; symbol < links.size(); ++symbol) {
      if (!step->operands[symbol]) links[symbol].input = add_name(std::nullopt, own.numbers[symbol]);
    }
    for (const auto [symbol, index] : own.parameters) call.parameters.push_back({links[symbol].input, index});
  }
  const auto link_of = [&](const Access& it) -> formula::Link& { return parts[it.step].links[it.symbol]; };
  const auto is_whole = [&](const Access& it) { return !parts[it.step].syntax->symbols[it.symbol].needs_array; };
  for (const Access& read : reads_) {
    if (read.source >= 0) {
      link_of(read).passed = link_of(writes_[read.source]).result = read.source;
      continue;
    }
    const Access& first = *std::ranges::find_if(reads_, [&](const Access& it) {
      return &it == &read || (it.source < 0 && is_whole(it) && is_whole(read) &&
                              it.operand.block == read.operand.block && it.operand.view == read.operand.view);
    });
    link_of(read).input = &first == &read ? add_name(read.operand) : link_of(first).input;
  }
  bool stores = false;
  for (const Access& write : writes_) {
    formula::Link& link = link_of(write);
    link.type = write.operand.view.type;
    if (write.is_overwritten || !is_read_later[write.operand.block]) continue;
    stores = true;
    link.output = add_name(write.operand);
    for (int axis = 0; axis < domain_.size() && write.operand.view.rank() == domain_.size(); ++axis)
      link.collapsed_axes |= write.operand.view.shape[axis] != domain_[axis] ? 1U << axis : 0;
  }
  const auto arrays = std::ranges::count_if(joined.operands, [](const auto& it) { return it.has_value(); });
  if (!stores || arrays > formula::most_arrays) return std::nullopt;
  call.source = std::make_shared<formula::Source>(
      formula::join(parts, static_cast<int>(call.numbers.size()), static_cast<int>(writes_.size()), domain_));
  return joined;
}

}  // namespace graft::routines::pipelines
