"""Host arrays: pinned memory for copies that run in the background."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw
from ._contexts import Context, default_context
from ._errors import ArgumentError
from ._marshal import warn_of_mask, wrong_type
from ._types import Shape, as_shape, element_type, type_code
from ._view import Lender, View

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

__all__ = ["HostArray", "host_array", "pin"]


class Loan:
    """The base of a NumPy array over a view's memory. Its own handle and lease outlive `release` and `close`."""

    def __init__(self, view: View, address: int) -> None:
        self._held = view[...], view.context._lease
        self.__array_interface__ = {
            "version": 3,
            "data": (address, False),
            "typestr": view.dtype.str,
            "shape": view.shape,
            "strides": view.strides,
        }


class HostArray(View):
    """Host memory, pinned where the driver allows, that `graft.copy` reads and writes in the background."""

    __slots__ = ()

    def map(self) -> NDArray[Any]:
        """The memory as a NumPy array. It does not wait: after a copy, leave it alone until a later fence passes."""
        return np.asarray(Loan(self, _raw.array_map(self))) if self.size else np.empty(self.shape, self.dtype)


def host_array(shape: Shape, dtype: DTypeLike = float, *, context: Context | None = None) -> HostArray:
    """A new host array, whose elements are undefined until they are written."""
    context = context or default_context()
    return HostArray(_raw.array_create_host(context, type_code(dtype), as_shape(shape)), context)


def pin(array: NDArray[Any], *, context: Context | None = None) -> HostArray:
    """Makes a host array of a NumPy array's own memory, such as a camera's buffer."""
    if not isinstance(array, np.ndarray):
        raise wrong_type(array, "array", "a NumPy array")
    if not array.flags.carray or array.dtype != element_type(array.dtype):
        raise ArgumentError("array must be packed row-major, aligned, writeable and in this machine's byte order")
    warn_of_mask(array)
    context = context or default_context()
    key = _raw.array_wrap_host(context, array.ctypes.data, type_code(array.dtype), array.shape)
    pinned = HostArray(key, context)
    pinned._owner = Lender(pinned, array)
    return pinned
