"""Times Graft beside its peers."""

import math
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Optional

import numpy as np

import graft

Work = Callable[[], object]
Times = dict[str, float]

FRAME = (4096, 5120)
CPU_FRAME = (2048, 2560)
CPU_TARGET = 0.8
BALLAST_MS = 0.05  # No GPU fills the ballast sooner.


@dataclass(frozen=True)
class Row:
    """Nothing is timed until it is asked for. Times are in ms, and the target is for the fastest peer's over ours.

    `peers` checks the results too. Where the sides must take turns, it also gives the time of "Graft".
    """

    name: str
    ours: Optional[Callable[[], float]]
    peers: Callable[[], Times]
    target: Optional[float] = None

    def measure(self) -> str:
        times = self.peers()
        ours = self.ours() if self.ours and "Graft" not in times else times.pop("Graft")
        ratio = min(times.values()) / ours
        peers = ", ".join(f"{name} {milliseconds:.4g}" for name, milliseconds in times.items())
        verdict = "" if self.target is None else f"{self.target:g}" + (" (short)" if ratio < self.target else "")
        return f"| {self.name} | {ours:.4g} | {peers} | {ratio:.2f} | {verdict} |"


def our_stream() -> Any:
    """The default context's stream, for CuPy. The benchmark makes it current, so peers queue their work on it too."""
    import cupy

    return cupy.cuda.ExternalStream(graft.default_context().stream)


def device_time(work: Work, repeats: int = 10) -> float:
    """The GPU's median time for one call. The queue is held up first, so that Python's own time does not count."""
    import cupy

    work()
    stream = our_stream()
    began = time.perf_counter()
    work()
    fills = min(math.ceil((time.perf_counter() - began) * 1000 / BALLAST_MS), 20)
    ballast = cupy.empty(1 << 28, cupy.uint8)
    start, end = cupy.cuda.Event(), cupy.cuda.Event()
    times = []
    for _ in range(5):
        for _ in range(repeats * fills):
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


def best_turns(sides: Mapping[str, Work]) -> Times:
    """A shared processor's speed drifts, so the sides take turns, and each keeps its best one."""
    turns = [{who: wall_time(work, 3) for who, work in sides.items()} for _ in range(4)]
    return {who: min(turn[who] for turn in turns) for who in sides}


def our_noise(dtype: str, *shape: int, context: graft.Context | None = None) -> graft.Array:
    """From 0 to 255, made on the device."""
    flat = graft.empty(math.prod(shape), dtype, context=context)
    graft.eval("out[i] = 255 * uniformf(1, i, 0)", out=flat)
    return flat.reshape(shape)


def host_noise(shape: tuple[int, ...], seed: int = 0) -> Any:
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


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


def on_gpu(
    name: str,
    ours: Work,
    peers: Mapping[str, Work],
    expected: Work,
    tolerance: float = 0,
    target: Optional[float] = None,
    repeats: int = 10,
) -> Row:
    """A row in which every side returns an array on the GPU."""

    def times() -> Times:
        import cupy

        wanted = expected()
        for who, work in {"Graft": ours, **peers}.items():
            check(f"{name}, by {who}", cupy.from_dlpack(work()), wanted, tolerance)
        return {who: device_time(work, repeats) for who, work in peers.items()}

    return Row(name, lambda: device_time(ours, repeats), times, target)


def on_cpu(
    name: str,
    ours: Callable[[], graft.Array],
    peers: Mapping[str, Work],
    tolerance: float = 0,
    target: float = CPU_TARGET,
    compared: Callable[[Any], Any] = lambda result: result,
) -> Row:
    """A row in which the peers return NumPy's arrays. `compared` gives what of a result the sides must agree on."""

    def times() -> Times:
        result = compared(ours().numpy())
        for who, work in peers.items():
            check(f"{name}, by {who}", compared(np.asarray(work())), result, tolerance)
        return best_turns({**peers, "Graft": ours})

    return Row(name, lambda: wall_time(ours), times, target)
