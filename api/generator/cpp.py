"""graft.hpp, the C++ wrapper."""

import textwrap

from . import operators
from .c_header import C_TYPES, c_type, fill_template
from .description import RESULT, Api, Argument, Enum, camel
from .engine import KEYWORDS
from .methods import Method, methods

IN_TEMPLATE = ("array", "formula", "context")  # the classes that have members written by hand


def _comment(text: str, indent: str = "") -> str:
    return textwrap.fill(text, 118, initial_indent=f"{indent}// ", subsequent_indent=f"{indent}// ")


def _enum(enum: Enum) -> str:
    members = "".join(f"  {KEYWORDS.get(v.name, v.name)} = {v.constant},  // {v.about}\n" for v in enum.values)
    return f"{_comment(enum.about)}\nenum class {camel(enum.name)} : graft_int32 {{\n{members}}};"


def _type(argument: Argument) -> str:
    named = {**C_TYPES, "flag": "bool", "string": "std::string", "text": "std::string", "bytes": "Bytes"}
    element = named.get(argument.type, camel(argument.type))
    return f"std::vector<{element}>" if argument.length and argument.type != "bytes" else element


def _parameter(api: Api, argument: Argument) -> str:
    by_reference = argument.type in api.handles or _type(argument).startswith("std::")
    return f"const {_type(argument)}& {argument.name}" if by_reference else f"{_type(argument)} {argument.name}"


def _default(api: Api, argument: Argument) -> str:
    if argument.optional or argument.length:
        return "Array()" if _type(argument) == "Array" else "{}"
    if argument.type in api.enums:
        return f"{_type(argument)}::{KEYWORDS.get(argument.default, argument.default)}"
    return str(argument.default).lower()


def _parameters(api: Api, method: Method, *, with_defaults: bool) -> str:
    required, defaulted = method.split()
    declared = [_parameter(api, argument) for argument in required]
    declared += [f"{_type(argument)}& {argument.name}" for argument in method.also_returned]
    for argument in defaulted + [RESULT[0]] * method.function.result:
        declared.append(_parameter(api, argument) + f" = {_default(api, argument)}" * with_defaults)
    return ", ".join(declared)


def _passed(api: Api, method: Method, argument: Argument) -> str:
    name = argument.name
    if argument is method.subject:
        return "handle()"
    if argument is RESULT[1]:
        return "out ? nullptr : &created_"
    if argument.is_returned:
        return "room, capacity, length" if argument.type == "text" or argument.length else f"&{name}_"
    if argument.type == "bytes":
        return f"{name}.data, {name}.size"
    if argument.length:
        values = f"detail::handles({name}).data()" if argument.type in api.handles else f"{name}.data()"
        values = f"reinterpret_cast<const graft_int32*>({values})" if argument.type in api.enums else values
        return f"{values}, detail::count({name})"
    if argument.type in api.handles:
        return f"{name}.handle()"
    if argument.type in api.enums:
        return f"static_cast<graft_int32>({name})"
    return f"detail::text({name})" if argument.type == "string" else name


def _received(api: Api, argument: Argument) -> str:
    if argument.type in api.handles:
        return ("out ? out : " if argument is RESULT[1] else "") + f"{_type(argument)}({argument.name}_)"
    if argument.type in api.enums:
        return f"static_cast<{_type(argument)}>({argument.name}_)"
    return f"{argument.name}_" + " != 0" * (argument.type == "flag")


def _body(api: Api, method: Method) -> list[str]:
    function, returned = method.function, method.returned
    call = f"{function.export}({', '.join(_passed(api, method, argument) for argument in function.arguments)})"
    if returned and (returned.type == "text" or returned.length):
        places = f"{c_type(returned.parameters[0])} room, graft_int32 capacity, graft_int32* length"
        return [f"return detail::filled<{_type(returned)}>([&]({places}) {{", f"  return {call};", "});"]
    given = [argument for argument in function.arguments if argument.is_returned]
    lines = [f"{c_type(argument.parameters[0])[:-1]} {argument.name}_ = {{}};" for argument in given]
    lines.append(f"check({call});")
    lines += [f"{argument.name} = {_received(api, argument)};" for argument in method.also_returned]
    return lines + ([f"return {_received(api, returned)};"] if returned else [])


def _head(api: Api, method: Method, scope: str, *, with_defaults: bool) -> str:
    returns = _type(method.returned) if method.returned else "void"
    parameters = _parameters(api, method, with_defaults=with_defaults)
    return f"{returns} {scope}{method.name}({parameters}){' const' if method.subject else ''}"


def _declarations(api: Api, owner: str) -> str:
    indent, inline = ("  ", "") if owner else ("", "inline ")
    return "\n".join(
        f"{_comment(method.function.about, indent)}\n{indent}{inline}{_head(api, method, '', with_defaults=True)};"
        for method in methods(api)
        if method.owner == owner
    )


def _definition(api: Api, method: Method) -> str:
    head = _head(api, method, f"{camel(method.owner)}::" if method.owner else "", with_defaults=False)
    return f"inline {head} {{\n" + "".join(f"  {line}\n" for line in _body(api, method)) + "}"


def _class(api: Api, name: str) -> str:
    return f"""{_comment(api.handles[name].about)}
class {camel(name)} : public detail::Object<graft_{name}> {{
 public:
  {camel(name)}() = default;
  explicit {camel(name)}(graft_{name} owned) : Object(owned) {{}}

{_declarations(api, name)}
}};"""


def outputs(api: Api) -> dict[str, str]:
    text = fill_template(
        "graft.hpp.in",
        version=f"{api.version[0]}.{api.version[1]}",
        enums="\n\n".join(map(_enum, api.enums.values())),
        forward="\n".join(f"class {camel(name)};" for name in api.handles),
        other_classes="\n\n".join(_class(api, name) for name in api.handles if name not in IN_TEMPLATE),
        functions=_declarations(api, ""),
        operators=operators.cpp_members(api),
        elementwise_functions=operators.cpp_functions(api),
        definitions="\n\n".join(_definition(api, method) for method in methods(api)),
        **{name: _declarations(api, name) for name in IN_TEMPLATE},
        **{f"{name}_about": api.handles[name].about for name in IN_TEMPLATE},
    )
    return {"bindings/cpp/generated/graft.hpp": text}
