"""Linear algebra on stacks of matrices: the `linalg` extension of the array API standard, `lstsq` and `norm`."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from . import _products, _raw, _reductions
from ._arrays import Array, asarray, routine
from ._decompositions import (
    EighResult,
    QRResult,
    SVDResult,
    eigh,
    eigvalsh,
    lstsq,
    matrix_rank,
    pinv,
    qr,
    svd,
    svdvals,
)  # fmt: skip
from ._errors import ArgumentError, ShapeError
from ._generated import linalg as _plain
from ._generated.linalg import *
from ._marshal import f64, i64
from ._products import as_matrices, axis_last, matmul, matrix_transpose, operands, tensordot, vecdot
from ._rearrange import stack
from ._systems import LinAlgError, SlogdetResult, cholesky, det, inv, matrix_power, slogdet, solve
from ._types import Shape, as_shape, checked_axis

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._arrays import Operand

__all__ = [
    "EighResult", "LinAlgError", "QRResult", "SVDResult", "SlogdetResult", "cholesky", "cross", "det", "diagonal",
    "eigh", "eigvalsh", "inv", "lstsq", "matmul", "matrix_norm", "matrix_power", "matrix_rank", "matrix_transpose",
    "norm", "outer", "pinv", "qr", "slogdet", "solve", "svd", "svdvals", "tensordot", "trace", "vecdot", "vector_norm",
]  # fmt: skip
__all__ += _plain.__all__

_MATRIX_NORMS: dict[object, str] = {
    "fro": "frobenius", "nuc": "nuclear", 2: "largest_singular", -2: "smallest_singular",
    1: "largest_column", -1: "smallest_column", math.inf: "largest_row", -math.inf: "smallest_row",
}  # fmt: skip


def _axes(array: Array, axis: Shape | None) -> list[int]:
    return [checked_axis(one, array.ndim) for one in (range(array.ndim) if axis is None else as_shape(axis, "axis"))]


def _kept(result: Array, array: Array, axes: list[int]) -> Array:
    return result.reshape([1 if axis in axes else size for axis, size in enumerate(array.shape)])


def vector_norm(x: Operand, /, *, axis: Shape | None = None, keepdims: bool = False, ord: float = 2) -> Array:
    """sum(abs(x)**ord)**(1 / ord) over some axes, or all. 0 counts what is not zero; inf and -inf give the extremes."""
    array = asarray(x)
    axes = _axes(array, axis)
    if axes or not array.ndim:
        norms = routine(_raw.vector_norm, array, f64(ord, "ord"), axes)
    else:
        norms = vector_norm(array.reshape(array.size, 1), axis=1, ord=ord).reshape(array.shape)
    return _kept(norms, array, axes) if keepdims else norms


def matrix_norm(x: Operand, /, *, keepdims: bool = False, ord: float | str = "fro") -> Array:
    """A norm of each matrix. `ord` is "fro", "nuc", or 1, 2 or inf of either sign."""
    kind = _MATRIX_NORMS.get(ord.lower() if isinstance(ord, str) else f64(ord, "ord"))
    if kind is None:
        raise ArgumentError(f"ord is {ord!r}, but that of a matrix must be one of {', '.join(map(str, _MATRIX_NORMS))}")
    norms = routine(_raw.matrix_norm, asarray(x), kind)
    return norms[..., None, None] if keepdims else norms


def norm(x: Operand, ord: float | str | None = None, axis: Shape | None = None, keepdims: bool = False) -> Array:
    """`vector_norm` over one axis, or `matrix_norm` over two. With no `ord`, the 2-norm of all the elements."""
    array = asarray(x)
    if ord is None:
        return vector_norm(array, axis=axis, keepdims=keepdims)
    axes = _axes(array, axis)
    if len(axes) == 1:
        if isinstance(ord, str):
            raise ArgumentError(f"ord is {ord!r}, but that of a vector must be a number")
        return vector_norm(array, axis=axes, keepdims=keepdims, ord=ord)
    if len(axes) != 2 or axes[0] == axes[1]:
        raise ShapeError(f"with ord, a norm runs over one axis or two different ones, not over {axes}")
    norms = matrix_norm(array.transpose([*(one for one in range(array.ndim) if one not in axes), *axes]), ord=ord)
    return _kept(norms, array, axes) if keepdims else norms


def diagonal(x: Operand, /, *, offset: int = 0) -> Array:
    """A diagonal of each matrix: above the main one if `offset` is positive. A view, if the matrices are packed."""
    matrices, offset = as_matrices(x), i64(offset, "offset")
    *leading, rows, columns = matrices.shape
    top, side = max(-offset, 0), max(offset, 0)
    count = max(min(rows - top, columns - side), 0)
    return matrices.reshape(*leading, rows * columns)[..., top * columns + side :: columns + 1][..., :count]


def trace(x: Operand, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Array:
    """The sum of a diagonal of each matrix."""
    return _reductions.sum(diagonal(x, offset=offset), -1, dtype)


def outer(x1: Operand, x2: Operand, /) -> Array:
    """The matrix of the products of two vectors' elements."""
    left, right = operands(x1, x2)
    if left.ndim != 1 or right.ndim != 1:
        raise ShapeError(f"x1 has shape {left.shape} and x2 {right.shape}, but both must be vectors")
    return _products.outer(left, right)


def cross(x1: Operand, x2: Operand, /, *, axis: int = -1) -> Array:
    """The cross products of vectors of three values, which lie along an axis. The other axes are broadcast."""
    a, b = (axis_last(array, axis) for array in operands(x1, x2))
    if a.shape[-1] != 3 or b.shape[-1] != 3:
        raise ShapeError(f"x1 has {a.shape[-1]} values along axis {axis} and x2 {b.shape[-1]}, but both must have 3")
    parts = [a[..., i] * b[..., j] - a[..., j] * b[..., i] for i, j in ((1, 2), (2, 0), (0, 1))]
    return stack(parts, axis)
