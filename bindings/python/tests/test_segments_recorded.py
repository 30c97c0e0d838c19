"""A recording of the routines for segmentation gives what the separate calls give, on other data."""

from typing import Any

import numpy as np
import pytest
from common import assert_same
from mazes import smooth_noise, speckle

import graft
from graft import image, ndimage


def segmented(a: graft.Array) -> Any:
    depth = ndimage.distance_transform_edt(ndimage.binary_fill_holes(ndimage.binary_opening(a > 0)))
    markers, count = ndimage.label(image.local_maxima(depth, 2), np.ones((3, 3)), capacity=40)
    labels = image.watershed(-depth, markers, depth > 0)
    regions = image.measure(labels, a, capacity=40)
    return count, regions.table, image.select(labels, regions.area > 20), ndimage.variance(a, labels, [1, 2])


JOBS = {
    "segments": segmented,
    "filters": lambda a: [
        ndimage.gaussian_laplace(a, 1),
        ndimage.convolve(a, [[1, 2], [3, 4]]),
        ndimage.median_filter(a, footprint=speckle((9, 9), 0.9)),
        ndimage.rotate(a, 20),
    ],
    "lines": lambda a: [image.canny(a, 1, 0.5, 1), image.skeletonize(a > 0), *image.contours(a, 0, capacity=999)],
    "levels": lambda a: [image.reconstruct(a - 1, a), image.clahe(a, 2)],
}


@pytest.mark.parametrize("name", JOBS)
def test_replay(name: str) -> None:
    compiled = graft.compile(JOBS[name])
    for seed in range(2):
        a = graft.asarray(smooth_noise((24, 31), seed, 2).astype("f4"))
        for result, expected in zip(compiled(a), JOBS[name](a)):
            assert_same(result, expected.numpy(), epsilons=4)


def test_a_recorded_stream_keeps_its_state() -> None:
    stream, strip = image.BlobStream(6, capacity=4), graft.ones((2, 6), bool)
    with graft.record() as pipeline:
        ended = stream.push(strip)
    pipeline.run()
    strip[1] = False
    pipeline.run()
    assert (int(ended.count), float(ended.area[0]), float(ended.height[0])) == (1, 30, 5)
