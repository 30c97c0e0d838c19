"""Prints Graft's times beside its peers', as Markdown tables."""

import argparse
import os
import sys
import time
import traceback

from . import against
from .families import OTHER_TABLES, WITH_ROWS, family, on_device


def print_tables(name: str, prefix: str, heading: str) -> bool:
    """Gives whether every row was measured. After a failure, the other rows are still worth the machine's time."""
    complete = True
    if rows := getattr(family(name), prefix + "rows", None):
        print(f"\n# {heading}\n\n| Work | Graft (ms) | Peers (ms) | Ratio | Target |\n|---|---|---|---|---|")
        for row in rows():
            try:
                print(row.measure(), flush=True)
            except Exception:
                traceback.print_exc()
                complete = False
    if table := getattr(family(name), prefix + "table", None):
        print(f"\n# {heading}{'/table' if rows else ''}\n")
        for line in table():
            print(line, flush=True)
    return complete


def main() -> int:
    parser = argparse.ArgumentParser("bench", description=__doc__)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=", ".join(WITH_ROWS + OTHER_TABLES))
    parser.add_argument("--cpu", action="store_true", help="time the CPU back end; taskset limits both sides' threads")
    parser.add_argument("--against", metavar="LIBRARY", help="time only Graft, in turns with another build of it")
    options = parser.parse_args()
    if unknown := set(options.families) - {*WITH_ROWS, *OTHER_TABLES}:
        parser.error(f"there is no family {', '.join(sorted(unknown))}")
    if options.against and not os.path.isfile(options.against):
        parser.error(f"{options.against} is not a file")
    names = options.families or WITH_ROWS + OTHER_TABLES
    os.environ["GRAFT_DEVICE"] = "cpu" if options.cpu else "gpu"
    prefix = "cpu_" if options.cpu else ""
    if options.against:
        return against.compare(options.against, names, prefix)
    where = "" if not options.cpu else "/one-thread" if len(os.sched_getaffinity(0)) == 1 else "/all-threads"
    complete = True
    with on_device():
        for name in names:
            began = time.perf_counter()
            try:
                complete &= print_tables(name, prefix, name + where)
            except Exception:
                traceback.print_exc()
                complete = False
            print(f"{name} took {time.perf_counter() - began:.0f} s", file=sys.stderr)
    return 0 if complete else 1


if __name__ == "__main__":
    sys.exit(main())
