"""`graft.compile`: a function of arrays as a pipeline."""

from __future__ import annotations

import copy
import dataclasses
import functools
import struct
import threading
import types
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from ctypes import byref, c_void_p
from typing import Any, TypeVar, cast

import numpy as np

from . import _raw
from ._arrays import Array, asarray
from ._contexts import Context, default_context
from ._errors import DTypeError, RecordingError
from ._pipelines import Pipeline
from ._raw import library
from ._tracing import Traced, plain, state
from ._types import type_code
from ._view import View

__all__ = ["compile", "keep"]

Function = TypeVar("Function", bound=Callable[..., Any])

_MOST_RECORDINGS = 32
_SIMPLE = frozenset((int, bool, str, type(None)))


def _rebuilt(value: Any, change: Callable[[Any], Any]) -> Any:
    """The same nest of tuples, lists and dicts, with each leaf changed."""
    if type(value) in (tuple, list):
        return type(value)([_rebuilt(item, change) for item in value])
    if type(value) is dict:
        return {name: _rebuilt(item, change) for name, item in value.items()}
    if type(value) is not Traced and isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make([_rebuilt(item, change) for item in value])
    return change(value)


def _rebuilt_result(value: Any, change: Callable[[Any], Any]) -> Any:
    """A result may also be an object that holds arrays, such as a dataclass or Blobs."""

    def leaf(item: Any) -> Any:
        is_holder = dataclasses.is_dataclass(item) or type(item).__module__.startswith("graft.")
        if not is_holder or isinstance(item, type) or not hasattr(item, "__dict__"):
            return change(item)
        other = copy.copy(item)
        vars(other).update(_rebuilt_result(vars(item), change))
        return other

    return _rebuilt(value, leaf)


class _Arguments:
    """A call's arrays and floats, in order, and a key for all else about it."""

    __slots__ = ("arrays", "floats", "key", "objects")

    def __init__(self, positional: tuple[Any, ...], named: dict[str, Any]) -> None:
        self.arrays: list[Any] = []
        self.floats: list[float] = []
        self.objects: list[object] = []
        self.key = (*map(self._key_of, positional), self._key_of(named) if named else None)

    def _key_of(self, value: Any) -> object:
        kind = type(value)
        if kind is Array or isinstance(value, np.ndarray):
            for earlier, other in enumerate(self.arrays):
                if other is value:
                    return Array, earlier
            self.arrays.append(value)
            return value.dtype, value.shape, value.strides if kind is Array else None
        if kind is float:
            self.floats.append(value)
            return float
        if kind in _SIMPLE:
            return kind, value
        if kind is dict:
            return dict, *((name, self._key_of(item)) for name, item in value.items())
        if kind in (tuple, list) or (isinstance(value, tuple) and hasattr(value, "_make")):
            return kind, *map(self._key_of, value)
        if isinstance(value, (np.generic, complex)):  # whose zeros of both signs are equal
            return kind, np.asarray(value).tobytes()
        if not isinstance(value, Hashable):
            raise DTypeError(
                f"a {kind.__name__} cannot be hashed, so a compiled function cannot tell if it has changed"
            )
        self.objects.append(value)
        return kind, value


class _Slot:
    """Stands for an array in a result: its place among those of the call."""

    __slots__ = ("number",)

    def __init__(self, number: int) -> None:
        self.number = number


def _variables(function: Callable[..., Any], objects: list[object]) -> Iterator[tuple[Callable[[], Any], Any]]:
    """How to read each variable through which the function can see an array, and the array that it holds now."""
    code, scope = getattr(function, "__code__", None), getattr(function, "__globals__", {})
    readers: list[Callable[[], Any]] = [functools.partial(scope.get, name) for name in code.co_names] if code else []
    for cell in getattr(function, "__closure__", None) or ():
        readers.append(functools.partial(_contents, cell))
    for holder in (*objects, getattr(function, "__self__", None), *(read() for read in readers)):
        if not isinstance(holder, (type, types.ModuleType)):
            names = getattr(holder, "__dict__", {})
            readers += [functools.partial(names.get, name) for name in names]
    return ((read, array) for read in readers if type(array := read()) is not Traced and isinstance(array, View))


