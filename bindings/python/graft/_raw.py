# Generated from api/*.toml by `python -m api.generator`. Do not edit.
"""The C functions, without their graft_ prefix. They take handles as objects and give them as keys."""

from __future__ import annotations

import ctypes as _c
from collections.abc import Iterable

from . import _marshal as _m
from ._library import Library

VERSION = (1, 0, 0)

STATUS = {'ok': 0, 'argument': 1, 'handle': 2, 'type': 3, 'shape': 4, 'buffer': 5, 'formula': 6, 'limit': 7, 'out_of_memory': 8, 'unsupported': 9, 'no_driver': 10, 'driver_too_old': 11, 'no_gpu': 12, 'gpu_too_old': 13, 'device_lost': 14, 'driver': 15, 'kernel': 16, 'not_loaded': 17, 'helper_missing': 18, 'helper_mismatch': 19, 'internal': 20}
DEVICE = {'auto': -1, 'gpu': -2, 'cpu': -3}
PROPERTY = {'memory': 0, 'processors': 1, 'compute_capability': 2, 'driver_version': 3, 'clock_khz': 4, 'memory_bandwidth': 5, 'l2_cache': 6, 'shared_memory': 7, 'f64_ratio': 8, 'watchdog': 9, 'tcc': 10}
USAGE = {'bytes_in_use': 0, 'bytes_cached': 1, 'peak_bytes': 2, 'allocations': 3, 'compilations': 4, 'launches': 5, 'budget': 6}
TYPE = {'bool': 1, 'u8': 2, 'i8': 3, 'u16': 4, 'i16': 5, 'u32': 6, 'i32': 7, 'u64': 8, 'i64': 9, 'f32': 10, 'f64': 11, 'c64': 12, 'c128': 13}
BORDER = {'mirror': 0, 'reflect': 1, 'nearest': 2, 'wrap': 3, 'constant': 4}

