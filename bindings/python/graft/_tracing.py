"""What `graft.compile` watches while it records a function: the arrays that it makes, and what it does with floats."""

from __future__ import annotations

import math
import operator
import threading
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _raw
from ._marshal import Keyed


class _State(threading.local):
    made: dict[int, weakref.ref[Any]] | None = None  # by id, while this thread records a function
    context: object = None


state = _State()


def note_made(array: Any) -> None:
    if state.made is not None and array._context is state.context:
        state.made[id(array)] = weakref.ref(array)


class Traced:
    """A float argument. As an operand of arrays it stays open; any other use fixes the recording to its value.

    It is no subclass of float, since C code would then read it unseen.
    """

    __slots__ = ("index", "is_fixed", "is_open", "tests", "value")

    def __init__(self, value: float, index: int) -> None:
        self.value, self.index = value, index
        self.is_open = True  # until the recording ends
        self.is_fixed = False
        self.tests: dict[float, bool] = {}

    def bind_to(self, formula: Keyed, name: str) -> None:
        if self.is_open:
            _raw.formula_set_parameter(formula, name, self.index, self.value)
        else:
            _raw.formula_set_number(formula, name, self.value)

    def equals(self, special: float) -> bool:
        """For an operand that has a way of its own at one value: the recording holds while the answer does."""
        return self.tests.setdefault(special, self.value == special)

    def allows(self, value: float) -> bool:
        if self.is_fixed:
            return value.hex() == self.value.hex()
        return all((value == special) == answer for special, answer in self.tests.items())

    def fixed(self) -> float:
        self.is_fixed = True
        return self.value

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that isinstance takes it for what it stands for."""
        return float

    def __getattr__(self, name: str) -> Any:
        return getattr(self.fixed(), name)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self.fixed(), dtype)


def plain(value: Any) -> Any:
    return value.fixed() if type(value) is Traced else value


def _as_float(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: function(*map(plain, operands))


def _unless_beside_an_array(function: Callable[[Any, Any], Any], *, reflected: bool = False) -> Callable[..., Any]:
    def method(self: Traced, other: Any) -> Any:
        if isinstance(other, Keyed):
            return NotImplemented
        return function(plain(other), self.fixed()) if reflected else function(self.fixed(), plain(other))

    return method


def _ufunc(self: Traced, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
    if any(isinstance(operand, Keyed) for operand in operands):
        return NotImplemented
    return getattr(ufunc, method)(*map(plain, operands), **options)


_METHODS: dict[str, Callable[..., Any]] = {"array_ufunc": _ufunc}
for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "divmod"):
    _function = getattr(operator, _name, divmod)
    _METHODS[_name] = _unless_beside_an_array(_function)
    _METHODS[f"r{_name}"] = _unless_beside_an_array(_function, reflected=True)
for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    _METHODS[_name] = _unless_beside_an_array(getattr(operator, _name))
for _function in (float, int, complex, bool, str, repr, format, hash, abs, round, operator.neg, operator.pos):
    _METHODS[_function.__name__] = _as_float(_function)
for _function in (math.floor, math.ceil, math.trunc):
    _METHODS[_function.__name__] = _as_float(_function)
_METHODS["reduce_ex"] = lambda self, protocol: (float, (self.fixed(),))
for _name, _function in _METHODS.items():
    setattr(Traced, f"__{_name}__", _function)
