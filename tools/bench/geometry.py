"""Resizing and rotating beside NPP and CuPy, or on the CPU beside OpenCV."""

import ctypes
import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import graft
from graft import image

from .harness import CPU_FRAME, FRAME, Row, Times, check, device_time, host_noise, on_cpu, rotating
from .peers import threads

SMALLER = (2458, 3072)
MIDDLE = np.s_[300:-300, 300:-300]  # The peers treat the edges differently.
NPP_LINEAR = 2


def _rotation(shape: tuple[int, int]) -> Any:
    """By 5 degrees about the centre."""
    cosine, sine = np.cos(np.radians(5)), np.sin(np.radians(5))
    turn, centre = np.array([[cosine, -sine], [sine, cosine]]), (np.array(shape) - 1) / 2
    return np.column_stack([turn, centre - turn @ centre])


def _resampling_row(
    name: str, shape: tuple[int, int], ours: Callable[..., object], **peers: Callable[..., object]
) -> Row:
    """Each function takes the source and `out`."""
    import cupy

    frames = [host_noise(FRAME, seed) for seed in range(4)]
    source, out = rotating(*map(graft.asarray, frames)), graft.empty(shape, np.uint8)
    their_source, their_out = rotating(*map(cupy.asarray, frames)), cupy.empty(shape, np.uint8)

    def on_next_frame(work: Callable[..., object]) -> None:
        work(their_source(), their_out)

    def times() -> Times:
        ours(frames[0], out=out)
        for peer, work in peers.items():
            work(cupy.asarray(frames[0]), their_out)
            check(f"{name}, {peer}", out.numpy()[MIDDLE], their_out.get()[MIDDLE], tolerance=1)
        return {peer: device_time(functools.partial(on_next_frame, work)) for peer, work in peers.items()}

    return Row(name, lambda: device_time(lambda: ours(source(), out=out)), times, 1.0)


def _resize() -> Row:
    from cupyx.scipy import ndimage

    from .peers import npp

    zoom = np.divide(SMALLER, FRAME)

    def by_npp(source: Any, out: Any) -> None:
        whole, result = npp.Rect(0, 0, *FRAME[::-1]), npp.Rect(0, 0, *SMALLER[::-1])
        mapping = map(ctypes.c_double, (zoom[1], zoom[0], 0, 0))
        arguments = source, npp.size_of(source), FRAME[1], whole, out, SMALLER[1], result, *mapping, NPP_LINEAR
        npp.call("nppiResizeSqrPixel_8u_C1R", *arguments)

    return _resampling_row(
        "Resize to 0.6, linear",
        SMALLER,
        lambda source, out: image.resize(source, SMALLER, out=out),
        NPP=by_npp,
        CuPy=lambda source, out: ndimage.zoom(source, zoom, out, order=1, mode="nearest", grid_mode=True),
    )


def _rotate() -> Row:
    import cupy
    from cupyx.scipy import ndimage

    from .peers import npp

    matrix = _rotation(FRAME)
    on_gpu, columns_first = cupy.asarray(matrix), (ctypes.c_double * 6)(*matrix[::-1, [1, 0, 2]].flat)

    def by_npp(source: Any, out: Any) -> None:
        whole = npp.Rect(0, 0, *FRAME[::-1])
        arguments = source, npp.size_of(source), FRAME[1], whole, out, FRAME[1], whole, columns_first, NPP_LINEAR
        npp.call("nppiWarpAffineBack_8u_C1R", *arguments)

    return _resampling_row(
        "Rotate 5 degrees, linear",
        FRAME,
        lambda source, out: image.warp(source, matrix, out=out),
        NPP=by_npp,
        CuPy=lambda source, out: ndimage.affine_transform(source, on_gpu, output=out, order=1),
    )


def rows() -> Iterator[Row]:
    yield _resize()
    yield _rotate()


def cpu_rows() -> Iterator[Row]:
    """OpenCV keeps fewer bits of a position, so the picture is a smooth one."""
    cv2 = threads.opencv()
    frame, smaller, matrix = cv2.resize(host_noise((256, 320)), CPU_FRAME[::-1]), (1229, 1536), _rotation(CPU_FRAME)
    source, flags = graft.asarray(frame), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    small, turned = np.empty(smaller, "u1"), np.empty_like(frame)
    peers = {"OpenCV": lambda: cv2.resize(frame, smaller[::-1], small)}
    yield on_cpu("Resize to 0.6, linear", lambda: image.resize(source, smaller), peers, 1)
    peers = {"OpenCV": lambda: cv2.warpAffine(frame, matrix[::-1, [1, 0, 2]], CPU_FRAME[::-1], turned, flags)}
    yield on_cpu("Rotate 5 degrees, linear", lambda: image.warp(source, matrix), peers, 2, compared=lambda a: a[MIDDLE])
