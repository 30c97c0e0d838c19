"""Matrix products, solve and Cholesky against NumPy in double precision."""

from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import random_values

import graft

TYPES = ["f4", "f8", "c8", "c16"]
Shape = tuple[int, ...]


def wide(host: Any) -> Any:
    return host.astype(np.result_type(host, np.float64))


def check_close(ours: graft.Array, exact: Any, dtype: Any, roundings: float) -> None:
    """No element may be off by more than this many roundings of the largest."""
    assert (ours.dtype, ours.shape) == (dtype, exact.shape)
    assert abs(ours.numpy() - exact).max(initial=0) <= roundings * np.finfo(dtype).eps * abs(exact).max(initial=0)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((7,), (7,)),
        ((300, 70), (70,)),
        ((700,), (700, 300)),
        ((1003,), (1003, 13)),
        ((70001,), (70001,)),
        ((3, 1, 300), (300, 250)),
        ((2, 70, 9), (2, 9, 1)),
        ((1000, 3), (3, 3)),
        ((3, 40001), (40001, 2)),
        ((65, 1), (1, 67)),
        ((201, 263), (263, 391)),
        ((2, 20, 9001), (9001, 30)),
        ((500, 4, 4), (500, 4, 4)),
        ((3, 1, 33, 9), (4, 9, 18)),
        ((9,), (2, 3, 9, 5)),
        ((40, 250, 19), (19, 245)),
        ((600, 29, 35), (600, 35, 31)),
        ((70_001, 13), (13, 15)),
        ((20, 40), (40, 20_003)),
        ((2, 0), (0, 3)),
        ((0, 2, 2), (2, 2)),
    ],
)
def test_matmul(left: Shape, right: Shape, dtype: str) -> None:
    a, b = random_values(left, dtype, 1), random_values(right, dtype, 2)
    # Some BLAS builds lose more than this in one long sum, and NumPy's own pairwise sum does not.
    exact = (wide(a) * wide(b)).sum() if len(left) == len(right) == 1 else wide(a) @ wide(b)
    check_close(graft.asarray(a) @ graft.asarray(b), exact, dtype, 32)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(("size", "inner"), [(3, 50), (70, 50), (1531, 21)])
def test_matmul_takes_views_as_they_lie(size: int, inner: int, dtype: str) -> None:
    host = random_values((size + 1, 2 * inner), dtype)
    rows, columns = graft.asarray(host), graft.asarray(host.T.copy())
    part = np.s_[:0:-1, 1::2]
    exact = wide(host[1:, :inner]) @ wide(host[part]).T
    for left in (rows, columns.T):
        for right in (rows, columns.T):
            check_close(left[1:, :inner] @ right[part].T, exact, dtype, 16)


def test_matmul_promotes_and_overlaps() -> None:
    for first, second in (("u1", "f4"), ("i4", "f4"), ("f8", "c8"), ("f4", "c8"), ("?", "f8")):
        a, b = random_values((20, 20), first), random_values((20, 20), second)
        check_close(graft.matmul(a, b), wide(a) @ wide(b), (a @ b).dtype, 16)
    square = graft.asarray(b)
    square @= square.T
    check_close(square, b @ b.T, "f8", 16)


def test_matmul_keeps_infinities_where_they_belong() -> None:
    a, b = np.ones((70, 13), np.float32), np.ones((13, 70), np.float32)
    a[5, 12] = np.inf
    b[0, 69] = np.nan
    assert_array_equal(graft.matmul(a, b), (a[:, :, None] * b).sum(1))


def well_conditioned(shape: Shape, dtype: str) -> Any:
    """Unitary matrices with scaled columns. A small corner makes elimination without pivoting fail."""
    values = wide(random_values(shape, dtype))
    values[..., 0, 0] *= 1e-6
    return (np.linalg.qr(values)[0] * np.linspace(1, 2, shape[-1])).astype(dtype)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("size", [1, 2, 3, 8, 13, 32, 33, 55, 64])
def test_solve_and_cholesky(size: int, dtype: str) -> None:
    a = well_conditioned((5, 7, size, size), dtype)
    for shape in ((size,), (7, size, 3), (5, 1, size, 40), (size, 0)):
        b = random_values(shape, dtype, 1)
        check_close(graft.linalg.solve(a, b), np.linalg.solve(wide(a), wide(b)), dtype, 8 + 4 * size)

    positive = a @ a.conj().swapaxes(-1, -2)
    exact = np.linalg.cholesky(wide(positive))
    check_close(graft.linalg.cholesky(np.where(np.tri(size), positive, np.nan)), exact, dtype, 16)
    check_close(graft.linalg.cholesky(positive, upper=True), exact.conj().swapaxes(-1, -2), dtype, 16)


def test_solve_many_sides_of_views_in_place() -> None:
    a, b = well_conditioned((9, 9), "f8"), random_values((1000, 9), "f8")
    sides = graft.asarray(b).T
    graft.linalg.solve(graft.asarray(a).T, sides, statuses=graft.empty((), "i4"), out=sides)
    check_close(sides, np.linalg.solve(a.T, b.T), "f8", 32)
    check_close(graft.linalg.solve([[2, 0], [0, 4]], [1, 1]), np.array([0.5, 0.25]), "f8", 0)


@pytest.mark.parametrize("dtype", TYPES)
def test_one_bad_matrix_leaves_the_others(dtype: str) -> None:
    a = np.tile(4 * np.eye(3, dtype=dtype), (50, 1, 1))
    a[17, 1, 1] = 0
    expected = np.where(np.arange(50) == 17, 2, 0)
    statuses = graft.empty(50, "i4")
    solutions = graft.linalg.solve(a, np.ones(3, dtype), statuses=statuses)
    assert_array_equal(statuses, expected)
    assert_array_equal(solutions, np.where(expected[:, None], np.nan, [0.25] * 3))
    statuses.fill(-1)
    factors = graft.linalg.cholesky(a, statuses=statuses)
    assert_array_equal(statuses, expected)
    assert_array_equal(factors, np.where(expected[:, None, None], np.nan, 2 * np.eye(3)))
    with pytest.raises(np.linalg.LinAlgError, match="matrix 17 is singular"):
        graft.linalg.solve(a, np.ones(3, dtype))
    with pytest.raises(graft.Error, match="not positive definite"):
        graft.linalg.cholesky(-a[0])


def test_bad_input() -> None:
    with pytest.raises(graft.ShapeError, match="3 columns need as many rows, not 2"):
        graft.matmul(np.ones((2, 3)), np.ones((2, 3)))
    with pytest.raises(graft.ShapeError, match="leading axes"):
        graft.linalg.solve(np.ones((2, 3, 3)), np.ones((4, 3, 1)))
    with pytest.raises(graft.LimitError, match="8192 x 8192"):
        graft.linalg.cholesky(graft.empty((8193, 8193), "f2"))
