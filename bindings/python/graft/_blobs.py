"""Labelling and the blob table, which `graft.image` exports."""

from __future__ import annotations

from typing import TYPE_CHECKING, overload

from . import _raw
from ._arrays import Array, asarray, routine, zeros
from ._formulas import eval as evaluate
from ._marshal import i64
from ._scans import checked_capacity, new_count

if TYPE_CHECKING:
    from ._arrays import Operand

__all__ = ["Blobs", "blobs", "label"]


class _Column:
    def __init__(self, index: int) -> None:
        self._index = index

    def __get__(self, blobs: Blobs, owner: object = None) -> Array:
        return blobs.table[:, self._index] if blobs is not None else self


class Blobs:
    """Row i of `table` describes label i + 1. `area` to `image` are views of its columns, in order.

    `count` is the number of blobs. With a fixed capacity it is an array of rank 0, and may be above the table's length.
    """

    area, top, left, height, width, row, column, minimum, maximum, mean, image = map(_Column, range(11))

    def __init__(self, table: Array, count: Array | None = None) -> None:
        self.table = table
        self.count = len(table) if count is None else count

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return f"<table of {len(self)} blobs>"


@overload
def label(a: Operand, connectivity: int = 8, *, out: Array | None = None) -> tuple[Array, int]: ...
@overload
def label(a: Operand, connectivity: int = 8, *, capacity: int, out: Array | None = None) -> tuple[Array, Array]: ...
def label(
    a: Operand, connectivity: int = 8, *, capacity: int | None = None, out: Array | None = None
) -> tuple[Array, int | Array]:
    """Numbers the 4- or 8-connected groups of non-zero pixels from 1. Gives the int32 labels and their count.

    With a `capacity` it does not wait, and the count is an array of rank 0. Blobs past the capacity keep their labels.
    """
    mask = asarray(a)
    if capacity is not None:
        counted = new_count(mask, capacity)
        return routine(_raw.label_fixed, mask, counted, connectivity, out=out), counted
    count, key = _raw.label(mask, connectivity, out)
    return Array(key, mask.context) if out is None else out, count


def _highest(labels: Array) -> Array:
    if labels.size and labels.dtype.kind in "biu":
        return asarray(evaluate("i64(max(highest, 0))", highest=labels.max()))
    return zeros((), "int64", context=labels.context)


def blobs(
    labels: Operand,
    grey: Operand | None = None,
    *,
    count: int | Array | None = None,
    capacity: int | None = None,
    out: Array | None = None,
) -> Blobs:
    """Measures labels 1 to `count`, by default the highest: area, box, centroid, and the levels of `grey`.

    With a `capacity` it does not wait: the table has that many rows, and the result's `count` is an array of rank 0.
    """
    numbers = asarray(labels)
    levels = None if grey is None else asarray(grey, context=numbers.context)
    highest = _highest(numbers) if count is None else count
    if capacity is None:
        if isinstance(highest, Array):
            numbers.context._refuse_if_recording("counting the blobs waits, so it cannot be recorded: pass capacity=")
        rows = int(highest) if count is None else i64(count, "count")
        return Blobs(routine(_raw.blobs, numbers, rows, levels, out=out))
    table = routine(_raw.blobs, numbers, checked_capacity(capacity), levels, out=out)
    return Blobs(table, asarray(highest, context=numbers.context))
