"""Formulas that NumPy's functions are made of, kept so that running one again is a single call."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import _raw
from ._array import Array
from ._context import Context
from ._handle import Handle
from ._marshal import key
from ._raw import library

if TYPE_CHECKING:
    from ._types import DType


class Plan(Handle):
    """A formula of one output. It has no reference to its context, which keeps it."""

    __slots__ = ("_dtype", "_lock")

    def __init__(self, context: Context, text: str, dtype: DType | None = None) -> None:
        super().__init__(_raw.formula_create(context, text))
        self._dtype = dtype
        self._lock = threading.Lock()

    def apply(
        self, context: Context, keys: Sequence[int], out: Array | None, numbers: Sequence[tuple[bytes, Any]] = ()
    ) -> Array:
        """Takes the arrays' keys in the order of the text. Every operator comes here, so it skips the raw layer."""
        inputs, created = (ctypes.c_void_p * len(keys))(*keys), ctypes.c_void_p()
        places = (None, ctypes.byref(created)) if out is None else (key(out, "out"), None)
        with self._lock:
            for name, number in numbers:
                if type(number) is float:
                    library.graft_formula_set_number(self._key, name, number)
                elif type(number) is complex:
                    library.graft_formula_set_complex(self._key, name, number.real, number.imag)
                else:
                    library.graft_formula_set_integer(self._key, name, number)
            status = library.graft_formula_apply(self._key, inputs, len(keys), *places)
        if status:
            library.check(status)
        return Array(created.value or 0, context, self._dtype) if out is None else out


def apply_text(text: str, array: Array, out: Array | None = None) -> Array:
    """Runs a formula of one array."""
    context = array._context
    plan: Plan | None = context._plans.get(text)
    if plan is None:
        plan = context._plans[text] = Plan(context, text)
    return plan.apply(context, [array._key], out)
