"""Graft called from C: the Linux library, the Windows DLL under Wine, and the 32-bit DLL. Runs in the GPU kit."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator

from .harness import Row


def output_of(system: str, program: str, *arguments: str) -> str:
    if system == "linux":
        command = [f"linux/{program}", "linux/libgraft.so"]
    else:
        command = [os.environ["GRAFT_BENCH_WINE"], f"{system}/{program}.exe", f"{system}\\graft.dll"]
    with tempfile.TemporaryFile("w+") as output:  # Wine's server would hold a pipe open.
        subprocess.run([*command, *arguments], stdout=output, stderr=subprocess.DEVNULL, check=True)
        output.seek(0)
        return output.read()


def small_calls(system: str) -> dict[str, float]:
    lines = output_of(system, "graft-overheads").splitlines()
    return {name: float(microseconds) / 1000 for name, microseconds in map(str.split, lines)}


def inspection(system: str) -> float:
    """The example fails unless it finds just the planted defects."""
    report = output_of(system, "inspection", "examples/data/coins.bmp", "marked.bmp")
    return float(re.findall(r"takes ([\d.]+) ms", report)[0])


def rows() -> Iterator[Row]:
    linux, x64, x86 = map(small_calls, ("linux", "win-x64", "win-x86"))
    yield Row("One small formula run, from C", linux["formula"], {"cuLaunchKernel": linux["launch"]}, 0.8)
    yield Row("The same, x64 DLL under Wine", x64["formula"], {"cuLaunchKernel": x64["launch"]}, 0.8)
    for call in "query", "formula":
        yield Row(f"A small {call}, 32-bit DLL", x86[call], {"x64 DLL plus 3 microseconds": x64[call] + 0.003}, 1)
    frame = {system: inspection(system) for system in ("linux", "win-x64", "win-x86")}
    yield Row("Inspection, x64 DLL under Wine", frame["win-x64"], {"Linux library": frame["linux"]})
    yield Row("Inspection, 32-bit DLL", frame["win-x86"], {"x64 DLL": frame["win-x64"]}, 0.8)
