"""graft.h, graft_loader.h and the export lists."""

import textwrap
from pathlib import Path
from string import Template

from .description import NOTICE, Api, Family, Function, Parameter

C_TYPES = {
    "i32": "graft_int32",
    "i64": "graft_int64",
    "f64": "double",
    "flag": "graft_int32",
    "pointer": "void*",
    "handle": "void*",
    "char": "char",
    "byte": "void",
}


def c_type(parameter: Parameter) -> str:
    element = C_TYPES.get(parameter.type, f"graft_{parameter.type}")
    return {"value": element, "in": f"const {element}*", "out": f"{element}*"}[parameter.passing]


def parameter_list(function: Function) -> str:
    return ", ".join(f"{c_type(parameter)} {parameter.name}" for parameter in function.parameters) or "void"


def prototype(function: Function) -> str:
    return f"graft_status GRAFT_CALL {function.export}({parameter_list(function)})"


def _comment(about: str, details: list[str]) -> str:
    lines = textwrap.wrap(about, 112)
    for detail in details:
        lines += textwrap.wrap(detail, 112, initial_indent="  ", subsequent_indent="    ")
    return "/* " + "\n * ".join(lines) + " */"


def _types(family: Family) -> list[str]:
    blocks = [
        f"{_comment(handle.about, [])}\ntypedef struct graft_{handle.name}_key* graft_{handle.name};"
        for handle in family.handles
    ]
    for enum in family.enums:
        values = "\n".join(f"#define {value.constant} ({value.value}) /* {value.about} */" for value in enum.values)
        blocks.append(f"{_comment(enum.about, [])}\ntypedef graft_int32 graft_{enum.name};\n{values}")
    return blocks


def _prototypes(family: Family) -> list[str]:
    blocks = [f"/* ---- {family.title} ---- */"]
    for function in family.functions:
        details = [f"{parameter.name}: {parameter.about}" for parameter in function.parameters]
        declaration = textwrap.fill(prototype(function) + ";", 116, subsequent_indent="    ")
        blocks.append(f"{_comment(function.about, details)}\n{declaration}")
    return blocks


def _forwarder(slot: int, function: Function) -> str:
    arguments = ", ".join(parameter.name for parameter in function.parameters)
    call = f'graft_target ? graft_loader_pass(graft_target({arguments})) : graft_loader_missing("{function.export}")'
    if function.name == "last_error":
        call = f"graft_target({arguments}) : graft_loader_message({arguments})"
        call = f"graft_target && !graft_loader_failed_last ? {call}"
    return f"""#define {function.export} graft_loaded_{function.name}
static __inline {prototype(function)} {{
  typedef graft_status(GRAFT_CALL* graft_call)({parameter_list(function)});
  const graft_call graft_target = (graft_call)GRAFT_LOADER_TABLE[{slot}];
  return {call};
}}"""


def fill_template(name: str, **fields: object) -> str:
    template = Path(__file__).with_name("templates") / name
    return Template(template.read_text(encoding="utf-8")).substitute(notice=NOTICE, **fields)


def outputs(api: Api) -> dict[str, str]:
    major, minor, patch = api.version
    exports = [function.export for function in api.functions]
    blocks = [block for part in (_types, _prototypes) for family in api.families for block in part(family)]
    return {
        "api/graft.h": fill_template("graft.h.in", major=major, minor=minor, patch=patch, body="\n\n".join(blocks)),
        "api/graft_loader.h": fill_template(
            "graft_loader.h.in",
            count=len(exports),
            names=",\n".join(f'    "{export}"' for export in exports),
            forwarders="\n\n".join(_forwarder(slot, function) for slot, function in enumerate(api.functions)),
        ),
        "api/graft.def": f"; {NOTICE}\nLIBRARY graft.dll\nEXPORTS\n" + "".join(f"  {name}\n" for name in exports),
        "api/graft.map": "{\n  global:\n" + "".join(f"    {name};\n" for name in exports) + "  local: *;\n};\n",
    }
