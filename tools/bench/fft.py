"""The FFT beside cuFFT, and on the CPU beside SciPy."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

import graft

from .harness import Row, Times, check, device_time, on_cpu
from .peers import threads

VALUES = 1 << 24
SWEEP = 64, 96, 127, 243, 360, 625, 1331, 2039, 3000, 4099, 5000, 6561, 8191, 8192


def _noise(count: int, dtype: Any) -> Any:
    return (np.random.default_rng(0).random(2 * count, np.float32) - 0.5).view(np.complex64).astype(dtype, copy=False)


def _beside_cufft(name: str, host: Any, axes: tuple[int, ...], target: float | None = None) -> Row:
    """cuFFT runs a ready plan into a ready array, as we do."""
    import cupy
    from cupy.cuda import cufft
    from cupyx.scipy.fft import get_fft_plan

    real = host.dtype.kind == "f"
    transform = graft.fft.rfftn if real else graft.fft.fftn
    ours, theirs = graft.asarray(host), cupy.asarray(host)
    result = transform(ours, axes=axes)

    def by_cufft() -> Times:
        expected = cupy.empty(result.shape, result.dtype)
        plan = get_fft_plan(theirs, axes=axes, value_type="R2C" if real else "C2C")
        milliseconds = device_time(lambda: plan.fft(theirs, expected, cufft.CUFFT_FORWARD))
        size = math.sqrt(math.prod(host.shape[axis] for axis in axes))
        check(name, cupy.from_dlpack(result), expected, 100 * np.finfo(host.dtype).eps * size)
        return {"cuFFT": milliseconds}

    return Row(name, lambda: device_time(lambda: transform(ours, axes=axes, out=result)), by_cufft, target)


def rows() -> Iterator[Row]:
    values = _noise(VALUES, np.complex64)
    for n, target in {1024: 0.95, 2048: 0.95, 4096: 0.95, 1000: 0.8, 1009: 0.7, VALUES: 0.7}.items():
        yield _beside_cufft(
            f"FFT c64, 2^24 values in rows of {n}", values[: VALUES // n * n].reshape(-1, n), (1,), target
        )
    for n in SWEEP:
        yield _beside_cufft(f"FFT c64, 2^22 values in rows of {n}", values[: (1 << 22) // n * n].reshape(-1, n), (1,))
    yield _beside_cufft("FFT c64, 4096 x 4096 in 2-D", values.reshape(4096, 4096), (0, 1), 0.8)
    yield _beside_cufft("FFT c64, 256 x 256 x 256 in 3-D", values.reshape(256, 256, 256), (0, 1, 2))
    yield _beside_cufft("FFT c128, 2^23 values in rows of 1024", values[::2].astype(complex).reshape(-1, 1024), (1,))
    yield _beside_cufft("Real FFT f32, 2^25 values in rows of 2048", values.view(np.float32).reshape(-1, 2048), (1,))


def _beside_scipy(name: str, host: Any, axes: tuple[int, ...]) -> Row:
    import scipy.fft

    function = "rfftn" if host.dtype.kind == "f" else "fftn"
    array = graft.asarray(host)

    def ours() -> Any:
        return getattr(graft.fft, function)(array, axes=axes)

    def theirs() -> Any:
        return getattr(scipy.fft, function)(host, axes=axes, workers=threads.COUNT)

    size = math.sqrt(math.prod(host.shape[axis] for axis in axes))
    return on_cpu(name, ours, {"SciPy": theirs}, 100 * np.finfo(host.dtype).eps * size)


def cpu_rows() -> Iterator[Row]:
    count = 1 << 22
    values = _noise(count, np.complex64)
    for n in 1024, 4096, 1000, 1009, count:
        yield _beside_scipy(f"FFT c64, 2^22 values in rows of {n}", values[: count // n * n].reshape(-1, n), (1,))
    yield _beside_scipy("FFT c64, 2048 x 2048 in 2-D", values.reshape(2048, 2048), (0, 1))
    yield _beside_scipy("FFT c128, 2^22 values in rows of 1024", values.astype(complex).reshape(-1, 1024), (1,))
    yield _beside_scipy("Real FFT f32, 2^23 values in rows of 2048", values.view(np.float32).reshape(-1, 2048), (1,))
