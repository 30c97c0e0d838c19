"""The f64 instructions that routines spend on narrow data, counted by ncu. A GeForce runs them at 1/64 of its rate."""

import csv
import itertools
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any

import graft
from graft import image, ndimage, signal

from .harness import our_noise

SHAPE = (1024, 2048)
PERSPECTIVE = [[1.1, 0.1, -8], [0.05, 0.9, -3], [1e-4, -2e-4, 1]]
CALLS: dict[str, Callable[[Any, Any], object]] = {
    "Sum": lambda reals, _: reals.sum(),
    "Variance of columns": lambda reals, _: reals.var(axis=0),
    "Variance of rows": lambda reals, _: reals.var(axis=1),
    "Standardising rows": lambda reals, _: graft.eval("(a - mean(a, axis=1)) / std(a, axis=1)", a=reals),
    "Prefix sums": lambda reals, _: graft.cumsum(reals, axis=1),
    "Histogram": lambda reals, _: graft.histogram(reals, 50, (0, 255)),
    "FFT": lambda reals, _: graft.fft.rfft(reals),
    "sosfilt": lambda reals, _: signal.sosfilt(signal.butter(4, 0.2, output="sos"), reals),
    "Gaussian": lambda reals, _: image.gaussian(reals, 2),
    "Perspective warp, u8": lambda _, pixels: image.warp(pixels, PERSPECTIVE),
    "Cubic zoom": lambda reals, _: ndimage.zoom(reals, 0.9),
    "Matching, u8": lambda _, pixels: image.match_template(pixels, pixels[:32, :32]),
    "Matching": lambda reals, _: image.match_template(reals, reals[:32, :32]),
}


def _run_calls() -> None:
    """A kernel of CuPy's comes before each call, to tell them apart."""
    import cupy

    inputs, mark = (our_noise("f4", *SHAPE), our_noise("u1", *SHAPE)), cupy.empty(1, "f4")
    for call in CALLS.values():
        graft.wait()
        mark.fill(1)
        call(*inputs)
    graft.wait()


def table() -> Iterator[str]:
    counting = ["ncu", "--csv", "--clock-control", "none", "--metrics", "sm__inst_executed_pipe_fp64.sum"]
    report = subprocess.check_output([*counting, sys.executable, "-m", __name__], text=True)
    kernels = csv.DictReader(line for line in report.splitlines() if line.startswith('"'))
    stretches = itertools.groupby(kernels, lambda kernel: kernel["Kernel Name"].startswith("cupy"))
    warps = [
        sum(float(each["Metric Value"].replace(",", "")) for each in some) for is_mark, some in stretches if not is_mark
    ]
    yield "| f32, unless stated | f64 instructions for each element |\n|---|---|"
    for name, count in zip(CALLS, warps[1:], strict=True):
        yield f"| {name} | {32 * count / (SHAPE[0] * SHAPE[1]):.2f} |"


if __name__ == "__main__":
    _run_calls()
