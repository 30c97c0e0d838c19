"""Sorts, prefix sums, histograms and matrices against CUB, cuBLAS and CuPy; on the CPU, against NumPy."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

import graft

from .harness import Row, Work, check, device_time, rotating, wall_time
from .peers import cub

COUNT = 1 << 26


def compare(
    name: str, ours: Work, peers: Mapping[str, Work], expected: Any, tolerance: float = 0, target: float | None = None
) -> Row:
    import cupy

    for who, work in {"Graft": ours, **peers}.items():
        check(f"{name}, by {who}", cupy.from_dlpack(work()), expected, tolerance)
    return Row(name, device_time(ours, 4), {who: device_time(work, 4) for who, work in peers.items()}, target)


def sorts_and_sums() -> Iterator[Row]:
    import cupy

    theirs = cupy.random.default_rng(0).standard_normal(COUNT, cupy.float32)
    ours = graft.asarray(theirs)
    cub_sort = cub.prepare("sort", COUNT, cupy.empty_like(theirs))
    peers: dict[str, Work] = {"CUB": lambda: cub_sort(theirs), "CuPy": lambda: cupy.sort(theirs)}
    yield compare("Sort, 2^26 f32", lambda: graft.sort(ours), peers, cupy.sort(theirs), target=0.9)
    yield compare("Argsort, 2^26 f32", ours.argsort, {"CuPy": theirs.argsort}, theirs.argsort())

    cub_cumsum = cub.prepare("cumsum", COUNT, cupy.empty_like(theirs))
    peers = {"CUB": lambda: cub_cumsum(theirs), "CuPy": theirs.cumsum}
    yield compare("Prefix sum, 2^26 f32", ours.cumsum, peers, theirs.cumsum(dtype="f8"), 0.2, 0.85)


def histogram() -> Row:
    """Through the raw layer, since graft.histogram also makes and uploads the edges."""
    import cupy

    frames = [cupy.random.default_rng(seed).integers(0, 256, (4096, 5120), cupy.uint8) for seed in range(8)]
    next_ours, next_theirs = rotating(*map(graft.asarray, frames)), rotating(*frames)
    counts = graft.empty(256, "i8")
    cub_histogram = cub.prepare("histogram", frames[0].size, cupy.empty(256, "i4"))

    def ours() -> graft.Array:
        graft._raw.histogram(next_ours(), 256, 0, 256, 0, counts)
        return counts

    expected = cupy.asarray(np.bincount(frames[1].get().ravel()))
    return compare("Histogram, 4096 x 5120 u8", ours, {"CUB": lambda: cub_histogram(next_theirs())}, expected, 0, 0.9)


def product(dtype: str, name: str, tolerance: float, target: float) -> Row:
    """CuPy calls cuBLAS, and leaves TF32 off."""
    import cupy

    a, b = cupy.random.default_rng(0).standard_normal((2, 4096, 4096), dtype)
    left, right = graft.asarray(a), graft.asarray(b)
    expected = a.astype("f8") @ b.astype("f8")
    name = f"Matrix product 4096, {name}"
    return compare(name, lambda: left @ right, {"cuBLAS": lambda: a @ b}, expected, tolerance, target)


def systems(count: int, size: int) -> Row:
    import cupy

    generator = cupy.random.default_rng(0)
    a = generator.standard_normal((count, size, size), "f4") + 3 * size * cupy.eye(size, dtype="f4")
    b = generator.standard_normal((count, size, 1), "f4")
    matrices, sides, statuses = graft.asarray(a), graft.asarray(b), graft.empty(count, "i4")
    return compare(
        f"Solve, {count} systems of {size}, f32",
        lambda: graft.linalg.solve(matrices, sides, statuses=statuses),
        {"cuBLAS, through CuPy": lambda: cupy.linalg.solve(a, b)},
        cupy.linalg.solve(a.astype("f8"), b.astype("f8")),
        1e-5,
    )


def rows() -> Iterator[Row]:
    yield from sorts_and_sums()
    yield histogram()
    yield product("f4", "f32", 2e-3, 0.85)
    yield product("f8", "f64", 1e-11, 0.6)
    yield systems(50000, 6)
    yield systems(4000, 64)


def cpu_sort(name: str, host: Any) -> Row:
    values = graft.asarray(host)
    check(name, graft.sort(values).numpy(), np.sort(host))
    return Row(name, wall_time(lambda: graft.sort(values)), {"NumPy": wall_time(lambda: np.sort(host))}, 0.5)


def cpu_rows() -> Iterator[Row]:
    values = np.random.default_rng(0).standard_normal(1 << 24)
    yield cpu_sort("Sort, 2^24 f32", values.astype("f4"))
    yield cpu_sort("Sort, 2^24 f64", values)
    yield cpu_sort("Sort, 2^24 f32 in rows of 1024", values.astype("f4").reshape(-1, 1024))
