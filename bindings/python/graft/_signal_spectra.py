"""Spectra of overlapping segments, and the analytic signal."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw
from ._arrays import Array, asarray, empty, routine
from ._errors import ArgumentError, ShapeError
from ._formulas import eval as evaluate
from ._marshal import warn_caller
from ._rearrange import pad
from ._signal_design import checked_rate
from ._signal_filters import EXTENSIONS, TRENDS, count_or_default, floating, on_one_context
from ._signal_windows import get_window, names_window, option
from ._types import checked_axis

if TYPE_CHECKING:
    from ._arrays import Operand
    from ._contexts import Context

__all__ = ["coherence", "csd", "hilbert", "istft", "spectrogram", "stft", "welch"]

_USUAL_SEGMENT = 256
_SEGMENT_TRENDS = dict[object, str]([*TRENDS.items(), (False, "none"), (None, "none")])
_BOUNDARIES = {**EXTENSIONS, "zeros": "zeros"}
_STFT_SCALINGS = {"spectrum": "spectrum", "psd": "density"}


class _Cut:
    """A window on the device, and how its segments overlap and are padded."""

    def __init__(
        self,
        context: Context,
        size: int | None,
        window: Any,
        nperseg: int | None,
        noverlap: int | None,
        nfft: int | None,
        overlap_share: int = 2,
    ) -> None:
        length = count_or_default(None if nperseg is None else int(nperseg), "nperseg", 1)
        if names_window(window):
            length = _USUAL_SEGMENT if nperseg is None else length
            if size is not None and length > size:
                warn_caller(f"nperseg is {length}, but the signal has only {size} samples, which are one segment")
                length = size
            self.window = get_window(window, length, context=context)
        else:
            self.window = asarray(window, context=context)
            if self.window.ndim != 1 or length not in (-1, self.window.size):
                raise ShapeError(f"window has shape {self.window.shape}, but needs one axis of nperseg values")
        self.length = self.window.size
        self.overlap = self.length // overlap_share if noverlap is None else int(noverlap)
        self.fft_length = self.length if nfft is None else int(nfft)
        if not 0 <= self.overlap < self.length:
            raise ArgumentError(
                f"noverlap is {self.overlap}, but must be from 0 to below nperseg, which is {self.length}"
            )
        if self.fft_length < self.length:
            raise ArgumentError(f"nfft is {self.fft_length}, but must be at least nperseg, which is {self.length}")

    def frequencies(self, rate: float, one_sided: bool, *signals: Array) -> Array:
        is_half = one_sided and all(signal.dtype.kind != "c" for signal in signals)
        of = np.fft.rfftfreq if is_half else np.fft.fftfreq
        return asarray(of(self.fft_length, 1 / rate), context=self.window.context)

    def times(self, spectra: Array, first: float, rate: float) -> Array:
        return _times(spectra.context, spectra.shape[-1], first, self.length - self.overlap, rate)


def _times(context: Context, count: int, first: float, step: int, rate: float) -> Array:
    times = empty(count, np.float64, context=context)
    evaluate("out[i] = (first + i * step) / rate", first=first, step=step, rate=rate, out=times)
    return times


def _size(signal: Array, axis: int) -> int:
    return signal.shape[checked_axis(axis, signal.ndim)]


def _no_spectrum(signal: Array) -> tuple[Array, Array]:
    nothing = empty(signal.shape, floating(signal.dtype), context=signal.context)
    return empty(0, context=signal.context), nothing


def welch(
    x: Operand,
    fs: float = 1.0,
    window: Any = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: str | bool = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    average: str = "mean",
) -> tuple[Array, Array]:
    """The frequencies, and the power spectrum by Welch's method: the average over segments, by default of 256."""
    signal, rate, trend = asarray(x), checked_rate(fs), option(detrend, "detrend", _SEGMENT_TRENDS)
    if _size(signal, axis) == 0:
        return _no_spectrum(signal)
    cut = _Cut(signal.context, _size(signal, axis), window, nperseg, noverlap, nfft)
    options = rate, axis, cut.overlap, cut.fft_length, trend, scaling, return_onesided, average
    power = routine(_raw.signal_welch, signal, cut.window, *options)
    return cut.frequencies(rate, return_onesided, signal), power


def _moved(array: Array, source: int, destination: int) -> Array:
    order = list(range(array.ndim))
    order.insert(checked_axis(destination, array.ndim), order.pop(checked_axis(source, array.ndim)))
    return array.transpose(order)


def _paired(x: Operand, y: Operand, axis: int) -> list[Array]:
    """With one rank, and with time last. The shorter is padded with zeros."""
    pair = [_moved(signal, axis, -1) for signal in on_one_context(x, y)]
    rank, size = max(signal.ndim for signal in pair), max(signal.shape[-1] for signal in pair)
    pair = [signal[(None,) * (rank - signal.ndim)] for signal in pair]
    earlier = [(0, 0)] * (rank - 1)
    return [each if each.shape[-1] == size else pad(each, [*earlier, (0, size - each.shape[-1])]) for each in pair]


