"""Image filters against scipy.ndimage and OpenCV."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import cv2
import numpy as np
import pytest
from common import PADDING
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import ndimage

import graft
from graft import image

Pixels = NDArray[Any]
Size = tuple[int, int]

CV_BORDERS = {"mirror": cv2.BORDER_REFLECT_101, "reflect": cv2.BORDER_REFLECT, "nearest": cv2.BORDER_REPLICATE}
FILL = 7

each_type = pytest.mark.parametrize("dtype", ["u1", "u2", "i2", "f4"])
each_border = pytest.mark.parametrize("border", PADDING)


def noise(shape: tuple[int, ...], dtype: str = "u1", seed: int = 0) -> Pixels:
    """Random values over an integer type's whole range, or between -100 and 100."""
    random = np.random.default_rng(seed)
    if dtype == "f4":
        return random.uniform(-100, 100, shape).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, np.dtype(dtype), endpoint=True)


def weights(*shape: int) -> Pixels:
    values = np.random.default_rng(shape).uniform(-0.3, 1, shape)
    return np.asarray(values / np.abs(values).sum())


def scattered_mask(size: Size) -> Pixels:
    mask = np.random.default_rng(size).random(size) < max(0.02, min(0.5, 10 / np.prod(size)))
    mask[0, -1] = True
    return mask


