"""Prefix sums, masks and histograms against NumPy."""

from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import ORDERED_TYPES, random_values

import graft

ALL_TYPES = [*ORDERED_TYPES, "c8", "c16"]


def small_whole_values(shape: tuple[int, ...], dtype: str) -> Any:
    """Their sums are exact in every type, so any order of additions must match NumPy bit for bit."""
    parts = np.random.default_rng(len(shape)).integers(0 if dtype[0] in "?u" else -5, 6, (2, *shape))
    return (parts[0] + 1j * parts[1] if dtype[0] == "c" else parts[0]).astype(dtype)


@pytest.mark.parametrize("dtype", ALL_TYPES)
@pytest.mark.parametrize("axis", [None, 0, 1, -1])
def test_cumsum_of_a_strided_view(dtype: str, axis: int) -> None:
    host = small_whole_values((37, 130, 71), dtype)
    for part in (np.s_[...], np.s_[::-2, 1:, ::3]):
        assert_array_equal(graft.cumsum(graft.asarray(host)[part], axis), np.cumsum(host[part], axis), strict=True)


@pytest.mark.parametrize("dtype", ["f4", "f8", "i4"])
@pytest.mark.parametrize(
    ("shape", "axis"),
    [((length,), 0) for length in (0, 1, 47, 48, 1025, 4096, 8192, 8193, 262144, 262145, 600001)]
    + [((3, 270001), 1), ((524281, 3), 0), ((524281, 3), 1), ((1500, 1100), 0), ((1, 70000), 0), ((4, 0), 0)],
)
def test_cumsum_across_tile_sizes(dtype: str, shape: tuple[int, ...], axis: int) -> None:
    host = small_whole_values(shape, dtype)
    assert_array_equal(graft.cumsum(host, axis), np.cumsum(host, axis), strict=True)


def test_cumsum_of_f32_is_accurate_and_repeats() -> None:
    host = np.random.default_rng(1).random(9_000_001, np.float32)
    values = graft.asarray(host)
    first = graft.cumsum(values).numpy()
    assert np.max(abs(first / np.cumsum(host, dtype=np.float64) - 1)) < 5e-7
    for _ in range(3):
        assert np.array_equal(graft.cumsum(values).numpy(), first)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8"])
@pytest.mark.parametrize(
    ("shape", "axis"), [((1 << 20,), 0), ((40, 9001), 1), ((3000, 100), 1), ((300, 1100), 0), ((100_000, 3), 0)]
)
def test_cumsum_never_moves_against_its_values(dtype: str, shape: tuple[int, ...], axis: int) -> None:
    generator = np.random.default_rng(6)
    sizes = generator.random(shape) * (generator.random(shape) < 0.5)
    for values in sizes, -(sizes**20):
        host = (values * (1 + 1j) if dtype == "c8" else values).astype(dtype)
        steps = np.diff(graft.cumsum(host, axis).numpy(), axis=axis, prepend=0)
        for part in np.real, np.imag:
            assert np.all((part(steps) == 0) | (np.sign(part(steps)) == np.sign(part(host))))


@pytest.mark.parametrize("length", [8, 20000])
def test_cumsum_overflows_only_where_the_answer_does(length: int) -> None:
    host = np.zeros(length, np.float32)
    host[[0, -5, -4, -3, -2, -1]] = [-3e38, 3e38, 3e38, 3e38, -3e38, np.nan]
    with np.errstate(over="ignore"):
        assert_array_equal(graft.cumsum(host), np.cumsum(host, dtype=np.float64).astype(np.float32))


def test_cumsum_with_dtype_and_overlapping_out() -> None:
    host = random_values((500,), "u1")
    for dtype in ("u1", "i2", "f4", "?"):
        assert_array_equal(graft.cumsum(host, dtype=dtype), np.cumsum(host, dtype=dtype), strict=True)
    for part in (np.s_[:], np.s_[::-1]):
        values = graft.asarray(host, "i8")
        graft.cumsum(values, out=values[part])
        assert_array_equal(values[part], np.cumsum(host))


@pytest.mark.parametrize("dtype", ALL_TYPES)
def test_nonzero(dtype: str) -> None:
    host = small_whole_values((9, 61, 33), dtype)
    if dtype[0] in "fc":
        host[0, 0, :2] = [np.nan, -0.0]
    view = graft.asarray(host)[:, ::-1]
    for ours, theirs in zip(graft.nonzero(view), np.nonzero(host[:, ::-1])):
        assert_array_equal(ours, theirs, strict=True)
    assert_array_equal(graft.argwhere(view), np.argwhere(host[:, ::-1]), strict=True)


@pytest.mark.parametrize("density", [0, 0.0005, 0.5, 1])
@pytest.mark.parametrize("start", [0, 3])
def test_flatnonzero_of_any_bytes(density: float, start: int) -> None:
    host = (random_values((300_001,), "u1") | 1 << start) * (np.random.default_rng(2).random(300_001) < density)
    assert_array_equal(graft.flatnonzero(graft.asarray(host).view(bool)[start:]), np.flatnonzero(host[start:]))


@pytest.mark.parametrize("dtype", ["?", "u1", "u8", "f4", "c16"])
def test_masks_select_elements_and_slices(dtype: str) -> None:
    host = random_values((20, 30, 4), dtype)
    values = graft.asarray(host)
    for rank in (1, 2, 3):
        for density in (0, 0.4):
            mask = np.random.default_rng(rank).random(host.shape[:rank]) < density
            assert_array_equal(values[graft.asarray(mask)], host[mask], strict=True)
    condition = np.arange(18) % 3 == 0
    for axis in (None, 0, 1):
        assert_array_equal(graft.compress(condition, values, axis), np.compress(condition, host, axis), strict=True)
    with pytest.raises(graft.ShapeError, match="mask has shape"):
        values[graft.zeros(30, bool)]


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
