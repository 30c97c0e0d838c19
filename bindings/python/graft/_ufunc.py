"""NumPy's element-wise semantics on top of formulas.

The library picks the types. The formula then converts each operand, computes exactly, and wraps the result around.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import Array, asarray, context_of
from ._contexts import Context
from ._errors import DTypeError, RangeError
from ._marshal import wrong_type
from ._plan import Plan
from ._types import result_types, type_name

if TYPE_CHECKING:
    from ._arrays import Operand
    from ._types import DType

_NAMES = "abc"
_WEAK = (int, float, complex)
_SCALARS = (*_WEAK, np.number, np.bool_)
_NUMBER_TYPES: dict[str, type] = {"b": bool, "u": int, "i": int, "f": float, "c": complex}


def wrapped(text: str, dtype: DType) -> str:
    """Converts an expression. An integer wraps around, where a plain conversion would saturate."""
    half = 1 << (8 * dtype.itemsize - 1)
    if dtype.kind == "u" and dtype.itemsize < 8:
        text = f"({text}) & {2 * half - 1}"
    elif dtype.kind == "i" and dtype.itemsize < 8:
        text = f"((({text}) + {half}) & {2 * half - 1}) - {half}"
    return f"{type_name(dtype)}({text})"


def cast(name: str, source: DType, target: DType) -> str:
    """The text for NumPy's astype, which truncates reals and wraps integers around."""
    if target.kind == "b":
        return f"{name} != 0"
    if source.kind == "c" and target.kind != "c":
        name = f"real({name})"
    if target.kind in "fc" or np.can_cast(source, target):
        return f"{type_name(target)}({name})"
    if source.kind in "fc":
        return f"{type_name(target)}(trunc({name}))"
    low_bits = f"i64({name} & {2**63 - 1})"
    if source == np.uint64:
        return (
            f"where({name} >> 63, {low_bits} - {2**63 - 1} - 1, {low_bits})"
            if target == np.int64
            else (wrapped(low_bits, target))
        )
    if target == np.uint64:
        return f"u64({low_bits}) | (u64({name} < 0) << 63)"
    return wrapped(name, target)


class _Step(Plan):
    """A plan for one function and one combination of operand types."""

    __slots__ = ("scalars",)
    scalars: list[tuple[int, bytes, Callable[[Any], Any], float, float]]  # position, name, conversion, lowest, highest


class Ufunc:
    """An element-wise function with NumPy's meaning, broadcasting and result type."""

    def __init__(self, name: str, text: str, **by_kind: str) -> None:
        """The text reads {a}, {b} and {c}, in that order. `by_kind` overrides it for dtype kinds: b= or iu=.

        It is one expression, or ends in one after a semicolon.
        """
        self.__name__ = name
        self.__doc__ = f"numpy.{name}, on the device. It takes arrays and numbers, and `out`."
        self._text = text
        self._by_kind = {kind: special for kinds, special in by_kind.items() for kind in kinds}
        self._count = sum(f"{{{letter}}}" in text for letter in _NAMES)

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
                numbers.append((name, number_type(number)))
            except OverflowError:
                raise RangeError(f"{self.__name__}: the integer is too large for a real") from None
        return step.apply_with(numbers, context, keys, out) if numbers else step.apply(context, keys, out)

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
        """The type that each operand is converted to, and then the result's."""
        # The condition of `where` has no part in the type of the result.
        conditions = [np.dtype(bool)] * (self.__name__ == "where")
        values = operands[len(conditions) :]
        dtypes = [_own_type(value) for value in values]
        numbers = tuple(_weak_type(value) for value, dtype in zip(values, dtypes) if dtype is None)
        result, common = result_types(self.__name__, tuple(dtype for dtype in dtypes if dtype is not None), numbers)
        # Beside u64, a signed operand keeps its sign for a comparison.
        signs = [common == np.uint64 and dtype is not None and dtype.kind == "i" for dtype in dtypes]
        return [*conditions, *(np.dtype(np.int64) if signed else common for signed in signs), result]

    def _plan(self, context: Context, signature: list[object], operands: Sequence[Any], out: Array | None) -> _Step:
        if len(operands) != self._count:
            raise self._wrong_count(operands)
        *inputs, result = self._types(operands)
        terms, scalars = {}, []
        for position, (name, operand, dtype) in enumerate(zip(_NAMES, operands, inputs)):
            is_array = isinstance(operand, Array)
            # A number that meets float16 is rounded to it, where a formula would keep it as float32.
            converts = operand.dtype != dtype and dtype.kind != "b" if is_array else dtype == np.float16
            terms[name] = f"{type_name(dtype)}({name})" if converts else name
            if not is_array:
                limits = np.iinfo(dtype if dtype.kind in "iu" else np.int64)
                highest = min(limits.max, 2**63 - 1)
                scalars.append((position, name.encode(), _NUMBER_TYPES[dtype.kind], limits.min, highest))
        statements, semicolon, expression = self._expression(terms, inputs).rpartition(";")
        step = _Step(context, statements + semicolon + self._stored(expression, result, out), result)
        step.scalars = list(scalars)
        context._plans[tuple(signature)] = step
        return step

    def _expression(self, terms: dict[str, str], inputs: Sequence[DType]) -> str:
        text = self._by_kind.get(inputs[-1].kind, self._text)
        if len(inputs) != 2 or {dtype.kind for dtype in inputs} != {"i", "u"}:
            return text.format(**terms)
        # A comparison of i64 with u64, which formulas refuse to mix.
        signed = _NAMES[inputs[1].kind == "i"]
        if_negative = text.format(**{"a": "0", "b": "0", signed: "-1"})
        return f"({text.format(a='u64(a)', b='u64(b)')}) && {signed} >= 0 || {signed} < 0 && {if_negative}"

    def _stored(self, expression: str, result: DType, out: Array | None) -> str:
        text = wrapped(expression, result)
        if out is None:
            return text
        if not isinstance(out, Array):
            raise wrong_type(out, "out", "a graft.Array")
        if not np.can_cast(result, out.dtype, "same_kind"):
            raise DTypeError(f"{self.__name__} gives {result}, which does not go into out's {out.dtype}: use astype")
        return text if result == out.dtype else f"let value = {text}; out = {cast('value', result, out.dtype)}"


def _own_type(operand: object) -> DType | None:
    """None for Python's int, float and complex, which adapt to the other operands."""
    if isinstance(operand, (Array, np.generic)):
        return operand.dtype
    return np.dtype(bool) if isinstance(operand, bool) else None


def _weak_type(number: object) -> type:
    return next(kind for kind in _WEAK if isinstance(number, kind))
