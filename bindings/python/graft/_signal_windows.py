"""Window functions, and SciPy's ways to name them."""

from __future__ import annotations

import numbers
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from . import _raw
from ._arrays import Array, context_of, routine
from ._errors import ArgumentError
from ._types import type_code

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._contexts import Context

__all__ = ["get_window", "window"]

Meaning = TypeVar("Meaning")

_SCIPY_NAMES = {
    "bartlett": "bart brt",
    "bartlett_hann": "barthann brthan bth",
    "blackman": "black blk",
    "blackman_harris": "blackmanharris blackharr bkh",
    "bohman": "bman bmn",
    "boxcar": "box ones rect rectangular",
    "cosine": "halfcosine",
    "exponential": "poisson",
    "flat_top": "flattop flat flt",
    "gaussian": "gauss gss",
    "hamming": "hamm ham",
    "hann": "han",
    "kaiser": "ksr",
    "lanczos": "sinc",
    "nuttall": "nutl nut",
    "parzen": "parz par",
    "triangle": "triang tri",
    "tukey": "tuk",
}
_KINDS = {name: kind for kind, names in _SCIPY_NAMES.items() for name in names.split()}
_PARAMETERS = {
    "tukey": "the share that tapers",
    "kaiser": "beta",
    "gaussian": "the standard deviation",
    "exponential": "the decay constant",
    "general_hamming": "the constant term",
}
_DEFAULTS = {"tukey": 0.5, "exponential": 1.0}


def option(value: object, name: str, choices: Mapping[Any, Meaning]) -> Meaning:
    """What one of SciPy's options means here."""
    key = value.lower() if isinstance(value, str) else value
    if not isinstance(key, (str, int, np.bool_, type(None))) or key not in choices:
        raise ArgumentError(f"{name} is {value!r}, but must be one of {', '.join(map(repr, choices))}")
    return choices[key]


def names_window(description: object) -> bool:
    """As opposed to holding its values."""
    is_tuple = isinstance(description, tuple) and len(description) > 0 and isinstance(description[0], str)
    return is_tuple or isinstance(description, (str, numbers.Real))


def parse_window(description: Any, periodic: bool = False) -> tuple[str, float, bool]:
    """The function, its parameter and whether it is periodic, from a name, a tuple or Kaiser's beta."""
    if not names_window(description):
        raise ArgumentError(f"window is {description!r}, but must be a name, a (name, parameter) pair or Kaiser's beta")
    if not isinstance(description, (str, tuple)):
        return "kaiser", description, periodic
    name, *parameters = (description,) if isinstance(description, str) else description
    stem, _, suffix = name.lower().replace(" ", "_").rpartition("_")
    if suffix in ("periodic", "symmetric"):
        name, periodic = stem, suffix == "periodic"
    name = name.lower().replace(" ", "_")
    kind = _KINDS.get(name, name)
    if kind == "exponential" and parameters and parameters.pop(0) is not None:
        raise ArgumentError("an exponential window's center is not supported: write ('exponential', None, tau)")
    if kind not in _SCIPY_NAMES and kind not in _PARAMETERS:
        raise ArgumentError(
            f"window is {name!r}, but must be one of {', '.join(sorted({*_SCIPY_NAMES, *_PARAMETERS}))}"
        )
    if len(parameters) > (kind in _PARAMETERS):
        raise ArgumentError(f"window is {description!r}, which is too many parameters for a {kind} window")
    return kind, _parameter(kind, parameters[0] if parameters else _DEFAULTS.get(kind)), periodic


def _parameter(kind: str, parameter: float | None) -> float:
    if parameter is None and kind in _PARAMETERS:
        raise ArgumentError(f"a {kind} window needs a parameter: {_PARAMETERS[kind]}")
    return parameter or 0.0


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

    The names are boxcar, hann, hamming, blackman, blackman_harris, nuttall, flat_top, bartlett, bartlett_hann,
    triangle, parzen, bohman, cosine and lanczos, and with a parameter tukey, kaiser, gaussian, exponential and
    general_hamming.
    """
    kind = _KINDS.get(str(name).lower(), str(name).lower())
    amount = _parameter(kind, parameter)
    return routine(_raw.window, context_of(context), kind, length, amount, periodic, type_code(dtype))


def get_window(
    window: Any, Nx: int, fftbins: bool = True, *, dtype: DTypeLike = np.float64, context: Context | None = None
) -> Array:
    """A window of `Nx` values from a name, a (name, parameter) pair or Kaiser's beta: periodic if `fftbins`."""
    kind, parameter, periodic = parse_window(window, fftbins)
    return routine(_raw.window, context_of(context), kind, Nx, parameter, periodic, type_code(dtype))
