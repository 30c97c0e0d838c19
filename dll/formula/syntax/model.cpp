// Lets one formula call another, as a fit's solver calls its model.
#include <algorithm>

#include "formula/syntax/syntax.h"

namespace graft::formula {
namespace {

// No text can spell the new names, so the model's own functions may have any.
void hide_functions(Parsed& host) {
  const auto rename_calls = [](Body& body) {
    for (Node& node : body.nodes) {
      if (node.kind == Node::Kind::user_call) node.word.insert(0, "#");
    }
  };
  rename_calls(host.main);
  for (Definition& definition : host.definitions) {
    rename_calls(definition.body);
    definition.name.insert(0, "#");
  }
}

}  // namespace

void define_model(Parsed& host, Parsed model, std::string_view output) {
  hide_functions(host);
  Body& body = std::ranges::find(host.definitions, "#model", &Definition::name)->body;
  body = {std::move(model.main.nodes), std::move(model.main.statements)};
  for (Node& node : body.nodes) {
    const bool is_read = node.kind == Node::Kind::name || node.kind == Node::Kind::sample;
    if (is_read && node.word == output) node.word = result_name;
  }
  for (Statement& statement : body.statements) {
    if (statement.target == output) statement.target = result_name;
  }
  body.statements.push_back({Statement::Kind::leave_call, {}});
  std::ranges::move(model.definitions, std::back_inserter(host.definitions));
}

}  // namespace graft::formula
