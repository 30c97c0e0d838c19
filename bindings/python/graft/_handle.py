"""Ownership of a C handle."""

from __future__ import annotations

from typing import Any, NoReturn

from ._errors import DTypeError
from ._marshal import Keyed
from ._raw import library


class Handle(Keyed):
    """Releases its handle when it is collected."""

    __slots__ = ("__weakref__",)

    def __init__(self, key: int) -> None:
        self._key = key

    def release(self) -> None:
        """Frees this object now. What other objects or queued work still need stays alive."""
        self.__del__()

    # The default keeps the library at hand while the interpreter clears its modules.
    def __del__(self, library: Any = library) -> None:
        # In time the library gives a released key to another object, so this one takes 1, which is never a handle.
        # A constructor that failed leaves no key.
        if hasattr(self, "_key"):
            key, self._key = self._key, 1
            if key != 1:
                library.graft_release(key)

    def __reduce__(self) -> NoReturn:
        raise DTypeError(f"a graft.{type(self).__name__} cannot be pickled: save an array's numpy() instead")
