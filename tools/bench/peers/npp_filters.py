"""NPP's filters for one grey image. Each function prepares one for images like `like`, with the nearest border."""

import ctypes
from collections.abc import Callable

import cupy

from . import npp

Filter = Callable[[cupy.ndarray, cupy.ndarray], None]


def _format(like: cupy.ndarray) -> str:
    return f"{8 * like.itemsize}{like.dtype.kind}_C1R"


def _bordered(name: str, like: cupy.ndarray, *settings: object) -> Filter:
    size, pitch = npp.size_of(like), like.strides[0]
    return lambda source, out: npp.call(
        f"{name}_{_format(like)}", source, pitch, size, npp.Point(), out, pitch, size, *settings, npp.BORDER_REPLICATE
    )


def _centred(side: int) -> tuple[npp.Size, npp.Point]:
    return npp.Size(side, side), npp.Point(side // 2, side // 2)


def gaussian(sigma: int, like: cupy.ndarray) -> Filter:
    weights = cupy.exp(-0.5 * (cupy.arange(-4 * sigma, 4 * sigma + 1) / sigma) ** 2)
    return _bordered("nppiFilterGaussAdvancedBorder", like, weights.size, (weights / weights.sum()).astype("f4"))


def box(side: int, like: cupy.ndarray) -> Filter:
    return _bordered("nppiFilterBoxBorder", like, *_centred(side))


def correlate(weights: cupy.ndarray, like: cupy.ndarray) -> Filter:
    return _bordered("nppiFilterBorder32f", like, cupy.asarray(weights[::-1, ::-1].copy()), *_centred(len(weights)))


def erode(side: int, like: cupy.ndarray) -> Filter:
    return _bordered("nppiErodeBorder", like, cupy.ones((side, side), "u1"), *_centred(side))


def median(side: int, like: cupy.ndarray) -> Filter:
    """NPP's plain median, its faster one, has no border. Whole rows keep it aligned; their ends come out wrong."""
    margin, pitch = side // 2 + 1, like.strides[0]
    inner = slice(margin, -margin)
    size, needed = npp.size_of(like[inner]), ctypes.c_uint32()
    npp.call(f"nppiFilterMedianGetBufferSize_{_format(like)}", size, npp.Size(side, side), ctypes.byref(needed))
    scratch = cupy.empty(max(needed.value, 1), "u1")
    return lambda source, out: npp.call(
        f"nppiFilterMedian_{_format(like)}", source[inner], pitch, out[inner], pitch, size, *_centred(side), scratch
    )
