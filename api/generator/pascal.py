"""Graft.pas, the unit for Delphi and Free Pascal."""

import textwrap

from .c_header import fill_template
from .description import RESULT, Api, Argument, Enum, Function, Parameter, camel
from .methods import Method, methods

SCALARS = {"i32": "Integer", "i64": "Int64", "f64": "Double", "flag": "Boolean", "pointer": "Pointer"}
RAW_SCALARS = {**SCALARS, "flag": "Integer", "handle": "Pointer", "char": "AnsiChar"}
RESERVED = {"type": "ElementType", "label": "LabelBlobs", "repeat": "RepeatElements", "uses": "UsesArray"}
HOST_DATA = "(AData: Pointer; AByteCount: Int64; const AStrides: array of Int64);"
# Methods whose bodies are in the template.
BY_HAND = {
    "context": {"procedure Close;": "Frees at once every handle that was made from the context."},
    "array": {
        f"procedure Upload{HOST_DATA}": "Takes host data by its lowest address, with one signed byte stride per axis "
        "or [] if it is packed.",
        f"procedure Download{HOST_DATA}": "Waits for the queue, and fills host memory laid out as for Upload.",
        "function ToDouble: Double;": "Waits for the queue, and gives the only element, such as a reduction's.",
    },
}


def _wrapped(text: str, indent: int, start: str = "") -> str:
    first = " " * indent + start
    return textwrap.fill(text, 118, initial_indent=first, subsequent_indent=first if start else f"{first}  ")


def _name(argument: Argument | Parameter) -> str:
    return f"A{camel(argument.name)}"  # The prefix keeps it from every reserved word.


def _constants(enum: Enum) -> str:
    values = "".join(f"\n  {value.constant} = {value.value}; // {value.about}" for value in enum.values)
    return _wrapped(f"TGraft{camel(enum.name)}: {enum.about}", 2, "// ") + values


def _raw_type(api: Api, parameter: Parameter) -> str:
    if parameter.type == "byte":
        return "Pointer"
    element = "Pointer" if parameter.type in api.handles else RAW_SCALARS.get(parameter.type, "Integer")
    return element if parameter.passing == "value" else f"P{element}"


def _variable(api: Api, function: Function) -> str:
    parameters = "; ".join(f"{_name(parameter)}: {_raw_type(api, parameter)}" for parameter in function.parameters)
    convention = "{$IFDEF MSWINDOWS}stdcall{$ELSE}cdecl{$ENDIF}"
    return _wrapped(f"{function.export}: function({parameters}): TGraftStatus;", 2) + f" {convention};"


def _type(api: Api, argument: Argument) -> str:
    if argument.type in ("string", "text"):
        return "string"
    prefix = "I" if argument.type in api.handles else "T"
    element = {**SCALARS, "bytes": "Byte"}.get(argument.type, f"{prefix}Graft{camel(argument.type)}")
    if not argument.length:
        return element
    return "TGraftSizes" if argument.is_returned else f"array of {element}"


def _default(api: Api, argument: Argument) -> str:
    if argument.type in api.enums:
        return api.enums[argument.type].constant(argument.default)
    return "nil" if argument.optional else str(argument.default)


def _head(api: Api, method: Method, scope: str = "", *, with_defaults: bool = True) -> str:
    def declared(argument: Argument) -> str:
        by_value = not argument.length and (argument.type in SCALARS or argument.type in api.enums)
        return f"{'' if by_value else 'const '}{_name(argument)}: {_type(api, argument)}"

    required, defaulted = method.split()
    while any(argument.length for argument in defaulted):  # An open array cannot have a default.
        required.append(defaulted.pop(0))
    parameters = [declared(argument) for argument in required]
    parameters += [f"out {_name(argument)}: {_type(api, argument)}" for argument in method.also_returned]
    for argument in defaulted + [RESULT[0]] * method.function.result:
        parameters.append(declared(argument) + f" = {_default(api, argument)}" * with_defaults)
    name = scope + RESERVED.get(method.name, camel(method.name)) if method.subject else f"Graft{camel(method.name)}"
    name += f"({'; '.join(parameters)})" if parameters else ""
    return f"function {name}: {_type(api, method.returned)};" if method.returned else f"procedure {name};"


