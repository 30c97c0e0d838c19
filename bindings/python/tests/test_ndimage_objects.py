"""Binary morphology, distances, labels and their statistics, against SciPy."""

from itertools import product
from typing import Any

import numpy as np
import pytest
from common import affordable, assert_same
from mazes import smooth_noise, speckle, spiral
from scipy import ndimage as scipy

import graft
from graft import ndimage

SHAPES = [(1,), (70,), (1, 1, 1), (37, 45), (5, 1, 9), (6, 11, 70), (3, 35, 4)]


def structures(rank: int) -> list[Any]:
    return [ndimage.generate_binary_structure(rank, steps) for steps in range(1, rank + 1)]


@pytest.mark.parametrize("shape", SHAPES)
def test_labels_holes_and_propagation(shape: tuple[int, ...]) -> None:
    for share, structure in affordable(product([0, 0.1, 0.3, 0.7, 1], structures(len(shape))), 4):
        mask, seeds = speckle(shape, share), speckle(shape, 0.02, 1)
        labels, count = ndimage.label(mask, structure)
        expected, expected_count = scipy.label(mask, structure)
        assert_same(labels, expected)
        assert count == expected_count == int(ndimage.label(mask, structure, capacity=1)[1])
        assert_same(ndimage.binary_fill_holes(mask, structure), scipy.binary_fill_holes(mask, structure))
        for outside in 0, 1:
            expected = scipy.binary_propagation(seeds, structure, mask, border_value=outside)
            assert_same(ndimage.binary_propagation(seeds, structure, mask, border_value=outside), expected)


def test_a_ring_and_a_spiral() -> None:
    ring = np.zeros((5, 6), bool)
    ring[1:4, 1:4] = True
    ring[2, 2] = False
    assert int(ndimage.binary_fill_holes(ring).sum()) == 9
    maze, seed = spiral(101), np.zeros((101, 101), bool)
    seed[0, 0] = True
    assert_same(ndimage.binary_propagation(seed, mask=maze), maze)


def test_a_batch_is_not_joined() -> None:
    mask = speckle((6, 3, 9, 8), 0.6)
    holes = ndimage.binary_fill_holes(mask, axes=(0, 2, 3)).numpy()
    labels, count = ndimage.label(mask, np.ones((3, 3, 3)), axes=(0, 2, 3))
    distances, nearest = ndimage.distance_transform_edt(mask, (1, 2, 3), return_indices=True, axes=(0, 2, 3))
    before = 0
    for k in range(3):
        expected, found = scipy.label(mask[:, k], np.ones((3, 3, 3)))
        assert_same(labels[:, k], np.where(expected, expected + before, 0))
        before += found
        np.testing.assert_array_equal(holes[:, k], scipy.binary_fill_holes(mask[:, k]))
        assert_same(distances[:, k], scipy.distance_transform_edt(mask[:, k], (1, 2, 3)), epsilons=4)
        assert not mask[:, k][tuple(nearest.numpy()[:, :, k])].any()
    assert count == before


@pytest.mark.parametrize("name", ["binary_erosion", "binary_dilation", "binary_opening", "binary_closing"])
def test_morphology(name: str) -> None:
    for shape in affordable([(40,), (17, 21), (7, 8, 9)], 1):
        mask, rank = smooth_noise(shape) > 0, len(shape)
        cases: list[dict[str, Any]] = [{}, {"iterations": 2, "border_value": 1}, {"structure": np.ones((2,) * rank)}]
        cases += [{"structure": speckle((4, 3, 2)[:rank], 0.7), "origin": (1, -1, 0)[:rank]}]
        cases += [{"iterations": count, "mask": speckle(shape, 0.7)} for count in (0, 3)]
        for options in cases:
            expected = getattr(scipy, name)(mask, brute_force=True, **options)
            assert_same(getattr(ndimage, name)(mask.view("u1") * 7, **options), expected, options)


@pytest.mark.parametrize("shape", [*SHAPES, (3, 600), (40, 171)])
def test_distances(shape: tuple[int, ...]) -> None:
    for share, sampling in affordable(product([0.5, 0.97, 1], [None, 0.3, (2.5, 0.7, 1.1)[: len(shape)]]), 3):
        mask = speckle(shape, share)
        mask.flat[mask.size // 3] = False
        expected = scipy.distance_transform_edt(mask, sampling)
        distances, nearest = ndimage.distance_transform_edt(mask, sampling, return_indices=True)
        assert_same(distances, expected, epsilons=0 if sampling is None else 4)
        assert not mask[tuple(nearest.numpy())].any()
        steps = np.moveaxis(nearest.numpy() - np.indices(shape), 0, -1) * (sampling or 1)
        np.testing.assert_allclose(np.linalg.norm(steps, axis=-1), expected)
        single = graft.empty(shape, "f4")
        assert ndimage.distance_transform_edt(mask, sampling, distances=single) is None
        assert_same(single, expected.astype("f4"), epsilons=4)


def test_distances_from_a_few_zeros() -> None:
    mask = np.ones((700, 40), bool)
    mask[[3, 333, 334, 690], [5, 0, 39, 20]] = False
    for sampling in None, (0.5, 1.25):
        assert_same(
            ndimage.distance_transform_edt(mask, sampling), scipy.distance_transform_edt(mask, sampling), epsilons=4
        )


def test_long_and_endless_distances() -> None:
    mask = np.ones((2, 5000), bool)
    mask[:, 0] = mask[:, 4097::2] = False
    distances = ndimage.distance_transform_edt(mask).numpy()
    assert not distances[~mask].any()
    assert distances[0, 2048] == 2048
    distances, nearest = ndimage.distance_transform_edt(np.ones((3, 20)), return_indices=True)
    assert_same(distances, np.full((3, 20), np.inf))
    assert_same(nearest, np.full((2, 3, 20), -1, "i4"))


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("dtype", affordable(["?", "u1", "i2", "i4", "f4", "f8"], 2))
def test_statistics(dtype: str) -> None:
    generator = np.random.default_rng(0)
    values, labels = generator.uniform(1, 200, (4, 9, 11)).astype(dtype), generator.integers(0, 9, (4, 9, 11))
    labels[labels == 8] = 1000
    groups = [(), (labels,), (labels, 3), (labels, range(1, 8)), (labels, [1000, 2, 0, 2, 5])]
    for name, group in product(["sum_labels", "mean", "variance", "minimum", "maximum", "center_of_mass"], groups):
        result = getattr(ndimage, name)(values, *group).numpy()
        expected = np.array(getattr(scipy, name)(values.astype("f8"), *group))
        assert result.shape == expected.shape
        np.testing.assert_allclose(result, expected, rtol=1e-12, atol=1e-12, err_msg=name)
    assert_same(ndimage.sum_labels(values, labels, [77]), [0.0])
    assert_same(ndimage.mean(values, labels, [77]), [np.nan])
    assert_same(ndimage.maximum(values, labels, [77]), np.zeros(1, dtype))
    assert ndimage.mean(values, labels, []).shape == (0,)
