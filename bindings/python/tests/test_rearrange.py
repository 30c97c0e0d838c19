"""pad, roll, concatenate, stack and take against NumPy."""

from __future__ import annotations

from typing import Any

import numpy as np
import pytest

import graft

BLOCK = np.arange(60, dtype=np.int16).reshape(3, 4, 5)


def check(name: str, *arguments: Any, **options: Any) -> None:
    result = getattr(graft, name)(*arguments, **options).numpy()
    np.testing.assert_array_equal(result, getattr(np, name)(*arguments, **options), strict=True)


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "symmetric", "wrap"])
def test_pad(mode: str) -> None:
    for widths in (0, 1, (2, 3), ((0, 17), (9, 1), (30, 22))):
        check("pad", BLOCK, widths, mode)
    for size in (1, 2, 3):
        check("pad", np.arange(size) + 1j, (7, 12), mode)


def test_pad_values() -> None:
    check("pad", BLOCK, 2, constant_values=((1, 2), (3, 4), (5, 6)))
    check("pad", np.zeros(2, np.int64), 1, constant_values=2**62 + 1)
    check("pad", np.zeros((0, 2), np.complex64), 1, constant_values=1j)


@pytest.mark.parametrize(
    ("shift", "axis"), [(7, None), (-1, 0), ((1, 2, 13), (0, 1, 2)), (2, (1, -1)), ((1, 2), 2), (4, 1)]
)
def test_roll(shift: Any, axis: Any) -> None:
    check("roll", BLOCK, shift, axis)
    check("roll", BLOCK[:0], shift, axis)


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_joining(axis: int) -> None:
    check("concatenate", [BLOCK, BLOCK.take([], axis), BLOCK.take([2, 0], axis) * np.float32(0.5)], axis)
    check("concatenate", [BLOCK, BLOCK.T], None)
    check("stack", [BLOCK, -BLOCK], axis)


@pytest.mark.parametrize("axis", [None, 0, 1, -1])
def test_take(axis: int | None) -> None:
    for indices in (1, [], [[2, -3], [0, 2]], np.array([2, 1], np.uint8)):
        check("take", BLOCK, indices, axis)
    for mode in ("wrap", "clip"):
        check("take", BLOCK * 1j, [-100, -1, 3, 77], axis, mode=mode)


@pytest.mark.parametrize("dtype", ["?", "u1", "u8", "i8", "f4"])
def test_take_keeps_every_bit_of_a_view(dtype: str) -> None:
    host = (BLOCK.astype(np.int64) * (2**57 + 1)).astype(dtype)
    taken = graft.take(graft.asarray(host)[::-1, :, ::2].T, np.array([1, 0], np.uint64), 2)
    np.testing.assert_array_equal(taken.numpy(), host[::-1, :, ::2].T.take([1, 0], 2), strict=True)


def test_errors() -> None:
    with pytest.raises(IndexError, match="holds 4"):
        graft.take(BLOCK, [0, 4], 1)
    with pytest.raises(graft.DTypeError, match="integer"):
        graft.take(BLOCK, [0.5])
    with pytest.raises(graft.ArgumentError, match="-1"):
        graft.pad(BLOCK, -1)
    with pytest.raises(graft.LimitError):
        graft.pad(BLOCK, 2**40)
    with pytest.raises(graft.ShapeError, match="constant"):
        graft.pad(BLOCK[:0], 1, "edge")
    with pytest.raises(graft.ShapeError, match="only on axis 0"):
        graft.concatenate([BLOCK, BLOCK.T])
    with pytest.raises(graft.ArgumentError, match="one for each"):
        graft.roll(BLOCK, (1, 2), (0, 1, 2))
