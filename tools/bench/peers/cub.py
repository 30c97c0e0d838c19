"""CUB as a peer. It is a header library, so nvcc builds cub.cu on first use."""

import ctypes
import functools
import hashlib
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any


def build() -> Path:
    source = Path(__file__).with_suffix(".cu")
    library = Path.home() / ".cache" / "graft" / f"cub-{hashlib.sha256(source.read_bytes()).hexdigest()[:12]}.so"
    if not library.exists():
        library.parent.mkdir(parents=True, exist_ok=True)
        command = ["nvcc", "-O2", "-arch=native", "-shared", "-Xcompiler=-fPIC", "-o", str(library), str(source)]
        subprocess.run(command, check=True)
    return library


def prepare(name: str, count: int, output: Any) -> Callable[[Any], Any]:
    """One of cub.cu's functions, from `count` values to `output` in CuPy's stream. Its first call makes it ready."""
    ready = functools.cache(lambda: _with_scratch(name, count, output))
    return lambda values: ready()(values)


def _with_scratch(name: str, count: int, output: Any) -> Callable[[Any], Any]:
    import cupy

    function = getattr(ctypes.CDLL(str(build())), name)
    function.argtypes = [*[ctypes.c_void_p] * 4, ctypes.c_int, ctypes.c_void_p]
    size = ctypes.c_size_t()

    def call(scratch: int, values: int) -> Any:
        stream = cupy.cuda.get_current_stream().ptr
        if status := function(scratch, ctypes.byref(size), values, output.data.ptr, count, stream):
            raise RuntimeError(f"CUB's {name} failed with CUDA error {status}")
        return output

    call(0, 0)
    scratch = cupy.empty(size.value, "u1")
    return lambda values: call(scratch.data.ptr, values.data.ptr)
