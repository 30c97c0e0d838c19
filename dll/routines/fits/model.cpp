#include "routines/fits/model.h"

#include "formula/source.h"
#include "formula/syntax/habits.h"

namespace graft::routines {
namespace {

constexpr int most_parameters = 32, most_knowns = 32;

std::string names_of(const formula::Syntax& syntax, bool formula::Symbol::*role) {
  std::string list;
  for (const formula::Symbol& name : syntax.names()) list += name.*role ? " " + name.name : "";
  return list;
}

void check_form(const formula::Syntax& syntax) {
  if (std::ranges::count_if(syntax.names(), &formula::Symbol::is_output) != 1) {
    fail(Status::formula, "the model must have one output, but has these:{}; write let before the others",
         names_of(syntax, &formula::Symbol::is_output));
  }
  for (const formula::Symbol& name : syntax.names()) {
    if (name.is_output && name.is_input)
      formula::fail_at(name.place, "{} is the model's value, so it cannot be read before it is assigned", name.name);
    if (syntax.index_count > 0 || name.is_subscripted_output)
      fail(Status::formula, "a model gives one sample's value, so it has no indices: bind coordinates to known names");
    if (name.needs_array && name.read_whole) {
      fail(Status::formula, "the model reads {} both whole and by subscripts: bind the array to a second name",
           name.name);
    }
  }
}

std::vector<std::string_view> words_of(std::string_view list) {
  constexpr std::string_view separators = " ,\t\r\n";
  std::vector<std::string_view> words;
  for (std::size_t at = 0; (at = list.find_first_not_of(separators, at)) != std::string_view::npos;) {
    if (std::ssize(words) == most_parameters) fail(Status::limit, "a fit may have {} parameters", most_parameters);
    at += words.emplace_back(list.substr(at, list.find_first_of(separators, at) - at)).size();
  }
  if (words.empty()) fail(Status::argument, "there are no parameters to fit");
  return words;
}

// The model is compiled alone first, so that an error speaks of its own text and names.
void check_types(const FitModel& model, Type real) {
  formula::Signature signature{.bindings = std::vector<formula::BindingClass>(model.source.names().size()), .rank = 1};
  for (const ModelInput& parameter : model.parameters)
    signature.bindings[parameter.symbol] = {formula::BindingClass::Kind::array, real};
  for (const ModelInput& known : model.knowns) {
    const formula::Symbol& name = model.source.names()[known.symbol];
    const Array* array = std::get_if<Array>(&known.value);
    formula::BindingClass& binding = signature.bindings[known.symbol];
    binding = array ? class_of(*array, name) : class_of_number(known.value, name);
    if (array) binding.type = known.type;
  }
  const std::shared_ptr<const formula::Plan> plan = model.source.plan(signature);
  if (std::ranges::any_of(plan->passes, [](const formula::Pass& pass) { return !pass.reducers.empty(); }))
    fail(Status::formula, "a model gives one sample's value, so it cannot reduce over the samples");
  if (is_complex(plan->outputs.front().type))
    fail(Status::type, "the model's value is complex: take real(), imag() or abs() of it");
}

}  // namespace

FitModel::FitModel(const Snapshot& formula, std::string_view parameter_names, Type real) : source(*formula.source) {
  check_form(source.syntax());
  const std::vector<Value>& bound = formula.bound;
  for (int at = 0; at < std::ssize(bound); ++at) {
    const formula::Symbol& name = source.names()[at];
    if (name.is_output) continue;
    const Array* array = std::get_if<Array>(&bound[at]);
    knowns.push_back(
        {name.name, bound[at], at, name.needs_array, array && is_complex(array->type) ? complex_of(real) : real});
  }
  for (const std::string_view word : words_of(parameter_names)) {
    if (std::ranges::count(parameters, word, &ModelInput::name) != 0)
      fail(Status::argument, "the parameter {} comes twice", word);
    const auto found = std::ranges::find(knowns, word, &ModelInput::name);
    if (found == knowns.end()) {
      fail(Status::formula, "the model does not use the parameter '{}'; its inputs are:{}", truncated(word, 100),
           names_of(source.syntax(), &formula::Symbol::is_input));
    }
    if (found->is_table) fail(Status::formula, "{} is a parameter, so the model cannot subscript or sample it", word);
    if (is_complex(found->type) || std::holds_alternative<ComplexNumber>(found->value))
      fail(Status::type, "the start of {} is complex: fit its two parts, and join them with complex()", word);
    if (std::holds_alternative<std::monostate>(found->value))
      fail(Status::formula, "the parameter {} has no start: bind a number or an array to it", word);
    parameters.push_back(std::move(*found));
    knowns.erase(found);
  }
  if (std::ssize(knowns) > most_knowns) fail(Status::limit, "a model may have {} known names", most_knowns);
  for (const ModelInput& known : knowns) {
    if (!std::holds_alternative<std::monostate>(known.value)) continue;
    fail(Status::formula, "the model reads {}, which is neither a parameter nor known{}", known.name,
         formula::unbound_hint(source.syntax(), source.names()[known.symbol]));
  }

  // Integers become reals once, and not at every step, unless the model needs them as they are.
  try {
    check_types(*this, real);
  } catch (const Error&) {
    for (ModelInput& known : knowns) {
      const Array* array = std::get_if<Array>(&known.value);
      if (array && is_integer(array->type)) known.type = array->type;
    }
    check_types(*this, real);
  }
}

}  // namespace graft::routines
