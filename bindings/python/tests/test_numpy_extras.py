"""NumPy's functions that the array API standard lacks, and its larger cases, against NumPy and SciPy."""

from itertools import product
from typing import Any

import numpy as np
import pytest
import scipy.fft
from common import DTYPES, affordable, assert_same, sample
from test_elementwise import on_device

import graft

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

REALS = [dtype for dtype in DTYPES if dtype.kind != "c"]


def compare(
    name: str, *arguments: Any, tolerance: float = 0, oracle: Any = np, ours: Any = graft, **options: Any
) -> None:
    """The tolerance is in epsilons of the largest value."""
    results = getattr(ours, name)(*on_device(arguments), **options)
    expected = getattr(oracle, name)(*arguments, **options)
    for result, wanted in zip(results, expected, strict=True) if isinstance(expected, tuple) else [(results, expected)]:
        note = name, [getattr(part, "dtype", part) for part in arguments], options
        if not tolerance:
            assert_same(result, wanted, note)
            continue
        assert (result.dtype, result.shape) == (wanted.dtype, wanted.shape), note
        bound = tolerance * np.finfo(wanted.dtype).eps * np.nanmax(abs(wanted[np.isfinite(wanted)]), initial=0)
        np.testing.assert_allclose(result.numpy(), wanted, rtol=0, atol=bound, err_msg=str(note))


def test_unique() -> None:
    for dtype, shape in affordable(product([*DTYPES, "f2"], [(0,), (), (70, 90)]), 4):
        host = sample(shape, dtype)
        if host.dtype.kind == "f" and host.ndim == 2:
            host[::9, 3] = np.nan
        compare("unique", host)
        compare("unique", host, True, True, True)
        compare("unique", host, return_counts=True, equal_nan=False)
    (values, firsts, counts), count = graft.unique([5, 3, 5, 9, 3, 3], True, return_counts=True, capacity=2)
    assert (values.tolist(), firsts.tolist(), counts.tolist(), count.item()) == ([3, 5], [1, 0], [3, 2], 3)
    assert [part.tolist() for part in graft.unique([7, 7], capacity=3)] == [[7, 0, 0], 1]
    with pytest.raises(graft.ArgumentError, match="axis is 0"):
        graft.unique(graft.zeros((2, 2)), axis=0)


