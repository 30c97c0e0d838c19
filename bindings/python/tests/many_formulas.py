"""Usage: many_formulas.py [COUNT [SEED]]. Runs random formulas on all cores, by default 20,000 with a fresh seed.

Some faults of a GPU's compiler show only in a run of that size.
"""

import multiprocessing
import secrets
import sys
import traceback
import warnings

import formula_extremes
import numpy as np
from formula_programs import Program
from test_formula_random import Trial

import graft


def check_some(seeds):
    """Gives the reports of those that fail."""
    warnings.simplefilter("ignore", graft.FormulaWarning)
    failures = []
    with graft.Context("cpu") as cpu, np.errstate(all="ignore"):
        for number, seed in enumerate(seeds):
            try:
                if number % 10 == 0:
                    list(Trial(seed).run())
                elif number % 10 == 1:
                    Program(seed).check()
                else:
                    formula_extremes.compare(seed, graft.default_context(), cpu)
            except (AssertionError, graft.Error):
                failures.append(f"Seed {seed!r}: {traceback.format_exc()}")
    return failures


def main(count="20000", seed=None):
    seed = seed or secrets.token_hex(4)
    seeds = [f"{seed} {number}" for number in range(int(count))]
    with multiprocessing.get_context("spawn").Pool() as pool:
        parts = pool.imap_unordered(check_some, [seeds[at : at + 50] for at in range(0, len(seeds), 50)])
        failures = [failure for part in parts for failure in part]
    print(*failures[:10], sep="\n")
    print(f"{len(failures)} of {count} formulas failed on {graft.default_context().device.name}, with the seed {seed}")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
