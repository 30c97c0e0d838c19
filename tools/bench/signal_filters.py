"""Recursive filters, resampling and spectra against CuPy; on the CPU, against SciPy with equal threads."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import graft

from .harness import Row, on_cpu, on_gpu
from .peers import threads

# A call takes a signal module, the filter's sections in that module's kind of array, and (channels, samples).
Call = Callable[[Any, Any, Any], Any]

CPU_TARGET = 0.5
CALLS: dict[str, Call] = {
    "sosfilt, 4 sections": lambda signal, sos, x: signal.sosfilt(sos, x),
    "welch, segments of 1024": lambda signal, sos, x: signal.welch(x, nperseg=1024)[1],
    "resample_poly by 160/147": lambda signal, sos, x: signal.resample_poly(x, 160, 147, axis=-1),
    "resample_poly by 1/8": lambda signal, sos, x: signal.resample_poly(x, 1, 8, axis=-1),
    "hilbert": lambda signal, sos, x: signal.hilbert(x),
}
SOSFILT, WELCH, UPSAMPLE, DOWNSAMPLE, HILBERT = CALLS


def _sections() -> Any:
    return graft.signal.butter(8, 0.2, output="sos")


def _gpu_row(name: str, shape: tuple[int, int], target: float) -> Row:
    import cupy
    import cupyx.scipy.signal as peer

    call, sos, theirs = CALLS[name], _sections(), cupy.random.default_rng(0).standard_normal(shape, cupy.float32)
    ours, single = graft.asarray(theirs), cupy.asarray(sos, cupy.float32)
    return on_gpu(
        f"{name}, {shape[0]:,} x {shape[1]:,} f32",
        lambda: call(graft.signal, sos, ours),
        {"CuPy": lambda: call(peer, single, theirs)},
        lambda: call(peer, cupy.asarray(sos), theirs.astype(cupy.float64)),
        2e-3,
        target,
        repeats=4,
    )


def rows() -> Iterator[Row]:
    for channels in (1, 48, 30_000):
        yield _gpu_row(SOSFILT, (channels, 30_000_000 // channels), 3)
    for name, target in ((WELCH, 3), (UPSAMPLE, 1.5), (DOWNSAMPLE, 1.5), (HILBERT, 1.2)):
        yield _gpu_row(name, (48, 625_000), target)


def _cpu_row(name: str, channels: int) -> Row:
    import scipy.signal

    host = np.random.default_rng(0).standard_normal((channels, (1 << 22) // channels), np.float32)
    call, sos, ours = CALLS[name], _sections(), graft.asarray(host)
    single, parts = sos.astype(np.float32), np.array_split(host, math.gcd(threads.COUNT, channels))

    def by_scipy() -> Any:
        results = threads.each(lambda part: call(scipy.signal, single, part), parts)
        return results[0] if len(results) == 1 else np.concatenate(results)

    title = f"{name}, {channels} x {host.shape[1]:,} f32"
    return on_cpu(title, lambda: call(graft.signal, sos, ours), {"SciPy": by_scipy}, 1e-4, CPU_TARGET)


def cpu_rows() -> Iterator[Row]:
    yield _cpu_row(SOSFILT, 1)
    yield from (_cpu_row(name, 64) for name in CALLS)
