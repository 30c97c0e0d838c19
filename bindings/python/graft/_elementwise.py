"""NumPy's element-wise functions. Each call is one pass over memory; `graft.eval` fuses several."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ._arrays import Array, asarray
from ._errors import ArgumentError
from ._marshal import i32
from ._plan import apply_text
from ._types import element_type
from ._ufunc import Ufunc, cast

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._arrays import Operand

__all__ = [
    "abs",
    "absolute",
    "add",
    "angle",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "astype",
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "cbrt",
    "ceil",
    "clip",
    "conj",
    "conjugate",
    "copysign",
    "cos",
    "cosh",
    "divide",
    "equal",
    "exp",
    "exp2",
    "expm1",
    "floor",
    "floor_divide",
    "fmax",
    "fmin",
    "greater",
    "greater_equal",
    "hypot",
    "invert",
    "isfinite",
    "isinf",
    "isnan",
    "left_shift",
    "less",
    "less_equal",
    "log",
    "log1p",
    "log2",
    "log10",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "maximum",
    "minimum",
    "mod",
    "multiply",
    "negative",
    "not_equal",
    "positive",
    "power",
    "remainder",
    "right_shift",
    "rint",
    "round",
    "sign",
    "sin",
    "sinh",
    "sqrt",
    "square",
    "subtract",
    "tan",
    "tanh",
    "trunc",
    "where",
]  # fmt: skip

# As in NumPy, small whole powers are multiplied out: by way of a logarithm, (-2)**3 would not be -8.
_COMPLEX_POWER = """
let base = {a}
let exponent = {b}
let size = abs(real(exponent))
let is_whole = imag(exponent) == 0 && size == trunc(size) && size > 0 && size < 100 && base != 0
let bits = u8(size)
let factor = base
let product = base
for bit in 0..7 {{
  let lower_bits = bits & ((1 << bit) - 1)
  product = where((bits >> bit) & 1, where(lower_bits, product * factor, factor), product)
  factor = factor * factor
}};
where(is_whole, where(real(exponent) < 0, 1 / product, product), base ** exponent)"""

add = Ufunc("add", "{a} + {b}", b="{a} || {b}")
subtract = Ufunc("subtract", "{a} - {b}")
multiply = Ufunc("multiply", "{a} * {b}", b="{a} && {b}")
divide = Ufunc("divide", "{a} / {b}")
floor_divide = Ufunc("floor_divide", "{a} // {b}")
remainder = Ufunc("remainder", "{a} % {b}")
negative = Ufunc("negative", "-{a}")
positive = Ufunc("positive", "{a}")
absolute = Ufunc("absolute", "abs({a})", bu="{a}")
sign = Ufunc("sign", "sign({a})")
square = Ufunc("square", "{a} * {a}")
conjugate = Ufunc("conjugate", "{a}", c="conj({a})")
minimum = Ufunc("minimum", "min({a}, {b})")
maximum = Ufunc("maximum", "max({a}, {b})")
fmin = Ufunc("fmin", "min({a}, {b})", f="fmin({a}, {b})")
fmax = Ufunc("fmax", "max({a}, {b})", f="fmax({a}, {b})")
_power = Ufunc("power", "{a} ** {b}", c=_COMPLEX_POWER)

bitwise_and = Ufunc("bitwise_and", "{a} & {b}")
bitwise_or = Ufunc("bitwise_or", "{a} | {b}")
bitwise_xor = Ufunc("bitwise_xor", "xor({a}, {b})")
invert = Ufunc("invert", "~{a}", b="!{a}")
left_shift = Ufunc("left_shift", "{a} << {b}")
right_shift = Ufunc("right_shift", "{a} >> {b}")

less = Ufunc("less", "{a} < {b}")
less_equal = Ufunc("less_equal", "{a} <= {b}")
greater = Ufunc("greater", "{a} > {b}")
greater_equal = Ufunc("greater_equal", "{a} >= {b}")
equal = Ufunc("equal", "{a} == {b}")
not_equal = Ufunc("not_equal", "{a} != {b}")
logical_and = Ufunc("logical_and", "{a} != 0 && {b} != 0")
logical_or = Ufunc("logical_or", "{a} != 0 || {b} != 0")
logical_xor = Ufunc("logical_xor", "({a} != 0) != ({b} != 0)")
logical_not = Ufunc("logical_not", "{a} == 0")
isnan = Ufunc("isnan", "{a} != {a}")
isinf = Ufunc("isinf", "isinf({a})", c="isinf(real({a})) || isinf(imag({a}))")
isfinite = Ufunc("isfinite", "{a} - {a} == 0")

floor = Ufunc("floor", "floor({a})", biu="{a}")
ceil = Ufunc("ceil", "ceil({a})", biu="{a}")
trunc = Ufunc("trunc", "trunc({a})", biu="{a}")
rint = Ufunc("rint", "rint({a})")
sqrt = Ufunc("sqrt", "sqrt({a})")
cbrt = Ufunc("cbrt", "cbrt({a})")
hypot = Ufunc("hypot", "hypot({a}, {b})")
copysign = Ufunc("copysign", "copysign({a}, {b})")
exp = Ufunc("exp", "exp({a})")
exp2 = Ufunc("exp2", "exp2({a})")
expm1 = Ufunc("expm1", "expm1({a})")
log = Ufunc("log", "log({a})")
log2 = Ufunc("log2", "log2({a})")
log10 = Ufunc("log10", "log10({a})")
log1p = Ufunc("log1p", "log1p({a})")
sin = Ufunc("sin", "sin({a})")
cos = Ufunc("cos", "cos({a})")
tan = Ufunc("tan", "tan({a})")
arcsin = Ufunc("arcsin", "asin({a})")
arccos = Ufunc("arccos", "acos({a})")
arctan = Ufunc("arctan", "atan({a})")
arctan2 = Ufunc("arctan2", "atan2({a}, {b})")
sinh = Ufunc("sinh", "sinh({a})")
cosh = Ufunc("cosh", "cosh({a})")
tanh = Ufunc("tanh", "tanh({a})")
arcsinh = Ufunc("arcsinh", "asinh({a})")
arccosh = Ufunc("arccosh", "acosh({a})")
arctanh = Ufunc("arctanh", "atanh({a})")

where = Ufunc("where", "where({a} != 0, {b}, {c})")
_clip = Ufunc("clip", "min(max({a}, {b}), {c})")

abs, conj, mod = absolute, conjugate, remainder


def power(base: Operand, exponent: Operand, *, out: Array | None = None) -> Array:
    """numpy.power, on the device."""
    if isinstance(base, Array) and type(exponent) in (int, float):
        is_integer = base.dtype.kind in "biu"
        if exponent == 2 and base.dtype.kind != "b" and (type(exponent) is int or not is_integer):
            return square(base, out=out)
        if exponent == 0.5 and base.dtype.kind == "c":
            return sqrt(base, out=out)
        if is_integer and type(exponent) is int and exponent < 0:
            raise ArgumentError("an integer has no negative integer powers: make the base or the exponent real")
    return _power(base, exponent, out=out)


def clip(array: Operand, min: Operand | None = None, max: Operand | None = None, out: Array | None = None) -> Array:
    """numpy.clip, on the device."""
    array = asarray(array)
    if array.dtype.kind in "iu":
        limits = np.iinfo(array.dtype)
        min = None if type(min) is int and min <= limits.min else min
        max = None if type(max) is int and max >= limits.max else max
    if min is None:
        return positive(array, out=out) if max is None else minimum(array, max, out=out)
    return maximum(array, min, out=out) if max is None else _clip(array, min, max, out=out)


def round(array: Operand, decimals: int = 0, out: Array | None = None) -> Array:
    """numpy.round, on the device: halves go to even."""
    array, decimals = asarray(array), i32(decimals, "decimals")
    is_integer = array.dtype.kind in "iu"
    if decimals == 0 or (is_integer and decimals > 0):
        return positive(array, out=out) if is_integer else rint(array, out=out)
    scale = 10.0 ** min(max(decimals, -decimals), 308)
    up, down = (multiply, divide) if decimals > 0 else (divide, multiply)
    return positive(astype(down(rint(up(array, scale)), scale), array.dtype, copy=False), out=out)


def angle(array: Operand, *, out: Array | None = None) -> Array:
    """The phase of complex numbers, in radians."""
    array = asarray(array)
    return arctan2(array.imag, array.real, out=out)


def astype(array: Operand, dtype: DTypeLike, *, copy: bool = True) -> Array:
    """A copy as another type, as in NumPy: reals are truncated and integers wrap around. See also `convert`."""
    array, target = asarray(array), element_type(dtype)
    if target == array.dtype:
        return array.copy() if copy else array
    return apply_text(cast("a", array.dtype, target), array)
