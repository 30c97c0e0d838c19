"""Prices two calls by Monte Carlo, one path of 252 steps per element. Usage: option_pricing.py [PATHS]"""

import argparse
import math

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=int, nargs="?", default=1_000_000)
    paths = parser.parse_args().paths
    if paths < 2:
        parser.error("paths must be 2 or more")

    payoffs = graft.eval(
        PATHS,
        spot=SPOT,
        strike=STRIKE,
        steps=STEPS,
        drift=(RATE - VOLATILITY**2 / 2) * YEARS / STEPS,
        shock=VOLATILITY * math.sqrt(YEARS / STEPS),
        discount=math.exp(-RATE * YEARS),
        seed=1,
        european=graft.empty(paths),
        asian=graft.empty(paths),
    )
    print(f"{paths} paths on {graft.default_context().device.name}")
    for name, payoff in payoffs.items():
        price, error = float(payoff.mean()), float(payoff.std(ddof=1)) / math.sqrt(paths)
        median, high = graft.quantile(payoff, [0.5, 0.95]).tolist()
        print(f"{name} call: {price:.4f} +- {error:.4f} (exact {EXACT[name]}), median {median:.3f}, 95% {high:.3f}")


if __name__ == "__main__":
    main()
