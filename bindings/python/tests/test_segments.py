"""Floods, maxima, edges, skeletons and contours, against scikit-image."""

from itertools import product
from typing import Any

import numpy as np
import pytest
from common import DTYPES, affordable, assert_same, sample
from mazes import smooth_noise, speckle, spiral
from scipy import ndimage
from skimage import data, feature, measure, morphology, segmentation

import graft
from graft import image

SHAPES = [(1, 1), (1, 40), (37, 45), (6, 11, 19)]


@pytest.mark.parametrize("shape", SHAPES)
def test_watershed_without_ties_is_scikit_images(shape: tuple[int, ...]) -> None:
    levels = smooth_noise(shape)
    for connectivity, mask in product([1, len(shape)], [None, levels < 1]):
        # With a marker in every hollow, no lake has to be shared out.
        markers = ndimage.label(morphology.local_minima(levels, connectivity=connectivity))[0].astype("u2")
        expected = segmentation.watershed(levels, markers, connectivity, mask=mask)
        assert_same(image.watershed(levels, markers, mask, connectivity=connectivity, volume=len(shape) == 3), expected)


def flooded(levels: Any, markers: Any, mask: Any) -> Any:
    """The documented rule for 4 neighbours, by relaxing (level, time) until nothing changes."""
    far = (np.inf, np.inf)
    keys = {place: (levels[place], 0) if markers[place] else far for place in zip(*np.nonzero(mask))}
    sources, before = {place: place for place in keys}, None

    def first_around(y: int, x: int, key: Any) -> Any:
        return min(
            (place for place in [(y - 1, x), (y, x - 1), (y, x + 1), (y + 1, x), (y, x)] if place in keys), key=key
        )

    def history(place: Any, steps: int = 4) -> Any:
        return [keys[place], *(history(sources[place], steps - 1) if steps else [])]

    while before != (before := dict(keys)):
        for place in keys:
            source = first_around(*place, keys.get)
            if not markers[place] and keys[source] < keys[place]:
                (level, time), sources[place] = keys[source], source
                keys[place] = (levels[place], 1) if level < levels[place] else (level, time + 2)
    labels = np.where(mask, markers, 0)
    for place in sorted(keys, key=keys.get):
        if not markers[place] and keys[place] < far:
            labels[place] = labels[first_around(*place, history)]
    return labels


@pytest.mark.parametrize("dtype", ["u1", "f4", "i8"])
def test_watershed_follows_its_rule_for_ties(dtype: str) -> None:
    shape = (36, 41)
    levels, mask = (smooth_noise(shape) + 5).round().astype(dtype), speckle(shape, 0.8)
    markers = (speckle(shape, 0.01, 1) * np.arange(levels.size).reshape(shape)).astype("i4")
    expected, unfinished = flooded(levels, markers, mask), graft.ones((), "i4")
    assert_same(image.watershed(levels, markers, mask), expected)
    assert_same(image.watershed(levels, markers, mask, unfinished=unfinished), expected)
    assert int(unfinished) == 0


def test_a_plateau_splits_in_its_middle() -> None:
    assert_same(image.watershed([[0, 5, 5, 5, 5, 5, 5, 0]], [[1, 0, 0, 0, 0, 0, 0, 2]]), [[1, 1, 1, 1, 2, 2, 2, 2]])
    maze, markers = spiral(41), np.zeros((41, 41), "i4")
    markers[0, 0] = 1
    assert_same(image.watershed(np.zeros((41, 41)), markers, maze), maze.astype("i4"))


@pytest.mark.parametrize(("shape", "dtype"), affordable(product(SHAPES, [t for t in DTYPES if t.kind != "c"]), 6))
def test_reconstruction(shape: tuple[int, ...], dtype: Any) -> None:
    pair = np.sort([sample(shape, dtype, 1), sample(shape, dtype, 2)], axis=0)
    values, (low, high) = np.unique(pair), np.searchsorted(np.unique(pair), pair)
    low = np.where(speckle(shape, 0.05), low, 0)
    volume, cross = len(shape) == 3, ndimage.generate_binary_structure(len(shape), 1)
    expected = values[morphology.reconstruction(low, high).astype(int)]
    assert_same(image.reconstruct(values[low], values[high], volume=volume), expected)
    expected = values[morphology.reconstruction(high, low, "erosion", cross).astype(int)]
    assert_same(image.reconstruct(values[high], values[low], "erosion", connectivity=1, volume=volume), expected)


