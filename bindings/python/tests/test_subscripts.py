"""Subscripts that mix arrays, masks, integers and slices read and write as NumPy's do."""

import random
from typing import Any

import numpy as np
import pytest
from common import DTYPES, affordable, assert_same, sample

import graft

SHAPE = (3, 4, 2, 5)


def random_subscript(seed: int) -> tuple[Any, ...]:
    chance, numbers = random.Random(seed), np.random.default_rng(seed)
    parts: list[Any] = []
    sizes = list(SHAPE[: chance.randint(1, 4)])
    while sizes:
        kind = chance.choice(["integer", "slice", "slice", "array", "array", "mask", "new", "truth"])
        if kind in ("new", "truth"):
            parts += [None if kind == "new" else chance.random() < 0.8] * (len(parts) < 3)
        elif kind == "mask":
            rank = chance.randint(1, min(2, len(sizes)))
            parts.append(numbers.random([sizes.pop(0) for _ in range(rank)]) < 0.5)
        elif kind == "array":
            size = sizes.pop(0)
            parts.append(numbers.integers(-size, size, chance.choice([(2,), (1,), (3, 1), (3, 2), (0,)]), "i2"))
        else:
            sizes.pop(0)
            parts.append(chance.randint(-2, 1) if kind == "integer" else slice(None, None, chance.choice([1, -1, 2])))
    if chance.random() < 0.3:
        parts.insert(chance.randint(0, len(parts)), ...)
    return tuple(parts)


def test_random_subscripts() -> None:
    compared = 0
    for seed in affordable(range(400), 16):
        host = np.arange(120, dtype="i4").reshape(SHAPE)
        array, subscript = graft.asarray(host), random_subscript(seed)
        ours = tuple(graft.asarray(part) if isinstance(part, np.ndarray) and seed % 2 else part for part in subscript)
        try:
            expected = host[subscript].copy()
        except IndexError:
            with pytest.raises(IndexError):
                array[ours]
            continue
        except DeprecationWarning:
            continue
        assert_same(array[ours], expected, subscript)
        values = sample(expected.shape[seed % 3 :], "i4", seed)
        host[subscript] = array[ours] = values
        assert_same(array, host, subscript)
        compared += 1
    assert compared > (4 if graft.default_context().is_gpu else 200)


@pytest.mark.parametrize("dtype", [*DTYPES, "f2"], ids=str)
def test_everyday_subscripts(dtype: Any) -> None:
    host = sample((5, 6, 3), dtype)
    array = graft.asarray(host)
    assert_same(array[..., [2, 1, 0]], host[..., [2, 1, 0]])
    assert_same(array[graft.nonzero(array)], host[np.nonzero(host)])
    host[[4, 0, 4], ::-2] = array[[4, 0, 4], ::-2] = host[:3, :3].copy()
    assert_same(array, host)


def test_the_channels_of_a_larger_image() -> None:
    host, rows = sample((40, 50, 3), "u1"), np.arange(40)[::-1]
    array = graft.asarray(host)
    for subscript in np.s_[..., [2, 1, 0]], rows, np.s_[rows[:, None], :, [1, 0, 1]], host[..., :2] % 40:
        assert_same(array[subscript], host[subscript])
    order = host.argsort(-1)
    assert_same(graft.take_along_axis(array, order), np.sort(host))


def test_subscripts_of_rank_0_and_overlap() -> None:
    host = np.arange(6.0)
    array = graft.asarray(host)
    assert_same(array[graft.asarray(-2)], host[4])
    assert_same(array[2][graft.asarray(True)], [2.0])
    assert_same(array[(1, 3),], host[[1, 3]])
    array[graft.asarray(0)] = host[0] = 9
    array[[5, 4, 3, 2, 1, 0]] = array
    assert_same(array, host[::-1])


@pytest.mark.parametrize("name", ["add", "subtract", "minimum", "maximum"])
def test_at_counts_each_occurrence(name: str) -> None:
    rows, columns = np.random.default_rng(0).integers(-3, 3, (2, 50))
    for dtype in ["i4", "f4", "f8"] + ["c8"] * (name == "add"):
        host, values = (sample((4, 3), "f4") * 4).astype(dtype), (sample(50, "f4") * 4).astype(dtype)
        array = graft.asarray(host)
        for subscript, value in ((rows, columns), values), (rows, 2), (np.s_[1:, 0], 3), (np.s_[:, columns], values):
            getattr(np, name).at(host, subscript, value)
            getattr(graft, name).at(array, subscript, value)
            assert_same(array, host, dtype)


def test_a_scattered_sum_does_not_stall() -> None:
    total = graft.zeros(1, "f4")
    np.add.at(total, graft.zeros(1001, "i4"), np.array([2**24] + [1] * 1000, "f4"))
    assert total.item() == 16778216


def test_a_wrong_subscript_changes_nothing() -> None:
    array = graft.zeros((2, 3))
    for subscript, message in (
        ((graft.asarray([0, 1]), graft.asarray([0, 3])), "index 3 is outside an axis of size 3"),
        (([0, 1], [0, 1, 2]), "do not broadcast"),
        ((0, [True, False]), "does not fit"),
        ((graft.asarray([2**63], "u8"),), "outside"),
    ):
        with pytest.raises(graft.SubscriptError, match=message):
            array[subscript] = 1
    with pytest.raises(graft.ShapeError, match="does not broadcast"):
        array[[0, 1]] = [1, 2]
    with pytest.raises(graft.ArgumentError, match="multiply has no"):
        graft.multiply.at(array, [0], 2)
    assert not array.any()
