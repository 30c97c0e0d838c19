"""The table by which host_tests/wild_arguments.cpp calls every export."""

from .c_header import C_TYPES
from .description import Api, Argument, Function
from .engine import HEAD


def _draw(api: Api, argument: Argument) -> list[str]:
    """C++ expressions for an argument's parameters. A brace list makes them in order."""
    element = C_TYPES.get(argument.type, f"graft_{argument.type}")
    if argument.type in ("string", "pointer") and not argument.is_returned:
        return [f"draw.{argument.type}()"]
    if argument.type == "bytes":
        return ["draw.bytes()", "draw.byte_count()"]
    if argument.type == "text" or (argument.length and argument.is_returned):
        return [f"draw.room<{'char' if argument.type == 'text' else element}>()", "draw.length()", "draw.room<int>()"]
    if argument.length:
        return [f"draw.list<{element}>()", "draw.length()"]
    if argument.name == "created" and argument.optional:
        return ["draw.created()"]
    if argument.is_returned:
        return [f"draw.{'handle_place' if argument.type in api.handles else 'room'}<{element}>()"]
    if argument.optional and argument.type == "array":
        return ["draw.optional_array()"]
    return [f"draw.{'constant' if argument.type in api.enums else 'value'}<{element}>()"]


def _entry(api: Api, function: Function) -> str:
    drawn = ", ".join(expression for argument in function.arguments for expression in _draw(api, argument))
    call = f"std::apply({function.export}, std::tuple{{{drawn}}})"
    return f'{{"{function.export}", []([[maybe_unused]] Draw& draw) {{ return {call}; }}}},\n'


def outputs(api: Api) -> dict[str, str]:
    return {"host_tests/generated/exports.inc": HEAD + "".join(_entry(api, function) for function in api.functions)}
