#include "routines/formulas/run.h"

#include "core/overlap.h"
#include "core/overwriting.h"
#include "core/scope.h"
#include "formula/graph/evaluate.h"
#include "formula/limits.h"
#include "formula/plan/traits.h"
#include "formula/source.h"
#include "formula/syntax/habits.h"
#include "routines/arrays.h"
#include "routines/formulas/domain.h"
#include "routines/result.h"
#include "routines/transposes.h"

namespace graft::routines {
namespace {

using formula::Op;
using formula::Symbol;

// Whether its one output is its one input, byte for byte. A bool is stored as 0 or 1, whatever it was.
bool only_copies(const formula::Pass& pass) {
  if (pass.streams.size() != 2 || pass.stores.size() != 1 || !pass.gathered.empty() || !pass.reducers.empty())
    return false;
  if (!pass.streams[1].is_memory() || !pass.streams[0].order.empty() || !pass.streams[1].order.empty()) return false;
  const Type type = pass.streams[0].type;
  const auto is_loaded = [&](int part) {
    const formula::Instruction& stored = pass.body[pass.stores[0].values[part]];
    return stored.op == Op::load && stored.detail == part;
  };
  return type == pass.streams[1].type && type != Type::boolean && is_loaded(0) && (!is_complex(type) || is_loaded(1));
}

bool overwrites_an_input(std::span<const Symbol> names, std::span<const View* const> arrays) {
  for (std::size_t written = 0; written < names.size(); ++written) {
    for (std::size_t read = 0; arrays[written] && names[written].is_output && read < names.size(); ++read) {
      if (arrays[read] && names[read].is_input && overlaps(*arrays[read], *arrays[written])) return true;
    }
  }
  return false;
}

}  // namespace

void FormulaRun::collect() {
  const auto names = source_->names();
  for (auto* list : {&arrays_, &inputs_, &outputs_}) list->assign(names.size(), nullptr);
  int arrays = 0;
  for (std::size_t at = 0; at < names.size(); ++at) {
    const Symbol& name = names[at];
    const Array* array = std::get_if<Array>(&bound_[at]);
    const bool is_whole = name.writing == Symbol::Writing::whole;
    if (std::holds_alternative<std::monostate>(bound_[at])) {
      if (!is_whole || (name.is_subscripted_output && !source_->syntax().has_over))
        fail(Status::formula, "{} has subscripts, so it must be bound: it gives their ranges", name.name);
      if (name.is_input)
        fail(Status::formula, "the input {} is not bound{}", name.name, formula::unbound_hint(source_->syntax(), name));
    }
    if (name.is_output && array) check_out(array, array->type, array->shape, name.name);
    arrays_[at] = array;
    inputs_[at] = name.is_input || name.is_conditional || !is_whole ? array : nullptr;
    outputs_[at] = name.is_output ? array : nullptr;
    arrays += array || name.is_output ? 1 : 0;
  }
  if (arrays > formula::most_arrays || std::ssize(names) - arrays > formula::most_numbers) {
    fail(Status::limit, "the formula has {} arrays and {} numbers, but may have {} and {}", arrays,
         names.size() - arrays, formula::most_arrays, formula::most_numbers);
  }
}

Dims FormulaRun::named_domain() const {
  Dims shape;
  for (const int size : plan_->domain) shape.push_back(std::max<i64>(formula::from_bits<i64>(setup_[size]), 0));
  return shape;
}

void FormulaRun::copy_overlapping_inputs() {
  const auto names = source_->names();
  for (std::size_t written = 0; written < names.size(); ++written) {
    if (!outputs_[written]) continue;
    const View& output = *outputs_[written];
    const bool is_written_in_step = !names[written].is_reduced && names[written].writing == Symbol::Writing::whole &&
                                    std::ranges::is_sorted(names[written].index_axes) && output.shape == domain_;
    for (std::size_t at = 0; at < names.size(); ++at) {
      if (at < written && outputs_[at] && overlaps(*outputs_[at], output)) {
        fail(Status::argument, "the outputs {} and {} overlap", names[at].name, names[written].name);
      }
      const Symbol& name = names[at];
      if (!inputs_[at] || !(name.read_whole || name.read_at_own_index || name.read_elsewhere)) continue;
      const bool in_place = !name.read_elsewhere && is_written_in_step && same_elements(*inputs_[at], output);
      if (in_place || !overlaps(*inputs_[at], output)) continue;
      copies_.reserve(names.size());
      inputs_[at] = &copies_.emplace_back(convert(std::get<Array>(bound_[at]), inputs_[at]->type));
    }
  }
}

void FormulaRun::choose_plan(bool long_loops) {
  const formula::Syntax& syntax = source_->syntax();
  signature_.bindings.resize(syntax.externals);
  signature_.rank = syntax.has_reductions || !syntax.reads_old_outputs ? domain_.size() : 0;
  signature_.wide = domain_.product() >= formula::small_integer;
  signature_.long_loops = long_loops;
  for (int at = 0; at < syntax.externals; ++at) {
    const Symbol& name = syntax.symbols[at];
    const View* array = inputs_[at] ? inputs_[at] : outputs_[at];
    formula::BindingClass& binding = signature_.bindings[at] =
        array ? class_of(*array, name) : class_of_number(bound_[at], name);
    binding.is_full = syntax.has_reductions && outputs_[at] && !name.is_reduced && array->shape == domain_;
    for (const View* view : {inputs_[at], outputs_[at]}) signature_.wide |= view && is_wide(*view, name);
  }
  plan_ = source_->plan(signature_);
  setup_.resize(plan_->setup.size());
  compute_setup();
}

void FormulaRun::compute_setup() {
  const auto value_of = [&](const formula::Instruction& instruction) -> u64 {
    const auto axis = static_cast<int>(instruction.detail);
    const auto operand = [&](int at) { return instruction.operands[at] < 0 ? 0 : setup_[instruction.operands[at]]; };
    switch (instruction.op) {
      case Op::constant: return instruction.detail;
      case Op::number: return bits_of_number(bound_[instruction.source], instruction.detail);
      case Op::size: return inputs_[instruction.source]->shape[axis];
      case Op::stride: return inputs_[instruction.source]->strides[axis];
      case Op::extent: return domain_[axis];
      case Op::limb_bits: return limb_bits_;
      default: return formula::evaluate(instruction, {operand(0), operand(1), operand(2)});
    }
  };
  for (std::size_t at = 0; at < setup_.size(); ++at) setup_[at] = value_of(plan_->setup[at]);
}

bool FormulaRun::has_long_loops() const {
  return std::ranges::any_of(plan_->passes, [&](const formula::Pass& pass) {
    return pass.regions.size() > 1 && work_of(*plan_, pass, setup_).cycles() > formula::most_cycles_at_once;
  });
}

void FormulaRun::count_work() {
  f64 addends = 1;
  for (BoundPass& pass : passes_) {
    pass.work = work_of(*plan_, pass.pass, setup_);
    if (pass.work.counted > formula::most_operations) {
      fail(Status::limit, "the formula takes {:.0f} operations per element, but may take 2^32: shorten its loops",
           pass.work.counted);
    }
    addends = std::max(addends, pass.work.accumulations * static_cast<f64>(pass.kept.size()));
  }
  const i64 bits = addends == 1 ? 62 : std::max(61 - std::ilogb(addends), 1);
  if (std::exchange(limb_bits_, bits) != bits) compute_setup();
}

void FormulaRun::bind_passes(Context& context) {
  if (plan_->in_lines) {
    passes_.emplace_back(*plan_->in_lines, domain_, inputs_, outputs_, setup_).work =
        work_of(*plan_, *plan_->in_lines, setup_);
    if (domain_.product() > 0 && context.use<Formulas>()->holds_lines(passes_.back())) return;
    passes_.clear();
  }
  temporaries_.arrange(*plan_, domain_, arrays_);
  for (const View& view : temporaries_.views()) {
    inputs_.push_back(&view);
    outputs_.push_back(&view);
  }
  for (const formula::Pass& pass : plan_->passes) {
    const auto [array, axes] = pass.domain;
    passes_.emplace_back(pass, array < 0 ? collapsed(domain_, axes) : arrays_[array]->shape, inputs_, outputs_, setup_);
  }
}

void FormulaRun::arrange(Context& context) {
  const formula::Syntax& syntax = source_->syntax();
  arranged_for_.clear();
  passes_.clear();
  fresh_.clear();
  fresh_symbols_.clear();
  temporaries_ = {};
  collect();
  if (syntax.has_over) {
    domain_ = Dims::filled(syntax.index_count, 0);
    choose_plan(false);
    domain_ = named_domain();
  }
  domain_ =
      syntax.joined_over ? *syntax.joined_over : find_domain(syntax, arrays_, syntax.has_over ? &domain_ : nullptr);
  copy_overlapping_inputs();
  choose_plan(false);
  if (has_long_loops()) choose_plan(true);
  check_outputs(syntax, *plan_, arrays_, domain_);
  fresh_.reserve(plan_->outputs.size());
  for (const formula::Plan::Output& output : plan_->outputs) {
    if (outputs_[output.symbol]) continue;
    fresh_symbols_.push_back(output.symbol);
    outputs_[output.symbol] = &fresh_.emplace_back(
        placed_.empty() ? Array(context, output.type, shape_of(output, syntax.symbols[output.symbol], domain_))
                        : std::get<Array>(placed_[output.symbol]));
  }
  bind_passes(context);
  if (!copies_.empty()) return;
  arranged_for_.reserve(bound_.size());
  for (int at = 0; at < syntax.externals; ++at) {
    arranged_for_.push_back(arrays_[at] ? ArrangedFor{{}, *arrays_[at]} : ArrangedFor{signature_.bindings[at], {}});
  }
}

bool FormulaRun::is_still_arranged() const {
  const auto names = source_->names();
  // Where an output is bound, a new address may overlap. Otherwise only its alignment counts.
  const auto outputs = std::ranges::count_if(names, &Symbol::is_output);
  const std::uintptr_t telling_bits = std::ssize(fresh_) < outputs && placed_.empty() ? ~std::uintptr_t{0} : 15;
  for (std::size_t at = 0; at < arranged_for_.size(); ++at) {
    const auto& [number, last] = arranged_for_[at];
    const Array* array = std::get_if<Array>(&bound_[at]);
    if (!array || !last) {
      if (array || last || class_of_number(bound_[at], names[at]) != number) return false;
      continue;
    }
    const auto changed_bits =
        reinterpret_cast<std::uintptr_t>(array->data) ^ reinterpret_cast<std::uintptr_t>(last->data);
    if ((changed_bits & telling_bits) != 0 || array->type != last->type || array->shape != last->shape ||
        array->strides != last->strides) {
      return false;
    }
  }
  return !arranged_for_.empty();
}

// Whether the last arrangement serves for this run's numbers and addresses.
bool FormulaRun::renew(Context& context) {
  if (!is_still_arranged()) return false;
  compute_setup();
  if ((!plan_->domain.empty() && named_domain() != domain_) || has_long_loops() != signature_.long_loops) return false;
  for (std::size_t at = 0; at < fresh_.size(); ++at) {
    Array& array = fresh_[at];
    const std::byte* before = array.data;
    array = placed_.empty() ? Array(context, array.type, array.shape) : std::get<Array>(placed_[fresh_symbols_[at]]);
    if ((array.data - before) % 16 != 0) return false;
  }
  return true;
}

void FormulaRun::run_passes(Context& context) {
  const Buffer memory = temporaries_.allocate(context);
  temporaries_.fill(context, memory);
  for (BoundPass& bound : passes_) {
    const formula::Pass& pass = bound.pass;
    if (bound.kept.size() == 0) continue;
    if (only_copies(pass) &&
        try_transpose(context, *inputs_[pass.streams[1].source], *outputs_[pass.streams[0].source]))
      continue;
    run_step(&bound != passes_.data() && overwrites_an_input(source_->names(), arrays_),
             [&] { context.use<Formulas>()->run(bound); });
  }
}

void FormulaRun::execute(Context& context, const formula::Source& source, std::span<const Value> bound,
                         std::span<Value> made, Mode mode) {
  source_ = &source;
  bound_ = bound;
  placed_ = mode == Mode::replay ? made : made.first(0);
  const AtScopeEnd let_go([&] {
    copies_.clear();
    for (Array& array : fresh_) array.drop_memory();
  });
  if (!renew(context)) arrange(context);
  count_work();
  for (BoundPass& pass : passes_) {
    if (mode == Mode::prepare && pass.kept.size() != 0) context.use<Formulas>()->prepare(pass);
  }
  if (mode == Mode::prepare || mode == Mode::plan) return;
  run_passes(context);
  for (std::size_t at = 0; at < fresh_.size(); ++at) made[fresh_symbols_[at]] = fresh_[at];
}

}  // namespace graft::routines
