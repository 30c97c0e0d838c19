"""Resize, warp and remap against OpenCV and SciPy."""

from typing import Any

import cv2
import numpy as np
import pytest
from numpy.typing import NDArray
from pictures import PIXEL_TYPES, assert_within_one_level, noise
from scipy import ndimage

import graft

OPENCV_METHODS = {
    "nearest": cv2.INTER_NEAREST_EXACT,
    "linear": cv2.INTER_LINEAR,
    "cubic": cv2.INTER_CUBIC,
    "area": cv2.INTER_AREA,
}
SCIPY_BORDERS = {
    "constant": "grid-constant",
    "nearest": "nearest",
    "reflect": "reflect",
    "mirror": "mirror",
    "wrap": "grid-wrap",
}
OPENCV_BORDERS = {
    "constant": cv2.BORDER_CONSTANT,
    "nearest": cv2.BORDER_REPLICATE,
    "reflect": cv2.BORDER_REFLECT,
    "mirror": cv2.BORDER_REFLECT_101,
    "wrap": cv2.BORDER_WRAP,
}
AFFINE = np.array([[0.9113, 0.3171, -20.317], [-0.2819, 1.0731, 9.713]])
PERSPECTIVE = np.array([[1.1031, 0.1013, -8.117], [0.0517, 0.9211, -3.313], [0.0011, -0.0007, 1.0]])


def area_weights(source: int, target: int) -> NDArray[np.float64]:
    edges = np.arange(target + 1) * source / target
    overlap = np.minimum(edges[1:, None], np.arange(source) + 1) - np.maximum(edges[:-1, None], np.arange(source))
    return np.asarray(np.maximum(overlap, 0) * target / source)


def positions(matrix: NDArray[np.float64], shape: tuple[int, int]) -> NDArray[np.float64]:
    mapped = np.tensordot(matrix, np.stack([*np.indices(shape), np.ones(shape)]), 1)
    return np.asarray(mapped[:2] / mapped[2] if len(matrix) == 3 else mapped)


@pytest.mark.parametrize("dtype", PIXEL_TYPES)
@pytest.mark.parametrize("method", ["linear", "cubic", "area"])
@pytest.mark.parametrize("channels", [(), (2,), (3,), (4,)])
@pytest.mark.parametrize("shape", [(23, 41), (101, 301), (1, 1), (37, 67)])
def test_resize_matches_opencv(dtype: Any, method: str, channels: tuple[int, ...], shape: tuple[int, int]) -> None:
    image = noise((37, 67, *channels), dtype)
    expected = cv2.resize(image.astype(np.float64), shape[::-1], interpolation=OPENCV_METHODS[method])
    assert_within_one_level(graft.image.resize(graft.asarray(image), shape, method=method).numpy(), expected, dtype)


@pytest.mark.parametrize(("source", "target"), [(67, 41), (6, 9), (10, 5), (1, 7), (100_003, 70_001)])
def test_nearest_resize_has_exact_indices(source: int, target: int) -> None:
    ramp = np.arange(source, dtype=np.float32)
    expected = (2 * np.arange(target) + 1) * source // (2 * target)
    across = graft.image.resize(graft.asarray(ramp[None]), (1, target), method="nearest")
    down = graft.image.resize(graft.asarray(ramp[:, None]), (target, 1), method="NEAREST")
    np.testing.assert_array_equal(across.numpy()[0], expected)
    np.testing.assert_array_equal(down.numpy()[:, 0], expected)


@pytest.mark.parametrize("shape", [(1, 1), (3, 2), (700, 7), (2, 3000)])
def test_area_resize_at_extreme_and_mixed_scales(shape: tuple[int, int]) -> None:
    image = noise((301, 2203), np.uint16)
    expected = area_weights(301, shape[0]) @ image @ area_weights(2203, shape[1]).T
    assert_within_one_level(graft.image.resize(graft.asarray(image), shape, method="area").numpy(), expected, np.uint16)


@pytest.mark.parametrize("dtype", PIXEL_TYPES)
@pytest.mark.parametrize("border", SCIPY_BORDERS)
@pytest.mark.parametrize("order", [0, 1])
@pytest.mark.parametrize("matrix", [AFFINE, PERSPECTIVE], ids=["affine", "perspective"])
def test_warp_and_remap_match_scipy(dtype: Any, border: str, order: int, matrix: NDArray[np.float64]) -> None:
    image, shape, method = noise((61, 143), dtype), (83, 171), ["nearest", "linear"][order]
    where = positions(matrix, shape)
    expected = ndimage.map_coordinates(image.astype(np.float64), where, order=order, mode=SCIPY_BORDERS[border], cval=7)
    source = graft.asarray(image)
    warped = graft.image.warp(source, matrix, shape, method=method, border=border, fill=7)
    remapped = graft.image.remap(source, where[0], where[1], method=method, border=border, fill=7)
    # A position half way between two pixels may round either way.
    decided = (np.abs(where % 1 - 0.5) > 1e-6).all(axis=0)
    assert_within_one_level(warped.numpy()[decided], expected[decided], dtype)
    assert_within_one_level(remapped.numpy()[decided], expected[decided], dtype)


