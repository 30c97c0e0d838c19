"""Layouts that a GPU gives kernels of their own."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import random_values

import graft


@pytest.mark.parametrize("dtype", ["u1", "f4", "c16"])
@pytest.mark.parametrize("rows", [7, 8, 16, 17, 31])
def test_a_few_transposed_rows(rows, dtype):
    host = random_values((2, 75, rows), dtype)
    turned = graft.asarray(host).transpose(0, 2, 1)
    assert_array_equal(graft.eval("a", a=turned), host.transpose(0, 2, 1))


@pytest.mark.parametrize("dtype", ["u1", "i2"])
@pytest.mark.parametrize("width", [77, 98, 99, 100])
def test_rows_that_are_aligned_to_four_bytes(width, dtype):
    whole = random_values((37, 108), dtype)
    host, rows = whole[:, 4 : 4 + width], graft.asarray(whole)[:, 4 : 4 + width]
    target, expected = graft.zeros(whole.shape, dtype), np.zeros_like(whole)
    target[:, :width] = rows
    expected[:, :width] = host
    assert_array_equal(target, expected)
    assert_array_equal(graft.eval("amax(a, axis=1) - i32(a)", a=rows), host.max(1, keepdims=True) - host.astype("i4"))
    for axis in 0, 1, None:
        assert_array_equal(rows.sum(axis), host.sum(axis))
        assert_array_equal(rows.argmax(axis), host.argmax(axis))
