"""Shape measures, and blobs that span strips, which `graft.image` exports."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from . import _raw
from ._arrays import Array, asarray, empty, routine, zeros
from ._blobs import Blobs, _highest
from ._contexts import Context, default_context
from ._errors import ArgumentError, ShapeError
from ._marshal import i64
from ._nd_arguments import Numbers, beside, listed
from ._scans import checked_capacity, new_count
from ._segments import Grey

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ._arrays import Operand

__all__ = ["BlobStream", "Regions", "measure"]

_OF_GREYS = {"intensity_mean", "intensity_std", "centroid_weighted"}
_OF_IMAGES = {"perimeter", "orientation", "eccentricity", "area_convex", "solidity", "feret_diameter_max"}


class Regions:
    """An attribute for each property that was measured, under its name in `regionprops`. Row i describes label i + 1.

    All are float64, and `table` holds them side by side. With a fixed capacity, `count` is an array of rank 0.
    """

    def __init__(self, table: Array, names: Sequence[str], axes: int, count: int | Array) -> None:
        self.table, self.properties, self.count, self._axes = table, tuple(names), count, axes

    def __getattr__(self, name: str) -> Array:
        if name not in self.__dict__.get("properties", ()):
            raise AttributeError(f"{name} is not among the properties that were measured")
        first = _raw.REGION_PROPERTY[name]
        if name == "bbox":
            return (
                self.table[:, first : first + 6]
                .reshape(len(self), 2, 3)[..., -self._axes :]
                .copy()
                .reshape(len(self), 2 * self._axes)
            )
        return self.table[:, first + 3 - self._axes : first + 3] if "centroid" in name else self.table[:, first]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.properties]

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return f"<{len(self)} regions with {', '.join(self.properties)}>"


def measure(
    labels: Operand,
    grey: Operand | None = None,
    *,
    count: int | Array | None = None,
    spacing: Numbers | None = None,
    properties: Sequence[str] | None = None,
    volume: bool = False,
    capacity: int | None = None,
    out: Array | None = None,
) -> Regions:
    """Measures the shapes of labels 1 to `count`, by default the highest, by every property that applies.

    With a `capacity` it does not wait: the table has that many rows, and the result's `count` is an array of rank 0.
    """
    numbers = Grey(labels, "labels", volume)
    steps = listed(1 if spacing is None else spacing, numbers.axes, "spacing")
    if properties is None:
        absent = {"columns"} | (_OF_GREYS if grey is None else set()) | (_OF_IMAGES if volume else set())
        absent |= {"perimeter"} if len(set(steps)) > 1 else set()
        properties = [name for name in _raw.REGION_PROPERTY if name not in absent]
    names = [str(name).lower() for name in np.atleast_1d(properties)]
    highest = _highest(numbers.array) if count is None else count
    if capacity is None:
        highest = rows = int(highest) if isinstance(highest, Array) else i64(highest, "count")
    else:
        highest, rows = asarray(highest, context=numbers.array.context), checked_capacity(capacity)
    table = routine(
        _raw.measure, numbers.array, rows, numbers.of(grey), numbers.axes, steps, names or ["area"], out=out
    )
    return Regions(table, names, numbers.axes, highest)


class BlobStream:
    """The blobs of an endless web, whole and in its coordinates, from strips of any height. Its memory is bounded.

    With a `capacity` no call waits: a table has that many rows, and its `count` is an array of rank 0, which is above
    the capacity if blobs were lost.
    """

    def __init__(
        self, width: int, connectivity: int = 8, *, capacity: int | None = None, context: Context | None = None
    ) -> None:
        if i64(width, "width") < 1:
            raise ArgumentError(f"width is {width}, but must be 1 or more")
        self.width, self._connectivity, self._capacity = width, connectivity, capacity
        self._state = self._new_state(context or default_context())
        self._has_context = context is not None

    def _new_state(self, context: Context) -> Array:
        return zeros((self.width, _raw.BLOB_STREAM_STATE["per_column"]), context=context)

    def push(self, mask: Operand, grey: Operand | None = None, *, capacity: int | None = None) -> Blobs:
        """Takes the next rows, and gives the blobs that have ended."""
        if not self._has_context and isinstance(mask, Array) and mask.context is not self._state.context:
            self._state = self._new_state(mask.context)
        self._has_context = True
        strip = asarray(mask, context=self._state.context)
        if strip.shape[1:] != (self.width,):
            raise ShapeError(f"mask has shape {strip.shape}, but must be (rows, {self.width})")
        return self._step(strip, beside(grey, strip), False, self._capacity if capacity is None else capacity)

    def finish(self) -> Blobs:
        """Gives the blobs that reach the last row. The next strip then starts a new web."""
        return self._step(empty((0, self.width), bool, context=self._state.context), None, True, self._capacity)

    def _step(self, strip: Array, grey: Array | None, last: bool, capacity: int | None) -> Blobs:
        if capacity is None:
            return Blobs(
                Array(_raw.blob_stream_push(strip, self._state, grey, self._connectivity, last), strip.context)
            )
        count = new_count(strip, capacity)
        arguments = strip, self._state, capacity, count, grey, self._connectivity, last
        return Blobs(routine(_raw.blob_stream_push_fixed, *arguments), count)
