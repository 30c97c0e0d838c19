#include "routines/pipelines/recording.h"

#include "core/error.h"
#include "core/overlap.h"
#include "routines/pipelines/registry.h"

namespace graft::routines::pipelines {
namespace {

constexpr i64 most_steps = 1 << 20;
constexpr std::size_t most_parts = 64;

bool writes_over_another(std::span<const ArrayUse> arrays) {
  for (const ArrayUse& written : arrays) {
    for (const ArrayUse& other : written.array&& written.is_written ? arrays : arrays.first(0)) {
      if (&other != &written && other.array && overlaps(*other.array, *written.array)) return true;
    }
  }
  return false;
}

}  // namespace

std::shared_ptr<Recording> Recording::of(const Context& context) {
  return Registry<Recording>::instance().find(context, calling_thread());
}

Recording::Recording(Context& context) : context_(context.shared_from_this()), first_serial_(Array::take_serial()) {}

void Recording::begin_call() {
  if (std::ssize(script_.steps) >= most_steps) fail(Status::limit, "a recording may have 2^20 calls: end this one");
  formulas_.clear();
  jobs_accounted_for_ = context_->jobs();
  has_waited_ = false;
}

// A formula may run others, to copy its inputs; those are its own affair.
void Recording::note_formula(FunctionRef<void()> run, FunctionRef<Step()> describe) {
  if (is_in_formula_ || formulas_.size() > most_parts) return run();
  is_in_formula_ = true;
  const AtScopeEnd leave([&] { is_in_formula_ = false; });
  const i64 jobs_before = context_->jobs();
  run();
  jobs_accounted_for_ += context_->jobs() - jobs_before;
  formulas_.push_back(describe());
}

void Recording::add(Step step) { script_.steps.push_back(std::move(step)); }

void Recording::add_formulas(std::string_view name) {
  for (Step& step : std::exchange(formulas_, {})) {
    step.name = name;
    add(std::move(step));
  }
}

void Recording::add_call(Step step, std::span<const ArrayUse> arrays) {
  step.is_direct |= has_waited_;
  for (const auto& [array, is_written] : arrays) {
    step.operands.push_back(array ? std::optional(operand_of(*array, !is_written, is_written)) : std::nullopt);
    step.is_direct |= array && array->is_host();
  }
  const bool is_all_formulas = context_->jobs() == jobs_accounted_for_ && formulas_.size() <= most_parts;
  if (is_all_formulas && !step.is_direct && !step.has_state && !writes_over_another(arrays))
    step.parts = std::move(formulas_);
  for (Step& part : step.parts) part.name = step.name;
  formulas_.clear();
  add(std::move(step));
}

// Its arrays are where they are now, and its intermediates become ours.
void Recording::add_script(const Script& script) {
  if (std::ssize(script_.steps) + std::ssize(script.steps) > most_steps)
    fail(Status::limit, "a recording may have 2^20 calls: end this one");
  std::vector<int> blocks;
  for (const Block& block : script.blocks) {
    blocks.push_back(block.owner ? block_of(*block.owner) : static_cast<int>(script_.blocks.size()));
    if (!block.owner) script_.blocks.push_back({.kind = Block::Kind::intermediate});
  }
  const auto fix_parameters = [&](Step& step) {
    if (!step.formula) return;
    for (const auto [symbol, index] : std::exchange(step.formula->parameters, {}))
      step.formula->numbers[symbol] = script.parameters[index];
  };
  for (Step step : script.steps) {
    step.for_each_operand([&](Operand& operand) {
      operand.view = shifted_by(operand.view, script.blocks[operand.block].shift);
      operand.block = blocks[operand.block];
    });
    fix_parameters(step);
    std::ranges::for_each(step.parts, fix_parameters);
    add(std::move(step));
  }
}

bool Recording::is_made_here(const Array& array) const {
  return array.serial() > first_serial_ && array.maker() == calling_thread();
}

int Recording::block_of(const Array& array) {
  if (const auto found = blocks_.find(array.serial()); found != blocks_.end()) return found->second;
  const auto number = static_cast<int>(script_.blocks.size());
  Block& block = script_.blocks.emplace_back(Block{.kind = Block::Kind::intermediate, .is_host = array.is_host()});
  if (is_made_here(array)) {
    made_.emplace(number, array);
  } else {
    block.kind = Block::Kind::held;
    block.owner = array;
  }
  return blocks_[array.serial()] = number;
}

Operand Recording::operand_of(const Array& array, bool is_read, bool is_written) {
  return {array, block_of(array), is_read, is_written};
}

Parameter Recording::add_parameter(int symbol, int index, f64 value) {
  if (index >= std::ssize(script_.parameters)) script_.parameters.resize(index + 1);
  script_.parameters[index] = value;
  return {symbol, index};
}

void Recording::pin(const Array& array) {
  const int number = block_of(array);
  if (script_.blocks[number].kind == Block::Kind::argument)
    fail(Status::recording, "array is an argument of the recording, so its address changes from run to run");
  script_.blocks[number].owner = array;
  pinned_.push_back(number);
}

void Recording::make_argument(const Array& array) {
  const int number = block_of(array);
  script_.arguments.push_back(number);
  script_.blocks[number] = {.kind = Block::Kind::argument, .is_host = array.is_host(), .recorded = View(array)};
  made_.erase(number);
}

Array Recording::add_argument(const Array& array) {
  Array alias = array.alias();
  make_argument(alias);
  return alias;
}

bool Recording::can_be_result(const Array& array) const {
  const auto known = blocks_.find(array.serial());
  const Block* block = known == blocks_.end() ? nullptr : &script_.blocks[known->second];
  return is_made_here(array) && array.is_all_of_its_memory() &&
         (!block || (block->kind == Block::Kind::intermediate && !block->owner));
}

Script Recording::finish() {
  for (const auto& [number, watch] : made_) {
    Block& block = script_.blocks[number];
    block.owner = watch.lock();
    if (block.owner) block.kind = Block::Kind::held;
  }
  // Calls that failed, or were more than formulas, have left blocks that no step names.
  std::vector<int> numbers(script_.blocks.size(), -1);
  std::vector<Block> used;
  const auto renumber = [&](int& block) {
    if (numbers[block] < 0) {
      numbers[block] = static_cast<int>(used.size());
      used.push_back(script_.blocks[block]);
    }
    block = numbers[block];
  };
  std::ranges::for_each(script_.arguments, renumber);
  std::ranges::for_each(pinned_, renumber);
  for (Step& step : script_.steps) step.for_each_operand([&](Operand& operand) { renumber(operand.block); });
  script_.blocks = std::move(used);
  return std::move(script_);
}

void refuse_if_recording(const Context& context, std::string_view remedy) {
  if (Recording::of(context))
    fail(Status::recording, "this waits for the device, so it cannot be recorded: {}", remedy);
}

}  // namespace graft::routines::pipelines
