// NumPy's conversions, as formula text. A formula's own conversions round and saturate.
#pragma once

#include <string>

#include "core/type.h"

namespace graft::routines {

// Converts an expression that was computed for this type. An integer wraps around.
std::string wrapped_text(std::string_view expression, Type type);

// NumPy's astype, of a name: it truncates reals, and wraps integers around.
std::string cast_text(std::string_view name, Type source, Type target);

// NumPy's "same_kind" rule, by which a result may go into `out`.
bool casts_within_kind(Type source, Type target);

}  // namespace graft::routines
