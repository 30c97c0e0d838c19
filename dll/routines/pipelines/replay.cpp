#include "routines/pipelines/replay.h"

#include <bit>
#include <chrono>

#include "core/overlap.h"
#include "core/overwriting.h"
#include "routines/pipelines/fusion.h"
#include "routines/pipelines/profile.h"

namespace graft::routines::pipelines {
namespace {

// Until they are laid out, intermediates lie apart at addresses that no memory has.
constexpr std::intptr_t first_unreal_address = std::intptr_t{1} << 60;
constexpr std::intptr_t widest_alignment = 64;  // that of a Buffer

constexpr std::size_t longest_explanation = 60'000;

std::intptr_t address_in(const View& view, i64 offset) {
  return reinterpret_cast<std::intptr_t>(view.data) + offset * size_of(view.type);
}

std::string outputs_of(const Step& step) {
  std::string list;
  for (const std::optional<Operand>& it : step.operands) {
    if (it && it->is_written)
      list += text("{}{} {}", list.empty() ? "; writes " : ", ", name_of(it->view.type), to_text(it->view.shape));
  }
  return list;
}

}  // namespace

Replay::Replay(Context& context, Workspace& workspace, const Script& script)
    : context_(context),
      workspace_(workspace),
      unowned_{Array::unowned(context, false), Array::unowned(context, true)},
      places_(script.blocks.size()),
      launch_seconds_(context.launch_seconds) {
  survey(script);
  pattern_ = overlap_pattern(script);
  std::vector<Step> steps = script.steps;
  for (Step& step : steps)
    step.for_each_operand([&](Operand& it) { it.view = shifted_by(it.view, places_[it.block].planned_shift); });
  for (Step& step : fused(std::move(steps), script.blocks)) {
    const Action* previous = actions_.empty() ? nullptr : &actions_.back();
    Action& action = actions_.emplace_back();
    action.step = std::move(step);
    const Step& own = action.step;
    action.label =
        text("step {}: {}", actions_.size(), own.calls > 1 ? text("{} formulas, fused", own.calls) : own.name);
    if (action.step.is_direct || !context.is_gpu()) continue;
    const bool goes_on = previous && previous->tape;
    action.tape = goes_on ? previous->tape : tapes_.emplace_back(context.make_tape()).get();
    action.track = goes_on ? previous->track + 1 : 0;
  }
  lay_out(script);
}

void Replay::survey(const Script& script) {
  for (Step step : script.steps) {
    step.for_each_operand([&](const Operand& it) {
      if (it.view.empty()) return;
      Place& place = places_[it.block];
      const std::intptr_t first = address_in(it.view, it.view.lowest());
      place.first = place.end == 0 ? first : std::min(place.first, first);
      place.end = std::max(place.end, address_in(it.view, it.view.highest() + 1));
      place.is_written |= it.is_written;
      place.is_read |= it.is_read;
    });
  }
  std::intptr_t unreal = first_unreal_address;
  for (int block = 0; block < std::ssize(places_); ++block) {
    Place& place = places_[block];
    if (script.blocks[block].kind != Block::Kind::intermediate) {
      place.planned_shift = script.blocks[block].shift;
      outside_.push_back(block);
      updates_in_place_ |= place.is_read && place.is_written;
      continue;
    }
    place.first -= place.first % widest_alignment;
    place.planned_shift = unreal - place.first;
    unreal += round_up(place.end - place.first, widest_alignment);
  }
}

// An intermediate has its stretch from the first step that names it to the last.
void Replay::lay_out(const Script& script) {
  const auto for_each_intermediate = [&](int number, auto visit) {
    actions_[number].step.for_each_operand([&](const Operand& it) {
      if (script.blocks[it.block].kind == Block::Kind::intermediate && !it.view.empty()) visit(places_[it.block]);
    });
  };
  for (int number = 0; number < std::ssize(actions_); ++number)
    for_each_intermediate(number, [&](Place& place) { place.last_action = number; });
  std::vector<Stretch> taken;
  for (int number = 0; number < std::ssize(actions_); ++number) {
    for_each_intermediate(number, [&](Place& place) {
      if (place.stretch.bytes == 0) place.stretch = take_stretch(taken, place.end - place.first);
      workspace_.want(place.stretch.end());
    });
    actions_[number].taken = taken;
    for_each_intermediate(number, [&](const Place& place) {
      if (place.last_action == number) std::erase(taken, place.stretch);
    });
  }
}

// The pairs of blocks that may meet, if one of them is written, and how far apart they lie.
std::vector<i64> Replay::overlap_pattern(const Script& script) const {
  std::vector<i64> pattern;
  for (const int a : outside_) {
    if (!script.blocks[a].recorded) continue;
    for (const int b : outside_) {
      const i64 gap = script.blocks[a].shift - script.blocks[b].shift;
      const Place &first = places_[a], &second = places_[b];
      if (a != b && (first.is_written || second.is_written) && first.first + gap < second.end &&
          second.first < first.end + gap) {
        pattern.insert(pattern.end(), {a, b, gap});
      }
    }
  }
  return pattern;
}

bool Replay::suits(const Script& script) const {
  return launch_seconds_ == context_.launch_seconds && overlap_pattern(script) == pattern_;
}

void Replay::bind(Action& action, const Script& script) {
  const Step& step = action.step;
  action.bound.resize(step.operands.size());
  action.made.resize(step.operands.size());
  for (std::size_t at = 0; at < step.operands.size(); ++at) {
    if (const std::optional<Operand>& it = step.operands[at]) {
      (it->is_new ? action.made : action.bound)[at] =
          unowned_[script.blocks[it->block].is_host ? 1 : 0].with(shifted_by(it->view, places_[it->block].shift));
    } else if (step.formula) {
      action.bound[at] = step.formula->numbers[at];
    }
  }
  if (!step.formula) return;
  for (const auto [symbol, index] : step.formula->parameters) action.bound[symbol] = script.parameters[index];
}

void Replay::perform(Action& action) {
  const Workspace::Use use(workspace_, action.taken);
  if (!action.step.formula) return action.step.call(Operands(action.bound));
  action.run.execute(context_, *action.step.formula->source, action.bound, action.made, FormulaRun::Mode::replay);
}

// Writing the tapes shows how much scratch space the steps need, and if that moves the workspace, they are written
// again.
void Replay::bring_up_to_date(const Script& script) {
  do {
    workspace_.grow();
    std::vector<bool> has_moved(places_.size());
    for (std::size_t block = 0; block < places_.size(); ++block) {
      Place& place = places_[block];
      const std::ptrdiff_t shift =
          script.blocks[block].kind != Block::Kind::intermediate
              ? script.blocks[block].shift
              : reinterpret_cast<std::intptr_t>(workspace_.data()) + place.stretch.offset - place.first;
      has_moved[block] = std::exchange(place.shift, shift - place.planned_shift) != shift - place.planned_shift;
    }
    const bool has_grown = std::exchange(workspace_bytes_, workspace_.bytes()) != workspace_.bytes();
    const auto has_changed = [&](const Parameter& it) {
      return std::bit_cast<u64>(parameters_[it.index]) != std::bit_cast<u64>(script.parameters[it.index]);
    };
    for (Action& action : actions_) {
      bool is_stale = has_grown;
      action.step.for_each_operand([&](const Operand& it) { is_stale |= has_moved[it.block]; });
      if (!is_stale && !(action.step.formula && std::ranges::any_of(action.step.formula->parameters, has_changed)))
        continue;
      bind(action, script);
      if (action.tape) action.tape->write(action.track, [&] { perform(action); });
    }
    parameters_ = script.parameters;
  } while (workspace_.must_grow());
}

// A profile times each step, so it takes them one by one.
void Replay::play() {
  using Clock = std::chrono::steady_clock;
  const bool is_profiled = Profile::is_under_way(context_);
  f64 all_seconds = 0, seconds_before = 0;
  for (const Action& action : actions_) all_seconds += action.seconds;
  for (Action& action : actions_) {
    std::optional<Profile::Span> span;
    if (is_profiled) span.emplace(context_, action.label);
    if (action.tape) {
      if (is_profiled) action.tape->play_step(action.track);
      if (!is_profiled && action.track == 0) action.tape->play();
      continue;
    }
    Task::check_not_cancelled();
    context_.controls.begin_stretch(seconds_before / all_seconds, action.seconds / all_seconds);
    seconds_before += action.seconds;
    const Clock::time_point start = Clock::now();
    run_step(updates_in_place_ && &action != &actions_.front(), [&] { perform(action); });
    action.seconds = std::chrono::duration<f64>(Clock::now() - start).count() + 1e-9;
  }
}

void Replay::run(const Script& script) {
  bring_up_to_date(script);
  play();
  // The steps that are on no tape have only now shown what they need.
  if (workspace_.must_grow()) run_step(updates_in_place_, [&] { bring_up_to_date(script); });
}

std::string Replay::explain(const Script& script) {
  bring_up_to_date(script);
  std::string lines;
  i64 launches = 0, submissions = 0;
  for (const Action& action : actions_) {
    const i64 own = action.tape ? action.tape->launches_of(action.track) : 0;
    launches += own;
    if (lines.size() > longest_explanation) continue;
    lines += action.label + outputs_of(action.step);
    if (context_.is_gpu())
      lines += action.tape ? text("; {} launch{}", own, own == 1 ? "" : "es") : "; called directly";
    lines += lines.size() > longest_explanation ? "\n...\n" : "\n";
  }
  for (const auto& tape : tapes_) submissions += tape->submissions();
  return text("calls: {}; steps: {}{}; bytes of workspace: {}\n{}", script.steps.size(), actions_.size(),
              context_.is_gpu() ? text("; launches: {}; submissions: {}", launches, submissions) : "",
              workspace_.wanted_bytes(), lines);
}

}  // namespace graft::routines::pipelines
