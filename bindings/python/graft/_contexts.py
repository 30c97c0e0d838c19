"""Devices, contexts and fences."""

from __future__ import annotations

import math
import threading
import time
import weakref
from typing import Any, NamedTuple

from . import _raw
from ._errors import ArgumentError, RecordingError
from ._handle import Handle
from ._marshal import f64

__all__ = ["Context", "Device", "Fence", "Usage", "default_context", "devices", "set_default_context", "wait"]

_SIGNAL_CHECK_SECONDS = 0.05


class Device(NamedTuple):
    """Facts about a GPU or the CPU. Those that the CPU lacks are 0 there."""

    number: int | None
    """The GPU's number; None for the CPU."""
    name: str
    memory: int
    processors: int
    compute_capability: int
    driver_version: int
    clock_khz: int
    memory_bandwidth: int
    l2_cache: int
    shared_memory: int
    f64_ratio: int
    watchdog: int
    tcc: int


class Usage(NamedTuple):
    """A context's memory in bytes, and its counters."""

    bytes_in_use: int
    bytes_cached: int
    peak_bytes: int
    allocations: int
    compilations: int
    launches: int
    budget: int


def _describe(device: int) -> Device:
    facts = (_raw.device_property(device, name) for name in Device._fields[2:])
    return Device(device if device >= 0 else None, _raw.device_name(device), *facts)


def devices() -> list[Device]:
    """The NVIDIA GPUs, usable or not. With no driver there are none."""
    return [_describe(number) for number in range(_raw.device_count())]


class _Lease:
    """Held by whatever points into a context's memory from outside, so that closing cannot free it too early."""


class Context(Handle):
    """One device, one ordered queue of work and one memory cache. A `with` block closes it at its end.

    `device` is "auto" (the best usable GPU, else the CPU), "gpu", "cpu" or a GPU's number.
    """

    __slots__ = ("_borrowers", "_device", "_lease", "_lenders", "_plans")

    def __init__(self, device: str | int = "auto") -> None:
        super().__init__(_raw.context_create(device))
        self._device = _raw.context_device(self)
        self._lease: _Lease | None = _Lease()
        self._plans: dict[object, Any] = {}
        self._lenders: weakref.WeakSet[Any] = weakref.WeakSet()  # of foreign memory
        self._borrowers: set[Any] = set()  # the pipelines that are being recorded

    @property
    def device(self) -> Device:
        """The device that it runs on."""
        return _describe(self._device)

    @property
    def is_gpu(self) -> bool:
        """Whether it runs on a GPU."""
        return self._device >= 0

    @property
    def fallback_reason(self) -> str:
        """Why "auto" chose the CPU; empty if it did not."""
        return _raw.context_fallback_reason(self)

    @property
    def stream(self) -> int:
        """A GPU context's CUDA stream, which belongs to the device's primary context."""
        return _raw.context_stream(self)

    def usage(self) -> Usage:
        """The present figures."""
        return Usage(*(_raw.context_usage(self, name) for name in Usage._fields))

    def fence(self) -> Fence:
        """Marks the present end of the queue."""
        return Fence(_raw.fence_create(self))

    def wait(self) -> None:
        """Blocks until the work queued so far is done. Ctrl-C ends the wait, but not the work."""
        self.fence().wait()

    def trim(self) -> None:
        """Gives cached memory, plans and scratch space back to the driver or the system."""
        self._plans.clear()
        _raw.context_trim(self)

    def set_budget(self, byte_count: int) -> None:
        """Limits the device memory, cache included. Past it, calls raise OutOfMemoryError."""
        _raw.context_set_budget(self, byte_count)

    def set_launch_time(self, milliseconds: float) -> None:
        """Sets how long one launch may keep the GPU busy. It starts at 50 ms and changes no result."""
        _raw.context_set_launch_time(self, milliseconds)

    def set_threads(self, count: int) -> None:
        """Limits the CPU's threads that later calls use; 0 lifts the limit. It changes no result."""
        _raw.context_set_threads(self, count)

    def cancel(self) -> None:
        """Stops the work queued so far, from any thread. The call, or else the next wait, raises CancelledError."""
        _raw.context_cancel(self)

    def progress(self) -> float:
        """The finished share of the queued work, from 0 to 1. It never waits for another thread's call."""
        return _raw.context_progress(self)

    def report(self) -> str:
        """Text for a support ticket: the version, device, driver, memory, live handles and last errors."""
        return _raw.context_report(self)

    @property
    def submissions(self) -> int:
        """How many calls to the driver the launches so far have taken. A pipeline needs fewer than it launches."""
        return _raw.context_usage(self, "submissions")

    def _refuse_if_recording(self, message: str) -> None:
        if self._borrowers and _raw.context_is_recording(self):
            raise RecordingError(message)

    def close(self) -> None:
        """Frees the context and all that was made from it, once no other library's array shares its memory."""
        global _default
        if _default is self:
            _default = None
        if self._lease is not None:
            weakref.finalize(self._lease, lambda: _raw.library.graft_context_close(self._key)).atexit = False
            self._lease = None

    def __enter__(self) -> Context:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<graft.Context on {_raw.device_name(self._device)}>"


class Fence(Handle):
    """A point in a context's queue, from `Context.fence`."""

    __slots__ = ()

    def poll(self) -> bool:
        """Tells at once whether all the work before the fence is done."""
        return _raw.fence_poll(self)

    def wait(self, timeout: float | None = None) -> bool:
        """Waits for the work before the fence, for at most `timeout` seconds, and tells whether it is done."""
        left = math.inf if timeout is None else f64(timeout, "timeout")
        if not left >= 0:
            raise ArgumentError(f"timeout is {timeout}, but must be 0 or more, or None for no limit")
        deadline = time.monotonic() + left
        # Python handles signals only between calls, so a long wait is many short ones.
        while not _raw.fence_wait(self, 1000 * min(left, _SIGNAL_CHECK_SECONDS)):
            left = deadline - time.monotonic()
            if left <= 0:
                return False
        return True

    def seconds_since(self, start: Fence) -> float:
        """Waits for this fence, and gives the device's time from an earlier one of the same context."""
        self.wait()
        return _raw.fence_elapsed(start, self) / 1000


_default: Context | None = None
_default_lock = threading.Lock()


def default_context() -> Context:
    """The context of arrays that are made without one. The first use opens the "auto" device."""
    global _default
    with _default_lock:
        if _default is None:
            _default = Context()
        return _default


def set_default_context(context: Context | None) -> None:
    """Replaces the default context, for every thread. After None, the next use opens a new one."""
    global _default
    if not isinstance(context, (Context, type(None))):
        raise ArgumentError(f"context is {context!r}, but must be a graft.Context or None")
    _default = context


def wait() -> None:
    """Blocks until the default context's queued work is done."""
    default_context().wait()
