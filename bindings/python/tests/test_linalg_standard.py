"""Products, norms and the rest of the array API standard's linalg extension, against NumPy."""

from itertools import product
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import random_values

import graft
from graft import linalg

STANDARD = """cholesky cross det diagonal eigh eigvalsh inv matmul matrix_norm matrix_power matrix_rank matrix_transpose
outer pinv qr slogdet solve svd svdvals tensordot trace vecdot vector_norm"""
INTEGERS = ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8"]


def check_same(ours: graft.Array, exact: Any) -> None:
    assert (ours.shape, ours.dtype) == (exact.shape, exact.dtype)
    if exact.dtype.kind in "fc":
        assert_allclose(ours.numpy(), exact, 0, 64 * np.finfo(exact.dtype).eps * abs(exact).max(initial=0))
    else:
        assert_array_equal(ours.numpy(), exact)


def test_every_name_is_listed() -> None:
    assert set(STANDARD.split()) <= set(linalg.__all__) <= set(dir(linalg))


def test_integer_products_wrap_as_numpy_does() -> None:
    for first, second in [*zip(INTEGERS, INTEGERS), ("u1", "i1"), ("?", "u8"), ("u4", "i4"), ("u8", "i2")]:
        a, b = random_values((2, 1, 5, 7), first), random_values((3, 7, 4), second, 1)
        check_same(graft.matmul(a, b), a @ b)
        check_same(graft.matmul(a[0, 0, 0], b[0, :, 0]), a[0, 0, 0] @ b[0, :, 0])
        check_same(graft.matmul(a[..., :0], b[:, :0]), a[..., :0] @ b[:, :0])


@pytest.mark.parametrize("dtype", ["i2", "f4", "c16"])
def test_products(dtype: str) -> None:
    a, b = random_values((2, 3, 4), dtype), random_values((3, 4, 3), dtype, 1)
    for axes in (0, 2, ([1], [2]), ((-1, 1), (1, 0)), (2, 1)):
        check_same(graft.tensordot(a, b, axes=axes), np.tensordot(a, b, axes))
    for left, right in product((a, a[0], a[0, 0], a[0, 0, 0]), (b, b[0], b[0, :, 0], b[0, 0, 0])):
        check_same(graft.dot(left, right), np.dot(left, right))
    check_same(graft.vdot(a, b[:2]), np.vdot(a, b[:2]))
    check_same(graft.vecdot(a, b[..., 0]), np.vecdot(a, b[..., 0]))
    check_same(graft.vecdot(a, b[:, :1, 0], axis=-2), np.vecdot(a, b[:, :1, 0], axis=-2))
    deep = a.reshape(2, 1, 1, 1, 1, 1, 3, 4)
    check_same(graft.vecdot(deep, b[..., 0]), np.vecdot(deep, b[..., 0]))
    check_same(graft.outer(a, b[0]), np.outer(a, b[0]))
    check_same(linalg.outer(a[0, 0], b[0, 0]), np.outer(a[0, 0], b[0, 0]))
    check_same(graft.matrix_transpose(a), a.swapaxes(1, 2))
    check_same(linalg.cross(b, b[1, :1]), np.cross(b, b[1, :1]))
    check_same(linalg.cross(a, b[..., 0], axis=-2), np.linalg.cross(a, b[..., 0], axis=-2))
    for offset in range(-4, 6):
        check_same(linalg.diagonal(graft.asarray(b).T, offset=offset), np.linalg.diagonal(b.T, offset=offset))
        check_same(linalg.trace(a, offset=offset), np.linalg.trace(a, offset=offset))
    for power in (0, 1, 2, 5, -1):
        check_same(linalg.matrix_power(b[:, :3], power), np.linalg.matrix_power(b[:, :3], power))


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize("dtype", ["i1", "f4", "c16"])
def test_norms(dtype: str) -> None:
    a = random_values((3, 5, 4), dtype)
    a[0, 0, 0] = -128
    for order, axis in product((2, 1, 0, 3, -1, 0.5, np.inf, -np.inf), (None, 1, (2, 0))):
        options: Any = {"ord": order, "axis": axis, "keepdims": axis == 1}
        check_same(linalg.vector_norm(a, **options), np.linalg.vector_norm(a, **options))
    orders: Any = ("fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf)
    for order in orders:
        check_same(linalg.matrix_norm(a, ord=order, keepdims=True), np.linalg.norm(a, order, (1, 2), True))
        check_same(linalg.norm(a, order, (2, 0)), np.linalg.norm(a, order, (2, 0)))
        check_same(linalg.norm(a[0], order), np.linalg.norm(a[0], order))
    for part in (a, a[0, 0], a[0, 0, 0], a[:0]):
        check_same(linalg.norm(part), np.linalg.norm(part))
    check_same(linalg.norm(a, 1, -1), np.linalg.norm(a, 1, -1))
    assert_allclose(linalg.vector_norm(a, axis=()), abs(a * 1.0), 1e-6)


def test_bad_input() -> None:
    a = np.ones((2, 3))
    with pytest.raises(graft.ShapeError, match="must agree"):
        graft.vecdot(a, a[:, :1])
    with pytest.raises(graft.ShapeError, match="must agree"):
        graft.tensordot(a, a.T)
    with pytest.raises(graft.ShapeError, match="must have 3"):
        linalg.cross(a.T, a.T)
    with pytest.raises(graft.ShapeError, match="must be vectors"):
        linalg.outer(a, a)
    with pytest.raises(graft.ArgumentError, match="ord is 3"):
        linalg.norm(a, 3)
