"""The export list from which the x86 graft.lib is made. A stdcall function's symbol ends in its arguments' size."""

from .description import NOTICE, Api, Function


def _stack_bytes(function: Function) -> int:
    wide = [parameter.passing == "value" and parameter.type in ("i64", "f64") for parameter in function.parameters]
    return 4 * (len(wide) + sum(wide))


def outputs(api: Api) -> dict[str, str]:
    exports = "".join(f"  {function.export}@{_stack_bytes(function)}\n" for function in api.functions)
    return {"api/graft_stdcall.def": f"; {NOTICE}\nLIBRARY graft.dll\nEXPORTS\n{exports}"}
