// The table of operators and functions.
#pragma once

#include <span>
#include <string_view>

namespace graft::formula {

class Builder;
struct Value;
struct Tensor;

struct Call {
  Builder& builder;
  std::string_view name;
  std::span<const Value> arguments;
  bool ends_in_literal = true;  // if its last argument is a constant
};

struct Function {
  std::string_view name;
  int arity;
  Value (*lower)(const Call&);  // item by item, unless it takes whole vectors and matrices:
  Tensor (*lower_whole)(std::span<const Tensor>) = nullptr;
};

// Fails if there is none of that name, or it takes another number of arguments.
const Function& find_function(std::string_view name, int arity);

Tensor call_function(const Function& function, std::string_view name, std::span<const Tensor> arguments,
                     Builder& builder);

}  // namespace graft::formula
