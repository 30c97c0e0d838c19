"""Sorts, top-k and quantiles against NumPy."""

from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import ORDERED_TYPES, random_values

import graft


def awkward_values(shape: tuple[int, ...], dtype: str) -> Any:
    """With ties, extremes, and among reals both zeros, denormals, and NaNs of both signs."""
    values = random_values(shape, dtype)
    special: list[Any] = [0, 1]
    if dtype[0] == "f":
        special = [0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, 1.5, np.finfo(dtype).smallest_subnormal]
    elif dtype != "?":
        special += [np.iinfo(dtype).min, np.iinfo(dtype).max]
    generator = np.random.default_rng(1)
    return np.where(generator.random(shape) < 0.2, generator.choice(np.array(special, dtype), shape), values)


def stable_order(host: Any, axis: int, descending: bool) -> Any:
    return np.argsort((-host if host.dtype.kind == "f" else ~host) if descending else host, axis, kind="stable")


def check_sorts(host: Any, values: graft.Array, axis: int, descending: bool) -> None:
    order = stable_order(host, axis, descending)
    assert_array_equal(graft.argsort(values, axis, descending=descending), order, strict=True)
    ours = graft.sort(values, axis, descending=descending).numpy()
    assert (ours.dtype, ours.shape) == (host.dtype, host.shape)
    assert ours.tobytes() == np.take_along_axis(host, order, axis).tobytes()


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("shape", [(700, 3), (9, 77), (3, 2048), (3, 2049), (2, 30011), (1, 100003)])
@pytest.mark.parametrize("dtype", ORDERED_TYPES)
def test_every_type(dtype: str, shape: tuple[int, int], descending: bool) -> None:
    host = awkward_values(shape, dtype)
    check_sorts(host, graft.asarray(host), -1, descending)


@pytest.mark.parametrize("dtype", ["f4", "i8"])
def test_many_lengths(dtype: str) -> None:
    tiles = (1024, 3072, 3840, 4608, 7680, 65536)
    for length in (0, 1, 2, 4, 5, 31, 96, 97, 600_000, *(tile + more for tile in tiles for more in (0, 1))):
        host = random_values((length,), dtype)
        check_sorts(host, graft.asarray(host), 0, False)


def test_many_short_rows() -> None:
    for length in (*range(1, 70), 127, 129, 1000, 1025, 2048):
        host = awkward_values((43, length), "f4")
        check_sorts(host, graft.asarray(host), 1, length % 2 == 0)


def test_one_row_of_each_length() -> None:
    for length in range(1, 300):
        host = awkward_values((length,), "u4")
        assert_array_equal(graft.sort(host), np.sort(host))


