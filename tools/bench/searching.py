"""Searching, counting, subscripts and cosine transforms against CuPy; on the CPU, against NumPy and SciPy."""

from collections.abc import Iterator

import numpy as np

import graft

from .harness import Row, Work, on_cpu, on_gpu
from .peers import threads

COUNT = 1 << 24


def rows() -> Iterator[Row]:
    import cupy
    from cupyx.scipy.fft import dct

    generator = cupy.random.default_rng(0)
    reals, keys = generator.random(COUNT, cupy.float32), generator.integers(0, 100_000, COUNT, cupy.int32)
    line, image = cupy.sort(reals[: 1 << 20]), keys[: 2000 * 2000 * 3].astype("u1").reshape(2000, 2000, 3)
    our_reals, our_keys, our_line, our_image = map(graft.asarray, (reals, keys, line, image))
    cases: dict[str, tuple[Work, Work, float, float]] = {
        "Unique, 2^24 i32": (lambda: graft.unique(our_keys), lambda: cupy.unique(keys), 0, 1),
        "Search of 2^24 f32 among 2^20": (
            lambda: graft.searchsorted(our_line, our_reals),
            lambda: cupy.searchsorted(line, reals),
            0,
            1,
        ),
        "Bincount, 2^24 i32 into 100,000": (lambda: graft.bincount(our_keys), lambda: cupy.bincount(keys), 0, 0.9),
        "Channels reordered, 2000 x 2000 x 3 u8": (
            lambda: our_image[..., [2, 1, 0]],
            lambda: image[..., [2, 1, 0]],
            0,
            0.9,
        ),
        "Cosine transform, 2^24 f32 in rows of 1024": (
            lambda: graft.fft.dct(our_reals.reshape(-1, 1024)),
            lambda: dct(reals.reshape(-1, 1024)),
            0.01,
            0.9,
        ),
    }
    for name, (ours, theirs, tolerance, target) in cases.items():
        yield on_gpu(name, ours, {"CuPy": theirs}, theirs, tolerance, target, repeats=4)


def cpu_rows() -> Iterator[Row]:
    from scipy.fft import dct

    host = np.random.default_rng(0).random((2048, 1024), np.float32)
    line = np.sort(host.ravel())
    values, our_line = graft.asarray(host), graft.asarray(line)
    peers: dict[str, Work] = {
        "NumPy": lambda: np.concatenate(list(threads.each(line.searchsorted, np.array_split(host, threads.COUNT))))
    }
    yield on_cpu("Search of 2^21 f32 among 2^21", lambda: graft.searchsorted(our_line, values), peers)
    peers = {"SciPy": lambda: dct(host, workers=threads.COUNT)}
    yield on_cpu("Cosine transform, 2^21 f32 in rows of 1024", lambda: graft.fft.dct(values), peers, 0.01)