library = Library(VERSION, STATUS, {
    "graft_version": [_c.c_void_p, _c.c_void_p, _c.c_void_p],
    "graft_last_error": [_c.c_void_p, _c.c_int32, _c.c_void_p],
    "graft_release": [_c.c_void_p],
    "graft_shutdown": [],
    "graft_device_count": [_c.c_void_p],
    "graft_device_name": [_c.c_int32, _c.c_void_p, _c.c_int32, _c.c_void_p],
    "graft_device_property": [_c.c_int32, _c.c_int32, _c.c_void_p],
    "graft_context_create": [_c.c_int32, _c.c_void_p],
    "graft_context_close": [_c.c_void_p],
    "graft_context_device": [_c.c_void_p, _c.c_void_p],
    "graft_context_fallback_reason": [_c.c_void_p, _c.c_void_p, _c.c_int32, _c.c_void_p],
    "graft_context_wait": [_c.c_void_p],
    "graft_context_usage": [_c.c_void_p, _c.c_int32, _c.c_void_p],
    "graft_context_trim": [_c.c_void_p],
    "graft_context_set_budget": [_c.c_void_p, _c.c_int64],
    "graft_context_set_launch_time": [_c.c_void_p, _c.c_double],
    "graft_context_stream": [_c.c_void_p, _c.c_void_p],
    "graft_array_create": [_c.c_void_p, _c.c_int32, _c.c_void_p, _c.c_int32, _c.c_void_p],
    "graft_array_type": [_c.c_void_p, _c.c_void_p],
    "graft_array_shape": [_c.c_void_p, _c.c_void_p, _c.c_int32, _c.c_void_p],
    "graft_array_strides": [_c.c_void_p, _c.c_void_p, _c.c_int32, _c.c_void_p],
    "graft_array_slice": [_c.c_void_p, _c.c_int32, _c.c_int64, _c.c_int64, _c.c_int64, _c.c_void_p],
    "graft_array_select": [_c.c_void_p, _c.c_int32, _c.c_int64, _c.c_void_p],
    "graft_array_permute": [_c.c_void_p, _c.c_void_p, _c.c_int32, _c.c_void_p],
    "graft_array_reshape": [_c.c_void_p, _c.c_void_p, _c.c_int32, _c.c_void_p],
    "graft_array_reinterpret": [_c.c_void_p, _c.c_int32, _c.c_void_p],
    "graft_array_fill": [_c.c_void_p, _c.c_double],
    "graft_convert": [_c.c_void_p, _c.c_int32, _c.c_void_p, _c.c_void_p],
    "graft_array_address": [_c.c_void_p, _c.c_void_p],
    "graft_array_wrap": [_c.c_void_p, _c.c_void_p, _c.c_int32, _c.c_void_p, _c.c_int32, _c.c_void_p, _c.c_int32, _c.c_void_p],
    "graft_array_upload": [_c.c_void_p, _c.c_void_p, _c.c_int64, _c.c_void_p, _c.c_int32],
    "graft_array_download": [_c.c_void_p, _c.c_void_p, _c.c_int64, _c.c_void_p, _c.c_int32],
    "graft_copy": [_c.c_void_p, _c.c_void_p],
    "graft_array_create_host": [_c.c_void_p, _c.c_int32, _c.c_void_p, _c.c_int32, _c.c_void_p],
    "graft_array_wrap_host": [_c.c_void_p, _c.c_void_p, _c.c_int32, _c.c_void_p, _c.c_int32, _c.c_void_p],
    "graft_array_map": [_c.c_void_p, _c.c_void_p],
    "graft_fence_create": [_c.c_void_p, _c.c_void_p],
    "graft_fence_poll": [_c.c_void_p, _c.c_void_p],
    "graft_fence_wait": [_c.c_void_p, _c.c_double, _c.c_void_p],
    "graft_fence_elapsed": [_c.c_void_p, _c.c_void_p, _c.c_void_p],
    "graft_formula_create": [_c.c_void_p, _c.c_void_p, _c.c_void_p],
    "graft_formula_inputs": [_c.c_void_p, _c.c_void_p, _c.c_int32, _c.c_void_p],
    "graft_formula_outputs": [_c.c_void_p, _c.c_void_p, _c.c_int32, _c.c_void_p],
    "graft_formula_set_array": [_c.c_void_p, _c.c_void_p, _c.c_void_p],
    "graft_formula_set_integer": [_c.c_void_p, _c.c_void_p, _c.c_int64],
    "graft_formula_set_number": [_c.c_void_p, _c.c_void_p, _c.c_double],
    "graft_formula_set_complex": [_c.c_void_p, _c.c_void_p, _c.c_double, _c.c_double],
    "graft_formula_prepare": [_c.c_void_p],
    "graft_formula_run": [_c.c_void_p],
    "graft_formula_get_array": [_c.c_void_p, _c.c_void_p, _c.c_void_p],
    "graft_formula_apply": [_c.c_void_p, _c.c_void_p, _c.c_int32, _c.c_void_p, _c.c_void_p],
    "graft_module_load": [_c.c_void_p, _c.c_void_p, _c.c_int64, _c.c_void_p],
    "graft_kernel_create": [_c.c_void_p, _c.c_void_p, _c.c_void_p],
    "graft_kernel_set_array": [_c.c_void_p, _c.c_int32, _c.c_void_p],
    "graft_kernel_set_integer": [_c.c_void_p, _c.c_int32, _c.c_int32, _c.c_int64],
    "graft_kernel_set_number": [_c.c_void_p, _c.c_int32, _c.c_int32, _c.c_double],
    "graft_kernel_set_bytes": [_c.c_void_p, _c.c_int32, _c.c_void_p, _c.c_int64],
    "graft_kernel_launch": [_c.c_void_p, _c.c_void_p, _c.c_int32, _c.c_void_p, _c.c_int32, _c.c_int64],
})


def version() -> tuple[int, int, int]:
    """Gives the library's version. Needs no driver."""
    major = _c.c_int32()
    minor = _c.c_int32()
    patch = _c.c_int32()
    library.check(library.graft_version(_c.byref(major), _c.byref(minor), _c.byref(patch)))
    return major.value, minor.value, patch.value


def last_error() -> str:
    """Gives this thread's last failure: the function, the argument, what was wrong and what would be right. Successful
    calls leave it alone, and so does this one. 2048 bytes hold any message."""
    buffer = library.fill(_c.c_char, lambda *_room: library.graft_last_error(*_room))
    return bytes(buffer).decode(errors="replace")


def release(handle: _m.Keyed | None) -> None:
    """Frees a handle of any kind, on any thread and in any order. What other handles or queued work still need stays
    alive."""
    library.check(library.graft_release(_m.optional_key(handle, "handle")))


def shutdown() -> None:
    """Frees every handle in the process, for its owner to call after an aborted macro. The library can be used again
    afterwards; the old handles stay invalid."""
    library.check(library.graft_shutdown())


