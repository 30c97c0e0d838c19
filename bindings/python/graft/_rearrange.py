"""NumPy's functions that pad, join and pick."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw
from ._arrays import Array, asarray, context_of, routine
from ._errors import ArgumentError, ShapeError, SubscriptError
from ._marshal import choice, to_numpy
from ._scans import along
from ._types import Shape, as_shape, checked_axis, common_type

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._arrays import Operand

__all__ = ["concat", "concatenate", "pad", "roll", "stack", "take", "take_along_axis"]

_BORDERS = {
    mode: _raw.BORDER[border]
    for mode, border in zip(
        ("constant", "edge", "reflect", "symmetric", "wrap"), ("constant", "nearest", "mirror", "reflect", "wrap")
    )
}
INDEXINGS = {"raise": _raw.INDEXING["checked"], "wrap": _raw.INDEXING["wrap"], "clip": _raw.INDEXING["clip"]}


def _pairs(values: ArrayLike, rank: int, name: str) -> list[list[Any]]:
    try:
        return list(np.broadcast_to(to_numpy(values), (rank, 2)).tolist())
    except ValueError:
        raise ShapeError(f"{name} must be one number, one (before, after) pair, or {rank} pairs") from None


def pad(
    array: Operand,
    pad_width: ArrayLike,
    mode: str = "constant",
    *,
    constant_values: ArrayLike = 0,
    out: Array | None = None,
) -> Array:
    """A copy with margins. The modes have NumPy's meanings: constant, edge, reflect, symmetric and wrap."""
    array = asarray(array)
    widths = _pairs(pad_width, array.ndim, "pad_width")
    border = choice(mode, "mode", _BORDERS)
    fills = _pairs(constant_values, array.ndim, "constant_values")
    has_fills = border == _BORDERS["constant"] and np.any(fills)
    ends = asarray(np.asarray(fills), array.dtype, context=array.context) if has_fills else None
    padded = routine(_raw.pad, array, [width for pair in widths for width in pair], border, 0.0, out=out)
    if ends is not None:
        for axis, (before, _) in enumerate(widths):
            lines = padded.swapaxes(0, axis)
            lines[:before] = ends[axis, 0]
            lines[before + array.shape[axis] :] = ends[axis, 1]
    return padded


def roll(a: Operand, shift: Shape, axis: Shape | None = None) -> Array:
    """Moves elements along axes, or in row-major order; those that leave one end enter at the other."""
    array = asarray(a)
    if axis is None:
        return roll(array.ravel(), shift, 0).reshape(array.shape)
    shifts, axes = as_shape(shift, "shift"), as_shape(axis, "axis")
    if len(shifts) == 1:
        shifts *= len(axes)
    elif len(axes) == 1:
        axes *= len(shifts)
    return routine(_raw.roll, array, shifts, axes)


def _alike(arrays: Iterable[Operand]) -> list[Array]:
    """The arrays, in the type that holds them all."""
    values = list(arrays)
    if not values:
        raise ArgumentError("arrays is empty, but needs at least one array")
    context = context_of(*(value for value in values if isinstance(value, Array)))
    parts = [value if isinstance(value, Array) else asarray(value, context=context) for value in values]
    dtype = common_type(*{part.dtype for part in parts})
    return [asarray(part, dtype) for part in parts]


def concatenate(arrays: Iterable[Operand], axis: int | None = 0, out: Array | None = None) -> Array:
    """Joins arrays end to end along an axis, or flattened."""
    parts = _alike(arrays)
    return routine(_raw.concatenate, [part.ravel() for part in parts] if axis is None else parts, axis or 0, out=out)


concat = concatenate


def stack(arrays: Iterable[Operand], axis: int = 0, out: Array | None = None) -> Array:
    """Joins arrays of one shape along a new axis."""
    parts = _alike(arrays)
    axis = checked_axis(axis, parts[0].ndim + 1)
    return concatenate([part[(slice(None),) * axis + (None,)] for part in parts], axis, out)


def take(a: Operand, indices: Operand, axis: int | None = None, out: Array | None = None, mode: str = "raise") -> Array:
    """Picks positions along an axis, or in row-major order. The modes are raise, which waits, wrap and clip."""
    array = asarray(a)
    indexing = choice(mode, "mode", INDEXINGS)
    if not isinstance(indices, Array):
        indices = asarray(indices, None if np.size(indices) else np.int64, context=array.context)
    try:
        return routine(_raw.take, array.ravel() if axis is None else array, indices, axis or 0, indexing, out=out)
    except ArgumentError as error:
        raise SubscriptError(str(error)) from None


def take_along_axis(arr: Operand, indices: Operand, axis: int | None = -1, *, mode: str = "raise") -> Array:
    """Picks positions along an axis, with positions of its own for each line. The modes are those of `take`."""
    context, indexing = context_of(arr, indices), choice(mode, "mode", INDEXINGS)
    array, axis = along(asarray(arr, context=context), axis)
    try:
        return routine(_raw.take_along_axis, array, asarray(indices, context=context), axis, indexing)
    except ArgumentError as error:
        raise SubscriptError(str(error)) from None
