"""Parts whose true poses are known, rendered by supersampling, among clutter and under uneven light."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage import data

Values = NDArray[Any]
Outline = Callable[[Values, Values], Values]  # how far outside the part each (y, x) lies, about
Pose = tuple[float, float, float, float]  # row, column, degrees, scale

SIDE = 221


def box(y: Values, x: Values, height: float, width: float) -> Values:
    return np.maximum(abs(y) - height / 2, abs(x) - width / 2)


def bracket(y: Values, x: Values) -> Values:
    body = np.minimum(box(y - 40, x, 70, 190), box(y, x + 60, 150, 70))
    return np.maximum(body, np.maximum(22 - np.hypot(y - 40, x - 50), 12 - np.hypot(y + 40, x + 60)))


def wire(y: Values, x: Values) -> Values:
    return np.minimum(np.minimum(box(y, x, 4, 200), box(y + 20, x - 98, 44, 4)), box(y - 12, x + 40, 24, 4))


def plate(y: Values, x: Values) -> Values:
    """Square but for one small hole."""
    return np.maximum(box(y, x, 150, 150), 6 - np.hypot(y - 50, x - 45))


def washer(y: Values, x: Values) -> Values:
    """Round but for a keyway."""
    bore = np.minimum(np.hypot(y, x) - 40, box(y, x - 42, 12, 16))
    return np.maximum(np.hypot(y, x) - 98, -bore)


def gear(y: Values, x: Values) -> Values:
    rim = np.hypot(y, x) - 92 - np.clip(12 * np.cos(20 * np.arctan2(y, x)), -6, 6)
    return np.maximum(rim, -np.minimum(np.hypot(y, x) - 25, box(y, x - 27, 10, 14)))


OUTLINES = {outline.__name__: outline for outline in (bracket, wire, plate, washer, gear)}
PHOTOGRAPHS = {"camera": (data.camera, 190, 260), "coins": (data.coins, 150, 200)}


def in_part(rows: Values, columns: Values, pose: Pose) -> tuple[Values, Values]:
    y, x, angle = (rows - pose[0]) / pose[3], (columns - pose[1]) / pose[3], np.radians(pose[2])
    return np.cos(angle) * y + np.sin(angle) * x, np.cos(angle) * x - np.sin(angle) * y


def coverage(outline: Outline, shape: tuple[int, int], pose: Pose) -> Values:
    """The share of each pixel that the part covers, from 8 x 8 samples, each with a soft edge of its own size."""
    rows, columns = np.indices(shape, float)
    outside = outline(*in_part(rows, columns, pose))
    covered, near = (outside < 0) * 1.0, abs(outside) < 3
    down, across = (np.indices((8, 8)).reshape(2, -1) - 3.5) / 8
    samples = outline(*in_part(rows[near][:, None] + down, columns[near][:, None] + across, pose))
    covered[near] = np.clip(0.5 - 8 * pose[3] * samples, 0, 1).mean(axis=1)
    return covered


def with_part(name: str, ground: Values, pose: Pose) -> Values:
    if name in OUTLINES:
        return ground + (200 - ground) * coverage(OUTLINES[name], ground.shape, pose)
    load, row, column = PHOTOGRAPHS[name]
    y, x = in_part(*np.indices(ground.shape, float), pose)
    inside, scene = box(y, x, SIDE + 8, SIDE + 8) < 0, ground.copy()
    scene[inside] = ndimage.map_coordinates(load().astype(float), [y[inside] + row, x[inside] + column], order=3)
    return scene


def exposed(scene: Values, random: np.random.Generator) -> Values:
    return np.asarray(np.clip(np.rint(scene + random.normal(0, 2, scene.shape)), 0, 255), np.uint8)


def template(name: str) -> Values:
    centre = (SIDE - 1) / 2
    return exposed(with_part(name, np.full((SIDE, SIDE), 50.0), (centre, centre, 0, 1)), np.random.default_rng(0))


def clutter(shape: tuple[int, int], random: np.random.Generator) -> Values:
    """Bars and discs of any grey."""
    ground = np.full(shape, 50.0)
    for row, column in random.uniform(0, shape, (shape[0] * shape[1] // 4000, 2)):
        near = np.s_[max(int(row) - 70, 0) : int(row) + 70, max(int(column) - 70, 0) : int(column) + 70]
        y, x = in_part(*np.mgrid[near], (row, column, random.uniform(0, 180), 1))
        outside = (
            box(y, x, *random.uniform(3, (30, 130)))
            if random.random() < 0.7
            else np.hypot(y, x) - random.uniform(4, 30)
        )
        patch = ground[near]
        patch += (random.uniform(10, 150) - patch) * np.clip(0.5 - outside, 0, 1)[: len(patch), : patch.shape[1]]
    return ground


def badly_lit(scene: Values, random: np.random.Generator) -> Values:
    """Blurred, and half as bright on one side."""
    return ndimage.gaussian_filter(scene, random.uniform(0.5, 1.5)) * np.linspace(0.5, 1.1, scene.shape[1])


def errors(found: Values, pose: Pose) -> tuple[float, float]:
    """In pixels and in degrees."""
    return np.hypot(found[0] - pose[0], found[1] - pose[1]), abs((found[2] - pose[2] + 180) % 360 - 180)


def trial(
    name: str, setting: str, random: np.random.Generator, shape: tuple[int, int] = (480, 640)
) -> tuple[Values, Pose]:
    """A frame that is "plain", "cluttered", "hidden", "cut" by the frame's edge, or "absent"; and the part's pose."""
    row, column = random.uniform(150, np.subtract(shape, 150))
    pose = (row, column, random.uniform(-180, 180), 1.0)
    ground = np.full(shape, 50.0) if setting == "plain" else clutter(shape, random)
    scene = ground if setting == "absent" else with_part(name, ground, pose)
    if setting in ("hidden", "cut"):
        slopes = np.hypot(*np.gradient(ndimage.gaussian_filter(with_part(name, np.full(shape, 50.0), pose), 1)))
        slopes[box(*in_part(*np.indices(shape, float), pose), SIDE, SIDE) > 0] = 0
        left = int(np.quantile(np.nonzero(slopes > 0.3 * slopes.max())[1], 0.3))
        scene[:, :left] = clutter(shape, random)[:, :left]
        if setting == "cut":
            scene, pose = scene[:, left:], (row, column - left, *pose[2:])
    return exposed(scene if setting == "plain" else badly_lit(scene, random), random), pose
