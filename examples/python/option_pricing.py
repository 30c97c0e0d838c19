"""Prices two calls by Monte Carlo, one path of 252 steps per element. Usage: option_pricing.py [PATHS]"""

import argparse
import math
from typing import Any

import numpy as np
from progress_bar import with_progress_bar

import graft

SPOT, STRIKE, RATE, VOLATILITY, YEARS, STEPS = 100.0, 100.0, 0.05, 0.2, 1.0, 252
EXACT = {"european": 10.450584, "asian": 5.565509}

PATHS = """
let x = log(spot)
let total = 0.0
for t in 0..steps {
  x = x + drift + shock * normal(seed, p, t)
  total = total + x
}
european[p] = discount * max(exp(x) - strike, 0)
asian[p] = discount * max(exp(total / steps) - strike, 0)   # on the geometric mean
"""


MARKET: dict[str, Any] = {
    "spot": SPOT,
    "strike": STRIKE,
    "steps": STEPS,
    "drift": (RATE - VOLATILITY**2 / 2) * YEARS / STEPS,
    "shock": VOLATILITY * math.sqrt(YEARS / STEPS),
    "discount": math.exp(-RATE * YEARS),
}


class Pricer:
    def __init__(self, paths: int) -> None:
        self.paths = paths

    @graft.compile
    def _table(self, seed: Any) -> graft.Array:
        payoffs, table = graft.empty((2, self.paths)), graft.empty((4, 2))
        graft.eval(PATHS, **MARKET, seed=seed, european=payoffs[0], asian=payoffs[1])
        table[0] = payoffs.mean(axis=1)
        table[1] = graft.sqrt(payoffs.var(axis=1) / (self.paths - 1))
        graft.quantile(payoffs, [0.5, 0.95], axis=1, out=table[2:])
        return table

    def run(self, seed: int) -> Any:
        """For each call, a row of the price, its standard error, and the payoff's median and 95th percentile."""
        return self._table(np.array(seed)).numpy().T  # As an array, the seed needs no recording of its own.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=int, nargs="?", default=1_000_000)
    paths = parser.parse_args().paths
    if paths < 2:
        parser.error("paths must be 2 or more")

    print(f"{paths} paths on {graft.default_context().device.name}")
    table = with_progress_bar(lambda: Pricer(paths).run(seed=1))
    for name, (price, error, median, high) in zip(EXACT, table):
        print(f"{name} call: {price:.4f} +- {error:.4f} (exact {EXACT[name]}), median {median:.3f}, 95% {high:.3f}")


if __name__ == "__main__":
    main()
