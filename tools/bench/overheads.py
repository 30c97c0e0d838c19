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

from .harness import Row, Work, check, wall_time
from .peers import pytorch

CALLS = 2000
FIRST_RESULTS = {
    "Graft": "import graft; a = graft.asarray([1.0, 2.0]); print((a + a).numpy()[1])",
    "CuPy": "import cupy; a = cupy.asarray([1.0, 2.0]); print((a + a).get()[1])",
}


def round_trip() -> Row:
    import cupy

    host = np.random.default_rng(0).random(1 << 26, np.float32)
    results = {"Graft": np.zeros_like(host), "CuPy": np.zeros_like(host)}
    formula = graft.Formula("a*2 + 1")
    kernel = cupy.ElementwiseKernel("float32 a", "float32 out", "out = a * 2 + 1")
    ours = wall_time(lambda: formula(a=host).numpy(out=results["Graft"]))
    theirs = wall_time(lambda: kernel(cupy.asarray(host)).get(out=results["CuPy"]))
    for who, result in results.items():
        check(f"round trip, by {who}", result, host * 2 + 1)
    return Row("256 MiB of ordinary host memory up, one formula, down", ours, {"CuPy": theirs}, 3)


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
    for work in sides.values():
        check("small operator", cupy.from_dlpack(work()).get(), host + host)
    # They take turns, since the machine's own speed drifts.
    rounds = [[each_call(work) for work in sides.values()] for _ in range(15)]
    times = dict(zip(sides, np.median(rounds, axis=0)))
    return Row("One small operator, from Python", times.pop("Graft"), times, 1.0)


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

    return Row("A new formula, cold, to its result", cold(by_graft), {"CuPy": cold(by_cupy)}, 3)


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

    with tempfile.TemporaryDirectory() as bytecode:
        times = {who: min(start(program, bytecode) for _ in range(4)) for who, program in FIRST_RESULTS.items()}
    return Row("A new Python process to its first result", times.pop("Graft"), times, 2.5)


def rows() -> Iterator[Row]:
    for row in round_trip, small_operator, new_formula, new_process:
        yield row()
