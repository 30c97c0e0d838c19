"""An image array as a PNG file's bytes, which is how Jupyter asks for a picture."""

from __future__ import annotations

import struct
import zlib

import numpy as np

from ._arrays import Array
from ._formulas import eval as evaluate
from ._geometry import resize

_SHORTEST_SIDE, _LONGEST_SIDE = 16, 1024
_COLOUR_TYPES = {1: 0, 3: 2, 4: 6}  # by the number of channels

_LIMITS = "low = amin(where(isfinite(a), f64(a), 1.0 / 0)); high = amax(where(isfinite(a), f64(a), -1.0 / 0))"


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def _as_bytes(image: Array) -> Array:
    if image.dtype == np.uint8:
        return image
    limits = {"low": 0, "high": 1} if image.dtype == bool else evaluate(_LIMITS, a=image)
    low, high = float(limits["low"]), float(limits["high"])
    scaled: Array = evaluate(
        "u8((f64(a) - low) * gain)", a=image, low=low, gain=255 / (high - low) if high > low else 1
    )
    return scaled


def as_png(array: Array) -> bytes | None:
    image = array[..., None] if array.ndim == 2 else array
    if image.ndim != 3 or image.shape[2] not in _COLOUR_TYPES or image.dtype.kind == "c":
        return None
    if min(image.shape[:2]) < _SHORTEST_SIDE:
        return None
    image = _as_bytes(image)
    if (factor := max(image.shape) / _LONGEST_SIDE) > 1:
        rows, columns = (max(round(side / factor), 1) for side in image.shape[:2])
        image = resize(image, (rows, columns), "area")
    height, width, channels = image.shape
    lines = np.zeros((height, 1 + width * channels), np.uint8)  # Each starts with the number of its filter.
    lines[:, 1:] = image.numpy().reshape(height, -1)
    header = struct.pack(">IIBBBBB", width, height, 8, _COLOUR_TYPES[channels], 0, 0, 0)
    chunks = (b"IHDR", header), (b"IDAT", zlib.compress(lines.tobytes())), (b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + b"".join(_chunk(*chunk) for chunk in chunks)
