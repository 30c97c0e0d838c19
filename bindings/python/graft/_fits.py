"""Fits of any model to many curves at once. docs/fits.md describes them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw
from ._arrays import Array, asarray, context_of, convert, empty, routine
from ._errors import ArgumentError, FormulaError
from ._formulas import Formula
from ._marshal import choice, i32, wrong_type

if TYPE_CHECKING:
    from ._arrays import Operand

    Bounds = tuple[float | None, float | None]

__all__ = ["Fit", "fit", "polyfit"]

_COLUMN = _raw.FIT_COLUMN


class Fit:
    """The results of `fit`. Each array has one value for each fit, and `covariance` a matrix in the order of `start`.

    `status` is 0 where the fit converged, and otherwise a place in `Fit.STATUSES`.
    """

    STATUSES = tuple(_raw.FIT_STATUS)

    def __init__(self, names: list[str], table: Array, covariance: Array) -> None:
        first = _COLUMN["parameters"]
        self.parameters = {name: table[..., first + at] for at, name in enumerate(names)}
        self.errors = {name: table[..., first + len(names) + at] for at, name in enumerate(names)}
        self.covariance = covariance
        self.cost = table[..., _COLUMN["cost"]]
        self.iterations = convert(table[..., _COLUMN["iterations"]], np.int32)
        self.status = convert(table[..., _COLUMN["status"]], np.int32)

    def __repr__(self) -> str:
        return f"<fits of {', '.join(self.parameters)}, in shape {self.status.shape}>"


def _mapping(values: object, name: str) -> None:
    if not isinstance(values, Mapping) or not all(isinstance(key, str) for key in values):
        raise wrong_type(values, name, "a dict with names as its keys")


def _check_names(model: Formula, start: Mapping[str, object], known: Mapping[str, object]) -> None:
    for argument, names in ("start", start), ("known", known):
        for name in names:
            if name not in model.inputs:
                inputs = ", ".join(model.inputs)
                raise FormulaError(f"{argument} has '{name}', which the model does not use; its inputs are: {inputs}")
    for name in start:
        if name in known:
            raise ArgumentError(f"{name} is in both start and known")


def _is_bound(value: object) -> bool:
    return value is None or isinstance(value, Real)


def _bound_list(bounds: Mapping[str, Bounds], names: list[str]) -> list[float]:
    for name, pair in bounds.items():
        if name not in names:
            raise ArgumentError(f"bounds has '{name}', which is not a parameter; those are: {', '.join(names)}")
        if not isinstance(pair, (tuple, list, np.ndarray)) or len(pair) != 2 or not all(map(_is_bound, pair)):
            raise ArgumentError(f"the bounds of {name} must be two numbers, (low, high), with None for no bound")
    pairs = (bounds.get(name, (None, None)) for name in names)
    widest = -math.inf, math.inf
    return [far if given is None else given for pair in pairs for given, far in zip(pair, widest, strict=True)]


def fit(
    model: str,
    data: Operand,
    start: Mapping[str, Operand],
    known: Mapping[str, Operand] | None = None,
    *,
    axes: int = 1,
    estimator: str = "least_squares",
    sigma: Operand | None = None,
    bounds: Mapping[str, Bounds] | None = None,
    max_iterations: int | None = None,
    tolerance: float | None = None,
    threshold: float | None = None,
) -> Fit:
    """Fits a formula to each stretch of `data` along its last `axes` axes, leaving out samples that are NaN.

    `start` names the parameters, each with a number or a value for each fit. `known` has the model's other names, and
    broadcasts against `data`, as `sigma` does. The estimators are least_squares, poisson and huber; the last is linear
    in residuals beyond `threshold`, by default 1. `tolerance` is in standard errors.
    """
    known, bounds = {} if known is None else known, {} if bounds is None else bounds
    for argument, values in ("start", start), ("known", known), ("bounds", bounds):
        _mapping(values, argument)
    for argument, value in ("max_iterations", max_iterations), ("tolerance", tolerance):
        if value is not None and value <= 0:
            raise ArgumentError(f"{argument} is {value}, but must be above 0")
    if threshold is not None and str(estimator).strip().lower() != "huber":
        raise ArgumentError("threshold is given, but only the huber estimator has one")
    context = context_of(data, sigma, *start.values(), *known.values())
    formula = Formula(model, context=context)
    _check_names(formula, start, known)
    samples = asarray(data, context=context)
    names = list(start)

    # Each result lies in a plane of its own.
    fits = samples.shape[: max(samples.ndim - max(i32(axes, "axes"), 1), 0)]
    real = np.float64 if samples.dtype == np.float64 else np.float32

    def planes(*each: int) -> Array:
        order = [*range(len(each), len(each) + len(fits)), *range(len(each))]
        return empty((*each, *fits), real, context=context).transpose(order)

    table, covariance = planes(_COLUMN["parameters"] + 2 * len(names)), planes(len(names), len(names))
    _raw.fit(
        formula.bind(**start, **known),
        samples,
        " ".join(names),
        axes,
        estimator,
        None if sigma is None else asarray(sigma, context=context),
        _bound_list(bounds, names),
        max_iterations or 0,
        tolerance or 0,
        1 if threshold is None else threshold,
        covariance,
        table,
    )
    return Fit(names, table, covariance)


def polyfit(
    x: Operand,
    y: Operand,
    deg: int,
    rcond: float | None = None,
    full: bool = False,
    w: Operand | None = None,
    cov: bool | str = False,
) -> Any:
    """As `numpy.polyfit`: float64 coefficients, the highest power's first, and with `cov` their covariance too."""
    if full:
        raise ArgumentError("full is not supported: linalg.lstsq gives the rank and the singular values")
    context = context_of(x, y, w)
    places, values = asarray(x, context=context), asarray(y, context=context)
    weights = None if w is None else asarray(w, context=context)
    cutoff = -1 if rcond is None else rcond
    if not cov:
        return routine(_raw.polyfit, places, values, deg, weights, cutoff, None, None)
    count = min(max(i32(deg, "deg"), 0), places.size) + 1
    is_scaled = not isinstance(cov, str) or choice(cov, "cov", {"unscaled": 0})
    if places.size < count + is_scaled:
        raise ArgumentError(f"cov needs more points than the {places.size} of x, for a degree of {deg}")
    squares, covariance = empty(values.shape[1:] or 1, context=context), empty((count, count), context=context)
    coefficients = routine(_raw.polyfit, places, values, deg, weights, cutoff, squares, covariance)
    covariance = covariance[..., None] if values.ndim == 2 else covariance
    return coefficients, covariance * (squares / (places.size - count)) if is_scaled else covariance
