"""Prefix sums and masks."""

from __future__ import annotations

from typing import TYPE_CHECKING, overload

import numpy as np

from . import _raw
from ._arrays import Array, asarray, convert, empty, routine
from ._errors import ArgumentError, ShapeError
from ._marshal import i64
from ._types import checked_axis

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._arrays import Operand

__all__ = ["argwhere", "compress", "cumsum", "flatnonzero", "nonzero"]


def along(a: Operand, axis: int | None) -> tuple[Array, int]:
    """The array and an axis of it, counted from 0. With no axis, the array is flattened."""
    array = asarray(a)
    return (array.ravel(), 0) if axis is None else (array, checked_axis(axis, array.ndim))


def cumsum(a: Operand, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None) -> Array:
    """The running total along an axis, or over the flattened array. Integers give 64-bit ones unless `dtype` says."""
    array, axis = along(asarray(a, dtype), axis)
    if dtype is None or array.dtype.kind in "fc" or array.dtype.itemsize == 8:
        return routine(_raw.cumulative_sum, array, axis, out=out)
    totals = routine(_raw.cumulative_sum, array, axis).astype(dtype)
    return totals if out is None else convert(totals, dtype, out=out)


def _positions(a: Operand) -> Array:
    array = asarray(a)
    return Array(_raw.nonzero(array), array.context)


def checked_capacity(capacity: int) -> int:
    if i64(capacity, "capacity") < 0:
        raise ArgumentError(f"capacity is {capacity}, but must be 0 or more")
    return capacity


def new_count(beside: Array, capacity: int) -> Array:
    """Where a routine of this fixed capacity leaves its true count."""
    checked_capacity(capacity)
    return empty((), np.int64, context=beside.context)


def _first_positions(a: Operand, capacity: int) -> tuple[Array, Array]:
    array = asarray(a)
    count = new_count(array, capacity)
    return routine(_raw.nonzero_fixed, array, capacity, count), count


def _by_axis(positions: Array) -> tuple[Array, ...]:
    return tuple(positions[axis] for axis in range(positions.shape[0]))


@overload
def nonzero(a: Operand) -> tuple[Array, ...]: ...
@overload
def nonzero(a: Operand, *, capacity: int) -> tuple[tuple[Array, ...], Array]: ...
def nonzero(a: Operand, *, capacity: int | None = None) -> tuple[Array, ...] | tuple[tuple[Array, ...], Array]:
    """The positions of the elements that are not zero, as one array for each axis. Waits for the device.

    With a `capacity` it does not wait, and gives that many, padded with -1, and the true count as an array of rank 0.
    """
    if capacity is None:
        return _by_axis(_positions(a))
    positions, count = _first_positions(a, capacity)
    return _by_axis(positions), count


@overload
def argwhere(a: Operand) -> Array: ...
@overload
def argwhere(a: Operand, *, capacity: int) -> tuple[Array, Array]: ...
def argwhere(a: Operand, *, capacity: int | None = None) -> Array | tuple[Array, Array]:
    """The positions of the elements that are not zero, as one row for each. `capacity` is as for `nonzero`."""
    if capacity is None:
        return _positions(a).T
    positions, count = _first_positions(a, capacity)
    return positions.T, count


@overload
def flatnonzero(a: Operand) -> Array: ...
@overload
def flatnonzero(a: Operand, *, capacity: int) -> tuple[Array, Array]: ...
def flatnonzero(a: Operand, *, capacity: int | None = None) -> Array | tuple[Array, Array]:
    """The positions in the flattened array of the elements that are not zero. `capacity` is as for `nonzero`."""
    if capacity is None:
        return _positions(asarray(a).ravel())[0]
    positions, count = _first_positions(asarray(a).ravel(), capacity)
    return positions[0], count


@overload
def compress(condition: Operand, a: Operand, axis: int | None = None) -> Array: ...
@overload
def compress(condition: Operand, a: Operand, axis: int | None = None, *, capacity: int) -> tuple[Array, Array]: ...
def compress(
    condition: Operand, a: Operand, axis: int | None = None, *, capacity: int | None = None
) -> Array | tuple[Array, Array]:
    """The slices along an axis, or the elements of the flattened array, where a 1-D condition holds.

    For a mask of several axes, write `a[mask]`. Both wait for the device. With a `capacity` this does not wait, and
    gives that many, padded with 0, and the true count as an array of rank 0.
    """
    array, axis = along(a, axis)
    mask = asarray(condition, context=array.context)
    if mask.ndim != 1 or mask.size > array.shape[axis]:
        raise ShapeError(f"condition has shape {mask.shape}, but must be one axis of at most {array.shape[axis]}")
    order = [axis, *(other for other in range(array.ndim) if other != axis)]
    slices, back = array.transpose(order)[: mask.size], np.argsort(order).tolist()
    if capacity is None:
        return Array(_raw.compress(slices, mask), array.context).transpose(back)
    count = new_count(array, capacity)
    return routine(_raw.compress_fixed, slices, mask, capacity, count).transpose(back), count
