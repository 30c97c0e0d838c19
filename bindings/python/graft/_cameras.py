"""Packed frames and lens maps, which `graft.image` exports."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from . import _raw
from ._arrays import Array, asarray, context_of, routine
from ._geometry import rows_and_columns

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._arrays import Operand
    from ._contexts import Context

__all__ = ["lens_map", "unpack"]


def unpack(raw: Operand | bytes, format: str, shape: Sequence[int], *, out: Array | None = None) -> Array:
    """A frame of (rows, columns) from a camera's bytes, in a format such as "Mono12p", "BayerRG10Packed" or "NV12".

    Mono and Bayer formats give uint16, and the others uint8 BGR. Bytes of shape (N, a frame's) give a batch.
    """
    data = np.frombuffer(raw, np.uint8) if isinstance(raw, (bytes, bytearray, memoryview)) else raw
    rows, columns = rows_and_columns(shape)
    return routine(_raw.unpack, asarray(data), format, rows, columns, out=out)


def lens_map(
    camera: ArrayLike, distortion: ArrayLike | None, shape: Sequence[int], *, context: Context | None = None
) -> tuple[Array, Array]:
    """The row and column maps with which `remap` undoes a lens's distortion, from OpenCV's matrix and coefficients."""
    rows, columns = rows_and_columns(shape)
    maps = routine(_raw.lens_map, context_of(context), camera, () if distortion is None else distortion, rows, columns)
    return maps[0], maps[1]
