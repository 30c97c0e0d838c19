"""Colour and grey levels, which `graft.image` exports."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _raw
from ._arrays import Array, asarray, routine

if TYPE_CHECKING:
    from ._arrays import Operand

__all__ = ["convert_colour", "demosaic", "integral", "look_up", "otsu"]


def _colour(name: str) -> str:
    return "grey" if str(name).lower() == "gray" else name


def convert_colour(a: Operand, source: str, target: str, *, out: Array | None = None) -> Array:
    """Converts between "grey", "bgr", "bgra", "rgb" and "rgba", keeping the dtype."""
    return routine(_raw.convert_colour, asarray(a), _colour(source), _colour(target), out=out)


def demosaic(a: Operand, pattern: str, target: str = "bgr", *, out: Array | None = None) -> Array:
    """Interpolates a raw frame whose top left 2 x 2 pixels are "rggb", "grbg", "gbrg" or "bggr"."""
    return routine(_raw.demosaic, asarray(a), pattern, _colour(target), out=out)


def look_up(a: Operand, table: Operand, first: int = 0, *, out: Array | None = None) -> Array:
    """Gives table[a - first], clamped to the table, which is (entries,) or (entries, channels)."""
    image = asarray(a)
    return routine(_raw.look_up, image, asarray(table, context=image.context), first, out=out)


def otsu(a: Operand, *, out: Array | None = None) -> Array:
    """Otsu's threshold for each image and channel. It stays on the device, so `a > otsu(a)` does not wait."""
    return routine(_raw.otsu, asarray(a), out=out)


def integral(a: Operand, *, out: Array | None = None) -> Array:
    """The summed-area table, with a leading row and column of zeros: float64 for reals, else int64 or uint64."""
    return routine(_raw.integral, asarray(a), out=out)