@pytest.mark.parametrize("dtype", PIXEL_TYPES)
@pytest.mark.parametrize("border", OPENCV_BORDERS)
@pytest.mark.parametrize("method", ["linear", "cubic"])
def test_colour_warp_and_remap_match_opencv(dtype: Any, border: str, method: str) -> None:
    # OpenCV rounds positions to 1/32 pixel, so these are multiples of that.
    matrix, shape = np.array([[29, 9, -330], [-7, 35, 101]]) / 32, (70, 150)
    image, (rows, columns) = noise((61, 143, 3), dtype), positions(matrix, shape).astype(np.float32)
    expected = cv2.remap(
        image.astype(np.float32), columns, rows, OPENCV_METHODS[method], None, OPENCV_BORDERS[border], (9, 9, 9)
    )
    source = graft.asarray(image)
    warped = graft.image.warp(source, matrix, shape, method=method, border=border, fill=9)
    remapped = graft.image.remap(source, graft.asarray(rows), graft.asarray(columns), method, border=border, fill=9)
    assert_within_one_level(warped.numpy(), expected, dtype)
    assert_within_one_level(remapped.numpy(), expected, dtype)


def test_warp_keeps_its_precision_across_a_wide_image() -> None:
    image, matrix = noise((9, 20_001), np.uint16), np.array([[1, 1e-4, 0.3], [0.01, 0.9987654321, 0.1]])
    expected = ndimage.affine_transform(image.astype(np.float64), matrix, order=1, mode="grid-constant")
    assert_within_one_level(graft.image.warp(graft.asarray(image), matrix).numpy(), expected, np.uint16)


@pytest.mark.parametrize("wild", [5.36e9, -5.36e9, 1e300, np.inf, np.nan])
@pytest.mark.parametrize("border", SCIPY_BORDERS)
def test_wild_positions_give_the_fill_value(wild: float, border: str) -> None:
    image = graft.asarray(noise((9, 11), np.uint8))
    matrix, maps = np.array([[1, 0, wild], [0, 1, 0]]), (np.zeros((4, 5)), np.full((4, 5), wild))
    assert (graft.image.warp(image, matrix, (4, 5), border=border, fill=42).numpy() == 42).all()
    assert (graft.image.remap(image, *maps, method="cubic", border=border, fill=42).numpy() == 42).all()


def test_whole_pixel_moves_are_exact_beside_a_nan_fill() -> None:
    image = noise((9, 11), np.float32)
    for method in ("nearest", "linear", "cubic"):
        moved = graft.image.warp(graft.asarray(image), [[1, 0, 0], [0, 1, 3]], method=method, fill=np.nan).numpy()
        np.testing.assert_array_equal(moved[:, :8], image[:, 3:])
        assert np.isnan(moved[:, 8:]).all()


@pytest.mark.parametrize("method", ["nearest", "linear", "cubic"])
def test_batches_views_and_overlap(method: str) -> None:
    batch = noise((3, 40, 91, 4), np.uint8)
    for view in (np.s_[:, 3:, 1:], np.s_[::-1, ::-1], np.s_[:, :, ::2, :3]):
        images = graft.asarray(batch)[view]
        resized, warped = graft.image.resize(images, (19, 55), method), graft.image.warp(images, AFFINE, None, method)
        for index, image in enumerate(batch[view]):
            alone = graft.asarray(image)
            np.testing.assert_array_equal(resized.numpy()[index], graft.image.resize(alone, (19, 55), method).numpy())
            graft.image.warp(alone, AFFINE, method=method, out=alone)
            np.testing.assert_array_equal(warped.numpy()[index], alone.numpy())


def test_one_pixel_and_empty_images() -> None:
    pixel = graft.asarray(np.array([[200]], np.uint8))
    for method in OPENCV_METHODS:
        assert (graft.image.resize(pixel, (3, 5), method=method).numpy() == 200).all()
    assert (graft.image.warp(pixel, AFFINE, (3, 5), method="cubic", border="mirror").numpy() == 200).all()
    assert graft.image.resize(pixel, (0, 5)).shape == (0, 5)
    assert (graft.image.warp(pixel[:0], AFFINE, (3, 5), border="wrap", fill=3).numpy() == 3).all()


@pytest.mark.gpu
def test_an_image_past_2_to_the_31_pixels() -> None:
    if graft.default_context().usage().budget < 20e9:
        pytest.skip("needs 20 GB")
    image = graft.zeros((47_000, 47_000), np.uint8)
    image[-2:, -3:] = 200
    assert graft.image.warp(image, [[1, 0, 0], [0, 1, 1]])[-1, -5:].tolist() == [0, 200, 200, 200, 0]
    assert graft.image.resize(image, image.shape, "cubic")[-1, -4:].tolist() == [0, 200, 200, 200]
    table = graft.image.blobs(graft.image.label(image)[0], image).table
    assert table.tolist() == [[6, 46_998, 46_997, 2, 3, 46_998.5, 46_998, 200, 200, 200, 0]]


def test_bad_arguments_are_named() -> None:
    image = graft.asarray(noise((4, 5), np.uint8))
    with pytest.raises(graft.Error, match="rows"):
        graft.image.resize(image, (-1, 5))
    with pytest.raises(graft.Error, match="empty"):
        graft.image.resize(image[:0], (3, 5))
    with pytest.raises(graft.Error, match="matrix"):
        graft.image.warp(image, np.eye(2))
    with pytest.raises(graft.Error, match="matrix"):
        graft.image.warp(image, AFFINE.T)
    with pytest.raises(graft.Error, match="method"):
        graft.image.warp(image, AFFINE, method="area")
    with pytest.raises(graft.Error, match="column_map"):
        graft.image.remap(image, image, image[1:])
