"""Formulas and reductions against CuPy, PyTorch, CUB and a plain device copy; on the CPU, against NumPy."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

import graft

from .harness import Row, Work, check, device_time, rotating, wall_time
from .peers import pytorch

COUNT = 1 << 26
FRAME = (4096, 5120)
FRAMES = 8  # Together they are several times any GPU's cache.


def compare(name: str, ours: Work, peers: Mapping[str, Work], expected: Any, tolerance: float, target: float) -> Row:
    import cupy

    for who, work in {"Graft": ours, **peers}.items():
        check(f"{name}, by {who}", cupy.from_dlpack(work()), expected, tolerance)
    return Row(name, device_time(ours), {who: device_time(work) for who, work in peers.items()}, target)


def fused() -> Iterator[Row]:
    import cupy

    def by_cupy(a: Any, b: Any, c: Any) -> Any:
        return a * b + cupy.sin(c)

    a, b, c = (cupy.random.default_rng(seed).random(COUNT, cupy.float32) * 8 - 4 for seed in range(3))
    kernel = cupy.fuse(by_cupy)
    peers = {"CuPy fused": lambda: kernel(a, b, c), "CuPy": lambda: by_cupy(a, b, c)}
    peers |= pytorch.work(lambda a, b, c: a * b + c.sin(), a, b, c)
    ours = graft.Formula("a*b + sin(c)").bind(a=a, b=b, c=c)
    yield compare("a*b + sin(c), 2^26 f32", ours, peers, by_cupy(a.astype("f8"), b, c.astype("f8")), 3e-6, 1.25)

    total = a.sum(dtype="f8")
    peers = {"CUB, through CuPy": a.sum} | pytorch.work(lambda a: a.sum(), a)
    yield compare("Sum, 2^26 f32", graft.Formula("sum(a)").bind(a=a), peers, total, 0.5, 0.95)

    total = ((a - b) ** 2).sum(dtype="f8")
    peers = {"CuPy": lambda: ((a - b) ** 2).sum()} | pytorch.work(lambda a, b: ((a - b) ** 2).sum(), a, b)
    ours = graft.Formula("sum((a - b)**2)").bind(a=a, b=b)
    yield compare("sum((a - b)**2), 2^26 f32", ours, peers, total, 1e-5 * float(total), 2.5)

    yield from (axis_sum(a.reshape(8192, 8192), axis) for axis in (0, 1))


def axis_sum(square: Any, axis: int) -> Row:
    peers = {"CuPy": lambda: square.sum(axis)} | pytorch.work(lambda square: square.sum(axis), square)
    ours = graft.Formula(f"sum(a, axis={axis})").bind(a=square)
    return compare(f"Sum along axis {axis}, 8192 x 8192 f32", ours, peers, square.sum(axis, "f8"), 0.01, 1.0)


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

    return Row(name, device_time(lambda: next_formula()()), {"device copy": device_time(copy)}, 0.8)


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


def on_cpu(name: str, text: str, by_numpy: Callable[..., Any], tolerance: float, **values: Any) -> Row:
    formula = graft.Formula(text).bind(**values)
    check(name, formula().numpy(), np.asarray(by_numpy(**values)), tolerance)
    ours = wall_time(lambda: formula().context.wait())
    return Row(name, ours, {"NumPy": wall_time(lambda: by_numpy(**values))}, 1.0)


def cpu_rows() -> Iterator[Row]:
    random = np.random.default_rng(0)
    a, b, c = random.uniform(-4, 4, (3, 4096, 4096)).astype("f4")
    raw = random.integers(0, 256, FRAME, "u1")
    yield on_cpu("a*b + sin(c), 2^24 f32", "a*b + sin(c)", lambda a, b, c: a * b + np.sin(c), 4e-6, a=a, b=b, c=c)
    yield on_cpu("a + b, 2^24 f32", "a + b", lambda a, b: a + b, 0, a=a, b=b)
    yield on_cpu(
        "Flat-field by numbers, 4096 x 5120 u8",
        "u8((raw - 12) * 1.25)",
        lambda raw: np.rint((raw - np.float32(12)) * np.float32(1.25)).clip(0, 255).astype("u1"),
        0,
        raw=raw,
    )
    yield on_cpu("Sum, 2^24 f32", "sum(a)", lambda a: a.sum(), 0.1, a=a)
    yield on_cpu("sum((a - b)**2), 2^24 f32", "sum((a - b)**2)", lambda a, b: ((a - b) ** 2).sum(), 500, a=a, b=b)
    yield on_cpu("Sum along axis 0, 4096 x 4096 f32", "sum(a, axis=0)", lambda a: a.sum(0), 0.01, a=a)
    yield on_cpu("Sum along axis 1, 4096 x 4096 f32", "sum(a, axis=1)", lambda a: a.sum(1), 0.01, a=a)
