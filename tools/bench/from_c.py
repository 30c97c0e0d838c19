"""Graft called from C: the Linux library, the Windows DLL under Wine, and the 32-bit DLL. Runs in the GPU kit."""

import functools
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .harness import Row, Times

SYSTEMS = ("linux", "win-x64", "win-x86")
JOBS = {"inspection": "Inspection", "oct": "OCT frame", "options": "Option pricing", "gauging": "Gauging station"}


def output_of(system: str, program: str, *arguments: str) -> str:
    if system == "linux":
        command = [f"linux/{program}", os.environ["GRAFT_LIBRARY"]]
    else:
        command = [os.environ["GRAFT_BENCH_WINE"], f"{system}/{program}.exe", f"{system}\\graft.dll"]
    with tempfile.TemporaryFile("w+") as output:  # Wine's server would hold a pipe open.
        subprocess.run([*command, *arguments], stdout=output, stderr=subprocess.DEVNULL, check=True)
        output.seek(0)
        return output.read()


def milliseconds(system: str, program: str) -> dict[str, float]:
    lines = output_of(system, program).splitlines()
    return {name: float(microseconds) / 1000 for name, microseconds in map(str.split, lines)}


def jobs(system: str) -> dict[str, float]:
    """Each program fails unless its results are right."""
    report = output_of(system, "inspection", "examples/data/coins.bmp", "marked.bmp")
    return {"inspection": float(re.findall(r"takes ([\d.]+) ms", report)[0]), **milliseconds(system, "whole_jobs")}


@functools.cache
def small_calls(system: str) -> Times:
    return milliseconds(system, "small_calls")


@functools.cache
def jobs_in_turns() -> dict[str, Times]:
    turns = [{system: jobs(system) for system in SYSTEMS} for _ in range(3)]
    return {system: {job: statistics.median(turn[system][job] for turn in turns) for job in JOBS} for system in SYSTEMS}


def beside_launch(system: str) -> Times:
    return {"Graft": small_calls(system)["formula"], "cuLaunchKernel": small_calls(system)["launch"]}


def small_call(call: str, target: float | None = None) -> Row:
    def times() -> Times:
        return {"Graft": small_calls("win-x86")[call], "x64 DLL": small_calls("win-x64")[call]}

    return Row(f"A small {call}, 32-bit DLL", None, times, target)


def whole_job(job: str) -> Iterator[Row]:
    def times(system: str, peer: str, peer_system: str) -> Times:
        return {"Graft": jobs_in_turns()[system][job], peer: jobs_in_turns()[peer_system][job]}

    yield Row(f"{JOBS[job]}, x64 DLL under Wine", None, lambda: times("win-x64", "Linux library", "linux"))
    yield Row(f"{JOBS[job]}, 32-bit DLL", None, lambda: times("win-x86", "x64 DLL", "win-x64"), 0.8)


def rows() -> Iterator[Row]:
    if not Path("linux/small_calls").exists():
        print("The rows from C are left out: they need the GPU kit.", file=sys.stderr)
        return
    name = "One small formula run"
    yield Row(
        f"{name}, from C", lambda: milliseconds("linux", "small_calls")["formula"], lambda: beside_launch("linux"), 0.8
    )
    yield Row(f"{name}, under Wine", None, lambda: beside_launch("win-x64"), 0.8)
    yield from map(small_call, ("query", "formula"))
    yield small_call("pipeline", 0.9)
    for job in JOBS:
        yield from whole_job(job)
