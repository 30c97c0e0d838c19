"""The filters and splines of graft.ndimage, against SciPy."""

from itertools import product
from typing import Any

import numpy as np
import pytest
from common import DTYPES, affordable, assert_same, sample
from mazes import speckle
from scipy import ndimage as scipy

import graft
from graft import ndimage

MODES = ["reflect", "mirror", "nearest", "wrap", "constant"]
SHAPES = [(23,), (9, 14), (5, 7, 10)]
REAL_TYPES = [dtype for dtype in DTYPES if dtype.kind != "c"]


def levels(shape: tuple[int, ...], dtype: Any = "f4", seed: int = 0) -> Any:
    return np.random.default_rng(seed).uniform(0, 100, shape).astype(dtype)


def check_close(name: str, a: Any, *arguments: Any, **options: Any) -> None:
    """Integers are held to SciPy's unrounded result, which it would truncate."""
    result = getattr(ndimage, name)(a, *arguments, **options)
    expected = getattr(scipy, name)(a.astype("f8"), *arguments, **options)
    assert (result.dtype, result.shape) == (a.dtype, expected.shape)
    tolerance = 1e-10 if a.dtype == "f8" else 5e-4 if a.dtype == "f4" else 0.5005
    if a.dtype.kind in "iu":
        expected = expected.clip(np.iinfo(a.dtype).min, np.iinfo(a.dtype).max)
    np.testing.assert_allclose(
        result.numpy(), expected, rtol=0, atol=tolerance, err_msg=f"{name} {arguments} {options}"
    )


def check_exact(name: str, a: Any, *arguments: Any, **options: Any) -> None:
    expected = getattr(scipy, name)(a, *arguments, **options)
    assert_same(getattr(ndimage, name)(a, *arguments, **options), expected, (name, arguments, options))


@pytest.mark.parametrize(("shape", "mode", "dtype"), affordable(product(SHAPES, MODES, ["u1", "f4", "f8"]), 3))
def test_linear_filters(shape: tuple[int, ...], mode: str, dtype: str) -> None:
    a, rank, edge = levels(shape, dtype), len(shape), {"mode": mode, "cval": 7.0}
    check_close("gaussian_filter", a, (1.2, 0, 2.5)[:rank], **edge)
    check_close("gaussian_filter", a, 1.1, order=(1, 2, 3)[:rank], truncate=3, mode=mode)
    check_close("gaussian_filter1d", a, 9, axis=0, radius=20, **edge)
    check_close("gaussian_laplace", a, 1.3, **edge)
    check_close("gaussian_gradient_magnitude", a, 0.9, **edge)
    check_close("laplace", a, **edge)
    check_close("sobel", a, -1, **edge)
    check_close("uniform_filter", a, (4, 3, 6)[:rank], origin=(1, -1, 0)[:rank], **edge)
    weights = levels((2, 3, 4)[:rank], "f8", 1) / 400
    check_close("correlate", a, weights, origin=(-1, 1, 0)[:rank], **edge)
    check_close("convolve", a, weights, origin=(-1, 1, 1)[:rank], **edge)
    check_close("correlate1d", a, [0.5, 0, 0.25, -0.1], axis=0, **edge)


@pytest.mark.parametrize(("shape", "mode"), affordable(product(SHAPES, MODES), 2))
def test_rank_filters(shape: tuple[int, ...], mode: str) -> None:
    a, rank = levels(shape, "i2"), len(shape)
    windows = [{"size": 3}, {"size": (4, 2, 3)[:rank], "origin": (1, 0, -1)[:rank]}]
    windows += [{"footprint": speckle((4, 3, 2)[:rank], 0.7)}]
    for name, window in product(["minimum_filter", "maximum_filter", "median_filter"], windows):
        check_exact(name, a, mode=mode, cval=40, **window)
    for name, window in product(["white_tophat", "black_tophat"], windows):
        check_exact(name, a, mode=mode, cval=40, **window)