def device_count() -> int:
    """Counts the NVIDIA GPUs, usable or not. With no driver it succeeds and gives 0."""
    count = _c.c_int32()
    library.check(library.graft_device_count(_c.byref(count)))
    return count.value


def device_name(device: str | int) -> str:
    """Gives a device's name."""
    buffer = library.fill(_c.c_char, lambda *_room: library.graft_device_name(_m.choice(device, "device", DEVICE), *_room))
    return bytes(buffer).decode(errors="replace")


def device_property(device: str | int, property: str | int) -> int:
    """Gives one fact about a device."""
    value = _c.c_int64()
    library.check(library.graft_device_property(_m.choice(device, "device", DEVICE), _m.choice(property, "property", PROPERTY), _c.byref(value)))
    return value.value


def context_create(device: str | int) -> int:
    """Opens a device. If a GPU was demanded and cannot be used, the error names the cause and the remedy."""
    created = _c.c_void_p()
    library.check(library.graft_context_create(_m.choice(device, "device", DEVICE), _c.byref(created)))
    return created.value or 0


def context_close(context: _m.Keyed) -> None:
    """Frees a context's handle and every handle that was made from it."""
    library.check(library.graft_context_close(_m.key(context, "context")))


def context_device(context: _m.Keyed) -> int:
    """Tells which device a context runs on."""
    device = _c.c_int32()
    library.check(library.graft_context_device(_m.key(context, "context"), _c.byref(device)))
    return device.value


def context_fallback_reason(context: _m.Keyed) -> str:
    """Tells why GRAFT_DEVICE_AUTO chose the CPU."""
    buffer = library.fill(_c.c_char, lambda *_room: library.graft_context_fallback_reason(_m.key(context, "context"), *_room))
    return bytes(buffer).decode(errors="replace")


def context_wait(context: _m.Keyed) -> None:
    """Blocks until the work queued so far is done. Other threads can go on using the context."""
    library.check(library.graft_context_wait(_m.key(context, "context")))


def context_usage(context: _m.Keyed, usage: str | int) -> int:
    """Gives one of a context's figures."""
    value = _c.c_int64()
    library.check(library.graft_context_usage(_m.key(context, "context"), _m.choice(usage, "usage", USAGE), _c.byref(value)))
    return value.value


def context_trim(context: _m.Keyed) -> None:
    """Gives cached memory, plans and scratch space back to the driver or the system."""
    library.check(library.graft_context_trim(_m.key(context, "context")))


def context_set_budget(context: _m.Keyed, bytes: int) -> None:
    """Limits a context's device memory, cache included. Past it, calls fail with GRAFT_ERROR_OUT_OF_MEMORY instead of
    letting the driver spill to slow system memory. It starts at 90% of the device's memory."""
    library.check(library.graft_context_set_budget(_m.key(context, "context"), _m.i64(bytes, "bytes")))


def context_set_launch_time(context: _m.Keyed, milliseconds: float) -> None:
    """Sets how long one launch may keep the GPU busy, by estimate. Longer work is cut up, so that the screen stays
    alive and Windows does not reset the GPU. It starts at 50 ms and changes no result."""
    library.check(library.graft_context_set_launch_time(_m.key(context, "context"), _m.f64(milliseconds, "milliseconds")))


def context_stream(context: _m.Keyed) -> int:
    """Gives a GPU context's CUDA stream, which belongs to the device's primary context."""
    stream = _c.c_void_p()
    library.check(library.graft_context_stream(_m.key(context, "context"), _c.byref(stream)))
    return stream.value or 0


def array_create(context: _m.Keyed, type: int, shape: Iterable[int]) -> int:
    """Makes a packed row-major array. Its elements are undefined until they are written."""
    created = _c.c_void_p()
    library.check(library.graft_array_create(_m.key(context, "context"), _m.choice(type, "type", TYPE), *_m.i64_list(shape, "shape"), _c.byref(created)))
    return created.value or 0


def array_type(array: _m.Keyed) -> int:
    """Gives an array's element type."""
    type = _c.c_int32()
    library.check(library.graft_array_type(_m.key(array, "array"), _c.byref(type)))
    return type.value


def array_shape(array: _m.Keyed) -> tuple[int, ...]:
    """Gives an array's sizes and rank."""
    shape = library.fill(_c.c_int64, lambda *_room: library.graft_array_shape(_m.key(array, "array"), *_room))
    return tuple(shape)