def _passed(api: Api, method: Method, argument: Argument) -> str:
    name, local = _name(argument), f"L{camel(argument.name)}"
    if argument is method.subject:
        return "FHandle"
    if argument is RESULT[1]:
        return f"Place(AOut, {local})"
    if argument.is_returned:
        return f"Pointer({local}), Length({local}), @Count" if _is_filled(argument) else f"@{local}"
    if argument.length:
        first = f"Pointer(HandlesOf({name}))" if argument.type in api.handles else f"Elements(@{name}, Length({name}))"
        return f"{first}, Length({name})"
    if argument.type in api.handles:
        return f"HandleOf({name})"
    return {"string": f"PAnsiChar(Encoded({name}))", "flag": f"Ord({name})"}.get(argument.type, name)


def _is_filled(argument: Argument) -> bool:
    return argument.type == "text" or bool(argument.length)


def _received(api: Api, argument: Argument) -> str:
    local = f"L{camel(argument.name)}"
    if argument is RESULT[1]:
        return f"Produced(AOut, {local})"
    if argument.type in api.handles:
        return f"TGraft{camel(argument.type)}.Create({local})"
    if argument.length:
        return f"Copy({local}, 0, Count)"
    return {"text": f"Decoded({local}, Count)", "flag": f"{local} <> 0"}.get(argument.type, local)


def _body(api: Api, method: Method) -> str:
    function = method.function
    variables, lines = [], [] if method.subject else ["GraftLoad;"]
    for argument in (argument for argument in function.arguments if argument.is_returned):
        local, text = f"L{camel(argument.name)}", argument.type == "text"
        if _is_filled(argument):
            variables += [f"{local}: {'UTF8String' if text else 'TGraftSizes'};", "Count: Integer;"]
            lines.append(f"SetLength({local}, {'TextRoom' if text else 'GRAFT_MAX_RANK'});")
        else:
            variables.append(f"{local}: {_raw_type(api, argument.parameters[0])[1:]};")
    values = ", ".join(_passed(api, method, argument) for argument in function.arguments)
    if method.returned and method.returned.type == "text":
        local = f"L{camel(method.returned.name)}"
        variables.append("Outcome: Integer;")
        lines += ["Count := 0;", "repeat", f"  if Count >= Length({local}) then SetLength({local}, Count + TextRoom);"]
        lines += [
            f"  Outcome := {function.export}({values});",
            f"until Count < Length({local});",
            "GraftCheck(Outcome);",
        ]
    else:
        lines.append(f"GraftCheck({function.export}({values}));")
    lines += [f"{_name(argument)} := {_received(api, argument)};" for argument in method.also_returned]
    lines += [f"Result := {_received(api, method.returned)};"] if method.returned else []
    head = _head(api, method, f"TGraft{camel(method.owner)}.", with_defaults=False)
    parts = [_wrapped(head, 0), *(["var"] if variables else []), *(f"  {variable}" for variable in variables)]
    return "\n".join([*parts, "begin", *(_wrapped(line, 2) for line in lines), "end;"])


def _heads(api: Api, owner: str) -> dict[str, str]:
    """The declarations of a class, each with its comment."""
    generated = {_head(api, method): method.function.about for method in methods(api) if method.owner == owner}
    return BY_HAND.get(owner, {}) | generated


def _commented(heads: dict[str, str], indent: int) -> str:
    return "\n".join(f"{_wrapped(about, indent, '// ')}\n{_wrapped(head, indent)}" for head, about in heads.items())


def _interface(api: Api, name: str) -> str:
    head = f"{_wrapped(api.handles[name].about, 2, '// ')}\n  IGraft{camel(name)} = interface(IGraftObject)"
    return f"{head}\n{_commented(_heads(api, name), 4)}\n  end;"


def _class(api: Api, name: str) -> str:
    members = "\n".join(_wrapped(head, 4) for head in _heads(api, name))
    return f"  TGraft{camel(name)} = class(TGraftObject, IGraft{camel(name)})\n{members}\n  end;"


def outputs(api: Api) -> dict[str, str]:
    forward = "\n".join(f"  IGraft{camel(name)} = interface;" for name in api.handles)
    text = fill_template(
        "Graft.pas.in",
        major=api.version[0],
        minor=api.version[1],
        constants="\n\n".join(map(_constants, api.enums.values())),
        enum_types="\n".join(f"  TGraft{camel(name)} = Integer;" for name in api.enums),
        interfaces="\n\n".join([forward, *(_interface(api, name) for name in api.handles)]),
        function_heads=_commented(_heads(api, ""), 0),
        variables="\n".join(_variable(api, function) for function in api.functions),
        classes="\n\n".join(_class(api, name) for name in api.handles),
        bindings="\n".join(f"  Bind({function.export}, '{function.export}');" for function in api.functions),
        bodies="\n\n".join(_body(api, method) for method in methods(api)),
    )
    return {"bindings/pascal/generated/Graft.pas": text}
