"""Histograms against NumPy."""

from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import ORDERED_TYPES

import graft


@pytest.mark.parametrize("dtype", ORDERED_TYPES[1:])
@pytest.mark.parametrize(
    ("bins", "limits"),
    [
        (10, None),
        (256, (0, 256)),
        (256, (0, 255)),
        (7, (-0.7, 90.3)),
        (1000, (0, 100)),
        (20000, (-3, 300)),
        (1, (5, 5)),
    ],
)
def test_histogram_of_even_bins(dtype: str, bins: int, limits: Any) -> None:
    host = np.round(np.random.default_rng(3).uniform(0, 127 if dtype == "i1" else 255, (301, 1001)), 1).astype(dtype)
    for ours, theirs in zip(
        graft.histogram(graft.asarray(host)[1:], bins, limits), np.histogram(host[1:], bins, limits)
    ):
        assert_array_equal(ours, theirs, strict=True)


@pytest.mark.parametrize("dtype", ["u1", "u2", "i2", "f4", "f8"])
def test_histogram_of_uneven_bins(dtype: str) -> None:
    host = np.round(np.random.default_rng(4).exponential(3, 50_001), 1).astype(dtype)
    if dtype[0] == "f":
        host[:3] = [np.nan, np.inf, -np.inf]
    for edges in ([0.1, 0.3, 1, 1, 2.7, 9, 9], [-np.inf, 0.7, np.inf], np.geomspace(0.01, 30, 9000)):
        assert_array_equal(graft.histogram(host, edges)[0], np.histogram(host.astype("f8"), edges)[0], strict=True)


def test_many_bins_of_which_few_are_crowded() -> None:
    random = np.random.default_rng(0)
    host = (random.normal(300, 40, 200_000) + 4096 * random.integers(0, 3, 200_000)).astype("u2")
    assert_array_equal(graft.histogram(host, 65536, (0, 65536))[0], np.bincount(host, minlength=65536))


def test_histogram_density_and_weights() -> None:
    host, weights = np.random.default_rng(5).normal(size=(2, 40, 50))
    for options in ({"density": True}, {"weights": weights}, {"weights": weights**2, "density": True}):
        ours = graft.histogram(host, 12, (-1, 2), **options)[0]
        assert_allclose(ours, np.histogram(host, 12, (-1, 2), **options)[0], atol=1e-11)


def test_one_weight_does_not_spoil_other_bins() -> None:
    weights = [1, 1e20, 2, np.inf, 3, np.nan, 4]
    assert_array_equal(graft.histogram(np.arange(7), 7, weights=weights)[0], weights)


def test_histogram_of_nothing_and_of_bad_input() -> None:
    assert_array_equal(graft.histogram(np.zeros((0, 3)), 4)[0], [0, 0, 0, 0])
    for bins, limits, words in ((0, None, "positive"), (4, (2, 1), "larger"), ([1, 0], None, "never decrease")):
        with pytest.raises(graft.ArgumentError, match=words):
            graft.histogram([1.0], bins, limits)
    with pytest.raises(graft.ArgumentError, match="not finite"):
        graft.histogram([1.0, np.nan])
    with pytest.raises(graft.LimitError):
        graft.histogram([1.0], 1 << 40)


def test_histogram_of_the_most_bins() -> None:
    bins = 1 << 26
    with graft.Context() as context:
        counts, edges = graft.histogram(graft.asarray([0, 0.25, 0.25, 1, 1.5], "f4", context=context), bins, (0, 1))
        assert (counts.shape, edges.shape) == ((bins,), (bins + 1,))
        assert [counts[at].item() for at in (0, bins // 4 - 1, bins // 4, -1)] == [1, 0, 2, 1]
        assert counts.sum().item() == 4
        assert [edges[at].item() for at in (0, 1, bins // 4, -1)] == [0, 2**-26, 0.25, 1]
