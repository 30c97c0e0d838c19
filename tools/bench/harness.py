"""Times Graft beside its peers. A family is a module here with `rows()`, of Rows, or `table()`, of Markdown."""

import math
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

import graft

Work = Callable[[], object]


@dataclass(frozen=True)
class Row:
    """Times are in milliseconds. The target is for the fastest peer's time over ours."""

    name: str
    ours: float
    peers: Mapping[str, float]
    target: float | None = None

    @property
    def ratio(self) -> float:
        return min(self.peers.values()) / self.ours

    def __str__(self) -> str:
        peers = ", ".join(f"{name} {milliseconds:.4g}" for name, milliseconds in self.peers.items())
        verdict = "" if self.target is None else f"{self.target:g}" + (" (short)" if self.ratio < self.target else "")
        return f"| {self.name} | {self.ours:.4g} | {peers} | {self.ratio:.2f} | {verdict} |"


def our_stream() -> Any:
    """The default context's stream, for CuPy. The benchmark makes it current, so peers queue their work on it too."""
    import cupy

    return cupy.cuda.ExternalStream(graft.default_context().stream)


def device_time(work: Work, repeats: int = 10) -> float:
    """The GPU's median time for one call. The queue is held up first, so that Python's own time does not count."""
    import cupy

    work()
    stream = our_stream()
    ballast = cupy.empty(1 << 28, cupy.uint8)
    start, end = cupy.cuda.Event(), cupy.cuda.Event()
    times = []
    for _ in range(5):
        for _ in range(repeats):
            ballast.fill(1)
        start.record(stream)
        for _ in range(repeats):
            work()
        end.record(stream)
        end.synchronize()
        times.append(cupy.cuda.get_elapsed_time(start, end) / repeats)
    return float(statistics.median(times))


def wall_time(work: Work, repeats: int = 5) -> float:
    """The median time on the clock for one call, which must itself wait for its result."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append((time.perf_counter() - start) * 1000)
    return statistics.median(times)


def our_noise(dtype: str, *shape: int, context: graft.Context | None = None) -> graft.Array:
    """From 0 to 255, made on the device."""
    flat = graft.empty(math.prod(shape), dtype, context=context)
    graft.eval("out[i] = 255 * uniformf(1, i, 0)", out=flat)
    return flat.reshape(shape)


def rotating(*inputs: Any) -> Callable[[], Any]:
    """Gives each input in turn, so that data which would fit the GPU's cache does not stay there."""
    turn = 0

    def take() -> Any:
        nonlocal turn
        turn += 1
        return inputs[turn % len(inputs)]

    return take


def check(name: str, result: Any, expected: Any, tolerance: float = 0) -> None:
    """Stops the benchmark unless no element is further off than `tolerance`. Takes NumPy or CuPy arrays."""
    wide = np.result_type(result.dtype, expected.dtype, np.float32)
    error = float(abs(result.astype(wide) - expected.astype(wide)).max())
    if result.shape != expected.shape or not error <= tolerance:
        raise AssertionError(f"{name}: off by {error}, with shapes {result.shape} and {expected.shape}")
