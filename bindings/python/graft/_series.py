"""Running totals, differences, interpolation and covariance."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw
from ._arrays import Array, asarray, context_of, convert, routine
from ._errors import ArgumentError, ShapeError
from ._marshal import f64, i32
from ._namespace import result_type
from ._rearrange import concatenate, pad, take
from ._reductions import Axes
from ._reshaping import broadcast_to
from ._scans import along, cumsum
from ._sorts import argsort
from ._types import as_shape, checked_axis

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._arrays import Operand

__all__ = ["corrcoef", "cov", "cumprod", "cumulative_prod", "cumulative_sum", "diff", "gradient", "interp", "unwrap"]


def cumprod(a: Operand, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None) -> Array:
    """The running product along an axis, or over the flattened array. Integers give 64-bit ones unless `dtype` says."""
    products = routine(_raw.cumulative_product, *along(asarray(a, dtype), axis))
    products = asarray(products, dtype)
    return products if out is None else convert(products, products.dtype, out=out)


def _only_axis(x: Operand, axis: int | None) -> tuple[Array, int]:
    array = asarray(x)
    if axis is None and array.ndim > 1:
        raise ArgumentError(f"axis is None, but an array of rank {array.ndim} needs one")
    return along(array, axis)


def _after_initial(totals: Array, axis: int, initial: int) -> Array:
    return pad(totals, [(int(at == axis), 0) for at in range(totals.ndim)], constant_values=initial)


def cumulative_sum(
    x: Operand, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Array:
    """The running total along an axis, after a 0 if `include_initial`."""
    array, axis = _only_axis(x, axis)
    totals = cumsum(array, axis, dtype)
    return _after_initial(totals, axis, 0) if include_initial else totals


def cumulative_prod(
    x: Operand, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Array:
    """The running product along an axis, after a 1 if `include_initial`."""
    array, axis = _only_axis(x, axis)
    products = cumprod(array, axis, dtype)
    return _after_initial(products, axis, 1) if include_initial else products


def diff(
    a: Operand, n: int = 1, axis: int = -1, prepend: Operand | None = None, append: Operand | None = None
) -> Array:
    """Each element less the one before it along an axis, `n` times over."""
    array = asarray(a)
    axis = checked_axis(axis, array.ndim)
    if i32(n, "n") < 0:
        raise ArgumentError(f"n is {n}, but must be 0 or more")
    if n and (prepend is not None or append is not None):
        one_wide = (*array.shape[:axis], 1, *array.shape[axis + 1 :])
        parts = [asarray(part, context=array.context) for part in (prepend, array, append) if part is not None]
        array = concatenate([part if part.ndim else broadcast_to(part, one_wide) for part in parts], axis)
    return routine(_raw.difference, array, n, axis)


def gradient(f: Operand, *spacings: Operand, axis: Axes = None, edge_order: int = 1) -> Any:
    """The derivative along each of some axes, or all: one array, or a tuple of several.

    The spacings are one distance for all those axes, or a distance or the coordinates for each.
    """
    array = asarray(f)
    axes = as_shape(range(array.ndim) if axis is None else axis, "axis")
    if not spacings or (len(spacings) == 1 and np.ndim(spacings[0]) == 0):
        spacings = (spacings or (1.0,)) * len(axes)
    if len(spacings) != len(axes):
        raise ArgumentError(f"there are {len(spacings)} spacings, but {len(axes)} axes")
    slopes = []
    for one, spacing in zip(axes, spacings):
        coordinates = asarray(spacing, context=array.context) if np.ndim(spacing) else None
        distance = f64(spacing, "a spacing") if coordinates is None else 1.0
        slopes.append(routine(_raw.gradient, array, checked_axis(one, array.ndim), distance, edge_order, coordinates))
    return slopes[0] if len(slopes) == 1 else tuple(slopes)


def unwrap(p: Operand, discont: float | None = None, axis: int = -1, *, period: float = 2 * math.pi) -> Array:
    """Phases with whole periods added, so that neighbours differ by at most half of one, or by less than `discont`."""
    array = asarray(p)
    unwrapped = routine(_raw.unwrap, array, checked_axis(axis, array.ndim), period, discont or 0)
    dtype = result_type(array, period)
    return unwrapped if unwrapped.dtype == dtype else convert(unwrapped, dtype)


def interp(
    x: Operand,
    xp: Operand,
    fp: Operand,
    left: Operand | None = None,
    right: Operand | None = None,
    period: float | None = None,
) -> Array:
    """The values at `x` of the straight lines through the points (`xp`, `fp`), whose `xp` rises."""
    context = context_of(x, xp, fp)
    at, places, heights = (asarray(part, context=context) for part in (x, xp, fp))
    ends = [None if end is None else asarray(end, context=context) for end in (left, right)]
    if period is not None:
        if (period := abs(f64(period, "period"))) == 0:
            raise ArgumentError("period is 0, but must be a length or None")
        if places.ndim != 1 or heights.shape != places.shape:
            raise ShapeError(f"xp has shape {places.shape} and fp {heights.shape}, but both must be one line")
        at, places, ends = asarray(at, float) % period, asarray(places, float) % period, [None, None]
        order = argsort(places)
        places, heights = take(places, order, mode="clip"), take(heights, order, mode="clip")
        places = concatenate([places[-1:] - period, places, places[:1] + period])
        heights = pad(heights, 1, "wrap")
    return routine(_raw.interpolate, at, places, heights, ends[0], ends[1])


def _covariance(m: Operand, y: Operand | None, rowvar: bool, dtype: Any, ddof: float, normalise: bool) -> Array:
    context = context_of(m, y)
    tables = [asarray(part, context=context) for part in (m, y) if part is not None]
    if any(table.ndim > 2 for table in tables):
        raise ShapeError(f"the data has shape {' and '.join(str(t.shape) for t in tables)}, but at most 2 axes fit")
    dtype = result_type(*tables, np.float64) if dtype is None else dtype
    rows = [table.reshape(1, table.size) if table.ndim < 2 else table if rowvar else table.T for table in tables]
    variables = asarray(rows[0] if y is None else concatenate(rows), dtype)
    return asarray(routine(_raw.covariance, variables, ddof, normalise), dtype).squeeze()


def cov(
    m: Operand,
    y: Operand | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> Array:
    """The covariance of each pair of rows, or of columns. As in NumPy it is float64, unless `dtype` says."""
    return _covariance(m, y, rowvar, dtype, (0 if bias else 1) if ddof is None else ddof, False)


def corrcoef(x: Operand, y: Operand | None = None, rowvar: bool = True, *, dtype: DTypeLike | None = None) -> Array:
    """The correlation coefficient of each pair of rows, or of columns."""
    return _covariance(x, y, rowvar, dtype, 1, True)
