"""Python values as C arguments. ctypes alone would cut integers down to size without a word."""

from __future__ import annotations

import ctypes
import operator
import sys
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Union

import numpy as np

from ._errors import ArgumentError, DTypeError, RangeError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray

    Bytes = Union[bytes, NDArray[Any], None]
    Reals = ArrayLike


class Keyed:
    """Whatever stands for a handle."""

    __slots__ = ("_key",)
    _key: int


def wrong_type(value: object, name: str, wanted: str) -> DTypeError:
    return DTypeError(f"{name} is of type {type(value).__name__}, but must be {wanted}")


def _hides_values(values: object) -> bool:
    """Whether it is a masked array with something masked, or a list of such."""
    if isinstance(values, (list, tuple)):
        has_arrays = len(values) > 0 and isinstance(values[0], (np.ndarray, list, tuple))
        return has_arrays and any(map(_hides_values, values))
    return isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values)


def warn_caller(message: str, category: type[Warning] = UserWarning) -> None:
    """Blames the first frame outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def warn_of_mask(values: object) -> None:
    # NumPy loads numpy.ma on demand, which takes long.
    if type(values) is np.ndarray or "numpy.ma" not in sys.modules or not _hides_values(values):
        return
    remedy = "pass its filled(value) or its compressed() instead"
    warn_caller(f"Graft has no masks, so a masked array's hidden values count: {remedy}")


def to_numpy(values: Any, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """np.asarray, with a warning where that loses a mask."""
    host = np.asarray(values, dtype)
    warn_of_mask(values)
    return host


def _integer(value: Any, name: str, low: int, high: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise wrong_type(value, name, "an integer") from None
    if not low <= number < high:
        raise RangeError(f"{name} does not fit in {(high - low).bit_length() - 1} bits")
    return number


def i32(value: Any, name: str) -> int:
    return _integer(value, name, -(2**31), 2**31)


def i64(value: Any, name: str) -> int:
    return _integer(value, name, -(2**63), 2**63)


def pointer(value: Any, name: str) -> int:
    return _integer(value, name, 0, 256 ** ctypes.sizeof(ctypes.c_void_p))


def flag(value: object, name: str) -> int:
    return 1 if value else 0


def f64(value: Any, name: str) -> float:
    try:
        return ctypes.c_double(value).value
    except TypeError:
        raise wrong_type(value, name, "a real number") from None
    except OverflowError:
        raise RangeError(f"{name} is too large for a double") from None


def string(value: object, name: str) -> bytes:
    if not isinstance(value, str):
        raise wrong_type(value, name, "a str")
    if "\0" in value:
        raise ArgumentError(f"{name} holds a zero character, which would end it early")
    return value.encode(errors="replace")


def choice(value: object, name: str, choices: Mapping[str, int]) -> int:
    """A constant, from its value or its name in any letter case."""
    if not isinstance(value, str):
        return i32(value, name)
    if value.lower() not in choices:
        raise ArgumentError(f"{name} is {value!r}, but must be one of {', '.join(choices)}")
    return choices[value.lower()]


def key(value: object, name: str) -> int:
    if not isinstance(value, Keyed):
        raise wrong_type(value, name, "one of Graft's objects; graft.asarray uploads an array")
    return value._key


def optional_key(value: object, name: str) -> int | None:
    return None if value is None else key(value, name)


def _list(element: Any, read: Any, values: object, name: str) -> tuple[object, int]:
    if not isinstance(values, Iterable):
        raise wrong_type(values, name, "a sequence")
    items = [read(value, name) for value in values]
    return (element * len(items))(*items), len(items)


def i32_list(values: object, name: str) -> tuple[object, int]:
    return _list(ctypes.c_int32, i32, values, name)


def i64_list(values: object, name: str) -> tuple[object, int]:
    return _list(ctypes.c_int64, i64, values, name)


def choice_list(values: object, name: str, choices: Mapping[str, int]) -> tuple[object, int]:
    return _list(ctypes.c_int32, lambda value, name: choice(value, name, choices), values, name)


def key_list(values: object, name: str) -> tuple[object, int]:
    return _list(ctypes.c_void_p, key, values, name)


def f64_list(values: Reals, name: str) -> tuple[object, int]:
    """Real numbers in any shape, in row-major order."""
    try:
        reals = to_numpy(values).astype(np.float64, order="C", casting="same_kind")
    except (TypeError, ValueError):
        raise DTypeError(f"{name} must hold real numbers") from None
    return reals.ctypes, i32(reals.size, name)


def span(value: Bytes, name: str) -> tuple[object, int]:
    """The lowest address and the length of the memory that holds a value."""
    if value is None or isinstance(value, bytes):
        return value, len(value or b"")
    if not isinstance(value, np.ndarray):
        raise wrong_type(value, name, "bytes or a NumPy array")
    if value.flags.c_contiguous:
        return value.ctypes.data, value.nbytes
    reaches = [(size - 1) * stride for size, stride in zip(value.shape, value.strides)]
    return value.ctypes.data + sum(min(reach, 0) for reach in reaches), sum(map(abs, reaches)) + value.itemsize
