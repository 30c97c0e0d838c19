"""Template matching and peaks."""

from typing import Any

import cv2
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from pictures import PIXEL_TYPES, noise
from scipy import ndimage
from skimage import data
from skimage.morphology import local_maxima

import graft


def match(image: NDArray[Any], template: NDArray[Any]) -> NDArray[Any]:
    return graft.image.match_template(graft.asarray(image), graft.asarray(template)).numpy()


def by_definition(image: NDArray[Any], template: NDArray[Any]) -> NDArray[np.float64]:
    patches = sliding_window_view(image.astype(np.float64), template.shape)
    patches = patches - patches.mean(axis=(2, 3), keepdims=True)
    centred = template - template.mean(dtype=np.float64)
    norms = np.sqrt((patches**2).sum(axis=(2, 3)) * (centred**2).sum())
    return np.asarray(np.tensordot(patches, centred) / np.where(norms > 0, norms, np.inf))


@pytest.mark.parametrize("dtype", PIXEL_TYPES)
@pytest.mark.parametrize("channels", [(), (3,)])
@pytest.mark.parametrize("size", [(7, 12), (45, 9), (45, 67)])
def test_scores_match_opencv(dtype: Any, channels: tuple[int, ...], size: tuple[int, int]) -> None:
    image, template = noise((45, 67, *channels), dtype), noise((*size, *channels), dtype, seed=2)
    expected = cv2.matchTemplate(image.astype(np.float32), template.astype(np.float32), cv2.TM_CCOEFF_NORMED)
    np.testing.assert_allclose(match(image, template), expected, atol=2e-5, strict=True)


def test_tall_images_and_batches_are_matched_in_parts() -> None:
    batch, template = noise((3, 1500, 900, 1), np.uint8), noise((20, 31), np.uint8)
    expected = [cv2.matchTemplate(image, template, cv2.TM_CCOEFF_NORMED) for image in batch]
    np.testing.assert_allclose(match(batch, template), np.array(expected)[..., None], atol=2e-5)


@pytest.mark.parametrize(
    ("dtype", "level"), [(np.uint8, 254), (np.uint16, 65534), (np.int16, -32768), (np.float32, 1e3)]
)
def test_flat_patches_score_zero_and_faint_ones_stay_right(dtype: Any, level: float) -> None:
    image, template = noise((60, 90), dtype), noise((9, 11), dtype, seed=2)
    image[10:50, 20:80] = level
    image[40, 70] += 1
    scores = match(image, template)
    assert (scores[10:30, 20:55] == 0).all()
    np.testing.assert_allclose(scores, by_definition(image, template), atol=5e-4)
    assert (match(image, image[10:20, 20:30]) == 0).all()
    assert (match(image, image[:1, :1]) == 0).all()


def test_a_nan_spoils_only_its_own_image() -> None:
    batch = noise((2, 20, 30, 1), np.float32)
    batch[0, 5, 5] = np.nan
    scores = match(batch, batch[1, :4, :4])
    assert np.isnan(scores[0]).all()
    assert scores[1, 0, 0, 0] == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize(
    ("dtype", "outliers"), [("f4", [1e3]), ("f4", [1e9]), ("f4", [-3e38, 1e20, 1e9]), ("f8", [1e100, -1e15])]
)
def test_outliers_change_only_their_own_patches(dtype: str, outliers: list[float]) -> None:
    image = noise((60, 90), np.float32).astype(dtype)
    image[40:, :20] = 0.7
    image[50, 50 : 50 + 12 * len(outliers) : 12] = outliers
    scores = match(image, image[5:13, 7:15])
    assert scores[5, 7] == pytest.approx(1, abs=1e-6)
    assert (scores[40:, :13] == 0).all()
    np.testing.assert_allclose(scores[:40], by_definition(image, image[5:13, 7:15])[:40], atol=2e-5)
    np.testing.assert_allclose(scores[:, 13:], by_definition(image, image[5:13, 7:15])[:, 13:], atol=2e-5)


def test_an_outlier_in_a_tall_batch_of_wide_integers() -> None:
    batch = noise((2, 1500, 800, 2), np.uint8).astype(np.int64)
    expected = match(batch.astype(np.uint8), batch[1, :9, :7])
    batch[1, -1, -1, 0] = 2**50
    scores = match(batch, batch[1, :9, :7])
    np.testing.assert_allclose(scores[:, :-1], expected[:, :-1], atol=2e-5)


