"""Filters and changes of rate against SciPy, which is given the same data in double precision."""

from typing import Any

import numpy as np
import pytest
import scipy.signal
from signals import assert_close, noise, wide

import graft
from graft import signal

LAYOUTS = [((1,), 0, "f4"), ((700,), -1, "f8"), ((3, 333), 1, "f4"), ((301, 9), 0, "i2"), ((2, 150, 3), 1, "c8")]
LAYOUTS += [((40, 2, 1), -3, "i4"), ((70, 5), 1, "f2"), ((130,), 0, "c16")]
each_layout = pytest.mark.parametrize(("shape", "axis", "dtype"), LAYOUTS)


def resized(shape: tuple[int, ...], axis: int, size: int) -> tuple[int, ...]:
    return tuple(size if k == axis % len(shape) else each for k, each in enumerate(shape))


@each_layout
@pytest.mark.parametrize("order", [1, 4, 11])
def test_sosfilt(shape: tuple[int, ...], axis: int, dtype: str, order: int) -> None:
    sos, x = scipy.signal.butter(order, (0.1, 0.3), "band", output="sos"), noise(shape, dtype)
    assert_close(signal.sosfilt(sos, x, axis), scipy.signal.sosfilt(sos, wide(x), axis), dtype)
    zi = 1e-3 * noise((order, *resized(shape, axis, 2)), wide(x).dtype, 1)
    (y, zf), (expected, state) = signal.sosfilt(sos, x, axis, zi), scipy.signal.sosfilt(sos, wide(x), axis, zi)
    assert_close(y, expected, dtype)
    assert_close(zf, state, units=1 if y.dtype == zf.dtype else 3e5)


@each_layout
@pytest.mark.parametrize(("zeros", "poles"), [(0, 0), (0, 1), (2, 2), (6, 0), (50, 0), (3, 5), (40, 3), (1, 35)])
def test_lfilter(shape: tuple[int, ...], axis: int, dtype: str, zeros: int, poles: int) -> None:
    b, a, x = noise(zeros + 1, seed=1), np.r_[2, noise(poles, seed=2) / max(poles, 1)], noise(shape, dtype)
    assert_close(signal.lfilter(b, a, x, axis), scipy.signal.lfilter(b, a, wide(x), axis), dtype)
    if zeros + poles:
        zi = noise(resized(shape, axis, max(zeros, poles)), wide(x).dtype, 3)
        (y, zf), (expected, state) = signal.lfilter(b, a, x, axis, zi), scipy.signal.lfilter(b, a, wide(x), axis, zi)
        assert_close(y, expected, dtype)
        assert_close(zf, state, units=1 if y.dtype == zf.dtype else 3e5)


@pytest.mark.parametrize(("band", "cutoffs"), [("low", 2e-4), ("high", 2e-4), ("band", (0.3, 0.3004)), ("low", 0.9998)])
def test_a_narrow_filter_stays_accurate_in_f32_and_its_blocks_join(band: str, cutoffs: Any) -> None:
    sos, x = signal.butter(6, cutoffs, band, output="sos"), noise(40_000, "f4")
    expected = scipy.signal.sosfilt(sos, wide(x))
    assert_close(signal.sosfilt(sos, x), expected, "f4", units=0.2)
    state, blocks = np.zeros((len(sos), 2)), []
    for block in np.split(x, [1, 1, 700, 15_000, 15_033]):
        y, state = signal.sosfilt(sos, block, zi=state)
        blocks.append(y)
    assert_close(graft.concatenate(blocks), expected, "f4", units=0.2)


def test_a_gain_too_small_for_f32() -> None:
    sos, x = signal.butter(20, 2e-3, output="sos"), noise(6000, "f4")
    assert sos[0, 0] < 1e-45
    assert_close(signal.sosfilt(sos, x), scipy.signal.sosfilt(sos, wide(x)), "f4")


def test_an_ill_conditioned_direct_form_is_as_accurate_as_scipys() -> None:
    (b, a), x = scipy.signal.butter(8, 0.05), noise(5000)
    exact = scipy.signal.lfilter(*(each.astype(np.longdouble) for each in (b, a, x)))
    assert abs(signal.lfilter(b, a, x).numpy() - exact).max() < 10 * abs(scipy.signal.lfilter(b, a, x) - exact).max()


def test_nan_spoils_only_what_follows_it_in_its_line() -> None:
    x = noise((2, 2000), "f4")
    x[0, 900] = np.nan
    y = signal.sosfilt(signal.butter(4, 0.4, output="sos"), x).numpy()
    np.testing.assert_array_equal(np.isnan(y), np.cumsum(np.isnan(x), axis=1) > 0)