def windows(pixels: Pixels, size: Size, border: str = "mirror") -> Pixels:
    """Every pixel's window: an oracle that, unlike SciPy's rank filters, also holds far outside a small image."""
    options: dict[str, Any] = {"constant_values": FILL} if border == "constant" else {}
    padded = np.pad(pixels, [(side // 2, (side - 1) // 2) for side in size], PADDING[border], **options)
    return sliding_window_view(padded, size)


def median_of(values: Pixels) -> Pixels:
    flat = values.reshape(*values.shape[:2], -1)
    return np.sort(flat)[..., flat.shape[2] // 2]


def assert_same(result: graft.Array, expected: Pixels) -> None:
    np.testing.assert_array_equal(result.numpy(), expected, strict=True)


def assert_rounded(result: graft.Array, exact: Pixels, dtype: str) -> None:
    """Within the rounding to dtype, plus f32 arithmetic's error on that type's range."""
    found = result.numpy()
    assert found.dtype == dtype
    if dtype == "f4":
        np.testing.assert_allclose(found, exact, rtol=0, atol=2e-4)
    else:
        limits = np.iinfo(dtype)
        np.testing.assert_allclose(found, exact.clip(limits.min, limits.max), rtol=0, atol=0.5 + 2e-6 * limits.max)


@each_type
@each_border
def test_gaussian(dtype: str, border: str) -> None:
    pixels = noise((150, 203), dtype)
    for sigma in (0.6, 2, 4, (0, 1.5), (9, 0), (5, 1), (12, 30)):
        exact = ndimage.gaussian_filter(pixels.astype(float), sigma, mode=border, cval=FILL)
        assert_rounded(image.gaussian(graft.asarray(pixels), sigma, border=border, fill=FILL), exact, dtype)


def test_gaussian_radius() -> None:
    pixels = noise((40, 50), "f4")
    exact = ndimage.gaussian_filter(pixels.astype(float), 3, mode="mirror", radius=(2, 5))
    assert_rounded(image.gaussian(graft.asarray(pixels), 3, radius=(2, 5)), exact, "f4")
    assert_same(image.gaussian(graft.asarray(pixels), 1e-200, radius=2), pixels)


@each_type
@each_border
def test_rectangles(dtype: str, border: str) -> None:
    pixels = noise((261, 475), dtype)
    source = graft.asarray(pixels)
    for size in (1, 2, (3, 6), (14, 7), 15, (33, 16), 34, (3, 64), (95, 1), (1, 255), (290, 33), (40, 601)):
        mean = ndimage.uniform_filter(pixels.astype(float), size, mode=border, cval=FILL)
        assert_rounded(image.box(source, size, border=border, fill=FILL), mean, dtype)
        for ours, theirs in ((image.erode, ndimage.minimum_filter), (image.dilate, ndimage.maximum_filter)):
            assert_same(ours(source, size, border=border, fill=FILL), theirs(pixels, size, mode=border, cval=FILL))


@pytest.mark.parametrize("length", [7, 15, 33, 34, 63, 64, 65, 224, 256, 257, 287, 288, 513, 700])
def test_long_windows_reach_exactly_as_far_as_they_should(length: int) -> None:
    # In noise nearly every long window holds an extreme, so ramps are the sharper test.
    ramp = np.add.outer(np.arange(900), np.arange(37) * 3).astype("u2")
    for pixels, size in ((ramp, (length, 1)), (ramp.T, (1, length))):
        source = graft.asarray(pixels)
        assert_same(image.erode(source, size), ndimage.minimum_filter(pixels, size, mode="mirror"))
        assert_same(image.dilate(source, size), ndimage.maximum_filter(pixels, size, mode="mirror"))


@each_type
@each_border
def test_correlations(dtype: str, border: str) -> None:
    pixels = noise((70, 131), dtype)
    source = graft.asarray(pixels)
    for size in ((1, 1), (3, 3), (4, 7), (1, 70), (67, 1), (35, 36)):
        around = windows(pixels.astype(float), size, border)
        kernel, down, across = weights(*size), 1.5 * weights(size[0]), weights(size[1])
        found = image.correlate(source, kernel, border=border, fill=FILL)
        assert_rounded(found, np.einsum("yxij,ij->yx", around, kernel), dtype)
        found = image.correlate_separable(source, down, across, border=border, fill=FILL)
        assert_rounded(found, np.einsum("yxij,ij->yx", around, np.outer(down, across)), dtype)


@pytest.mark.parametrize("border", CV_BORDERS)
def test_sobel(border: str) -> None:
    pixels = noise((67, 90))
    source = graft.asarray(pixels)
    for axis in (0, 1, -1):
        assert_same(image.sobel(source, axis, border=border), ndimage.sobel(pixels.astype("f4"), axis, mode=border))
    for y, x, size in ((0, 1, 5), (2, 0, 3), (1, 1, 7), (3, 2, 9)):
        expected = cv2.Sobel(pixels, cv2.CV_32F, x, y, ksize=size, borderType=CV_BORDERS[border])
        assert_same(image.sobel(source, order=(y, x), size=size, border=border), expected)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("size", [3, 9, 21])
def test_bilateral_as_opencv(channels: int, size: int) -> None:
    pixels = noise((60, 77, channels)).squeeze()
    found = image.bilateral(graft.asarray(pixels), size, sigma_space=3, sigma_range=60).numpy()
    np.testing.assert_allclose(found.astype(int), cv2.bilateralFilter(pixels, size, 60, 3), rtol=0, atol=1)


@pytest.mark.parametrize(("dtype", "channels"), [("u1", 4), ("u2", 2), ("i2", 1), ("f4", 3)])
@each_border
def test_bilateral(dtype: str, channels: int, border: str) -> None:
    pixels = noise((35, 41, channels), dtype)
    sigma = float(pixels.std())
    y, x = np.ogrid[-2:3, -10:11]
    nearness = np.exp(-(y * y + x * x) / 32) * (25 * y * y + x * x <= 100)
    around = np.stack([windows(pixels[..., c].astype(float), (5, 21), border) for c in range(channels)], 2)
    distance = np.abs(around - pixels[..., None, None]).sum(2, keepdims=True)
    weight = nearness * np.exp(-0.5 * (distance / sigma) ** 2)
    found = image.bilateral(graft.asarray(pixels), (5, 21), sigma_space=4, sigma_range=sigma, border=border, fill=FILL)
    assert_rounded(found, (weight * around).sum((3, 4)) / weight.sum((3, 4)), dtype)


@each_type
@each_border
def test_median(dtype: str, border: str) -> None:
    for shape, sizes in (
        ((75, 140), [(1, 1), (3, 3), (5, 5), (7, 7), (2, 4), (1, 9), (11, 6)]),
        ((20, 70), [(15, 15), (35, 34), (64, 9), (3, 66)]),
    ):
        pixels = noise(shape, dtype)
        for size in sizes:
            found = image.median(graft.asarray(pixels), size, border=border, fill=FILL)
            assert_same(found, median_of(windows(pixels, size, border)))


@pytest.mark.parametrize("size", [3, 5, 7, 15, 101, 255])
def test_median_as_opencv(size: int) -> None:
    pixels = noise((301, 333)) // 4 + (np.indices((301, 333)).sum(0) // 60 % 2 * 190).astype("u1")
    assert_same(image.median(graft.asarray(pixels), size, border="nearest"), cv2.medianBlur(pixels, size))


def test_median_counts_past_16_bits() -> None:
    pixels = np.full((5, 6), 9, "u1")
    pixels[:, :2] = 200
    assert_same(
        image.median(graft.asarray(pixels), 401, border="nearest"), median_of(windows(pixels, (401, 401), "nearest"))
    )


@each_type
@each_border
def test_masks(dtype: str, border: str) -> None:
    pixels = noise((70, 131), dtype)
    source = graft.asarray(pixels)
    for size in ((3, 3), (4, 7), (1, 40), (37, 35)):
        mask = scattered_mask(size)
        around = windows(pixels, size, border)[:, :, mask]
        assert_same(image.erode(source, mask=mask, border=border, fill=FILL), around.min(2))
        assert_same(image.dilate(source, mask=mask, border=border, fill=FILL), around.max(2))


@each_border
@pytest.mark.parametrize("size", [(3, 3), (4, 6), (34, 5)])
def test_open_and_close(border: str, size: Size) -> None:
    pixels = noise((70, 81), "u2")
    source, mask = graft.asarray(pixels), scattered_mask(size)
    for ours, theirs in ((image.open, ndimage.grey_opening), (image.close, ndimage.grey_closing)):
        assert_same(ours(source, size, border=border, fill=FILL), theirs(pixels, size, mode=border, cval=FILL))
        expected = theirs(pixels, footprint=mask, mode=border, cval=FILL)
        assert_same(ours(source, mask=mask, border=border, fill=FILL), expected)


def test_binary_images() -> None:
    pixels = noise((50, 61)) > 90
    source = graft.asarray(pixels)
    assert_same(image.open(source, 3, border="constant"), ndimage.binary_opening(pixels, np.ones((3, 3))))
    assert_same(image.median(source, 5), ndimage.median_filter(pixels, 5, mode="mirror"))
    assert_same(
        image.erode(source, 2, border="constant", fill=0.2), ndimage.minimum_filter(pixels, 2, mode="constant", cval=1)
    )


@pytest.mark.parametrize("size", [11, 51])
@pytest.mark.parametrize("invert", [False, True])
def test_adaptive_threshold(size: int, invert: bool) -> None:
    pixels = noise((90, 101))
    kind = cv2.THRESH_BINARY_INV if invert else cv2.THRESH_BINARY
    for mean, method in (("box", cv2.ADAPTIVE_THRESH_MEAN_C), ("Gaussian", cv2.ADAPTIVE_THRESH_GAUSSIAN_C)):
        found = image.adaptive_threshold(graft.asarray(pixels), size, 4, mean=mean, invert=invert, border="nearest")
        assert_same(found, cv2.adaptiveThreshold(pixels, 255, method, kind, size, 4))


@pytest.mark.parametrize("mean", ["box", "gaussian"])
@pytest.mark.parametrize(
    ("dtype", "level"),
    [("f4", 0.7), ("f4", -3e38), ("f4", 1e-42), ("f4", np.inf), ("f8", 0.7), ("u2", 65533), ("i8", 2**60 + 1)],
)
def test_a_flat_region_is_not_above_its_mean(mean: str, dtype: str, level: float) -> None:
    pixels = np.full((9, 11), level, dtype)
    for size in (3, 7, (5, 41), 1001):
        assert not image.adaptive_threshold(pixels, size, mean=mean).numpy().any()
        assert image.adaptive_threshold(pixels, size, mean=mean, invert=True).numpy().all()


@pytest.mark.parametrize("mean", ["box", "gaussian"])
def test_a_threshold_finds_one_last_bit_on_a_ramp(mean: str) -> None:
    pixels = (np.add.outer(np.arange(40) * 3, np.arange(50)) / 1024 + 0.7).astype("f4")
    pixels[20, 30] = np.nextafter(pixels[20, 30], np.float32(1))
    found = image.adaptive_threshold(pixels, 7, mean=mean).numpy()
    assert np.argwhere(found[3:-3, 3:-3]).tolist() == [[17, 27]]


def test_a_slice_has_a_border_of_its_own() -> None:
    pixels = np.pad(np.ones((3, 3), "u1"), 2, constant_values=200)
    assert_same(image.dilate(graft.asarray(pixels)[2:-2, 2:-2], 3), np.ones((3, 3), "u1"))


def test_an_even_opening_can_raise_a_mirrored_edge() -> None:
    pixels = np.array([[9, 9, 0, 9]], "u1")
    for row in (pixels, pixels[:, ::-1], np.array([[9, 9, 9, 0]], "u1"), np.array([[0, 9, 9, 9]], "u1")):
        assert (image.open(row, (1, 2), border="nearest").numpy() <= row).all()
    assert image.open(np.array([[9, 9, 9, 0]], "u1"), (1, 2)).tolist() == [[9, 9, 9, 9]]


# One of each path through the library.
FILTERS: dict[str, Callable[..., graft.Array]] = {
    "gaussian": lambda a, **more: image.gaussian(a, 1.5, **more),
    "wide gaussian": lambda a, **more: image.gaussian(a, 6, **more),
    "box": lambda a, **more: image.box(a, (3, 5), **more),
    "wide box": lambda a, **more: image.box(a, 40, **more),
    "correlate": lambda a, **more: image.correlate(a, weights(4, 3), **more),
    "median 3": lambda a, **more: image.median(a, 3, **more),
    "median 7": lambda a, **more: image.median(a, 7, **more),
    "median 9": lambda a, **more: image.median(a, 9, **more),
    "erode": lambda a, **more: image.erode(a, 3, **more),
    "tall dilate": lambda a, **more: image.dilate(a, (35, 1), **more),
    "masked close": lambda a, **more: image.close(a, mask=scattered_mask((3, 4)), **more),
    "threshold": lambda a, **more: image.adaptive_threshold(a, 5, **more),
    "bilateral": lambda a, **more: image.bilateral(a, 5, sigma_space=2, sigma_range=50, **more),
}
each_filter = pytest.mark.parametrize("name", FILTERS)


@pytest.mark.parametrize("name", [name for name in FILTERS if name != "bilateral"])
@pytest.mark.parametrize(("dtype", "channels"), [("u1", 3), ("u2", 4), ("f4", 2)])
def test_channels_and_batches_are_filtered_apart(name: str, dtype: str, channels: int) -> None:
    pixels = noise((2, 66, 69, channels), dtype)
    found = FILTERS[name](graft.asarray(pixels)).numpy()
    for n, c in np.ndindex(2, channels):
        assert_same(FILTERS[name](graft.asarray(pixels[n, :, :, c])), found[n, :, :, c])


@each_filter
@pytest.mark.parametrize("view", [np.s_[1:-2, 3:], np.s_[::-1, ::-2]])
def test_views_in_and_out(name: str, view: tuple[slice, slice]) -> None:
    pixels, canvas = noise((83, 149)), noise((83, 149), seed=1)
    target = graft.asarray(canvas)
    FILTERS[name](graft.asarray(pixels.T).T[view], out=target[view])
    canvas[view] = FILTERS[name](graft.asarray(pixels[view])).numpy()
    assert_same(target, canvas)


@pytest.mark.gpu
@each_filter
def test_work_cut_into_many_launches(name: str) -> None:
    pixels = noise((2, 70, 9000, 2), "u2")
    with graft.Context() as context:
        context.set_launch_time(0.001)
        found = FILTERS[name](graft.asarray(pixels, context=context)).numpy()
    assert_same(FILTERS[name](graft.asarray(pixels)), found)


@each_filter
def test_in_place(name: str) -> None:
    source = graft.asarray(noise((150, 170)))
    expected = FILTERS[name](source).numpy()
    FILTERS[name](source, out=source)
    assert_same(source, expected)


@each_filter
@pytest.mark.parametrize("shape", [(0, 5), (5, 0), (0, 4, 4, 3)])
def test_empty_images(name: str, shape: tuple[int, ...]) -> None:
    assert FILTERS[name](graft.zeros(shape, "u1")).shape == shape


@each_border
@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (4, 1), (2, 3)])
def test_windows_larger_than_the_image(border: str, shape: Size) -> None:
    for dtype, size in (("u1", (3, 3)), ("u1", (9, 12)), ("f4", (70, 41))):
        pixels = noise(shape, dtype)
        source, around = graft.asarray(pixels), windows(pixels, size, border)
        assert_rounded(image.box(source, size, border=border, fill=FILL), around.mean((2, 3), float), dtype)
        assert_same(image.erode(source, size, border=border, fill=FILL), around.min((2, 3)))
        assert_same(image.median(source, size, border=border, fill=FILL), median_of(around))


def test_more_tiles_than_a_grid_holds() -> None:
    tall = noise((4_200_000, 1))
    assert_same(image.erode(graft.asarray(tall), (3, 1)), np.minimum.reduce(windows(tall, (3, 1))[..., 0], 2))
    batch = noise((66_000, 1, 2, 1))
    assert_same(image.dilate(graft.asarray(batch), 3), np.repeat(batch.max(2, keepdims=True), 2, 2))


def test_out_of_another_type_gets_unrounded_values() -> None:
    pixels = noise((40, 45))
    exact = ndimage.correlate(pixels.astype(float), [[1.5, -2]], mode="mirror")
    for dtype in ("f4", "f8", "i2", "i4", "u2"):
        out = image.correlate(graft.asarray(pixels), [[1.5, -2]], out=graft.empty(pixels.shape, dtype))
        expected = exact if dtype[0] == "f" else exact.round().clip(np.iinfo(dtype).min)
        assert_same(out, expected.astype(dtype))


@pytest.mark.parametrize("size", [(3, 3), (5, 5), (6, 9), (35, 3)])
def test_non_finite_values_touch_only_their_own_windows(size: Size) -> None:
    pixels = noise((120, 90), "f4")
    pixels[10:13, 10:14], pixels[50:56, 40:47], pixels[100:106, 70:77] = np.nan, np.inf, -np.inf
    source, around = graft.asarray(pixels), windows(pixels, size)
    assert_same(image.erode(source, size), around.min((2, 3)))
    assert_same(image.dilate(source, size), around.max((2, 3)))
    assert_same(image.median(source, size), median_of(around))
    assert_rounded(image.box(source, size), around.mean((2, 3), float), "f4")


def test_a_zero_weight_hides_nan() -> None:
    pixels = np.array([[1, np.nan, 3]], "f4")
    assert_same(image.correlate(graft.asarray(pixels), [[1, 0, 1]]), np.array([[np.nan, 4, np.nan]], "f4"))


@pytest.mark.parametrize("size", [5, 77])
def test_box_does_not_overflow(size: int) -> None:
    np.testing.assert_allclose(image.box(graft.asarray(np.full((9, 9), 3e38, "f4")), size).numpy(), 3e38, rtol=1e-5)


def test_threads_do_not_mix_their_weights() -> None:
    def repeats_itself(sigma: int) -> bool:
        source = graft.asarray(noise((20, 30), "f4", sigma))
        alone = image.gaussian(source, sigma).numpy()
        return all(np.array_equal(image.gaussian(source, sigma).numpy(), alone) for _ in range(1000))

    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(repeats_itself, (1, 5)))


@pytest.mark.parametrize(
    ("words", "call"),
    [
        ("sigma_x", lambda a: image.gaussian(a, (1, -1), out=a)),
        ("sigma_y", lambda a: image.gaussian(a, np.nan, out=a)),
        ("sigma_y", lambda a: image.gaussian(a, 1e30, out=a)),
        ("radius_x", lambda a: image.gaussian(a, 1, radius=(1, -2), out=a)),
        ("rows", lambda a: image.box(a, 0, out=a)),
        ("columns", lambda a: image.erode(a, (1, 2**31 - 1), out=a)),
        ("1048576", lambda a: image.median(a, 2001, out=a)),
        ("weights", lambda a: image.correlate(a, [[np.inf]], out=a)),
        ("rows", lambda a: image.correlate_separable(a, [], [1], out=a)),
        ("mask", lambda a: image.open(a, mask=np.zeros((3, 3)), out=a)),
        ("size", lambda a: image.sobel(a, 0, size=4, out=a)),
        ("order", lambda a: image.sobel(a, order=(0, 0), out=a)),
        ("odd", lambda a: image.bilateral(a, 4, sigma_space=1, sigma_range=1, out=a)),
        ("sigma_range", lambda a: image.bilateral(a, 3, sigma_space=1, sigma_range=0, out=a)),
        ("offset", lambda a: image.adaptive_threshold(a, 3, np.nan, out=a)),
        ("image", lambda a: image.box(a[0], 3, out=a[0])),
        ("c64", lambda a: image.median(graft.zeros(a.shape, "c8"), 3, out=a)),
        ("out", lambda a: image.close(a, 3, out=a[1:])),
    ],
)
def test_bad_arguments_are_named_and_change_nothing(words: str, call: Callable[[graft.Array], object]) -> None:
    pixels = noise((6, 7))
    source = graft.asarray(pixels)
    with pytest.raises(graft.Error, match=words):
        call(source)
    assert_same(source, pixels)
