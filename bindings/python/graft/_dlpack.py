"""Sharing memory with NumPy, CuPy, PyTorch and the like.

NumPy makes and consumes the capsules, and only their device field is changed here. Its deleters are C, so unlike
ctypes callbacks they are safe on any thread, during an exception and at exit. It never reads the elements.
"""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np

from . import _raw
from ._arrays import Array, asarray, chosen_context
from ._contexts import Context, default_context
from ._errors import ArgumentError, SharingError
from ._host import Loan
from ._marshal import warn_of_mask, wrong_type
from ._types import type_code
from ._view import Lender

__all__ = ["from_dlpack"]

_CPU, _CUDA, _CUDA_HOST, _CUDA_MANAGED = 1, 2, 3, 13
_READ_ONLY = 1
_NO_SYNCHRONISATION = -1

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_other_contexts: dict[int, Context] = {}


class _Tensor(ctypes.Structure):
    """The start of DLManagedTensor."""

    _fields_ = (("data", ctypes.c_void_p), ("device", ctypes.c_int32 * 2))
    flags = 0


class _VersionedTensor(ctypes.Structure):
    """The start of DLManagedTensorVersioned."""

    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        *_Tensor._fields_,
    )


def _tensor_in(capsule: object) -> Any:
    name = _capsule_name(capsule)
    layout = _VersionedTensor if name == b"dltensor_versioned" else _Tensor
    return layout.from_address(_capsule_pointer(capsule, name))


def device_of(context: Context) -> tuple[int, int]:
    return (_CUDA, context._device) if context.is_gpu else (_CPU, 0)


def export(array: Array, stream: int | None, max_version: Any, device: Any, copy: bool | None) -> Any:
    """The capsule for Array.__dlpack__."""
    context = array.context
    options = {} if max_version is None or np.lib.NumpyVersion(np.__version__) < "2.1.0" else {"max_version": (1, 0)}
    if device is not None and tuple(device) != device_of(context):
        if tuple(device) != (_CPU, 0) or copy is False:
            raise SharingError(f"the array is on DLPack device {device_of(context)}, not on {tuple(device)}")
        return array.numpy().__dlpack__(**options)  # type: ignore[arg-type]
    array = array.copy() if copy else array
    if not context.is_gpu or stream not in (_NO_SYNCHRONISATION, context.stream):
        context.wait()
    capsule = np.asarray(Loan(array, array.address)).__dlpack__(**options)  # type: ignore[arg-type]
    _tensor_in(capsule).device[:] = device_of(context)
    return capsule


class _Borrowed:
    """Another library's memory, which it gets back when this is collected."""

    def __init__(self, source: Any, stream: int | None) -> None:
        self._source, self._stream = source, stream
        self._keeper: Any = np.from_dlpack(self)
        self._tensor.device[:] = self._device
        self.address, self.dtype = self._keeper.ctypes.data, self._keeper.dtype
        self.shape, self.strides = self._keeper.shape, self._keeper.strides
        self.is_read_only = bool(self._tensor.flags & _READ_ONLY)
        self._keeper = self._keeper.base  # The array itself must not be seen: printing it would read the device.

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CPU, 0

    def __dlpack__(self, **options: Any) -> Any:
        version = {"max_version": options["max_version"]} if options.get("max_version") else {}
        capsule = self._source.__dlpack__(stream=self._stream, **version)
        self._tensor = _tensor_in(capsule)
        self._device = self._tensor.device[:]
        self._tensor.device[:] = _CPU, 0
        return capsule


def _device_holding(source: Any) -> int:
    if not hasattr(source, "__dlpack_device__"):
        raise wrong_type(source, "source", "an array that speaks DLPack")
    kind, number = source.__dlpack_device__()
    if kind not in (_CPU, _CUDA, _CUDA_HOST, _CUDA_MANAGED):
        raise SharingError(f"source is on DLPack device type {int(kind)}, but must be on the CPU or an NVIDIA GPU")
    return int(number) if kind in (_CUDA, _CUDA_MANAGED) else _raw.DEVICE["cpu"]


def is_on_gpu(source: Any) -> bool:
    return hasattr(source, "__dlpack_device__") and source.__dlpack_device__()[0] in (_CUDA, _CUDA_MANAGED)


def _context_on(device: int) -> Context:
    if default_context()._device == device:
        return default_context()
    if device not in _other_contexts or _other_contexts[device]._lease is None:
        _other_contexts[device] = Context(device)
    return _other_contexts[device]


def from_dlpack(
    source: Any, *, copy: bool | None = None, context: Context | None = None, device: Context | None = None
) -> Array:
    """An Array that shares another library's memory, ordered after that library's queued work.

    Its context is the default one if that is on the same device, else one kept for that device. Memory that is
    read-only, or on another device than the `context` given, is copied, unless `copy` is False.
    """
    context, holder = chosen_context(context, device), _device_holding(source)
    warn_of_mask(source)
    home = context if context is not None and context._device == holder else _context_on(holder)
    try:
        memory = _Borrowed(source, home.stream if home.is_gpu else None)
    except (BufferError, RuntimeError) as error:
        raise SharingError(f"source cannot be shared: {error}") from error
    key = _raw.array_wrap(home, memory.address, type_code(memory.dtype), memory.shape, memory.strides)
    array = Array(key, home)
    array._owner = Lender(array, memory)
    is_elsewhere = context is not None and context is not home
    if copy is False and (is_elsewhere or memory.is_read_only):
        raise ArgumentError(f"copy is False, but source is {'on another device' if is_elsewhere else 'read-only'}")
    if is_elsewhere:
        return asarray(array, context=context)
    return array.copy() if copy or memory.is_read_only else array
