"""X-ray diffraction: the mean and the variance of each ring, for a series of frames from a pixel detector.

Each pixel is shared between its two nearest rings. The sums have the same bits at every run.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

import graft

SHAPE = (2167, 2070)
CENTRE = (1090.3, 1021.8)
RINGS = 2000

# The detector marks the gaps between its modules, and its dead pixels, with negative counts.
SPLIT = """
precision f32
over y in 0..size(frame, 0), x in 0..size(frame, 1)
if frame[y, x] >= 0 {
  let value = frame[y, x] * correction[y, x]
  let radius = norm([y - row, x - column]) * rings_per_pixel
  let ring = i32(floor(radius))
  let moments = [1, value, value**2]
  sums[ring, :] += (ring + 1 - radius) * moments
  sums[ring + 1, :] += (radius - ring) * moments
}
"""

STATISTICS = """
let level = sums[ring, 1] / sums[ring, 0]
profile[ring, :] = [level, sums[ring, 2] / sums[ring, 0] - level**2]
"""


class Integrator:
    def __init__(self, correction: Any, centre: tuple[float, float], rings: int) -> None:
        """The last ring passes through the furthest corner."""
        reach = math.hypot(*(max(middle, size - 1 - middle) for middle, size in zip(centre, correction.shape)))
        self.rings, self.rings_per_pixel = rings, (rings - 1) / reach
        self.frame, self.profile = graft.zeros(correction.shape, np.int32), graft.empty((rings, 2))
        geometry: dict[str, Any] = {"row": centre[0], "column": centre[1], "rings_per_pixel": self.rings_per_pixel}
        gains = graft.asarray(correction)
        with graft.record() as self.pipeline:
            sums = graft.zeros((rings, 3))
            graft.eval(SPLIT, frame=self.frame, correction=gains, sums=sums, **geometry)
            graft.eval(STATISTICS, sums=sums, profile=self.profile)

    def profiles(self, frames: Sequence[Any]) -> Any:
        """Of shape (frames, rings, 2): the means and the variances. They are NaN for a ring with no live pixel."""
        profiles = graft.empty((len(frames), self.rings, 2))
        for frame, profile in zip(frames, profiles):
            self.frame[...] = frame
            self.pipeline.set_array(self.profile, profile)
            self.pipeline.run()
        return profiles.numpy()


def flat_field(shape: tuple[int, int]) -> Any:
    """What evens out the pixels of a synthetic detector."""
    return np.random.default_rng(0).uniform(0.9, 1.1, shape).astype(np.float32)


def powder_frame(correction: Any, seed: int, centre: tuple[float, float] = CENTRE) -> Any:
    """Synthetic i32 counts: a ring every 150 pixels on a background of 20, behind modules of 514 x 1030."""
    y, x = np.ogrid[: correction.shape[0], : correction.shape[1]]
    radius = np.hypot(y - centre[0], x - centre[1])
    photons = 20 + 3000 * np.exp(-(((radius % 150 - 75) / 3) ** 2))
    counts = np.random.default_rng(seed).poisson(photons / correction)
    return np.where((y % 551 >= 514) | (x % 1040 >= 1030), -1, counts).astype(np.int32)


def main() -> None:
    correction = flat_field(SHAPE)
    frames = [powder_frame(correction, seed) for seed in range(2)] * (50 if graft.default_context().is_gpu else 1)
    integrator = Integrator(correction, CENTRE, RINGS)
    means = integrator.profiles(frames)[..., 0].mean(axis=0)
    first = np.nanargmax(means[: round(150 * integrator.rings_per_pixel)]) / integrator.rings_per_pixel
    print(f"Over {len(frames)} frames, the first ring lies at {first:.0f} pixels.")


if __name__ == "__main__":
    main()
