// What each of NumPy's element-wise functions computes.
#pragma once

#include <span>
#include <string>

#include "core/generated/elementwise.h"
#include "core/type.h"

namespace graft::routines {

std::string_view name_of_operation(Operation operation);
int operand_count(Operation operation);

struct OperationText {
  std::string_view functions;  // that the expression calls
  std::string expression;
};

// Of terms that have been converted to `type` already.
OperationText operation_text(Operation operation, Type type, std::span<const std::string> terms);

}  // namespace graft::routines
