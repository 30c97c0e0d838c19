"""Formulas with subscripts, loops and random numbers against the same kernels written in CUDA C."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import graft

from .harness import FRAME, Row, Work, check, on_gpu
from .peers import cuda_c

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


def beside_cuda_c(name: str, ours: Work, theirs: Callable[[], Any], tolerance: float, repeats: int) -> Row:
    return on_gpu(name, ours, {"CUDA C": theirs}, lambda: theirs().copy(), tolerance, cuda_c.TARGET, repeats)


def stencil() -> Row:
    import cupy

    rows, columns = FRAME
    image = cupy.random.default_rng(0).random((rows, columns), cupy.float32)
    out = cupy.empty_like(image)
    ours = graft.Formula(STENCIL).bind(a=image, out=graft.empty(image.shape, "f4"))

    def theirs() -> Any:
        cuda_c.launch("formulas", "stencil", (columns // 128, rows // 8), (128,), image, out, rows, columns)
        return out

    return beside_cuda_c("3 x 3 stencil, 4096 x 5120 f32", ours, theirs, 1e-6, 10)


def back_projection() -> Row:
    import cupy

    angles, size = 1800, 2048
    sinogram = cupy.random.default_rng(0).random((angles, size), cupy.float32)
    theta = np.arange(angles) * np.pi / angles
    cosine, sine = cupy.asarray(np.cos(theta), "f4"), cupy.asarray(np.sin(theta), "f4")
    out = cupy.empty((size, size), "f4")
    ours = graft.Formula(BACK_PROJECTION).bind(sino=sinogram, cosine=cosine, sine=sine, mid=size / 2)
    ours.bind(out=graft.empty(out.shape, "f4"))
    name = "Back-projection, 1800 angles onto 2048 x 2048 f32"
    return beside_cuda_c(name, ours, lambda: cuda_c.back_project(sinogram, cosine, sine, out), 1e-4, 2)


def option_paths() -> Row:
    import cupy

    paths, steps, rate, sigma = 10**6, 252, 0.05, 0.2
    market = {"spot": 100.0, "strike": 100.0, "drift": (rate - sigma**2 / 2) / steps, "vol": sigma / math.sqrt(steps)}
    out = cupy.empty(paths, "f8")
    ours = graft.Formula(PAYOFFS).bind(steps=steps, seed=1, out=graft.empty(paths), **market)
    prices = ours().numpy() * math.exp(-rate)
    check("option price", prices.mean(), np.array(EUROPEAN_CALL), 4 * prices.std() / math.sqrt(paths))

    def theirs() -> Any:
        cuda_c.launch("formulas", "payoffs", (-(-paths // 256),), (256,), out, paths, steps, 1, *market.values())
        return out

    return beside_cuda_c("Job 6's paths, 10^6 x 252 steps in f64", ours, theirs, 1e-9, 2)


def rows() -> Iterator[Row]:
    for row in stencil, back_projection, option_paths:
        yield row()
