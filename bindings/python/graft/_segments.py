"""Segmentation, which `graft.image` exports. With `volume=True` the last three axes are a volume."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw
from ._arrays import Array, asarray, empty, routine
from ._errors import ShapeError
from ._marshal import choice
from ._nd_arguments import Integers, listed
from ._nd_binary import connectivity_of
from ._scans import new_count
from ._types import as_pair

if TYPE_CHECKING:
    from ._arrays import Operand

__all__ = ["canny", "clahe", "contours", "local_maxima", "reconstruct", "select", "skeletonize", "watershed"]


class Grey:
    """Takes the one channel off images, so that their last axes are those to work along."""

    def __init__(self, values: Operand, name: str, volume: bool | None = None) -> None:
        self.whole = asarray(values)
        self.axes = 3 if volume else 2
        self._has_channel = not volume and self.whole.ndim != 2
        if self._has_channel and (self.whole.ndim not in (3, 4) or self.whole.shape[-1] != 1):
            hint = "" if volume is None else "; a volume needs volume=True"
            raise ShapeError(f"{name} has shape {self.whole.shape}, but must be (H, W), or (N, H, W, 1){hint}")
        self.array = self(self.whole)

    def __call__(self, values: Operand) -> Array:
        array = asarray(values, context=self.whole.context)
        return array[..., 0] if self._has_channel and array.shape[-1:] == (1,) else array

    def of(self, values: Operand | None) -> Array | None:
        return None if values is None else self(values)

    def connectivity(self, connectivity: Any) -> int:
        if connectivity is None:
            return 0
        return connectivity_of(connectivity, self.axes) if np.ndim(connectivity) else connectivity

    def run(self, function: Any, *arguments: object, out: Array | None) -> Array:
        result = routine(function, *arguments, out=self.of(out))
        return out if out is not None else result[..., None] if self._has_channel else result


def _may_wait(array: Array, rounds: int | None, unfinished: Array | None) -> bool:
    return rounds is None and unfinished is None and not _raw.context_is_recording(array.context)


def watershed(
    image: Operand,
    markers: Operand,
    mask: Operand | None = None,
    *,
    connectivity: Any = 1,
    volume: bool = False,
    rounds: int | None = None,
    unfinished: Array | None = None,
    out: Array | None = None,
) -> Array:
    """Floods the image from labelled markers, lowest level first, within the mask.

    A plateau is crossed step by step from its lower edges. Neighbours that flood together are ranked by where they
    were flooded from, and then in row-major order.

    With `rounds` (0 for the usual number), or in a recording, it does not wait. `unfinished`, an integer array of rank
    0, is set if those were too few for a winding plateau.
    """
    grey = Grey(image, "image", volume)
    arguments = grey.array, grey(markers), grey.of(mask), grey.axes, grey.connectivity(connectivity)
    if _may_wait(grey.array, rounds, unfinished):
        return grey.run(_raw.watershed, *arguments, out=out)
    return grey.run(_raw.watershed_fixed, *arguments, rounds or 0, unfinished, out=out)


def reconstruct(
    seed: Operand,
    mask: Operand,
    method: str = "dilation",
    *,
    connectivity: Any = None,
    volume: bool = False,
    out: Array | None = None,
) -> Array:
    """Dilates the seed under the mask until nothing changes, or erodes it down to the mask. Corners connect."""
    grey = Grey(
        mask if isinstance(mask, Array) or not isinstance(seed, Array) else asarray(mask, context=seed.context),
        "mask",
        volume,
    )
    erode = choice(method, "method", {"dilation": 0, "erosion": 1})
    return grey.run(
        _raw.reconstruct, grey(seed), grey.array, grey.axes, grey.connectivity(connectivity), erode, out=out
    )


def local_maxima(
    image: Operand,
    radius: Integers = 1,
    threshold: float | Array | None = None,
    *,
    connectivity: Any = None,
    volume: bool = False,
    out: Array | None = None,
) -> Array:
    """A mask of the plateaus, of one pixel or more, that are above `threshold` and the highest within `radius`.

    `radius` is one number, or one for each axis. Label the mask with the same connectivity to get markers.
    """
    grey = Grey(image, "image", volume)
    least = -np.inf if threshold is None or isinstance(threshold, Array) else threshold
    arguments = listed(radius, grey.axes, "radius"), least, grey.axes, grey.connectivity(connectivity)
    maxima = grey.run(_raw.local_maxima, grey.array, *arguments, out=out)
    if isinstance(threshold, Array):
        maxima *= grey.whole > threshold
    return maxima


def select(labels: Operand, keep: Operand, *, volume: bool = False, out: Array | None = None) -> Array:
    """Keeps label i + 1 where `keep[i]` is set, and numbers those anew from 1. The labels may have any shape."""
    numbers = asarray(labels)
    return routine(_raw.select_blobs, numbers, asarray(keep, context=numbers.context), None, out=out)


def canny(image: Operand, sigma: float, low: float, high: float, *, out: Array | None = None) -> Array:
    """A mask of edges. `low` and `high` are lengths of Sobel's unscaled gradient, in the image's units."""
    grey = Grey(image, "image")
    return grey.run(_raw.canny, grey.array, sigma, low, high, out=out)


def clahe(image: Operand, tiles: Integers = 8, clip: float = 2.0, *, out: Array | None = None) -> Array:
    """Equalises `tiles` (down, across) by histograms whose bins are cut at `clip` times their mean height."""
    grey = Grey(image, "image")
    return grey.run(_raw.clahe, grey.array, *as_pair(tiles, "tiles"), clip, out=out)


def skeletonize(
    mask: Operand, *, rounds: int | None = None, unfinished: Array | None = None, out: Array | None = None
) -> Array:
    """Thins a mask to lines one pixel wide. `rounds` and `unfinished` are as for `watershed`."""
    grey = Grey(mask, "mask")
    if _may_wait(grey.array, rounds, unfinished):
        return grey.run(_raw.skeletonize, grey.array, out=out)
    return grey.run(_raw.skeletonize_fixed, grey.array, rounds or 0, unfinished, out=out)


def contours(image: Operand, level: float, *, capacity: int | None = None) -> tuple[Array, ...]:
    """The closed contours around what is above `level`: (row, column) points, and each contour's offset among them.

    Contour i is `points[offsets[i]:offsets[i + 1]]`. With a `capacity` of points it does not wait, and also gives the
    number of contours as an array of rank 0, which is negative if the points did not fit.
    """
    array = Grey(image, "image").array
    if capacity is None:
        return tuple(Array(key, array.context) for key in _raw.contours(array, level))
    count = new_count(array, capacity)
    offsets = empty(capacity // 5 + 1, np.int64, context=array.context)
    return routine(_raw.contours_fixed, array, level, capacity, offsets, count), offsets, count
