"""Formulas that NumPy's functions are made of, kept so that running one again is a single call."""

from __future__ import annotations

import struct
import threading
from collections.abc import Sequence
from ctypes import byref, c_void_p
from typing import TYPE_CHECKING, Any

from . import _raw
from ._arrays import Array
from ._contexts import Context
from ._handle import Handle
from ._marshal import key
from ._raw import library
from ._tracing import Traced

if TYPE_CHECKING:
    from ._types import DType


_PACKERS = [struct.Struct(f"{count}P").pack for count in range(4)]


class Plan(Handle):
    """A formula of one output. It has no reference to its context, which keeps it.

    Every operator comes here, and each microsecond shows, so it skips the raw layer.
    """

    __slots__ = ("_apply", "_dtype", "_lock", "_pointer")

    def __init__(self, context: Context, text: str, dtype: DType | None = None) -> None:
        super().__init__(_raw.formula_create(context, text))
        self._dtype = dtype
        self._lock = threading.Lock()
        self._apply, self._pointer = library.unchecked("graft_formula_apply"), c_void_p(self._key)

    def apply(self, context: Context, keys: Sequence[int], out: Array | None = None) -> Array:
        """Takes the arrays' keys in the order of the text."""
        count = len(keys)
        if out is not None:
            library.check(self._apply(self._pointer, _PACKERS[count](*keys), count, c_void_p(key(out, "out")), None))
            return out
        created = c_void_p()
        if status := self._apply(self._pointer, _PACKERS[count](*keys), count, None, byref(created)):
            library.check(status)
        return Array(created.value or 0, context, self._dtype)

    def apply_with(
        self, numbers: Sequence[tuple[bytes, Any]], context: Context, keys: Sequence[int], out: Array | None
    ) -> Array:
        with self._lock:
            for name, number in numbers:
                if type(number) is float:
                    library.graft_formula_set_number(self._key, name, number)
                elif type(number) is Traced:
                    number.bind_to(self, name.decode())
                elif type(number) is complex:
                    library.graft_formula_set_complex(self._key, name, number.real, number.imag)
                else:
                    library.graft_formula_set_integer(self._key, name, number)
            return self.apply(context, keys, out)


def apply_text(text: str, array: Array, out: Array | None = None) -> Array:
    """Runs a formula of one array."""
    context = array._context
    plan: Plan | None = context._plans.get(text)
    if plan is None:
        plan = context._plans[text] = Plan(context, text)
    return plan.apply(context, [array._key], out)
