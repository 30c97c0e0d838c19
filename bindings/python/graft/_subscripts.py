"""Subscripts that are arrays: a mask, or positions along the first axis. Unlike slices, they make no view."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

import graft

from . import _raw
from ._arrays import Array, asarray
from ._elementwise import where
from ._errors import ShapeError, SubscriptError

if TYPE_CHECKING:
    from ._arrays import Operand


def read(array: Array, subscript: Any) -> Array:
    chooser = asarray(
        subscript, None if np.size(subscript) else getattr(subscript, "dtype", int), context=array.context
    )
    if chooser.dtype == bool:
        return Array(_raw.compress(array, chooser), array.context)
    return graft.take(array, chooser, 0)


def write(array: Array, subscript: Any, value: Operand) -> None:
    mask, values = asarray(subscript, context=array.context), asarray(value, array.dtype, context=array.context)
    if mask.dtype != bool:
        raise SubscriptError("there is no scattered write: assign through slices or a bool mask")
    if mask.shape != array.shape[: mask.ndim]:
        raise SubscriptError(f"a mask of shape {mask.shape} does not fit an array of shape {array.shape}")
    other_axes = array.ndim - mask.ndim
    if values.ndim > other_axes + 1:
        raise ShapeError(f"the values have rank {values.ndim}, but the selection has rank {other_axes + 1}")
    if values.ndim > other_axes and len(values) == 1:
        values = values[0]
    elif values.ndim > other_axes:
        if (count := int(mask.sum())) != len(values):
            raise ShapeError(f"there are {len(values)} values, but the mask selects {count}")
        if count == 0:
            return
        values = graft.take(values, (mask.cumsum() - 1).reshape(mask.shape), 0, mode="clip")
    where(mask[(..., *[None] * other_axes)], values, array, out=array)
