"""Functions that give the same elements in another shape. They make views, but for `tile` and `repeat`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from . import _raw
from ._arrays import Array, asarray, context_of, empty, routine
from ._errors import ArgumentError, DTypeError, ShapeError
from ._reductions import checked_axes
from ._scans import along
from ._types import Shape, as_shape, checked_axis
from ._view import View

if TYPE_CHECKING:
    from ._arrays import Operand

__all__ = [
    "broadcast_arrays", "broadcast_to", "expand_dims", "flip", "imag", "moveaxis", "permute_dims", "ravel", "real",
    "repeat", "reshape", "sliding_window_view", "squeeze", "swapaxes", "tile", "transpose", "unstack",
]  # fmt: skip


def broadcast_to(x: Operand, /, shape: Shape) -> Array:
    """A view of a larger shape. Where it repeats elements, it cannot be written."""
    array = asarray(x)
    return array._derived(_raw.array_broadcast(array, as_shape(shape)))


def broadcast_arrays(*arrays: Operand) -> list[Array]:
    """Views of one shape."""
    context = context_of(*arrays)
    parts = [asarray(array, context=context) for array in arrays]
    try:
        shape = np.broadcast_shapes(*(part.shape for part in parts))
    except ValueError:
        raise ShapeError(f"the shapes {[part.shape for part in parts]} do not broadcast") from None
    return [broadcast_to(part, shape) for part in parts]


def _different_axes(axes: Shape, rank: int, name: str) -> list[int]:
    checked = [checked_axis(axis, rank) for axis in as_shape(axes, name)]
    if len(set(checked)) < len(checked):
        raise ArgumentError(f"{name} is {axes}, which names an axis twice")
    return checked


def expand_dims(x: Operand, /, axis: Shape = 0) -> Array:
    """A view with new axes of size 1, at these places of the result."""
    array = asarray(x)
    rank = array.ndim + len(as_shape(axis, "axis"))
    added = _different_axes(axis, rank, "axis")
    return array[tuple(None if at in added else slice(None) for at in range(rank))]


def flip(x: Operand, /, axis: Shape | None = None) -> Array:
    """A view with some axes reversed, or all."""
    array = asarray(x)
    axes = checked_axes(array, axis)
    return array[tuple(slice(None, None, -1 if at in axes else 1) for at in range(array.ndim))]


def moveaxis(x: Operand, source: Shape, destination: Shape) -> Array:
    """A view with some axes in new places, and the others in their old order."""
    array = asarray(x)
    moved = _different_axes(source, array.ndim, "source")
    places = _different_axes(destination, array.ndim, "destination")
    if len(moved) != len(places):
        raise ArgumentError(f"source names {len(moved)} axes, but destination {len(places)}")
    others = (axis for axis in range(array.ndim) if axis not in moved)
    return array.transpose([moved[places.index(at)] if at in places else next(others) for at in range(array.ndim)])


def transpose(x: Operand, /, axes: Shape | None = None) -> Array:
    """A view with the axes in the given order, or reversed."""
    return asarray(x).transpose(axes)


permute_dims = transpose


def swapaxes(x: Operand, /, axis1: int, axis2: int) -> Array:
    """A view with two axes exchanged."""
    return asarray(x).swapaxes(axis1, axis2)


def squeeze(x: Operand, /, axis: Shape | None = None) -> Array:
    """A view without the given axes, or without all those of size 1."""
    return asarray(x).squeeze(axis)


def reshape(x: Operand, /, shape: Shape, *, copy: bool | None = None) -> Array:
    """The same elements, in row-major order, with another shape. By default it is a view if the strides allow one."""
    array = asarray(x)
    return View.reshape(array, shape) if copy is False else (array.copy() if copy else array).reshape(shape)


def ravel(x: Operand, /) -> Array:
    """The elements along one axis: a view if the strides allow it, else a copy."""
    return asarray(x).ravel()


def unstack(x: Operand, /, *, axis: int = 0) -> tuple[Array, ...]:
    """A view of each position along an axis."""
    return tuple(moveaxis(x, axis, 0))


def real(x: Operand, /) -> Array:
    """A view of the real parts."""
    return asarray(x).real


def imag(x: Operand, /) -> Array:
    """A view of the imaginary parts; zeros for a real array."""
    return asarray(x).imag


def sliding_window_view(x: Operand, window_shape: Shape, axis: Shape | None = None) -> Array:
    """A view of every window along some axes, or all. New last axes run through each. It cannot be written."""
    windows = asarray(x)
    lengths = as_shape(window_shape, "window_shape")
    axes = [checked_axis(one, windows.ndim) for one in as_shape(range(windows.ndim) if axis is None else axis, "axis")]
    if len(lengths) != len(axes):
        raise ShapeError(f"window_shape has {len(lengths)} sizes, but there are {len(axes)} axes to slide along")
    for length, one in zip(lengths, axes):
        windows = windows._derived(_raw.array_windows(windows, length, one))
    return windows


def _repeated(array: Array, axis: int, times: int, *, each: bool) -> Array:
    """A copy with each position of an axis repeated, or the whole axis."""
    if times < 0:
        raise ArgumentError(f"a count of repeats is {times}, but must be 0 or more")
    before, size, after = array.shape[:axis], array.shape[axis], array.shape[axis + 1 :]
    result = empty((*before, size * times, *after), array.dtype, context=array.context)
    if result.size:
        count = int(np.prod(before)) * (size if each else 1)
        _raw.copy(array.reshape(count, 1, -1), result.reshape(count, times, -1))
    return result


def tile(x: Operand, repetitions: Shape, /) -> Array:
    """Copies of a whole array, side by side along its last axes."""
    array, counts = asarray(x), as_shape(repetitions, "repetitions")
    result = array = array.reshape((1,) * (len(counts) - array.ndim) + array.shape)
    for axis, times in zip(reversed(range(array.ndim)), reversed(counts)):
        result = result if times == 1 else _repeated(result, axis, times, each=False)
    return result.copy() if result is array else result


def repeat(x: Operand, repeats: Operand, axis: int | None = None) -> Array:
    """Each position along an axis, or each element, some number of times. Counts on the device make it wait."""
    array, axis = along(x, axis)
    if isinstance(repeats, (int, np.integer)):
        return _repeated(array, axis, int(repeats), each=True)
    counts = repeats if isinstance(repeats, Array) else np.asarray(repeats, None if np.size(repeats) else int)
    if counts.dtype.kind not in "biu":
        raise DTypeError(f"repeats is {counts.dtype}, but must hold integers")
    if counts.size and int(counts.min()) < 0:
        raise ArgumentError("repeats holds a negative count")
    length = int(counts.sum()) * (array.shape[axis] if counts.size == 1 else 1)
    return routine(_raw.repeat, array, asarray(counts, context=array.context), length, axis)
