"""NumPy's discrete Fourier transforms, of any length. As in NumPy, integers are transformed in double precision."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Optional

import numpy as np

from . import _raw
from ._arrays import Array, asarray, chosen_context, routine
from ._errors import ArgumentError
from ._generated import fft as _plain
from ._generated.fft import *
from ._marshal import f64, i64
from ._types import Shape, as_shape, result_types

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._arrays import Operand
    from ._contexts import Context

__all__ = [
    "dct", "dctn", "fft", "fft2", "fftfreq", "fftn", "fftshift", "hfft", "idct", "idctn", "ifft", "ifft2", "ifftn",
    "ifftshift", "ihfft", "irfft", "irfft2", "irfftn", "next_fast_len", "rfft", "rfft2", "rfftfreq", "rfftn",
]  # fmt: skip
__all__ += _plain.__all__

Sizes = Optional[Sequence[int]]


def _transform(
    function: Callable[..., int], a: Operand, s: Any, axes: Shape | None, norm: str | None, out: Array | None
) -> Array:
    array = asarray(a)
    array = array.astype(result_types("fft", (array.dtype,))[1], copy=False)
    lengths = () if s is None else as_shape(s, "the length")
    if lengths == (-1,) and np.ndim(s) == 0:
        raise ArgumentError("n is -1, but must be 1 or more, or None")
    axes = as_shape(range(-(len(lengths) or array.ndim), 0) if axes is None else axes, "axes")
    if array.ndim and not axes:
        raise ArgumentError("axes is empty, but must name at least one axis")
    return routine(function, array, axes, lengths, norm or "backward", out=out)


def fft(a: Operand, n: int | None = None, axis: int = -1, norm: str | None = None, out: Array | None = None) -> Array:
    """The transform along one axis, which is first cut or padded with zeros to `n` values."""
    return _transform(_raw.fft, a, n, axis, norm, out)


def fft2(
    a: Operand, s: Sizes = None, axes: Sizes = (-2, -1), norm: str | None = None, out: Array | None = None
) -> Array:
    """The transform over two axes."""
    return _transform(_raw.fft, a, s, axes, norm, out)


def fftn(a: Operand, s: Sizes = None, axes: Sizes = None, norm: str | None = None, out: Array | None = None) -> Array:
    """The transform over some axes, or all, which are first cut or padded with zeros to the sizes `s`."""
    return _transform(_raw.fft, a, s, axes, norm, out)


def ifft(a: Operand, n: int | None = None, axis: int = -1, norm: str | None = None, out: Array | None = None) -> Array:
    """The inverse of `fft`."""
    return _transform(_raw.ifft, a, n, axis, norm, out)


def ifft2(
    a: Operand, s: Sizes = None, axes: Sizes = (-2, -1), norm: str | None = None, out: Array | None = None
) -> Array:
    """The inverse of `fft2`."""
    return _transform(_raw.ifft, a, s, axes, norm, out)


def ifftn(a: Operand, s: Sizes = None, axes: Sizes = None, norm: str | None = None, out: Array | None = None) -> Array:
    """The inverse of `fftn`."""
    return _transform(_raw.ifft, a, s, axes, norm, out)


def rfft(a: Operand, n: int | None = None, axis: int = -1, norm: str | None = None, out: Array | None = None) -> Array:
    """The first n // 2 + 1 frequencies of the transform of real values."""
    return _transform(_raw.rfft, a, n, axis, norm, out)


def rfft2(
    a: Operand, s: Sizes = None, axes: Sizes = (-2, -1), norm: str | None = None, out: Array | None = None
) -> Array:
    """The transform of real values over two axes, of which the last is halved."""
    return _transform(_raw.rfft, a, s, axes, norm, out)


def rfftn(a: Operand, s: Sizes = None, axes: Sizes = None, norm: str | None = None, out: Array | None = None) -> Array:
    """The transform of real values over some axes, or all, of which the last is halved."""
    return _transform(_raw.rfft, a, s, axes, norm, out)


def irfft(a: Operand, n: int | None = None, axis: int = -1, norm: str | None = None, out: Array | None = None) -> Array:
    """The inverse of `rfft`. An odd length `n` must be given."""
    return _transform(_raw.irfft, a, n, axis, norm, out)


