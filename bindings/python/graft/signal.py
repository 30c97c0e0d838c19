"""Filters, their design, spectra, peaks and triggers, under the names of scipy.signal where it has them.

Results keep the data's precision: float32 for float32 and types of up to 16 bits, whatever the coefficients' type.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from . import _raw, _signal_design, _signal_events, _signal_filters, _signal_spectra, _signal_windows
from ._arrays import Array, asarray, context_of, routine
from ._generated import signal as _plain
from ._generated.signal import *
from ._signal_design import *
from ._signal_events import *
from ._signal_filters import *
from ._signal_spectra import *
from ._signal_windows import *

if TYPE_CHECKING:
    from ._arrays import Operand

__all__ = ["convolve", "correlate"]
__all__ += _plain.__all__
__all__ += _signal_design.__all__
__all__ += _signal_events.__all__
__all__ += _signal_filters.__all__
__all__ += _signal_spectra.__all__
__all__ += _signal_windows.__all__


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
