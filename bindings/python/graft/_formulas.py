"""Formulas: the user's own fused kernels. docs/formulas.md describes the language."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw
from ._arrays import Array, asarray, context_of
from ._contexts import Context, default_context
from ._handle import Handle
from ._marshal import i64, warn_caller, wrong_type
from ._tracing import Traced

if TYPE_CHECKING:
    from ._arrays import Operand

__all__ = ["Formula", "FormulaWarning", "eval"]


class FormulaWarning(UserWarning):
    """A formula is legal, but surely not what was meant."""


class Formula(Handle):
    """A parsed formula with its bindings, for one thread at a time. Calling it runs it."""

    __slots__ = ("_arrays", "_typed", "_warned", "context", "inputs", "outputs")

    def __init__(self, text: str, *, context: Context | None = None) -> None:
        self.context = context or default_context()
        super().__init__(_raw.formula_create(self.context, text))
        self.inputs = tuple(_raw.formula_inputs(self).split())
        self.outputs = tuple(_raw.formula_outputs(self).split())
        self._arrays: dict[str, Array] = {}
        self._warned: set[str] = set()
        self._typed = False
        self._warn()

    def _warn(self) -> None:
        for line in _raw.formula_warnings(self).splitlines():
            if line not in self._warned:
                self._warned.add(line)
                warn_caller(line, FormulaWarning)

    def _warn_of_types(self) -> None:
        """Only for the first types that are bound, so that later runs pay nothing for it."""
        if not self._typed:
            self._typed = True
            self._warn()

    def bind(self, /, **values: Operand | None) -> Formula:
        """Binds arrays and numbers to names, until they are bound again. Host data is uploaded, and None unbinds.

        An output that is not bound gets fresh storage at each run.
        """
        for name, value in values.items():
            array = None
            if type(value) is Traced:
                value.bind_to(self, name)
            elif isinstance(value, (int, np.integer, np.bool_)):
                _raw.formula_set_integer(self, name, i64(int(value), name))
            elif isinstance(value, (float, np.floating)):
                _raw.formula_set_number(self, name, float(value))
            elif isinstance(value, (complex, np.complexfloating)):
                _raw.formula_set_complex(self, name, float(value.real), float(value.imag))
            else:
                array = self._as_array(name, value)
                _raw.formula_set_array(self, name, array)
            if array is None:
                self._arrays.pop(name, None)
            else:
                self._arrays[name] = array
        return self

    def _as_array(self, name: str, value: Operand | None) -> Array | None:
        if value is None or isinstance(value, Array):
            return value
        if name in self.outputs and name not in self.inputs:
            raise wrong_type(value, f"the output {name}", "a graft.Array")
        return asarray(value, context=self.context)

    def prepare(self, /, **values: Operand | None) -> Formula:
        """Binds, checks and compiles without running, so that the first run is as quick as the rest."""
        _raw.formula_prepare(self.bind(**values))
        self._warn_of_types()
        return self

    def explain(self, /, **values: Operand | None) -> str:
        """Binds, and describes how the formula would run: each name's type, the passes, and the work per element."""
        return _raw.formula_explain(self.bind(**values))

    def run(self, /, **values: Operand | None) -> Any:
        """Binds, queues one run, and gives the one output as an Array, or a dict of several."""
        _raw.formula_run(self.bind(**values))
        self._warn_of_types()
        return self[self.outputs[0]] if len(self.outputs) == 1 else {name: self[name] for name in self.outputs}

    __call__ = run

    def __getitem__(self, name: str) -> Array:
        """The array that is bound to a name, or that the last run made for it."""
        if name in self._arrays:
            return self._arrays[name]
        return Array(_raw.formula_get_array(self, name), self.context)


def eval(text: str, /, **values: Operand | None) -> Any:
    """Runs a formula on the context of its arrays, and gives its one output as an Array, or a dict of several."""
    arrays = (value for value in values.values() if isinstance(value, Array))
    return Formula(text, context=context_of(*arrays)).run(**values)
