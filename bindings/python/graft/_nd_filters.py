"""Filters of any rank, which `graft.ndimage` exports."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw
from ._arrays import Array, asarray, routine
from ._errors import ArgumentError
from ._nd_arguments import (
    Axes,
    Integers,
    Mode,
    Numbers,
    border_of,
    chosen_axes,
    footprint_of,
    listed,
    spread,
    target,
    window_shape,
)

if TYPE_CHECKING:
    from ._arrays import Operand
    from ._nd_arguments import Output

__all__ = [
    "black_tophat",
    "convolve",
    "correlate",
    "correlate1d",
    "gaussian_filter",
    "gaussian_filter1d",
    "gaussian_gradient_magnitude",
    "gaussian_laplace",
    "laplace",
    "maximum_filter",
    "median_filter",
    "minimum_filter",
    "sobel",
    "uniform_filter",
    "white_tophat",
]


def _radii(sigmas: list[float], truncate: float, radius: Any) -> list[int]:
    radii = []
    for sigma, given in zip(sigmas, listed(radius, len(sigmas), "radius")):
        if given is None and not 0 <= truncate * sigma < np.inf:
            raise ArgumentError(f"sigma and truncate are {sigma} and {truncate}, but must be finite, and 0 or more")
        if given is not None and given < 0:
            raise ArgumentError(f"radius has {given}, but must be 0 or more")
        radii.append(int(truncate * sigma + 0.5) if given is None else given)
    return radii


def gaussian_filter(
    input: Operand,
    sigma: Numbers,
    order: Integers = 0,
    output: Output = None,
    mode: Mode = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    *,
    radius: Integers | None = None,
    axes: Axes = None,
) -> Array:
    """Blurs with a Gaussian, or takes its derivative of some `order` along each axis."""
    array = asarray(input)
    chosen = chosen_axes(array, axes)
    radii = spread(_radii(listed(sigma, len(chosen), "sigma"), truncate, radius), array, chosen, "radius", 0)
    sigmas, orders = spread(sigma, array, chosen, "sigma", 0), spread(order, array, chosen, "order", 0)
    return routine(_raw.nd_gaussian, array, sigmas, orders, radii, border_of(mode), cval, out=target(output, array))


def gaussian_filter1d(
    input: Operand,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Output = None,
    mode: Mode = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
) -> Array:
    """The same along one axis."""
    return gaussian_filter(input, sigma, order, output, mode, cval, truncate, radius=radius, axes=axis)


def _some_axes(array: Array, axes: Axes) -> list[int]:
    chosen = chosen_axes(array, axes)
    if array.ndim and not chosen:
        raise ArgumentError("axes is empty, but must name an axis")
    return chosen


def _derivatives(
    function: Any,
    array: Array,
    sigma: Numbers,
    output: Output,
    mode: Mode,
    cval: float,
    axes: Axes,
    truncate: float,
    radius: Any,
) -> Array:
    chosen = _some_axes(array, axes)
    sigmas = listed(sigma, len(chosen), "sigma")
    radii = _radii(sigmas, truncate, radius)
    return routine(function, array, sigmas, radii, chosen, border_of(mode), cval, out=target(output, array))


def gaussian_laplace(
    input: Operand,
    sigma: Numbers,
    output: Output = None,
    mode: Mode = "reflect",
    cval: float = 0.0,
    *,
    axes: Axes = None,
    truncate: float = 4.0,
    radius: Integers | None = None,
) -> Array:
    """The sum of the second derivatives of a Gaussian blur."""
    return _derivatives(_raw.nd_gaussian_laplace, asarray(input), sigma, output, mode, cval, axes, truncate, radius)


def gaussian_gradient_magnitude(
    input: Operand,
    sigma: Numbers,
    output: Output = None,
    mode: Mode = "reflect",
    cval: float = 0.0,
    *,
    axes: Axes = None,
    truncate: float = 4.0,
    radius: Integers | None = None,
) -> Array:
    """The length of the gradient of a Gaussian blur."""
    return _derivatives(_raw.nd_gaussian_gradient, asarray(input), sigma, output, mode, cval, axes, truncate, radius)


def laplace(
    input: Operand, output: Output = None, mode: Mode = "reflect", cval: float = 0.0, *, axes: Axes = None
) -> Array:
    """The sum of the second differences."""
    array = asarray(input)
    return routine(_raw.nd_laplace, array, _some_axes(array, axes), border_of(mode), cval, out=target(output, array))


def sobel(
    input: Operand,
    axis: int = -1,
    output: Output = None,
    mode: Mode = "reflect",
    cval: float = 0.0,
    *,
    axes: Axes = None,
) -> Array:
    """Sobel's derivative along one axis, smoothed along the other `axes`."""
    array = asarray(input)
    return routine(
        _raw.nd_sobel, array, axis, _some_axes(array, axes), border_of(mode), cval, out=target(output, array)
    )


