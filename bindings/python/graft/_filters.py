"""Image filters, which `graft.image` exports. A size, sigma or radius is one number or (rows, columns)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Union

import numpy as np

from . import _raw
from ._arrays import Array, asarray, routine
from ._errors import ArgumentError
from ._marshal import to_numpy
from ._types import as_pair, checked_axis

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ._arrays import Operand

__all__ = [
    "adaptive_threshold",
    "close",
    "correlate",
    "correlate_separable",
    "dilate",
    "erode",
    "gaussian",
    "open",
    "sobel",
]

Size = Union[int, Sequence[int]]


def _on_host(values: Operand, name: str, rank: int) -> NDArray[Any]:
    try:
        host = to_numpy(values)
    except ValueError as error:
        raise ArgumentError(f"{name} does not make an array: {error}") from None
    if host.ndim != rank:
        raise ArgumentError(f"{name} has shape {host.shape}, but must have rank {rank}")
    return host


def _footprint(size: Size | None, mask: Operand | None) -> tuple[int, int, bytes]:
    if size is None and mask is not None:
        selected = _on_host(mask, "mask", 2).astype(bool)
        return selected.shape[0], selected.shape[1], selected.tobytes()
    if size is None or mask is not None or getattr(size, "ndim", 0) == 2:
        raise ArgumentError("give either a size, for a rectangle, or a 2-D array as mask=")
    return (*as_pair(size, "size"), b"")


def gaussian(
    a: Operand,
    sigma: float | Sequence[float],
    *,
    radius: Size | None = None,
    border: str = "mirror",
    fill: float = 0,
    out: Array | None = None,
) -> Array:
    """Blurs with a Gaussian that reaches `radius` pixels each way: by default 4 sigma."""
    radii = as_pair(-1 if radius is None else radius, "radius")
    return routine(_raw.gaussian, asarray(a), *as_pair(sigma, "sigma"), *radii, border, fill, out=out)


def correlate(
    a: Operand, kernel: Operand, *, border: str = "mirror", fill: float = 0, out: Array | None = None
) -> Array:
    """The sum of each pixel's window, weighted by a 2-D kernel that is not flipped."""
    if isinstance(kernel, Array) and kernel.ndim == 2:
        image = asarray(a)
        return routine(_raw.correlate_by, image, asarray(kernel, context=image.context), border, fill, out=out)
    weights = _on_host(kernel, "kernel", 2)
    return routine(_raw.correlate, asarray(a), weights.shape[0], weights.shape[1], weights, border, fill, out=out)


def correlate_separable(
    a: Operand,
    kernel_y: Operand,
    kernel_x: Operand,
    *,
    border: str = "mirror",
    fill: float = 0,
    out: Array | None = None,
) -> Array:
    """Correlates with one 1-D kernel down the columns and another along the rows."""
    if isinstance(kernel_y, Array) or isinstance(kernel_x, Array):
        image = asarray(a)
        first, second = (asarray(kernel, context=image.context) for kernel in (kernel_y, kernel_x))
        if first.ndim == second.ndim == 1:
            return routine(_raw.correlate_separable_by, image, first, second, border, fill, out=out)
    down, across = _on_host(kernel_y, "kernel_y", 1), _on_host(kernel_x, "kernel_x", 1)
    return routine(_raw.correlate_separable, asarray(a), down, across, border, fill, out=out)


def sobel(
    a: Operand,
    axis: int = 1,
    *,
    order: Size = 1,
    size: int = 3,
    border: str = "mirror",
    fill: float = 0,
    out: Array | None = None,
) -> Array:
    """The Sobel derivative down the columns (axis 0) or along the rows (axis 1).

    It is float32, or float64 where float32 does not hold the pixels.
    For a mixed derivative give `order` as (y, x); `axis` then does not count.
    """
    if isinstance(order, (int, np.integer)):
        order = (order, 0) if checked_axis(axis, 2) == 0 else (0, order)
    return routine(_raw.sobel, asarray(a), *as_pair(order, "order"), size, border, fill, out=out)


def erode(
    a: Operand,
    size: Size | None = None,
    *,
    mask: Operand | None = None,
    border: str = "mirror",
    fill: float = 0,
    out: Array | None = None,
) -> Array:
    """The least value of a rectangle, or under a 2-D mask, around each pixel."""
    return routine(_raw.erode, asarray(a), *_footprint(size, mask), border, fill, out=out)


def dilate(
    a: Operand,
    size: Size | None = None,
    *,
    mask: Operand | None = None,
    border: str = "mirror",
    fill: float = 0,
    out: Array | None = None,
) -> Array:
    """The greatest value of a rectangle, or under a 2-D mask, around each pixel."""
    return routine(_raw.dilate, asarray(a), *_footprint(size, mask), border, fill, out=out)


def open(
    a: Operand,
    size: Size | None = None,
    *,
    mask: Operand | None = None,
    border: str = "mirror",
    fill: float = 0,
    out: Array | None = None,
) -> Array:
    """Removes bright details that the rectangle or mask does not fit into."""
    return routine(_raw.open, asarray(a), *_footprint(size, mask), border, fill, out=out)


def close(
    a: Operand,
    size: Size | None = None,
    *,
    mask: Operand | None = None,
    border: str = "mirror",
    fill: float = 0,
    out: Array | None = None,
) -> Array:
    """Fills dark details that the rectangle or mask does not fit into."""
    return routine(_raw.close, asarray(a), *_footprint(size, mask), border, fill, out=out)


def adaptive_threshold(
    a: Operand,
    size: Size,
    offset: float | Array = 0.0,
    *,
    mean: str = "box",
    invert: bool = False,
    border: str = "mirror",
    fill: float = 0.0,
    out: Array | None = None,
) -> Array:
    """A uint8 image that is 255 where a pixel is above the "box" or "gaussian" mean of its window minus `offset`.

    The window's sides are odd, and its mean is rounded to the image's type. An `offset` on the device broadcasts.
    """
    image, (rows, columns) = asarray(a), as_pair(size, "size")
    if isinstance(offset, Array):
        offsets = asarray(offset, context=image.context)
        return routine(_raw.adaptive_threshold_by, image, offsets, rows, columns, mean, invert, border, fill, out=out)
    return routine(_raw.adaptive_threshold, image, rows, columns, mean, offset, invert, border, fill, out=out)
