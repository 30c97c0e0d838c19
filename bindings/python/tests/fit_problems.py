"""Hard problems for fits: badly scaled, ill-conditioned, and started far away. The data are simulated."""

from typing import NamedTuple

import numpy as np
from common import Values
from scipy.optimize import least_squares


class Problem(NamedTuple):
    """The model is both a formula and a NumPy expression, of x and of the parameters a, b, c and so on."""

    model: str
    x: Values
    truth: list[float]
    start: list[float]
    noise: float

    @property
    def names(self) -> str:
        return "abcdefghk"[: len(self.truth)]

    def values(self, parameters: Values | list[float]) -> Values:
        functions = {"exp": np.exp, "cos": np.cos, "sin": np.sin, "atan": np.arctan, "x": self.x}
        with np.errstate(all="ignore"):
            return np.asarray(eval(self.model, functions, dict(zip(self.names, np.asarray(parameters), strict=True))))

    def data(self, seed: int = 0) -> Values:
        return self.values(self.truth) + np.random.default_rng(seed).normal(0, self.noise, self.x.shape)

    def solved_by_scipy(self, data: Values, start: Values | list[float], method: str = "trf") -> Values:
        def residuals(parameters: Values) -> Values:
            return self.values(parameters) - data

        def jacobian(parameters: Values) -> Values:
            return np.stack([self.values(parameters + 1e-40j * unit).imag * 1e40 for unit in np.eye(len(start))], 1)

        with np.errstate(all="ignore"):
            found = least_squares(residuals, start, jacobian, method=method, ftol=1e-15, xtol=1e-15, gtol=1e-15)
        return np.asarray(found.x)


span = np.linspace
DECAYS = "a * exp(-b * x) + c * exp(-d * x) + e * exp(-f * x)"
CUBICS = "(a + b * x + c * x**2 + d * x**3) / (1 + e * x + f * x**2 + g * x**3)"

PROBLEMS = {
    "saturation": Problem("a * (1 - exp(-b * x))", span(80, 760, 14), [240, 5.5e-4], [500, 1e-4], 0.1),
    "plateau": Problem("a * (1 - exp(-b * x))", np.array([1, 2, 3, 5, 7, 10.0]), [210, 0.55], [1, 1], 15),
    "wide scales": Problem("a * exp(-x / b) + c", span(0, 8e-6, 60), [1e6, 1e-6, 1e-2], [1e4, 1e-5, 0], 1e-3),
    "from ones": Problem("a * exp(-b * x) + c", span(0, 4e3, 80), [3e5, 1e-3, 2e3], [1, 1e-2, 1], 10),
    "thermistor": Problem("a * exp(b / (x + c))", span(50, 125, 16), [5.6e-3, 6200, 345], [2, 4e5, 2.5e4], 2.5),
    "power": Problem("a * (b + x)**(-1 / c)", span(7.5, 12, 150), [-2500, 47, 0.93], [-2000, 50, 0.8], 2e-3),
    "two decays": Problem(
        "a + b * exp(-x * d) + c * exp(-x * e)",
        span(0, 320, 33),
        [0.38, 1.9, -1.5, 0.013, 0.022],
        [50, 150, -100, 1, 2],
        1.4e-3,
    ),
    "three decays": Problem(
        DECAYS, span(0, 1.15, 24), [0.1, 1, 0.86, 3, 1.56, 5], [1.2, 0.3, 5.6, 5.5, 6.5, 7.6], 1e-6
    ),
    "enzyme": Problem(
        "a * (x**2 + x * b) / (x**2 + x * c + d)",
        4 / np.array([1, 2, 4, 8, 16, 24, 32, 40, 48, 56, 64]),
        [0.19, 0.19, 0.12, 0.14],
        [25, 39, 41.5, 39],
        4e-3,
    ),
    "expansion": Problem(
        CUBICS,
        span(14, 850, 200),
        [1.08, -0.123, 4.09e-3, -1.43e-6, -5.76e-3, 2.41e-4, -1.23e-7],
        [10, -1, 0.05, -1e-5, -0.05, 1e-3, -1e-6],
        0.08,
    ),
    "mobility": Problem(
        CUBICS,
        span(-3, 2.2, 37),
        [1290, 1490, 583, 75.4, 0.966, 0.398, 0.0497],
        [1000, 1000, 400, 40, 0.7, 0.3, 0.03],
        13,
    ),
    "narrow peak": Problem(
        "a / b * exp(-0.5 * ((x - c) / b)**2)", span(400, 500, 35), [1.55, 4.1, 451.5], [1, 10, 500], 5e-3
    ),
    "logistic": Problem("a / (1 + exp(b - c * x))", span(9, 79, 9), [72, 2.6, 0.067], [100, 1, 0.1], 1.1),
    "growth": Problem("a / (1 + exp(b - c * x))**(1 / d)", span(1, 15, 15), [700, 5.3, 0.76, 1.3], [100, 10, 1, 1], 20),
    "damped wave": Problem(
        "a * exp(-b * x) * cos(c * x + d)", span(0, 1e-3, 120), [2e-6, 3e3, 2e4, 0.4], [1e-5, 1e3, 1.8e4, 0], 2e-8
    ),
    "blended peaks": Problem(
        "a * exp(-b * x) + c * exp(-(x - d)**2 / e**2) + f * exp(-(x - g)**2 / h**2)",
        span(1, 250, 250),
        [99, 0.011, 101, 112, 23, 74, 148, 20],
        [95, 0.009, 90, 113, 20, 74, 140, 20],
        2.5,
    ),
}
