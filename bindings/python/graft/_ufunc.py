"""NumPy's element-wise functions. The library writes each one's formula, and a plan keeps it for the next call."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import graft

from . import _raw
from ._arrays import Array, asarray, context_of
from ._contexts import Context
from ._errors import ArgumentError, DTypeError, RangeError
from ._marshal import wrong_type
from ._plan import Plan
from ._tracing import Traced
from ._types import result_types, type_code

if TYPE_CHECKING:
    from ._arrays import Operand
    from ._types import DType

_NAMES = "abc"
_WEAK = (int, float, complex)
_SCALARS = (*_WEAK, np.number, np.bool_)
_NUMBER_TYPES: dict[str, type] = {"b": bool, "u": int, "i": int, "f": float, "c": complex}
_KINDS = {int: "integer", float: "real", complex: "complex"}


class _Step(Plan):
    """A plan for one function and one combination of operand types."""

    __slots__ = ("scalars",)
    scalars: list[tuple[int, bytes, Callable[[Any], Any], float, float]]  # position, name, conversion, lowest, highest


class Ufunc:
    """An element-wise function with NumPy's meaning, broadcasting and result type."""

    def __init__(self, name: str, count: int = 1) -> None:
        self.__name__ = name
        self.__doc__ = f"numpy.{name}, on the device. It takes arrays and numbers, and `out`."
        self._count = count

    def __repr__(self) -> str:
        return f"<graft.{self.__name__}>"

    def __call__(self, *operands: Operand, out: Array | None = None) -> Array:
        context = None
        keys = []
        signature: list[object] = [self.__name__, getattr(out, "_dtype", None)]
        for operand in operands:
            if type(operand) is Array:
                context = operand._context
                keys.append(operand._key)
                signature.append(operand._dtype)
            elif isinstance(operand, _SCALARS):
                signature.append(type(operand))
            else:
                return self._after_upload(operands, out)
        if context is None:
            return self._after_upload(operands, out)
        step = context._plans.get(tuple(signature)) or self._plan(context, signature, operands, out)
        numbers = []
        for position, name, number_type, lowest, highest in step.scalars:
            number: Any = operands[position]
            if number_type is int and not lowest <= int(number) <= highest:
                return self._out_of_range(operands, position, out)
            try:
                numbers.append(
                    (name, number if type(number) is Traced and number_type is float else number_type(number))
                )
            except OverflowError:
                raise RangeError(f"{self.__name__}: the integer is too large for a real") from None
        return step.apply_with(numbers, context, keys, out) if numbers else step.apply(context, keys, out)

    def at(self, a: Array, indices: Any, b: Operand, /, *, mode: str = "raise") -> None:
        """Does `a[indices] += b` or its like, but counts a position each time that it comes.

        To check positions on the device it waits, unless `mode` is wrap or clip, as for `take`.
        """
        if self.__name__ not in _raw.COMBINATION:
            raise ArgumentError(f"{self.__name__} has no `at`: only add, subtract, minimum and maximum do")
        if not isinstance(a, Array):
            raise wrong_type(a, "a", "a graft.Array")
        graft._subscripts.combine(a, indices, b, self, mode)

    def _after_upload(self, operands: Sequence[Operand], out: Array | None) -> Array:
        if len(operands) != self._count:
            raise self._wrong_count(operands)
        context = context_of(*operands, out)
        stays = [isinstance(operand, (Array, *_SCALARS)) for operand in operands]
        if all(stays):
            stays[0] = False
        uploaded = (part if stay else asarray(part, context=context) for part, stay in zip(operands, stays))
        return self(*uploaded, out=out)

    def _out_of_range(self, operands: Sequence[Any], position: int, out: Array | None) -> Array:
        """An integer that a formula's i64 or the other operand's type cannot hold."""
        number, changed = operands[position], list(operands)
        *inputs, result = self._types(operands)
        if inputs[position] == np.uint64 and 0 <= number < 2**64:
            changed[position] = asarray(number, np.uint64, context=context_of(*operands))
        elif result.kind == "b":
            changed[position] = math.inf if number > 0 else -math.inf
        else:
            raise RangeError(f"{self.__name__}: the integer is outside the range of {inputs[position]}")
        return self(*changed, out=out)

    def _wrong_count(self, operands: Sequence[object]) -> DTypeError:
        return DTypeError(f"{self.__name__} takes {self._count} operands, got {len(operands)}; pass out by name")

    def _types(self, operands: Sequence[Any]) -> list[DType]:
        """The type that each operand has if it is bound as a number, and then the result's."""
        # The condition of `where` has no part in the type of the result.
        conditions = [np.dtype(bool)] * (self.__name__ == "where")
        values = operands[len(conditions) :]
        dtypes = [_own_type(value) for value in values]
        numbers = tuple(_weak_type(value) for value, dtype in zip(values, dtypes) if dtype is None)
        result, common = result_types(self.__name__, tuple(dtype for dtype in dtypes if dtype is not None), numbers)
        return [*conditions, *(common if dtype is None else dtype for dtype in dtypes), result]

    def _plan(self, context: Context, signature: list[object], operands: Sequence[Any], out: Array | None) -> _Step:
        if len(operands) != self._count:
            raise self._wrong_count(operands)
        *inputs, result = self._types(operands)
        step = _Step(context, self._text(operands, result, out), result)
        step.scalars = []
        for position, (name, operand, dtype) in enumerate(zip(_NAMES, operands, inputs)):
            if not isinstance(operand, Array):
                limits = np.iinfo(dtype if dtype.kind in "iu" else np.int64)
                highest = min(limits.max, 2**63 - 1)
                step.scalars.append((position, name.encode(), _NUMBER_TYPES[dtype.kind], limits.min, highest))
        context._plans[tuple(signature)] = step
        return step

    def _text(self, operands: Sequence[Any], result: DType, out: Array | None) -> str:
        dtypes = [_own_type(operand) for operand in operands]
        kinds = [_KINDS[_weak_type(part)] if dtype is None else "array" for part, dtype in zip(operands, dtypes)]
        if out is not None:
            if not isinstance(out, Array):
                raise wrong_type(out, "out", "a graft.Array")
            if not np.can_cast(result, out.dtype, "same_kind"):
                name = self.__name__
                raise DTypeError(f"{name} gives {result}, which does not go into out's {out.dtype}: use astype")
            dtypes.append(out.dtype)
        codes = [type_code(dtype) for dtype in dtypes if dtype is not None]
        return _raw.elementwise_formula(self.__name__, kinds, codes)


def _own_type(operand: object) -> DType | None:
    """None for Python's int, float and complex, which adapt to the other operands."""
    if isinstance(operand, (Array, np.generic)):
        return operand.dtype
    return np.dtype(bool) if isinstance(operand, bool) else None


def _weak_type(number: object) -> type:
    return next(kind for kind in _WEAK if isinstance(number, kind))
