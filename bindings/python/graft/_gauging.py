"""Template matching and calipers, which `graft.image` exports."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _raw
from ._arrays import Array, asarray, routine

if TYPE_CHECKING:
    from ._arrays import Operand

__all__ = ["calipers", "match_template"]


def match_template(a: Operand, template: Operand, mask: Operand | None = None, *, out: Array | None = None) -> Array:
    """The zero-mean normalised correlation, as float32, at each place where the template lies wholly in the image.

    A place is that of the template's top left pixel. A batch may have a template for each image. Where `mask` is 0, the
    template's pixels take no part. With no mask, it waits for the device unless the image is of narrow integers.
    """
    image = asarray(a)
    pattern = asarray(template, context=image.context)
    if mask is None:
        return routine(_raw.match_template, image, pattern, out=out)
    return routine(_raw.match_template_masked, image, pattern, asarray(mask, context=image.context), out=out)


def calipers(
    image: Operand,
    start: Operand,
    end: Operand,
    width: float = 5,
    sigma: float = 1,
    polarity: str = "any",
    min_contrast: float = 10,
    count: int = 1,
    pose: Operand | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """The strongest edges from each start to its end, in the order met: (N, count, 3) of (row, column, contrast).

    `start` and `end` are (N, 2), and `polarity` is "any", "rising" or "falling". With `pose`, a row of
    `ShapeModel.find`, they are counted from the template's centre and move with the part. A missing edge is NaN.
    """
    pixels = asarray(image)
    starts, ends = (asarray(points, context=pixels.context) for points in (start, end))
    moved = None if pose is None else asarray(pose, context=pixels.context)
    return routine(_raw.calipers, pixels, starts, ends, width, sigma, polarity, min_contrast, count, moved, out=out)