@pytest.mark.parametrize("length", [50_001, 300_000])
def test_words_that_mislead_a_pivot(length: int) -> None:
    ramp, top = np.arange(length, dtype="u4"), np.uint32(2**32 - 1)
    for host in (
        ramp * 0,
        ramp | top,
        top - ramp % 2,
        np.minimum(ramp, ramp[::-1]),
        1 << ramp % 32,
        ramp % (length // 8),
    ):
        assert_array_equal(graft.sort(host), np.sort(host))


@pytest.mark.parametrize("pattern", ["equal", "sorted", "reversed", "outlier", "clusters"])
def test_skewed_keys(pattern: str) -> None:
    ramp = np.arange(200_000)
    patterns = {"equal": ramp * 0, "sorted": ramp, "reversed": -ramp, "clusters": (ramp % 7 << 50) + ramp * 7919 % 1009}
    host = patterns.get(pattern, np.append(ramp * 7919 % 100_003, 1 << 62))
    check_sorts(host, graft.asarray(host), 0, False)


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_any_axis_of_a_view(axis: int) -> None:
    host = awkward_values((11, 40, 23), "f4")
    check_sorts(host[::-1, 1::2].T, graft.asarray(host)[::-1, 1::2].T, axis, True)
    assert_array_equal(graft.sort(host, None), np.sort(host, None))


@pytest.mark.parametrize("length", [100, 10000])
def test_sorting_in_place(length: int) -> None:
    host = random_values((4, length), "i8")
    values = graft.asarray(host)
    graft.sort(values, out=values)
    assert_array_equal(values, np.sort(host))
    values[...] = host
    graft.argsort(values, 0, out=values)
    assert_array_equal(values, np.argsort(host, 0))


def test_true_bytes_are_equal() -> None:
    flags = graft.asarray(np.array([7, 0, 2, 0, 1], np.uint8)).view(bool)
    assert graft.argsort(flags).tolist() == [1, 3, 0, 2, 4]


@pytest.mark.parametrize("largest", [True, False])
@pytest.mark.parametrize(
    ("shape", "dtype", "axis", "k"),
    [
        ((30, 50), "f4", 0, 4),
        ((30, 50), "f8", 1, 50),
        ((30, 50), "?", 1, 3),
        ((30, 50), "u8", 1, 0),
        ((2_200_001,), "i2", 0, 1000),
        ((1100, 1000), "u1", 1, 2),
    ],
)
def test_top_k(shape: tuple[int, ...], dtype: str, axis: int, k: int, largest: bool) -> None:
    host = (random_values if len(shape) == 1 else awkward_values)(shape, dtype)
    order = stable_order(host, axis, largest).take(range(k), axis)
    values, indices = graft.top_k(host, k, axis, largest=largest)
    assert_array_equal(indices, order, strict=True)
    assert_array_equal(values, np.take_along_axis(host, order, axis), strict=True)


@pytest.mark.parametrize("dtype", ORDERED_TYPES)
@pytest.mark.parametrize(("shape", "k"), [((40, 1), 1), ((1, 3), 3), ((200, 8), 8), ((3, 8192), 2)])
def test_top_k_of_short_rows_keeps_the_bits(shape, k, dtype):
    host = awkward_values(shape, dtype)
    for largest in True, False:
        order = stable_order(host, 1, largest)[:, :k]
        values, indices = graft.top_k(host, k, largest=largest)
        assert_array_equal(indices, order)
        assert values.numpy().tobytes() == np.take_along_axis(host, order, 1).tobytes()


@pytest.mark.parametrize("method", ["linear", "lower", "higher", "nearest", "midpoint"])
@pytest.mark.parametrize("dtype", ["u1", "u4", "f4", "f8"])
def test_quantiles(dtype: str, method: Any) -> None:
    host = random_values((6, 11, 20), dtype)
    if dtype[0] == "f":
        host[1, 2, 3] = np.nan
    values = graft.asarray(host)
    for q in (0.25, [0, 0.05, 0.5, 0.999, 1], [[0.3], [0.6]]):
        for axis, keepdims in ((None, False), (1, False), (-1, True), ((0, 2), True)):
            ours = graft.quantile(values, q, axis, method=method.upper(), keepdims=keepdims)
            theirs = np.quantile(host, q, axis, method=method, keepdims=keepdims)
            tolerance = 2e-7 if dtype == "f4" else 1e-14
            assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance, strict=True)


