"""Operators under graft.compile, and a pipeline of many small steps."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import graft

from .harness import Row, Times, Work, check, on_gpu, our_stream
from .peers import pytorch

SMALL = (240, 320)
FRAMES = 300


def chain(_: Any, a: Any, b: Any) -> Any:
    return abs((a - b) * 0.5 + a * a) / (b + 2) - 1


def softmax(module: Any, a: Any, _: Any) -> Any:
    e = module.exp(a - a.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def standardise(_: Any, a: Any, __: Any) -> Any:
    return (a - a.mean(axis=1, keepdims=True)) / a.std(axis=1, keepdims=True)


def by_torch(function: Callable[..., Any]) -> dict[str, Callable[..., Any]]:
    """Its own kernel for the work, where it has one, and the same operators compiled."""
    import torch

    if function is chain:
        return {"torch.compile": torch.compile(lambda a, b: chain(torch, a, b), dynamic=False)}
    if function is softmax:
        return {
            "PyTorch": lambda a, _: torch.softmax(a, 1),
            "torch.compile": torch.compile(lambda a, _: torch.softmax(a, 1), dynamic=False),
        }
    return {
        "PyTorch": lambda a, _: torch.nn.functional.layer_norm(a, a.shape[1:], eps=0),
        "torch.compile": torch.compile(
            lambda a, _: (a - a.mean(1, keepdim=True)) / a.std(1, keepdim=True, correction=0), dynamic=False
        ),
    }


def compiled_operators(name: str, function: Callable[..., Any], shape: tuple[int, int]) -> Row:
    import cupy

    a, b = cupy.random.default_rng(0).random((2, *shape), cupy.float32)
    ours, compiled = (graft.from_dlpack(a), graft.from_dlpack(b)), graft.compile(function)
    peers: dict[str, Work] = {"CuPy": lambda: function(cupy, a, b)}
    if pytorch.is_wanted():
        peers |= {who: pytorch.work(work, a, b)["PyTorch"] for who, work in by_torch(function).items()}
    title = f"Compiled operators: {name}, {shape[0]} x {shape[1]} f32"
    return on_gpu(title, lambda: compiled(graft, *ours), peers, peers["CuPy"], 1e-4, 0.9)


def thirty_steps(module: Any, box: Callable[[Any], Any], a: Any) -> Any:
    """Five rounds of a filter, a reduction and four operators."""
    for _ in range(5):
        smooth = box(a)
        a = module.maximum((a - smooth) * 0.5 + smooth.max(), 0.25)
    return a


def many_steps(*, under_graph: bool, moving: bool = False) -> Row:
    import cupy
    from cupyx.scipy import ndimage

    frames = cupy.random.default_rng(0).random((2, *SMALL), cupy.float32)
    frame, ours = frames[0], [graft.from_dlpack(each) for each in frames]
    smoothed = cupy.ElementwiseKernel(
        "raw float32 a",
        "float32 mean",
        f"""int y = i / {SMALL[1]}, x = i % {SMALL[1]}; float s = 0;
        for (int v = -1; v < 2; ++v) for (int u = -1; u < 2; ++u)
          s += a[min(max(y + v, 0), {SMALL[0] - 1}) * {SMALL[1]} + min(max(x + u, 0), {SMALL[1] - 1})];
        mean = s / 9;""",
    )

    def by_cupy() -> Any:
        return thirty_steps(cupy, lambda a: smoothed(a, cupy.empty_like(a)), frame)

    def steps(a: graft.Array) -> Any:
        return thirty_steps(graft, lambda a: graft.image.box(a, 3, border="nearest"), a)

    with graft.record() as pipeline:
        result = steps(ours[0])
    compiled = graft.compile(steps)

    def by_graft() -> Any:
        if moving:
            ours.reverse()
            return compiled(ours[0])
        pipeline.run()
        return result

    def each_frame(work: Work) -> float:
        times = []
        for _ in range(5):
            start = time.perf_counter()
            for _ in range(FRAMES):
                work()
            graft.wait()
            times.append((time.perf_counter() - start) * 1000 / FRAMES)
        return float(np.median(times))

    def times() -> Times:
        expected = thirty_steps(cupy, lambda a: ndimage.uniform_filter(a, 3, mode="nearest"), frame)
        by_graft()
        check("30 steps", cupy.from_dlpack(by_graft()), expected, 1e-4)
        check("30 steps, by CuPy", by_cupy(), expected, 1e-4)
        if not under_graph:
            return {"CuPy": each_frame(by_cupy)}
        stream = our_stream()
        stream.begin_capture()
        replayed = by_cupy()
        graph = stream.end_capture()
        milliseconds = each_frame(lambda: graph.launch(stream))
        check("30 steps, by CuPy's graph", replayed, expected, 1e-4)
        return {"CuPy under a CUDA graph": milliseconds}

    form = "graft.compile on changing arrays" if moving else "a pipeline"
    name = f"30 steps on 240 x 320, {form}" + ", beside a graph" * under_graph
    return Row(name, lambda: each_frame(by_graft), times, 0.9 if under_graph else 5)


def rows() -> Iterator[Row]:
    for name, function in ("a chain of eight", chain), ("softmax", softmax), ("standardising rows", standardise):
        for shape in (8192, 4096), (100_000, 300):
            yield compiled_operators(name, function, shape)
    for moving in False, True:
        for under_graph in False, True:
            yield many_steps(under_graph=under_graph, moving=moving)


def table() -> Iterator[str]:
    """Wine hides what a call to the driver costs under Windows, so they are counted."""
    context, frame = graft.default_context(), graft.zeros(SMALL, "f4")

    def steps() -> Any:
        return thirty_steps(graft, lambda a: graft.image.box(a, 3, border="nearest"), frame)

    with graft.record() as pipeline:
        result = steps()
    yield "| 30 steps | Kernels | Calls to the driver |\n|---|---|---|"
    for name, work in ("Separate calls", steps), ("A pipeline", pipeline.run):
        launches, submissions = context.usage().launches, context.submissions
        work()
        yield f"| {name} | {context.usage().launches - launches} | {context.submissions - submissions} |"
    del result
