"""Binary morphology and distances, which `graft.ndimage` exports."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw
from ._arrays import Array, asarray, routine
from ._errors import ArgumentError
from ._marshal import to_numpy
from ._nd_arguments import (
    Axes,
    Integers,
    LastAxes,
    Numbers,
    beside,
    chosen_axes,
    footprint_of,
    listed,
    spread,
    target,
)

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ._arrays import Operand
    from ._nd_arguments import Output

__all__ = [
    "binary_closing",
    "binary_dilation",
    "binary_erosion",
    "binary_fill_holes",
    "binary_opening",
    "binary_propagation",
    "distance_transform_edt",
    "generate_binary_structure",
]


def generate_binary_structure(rank: int, connectivity: int) -> NDArray[np.bool_]:
    """An element and the neighbours that differ in at most `connectivity` coordinates, as a NumPy array."""
    steps = np.abs(np.indices((3,) * max(rank, 0)) - 1).sum(axis=0)
    return np.asarray(steps <= max(connectivity, 1))


def connectivity_of(structure: Operand | None, rank: int) -> int:
    if structure is None:
        return 1
    flags = to_numpy(structure).astype(bool)
    for connectivity in range(1, rank + 1):
        if np.array_equal(flags, generate_binary_structure(rank, connectivity)):
            return connectivity
    raise ArgumentError(
        f"structure is supported only as one of generate_binary_structure({rank}, ...); axes= makes a batch"
    )


def _morphed(
    operation: str,
    array: Array,
    structure: Operand | None,
    iterations: int,
    mask: Operand | None,
    output: Output,
    border_value: int,
    origin: Integers,
    axes: Axes,
) -> Array:
    chosen = chosen_axes(array, axes)
    flags = generate_binary_structure(len(chosen), 1) if structure is None else structure
    window = *footprint_of(flags, array, chosen, "structure"), spread(origin, array, chosen, "origin", 0)
    within, out = beside(mask, array), target(output, array)
    return routine(
        _raw.nd_binary_morphology, array, operation, *window, iterations, bool(border_value), within, out=out
    )


def binary_erosion(
    input: Operand,
    structure: Operand | None = None,
    iterations: int = 1,
    mask: Operand | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Integers = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """Keeps the elements around which the structure is all set. `iterations` below 1 goes on to the end."""
    return _morphed("erosion", asarray(input), structure, iterations, mask, output, border_value, origin, axes)


def binary_dilation(
    input: Operand,
    structure: Operand | None = None,
    iterations: int = 1,
    mask: Operand | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Integers = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """Sets the structure around each set element. `iterations` below 1 goes on to the end."""
    return _morphed("dilation", asarray(input), structure, iterations, mask, output, border_value, origin, axes)


def binary_opening(
    input: Operand,
    structure: Operand | None = None,
    iterations: int = 1,
    output: Output = None,
    origin: Integers = 0,
    mask: Operand | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """Erodes, then dilates."""
    return _morphed("opening", asarray(input), structure, iterations, mask, output, border_value, origin, axes)


def binary_closing(
    input: Operand,
    structure: Operand | None = None,
    iterations: int = 1,
    output: Output = None,
    origin: Integers = 0,
    mask: Operand | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """Dilates, then erodes."""
    return _morphed("closing", asarray(input), structure, iterations, mask, output, border_value, origin, axes)


def _check_centred(origin: Integers) -> None:
    if np.any(origin):
        raise ArgumentError(f"origin is {origin}, but only 0 is supported here")


def binary_propagation(
    input: Operand,
    structure: Operand | None = None,
    mask: Operand | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
) -> Array:
    """Spreads the input through the mask, however winding that is."""
    _check_centred(origin)
    array = asarray(input)
    last, out = LastAxes(array, axes), target(output, array)
    connectivity, within = connectivity_of(structure, last.count), last.of(beside(mask, array))
    if within is None or border_value:
        axes = range(-last.count, 0)
        result = binary_dilation(last(array), structure, 0, within, last.of(out), border_value, axes=axes)
    else:
        result = routine(_raw.nd_propagate, last(array), within, last.count, connectivity, out=last.of(out))
    return last.back(result, out)


def binary_fill_holes(
    input: Operand, structure: Operand | None = None, output: Output = None, origin: Integers = 0, *, axes: Axes = None
) -> Array:
    """Sets the background that the structure does not connect with the outside."""
    _check_centred(origin)
    array = asarray(input)
    last, out = LastAxes(array, axes), target(output, array)
    connectivity = connectivity_of(structure, last.count)
    return last.back(routine(_raw.nd_fill_holes, last(array), last.count, connectivity, out=last.of(out)), out)


def distance_transform_edt(
    input: Operand,
    sampling: Numbers | None = None,
    return_distances: bool = True,
    return_indices: bool = False,
    distances: Array | None = None,
    indices: Array | None = None,
    *,
    axes: Axes = None,
) -> Any:
    """The exact distance from each element to the nearest zero, or inf if there is none; and that zero's indices.

    As in SciPy, what is written to `distances` or `indices` is not returned. With float32 `distances` the work takes
    half the memory.
    """
    if not return_distances and (distances is not None or not return_indices):
        raise ArgumentError("return_distances must be true, unless only indices are wanted")
    if indices is not None and not return_indices:
        raise ArgumentError("return_indices must be true if indices is given")
    array = asarray(input)
    last = LastAxes(array, axes)
    steps = dict(zip(chosen_axes(array, axes), listed(1 if sampling is None else sampling, last.count, "sampling")))
    nearest = target(np.int32 if return_indices and indices is None else indices, array, (last.count, *array.shape))
    moved = None if nearest is None else last.stacked(nearest)
    spacing = [steps[axis] for axis in last.chosen]
    result = routine(_raw.nd_distance, last(array), last.count, spacing, moved, out=last.of(distances))
    results = [last.back(result, None)] * (return_distances and distances is None)
    if nearest is not None and indices is None:
        results.append(nearest)
    return tuple(results) if len(results) == 2 else results[0] if results else None
