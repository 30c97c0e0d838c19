#include "routines/formulas/run.h"

#include "core/overlap.h"
#include "core/overwriting.h"
#include "core/scope.h"
#include "formula/graph/evaluate.h"
#include "formula/limits.h"
#include "formula/source.h"
#include "routines/arrays.h"
#include "routines/result.h"
#include "routines/transposes.h"

namespace graft::routines {
namespace {

using formula::BindingClass;
using formula::Op;
using formula::Symbol;

Dims without_axes(Dims shape, u32 axes) {
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (axes >> axis & 1) shape.erase(axis);
  }
  return shape;
}

BindingClass class_of_number(const Value& value) {
  if (const i64* integer = std::get_if<i64>(&value)) {
    return {BindingClass::Kind::number, Type::i64,
            *integer > -formula::small_integer && *integer < formula::small_integer};
  }
  return {BindingClass::Kind::number, std::holds_alternative<f64>(value) ? Type::f64 : Type::c128};
}

BindingClass class_of(const Value& value) {
  if (const Array* array = std::get_if<Array>(&value)) return {BindingClass::Kind::array, array->type};
  return std::holds_alternative<std::monostate>(value) ? BindingClass() : class_of_number(value);
}

u64 bits_of_number(const Value& value, i64 part) {
  if (const i64* integer = std::get_if<i64>(&value)) return formula::to_bits(*integer);
  if (const f64* real = std::get_if<f64>(&value)) return formula::to_bits(*real);
  const auto [real, imaginary] = std::get<ComplexNumber>(value);
  return formula::to_bits(part == 0 ? real : imaginary);
}

// Whether its one output is its one input, byte for byte. A bool is stored as 0 or 1, whatever it was.
bool only_copies(const formula::Pass& pass) {
  if (pass.streams.size() != 2 || pass.stores.size() != 1 || !pass.streams[1].is_memory()) return false;
  const Type type = pass.streams[0].type;
  const auto is_loaded = [&](int part) {
    const formula::Instruction& stored = pass.body[pass.stores[0].values[part]];
    return stored.op == Op::load && stored.detail == part;
  };
  return type == pass.streams[1].type && type != Type::boolean && is_loaded(0) && (!is_complex(type) || is_loaded(1));
}

bool overwrites_an_input(std::span<const Symbol> names, std::span<const Value> bound) {
  for (std::size_t written = 0; written < names.size(); ++written) {
    const Array* output = std::get_if<Array>(&bound[written]);
    for (std::size_t read = 0; output && names[written].is_output && read < names.size(); ++read) {
      const Array* input = std::get_if<Array>(&bound[read]);
      if (input && names[read].is_input && overlaps(*input, *output)) return true;
    }
  }
  return false;
}

}  // namespace

void FormulaRun::collect() {
  const auto names = source_->names();
  inputs_.assign(names.size(), nullptr);
  outputs_.assign(names.size(), nullptr);
  int arrays = 0;
  for (std::size_t at = 0; at < names.size(); ++at) {
    const Symbol& name = names[at];
    const Array* array = std::get_if<Array>(&bound_[at]);
    if (std::holds_alternative<std::monostate>(bound_[at])) {
      if (name.is_input) fail(Status::formula, "the input {} is not bound", name.name);
      if (name.is_subscripted_output)
        fail(Status::formula, "{} has subscripts, so it must be bound: it gives their ranges", name.name);
    }
    if (name.is_output && array) check_out(array, array->type, array->shape, name.name);
    inputs_[at] = name.is_input ? array : nullptr;
    outputs_[at] = name.is_output ? array : nullptr;
    arrays += array || name.is_output ? 1 : 0;
  }
  if (arrays > formula::most_arrays || std::ssize(names) - arrays > formula::most_numbers) {
    fail(Status::limit, "the formula has {} arrays and {} numbers, but may have {} and {}", arrays,
         names.size() - arrays, formula::most_arrays, formula::most_numbers);
  }
}

