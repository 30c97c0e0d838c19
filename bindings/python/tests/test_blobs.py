"""Labelling and the blob table against SciPy and OpenCV."""

from typing import Any

import cv2
import numpy as np
import pytest
from numpy.typing import NDArray
from pictures import PIXEL_TYPES, noise
from scipy import ndimage

import graft


def scipy_label(mask: NDArray[Any], connectivity: int) -> Any:
    return ndimage.label(mask, ndimage.generate_binary_structure(2, connectivity // 4))


def assert_labels_match(mask: NDArray[Any], connectivity: int) -> int:
    expected, expected_count = scipy_label(mask, connectivity)
    labels, count = graft.image.label(graft.asarray(mask), connectivity=connectivity)
    assert count == expected_count
    np.testing.assert_array_equal(labels.numpy(), expected, strict=True)
    return count


def spiral(size: int) -> NDArray[np.bool_]:
    """Square rings, each cut below its top left corner and joined there to the next."""
    rows, columns = np.indices((size, size))
    mask = np.minimum(np.minimum(rows, columns), size - 1 - np.maximum(rows, columns)) % 2 == 0
    for ring in range(0, size // 2 - 1, 2):
        mask[ring + 1, ring], mask[ring + 2, ring + 1] = False, True
    return np.asarray(mask)


@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("density", [0, 0.1, 0.41, 0.59, 0.9, 1])
@pytest.mark.parametrize("shape", [(1, 1), (1, 700), (700, 1), (33, 31), (64, 512), (203, 1001)])
def test_labels_match_scipy(connectivity: int, density: float, shape: tuple[int, int]) -> None:
    assert_labels_match(noise(shape, np.float32) < density, connectivity)


@pytest.mark.parametrize("connectivity", [4, 8])
def test_shapes_with_long_chains(connectivity: int) -> None:
    rows, columns = np.indices((300, 801))
    assert assert_labels_match(spiral(1001), connectivity) == 1
    assert assert_labels_match(np.ones((524_281, 3), bool), connectivity) == 1
    comb = (columns % 2 == 0) | (rows == 299)
    for mask in (comb, (rows + columns) % 2 == 0, (rows + columns) % 3 == 0, (rows - columns) % 3 == 0):
        assert_labels_match(mask, connectivity)


def test_a_million_blobs() -> None:
    mask = np.zeros((2000, 2000), np.uint8)
    mask[::2, ::2] = 128
    labels, count = graft.image.label(graft.asarray(mask))
    blobs = graft.image.blobs(labels, count=count)
    assert count == len(blobs) == 1_000_000
    assert (blobs.area.numpy() == 1).all()
    np.testing.assert_array_equal([blobs.row.numpy(), blobs.column.numpy()], np.nonzero(mask))


@pytest.mark.parametrize("dtype", [*PIXEL_TYPES, np.int64])
def test_any_non_zero_pixel_is_foreground(dtype: Any) -> None:
    step = {np.uint8: 128, np.float32: 0.01}.get(dtype, 256)
    assert_labels_match((noise((40, 96), np.uint8) % 2).astype(dtype) * dtype(step), 4)


def test_labels_of_views_into_views() -> None:
    mask = noise((70, 330), np.float32) < 0.5
    for view in (np.s_[1:, 3:], np.s_[::-1], np.s_[:, ::2]):
        out = graft.zeros(mask.shape, np.int32)
        graft.image.label(graft.asarray(mask)[view], 4, out=out[view])
        expected = np.zeros(mask.shape, np.int32)
        expected[view] = scipy_label(mask[view], 4)[0]
        np.testing.assert_array_equal(out.numpy(), expected)


def test_labels_run_on_through_a_batch() -> None:
    batch = noise((5, 21, 45, 1), np.float32) < 0.5
    within_an_image = np.pad(np.ones((1, 3, 3, 1)), [(1, 1), (0, 0), (0, 0), (1, 1)])
    expected, expected_count = ndimage.label(batch, within_an_image)
    labels, count = graft.image.label(graft.asarray(batch))
    assert count == expected_count
    np.testing.assert_array_equal(labels.numpy(), expected)
    blobs, boxes = graft.image.blobs(labels), ndimage.find_objects(expected)
    np.testing.assert_array_equal(blobs.image.numpy(), [box[0].start for box in boxes])
    np.testing.assert_array_equal(blobs.top.numpy(), [box[1].start for box in boxes])


@pytest.mark.parametrize("dtype", PIXEL_TYPES)
@pytest.mark.parametrize("density", [0.3, 0.5, 1])
def test_blob_table_matches_opencv_and_scipy(dtype: Any, density: float) -> None:
    mask, grey = noise((131, 301), np.float32, seed=1) < density, noise((131, 301), dtype)
    count, labels, stats, centroids = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    blobs = graft.image.blobs(graft.asarray(labels), graft.asarray(grey))
    box = [column.numpy() for column in (blobs.left, blobs.top, blobs.width, blobs.height, blobs.area)]
    np.testing.assert_array_equal(box, stats[1:].T)
    np.testing.assert_allclose([blobs.column.numpy(), blobs.row.numpy()], centroids[1:].T, rtol=1e-14)
    for name in ("minimum", "maximum", "mean"):
        expected = getattr(ndimage, name)(grey.astype(np.float64), labels, np.arange(1, count))
        np.testing.assert_allclose(getattr(blobs, name).numpy(), expected, rtol=1e-12)


def test_blob_greys_at_the_ends_of_f32() -> None:
    grey = np.array([[3e38, 3e38], [1e-40, 3e-40], [1, np.nan], [1, np.inf], [-np.inf, np.inf], [-2, 0]], np.float32)
    labels = np.repeat(np.arange(1, 7, dtype=np.uint8)[:, None], 2, axis=1)
    blobs = graft.image.blobs(graft.asarray(labels), graft.asarray(grey))
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(blobs.mean.numpy(), grey.mean(axis=1, dtype=np.float64))
    np.testing.assert_array_equal(blobs.minimum.numpy(), grey.min(axis=1))
    np.testing.assert_array_equal(blobs.maximum.numpy(), grey.max(axis=1))


def test_missing_and_foreign_labels() -> None:
    labels = graft.asarray(np.array([[3, 0, -7], [2**31 - 1, 3, 4]], np.int32))
    table = graft.image.blobs(labels, count=3).table.numpy()
    np.testing.assert_array_equal(table[:2], [[0] + [np.nan] * 10] * 2)
    np.testing.assert_array_equal(table[2], [2, 0, 0, 2, 2, 0.5, 0.5, np.nan, np.nan, np.nan, 0])


@pytest.mark.parametrize("shape", [(4, 5), (0, 5), (4, 0)])
def test_no_blobs(shape: tuple[int, int]) -> None:
    mask = graft.zeros(shape, np.uint8)
    labels, count = graft.image.label(mask)
    assert (count, labels.shape, graft.image.blobs(labels, mask).table.shape) == (0, shape, (0, 11))


def test_bad_arguments_are_named() -> None:
    mask = graft.zeros((4, 5), np.uint8)
    with pytest.raises(graft.Error, match="connectivity"):
        graft.image.label(mask, connectivity=6)
    with pytest.raises(graft.Error, match="channel"):
        graft.image.label(graft.zeros((4, 5, 3), np.uint8))
    with pytest.raises(graft.Error, match="grey"):
        graft.image.blobs(mask, mask[1:])
    with pytest.raises(graft.Error, match="labels"):
        graft.image.blobs(graft.zeros((4, 5), np.float32), count=1)
    with pytest.raises(graft.Error, match="count"):
        graft.image.blobs(mask, count=-1)
