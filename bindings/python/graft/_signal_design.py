"""Filter design. Coefficients are NumPy arrays, since the filters take them from the host."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw
from ._arrays import Array
from ._contexts import Context
from ._errors import ArgumentError, DTypeError, ShapeError
from ._marshal import f64, i64
from ._signal_windows import option, parse_window

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

__all__ = ["butter", "cheby1", "firwin", "iirnotch", "lfilter_zi", "sosfilt_zi"]

_BAND_NAMES = {
    "lowpass": "low l lp",
    "highpass": "high h hp",
    "bandpass": "band pass bp",
    "bandstop": "bands stop bs",
}
_BANDS = {name: band for band, names in _BAND_NAMES.items() for name in (band, *names.split())}
_FORMS = {"ba": "polynomials", "zpk": "roots", "sos": "sections"}
_PASSES_ZERO = {True: True, False: False, "lowpass": True, "bandstop": True, "highpass": False, "bandpass": False}


def _designed(function: Callable[..., int], *arguments: object) -> NDArray[Any]:
    # A context of its own keeps a design from waiting for a GPU, and out of any recording.
    with Context("cpu") as context:
        return Array(function(context, *arguments, None), context).numpy()


def coefficients(values: ArrayLike, name: str, rank: int = 1) -> NDArray[np.float64]:
    host = np.array(values, ndmin=rank)
    if host.dtype.kind not in "biuf":
        raise DTypeError(f"{name} must hold real numbers")
    if host.ndim != rank:
        raise ShapeError(f"{name} has shape {host.shape}, but must have rank {rank}")
    return host.astype(np.float64, copy=False)


def sections(sos: ArrayLike) -> NDArray[np.float64]:
    host = coefficients(sos, "sos", 2)
    if host.shape[1] != 6:
        raise ShapeError(f"sos has shape {host.shape}, but must have 6 values for each section")
    return host


def checked_rate(fs: float | None, default: float = 2.0) -> float:
    rate = default if fs is None else f64(fs, "fs")
    if not 0 < rate < math.inf:
        raise ArgumentError(f"fs is {fs}, but must be finite and above 0")
    return rate


def _recursive(
    function: Callable[..., int],
    order: int,
    ripple: tuple[float, ...],
    Wn: ArrayLike,
    btype: str,
    analog: bool,
    output: str,
    fs: float | None,
) -> Any:
    if analog and fs is not None:
        raise ArgumentError("fs is given, but an analog filter has no rate")
    cutoffs, form = coefficients(Wn, "Wn"), option(output, "output", _FORMS)
    if analog and form == "sections":
        raise ArgumentError("output='sos' is not supported with analog=True")
    rate = 0 if analog else checked_rate(fs)
    table = _designed(function, order, *ripple, cutoffs, option(btype, "btype", _BANDS), rate, form)
    if form == "polynomials":
        return np.trim_zeros(table[0], "f"), table[1]
    if form == "roots":
        gain, poles, zeros = np.split(table, [1, 1 + order * len(cutoffs)])
        return zeros if zeros.imag.any() else zeros.real, poles, gain[0].real
    return table


def butter(
    N: int, Wn: ArrayLike, btype: str = "low", analog: bool = False, output: str = "ba", fs: float | None = None
) -> Any:
    """A Butterworth filter of order `N`, as (b, a), as (zeros, poles, gain) for "zpk", or best as "sos".

    `Wn` is the frequency at -3 dB, or a band's two: in the units of `fs`, or else as shares of half the rate.
    """
    return _recursive(_raw.signal_butter, N, (), Wn, btype, analog, output, fs)


def cheby1(
    N: int,
    rp: float,
    Wn: ArrayLike,
    btype: str = "low",
    analog: bool = False,
    output: str = "ba",
    fs: float | None = None,
) -> Any:
    """A Chebyshev filter of type I, with a ripple of `rp` dB up to `Wn`. The rest is as for `butter`."""
    return _recursive(_raw.signal_cheby1, N, (rp,), Wn, btype, analog, output, fs)


def iirnotch(w0: float, Q: float, fs: float = 2.0) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """(b, a) of a second-order notch at `w0`, which is `w0 / Q` wide at -3 dB."""
    b, a = _designed(_raw.signal_iirnotch, w0, Q, checked_rate(fs))
    return b, a


def _kaiser_beta(taps: int, width: float) -> float:
    """Kaiser's empirical rule, for a transition of that share of half the rate."""
    decibels = 2.285 * (taps - 1) * math.pi * width + 7.95
    excess = max(decibels - 21, 0)
    return float(0.1102 * (decibels - 8.7) if decibels > 50 else 0.5842 * excess**0.4 + 0.07886 * excess)


def firwin(
    numtaps: int,
    cutoff: ArrayLike,
    *,
    width: float | None = None,
    window: Any = "hamming",
    pass_zero: bool | str = True,
    scale: bool = True,
    fs: float | None = None,
) -> NDArray[np.float64]:
    """The taps of a linear-phase filter whose bands have the edges `cutoff`, by the window method.

    `width`, that of a transition, chooses a Kaiser window in place of `window`.
    """
    cutoffs, rate = coefficients(cutoff, "cutoff"), checked_rate(fs)
    passes = option(pass_zero, "pass_zero", _PASSES_ZERO)
    if isinstance(pass_zero, str) and pass_zero.lower().startswith("band") == (len(cutoffs) == 1):
        raise ArgumentError(f"cutoff has {len(cutoffs)} values, which does not suit pass_zero={pass_zero!r}")
    if width is not None:
        window = _kaiser_beta(i64(numtaps, "numtaps"), f64(width, "width") / (rate / 2))
    kind, parameter = design_window(window)
    return _designed(_raw.signal_firwin, numtaps, cutoffs, passes, rate, kind, parameter, scale)


def design_window(window: Any) -> tuple[str, float]:
    kind, parameter, periodic = parse_window(window)
    if periodic:
        raise ArgumentError(f"window is {window!r}, but a filter's must be symmetric")
    return kind, parameter


def sosfilt_zi(sos: ArrayLike) -> NDArray[np.float64]:
    """The `zi` with which `sosfilt` is at rest under an input of 1. Scale it by a signal's first value."""
    return _designed(_raw.signal_sosfilt_zi, sections(sos))


def lfilter_zi(b: ArrayLike, a: ArrayLike) -> NDArray[np.float64]:
    """The `zi` with which `lfilter` is at rest under an input of 1."""
    return _designed(_raw.signal_lfilter_zi, coefficients(b, "b"), coefficients(a, "a"))
