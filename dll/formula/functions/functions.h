// The table of operators and functions.
#pragma once

#include <span>
#include <string_view>

namespace graft::formula {

class Builder;
struct Value;

struct Call {
  Builder& builder;
  std::string_view name;
  std::span<const Value> arguments;
};

struct Function {
  std::string_view name;
  int arity;
  Value (*lower)(const Call&);
};

// Fails if there is none of that name, or it takes another number of arguments.
const Function& find_function(std::string_view name, int arity);

}  // namespace graft::formula
