"""Overlays, region masks and pictures for the screen, which `graft.image` exports."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from . import _raw
from ._arrays import Array, asarray, routine
from ._geometry import rows_and_columns

if TYPE_CHECKING:
    from ._arrays import Operand

__all__ = ["draw", "render"]


def draw(
    image: Operand,
    shapes: Operand,
    colour: float | Sequence[float],
    kind: str | None = None,
    *,
    thickness: float | None = None,
    pose: Operand | None = None,
) -> Array:
    """Draws into an image on the device, or into a copy of any other, and gives that. Shapes with NaN are left out.

    `kind` is "line" (row, column, row, column), "box" (top, left, height, width), "circle" (row, column, radius) or
    "polygon" (corners, 2). By default the shapes' last axis says which, and 4 means lines. A `thickness` of 0 fills; by
    default it is 0 for polygons and 1 for the rest. With `pose`, a row of `ShapeModel.find`, they move with the part.
    """
    canvas = asarray(image)
    figures = asarray(shapes, context=canvas.context)
    if figures.shape[-2:] == (2, 2) and (kind is None or str(kind).lower() == "line"):
        figures = figures.reshape(-1, 4)
    if kind is None:
        kind = {2: "polygon", 3: "circle"}.get(figures.shape[-1] if figures.ndim else 0, "line")
    if thickness is None:
        thickness = 0 if str(kind).lower() == "polygon" else 1
    moved = None if pose is None else asarray(pose, context=canvas.context)
    _raw.draw(canvas, figures, kind, colour, thickness, moved)
    return canvas


def render(
    image: Operand,
    shape: Sequence[int],
    window: Sequence[float] | None = None,
    palette: Operand | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """The image as uint8 (rows, columns, channels) for the screen. A grey one gets 3 channels, or the palette's.

    `window` is the two values that become 0 and 255, or the ends of a `palette` of (entries, channels). By default they
    are the extremes.
    """
    pixels, (rows, columns) = asarray(image), rows_and_columns(shape)
    colours = None if palette is None else asarray(palette, context=pixels.context)
    return routine(_raw.render, pixels, rows, columns, () if window is None else window, colours, out=out)
