"""Colour conversion, demosaicing, look-up tables, Otsu's threshold and the integral image."""

from typing import Any

import cv2
import numpy as np
import pytest
from pictures import PIXEL_TYPES, assert_within_one_level, noise
from skimage import data, filters

import graft

CHANNELS = {"grey": (), "bgr": (3,), "bgra": (4,), "rgb": (3,), "rgba": (4,)}


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize(("source", "target"), [(s, t) for s in CHANNELS for t in CHANNELS if s != t])
def test_conversion_matches_opencv(dtype: Any, source: str, target: str) -> None:
    image = noise((13, 37, *CHANNELS[source]), dtype)
    code = getattr(cv2, f"COLOR_{source}2{target}".upper().replace("GREY", "GRAY"))
    # OpenCV's integer weights are too coarse for 16 bits.
    expected = cv2.cvtColor(image.astype(np.float32) if target == "grey" else image, code)
    assert_within_one_level(graft.image.convert_colour(graft.asarray(image), source, target).numpy(), expected, dtype)


def test_conversion_of_a_batch_and_in_place() -> None:
    batch = noise((2, 5, 7, 4), np.int16)
    images = graft.asarray(batch)
    grey = graft.image.convert_colour(images, "BGRA", "gray")
    assert_within_one_level(grey.numpy(), batch @ np.array([[0.114], [0.587], [0.299], [0]]), np.int16)
    graft.image.convert_colour(images, "bgra", "rgba", out=images)
    np.testing.assert_array_equal(images.numpy(), batch[..., [2, 1, 0, 3]])


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("pattern", ["rggb", "grbg", "gbrg", "bggr"])
@pytest.mark.parametrize("target", ["bgr", "rgb", "bgra", "rgba"])
def test_demosaic_matches_opencv_inside(dtype: Any, pattern: str, target: str) -> None:
    raw = noise((39, 141), dtype)
    expected = cv2.cvtColor(raw, getattr(cv2, f"COLOR_Bayer{pattern.upper()}2{target.upper()}"))
    colour = graft.image.demosaic(graft.asarray(raw), pattern, target).numpy()
    assert_within_one_level(colour[1:-1, 1:-1], expected[1:-1, 1:-1], dtype)


@pytest.mark.parametrize("dtype", PIXEL_TYPES)
def test_demosaic_restores_a_plain_colour_up_to_the_edges(dtype: Any) -> None:
    raw = graft.asarray(np.tile(np.array([[200, 100], [100, 30]], dtype), (2, 3, 4))[:, :5, :7, None])
    assert (graft.image.demosaic(raw, "rggb").numpy() == [30, 100, 200]).all()
    np.testing.assert_allclose(graft.image.demosaic(raw, "rggb", "grey").numpy(), np.full(raw.shape, 121.92), atol=0.1)
    assert (graft.image.demosaic(raw[0, :1, :1], "rggb").numpy() == 200).all()


def test_look_up_matches_opencv() -> None:
    image, table = noise((13, 37, 3), np.uint8), noise((256, 3), np.float32)
    source = graft.asarray(image)
    np.testing.assert_array_equal(graft.image.look_up(source, table).numpy(), cv2.LUT(image, table[None]))
    np.testing.assert_array_equal(graft.image.look_up(source, table[:, 1]).numpy(), table[image, 1])
    np.testing.assert_array_equal(graft.image.look_up(source[..., 0], table).numpy(), table[image[..., 0]])


@pytest.mark.parametrize("dtype", [np.int16, np.float32])
def test_look_up_clamps_to_the_table(dtype: Any) -> None:
    image, table = (noise((13, 37), np.int16) / 50).astype(dtype), noise((700,), np.uint8)
    expected = table[np.clip(np.rint(image).astype(int) + 300, 0, 699)]
    np.testing.assert_array_equal(graft.image.look_up(graft.asarray(image), table, first=-300).numpy(), expected)


