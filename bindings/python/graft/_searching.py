"""Searching sorted values, listing the different ones, and counting them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _raw
from ._arrays import Array, asarray, context_of, convert, empty, routine
from ._errors import ArgumentError, DTypeError, ShapeError
from ._histograms import even_edges
from ._marshal import choice, i64, to_numpy
from ._namespace import result_type
from ._rearrange import take
from ._reductions import Axes, checked_axes
from ._scans import new_count

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ._arrays import Operand

__all__ = [
    "bincount", "histogram2d", "nanmedian", "searchsorted", "unique", "unique_all", "unique_counts", "unique_inverse",
    "unique_values",
]  # fmt: skip


class UniqueAll(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    values: Array
    inverse_indices: Array


def searchsorted(a: Operand, v: Operand, side: str = "left", sorter: Operand | None = None) -> Array:
    """The position at which each of `v` would go into the sorted line `a`, before or after those that equal it."""
    context = context_of(a, v)
    line, after_equals = asarray(a, context=context), choice(side, "side", {"left": 0, "right": 1})
    if sorter is not None:
        if np.shape(sorter) != line.shape:
            raise ShapeError(f"sorter has shape {np.shape(sorter)}, but must have that of a, {line.shape}")
        line = take(line, sorter, 0)
    return routine(_raw.search_sorted, line, asarray(v, context=context), bool(after_equals))


def unique(
    ar: Operand,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    capacity: int | None = None,
) -> Any:
    """The different values in ascending order; or a tuple, with what else is asked for. Waits for the device.

    With a `capacity` it does not wait, and gives that for so many values, and the true count as an array of rank 0.
    """
    array = asarray(ar)
    if axis is not None and checked_axes(array, axis) != list(range(array.ndim)):
        raise ArgumentError(f"axis is {axis}, but only single elements can be compared: it must be None")
    if capacity is None and not (return_index or return_inverse or return_counts):
        return Array(_raw.unique(array, equal_nan), array.context)
    room = array.size if capacity is None else capacity
    count = new_count(array, room)
    firsts, inverse, counts = (
        empty(shape, np.int64, context=array.context) if is_wanted else None
        for shape, is_wanted in ((room, return_index), (array.shape, return_inverse), (room, return_counts))
    )
    values = routine(_raw.unique_fixed, array, room, count, equal_nan, firsts, inverse, counts)
    found = [part for part in (values, firsts, inverse, counts) if part is not None]
    if capacity is not None:
        return tuple(found) if len(found) > 1 else values, count
    size = int(count)
    return tuple(part if part is inverse else part[:size].copy() for part in found)


def unique_all(x: Operand, /) -> UniqueAll:
    """`unique` with all its results. Each NaN is a value of its own."""
    return UniqueAll(*unique(x, True, True, True, equal_nan=False))


def unique_counts(x: Operand, /) -> UniqueCounts:
    """The different values, and how often each occurs. Each NaN is a value of its own."""
    return UniqueCounts(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: Operand, /) -> UniqueInverse:
    """The different values, and each element's place among them. Each NaN is a value of its own."""
    return UniqueInverse(*unique(x, return_inverse=True, equal_nan=False))


def unique_values(x: Operand, /) -> Array:
    """The different values. Each NaN is a value of its own."""
    values: Array = unique(x, equal_nan=False)
    return values


def bincount(x: Operand, /, weights: Operand | None = None, minlength: int = 0, *, length: int | None = None) -> Array:
    """How often each integer from 0 occurs, or the sum of its weights. It waits for the device to find the greatest.

    With a `length` it does not wait, and leaves out the integers that have no bin.
    """
    context = context_of(x, weights)
    array = asarray(x, np.int64 if isinstance(x, list) and not x else None, context=context)
    if array.dtype.kind not in "biu":
        raise DTypeError(f"x is {array.dtype}, but must hold integers")
    if array.ndim != 1:
        raise ShapeError(f"x has shape {array.shape}, but must have one axis")
    if i64(minlength, "minlength") < 0:
        raise ArgumentError(f"minlength is {minlength}, but must be 0 or more")
    if length is None:
        context._refuse_if_recording("finding the greatest integer waits, so it cannot be recorded: pass length=")
        if array.size and array.dtype.kind == "i" and int(array.min()) < 0:
            raise ArgumentError("x holds a negative integer")
        length = int(array.max()) + 1 if array.size else 0
    masses = None if weights is None else asarray(weights, context=context)
    return routine(_raw.bincount, array, max(length, minlength), masses)


def _edges(values: Array, bins: Any, limits: Any) -> NDArray[Any]:
    if np.ndim(bins) == 0:
        dtype = result_type(values, 1.0) if limits is None else float
        return even_edges(values, i64(bins, "bins"), limits, dtype)
    edges = to_numpy(bins)
    if edges.ndim != 1 or not edges.size or (edges[1:] < edges[:-1]).any():
        raise ArgumentError("bins must be counts, or lines of edges that never fall")
    return edges


def histogram2d(
    x: Operand,
    y: Operand,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = None,
    weights: Operand | None = None,
) -> tuple[Array, Array, Array]:
    """The counts of pairs in a grid of bins, as float64, and the edges along `x` and along `y`.

    With a count of bins and no `range`, it waits for the device to find the extremes.
    """
    context = context_of(x, y)
    pair = asarray(x, context=context), asarray(y, context=context)
    if range is not None and len(range) != 2:
        raise ArgumentError(f"range has {len(range)} parts, but must be ((x low, x high), (y low, y high))")
    for_each = bins if isinstance(bins, (list, tuple, np.ndarray, Array)) and len(bins) == 2 else (bins, bins)
    common = result_type(*pair)
    x_edges, y_edges = (
        asarray(_edges(asarray(values, common), count, limits), context=context)
        for values, count, limits in zip(pair, for_each, (None, None) if range is None else range)
    )
    masses = None if weights is None else asarray(weights, context=context)
    counts = routine(_raw.histogram_2d, *pair, x_edges, y_edges, masses)
    counts = asarray(counts, result_type(counts, 1.0))
    if density:
        counts = counts / (x_edges[1:] - x_edges[:-1])[:, None] / (y_edges[1:] - y_edges[:-1]) / counts.sum()
    return counts, x_edges, y_edges


def nanmedian(a: Operand, axis: Axes = None, out: Array | None = None, *, keepdims: bool = False) -> Array:
    """The median of the elements that are not NaN; NaN if there is none."""
    array = asarray(a)
    axes = checked_axes(array, axis)
    others = [each for each in range(array.ndim) if each not in axes]
    kept = [array.shape[each] for each in others]
    lines = array.transpose([*others, *axes]).reshape(*kept, int(np.prod([array.shape[each] for each in axes])))
    result = routine(_raw.nan_median, lines, -1)
    if keepdims:
        result = result.reshape([1 if each in axes else size for each, size in enumerate(array.shape)])
    return result if out is None else convert(result, result.dtype, out=out)
