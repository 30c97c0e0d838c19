#include "formula/lower/outputs.h"

#include "formula/functions/operators.h"

namespace graft::formula {

using Writing = Symbol::Writing;

void Outputs::assign(const Statement& statement) {
  const int symbol = statement.symbol;
  const Symbol& name = work_.syntax.symbols[symbol];
  if (name.writing != Writing::whole) return write_by_subscripts(statement);
  locals_.set(symbol, as_inferred(expressions_.assigned_by(statement), *types_[symbol]));
  locals_.note_assigned(symbol);
  const Reduced* reduced = name.is_reduced ? expressions_.reduced(statement.value) : nullptr;
  if (!reduced) return;
  const Stage stage = work_.graph.stages[reduced->stage];
  store({symbol, reduced->value.type(), stage.domain.collapsed_axes, stage.reduced_axes}, reduced->value, stage);
  reduced_.insert(symbol);
}

void Outputs::write_by_subscripts(const Statement& statement) {
  const int symbol = statement.symbol;
  const bool is_owned = work_.writing_of(symbol) == Writing::owned;
  const Places places = work_.places_in_array(expressions_.subscripts(statement.subscripts), symbol);
  const Tensor given = is_owned ? expressions_.assigned_by(statement) : expressions_.value(statement.value);
  const Tensor values = as_inferred(given, {given.kind(), places.shape});
  for (std::size_t at = 0; at < values.items.size(); ++at) {
    const Value& value = values.items[at];
    if (is_owned) {
      put(work_, symbol, locate(work_.builder(), work_.signature, symbol, places.coordinates[at], false), value);
    } else {
      Scatter& scatter = scatters_.try_emplace(symbol, work_, symbol, types_[symbol]->kind).first->second;
      scatter.write(places.coordinates[at], statement.update == Statement::Update::subtract ? negative(value) : value);
    }
  }
}

void Outputs::store(Plan::Output output, const Value& value, const Stage& stage) {
  const int symbol = output.symbol;
  const Symbol& name = work_.syntax.symbols[symbol];
  const BindingClass& bound = work_.signature.bindings[symbol];
  const Type type = bound.kind == BindingClass::Kind::array ? bound.type : output.type;
  Value stored = stored_in(name, type, value);
  if (name.is_conditional) {
    const int flag = locals_.assigned_flag(symbol);
    const Term is_assigned = locals_.has(flag) ? locals_.read(flag).items[0].real : work_.builder().boolean(false);
    stored = choice(is_assigned, stored, converted(work_.from_outside(symbol).items[0], type));
  }
  const Stream stream = work_.stream_of(symbol, stage.reduces ? Stream::Role::result : Stream::Role::output, type);
  for (int part = 0; part < part_count(type); ++part)
    work_.graph.store(stream, part, part == 0 ? stored.real : stored.imaginary, stage);
  work_.graph.plan.outputs.push_back(output);
}

// Only where literals and the elements' types alone show it: a bound number could be anything.
void Outputs::warn_if_saturated(int symbol, const Tensor& value) const {
  const Type type = value.kind().type;
  const Range range = value.items[0].real.range(), room = Range::of(type);
  if (work_.signature.bindings[symbol].kind != BindingClass::Kind::unbound || !is_integer(type) || size_of(type) == 8 ||
      (value.origin & origin::open_number) != 0 || range.within(room)) {
    return;
  }
  const Symbol& name = work_.syntax.symbols[symbol];
  work_.graph.plan.warnings.push_back(
      {name.place, text("{0} is made as {1}, so its values saturate at {2:.0f}; convert an operand, as in {3}(x), or "
                        "bind {0} to a wider array",
                        name.name, name_of(type), range.high > room.high ? room.high : room.low,
                        size_of(type) < 4 ? "i32" : "i64")});
}

void Outputs::finish() {
  for (auto& [symbol, scatter] : scatters_) scatter.finish();
  for (int symbol = 0; symbol < work_.syntax.externals; ++symbol) {
    const Symbol& name = work_.syntax.symbols[symbol];
    if (!name.is_output || name.writing != Writing::whole || reduced_.contains(symbol)) continue;
    const Tensor value = locals_.has(symbol) ? locals_.read(symbol) : zero_of(work_.builder(), types_[symbol]->kind);
    const bool keeps_shape = (value.origin & origin::reduction) != 0 && !name.is_subscripted_output &&
                             !name.is_conditional && !work_.signature.bindings[symbol].is_full;
    const u32 collapsed = name.collapsed_axes.value_or(keeps_shape ? work_.all_axes() & ~value.origin : 0);
    const Stage stage{.phase = collapsed == 0 ? Stage::Phase::elements : Stage::Phase::kept_shapes,
                      .domain = {-1, collapsed}};
    warn_if_saturated(symbol, value);
    store({symbol, value.kind().type, collapsed}, value.items[0], stage);
  }
}

}  // namespace graft::formula