def array_strides(array: _m.Keyed) -> tuple[int, ...]:
    """Gives the distance in bytes between neighbours along each axis."""
    strides = library.fill(_c.c_int64, lambda *_room: library.graft_array_strides(_m.key(array, "array"), *_room))
    return tuple(strides)


def array_slice(array: _m.Keyed, axis: int, start: int, count: int, step: int) -> int:
    """Makes a view of evenly spaced positions along one axis. Nothing is copied."""
    created = _c.c_void_p()
    library.check(library.graft_array_slice(_m.key(array, "array"), _m.i32(axis, "axis"), _m.i64(start, "start"), _m.i64(count, "count"), _m.i64(step, "step"), _c.byref(created)))
    return created.value or 0


def array_select(array: _m.Keyed, axis: int, index: int) -> int:
    """Makes a view of one position along an axis, without that axis: a row, a column or a channel."""
    created = _c.c_void_p()
    library.check(library.graft_array_select(_m.key(array, "array"), _m.i32(axis, "axis"), _m.i64(index, "index"), _c.byref(created)))
    return created.value or 0


def array_permute(array: _m.Keyed, axes: Iterable[int]) -> int:
    """Makes a view with the axes in another order; 1, 0 transposes a matrix."""
    created = _c.c_void_p()
    library.check(library.graft_array_permute(_m.key(array, "array"), *_m.i32_list(axes, "axes"), _c.byref(created)))
    return created.value or 0


def array_reshape(array: _m.Keyed, shape: Iterable[int]) -> int:
    """Makes a view of the same elements, in row-major order, with another shape. It fails if the strides would need a
    copy."""
    created = _c.c_void_p()
    library.check(library.graft_array_reshape(_m.key(array, "array"), *_m.i64_list(shape, "shape"), _c.byref(created)))
    return created.value or 0


def array_reinterpret(array: _m.Keyed, type: int) -> int:
    """Makes a view of the same bytes as another type. If the element size differs, the last axis must be packed, and
    its size changes to match."""
    created = _c.c_void_p()
    library.check(library.graft_array_reinterpret(_m.key(array, "array"), _m.choice(type, "type", TYPE), _c.byref(created)))
    return created.value or 0


def array_fill(array: _m.Keyed, value: float) -> None:
    """Sets every element to one value, converted to the array's type."""
    library.check(library.graft_array_fill(_m.key(array, "array"), _m.f64(value, "value")))


def convert(input: _m.Keyed, type: int, out: _m.Keyed | None) -> int:
    """Copies an array as another type, or as its own. Integers round to nearest even and saturate; NaN gives 0."""
    created = _c.c_void_p()
    library.check(library.graft_convert(_m.key(input, "input"), _m.choice(type, "type", TYPE), _m.optional_key(out, "out"), _c.byref(created) if out is None else None))
    return created.value or 0


def array_address(array: _m.Keyed) -> int:
    """Gives the device address of an array's first element. Use it in the order of the context's stream."""
    address = _c.c_void_p()
    library.check(library.graft_array_address(_m.key(array, "array"), _c.byref(address)))
    return address.value or 0


def array_wrap(context: _m.Keyed, address: int, type: int, shape: Iterable[int], strides: Iterable[int]) -> int:
    """Makes an array of device memory that the caller owns, with no copy. The memory must outlive the array and its
    views; releasing the last of them waits for the context's queue."""
    created = _c.c_void_p()
    library.check(library.graft_array_wrap(_m.key(context, "context"), _m.pointer(address, "address"), _m.choice(type, "type", TYPE), *_m.i64_list(shape, "shape"), *_m.i64_list(strides, "strides"), _c.byref(created)))
    return created.value or 0


def array_upload(array: _m.Keyed, data: _m.Bytes, strides: Iterable[int]) -> None:
    """Copies host data of the array's type and shape into it. Index i on an axis of size n and stride s lies i*s bytes
    on, or (n-1-i)*|s| if s is negative, so a bottom-up bitmap needs no copy. On return the data may be reused."""
    library.check(library.graft_array_upload(_m.key(array, "array"), *_m.span(data, "data"), *_m.i64_list(strides, "strides")))


def array_download(array: _m.Keyed, data: _m.Bytes, strides: Iterable[int]) -> None:
    """Waits for the queue, and copies an array into host memory laid out as for graft_array_upload. Gaps between the
    elements are never written."""
    library.check(library.graft_array_download(_m.key(array, "array"), *_m.span(data, "data"), *_m.i64_list(strides, "strides")))


