"""The image routines on the types that their kernels do not take, against SciPy, OpenCV and NumPy."""

from typing import Any

import cv2
import numpy as np
import pytest
from common import PADDING, Values, assert_same
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage
from skimage import filters

import graft
from graft import image

OTHER_TYPES = ["?", "i1", "u4", "i4", "u8", "i8", "f2", "f8"]
FILL = 1

each_type = pytest.mark.parametrize("dtype", OTHER_TYPES)


def noise(shape: tuple[int, ...], dtype: str, seed: int = 0, bits: int = 40) -> Values:
    """With more digits than f32 holds, where the type has them."""
    random = np.random.default_rng(seed)
    if dtype == "f2":
        return (random.integers(-2048, 2048, shape) / 16).astype(dtype)
    if np.dtype(dtype).kind == "f":
        return random.uniform(-100, 100, shape).astype(dtype)
    if dtype == "?":
        return random.random(shape) < 0.5
    low, high = max(np.iinfo(dtype).min, -(2**bits)), min(np.iinfo(dtype).max, 2**bits)
    return random.integers(low, high, shape, np.dtype(dtype), endpoint=True)


def windows(pixels: Values, size: tuple[int, int], border: str) -> Values:
    options: dict[str, Any] = {"constant_values": FILL} if border == "constant" else {}
    padded = np.pad(pixels, [(side // 2, (side - 1) // 2) for side in size], PADDING[border], **options)
    return sliding_window_view(padded, size)


def assert_rounded(result: graft.Array, exact: Values, dtype: str) -> None:
    """Within the rounding to dtype, and the error of the arithmetic: f64 for wide types, else f32."""
    assert (result.dtype, result.shape) == (np.dtype(dtype), exact.shape)
    tolerance = (1e-13 if np.dtype(dtype).itemsize > 2 else 2e-6) * np.abs(exact).max()
    if np.dtype(dtype).kind == "f":
        tolerance += float(np.finfo(dtype).eps) * np.abs(exact).max()
    else:
        tolerance += 0.5
        exact = exact.clip(*((0, 1) if dtype == "?" else (float(np.iinfo(dtype).min), float(np.iinfo(dtype).max))))
    np.testing.assert_allclose(result.numpy().astype(float), exact, rtol=0, atol=tolerance)


@each_type
@pytest.mark.parametrize("border", PADDING)
def test_linear_filters(dtype: str, border: str) -> None:
    pixels = noise((37, 45), dtype)
    source, exact = graft.asarray(pixels), pixels.astype(float)
    ours: dict[str, Any] = {"border": border, "fill": FILL}
    theirs: dict[str, Any] = {"mode": border, "cval": FILL}
    for sigma in (1, (5, 0)):
        assert_rounded(image.gaussian(source, sigma, **ours), ndimage.gaussian_filter(exact, sigma, **theirs), dtype)
    for size in (1, (3, 6), (35, 101)):
        assert_rounded(image.box(source, size, **ours), ndimage.uniform_filter(exact, size, **theirs), dtype)
    kernel = noise((4, 7), "f8") / 1000
    assert_rounded(image.correlate(source, kernel, **ours), ndimage.correlate(exact, kernel, **theirs), dtype)
    slopes = ndimage.correlate(exact, np.outer([1, 2, 1], [-1, 0, 1]), **theirs)
    assert_same(image.sobel(source, out=graft.empty(pixels.shape, "f4"), **ours), slopes.astype("f4"), epsilons=1)
    assert image.sobel(source).dtype == ("f8" if pixels.itemsize > 2 else "f4")


@each_type
@pytest.mark.parametrize("border", PADDING)
def test_rank_filters_keep_every_bit(dtype: str, border: str) -> None:
    pixels = noise((23, 41), dtype, bits=64)
    source = graft.asarray(pixels)
    for size in ((3, 3), (4, 9), (35, 34)):
        around, mask = windows(pixels, size, border), noise(size, "?")
        ordered = np.sort(around.reshape(*pixels.shape, -1))
        assert_same(image.median(source, size, border=border, fill=FILL), ordered[..., mask.size // 2])
        assert_same(image.erode(source, size, border=border, fill=FILL), ordered[..., 0])
        assert_same(image.dilate(source, size, border=border, fill=FILL), ordered[..., -1])
        assert_same(image.dilate(source, mask=mask, border=border, fill=FILL), around[:, :, mask].max(2))


@each_type
def test_opening_and_closing_a_batch_in_place(dtype: str) -> None:
    pixels = noise((2, 19, 23, 3), dtype)
    for ours, theirs in ((image.open, ndimage.grey_opening), (image.close, ndimage.grey_closing)):
        source = graft.asarray(pixels)
        ours(source, (3, 4), out=source)
        assert_same(source, theirs(pixels.astype(float), (1, 3, 4, 1), mode="mirror").astype(dtype))


@pytest.mark.parametrize("border", PADDING)
@pytest.mark.parametrize("shape", [(900, 700), (3, 200_000)])
def test_large_images_are_filtered_in_parts(border: str, shape: tuple[int, int]) -> None:
    pixels = noise((shape[0], shape[1] * (16 if graft.default_context().is_gpu else 1)), "i4")
    expected = ndimage.minimum_filter(pixels, (4, 7), mode=border, cval=FILL)
    assert_same(image.erode(pixels, (4, 7), border=border, fill=FILL), expected)


def test_non_finite_f64_touches_only_its_own_windows() -> None:
    pixels = noise((30, 40), "f8")
    pixels[3:6, 3:6], pixels[15, 20], pixels[25, 30] = np.nan, np.inf, -np.inf
    around = windows(pixels, (3, 5), "mirror")
    assert_same(image.erode(pixels, (3, 5)), around.min((2, 3)))
    assert_same(image.median(pixels, (3, 5)), np.sort(around.reshape(30, 40, -1))[..., 7])
    np.testing.assert_allclose(image.box(pixels, (3, 5)).numpy(), around.mean((2, 3)), rtol=0, atol=1e-12)
    np.testing.assert_allclose(image.box(np.full((9, 9), 1e308), 5).numpy(), 1e308, rtol=1e-15)


@each_type
def test_bilateral(dtype: str) -> None:
    pixels = noise((20, 31, 2), dtype)
    exact = pixels.astype(float)
    y, x = np.ogrid[-10:11, -10:11]
    nearness = np.exp(-(y * y + x * x) / 32) * (y * y + x * x <= 100)
    around = np.stack([windows(exact[..., c], (21, 21), "mirror") for c in range(2)], 2)
    distance = np.abs(around - exact[..., None, None]).sum(2, keepdims=True)
    weight = nearness * np.exp(-0.5 * (distance / exact.std()) ** 2)
    assert_rounded(
        image.bilateral(pixels, 21, 4, exact.std()), (weight * around).sum((3, 4)) / weight.sum((3, 4)), dtype
    )


@each_type
def test_adaptive_threshold(dtype: str) -> None:
    pixels = noise((30, 41), dtype)
    mean = ndimage.uniform_filter(pixels.astype(float), 5, mode="mirror")
    mean = mean.astype(dtype) if np.dtype(dtype).kind == "f" else mean.round()
    assert_same(image.adaptive_threshold(pixels, 5), np.where(pixels > mean, 255, 0).astype("u1"))


@each_type
@pytest.mark.parametrize("shape", [(10, 16), (40, 64), (1, 1)])
def test_resize(dtype: str, shape: tuple[int, int]) -> None:
    # OpenCV's weights are f32, which holds those of these scales exactly.
    pixels = noise((20, 32, 3), dtype, bits=64)
    rows, columns = ((2 * np.arange(new) + 1) * old // (2 * new) for old, new in zip((20, 32), shape, strict=True))
    assert_same(image.resize(pixels, shape, "nearest"), pixels[rows][:, columns])
    for method, code in (("linear", cv2.INTER_LINEAR), ("cubic", cv2.INTER_CUBIC)):
        expected = cv2.resize(pixels.astype(float), shape[::-1], interpolation=code)
        assert_rounded(image.resize(pixels, shape, method), expected, dtype)


@each_type
@pytest.mark.parametrize("shape", [(7, 30), (23, 2), (1, 1)])
def test_resize_by_area(dtype: str, shape: tuple[int, int]) -> None:
    pixels = noise((9, 101), dtype)
    fine = pixels.astype(float).repeat(shape[0], 0).repeat(shape[1], 1)
    assert_rounded(image.resize(pixels, shape, "area"), fine.reshape(shape[0], 9, shape[1], 101).mean((1, 3)), dtype)


@each_type
@pytest.mark.parametrize("border", PADDING)
def test_warp_and_remap(dtype: str, border: str) -> None:
    pixels, matrix = noise((21, 33), dtype), np.array([[29, 9, -130.5], [-7, 35, 101.5]]) / 32
    places = np.tensordot(matrix, np.stack([*np.indices(pixels.shape), np.ones(pixels.shape)]), 1)
    mode = f"grid-{border}" if border in ("constant", "wrap") else border
    for order, method in enumerate(("nearest", "linear")):
        expected = ndimage.map_coordinates(pixels.astype(float), places, order=order, mode=mode, cval=FILL)
        assert_rounded(image.warp(pixels, matrix, method=method, border=border, fill=FILL), expected, dtype)
        assert_rounded(image.remap(pixels, places[0], places[1], method, border=border, fill=FILL), expected, dtype)


@each_type
def test_whole_pixel_moves_keep_every_bit(dtype: str) -> None:
    pixels = noise((5, 7), dtype, bits=64)
    moved = image.warp(pixels, [[1, 0, 0], [0, 1, 3]], method="nearest", border="wrap")
    assert_same(moved, np.roll(pixels, -3, 1))
    wild = image.warp(pixels, np.array([[1, 0, np.nan], [0, 1, 0]]), method="cubic", border="wrap", fill=FILL)
    assert_same(wild, np.full_like(pixels, FILL))


@each_type
def test_colour(dtype: str) -> None:
    pixels = noise((6, 9, 3), dtype, bits=64)
    opaque = np.full((6, 9, 1), np.iinfo(dtype).max if pixels.dtype.kind in "iu" else 1, dtype)
    assert_same(image.convert_colour(pixels, "bgr", "rgba"), np.concatenate([pixels[..., ::-1], opaque], 2))
    assert_same(image.convert_colour(pixels[..., 0], "grey", "rgb"), pixels[..., [0, 0, 0]])
    assert_rounded(image.convert_colour(pixels, "rgb", "grey"), pixels @ [0.299, 0.587, 0.114], dtype)


@each_type
@pytest.mark.parametrize("pattern", ["rggb", "grbg", "gbrg", "bggr"])
def test_demosaic(dtype: str, pattern: str) -> None:
    raw = noise((6, 9), dtype, bits=64)
    sites = np.tile(np.reshape(list(pattern), (2, 2)), (3, 5))[:, :9, None] == list("rgb")
    square, cross = np.outer([1, 2, 1], [1, 2, 1]) / 4, np.array([[0, 1, 0], [1, 4, 1], [0, 1, 0]]) / 4
    planes = np.moveaxis(sites * raw[..., None].astype(float), 2, 0)
    expected = [ndimage.correlate(p, k, mode="mirror") for p, k in zip(planes, (square, cross, square), strict=True)]
    colour = image.demosaic(raw, pattern, "rgb")
    assert_rounded(colour, np.stack(expected, 2), dtype)
    np.testing.assert_array_equal(colour.numpy()[sites], raw.ravel())


@each_type
def test_look_up_integral_and_otsu(dtype: str) -> None:
    pixels, table = noise((30, 41), dtype, bits=9), noise((200,), "i4")
    assert_same(
        image.look_up(pixels, table, -50), table[np.clip(pixels.astype(float).round().astype(int) + 50, 0, 199)]
    )
    total = "f8" if pixels.dtype.kind == "f" else "u8" if dtype == "u8" else "i8"
    sums = image.integral(pixels)
    assert sums.dtype == total
    np.testing.assert_allclose(sums.numpy()[1:, 1:], pixels.cumsum(0, total).cumsum(1), rtol=0, atol=1e-9)
    exact = pixels.astype(float if pixels.dtype.kind == "f" else int)
    half_bin = np.ptp(exact) / 512 if pixels.dtype.kind == "f" else 0
    assert image.otsu(pixels).numpy() == pytest.approx(filters.threshold_otsu(exact) + half_bin, abs=1e-9)


def test_look_up_near_the_end_of_i32() -> None:
    pixels = np.array([[-(2**62), 2**31 - 1, 2**31, 2**31 + 1, 2**62]])
    assert image.look_up(pixels, np.arange(4), 2**31 - 1).tolist() == [[0, 0, 1, 2, 3]]


@pytest.mark.parametrize(("dtype", "offset", "step"), [("i4", 2**24, 1), ("i8", -(2**50), 1), ("u8", 0, 2**60)])
def test_otsu_of_wide_integers(dtype: str, offset: int, step: int) -> None:
    pixels = np.array([[offset + step * level for level in (1, 1, 2, 2, 8, 9, 9)]], dtype)
    assert offset + 2 * step <= float(image.otsu(pixels)) < offset + 3 * step


@each_type
def test_blobs(dtype: str) -> None:
    grey = noise((40, 70), dtype)
    labels, count = ndimage.label(noise(grey.shape, "?", seed=1))
    blobs = image.blobs(labels, grey)
    for name in ("minimum", "maximum", "mean"):
        expected = getattr(ndimage, name)(grey.astype(float), labels, np.arange(1, count + 1))
        np.testing.assert_allclose(getattr(blobs, name).numpy(), expected, rtol=1e-12 if name == "mean" else 0)


@each_type
def test_matching(dtype: str) -> None:
    pixels = noise((40, 50), dtype)
    scores = image.match_template(pixels, pixels[11:19, 23:32])
    expected = cv2.matchTemplate(pixels.astype("f4"), pixels[11:19, 23:32].astype("f4"), cv2.TM_CCOEFF_NORMED)
    np.testing.assert_allclose(scores.numpy(), expected, atol=2e-5, strict=True)


@pytest.mark.parametrize("dtype", ["u4", "i4", "u8", "i8", "f8"])
def test_peaks_one_level_high(dtype: str) -> None:
    scores = np.full((7, 9), 2**24, dtype)
    scores[2, 2] = scores[4, 6] = 2**24 + 1
    assert image.find_peaks(scores).tolist() == [[2, 2, 2**24 + 1]]
    np.testing.assert_array_equal(
        image.find_peaks(scores, 3).numpy(), [[2, 2, 2**24 + 1], [4, 6, 2**24 + 1], [np.nan] * 3]
    )


def test_results_of_other_routines_are_taken() -> None:
    mask = noise((20, 30), "?")
    labels, count = image.label(mask, 4)
    expected = ndimage.label(mask)[0]
    assert_same(image.dilate(labels, 3), ndimage.maximum_filter(expected, 3, mode="mirror"))
    assert_same(image.resize(labels, (40, 60), "nearest"), expected.repeat(2, 0).repeat(2, 1))
    assert_same(image.look_up(labels, np.arange(count + 1) % 3), expected.astype(int) % 3)
    frame = noise((20, 30), "u2")
    blurred = image.gaussian(graft.asarray(frame) / 65535, 2)
    np.testing.assert_allclose(blurred.numpy(), ndimage.gaussian_filter(frame / 65535, 2, mode="mirror"), rtol=1e-6)


@each_type
@pytest.mark.parametrize("shape", [(0, 5), (0, 4, 4, 3)])
def test_empty_images(dtype: str, shape: tuple[int, ...]) -> None:
    empty = graft.zeros(shape, dtype)
    for result in (
        image.gaussian(empty, 1),
        image.median(empty, 3),
        image.open(empty, 3),
        image.warp(empty, np.eye(3)),
    ):
        assert (result.dtype, result.shape) == (np.dtype(dtype), shape)
    assert image.adaptive_threshold(empty, 3).shape == image.bilateral(empty, 3, 1, 1).shape == shape