def test_a_nan_spoils_its_image_beside_one_with_an_outlier() -> None:
    batch = noise((2, 20, 30, 1), np.float32)
    batch[:, 15, 25, 0] = np.nan, 1e9
    scores = match(batch, batch[1, :4, :4])
    assert np.isnan(scores[0]).all()
    assert scores[1, 0, 0, 0] == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_f64_of_any_scale(scale: float) -> None:
    image = noise((20, 30), np.float32).astype(np.float64)
    np.testing.assert_allclose(
        match(image * scale, image[:5, :6] * scale), by_definition(image, image[:5, :6]), atol=2e-5
    )


@pytest.mark.parametrize("shift", [(0, 0), (0.3, -0.4), (-2.5, 7.25)])
def test_a_shift_is_found_to_a_tenth_of_a_pixel(shift: tuple[float, float]) -> None:
    coins = ndimage.gaussian_filter(data.coins().astype(np.float32), 1)
    scores = graft.image.match_template(
        graft.asarray(ndimage.shift(coins, shift)), graft.asarray(coins[90:154, 70:134])
    )
    row, column, score = graft.image.find_peaks(scores).numpy()[0]
    assert (row - 90, column - 70) == pytest.approx(shift, abs=0.1)
    assert score > 0.99


def test_the_top_of_a_slanted_quadratic_is_exact() -> None:
    rows, columns = np.indices((9, 12)) - np.array([4.3, 6.6])[:, None, None]
    hill = (1 - rows**2 - rows * columns - 2 * columns**2).astype(np.float32)
    np.testing.assert_allclose(graft.image.find_peaks(graft.asarray(hill)).numpy()[0, :2], [4.3, 6.6], atol=1e-5)


@pytest.mark.parametrize("radius", [1, 6, 10**9])
def test_peaks_match_a_maximum_filter(radius: int) -> None:
    batch = noise((2, 50, 71, 1), np.float32)
    peaks = graft.image.find_peaks(graft.asarray(batch), count=5, radius=radius).numpy()
    for scores, found in zip(batch[..., 0], peaks, strict=True):
        tops = np.sort(scores[scores == ndimage.maximum_filter(scores, 2 * min(radius, 71) + 1)])[::-1][:5]
        places = [np.argwhere(scores == top)[0] for top in tops]
        np.testing.assert_array_equal(found[: len(tops), 2], tops)
        np.testing.assert_allclose(found[: len(tops), :2], places, atol=1)
        assert np.isnan(found[len(tops) :]).all()


def test_plateaus_edges_and_nan() -> None:
    scores = np.array([[9, 1, 1, 1, np.nan], [1, 1, 1, 1, 1], [0, 0, 5, 5, 0]], np.float32)
    peaks = graft.image.find_peaks(graft.asarray(scores), count=20).numpy()
    np.testing.assert_allclose(peaks[:2], np.array([[0, 0, 9], [2, 2.5, 5]]))
    assert np.isnan(peaks[2:]).all()
    np.testing.assert_array_equal(graft.image.find_peaks(graft.asarray(scores)).numpy(), [[0, 0, 9]])
    assert np.isnan(graft.image.find_peaks(graft.asarray(scores[:0])).numpy()).all()


def test_a_u_shaped_plateau_is_one_peak() -> None:
    scores = np.pad(np.array([[5, 0, 5], [5, 0, 5], [5, 5, 5]], np.float32), 2)
    peaks = graft.image.find_peaks(scores, count=3).numpy()
    assert peaks[0, 2] == 5
    assert np.isnan(peaks[1:]).all()


@pytest.mark.parametrize("shape", [(3, 40, 51, 1), (1, 200, 5, 1)])
def test_plateaus_match_scikit_image(shape: tuple[int, ...]) -> None:
    batch = ndimage.median_filter(noise(shape, np.uint8) // 40, (1, 3, 3, 1))
    for scores, peaks in zip(batch[..., 0], graft.image.find_peaks(batch, count=200).numpy(), strict=True):
        labels, count = ndimage.label(local_maxima(scores), np.ones((3, 3)))
        firsts = np.array([np.argwhere(labels == label)[0] for label in range(1, count + 1)])
        tops = scores[tuple(firsts.T)].astype(int)
        order = np.argsort(-tops, kind="stable")
        np.testing.assert_array_equal(peaks[:count, 2], tops[order])
        np.testing.assert_allclose(peaks[:count, :2], firsts[order], atol=1)
        assert np.isnan(peaks[count:]).all()


def test_bad_arguments_are_named() -> None:
    image = noise((8, 9, 3), np.uint8)
    for template in (image[..., 0], image[:0], noise((9, 2, 3), np.uint8), np.stack([image, image])):
        with pytest.raises(graft.Error, match="pattern"):
            match(image, template)
    with pytest.raises(graft.Error, match="radius"):
        graft.image.find_peaks(graft.asarray(image[..., 0]), radius=0)
    with pytest.raises(graft.Error, match="count"):
        graft.image.find_peaks(graft.asarray(image[..., 0]), count=-1)
