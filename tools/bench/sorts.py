"""Sorts against CUB and CuPy; on the CPU, against NumPy."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import graft

from .harness import Row, Work, on_cpu, on_gpu
from .peers import cub, threads

COUNT = 1 << 26


def rows() -> Iterator[Row]:
    import cupy

    theirs = cupy.random.default_rng(0).standard_normal(COUNT, cupy.float32)
    ours = graft.asarray(theirs)
    cub_sort = cub.prepare("sort", COUNT, cupy.empty_like(theirs))
    peers: dict[str, Work] = {"CUB": lambda: cub_sort(theirs), "CuPy": lambda: cupy.sort(theirs)}
    yield on_gpu("Sort, 2^26 f32", lambda: graft.sort(ours), peers, peers["CuPy"], target=0.9, repeats=4)
    cub_argsort = cub.prepare("argsort", COUNT, cupy.tile(cupy.arange(COUNT), 3))
    peers = {"CUB": lambda: cub_argsort(theirs)[:COUNT], "CuPy": theirs.argsort}
    yield on_gpu("Argsort, 2^26 f32", ours.argsort, peers, theirs.argsort, repeats=4)


def _sorted_by_threads(host: Any) -> Any:
    """One line is first partitioned at its medians, until each thread has a piece."""

    def halves(piece: Any) -> tuple[Any, Any]:
        piece.partition(middle := len(piece) // 2)
        return piece[:middle], piece[middle:]

    result = np.empty_like(host)
    threads.shares(np.copyto, result, host)
    pieces = [result] if host.ndim == 1 else np.array_split(result, threads.COUNT)
    while len(pieces) < threads.COUNT:
        pieces = [half for pair in threads.each(halves, pieces) for half in pair]
    threads.each(np.ndarray.sort, pieces)
    return result


def _cpu_row(name: str, host: Any) -> Row:
    values = graft.asarray(host)
    return on_cpu(name, lambda: graft.sort(values), {"NumPy": lambda: _sorted_by_threads(host)})


def cpu_rows() -> Iterator[Row]:
    values = np.random.default_rng(0).standard_normal(1 << 23)
    yield _cpu_row("Sort, 2^23 f32", values.astype("f4"))
    yield _cpu_row("Sort, 2^23 f64", values)
    yield _cpu_row("Sort, 2^23 f32 in rows of 1024", values.astype("f4").reshape(-1, 1024))
