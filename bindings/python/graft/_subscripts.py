"""Subscripts that hold masks or arrays of positions. Unlike slices, they make no view."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _raw
from ._arrays import CHOOSERS, Array, asarray, makes_no_view, routine
from ._elementwise import where
from ._errors import ArgumentError, ShapeError, SubscriptError
from ._marshal import choice, to_numpy
from ._rearrange import INDEXINGS, take
from ._scans import nonzero
from ._view import View

if TYPE_CHECKING:
    from ._arrays import Operand
    from ._ufunc import Ufunc


class _Picking(NamedTuple):
    """What graft_gather and graft_scatter take."""

    view: Array
    indices: list[Array]
    axis: int
    indexing: int


def _chooser(part: Any) -> Any:
    """A mask or positions, on the host or the device."""
    if not isinstance(part, Array):
        is_empty_list = not isinstance(part, (np.ndarray, View)) and np.size(part) == 0
        part = to_numpy(part, np.int64 if is_empty_list else None)
    if part.dtype.kind not in "biu":
        raise SubscriptError(f"an index is an array of {part.dtype}, but must hold integers or bool")
    return part


def _is_mask(part: Any) -> bool:
    return isinstance(part, (Array, np.ndarray)) and part.dtype.kind == "b"


def _axes_used(part: Any) -> int:
    return 0 if part is None or part is Ellipsis else part.ndim if _is_mask(part) else 1


def _mask_positions(mask: Any, sizes: tuple[int, ...]) -> list[Any]:
    if mask.shape != sizes:
        raise SubscriptError(f"mask has shape {mask.shape}, which does not fit axes of sizes {sizes}")
    line = mask if mask.ndim else mask.reshape(1)
    return list(nonzero(line) if isinstance(mask, Array) else np.nonzero(line))


def _checked_on_host(positions: Any, size: int) -> Any:
    for end in (positions.min(), positions.max()) if positions.size else ():
        if not -size <= int(end) < size:
            raise SubscriptError(f"index {end} is outside an axis of size {size}")
    return positions.astype(np.int64) % max(size, 1)


def _picking(array: Array, subscript: object, mode: str = "raise") -> _Picking:
    indexing = choice(mode, "mode", INDEXINGS)
    if isinstance(subscript, Array) and subscript.dtype.kind in "iu" and array.ndim > 0:  # common, so kept quick
        return _Picking(array, [asarray(subscript, context=array.context)], 0, indexing)
    given = subscript if isinstance(subscript, tuple) else (subscript,)
    parts = [_chooser(part) if isinstance(part, CHOOSERS) else part for part in given]
    if (spare := array.ndim - sum(map(_axes_used, parts))) < 0:
        raise SubscriptError(f"the subscript has {array.ndim - spare} indices, but the array has rank {array.ndim}")
    basic: list[Any] = []
    indices: list[Any] = []
    picked: list[int] = []  # axes of the view
    old = new = 0  # the next axis of the array, and of the view
    is_checked, must_check = indexing == INDEXINGS["raise"], False
    for part in parts:
        sizes = array.shape[old : old + _axes_used(part)]
        old += spare if part is Ellipsis else len(sizes)
        if not isinstance(part, (Array, np.ndarray)):
            basic.append(part)
            new += spare if part is Ellipsis else int(part is None or isinstance(part, slice))
            continue
        if _is_mask(part):
            found = _mask_positions(part, sizes)
        else:
            must_check |= isinstance(part, Array)
            found = [part if isinstance(part, Array) or not is_checked else _checked_on_host(part, sizes[0])]
        basic += [slice(None)] * len(sizes) or [None]
        indices += found
        picked += range(new, new + len(found))
        new += len(found)
    view, axis = View.__getitem__(array, tuple(basic)), picked[0]
    try:
        np.broadcast_shapes(*(index.shape for index in indices))
    except ValueError:
        raise SubscriptError(f"indices of shapes {[index.shape for index in indices]} do not broadcast") from None
    # As in NumPy, the indices' shape comes first if a slice stands between two of them. An integer counts as one.
    places = [at for at, part in enumerate(parts) if not (part is None or part is Ellipsis or isinstance(part, slice))]
    if places[-1] - places[0] >= len(places):
        view, axis = view.transpose([*picked, *(other for other in range(view.ndim) if other not in picked)]), 0
    uploaded = [asarray(index, context=array.context) for index in indices]
    return _Picking(view, uploaded, axis, INDEXINGS["clip"] if is_checked and not must_check else indexing)


def _is_whole_mask(array: Array, subscript: Any) -> bool:
    """Such a mask needs no positions."""
    return _is_mask(subscript) and subscript.ndim > 0 and subscript.shape == array.shape[: subscript.ndim]


def read(array: Array, subscript: Any) -> Array:
    if isinstance(subscript, Array) and _is_whole_mask(array, subscript):
        return Array(_raw.compress(array, subscript), array.context)
    picking = _picking(array, subscript)
    try:
        return routine(_raw.gather, *picking)
    except ArgumentError as error:
        raise SubscriptError(str(error)) from None


def write(array: Array, subscript: Any, value: Operand) -> None:
    values = asarray(value, array.dtype, context=array.context)
    if _is_whole_mask(array, subscript):
        _write_through_mask(array, asarray(subscript, context=array.context), values)
    else:
        _scatter(array, subscript, values, "assign")


def combine(array: Array, subscript: Any, value: Operand, function: Ufunc, mode: str) -> None:
    if not makes_no_view(subscript):
        view = array[subscript]
        function(view, value, out=view)
        return
    # Reals keep their own precision until they are summed.
    values = asarray(value, array.dtype if np.isscalar(value) else None, context=array.context)
    values = values if array.dtype.kind in "fc" else asarray(values, array.dtype)
    _scatter(array, subscript, values, function.__name__, mode)


def _scatter(array: Array, subscript: Any, values: Array, combination: str, mode: str = "raise") -> None:
    view, indices, axis, indexing = _picking(array, subscript, mode)
    rank = view.ndim - len(indices) + max(index.ndim for index in indices)
    while values.ndim > rank and len(values) == 1:
        values = values[0]
    try:
        _raw.scatter(view, indices, values, axis, combination, indexing)
    except ArgumentError as error:
        raise SubscriptError(str(error)) from None


def _write_through_mask(array: Array, mask: Array, values: Array) -> None:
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
        values = take(values, (mask.cumsum() - 1).reshape(mask.shape), 0, mode="clip")
    where(mask[(..., *[None] * other_axes)], values, array, out=array)
