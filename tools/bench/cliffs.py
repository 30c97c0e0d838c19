"""Everyday calls at random shapes, types and layouts, and the ten that lose most. GRAFT_BENCH_SEED repeats a draw."""

import math
import os
import secrets
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Optional

import numpy as np

import graft

from .harness import Work, check, device_time, wall_time
from .peers import pytorch

DRAWS = int(os.environ.get("GRAFT_BENCH_DRAWS", "4"))
Call = Callable[..., Any]
LAYOUTS: dict[str, Call] = {
    "packed": lambda a: a,
    "transposed": lambda a: a.T,
    "cropped": lambda a: a[1:, 1:],
    "every other column": lambda a: a[:, ::2],
}


@dataclass(frozen=True)
class Kind:
    """`call` takes graft, CuPy or NumPy and a matrix. `peer` does, where Graft's spelling differs."""

    name: str
    call: Call
    types: str = "f4 f8 i4 u1"
    torch: Optional[Call] = None
    peer: Optional[Call] = None
    least_side: int = 3
    tolerance: float = 1e-3  # of the largest result
    waits: bool = False  # so it would also wait for what holds the queue up, and is timed by the clock


def _ndimage(module: Any) -> Any:
    if module is np:
        from scipy import ndimage
    else:
        from cupyx.scipy import ndimage
    return ndimage


def _image(name: str, ours: Call, peer: Call) -> Kind:
    """SciPy truncates integers after each axis, which can cost it two levels in fifty."""
    return Kind(
        name, lambda _, a: ours(a), "u1 u2 f4", peer=lambda xp, a: peer(_ndimage(xp), a), least_side=64, tolerance=0.04
    )


