"""The nuclei and line-scan examples, step by step against SciPy and scikit-image."""

import re
import runpy
import subprocess
from typing import Any

import numpy as np
import pytest
from common import ROOT, assert_same, run_python
from scipy import ndimage
from skimage import color, data, feature, filters, segmentation

import graft
from graft import image

PATH = ROOT / "examples" / "python" / "nuclei.py"
EXAMPLE = runpy.run_path(str(PATH))
LINE_SCAN = ROOT / "build" / "linux" / "line_scan"


def pictures(name: str) -> tuple[Any, tuple[float, ...], float, float]:
    """With the spacing, the blur and the radius."""
    if name == "stack":
        return EXAMPLE["synthetic_stack"]((32, 98, 197)).numpy(), EXAMPLE["SPACING"], 0.5, 3
    if name == "cell":
        return data.cell(), (1, 1), 2, 5
    return color.rgb2hed(data.immunohistochemistry())[..., 0].astype("f4"), (1, 1), 2, 5


@pytest.mark.parametrize("name", ["stack", "cell", "immunohistochemistry"])
def test_steps(name: str) -> None:
    picture, spacing, blur, radius = pictures(name)
    smooth = graft.ndimage.gaussian_filter(picture, np.divide(blur, spacing)).numpy()
    mask = EXAMPLE["find_mask"](graft.asarray(picture), spacing, blur)
    assert (mask.numpy() != ndimage.binary_fill_holes(smooth > filters.threshold_otsu(smooth))).mean() < 0.005

    depth = ndimage.distance_transform_edt(mask.numpy(), spacing).astype("f4")
    reach = [round(radius / step) for step in spacing]
    peaks = image.local_maxima(depth, reach, radius / 2, volume=name == "stack").numpy()
    seeds, _ = ndimage.label(peaks, np.ones((3,) * picture.ndim))
    labels = EXAMPLE["split"](mask, spacing, radius).numpy()
    agrees = labels == segmentation.watershed(-depth, seeds, mask=mask.numpy())
    assert agrees[mask.numpy()].mean() > 0.99

    areas = np.bincount(labels.ravel())[1:] * np.prod(spacing)
    kept = 1 + np.flatnonzero(areas >= radius**picture.ndim)
    centres = np.multiply(ndimage.center_of_mass(labels > 0, labels, kept), spacing)
    expected = np.column_stack([areas[kept - 1], centres, ndimage.mean(picture, labels, kept)])
    np.testing.assert_allclose(EXAMPLE["nuclei"](picture, spacing, blur, radius), expected, rtol=1e-9)


def test_the_program_finds_the_planted_nuclei() -> None:
    finished = run_python(PATH)
    # The large stack ends 13 micrometres into its eleventh cells, which cuts some nuclei.
    assert re.match(r"[67]\d\d " if graft.default_context().is_gpu else "12 ", finished.stdout), finished.stderr


def test_close_seeds_agree_with_scikit_image() -> None:
    smooth = ndimage.gaussian_filter(color.rgb2hed(data.immunohistochemistry())[..., 0], 2)
    mask = ndimage.binary_fill_holes(smooth > filters.threshold_otsu(smooth))
    depth, seeds = ndimage.distance_transform_edt(mask), np.zeros(mask.shape, "i4")
    peaks = feature.peak_local_max(depth, min_distance=3, exclude_border=False)
    seeds[tuple(peaks.T)] = 1 + np.arange(len(peaks))
    agrees = image.watershed(-depth, seeds, mask).numpy() == segmentation.watershed(-depth, seeds, mask=mask)
    assert agrees[mask].mean() > 0.99


def test_flooding_a_photograph_agrees_with_scikit_image() -> None:
    coins = data.coins()
    markers = np.select([coins < 30, coins > 150], [1, 2]).astype("i4")
    slopes = filters.sobel(coins)
    assert (image.watershed(slopes, markers).numpy() == segmentation.watershed(slopes, markers)).mean() > 0.99
    assert_same(image.watershed(slopes, 0 * markers), 0 * markers)


@pytest.mark.skipif(not LINE_SCAN.exists(), reason="needs the C examples")
def test_the_line_scan_finds_what_the_whole_web_holds() -> None:
    printed = subprocess.check_output([LINE_SCAN, LINE_SCAN.parent / "libgraft.so"], text=True)
    row, x = np.ogrid[:1024, :8192]
    dark = (4 * (row % 170 - 85) ** 2 + 49 * (x % 900 - 450) ** 2 < 14400) | (abs(x - 100 - row % 512 // 64) < 3)
    raw = (200 - 120 * dark + (row * 7 + x * 13) % 11) * (40 + x % 9) // 48
    flat = np.vstack([np.full((4, 8192), 205), np.rint(raw.astype("f4") * (48 / (40 + x % 9)).astype("f4"))])
    labels, count = ndimage.label(np.rint(ndimage.uniform_filter(flat, 5, mode="nearest"))[2:-2] < 145, np.ones((3, 3)))
    expected = []
    for number, box in enumerate(ndimage.find_objects(labels), 1):
        own = labels[box] == number
        centre = np.argwhere(own).mean(axis=0) + np.array([box[0].start - 2, box[1].start])
        expected.append(f"{own.sum()} pixels in {own.shape[0]} x {own.shape[1]} at {centre[0]:.2f}, {centre[1]:.2f}")
    assert count > 50
    assert sorted(printed.splitlines()) == sorted(expected)
