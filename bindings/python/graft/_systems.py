"""The routines of `graft.linalg` that eliminate, and so may meet a matrix that they cannot factor."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from . import _raw
from ._arrays import Array, asarray, convert, empty, routine
from ._errors import Error, ShapeError
from ._marshal import i64
from ._products import as_matrices, matmul, matrix_transpose, operands

if TYPE_CHECKING:
    from ._arrays import Operand


class LinAlgError(Error, np.linalg.LinAlgError):
    """A matrix is singular, or is not positive definite."""

    __module__ = "graft.linalg"
    status = "linalg"


class SlogdetResult(NamedTuple):
    """Each determinant is sign * exp(logabsdet)."""

    sign: Array
    logabsdet: Array


def floating(array: Array) -> Array:
    """Integers as float64."""
    return array if array.dtype.kind in "fc" else asarray(array, float)


def result_for(model: Array, *shape: int) -> Array:
    """Room for a result with the model's leading axes, and its type if that is not an integer's."""
    return empty((*model.shape[:-2], *shape), model.dtype if model.dtype.kind in "fc" else float, context=model.context)


def _statuses_for(matrices: Array) -> Array:
    return empty(matrices.shape[:-2], np.int32, context=matrices.context)


def _checked(result: Array, statuses: Array, failure: str, out: Array | None) -> Array:
    """Raises if any matrix failed, and then leaves `out` as it was."""
    result.context._refuse_if_recording("raising LinAlgError waits, so it cannot be recorded: pass statuses=")
    failed = np.argwhere(statuses.numpy())
    if len(failed):
        which = f"matrix {', '.join(map(str, failed[0]))}" if statuses.ndim else "the matrix"
        raise LinAlgError(f"{which} is {failure}; pass statuses= to go on with the others")
    return result if out is None else convert(result, result.dtype, out=out)


def leading_shape(matrices: Array, sides: Array) -> tuple[int, ...]:
    """The axes before the matrices', broadcast."""
    try:
        return np.broadcast_shapes(matrices.shape[:-2], sides.shape[:-2])
    except ValueError:
        raise ShapeError(f"a has shape {matrices.shape} and b {sides.shape}: leading axes must be equal or 1") from None


def solve(a: Operand, b: Operand, *, statuses: Array | None = None, out: Array | None = None) -> Array:
    """The x for which a @ x is b. A 1-D `b` is a vector, and any other a stack of matrices.

    It waits for the device, and raises LinAlgError if a matrix is singular. Given `statuses`, it does neither: that
    array receives 0 for each matrix that was solved, and the others' solutions are NaN.
    """
    matrices, sides = map(floating, operands(a, b))
    if statuses is not None:
        return routine(_raw.solve, matrices, sides, statuses, out=out)
    own = empty(leading_shape(matrices, sides), np.int32, context=matrices.context)
    return _checked(routine(_raw.solve, matrices, sides, own), own, "singular", out)


def inv(a: Operand, *, statuses: Array | None = None, out: Array | None = None) -> Array:
    """The inverse of each matrix. Singular ones fail as in `solve`."""
    matrices = asarray(a)
    if statuses is not None:
        return routine(_raw.inverse, matrices, statuses, out=out)
    own = _statuses_for(matrices)
    return _checked(routine(_raw.inverse, matrices, own), own, "singular", out)


def cholesky(a: Operand, *, upper: bool = False, statuses: Array | None = None, out: Array | None = None) -> Array:
    """The lower triangular L for which L @ L.conj().T is a, or with `upper` that conjugate transpose.

    Only that triangle of `a` is used. Matrices that are not positive definite fail as in `solve`.
    """
    matrices = floating(asarray(a))
    if upper and matrices.ndim >= 2:
        factor = matrix_transpose(cholesky(matrix_transpose(matrices), statuses=statuses))
        return convert(factor, factor.dtype, out=out)
    if statuses is not None:
        return routine(_raw.cholesky, matrices, statuses, out=out)
    own = _statuses_for(matrices)
    return _checked(routine(_raw.cholesky, matrices, own), own, "not positive definite", out)


def det(a: Operand, *, out: Array | None = None) -> Array:
    """The determinant of each matrix."""
    return routine(_raw.determinant, asarray(a), out=out)


def slogdet(a: Operand) -> SlogdetResult:
    """The sign of each determinant, and the logarithm of its absolute value: 0 and -inf if it is singular."""
    matrices = asarray(a)
    signs = result_for(matrices)
    return SlogdetResult(signs, routine(_raw.log_determinant, matrices, signs))


def matrix_power(a: Operand, n: int) -> Array:
    """Each matrix times itself, n times in all. A negative n takes the inverse, as `inv` does."""
    square, n = as_matrices(a), i64(n, "n")
    if square.shape[-1] != square.shape[-2]:
        raise ShapeError(f"a has shape {square.shape}, but its last two axes must be of one size")
    if n == 0:
        ones = empty(square.shape, square.dtype, context=square.context)
        ones[...] = np.eye(square.shape[-1], dtype=square.dtype)
        return ones
    power = factor = inv(square) if n < 0 else square
    for bit in f"{abs(n):b}"[1:]:
        power = matmul(power, power)
        if bit == "1":
            power = matmul(power, factor)
    return power.copy() if n == 1 else power
