"""The array API standard's names for types and constants, and its questions about types and devices."""

from __future__ import annotations

import builtins
import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ._contexts import Context, default_context
from ._errors import ArgumentError, DTypeError
from ._types import DTYPES, element_type, result_types
from ._view import View

if TYPE_CHECKING:
    from ._types import DType

__all__ = [
    "__array_api_version__", "__array_namespace_info__", "bool", "can_cast", "complex64", "complex128", "e", "finfo",
    "float16", "float32", "float64", "iinfo", "inf", "int8", "int16", "int32", "int64", "isdtype", "nan", "newaxis",
    "pi", "result_type", "uint8", "uint16", "uint32", "uint64",
]  # fmt: skip

__array_api_version__ = "2024.12"
API_VERSIONS = ("2021.12", "2022.12", "2023.12", __array_api_version__)

e, inf, nan, pi = math.e, math.inf, math.nan, math.pi
newaxis = None

bool = np.dtype("?")
int8, int16, int32, int64 = map(np.dtype, ("i1", "i2", "i4", "i8"))
uint8, uint16, uint32, uint64 = map(np.dtype, ("u1", "u2", "u4", "u8"))
float16, float32, float64, complex64, complex128 = map(np.dtype, ("f2", "f4", "f8", "c8", "c16"))

_KIND_LETTERS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "c",
    "numeric": "iufc",
}


class RealLimits(NamedTuple):
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    tiny: float
    dtype: DType


class IntegerLimits(NamedTuple):
    bits: int
    max: int
    min: int
    dtype: DType


def _dtype_of(value: Any) -> DType:
    return element_type(value.dtype if isinstance(value, (View, np.ndarray, np.generic)) else value)


def finfo(type: Any, /) -> RealLimits:
    """The limits of a real type or array, or of a complex one's parts."""
    if (dtype := _dtype_of(type)).kind not in "fc":
        raise DTypeError(f"the type is {dtype}, but must be real or complex: see iinfo")
    facts = np.finfo(dtype)
    return RealLimits(
        facts.bits,
        float(facts.eps),
        float(facts.max),
        float(facts.min),
        float(facts.tiny),
        float(facts.tiny),
        facts.dtype,
    )


def iinfo(type: Any, /) -> IntegerLimits:
    """The limits of an integer type or array."""
    if (dtype := _dtype_of(type)).kind not in "iu":
        raise DTypeError(f"the type is {dtype}, but must be an integer type: see finfo")
    facts = np.iinfo(dtype)
    return IntegerLimits(facts.bits, facts.max, facts.min, dtype)


def can_cast(from_: Any, to: Any, /) -> builtins.bool:
    """Whether `to` is what the two types promote to."""
    return result_type(from_, to) == element_type(to)


def isdtype(dtype: Any, kind: Any) -> builtins.bool:
    """Whether a type is another, or is of a kind such as "real floating", or is any of a tuple of those."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    if not isinstance(kind, str):
        return element_type(dtype) == element_type(kind)
    if kind.lower() not in _KIND_LETTERS:
        raise ArgumentError(f"kind is {kind!r}, but must be a type or one of: {', '.join(_KIND_LETTERS)}")
    return element_type(dtype).kind in _KIND_LETTERS[kind.lower()]


def result_type(*arrays_and_dtypes: Any) -> DType:
    """The type that arrays, types and numbers promote to. Python's numbers are weakly typed."""
    values = [bool if type(value) is builtins.bool else value for value in arrays_and_dtypes]
    numbers: Any = tuple(type(value) for value in values if type(value) in (int, float, complex))
    dtypes = tuple(_dtype_of(value) for value in values if type(value) not in numbers)
    return result_types("result_type", dtypes, numbers)[0]


class NamespaceInfo:
    """What this namespace offers. A device, in the standard's sense, is a Context."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 8}

    def default_device(self) -> Context:
        return default_context()

    def devices(self) -> list[Context]:
        return [default_context()]

    def default_dtypes(self, *, device: Context | None = None) -> dict[str, DType]:
        return {"real floating": float64, "complex floating": complex128, "integral": int64, "indexing": int64}

    def dtypes(self, *, device: Context | None = None, kind: Any = None) -> dict[str, DType]:
        """The standard's own types, and so not float16."""
        return {
            dtype.name: dtype
            for dtype in DTYPES.values()
            if dtype != float16 and (kind is None or isdtype(dtype, kind))
        }


def __array_namespace_info__() -> NamespaceInfo:
    """The standard's inspection calls."""
    return NamespaceInfo()
