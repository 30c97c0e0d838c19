"""SciPy's ways of giving axes, windows, modes and outputs, as the library takes them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Union

import numpy as np

from ._arrays import Array, asarray, empty
from ._errors import ArgumentError, ShapeError
from ._marshal import choice, to_numpy
from ._types import checked_axis

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._arrays import Operand

    Output = Union[Array, DTypeLike, None]

Axes = Union[int, Sequence[int], None]
Integers = Union[int, Sequence[int]]
Numbers = Union[float, Sequence[float]]
Mode = Union[str, Sequence[str]]

_BORDERS = {"mirror": 0, "reflect": 1, "nearest": 2, "wrap": 3, "constant": 4}
_BORDERS |= {"grid-mirror": 1, "grid-wrap": 3, "grid-constant": 4}


def beside(values: Operand | None, array: Array) -> Array | None:
    return None if values is None else asarray(values, context=array.context)


def listed(values: Any, count: int, name: str) -> list[Any]:
    """One value for each of so many axes, from that or from one for all."""
    if isinstance(values, str) or np.ndim(values) == 0:
        return [values] * count
    if len(values) != count:
        raise ArgumentError(f"{name} has {len(values)} values, but must have one, or one for each of {count} axes")
    return list(values)


def chosen_axes(array: Array, axes: Axes) -> list[int]:
    if axes is None:
        return list(range(array.ndim))
    chosen = [checked_axis(axis, array.ndim) for axis in np.atleast_1d(axes).tolist()]
    if len(set(chosen)) < len(chosen):
        raise ArgumentError(f"axes is {axes}, but may name an axis only once")
    return chosen


def spread(values: Any, array: Array, axes: list[int], name: str, elsewhere: Any) -> list[Any]:
    """From values for the chosen axes to values for all."""
    given = dict(zip(axes, listed(values, len(axes), name)))
    return [given.get(axis, elsewhere) for axis in range(array.ndim)]


def window_shape(shape: tuple[int, ...], array: Array, axes: list[int], name: str) -> list[int]:
    if len(shape) != len(axes) or 0 in shape:
        raise ShapeError(f"{name} has shape {shape}, but must have {len(axes)} axes and not be empty")
    return spread(shape, array, sorted(axes), name, 1)


def footprint_of(flags: Operand, array: Array, axes: list[int], name: str) -> tuple[list[int], bytes]:
    host = to_numpy(flags).astype(bool)
    return window_shape(host.shape, array, axes, name), host.tobytes()


def border_of(mode: Mode) -> int:
    borders = {choice(each, "mode", _BORDERS) for each in np.atleast_1d(mode).tolist()}
    if len(borders) != 1:
        raise ArgumentError(f"mode is {mode}, but different modes for different axes are not supported")
    return borders.pop()


def target(output: Output, array: Array, shape: Sequence[int] | None = None) -> Array | None:
    """The array that `output` is, or a new one of the type that it names."""
    if output is None or isinstance(output, Array):
        return output
    if isinstance(output, np.ndarray):
        raise ArgumentError("output is a NumPy array, but must be a type or one of Graft's arrays")
    return empty(array.shape if shape is None else tuple(shape), output, context=array.context)


class LastAxes:
    """Moves the chosen axes last, in their order in the array, which is where the library looks for a volume."""

    def __init__(self, array: Array, axes: Axes) -> None:
        self.chosen = sorted(chosen_axes(array, axes))
        self.count = len(self.chosen)
        if not 1 <= self.count <= 3:
            raise ShapeError(f"input has shape {array.shape}, so axes must choose from 1 to 3 of its axes")
        self._order = [axis for axis in range(array.ndim) if axis not in self.chosen] + self.chosen
        self._moves = self._order != sorted(self._order)

    def __call__(self, array: Array) -> Array:
        return array.transpose(self._order) if self._moves and array.ndim == len(self._order) else array

    def of(self, array: Array | None) -> Array | None:
        return None if array is None else self(array)

    def stacked(self, arrays: Array) -> Array:
        """The same for a stack of such arrays along a first axis."""
        return arrays.transpose([0, *(axis + 1 for axis in self._order)]) if self._moves else arrays

    def back(self, result: Array, out: Array | None) -> Array:
        if out is not None:
            return out
        return result.transpose(np.argsort(self._order).tolist()) if self._moves else result
