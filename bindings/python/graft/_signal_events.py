"""Peaks and triggers."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw
from ._arrays import Array, asarray, convert, empty, routine
from ._errors import ArgumentError, DTypeError, ShapeError
from ._marshal import f64
from ._scans import new_count

if TYPE_CHECKING:
    from ._arrays import Operand

__all__ = ["find_peaks", "trigger"]

# SciPy's names for the columns of the library's table, and those that each condition brings.
_COLUMNS = (
    *("positions", "peak_heights", "left_thresholds", "right_thresholds", "left_edges", "right_edges"),
    *("prominences", "left_bases", "right_bases", "widths", "width_heights", "left_ips", "right_ips"),
)
_PROPERTIES = {
    "height": _COLUMNS[1:2],
    "threshold": _COLUMNS[2:4],
    "plateau_size": _COLUMNS[4:6],
    "prominence": _COLUMNS[6:9],
    "width": _COLUMNS[6:],
}
_FURTHEST = 2**31


def _is_array(limit: object) -> bool:
    return isinstance(limit, (list, tuple)) or getattr(limit, "ndim", 0) > 0


def _interval(condition: Any) -> tuple[Any, Any]:
    return (condition[0], condition[1]) if _is_array(condition) and len(condition) == 2 else (condition, None)


def _limit(limit: Any, name: str) -> float:
    if _is_array(limit):
        raise ArgumentError(f"{name} holds an array, which only height may")
    value = math.nan if limit is None else f64(limit, name)
    if limit is not None and math.isnan(value):
        raise ArgumentError(f"{name} holds NaN, but a limit is a number, or None for none")
    return value


def _heights(signal: Array, interval: tuple[Any, Any]) -> Array:
    """A least and a greatest height for each sample."""
    heights = empty((2, signal.size), np.float64, context=signal.context)
    for row, (limit, unlimited) in enumerate(zip(interval, (-math.inf, math.inf))):
        values = asarray(unlimited if limit is None else limit, context=signal.context)
        if values.shape not in ((), signal.shape):
            raise ShapeError(f"height has shape {values.shape}, but x has {signal.shape}")
        heights[row] = values
    return heights


def _rounded_up(value: float, name: str) -> int:
    if not f64(value, name) >= 1:
        raise ArgumentError(f"{name} is {value}, but must be 1 or more")
    return math.ceil(min(value, _FURTHEST))


def find_peaks(
    x: Operand,
    height: Any = None,
    threshold: Any = None,
    distance: float | None = None,
    prominence: Any = None,
    width: Any = None,
    wlen: float | None = None,
    rel_height: float = 0.5,
    plateau_size: Any = None,
    *,
    capacity: int | None = None,
) -> Any:
    """The positions of a 1-D signal's peaks, and a dict of the properties that the conditions needed. It waits.

    A condition is a least value or a (least, greatest) pair; those of `height` may be arrays. With a `capacity` it does
    not wait, and gives that many peaks, padded with -1, the properties, and the true count as an array of rank 0.
    """
    signal = asarray(x)
    conditions = dict(zip(_PROPERTIES, (height, threshold, plateau_size, prominence, width)))
    intervals = {name: _interval(condition) for name, condition in conditions.items()}
    heights = None
    if any(_is_array(limit) or isinstance(limit, Array) for limit in intervals["height"]):
        heights, intervals["height"] = _heights(signal, intervals["height"]), (None, None)
    limits = [_limit(limit, name) for name, interval in intervals.items() for limit in interval]
    reach = 0 if wlen is None else _rounded_up(wlen, "wlen") // 2
    if wlen is not None and reach == 0:
        raise ArgumentError(f"wlen is {wlen}, but must be above 1")
    gap = 1 if distance is None else _rounded_up(distance, "distance")
    rules = limits, gap, prominence is not None or width is not None, reach, rel_height, heights
    if capacity is None:
        table = Array(_raw.signal_find_peaks(signal, *rules), signal.context)
    else:
        count = new_count(signal, capacity)
        table = routine(_raw.signal_find_peaks_fixed, signal, capacity, count, *rules)

    def column(name: str) -> Array:
        is_place = name.endswith(("positions", "edges", "bases"))
        return convert(table[:, _COLUMNS.index(name)], np.int64 if is_place else np.float64)

    names = {name for condition, value in conditions.items() if value is not None for name in _PROPERTIES[condition]}
    properties = {name: column(name) for name in _COLUMNS if name in names}
    if plateau_size is not None:
        properties["plateau_sizes"] = properties["right_edges"] - properties["left_edges"] + 1
    return (column("positions"), properties) if capacity is None else (column("positions"), properties, count)


def trigger(
    x: Operand,
    fire: float,
    arm: float | None = None,
    holdoff: int = 0,
    axis: int = -1,
    state: Array | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """Marks where the signal reaches `fire` after it has been below `arm`; upside down if `arm` is the higher.

    It does not fire for `holdoff` samples after it has. `state` joins blocks, and is updated in place: it starts as
    int64 zeros of x's shape with 2 on the axis.
    """
    if state is not None and not isinstance(state, Array):
        raise DTypeError("state must be a graft.Array, since it is updated in place")
    signal = x if isinstance(x, Array) else asarray(x, context=None if state is None else state.context)
    return routine(_raw.signal_trigger, signal, fire, fire if arm is None else arm, holdoff, axis, state, out=out)
