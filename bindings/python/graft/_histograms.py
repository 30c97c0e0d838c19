"""Histograms."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw
from ._arrays import Array, asarray, empty, routine, zeros_like
from ._errors import ArgumentError, DTypeError, LimitError, ShapeError
from ._formulas import eval as evaluate
from ._marshal import i64, to_numpy
from ._scans import cumsum
from ._types import common_type

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

    from ._arrays import Operand

__all__ = ["histogram"]

_MAX_BINS = 1 << 26
_LONGEST_LIST = 1 << 24
_EDGES_AT_ONCE = 1 << 20
_TAKE_ODD_ENDS = """
let first = where(start < end && start % 2 == 1, level[start], 0)
let last = where(start < end && end % 2 == 1, level[end - 1], 0)
total = total + first + last
start = (start + 1) // 2
end = end // 2
"""


def even_edges(array: Array, bins: int, limits: tuple[float, float] | None, dtype: DTypeLike) -> NDArray[Any]:
    """NumPy lays the edges out, so that values on an edge fall where they do there."""
    if limits is None:
        array.context._refuse_if_recording("finding the edges waits, so it cannot be recorded: pass range=")
    extremes = [array.min().item(), array.max().item()] if limits is None and array.size else []
    try:
        return np.histogram_bin_edges(np.array(extremes, dtype), bins, limits)
    except ValueError as error:
        raise ArgumentError(str(error)) from None


def _count_in_many_bins(array: Array, bins: int, limits: tuple[float, float] | None) -> tuple[Array, Array, float]:
    """For more edges than a list may have. They are float64, since float32 would not tell them apart."""
    low, high = map(float, even_edges(array, 1, limits, float))
    counts = routine(_raw.histogram, array, bins, low, high, 0)
    edges = empty(bins + 1, context=array.context)
    for first in range(0, bins, _EDGES_AT_ONCE):
        end = min(first + _EDGES_AT_ONCE, bins)
        edges[first:end] = np.minimum(np.arange(first, end) * ((high - low) / bins) + low, high)
    edges[bins] = high
    return counts, edges, low


def _count(array: Array, bins: Any, limits: tuple[float, float] | None) -> tuple[Array, Array, float]:
    """The counts, the edges and the first of those."""
    if isinstance(bins, str):
        raise ArgumentError(f"bins is {bins!r}, but must be a count or the edges")
    if np.ndim(bins) > 1:
        raise ShapeError(f"bins has shape {np.shape(bins)}, but edges must have one axis")
    if np.ndim(bins) == 1:
        counts, edges = None, to_numpy(bins)
    elif (count := i64(bins, "bins")) > _MAX_BINS:
        raise LimitError(f"bins is {bins}, but the limit is {_MAX_BINS}")
    elif count >= _LONGEST_LIST:
        return _count_in_many_bins(array, count, limits)
    else:
        # The budget gets its say before NumPy takes memory for the edges.
        counts = empty(max(count, 0), np.int64, context=array.context)
        edges = even_edges(array, count, limits, "u1" if array.dtype == bool else array.dtype)
    counts = routine(_raw.histogram_edges, array, edges, 0, out=counts)
    return counts, asarray(edges, context=array.context), float(edges[0])


def _weigh(array: Array, weights: Array, counts: Array, lowest: float) -> Array:
    """In sorted order each bin is a stretch of the weights. It takes its odd ends, and then pairs are merged."""
    if weights.shape != array.shape:
        raise ShapeError(f"weights has shape {weights.shape}, but must have that of a, {array.shape}")
    wide = common_type(weights.dtype, np.dtype("f8")) if weights.dtype.kind in "fc" else np.dtype("i8")
    order = routine(_raw.argsort, array.ravel(), 0, False)
    level = evaluate("weights[order]", weights=asarray(weights.ravel(), wide), order=order)
    ends = cumsum(counts) + evaluate("count(f64(a) < lowest)", a=array, lowest=lowest)
    stretches = {"start": ends - counts, "end": ends, "total": zeros_like(counts, wide)}
    while level.size:
        stretches = evaluate(_TAKE_ODD_ENDS, level=level, **stretches)
        level = level[: level.size - 1 : 2] + level[1::2]
    return asarray(stretches["total"], weights.dtype)


def histogram(
    a: Operand,
    bins: int | Operand = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = None,
    weights: Operand | None = None,
) -> tuple[Array, Array]:
    """The counts and the edges of even bins, or of the bins between given edges.

    With a count of bins and no `range`, it waits for the device to find the extremes.
    """
    array = asarray(a)
    if array.dtype.kind == "c":
        raise DTypeError(f"a is {array.dtype}, but complex values have no order: take .real or abs() first")
    counts, edges, lowest = _count(array, bins, range)
    if weights is not None:
        counts = _weigh(array, asarray(weights, context=array.context), counts, lowest)
    if density:
        counts = counts / (edges[1:] - edges[:-1]).astype(float, copy=False) / counts.sum()
    return counts, edges
