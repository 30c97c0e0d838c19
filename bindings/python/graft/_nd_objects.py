"""Labels and their statistics, which `graft.ndimage` exports."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw
from ._arrays import Array, asarray, ones, routine
from ._errors import ArgumentError
from ._nd_arguments import (
    Axes,
    LastAxes,
    beside,
    target,
)
from ._nd_binary import connectivity_of
from ._scans import new_count

if TYPE_CHECKING:
    from ._arrays import Operand
    from ._nd_arguments import Output

__all__ = ["center_of_mass", "label", "maximum", "mean", "minimum", "sum_labels", "variance"]


def label(
    input: Operand,
    structure: Operand | None = None,
    output: Output = None,
    *,
    axes: Axes = None,
    capacity: int | None = None,
) -> Any:
    """Numbers the connected groups from 1. Gives the labels and their count, or only that if `output` is an array.

    With a `capacity` it does not wait, and the count is an array of rank 0. Groups past the capacity keep their labels.
    """
    array = asarray(input)
    last, out = LastAxes(array, axes), target(output, array)
    connectivity = connectivity_of(structure, last.count)
    count: int | Array
    if capacity is None:
        count, key = _raw.nd_label(last(array), last.count, connectivity, last.of(out))
        if out is not None and out.dtype.kind in "iu" and count > np.iinfo(out.dtype).max:
            raise ArgumentError(f"output is {out.dtype}, which cannot hold {count} labels")
    else:
        count = new_count(array, capacity)
        key = _raw.nd_label_fixed(last(array), count, last.count, connectivity, last.of(out))
    if isinstance(output, Array):
        return count
    return last.back(Array(key, array.context), None) if out is None else out, count


def _statistic(which: str, input: Operand, labels: Operand | None, index: Operand | None) -> Array:
    array = asarray(input)
    numbers, wanted = beside(labels, array), None if labels is None else beside(index, array)
    if wanted is not None and wanted.size == 0:
        wanted = wanted.astype(np.int64)
    if numbers is not None and numbers.shape != array.shape:
        numbers = numbers * ones(array.shape, numbers.dtype, context=array.context)
    return routine(_raw.nd_statistic, array, which, numbers, wanted)


def sum_labels(input: Operand, labels: Operand | None = None, index: Operand | None = None) -> Array:
    """The sum of the values under each label of `index`; without that, under all labels above 0 together."""
    return _statistic("sum", input, labels, index)


def mean(input: Operand, labels: Operand | None = None, index: Operand | None = None) -> Array:
    """The mean of the values under each label."""
    return _statistic("mean", input, labels, index)


def variance(input: Operand, labels: Operand | None = None, index: Operand | None = None) -> Array:
    """The variance of the values under each label."""
    return _statistic("variance", input, labels, index)


def minimum(input: Operand, labels: Operand | None = None, index: Operand | None = None) -> Array:
    """The least value under each label."""
    return _statistic("minimum", input, labels, index)


def maximum(input: Operand, labels: Operand | None = None, index: Operand | None = None) -> Array:
    """The greatest value under each label."""
    return _statistic("maximum", input, labels, index)


def center_of_mass(input: Operand, labels: Operand | None = None, index: Operand | None = None) -> Array:
    """The mean coordinates under each label, weighted by the values: a row for each label."""
    return _statistic("center_of_mass", input, labels, index)
