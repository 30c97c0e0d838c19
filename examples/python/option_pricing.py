"""Prices two calls by Monte Carlo, one path of 252 steps per element. Usage: option_pricing.py [PATHS]"""

import argparse
import math
from typing import Any

import numpy as np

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


class Pricer:
    def __init__(self, paths: int) -> None:
        self.payoffs = graft.empty((2, paths))
        self.simulate = graft.Formula(PATHS).bind(
            spot=SPOT,
            strike=STRIKE,
            steps=STEPS,
            drift=(RATE - VOLATILITY**2 / 2) * YEARS / STEPS,
            shock=VOLATILITY * math.sqrt(YEARS / STEPS),
            discount=math.exp(-RATE * YEARS),
            european=self.payoffs[0],
            asian=self.payoffs[1],
        )
        self.table = graft.empty((4, 2))
        self.moments = graft.Formula("price = mean(payoff, axis=1); spread = var(payoff, axis=1)").bind(
            payoff=self.payoffs, price=self.table[0], spread=self.table[1]
        )

    def run(self, seed: int) -> Any:
        """For each call, a row of the price, its standard error, and the payoff's median and 95th percentile."""
        self.simulate(seed=seed)
        self.moments()
        graft.quantile(self.payoffs, [0.5, 0.95], axis=1, out=self.table[2:])
        table = self.table.numpy()
        table[1] = np.sqrt(table[1] / (self.payoffs.shape[1] - 1))
        return table.T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=int, nargs="?", default=1_000_000)
    paths = parser.parse_args().paths
    if paths < 2:
        parser.error("paths must be 2 or more")

    print(f"{paths} paths on {graft.default_context().device.name}")
    for name, (price, error, median, high) in zip(EXACT, Pricer(paths).run(seed=1)):
        print(f"{name} call: {price:.4f} +- {error:.4f} (exact {EXACT[name]}), median {median:.3f}, 95% {high:.3f}")


if __name__ == "__main__":
    main()