def _contents(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return None


class _Recording:
    """Making it calls the function once. `first_result` is that call's."""

    def __init__(
        self, function: Callable[..., Any], call: Any, arguments: _Arguments, arrays: list[Array], context: Context
    ) -> None:
        self.context, self.pipeline = context, Pipeline(context)
        self.floats = [Traced(value, index) for index, value in enumerate(arguments.floats)]
        self.variables = list(_variables(function, arguments.objects))
        self.outputs: list[tuple[Any, ...]] = []
        self._apply, self._create = map(library.unchecked, ("graft_pipeline_apply", "graft_array_create"))
        with self.pipeline:
            stand_ins = [array._derived(_raw.record_argument(array)) for array in arrays]
            by_id, floats = dict(zip(map(id, arguments.arrays), stand_ins)), iter(self.floats)
            positional, named = _rebuilt(call, lambda it: next(floats) if type(it) is float else by_id.get(id(it), it))
            results = self._record(lambda: function(*positional, **named), stand_ins)
        for read, array in self.variables:
            if read() is not array:
                raise RecordingError(
                    "the function put another array in a variable outside itself, which a later call would not do "
                    "again: update the array in place, as in total += x, or return it"
                )
        self.variables = list(_variables(function, arguments.objects))
        self.first_result = self._filled([*arrays, *results])
        self._packed = struct.Struct(f"{len(arrays) + len(results)}P").pack, struct.Struct(f"{len(self.floats)}d").pack

    def _record(self, call: Callable[[], Any], stand_ins: list[Array]) -> list[Array]:
        numbers = {id(array): number for number, array in enumerate(stand_ins)}
        results: list[Array] = []

        def slot_for(value: Any) -> Any:
            if not isinstance(value, Array):
                return plain(value)
            if id(value) not in numbers:
                numbers[id(value)] = len(stand_ins) + len(results)
                results.append(result := Array(_raw.record_result(value), self.context))
                shape = struct.pack(f"{result.ndim}q", *result.shape)
                self.outputs.append((type_code(result.dtype), shape, result.ndim, result.dtype, result.shape))
            return _Slot(numbers[id(value)])

        made = state.made = {}
        state.context = self.context
        try:
            returned = call()
            state.made = None
            self.result = _rebuilt_result(returned, slot_for)
        finally:
            state.made = state.context = None
            for reference in made.values():
                if (array := reference()) is not None:
                    array.release()
            for number in self.floats:
                number.is_open = False
        return results

    def suits(self, floats: list[float]) -> bool:
        for number, value in zip(self.floats, floats):
            if (number.is_fixed or number.tests) and not number.allows(value):
                return False
        return all(read() is array for read, array in self.variables)

    def _filled(self, arrays: list[Array]) -> Any:
        if type(self.result) is _Slot:
            return arrays[self.result.number]
        return _rebuilt_result(self.result, lambda it: arrays[it.number] if type(it) is _Slot else it)

    def run(self, arrays: list[Array], floats: list[float]) -> Any:
        """Every call comes here, so it skips the raw layer."""
        context, created = self.context, c_void_p()
        for code, packed_shape, rank, dtype, shape in self.outputs:
            library.check(self._create(c_void_p(context._key), code, packed_shape, rank, byref(created)))
            arrays.append(result := Array(created.value or 0, context, dtype))
            result._shape = shape
        keys, numbers = self._packed[0](*[array._key for array in arrays]), self._packed[1](*floats)
        library.check(self._apply(c_void_p(self.pipeline._key), keys, len(arrays), numbers, len(floats)))
        return self._filled(arrays)


def compile(function: Function) -> Function:
    """Records a function of arrays at its first call, and from then on runs it as one fused pipeline.

    It records again for other shapes, types, strides or arguments that are neither arrays nor floats. A float that
    is only an operand of arrays may change freely. Each call gives new arrays; any other that the function makes is
    released, unless it is passed to `graft.keep`. Numbers and host data that it closes over are fixed.
    """
    recordings: OrderedDict[_Recording, object] = OrderedDict()
    by_key: dict[object, list[_Recording]] = {}
    lock = threading.Lock()

    def remember(recording: _Recording, key: object) -> None:
        with lock:
            recordings[recording] = key
            by_key[key] = [recording, *by_key.get(key, ())]
            if len(recordings) > _MOST_RECORDINGS:
                oldest, its_key = recordings.popitem(last=False)
                if others := [each for each in by_key.pop(its_key) if each is not oldest]:
                    by_key[its_key] = others

    @functools.wraps(function)
    def compiled(*positional: Any, **named: Any) -> Any:
        if state.made is not None:
            return function(*positional, **named)
        arguments = _Arguments(positional, named)
        context = next((array._context for array in arguments.arrays if type(array) is Array), None)
        context = context or default_context()
        arrays = [array if type(array) is Array else asarray(array, context=context) for array in arguments.arrays]
        key = context, arguments.key
        for recording in by_key.get(key, ()):
            if recording.suits(arguments.floats):
                with lock:
                    if recording in recordings:
                        recordings.move_to_end(recording)
                return recording.run(arrays, arguments.floats)
        if context._borrowers and _raw.context_is_recording(context):
            return function(*positional, **named)
        recording = _Recording(function, (positional, named), arguments, arrays, context)
        result, recording.first_result = recording.first_result, None
        remember(recording, key)
        return result

    return cast(Function, compiled)


def keep(array: Array) -> Array:
    """Inside a compiled function, spares an array from being released. Each later call overwrites it."""
    if state.made is not None:
        state.made.pop(id(array), None)
    return array
