"""Filter design and windows against SciPy."""

from typing import Any

import numpy as np
import pytest
import scipy.signal

import graft
from graft import signal

BANDS = [("low", 0.13), ("HIGH", 0.62), ("lowpass", 1e-4), ("band", (0.02, 0.7)), ("bandpass", (0.3, 0.31))]
BANDS += [("stop", (0.1, 0.23)), ("bandstop", (0.05, 0.8))]


def assert_parts(ours: Any, theirs: Any, note: object) -> None:
    for mine, expected in zip(ours, theirs, strict=True):
        assert np.shape(mine) == np.shape(expected), note
        np.testing.assert_allclose(
            mine, expected, rtol=1e-9, atol=1e-12 * np.abs(expected).max(initial=0), err_msg=str(note)
        )


@pytest.mark.parametrize("output", ["ba", "zpk", "sos"])
@pytest.mark.parametrize(("name", "ripple"), [("butter", ()), ("cheby1", (0.5,))])
def test_recursive_filters(name: str, ripple: tuple[float, ...], output: str) -> None:
    for order in (1, 2, 3, 4, 7, 10):
        for band, cutoffs in BANDS:
            cases: list[dict[str, Any]] = [{}, {"fs": 3.0}] + [{"analog": True}] * (output != "sos")
            for options in cases:
                ours, theirs = (
                    getattr(module, name)(order, *ripple, cutoffs, band, output=output, **options)
                    for module in (signal, scipy.signal)
                )
                assert_parts(ours, theirs, (order, band, cutoffs, options))


def test_notches_and_resting_states() -> None:
    assert_parts(signal.iirnotch(50, 30, 1000), scipy.signal.iirnotch(50, 30, 1000), "notch")
    for band, cutoffs in BANDS[:2] + BANDS[3:]:
        sos = scipy.signal.butter(5, cutoffs, band, output="sos")
        np.testing.assert_allclose(signal.sosfilt_zi(sos), scipy.signal.sosfilt_zi(sos), rtol=1e-9, atol=1e-13)
    b, a = [1, 2, 3, 4], [2, -1, 0.3]
    np.testing.assert_allclose(signal.lfilter_zi(b, a), scipy.signal.lfilter_zi(b, a), rtol=1e-12)


@pytest.mark.parametrize(
    ("taps", "cutoff", "options"),
    [
        (1, 0.5, {}),
        (32, 0.2, {"window": ("kaiser", 7)}),
        (31, 100, {"fs": 1000, "pass_zero": "highpass"}),
        (40, [0.1, 0.3], {"pass_zero": False, "scale": False}),
        (41, [0.1, 0.3, 0.5, 0.9], {"window": "blackmanharris"}),
        (41, [0.1, 0.3, 0.5], {"pass_zero": False, "width": 0.1}),
        (101, 0.3, {"width": 0.1}),
    ],
)
def test_firwin(taps: int, cutoff: Any, options: dict[str, Any]) -> None:
    np.testing.assert_allclose(
        signal.firwin(taps, cutoff, **options), scipy.signal.firwin(taps, cutoff, **options), atol=1e-14
    )


def test_get_window() -> None:
    names: list[Any] = [
        "hann",
        "rect",
        "flattop",
        "triang",
        "parzen",
        "bohman",
        "barthann",
        "cosine",
        "lanczos",
        "tukey",
    ]
    names += ["hamming_symmetric", 4.0, ("gauss", 2), ("exponential", None, 3), ("general_hamming", 0.6)]
    for name in names:
        for size in (1, 2, 9, 16):
            for periodic in (True, False):
                expected = scipy.signal.get_window(name, size, periodic)
                np.testing.assert_allclose(
                    signal.get_window(name, size, periodic).numpy(), expected, atol=1e-14, err_msg=str(name)
                )


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: signal.butter(4, 1.0), "half the rate"),
        (lambda: signal.butter(4, [0.3, 0.2], "band"), "must rise"),
        (lambda: signal.butter(4, [0.2, 0.3]), "needs 1"),
        (lambda: signal.butter(65, 0.2), "order"),
        (lambda: signal.butter(64, 1e-9), "range of f64"),
        (lambda: signal.butter(4, 0.2, fs=0), "fs"),
        (lambda: signal.butter(4, 0.2, "notch"), "btype"),
        (lambda: signal.butter(4, 0.2, analog=True, output="sos"), "not supported"),
        (lambda: signal.firwin(10, 0.2, pass_zero=False), "odd"),
        (lambda: signal.firwin(11, 0.2, pass_zero="bandpass"), "pass_zero"),
        (lambda: signal.firwin(2**40, 0.2), "taps"),
        (lambda: signal.iirnotch(1.5, 10), "half the rate"),
        (lambda: signal.get_window(("chebwin", 80), 8), "chebwin"),
        (lambda: signal.get_window("kaiser", 8), "beta"),
        (lambda: signal.get_window(("hann", 1), 8), "too many"),
        (lambda: signal.sosfilt_zi([1, 0, 0, 1, -1, 0]), "pole at 1"),
    ],
)
def test_refusals(call: Any, words: str) -> None:
    with pytest.raises(graft.Error, match=words):
        call()
