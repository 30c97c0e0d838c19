"""NumPy's reductions. A reduction over everything gives an array of rank 0, which `float()` or `item()` downloads."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Optional

import numpy as np

from . import _raw
from ._arrays import Array, asarray
from ._elementwise import multiply, sqrt
from ._errors import ArgumentError, DTypeError, ShapeError
from ._marshal import f64, wrong_type
from ._plan import apply_text
from ._types import Shape, as_shape, checked_axis, element_type, result_types
from ._ufunc import cast

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._arrays import Operand
    from ._types import DType

__all__ = ["all", "any", "argmax", "argmin", "count_nonzero", "max", "mean", "min", "prod", "std", "sum", "var"]

Axes = Optional[Shape]


def _axes(array: Array, axis: Axes) -> list[int]:
    if axis is None:
        return list(range(array.ndim))
    axes = sorted(checked_axis(one, array.ndim) for one in as_shape(axis, "axis"))
    if len(set(axes)) != len(axes):
        raise ArgumentError(f"axis is {axis}, which names an axis twice")
    return axes


def _reduce(function: str, array: Array, axis: Axes, out: Array | None, keepdims: bool, term: str = "a") -> Array:
    axes = _axes(array, axis)
    if not axes and array.ndim:
        # Each element is a line of its own.
        return _deliver(_reduce(function, array.reshape(array.size, 1), 1, None, False, term).reshape(array.shape), out)
    over = "" if len(axes) == array.ndim else f", axis={axes[0] if len(axes) == 1 else tuple(axes)}"
    text = f"{function}({term}{over})"
    if not keepdims:
        return apply_text(text, array, out)
    kept = tuple(1 if at in axes else size for at, size in enumerate(array.shape))
    if out is None:
        return apply_text(text, array).reshape(kept)
    _check_out(out, kept)
    apply_text(text, array, out[tuple(0 if at in axes else slice(None) for at in range(array.ndim))])
    return out


def _check_out(out: Array, shape: tuple[int, ...]) -> None:
    if not isinstance(out, Array):
        raise wrong_type(out, "out", "a graft.Array")
    if out.shape != shape:
        raise ShapeError(f"out has shape {out.shape}, but the result has shape {shape}")


def _deliver(result: Array, out: Array | None) -> Array:
    if out is None:
        return result
    _check_out(out, result.shape)
    _raw.copy(result, out)
    return out


def _term(array: Array, dtype: DType) -> str:
    return "a" if dtype == array.dtype else cast("a", array.dtype, dtype)


def _accumulate(
    function: str, array: Array, axis: Axes, dtype: DTypeLike | None, out: Array | None, keepdims: bool
) -> Array:
    wanted = result_types(function, (array.dtype,))[0] if dtype is None else element_type(dtype)
    # Formulas add up all integers in 64 bits by themselves.
    is_wide_integer = wanted.kind in "iu" and wanted.itemsize == 8
    term = "a" if is_wide_integer and array.dtype.kind in "biu" else _term(array, wanted)
    if wanted.kind in "fc" or (is_wide_integer and out is not None and out.dtype == np.int64):
        return _reduce(function, array, axis, out, keepdims, term)
    total = _reduce(function, array, axis, None, keepdims, term)
    return _deliver(total.view(wanted) if is_wide_integer else total.astype(wanted), out)


def _average(
    function: str, array: Array, axis: Axes, dtype: DTypeLike | None, out: Array | None, keepdims: bool
) -> Array:
    if dtype is None:
        dtype = result_types(function, (array.dtype,))[1]
    elif element_type(dtype).kind not in "fc":
        raise DTypeError(f"dtype is {element_type(dtype)}, but that of a {function} must be real or complex")
    return _reduce(function, array, axis, out, keepdims, _term(array, element_type(dtype)))


def sum(
    array: Operand, axis: Axes = None, dtype: DTypeLike | None = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The sum over some axes, or all. Integers add up in 64 bits, and a float32 sum does not stall."""
    return _accumulate("sum", asarray(array), axis, dtype, out, keepdims)


def prod(
    array: Operand, axis: Axes = None, dtype: DTypeLike | None = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The product over some axes, or all."""
    return _accumulate("prod", asarray(array), axis, dtype, out, keepdims)


def mean(
    array: Operand, axis: Axes = None, dtype: DTypeLike | None = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The mean over some axes, or all. That of integers is float64."""
    return _average("mean", asarray(array), axis, dtype, out, keepdims)


def var(
    array: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
) -> Array:
    """The variance over some axes, or all. It divides by the count less `ddof`."""
    array, ddof = asarray(array), f64(ddof, "ddof")
    if ddof == 0:
        return _average("var", array, axis, dtype, out, keepdims)
    count = math.prod(array.shape[at] for at in _axes(array, axis))
    scale = count / (count - ddof) if count > ddof else math.inf
    return _deliver(multiply(_average("var", array, axis, dtype, None, keepdims), scale), out)


def std(
    array: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
) -> Array:
    """The square root of `var`."""
    array = asarray(array)
    if dtype is None and array.dtype == np.float16:  # whose variance overflows long before its root does
        return _deliver(std(array, axis, np.float32, None, ddof, keepdims).astype(np.float16), out)
    return _deliver(sqrt(var(array, axis, dtype, None, ddof, keepdims)), out)


def min(array: Operand, axis: Axes = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """The least element over some axes, or all. NaN propagates."""
    return _reduce("amin", asarray(array), axis, out, keepdims)


def max(array: Operand, axis: Axes = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """The greatest element over some axes, or all. NaN propagates."""
    return _reduce("amax", asarray(array), axis, out, keepdims)


def argmin(array: Operand, axis: int | None = None, out: Array | None = None, *, keepdims: bool = False) -> Array:
    """The index of the first least element or NaN, along an axis or in row-major order."""
    return _reduce("argmin", asarray(array), axis, out, keepdims)


def argmax(array: Operand, axis: int | None = None, out: Array | None = None, *, keepdims: bool = False) -> Array:
    """The index of the first greatest element or NaN, along an axis or in row-major order."""
    return _reduce("argmax", asarray(array), axis, out, keepdims)


def any(array: Operand, axis: Axes = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """Whether any element is not zero, over some axes or all."""
    return _reduce("any", asarray(array), axis, out, keepdims, "a != 0")


def all(array: Operand, axis: Axes = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """Whether no element is zero, over some axes or all."""
    return _reduce("all", asarray(array), axis, out, keepdims, "a != 0")


def count_nonzero(array: Operand, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """How many elements are not zero, over some axes or all."""
    return _reduce("count", asarray(array), axis, None, keepdims, "a != 0")
