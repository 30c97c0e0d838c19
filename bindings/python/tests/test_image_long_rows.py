"""Rows longer than the pieces, bands and tiles that the back ends cut them into."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

import graft
from graft import image

pytestmark = pytest.mark.parametrize("dtype", ["u1", "u2", "i2", "f4"])
ROWS, COLUMNS = 37, 4211


def noise(dtype, *channels):
    rng, shape = np.random.default_rng(3), (ROWS, COLUMNS, *channels)
    if dtype == "f4":
        return rng.random(shape, dtype)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def assert_rounds(actual, exact):
    assert np.abs(actual.numpy() - exact).max() <= (1e-5 if actual.dtype == np.float32 else 0.52)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("border", ["mirror", "constant"])
def test_windows(dtype, channels, border):
    a = noise(dtype, channels)
    for size in (3, 3), (4, 11), (35, 41):
        options = {"size": (*size, 1), "mode": border, "cval": 1}
        assert_rounds(image.box(a, size, border=border, fill=1), ndimage.uniform_filter(a.astype("f8"), **options))
        assert np.array_equal(image.erode(a, size, border=border, fill=1).numpy(), ndimage.minimum_filter(a, **options))
    expected = ndimage.median_filter(a, (3, 3, 1), mode=border, cval=1)
    assert np.array_equal(image.median(a, 3, border=border, fill=1).numpy(), expected)


@pytest.mark.parametrize("channels", [1, 3])
def test_resampling(dtype, channels):
    a = noise(dtype, channels)
    exact = a.astype("f8")
    for shape in (20, 2500), (41, 6000), (5, 200):
        zoom = (shape[0] / ROWS, shape[1] / COLUMNS, 1)
        assert_rounds(image.resize(a, shape), ndimage.zoom(exact, zoom, order=1, mode="nearest", grid_mode=True))
    assert_rounds(image.resize(a[1:, 1:], (12, 842), "area"), exact[1:, 1:].reshape(12, 3, 842, 5, -1).mean((1, 3)))
    matrix = np.array([[1, 2**-7, -9.25], [-0.25, 1, 3.5]])
    turn = np.diag([1.0, 1, 1])
    turn[:2, :2] = matrix[:, :2]
    expected = ndimage.affine_transform(exact, turn, (*matrix[:, 2], 0), order=1, mode="grid-constant")
    assert_rounds(image.warp(a, matrix), expected)


def test_colours(dtype):
    a = noise(dtype, 3)
    assert_rounds(image.convert_colour(a, "rgb", "grey"), a @ [0.299, 0.587, 0.114])
    assert np.array_equal(image.convert_colour(a, "rgb", "bgra").numpy()[..., :3], a[..., ::-1])
    raw, sites = a[..., 0], np.zeros((ROWS, COLUMNS, 3))
    sites[::2, ::2, 0] = sites[1::2, ::2, 1] = sites[::2, 1::2, 1] = sites[1::2, 1::2, 2] = 1
    square, cross = np.outer([1, 2, 1], [1, 2, 1]) / 4, np.array([[0, 1, 0], [1, 4, 1], [0, 1, 0]]) / 4
    planes = [cv2.filter2D(raw * sites[..., c], -1, kernel) for c, kernel in enumerate((square, cross, square))]
    assert_rounds(image.demosaic(graft.asarray(raw), "rggb", "rgb"), np.dstack(planes))