def _stack(a: Any) -> Any:
    side = 3 + a.shape[1] % 30
    return a.reshape(-1)[: a.size // side**2 * side**2].reshape(-1, side, side)


KINDS = (
    Kind("a * a + a", lambda _, a: a * a + a, torch=lambda t, a: a * a + a),
    Kind("exp", lambda xp, a: xp.exp(a * 0.01), "f4 f8", lambda t, a: t.exp(a * 0.01)),
    Kind("copy as f32", lambda _, a: a.astype("f4"), "f8 i4 u1 u2"),
    Kind("where", lambda xp, a: xp.where(a > 50, a, 0), torch=lambda t, a: t.where(a > 50, a, 0)),
    Kind("sum", lambda _, a: a.sum(), torch=lambda t, a: a.sum()),
    Kind("sums of columns", lambda _, a: a.sum(axis=0), torch=lambda t, a: a.sum(0)),
    Kind("sums of rows", lambda _, a: a.sum(axis=1), torch=lambda t, a: a.sum(1)),
    Kind("maxima of rows", lambda _, a: a.max(axis=1), torch=lambda t, a: a.amax(1)),
    Kind("argmax of columns", lambda _, a: a.argmax(axis=0), torch=lambda t, a: a.argmax(0)),
    Kind("variance of rows", lambda _, a: a.var(axis=1), "f4 f8", lambda t, a: a.var(1, correction=0)),
    Kind("prefix sums of rows", lambda xp, a: xp.cumsum(a, axis=1), "f4 f8 i4", lambda t, a: a.cumsum(1)),
    Kind("sorted rows", lambda xp, a: xp.sort(a, axis=1), torch=lambda t, a: a.sort(1).values),
    Kind("medians of rows", lambda xp, a: xp.median(a, axis=1), "f4 f8", lambda t, a: a.quantile(0.5, 1)),
    Kind(
        "best 3 of each row",
        lambda _, a: graft.top_k(a, 3)[0],
        torch=lambda t, a: a.topk(3).values,
        peer=lambda xp, a: xp.sort(xp.partition(a, -3, axis=1)[:, -3:], axis=1)[:, ::-1],
        least_side=8,
    ),
    Kind("histogram", lambda xp, a: xp.histogram(a, 50, (0, 100))[0]),
    Kind("masked values", lambda _, a: a[a > 70], torch=lambda t, a: a[a > 70], waits=True),
    Kind("gathered rows", lambda xp, a: a[xp.arange(len(a)) * 7 % len(a)], waits=True),
    Kind("real FFT of rows", lambda xp, a: xp.fft.rfft(a), "f4 f8", lambda t, a: t.fft.rfft(a)),
    Kind("matrix by vector", lambda _, a: a @ a[0], "f4 f8", lambda t, a: a @ a[0]),
    Kind("vector by matrix", lambda _, a: a[:, 0] @ a, "f4 f8", lambda t, a: a[:, 0] @ a),
    Kind("product with 16 rows", lambda _, a: a @ a[:16].T, "f4 f8", lambda t, a: a @ a[:16].T),
    Kind("products of a stack", lambda _, a: (b := _stack(a)) @ b, "f4 f8"),
    _image("Gaussian", lambda a: graft.image.gaussian(a, 2), lambda nd, a: nd.gaussian_filter(a, 2, mode="mirror")),
    _image("erosion", lambda a: graft.image.erode(a, 7), lambda nd, a: nd.minimum_filter(a, 7, mode="mirror")),
    _image("median filter", lambda a: graft.image.median(a, 3), lambda nd, a: nd.median_filter(a, 3, mode="mirror")),
)


def _draw(kind: Kind, rng: np.random.Generator, module: Any) -> tuple[float, str]:
    """The ratio, and the table's line."""
    size = 2 ** rng.uniform(17, 22 if module is np else 24)
    rows = round(math.exp(rng.uniform(math.log(kind.least_side), math.log(size / kind.least_side))))
    dtype, layout = rng.choice(kind.types.split()), rng.choice(list(LAYOUTS), p=[0.55, 0.15, 0.15, 0.15])
    host = (rng.random((rows, round(size / rows)), "f4") * 100).astype(dtype)
    ours, theirs = LAYOUTS[layout](graft.asarray(host)), LAYOUTS[layout](module.asarray(host))
    name = f"{kind.name}, {theirs.shape[0]} x {theirs.shape[1]} {np.dtype(dtype)}, {layout}"

    def peer() -> Any:
        return (kind.peer or kind.call)(module, theirs)

    expected = module.asarray(peer())
    check(name, module.asarray(kind.call(graft, ours).numpy()), expected, kind.tolerance * float(abs(expected).max()))
    peers: dict[str, Work] = {"NumPy or SciPy" if module is np else "CuPy": peer}
    if (by_torch := kind.torch) and module is not np and dtype != "u2":
        peers |= pytorch.work(lambda a: by_torch(__import__("torch"), a), theirs)

    def timer(work: Work) -> float:
        def to_its_end() -> None:
            work()
            graft.wait()

        return wall_time(to_its_end) if module is np or kind.waits else device_time(work, 3)

    best, who = min((timer(work), who) for who, work in peers.items())
    own = timer(lambda: kind.call(graft, ours))
    return best / own, f"| {name} | {own:.4g} | {who} {best:.4g} | {best / own:.2f} |"


def _table(module: Any) -> Iterator[str]:
    seed = int(os.environ.get("GRAFT_BENCH_SEED") or secrets.randbelow(10**6))
    rng = np.random.default_rng(seed)
    draws = sorted(_draw(kind, rng, module) for kind in KINDS for _ in range(DRAWS))
    yield "| Work | Graft (ms) | Fastest peer (ms) | Ratio |\n|---|---|---|---|"
    yield from (line for _, line in draws[:10])
    ratios = [ratio for ratio, _ in draws]
    summary = f"All {len(ratios)} calls of seed {seed}, of which {sum(ratio < 0.9 for ratio in ratios)} are under 0.9"
    yield f"| {summary}: the geometric mean | | | {statistics.geometric_mean(ratios):.2f} |"


def table() -> Iterator[str]:
    import cupy

    return _table(cupy)


def cpu_table() -> Iterator[str]:
    """The peers have one thread, so Graft must have one too."""
    return _table(np) if len(os.sched_getaffinity(0)) == 1 else iter(())