def irfft2(
    a: Operand, s: Sizes = None, axes: Sizes = (-2, -1), norm: str | None = None, out: Array | None = None
) -> Array:
    """The inverse of `rfft2`."""
    return _transform(_raw.irfft, a, s, axes, norm, out)


def irfftn(a: Operand, s: Sizes = None, axes: Sizes = None, norm: str | None = None, out: Array | None = None) -> Array:
    """The inverse of `rfftn`."""
    return _transform(_raw.irfft, a, s, axes, norm, out)


def hfft(a: Operand, n: int | None = None, axis: int = -1, norm: str | None = None, out: Array | None = None) -> Array:
    """The real transform of a signal with Hermitian symmetry, from its first half. An odd length `n` must be given."""
    return _transform(_raw.hfft, a, n, axis, norm, out)


def ihfft(a: Operand, n: int | None = None, axis: int = -1, norm: str | None = None, out: Array | None = None) -> Array:
    """The inverse of `hfft`."""
    return _transform(_raw.ihfft, a, n, axis, norm, out)


def _of_kind(function: Callable[..., int], kind: int) -> Callable[..., int]:
    return lambda array, *arguments: function(array, kind, *arguments)


def dct(
    x: Operand,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """SciPy's cosine transform of type 1 to 4, along one axis."""
    return _transform(_of_kind(_raw.dct, type), x, n, axis, norm, out)


def idct(
    x: Operand,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """The inverse of `dct` of the same type."""
    return _transform(_of_kind(_raw.idct, type), x, n, axis, norm, out)


def dctn(
    x: Operand,
    type: int = 2,
    s: Sizes = None,
    axes: Shape | None = None,
    norm: str | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """The cosine transform over some axes, or all."""
    return _transform(_of_kind(_raw.dct, type), x, s, axes, norm, out)


def idctn(
    x: Operand,
    type: int = 2,
    s: Sizes = None,
    axes: Shape | None = None,
    norm: str | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """The inverse of `dctn`."""
    return _transform(_of_kind(_raw.idct, type), x, s, axes, norm, out)


def _shift(function: Callable[..., int], x: Operand, axes: Shape | None, out: Array | None) -> Array:
    if axes is not None and not as_shape(axes, "axes"):
        return routine(_raw.roll, asarray(x), (), (), out=out)
    return routine(function, asarray(x), () if axes is None else as_shape(axes, "axes"), out=out)


def fftshift(x: Operand, axes: Shape | None = None, *, out: Array | None = None) -> Array:
    """Moves the zero frequency to the centre of some axes, or all."""
    return _shift(_raw.fft_shift, x, axes, out)


def ifftshift(x: Operand, axes: Shape | None = None, *, out: Array | None = None) -> Array:
    """The inverse of `fftshift`."""
    return _shift(_raw.ifft_shift, x, axes, out)


def _frequencies(
    function: Callable[[int, float], Any], n: int, d: float, dtype: DTypeLike | None, context: Context | None
) -> Array:
    n, d = i64(n, "n"), f64(d, "d")
    if not 1 <= n <= 2**30 or d == 0:
        raise ArgumentError(f"n is {n} and d is {d}, but n must be from 1 to 2^30, and d must not be 0")
    return asarray(function(n, d), dtype, context=context)


def fftfreq(
    n: int,
    d: float = 1.0,
    *,
    dtype: DTypeLike | None = None,
    context: Context | None = None,
    device: Context | None = None,
) -> Array:
    """The frequency of each result of `fft`, for samples that are `d` apart."""
    return _frequencies(np.fft.fftfreq, n, d, dtype, chosen_context(context, device))


def rfftfreq(
    n: int,
    d: float = 1.0,
    *,
    dtype: DTypeLike | None = None,
    context: Context | None = None,
    device: Context | None = None,
) -> Array:
    """The frequency of each result of `rfft`, for samples that are `d` apart."""
    return _frequencies(np.fft.rfftfreq, n, d, dtype, chosen_context(context, device))


def next_fast_len(target: int) -> int:
    """The least length from `target` up that has no prime factor above 7."""
    return _raw.fft_fast_length(target)
