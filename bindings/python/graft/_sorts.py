"""Sorts, and what follows from them. All are stable, take -0 as equal to 0, and put NaN last."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from . import _raw
from ._arrays import Array, asarray, convert, empty, routine
from ._errors import ArgumentError
from ._marshal import choice, i64
from ._scans import along
from ._tracing import Traced
from ._types import as_shape, checked_axis, result_types

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._arrays import Operand

__all__ = ["argsort", "median", "percentile", "quantile", "sort", "top_k"]

_KINDS = dict.fromkeys(("stable", "mergesort", "quicksort", "heapsort"), 0)
_INTERPOLATING = (_raw.QUANTILE_METHOD["linear"], _raw.QUANTILE_METHOD["midpoint"])


def sort(
    a: Operand,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = None,
    out: Array | None = None,
) -> Array:
    """A sorted copy. There is one sort, whatever `kind` and `stable` say, and it is stable."""
    choice(kind or "stable", "kind", _KINDS)
    return routine(_raw.sort, *along(a, axis), descending, out=out)


def argsort(
    a: Operand,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = None,
    out: Array | None = None,
) -> Array:
    """The positions along the axis from which `sort` takes its values."""
    choice(kind or "stable", "kind", _KINDS)
    return routine(_raw.argsort, *along(a, axis), descending, out=out)


def top_k(a: Operand, k: int, axis: int | None = -1, *, largest: bool = True) -> tuple[Array, Array]:
    """The k largest or smallest values along an axis, best first, and their positions."""
    array, axis = along(a, axis)
    if not 0 <= i64(k, "k") <= array.shape[axis]:
        raise ArgumentError(f"k is {k}, but must be from 0 to the size of the axis, {array.shape[axis]}")
    indices = empty((*array.shape[:axis], k, *array.shape[axis + 1 :]), np.int64, context=array.context)
    return routine(_raw.top_k, array, k, axis, largest, indices), indices


def quantile(
    a: Operand,
    q: ArrayLike,
    axis: int | Sequence[int] | None = None,
    out: Array | None = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """Quantiles over some axes or all, with q's shape in front. Any NaN among the values gives NaN.

    The methods are linear, lower, higher, nearest and midpoint.
    """
    array = asarray(a)
    axes = range(array.ndim) if axis is None else [checked_axis(each, array.ndim) for each in as_shape(axis, "axis")]
    if len(set(axes)) < len(axes):
        raise ArgumentError(f"axis is {axis}, but no axis may come twice")
    others = [each for each in range(array.ndim) if each not in axes]
    kept = [array.shape[each] for each in others]
    rows = array.transpose([*others, *axes]).reshape(math.prod(kept), math.prod(array.shape[each] for each in axes))

    dtype = array.dtype
    if choice(method, "method", _raw.QUANTILE_METHOD) in _INTERPOLATING:
        # As in NumPy, a plain number leaves float32 as it is, and an array of float64 does not.
        dtype = result_types("mean", (dtype,))[0]
        dtype = dtype if type(q) in (int, float, Traced) else np.result_type(dtype, np.asarray(q))
    table = routine(_raw.quantile, rows, q, 1, method)
    if keepdims:
        kept = [1 if each in axes else size for each, size in enumerate(array.shape)]
    result = table.reshape((*np.shape(q), *kept))
    return asarray(result, dtype) if out is None else convert(result, dtype, out=out)


def percentile(
    a: Operand,
    q: ArrayLike,
    axis: int | Sequence[int] | None = None,
    out: Array | None = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """Like `quantile`, with q from 0 to 100."""
    fractions = q / 100 if isinstance(q, (int, float)) else np.divide(q, 100)
    return quantile(a, fractions, axis, out, method=method, keepdims=keepdims)


def median(
    a: Operand, axis: int | Sequence[int] | None = None, out: Array | None = None, *, keepdims: bool = False
) -> Array:
    """The middle value, or the mean of the middle two."""
    return quantile(a, 0.5, axis, out, keepdims=keepdims)
