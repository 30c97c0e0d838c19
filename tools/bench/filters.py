"""Image filters beside NPP and CuPy, or on the CPU beside SciPy. Borders are `nearest`, the only kind NPP has."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

import graft
from graft import image

from .harness import Row, check, device_time, rotating, wall_time

SHAPE = (4096, 5120)
CPU_SHAPE = (512, 640)
INSIDE = np.s_[8:-8, 8:-8]  # NPP's median has no border

Filter = Callable[[Any, Any], object]  # from its first argument into its second


@dataclass(frozen=True)
class Case:
    """`theirs` is a function of scipy.ndimage or of CuPy's copy of it; `npp` names one of peers.npp_filters."""

    name: str
    ours: Callable[..., object]
    theirs: str
    npp: str | None
    argument: Any
    target: float | None = None
    dtype: str = "u1"
    tolerance: float = 0

    def run(self, source: graft.Array, out: graft.Array) -> None:
        self.ours(source, self.argument, border="nearest", out=out)

    def in_ndimage(self, module: Any) -> Filter:
        function = getattr(module, self.theirs)
        argument = self.argument
        if isinstance(argument, np.ndarray) and module.__name__.startswith("cupyx"):
            import cupy

            argument = cupy.asarray(argument)
        return lambda source, out: function(source, argument, output=out, mode="nearest")


_WEIGHTS = np.random.default_rng(0).dirichlet(np.ones(49)).reshape(7, 7).astype("f4")

# The peers truncate where we round, and CuPy and SciPy do so after each axis: hence up to 2 grey levels.
CASES = (
    Case("Gaussian, sigma 2", image.gaussian, "gaussian_filter", "gaussian", 2, 4, tolerance=2),
    Case("Box 15 x 15", image.box, "uniform_filter", "box", 15, 10, tolerance=2),
    Case("Median 3 x 3", image.median, "median_filter", "median", 3, 2),
    Case("Median 5 x 5", image.median, "median_filter", "median", 5, 1.5),
    Case("Median 15 x 15", image.median, "median_filter", "median", 15, 3),
    Case("Erode 15 x 15", image.erode, "minimum_filter", "erode", 15, 8),
    Case("Gaussian, sigma 10", image.gaussian, "gaussian_filter", None, 10, tolerance=2),
    Case("Box 201 x 201", image.box, "uniform_filter", None, 201, tolerance=2),
    Case("Erode 201 x 201", image.erode, "minimum_filter", None, 201),
    Case("Correlate 7 x 7", image.correlate, "correlate", "correlate", _WEIGHTS, tolerance=1),
    Case("Median 9 x 9, u16", image.median, "median_filter", "median", 9, dtype="u2"),
    Case("Median 9 x 9, f32", image.median, "median_filter", "median", 9, dtype="f4"),
)


@functools.lru_cache(4)
def _noise(shape: tuple[int, int], dtype: str, seed: int) -> Any:
    return np.random.default_rng(seed).integers(0, 256 if dtype == "u1" else 65536, shape, "u2").astype(dtype)


def _gpu_row(case: Case) -> Row:
    import cupy
    from cupyx.scipy import ndimage

    from .peers import npp_filters

    theirs = [cupy.asarray(_noise(SHAPE, case.dtype, seed)) for seed in range(4)]
    ours = [graft.asarray(frame) for frame in theirs]
    our_out, their_out = graft.empty(SHAPE, case.dtype), cupy.empty_like(theirs[0])
    case.run(ours[0], our_out)
    expected = cupy.from_dlpack(our_out)

    def peer_time(peer: Filter) -> float:
        their_out.fill(0)
        peer(theirs[0], their_out)
        check(case.name, their_out[INSIDE], expected[INSIDE], case.tolerance)
        source = rotating(*theirs)
        return device_time(lambda: peer(source(), their_out), repeats=2)

    peers = {}
    if case.npp:
        peers["NPP"] = peer_time(getattr(npp_filters, case.npp)(case.argument, their_out))
    if case.npp != "median" or case.argument <= 5:  # CuPy's larger medians take seconds
        peers["CuPy"] = peer_time(case.in_ndimage(ndimage))
    source = rotating(*ours)
    return Row(case.name, device_time(lambda: case.run(source(), our_out)), peers, case.target)


def _cpu_row(case: Case) -> Row:
    from scipy import ndimage

    frame = _noise(CPU_SHAPE, case.dtype, 0)
    source, our_out, their_out = graft.asarray(frame), graft.empty(CPU_SHAPE, case.dtype), np.empty_like(frame)
    peer = case.in_ndimage(ndimage)
    ours, theirs = wall_time(lambda: case.run(source, our_out)), wall_time(lambda: peer(frame, their_out), repeats=1)
    check(case.name, our_out.numpy(), their_out, case.tolerance)
    return Row(case.name, ours, {"SciPy": theirs}, 0.5)


def rows() -> Iterator[Row]:
    return map(_gpu_row, CASES)


def cpu_rows() -> Iterator[Row]:
    return map(_cpu_row, CASES)
