"""The hand-written kernels in the .cu files here, which CuPy compiles at first use."""

import functools
from pathlib import Path
from typing import Any

import numpy as np

TARGET = 0.85


@functools.cache
def _kernel(file: str, name: str) -> Any:
    import cupy

    source = (Path(__file__).parent / f"{file}.cu").read_text(encoding="utf-8")
    templates = [name] if "<" in name else None
    return cupy.RawModule(code=source, options=("--std=c++17",), name_expressions=templates).get_function(name)


def launch(file: str, name: str, grid: tuple[int, ...], block: tuple[int, ...], *values: Any, shared: int = 0) -> None:
    sized = tuple(np.int32(value) if isinstance(value, int) else value for value in values)
    _kernel(file, name)(grid, block, sized, shared_mem=shared)


def back_project(views: Any, cosine: Any, sine: Any, out: Any) -> Any:
    """Each view's first len(out) values are the detectors."""
    import cupy

    angles, size = len(views), len(out)
    slopes = cupy.empty((angles, 2 * size, 2), "f4")
    launch("formulas", "pad_with_slopes", (2 * size // 256, angles), (256,), views, slopes, views.shape[1], size)
    launch("formulas", "back_project", (size // 32, size // 32), (8, 16), slopes, cosine, sine, out, angles, size)
    return out


def match_template(frame: Any, pattern: Any) -> Any:
    """Of u8 images: the products by cuFFT, and the windows' energies by running sums."""
    import cupy
    from cupyx.scipy import fft

    (rows, columns), (height, width) = frame.shape, pattern.shape
    shape = [fft.next_fast_len(size, real=True) for size in frame.shape]
    padded = cupy.empty((2, *shape), "f4")
    sums = cupy.empty((rows - height + 1, columns, 2), "i4")
    out = cupy.empty((len(sums), columns - width + 1), "f4")
    moments = cupy.empty(2, "i4")
    launch("matching", "pattern_moments", (1,), (1024,), pattern, moments, pattern.size)
    sizes = rows, columns, height, width
    launch("matching", "pad_both", (shape[0],), (512,), frame, pattern, moments, padded, *sizes, shape[1])
    spectra = fft.rfft2(padded)
    launch("matching", "correlate_spectra", (-(-spectra[0].size // 256),), (256,), spectra, spectra[0].size)
    products = fft.irfft2(spectra[0], shape, norm="forward", overwrite_x=True)
    launch("matching", "column_sums", (-(-columns // 128), -(-len(sums) // 32)), (128,), frame, sums, *sizes[:3])
    arguments = sums, products, moments, out, *sizes[1:], *shape
    launch("matching", "normalise", (len(out),), (128,), *arguments, shared=12 * columns)
    return out
