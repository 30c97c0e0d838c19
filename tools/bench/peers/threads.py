"""Gives peers on the CPU as many threads as Graft has. NumPy and OpenCV release Python's lock while they work."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Optional

import numpy as np

COUNT = len(os.sched_getaffinity(0))
_POOL = ThreadPoolExecutor(COUNT)


def each(function: Callable[..., Any], *lists: Iterable[Any]) -> list[Any]:
    return list(_POOL.map(function, *lists) if COUNT > 1 else map(function, *lists))


def shares(function: Callable[..., Any], *arrays: Any) -> list[Any]:
    """The function's results for each thread's share of the arrays' rows."""
    return each(function, *(np.array_split(array, COUNT) for array in arrays))


def in_bands(
    function: Callable[..., Any], out: Any, *arrays: Any, rows: Optional[int] = None, reach: int = 0
) -> Callable[[], Any]:
    """Work that fills `out`. Each thread takes its share `rows` at a time, with `reach` more on each side."""

    def fill(share: Any) -> None:
        for first in share[:: rows or len(share)]:
            top, end = max(first - reach, 0), min(first + (rows or len(share)), share[-1] + 1)
            out[first:end] = function(*(array[top : end + reach] for array in arrays))[first - top : end - top]

    def work() -> Any:
        shares(fill, np.arange(len(out)))
        return out

    return work


def opencv() -> Any:
    import cv2

    cv2.setNumThreads(COUNT)
    return cv2
