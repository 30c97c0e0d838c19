"""What surrounds the kernels: transfers, one small call, compiling, and starting up."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import graft

from .harness import Row, Times, Work, check, wall_time
from .peers import pytorch, staging

CALLS = 2000
FIRST_RESULTS = {
    "Graft": "import graft; a = graft.asarray([1.0, 2.0]); print((a + a).numpy()[1])",
    "CuPy": "import cupy; a = cupy.asarray([1.0, 2.0]); print((a + a).get()[1])",
}


def round_trip() -> Row:
    import cupy

    host = np.random.default_rng(0).random(1 << 26, np.float32)
    result, formula = np.zeros_like(host), graft.Formula("a*2 + 1")

    def ours() -> None:
        formula(a=host).numpy(out=result)

    def times() -> Times:
        kernel = cupy.ElementwiseKernel("float32 a", "float32 out", "out = a * 2 + 1")
        stager, array = staging.Stager(), cupy.empty(host.shape, host.dtype)
        peers: dict[str, Work] = {
            "CuPy, staged by threads": lambda: stager.download(kernel(stager.upload(host, array)), result),
            "CuPy": lambda: kernel(cupy.asarray(host)).get(out=result),
        }
        for who, work in {"Graft": ours, **peers}.items():
            result.fill(0)
            work()
            check(f"round trip, by {who}", result, host * 2 + 1)
        return {who: wall_time(work) for who, work in peers.items()}

    return Row("256 MiB of ordinary host memory up, one formula, down", lambda: wall_time(ours), times, 0.9)


def small_operator() -> Row:
    import cupy

    def each_call(work: Work) -> float:
        start = time.perf_counter()
        for _ in range(CALLS):
            work()
        graft.wait()
        return (time.perf_counter() - start) * 1000 / CALLS

    host = np.random.default_rng(0).random(1000, np.float32)
    ours, theirs = graft.asarray(host), cupy.asarray(host)
    sides: dict[str, Work] = {"Graft": lambda: ours + ours, "CuPy": lambda: theirs + theirs}
    sides |= pytorch.work(lambda tensor: tensor + tensor, theirs)

    def in_turns() -> Times:
        """Since the machine's own speed drifts."""
        for work in sides.values():
            check("small operator", cupy.from_dlpack(work()).get(), host + host)
        rounds = [[each_call(work) for work in sides.values()] for _ in range(15)]
        return dict(zip(sides, np.median(rounds, axis=0)))

    return Row("One small operator, from Python", lambda: each_call(sides["Graft"]), in_turns, 1.0)


def new_formula() -> Row:
    import cupy

    host = np.random.default_rng(0).random(1000, np.float32)
    ours, theirs = graft.asarray(host), cupy.asarray(host)

    def by_graft(text: str) -> Any:
        return graft.eval(text, a=ours).numpy()

    def by_cupy(text: str) -> Any:
        return cupy.ElementwiseKernel("float32 a", "float32 out", f"out = {text}")(theirs).get()

    def cold(run: Any) -> float:
        # A random chain of terms, so that no cache in memory or on disk has seen the kernel.
        times = []
        for _ in range(4):
            signs = random.SystemRandom().choices((-1, 1), k=16)
            chain = "a"
            expected = host.astype("f8")
            for sign in signs:
                chain, expected = f"({chain} * a {'+' if sign > 0 else '-'} a)", expected * host + sign * host
            start = time.perf_counter()
            result = run(f"{chain} + sin(a)")
            times.append((time.perf_counter() - start) * 1000)
            check("new formula", result, expected + np.sin(host), 1e-4)
        return statistics.median(times[1:])

    return Row("A new formula, cold, to its result", lambda: cold(by_graft), lambda: {"CuPy": cold(by_cupy)}, 3)


def new_process() -> Row:
    """Each starts with empty kernel caches, as on a new machine, and with the bytecode that installing leaves."""

    def start(program: str, bytecode: str) -> float:
        with tempfile.TemporaryDirectory() as cache:
            places = {"CUPY_CACHE_DIR": cache, "CUDA_CACHE_PATH": cache, "PYTHONPYCACHEPREFIX": bytecode}
            environment = {**os.environ, **places, "PYTHONPATH": str(Path(graft.__file__).parents[1])}
            environment.pop("PYTHONDONTWRITEBYTECODE", None)
            began = time.perf_counter()
            with subprocess.Popen([sys.executable, "-uc", program], stdout=subprocess.PIPE, env=environment) as child:
                line = child.stdout.readline() if child.stdout else b"nan"
                milliseconds = (time.perf_counter() - began) * 1000
        check("new process", np.array(float(line)), np.array(4.0))
        return milliseconds

    def best(who: str, starts: int) -> float:
        with tempfile.TemporaryDirectory() as bytecode:
            return min(start(FIRST_RESULTS[who], bytecode) for _ in range(starts))

    def times() -> Times:
        return {who: best(who, 4) for who in FIRST_RESULTS}

    return Row("A new Python process to its first result", lambda: best("Graft", 2), times, 2.5)


def rows() -> Iterator[Row]:
    for row in round_trip, small_operator, new_formula, new_process:
        yield row()