def test_integrators_and_unstable_filters() -> None:
    x = noise(3000, "f4")
    assert_close(signal.lfilter([1], [1, -1], x), np.cumsum(wide(x)), "f4")
    late = np.r_[np.zeros(3000), 1, 0, 0]
    np.testing.assert_array_equal(signal.lfilter([1], [1, -4], late).numpy(), np.r_[np.zeros(3000), 1, 4, 16])


def test_views_and_filtering_in_place() -> None:
    sos, x = signal.butter(3, 0.2, output="sos"), noise((4, 500), "f4")
    on_device = graft.asarray(x)
    assert_close(signal.sosfilt(sos, on_device[::-2, ::3]), scipy.signal.sosfilt(sos, wide(x)[::-2, ::3]), "f4")
    signal.sosfilt(sos, on_device, out=on_device)
    assert_close(on_device, scipy.signal.sosfilt(sos, wide(x)), "f4")


@pytest.mark.parametrize(("shape", "axis", "dtype"), LAYOUTS[1:6])
@pytest.mark.parametrize(("padtype", "padlen"), [("odd", None), ("even", 30), ("constant", 1), (None, None)])
def test_sosfiltfilt(shape: tuple[int, ...], axis: int, dtype: str, padtype: Any, padlen: Any) -> None:
    sos, x = signal.butter(5, 0.1, output="sos"), noise(shape, dtype)
    assert_close(
        signal.sosfiltfilt(sos, x, axis, padtype, padlen),
        scipy.signal.sosfiltfilt(sos, wide(x), axis, padtype, padlen),
        dtype,
    )


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_sosfiltfilt_keeps_a_constant(dtype: str) -> None:
    y = signal.sosfiltfilt(signal.butter(1, 0.01, output="sos"), np.full(100, 3, dtype))
    np.testing.assert_allclose(y.numpy(), 3, rtol=1e-14)


@each_layout
@pytest.mark.parametrize(("up", "down"), [(3, 2), (1, 4), (10, 2), (6, 6), (16, 147)])
def test_resample_poly(shape: tuple[int, ...], axis: int, dtype: str, up: int, down: int) -> None:
    x = noise(shape, dtype)
    assert_close(signal.resample_poly(x, up, down, axis), scipy.signal.resample_poly(wide(x), up, down, axis), dtype)


@pytest.mark.parametrize(
    "options",
    [{"padtype": name} for name in ("edge", "wrap", "symmetric", "reflect", "mean", "median", "minimum", "maximum")]
    + [{"cval": 2.0}, {"window": "hann"}, {"window": [1.0, 2.0]}, {"window": np.hanning(12)}],
)
def test_resample_polys_options(options: dict[str, Any]) -> None:
    x = noise((50, 2))
    assert_close(signal.resample_poly(x, 3, 2, **options), scipy.signal.resample_poly(x, 3, 2, **options))


