"""Colour conversion and demosaicing on the CPU, beside OpenCV."""

from collections.abc import Iterator

import numpy as np

import graft
from graft import image

from .harness import CPU_FRAME, Row, host_noise, on_cpu
from .peers import threads


def cpu_rows() -> Iterator[Row]:
    cv2, raw, colours = threads.opencv(), host_noise(CPU_FRAME), host_noise((*CPU_FRAME, 3))
    our_raw, our_colours = graft.asarray(raw), graft.asarray(colours)
    grey, bgr = np.empty_like(raw), np.empty_like(colours)
    peers = {"OpenCV": lambda: cv2.cvtColor(colours, cv2.COLOR_BGR2GRAY, grey)}
    yield on_cpu("Colour to grey", lambda: image.convert_colour(our_colours, "bgr", "grey"), peers, 1)
    peers = {"OpenCV": lambda: cv2.cvtColor(raw, cv2.COLOR_BayerRGGB2BGR, bgr)}
    yield on_cpu("Demosaic", lambda: image.demosaic(our_raw, "rggb"), peers, 1, compared=lambda a: a[1:-1, 1:-1])