def uniform_filter(
    input: Operand,
    size: Integers = 3,
    output: Output = None,
    mode: Mode = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The mean of a box around each element."""
    array = asarray(input)
    chosen = chosen_axes(array, axes)
    sizes, origins = spread(size, array, chosen, "size", 1), spread(origin, array, chosen, "origin", 0)
    return routine(_raw.nd_uniform, array, sizes, origins, border_of(mode), cval, out=target(output, array))


def correlate(
    input: Operand,
    weights: Operand,
    output: Output = None,
    mode: Mode = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The sum of each element's window, times weights that are not flipped."""
    array = asarray(input)
    chosen, kernel = chosen_axes(array, axes), asarray(weights, context=array.context)
    kernel = kernel.reshape(window_shape(kernel.shape, array, chosen, "weights"))
    origins = spread(origin, array, chosen, "origin", 0)
    return routine(_raw.nd_correlate, array, kernel, origins, border_of(mode), cval, out=target(output, array))


def convolve(
    input: Operand,
    weights: Operand,
    output: Output = None,
    mode: Mode = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The same with the weights flipped."""
    array = asarray(input)
    chosen, kernel = chosen_axes(array, axes), asarray(weights, context=array.context)
    sides = window_shape(kernel.shape, array, chosen, "weights")
    origins = [sides[axis] % 2 - 1 - shift for axis, shift in zip(chosen, listed(origin, len(chosen), "origin"))]
    return correlate(
        array, kernel[(slice(None, None, -1),) * kernel.ndim].copy(), output, mode, cval, origins, axes=chosen
    )


def correlate1d(
    input: Operand,
    weights: Operand,
    axis: int = -1,
    output: Output = None,
    mode: Mode = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """Correlates along one axis."""
    return correlate(input, weights, output, mode, cval, origin, axes=axis)


def _ranked(
    which: str,
    array: Array,
    size: Integers | None,
    footprint: Operand | None,
    output: Output,
    mode: Mode,
    cval: float,
    origin: Integers,
    axes: Axes,
) -> Array:
    chosen = chosen_axes(array, axes)
    if footprint is not None:
        sizes, flags = footprint_of(footprint, array, chosen, "footprint")
    elif size is not None:
        sizes, flags = spread(size, array, chosen, "size", 1), b""
    else:
        raise ArgumentError("give either a size or a footprint")
    origins = spread(origin, array, chosen, "origin", 0)
    return routine(
        _raw.nd_rank_filter, array, which, sizes, flags, origins, border_of(mode), cval, out=target(output, array)
    )


def minimum_filter(
    input: Operand,
    size: Integers | None = None,
    footprint: Operand | None = None,
    output: Output = None,
    mode: Mode = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The least value of a box or a footprint around each element."""
    return _ranked("minimum", asarray(input), size, footprint, output, mode, cval, origin, axes)


def median_filter(
    input: Operand,
    size: Integers | None = None,
    footprint: Operand | None = None,
    output: Output = None,
    mode: Mode = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The median, or the larger of two middle values, of a box or a footprint around each element."""
    return _ranked("median", asarray(input), size, footprint, output, mode, cval, origin, axes)


def maximum_filter(
    input: Operand,
    size: Integers | None = None,
    footprint: Operand | None = None,
    output: Output = None,
    mode: Mode = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The greatest value of a box or a footprint around each element."""
    return _ranked("maximum", asarray(input), size, footprint, output, mode, cval, origin, axes)


def _check_flat(structure: object) -> None:
    if structure is not None:
        raise ArgumentError("structure is not supported: give a size or a flat footprint")


def white_tophat(
    input: Operand,
    size: Integers | None = None,
    footprint: Operand | None = None,
    structure: None = None,
    output: Output = None,
    mode: Mode = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The input less its opening: bright details that the window does not fit into."""
    _check_flat(structure)
    return _ranked("white_tophat", asarray(input), size, footprint, output, mode, cval, origin, axes)


def black_tophat(
    input: Operand,
    size: Integers | None = None,
    footprint: Operand | None = None,
    structure: None = None,
    output: Output = None,
    mode: Mode = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The closing less the input: dark details that the window does not fit into."""
    _check_flat(structure)
    return _ranked("black_tophat", asarray(input), size, footprint, output, mode, cval, origin, axes)
