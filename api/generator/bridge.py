"""The bridge: the proxy DLL's exports, and the helper process's dispatch. dll/bridge/message.h has the format."""

import hashlib

from .c_header import C_TYPES, prototype
from .description import Api, Argument, Function
from .engine import HEAD, check_place, guarded

PROTOCOL = 2  # Raise it when the hand-written part of the protocol changes.
OWN_COMMANDS = ("open_channel", "close_channel", "upload_window", "download_window", "share_host_array", "unshare")


def _element(argument: Argument) -> str:
    return {"bytes": "std::byte", "string": "char", "text": "char"}.get(argument.type) or C_TYPES.get(
        argument.type, f"graft_{argument.type}"
    )


def _is_handle(api: Api, argument: Argument) -> bool:
    return argument.type in api.handles or argument.type == "handle"


def _is_dispatched(function: Function) -> bool:
    return not function.in_process and (not function.own_proxy or function.name in ("release", "context_close"))


def _put(api: Api, argument: Argument) -> str:
    name = argument.name
    if argument.type == "text":
        return "call.put_room(capacity);"
    if argument.is_returned:
        return f"call.request().put({name} != nullptr);" if argument.optional else ""
    if argument.type == "string":
        return f'call.request().put_text(read_string({name}, "{name}"));'
    if argument.length:
        values = f'read_{"bytes" if argument.type == "bytes" else "list"}({name}, {argument.length}, "{name}")'
        return f"call.put_handles({values});" if _is_handle(api, argument) else f"call.request().put_list({values});"
    if argument.type == "device":
        return f"call.request().put(with_override(static_cast<Device>({name})));"
    return f"call.put_handle({name});" if _is_handle(api, argument) else f"call.request().put({name});"


def _take(api: Api, function: Function, argument: Argument) -> str:
    places = ", ".join(parameter.name for parameter in argument.parameters)
    if _is_handle(api, argument):
        source = function.arguments[0]
        handle = "call.take_handle()"
        if source.host and argument.type == "array":
            handle = f"note_view({source.name}, {handle})"
        return f"write_value({handle}, {places});"
    if argument.type == "text":
        return f"call.take_text({places});"
    if argument.length:
        return f"write_list(call.reply().take_list<{_element(argument)}>(), {places});"
    return f"write_value(call.reply().take<{_element(argument)}>(), {places});"


def _stub(api: Api, function: Function) -> str:
    if function.in_process:
        unused = [f"static_cast<void>({parameter.name});" for parameter in function.parameters]
        return guarded(function, [*unused, "refuse_in_process();"])
    given = [argument for argument in function.arguments if argument.is_returned]
    lines = [f"Call call(Command::{function.export});"]
    lines += filter(None, (_put(api, argument) for argument in function.arguments))
    lines += [line for argument in given for line in check_place(argument)]
    return guarded(function, [*lines, "call.run();", *(_take(api, function, argument) for argument in given)])


def _case(api: Api, function: Function) -> str:
    reads, passed, writes = [], [], []
    for argument in function.arguments:
        name, element = f"{argument.name}_", _element(argument)
        if argument.type == "text":
            reads.append("const auto room = request.take<graft_int64>();")
            passed += ["buffer", "capacity", "length"]
        elif argument.is_returned and argument.length:
            reads.append(f"Filled<{element}> {name};")
            passed += [f"{name}.data()", f"{name}.capacity()", f"&{name}.length"]
            writes.append(f"reply.put_list({name}.values());")
        elif argument.is_returned:
            reads.append(f"{element} {name}{{}};")
            if argument.optional:
                reads.append(f"const bool wants_{name} = request.take<graft_int64>() != 0;")
            passed.append(f"wants_{name} ? &{name} : nullptr" if argument.optional else f"&{name}")
            writes.append(f"reply.put({name});")
        elif argument.type == "string":
            reads.append(f"const auto {name} = request.take_text();")
            passed.append(f"{name}.data()")
        elif argument.length:
            reads.append(f"const auto {name} = request.take_list<{element}>();")
            passed += [f"{name}.empty() ? nullptr : {name}.data()", f"static_cast<graft_int32>({name}.size())"]
        else:
            reads.append(f"const auto {name} = request.take<{element}>();")
            passed.append(name)
    call = f"{function.export}({', '.join(passed)})"
    made = f"succeed({call});"
    if any(argument.type == "text" for argument in function.arguments):
        made = f"reply_with_text(reply, room, [&](char* buffer, int capacity, int* length) {{ return {call}; }});"
    lines = [*reads, "request.finish();", made, *writes, "return;"]
    return f"    case Command::{function.export}: {{\n" + "".join(f"      {line}\n" for line in lines) + "    }\n"


def _commands(api: Api) -> str:
    contract = repr((PROTOCOL, api.version, [prototype(function) for function in api.functions]))
    names = [*OWN_COMMANDS, *(function.export for function in api.functions)]
    return f"""{HEAD}#pragma once

namespace graft::bridge {{

// The proxy and the helper must have the same.
inline constexpr char build_id[] = "graft-build-{hashlib.sha256(contract.encode()).hexdigest()[:16]}";

enum class Command : long long {{
{"".join(f"  {name},{chr(10)}" for name in names)}}};

}}  // namespace graft::bridge
"""


def outputs(api: Api) -> dict[str, str]:
    stubs = "\n".join(_stub(api, function) for function in api.functions if not function.own_proxy)
    cases = "".join(_case(api, function) for function in api.functions if _is_dispatched(function))
    headers = ("abi/arguments.h", "abi/device_choice.h", "abi/guard.h", "bridge/proxy/host_arrays.h", "graft.h")
    includes = "".join(f'#include "{header}"\n' for header in headers)
    usings = "".join(f"using namespace graft{inner};\n" for inner in ("", "::abi", "::bridge"))
    return {
        "dll/bridge/generated/commands.h": _commands(api),
        "dll/bridge/generated/stubs.cpp": f"{HEAD}{includes}\n{usings}\n{stubs}",
        "dll/bridge/generated/dispatch.cpp": f"""{HEAD}#include "bridge/helper/dispatch.h"

void graft::bridge::dispatch(Command command, Reader& request, Writer& reply) {{
  switch (command) {{
{cases}    default: refuse_malformed();
  }}
}}
""",
    }
