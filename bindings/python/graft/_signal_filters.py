"""Filters along one axis, and changes of rate."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw, _reductions, _sorts
from ._arrays import Array, asarray, context_of, convert, empty, routine
from ._errors import ArgumentError, DTypeError, ShapeError
from ._marshal import i64
from ._signal_design import coefficients, design_window, sections
from ._signal_windows import names_window, option
from ._types import as_shape, checked_axis

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._arrays import Operand
    from ._types import Shape

__all__ = [
    "decimate",
    "detrend",
    "fftconvolve",
    "lfilter",
    "medfilt",
    "resample_block",
    "resample_poly",
    "savgol_filter",
    "sosfilt",
    "sosfiltfilt",
]

EXTENSIONS = {None: "none", "odd": "odd", "even": "even", "constant": "constant"}
TRENDS = {"constant": "constant", "c": "constant", "linear": "linear", "l": "linear"}
_BORDERS = {"constant": "constant", "edge": "nearest", "wrap": "wrap", "symmetric": "reflect", "reflect": "mirror"}
_LEVELS: dict[str, Any] = {
    "mean": _reductions.mean,
    "median": _sorts.median,
    "minimum": _reductions.min,
    "maximum": _reductions.max,
}
_SAVGOL_MODES = {"interp": "constant", "mirror": "mirror", "constant": "constant", "nearest": "nearest", "wrap": "wrap"}


def on_one_context(*values: Operand) -> list[Array]:
    context = context_of(*(value for value in values if isinstance(value, Array)))
    return [value if isinstance(value, Array) else asarray(value, context=context) for value in values]


def floating(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The type in which such data is filtered."""
    return np.result_type(dtype, np.float32)


def _with_state(x: Operand, zi: Operand) -> tuple[Array, Array, np.dtype[Any]]:
    """Both on the device, and the type of the next state, which is no less precise than either."""
    signal, state = on_one_context(x, zi)
    if state.dtype.kind == "c" and signal.dtype.kind != "c":
        signal = convert(signal, np.result_type(signal.dtype, np.complex64))
    return signal, state, np.result_type(floating(signal.dtype), state.dtype)


def sosfilt(sos: ArrayLike, x: Operand, axis: int = -1, zi: Operand | None = None, *, out: Array | None = None) -> Any:
    """Filters along an axis with second-order sections. With a state `zi` it gives (y, the next block's `zi`).

    `zi` has the shape (sections, x's shape with 2 on the axis). Keep it in float64, whatever the data's type.
    """
    if zi is None:
        return routine(_raw.signal_sosfilt, asarray(x), sections(sos), axis, None, out=out)
    signal, before, dtype = _with_state(x, zi)
    state = convert(before, dtype)
    return routine(_raw.signal_sosfilt, signal, sections(sos), axis, state, out=out), state


def lfilter(
    b: ArrayLike, a: ArrayLike, x: Operand, axis: int = -1, zi: Operand | None = None, *, out: Array | None = None
) -> Any:
    """Filters along an axis by a[0] y[t] + a[1] y[t-1] + ... = b[0] x[t] + b[1] x[t-1] + ...

    With a state `zi`, of x's shape with max(len(a), len(b)) - 1 on the axis, it gives (y, the next block's `zi`).
    """
    numerator, denominator = coefficients(b, "b"), coefficients(a, "a")
    if zi is None:
        return routine(_raw.signal_lfilter, asarray(x), numerator, denominator, axis, None, out=out)
    signal, before, dtype = _with_state(x, zi)
    axis, shape = checked_axis(axis, signal.ndim), list(signal.shape)
    shape[axis] = max(len(numerator), len(denominator), 1) - 1
    fits = before.ndim == len(shape) and all(size in (1, wanted) for size, wanted in zip(before.shape, shape))
    if not fits or before.shape[axis] != shape[axis]:
        raise ShapeError(f"zi has shape {before.shape}, but must have {tuple(shape)} here")
    state = empty(shape, dtype, context=signal.context)
    _raw.copy(before, state)
    return routine(_raw.signal_lfilter, signal, numerator, denominator, axis, state, out=out), state


def count_or_default(value: int | None, name: str, least: int = 0) -> int:
    """The library's -1 for None, which the caller must not give itself."""
    if value is not None and i64(value, name) < least:
        raise ArgumentError(f"{name} is {value}, but must be {least} or more")
    return -1 if value is None else value


def sosfiltfilt(
    sos: ArrayLike, x: Operand, axis: int = -1, padtype: str | None = "odd", padlen: int | None = None
) -> Array:
    """Filters forwards and then backwards, which delays nothing. `padtype` is odd, even, constant or None."""
    extension, margin = option(padtype, "padtype", EXTENSIONS), count_or_default(padlen, "padlen")
    return routine(_raw.signal_sosfiltfilt, asarray(x), sections(sos), axis, extension, margin)


