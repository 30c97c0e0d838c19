"""What device arrays and host arrays share: a shape, views, and transfers to and from NumPy."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw
from ._contexts import Context
from ._errors import ArgumentError, DTypeError, ShapeError, SubscriptError
from ._handle import Handle
from ._marshal import wrong_type
from ._tracing import note_made
from ._types import DTYPES, Shape, as_shape, checked_axis, type_code

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray
    from typing_extensions import Self

    from ._types import DType


def _spelled_out(subscript: object, rank: int) -> list[Any]:
    """One integer or slice for each axis, and None for each new axis."""
    parts = list(subscript) if isinstance(subscript, tuple) else [subscript]
    gaps = [at for at, part in enumerate(parts) if part is Ellipsis]
    used = sum(part is not None for part in parts) - len(gaps)
    if len(gaps) > 1:
        raise SubscriptError("a subscript can hold only one ellipsis")
    if used > rank:
        raise SubscriptError(f"the subscript has {used} indices, but the array has rank {rank}")
    gap = gaps[0] if gaps else len(parts)
    parts[gap : gap + 1] = [slice(None)] * (rank - used)
    return parts


def _position(index: Any, size: int) -> int:
    is_integer = isinstance(index, (int, np.integer)) or (isinstance(index, View) and index.shape == ())
    if not is_integer or isinstance(index, bool):
        raise SubscriptError(
            f"an index is of type {type(index).__name__}, but must be an integer, a slice, None or ...; "
            "a graft.Array also takes masks and arrays of positions"
        )
    position = operator.index(index)
    if not -size <= position < size:
        raise SubscriptError(f"index {position} is outside an axis of size {size}")
    return position % size


def _positions(part: slice, size: int) -> range:
    try:
        return range(size)[part]
    except (TypeError, ValueError) as error:
        raise SubscriptError(f"{part} is wrong: {error}") from None


class Lender(Handle):
    """Keeps foreign memory alive, for the views of it and for the pipelines that use it."""

    __slots__ = ("_source",)

    def __init__(self, whole: View, source: object) -> None:
        super().__init__(_raw.array_permute(whole, range(whole.ndim)))
        self._source = source
        whole._context._lenders.add(self)
        for pipeline in tuple(whole._context._borrowers):
            pipeline._lenders.add(self)


class View(Handle):
    """A typed, strided view of memory that belongs to a context."""

    __slots__ = ("_context", "_dtype", "_owner", "_shape", "_strides")

    def __init__(self, key: int, context: Context, dtype: DType | None = None, owner: Lender | None = None) -> None:
        self._key = key
        self._context = context
        self._owner = owner  # of foreign memory
        self._shape: tuple[int, ...] | None = None
        self._dtype = DTYPES[_raw.array_type(self)] if dtype is None else dtype
        self._strides: tuple[int, ...] | None = None
        if context._borrowers:
            note_made(self)

    def _derived(self, key: int) -> Self:
        return type(self)(key, self._context, self._dtype, self._owner)

    @property
    def context(self) -> Context:
        """The context that it belongs to."""
        return self._context

    @property
    def dtype(self) -> DType:
        """The element type."""
        return self._dtype

    @property
    def shape(self) -> tuple[int, ...]:
        """The size of each axis."""
        if self._shape is None:
            self._shape = _raw.array_shape(self)
        return self._shape

    @property
    def strides(self) -> tuple[int, ...]:
        """The bytes between neighbours along each axis."""
        if self._strides is None:
            self._strides = _raw.array_strides(self)
        return self._strides

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        """The bytes in one element."""
        return self._dtype.itemsize

    @property
    def nbytes(self) -> int:
        """The bytes in all the elements."""
        return self.size * self.itemsize

    @property
    def T(self) -> Self:
        """A view with the axes reversed."""
        return self.transpose()

    def transpose(self, *axes: Any) -> Self:
        """A view with the axes in the given order, or reversed."""
        order = axes[0] if len(axes) == 1 else axes or None
        order = range(self.ndim)[::-1] if order is None else as_shape(order, "axes")
        return self._derived(_raw.array_permute(self, order))

    def swapaxes(self, first: int, second: int) -> Self:
        """A view with two axes exchanged."""
        order = list(range(self.ndim))
        first, second = checked_axis(first, self.ndim), checked_axis(second, self.ndim)
        order[first], order[second] = second, first
        return self.transpose(order)

    def reshape(self, *shape: Shape) -> Self:
        """A view of the same elements, in row-major order, with another shape. One size may be -1."""
        sizes: Any = shape[0] if len(shape) == 1 else shape
        return self._derived(_raw.array_reshape(self, as_shape(sizes)))

    def squeeze(self, axis: Shape | None = None) -> Self:
        """A view without the given axes, or without all those of size 1."""
        ones = [at for at, size in enumerate(self.shape) if size == 1]
        axes = ones if axis is None else [checked_axis(one, self.ndim) for one in as_shape(axis, "axis")]
        if not set(axes) <= set(ones):
            raise ShapeError(f"axis is {axis}, but only an axis of size 1 can leave the shape {self.shape}")
        return self.reshape([size for at, size in enumerate(self.shape) if at not in axes])

    def view(self, dtype: DTypeLike) -> Self:
        """A view of the same bytes as another type."""
        return type(self)(_raw.array_reinterpret(self, type_code(dtype)), self._context, None, self._owner)

    def __getitem__(self, subscript: object) -> Self:
        """A view, by integers, slices, None and `...` as in NumPy."""
        sizes = iter(self.shape)
        view, axis, shape = self, 0, []
        for part in _spelled_out(subscript, self.ndim):
            if part is None:
                shape.append(1)
            elif isinstance(part, slice):
                size = next(sizes)
                chosen = _positions(part, size)
                if chosen != range(size):
                    start, step = chosen.start if chosen else 0, chosen.step if len(chosen) > 1 else 1
                    view = view._derived(_raw.array_slice(view, axis, start, len(chosen), step))
                shape.append(len(chosen))
                axis += 1
            else:
                view = view._derived(_raw.array_select(view, axis, _position(part, next(sizes))))
        return view.reshape(shape) if view is self or len(shape) != axis else view

    def __len__(self) -> int:
        if not self.shape:
            raise DTypeError("an array of rank 0 has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Self]:
        return map(self.__getitem__, range(len(self)))

    def _upload(self, host: NDArray[Any]) -> None:
        _raw.array_upload(self, host, host.strides)

    def numpy(self, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """Waits for the queue and downloads, into a new array or into `out`, which has this shape and dtype."""
        if out is None:
            out = np.empty(self.shape, self._dtype)
        elif not isinstance(out, np.ndarray):
            raise wrong_type(out, "out", "a NumPy array")
        elif out.shape != self.shape:
            raise ShapeError(f"out has shape {out.shape}, but the array has shape {self.shape}")
        elif out.dtype != self._dtype:
            raise DTypeError(f"out is {out.dtype}, but the array is {self._dtype}: call astype first")
        elif not out.flags.writeable:
            raise ArgumentError("out is read-only")
        self._context._refuse_if_recording(
            "an array's value cannot be read while recording, since a later run would not read it again: keep it in "
            "an array, choose by graft.where, and read it after the run"
        )
        if self._context.is_gpu:
            self._context.wait()  # Unlike the download's own wait, this one answers Ctrl-C.
        _raw.array_download(self, out, out.strides)
        return out

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ArgumentError("copy is False, but a download is a copy: np.from_dlpack shares a CPU array")
        return np.asarray(self.numpy(), dtype)

    def __repr__(self) -> str:
        return f"<graft.{type(self).__name__} of {self._dtype}, shape {self.shape}>"


def copy(source: View, destination: View) -> None:
    """Queues a copy, which broadcasts the source and converts it as `graft.convert` does.

    The two may be in different contexts. To or from a HostArray, the copy runs in the background.
    """
    _raw.copy(source, destination)
