"""Prefix sums against CUB and CuPy."""

from collections.abc import Iterator

import graft

from .harness import Row, Work, on_gpu
from .peers import cub

COUNT = 1 << 26


def rows() -> Iterator[Row]:
    import cupy

    theirs = cupy.random.default_rng(0).standard_normal(COUNT, cupy.float32)
    ours, cub_cumsum = graft.asarray(theirs), cub.prepare("cumsum", COUNT, cupy.empty_like(theirs))
    peers: dict[str, Work] = {"CUB": lambda: cub_cumsum(theirs), "CuPy": theirs.cumsum}
    yield on_gpu("Prefix sum, 2^26 f32", ours.cumsum, peers, lambda: theirs.cumsum(dtype="f8"), 0.2, 0.85, 4)
