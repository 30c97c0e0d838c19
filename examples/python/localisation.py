"""Localisation microscopy: finds the molecules that shine in each frame, and draws them at ten times the size.

python localisation.py [PICTURE [FRAMES]]
"""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from PIL import Image

import graft
from graft import image

SIDE, SPOTS, WINDOW, ZOOM = 512, 200, 7, 10
FLOOR, HEIGHT, WIDTH = 10.0, 150.0, 1.2  # photons, photons and pixels

SPOT = "floor + height * exp(-((y - row)**2 + (x - column)**2) / (2 * width**2))"

# A peak is above its neighbours. Of two equal ones the first counts.
PEAKS = """
over n in 0..size(smooth, 0), y in 0..size(smooth, 1), x in 0..size(smooth, 2)
let level = smooth[n, y, x]
let is_peak = level > least and min(y, x) >= margin and y < size(smooth, 1) - margin and x < size(smooth, 2) - margin
if is_peak {
  for i in -1..2 { for j in -1..2 {
    let other = smooth[n, y + i, x + j]
    is_peak = is_peak and (other < level or (other == level and 3 * i + j >= 0))
  } }
}
is_peak
"""

# Overlapping molecules make a spot that is too wide, or that the model does not explain.
PLACES = """
let is_good = status[k] == 0 and cost[k] < 45 and abs(width[k] / usual_width - 1) < 0.2
let place = [centres[k, 0], centres[k, 1] + row[k], centres[k, 2] + column[k], error[k]]
places[k, :] = where(is_good, place, unknown)
"""

DRAW = """
over k in 0..size(places, 0)
if not isnan(places[k, 1]) {
  picture[i32((places[k, 1] + 0.5) * zoom - 0.5), i32((places[k, 2] + 0.5) * zoom - 0.5)] += 1
}
"""

SHINE = """
over n in 0..size(planted, 0), k in 0..size(planted, 1)
let place = planted[n, k, :]
for i in -5..6 { for j in -5..6 {
  let pixel = i32(place) + [i, j]
  light[n, pixel[0], pixel[1]] += f32(height * exp(-sum((pixel - place)**2) / (2 * width**2)))
} }
"""

# Inverts Poisson's distribution, from 5 deviations below its mean.
COUNT = """
let mean = f64(light[n, y, x]) + floor
let count = max(i32(mean - 5 * sqrt(mean)), 0)
let chance = exp(count * log(mean) - mean - lgamma(count + 1))
let left = uniform(seed, (n * size(light, 1) + y) * size(light, 2) + x, 0)
for step in 0..1000 { left -= chance; if left < 0 or chance < 1e-14 { break }; count += 1; chance *= mean / count }
frames[n, y, x] = count
"""


def localise(frames: graft.Array) -> graft.Array:
    """A row for each peak: its frame, row, column, and the row's standard error. A bad fit's row is NaN."""
    smooth = image.gaussian(frames[..., None], 1.0)[..., 0]
    centres = graft.argwhere(graft.eval(PEAKS, smooth=smooth, least=3 * FLOOR, margin=WINDOW // 2))
    spots = image.patches(frames, centres, WINDOW)
    offsets = graft.arange(WINDOW) - WINDOW // 2
    start: dict[str, Any] = {"floor": FLOOR, "height": spots.max(axis=(1, 2)), "row": 0, "column": 0, "width": WIDTH}
    known = {"y": offsets[:, None], "x": offsets}
    fit = graft.fit(SPOT, spots, start, known, axes=2, estimator="poisson", max_iterations=20)
    measured = {name: fit.parameters[name] for name in ("row", "column", "width")}
    judged = {"status": fit.status, "cost": fit.cost, "error": fit.errors["row"]}
    places = graft.empty((len(centres), 4))
    graft.eval(PLACES, places=places, centres=centres, unknown=np.nan, usual_width=WIDTH, **measured, **judged)
    return places


def draw(places: graft.Array, side: int = SIDE) -> graft.Array:
    """The molecules in each fine pixel."""
    picture = graft.zeros((ZOOM * side, ZOOM * side), np.int32)
    graft.eval(DRAW, picture=picture, places=places, zoom=ZOOM)
    return picture


def plant(frames: int, seed: int = 0) -> Any:
    """(frames, SPOTS, 2): places on pairs of wavy filaments, half a pixel apart."""
    generator = np.random.default_rng(seed)
    column = generator.uniform(8, SIDE - 8, (frames, SPOTS))
    filament, strand = generator.integers(0, [[[24]], [[2]]], (2, frames, SPOTS))
    return np.dstack([26 + 20 * filament + 14 * np.sin(column / 40 + filament**2) + 0.5 * strand, column])


def film(planted: Any, seed: int = 0) -> graft.Array:
    """Synthetic u16 frames of photon counts."""
    frames = graft.empty((len(planted), SIDE, SIDE), np.uint16)
    for first in range(0, len(planted), 20):
        some = frames[first : first + 20]
        light = graft.zeros(some.shape, np.float32)
        graft.eval(SHINE, light=light, planted=planted[first : first + 20], height=HEIGHT, width=WIDTH)
        graft.eval(COUNT, frames=some, light=light, floor=FLOOR, seed=1000 * seed + first)
    return frames


def main(path: str = "localisation.png", frames: str = "") -> None:
    planted = plant(int(frames or (1000 if graft.default_context().is_gpu else 100)))
    places = localise(film(planted))
    counts = image.gaussian(graft.convert(draw(places), np.float32), 1.0)
    Image.fromarray(graft.eval("u8(255 * sqrt(counts / amax(counts)))", counts=counts).numpy()).save(path)
    errors = places[:, 3].numpy()
    found = f"{np.isfinite(errors).sum()} of {planted[..., 0].size} molecules"
    print(f"Placed {found} to {np.nanmedian(errors):.3f} pixels, and wrote {path}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
