"""Usage: python -m bench [--cpu] [FAMILY...]. Prints a Markdown table; --cpu times the CPU back end instead."""

import contextlib
import importlib
import os
import pkgutil
import sys
from pathlib import Path


def main() -> None:
    on_cpu = "--cpu" in sys.argv
    os.environ["GRAFT_DEVICE"] = "cpu" if on_cpu else "gpu"
    from .harness import our_stream

    names = [name for name in sys.argv[1:] if name != "--cpu"]
    everything = [found.name for found in pkgutil.iter_modules([str(Path(__file__).parent)]) if found.name[0] != "_"]
    print("| Work | Graft (ms) | Peers (ms) | Ratio | Target |\n|---|---|---|---|---|")
    with contextlib.nullcontext() if on_cpu else our_stream():
        for name in names or everything:
            family = importlib.import_module(f"{__package__}.{name}")
            for row in getattr(family, "cpu_rows" if on_cpu else "rows", tuple)():
                print(row, flush=True)


main()
