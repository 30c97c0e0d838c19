"""Matrix products, and systems of up to 64 x 64, on stacks of matrices."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from . import _raw
from ._arrays import Array, asarray, context_of, convert, empty, routine
from ._errors import Error, ShapeError
from ._generated import linalg as _plain
from ._generated.linalg import *

if TYPE_CHECKING:
    from ._arrays import Operand

__all__ = ["LinAlgError", "cholesky", "matmul", "solve"]
__all__ += _plain.__all__


class LinAlgError(Error, np.linalg.LinAlgError):
    """A matrix is singular, or is not positive definite."""

    status = "linalg"


def matmul(a: Operand, b: Operand, out: Array | None = None) -> Array:
    """The matrix product, with leading axes broadcast. One operand at least must be real or complex."""
    context = context_of(a, b)
    return routine(_raw.matmul, asarray(a, context=context), asarray(b, context=context), out=out)


def _floating(array: Array) -> Array:
    return array if array.dtype.kind in "fc" else asarray(array, float)


def _checked(result: Array, statuses: Array, failure: str, out: Array | None) -> Array:
    """Raises if any matrix failed, and then leaves `out` as it was."""
    failed = np.argwhere(statuses.numpy())
    if len(failed):
        which = f"matrix {', '.join(map(str, failed[0]))}" if statuses.ndim else "the matrix"
        raise LinAlgError(f"{which} is {failure}; pass statuses= to go on with the others")
    return result if out is None else convert(result, result.dtype, out=out)


def solve(a: Operand, b: Operand, *, statuses: Array | None = None, out: Array | None = None) -> Array:
    """The x for which a @ x is b. A 1-D `b` is a vector, and any other a stack of matrices.

    It waits for the device, and raises LinAlgError if a matrix is singular. Given `statuses`, it does neither: that
    array receives 0 for each matrix that was solved, and the others' solutions are NaN.
    """
    context = context_of(a, b)
    matrices, sides = _floating(asarray(a, context=context)), _floating(asarray(b, context=context))
    if statuses is not None:
        return routine(_raw.solve, matrices, sides, statuses, out=out)
    try:
        leading = np.broadcast_shapes(matrices.shape[:-2], sides.shape[:-2])
    except ValueError:
        raise ShapeError(f"a has shape {matrices.shape} and b {sides.shape}: leading axes must be equal or 1") from None
    own = empty(leading, np.int32, context=context)
    return _checked(routine(_raw.solve, matrices, sides, own), own, "singular", out)


def cholesky(a: Operand, *, upper: bool = False, statuses: Array | None = None, out: Array | None = None) -> Array:
    """The lower triangular L for which L @ L.conj().T is a, or with `upper` that conjugate transpose.

    Only that triangle of `a` is used. Matrices that are not positive definite fail as in `solve`.
    """
    matrices = _floating(asarray(a))
    if upper and matrices.ndim >= 2:
        swap = [*range(matrices.ndim - 2), -1, -2]
        factor = cholesky(matrices.transpose(swap), statuses=statuses).transpose(swap)
        return convert(factor, factor.dtype, out=out)
    if statuses is not None:
        return routine(_raw.cholesky, matrices, statuses, out=out)
    own = empty(matrices.shape[:-2], np.int32, context=matrices.context)
    return _checked(routine(_raw.cholesky, matrices, own), own, "not positive definite", out)
