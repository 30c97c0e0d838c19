"""Resampling by splines, which `graft.ndimage` exports."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from . import _raw
from ._arrays import Array, asarray, convert, routine
from ._errors import ArgumentError, ShapeError
from ._marshal import choice, to_numpy
from ._nd_arguments import (
    Numbers,
    listed,
    target,
)

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import ArrayLike, NDArray

    from ._arrays import Operand
    from ._nd_arguments import Output

__all__ = ["affine_transform", "map_coordinates", "rotate", "shift", "zoom"]

_MODES = {name.replace("_", "-"): value for name, value in _raw.SPLINE_MODE.items()}
_MODES["grid-mirror"] = _MODES["reflect"]


def _mode(mode: str) -> int:
    return choice(mode, "mode", _MODES)


def map_coordinates(
    input: Operand,
    coordinates: Operand,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> Array:
    """The values at any places, by a spline of order 0, 1 or 3. `coordinates` has one array for each axis."""
    array = asarray(input)
    places = asarray(coordinates, context=array.context)
    out = target(output, array, places.shape[1:])
    return routine(_raw.nd_map_coordinates, array, places, order, _mode(mode), cval, prefilter, out=out)


def _with_offsets(matrix: ArrayLike, offset: Numbers, rank: int) -> NDArray[np.float64]:
    rows = to_numpy(matrix, np.float64)
    if rows.shape == (rank + 1, rank + 1):
        if not np.array_equal(rows[rank], np.eye(rank + 1)[rank]):
            raise ArgumentError(f"matrix ends with the row {rows[rank]}, but that must be zeros and then a one")
        return rows[:rank]
    if rows.shape in ((rank,), (rank, rank)):
        return np.column_stack([np.diag(rows) if rows.ndim == 1 else rows, listed(offset, rank, "offset")])
    if rows.shape != (rank, rank + 1):
        raise ShapeError(f"matrix has shape {rows.shape}, which does not suit {rank} axes")
    return rows


def affine_transform(
    input: Operand,
    matrix: ArrayLike,
    offset: Numbers = 0.0,
    output_shape: Sequence[int] | None = None,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> Array:
    """Each element is the input at `matrix @ index + offset`."""
    array = asarray(input)
    if output_shape is None:
        output_shape = output.shape if isinstance(output, Array) else array.shape
    rows, out = _with_offsets(matrix, offset, array.ndim), target(output, array, output_shape)
    return routine(_raw.nd_affine, array, rows, output_shape, order, _mode(mode), cval, prefilter, out=out)


def shift(
    input: Operand,
    shift: Numbers,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> Array:
    """Moves an array by any distance along each axis."""
    array = asarray(input)
    shifts = listed(shift, array.ndim, "shift")
    return routine(_raw.nd_shift, array, shifts, order, _mode(mode), cval, prefilter, out=target(output, array))


def zoom(
    input: Operand,
    zoom: Numbers,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
) -> Array:
    """Enlarges or shrinks an array by a factor along each axis."""
    array = asarray(input)
    factors = listed(zoom, array.ndim, "zoom")
    if not all(0 <= factor < np.inf for factor in factors):
        raise ArgumentError(f"zoom is {zoom}, but must be finite, and 0 or more")
    shape = [round(size * float(factor)) for size, factor in zip(array.shape, factors)]
    out = target(output, array, shape)
    return routine(_raw.nd_zoom, array, shape, grid_mode, order, _mode(mode), cval, prefilter, out=out)


def rotate(
    input: Operand,
    angle: float,
    axes: Sequence[int] = (1, 0),
    reshape: bool = True,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> Array:
    """Turns an array about its centre by `angle` degrees, in the plane of two axes."""
    array = asarray(input)
    if len(axes) != 2:
        raise ArgumentError(f"axes is {axes}, but must be two axes")
    arguments = angle, axes[0], axes[1], reshape, order, _mode(mode), cval, prefilter
    if output is None or isinstance(output, (Array, np.ndarray)):
        return routine(_raw.nd_rotate, array, *arguments, out=target(output, array))
    # The library finds the shape, so the values wait unrounded for their type.
    unrounded = array if order == 0 else asarray(array, np.result_type(array.dtype, np.float32))
    return convert(routine(_raw.nd_rotate, unrounded, *arguments), output)