def csd(
    x: Operand,
    y: Operand,
    fs: float = 1.0,
    window: Any = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: str | bool = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    average: str = "mean",
) -> tuple[Array, Array]:
    """The frequencies, and the cross spectrum conj(X) Y, averaged as by `welch`."""
    (first, second), rate, trend = _paired(x, y, axis), checked_rate(fs), option(detrend, "detrend", _SEGMENT_TRENDS)
    if first.shape[-1] == 0:
        return _no_spectrum(_moved(first, -1, axis))
    cut = _Cut(first.context, first.shape[-1], window, nperseg, noverlap, nfft)
    options = rate, -1, cut.overlap, cut.fft_length, trend, scaling, return_onesided, average
    cross = routine(_raw.signal_csd, first, second, cut.window, *options)
    return cut.frequencies(rate, return_onesided, first, second), _moved(cross, -1, axis)


def coherence(
    x: Operand,
    y: Operand,
    fs: float = 1.0,
    window: Any = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: str | bool = "constant",
    axis: int = -1,
) -> tuple[Array, Array]:
    """The frequencies, and the magnitude-squared coherence |Pxy|^2 / (Pxx Pyy)."""
    (first, second), rate, trend = _paired(x, y, axis), checked_rate(fs), option(detrend, "detrend", _SEGMENT_TRENDS)
    if first.shape[-1] == 0:
        return _no_spectrum(_moved(first, -1, axis))
    cut = _Cut(first.context, first.shape[-1], window, nperseg, noverlap, nfft)
    shares = routine(_raw.signal_coherence, first, second, cut.window, -1, cut.overlap, cut.fft_length, trend)
    return cut.frequencies(rate, True, first, second), _moved(shares, -1, axis)


def spectrogram(
    x: Operand,
    fs: float = 1.0,
    window: Any = ("tukey", 0.25),
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: str | bool = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    mode: str = "psd",
) -> tuple[Array, Array, Array]:
    """The frequencies, the segments' times, and their spectra, with time as a new last axis.

    `mode` is psd, complex, magnitude, angle or phase. Segments overlap by an eighth unless `noverlap` says.
    """
    signal, rate, trend = asarray(x), checked_rate(fs), option(detrend, "detrend", _SEGMENT_TRENDS)
    if _size(signal, axis) == 0:
        return (empty(0, context=signal.context), *_no_spectrum(signal))
    cut = _Cut(signal.context, _size(signal, axis), window, nperseg, noverlap, nfft, 8)
    options = rate, axis, cut.overlap, cut.fft_length, trend, scaling, return_onesided, mode
    spectra = routine(_raw.signal_spectrogram, signal, cut.window, *options)
    return cut.frequencies(rate, return_onesided, signal), cut.times(spectra, cut.length / 2, rate), spectra


def stft(
    x: Operand,
    fs: float = 1.0,
    window: Any = "hann",
    nperseg: int | None = 256,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: str | bool = False,
    return_onesided: bool = True,
    boundary: str | None = "zeros",
    padded: bool = True,
    axis: int = -1,
    scaling: str = "spectrum",
) -> tuple[Array, Array, Array]:
    """The frequencies, the segments' times, and the short-time Fourier transform, with time as a new last axis."""
    signal, rate, trend = asarray(x), checked_rate(fs), option(detrend, "detrend", _SEGMENT_TRENDS)
    extension, scaling = option(boundary, "boundary", _BOUNDARIES), option(scaling, "scaling", _STFT_SCALINGS)
    if _size(signal, axis) == 0:
        return (empty(0, context=signal.context), *_no_spectrum(signal))
    cut = _Cut(signal.context, _size(signal, axis), window, nperseg, noverlap, nfft)
    options = rate, axis, cut.overlap, cut.fft_length, trend, scaling, return_onesided, extension, padded
    spectra = routine(_raw.signal_stft, signal, cut.window, *options)
    first = cut.length / 2 if boundary is None else 0.0
    return cut.frequencies(rate, return_onesided, signal), cut.times(spectra, first, rate), spectra


def istft(
    Zxx: Operand,
    fs: float = 1.0,
    window: Any = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    input_onesided: bool = True,
    boundary: bool = True,
    time_axis: int = -1,
    freq_axis: int = -2,
    scaling: str = "spectrum",
) -> tuple[Array, Array]:
    """The times, and the signal whose `stft` is nearest to `Zxx`."""
    spectra, rate, scaling = asarray(Zxx), checked_rate(fs), option(scaling, "scaling", _STFT_SCALINGS)
    if spectra.ndim < 2:
        raise ShapeError(f"Zxx has shape {spectra.shape}, but needs an axis of frequency and one of time")
    bins = _size(spectra, freq_axis)
    implied = 2 * (bins - 1) if input_onesided else bins
    if nfft is None:
        nfft = nperseg if input_onesided and nperseg == implied + 1 else implied
    cut = _Cut(spectra.context, None, window, implied if nperseg is None else nperseg, noverlap, nfft)
    options = rate, freq_axis, time_axis, cut.overlap, cut.fft_length, scaling, input_onesided, boundary
    signal = routine(_raw.signal_istft, spectra, cut.window, *options)
    along, dropped = checked_axis(time_axis, spectra.ndim), checked_axis(freq_axis, spectra.ndim)
    return _times(signal.context, signal.shape[along - (along > dropped)], 0.0, 1, rate), signal


def hilbert(x: Operand, N: int | None = None, axis: int = -1, *, out: Array | None = None) -> Array:
    """The analytic signal of real data, whose `abs` is the envelope. `N` cuts the axis, or pads it with zeros."""
    return routine(_raw.signal_hilbert, asarray(x), axis, count_or_default(N, "N", 1), out=out)