void FormulaRun::find_domain() {
  const auto names = source_->names();
  const auto shaping = [&](std::size_t at) {
    return names[at].is_reduced ? nullptr : outputs_[at] ? outputs_[at] : names[at].read_whole ? inputs_[at] : nullptr;
  };
  domain_ = {};
  for (std::size_t at = 0; at < names.size(); ++at) {
    const View* view = shaping(at);
    if (!view || view->shape == domain_) continue;
    const std::optional<Dims> wider = broadcast_shapes(domain_, view->shape);
    for (std::size_t other = 0; !wider; ++other) {
      if (!shaping(other) || broadcast_shapes(shaping(other)->shape, view->shape)) continue;
      fail(Status::shape, "{} has shape {} and {} has shape {}, which do not broadcast together", names[other].name,
           to_text(shaping(other)->shape), names[at].name, to_text(view->shape));
    }
    domain_ = *wider;
  }
  checked_bytes(Type::u8, domain_);
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (!outputs_[at] || names[at].is_reduced) continue;
    if (outputs_[at]->shape != domain_) {
      fail(Status::shape, "{} has shape {}, but the formula's arrays broadcast to {}", names[at].name,
           to_text(outputs_[at]->shape), to_text(domain_));
    }
    if (const int indices = source_->syntax().index_count;
        names[at].is_subscripted_output && indices != domain_.size()) {
      fail(Status::shape, "{} has rank {}, but {} subscripts", names[at].name, domain_.size(), indices);
    }
  }
}

void FormulaRun::copy_overlapping_inputs() {
  const auto names = source_->names();
  for (std::size_t written = 0; written < names.size(); ++written) {
    if (!outputs_[written]) continue;
    const View& output = *outputs_[written];
    for (std::size_t at = 0; at < names.size(); ++at) {
      if (at < written && outputs_[at] && overlaps(*outputs_[at], output)) {
        fail(Status::argument, "the outputs {} and {} overlap", names[at].name, names[written].name);
      }
      const Symbol& name = names[at];
      if (!inputs_[at] || !(name.read_whole || name.read_at_own_index || name.read_elsewhere)) continue;
      const bool in_place = !name.read_elsewhere && !names[written].is_reduced && same_elements(*inputs_[at], output);
      if (in_place || !overlaps(*inputs_[at], output)) continue;
      copies_.reserve(names.size());
      inputs_[at] = &copies_.emplace_back(convert(std::get<Array>(bound_[at]), inputs_[at]->type));
    }
  }
}

void FormulaRun::choose_plan() {
  const auto names = source_->names();
  signature_.bindings.assign(names.size(), {});
  signature_.rank = std::ranges::any_of(names, &Symbol::is_reduced) ? domain_.size() : 0;
  signature_.wide = domain_.product() >= formula::small_integer;
  for (std::size_t at = 0; at < names.size(); ++at) {
    BindingClass& binding = signature_.bindings[at];
    for (const View* view : {outputs_[at], inputs_[at]}) {
      if (!view) continue;
      binding = {BindingClass::Kind::array, view->type};
      signature_.wide |= view->highest() - view->lowest() + 1 >= formula::small_integer;
      if (!names[at].needs_array) continue;
      binding.rank = static_cast<u8>(view->rank());
      binding.packed_rows = view->rank() > 0 && view->strides.back() == 1;
      for (const i64 size : view->shape) signature_.wide |= size >= formula::small_integer;
    }
    if (names[at].is_input && !inputs_[at]) binding = class_of_number(bound_[at]);
  }
  plan_ = source_->plan(signature_);
}

void FormulaRun::check_results() const {
  for (const formula::Plan::Output& output : plan_->outputs) {
    const Symbol& name = source_->names()[output.symbol];
    if (!name.is_reduced) continue;
    const Dims shape = without_axes(domain_, output.reduced_axes);
    if (output.needs_elements && domain_.product() == 0 && shape.product() != 0) {
      fail(Status::shape, "{} is the extreme of no elements, since the formula's shape is {}", name.name,
           to_text(domain_));
    }
    check_out(std::get_if<Array>(&bound_[output.symbol]), output.type, shape, name.name);
  }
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
      default: return formula::evaluate(instruction, {operand(0), operand(1), operand(2)});
    }
  };
  for (std::size_t at = 0; at < setup_.size(); ++at) setup_[at] = value_of(plan_->setup[at]);
}

