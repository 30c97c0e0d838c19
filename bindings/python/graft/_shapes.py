"""Shape models, which `graft.image` exports."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from . import _raw
from ._arrays import Array, asarray, context_of, routine
from ._handle import Handle
from ._types import as_pair

if TYPE_CHECKING:
    from ._arrays import Operand

__all__ = ["ShapeModel"]


class ShapeModel(Handle):
    """The edges of a part, from a grey picture of it, which `find` seeks over a range of angles and scales.

    Angles are in degrees, anticlockwise as displayed. Edges where `mask` is 0 are left out. With `polarity=False` the
    part's negative is found too.
    """

    __slots__ = ("context",)

    def __init__(
        self,
        template: Operand,
        mask: Operand | None = None,
        angles: float | Sequence[float] = (-180, 180),
        scales: float | Sequence[float] = (1, 1),
        polarity: bool = True,
    ) -> None:
        self.context = context_of(template, mask)
        pattern = asarray(template, context=self.context)
        kept = None if mask is None else asarray(mask, context=self.context)
        ranges = (*as_pair(angles, "angles"), *as_pair(scales, "scales"))
        super().__init__(_raw.shape_model_create(pattern, kept, *ranges, polarity))

    def find(
        self,
        image: Operand,
        count: int = 1,
        min_score: float = 0.5,
        max_overlap: float = 0.5,
        *,
        out: Array | None = None,
    ) -> Array:
        """`count` float64 rows of (row, column, angle, scale, score), best first, and NaN where there is no more.

        The place is that of the template's centre. The score, from 0 to 1, is about the visible share of the edges.
        """
        pixels = asarray(image, context=self.context)
        return routine(_raw.shape_model_find, self, pixels, count, min_score, max_overlap, out=out)
