"""The operators, element-wise functions and reductions of C++ and C#: a method for each value of two enums."""

import re
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from .description import NOTICE, Api, Constant, camel

ARITHMETIC = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "remainder", "<<": "left_shift"}
ARITHMETIC |= {">>": "right_shift", "&": "bitwise_and", "|": "bitwise_or", "^": "bitwise_xor"}
COMPARISONS = {"<": "less", "<=": "less_equal", ">": "greater", ">=": "greater_equal"}
UNARY = {"-": "negative", "+": "positive", "~": "invert"}
CORRECTED = ("var", "std")
CSHARP_NAMES = {"isnan": "IsNaN", "isinf": "IsInf", "isfinite": "IsFinite", "signbit": "SignBit", "argmin": "ArgMin"}
CSHARP_NAMES |= {"argmax": "ArgMax", "nansum": "NanSum", "nanmean": "NanMean", "nanmin": "NanMin", "nanmax": "NanMax"}


class Named(NamedTuple):
    name: str  # the value's own, or its alias
    value: Constant

    @property
    def operands(self) -> str:
        return "abc"[: 1 + len(set(re.findall(r"\b[bc]\b", self.value.about)))]

    @property
    def in_csharp(self) -> str:
        return CSHARP_NAMES.get(self.name, camel(self.name))


def _named(api: Api, enum: str) -> Iterator[Named]:
    for value in api.enums[enum].values:
        if value.name != "astype":  # which takes a type
            yield from (Named(name, value) for name in (value.name, value.alias) if name)


def _cpp_function(function: Named, *, is_member: bool) -> str:
    first = [] if is_member else ["const Array& a" if function.operands == "a" else "const Operand& a"]
    others = function.operands[1:]
    parameters = ", ".join([*first, *(f"const Operand& {name}" for name in others), "const Array& out = Array()"])
    operands = ", ".join(["*this" if is_member else "a", *others])
    body = f"{{ return Operand::apply(Operation::{function.value.name}, {{{operands}}}, out); }}"
    if is_member:
        return f"  Array {function.name}({parameters}) const {body}"
    return f"// {function.value.about}\ninline Array {function.name}({parameters}) {body}"


def _cpp_reduction(reduction: Named) -> str:
    corrected = reduction.name in CORRECTED
    name = f"({reduction.name})" if reduction.name in ("min", "max") else reduction.name  # windows.h's macros
    parameters = f"const Axes& axes = Axes(), bool keep_axes = false{', double correction = 0' * corrected}"
    arguments = (
        f"Reduction::{reduction.value.name}, axes.list, keep_axes, {'correction' if corrected else 0}, {{}}, out"
    )
    head = f"Array {name}({parameters}, const Array& out = Array()) const"
    return f"  // {reduction.value.about}\n  {head} {{ return reduce({arguments}); }}"


def cpp_members(api: Api) -> str:
    lines = ["  // The element-wise functions, with this array as a."]
    lines += [_cpp_function(function, is_member=True) for function in _named(api, "operation")]
    lines += ["", *map(_cpp_reduction, _named(api, "reduction")), ""]
    for sign, name in (ARITHMETIC | COMPARISONS).items():
        call = f"Operand::apply(Operation::{name}, {{a, b}}, Array())"
        lines.append(f"  friend Array operator{sign}(const Operand& a, const Operand& b) {{ return {call}; }}")
    lines += [f"  Array operator{sign}() const {{ return {name}(); }}" for sign, name in UNARY.items()]
    lines.append("  // These write the elements, which every copy and view of this object shares.")
    for sign, name in ARITHMETIC.items():
        lines.append(f"  const Array& operator{sign}=(const Operand& b) const {{ {name}(b, *this); return *this; }}")
    return "\n".join(lines)


def cpp_functions(api: Api) -> str:
    return "\n".join(_cpp_function(function, is_member=False) for function in _named(api, "operation"))


def _member(about: str, head: str, body: str) -> str:
    return f"    /// <summary>{escape(about, quote=False)}</summary>\n    public {head} =>\n        {body};\n"


def _csharp_function(function: Named, *, is_member: bool) -> str:
    others = function.operands[1:]
    first = [] if is_member else ["GraftArray a" if function.operands == "a" else "Operand a"]
    parameters = ", ".join([*first, *(f"Operand {name}" for name in others), "GraftArray? output = null"])
    operands = ", ".join(["this" if is_member else "a", *others])
    return _member(
        function.value.about + " This array is a." * is_member,
        f"{'' if is_member else 'static '}GraftArray {function.in_csharp}({parameters})",
        f"Operand.Apply(Operation.{camel(function.value.name)}, output, {operands})",
    )


def _csharp_reductions(reduction: Named) -> Iterator[str]:
    corrected = reduction.name in CORRECTED
    options = f"bool keepAxes = false{', double correction = 0' * corrected}, GraftArray? output = null"
    for parameter, axes, over in (
        ("int axis", "[axis]", "one axis"),
        ("int[]? axes = null", "axes", "some or all"),
    ):
        yield _member(
            f"{reduction.value.about} It runs over {over}.",
            f"GraftArray {reduction.in_csharp}({parameter}, {options})",
            f"Reduce(Reduction.{camel(reduction.value.name)}, {axes}, keepAxes{', correction' * corrected}, "
            "output: output)",
        )


def _csharp_operators(api: Api) -> Iterator[str]:
    about = {value.name: value.about for value in api.enums["operation"].values}
    for sign, name in (ARITHMETIC | COMPARISONS).items():
        for first, second in ("GraftArray", "GraftArray"), ("GraftArray", "Operand"), ("Operand", "GraftArray"):
            if sign in ("<<", ">>"):  # Before C# 11, a shift takes only an int.
                if second == "GraftArray":
                    continue
                second = "int"
            head = f"static GraftArray operator {sign}({first} a, {second} b)"
            yield _member(about[name], head, f"GraftMath.{camel(name)}(a, b)")
    for sign, name in UNARY.items():
        yield _member(about[name], f"static GraftArray operator {sign}(GraftArray a)", f"GraftMath.{camel(name)}(a)")


def outputs(api: Api) -> dict[str, str]:
    members = list(_csharp_operators(api))
    members += [_csharp_function(function, is_member=True) for function in _named(api, "operation")]
    members += [method for reduction in _named(api, "reduction") for method in _csharp_reductions(reduction)]
    functions = [_csharp_function(function, is_member=False) for function in _named(api, "operation")]
    parts = [
        f"// <auto-generated>{NOTICE}</auto-generated>\n#nullable enable\n\nnamespace Graft;\n",
        "public sealed partial class GraftArray\n{\n" + "\n".join(members) + "}\n",
        "/// <summary>NumPy's element-wise functions, of arrays and numbers.</summary>",
        "public static class GraftMath\n{\n" + "\n".join(functions) + "}\n",
    ]
    return {"bindings/csharp/Graft/generated/Operators.cs": "\n".join(parts)}
