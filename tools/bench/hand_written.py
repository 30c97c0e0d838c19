"""Formulas with subscripts, loops and random numbers against the same kernels written in CUDA C."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import graft

from .harness import Row, Work, check, device_time

STENCIL = """
out[y, x] = 0.0625 * (a[y-1, x-1] + 2*a[y-1, x] + a[y-1, x+1]
                  + 2*a[y,   x-1] + 4*a[y,   x] + 2*a[y, x+1]
                  +   a[y+1, x-1] + 2*a[y+1, x] + a[y+1, x+1])
"""
BACK_PROJECTION = """
let s = 0
for a in 0..size(sino, 0) { s = s + linear(sino, a, mid + (x - mid)*cosine[a] - (y - mid)*sine[a]) }
out[y, x] = s * pi() / size(sino, 0)
"""
PAYOFFS = """
let s = spot
for t in 0..steps { s = s * exp(drift + vol * normal(seed, p, t)) }
out[p] = max(s - strike, 0)
"""
EUROPEAN_CALL = 10.450584


def launcher(name: str, grid: tuple[int, ...], block: tuple[int, ...], *arguments: Any) -> Work:
    import cupy

    source = (Path(__file__).parent / "peers" / "hand_written.cu").read_text(encoding="utf-8")
    kernel = cupy.RawModule(code=source, options=("--std=c++17",)).get_function(name)
    sized = tuple(np.int32(value) if isinstance(value, int) else value for value in arguments)
    return lambda: kernel(grid, block, sized)


def timed(name: str, ours: Work, theirs: Work, repeats: int) -> Row:
    return Row(name, device_time(ours, repeats), {"CUDA C": device_time(theirs, repeats)}, 0.85)


def stencil() -> Row:
    import cupy

    rows, columns = 4096, 5120
    image = cupy.random.default_rng(0).random((rows, columns), cupy.float32)
    out = cupy.empty_like(image)
    ours = graft.Formula(STENCIL).bind(a=image, out=graft.empty(image.shape, "f4"))
    theirs = launcher("stencil", (columns // 64, rows // 4), (64, 4), image, out, rows, columns)
    theirs()
    check("stencil", cupy.from_dlpack(ours()), out, 1e-6)
    return timed("3 x 3 stencil, 4096 x 5120 f32", ours, theirs, 10)


def back_projection() -> Row:
    import cupy

    angles, size = 1800, 2048
    sinogram = cupy.random.default_rng(0).random((angles, size), cupy.float32)
    theta = np.arange(angles) * np.pi / angles
    cosine, sine = cupy.asarray(np.cos(theta), "f4"), cupy.asarray(np.sin(theta), "f4")
    out = cupy.empty((size, size), "f4")
    ours = graft.Formula(BACK_PROJECTION).bind(sino=sinogram, cosine=cosine, sine=sine, mid=size / 2)
    ours.bind(out=graft.empty(out.shape, "f4"))
    theirs = launcher("back_project", (size // 16, size // 16), (16, 16), sinogram, cosine, sine, out, angles, size)
    theirs()
    check("back-projection", cupy.from_dlpack(ours()), out, 1e-4)
    return timed("Back-projection, 1800 angles onto 2048 x 2048 f32", ours, theirs, 2)


def option_paths() -> Row:
    import cupy

    paths, steps, rate, sigma = 10**6, 252, 0.05, 0.2
    market = {"spot": 100.0, "strike": 100.0, "drift": (rate - sigma**2 / 2) / steps, "vol": sigma / math.sqrt(steps)}
    out = cupy.empty(paths, "f8")
    ours = graft.Formula(PAYOFFS).bind(steps=steps, seed=1, out=graft.empty(paths), **market)
    theirs = launcher("payoffs", (-(-paths // 256),), (256,), out, paths, steps, 1, *market.values())
    theirs()
    check("payoffs", cupy.from_dlpack(ours()), out, 1e-9)
    prices = out.get() * math.exp(-rate)
    check("option price", prices.mean(), np.array(EUROPEAN_CALL), 4 * prices.std() / math.sqrt(paths))
    return timed("Job 6's paths, 10^6 x 252 steps in f64", ours, theirs, 2)


def rows() -> Iterator[Row]:
    for row in stencil, back_projection, option_paths:
        yield row()
