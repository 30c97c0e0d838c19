"""The filters of filters.cu and medians.cu. Each function prepares one for images like `like`."""

from collections.abc import Callable
from typing import Any

import cupy

from .cuda_c import launch

Filter = Callable[[Any, Any], None]


def _separable(operation: str, weights: Any, like: Any) -> Filter:
    (rows, columns), radius, weights = like.shape, len(weights) // 2, weights.astype("f4")
    grid, name = (-(-columns // ((256 - 2 * radius) // 16 * 16)), rows // 16), f"separable<{operation}, {radius}>"
    return lambda source, out: launch("filters", name, grid, (256,), source, weights, out, rows, columns)


def _wide(operation: str, side: int, like: Any, between: str) -> Filter:
    """Down the columns into a transposed image, and the same again."""
    rows, columns = like.shape
    turned = cupy.empty((columns, rows), between)

    def run(source: Any, out: Any) -> None:
        for number, (a, b) in enumerate([(source, turned), (turned, out)]):
            grid = a.shape[1] // 32, -(-len(a) // side)
            launch("filters", f"wide_{operation}<{side}, {number}>", grid, (32,), a, b, *a.shape)

    return run


def gaussian(sigma: int, like: Any) -> Filter:
    weights = cupy.exp(-0.5 * (cupy.arange(-4 * sigma, 4 * sigma + 1) / sigma) ** 2)
    return _separable("Weighted", weights / weights.sum(), like)


def box(side: int, like: Any) -> Filter:
    return _separable("Weighted", cupy.full(side, 1 / side), like) if side < 64 else _wide("box", side, like, "u2")


def erode(side: int, like: Any) -> Filter:
    return _separable("Least", cupy.ones(side), like) if side < 64 else _wide("erode", side, like, "u1")


def _in_strips(file: str, name: str, height: int, like: Any, *weights: Any) -> Filter:
    rows, columns = like.shape
    grid = columns // 128, rows // height
    return lambda source, out: launch(file, name, grid, (128,), source, *weights, out, rows, columns)


def correlate(weights: Any, like: Any) -> Filter:
    return _in_strips("filters", f"correlate<{len(weights)}>", 16, like, cupy.asarray(weights))


def median(side: int, like: Any) -> Filter:
    if side == 3:
        return _in_strips("medians", "median_3", 16, like)
    if side > 9:
        return _in_strips("medians", f"by_histogram<{side}>", 128, like)
    pixel = {"uint8": "byte", "uint16": "unsigned short", "float32": "float"}[like.dtype.name]
    return _in_strips("medians", f"by_selection<{pixel}, {side}>", 2, like)
