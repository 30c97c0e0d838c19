#include "formula/lower/expressions.h"

#include "formula/functions/functions.h"
#include "formula/functions/sampling.h"
#include "formula/limits.h"

namespace graft::formula {

void Expressions::evaluate(const Statement& statement) {
  work_.is_single = statement.is_single.value_or(work_.syntax.is_single);
  for (int at = statement.first_node; at < statement.end_node; ++at) {
    Tensor& value = values_[at] = at_place(work_.syntax.nodes[at].place, [&] { return value_of(statement, at); });
    for (Value& item : value.items) item = work_.adopted(item);
    items_ += std::ssize(value.items);
    if (items_ > most_values)
      fail(Status::limit, "the formula's vectors and matrices expand to over 2^21 values: use a loop");
  }
}

std::vector<Subscript> Expressions::subscripts(const std::vector<int>& nodes) const {
  std::vector<Subscript> subscripts;
  subscripts.reserve(nodes.size());
  for (const int node : nodes)
    subscripts.push_back(work_.syntax.nodes[node].kind == Node::Kind::whole_axis ? Subscript() : values_[node]);
  return subscripts;
}

Tensor Expressions::assigned_by(const Statement& statement) {
  if (statement.update == Statement::Update::none) return values_[statement.value];
  constexpr std::array<std::string_view, 7> names{"", "+", "-", "*", "/", "min", "max"};
  const std::string_view name = names[static_cast<int>(statement.update)];
  const std::array operands{statement.subscripts.empty() ? locals_.read(statement.symbol)
                                                         : part_of_name(statement.symbol, statement.subscripts),
                            values_[statement.value]};
  Tensor result = call_function(find_function(name, 2), name, operands, work_.builder());
  result.origin = operands[0].origin | operands[1].origin;
  return result;
}

Tensor Expressions::value_of(const Statement& statement, int at) {
  const Node& node = work_.syntax.nodes[at];
  Builder& builder = work_.builder();
  switch (node.kind) {
    case Node::Kind::integer: return work_.whole_number(builder.integer(node.integer));
    case Node::Kind::real: return Value{Kind::of_number(Type::f64), builder.real(Type::f64, node.real)};
    case Node::Kind::truth: return Value{Kind::of_number(Type::boolean), builder.boolean(node.integer != 0)};
    case Node::Kind::name:
    case Node::Kind::returned: return locals_.read(node.symbol);
    case Node::Kind::sample: return sampled(node);
    case Node::Kind::size: return size(node);
    case Node::Kind::reduction: return reduction(statement, at);
    case Node::Kind::derivative: return derivative(node);
    case Node::Kind::stored: return stored(node);
    case Node::Kind::call:
    case Node::Kind::list: break;
    default: return {};
  }
  std::vector<Tensor> operands;
  operands.reserve(node.operands.size());
  for (const int operand : node.operands) operands.push_back(values_[operand]);
  Tensor result = node.function ? call_function(*node.function, node.word, operands, builder) : stacked(operands);
  for (const Tensor& operand : operands) result.origin |= operand.origin;
  return result;
}

// Of a vector, or of an output by the subscripts that it is written with.
Tensor Expressions::part_of_name(int symbol, const std::vector<int>& nodes) {
  const Symbol& name = work_.syntax.symbols[symbol];
  if (name.role != Symbol::Role::external) return locals_.part(symbol, subscripts(nodes));
  return name.writing == Symbol::Writing::whole ? locals_.read(symbol) : fetched(symbol, nodes);
}

Tensor Expressions::sampled(const Node& node) {
  const Symbol& name = work_.syntax.symbols[node.symbol];
  if (name.role != Symbol::Role::external && node.sampling != Sampling::subscript)
    fail(Status::formula, "{} is no array, so it cannot be sampled", node.word);
  if (name.role != Symbol::Role::external || (name.is_output && !work_.syntax.reads_old_outputs))
    return part_of_name(node.symbol, node.operands);
  const Places places = work_.places_in_array(subscripts(node.operands), node.symbol);
  const Tensor fill = node.fill < 0 ? Tensor() : values_[node.fill];
  const Value* fill_value = node.fill < 0 ? nullptr : &fill.scalar("fill");
  Tensor result(places.shape, {});
  result.origin = places.origin | fill.origin;
  for (const std::vector<Value>& coordinates : places.coordinates)
    result.items.push_back(sample(work_.graph, work_.signature, node, coordinates, fill_value, work_.is_single));
  if (node.fill < 0) result.origin &= ~origin::open_number;
  return result;
}

Tensor Expressions::fetched(int symbol, const std::vector<int>& nodes) {
  if (work_.writing_of(symbol) == Symbol::Writing::scattered)
    fail(Status::formula, "{} is scattered to, so only a second formula can read it",
         work_.syntax.symbols[symbol].name);
  const Type type = work_.signature.bindings[symbol].type;
  const int array = number_in(work_.graph.gathered, {symbol, type, Gathered::Use::written});
  const Places places = work_.places_in_array(subscripts(nodes), symbol);
  Tensor result(places.shape, {});
  result.origin = origin::axes;
  for (const std::vector<Value>& coordinates : places.coordinates) {
    const Location place = locate(work_.builder(), work_.signature, symbol, coordinates, false);
    const auto part = [&](int which) {
      return work_.builder().ordered(
          {Op::fetch, machine_type(type), {place.offset.id, place.valid.id, -1}, which, array}, Range::of(type));
    };
    result.items.push_back(work_.adopted({Kind::element(type), part(0), is_complex(type) ? part(1) : Term()}));
  }
  return result;
}

Tensor Expressions::size(const Node& node) const {
  const Value& axis = values_[node.operands[0]].scalar("the axis of size");
  if (!axis.real.constant() || !is_integer(axis.type()))
    fail(Status::formula, "the axis of size must be written as an integer");
  const bool is_array = work_.syntax.symbols[node.symbol].role == Symbol::Role::external;
  const Dims shape = is_array ? Dims() : locals_.read(node.symbol).shape;
  const int checked =
      checked_axis(saturate<i64>(*axis.real.constant()),
                   is_array ? work_.signature.bindings[node.symbol].rank : shape.size(), "the axis of size");
  const Term size = is_array ? size_of_axis(work_.builder(), work_.signature, node.symbol, checked)
                             : work_.builder().integer(shape[checked]);
  return {work_.whole_number(size), origin::open_number | (size.constant() ? origin::compiled_in : 0)};
}

// An element is never a constant or the host's to compute, and a function that saw one might work in another way.
Tensor Expressions::stored(const Node& node) const {
  Builder& builder = work_.builder();
  const auto as_element = [&](Term part) {
    return part.instruction().varies ? part : builder.read(builder.variable(part, part.range()));
  };
  return {each_part(converted(values_[node.operands[0]].items[0], static_cast<Type>(node.integer)), as_element),
          origin::axes};
}

Value Expressions::kept(const Value& value, int stage) const {
  return each_part(promoted(value, value.kind), [&](Term part) {
    return work_.builder().source(
        {.op = Op::kept, .type = part.type(), .operands = {part.id, -1, -1}, .source = stage, .varies = true},
        part.range());
  });
}

Tensor Expressions::reduction(const Statement& statement, int at) {
  const Node& node = work_.syntax.nodes[at];
  const Tensor& argument = values_[node.operands[0]];
  if (!argument.is_scalar()) {
    Tensor result = reduce_tensor(node.reduction, argument, node.axes);
    result.origin = argument.origin;
    return result;
  }
  if (work_.builder().is_in_block()) {
    fail(Status::formula,
         "a reduction over the elements cannot stand inside a loop or an if: give it a name before that");
  }
  Stage stage{.phase = Stage::Phase::reductions};
  if (argument.origin & origin::reduction) stage.domain.collapsed_axes = work_.all_axes() & ~argument.origin;
  Value value = argument.items[0];
  if (work_.signature.long_loops) {  // Only a pass with no reducers can resume.
    stage.level = level_of(value);
    value = kept(value, number_in(work_.graph.stages, stage));
  }
  stage.level = level_of(value);
  stage.reduces = true;
  stage.reduced_axes = node.axes ? 0 : work_.all_axes();
  for (const i64 axis : node.axes ? checked_axes(*node.axes, work_.signature.rank, "the reduction's axes") : Dims())
    stage.reduced_axes |= 1U << axis;
  Term count = work_.builder().real(Type::f64, 1);
  for (int axis = 0; axis < work_.signature.rank; ++axis) {
    if ((stage.reduced_axes & ~stage.domain.collapsed_axes) >> axis & 1)
      count = count * cast(work_.extent(axis), Type::f64);
  }
  const Reduced& reduced = reduced_[at] =
      reduce_domain(work_.graph, node.reduction, value, stage, count, work_.index_type());

  const Symbol* output =
      statement.value == at && statement.symbol >= 0 ? &work_.syntax.symbols[statement.symbol] : nullptr;
  if (output && !output->is_reduced) output = nullptr;
  if (node.reduction >= Reduction::amin && node.reduction <= Reduction::argmax)
    work_.graph.plan.extremes.push_back(
        {output ? output->name : node.word, stage.domain.collapsed_axes, stage.reduced_axes});
  if (output && !output->is_read_back) return promoted(reduced.value, reduced.value.kind);
  return {kept(reduced.value, reduced.stage),
          origin::reduction | origin::open_number |
              (work_.all_axes() & ~stage.reduced_axes & ~stage.domain.collapsed_axes)};
}

Tensor Expressions::derivative(const Node& node) {
  const Tensor &value = values_[node.operands[0]], &by = values_[node.operands[1]];
  Dims shape = value.shape;
  if (shape.size() + by.shape.size() > max_rank) fail(Status::limit, "a matrix may have {} axes", max_rank);
  for (const i64 size : by.shape) shape.push_back(size);
  Tensor result(checked_tensor_shape(shape), {});
  result.origin = value.origin | by.origin;
  for (const Value& item : value.items) {
    for (const Value& seed : by.items) {
      if (seed.real.instruction().op != Op::seed)
        fail(Status::formula, "{} has no value of its own here: copy it with let",
             work_.syntax.nodes[node.operands[1]].word);
      result.items.push_back(each_part(promoted(item, floating(item.kind)), [&](Term part) {
        return work_.builder().ordered({Op::derivative, part.type(), {part.id, seed.real.id, -1}});
      }));
    }
  }
  return result;
}

}  // namespace graft::formula
