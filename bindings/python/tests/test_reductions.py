"""Reductions have NumPy's values, result types and options."""

import statistics
from itertools import product
from typing import Any

import numpy as np
import pytest
from common import DTYPES, affordable, assert_same, sample

import graft

NAMES = ["sum", "prod", "mean", "var", "std", "min", "max", "argmin", "argmax", "any", "all", "count_nonzero"]


@pytest.mark.parametrize("name", NAMES)
def test_every_type_and_axis(name: str) -> None:
    axes: list[Any] = [None, 0, 1, -1] + ([] if name.startswith("arg") else [(2, 0), ()])
    for dtype, axis, keepdims in affordable(product(DTYPES, axes, (False, True)), 4, name):
        if dtype.kind == "c" and ("min" in name or "max" in name):
            continue
        host = sample((3, 2, 4), dtype)
        if dtype.itemsize == 8 and dtype.kind in "iu" and name in ("mean", "var", "std"):
            host >>= 16  # so that sums in float64 are exact, whatever their order
        expected = getattr(np, name)(host, axis, keepdims=keepdims)
        result = getattr(graft, name)(graft.asarray(host), axis, keepdims=keepdims)
        assert_same(result, expected, (dtype, axis, keepdims), epsilons=16)


def test_methods_options_and_numpys_own_functions() -> None:
    host = sample((5, 7), "u1")
    array = graft.asarray(host)
    assert_same(array.sum(0, "u1"), host.sum(0, "u1"))
    assert_same(array.mean(1, "f4"), host.mean(1, "f4"), epsilons=2)
    assert_same(array.T.std(axis=0, ddof=1), host.T.std(axis=0, ddof=1), epsilons=8)
    assert_same(np.mean(array, axis=0), host.mean(0), epsilons=2)
    for name in "sum", "max", "var":
        out = graft.empty((5, 1), "f8")
        assert getattr(array, name)(axis=1, out=out, keepdims=True) is out
        assert_same(out, getattr(host, name)(axis=1, keepdims=True).astype("f8"), name, epsilons=8)


def test_nan_ties_and_accumulation() -> None:
    values = graft.asarray([1, np.nan, 5, 0.1, np.nan])
    assert np.isnan([values.min().item(), values.max().item(), values.sum().item()]).all()
    assert (values.argmin().item(), values.argmax().item(), graft.argmax([2, 7, 7]).item()) == (1, 1, 1)
    assert graft.ones(20_000_000, "f4").sum().item() == 20_000_000
    assert graft.full(4, 3e38, "f4").mean().item() == np.float32(3e38)
    # A stable single pass loses epsilon times mean / deviation; a sum of squares would lose the square of that ratio.
    assert graft.var(1e9 + np.arange(1000)).item() == pytest.approx(83333.25, rel=2**-53 * 1e9 / 83333.25**0.5)


def test_empty_and_rank_0() -> None:
    nothing = graft.empty((0, 3), "f4")
    assert_same(nothing.sum(0), np.zeros(3, "f4"))
    assert_same(nothing.max(1), np.zeros(0, "f4"))
    assert (nothing.prod().item(), nothing.any().item(), nothing.all().item()) == (1, False, True)
    assert (graft.sum(2.5).item(), graft.argmax(3).item()) == (2.5, 0)
    with pytest.raises(ValueError, match=r"empty|no elements"):
        nothing.max()


def test_wrong_axes() -> None:
    with pytest.raises(IndexError, match="axis is 2, but the array has rank 2"):
        graft.zeros((2, 2)).sum(2)
    with pytest.raises(graft.ArgumentError, match="twice"):
        graft.zeros((2, 2)).sum((1, -1))


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "u2"])
def test_narrow_integers_have_exact_moments(dtype):
    top = 1 if dtype == "?" else int(np.iinfo(dtype).max)
    host = np.full((3, 5001), top, dtype)
    host[1, 7], host[2] = top - 1, np.random.default_rng(0).integers(0, top + 1, 5001)
    array, rows = graft.asarray(host), host.astype(int).tolist()
    np.testing.assert_allclose(array.var(1), [statistics.pvariance(row) for row in rows], rtol=5e-16)
    np.testing.assert_allclose(array.T.std(0, ddof=1), [statistics.stdev(row) for row in rows], rtol=5e-16)
    assert array.mean(1).tolist() == [statistics.mean(row) for row in rows]