def test_searchsorted() -> None:
    for dtype, other, size in affordable(product([*REALS, "f2"], ["i2", "u8", "f4"], [0, 1, 2, 37, 64]), 5):
        line, values = sample(size, dtype), sample((5, 9), other, 1)
        if line.dtype.kind == "f":
            line[:size:7] = np.nan
        if other == "f4":
            values[0, :3] = np.nan, np.inf, -np.inf
        for side in "left", "right":
            compare("searchsorted", np.sort(line), values, side=side)
    long_line = np.r_[np.arange(40_000) // 7, np.nan, np.nan].astype("f4")
    for side in "left", "right":
        compare("searchsorted", long_line, np.r_[-1:6000:3, np.nan].astype("f4"), side=side)
    compare("searchsorted", np.array([3, 1, 2]), 2.5, "left", np.array([1, 2, 0]))


def test_bincount_and_histogram2d() -> None:
    bins, x, y = sample(500, "u1"), sample(500, "f8", 1), sample(500, "f4", 2)
    compare("bincount", bins)
    compare("bincount", bins.astype("i4"), y, 300)
    compare("bincount", bins[:0], minlength=2)
    assert graft.bincount([-1, 0, 2, 2, 7], length=3).tolist() == [1, 0, 2]
    with pytest.raises(graft.ArgumentError, match="negative"):
        graft.bincount([-1])
    compare("histogram2d", x, y)
    compare("histogram2d", y, y[::-1], bins=7)
    compare("histogram2d", bins, bins[::-1], bins=(3, 4), weights=x)
    compare("histogram2d", x, y, bins=[[-3.0, 0, 0.25, 10], 5], range=[None, (-2, 2)], density=True, tolerance=4)


def test_nanmedian() -> None:
    for dtype, axis in affordable(product(["u1", "i8", "f4", "f8"], [None, 0, (0, 2)]), 3):
        host = sample((4, 3, 5), "i1").astype(dtype)
        if host.dtype.kind == "f":
            host[:, 1] = host[0, 0] = host[2, 2, 2] = np.nan
        compare("nanmedian", host, axis, keepdims=axis == 0)


def test_cumprod_of_long_lines() -> None:
    numbers = np.random.default_rng(0)
    compare("cumprod", sample(1000, "i2") | 1)
    compare("cumprod", sample((300, 2), "u1") | 1, 0)
    compare("cumprod", np.exp(numbers.normal(0, 0.01, (3, 1030))).astype("f4"), 1, tolerance=100)
    compare("cumprod", np.exp(1j * numbers.normal(size=900)), tolerance=100)
    # The pieces' own products overflow.
    compare("cumprod", np.arange(90000.0))
    compare("cumprod", np.array([2.0**-1000] + [1] * 19 + [2.0**100] * 20 + [1] * 360))
    compare("cumprod", np.array([1.0] * 300 + [np.inf, -1, np.nan, 1]))


def test_diff_gradient_and_unwrap() -> None:
    for dtype in affordable(DTYPES, 2):
        compare("diff", sample((4, 6), dtype), 3)
        compare("diff", sample((4, 6), dtype), axis=0, prepend=0)
    compare("diff", np.arange(3), 5)
    places = np.cumsum(np.random.default_rng(0).uniform(0.5, 2, 6))
    for dtype, order in affordable(product(["u1", "f4", "f8", "c16"], [1, 2]), 2):
        host = sample((3, 6), dtype)
        compare("gradient", host, edge_order=order, tolerance=4)
        compare("gradient", host, 0.5, places, edge_order=order, tolerance=16)
    compare("gradient", np.array([1.0, 4]), np.array([0.0, 2]))
    compare("gradient", np.array([1.0, 4]), 2)
    phases = sample((5, 40), "f8")
    phases[1, 20] = np.nan
    compare("unwrap", phases, tolerance=16)
    compare("unwrap", phases, 7, 0, period=4)
    compare("unwrap", sample(50, "i1").astype("i4"), period=7)
    compare("unwrap", sample(50, "i1").astype("i2"), period=8)


def test_unwrapping_does_not_drift() -> None:
    ramp = np.arange(10**6)
    np.testing.assert_allclose(graft.unwrap((ramp % (2 * np.pi)).astype("f4")).numpy(), ramp, rtol=2e-7, atol=1e-6)


def test_interp() -> None:
    x, places = sample((4, 30), "f4"), np.array([-7, -1, -1, 0.25, 3, 9])
    x[0, 0] = np.nan
    for heights in sample(6, "u1"), sample(6, "c16"), np.array([1, np.inf, np.inf, 2, -np.inf, 0]):
        compare("interp", x[1:] if heights.dtype.kind == "c" else x, places, heights, tolerance=4)
    compare("interp", x, places, places**2, -1, 99, tolerance=4)
    compare("interp", x, places[2:], places[2:] ** 2, period=5, tolerance=8)
    compare("interp", 2, [1], [5])


def test_cov_and_corrcoef() -> None:
    for dtype in affordable(["u1", "f4", "c16"], 1):
        host = sample((4, 50), dtype)
        compare("cov", host, tolerance=16)
        compare("cov", host.T, rowvar=False, bias=True, tolerance=16)
        compare("cov", host[0], ddof=3, tolerance=16)
        compare("corrcoef", host[0], host[1:], tolerance=16)
    compare("cov", 1e9 + sample((2, 50), "f8"), tolerance=1000)


def test_windows_are_views_that_cannot_be_written() -> None:
    host = sample((5, 6), "i2")
    for arguments in ((2, 3),), (4, 1), ((2, 2), (0, 0)), (0, 0):
        compare("sliding_window_view", host, *arguments, oracle=np.lib.stride_tricks)
    array = graft.asarray(host)
    windows = graft.sliding_window_view(array, 3, -1)
    array[...] = 1
    assert (windows.sum(-1) == 3).all()
    for view in windows, graft.broadcast_to(array, (2, 5, 6)):
        for value in 0, np.zeros(view.shape, "i2"):
            with pytest.raises(graft.ShapeError, match="overlap"):
                view[...] = value
    with pytest.raises(graft.ArgumentError, match="length is 7"):
        graft.sliding_window_view(array, 7, 1)


@pytest.mark.parametrize("kind", [1, 2, 3, 4])
def test_cosine_transforms(kind: int) -> None:
    both: dict[str, Any] = {"oracle": scipy.fft, "ours": graft.fft, "tolerance": 16}
    cases = product(["dct", "idct"], ["f4", "f8", "c8", "u1"], [None, 2, 5, 16, 37], [None, "ortho", "forward"])
    for name, dtype, n, norm in affordable(cases, 2, str(kind)):
        compare(name, sample((3, 9, 2), dtype), kind, n, 1, norm, **both)
    compare("dctn", sample((6, 7), "f8"), kind, **both)
    compare("idctn", sample((6, 7, 3), "f4"), kind, (4, 8), (2, 0), "ortho", **both)
    if kind > 1:
        compare("dct", np.array([3.0]), kind, **both)


def test_wrong_cosine_transforms() -> None:
    with pytest.raises(graft.ArgumentError, match="1 to 4"):
        graft.fft.dct([1.0, 2.0], 5)
    with pytest.raises(graft.ArgumentError, match="from 2"):
        graft.fft.dct([1.0], 1)


def test_hermitian_transforms() -> None:
    for n, norm in affordable(product([None, 9, 4], [None, "ortho", "forward"]), 2):
        compare("hfft", sample((2, 6), "c8"), n, norm=norm, oracle=np.fft, ours=graft.fft, tolerance=8)
        compare("ihfft", sample((6, 2), "f8"), n, 0, norm, oracle=np.fft, ours=graft.fft, tolerance=8)


def test_numpys_own_functions_still_download() -> None:
    array = graft.asarray([3.0, 1.0, 2.0])
    for result in np.median(array), np.unique(array), np.repeat(array, 2), np.cumprod(array), np.diff(array):
        assert isinstance(result, (np.ndarray, np.generic))


def scattered(a: Any) -> Any:
    totals = graft.zeros(5, "f4")
    graft.add.at(totals, a.astype("i4"), a, mode="wrap")
    totals[[0, 4]] = -1
    return totals


RECORDABLE: dict[str, Any] = {
    "subscripts": lambda a: (a * 2)[..., [2, 1, 0]] + 1,
    "scatter": scattered,
    "along": lambda a: graft.take_along_axis(a, a.argsort(), mode="clip"),
    "windows": lambda a: graft.sliding_window_view(a + 1, 3, 1).sum(-1),
    "broadcast": lambda a: graft.broadcast_to((a + 1)[:, :1], a.shape) * a,
    "copies": lambda a: graft.triu(graft.tile(graft.repeat(a - 1, [1, 0, 2, 1], 0), 2)),
    "unique": lambda a: graft.concat([part.ravel() for part in graft.unique(a, True, True, True, capacity=9)[0]]),
    "search": lambda a: graft.bincount(graft.searchsorted(graft.sort(a[0]), a).ravel(), length=7),
    "histogram2d": lambda a: graft.histogram2d(a[0], a[1], 3, [(-9, 9)] * 2)[0],
    "series": lambda a: graft.unwrap(graft.gradient(graft.diff(graft.cumprod(a, 1)), axis=0)),
    "interp": lambda a: graft.interp(a, [-5, 0, 5], a[0, :3]) + graft.nanmedian(a, 0),
    "cov": lambda a: graft.corrcoef(a),
    "dct": lambda a: graft.fft.idctn(graft.fft.dctn(a, 1) * a),
}


@pytest.mark.parametrize("name", RECORDABLE)
def test_a_recording_follows_new_data(name: str) -> None:
    compiled = graft.compile(RECORDABLE[name])
    for seed in range(3):
        array = graft.asarray(sample((4, 6), "f4", seed))
        assert_same(compiled(array), RECORDABLE[name](array).numpy(), seed, 4)


def test_a_recording_refuses_to_check_positions() -> None:
    with pytest.raises(graft.Error, match="mode="):
        graft.compile(lambda a: a[a])(graft.asarray([1, 0]))
