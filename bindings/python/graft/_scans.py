"""Prefix sums and masks."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from . import _raw
from ._arrays import Array, asarray, convert, routine
from ._errors import ShapeError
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


def nonzero(a: Operand) -> tuple[Array, ...]:
    """The positions of the elements that are not zero, as one array for each axis. Waits for the device."""
    positions = _positions(a)
    return tuple(positions[axis] for axis in range(positions.shape[0]))


def argwhere(a: Operand) -> Array:
    """The positions of the elements that are not zero, as one row for each. Waits for the device."""
    return _positions(a).T


def flatnonzero(a: Operand) -> Array:
    """The positions in the flattened array of the elements that are not zero. Waits for the device."""
    return _positions(asarray(a).ravel())[0]


def compress(condition: Operand, a: Operand, axis: int | None = None) -> Array:
    """The slices along an axis, or the elements of the flattened array, where a 1-D condition holds.

    For a mask of several axes, write `a[mask]`. Both wait for the device.
    """
    array, axis = along(a, axis)
    mask = asarray(condition, context=array.context)
    if mask.ndim != 1 or mask.size > array.shape[axis]:
        raise ShapeError(f"condition has shape {mask.shape}, but must be one axis of at most {array.shape[axis]}")
    order = [axis, *(other for other in range(array.ndim) if other != axis)]
    kept = Array(_raw.compress(array.transpose(order)[: mask.size], mask), array.context)
    return kept.transpose(np.argsort(order).tolist())
