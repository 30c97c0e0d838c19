"""Graft.bas, the module for VBA. Its procedures are flat, like the C functions."""

import textwrap

from .c_header import fill_template
from .description import RESULT, Api, Argument, Enum, Function, Parameter, camel
from .methods import Method, as_method

BY_HAND = {"last_error", "array_upload", "array_download"}
RAW_SCALARS = {"i32": "Long", "i64": "Currency", "f64": "Double", "flag": "Long", "bytes": "Byte"}
SCALARS = {"i32": "Long", "i64": "Double", "f64": "Double", "flag": "Boolean", "string": "String", "text": "String"}
# Words that VBA reserves or that the generated bodies use.
RESERVED = {"array", "end", "input", "len", "like", "me", "name", "next", "on", "scale", "step", "string", "type"}
RESERVED |= {"check", "total", "property", "module", "text", "to", "is", "in", "let", "set", "stop", "abs", "int"}
RESERVED |= {"any", "close", "date", "event", "fix", "get", "lock", "open", "print", "select", "shared", "single"}
# Each list element's type, and how it is made from a Double.
CONVERSIONS = {"Byte": "CByte", "Currency": "ToInt64", "Long": "CLng", "LongPtr": "CLngPtr"}


def _name(argument: Argument | Parameter) -> str:
    if argument.name in RESERVED:
        return f"the{camel(argument.name)}"
    return "into" if argument.name == "out" else argument.name[0] + camel(argument.name)[1:]


def _comment(text: str) -> str:
    return textwrap.fill(text, 118, initial_indent="' ", subsequent_indent="' ")


def _enum(enum: Enum) -> str:
    values = "".join(f"    {value.constant} = {value.value} ' {value.about}\n" for value in enum.values)
    return f"{_comment(enum.about)}\nPublic Enum Graft{camel(enum.name)}\n{values}End Enum"


def _raw_type(api: Api, name: str) -> str:
    return "Long" if name in api.enums else RAW_SCALARS.get(name, "LongPtr")


def _declaration(api: Api, function: Function) -> str:
    def declared(parameter: Parameter) -> str:
        kind = _raw_type(api, parameter.type) if parameter.passing == "value" else "LongPtr"
        return f"ByVal {_name(parameter)} As {kind}"

    parameters = ", ".join(map(declared, function.parameters))
    return f'Private Declare PtrSafe Function {function.export} Lib "graft.dll" ({parameters}) As Long'


def _type(api: Api, argument: Argument) -> str:
    if argument.length:
        return "Variant"
    return f"Graft{camel(argument.type)}" if argument.type in api.enums else SCALARS.get(argument.type, "LongPtr")


def _default(api: Api, argument: Argument) -> str:
    if argument.length:
        return ""
    if argument.type in api.enums:
        return f" = {api.enums[argument.type].constant(argument.default)}"
    return f" = {0 if argument.optional else argument.default}"


def _parameters(api: Api, method: Method) -> str:
    def declared(argument: Argument) -> str:
        passing = "ByRef" if argument.length or argument.is_returned else "ByVal"
        return f"{passing} {_name(argument)} As {_type(api, argument)}"

    required, defaulted = method.split()
    first = [method.subject] if method.subject else []
    last = defaulted + [RESULT[0]] * method.function.result
    parameters = [declared(argument) for argument in (*first, *required, *method.also_returned)]
    return ", ".join(parameters + [f"Optional {declared(argument)}{_default(api, argument)}" for argument in last])


def _pass(api: Api, argument: Argument) -> tuple[list[str], str]:
    """The statements that prepare an argument, and what the raw function gets."""
    name, kind = _name(argument), _raw_type(api, argument.type)
    raw = f"{name}Raw"
    if argument.type == "text":
        return [f"Dim {raw}() As Byte, total As Long", f"ReDim {raw}(0 To TEXT_ROOM)"], _room(raw)
    if argument.is_returned and argument.length:
        return [f"Dim {raw}() As Currency, total As Long", f"ReDim {raw}(0 To MAX_RANK)"], _room(raw)
    if argument.is_returned:
        return [f"Dim {raw} As {kind}"], f"IIf(into = 0, VarPtr({raw}), 0)" if argument is RESULT[
            1
        ] else f"VarPtr({raw})"
    if argument.type == "string":
        return [f"Dim {raw}() As Byte", f"{raw} = Encoded({name})"], f"VarPtr({raw}(0))"
    if argument.length:
        count = f"{name}Count"
        lines = [f"Dim {raw}() As {kind}, {count} As Long", f"{count} = ListOf{kind}({name}, {raw})"]
        return lines, f"VarPtr({raw}(0)), {f'ToInt64({count})' if kind == 'Byte' else count}"
    return [], {"i64": f"ToInt64({name})", "flag": f"Abs(CLng({name}))"}.get(argument.type, name)


def _room(raw: str) -> str:
    return f"VarPtr({raw}(0)), UBound({raw}), VarPtr(total)"


def _received(argument: Argument) -> str:
    raw = f"{_name(argument)}Raw"
    if argument is RESULT[1]:
        return f"IIf(into = 0, {raw}, into)"
    if argument.length:
        return f"Unpacked({raw}, total)"
    return {"text": f"Decoded({raw}, total)", "i64": f"FromInt64({raw})", "flag": f"({raw} <> 0)"}.get(
        argument.type, raw
    )


def _procedure(api: Api, function: Function) -> str:
    method, name = as_method(api, function), f"Graft{camel(function.name)}"
    passed = [_pass(api, argument) for argument in function.arguments]
    lines = [line for preparation, _ in passed for line in preparation]
    lines.append(f"Check {function.export}({', '.join(value for _, value in passed)})")
    lines += [f"{_name(argument)} = {_received(argument)}" for argument in method.also_returned]
    lines += [f"{name} = {_received(method.returned)}"] if method.returned else []
    kind, returns = ("Function", f" As {_type(api, method.returned)}") if method.returned else ("Sub", "")
    head = f"{_comment(function.about)}\nPublic {kind} {name}({_parameters(api, method)}){returns}\n"
    return head + "".join(f"    {line}\n" for line in lines) + f"End {kind}"


def _list_packer(kind: str, conversion: str) -> str:
    return f"""Private Function ListOf{kind}(ByRef values As Variant, ByRef room() As {kind}) As Long
    Dim numbers() As Double, total As Long, at As Long
    total = ListOfDouble(values, numbers)
    ReDim room(0 To total)
    For at = 0 To total - 1
        room(at) = {conversion}(numbers(at))
    Next
    ListOf{kind} = total
End Function"""


def outputs(api: Api) -> dict[str, str]:
    text = fill_template(
        "Graft.bas.in",
        major=api.version[0],
        minor=api.version[1],
        enums="\n\n".join(map(_enum, api.enums.values())),
        declarations="\n".join(_declaration(api, function) for function in api.functions),
        procedures="\n\n".join(_procedure(api, f) for f in api.functions if f.name not in BY_HAND),
        list_packers="\n\n".join(_list_packer(*pair) for pair in CONVERSIONS.items()),
    )
    return {"bindings/vba/generated/Graft.bas": text.replace("\n", "\r\n")}  # The editor imports only CRLF.
