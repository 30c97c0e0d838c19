// The shape that a formula runs over, and what it asks of the arrays.
#pragma once

#include <span>

#include "core/view.h"
#include "formula/plan/plan.h"
#include "formula/syntax/syntax.h"

namespace graft::routines {

// `arrays` is by symbol, and null where no array is bound. With an `over`, `named` is the shape that it gives.
Dims find_domain(const formula::Syntax& syntax, std::span<const View* const> arrays, const Dims* named);

// With size 1 along those axes.
Dims collapsed(Dims shape, u32 axes);

Dims shape_of(const formula::Plan::Output& output, const formula::Symbol& name, const Dims& domain);

// Fails if an output has another shape than the plan gives it, or is the extreme of nothing.
void check_outputs(const formula::Syntax& syntax, const formula::Plan& plan, std::span<const View* const> arrays,
                   const Dims& domain);

}  // namespace graft::routines
