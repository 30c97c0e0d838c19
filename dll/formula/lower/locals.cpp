#include "formula/lower/locals.h"

#include "formula/functions/operators.h"
#include "formula/limits.h"

namespace graft::formula {
namespace {

// Up to here, choosing among registers is faster than memory.
constexpr i64 longest_in_registers = 16;

// No range is kept for a table's integers, since elements that skip a block may read what was never entered.
Type table_type(Kind kind) {
  if (kind.type == Type::boolean) return Type::i32;
  return is_integer(kind.type) && kind.type != Type::u64 ? Type::i64 : machine_type(kind.type);
}

}  // namespace

Locals::Locals(const Workshop& work, Guesses& guesses)
    : work_(work), builder_(work.builder()), guesses_(guesses), values_(assigned_flag(work.syntax.externals)) {
  for (const int symbol : guesses.tables) tables_[symbol] = {};
  for (int symbol = 0; symbol < work.syntax.externals; ++symbol) {
    if (!work.syntax.symbols[symbol].is_differentiated_by || !work.syntax.symbols[symbol].read_whole) continue;
    const Tensor bound = work.from_outside(symbol);
    set(symbol, as_inferred(bound, {floating(bound.kind())}));
  }
}

void Locals::note_assigned(int symbol) {
  if (work_.syntax.symbols[symbol].is_conditional)
    set(assigned_flag(symbol), Value{Kind::of_number(Type::boolean), builder_.boolean(true)});
}

void Locals::mark(int symbol, Origin origin) {
  if (has(symbol)) values_[symbol]->origin |= origin;
}

Tensor Locals::read(int symbol) {
  if (!has(symbol)) return work_.from_outside(symbol);
  Tensor value = *values_[symbol];
  for (i64 at = 0; is_table(symbol) && at < std::ssize(value.items); ++at)
    value.items[at] = look_up(symbol, builder_.integer(at));
  return value;
}

Value Locals::seeded(int symbol, Value value) const {
  if (symbol < std::ssize(work_.syntax.symbols) && work_.syntax.symbols[symbol].is_differentiated_by)
    value.real = builder_.ordered({Op::seed, value.real.type(), {value.real.id, -1, -1}});
  return value;
}

void Locals::set(int symbol, Tensor value) {
  for (Value& item : value.items) item = seeded(symbol, item);
  values_[symbol] = std::move(value);
  if (!is_table(symbol)) return;
  Tensor& tensor = *values_[symbol];
  tensor.origin |= origin::axes | origin::open_number | origin::compiled_in;
  for (int part = 0; part < part_count(tensor.kind().type); ++part) {
    if (tables_[symbol][part]) continue;
    tables_[symbol][part] = builder_.table(table_type(tensor.kind()), std::ssize(tensor.items));
    values_in_tables_ += std::ssize(tensor.items);
    if (values_in_tables_ > most_values_in_memory)
      fail(Status::limit, "vectors with computed subscripts may hold {} values together", most_values_in_memory);
  }
  for (i64 at = 0; at < std::ssize(tensor.items); ++at) enter(symbol, builder_.integer(at), tensor.items[at]);
}

Value Locals::look_up(int symbol, Term offset) const {
  const auto [real, imaginary] = tables_.at(symbol);
  const Value value = each_part({values_[symbol]->kind(), real, imaginary}, [&](Term table) {
    return builder_.ordered({Op::look_up, table.type(), {table.id, offset.id, -1}});
  });
  return value.type() == Type::boolean ? Value{value.kind, is_true(value)} : value;
}

void Locals::enter(int symbol, Term offset, const Value& value) {
  const Term place = select(builder_.mask(), offset, offset.like(-1));
  for (int part = 0; part < part_count(value.type()); ++part) {
    const Term table = tables_.at(symbol)[part];
    const Term entered = cast(part == 0 ? value.real : value.imaginary, table.type());
    builder_.ordered({Op::enter, table.type(), {table.id, place.id, entered.id}});
  }
}

Locals::Offsets Locals::offsets(int symbol, std::vector<Subscript> subscripts) const {
  const std::string& name = work_.syntax.symbols[symbol].name;
  const Dims shape = has(symbol) ? values_[symbol]->shape : Dims();
  if (shape.empty()) fail(Status::formula, "{} is one value, so it takes no subscripts", name);
  if (std::ssize(subscripts) > shape.size())
    fail(Status::shape, "{} has shape {}, but is given {} subscripts", name, to_text(shape), subscripts.size());
  subscripts.resize(shape.size());
  const Places places = work_.places(subscripts, shape, name);
  Offsets result{places.shape, {}, places.origin};
  for (const std::vector<Value>& coordinates : places.coordinates) {
    Term offset = builder_.integer(0), is_inside = builder_.boolean(true);
    for (int axis = 0; axis < shape.size(); ++axis) {
      require_integer(coordinates[axis], "a subscript");
      const Term at = converted(coordinates[axis], Type::i64).real, size = builder_.integer(shape[axis]);
      is_inside = is_inside & apply(Op::below, at, size);
      offset = builder_.wrapping(Op::add, builder_.wrapping(Op::multiply, offset, size), cast(at, Type::i32));
    }
    result.offsets.push_back(select(is_inside, offset, offset.like(-1)));
  }
  return result;
}

// If so, this attempt is void, and need not spell out a choice among so many.
bool Locals::turns_into_table(int symbol, Term offset) {
  if (offset.constant() || std::ssize(values_[symbol]->items) <= longest_in_registers ||
      work_.syntax.symbols[symbol].is_differentiated_by) {
    return false;
  }
  guesses_.tables.insert(symbol);
  guesses_.held = false;
  return true;
}

Tensor Locals::part(int symbol, std::vector<Subscript> subscripts) {
  const auto [shape, places, origin] = offsets(symbol, std::move(subscripts));
  const Tensor& whole = *values_[symbol];
  Tensor result(shape, {});
  result.origin = whole.origin | origin;
  for (const Term offset : places) {
    Value& item = result.items.emplace_back(zero_of(builder_, whole.kind()));
    if (is_table(symbol)) {
      item = look_up(symbol, offset);
    } else if (turns_into_table(symbol, offset)) {
      item = each_part(item, [&](Term part) { return builder_.variable(part, {}); });
    } else if (const std::optional<f64> known = offset.constant()) {
      if (*known >= 0) item = whole.items[static_cast<std::size_t>(*known)];
    } else {
      for (i64 at = 0; at < std::ssize(whole.items); ++at)
        item = choice(equal(offset, builder_.integer(at)), whole.items[at], item);
    }
  }
  return result;
}

void Locals::set_part(int symbol, std::vector<Subscript> subscripts, const Tensor& value) {
  const auto [shape, places, origin] = offsets(symbol, std::move(subscripts));
  Tensor& whole = *values_[symbol];
  const Tensor given = as_inferred(value, {whole.kind(), shape});
  whole.origin |= origin | value.origin;
  for (std::size_t number = 0; number < places.size(); ++number) {
    const Term offset = places[number];
    if (is_table(symbol)) {
      enter(symbol, offset, given.items[number]);
    } else if (const std::optional<f64> known = offset.constant()) {
      if (*known >= 0) whole.items[static_cast<std::size_t>(*known)] = seeded(symbol, given.items[number]);
    } else if (!turns_into_table(symbol, offset)) {
      for (i64 at = 0; at < std::ssize(whole.items); ++at)
        whole.items[at] =
            seeded(symbol, choice(equal(offset, builder_.integer(at)), given.items[number], whole.items[at]));
    }
  }
}

}  // namespace graft::formula
