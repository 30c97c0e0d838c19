"""The API description as objects. docs/architecture.md explains its keys."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

NOTICE = "Generated from api/*.toml by `python -m api.generator`. Do not edit."
SCALARS = ("i32", "i64", "f64", "flag", "pointer")


def camel(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def one_line(text: str) -> str:
    return " ".join(text.split())


@dataclass(frozen=True)
class Constant:
    name: str
    constant: str
    value: int
    about: str


@dataclass(frozen=True)
class Enum:
    name: str
    about: str
    values: tuple[Constant, ...]
    open: bool  # other integers are valid too


@dataclass(frozen=True)
class Handle:
    name: str
    cpp_class: str
    about: str


@dataclass(frozen=True)
class Parameter:
    """One parameter of the C function."""

    name: str
    type: str  # a scalar, an enum, a handle, "handle", "char" or "byte"
    passing: str  # "value", "in" (a pointer to const) or "out" (a pointer)
    about: str


@dataclass(frozen=True)
class Argument:
    """One thing that a function takes or gives. A list, a buffer or a text is several C parameters."""

    name: str
    type: str
    about: str
    direction: str = "in"
    length: str = ""
    optional: bool = False
    host: bool = False  # a host array is accepted
    default: Any = field(default=None, compare=False)  # for the bindings; C has no defaults

    @property
    def is_returned(self) -> bool:
        """Whether the library produces it, as opposed to filling a buffer that the caller sized."""
        return self.type == "text" or (self.direction == "out" and self.type != "bytes")

    @property
    def parameters(self) -> list[Parameter]:
        if self.type == "string":
            return [Parameter(self.name, "char", "in", f"{self.about} UTF-8, ending in a zero.")]
        if self.type == "text":
            return self._filled("char", "length", "Bytes of UTF-8 in the whole text, without its closing zero.")
        if self.type == "bytes":
            size = Parameter(self.length, "i64", "value", f"The length of {self.name} in bytes.")
            return [Parameter(self.name, "byte", self.direction, self.about), size]
        if self.length and self.direction == "out":
            return self._filled(self.type, self.length, "How many values there are.")
        if self.length:
            count = Parameter(self.length, "i32", "value", f"How many values {self.name} holds.")
            return [Parameter(self.name, self.type, "in", self.about), count]
        if self.direction == "out":
            return [Parameter(self.name, self.type, "out", self.about + (" May be null." if self.optional else ""))]
        return [Parameter(self.name, self.type, "value", self.about)]

    def _filled(self, element: str, length: str, about_length: str) -> list[Parameter]:
        return [
            Parameter(self.name, element, "out", self.about),
            Parameter("capacity", "i32", "value", f"The room in {self.name}; 0 asks only for the {length}."),
            Parameter(length, "i32", "out", f"{about_length} May be null."),
        ]


RESULT = (
    Argument("out", "array", "An array of the result's shape to write, or null.", optional=True),
    Argument("created", "array", "Receives a new array if out is null.", direction="out", optional=True),
)


@dataclass(frozen=True)
class Function:
    name: str  # without "graft_"
    since: int
    about: str
    arguments: tuple[Argument, ...]  # ends with RESULT if `result`
    calls: str
    result: bool = False
    in_process: bool = False  # cannot cross to the helper process
    crosses_contexts: bool = False

    @property
    def export(self) -> str:
        return f"graft_{self.name}"

    @property
    def parameters(self) -> list[Parameter]:
        return [parameter for argument in self.arguments for parameter in argument.parameters]


@dataclass(frozen=True)
class Family:
    name: str
    title: str
    order: int
    headers: tuple[str, ...]
    handles: tuple[Handle, ...]
    enums: tuple[Enum, ...]
    functions: tuple[Function, ...]


class Api:
    def __init__(self, folder: Path) -> None:
        self.families = sorted(map(_read_family, folder.glob("*.toml")), key=lambda family: (family.order, family.name))
        self.handles = {handle.name: handle for family in self.families for handle in family.handles}
        self.enums = {enum.name: enum for family in self.families for enum in family.enums}
        self.functions = [function for family in self.families for function in family.functions]
        self.version = (1, max(function.since for function in self.functions) - 1, 0)
        known = {*SCALARS, "string", "text", "bytes", "handle", *self.handles, *self.enums}
        for function in self.functions:
            for argument in function.arguments:
                if argument.type not in known:
                    raise ValueError(f"{function.export}: {argument.name} has the unknown type {argument.type}")


def _read_enum(entry: dict[str, Any]) -> Enum:
    def constant(value: dict[str, Any]) -> Constant:
        return Constant(**{"constant": f"GRAFT_{entry['prefix']}{value['name'].upper()}", **value})

    return Enum(entry["name"], one_line(entry["about"]), tuple(map(constant, entry["values"])), entry.get("open", False))


def _read_function(entry: dict[str, Any]) -> Function:
    arguments = tuple(Argument(**{**argument, "about": one_line(argument["about"])}) for argument in entry["arguments"])
    filled = {"about": one_line(entry["about"]), "arguments": arguments + (RESULT if entry.get("result") else ())}
    return Function(**{"calls": f"routines::{entry['name']}", **entry, **filled})


def _read_family(path: Path) -> Family:
    table = tomllib.loads(path.read_text(encoding="utf-8"))
    return Family(
        path.stem,
        table["title"],
        table["order"],
        tuple(table["headers"]),
        tuple(Handle(entry["name"], entry["class"], entry["about"]) for entry in table.get("handle", [])),
        tuple(map(_read_enum, table.get("enum", []))),
        tuple(map(_read_function, table["function"])),
    )
