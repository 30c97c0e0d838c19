"""The exceptions. Each is also the built-in one that NumPy would raise."""

from __future__ import annotations

__all__ = [
    "ArgumentError", "CancelledError", "DTypeError", "DeviceError", "DeviceLostError", "Error", "FormulaError",
    "HandleError", "KernelError", "LimitError", "LoadError", "OutOfMemoryError", "RangeError", "RecordingError",
    "ShapeError", "SharingError", "SubscriptError", "UnsupportedError",
]  # fmt: skip


class Error(Exception):
    """Any failure in Graft. `status` is the C status's name without GRAFT_ERROR_, in lower case."""

    __module__ = "graft"
    status = "internal"

    def __init_subclass__(cls) -> None:
        if cls.__module__ == __name__:
            cls.__module__ = "graft"  # Tracebacks then show the name to catch.


class ArgumentError(Error, ValueError):
    """An argument is out of range, or contradicts another."""

    status = "argument"


class RangeError(ArgumentError, OverflowError):
    """An integer does not fit its type."""


class HandleError(Error, ValueError):
    """An object was released, or belongs to another context."""

    status = "handle"


class DTypeError(Error, TypeError):
    """An element type, or an argument's type, does not suit the operation."""

    status = "type"


class ShapeError(Error, ValueError):
    """Shapes, axes, strides or a buffer's length do not fit."""

    status = "shape"


class SubscriptError(ShapeError, IndexError):
    """An index or an axis lies outside the array."""


class FormulaError(Error, ValueError):
    """A formula's text or bindings are wrong."""

    status = "formula"


class LimitError(Error, ValueError):
    """The input is past a stated limit."""

    status = "limit"


class OutOfMemoryError(Error, MemoryError):
    """Device or host memory, or the context's budget, ran out."""

    status = "out_of_memory"


class UnsupportedError(Error):
    """This device, build or version cannot do that."""

    status = "unsupported"


class DeviceError(Error):
    """The GPU or its driver cannot be used. `status` and the message say why."""

    status = "driver"


class DeviceLostError(DeviceError):
    """The GPU faulted or was reset. Only releasing still works."""

    status = "device_lost"


class KernelError(Error):
    """Your own CUDA image, kernel or launch is wrong."""

    status = "kernel"


class RecordingError(Error, RuntimeError):
    """The call cannot be recorded, or no recording or profile is under way."""

    status = "recording"


class CancelledError(Error):
    """`Context.cancel` stopped the work, so what it was to write is undefined."""

    status = "cancelled"


class SharingError(Error, BufferError):
    """Memory cannot be shared through DLPack."""

    status = "sharing"


class LoadError(Error, OSError):
    """The library, or its helper program, cannot be found or used."""

    status = "not_loaded"


_CLASSES: dict[str, type[Error]] = {
    **{kind.status: kind for kind in Error.__subclasses__()},
    **dict.fromkeys(("no_driver", "driver_too_old", "no_gpu", "gpu_too_old"), DeviceError),
    **dict.fromkeys(("helper_missing", "helper_mismatch"), LoadError),
    "buffer": ShapeError,
    "device_lost": DeviceLostError,
}


def error_for(status: str, message: str) -> Error:
    error = _CLASSES.get(status, Error)(message)
    error.status = status
    return error