@pytest.mark.parametrize("name", ["coins", "brick", "camera"])
def test_otsu_matches_opencv_and_scikit_image(name: str) -> None:
    image = getattr(data, name)()
    deep = image.astype(np.uint16) * 200 + noise(image.shape, np.uint8)
    real = image.astype(np.float32) ** 1.1 - 40
    for pixels in (image, deep):
        assert graft.image.otsu(graft.asarray(pixels)).numpy() == cv2.threshold(pixels, 0, 1, cv2.THRESH_OTSU)[0]
    signed = graft.image.otsu(graft.asarray(image.astype(np.int16) - 200))
    assert signed.numpy() == filters.threshold_otsu(image) - 200.0
    # scikit-image gives the middle of the last dark bin, which would split that bin; this is its upper edge.
    expected = filters.threshold_otsu(real) + np.ptp(real) / 512
    assert graft.image.otsu(graft.asarray(real)).numpy() == pytest.approx(expected, abs=1e-3)


def test_otsu_per_image_and_channel() -> None:
    batch = data.astronaut().reshape(2, 256, 512, 3)
    expected = [[filters.threshold_otsu(image[..., channel]) for channel in range(3)] for image in batch]
    np.testing.assert_array_equal(graft.image.otsu(graft.asarray(batch)).numpy(), expected)
    np.testing.assert_array_equal(graft.image.otsu(graft.asarray(batch[1])).numpy(), expected[1])


@pytest.mark.parametrize("dtype", PIXEL_TYPES)
def test_otsu_of_a_flat_image_leaves_nothing_above(dtype: Any) -> None:
    assert graft.image.otsu(graft.asarray(np.full((3, 5), 77, dtype))).numpy() == 77


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("missing", [np.nan, np.inf, -np.inf])
def test_otsu_leaves_out_missing_pixels(dtype: str, missing: float) -> None:
    assert 2 <= float(graft.image.otsu(np.array([[1, 1, 2, 2, 8, 9, 9, missing]], dtype))) < 8
    coins = data.coins().astype(dtype)
    coins[:200] = missing
    batch = np.stack([coins, np.full_like(coins, missing), np.where(np.isfinite(coins), 7, coins)])[..., None]
    expected = filters.threshold_otsu(coins[200:]) + np.ptp(coins[200:]) / 512
    np.testing.assert_allclose(graft.image.otsu(batch).numpy()[:, 0], [expected, np.nan, 7], rtol=1e-6)


@pytest.mark.parametrize("dtype", PIXEL_TYPES)
@pytest.mark.parametrize("shape", [(1, 1), (301, 517), (13, 37, 3)])
def test_integral_matches_opencv(dtype: Any, shape: tuple[int, ...]) -> None:
    image = noise(shape, dtype)
    table = graft.image.integral(graft.asarray(image)).numpy()
    assert table.dtype == (np.float64 if dtype == np.float32 else np.int64)
    np.testing.assert_allclose(table, cv2.integral(image, sdepth=cv2.CV_64F), rtol=1e-13)


def test_integral_of_a_batch_and_of_nothing() -> None:
    batch = noise((2, 5, 7, 2), np.uint8)
    expected = np.pad(batch.cumsum(1).cumsum(2), [(0, 0), (1, 0), (1, 0), (0, 0)])
    np.testing.assert_array_equal(graft.image.integral(graft.asarray(batch)).numpy(), expected)
    np.testing.assert_array_equal(graft.image.integral(graft.asarray(batch[0, :0, :, 0])).numpy(), np.zeros((1, 8)))


def test_bad_arguments_are_named() -> None:
    image = graft.asarray(noise((4, 5, 3), np.uint8))
    with pytest.raises(graft.Error, match="channels"):
        graft.image.convert_colour(image, "bgra", "grey")
    with pytest.raises(graft.Error, match="channel"):
        graft.image.demosaic(image, "rggb")
    with pytest.raises(graft.Error, match="table"):
        graft.image.look_up(image, np.zeros((256, 2)))
    with pytest.raises(graft.Error, match="table"):
        graft.image.look_up(image, np.zeros(0))
    with pytest.raises(graft.Error, match="empty"):
        graft.image.otsu(image[:0])
