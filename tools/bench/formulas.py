"""Formulas and reductions against CUDA C, CuPy, PyTorch and a device copy; on the CPU, against NumPy and numexpr."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import graft

from .harness import CPU_TARGET, FRAME, Row, Work, check, device_time, host_noise, on_cpu, on_gpu, rotating
from .peers import cuda_c, pytorch, threads

COUNT = 1 << 26
FRAMES = 8  # Together they are several times any GPU's cache.


def fused() -> Iterator[Row]:
    import cupy

    def by_cupy(a: Any, b: Any, c: Any) -> Any:
        return a * b + cupy.sin(c)

    def squared_distance() -> Any:
        total.fill(0)
        cuda_c.launch("formulas", "squared_distance", (COUNT // 16384,), (256,), a, b, total, COUNT // 4)
        return total

    def product_plus_sine() -> Any:
        cuda_c.launch("formulas", "product_plus_sine", (COUNT // 1024,), (256,), a, b, c, out)
        return out

    a, b, c = (cupy.random.default_rng(seed).random(COUNT, cupy.float32) * 8 - 4 for seed in range(3))
    kernel, out, total = cupy.fuse(by_cupy), cupy.empty_like(a), cupy.empty((), "f8")
    peers: dict[str, Work] = {"CUDA C": product_plus_sine, "CuPy fused": lambda: kernel(a, b, c)}
    ours = graft.Formula("a*b + sin(c)").bind(a=a, b=b, c=c)
    name = "a*b + sin(c), 2^26 f32"
    yield on_gpu(name, ours, peers, lambda: by_cupy(a.astype("f8"), b, c.astype("f8")), 3e-6, cuda_c.TARGET)

    peers = {"CUB, through CuPy": a.sum} | pytorch.work(lambda a: a.sum(), a)
    yield on_gpu("Sum, 2^26 f32", graft.Formula("sum(a)").bind(a=a), peers, lambda: a.sum(dtype="f8"), 0.5, 0.95)

    peers = {"CUDA C": squared_distance} | pytorch.work(lambda a, b: ((a - b) ** 2).sum(), a, b)
    ours = graft.Formula("sum((a - b)**2)").bind(a=a, b=b)
    name = "sum((a - b)**2), 2^26 f32"
    yield on_gpu(name, ours, peers, lambda: ((a - b) ** 2).sum(dtype="f8"), 1e-4 * COUNT, cuda_c.TARGET)

    yield from (axis_sum(a.reshape(8192, 8192), axis) for axis in (0, 1))


def axis_sum(square: Any, axis: int) -> Row:
    peers = {"CuPy": lambda: square.sum(axis)} | pytorch.work(lambda square: square.sum(axis), square)
    ours = graft.Formula(f"sum(a, axis={axis})").bind(a=square)
    return on_gpu(f"Sum along axis {axis}, 8192 x 8192 f32", ours, peers, lambda: square.sum(axis, "f8"), 0.01, 1.0)


def against_copy(name: str, text: str, make: Callable[[], dict[str, Any]], expect: Callable[..., Any]) -> Row:
    """The peer is a device copy that moves as many bytes as the formula must."""
    import cupy

    bindings = [make() for _ in range(FRAMES)]
    expected = expect(**bindings[0])
    formulas = [graft.Formula(text).bind(**one, out=graft.empty(expected.shape, expected.dtype)) for one in bindings]
    check(name, cupy.from_dlpack(formulas[0]()), expected)
    half = (sum(getattr(value, "nbytes", 0) for value in bindings[0].values()) + expected.nbytes) // 2
    next_pair = rotating(*((cupy.empty(half, "u1"), noise(half, "u1")) for _ in range(FRAMES)))
    next_formula = rotating(*formulas)

    def copy() -> None:
        destination, source = next_pair()
        destination.data.copy_from_device_async(source.data, half)

    return Row(name, lambda: device_time(lambda: next_formula()()), lambda: {"device copy": device_time(copy)}, 0.8)


def noise(shape: Any, dtype: str) -> Any:
    import cupy

    return (cupy.random.random(shape, cupy.float32) * 255).astype(dtype)


def streaming() -> Iterator[Row]:
    def flat_field(raw: Any, dark: Any, gain: Any) -> Any:
        return np.rint((raw.astype("f4") - dark) * gain).clip(0, 255).astype("u1")

    def with_maps() -> dict[str, Any]:
        return {"raw": noise(FRAME, "u1"), "dark": noise(FRAME, "u1") // 16, "gain": 1 + noise(FRAME, "f4") / 512}

    def with_numbers() -> dict[str, Any]:
        return {"raw": noise(FRAME, "u1"), "dark": 12, "gain": 1.25}

    def pitched() -> dict[str, Any]:
        return with_numbers() | {"raw": noise((FRAME[0], FRAME[1] + 256), "u1")[:, 64:-192]}

    text = "u8((raw - dark) * gain)"
    yield against_copy("Flat-field by maps, 4096 x 5120 u8", text, with_maps, flat_field)
    yield against_copy("Flat-field by numbers, 4096 x 5120 u8", text, with_numbers, flat_field)
    yield against_copy("Flat-field of a pitched view, 4096 x 5120 u8", text, pitched, flat_field)
    yield against_copy("Transpose, 4096 x 5120 u8", "a", lambda: {"a": noise(FRAME, "u1").T}, lambda a: a)
    yield against_copy("Transpose, 4096 x 5120 f32", "a", lambda: {"a": noise(FRAME, "f4").T}, lambda a: a)


def rows() -> Iterator[Row]:
    yield from fused()
    yield from streaming()


def beside_numexpr(name: str, text: str, by_numpy: Callable[..., Any], tolerance: float, **values: Any) -> Row:
    """Every side writes into a ready array. NumPy takes a few rows at a time, so that they stay in the cache."""
    import numexpr

    out = np.empty_like(next(iter(values.values())))
    peers = {"NumPy": threads.in_bands(by_numpy, out, *values.values(), rows=32)}
    if out.dtype.kind == "f":  # numexpr has no bytes.
        numexpr.set_num_threads(threads.COUNT)
        peers["numexpr"] = lambda: numexpr.evaluate(text, values, out=out)
    return on_cpu(name, graft.Formula(text).bind(**values, out=graft.empty(out.shape, out.dtype)), peers, tolerance, 1)


def cpu_rows() -> Iterator[Row]:
    def flat_field(raw: Any) -> Any:
        return np.rint((raw - np.float32(12)) * np.float32(1.25)).clip(0, 255)

    def sum_row(name: str, text: str, by_numpy: Work, tolerance: float, **values: Any) -> Row:
        return on_cpu(name, graft.Formula(text).bind(**values), {"NumPy": by_numpy}, tolerance, CPU_TARGET)

    def squared_distance(a: Any, b: Any) -> float:
        differences = (a[row : row + 32] - b[row : row + 32] for row in range(0, len(a), 32))
        return sum(float(np.einsum("ij,ij", difference, difference)) for difference in differences)

    a, b, c = np.random.default_rng(0).uniform(-4, 4, (3, 4096, 4096)).astype("f4")
    values, shares = {"a": a, "b": b, "c": c}, threads.shares
    yield beside_numexpr("a*b + sin(c), 2^24 f32", "a*b + sin(c)", lambda a, b, c: a * b + np.sin(c), 4e-6, **values)
    yield beside_numexpr("a + b, 2^24 f32", "a + b", np.add, 0, a=a, b=b)
    name = "Flat-field by numbers, 4096 x 5120 u8"
    yield beside_numexpr(name, "u8((raw - 12) * 1.25)", flat_field, 0, raw=host_noise(FRAME))
    yield sum_row("Sum, 2^24 f32", "sum(a)", lambda: sum(shares(np.sum, a)), 0.1, a=a)
    name = "sum((a - b)**2), 2^24 f32"
    yield sum_row(name, "sum((a - b)**2)", lambda: sum(shares(squared_distance, a, b)), 2000, a=a, b=b)
    name = "Sum along axis {}, 4096 x 4096 f32"
    yield sum_row(name.format(0), "sum(a, axis=0)", lambda: sum(shares(lambda a: a.sum(0), a)), 0.01, a=a)
    yield sum_row(name.format(1), "sum(a, axis=1)", lambda: np.hstack(shares(lambda a: a.sum(1), a)), 0.01, a=a)
