"""Prefix sums and masks against NumPy."""

from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal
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
