"""The manual's reference page."""

import textwrap

from .c_header import prototype
from .description import NOTICE, Api, Enum, Family, Function

INTRODUCTION = """# C reference

Every function returns a `graft_status`: 0 for success. [Using the C API](c-api.md) gives the rules that they share.
"""


def _table(heads: list[str], rows: list[list[str]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def _enum(enum: Enum) -> str:
    rows = [[f"`{value.constant}`", str(value.value), value.about] for value in enum.values]
    return f"### graft_{enum.name}\n\n{enum.about}\n\n{_table(['Constant', 'Value', 'Meaning'], rows)}"


def _function(function: Function) -> str:
    declaration = textwrap.fill(prototype(function).replace("GRAFT_CALL ", "") + ";", 110, subsequent_indent="    ")
    notes = f" Since 1.{function.since - 1}."
    if function.in_process:
        notes += " Unsupported in the 32-bit and isolated DLLs."
    rows = [[f"`{parameter.name}`", parameter.about] for parameter in function.parameters]
    table = "\n" + _table(["Argument", "Meaning"], rows) if rows else ""
    return f"### {function.export}\n\n```c\n{declaration}\n```\n\n{function.about}{notes}\n{table}"


def _family(family: Family) -> str:
    handles = [f"### graft_{handle.name}\n\nA handle. {handle.about}\n" for handle in family.handles]
    return "\n".join([f"## {family.title}\n", *handles, *map(_enum, family.enums), *map(_function, family.functions)])


def outputs(api: Api) -> dict[str, str]:
    return {"docs/reference.md": "\n".join([f"<!-- {NOTICE} -->\n{INTRODUCTION}", *map(_family, api.families)])}
