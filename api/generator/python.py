"""The raw Python layer: one typed function for each export, which checks its arguments and raises on failure."""

import keyword
import textwrap

from .description import NOTICE, Api, Argument, Enum, Function, Parameter

C_TYPES = {"i64": "c_int64", "f64": "c_double", "char": "c_char"}
HINTS = {"f64": "float", "flag": "bool", "string": "str", "text": "str", "bytes": "_m.Bytes"}


def _is_handle(api: Api, type_name: str) -> bool:
    return type_name == "handle" or type_name in api.handles


def _name(argument: Argument) -> str:
    return argument.name + "_" * keyword.iskeyword(argument.name)


def _c_type(api: Api, type_name: str) -> str:
    is_address = type_name == "pointer" or _is_handle(api, type_name)
    return "_c.c_void_p" if is_address else "_c." + C_TYPES.get(type_name, "c_int32")


def _signature(api: Api, function: Function) -> str:
    def c_type(parameter: Parameter) -> str:
        return _c_type(api, parameter.type) if parameter.passing == "value" else "_c.c_void_p"

    return f'    "{function.export}": [{", ".join(map(c_type, function.parameters))}],\n'


def _hint(api: Api, argument: Argument) -> str:
    hint = HINTS.get(argument.type, "int")
    if argument.is_returned:
        return f"tuple[{hint}, ...]" if argument.length else hint
    if _is_handle(api, argument.type):
        hint = "_m.Keyed | None" if argument.optional else "_m.Keyed"
    elif argument.type in api.enums and argument.type != "type":
        hint = "str | int"
    if argument.length and argument.type != "bytes":
        return "_m.Reals" if argument.type == "f64" else f"Iterable[{hint}]"
    return hint


def _passed(api: Api, argument: Argument) -> str:
    """The expression for an argument's C parameters."""
    name = _name(argument)
    if argument.is_returned:
        return "*_room" if argument.length or argument.type == "text" else f"_c.byref({name})"
    named = f'{name}, "{argument.name}"'
    reader = argument.type
    if _is_handle(api, argument.type):
        reader = "optional_key" if argument.optional else "key"
    elif argument.type in api.enums and argument.length:
        return f"*_m.choice_list({named}, {argument.type.upper()})"
    elif argument.type in api.enums:
        return f"_m.choice({named}, {argument.type.upper()})"
    if argument.type == "bytes":
        return f"*_m.span({named})"
    return f"*_m.{reader}_list({named})" if argument.length else f"_m.{reader}({named})"


def _returned(api: Api, argument: Argument) -> str:
    name = _name(argument)
    if argument.type == "text":
        return f'bytes({name}).decode(errors="replace")'
    if argument.length:
        return f"tuple({name})"
    if argument.type == "flag":
        return f"{name}.value != 0"
    return f"{name}.value or 0" if _c_type(api, argument.type) == "_c.c_void_p" else f"{name}.value"


def _wrapper(api: Api, function: Function) -> str:
    taken = [argument for argument in function.arguments if not argument.is_returned]
    given = [argument for argument in function.arguments if argument.is_returned]
    filled = [argument for argument in given if argument.length or argument.type == "text"]
    passed = [_passed(api, argument) for argument in function.arguments]
    if function.result:
        passed[-1] += " if out is None else None"
    call = f"library.{function.export}({', '.join(passed)})"

    lines = textwrap.wrap(f'"""{function.about}"""', 116)
    lines += [f"{_name(argument)} = {_c_type(api, argument.type)}()" for argument in given if argument not in filled]
    if filled:
        element = _c_type(api, "char" if filled[0].type == "text" else filled[0].type)
        lines.append(f"{_name(filled[0])} = library.fill({element}, lambda *_room: {call})")
    else:
        lines.append(f"library.check({call})")
    if given:
        lines.append("return " + ", ".join(_returned(api, argument) for argument in given))

    hints = [_hint(api, argument) for argument in given] or ["None"]
    result = hints[0] if len(hints) == 1 else f"tuple[{', '.join(hints)}]"
    parameters = ", ".join(f"{_name(argument)}: {_hint(api, argument)}" for argument in taken)
    return f"def {function.name}({parameters}) -> {result}:\n" + "".join(f"    {line}\n" for line in lines)


def _choices(enum: Enum) -> str:
    names = {value.name: value.value for value in enum.values}
    aliases = {value.alias: value.value for value in enum.values if value.alias}
    return f"{enum.name.upper()} = {names | aliases!r}\n"


def outputs(api: Api) -> dict[str, str]:
    enums = "".join(map(_choices, api.enums.values()))
    signatures = "".join(_signature(api, function) for function in api.functions)
    wrappers = "\n\n".join(_wrapper(api, function) for function in api.functions)
    text = f'''# {NOTICE}
"""The C functions, without their graft_ prefix. They take handles as objects and give them as keys."""

from __future__ import annotations

import ctypes as _c
from collections.abc import Iterable

from . import _marshal as _m
from ._library import Library

__version__ = "{".".join(map(str, api.version))}"

{enums}
library = Library(__version__, STATUS, {{
{signatures}}})


{wrappers}'''
    return {"bindings/python/graft/_raw.py": text}
