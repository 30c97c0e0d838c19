"""Labelling and the blob table, which `graft.image` exports."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _raw
from ._arrays import Array, asarray, routine

if TYPE_CHECKING:
    from ._arrays import Operand

__all__ = ["Blobs", "blobs", "label"]


class _Column:
    def __init__(self, index: int) -> None:
        self._index = index

    def __get__(self, blobs: Blobs, owner: object = None) -> Array:
        return blobs.table[:, self._index] if blobs is not None else self


class Blobs:
    """Row i of `table` describes label i + 1. The other attributes are views of its columns, in order."""

    area, top, left, height, width, row, column, minimum, maximum, mean, image = map(_Column, range(11))

    def __init__(self, table: Array) -> None:
        self.table = table

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return f"<table of {len(self)} blobs>"


def label(a: Operand, connectivity: int = 8, *, out: Array | None = None) -> tuple[Array, int]:
    """Numbers the 4- or 8-connected groups of non-zero pixels from 1. Gives the int32 labels and their count."""
    mask = asarray(a)
    count, key = _raw.label(mask, connectivity, out)
    return Array(key, mask.context) if out is None else out, count


def blobs(labels: Operand, grey: Operand | None = None, *, count: int | None = None, out: Array | None = None) -> Blobs:
    """Measures labels 1 to `count`, by default the highest: area, box, centroid, and the levels of `grey`."""
    numbers = asarray(labels)
    if count is None:
        count = max(int(numbers.max()), 0) if numbers.size and numbers.dtype.kind in "biu" else 0
    levels = None if grey is None else asarray(grey, context=numbers.context)
    return Blobs(routine(_raw.blobs, numbers, count, levels, out=out))
