"""The programs in examples/python, run as a user would."""

import math
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from common import ROOT, run_python
from PIL import Image
from scipy import ndimage, stats
from skimage import filters

import graft


def run_example(name: str, *arguments: object) -> str:
    finished = run_python(ROOT / "examples" / "python" / f"{name}.py", *arguments)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


def test_coins(tmp_path: Path) -> None:
    photograph = ROOT / "examples" / "data" / "coins.bmp"
    printed = run_example("coins", photograph, tmp_path / "mask.png")
    raw = np.asarray(Image.open(photograph))
    flat = raw - ndimage.grey_opening(raw, 101, mode="mirror")
    level = filters.threshold_otsu(flat)
    mask = ndimage.median_filter(flat > level, 9, mode="mirror")
    np.testing.assert_array_equal(Image.open(tmp_path / "mask.png"), 255 * mask)
    assert f"Threshold {level}: 24 coins cover {mask.mean():.0%}" in printed
    assert graft.default_context().device.name in printed


def test_option_prices_agree_with_the_closed_forms() -> None:
    paths = 1_000_000 if graft.default_context().is_gpu else 50_000
    printed = run_example("option_pricing", paths)
    rows = re.findall(r"call: (\S+) \+- (\S+) .* 95% (\S+)", printed)
    (european, european_error, high), (asian, asian_error, _) = np.array(rows, float)
    assert abs(european - 10.450584) < 4 * european_error < 60 / math.sqrt(paths)
    assert abs(asian - 5.565509) < 4 * asian_error < 32 / math.sqrt(paths)
    reached = stats.lognorm(0.2, scale=100 * math.exp(0.03)).cdf(100 + high * math.exp(0.05))
    assert abs(reached - 0.95) < 4 * math.sqrt(0.95 * 0.05 / paths)


def test_the_frame_loop_allocates_nothing() -> None:
    assert re.fullmatch(r"60 of 60 frames right, \d+ a second, 0 allocations in the loop\n", run_example("frame_loop"))


@pytest.mark.gpu
@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_vector_add(tmp_path: Path) -> None:
    image = tmp_path / "vector_add.ptx"
    subprocess.run(["nvcc", "-ptx", ROOT / "examples" / "c" / "vector_add.cu", "-o", image], check=True)
    assert run_example("vector_add", image).startswith("1000000 of 1000000 sums right")
