"""Labelling beside NPP and CuPy, or on the CPU beside OpenCV."""

import ctypes
from collections.abc import Iterator
from typing import Any

import numpy as np

import graft
from graft import image

from .harness import CPU_FRAME, FRAME, Row, Times, check, device_time, host_noise, on_cpu, wall_time
from .peers import threads

NPP_EIGHT_WAYS = 0


def _masks(shape: tuple[int, int]) -> Iterator[tuple[str, Any]]:
    yield "Label, 8-connected, half of the pixels set", host_noise(shape) < 128
    coarse = host_noise((shape[0] // 16, shape[1] // 16))
    yield "Label, 8-connected, round blobs", image.resize(coarse, shape, "cubic").numpy() > 180


def _gpu_row(name: str, mask: Any) -> Row:
    ours, out = graft.asarray(mask), graft.empty(FRAME, np.int32)

    def times() -> Times:
        """NPP numbers its own way, and leaves some blobs in pieces: it is only checked never to join two."""
        import cupy
        from cupyx.scipy import ndimage

        from .peers import npp

        def by_cupy() -> None:
            ndimage.label(theirs, np.ones((3, 3)), their_out)
            cupy.cuda.Device().synchronize()

        theirs, their_out, size = cupy.asarray(mask), cupy.empty(FRAME, np.int32), ctypes.c_int()
        npp.call("nppiLabelMarkersUFGetBufferSize_32u_C1R", npp.size_of(theirs), ctypes.byref(size), context=False)
        scratch = cupy.empty(size.value, np.uint8)
        arguments = theirs, FRAME[1], their_out, 4 * FRAME[1], npp.size_of(theirs), NPP_EIGHT_WAYS, scratch
        peers = {"NPP": device_time(lambda: npp.call("nppiLabelMarkersUF_8u32u_C1R", *arguments), 1)}
        markers = their_out.copy()
        peers["CuPy"] = wall_time(by_cupy)
        check(name, cupy.from_dlpack(image.label(ours)[0]), their_out)
        labels_by_marker = cupy.zeros(mask.size + 1, np.int32)
        labels_by_marker[markers] = their_out
        check(f"{name}, NPP", labels_by_marker[markers], their_out)
        return peers

    return Row(name, lambda: wall_time(lambda: image.label(ours, out=out), 20), times, 4)


def _cpu_row(name: str, mask: Any) -> Row:
    def first_pixels(labels: Any) -> Any:
        """The same in any numbering."""
        first = np.empty(labels.max() + 1, np.int32)
        first[labels.ravel()[::-1]] = np.arange(labels.size)[::-1]
        return first[labels]

    cv2, ours, out = threads.opencv(), graft.asarray(mask), np.empty(CPU_FRAME, np.int32)
    peers = {"OpenCV": lambda: cv2.connectedComponents(mask.view("u1"), out)[1]}
    return on_cpu(name, lambda: image.label(ours)[0], peers, compared=first_pixels)


def rows() -> Iterator[Row]:
    return (_gpu_row(*case) for case in _masks(FRAME))


def cpu_rows() -> Iterator[Row]:
    return (_cpu_row(*case) for case in _masks(CPU_FRAME))
