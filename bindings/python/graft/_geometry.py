"""Resizing and warping, which `graft.image` exports."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import _raw
from ._arrays import Array, asarray, routine
from ._errors import ArgumentError, ShapeError
from ._marshal import to_numpy
from ._types import as_shape

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ._arrays import Operand

__all__ = ["resize", "warp"]


def rows_and_columns(shape: Sequence[int]) -> tuple[int, int]:
    sizes = as_shape(shape)
    if len(sizes) != 2:
        raise ShapeError(f"shape is {sizes}, but must be (rows, columns)")
    return sizes[0], sizes[1]


def _matrix_on_host(matrix: Operand) -> NDArray[Any]:
    try:
        return to_numpy(matrix)
    except ValueError as error:
        raise ArgumentError(f"matrix does not make an array: {error}") from None


def resize(a: Operand, shape: Sequence[int], method: str = "linear", *, out: Array | None = None) -> Array:
    """Scales to (rows, columns) by "nearest", "linear", "cubic", "catmull_rom" or "area", the best for shrinking."""
    rows, columns = rows_and_columns(shape)
    return routine(_raw.resize, asarray(a), rows, columns, method, out=out)


def warp(
    a: Operand,
    matrix: Operand,
    shape: Sequence[int] | None = None,
    method: str = "linear",
    *,
    border: str = "constant",
    fill: float = 0,
    out: Array | None = None,
) -> Array:
    """Applies a 2 x 3 or 3 x 3 matrix that maps (row, column, 1) of the result to a place in the image.

    `shape` is the result's (rows, columns): by default those of `out`, or else the image's.
    A matrix on the device stays there, and may be (N, 2, 3) or (N, 3, 3), with one for each image of a batch.
    """
    image = asarray(a)
    if shape is None:
        model = (out if isinstance(out, Array) else image).shape
        shape = model[1:3] if len(model) == 4 else (*model, 0, 0)[:2]
    rows, columns = rows_and_columns(shape)
    values = matrix if isinstance(matrix, Array) else _matrix_on_host(matrix)
    if isinstance(values, Array) or (values.ndim == 3 and image.ndim == 4):
        matrices = asarray(values, context=image.context)
        return routine(_raw.warp_by, image, matrices, rows, columns, method, border, fill, out=out)
    if values.shape not in ((2, 3), (3, 3)):
        raise ShapeError(f"matrix has shape {values.shape}, but must be (2, 3) or (3, 3)")
    return routine(_raw.warp, image, values, rows, columns, method, border, fill, out=out)