def _whole(value: Any, name: str) -> int:
    return i64(int(value) if isinstance(value, float) and value.is_integer() else value, name)


def resample_poly(
    x: Operand,
    up: int,
    down: int,
    axis: int = 0,
    window: Any = ("kaiser", 5.0),
    padtype: str = "constant",
    cval: float | None = None,
) -> Array:
    """Changes the rate by up / down, with a filter designed by a window or given as an array of taps.

    `padtype` says what lies past the ends: constant (`cval`), edge, wrap, symmetric, reflect, or the signal's mean,
    median, minimum or maximum.
    """
    signal, up, down = asarray(x), _whole(up, "up"), _whole(down, "down")
    outside = option(padtype, "padtype", {**_BORDERS, **_LEVELS})
    if cval is not None and outside != "constant":
        raise ArgumentError(f"cval is given, but has no effect with padtype={padtype!r}")
    if callable(outside):
        signal = asarray(signal, floating(signal.dtype))
        level: Array = outside(signal, axis=axis, keepdims=True)
        return resample_poly(signal - level, up, down, axis, window) + level
    is_named = names_window(window)
    taps = np.empty(0) if is_named else coefficients(window, "window")
    if not is_named and not taps.size:
        raise ArgumentError("window is empty, but needs one tap or more")
    kind, parameter = design_window(window if is_named else "boxcar")
    return routine(_raw.signal_resample_poly, signal, up, down, axis, taps, kind, parameter, outside, cval or 0.0)


def resample_block(
    taps: ArrayLike, x: Operand, up: int, down: int, history: Array, axis: int = -1, *, out: Array | None = None
) -> Array:
    """One block of scipy.signal.upfirdn over a stream. Blocks join to the last bit.

    `history` is updated in place. It starts as zeros of x's shape and type, with (len(taps) - 1) // up on the axis.
    Each block's length times `up` must be a multiple of `down`.
    """
    if not isinstance(history, Array):
        raise DTypeError("history must be a graft.Array, since it is updated in place")
    signal = x if isinstance(x, Array) else asarray(x, context=history.context)
    return routine(_raw.signal_resample_block, signal, history, coefficients(taps, "taps"), up, down, axis, out=out)


def decimate(
    x: Operand, q: int, n: int | None = None, ftype: str = "iir", axis: int = -1, zero_phase: bool = True
) -> Array:
    """Keeps every `q`-th sample after a low-pass filter of order `n`: Chebyshev's for "iir", or a windowed "fir"."""
    is_fir = option(ftype, "ftype", {"iir": False, "fir": True})
    return routine(_raw.signal_decimate, asarray(x), q, axis, is_fir, count_or_default(n, "n"), zero_phase)


def detrend(
    data: Operand, axis: int = -1, type: str = "linear", bp: ArrayLike = 0, overwrite_data: bool = False
) -> Array:
    """Subtracts the mean for "constant", or for "linear" the line that fits each piece between the places `bp`.

    `overwrite_data` only permits that; the data is never changed.
    """
    trend = option(type, "type", TRENDS)
    breaks = np.atleast_1d(bp).tolist() if trend == "linear" else []
    return routine(_raw.signal_detrend, asarray(data), axis, trend, breaks)


def savgol_filter(
    x: Operand,
    window_length: int,
    polyorder: int,
    deriv: int = 0,
    delta: float = 1.0,
    axis: int = -1,
    mode: str = "interp",
    cval: float = 0.0,
) -> Array:
    """Smooths or differentiates by local polynomials. `mode` is interp, mirror, constant, nearest or wrap."""
    border = option(mode, "mode", _SAVGOL_MODES)
    fits_ends = mode.lower() == "interp"
    return routine(
        _raw.signal_savgol_filter, asarray(x), window_length, polyorder, deriv, delta, axis, fits_ends, border, cval
    )


def medfilt(volume: Operand, kernel_size: Shape | None = None) -> Array:
    """The median of a box of odd sizes, by default 3 on every axis, with zeros outside the array."""
    array = asarray(volume)
    sizes = as_shape(3 if kernel_size is None else kernel_size, "kernel_size")
    if math.prod(sizes) % 2 == 0:
        raise ArgumentError(f"kernel_size is {kernel_size}, but each size must be odd")
    return routine(_raw.signal_medfilt, array if array.ndim else array.ravel(), sizes)


def fftconvolve(in1: Operand, in2: Operand, mode: str = "full", axes: Shape | None = None) -> Array:
    """Convolves two arrays of one rank over some axes, by FFT. The result has the larger array's precision."""
    along = () if axes is None else as_shape(axes, "axes")
    if axes is not None and not along:
        raise ArgumentError("axes is empty, but must name an axis, or be None for all")
    first, second = on_one_context(in1, in2)
    return routine(_raw.signal_fftconvolve, first, second, mode, along)
