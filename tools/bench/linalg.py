"""Matrices against cuBLAS; on the CPU, against OpenBLAS."""

from collections.abc import Iterator

import numpy as np

import graft

from .harness import Row, on_cpu, on_gpu


def product(dtype: str, name: str, tolerance: float, target: float) -> Row:
    """CuPy calls cuBLAS, and leaves TF32 off."""
    import cupy

    a, b = cupy.random.default_rng(0).standard_normal((2, 4096, 4096), dtype)
    left, right = graft.asarray(a), graft.asarray(b)
    name, peers = f"Matrix product 4096, {name}", {"cuBLAS": lambda: a @ b}
    return on_gpu(name, lambda: left @ right, peers, lambda: a.astype("f8") @ b.astype("f8"), tolerance, target, 4)


def systems(count: int, size: int) -> Row:
    import cupy

    generator = cupy.random.default_rng(0)
    a = generator.standard_normal((count, size, size), "f4") + 3 * size * cupy.eye(size, dtype="f4")
    b = generator.standard_normal((count, size, 1), "f4")
    matrices, sides, statuses = graft.asarray(a), graft.asarray(b), graft.empty(count, "i4")
    return on_gpu(
        f"Solve, {count} systems of {size}, f32",
        lambda: graft.linalg.solve(matrices, sides, statuses=statuses),
        {"cuBLAS, through CuPy": lambda: cupy.linalg.solve(a, b)},
        lambda: cupy.linalg.solve(a.astype("f8"), b.astype("f8")),
        1e-5,
        repeats=4,
    )


def rows() -> Iterator[Row]:
    yield product("f4", "f32", 2e-3, 0.85)
    yield product("f8", "f64", 1e-11, 0.6)
    yield systems(50000, 6)
    yield systems(4000, 64)


def cpu_rows() -> Iterator[Row]:
    a, b = np.random.default_rng(0).standard_normal((2, 1536, 1536), np.float32)
    left, right = graft.asarray(a), graft.asarray(b)
    yield on_cpu("Matrix product 1536, f32", lambda: left @ right, {"OpenBLAS": lambda: a @ b}, 2e-3, 0.6)
