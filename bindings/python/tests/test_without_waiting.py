"""Results of a fixed capacity, and parameters that stay on the device."""

from typing import Any

import numpy as np
import pytest
from common import PADDING, assert_same, sample
from scipy import ndimage

import graft
from graft import image


@pytest.mark.parametrize("capacity", [0, 7, 2000, 9000])
@pytest.mark.parametrize("shape", [(0,), (3, 0), (5,), (70, 130)])
def test_positions_are_padded_and_truly_counted(shape: tuple[int, ...], capacity: int) -> None:
    mask = sample(shape, bool)
    expected = np.full((capacity, len(shape)), -1)
    expected[: mask.sum()] = np.argwhere(mask)[:capacity]
    positions, count = graft.argwhere(mask * 1.5, capacity=capacity)
    assert_same(positions, expected)
    assert_same(count, np.int64(mask.sum()))
    assert_same(graft.nonzero(mask, capacity=capacity)[0][-1], expected[:, -1])
    assert_same(graft.flatnonzero(mask, capacity=capacity)[0][: mask.sum()], np.flatnonzero(mask)[:capacity])


@pytest.mark.parametrize("capacity", [0, 3, 50])
@pytest.mark.parametrize("length", [0, 20])
def test_kept_slices_are_padded_with_zeros(length: int, capacity: int) -> None:
    values, mask = sample((4, length), np.complex64), sample(length, bool)
    expected = np.zeros((4, capacity), values.dtype)
    expected[:, : mask.sum()] = values[:, mask][:, :capacity]
    kept, count = graft.compress(mask, values, 1, capacity=capacity)
    assert_same(kept, expected)
    assert_same(count, np.int64(mask.sum()))


@pytest.mark.parametrize("capacity", [2, 400])
def test_labels_are_whole_and_the_table_is_cut(capacity: int) -> None:
    mask = sample((30, 41), bool)
    expected, total = ndimage.label(mask)
    labels, count = image.label(mask, 4, capacity=capacity)
    assert_same(labels, expected)
    assert_same(count, np.int64(total))
    for blobs in image.blobs(labels, capacity=capacity), image.blobs(labels, count=count, capacity=capacity):
        assert_same(blobs.count, np.int64(total))
        assert_same(blobs.area, np.bincount(expected.ravel(), minlength=capacity + 1)[1 : capacity + 1] * 1.0)
    assert_same(image.label(mask[:0], capacity=capacity)[1], np.int64(0))


def test_a_negative_capacity_is_refused() -> None:
    functions: list[Any] = [graft.nonzero, image.label, image.blobs]
    for function in functions:
        with pytest.raises(graft.ArgumentError, match="capacity is -1"):
            function(np.ones((2, 2), int), capacity=-1)


@pytest.mark.parametrize("dtype", ["u1", "f4", "f8"])
@pytest.mark.parametrize("method", ["nearest", "linear", "catmull_rom"])
def test_a_matrix_on_the_device_gives_the_same_bits(dtype: str, method: str) -> None:
    batch = sample((3, 20, 23, 2), dtype)
    matrices = np.eye(3) + np.random.default_rng(0).normal(size=(3, 3, 3)) * [0.1, 0.1, 2]
    matrices[:, 2] = [[0, 0, 1], [0.003, -0.002, 1.1], [np.nan, 0, 1]]
    for each in matrices, matrices[:, :2]:
        expected = [image.warp(a, matrix, (17, 19), method, fill=3).numpy() for a, matrix in zip(batch, each)]
        assert_same(image.warp(batch, graft.asarray(each), (17, 19), method, fill=3), np.stack(expected))
        assert_same(image.warp(batch, graft.asarray(each[0]), (17, 19), method, fill=3)[0], expected[0])
    with pytest.raises(graft.ShapeError, match="one for each image"):
        image.warp(batch, graft.asarray(matrices[:2]))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_catmull_rom_reads_a_ramp_exactly(dtype: str) -> None:
    ramp = np.tile(np.arange(24, dtype=dtype), (8, 1))
    moved = image.warp(ramp, [[1, 0, 0], [0, 1, 0.25]], method="catmull_rom").numpy()
    np.testing.assert_allclose(moved[:, 1:-2], ramp[:, 1:-2] + 0.25, atol=1e-5)
    larger = image.resize(ramp, (8, 48), "catmull_rom").numpy()
    np.testing.assert_allclose(larger[0, 4:-4], np.arange(4, 44) / 2 - 0.25, atol=1e-5)


@pytest.mark.parametrize("dtype", ["u1", "i1", "f4", "f8"])
@pytest.mark.parametrize("border", PADDING)
def test_weights_on_the_device(dtype: str, border: str) -> None:
    a, weights = sample((9, 12), dtype), sample((4, 3), "f8") / 16  # so that every sum is exact

    def expected(kernel: Any) -> Any:
        sums = ndimage.correlate(a.astype(float), kernel, mode=border, cval=5)
        return sums.astype(dtype) if dtype[0] == "f" else np.rint(sums).clip(*range_of(dtype)).astype(dtype)

    assert_same(image.correlate(a, graft.asarray(weights), border=border, fill=5), expected(weights))
    separable = image.correlate_separable(a, graft.asarray(weights)[:, 0], weights[1], border=border, fill=5)
    assert_same(separable, expected(np.outer(weights[:, 0], weights[1])))


def range_of(dtype: str) -> tuple[int, int]:
    return np.iinfo(dtype).min, np.iinfo(dtype).max


@pytest.mark.parametrize("dtype", ["u1", "f8"])
def test_an_offset_on_the_device_broadcasts(dtype: str) -> None:
    batch, offsets = sample((2, 9, 12, 1), dtype), np.array([-2.5, 4])
    expected = [image.adaptive_threshold(a, 5, offset).numpy() for a, offset in zip(batch, offsets)]
    assert_same(image.adaptive_threshold(batch, 5, graft.asarray(offsets).reshape(2, 1, 1, 1)), np.stack(expected))
    with pytest.raises(graft.ShapeError, match="offset has shape"):
        image.adaptive_threshold(batch, 5, graft.asarray(offsets))
