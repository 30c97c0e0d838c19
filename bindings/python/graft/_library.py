"""Finds and loads the library on first use, and turns its statuses into exceptions."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Callable, Mapping
from typing import Any

from ._errors import LoadError, UnsupportedError, error_for

BITS = 8 * ctypes.sizeof(ctypes.c_void_p)

if sys.platform == "win32":
    FILE_NAME, PRESET, _open = "graft.dll", "win-x64" if BITS == 64 else "win-x86", ctypes.WinDLL
else:
    FILE_NAME, PRESET, _open = "libgraft.so", "linux", ctypes.CDLL

_BAD_EXE_FORMAT = 193
_FIRST_ROOM = 2048


def find_library() -> str:
    """The file that GRAFT_LIBRARY names, else the one in the package, else the one built in the checkout."""
    if named := os.environ.get("GRAFT_LIBRARY"):
        return os.path.abspath(named)
    package = os.path.dirname(os.path.abspath(__file__))
    for folder in package, os.path.join(package, "..", "..", "..", "build", PRESET):
        if os.path.isfile(path := os.path.normpath(os.path.join(folder, FILE_NAME))):
            return path
    raise LoadError(f"{FILE_NAME} is not in {package}: install the graft-gpu wheel, or set GRAFT_LIBRARY to its path")


def _load(path: str) -> ctypes.CDLL:
    if not os.path.isfile(path):
        raise LoadError(f"GRAFT_LIBRARY names {path}, which is not a file")
    try:
        loaded = _open(path)
    except OSError as error:
        if getattr(error, "winerror", 0) == _BAD_EXE_FORMAT or "ELF class" in str(error):
            remedy = f"use the {FILE_NAME} built for {PRESET}"
            raise LoadError(f"this Python is {BITS}-bit and {path} is not: {remedy}") from None
        raise LoadError(f"{path} cannot be loaded: {error}") from None
    if not hasattr(loaded, "graft_version"):
        raise LoadError(f"{path} is a library, but not Graft")
    return loaded


class Library:
    """Its attributes are the exports, each looked up when it is first used."""

    def __init__(self, version: str, statuses: Mapping[str, int], signatures: Mapping[str, Any]) -> None:
        self._version = version
        self._statuses = {value: name for name, value in statuses.items()}
        self._signatures = signatures
        self._loaded: ctypes.CDLL | None = None

    def __getattr__(self, export: str) -> Callable[..., int]:
        if export not in self._signatures:
            raise AttributeError(export)
        function = self.unchecked(export)
        function.argtypes = self._signatures[export]  # type: ignore[attr-defined]
        setattr(self, export, function)
        return function

    def unchecked(self, export: str) -> Callable[..., int]:
        """A quicker form of an export, which converts no arguments: a Python int is a C int."""
        if self._loaded is None:
            self._loaded = _load(find_library())
        if not hasattr(self._loaded, export):
            found = [ctypes.c_int32() for _ in range(3)]
            self.graft_version(*map(ctypes.byref, found))
            version = ".".join(str(part.value) for part in found)
            raise UnsupportedError(
                f"{self._loaded._name} is Graft {version}, which lacks {export}: "
                f"this package needs version {self._version} or later"
            )
        return self._loaded[export]

    def check(self, status: int) -> None:
        if status:
            message = ctypes.create_string_buffer(_FIRST_ROOM)
            self.graft_last_error(message, len(message), None)
            raise error_for(self._statuses.get(status, "internal"), message.value.decode(errors="replace"))

    def fill(self, element: Any, call: Callable[..., int]) -> Any:
        """The values from a call that takes a buffer, its capacity and a place for the length."""
        length, capacity = ctypes.c_int32(), _FIRST_ROOM // ctypes.sizeof(element)
        while True:
            buffer = (element * capacity)()
            status = call(buffer, capacity, ctypes.byref(length))
            if length.value < capacity:
                self.check(status)
                return buffer[: length.value]
            capacity, length.value = length.value + 1, 0
