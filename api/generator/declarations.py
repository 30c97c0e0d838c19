"""The declarations of a family's C++ routines, so that a new routine needs no line in a header."""

from .description import Api, Argument, Family, Function, camel
from .engine import HEAD

VALUES = {"flag": "bool", "pointer": "void*", "string": "std::string_view", "bytes": "std::byte", "array": "Array"}
VALUES |= {"text": "std::string"}


def _type(api: Api, argument: Argument) -> str:
    if argument.type in api.handles and argument.type != "array":
        return f"{api.handles[argument.type].cpp_class}&"
    value = camel(argument.type) if argument.type in api.enums else VALUES.get(argument.type, argument.type)
    if argument.length:
        return f"std::span<const {value}>"
    if argument.type == "array" and not argument.is_returned:
        return "const Array*" if argument.optional else "const Array&"
    return value


def _declaration(api: Api, function: Function) -> str:
    taken = [f"{_type(api, argument)} {argument.name}" for argument in function.arguments if not argument.is_returned]
    given = [_type(api, argument) for argument in function.arguments if argument.is_returned] or ["void"]
    returned = given[0] if len(given) == 1 else f"std::tuple<{', '.join(given)}>"
    return f"{returned} {function.name}({', '.join(taken)}{' = nullptr' * function.result});\n"


def _header(api: Api, family: Family) -> str:
    types = {argument.type for function in family.functions for argument in function.arguments}
    owners = [other.name for other in api.families if any(enum.name in types for enum in other.enums)]
    includes = "".join(f'#include "core/generated/{name}.h"\n' for name in sorted(owners))
    declarations = "".join(_declaration(api, function) for function in family.functions)
    return f"""{HEAD}// api/{family.name}.toml has the contracts.
#pragma once

#include <span>
#include <tuple>

{includes}#include "routines/arrays.h"

namespace graft::routines {{

{declarations}
}}  // namespace graft::routines
"""


def outputs(api: Api) -> dict[str, str]:
    return {
        f"dll/routines/generated/{family.name}.h": _header(api, family) for family in api.families if not family.headers
    }
