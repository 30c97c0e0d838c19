"""Template matching beside the same method, by cuFFT and CUDA C, and NPP's direct one; on the CPU beside OpenCV."""

import ctypes
from collections.abc import Iterator
from typing import Any

import numpy as np

import graft
from graft import image

from .harness import Row, Times, check, device_time, host_noise, on_cpu
from .peers import cuda_c, threads

NAME = "Match 128 x 128 in 2048 x 2048"
FRAME = host_noise((2048, 2048))
PATTERN = FRAME[700:828, 900:1028].copy()


def rows() -> Iterator[Row]:
    ours = graft.asarray(FRAME), graft.asarray(PATTERN)
    out = image.match_template(*ours)

    def times() -> Times:
        import cupy

        from .peers import npp

        theirs = cupy.asarray(FRAME), cupy.asarray(PATTERN)
        their_out, size = cupy.empty(out.shape, np.float32), ctypes.c_size_t()
        npp.call("nppiValidNormLevelGetBufferHostSize_8u32f_C1R", npp.size_of(theirs[0]), ctypes.byref(size))
        arguments = [item for array in theirs for item in (array, array.shape[1], npp.size_of(array))]
        arguments += [their_out, their_out.strides[0], cupy.empty(size.value, np.uint8)]
        npp_time = device_time(lambda: npp.call("nppiCrossCorrValid_NormLevel_8u32f_C1R", *arguments), 1)
        check("Match, by NPP", out.numpy(), their_out.get(), tolerance=1e-2)
        check("Match, by cuFFT", out.numpy(), cuda_c.match_template(*theirs).get(), tolerance=1e-4)
        return {"cuFFT and CUDA C": device_time(lambda: cuda_c.match_template(*theirs)), "NPP": npp_time}

    yield Row(NAME, lambda: device_time(lambda: image.match_template(*ours, out=out)), times, 1)


def cpu_rows() -> Iterator[Row]:
    cv2, ours = threads.opencv(), (graft.asarray(FRAME), graft.asarray(PATTERN))
    reach = len(PATTERN) - 1

    def band(rows: Any) -> Any:
        return cv2.matchTemplate(FRAME[rows[0] : rows[-1] + 1 + reach], PATTERN, cv2.TM_CCOEFF_NORMED)

    peers = {"OpenCV in bands": lambda: np.vstack(threads.shares(band, np.arange(len(FRAME) - reach)))}
    yield on_cpu(NAME, lambda: image.match_template(*ours), peers, 1e-4)
