"""The user's own compiled CUDA code. Graft cannot check it: a kernel that faults ends CUDA for the process."""

from __future__ import annotations

import ctypes
import os

import numpy as np

from . import _raw
from ._arrays import Array
from ._contexts import Context, default_context
from ._errors import KernelError
from ._handle import Handle
from ._marshal import string, wrong_type
from ._types import Shape, as_shape

__all__ = ["Kernel", "Module"]

_C_VALUES = (bytes, ctypes.Structure, ctypes.Array, ctypes._SimpleCData)


class Module(Handle):
    """PTX, a cubin or a fatbin, loaded on a GPU context. `image` is its bytes, PTX as a str, or a pathlib.Path."""

    __slots__ = ()

    def __init__(self, image: bytes | str | os.PathLike[str], *, context: Context | None = None) -> None:
        if isinstance(image, os.PathLike):
            try:
                with open(image, "rb") as file:
                    image = file.read()
            except OSError as error:
                raise KernelError(f"image cannot be read: {error}") from error
        elif isinstance(image, str):
            image = string(image, "image")
        super().__init__(_raw.module_load(context or default_context(), image))

    def kernel(self, name: str) -> Kernel:
        """Looks up an extern "C" __global__ function."""
        return Kernel(self, name)


class Kernel:
    """One kernel of a Module. Calling it queues a launch in the order of the module's context."""

    def __init__(self, module: Module, name: str) -> None:
        Handle(_raw.kernel_create(module, name))  # A wrong name fails here, not at the first launch.
        self._module, self.name = module, name

    def __call__(self, grid: Shape, block: Shape, *arguments: object, shared_bytes: int = 0) -> None:
        """Each argument is a packed Array, None for a null pointer, a NumPy or ctypes value, or a struct's bytes."""
        # A handle for each launch, so that no argument is kept alive or left over for the next.
        launch = Handle(_raw.kernel_create(self._module, self.name))
        for index, value in enumerate(arguments):
            if value is None or isinstance(value, Array):
                _raw.kernel_set_array(launch, index, value)
            elif isinstance(value, np.generic):
                _raw.kernel_set_bytes(launch, index, value.tobytes())
            elif isinstance(value, _C_VALUES):
                _raw.kernel_set_bytes(launch, index, bytes(value))
            else:
                raise wrong_type(value, f"argument {index}", "a graft.Array or a sized value, such as np.int32(5)")
        _raw.kernel_launch(launch, as_shape(grid, "grid"), as_shape(block, "block"), shared_bytes)
