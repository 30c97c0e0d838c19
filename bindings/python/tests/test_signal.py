"""Windows and 1-D convolution against SciPy."""

from __future__ import annotations

from itertools import product
from typing import Any

import numpy as np
import pytest
import scipy.signal
from test_fft import noise

import graft

PLAIN = ["boxcar", "hann", "hamming", "blackman", "blackmanharris", "nuttall", "flattop", "bartlett"]
SHAPED = [("tukey", 0.0), ("tukey", 0.3), ("tukey", 1.0), ("kaiser", 8.6), ("kaiser", 700.0), ("gaussian", 2.5)]


@pytest.mark.parametrize("window", [(name,) for name in PLAIN] + SHAPED)
def test_windows(window: Any) -> None:
    for length in (1, 2, 16, 51):
        for periodic in (True, False):
            ours = graft.signal.window(window[0].upper(), length, *window[1:], periodic=periodic)
            np.testing.assert_allclose(ours.numpy(), scipy.signal.get_window(window, length, periodic), atol=1e-13)


def test_window_types_and_errors() -> None:
    assert graft.signal.window("hann", 0, dtype=np.float32).numpy().dtype == np.float32
    wrong: Any = [("kaiser", 8), ("tukey", 8, 1.5), ("gaussian", 8, np.nan), ("hann", -1), ("square", 8)]
    for arguments in wrong:
        with pytest.raises(graft.ArgumentError):
            graft.signal.window(*arguments)


def check(name: str, host: Any, kernel: Any, mode: str = "full", axis: int = -1, step: int = 1) -> graft.Array:
    result: graft.Array = getattr(graft.signal, name)(host, kernel, mode, axis=axis, step=step)

    def one(line: Any) -> Any:
        return getattr(scipy.signal, name)(line * np.float64(1), kernel * np.float64(1), mode)[::step]

    expected = np.apply_along_axis(one, axis, host)
    tolerance = 1e-5 if np.finfo(result.dtype).bits == 32 else 1e-13
    assert result.shape == expected.shape
    assert abs(result.numpy() - expected).max() <= tolerance * abs(expected).max()
    return result


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(("taps", "step"), [(1, 1), (4, 1), (21, 4), (200, 1), (201, 3), (3000, 7), (5000, 1500)])
def test_modes_and_steps(mode: str, taps: int, step: int) -> None:
    check("convolve", noise((2, 5000), "f"), noise((taps,), "f"), mode, step=step)
    check("correlate", noise((5000, 3 if taps > 50 else 9), "D"), noise((taps,), "D"), mode, axis=0, step=step)


@pytest.mark.parametrize("dtype", "fd")
@pytest.mark.parametrize(("taps", "step"), [(2, 2), (7, 1), (31, 3), (64, 8), (128, 5), (45, 16), (100, 31)])
def test_short_kernels_along_rows_keep_a_nan_to_its_own_outputs(taps: int, step: int, dtype: str) -> None:
    host, kernel = noise((3, 4501), dtype), noise((taps,), dtype)
    check("convolve", host, kernel, "full", step=step)
    host[1, 2222] = np.nan
    expected = [np.convolve(row, kernel)[::step] for row in host]
    assert (np.isnan(graft.signal.convolve(host, kernel, step=step).numpy()) == np.isnan(expected)).all()


@pytest.mark.parametrize("taps", [5, 150])
@pytest.mark.parametrize(
    ("signal", "kernel", "expected"), ["BBf", "hff", "ifd", "fdd", "dfd", "fFF", "FfF", "FdD", "hDD"]
)
def test_types(taps: int, signal: str, kernel: str, expected: str) -> None:
    def values(shape: Any, dtype: str) -> Any:
        return (abs(noise(shape, "d")) * 50).astype(dtype) if dtype in "Bhi" else noise(shape, dtype)

    assert check("correlate", values((2, 300, 3), signal), values((taps,), kernel), axis=1).dtype == expected


@pytest.mark.parametrize("taps", [9, 400])
def test_a_kernel_longer_than_the_signal(taps: int) -> None:
    for name, mode, step in product(("convolve", "correlate"), ("full", "same", "valid"), (1, 2, 500)):
        check(name, noise((2, 3), "d"), noise((taps,), "d"), mode, step=step)
        check(name, noise((taps - 1,), "D"), noise((taps + 1,), "D"), mode, step=step)
    assert graft.signal.convolve([1, 2], [1, 2, 3, 4], "valid").tolist() == [4, 7, 10]


def test_taps_that_meet_no_value_take_no_part() -> None:
    lines, kernel = noise((2000, 10), "d"), np.full(20_000, np.nan)
    kernel[9990:10_009] = middle = noise((19,), "d")
    with graft.Context() as context:
        result = graft.signal.convolve(graft.asarray(lines, context=context), kernel, "same")
        np.testing.assert_allclose(result.numpy(), scipy.signal.convolve(lines, middle[None], "same"), atol=1e-13)
        assert context.usage().peak_bytes < 1 << 20


@pytest.mark.parametrize("size", [10, 300])
def test_positions_that_a_step_drops_are_not_computed(size: int) -> None:
    lines, kernel = noise((50, size), "d"), noise((20_000,), "d")
    with graft.Context() as context:
        result = graft.signal.convolve(graft.asarray(lines, context=context), kernel, step=4999)
        np.testing.assert_allclose(result.numpy(), scipy.signal.convolve(lines, kernel[None])[:, ::4999], atol=1e-12)
        assert context.usage().peak_bytes < 1 << 20


def test_a_signal_longer_than_the_scratch_space() -> None:
    ramp = (np.arange(9_000_000) % 1000).astype(np.float32)
    delay = np.zeros(300, np.float32)
    delay[-1] = 1
    assert abs(graft.signal.convolve(ramp, delay)[299:].numpy() - ramp).max() < 1e-2


@pytest.mark.parametrize("taps", [3, 300])
def test_in_place_on_a_view(taps: int) -> None:
    host, kernel = noise((900, 4), "d"), noise((taps,), "d")
    view = graft.asarray(host).T
    graft.signal.convolve(view, kernel, "same", out=view)
    np.testing.assert_allclose(view.numpy(), scipy.signal.convolve(host.T, kernel[None], "same"), atol=1e-11)


def test_empty_and_wrong() -> None:
    assert graft.signal.convolve(np.ones((0, 5)), [1, 1]).shape == (0, 6)
    with pytest.raises(graft.ShapeError, match="one axis"):
        graft.signal.convolve(np.ones(5), np.ones((2, 2)))
    with pytest.raises(graft.ArgumentError, match="step"):
        graft.signal.convolve(np.ones(5), [1], step=0)
