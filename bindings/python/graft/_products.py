"""Products of vectors, matrices and arrays of any rank."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from . import _raw
from ._arrays import Array, asarray, context_of, convert, routine
from ._elementwise import conjugate, multiply
from ._errors import ArgumentError, ShapeError
from ._marshal import i32
from ._types import Shape, as_shape, checked_axis

if TYPE_CHECKING:
    from ._arrays import Operand

__all__ = ["dot", "matmul", "matrix_transpose", "outer", "tensordot", "vdot", "vecdot"]

_HIGHEST_RANK = 8


def operands(a: Operand, b: Operand) -> tuple[Array, Array]:
    """Both as arrays of one context."""
    context = context_of(a, b)
    return asarray(a, context=context), asarray(b, context=context)


def as_matrices(values: Operand) -> Array:
    """An array that must have two axes or more."""
    array = asarray(values)
    if array.ndim < 2:
        raise ShapeError(f"the array has shape {array.shape}, but matrices need two axes or more")
    return array


def axis_last(array: Array, axis: int) -> Array:
    """A view with that axis moved to the end."""
    axis = checked_axis(axis, array.ndim)
    return array.transpose([*range(axis), *range(axis + 1, array.ndim), axis])


def conjugated(array: Array) -> Array:
    """The array itself, unless it is complex."""
    return conjugate(array) if array.dtype.kind == "c" else array


def _deliver(result: Array, out: Array | None) -> Array:
    return result if out is None else convert(result, result.dtype, out=out)


def matmul(a: Operand, b: Operand, out: Array | None = None) -> Array:
    """The matrix product, with leading axes broadcast."""
    return routine(_raw.matmul, *operands(a, b), out=out)


def matrix_transpose(x: Operand, /) -> Array:
    """A view with the last two axes exchanged."""
    return as_matrices(x).swapaxes(-1, -2)


def vecdot(x1: Operand, x2: Operand, /, out: Array | None = None, *, axis: int = -1) -> Array:
    """The sum of conj(x1) * x2 along an axis. The other axes are broadcast."""
    left, right = (axis_last(array, axis) for array in operands(x1, x2))
    if left.shape[-1] != right.shape[-1]:
        raise ShapeError(f"x1 has {left.shape[-1]} values along axis {axis} and x2 {right.shape[-1]}: they must agree")
    if max(left.ndim, right.ndim) == _HIGHEST_RANK:
        products = multiply(conjugated(left), right)
        return products.sum(-1, products.dtype, out)
    return _deliver(matmul(conjugated(left)[..., None, :], right[..., None])[..., 0, 0], out)


def vdot(a: Operand, b: Operand, /) -> Array:
    """The sum of conj(a) * b over all elements, in row-major order."""
    left, right = operands(a, b)
    if left.size != right.size:
        raise ShapeError(f"a has {left.size} elements and b {right.size}: they must agree")
    return matmul(conjugated(left).ravel(), right.ravel())


def _summed_axes(array: Array, axes: Shape) -> tuple[list[int], list[int]]:
    summed = [checked_axis(axis, array.ndim) for axis in as_shape(axes, "axes")]
    if len(set(summed)) != len(summed):
        raise ArgumentError(f"axes has {axes}, which names an axis twice")
    return summed, [axis for axis in range(array.ndim) if axis not in summed]


def tensordot(a: Operand, b: Operand, /, axes: int | Sequence[Shape] = 2) -> Array:
    """Sums products over the last `axes` axes of a and the first of b, or over the two lists that `axes` holds."""
    left, right = operands(a, b)
    if not isinstance(axes, Sequence):
        count = i32(axes, "axes")
        if not 0 <= count <= min(left.ndim, right.ndim):
            raise ShapeError(f"axes is {count}, but must be from 0 to the lower rank, {min(left.ndim, right.ndim)}")
        axes = range(left.ndim - count, left.ndim), range(count)
    if len(axes) != 2:
        raise ArgumentError(f"axes has {len(axes)} items, but must be a number or two lists")
    (left_summed, left_kept), (right_summed, right_kept) = _summed_axes(left, axes[0]), _summed_axes(right, axes[1])
    inner, other = [left.shape[axis] for axis in left_summed], [right.shape[axis] for axis in right_summed]
    if inner != other:
        raise ShapeError(f"the summed axes of a have sizes {inner} and those of b {other}: they must agree")
    rows, columns = [left.shape[axis] for axis in left_kept], [right.shape[axis] for axis in right_kept]
    return matmul(
        left.transpose(left_kept + left_summed).reshape(math.prod(rows), math.prod(inner)),
        right.transpose(right_summed + right_kept).reshape(math.prod(inner), math.prod(columns)),
    ).reshape(rows + columns)


def dot(a: Operand, b: Operand, out: Array | None = None) -> Array:
    """Sums products over the last axis of a and the last but one of b, or its only one. Numbers just multiply."""
    left, right = operands(a, b)
    if left.ndim == 0 or right.ndim == 0:
        return multiply(left, right, out=out)
    return matmul(left, right, out) if right.ndim <= 2 else _deliver(tensordot(left, right, (-1, -2)), out)


def outer(a: Operand, b: Operand, out: Array | None = None) -> Array:
    """The matrix of the products of each element of a with each of b."""
    left, right = operands(a, b)
    return multiply(left.ravel()[:, None], right.ravel(), out=out)