void FormulaRun::count_effort() {
  for (Sweep& sweep : sweeps_) {
    sweep.effort = effort_of(*plan_, sweep.pass, setup_);
    if (sweep.effort.counted > formula::most_operations) {
      fail(Status::limit, "the formula takes {:.0f} operations per element, but may take 2^22: shorten its loops",
           sweep.effort.counted);
    }
  }
}

void FormulaRun::arrange(Context& context) {
  arranged_for_.clear();
  sweeps_.clear();
  fresh_.clear();
  collect();
  find_domain();
  copy_overlapping_inputs();
  choose_plan();
  check_results();
  fresh_.reserve(plan_->outputs.size());
  for (const formula::Plan::Output& output : plan_->outputs) {
    if (outputs_[output.symbol]) continue;
    outputs_[output.symbol] = &fresh_.emplace_back(context, output.type, without_axes(domain_, output.reduced_axes));
  }
  setup_.resize(plan_->setup.size());
  for (const formula::Pass& pass : plan_->passes) sweeps_.emplace_back(pass, domain_, inputs_, outputs_, setup_);
  if (!copies_.empty()) return;
  arranged_for_.reserve(bound_.size());
  for (const Value& value : bound_) {
    const Array* array = std::get_if<Array>(&value);
    arranged_for_.push_back({class_of(value), array ? View(*array) : View()});
  }
}

bool FormulaRun::is_still_arranged() const {
  // Where an output is bound, a new address may overlap. Otherwise only its alignment counts.
  const std::uintptr_t telling_bits = fresh_.size() < plan_->outputs.size() ? ~std::uintptr_t{0} : 15;
  return std::ranges::equal(bound_, arranged_for_, [&](const Value& value, const Likeness& last) {
    const Array* array = std::get_if<Array>(&value);
    if (class_of(value) != last.kind) return false;
    if (!array) return true;
    const auto changed_bits =
        reinterpret_cast<std::uintptr_t>(array->data) ^ reinterpret_cast<std::uintptr_t>(last.view.data);
    return (changed_bits & telling_bits) == 0 && array->shape == last.view.shape && array->strides == last.view.strides;
  });
}

void FormulaRun::execute(Context& context, const formula::Source& source, std::span<const Value> bound,
                         std::span<Value> made, Mode mode) {
  source_ = &source;
  bound_ = bound;
  const AtScopeEnd let_go([&] {
    copies_.clear();
    for (Array& array : fresh_) array.drop_memory();
  });
  if (!arranged_for_.empty() && is_still_arranged()) {
    for (Array& array : fresh_) array = Array(context, array.type, array.shape);
  } else {
    arrange(context);
  }
  compute_setup();
  count_effort();
  for (Sweep& sweep : sweeps_) {
    const formula::Pass& pass = sweep.pass;
    if (sweep.kept.size() == 0) continue;
    if (mode == Mode::prepare) {
      context.use<Formulas>()->prepare(sweep);
    } else if (!only_copies(pass) ||
               !try_transpose(context, *inputs_[pass.streams[1].source], *outputs_[pass.streams[0].source])) {
      run_step(&sweep != sweeps_.data() && overwrites_an_input(source.names(), bound),
               [&] { context.use<Formulas>()->run(sweep); });
    }
  }
  if (mode == Mode::prepare) return;
  auto fresh = fresh_.begin();
  for (const formula::Plan::Output& output : plan_->outputs) {
    if (!std::holds_alternative<Array>(bound[output.symbol])) made[output.symbol] = *fresh++;
  }
}

}  // namespace graft::routines
