"""Graft called from C: the Linux library, the Windows DLL under Wine, and the 32-bit DLL. Runs in the GPU kit."""

import os
import re
import statistics
import subprocess
import tempfile
from collections.abc import Iterator

from .harness import Row

SYSTEMS = ("linux", "win-x64", "win-x86")


def output_of(system: str, program: str, *arguments: str) -> str:
    if system == "linux":
        command = [f"linux/{program}", "linux/libgraft.so"]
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


def rows() -> Iterator[Row]:
    linux, x64, x86 = (milliseconds(system, "small_calls") for system in SYSTEMS)
    yield Row("One small formula run, from C", linux["formula"], {"cuLaunchKernel": linux["launch"]}, 0.8)
    yield Row("One small formula run, under Wine", x64["formula"], {"cuLaunchKernel": x64["launch"]}, 0.8)
    for call in "query", "formula":
        yield Row(f"A small {call}, 32-bit DLL", x86[call], {"x64 DLL plus 3 microseconds": x64[call] + 0.003}, 1)
    turns = [{system: jobs(system) for system in SYSTEMS} for _ in range(3)]
    for job, name in ("inspection", "Inspection"), ("oct", "OCT frame"), ("options", "Option pricing"):
        on_linux, on_x64, on_x86 = (statistics.median(turn[system][job] for turn in turns) for system in SYSTEMS)
        yield Row(f"{name}, x64 DLL under Wine", on_x64, {"Linux library": on_linux})
        yield Row(f"{name}, 32-bit DLL", on_x86, {"x64 DLL": on_x64}, 0.8)
