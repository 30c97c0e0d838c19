"""Matrices against cuBLAS and cuSOLVER; on the CPU, against OpenBLAS and its LAPACK."""

import sys
from collections.abc import Iterator
from typing import Any, Optional

import numpy as np

import graft

from .harness import Row, check, on_cpu, on_gpu, wall_time
from .peers import pytorch

TYPE_NAMES = {"f4": "f32", "f8": "f64"}


def product(dtype: str, name: str, tolerance: float, target: float) -> Row:
    """CuPy calls cuBLAS, and leaves TF32 off."""
    import cupy

    a, b = cupy.random.default_rng(0).standard_normal((2, 4096, 4096), dtype)
    left, right = graft.asarray(a), graft.asarray(b)
    name, peers = f"Matrix product 4096, {name}", {"cuBLAS": lambda: a @ b}
    return on_gpu(name, lambda: left @ right, peers, lambda: a.astype("f8") @ b.astype("f8"), tolerance, target, 4)


def shaped_product(left: tuple[int, ...], right: tuple[int, ...], is_complex: bool = False) -> Row:
    import cupy

    generator = cupy.random.default_rng(0)
    a, b = generator.standard_normal(left, "f4"), generator.standard_normal(right, "f4")
    if is_complex:
        a, b = a + 1j * a[::-1], b + 1j * b[::-1]
    first, second, wide = graft.asarray(a), graft.asarray(b), "c16" if is_complex else "f8"
    peers = {"CuPy": lambda: a @ b} | pytorch.work(lambda a, b: a @ b, a, b)
    name = f"Product of {left} and {right}, {'c64' if is_complex else 'f32'}"
    tolerance = 1e-4 * left[-1] ** 0.5
    return on_gpu(name, lambda: first @ second, peers, lambda: a.astype(wide) @ b.astype(wide), tolerance, 0.9)


def systems(count: int, size: int, target: Optional[float] = None) -> Row:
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
        target,
        4,
    )


def large_system(size: int, dtype: str, tolerance: float) -> Row:
    import cupy

    generator = cupy.random.default_rng(0)
    a, x = generator.standard_normal((size, size), dtype), generator.standard_normal(size, dtype)
    a = cupy.ascontiguousarray((a + 3 * size**0.5 * cupy.eye(size, dtype=dtype))[::-1])
    b = a @ x
    matrix, side, status = graft.asarray(a), graft.asarray(b), graft.empty((), "i4")
    return on_gpu(
        f"Solve, {size} x {size}, {TYPE_NAMES[dtype]}",
        lambda: graft.linalg.solve(matrix, side, statuses=status),
        {"cuSOLVER, through CuPy": lambda: cupy.linalg.solve(a, b)},
        lambda: x,
        tolerance,
        0.5,
        2,
    )


def sample(work: str, shape: tuple[int, ...], dtype: str) -> Any:
    a = np.random.default_rng(0).standard_normal(shape, dtype)  # type: ignore[call-overload]
    return a + a.swapaxes(-1, -2) if work == "eigh" else a


def decompose(module: Any, work: str, a: Any) -> Any:
    """Computes the vectors too, and gives the values."""
    return module.linalg.eigh(a)[0] if work == "eigh" else module.linalg.svd(a, full_matrices=False)[1]


def spectrum(work: str, shape: tuple[int, ...], target: float, dtype: str = "f4") -> Row:
    """cuSOLVER waits for the device, so every side is timed on the clock."""
    import cupy

    host = sample(work, shape, dtype)
    ours, theirs = graft.asarray(host), cupy.asarray(host)
    peers = {"CuPy": lambda: decompose(cupy, work, theirs)}
    peers |= pytorch.work(lambda a: decompose(sys.modules["torch"], work, a), theirs)

    def on_clock(call: Any) -> float:
        return wall_time(lambda: (call(), cupy.cuda.Device().synchronize()), 3)

    def times() -> dict[str, float]:
        some = np.s_[:100] if len(shape) > 2 else np.s_[:]
        exact = decompose(np, work, host[some].astype("f8"))
        check(work, decompose(graft, work, ours)[some].numpy(), exact, 64 * np.finfo(dtype).eps * abs(exact).max())
        return {who: on_clock(call) for who, call in peers.items()}

    name = f"{work}, {' x '.join(map(str, shape))}, {TYPE_NAMES[dtype]}"
    return Row(name, lambda: on_clock(lambda: decompose(graft, work, ours)), times, target)


def cpu_spectrum(work: str, shape: tuple[int, ...]) -> Row:
    host = sample(work, shape, "f8")
    ours = graft.asarray(host)
    name, peers = f"{work}, {' x '.join(map(str, shape))}, f64", {"LAPACK": lambda: decompose(np, work, host)}
    return on_cpu(name, lambda: decompose(graft, work, ours), peers, 1e-10, 0.5)


def rows() -> Iterator[Row]:
    yield product("f4", "f32", 2e-3, 0.85)
    yield product("f8", "f64", 1e-11, 0.6)
    for size in (3, 16, 32):
        yield shaped_product((20_000_000 // size**2, size, size), (20_000_000 // size**2, size, size))
        yield shaped_product((30_000_000 // size, size), (size, size))
    yield shaped_product((8192,), (8192, 8192))
    yield shaped_product((1 << 25,), (1 << 25,))
    yield shaped_product((2048, 2048), (2048, 2048), True)
    yield systems(50000, 6)
    yield systems(20000, 20, 0.9)
    yield systems(4000, 64)
    yield large_system(3000, "f4", 1e-3)
    yield large_system(3000, "f8", 1e-11)
    for work in ("eigh", "svd"):
        yield spectrum(work, (20000, 3, 3), 3)
        yield spectrum(work, (2000, 24, 24), 1)
        yield spectrum(work, (400, 400), 0.3)
        yield spectrum(work, (400, 400), 0.3, "f8")
    yield spectrum("svd", (200000, 32), 1)


def cpu_rows() -> Iterator[Row]:
    a, b = np.random.default_rng(0).standard_normal((2, 1536, 1536), np.float32)
    left, right = graft.asarray(a), graft.asarray(b)
    yield on_cpu("Matrix product 1536, f32", lambda: left @ right, {"OpenBLAS": lambda: a @ b}, 2e-3, 0.6)
    system, side = sample("solve", (1500, 1500), "f8"), sample("solve", (1500,), "f8")
    matrix, peers = graft.asarray(system), {"LAPACK": lambda: np.linalg.solve(system, side)}
    yield on_cpu("Solve, 1500 x 1500, f64", lambda: graft.linalg.solve(matrix, side), peers, 1e-7, 0.5)
    for work in ("eigh", "svd"):
        for shape in ((20000, 3, 3), (500, 24, 24), (400, 400)):
            yield cpu_spectrum(work, shape)
    yield cpu_spectrum("svd", (100000, 32))
