"""NumPy's dtypes as Graft's element types."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex, Union

import numpy as np

from . import _raw
from ._errors import ArgumentError, DTypeError, SubscriptError
from ._marshal import i32, i64

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    DType = np.dtype[Any]

Shape = Union[SupportsIndex, Iterable[SupportsIndex]]

_NAMES: dict[DType, str] = {
    np.dtype("?" if name == "bool" else f"{name[0]}{int(name[1:]) // 8}"): name for name in _raw.TYPE
}
DTYPES = {_raw.TYPE[name]: dtype for dtype, name in _NAMES.items()}


def element_type(dtype: DTypeLike | None) -> DType:
    """The dtype in this machine's byte order, if Graft has it."""
    try:
        native = np.dtype(dtype).newbyteorder("=")
    except TypeError as error:
        raise DTypeError(f"dtype is not a NumPy type: {error}") from None
    if native not in _NAMES:
        raise DTypeError(f"dtype is {native}, but must be one of {', '.join(map(str, _NAMES))}")
    return DTYPES[_raw.TYPE[_NAMES[native]]]


def type_name(dtype: DTypeLike | None) -> str:
    """The name in formulas, which counts bits: u8 is NumPy's uint8."""
    return _NAMES[element_type(dtype)]


def type_code(dtype: DTypeLike | None) -> int:
    return _raw.TYPE[type_name(dtype)]


@functools.lru_cache(maxsize=4096)
def result_types(function: str, arrays: tuple[DType, ...], numbers: tuple[type, ...] = ()) -> tuple[DType, DType]:
    """The type of the result of one of NumPy's functions, and the type that it converts its operands to."""
    try:
        result, operands = _raw.result_type(function, map(type_code, arrays), map(type_code, numbers))
    except DTypeError:
        names = [*map(str, arrays), *(number.__name__ for number in numbers)]
        raise DTypeError(f"{function} does not take {' and '.join(names)}") from None
    return DTYPES[result], DTYPES[operands]


def common_type(*dtypes: DType) -> DType:
    return result_types("result_type", dtypes)[0]


def as_shape(shape: Shape, name: str = "shape") -> tuple[int, ...]:
    """One integer or several, as a tuple."""
    several = isinstance(shape, Iterable) and getattr(shape, "ndim", 1) != 0
    return tuple(i64(size, name) for size in (shape if several else [shape]))  # type: ignore[union-attr]


def checked_axis(axis: SupportsIndex, rank: int) -> int:
    """An axis, counted from 0."""
    number = i32(axis, "axis")
    if not -rank <= number < rank:
        raise SubscriptError(f"axis is {number}, but the array has rank {rank}")
    return number % rank


def as_pair(value: Any, name: str) -> tuple[Any, Any]:
    if not isinstance(value, Sequence) and getattr(value, "ndim", 0) == 0:
        return value, value
    if len(value) != 2:
        raise ArgumentError(f"{name} has {len(value)} values, but must be one number or (rows, columns)")
    return value[0], value[1]
