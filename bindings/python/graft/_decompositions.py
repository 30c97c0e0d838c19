"""The routines of `graft.linalg` that are made of reflections and rotations. None of them waits for the device."""

from __future__ import annotations

import numbers
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _raw
from ._arrays import Array, arange, asarray, empty, routine
from ._elementwise import where
from ._errors import ArgumentError, ShapeError
from ._marshal import choice, f64
from ._products import as_matrices, conjugated, matrix_transpose, operands
from ._reductions import count_nonzero
from ._systems import floating, leading_shape, result_for
from ._types import common_type

if TYPE_CHECKING:
    from ._arrays import Operand


class QRResult(NamedTuple):
    """Each matrix is Q @ R."""

    Q: Array
    R: Array


class EighResult(NamedTuple):
    """The values ascend, and the vectors are columns."""

    eigenvalues: Array
    eigenvectors: Array


class SVDResult(NamedTuple):
    """Each matrix is U @ diag(S) @ Vh, and S descends."""

    U: Array
    S: Array
    Vh: Array


def qr(a: Operand, mode: str = "reduced") -> Any:
    """Q with orthonormal columns and the upper triangular R. Mode "complete" makes Q square, and "r" gives R alone."""
    matrices = as_matrices(a)
    has_q, complete = divmod(choice(mode, "mode", {"r": 0, "reduced": 2, "complete": 3}), 2)
    rows, columns = matrices.shape[-2:]
    q = result_for(matrices, rows, rows if complete else min(rows, columns)) if has_q else None
    r = routine(_raw.qr, matrices, bool(complete), q)
    return r if q is None else QRResult(q, r)


def _is_upper(triangle: str) -> bool:
    return bool(choice(triangle, "UPLO", {"l": 0, "u": 1}))


def eigh(a: Operand, UPLO: str = "L") -> EighResult:
    """The eigenvalues and orthonormal eigenvectors of symmetric or Hermitian matrices, from one triangle."""
    matrices = as_matrices(a)
    vectors = result_for(matrices, *matrices.shape[-2:])
    return EighResult(routine(_raw.eigh, matrices, _is_upper(UPLO), vectors), vectors)


def eigvalsh(a: Operand, UPLO: str = "L") -> Array:
    """The eigenvalues of `eigh` alone."""
    return routine(_raw.eigh, asarray(a), _is_upper(UPLO), None)


def _whole(a: Operand, hermitian: bool) -> Array:
    """The matrices; or with `hermitian`, those that have their lower triangles."""
    matrices = as_matrices(a)
    if not hermitian:
        return matrices
    if matrices.shape[-1] != matrices.shape[-2]:
        raise ShapeError(f"a has shape {matrices.shape}, but Hermitian matrices are square")
    places = arange(matrices.shape[-1], context=matrices.context)
    return where(places[:, None] >= places, matrices, conjugated(matrix_transpose(matrices)))


def svd(a: Operand, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Any:
    """The singular value decomposition. For a tall matrix pass `full_matrices=False`, or U is square."""
    matrices = _whole(a, hermitian)
    if not compute_uv:
        return svdvals(matrices)
    rows, columns = matrices.shape[-2:]
    u = result_for(matrices, rows, rows if full_matrices else min(rows, columns))
    vh = result_for(matrices, columns if full_matrices else min(rows, columns), columns)
    return SVDResult(u, routine(_raw.svd, matrices, bool(full_matrices), u, vh), vh)


def svdvals(x: Operand, /) -> Array:
    """The singular values, descending."""
    return routine(_raw.svd, asarray(x), False, None, None)


def lstsq(a: Operand, b: Operand, rcond: float | None = None) -> tuple[Array, Array, Array, Array]:
    """The shortest x that brings a @ x nearest to b, the sums of squared residuals, the rank and the singular values.

    Values of up to `rcond` times the largest count as zero. There are residuals if `a` is tall, whatever its rank.
    """
    matrices, sides = map(floating, operands(a, b))
    rows, columns = as_matrices(matrices).shape[-2:]
    leading, context = leading_shape(matrices, sides), matrices.context
    real = np.finfo(common_type(matrices.dtype, sides.dtype)).dtype
    cutoff = -1 if rcond is None else f64(rcond, "rcond")
    if rcond is not None and cutoff < 0:
        cutoff = float(np.finfo(real).eps)
    count = sides.shape[-1] if sides.ndim > 1 else 1
    residuals = empty((*leading, count if rows > columns else 0), real, context=context)
    ranks = empty(leading, np.int32, context=context)
    values = empty((*leading, min(rows, columns)), real, context=context)
    x = routine(_raw.least_squares, matrices, sides, cutoff, residuals if rows > columns else None, ranks, values)
    return x, residuals, ranks, values


def _limits(values: Array, limits: Operand) -> Array:
    """One for each list of values."""
    return asarray(limits, values.dtype, context=values.context)[..., None]


def pinv(a: Operand, rcond: Operand | None = None, hermitian: bool = False, *, rtol: Operand | None = None) -> Array:
    """The Moore-Penrose inverse. Singular values of up to `rtol`, or `rcond`, times the largest count as zero."""
    if rcond is not None and rtol is not None:
        raise ArgumentError("rcond and rtol are the same thing: give one of them")
    matrices, cutoff = _whole(a, hermitian), rtol if rcond is None else rcond
    if cutoff is None or isinstance(cutoff, numbers.Real):
        return routine(_raw.pseudo_inverse, matrices, -1 if cutoff is None else max(f64(cutoff, "rtol"), 0))
    u, values, vh = svd(matrices, full_matrices=False)
    reciprocals = where(values <= _limits(values, cutoff) * values[..., :1], 0, 1 / values)
    return conjugated(matrix_transpose((u * reciprocals[..., None, :]) @ vh))


def matrix_rank(
    a: Operand, tol: Operand | None = None, hermitian: bool = False, *, rtol: Operand | None = None
) -> Array:
    """How many singular values exceed `tol`, or `rtol` times the largest: by default epsilon times the longer side."""
    if tol is not None and rtol is not None:
        raise ArgumentError("tol and rtol are both given, but only one can hold")
    matrices = asarray(a)
    if matrices.ndim < 2:
        matrices = matrices.reshape(1, matrices.size)
    values = svdvals(_whole(matrices, hermitian))
    if tol is not None:
        return count_nonzero(values > _limits(values, tol), -1)
    if rtol is None:
        return count_nonzero(
            values > max(matrices.shape[-2:]) * float(np.finfo(values.dtype).eps) * values[..., :1], -1
        )
    return count_nonzero(values > _limits(values, rtol) * values[..., :1], -1)
