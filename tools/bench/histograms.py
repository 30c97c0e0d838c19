"""Histograms against CUB."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import graft

from .harness import FRAME, Row, on_gpu, rotating
from .peers import cub


def rows() -> Iterator[Row]:
    """Through the raw layer, since graft.histogram also makes and uploads the edges."""
    import cupy

    frames = [cupy.random.default_rng(seed).integers(0, 256, FRAME, cupy.uint8) for seed in range(8)]
    next_ours, next_theirs = rotating(*map(graft.asarray, frames)), rotating(*frames)
    counts = graft.empty(256, "i8")
    cub_histogram = cub.prepare("histogram", frames[0].size, cupy.empty(256, "i4"))

    def ours() -> graft.Array:
        graft._raw.histogram(next_ours(), 256, 0, 256, 0, counts)
        return counts

    def expected() -> Any:
        return cupy.asarray(np.bincount(frames[1].get().ravel()))

    peers = {"CUB": lambda: cub_histogram(next_theirs())}
    yield on_gpu("Histogram, 4096 x 5120 u8", ours, peers, expected, target=0.9, repeats=4)