def copy(source: _m.Keyed, destination: _m.Keyed) -> None:
    """Queues a copy, broadcasting the source and converting it to the destination's type. The two may be in different
    contexts, and the copy is then ordered in both queues. To or from a host array it runs in the background."""
    library.check(library.graft_copy(_m.key(source, "source"), _m.key(destination, "destination")))


def array_create_host(context: _m.Keyed, type: int, shape: Iterable[int]) -> int:
    """Makes a host array: memory that the program reads and writes in place, pinned where the driver allows. It serves
    graft_copy, views and transfers; to compute on it, copy it to an ordinary array."""
    created = _c.c_void_p()
    library.check(library.graft_array_create_host(_m.key(context, "context"), _m.choice(type, "type", TYPE), *_m.i64_list(shape, "shape"), _c.byref(created)))
    return created.value or 0


def array_wrap_host(context: _m.Keyed, address: int, type: int, shape: Iterable[int]) -> int:
    """Makes a host array of the caller's own packed memory, such as a camera's buffer, and pins it if the driver
    allows. The memory must outlive the array and its views; releasing the last of them waits for the queue."""
    created = _c.c_void_p()
    library.check(library.graft_array_wrap_host(_m.key(context, "context"), _m.pointer(address, "address"), _m.choice(type, "type", TYPE), *_m.i64_list(shape, "shape"), _c.byref(created)))
    return created.value or 0


def array_map(array: _m.Keyed) -> int:
    """Gives the address of a host array's first element. It does not wait: leave the memory alone from a graft_copy
    until a later fence has passed."""
    address = _c.c_void_p()
    library.check(library.graft_array_map(_m.key(array, "array"), _c.byref(address)))
    return address.value or 0


def fence_create(context: _m.Keyed) -> int:
    """Marks the present end of a context's queue, and sends the work before it to the device."""
    created = _c.c_void_p()
    library.check(library.graft_fence_create(_m.key(context, "context"), _c.byref(created)))
    return created.value or 0


def fence_poll(fence: _m.Keyed) -> bool:
    """Tells at once whether all the work before a fence is done."""
    passed = _c.c_int32()
    library.check(library.graft_fence_poll(_m.key(fence, "fence"), _c.byref(passed)))
    return passed.value != 0


def fence_wait(fence: _m.Keyed, milliseconds: float) -> bool:
    """Waits until all the work before a fence is done, or the time is up. Running out of time is not a failure."""
    passed = _c.c_int32()
    library.check(library.graft_fence_wait(_m.key(fence, "fence"), _m.f64(milliseconds, "milliseconds"), _c.byref(passed)))
    return passed.value != 0


def fence_elapsed(start: _m.Keyed, end: _m.Keyed) -> float:
    """Waits for two fences of one context, and gives the device's time between them."""
    milliseconds = _c.c_double()
    library.check(library.graft_fence_elapsed(_m.key(start, "start"), _m.key(end, "end"), _c.byref(milliseconds)))
    return milliseconds.value


def formula_create(context: _m.Keyed, text: str) -> int:
    """Parses a formula. An error gives the line, the column and the cause."""
    created = _c.c_void_p()
    library.check(library.graft_formula_create(_m.key(context, "context"), _m.string(text, "text"), _c.byref(created)))
    return created.value or 0


def formula_inputs(formula: _m.Keyed) -> str:
    """Lists the names that a formula reads and that must be bound, in order of first appearance."""
    buffer = library.fill(_c.c_char, lambda *_room: library.graft_formula_inputs(_m.key(formula, "formula"), *_room))
    return bytes(buffer).decode(errors="replace")


def formula_outputs(formula: _m.Keyed) -> str:
    """Lists the names that a formula writes, in order of first appearance."""
    buffer = library.fill(_c.c_char, lambda *_room: library.graft_formula_outputs(_m.key(formula, "formula"), *_room))
    return bytes(buffer).decode(errors="replace")


def formula_set_array(formula: _m.Keyed, name: str, array: _m.Keyed | None) -> None:
    """Binds an array to an input or an output, and keeps it alive. An unbound output gets fresh storage at each run."""
    library.check(library.graft_formula_set_array(_m.key(formula, "formula"), _m.string(name, "name"), _m.optional_key(array, "array")))


