"""Microscopy: counts and measures touching nuclei, in a stack with unequal spacing or in one picture.

Only the table leaves the device. A stack of 100 x 1024 x 1024 needs a card with 4 GB.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

import graft
from graft import image, ndimage

SPACING = (1.0, 0.325, 0.325)  # micrometres
MOST_NUCLEI = 4096
CELL = 32  # The synthetic stack has one pair of nuclei in each cube of this side, in micrometres.

STACK = """
precision f32
let place = [z * dz, y * dy, x * dx]
let corner = floor(place / cell)
let size = 4.5 + uniformf(1, i32(corner[0]) * 4096 + i32(corner[1]) * 64 + i32(corner[2]), 0)
let offset = place - (corner + 0.5) * cell
let distance = min(norm(offset - [0, 2, 3.5]), norm(offset + [0, 2, 3.5]))
out[z, y, x] = 300 + 2000 * (distance < size && distance > 1.5) + 100 * normalf(2, (z * 4096 + y) * 4096 + x, 0)
"""


def find_mask(picture: graft.Array, spacing: Sequence[float], blur: float) -> graft.Array:
    smooth = ndimage.gaussian_filter(picture, [blur / step for step in spacing])
    return ndimage.binary_fill_holes(smooth > image.otsu(smooth.reshape(-1, smooth.shape[-1])))


def split(mask: graft.Array, spacing: Sequence[float], radius: float) -> graft.Array:
    """Floods the distance from the background, from its peaks. No nucleus is narrower than `radius`."""
    volume = mask.ndim == 3
    depth = graft.empty(mask.shape, np.float32)
    ndimage.distance_transform_edt(mask, spacing, distances=depth)
    peaks = image.local_maxima(depth, [round(radius / step) for step in spacing], radius / 2, volume=volume)
    seeds, _ = ndimage.label(peaks, np.ones((3,) * mask.ndim), capacity=MOST_NUCLEI)
    depth *= -1
    return image.watershed(depth, seeds, mask, volume=volume, rounds=0, out=seeds)


def nuclei(picture: Any, spacing: Sequence[float], blur: float, radius: float, capacity: int = MOST_NUCLEI) -> Any:
    """A row for each nucleus: its size, its centroid and its mean level."""
    picture = graft.asarray(picture)
    options: dict[str, Any] = {"spacing": spacing, "volume": picture.ndim == 3, "capacity": capacity}
    labels = split(find_mask(picture, spacing, blur), spacing, radius)
    found = image.measure(labels, properties=["area"], **options)
    image.select(labels, found.area >= radius**picture.ndim, out=labels)
    kept = image.measure(labels, picture, properties=["area", "centroid", "intensity_mean"], **options)
    if int(found.count) > capacity:
        raise OverflowError(f"there are {int(found.count)} nuclei, but room for {capacity}")
    return np.column_stack([kept.area, kept.centroid, kept.intensity_mean])[: int(kept.count)]


def synthetic_stack(shape: tuple[int, int, int]) -> graft.Array:
    """Pairs of bright balls that touch, each with a dark spot inside, in noise."""
    stack = graft.empty(shape, np.uint16)
    graft.eval(STACK, out=stack, cell=CELL, **dict(zip(["dz", "dy", "dx"], SPACING)))
    return stack


def main() -> None:
    shape = (100, 1024, 1024) if graft.default_context().is_gpu else (32, 197, 295)
    table = nuclei(synthetic_stack(shape), SPACING, blur=0.5, radius=3)
    print(f"{len(table)} nuclei, with a median volume of {np.median(table[:, 0]):.0f} cubic micrometres.")


if __name__ == "__main__":
    main()
