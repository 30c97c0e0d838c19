"""NVIDIA's NPP, called on CuPy arrays through ctypes. Its headers give each function's arguments."""

import ctypes
import functools
import os
from pathlib import Path
from typing import Any

import cupy

BORDER_REPLICATE = 2
_IMAGE_LIBRARIES = ("nppif", "nppim", "nppig", "nppist", "nppicc", "nppitc", "nppidei")


class Size(ctypes.Structure):
    _fields_ = (("width", ctypes.c_int), ("height", ctypes.c_int))


class Point(ctypes.Structure):
    _fields_ = (("x", ctypes.c_int), ("y", ctypes.c_int))


class Rect(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_int) for name in ("x", "y", "width", "height"))


class _StreamContext(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_void_p),
        ("device", ctypes.c_int),
        ("multiprocessors", ctypes.c_int),
        ("threads_per_multiprocessor", ctypes.c_int),
        ("threads_per_block", ctypes.c_int),
        ("shared_per_block", ctypes.c_size_t),
        ("major", ctypes.c_int),
        ("minor", ctypes.c_int),
        ("stream_flags", ctypes.c_uint),
        ("reserved", ctypes.c_int),
    )


@functools.cache
def _stream_context(stream: int) -> _StreamContext:
    device = cupy.cuda.Device()
    attributes = ("MultiProcessorCount", "MaxThreadsPerMultiProcessor", "MaxThreadsPerBlock", "MaxSharedMemoryPerBlock")
    flags = cupy.cuda.runtime.streamNonBlocking if stream else 0
    major, minor = divmod(int(device.compute_capability), 10)
    return _StreamContext(stream, device.id, *(device.attributes[name] for name in attributes), major, minor, flags)


@functools.cache
def _function(name: str) -> Any:
    folder = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "lib64"
    for library in _IMAGE_LIBRARIES:
        if function := getattr(ctypes.CDLL(str(folder / f"lib{library}.so")), name, None):
            return function
    raise LookupError(f"NPP has no {name}")


def size_of(image: cupy.ndarray) -> Size:
    return Size(image.shape[1], image.shape[0])


def call(name: str, *arguments: object, context: bool = True) -> None:
    """Calls name_Ctx on CuPy's current stream, or with context=False plain name. An array passes its address."""
    values = [ctypes.c_void_p(value.data.ptr) if isinstance(value, cupy.ndarray) else value for value in arguments]
    if context:
        name += "_Ctx"
        values.append(_stream_context(cupy.cuda.get_current_stream().ptr))
    status = _function(name)(*values)
    if status < 0:
        raise RuntimeError(f"{name} failed with NPP status {status}")