@pytest.mark.parametrize(("up", "down", "dtype"), [(1, 8, "i2"), (3, 2, "f4"), (5, 1, "f8"), (2, 6, "c8")])
@pytest.mark.parametrize("channels", [1, 9])
def test_resampled_blocks_join_to_the_last_bit(up: int, down: int, dtype: str, channels: int) -> None:
    taps, x = signal.firwin(61, 0.1), noise((480, channels), dtype)

    def resampled(*blocks: Any) -> graft.Array:
        history = graft.zeros((60 // up, channels), dtype)
        return graft.concatenate([signal.resample_block(taps, block, up, down, history, 0) for block in blocks])

    whole = resampled(x)
    assert_close(whole, scipy.signal.upfirdn(taps, wide(x), up, down, 0)[: 480 * up // down], dtype)
    np.testing.assert_array_equal(resampled(*np.split(x, [24, 24, 48, 360])).numpy(), whole.numpy())


@pytest.mark.parametrize("ftype", ["iir", "fir"])
@pytest.mark.parametrize("zero_phase", [True, False])
def test_decimate(ftype: str, zero_phase: bool) -> None:
    for (shape, axis, dtype), factor, order in zip(LAYOUTS[1:5], (2, 13, 5, 3), (None, None, 5, 6)):
        x = noise(shape, dtype)
        expected = scipy.signal.decimate(wide(x), factor, order, ftype, axis, zero_phase)
        assert_close(signal.decimate(x, factor, order, ftype, axis, zero_phase), expected, dtype)


@pytest.mark.parametrize(("shape", "axis", "dtype"), LAYOUTS[1:6])
def test_detrend(shape: tuple[int, ...], axis: int, dtype: str) -> None:
    x = noise(shape, dtype)
    for kind, breaks in (("constant", 0), ("linear", 0), ("l", [30, 7, 8])):
        assert_close(signal.detrend(x, axis, kind, breaks), scipy.signal.detrend(wide(x), axis, kind, breaks), dtype)


@pytest.mark.parametrize("mode", ["interp", "mirror", "constant", "nearest", "wrap"])
@pytest.mark.parametrize(("length", "degree", "deriv"), [(1, 0, 0), (5, 2, 0), (8, 3, 1), (37, 4, 2), (7, 2, 3)])
def test_savgol_filter(mode: str, length: int, degree: int, deriv: int) -> None:
    for shape, axis, dtype in (LAYOUTS[3], LAYOUTS[5]):
        x, options = noise(shape, dtype), (length, degree, deriv, 0.5, axis, mode, 1.5)
        assert_close(signal.savgol_filter(x, *options), scipy.signal.savgol_filter(wide(x), *options), dtype, units=10)


@pytest.mark.parametrize(
    ("shape", "size", "dtype"),
    [
        ((50,), None, "f4"),
        ((50,), 9, "i4"),
        ((9, 12), (3, 5), "u1"),
        ((4, 30), (1, 7), "f8"),
        ((4, 5, 6), 3, "i2"),
        ((5, 2, 6), (3, 1, 1), "f4"),
    ],
)
def test_medfilt(shape: tuple[int, ...], size: Any, dtype: str) -> None:
    x = noise(shape, dtype)
    result = signal.medfilt(x, size)
    assert result.dtype == dtype
    np.testing.assert_array_equal(result.numpy(), scipy.signal.medfilt(x, size))


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(
    ("first", "second", "axes", "dtype"),
    [
        ((100,), (8,), None, "f4"),
        ((4,), (31,), None, "f8"),
        ((3, 900), (1, 50), 1, "c8"),
        ((900, 2), (4, 1), None, "i2"),
        ((12, 9), (4, 3), None, "c8"),
        ((3, 40), (1, 6), -1, "i2"),
        ((1, 7), (4, 7), 1, "f8"),
        ((2, 9, 5), (2, 4, 1), (1, 2), "f8"),
        ((1,), (1,), None, "f8"),
        ((), (), None, "f8"),
    ],
)
def test_fftconvolve(first: Any, second: Any, axes: Any, dtype: str, mode: str) -> None:
    a, b = noise(first, dtype), noise(second, "f8", 1)
    assert_close(
        signal.fftconvolve(a, b, mode, axes), np.asarray(scipy.signal.fftconvolve(wide(a), b, mode, axes)), dtype
    )


def test_empty_signals() -> None:
    sos = signal.butter(2, 0.2, output="sos")
    for shape in ((0, 40), (2, 0)):
        x = np.zeros(shape, "f4")
        results = signal.sosfilt(sos, x), signal.lfilter([1, 2], [1], x), signal.detrend(x), signal.medfilt(x)
        assert all(result.shape == shape for result in results)
        assert signal.resample_poly(x, 2, 1, 1).shape == (shape[0], 2 * shape[1])
        assert signal.fftconvolve(x, np.ones((1, 1))).shape == (0,)


SECTION, ONES = [1, 0, 0, 1, 0.5, 0], np.ones(9)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: signal.sosfilt([1, 0, 0, 2, 0, 0], ONES), "must be 1"),
        (lambda: signal.sosfilt([1j, 0, 0, 1, 0, 0], ONES), "sos must hold real"),
        (lambda: signal.sosfilt(np.ones((2, 3)), ONES), "6 values"),
        (lambda: signal.sosfilt(SECTION, ONES, zi=np.zeros(2)), r"must have \(1, 2\)"),
        (lambda: signal.lfilter([1], [0, 1], ONES), "is 0"),
        (lambda: signal.lfilter([np.nan], [1], ONES), "finite"),
        (lambda: signal.lfilter([1, 1, 1], [1], ONES, zi=[0]), "zi has shape"),
        (lambda: signal.sosfiltfilt(SECTION, ONES[:6]), "padlen"),
        (lambda: signal.resample_poly(ONES, 0, 1), "up"),
        (lambda: signal.resample_poly(ONES, 1, 2, padtype="line"), "padtype is 'line'"),
        (lambda: signal.resample_block([1, 1], ONES, 1, 2, graft.zeros(1)), "multiple of 2"),
        (lambda: signal.resample_block([1, 1, 1], ONES, 1, 1, graft.zeros(1)), "history has shape"),
        (lambda: signal.detrend(ONES, bp=10), "break"),
        (lambda: signal.savgol_filter(ONES, 11, 2), "9 samples"),
        (lambda: signal.savgol_filter(ONES, 3, 3), "degree"),
        (lambda: signal.medfilt(ONES, 4), "odd"),
        (lambda: signal.fftconvolve(np.ones((3, 2)), np.ones((2, 3)), "valid"), "fit in the other"),
    ],
)
def test_refusals(call: Any, words: str) -> None:
    with pytest.raises(graft.Error, match=words):
        call()
