"""Template matching, which `graft.image` exports."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _raw
from ._arrays import Array, asarray, routine

if TYPE_CHECKING:
    from ._arrays import Operand

__all__ = ["find_peaks", "match_template"]


def match_template(a: Operand, template: Operand, *, out: Array | None = None) -> Array:
    """Zero-mean normalised correlation, from -1 to 1, wherever the template lies inside. A flat patch scores 0."""
    image = asarray(a)
    return routine(_raw.match_template, image, asarray(template, context=image.context), out=out)


def find_peaks(scores: Operand, count: int = 1, radius: int = 1, *, out: Array | None = None) -> Array:
    """The best local maxima as rows of (row, column, score), to a fraction of a pixel; NaN where none is left.

    A peak has no higher score within `radius` rows and columns.
    """
    return routine(_raw.find_peaks, asarray(scores), count, radius, out=out)
