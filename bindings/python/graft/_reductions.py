"""NumPy's reductions. A reduction over everything gives an array of rank 0, which `float()` or `item()` downloads."""

from __future__ import annotations

import struct
from ctypes import byref, c_void_p
from typing import TYPE_CHECKING, Optional

from . import _raw
from ._arrays import Array, asarray, convert, routine
from ._errors import ArgumentError
from ._marshal import f64
from ._raw import library
from ._types import Shape, as_shape, checked_axis, type_code

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._arrays import Operand

__all__ = [
    "all",
    "any",
    "argmax",
    "argmin",
    "count_nonzero",
    "max",
    "mean",
    "min",
    "nanmax",
    "nanmean",
    "nanmin",
    "nansum",
    "prod",
    "std",
    "sum",
    "var",
]

Axes = Optional[Shape]


def checked_axes(array: Array, axis: Axes) -> list[int]:
    if axis is None:
        return list(range(array.ndim))
    axes = sorted(checked_axis(one, array.ndim) for one in as_shape(axis, "axis"))
    if len(set(axes)) != len(axes):
        raise ArgumentError(f"axis is {axis}, which names an axis twice")
    return axes


def _reduce(
    name: str,
    values: Operand,
    axis: Axes,
    out: Array | None,
    keepdims: bool,
    dtype: DTypeLike | None = None,
    ddof: float = 0,
) -> Array:
    array = values if type(values) is Array else asarray(values)
    axes = [] if axis is None else checked_axes(array, axis)
    if axis is not None and not axes:
        # Each element is a line of its own.
        result = _reduce(name, array.reshape(array.size, 1), 1, None, False, dtype, ddof).reshape(array.shape)
        return result if out is None else convert(result, result.dtype, out=out)
    if out is not None or dtype is not None or ddof != 0:
        types = () if dtype is None else (type_code(dtype),)
        return routine(_raw.reduce, array, name, axes, keepdims, ddof, types, out=out)
    # The raw layer's checks would take as long as the rest of a small reduction.
    created, packed = c_void_p(), struct.pack(f"{len(axes)}i", *axes)
    options = bool(keepdims), 0, None, 0, None, byref(created)
    library.check(library.graft_reduce(array._key, _raw.REDUCTION[name], packed, len(axes), *options))
    return Array(created.value or 0, array._context)


def _correction(ddof: float, correction: float | None) -> float:
    if correction is not None and ddof != 0:
        raise ArgumentError("ddof and correction are one thing, so give only one of them")
    return f64(ddof, "ddof") if correction is None else correction


def sum(
    array: Operand, axis: Axes = None, dtype: DTypeLike | None = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The sum over some axes, or all. Integers add up in 64 bits, and a float32 sum does not stall."""
    return _reduce("sum", array, axis, out, keepdims, dtype)


def prod(
    array: Operand, axis: Axes = None, dtype: DTypeLike | None = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The product over some axes, or all."""
    return _reduce("prod", array, axis, out, keepdims, dtype)


def mean(
    array: Operand, axis: Axes = None, dtype: DTypeLike | None = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The mean over some axes, or all. That of integers is float64."""
    return _reduce("mean", array, axis, out, keepdims, dtype)


def var(
    array: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float | None = None,
) -> Array:
    """The variance over some axes, or all. It divides by the count less `ddof` or `correction`."""
    return _reduce("var", array, axis, out, keepdims, dtype, _correction(ddof, correction))


def std(
    array: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float | None = None,
) -> Array:
    """The square root of `var`."""
    return _reduce("std", array, axis, out, keepdims, dtype, _correction(ddof, correction))


def min(array: Operand, axis: Axes = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """The least element over some axes, or all. NaN propagates."""
    return _reduce("amin", array, axis, out, keepdims)


def max(array: Operand, axis: Axes = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """The greatest element over some axes, or all. NaN propagates."""
    return _reduce("amax", array, axis, out, keepdims)


def argmin(array: Operand, axis: int | None = None, out: Array | None = None, *, keepdims: bool = False) -> Array:
    """The index of the first least element or NaN, along an axis or in row-major order."""
    return _reduce("argmin", array, axis, out, keepdims)


def argmax(array: Operand, axis: int | None = None, out: Array | None = None, *, keepdims: bool = False) -> Array:
    """The index of the first greatest element or NaN, along an axis or in row-major order."""
    return _reduce("argmax", array, axis, out, keepdims)


def any(array: Operand, axis: Axes = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """Whether any element is not zero, over some axes or all."""
    return _reduce("any", array, axis, out, keepdims)


def all(array: Operand, axis: Axes = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """Whether no element is zero, over some axes or all."""
    return _reduce("all", array, axis, out, keepdims)


def count_nonzero(array: Operand, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """How many elements are not zero, over some axes or all."""
    return _reduce("count_nonzero", array, axis, None, keepdims)


def nansum(
    array: Operand, axis: Axes = None, dtype: DTypeLike | None = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The sum of the elements that are not NaN."""
    return _reduce("nansum", array, axis, out, keepdims, dtype)


def nanmean(
    array: Operand, axis: Axes = None, dtype: DTypeLike | None = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The mean of the elements that are not NaN."""
    return _reduce("nanmean", array, axis, out, keepdims, dtype)


def nanmin(array: Operand, axis: Axes = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """The least element that is not NaN; NaN if there is none."""
    return _reduce("nanmin", array, axis, out, keepdims)


def nanmax(array: Operand, axis: Axes = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """The greatest element that is not NaN; NaN if there is none."""
    return _reduce("nanmax", array, axis, out, keepdims)
