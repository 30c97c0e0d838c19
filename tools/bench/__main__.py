"""Usage: python -m bench [--cpu] [FAMILY...]. Prints Markdown tables; --cpu times the CPU back end instead."""

import contextlib
import importlib
import os
import sys
from collections.abc import Iterator

FAMILIES = ("jobs", "formulas", "hand_written", "overheads", "from_c", "fft", "numerics", "filters", "vision")
OTHER_TABLES = ("sweeps", "growth", "launches")


def lines(name: str, on_cpu: bool) -> Iterator[object]:
    family = importlib.import_module(f"{__package__}.{name}")
    prefix = "cpu_" if on_cpu else ""
    if rows := getattr(family, prefix + "rows", None):
        yield "| Work | Graft (ms) | Peers (ms) | Ratio | Target |\n|---|---|---|---|---|"
        yield from rows()
    yield from getattr(family, prefix + "table", tuple)()


def main() -> None:
    on_cpu = "--cpu" in sys.argv
    os.environ["GRAFT_DEVICE"] = "cpu" if on_cpu else "gpu"
    from .harness import our_stream

    with contextlib.nullcontext() if on_cpu else our_stream():
        for name in [name for name in sys.argv[1:] if name != "--cpu"] or FAMILIES + OTHER_TABLES:
            print(f"\n{name}\n")
            for line in lines(name, on_cpu):
                print(line, flush=True)


main()