@pytest.mark.parametrize("dtype", ["?", "u1", "i1", "i2", "f2", "u4", "i4", "f4", "u8", "i8", "f8"])
@pytest.mark.parametrize("shape", [(5, 257), (2, 3001), (1, 140_001)])
def test_a_few_quantiles_of_long_rows_are_selected_exactly(dtype, shape):
    rng = np.random.default_rng(0)
    wild = rng.integers(0, 256, (*shape, np.dtype(dtype).itemsize), np.uint8).view(dtype if dtype != "?" else "u1")[
        ..., 0
    ]
    wild = np.where(wild == wild, wild, 0).astype(dtype)
    crowded = rng.integers(100, 103, shape).astype(dtype)
    halves = np.resize(np.array([wild.min(), wild.max()]), shape)
    for host in wild, crowded, halves, np.where(rng.random(shape) < 0.01, wild, crowded):
        ordered, values = np.sort(host), graft.asarray(host)
        for q in [0, 0.5 + 0.5 / shape[1], 1], [rng.random()]:
            places = np.multiply(q, shape[1] - 1)
            for method, rounded in ("lower", np.floor), ("higher", np.ceil):
                assert_array_equal(
                    graft.quantile(values, q, 1, method=method), ordered[:, rounded(places).astype(int)].T, strict=True
                )
            low, high = (ordered[:, rounded(places).astype(int)].T.astype("f8") for rounded in (np.floor, np.ceil))
            with np.errstate(invalid="ignore", over="ignore"):
                middle = np.where(np.isfinite(high - low), high - (high - low) / 2, low / 2 + high / 2)
            assert_array_equal(
                graft.quantile(values, q, 1, method="midpoint"), middle.astype(dtype if dtype[0] == "f" else "f8")
            )
    if np.dtype(dtype).kind == "f":
        crowded[0, 7] = np.nan
        assert_array_equal(graft.median(crowded, 1), np.median(crowded, 1))


def test_median_and_percentile() -> None:
    host = random_values((40, 5000), "f8")
    assert_allclose(graft.median(host, 1), np.median(host, 1), rtol=1e-14)
    assert_allclose(graft.percentile(host, [1, 99]), np.percentile(host, [1, 99]), rtol=1e-14)
    assert graft.median([1, np.inf, np.inf]).item() == np.inf


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_quantiles_beside_infinities_and_huge_values(dtype: str) -> None:
    inf, huge = np.inf, float(np.finfo(dtype).max)
    medians = [
        ([1, 2, inf, inf], inf),
        ([-inf, -inf, 1, 2], -inf),
        ([-inf, 1, 3, inf], 2),
        ([1, inf, inf, inf], inf),
        ([-inf, -inf, inf, inf], np.nan),
        ([-huge, -huge, huge, huge], 0),
        ([0, huge, huge, inf], huge),
    ]
    rows, expected = (np.array(column, dtype) for column in zip(*medians))
    assert_array_equal(graft.median(rows, 1), expected, strict=True)
    assert_array_equal(graft.quantile(rows, 0.4, 1, method="midpoint"), expected, strict=True)
    ends = graft.percentile(np.array([-inf, 1, 3, inf, inf], dtype), [0, 10, 25, 37.5, 50, 60, 100])
    assert ends.tolist() == [-inf, -inf, 1, 2, 3, inf, inf]


def test_bad_input() -> None:
    values = graft.ones((3, 4))
    with pytest.raises(graft.DTypeError, match="no order"):
        graft.sort([1j])
    with pytest.raises(graft.ShapeError, match="axis"):
        graft.argsort(values, 2)
    with pytest.raises(graft.ArgumentError, match="k is 5"):
        graft.top_k(values, 5)
    with pytest.raises(graft.ArgumentError, match="from 0 to 1"):
        graft.quantile(values, [0.5, np.nan])
    with pytest.raises(graft.ShapeError, match="empty"):
        graft.quantile(values[:, :0], 0.5, 1)


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "i8", "u8", "f2", "f4", "f8"])
@pytest.mark.parametrize(("shape", "k"), [((3, 40_011), 1), ((3, 40_011), 37), ((50, 700), 5)])
def test_a_few_best_of_many_equal_values(shape, dtype, k):
    host = np.random.default_rng(k).choice([0, 1, 2, 90], shape, p=[0.4, 0.4, 0.1995, 0.0005]).astype(dtype)
    if host.dtype.kind == "f":
        host[0, :-3], host[1, ::2], host[1, 1::2], host[2, ::3] = np.nan, np.nan, -np.inf, -0.0
        host[1, :200] = np.nan
    for largest in True, False:
        order = np.argsort(host.astype("f8") * (-1 if largest else 1), kind="stable")[:, :k]
        values, indices = graft.top_k(host, k, largest=largest)
        assert indices.tolist() == order.tolist()
        np.testing.assert_array_equal(values.numpy(), np.take_along_axis(host, order, 1), strict=True)
