"""The inspection example written in CuPy, with fused kernels, cuFFT and as few waits as it allows."""

from typing import Any

import cupy
import cupyx
import numpy as np
from cupyx.scipy import ndimage

from .cuda_c import match_template

_flatten = cupy.ElementwiseKernel(
    "uint8 raw, float32 dark, float32 gain", "uint8 flat", "flat = min(max(rintf((raw - dark) * gain), 0.f), 255.f)"
)
_compare = cupy.ElementwiseKernel("uint8 a, uint8 b, bool care", "uint8 difference", "difference = abs(a - b) * care")


def _peak(scores: Any) -> Any:
    row, column = divmod(int(scores.argmax()), scores.shape[1])
    around = scores[row - 1 : row + 2, column - 1 : column + 2].get().astype(float)
    slope = np.array([around[2, 1] - around[0, 1], around[1, 2] - around[1, 0]]) / 2
    twist = (around[2, 2] - around[2, 0] - around[0, 2] + around[0, 0]) / 4
    bend = [[around[:, 1] @ [1, -2, 1], twist], [twist, around[1] @ [1, -2, 1]]]
    return np.array([row, column]) - np.linalg.solve(bend, slope)


def _otsu(pixels: Any) -> int:
    counts = cupy.bincount(pixels.ravel(), minlength=256).get().astype(float)
    dark, moment = counts.cumsum(), (counts * np.arange(256)).cumsum()
    return int(np.argmax((moment[-1] * dark - moment * dark[-1]) ** 2 / np.maximum(dark * (dark[-1] - dark), 1)))


def _measure(labels: Any, count: int, grey: Any) -> Any:
    """Defects are few pixels, so their list is measured on the host."""
    places = cupy.flatnonzero(labels)
    places, numbers, greys = cupy.stack([places, labels.ravel()[places], grey.ravel()[places]]).get()
    table = []
    for number in range(1, count + 1):
        points, levels = np.array(np.divmod(places[numbers == number], labels.shape[1])), greys[numbers == number]
        box = *points.min(1), *np.ptp(points, 1) + 1
        table.append([len(levels), *box, *points.mean(1), levels.min(), levels.max(), levels.mean()])
    return np.array(table)


class CupyInspector:
    def __init__(self, recipe: Any) -> None:
        self.recipe = recipe
        self.golden, self.care, self.gain = map(cupy.asarray, (recipe.golden, recipe.care, recipe.gain))
        self.pattern = cupy.asarray(recipe.pattern)
        self.pinned, self.raw = cupyx.empty_pinned(self.golden.shape, np.uint8), cupy.empty_like(self.golden)

    def run(self, frame: Any) -> Any:
        self.pinned[...] = frame
        self.raw.set(self.pinned)
        flat = _flatten(self.raw, self.recipe.dark, self.gain)
        shift = _peak(match_template(flat, self.pattern)) - self.recipe.pattern_at
        smooth = ndimage.median_filter(ndimage.shift(flat, tuple(-shift), order=1, mode="nearest"), 3, mode="mirror")
        difference = _compare(smooth, self.golden, self.care)
        mask = (difference > max(_otsu(difference), self.recipe.least_contrast)).view(np.uint8)
        labels, count = ndimage.label(ndimage.grey_opening(ndimage.grey_closing(mask, 5), 3), np.ones((3, 3)))
        return _measure(labels, count, smooth)
