"""NumPy's element-wise functions. Each call is one pass over memory; `graft.eval` fuses several."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

import numpy as np

from . import _raw
from ._arrays import Array, asarray
from ._errors import ArgumentError
from ._marshal import i32
from ._plan import apply_text
from ._tracing import Traced
from ._types import element_type, type_code
from ._ufunc import Ufunc

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._arrays import Operand
    from ._contexts import Context
    from ._types import DType

__all__ = [
    "abs", "absolute", "acos", "acosh", "add", "angle", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2",
    "arctanh", "asin", "asinh", "astype", "atan", "atan2", "atanh", "bitwise_and", "bitwise_invert",
    "bitwise_left_shift", "bitwise_or", "bitwise_right_shift", "bitwise_xor", "cbrt", "ceil", "clip", "conj",
    "conjugate", "copysign", "cos", "cosh", "divide", "equal", "exp", "exp2", "expm1", "floor", "floor_divide", "fmax",
    "fmin", "greater", "greater_equal", "hypot", "invert", "isfinite", "isinf", "isnan", "left_shift", "less",
    "less_equal", "log", "log1p", "log2", "log10", "logaddexp", "logical_and", "logical_not", "logical_or",
    "logical_xor", "maximum", "minimum", "mod", "multiply", "negative", "nextafter", "not_equal", "positive", "pow",
    "power", "reciprocal", "remainder", "right_shift", "rint", "round", "sign", "signbit", "sin", "sinh", "sqrt",
    "square", "subtract", "tan", "tanh", "trunc", "where",
]  # fmt: skip

add = Ufunc("add", 2)
subtract = Ufunc("subtract", 2)
multiply = Ufunc("multiply", 2)
divide = Ufunc("divide", 2)
floor_divide = Ufunc("floor_divide", 2)
remainder = Ufunc("remainder", 2)
negative = Ufunc("negative")
positive = Ufunc("positive")
absolute = Ufunc("absolute")
sign = Ufunc("sign")
square = Ufunc("square")
conjugate = Ufunc("conjugate")
minimum = Ufunc("minimum", 2)
maximum = Ufunc("maximum", 2)
fmin = Ufunc("fmin", 2)
fmax = Ufunc("fmax", 2)
_power = Ufunc("power", 2)

bitwise_and = Ufunc("bitwise_and", 2)
bitwise_or = Ufunc("bitwise_or", 2)
bitwise_xor = Ufunc("bitwise_xor", 2)
invert = Ufunc("invert")
left_shift = Ufunc("left_shift", 2)
right_shift = Ufunc("right_shift", 2)

less = Ufunc("less", 2)
less_equal = Ufunc("less_equal", 2)
greater = Ufunc("greater", 2)
greater_equal = Ufunc("greater_equal", 2)
equal = Ufunc("equal", 2)
not_equal = Ufunc("not_equal", 2)
logical_and = Ufunc("logical_and", 2)
logical_or = Ufunc("logical_or", 2)
logical_xor = Ufunc("logical_xor", 2)
logical_not = Ufunc("logical_not")
isnan = Ufunc("isnan")
isinf = Ufunc("isinf")
isfinite = Ufunc("isfinite")

floor = Ufunc("floor")
ceil = Ufunc("ceil")
trunc = Ufunc("trunc")
signbit = Ufunc("signbit")
nextafter = Ufunc("nextafter", 2)
logaddexp = Ufunc("logaddexp", 2)
reciprocal = Ufunc("reciprocal")
angle = Ufunc("angle")
rint = Ufunc("rint")
sqrt = Ufunc("sqrt")
cbrt = Ufunc("cbrt")
hypot = Ufunc("hypot", 2)
copysign = Ufunc("copysign", 2)
exp = Ufunc("exp")
exp2 = Ufunc("exp2")
expm1 = Ufunc("expm1")
log = Ufunc("log")
log2 = Ufunc("log2")
log10 = Ufunc("log10")
log1p = Ufunc("log1p")
sin = Ufunc("sin")
cos = Ufunc("cos")
tan = Ufunc("tan")
arcsin = Ufunc("arcsin")
arccos = Ufunc("arccos")
arctan = Ufunc("arctan")
arctan2 = Ufunc("arctan2", 2)
sinh = Ufunc("sinh")
cosh = Ufunc("cosh")
tanh = Ufunc("tanh")
arcsinh = Ufunc("arcsinh")
arccosh = Ufunc("arccosh")
arctanh = Ufunc("arctanh")

where = Ufunc("where", 3)
_clip = Ufunc("clip", 3)

abs, conj, mod = absolute, conjugate, remainder
acos, acosh, asin, asinh, atan, atan2, atanh = arccos, arccosh, arcsin, arcsinh, arctan, arctan2, arctanh
bitwise_invert, bitwise_left_shift, bitwise_right_shift = invert, left_shift, right_shift


def power(base: Operand, exponent: Operand, *, out: Array | None = None) -> Array:
    """numpy.power, on the device."""
    if type(exponent) is Traced and (exponent.equals(2) or exponent.equals(0.5)):
        exponent = exponent.value
    if isinstance(base, Array) and type(exponent) in (int, float):
        is_integer = base.dtype.kind in "biu"
        if exponent == 2 and base.dtype.kind != "b" and (type(exponent) is int or not is_integer):
            return square(base, out=out)
        if exponent == 0.5 and base.dtype.kind == "c":
            return sqrt(base, out=out)
        if is_integer and type(exponent) is int and exponent < 0:
            raise ArgumentError("an integer has no negative integer powers: make the base or the exponent real")
    return _power(base, exponent, out=out)


pow = power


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


def astype(array: Operand, dtype: DTypeLike, *, copy: bool = True, device: Context | None = None) -> Array:
    """A copy as another type, as in NumPy: reals are truncated and integers wrap around. See also `convert`."""
    array, target = asarray(array), element_type(dtype)
    if device not in (None, array._context):
        return asarray(array, target, device=device)
    if target == array.dtype:
        return array.copy() if copy else array
    return apply_text(_cast_text(array.dtype, target), array)


@functools.cache
def _cast_text(source: DType, target: DType) -> str:
    return _raw.elementwise_formula("astype", ["array"], [type_code(source), type_code(target)])