def formula_set_integer(formula: _m.Keyed, name: str, value: int) -> None:
    """Binds an integer to an input."""
    library.check(library.graft_formula_set_integer(_m.key(formula, "formula"), _m.string(name, "name"), _m.i64(value, "value")))


def formula_set_number(formula: _m.Keyed, name: str, value: float) -> None:
    """Binds a real number to an input."""
    library.check(library.graft_formula_set_number(_m.key(formula, "formula"), _m.string(name, "name"), _m.f64(value, "value")))


def formula_set_complex(formula: _m.Keyed, name: str, real: float, imaginary: float) -> None:
    """Binds a complex number to an input."""
    library.check(library.graft_formula_set_complex(_m.key(formula, "formula"), _m.string(name, "name"), _m.f64(real, "real"), _m.f64(imaginary, "imaginary")))


def formula_prepare(formula: _m.Keyed) -> None:
    """Checks the bindings and compiles for them without running, so that the first run is as quick as the rest."""
    library.check(library.graft_formula_prepare(_m.key(formula, "formula")))


def formula_run(formula: _m.Keyed) -> None:
    """Queues one run with the present bindings."""
    library.check(library.graft_formula_run(_m.key(formula, "formula")))


def formula_get_array(formula: _m.Keyed, name: str) -> int:
    """Gives a new handle, not a copy, of the array bound to a name or made for it by the last run."""
    created = _c.c_void_p()
    library.check(library.graft_formula_get_array(_m.key(formula, "formula"), _m.string(name, "name"), _c.byref(created)))
    return created.value or 0


def formula_apply(formula: _m.Keyed, inputs: Iterable[_m.Keyed], out: _m.Keyed | None) -> int:
    """Runs a formula of one output like a routine, in one call. The formula keeps neither the arrays nor the result."""
    created = _c.c_void_p()
    library.check(library.graft_formula_apply(_m.key(formula, "formula"), *_m.key_list(inputs, "inputs"), _m.optional_key(out, "out"), _c.byref(created) if out is None else None))
    return created.value or 0


def module_load(context: _m.Keyed, image: _m.Bytes) -> int:
    """Loads PTX, a cubin or a fatbin from memory. For a bad image, the error holds the driver's log."""
    created = _c.c_void_p()
    library.check(library.graft_module_load(_m.key(context, "context"), *_m.span(image, "image"), _c.byref(created)))
    return created.value or 0


def kernel_create(module: _m.Keyed, name: str) -> int:
    """Looks up a kernel."""
    created = _c.c_void_p()
    library.check(library.graft_kernel_create(_m.key(module, "module"), _m.string(name, "name"), _c.byref(created)))
    return created.value or 0


def kernel_set_array(kernel: _m.Keyed, index: int, array: _m.Keyed | None) -> None:
    """Passes an array as a pointer argument, and keeps it alive."""
    library.check(library.graft_kernel_set_array(_m.key(kernel, "kernel"), _m.i32(index, "index"), _m.optional_key(array, "array")))


def kernel_set_integer(kernel: _m.Keyed, index: int, type: int, value: int) -> None:
    """Passes an integer argument."""
    library.check(library.graft_kernel_set_integer(_m.key(kernel, "kernel"), _m.i32(index, "index"), _m.choice(type, "type", TYPE), _m.i64(value, "value")))


def kernel_set_number(kernel: _m.Keyed, index: int, type: int, value: float) -> None:
    """Passes a floating-point argument."""
    library.check(library.graft_kernel_set_number(_m.key(kernel, "kernel"), _m.i32(index, "index"), _m.choice(type, "type", TYPE), _m.f64(value, "value")))


def kernel_set_bytes(kernel: _m.Keyed, index: int, value: _m.Bytes) -> None:
    """Passes any other argument, such as a struct, by its bytes."""
    library.check(library.graft_kernel_set_bytes(_m.key(kernel, "kernel"), _m.i32(index, "index"), *_m.span(value, "value")))


def kernel_launch(kernel: _m.Keyed, grid: Iterable[int], block: Iterable[int], shared_bytes: int) -> None:
    """Queues the kernel in its context's order. Graft cannot check what it does: a kernel that faults ends CUDA for the
    whole process, unless the isolated or 32-bit DLL is used."""
    library.check(library.graft_kernel_launch(_m.key(kernel, "kernel"), *_m.i64_list(grid, "grid"), *_m.i64_list(block, "block"), _m.i64(shared_bytes, "shared_bytes")))
