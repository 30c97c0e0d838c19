"""The library's side: C++ enums, and exports that check their arguments and call one C++ function."""

from .c_header import prototype
from .description import NOTICE, RESULT, Api, Argument, Enum, Family, Function, camel

HEAD = f"// {NOTICE}\n// clang-format off\n"
KEYWORDS = {"bool": "boolean", "auto": "automatic"}


def _enum(enum: Enum) -> str:
    members = "".join(f"  {KEYWORDS.get(value.name, value.name)} = {value.value},\n" for value in enum.values)
    return f"// {enum.about}\nenum class {camel(enum.name)} : int {{\n{members}}};\n"


def _read(api: Api, argument: Argument) -> str:
    """The expression that checks an argument and gives its C++ value."""
    name, quoted = argument.name, f'"{argument.name}"'
    if argument.type == "array":
        reader = "arrays" if argument.length else "optional_array" if argument.optional else "array"
        extra = f", {argument.length}" if argument.length else ", Accept::host" if argument.host else ""
        return f"handles.{reader}({name}, {quoted}{extra})"
    if argument.type in api.handles:
        return f'handles.object<{api.handles[argument.type].cpp_class}>({name}, {quoted}, "{argument.type}")'
    if argument.type in api.enums:
        enum = api.enums[argument.type]
        if enum.open:
            return f"static_cast<{camel(enum.name)}>({name})"
        choices = ", ".join(f'{{{value.value}, "{value.constant}"}}' for value in enum.values)
        if argument.length:
            return f"read_choices<{camel(enum.name)}>({name}, {argument.length}, {quoted}, {{{choices}}})"
        return f"static_cast<{camel(enum.name)}>(read_choice({name}, {quoted}, {{{choices}}}))"
    if argument.type == "string":
        return f"read_string({name}, {quoted})"
    if argument.length:
        return f"read_{'bytes' if argument.type == 'bytes' else 'list'}({name}, {argument.length}, {quoted})"
    return f"{name} != 0" if argument.type == "flag" else name


def check_place(argument: Argument) -> list[str]:
    if argument.type == "text" or argument.length:
        return [f'check_room({argument.name}, capacity, "{argument.name}");']
    return [] if argument.optional else [f'check_place({argument.name}, "{argument.name}");']


def _write(api: Api, argument: Argument) -> str:
    places = ", ".join(parameter.name for parameter in argument.parameters)
    if argument.type in api.handles:
        return f'write_handle(std::move({argument.name}_), {places}, "{argument.type}");'
    writer = "text" if argument.type == "text" else "list" if argument.length else "value"
    return f"write_{writer}({argument.name}_, {places});"


def _call(function: Function, values: dict[str, str]) -> str:
    owner, _, method = function.calls.rpartition(".")
    listed = ", ".join(value for name, value in values.items() if name != owner)
    return f"{values[owner]}.{method}({listed});" if owner else f"{method}({listed});"


def _holds_arrays(argument: Argument) -> bool:
    return argument.type == "formula" or (argument.type == "array" and bool(argument.length))


def _taken(api: Api, function: Function, argument: Argument) -> str:
    """A routine sees a formula's bindings as they are when it is called."""
    is_snapshot = argument.type == "formula" and not function.calls.startswith("formula.")
    return f"auto&& {argument.name}_ = {_read(api, argument)}{'.snapshot()' * is_snapshot};"


