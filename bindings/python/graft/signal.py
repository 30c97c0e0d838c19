"""Windows, and convolution and correlation along one axis."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from . import _raw
from ._arrays import Array, asarray, context_of, routine
from ._errors import ArgumentError
from ._generated import signal as _plain
from ._generated.signal import *
from ._types import type_code

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._arrays import Operand
    from ._contexts import Context

__all__ = ["convolve", "correlate", "window"]
__all__ += _plain.__all__

_SCIPY_NAMES = {"blackmanharris": "blackman_harris", "flattop": "flat_top"}
_PARAMETERS = {"tukey": "the share that tapers", "kaiser": "beta", "gaussian": "the standard deviation"}


def window(
    name: str,
    length: int,
    parameter: float | None = None,
    *,
    periodic: bool = True,
    dtype: DTypeLike = np.float64,
    context: Context | None = None,
) -> Array:
    """A window, as scipy.signal.get_window gives it: periodic for spectra, or else symmetric.

    The names are boxcar, hann, hamming, blackman, blackman_harris, nuttall, flat_top and bartlett, and with a
    parameter tukey, kaiser and gaussian.
    """
    name = str(name).lower()
    if parameter is None and name in _PARAMETERS:
        raise ArgumentError(f"a {name} window needs a parameter: {_PARAMETERS[name]}")
    kind = _SCIPY_NAMES.get(name, name)
    return routine(_raw.window, context_of(context), kind, length, parameter or 0.0, periodic, type_code(dtype))


def _slide(
    function: Callable[..., int], a: Operand, kernel: Operand, mode: str, axis: int, step: int, out: Array | None
) -> Array:
    context = context_of(*(value for value in (a, kernel) if isinstance(value, Array)))
    array, taps = (value if isinstance(value, Array) else asarray(value, context=context) for value in (a, kernel))
    return routine(function, array, taps, axis, mode, step, out=out)


def convolve(
    a: Operand, kernel: Operand, mode: str = "full", *, axis: int = -1, step: int = 1, out: Array | None = None
) -> Array:
    """Convolves each line along an axis with a 1-D kernel, and keeps every `step`-th result.

    The modes are SciPy's: full, same and valid. The result is floating, and the narrowest that holds both operands'
    types. It is float16 only if one of them is.
    """
    return _slide(_raw.convolve_1d, a, kernel, mode, axis, step, out)


def correlate(
    a: Operand, kernel: Operand, mode: str = "full", *, axis: int = -1, step: int = 1, out: Array | None = None
) -> Array:
    """The same as `convolve` with the kernel reversed and conjugated."""
    return _slide(_raw.correlate_1d, a, kernel, mode, axis, step, out)
