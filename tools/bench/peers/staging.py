"""Ordinary memory to and from the GPU as Graft moves it: threads copy through pinned slots while the bus works."""

from typing import Any

import numpy as np

import graft

from . import threads

LANES, SLOT = min(threads.COUNT, 8), 1 << 20


class Stager:
    """For flat arrays of whole slots of f32."""

    def __init__(self) -> None:
        import cupy
        import cupyx

        self.slots = cupyx.empty_pinned((LANES, SLOT), np.float32)
        self.streams = [cupy.cuda.Stream(non_blocking=True) for _ in range(LANES)]

    def upload(self, host: Any, array: Any) -> Any:
        def lane(number: int) -> None:
            for first in range(number * SLOT, host.size, LANES * SLOT):
                self.slots[number] = host[first : first + SLOT]
                array[first : first + SLOT].set(self.slots[number], self.streams[number])
                self.streams[number].synchronize()

        threads.each(lane, range(LANES))
        return array

    def download(self, array: Any, host: Any) -> None:
        def lane(number: int) -> None:
            for first in range(number * SLOT, host.size, LANES * SLOT):
                array[first : first + SLOT].get(self.streams[number], out=self.slots[number])
                host[first : first + SLOT] = self.slots[number]

        graft.wait()  # CuPy works in its stream.
        threads.each(lane, range(LANES))
