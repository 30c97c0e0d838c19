"""Spectra against SciPy, which is given the same data in double precision."""

from typing import Any

import numpy as np
import pytest
import scipy.signal
from signals import assert_close, noise, wide

import graft
from graft import signal

CASES: list[tuple[Any, str, dict[str, Any]]] = [
    (900, "f4", {}),
    ((300, 3), "i2", {"axis": 0, "fs": 50, "nperseg": 33, "noverlap": 5, "nfft": 45, "detrend": "linear"}),
    ((2, 200, 2), "f8", {"axis": -2, "window": np.hamming(16), "nperseg": 16, "detrend": False, "scaling": "spectrum"}),
    ((2, 100), "c8", {"window": ("kaiser", 3), "nperseg": 20, "return_onesided": False}),
    (64, "f8", {"nperseg": 64, "noverlap": 63, "return_onesided": False}),
]
each_case = pytest.mark.parametrize(("shape", "dtype", "options"), CASES)


def compare(name: str, *signals: Any, units: float = 1, **options: Any) -> None:
    *axes, result = getattr(signal, name)(*signals, **options)
    *expected_axes, expected = getattr(scipy.signal, name)(*map(wide, signals), **options)
    assert_close(result, expected, np.result_type(*signals), units=units)
    for ours, theirs in zip(axes, expected_axes, strict=True):
        assert_close(ours, theirs)


@each_case
@pytest.mark.parametrize("average", ["mean", "median"])
def test_welch_and_csd(shape: Any, dtype: str, options: dict[str, Any], average: str) -> None:
    compare("welch", noise(shape, dtype), average=average, **options)
    compare("csd", noise(shape, dtype), noise(shape, dtype, 1), average=average, **options)


def test_welch_doubles_the_last_bin_of_an_odd_segment() -> None:
    power = signal.welch([1.0, 0, 0, 0, 0], window="boxcar", nperseg=5, detrend=False)[1]
    np.testing.assert_allclose(power.numpy(), [0.2, 0.4, 0.4])


@pytest.mark.skipif(graft.default_context().is_gpu, reason="a GPU's rounds are longer")
@pytest.mark.parametrize("shape", [(2, 600_000), (9, 100_000)])
def test_more_segments_than_one_round_holds(shape: tuple[int, int]) -> None:
    compare("welch", noise(shape, "f4"))
    compare("stft", noise(shape, "f4"))


def test_pairs_broadcast_and_the_shorter_is_padded() -> None:
    compare("csd", noise((3, 200)), noise((3, 170), seed=1), nperseg=32)
    compare("csd", noise((3, 200)), noise(200, seed=1), nperseg=32)
    compare("coherence", noise((3, 200), "f4"), noise((1, 200), "f4", 1), nperseg=32, fs=8)
    compare("coherence", noise((200, 2)), noise((200, 2), seed=1), nperseg=15, axis=0, detrend="linear")


def test_a_short_signal_is_one_segment() -> None:
    with pytest.warns(UserWarning, match="nperseg is 256"):
        assert signal.welch(noise(40))[1].shape == (21,)
    assert signal.welch(np.zeros(0))[1].shape == (0,)


@each_case
@pytest.mark.parametrize("mode", ["psd", "complex", "magnitude"])
def test_spectrogram(shape: Any, dtype: str, options: dict[str, Any], mode: str) -> None:
    compare("spectrogram", noise(shape, dtype), mode=mode, **options)


@pytest.mark.parametrize("mode", ["angle", "phase"])
def test_spectrogram_of_angles(mode: str) -> None:
    # A real signal's end bins lie on the cut at pi, and so have either sign.
    compare("spectrogram", noise((2, 100), "c16"), mode=mode, nperseg=20, return_onesided=False)


@each_case
@pytest.mark.parametrize(
    ("boundary", "padded"), [("zeros", True), ("even", False), ("odd", True), ("constant", True), (None, False)]
)
def test_stft(shape: Any, dtype: str, options: dict[str, Any], boundary: Any, padded: bool) -> None:
    compare("stft", noise(shape, dtype), boundary=boundary, padded=padded, **options)


@pytest.mark.parametrize(
    ("shape", "dtype", "options"),
    [
        ((9, 12), "c8", {}),
        ((9, 12), "c16", {"nperseg": 17, "noverlap": 13, "fs": 3, "scaling": "psd"}),
        (
            (7, 2, 17),
            "c16",
            {"time_axis": 0, "freq_axis": 2, "nperseg": 20, "nfft": 32, "window": "hamming", "boundary": False},
        ),
        ((8, 3, 5), "c8", {"time_axis": 2, "freq_axis": 0, "input_onesided": False}),
    ],
)
def test_istft(shape: Any, dtype: str, options: dict[str, Any]) -> None:
    spectra = noise(shape, dtype)
    assert_close(signal.istft(spectra, **options)[1], scipy.signal.istft(wide(spectra), **options)[1], dtype)


def test_istft_undoes_stft() -> None:
    x = noise((2, 500), "f4")
    times, back = signal.istft(signal.stft(x, 10, nperseg=64)[2], 10)
    assert_close(back[:, :500], wide(x), "f4")
    assert_close(times, np.arange(512) / 10)


@pytest.mark.parametrize(
    ("shape", "length", "axis", "dtype"),
    [(1, None, 0, "f8"), (2, None, 0, "f4"), ((3, 101), None, -1, "i2"), ((64, 2), 80, 0, "f8"), (50, 21, 0, "f4")],
)
def test_hilbert(shape: Any, length: Any, axis: int, dtype: str) -> None:
    x = noise(shape, dtype)
    assert_close(signal.hilbert(x, length, axis), scipy.signal.hilbert(wide(x), length, axis), dtype)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"noverlap": 256}, "noverlap"),
        ({"nfft": 100}, "nfft"),
        ({"nperseg": 0}, "nperseg"),
        ({"window": np.ones(400)}, "window has 400"),
        ({"window": np.ones(8), "nperseg": 9}, "nperseg"),
        ({"detrend": lambda segment: segment}, "detrend"),
        ({"average": "mode"}, "average"),
        ({"fs": -1}, "fs"),
    ],
)
def test_refusals(options: dict[str, Any], words: str) -> None:
    with pytest.raises(graft.Error, match=words):
        signal.welch(np.ones(300), **options)


def test_hilbert_refuses_complex_values() -> None:
    with pytest.raises(graft.Error, match="must be real"):
        signal.hilbert(np.ones(4, "c8"))