def _recording(api: Api, function: Function) -> list[str]:
    """The lines that add a call to a recording: its arrays, and a function that makes it again on others."""
    if function.calls.startswith("formula."):
        return ["call.record_formula();"]
    if any(argument.is_returned and argument not in RESULT for argument in function.arguments):
        raise ValueError(f"{function.export} returns more than a recording can replay: write an array, or say `waits`")
    arrays: list[str] = []
    captures, values, notes, more = [], {}, [], ""
    for argument in sorted(function.arguments, key=_holds_arrays):
        name = f"{argument.name}_"
        if argument is RESULT[1]:
            continue
        if argument.type == "array" and argument.length:
            values[argument.name], more = f"arrays.from({len(arrays)})", f", {name}"
        elif argument.type == "formula":
            captures.append(f"{name} = {name}.without_arrays()")
            values[argument.name], more = f"{name}.with_arrays(arrays.from({len(arrays)}))", f", {name}.arrays()"
        elif argument.type == "array":
            values[argument.name] = f"arrays.optional({len(arrays)})" if argument.optional else f"arrays[{len(arrays)}]"
            address = "&created_" if argument is RESULT[0] else name if argument.optional else f"&{name}"
            arrays.append(f"{{{address}, true}}" if argument.writes or argument is RESULT[0] else f"{{{address}}}")
        elif argument.type in api.handles:
            captures.append(f"{name} = handles.share({name})")
            values[argument.name] = f"(*{name})"
            notes += ["call.note_state();"] * (argument.type != "context")
        else:
            captures.append(
                f"{name} = pipelines::kept({name})" if argument.length or argument.type == "string" else name
            )
            values[argument.name] = name
    again = _call(function, {each.name: values[each.name] for each in function.arguments if each.name in values})
    replay = f"[{', '.join(captures)}]([[maybe_unused]] pipelines::Operands arrays) {{ {again} }}"
    return [*notes[:1], f"if (call.is_recorded()) call.record({{{', '.join(arrays)}}}, {replay}{more});"]


def _export(api: Api, function: Function) -> str:
    taken = [argument for argument in function.arguments if not argument.is_returned]
    given = [argument for argument in function.arguments if argument.is_returned]
    lines = []
    if any(argument.type in api.handles for argument in taken):
        lines.append(f"Handles handles(Contexts::{'any' if function.crosses_contexts else 'one'});")
    lines += [_taken(api, function, argument) for argument in taken]
    lines += [line for argument in given for line in check_place(argument)]
    if function.result:
        lines.append("check_result(out, created);")
    queues = function.result or function.queues
    if queues or function.waits:
        turn = "pipelines::Call::Turn::" + ("taken" if queues else "none")
        lines.append(f'pipelines::Call call("{function.export}", handles.context(), {turn});')
    if function.waits:
        lines.append(f'pipelines::refuse_if_recording(*handles.context(), "{function.waits}");')
    call = _call(function, {argument.name: f"{argument.name}_" for argument in taken})
    names = ", ".join(f"{argument.name}_" for argument in given)
    lines.append(call if not given else f"auto {names if len(given) == 1 else f'[{names}]'} = {call}")
    if queues and not function.waits:
        lines += _recording(api, function)
    lines += [_write(api, argument) for argument in given]
    return guarded(function, lines)


def guarded(function: Function, lines: list[str]) -> str:
    """An export whose body is these lines."""
    name = "nullptr" if function.name == "last_error" else f'"{function.export}"'
    body = "".join(f"    {line}\n" for line in lines)
    at_exit = ", Status::ok" if function.frees else ""
    return f"{prototype(function)} {{\n  return guard({name}, [&] {{\n{body}  }}{at_exit});\n}}\n"


def _exports(api: Api, family: Family) -> str:
    declaring = family.headers or [f"routines/generated/{family.name}.h"]
    headers = sorted({"abi/arguments.h", "abi/guard.h", "abi/handles.h", "graft.h", *declaring})
    includes = "".join(f'#include "{header}"\n' for header in headers)
    functions = "\n".join(_export(api, function) for function in family.functions)
    usings = "using namespace graft;\nusing namespace graft::abi;\nnamespace pipelines = routines::pipelines;\n"
    return f"{HEAD}{includes}\n{usings}\n{functions}"


def outputs(api: Api) -> dict[str, str]:
    files = {f"dll/abi/generated/{family.name}.cpp": _exports(api, family) for family in api.families}
    for family in api.families:
        if family.enums:
            enums = "\n".join(map(_enum, family.enums))
            text = f"{HEAD}#pragma once\n\nnamespace graft {{\n\n{enums}\n}}  // namespace graft\n"
            files[f"dll/core/generated/{family.name}.h"] = text
    return files
