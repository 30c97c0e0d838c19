#pragma once

#include <optional>

#include "formula/syntax/syntax.h"
#include "formula/types/kind.h"
#include "formula/types/signature.h"

namespace graft::formula {

// Of a local or an output: the widest that is assigned to it anywhere.
struct Inferred {
  Kind kind;
  Dims shape = {};
  bool operator==(const Inferred&) const = default;
};

// By symbol; nothing for one that is never assigned.
using Types = std::vector<std::optional<Inferred>>;

// Fails if the types break a rule.
Types infer_types(const Syntax& syntax, const Signature& signature);

}  // namespace graft::formula
