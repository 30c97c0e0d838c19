"""Shape measures against scikit-image, and blobs that span strips against those of the whole web."""

from typing import Any

import numpy as np
import pytest
from common import assert_same
from mazes import smooth_noise, speckle, spiral
from scipy import ndimage
from skimage import measure

import graft
from graft import image


def check_regions(labels: Any, grey: Any, spacing: Any) -> None:
    ours = image.measure(labels, grey, spacing=spacing, volume=labels.ndim == 3)
    theirs = measure.regionprops(labels, grey.astype("f8"), spacing=spacing)
    rows = [region.label - 1 for region in theirs]
    for name in ours.properties:
        result, expected = getattr(ours, name).numpy()[rows], np.array([region[name] for region in theirs])
        if name == "orientation":
            # A half turn is no turn, and a round blob has no direction.
            result = np.sin(result - expected) * [region.eccentricity > 1e-6 for region in theirs]
            expected = 0 * expected
        # The root of a rounding error is the axis of a straight line.
        np.testing.assert_allclose(result, expected, rtol=1e-9, atol=1e-6, err_msg=name)


@pytest.mark.parametrize(("dtype", "spacing"), [("u1", None), ("f4", (0.5, 0.5)), ("i4", (2.0, 0.7))])
def test_images(dtype: str, spacing: Any) -> None:
    grey = np.random.default_rng(0).uniform(1, 250, (40, 50)).astype(dtype)
    check_regions(ndimage.label(smooth_noise(grey.shape) > 0)[0], grey, spacing)
    check_regions(ndimage.label(speckle(grey.shape, 0.35), np.ones((3, 3)))[0], grey, spacing)
    check_regions((smooth_noise(grey.shape) + 2).clip(0).astype("u1"), grey, spacing)  # touching, and in pieces
    check_regions(speckle(grey.shape, 0.01) * (grey.astype(int) % 5), grey, spacing)


def test_volumes() -> None:
    grey = np.random.default_rng(0).uniform(1, 250, (9, 14, 17)).astype("u2")
    check_regions((smooth_noise(grey.shape, sigma=1) + 2).clip(0, 3).astype("u1"), grey, (2.5, 0.5, 0.7))
    with pytest.raises(graft.ArgumentError, match="perimeter"):
        image.measure(grey, properties=["perimeter"], volume=True)
    with pytest.raises(graft.ShapeError, match="volume=True"):
        image.measure(grey)


def test_a_diagonal_and_missing_labels() -> None:
    line, mirrored = image.measure(np.eye(5, dtype=int), count=2), image.measure(np.eye(5, dtype=int)[::-1])
    assert_same(line.axis_major_length, [8, np.nan])
    assert_same(line.axis_minor_length, [0, np.nan])
    assert float(line.orientation[0]) == -float(mirrored.orientation[0]) == np.pi / 4
    assert_same(line.table[1], [0] + [np.nan] * 23)
    assert image.measure(np.zeros((4, 4), int)).bbox.shape == (0, 4)
    assert int(image.measure(np.eye(3, dtype=int) * 7, capacity=2).count) == 7


def test_a_million_objects() -> None:
    side = 200 if graft.default_context().is_gpu else 2000
    mask = np.zeros((side, side), bool)
    mask[::2, ::2] = True
    labels, count = graft.ndimage.label(mask)
    assert_same(image.measure(labels, count=count, properties=["centroid"]).centroid, np.argwhere(mask).astype(float))


@pytest.mark.parametrize(("connectivity", "capacity"), [(4, None), (8, None), (8, 400)])
def test_blobs_span_strips(connectivity: int, capacity: Any) -> None:
    def in_order(table: Any) -> Any:
        return table[np.lexsort(table.round(6).T)]

    stream = image.BlobStream(45, connectivity, capacity=capacity)
    for web in speckle((45, 45), 0.45), spiral(45), np.zeros((45, 45), bool):
        grey = smooth_noise(web.shape).astype("f4")
        ended = [stream.push(*pair) for pair in zip(*(np.split(a, [7, 8, 9, 30]) for a in (web, grey)))]
        table = np.vstack([part.table.numpy()[: int(part.count)] for part in (*ended, stream.finish())])
        whole = image.blobs(ndimage.label(web, np.ones((3, 3)) if connectivity == 8 else None)[0], grey)
        np.testing.assert_allclose(in_order(table), in_order(whole.table.numpy()), rtol=1e-9)


def test_a_full_table_shows() -> None:
    assert int(image.BlobStream(9, capacity=2).push([[1, 0] * 4 + [1]]).count) > 2