def test_reconstruction_of_a_batch_of_spirals() -> None:
    mask = np.stack([spiral(61) * 9, spiral(61).T * 7])[..., None]
    seed = np.zeros_like(mask)
    seed[0, 0, 0] = 5
    assert_same(image.reconstruct(seed, mask), np.minimum(mask, [[[[5]]], [[[0]]]]))


@pytest.mark.parametrize("shape", SHAPES[2:])
def test_local_maxima(shape: tuple[int, ...]) -> None:
    levels, volume = (2 * smooth_noise(shape)).round().astype("i2"), len(shape) == 3
    for connectivity in 1, len(shape):
        expected = morphology.local_maxima(levels, connectivity=connectivity)
        assert_same(image.local_maxima(levels, connectivity=connectivity, volume=volume), expected)
    smooth = smooth_noise(shape).astype("f4")
    expected = (smooth == ndimage.maximum_filter(smooth, 7)) & (smooth > 1.5)
    assert_same(image.local_maxima(smooth, 3, 1.5, volume=volume), expected)
    assert_same(image.local_maxima(smooth, 3, graft.asarray(1.5), volume=volume), expected)
    assert not image.local_maxima(np.ones(shape), volume=volume).numpy().any()


def test_select() -> None:
    assert_same(image.select([[0, 1, 2], [3, 4, -1]], [True, False, True]), np.array([[0, 1, 0], [2, 0, 0]], "i4"))
    assert_same(image.select([[0, 0]], np.zeros(0, bool)), np.zeros((1, 2), "i4"))


@pytest.mark.parametrize("dtype", ["u1", "f8"])
def test_canny(dtype: str) -> None:
    picture = data.camera()[100:180, 180:280]
    expected = feature.canny(picture.astype("f8"), 1.5, 20, 60, mode="nearest")
    wrong = image.canny(picture.astype(dtype), 1.5, 20, 60).numpy() != expected
    assert expected.sum() > 500
    assert wrong.sum() <= (0 if dtype == "f8" else 2)


def test_clahe() -> None:
    rows = image.clahe(np.tile(np.arange(45, dtype="u1") * 5, (37, 1)), 4, 2).numpy()
    assert (rows == rows[0]).all()
    picture = data.coins()[:60, :80]
    equalised = np.rint(np.cumsum(np.bincount(picture.ravel(), minlength=256)) * 255 / picture.size)[picture]
    assert abs(image.clahe(picture, 1, 0).numpy() - equalised).max() <= 1
    # At a tile's centre only its own table counts.
    tile = picture[:15, :15]
    counts = np.bincount(tile.ravel(), minlength=256)
    cut = np.minimum(counts, 3)
    excess = (counts - cut).sum()
    cut[:: 256 // excess][:excess] += 1
    assert image.clahe(picture[:45, :60], (3, 4), 4).numpy()[7, 7] == round(cut[: tile[7, 7] + 1].sum() * 255 / 225)
    wide = smooth_noise((60, 80)).astype("f4")
    ranks = wide.argsort(axis=None).argsort().reshape(wide.shape) / wide.size
    np.testing.assert_allclose(image.clahe(wide, 1, 0).numpy(), wide.min() + ranks * np.ptp(wide), atol=0.03)


def test_skeletons() -> None:
    for mask in smooth_noise((50, 61), sigma=4) > -0.5, speckle((20, 30), 0.6), np.ones((30, 41), bool):
        assert_same(image.skeletonize(mask), morphology.thin(mask))
        assert_same(image.skeletonize(mask, rounds=0), morphology.thin(mask))


def test_contours() -> None:
    def rings(lines: Any) -> Any:
        """Each from its least point, since the start is arbitrary."""
        lists = [line[:-1].round(9).tolist() for line in lines]
        return sorted(ring[ring.index(min(ring)) :] + ring[: ring.index(min(ring))] for ring in lists)

    levels = np.pad(smooth_noise((30, 37), sigma=0.8), 1, constant_values=-3)
    points, offsets = (part.numpy() for part in image.contours(levels, 0.2))
    lines = np.split(points, offsets[1:-1])
    assert all((line[0] == line[-1]).all() for line in lines)
    assert rings(lines) == rings(measure.find_contours(levels, 0.2))
    fixed, fixed_offsets, count = image.contours(levels, 0.2, capacity=len(points) + 3)
    assert_same(fixed, np.vstack([points, np.full((3, 2), np.nan)]))
    assert_same(fixed_offsets[: int(count) + 1], offsets)
    assert -int(image.contours(levels, 0.2, capacity=len(points) - 1)[2]) >= len(points)
    assert_same(image.contours(np.ones((3, 4)), 0.5)[1], [0, 15])
    assert_same(image.contours(np.ones((3, 4)), 1)[1], [0])
