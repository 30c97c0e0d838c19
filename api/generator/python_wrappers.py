"""Python's plain wrappers: those that only upload their arrays and call one routine.

A function's `python` key is the wrapper's public name and, unless they are the C function's, its parameters:

    python = "graft.image.box(a: image, size: rows columns, *, border, fill)"

After a colon comes the argument that a parameter stands for, or two for a number or a (rows, columns) pair. Types,
defaults and docstrings come from the description, and `out` is added.
"""

import re
import textwrap

from .description import NOTICE, Api, Argument, Function
from .methods import as_method

MODULES = ("graft", "graft.fft", "graft.image", "graft.linalg", "graft.signal")
HINTS = {"i32": "int", "i64": "int", "f64": "float", "flag": "bool", "string": "str", "array": "Operand"}
IMPORTS = {
    "Sequence[": "from collections.abc import Sequence",
    "Operand": "from typing import TYPE_CHECKING",
    "_raw.": "from .. import _raw",
    "routine(": "from .._arrays import Array, asarray, routine",
    "as_pair(": "from .._types import as_pair",
    ": Operand": "\nif TYPE_CHECKING:\n    from .._arrays import Operand",
}


class Wrapper:
    def __init__(self, api: Api, function: Function) -> None:
        self.api, self.function = api, function
        method = as_method(api, function)
        match = re.fullmatch(r"([\w.]+)\.(\w+)(?:\((.*)\))?", function.python)
        if not match or match[1] not in MODULES:
            raise ValueError(f"{function.export}: python must name a function in one of {', '.join(MODULES)}")
        if not function.result or method.also_returned or not method.subject or method.owner != "array":
            raise ValueError(f"{function.export}: a plain wrapper takes an array first, and gives one result")
        self.module, self.name = match[1], match[2]
        self.arguments = {argument.name: argument for argument in (method.subject, *method.taken)}
        self.defaults = {argument.name: argument.default for argument in method.split()[1]}
        self.parameters: dict[str, list[Argument]] = {}
        for entry in match[3].split(",") if match[3] else self.arguments:
            name, _, meant = (part.strip() for part in entry.partition(":"))
            self.parameters[name] = [self.arguments[each] for each in (meant or name).split() if name != "*"]
        self.parameters.setdefault("*", [])

    def _declared(self, name: str) -> str:
        if name == "*":
            return name
        argument, *others = self.parameters[name]
        hint = "str" if argument.type in self.api.enums else HINTS[argument.type]
        if argument.length or others:
            hint = f"{hint} | " * len(others) + f"Sequence[{hint}]"
        default = f" = {self.defaults[argument.name]!r}" if argument.name in self.defaults else ""
        return f"{name}: {hint}{' | None' * argument.optional}{default}"

    def _passed(self, argument: Argument, first: str) -> str:
        name = next(name for name, meant in self.parameters.items() if argument in meant)
        if len(self.parameters[name]) == 2:
            return f'*as_pair({name}, "{name}")' if argument is self.parameters[name][0] else ""
        if argument.type != "array" or name == first:
            return name
        return f"None if {name} is None else " * argument.optional + f"asarray({name}, context={first}.context)"

    def text(self) -> str:
        first = next(iter(self.parameters))
        about = re.sub(r"\bgraft_(?=\w)", "", self.function.about)
        lines = [*textwrap.wrap(f'"""{about}', 116), ""]
        for name, meant in self.parameters.items():
            if meant:
                abouts = " ".join(argument.about for argument in meant)
                lines += textwrap.wrap(f"{name}: {'One number, or two. ' * (len(meant) - 1)}{abouts}", 116)
        passed = ", ".join(filter(None, (self._passed(argument, first) for argument in self.arguments.values())))
        lines += ['"""', f"{first} = asarray({first})", f"return routine(_raw.{self.function.name}, {passed}, out=out)"]
        head = f"def {self.name}({', '.join(map(self._declared, self.parameters))}, out: Array | None = None) -> Array:"
        return head + "\n" + textwrap.indent("\n".join(lines), "    ") + "\n"


def _module(name: str, wrappers: list[Wrapper]) -> str:
    functions = "".join(f"\n\n{wrapper.text()}" for wrapper in wrappers)
    imports = "".join(f"{line}\n" for sign, line in IMPORTS.items() if sign in functions)
    return f'''# {NOTICE}
"""The plain wrappers of `{name}`."""

from __future__ import annotations

{imports}
__all__: list[str] = {sorted(wrapper.name for wrapper in wrappers)!r}
{functions}'''


def outputs(api: Api) -> dict[str, str]:
    wrappers = [Wrapper(api, function) for function in api.functions if function.python]
    files = {"__init__": f"# {NOTICE}\n"}
    for module in MODULES:
        files[module.rpartition(".")[2]] = _module(module, [each for each in wrappers if each.module == module])
    return {f"bindings/python/graft/_generated/{name}.py": text for name, text in files.items()}
