#include "routines/formulas/formula.h"

#include <bitset>
#include <functional>

#include "core/scope.h"
#include "formula/limits.h"
#include "routines/formulas/explain.h"
#include "routines/pipelines/recording.h"

namespace graft::routines {
namespace {

using formula::Symbol;

template <class Test>
std::string list_names(const formula::Source& source, Test test) {
  std::string list;
  for (const Symbol& name : source.names()) {
    if (std::invoke(test, name)) list += (list.empty() ? "" : " ") + name.name;
  }
  return list;
}

bool is_unbound(const Value& value) { return std::holds_alternative<std::monostate>(value); }

}  // namespace

Formula::Formula(Context& context, std::string_view text, std::initializer_list<Binding> bindings)
    : context_(context.shared_from_this()),
      source_(formula::Source::of(text)),
      bound_(source_->names().size()),
      made_(bound_.size()) {
  for (const Binding& binding : bindings) set(binding.name, binding.value);
}

Snapshot Formula::snapshot() const {
  const std::lock_guard lock(mutex_);
  return {source_, bound_};
}

std::string Formula::input_names() const { return list_names(*source_, &Symbol::is_input); }

std::string Formula::output_names() const { return list_names(*source_, &Symbol::is_output); }

int Formula::find(std::string_view name) const {
  const auto names = source_->names();
  const auto found = std::ranges::find(names, name, &Symbol::name);
  if (found == names.end()) {
    const std::vector<Symbol>& symbols = source_->syntax().symbols;
    if (const auto other = std::ranges::find(symbols, name, &Symbol::name); other != symbols.end()) {
      if (other->role != Symbol::Role::index)
        fail(Status::formula, "{} is a local of the formula, so it has no input or output named '{}'", name, name);
      fail(Status::formula,
           "{0} is an index, so it cannot be bound; to write where an array says, bind that to another name, as in let "
           "{0} = bins",
           name);
    }
    fail(Status::formula, "the formula has no input or output named '{}'; it has: {}", truncated(name, 100),
         list_names(*source_, [](const Symbol&) { return true; }));
  }
  return static_cast<int>(found - names.begin());
}

void Formula::set(std::string_view name, Value value) {
  const int at = find(name);
  const Symbol& symbol = source_->names()[at];
  if (!is_unbound(value) && !std::holds_alternative<Array>(value) && (symbol.is_output || symbol.needs_array)) {
    fail(Status::formula, "{} must be an array, since the formula {} it", name,
         symbol.is_output ? "writes" : "subscripts or measures");
  }
  const std::lock_guard lock(mutex_);
  bound_[at] = std::move(value);
  made_[at] = {};
  std::erase_if(parameters_, [&](const Varied& it) { return it.symbol == at; });
}

void Formula::set_parameter(std::string_view name, i32 index, f64 value) {
  constexpr i32 most_parameters = 1 << 16;
  if (index < 0 || index >= most_parameters)
    fail(Status::argument, "index is {}, but must be from 0 to {}", index, most_parameters - 1);
  set(name, value);
  const std::lock_guard lock(mutex_);
  if (const auto recording = pipelines::Recording::of(*context_))
    parameters_.push_back({find(name), index, recording->serial()});
}

void Formula::prepare() {
  const std::lock_guard lock(mutex_);
  run_.execute(*context_, *source_, bound_, made_, FormulaRun::Mode::prepare);
}

void Formula::run() {
  const std::lock_guard lock(mutex_);
  run_locked();
}

void Formula::run_locked() {
  const auto execute = [&] { run_.execute(*context_, *source_, bound_, made_, FormulaRun::Mode::run); };
  const std::shared_ptr<pipelines::Recording> recording = pipelines::Recording::of(*context_);
  recording ? recording->note_formula(execute, [&] { return as_step(*recording); }) : execute();
}

pipelines::Step Formula::as_step(pipelines::Recording& recording) const {
  pipelines::FormulaCall call{.source = source_, .numbers = bound_, .domain = run_.domain(), .plan = run_.plan()};
  pipelines::Step step;
  for (std::size_t at = 0; at < bound_.size(); ++at) {
    const Symbol& name = source_->names()[at];
    const bool is_new = is_unbound(bound_[at]);
    std::optional<pipelines::Operand>& operand = step.operands.emplace_back();
    if (const Array* array = std::get_if<Array>(is_new ? &made_[at] : &bound_[at])) {
      const bool builds_on_it = name.is_conditional || name.writing != Symbol::Writing::whole;
      operand = recording.operand_of(*array, !is_new && (name.is_input || builds_on_it), name.is_output);
      operand->is_new = is_new;
      call.numbers[at] = {};
    }
  }
  for (const auto& [symbol, index, serial] : parameters_) {
    if (serial == recording.serial())
      call.parameters.push_back(recording.add_parameter(symbol, index, std::get<f64>(bound_[symbol])));
  }
  for (const BoundPass& pass : run_.passes()) call.operations += pass.work.operations;
  step.formula = std::move(call);
  return step;
}

std::string Formula::warnings() const {
  const std::lock_guard lock(mutex_);
  return describe_warnings(*source_, run_.plan().get());
}

std::string Formula::explain() {
  const std::lock_guard lock(mutex_);
  run_.execute(*context_, *source_, bound_, made_, FormulaRun::Mode::plan);
  return describe_run(*source_, run_);
}

Array Formula::get_array(std::string_view name) const {
  const int at = find(name);
  const std::lock_guard lock(mutex_);
  for (const Value* value : {&bound_[at], &made_[at]}) {
    if (const Array* array = std::get_if<Array>(value)) return *array;
  }
  fail(Status::formula, "{} has no array: {}", name,
       source_->names()[at].is_output ? "run the formula first" : "none is bound to it");
}

Array Formula::apply(std::span<const Array> inputs, const Array* out) {
  const auto names = source_->names();
  if (std::ranges::count_if(names, &Symbol::is_output) != 1) {
    fail(Status::formula, "the formula must have one output, but has these: {}", output_names());
  }
  const auto output = std::ranges::find_if(names, &Symbol::is_output) - names.begin();
  const std::lock_guard lock(mutex_);
  if (!is_unbound(bound_[output]))
    fail(Status::formula, "the output {} is bound: unbind it, and pass it as out", names[output].name);
  if (!out && names[output].is_input)
    fail(Status::formula, "{} is updated in place, so it must be passed as out", names[output].name);

  std::bitset<formula::most_arrays + formula::most_numbers> lent;
  for (std::size_t at = 0; at < names.size(); ++at) lent[at] = is_unbound(bound_[at]);
  if (lent.count() != inputs.size() + 1) {
    fail(Status::formula, "inputs has {} arrays, but these inputs are unbound: {}", inputs.size(),
         list_names(*source_, [&](const Symbol& name) { return !name.is_output && lent[&name - names.data()]; }));
  }
  const AtScopeEnd give_back([&] {
    for (std::size_t at = 0; at < names.size(); ++at) {
      if (lent[at]) bound_[at] = {};
    }
  });
  for (std::size_t at = 0, next = 0; at < names.size(); ++at) {
    if (lent[at] && !names[at].is_output) bound_[at] = inputs[next++];
  }
  if (out) bound_[output] = *out;
  run_locked();
  return out ? *out : std::get<Array>(std::exchange(made_[output], {}));
}

Array evaluate(std::string_view text, std::initializer_list<Binding> bindings, const Array* out) {
  const Array* any = out;
  for (const Binding& binding : bindings) any = any ? any : std::get_if<Array>(&binding.value);
  if (!any) fail(Status::internal, "a formula of numbers alone needs an output");
  return Formula(any->context(), text, bindings).apply({}, out);
}

}  // namespace graft::routines
