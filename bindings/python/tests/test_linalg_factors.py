"""The factorisations, by what defines them and against NumPy in double precision."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import random_values
from test_linalg import TYPES, Shape, check_close, well_conditioned, wide

import graft
from graft import linalg

SHAPES = [(1, 1), (70, 3, 3), (2, 3, 2, 5), (5, 9, 4), (7, 13, 13), (2, 33, 40), (67, 67), (2, 2051, 3), (9000, 17)]


def adjoint(host: Any) -> Any:
    return host.conj().swapaxes(-1, -2)


def check_equal(left: Any, right: Any, dtype: Any) -> None:
    """Within a few roundings of the norm of each matrix, which is what a stable method promises."""
    limits = 48 * np.finfo(dtype).eps * np.linalg.norm(right, 2, (-2, -1), keepdims=True)
    assert (abs(left - right) <= limits).all()


def check_orthonormal(columns: Any, dtype: Any) -> None:
    check_equal(adjoint(columns) @ columns, np.eye(columns.shape[-1]), dtype)


def check_qr(a: Any, mode: str) -> None:
    ours, exact = linalg.qr(a, mode=mode), np.linalg.qr(a, mode)  # type: ignore[call-overload]
    assert [(part.shape, part.dtype) for part in ours] == [(part.shape, part.dtype) for part in exact]
    q, r = wide(ours.Q.numpy()), wide(ours.R.numpy())
    assert_array_equal(r, np.triu(r))
    check_orthonormal(q, a.dtype)
    check_equal(q @ r, wide(a), a.dtype)


def check_svd(a: Any, full: bool) -> None:
    ours, exact = linalg.svd(a, full_matrices=full), np.linalg.svd(wide(a), full)
    assert [part.shape for part in ours] == [part.shape for part in exact]
    u, s, vh = (wide(part.numpy()) for part in ours)
    check_orthonormal(u, a.dtype)
    check_orthonormal(adjoint(vh), a.dtype)
    check_equal(u[..., : s.shape[-1]] * s[..., None, :] @ vh[..., : s.shape[-1], :], wide(a), a.dtype)
    for values in (ours.S, linalg.svdvals(a)):
        check_close(values, exact[1], a.real.dtype, 32)


def check_eigh(a: Any) -> None:
    ours = linalg.eigh(np.where(np.tri(a.shape[-1]), a, np.nan))
    values, vectors = (wide(part.numpy()) for part in ours)
    check_orthonormal(vectors, a.dtype)
    check_equal(vectors * values[..., None, :] @ adjoint(vectors), wide(a), a.dtype)
    for found in (ours.eigenvalues, linalg.eigvalsh(np.triu(a), "u")):
        check_close(found, np.linalg.eigvalsh(wide(a)), a.real.dtype, 32)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_qr_svd_and_eigh(shape: Shape, dtype: str) -> None:
    a = random_values(shape, dtype)
    check_qr(a, "reduced")
    check_svd(a, False)
    if shape[-2] == shape[-1]:
        check_eigh(a + adjoint(a))
    elif shape[-2] < 100:
        check_qr(a, "complete")
        check_svd(a, True)


@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_matrices_that_take_products_and_threads(dtype: str) -> None:
    a = random_values((2, 170, 141), dtype)
    a[1, :, 7] = 0
    check_qr(a, "complete")
    check_svd(a, False)
    check_eigh(adjoint(a) @ a)
    check_qr(random_values((2701, 161), dtype), "reduced")


def hard_matrices(size: int, dtype: str) -> Iterator[Any]:
    """All are Hermitian."""
    turn = np.linalg.qr(wide(random_values((size, size), dtype)))[0]
    steps, limits = np.arange(size), np.finfo(dtype)
    for values in (steps % 2, (-1.0) ** steps, np.ones(size), np.logspace(0, -20, size), steps < 2):
        yield turn * values @ adjoint(turn)
    yield from (np.zeros((size, size)), np.eye(size)[::-1], np.diag(steps % 3), np.eye(size, k=1) + np.eye(size, k=-1))
    yield 1 / (1 + steps + steps[:, None])
    yield np.ones((size, size))
    for scale in (limits.max / (4 * size), limits.tiny / limits.eps):
        yield (turn + adjoint(turn)) * scale


@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
@pytest.mark.parametrize("size", [2, 3, 12, 66])
def test_deficient_repeated_and_extreme_matrices(size: int, dtype: str) -> None:
    a = np.array([part / 2 + adjoint(part) / 2 for part in hard_matrices(size, dtype)]).astype(dtype)
    for some in (a[:-2], a[-2], a[-1]):
        check_qr(some, "reduced")
        check_svd(some, False)
        check_eigh(some)
    check_svd(np.triu(a[:-2], 1), False)


@pytest.mark.parametrize("dtype", ["f4", "c16"])
@pytest.mark.parametrize("shape", [(3, 3), (20, 20), (66, 66), (1500, 4)], ids=str)
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_matrix_that_is_not_finite_spoils_no_other(shape: Shape, dtype: str, bad: float) -> None:
    clean = random_values((3, *shape), dtype)
    spoilt = clean.copy()
    spoilt[1, -1, 0] = bad
    works: list[Any] = [linalg.qr, lambda a: linalg.svd(a, False), lambda a: [linalg.pinv(a)]]
    works.append(lambda a: linalg.lstsq(a, clean[0, :, 0])[:1])
    if shape[0] == shape[1]:
        works.append(linalg.eigh)
    if shape[0] == shape[1] and np.isnan(bad):
        works += [linalg.slogdet, lambda a: [linalg.inv(a), linalg.det(a)]]
    for work in works:
        for ours, expected in zip(work(spoilt), work(clean)):
            assert_array_equal(ours[::2], expected[::2])
            assert np.isnan(ours[1].numpy()).all()


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("shape", [(1, 1), (90, 3, 3), (5, 20, 20), (2, 64, 64), (2, 1, 65, 65), (203, 203)], ids=str)
def test_elimination(shape: Shape, dtype: str) -> None:
    a, size = well_conditioned(shape, dtype), shape[-1]
    a /= np.float32(1.5)
    for b in (random_values((size,), dtype), random_values((*shape[:-2], size, 2), dtype)):
        check_close(linalg.solve(a, b), np.linalg.solve(wide(a), wide(b)), dtype, 8 + 4 * size)
    check_close(linalg.inv(a), np.linalg.inv(wide(a)), dtype, 8 + 4 * size)
    check_close(linalg.det(a), np.linalg.det(wide(a)), dtype, 8 + 4 * size)
    signs, logarithms = np.linalg.slogdet(wide(a * 1024))
    check_close(linalg.slogdet(a * 1024).sign, signs, dtype, 8 + 4 * size)
    check_close(linalg.slogdet(a * 1024).logabsdet, logarithms, a.real.dtype, 16)
    positive = a @ adjoint(a)
    exact = np.linalg.cholesky(wide(positive))
    check_close(linalg.cholesky(np.where(np.tri(size), positive, np.nan)), exact, dtype, 16)


@pytest.mark.parametrize("size", [5, 100])
def test_singular_matrices(size: int) -> None:
    a = np.tile(4 * np.eye(size), (3, 1, 1))
    a[1, -2, -2] = 0
    statuses = graft.empty(3, "i4")
    for work, value in ((linalg.inv, 0.25), (linalg.cholesky, 2)):
        assert_array_equal(work(a, statuses=statuses), np.array([value, np.nan, value])[:, None, None] * np.eye(size))
        assert statuses.tolist() == [0, size - 1, 0]
        with pytest.raises(np.linalg.LinAlgError, match="matrix 1 is"):
            work(a)
    assert linalg.det(a).tolist() == [4.0**size, 0, 4.0**size]
    assert [part.item() for part in linalg.slogdet(a[1])] == [0, -np.inf]


def test_a_determinant_does_not_overflow_on_the_way() -> None:
    a = np.diag(np.float32([2.0**100, 2.0**100, -(2.0**-140), 2.0**-58]))
    assert linalg.det(a).item() == -4
    assert linalg.det([[1, 2], [3, 4]]).item() == pytest.approx(-2, abs=1e-15)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("shape", [(9, 4), (3, 7), (6, 6), (20000, 5)], ids=str)
@pytest.mark.parametrize("is_deficient", [False, True])
def test_least_squares(shape: Shape, dtype: str, is_deficient: bool) -> None:
    a, b = random_values(shape, dtype), random_values((shape[0], 2), dtype, 1)
    if is_deficient:
        a[-1], a[:, -1] = a[0], a[:, 0]
        a[-1, -1] = a[0, 0]
    exact = np.linalg.lstsq(wide(a), wide(b), 1e-10)
    x, residuals, rank, values = linalg.lstsq(a, b)
    check_close(x, exact[0], dtype, 512)
    check_close(linalg.lstsq(np.stack([a, a]), b[:, 0])[0][1], exact[0][:, 0], dtype, 512)
    squares = (abs(wide(a) @ exact[0] - b) ** 2).sum(0)
    check_close(residuals, squares if shape[0] > shape[1] else squares[:0], a.real.dtype, 64)
    check_close(values, exact[3], a.real.dtype, 32)
    assert int(rank) == int(linalg.matrix_rank(a)) == exact[2] == min(shape) - is_deficient
    check_close(linalg.pinv(a), np.linalg.pinv(wide(a), 1e-10), dtype, 512)


@pytest.mark.parametrize("dtype", ["i4", "f4"])
def test_least_squares_gives_the_shortest_solution(dtype: str) -> None:
    x, _, rank, _ = linalg.lstsq(np.array([[1, 2], [2, 4], [3, 6]], dtype), np.array([5, 10, 15], dtype))
    assert_allclose(x, [1, 2], 1e-6)
    assert int(rank) == 1


def test_cutoffs() -> None:
    a = np.tile(np.diag([4.0, 1.0, 0.25]), (2, 1, 1))
    limits = np.array([0.1, 0.5])
    assert_allclose(linalg.pinv(a, rtol=limits), np.linalg.pinv(a, limits))
    assert_allclose(linalg.pinv(a, 0.1), np.linalg.pinv(a, 0.1))
    assert linalg.matrix_rank(a, rtol=limits).tolist() == [2, 1]
    assert linalg.matrix_rank(a, limits).tolist() == [3, 2]
    assert linalg.lstsq(a, np.ones(3), 0.1)[2].tolist() == [2, 2]
    assert_allclose(linalg.svd([[1, 9], [2, 1]], compute_uv=False, hermitian=True), [3, 1])


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (0, 2, 2), (2, 0, 0)], ids=str)
def test_empty_matrices(shape: Shape) -> None:
    a = np.zeros(shape, "f4")
    works: list[Any] = [lambda m: m.qr(a, "complete"), lambda m: m.svd(a), lambda m: [m.pinv(a)]]
    if shape[-1] == shape[-2]:
        works += [lambda m: m.eigh(a), lambda m: m.slogdet(a), lambda m: [m.det(a), m.inv(a)]]
    if len(shape) == 2:
        works.append(lambda m: m.lstsq(a, np.ones(shape[0], "f4"), None))
    for work in works:
        for ours, exact in zip(work(linalg), work(np.linalg)):
            assert_array_equal(ours.numpy(), exact, strict=True)


def test_views_integers_and_halves() -> None:
    host = np.random.default_rng(0).integers(-9, 9, (4, 2, 10, 6), np.int16)
    part = np.s_[::-2, :, 1::2, :5]
    for a, dtype in ((graft.asarray(host)[part], "f8"), (graft.asarray(host, "f2")[part], "f2")):
        check_close(linalg.svdvals(a), np.linalg.svd(host[part])[1], dtype, 16)
        check_close(linalg.eigvalsh(a), np.linalg.eigvalsh(host[part]), dtype, 16)
        check_close(linalg.qr(a, "R"), np.linalg.qr(host[part], "r"), dtype, 64)
        check_close(linalg.inv(a), np.linalg.inv(host[part]), dtype, 256)


@pytest.mark.parametrize("shape", [(9, 3, 3), (66, 66), (1100, 2)], ids=str)
def test_a_recording_gives_the_same_bits(shape: Shape) -> None:
    def job(a: graft.Array) -> list[graft.Array]:
        square = graft.matrix_transpose(a) @ a
        statuses = graft.empty(shape[:-2], "i4")
        results = [linalg.inv(square, statuses=statuses), linalg.cholesky(square, statuses=statuses), linalg.norm(a)]
        results += [*linalg.slogdet(square), *linalg.qr(a)]
        if shape[-1] < 64:
            results += [*linalg.eigh(square), *linalg.svd(a, False), *linalg.lstsq(a, a), linalg.pinv(a)]
        return results

    a = graft.asarray(random_values(shape, "f4"))
    with graft.record() as pipeline:
        recorded = job(a)
    for seed in (1, 2):
        a[...] = random_values(shape, "f4", seed)
        pipeline.run()
        for replayed, direct in zip(recorded, job(a)):
            assert_array_equal(replayed, direct)


def test_bad_input() -> None:
    for work in (linalg.qr, linalg.svd, linalg.eigh, linalg.det, linalg.inv, linalg.pinv, linalg.matrix_norm):
        with pytest.raises(graft.ShapeError, match="axes"):
            work(np.ones(3))
    with pytest.raises(graft.ShapeError, match="of one size"):
        linalg.eigh(np.ones((2, 3)))
    with pytest.raises(graft.ShapeError, match="as many rows"):
        linalg.lstsq(np.ones((4, 3)), np.ones(3))
    with pytest.raises(graft.ArgumentError, match="mode"):
        linalg.qr(np.eye(2), "raw")
    with pytest.raises(graft.ArgumentError, match="cutoff is NaN"):
        linalg.pinv(np.eye(2), np.nan)
    with pytest.raises(graft.LimitError, match="1024"):
        linalg.svdvals(graft.empty((1025, 1025), "u1"))
