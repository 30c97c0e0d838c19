"""Image filters beside CUDA C, NPP and CuPy, or on the CPU beside OpenCV. Borders are `nearest`, as NPP's are."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Optional

import numpy as np

import graft
from graft import image

from .harness import CPU_FRAME, FRAME, Row, Times, check, device_time, on_cpu, rotating
from .peers import cuda_c, threads

INSIDE = np.s_[100:-100, 100:-100]  # Some peers have no border.
NDIMAGE = {"gaussian": "gaussian_filter", "box": "uniform_filter", "median": "median_filter", "erode": "minimum_filter"}

Filter = Callable[[Any, Any], object]  # from its first argument into its second


@dataclass(frozen=True)
class Case:
    """`kind` names a function of graft.image, and of those peers that have it."""

    name: str
    kind: str
    argument: Any
    peers: tuple[str, ...]
    target: Optional[float] = None
    dtype: str = "u1"

    @property
    def tolerance(self) -> int:
        """Some peers truncate where we round, and CuPy does so after each axis."""
        return {"gaussian": 2, "box": 2, "correlate": 1}.get(self.kind, 0)

    def run(self, source: graft.Array, out: graft.Array) -> graft.Array:
        getattr(image, self.kind)(source, self.argument, border="nearest", out=out)
        return out


_WEIGHTS = np.random.default_rng(0).dirichlet(np.ones(49)).reshape(7, 7).astype("f4")
_ALL = ("CUDA C", "NPP", "CuPy")

CASES = (
    Case("Gaussian, sigma 2", "gaussian", 2, _ALL, cuda_c.TARGET),
    Case("Box 15 x 15", "box", 15, _ALL, cuda_c.TARGET),
    Case("Erode 15 x 15", "erode", 15, _ALL, cuda_c.TARGET),
    Case("Correlate 7 x 7", "correlate", _WEIGHTS, _ALL),
    Case("Gaussian, sigma 10", "gaussian", 10, ("CUDA C", "CuPy")),
    Case("Box 201 x 201", "box", 201, ("CUDA C", "CuPy")),
    Case("Erode 201 x 201", "erode", 201, ("CUDA C", "CuPy")),
    Case("Median 3 x 3", "median", 3, _ALL, cuda_c.TARGET),
    Case("Median 5 x 5", "median", 5, _ALL, cuda_c.TARGET),
    Case("Median 15 x 15", "median", 15, ("CUDA C", "NPP"), cuda_c.TARGET),  # CuPy's larger medians take seconds.
    Case("Median 9 x 9, u16", "median", 9, ("CUDA C", "NPP"), dtype="u2"),
    Case("Median 9 x 9, f32", "median", 9, ("CUDA C", "NPP"), dtype="f4"),
)
# OpenCV's medians of wider types end at 5 x 5.
CPU_CASES = (
    *(case for case in CASES if case.dtype == "u1"),
    Case("Median 5 x 5, u16", "median", 5, (), dtype="u2"),
    Case("Median 5 x 5, f32", "median", 5, (), dtype="f4"),
)


@functools.lru_cache(4)
def _noise(shape: tuple[int, int], dtype: str, seed: int) -> Any:
    return np.random.default_rng(seed).integers(0, 256 if dtype == "u1" else 65536, shape, "u2").astype(dtype)


def _gpu_peer(who: str, case: Case, like: Any) -> Filter:
    import cupy
    from cupyx.scipy import ndimage

    from .peers import cuda_c_filters, npp_filters

    if who == "CuPy":
        argument = cupy.asarray(case.argument) if case.kind == "correlate" else case.argument
        function = getattr(ndimage, NDIMAGE.get(case.kind, case.kind))
        return lambda source, out: function(source, argument, output=out, mode="nearest")
    peer: Filter = getattr(npp_filters if who == "NPP" else cuda_c_filters, case.kind)(case.argument, like)
    return peer


def _gpu_row(case: Case) -> Row:
    import cupy

    theirs = [cupy.asarray(_noise(FRAME, case.dtype, seed)) for seed in range(4)]
    ours = [graft.asarray(frame) for frame in theirs]
    our_source, our_out = rotating(*ours), graft.empty(FRAME, case.dtype)

    def peer_time(who: str) -> float:
        source, out = rotating(*theirs), cupy.zeros_like(theirs[0])
        peer = _gpu_peer(who, case, out)
        peer(theirs[0], out)
        expected = cupy.from_dlpack(case.run(ours[0], our_out))
        check(f"{case.name}, by {who}", out[INSIDE], expected[INSIDE], case.tolerance)
        return device_time(lambda: peer(source(), out), repeats=10 if who == "CUDA C" else 2)

    def times() -> Times:
        return {who: peer_time(who) for who in case.peers}

    return Row(case.name, lambda: device_time(lambda: case.run(our_source(), our_out)), times, case.target)


def _in_opencv(case: Case) -> tuple[Callable[..., Any], int]:
    """The filter, which takes `dst`, and how far it reaches."""
    cv2, size = threads.opencv(), case.argument
    border = {"borderType": cv2.BORDER_REPLICATE}
    if case.kind == "gaussian":
        return functools.partial(cv2.GaussianBlur, ksize=(8 * size + 1,) * 2, sigmaX=size, **border), 4 * size
    if case.kind == "correlate":
        return functools.partial(cv2.filter2D, ddepth=-1, kernel=size, **border), len(size) // 2
    return {
        "box": functools.partial(cv2.blur, ksize=(size, size), **border),
        "erode": functools.partial(cv2.erode, kernel=np.ones((size, size), "u1"), **border),
        "median": functools.partial(cv2.medianBlur, ksize=size),
    }[case.kind], size // 2


def _cpu_row(case: Case) -> Row:
    frame = _noise(CPU_FRAME, case.dtype, 0)
    source, our_out, their_out = graft.asarray(frame), graft.empty(CPU_FRAME, case.dtype), np.empty_like(frame)
    function, reach = _in_opencv(case)
    peers = {"OpenCV": lambda: function(frame, dst=their_out)}
    if threads.COUNT > 1:  # Several of OpenCV's filters use one thread, whatever it is given.
        peers["OpenCV in bands"] = threads.in_bands(function, their_out, frame, reach=reach)
    return on_cpu(case.name, lambda: case.run(source, our_out), peers, case.tolerance)


def rows() -> Iterator[Row]:
    return map(_gpu_row, CASES)


def cpu_rows() -> Iterator[Row]:
    return map(_cpu_row, CPU_CASES)