@pytest.mark.parametrize("dtype", affordable(REAL_TYPES, 2))
def test_picking_keeps_every_bit(dtype: Any) -> None:
    a = sample((4, 5, 6), dtype)
    for footprint in np.ones((3, 2, 3), bool), speckle((3, 3, 3), 0.6), speckle((5, 5, 3), 0.95):
        padded = np.pad(a, [(side // 2, (side - 1) // 2) for side in footprint.shape], "symmetric")
        ranked = np.sort(np.lib.stride_tricks.sliding_window_view(padded, footprint.shape)[..., footprint])
        assert_same(ndimage.minimum_filter(a, footprint=footprint), ranked[..., 0])
        assert_same(ndimage.median_filter(a, footprint=footprint), ranked[..., ranked.shape[-1] // 2])
        assert_same(ndimage.maximum_filter(a, footprint=footprint), ranked[..., -1])


def test_axes_views_and_outputs() -> None:
    a = levels((3, 6, 4, 8), "u2")
    view = graft.asarray(a)[:, ::-1, :, ::2]
    expected = scipy.gaussian_filter(a[:, ::-1, :, ::2], (2, 1), output="f4", axes=(3, 1))
    assert_same(ndimage.gaussian_filter(view, (2, 1), output="f4", axes=(3, 1)), expected, epsilons=20)
    check_exact("median_filter", a, 3, axes=(0, 2))
    check_exact("maximum_filter", a[0], footprint=speckle((9, 9), 0.9), axes=(1, 2), mode="nearest")
    check_close("convolve", a, levels((3, 2)) / 400, axes=(0, 3))
    check_close("gaussian_laplace", a.astype("f4"), 1, axes=(1, 2))
    same = graft.asarray(a)
    assert ndimage.minimum_filter(same, 3, output=same) is same
    assert_same(same, scipy.minimum_filter(a, 3))
    assert ndimage.median_filter(np.zeros((0, 4, 4)), 5).shape == (0, 4, 4)
    assert ndimage.zoom(np.zeros((0, 4)), 2).shape == (0, 8)


@pytest.mark.parametrize(("order", "mode"), affordable(product([0, 1, 3], [*MODES, "grid-wrap", "grid-constant"]), 2))
def test_splines(order: int, mode: str) -> None:
    options = {"order": order, "mode": mode, "cval": 3.0}
    for shape, dtype in affordable(zip([(23,), (19, 14), (12, 13, 11)], ["f8", "u1", "f4"]), 1):
        a, rank = levels(shape, dtype), len(shape)
        check_close("map_coordinates", a, levels((rank, 4, 30), "f8", 2) * 0.7 - 25, **options)
        check_close("map_coordinates", a, levels((rank, 50), "f8") * 0.1, prefilter=False, **options)
        matrix = np.eye(rank) + levels((rank, rank), "f8", 3) / 300
        check_close("affine_transform", a, matrix, -1.7, (7, 9, 4)[:rank], **options)
        check_close("shift", a, (2.3, 0, -1.6)[:rank], **options)
        check_close("zoom", a, (1.73, 0.71, 1)[:rank], **options)
        if mode not in ("constant", "wrap"):
            check_close("zoom", a, 1.37, grid_mode=True, **options)
        if rank > 1:
            check_close("rotate", a, 33, (0, -1), **options)
            check_close("rotate", a, -90, reshape=rank == 2 or order == 0, **options)


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("order", lambda a: ndimage.zoom(a, 2, order=2)),
        ("structure", lambda a: ndimage.white_tophat(a, 3, structure=np.ones((3, 3)))),
        ("structure", lambda a: ndimage.label(a, np.eye(3))),
        ("mode", lambda a: ndimage.uniform_filter(a, mode=["wrap", "nearest"])),
        ("mode", lambda a: ndimage.shift(a, 1, mode="edge")),
        ("origin", lambda a: ndimage.median_filter(a, 3, origin=2)),
        ("origin", lambda a: ndimage.binary_fill_holes(a, origin=1)),
        ("sigma", lambda a: ndimage.gaussian_filter(a, (1, 2, 3))),
        ("sigma", lambda a: ndimage.gaussian_filter(a, -1)),
        ("window", lambda a: ndimage.median_filter(a[None], 9999)),
        ("weights", lambda a: ndimage.correlate(a, [1, 2])),
        ("spacing", lambda a: ndimage.distance_transform_edt(a, 0)),
    ],
)
def test_refusals_name_the_argument(name: str, call: Any) -> None:
    with pytest.raises(graft.Error, match=name):
        call(levels((4, 5)))
