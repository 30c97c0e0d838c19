"""Creation, transfers, views and assignment against NumPy."""

import copy
import pickle
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from common import DTYPES, assert_same, sample

import graft

LAYOUTS: dict[str, Callable[[Any], Any]] = {
    "packed": lambda a: a,
    "column-major": np.asfortranarray,
    "bottom-up": lambda a: a[::-1],
    "gaps": lambda a: a[1::2, :, ::-3],
    "empty": lambda a: a[:, :0],
    "rank 0": lambda a: a[1, 2, 3, ...],
}


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_transfers_take_host_data_as_it_lies(dtype: Any, layout: str) -> None:
    host = LAYOUTS[layout](sample((5, 6, 7), dtype))
    array = graft.asarray(host)
    assert_same(array, host)
    buffer, expected = np.ones((5, 6, 7), dtype), np.ones((5, 6, 7), dtype)
    target = LAYOUTS[layout](buffer)
    assert array.numpy(out=target) is target
    np.testing.assert_array_equal(target, host)
    LAYOUTS[layout](expected)[...] = host
    np.testing.assert_array_equal(buffer, expected)


def test_asarray_takes_what_numpy_takes() -> None:
    for values in 3, 2.5, True, 1j, [[1, 2], [3, 4]], [], np.broadcast_to(np.arange(3), (4, 3)):
        assert_same(graft.asarray(values), np.asarray(values))
    assert_same(graft.asarray(np.arange(4, dtype=">u2")), np.arange(4, dtype="u2"))
    assert_same(graft.asarray([1.9, -1.9], "i2"), np.array([1, -1], "i2"))
    unaligned = np.frombuffer(bytes(range(17)), "u4", offset=1)
    assert_same(graft.asarray(unaligned), unaligned)
    array = graft.asarray([1, 2])
    assert graft.asarray(array) is array


def test_creation() -> None:
    assert_same(graft.zeros((2, 3)), np.zeros((2, 3)))
    assert_same(graft.ones(4, "c8"), np.ones(4, "c8"))
    assert_same(graft.full((2, 2), 2**63 + 1, "u8"), np.full((2, 2), 2**63 + 1, "u8"))
    assert_same(graft.zeros_like(graft.empty((0, 3), "u1")), np.zeros((0, 3), "u1"))
    assert_same(graft.arange(1, 7, 2, dtype="u1")[None, :, None].squeeze().flatten(), np.array([1, 3, 5], "u1"))
    array = graft.empty((3, 5), "i2")
    assert (array.ndim, array.size, array.nbytes, array.strides, len(array)) == (2, 15, 30, (10, 2), 3)


def test_random_subscripts_match_numpy() -> None:
    host = np.arange(4 * 5 * 6, dtype="i4").reshape(4, 5, 6)
    array, choose = graft.asarray(host), random.Random(0).choice
    ends = [None, None, -(10**20), -7, -3, -1, 0, 1, 2, 5, 10**20]

    def part() -> Any:
        return choose([choose(range(-4, 4)), None, *[slice(choose(ends), choose(ends), choose([None, 2, -1, -3]))] * 3])

    for _ in range(300):
        parts = [part() for _ in range(choose(range(4)))]
        parts.insert(choose(range(len(parts) + 1)), ...)
        assert_same(array[tuple(parts)], host[tuple(parts)], parts)


def test_views_share_memory() -> None:
    host = sample((4, 6), "c8")
    array = graft.asarray(host)
    changes: tuple[Callable[[Any], Any], ...] = (
        lambda a: a.T[1::2, -1],
        lambda a: a.reshape(2, -1, 3).swapaxes(0, -1)[1],
        lambda a: a.reshape((2, 2, 6)).transpose(2, 0, 1)[3],
        lambda a: a.view("f4")[0, :5],
        lambda a: a[::-1, ::2].imag,
        lambda a: a.real[2],
    )
    for change in changes:
        change(array)[...] = change(host)[...] = sample(change(host).shape, change(host).dtype, 1)
        assert_same(array, host)


def test_reshape_copies_only_when_it_must() -> None:
    host = sample((4, 6), "i2")
    array = graft.asarray(host)
    assert array.ravel().address == array.address
    assert_same(array.T.reshape(3, 8), host.T.reshape(3, 8))


def test_assignment_broadcasts_and_casts_as_numpy_does() -> None:
    host = np.zeros((3, 4), "u1")
    array = graft.asarray(host)
    for subscript, value in (0, 7), (np.s_[:, 1], [1.9, 2.5, 3]), (np.s_[1:], np.array([[[300, -1, 2, 3]]])):
        host[subscript] = array[subscript] = value
        assert_same(array, host)
        array[subscript] = 0
        array[subscript] = graft.asarray(value)
        assert_same(array, host)
    host[:, 1:], array[:, 1:] = host[:, :-1], array[:, :-1]
    assert_same(array, host)


def test_masks_and_positions_as_subscripts() -> None:
    host = sample((4, 6), "i2")
    array = graft.asarray(host)
    assert_same(array[[3, -1, 0]], host[[3, -1, 0]])
    assert_same(array[[]], host[[]])
    assert_same(array[array[:, 0].argsort()], host[host[:, 0].argsort(kind="stable")])
    assert_same(array[:, array[0].argmax()], host[:, host[0].argmax()])
    either: Any
    for either in host, array:
        either[either < -5] = 1.5
        either[either > 3] //= 2
        either[either > 40000] += 1
        either.T[either[0] > 1] = [1, 2, 3, 4]
        either[[True, False, False, True]] = [[7], [8]]
    assert_same(array, host)


def test_scalars_and_text() -> None:
    array = graft.asarray([[1.5, 0.0]])
    assert (float(array[0, 0]), int(array[0, 0]), bool(array[0, 1]), complex(array[:, 0])) == (1.5, 1, False, 1.5)
    assert [row.tolist() for row in array] == [[1.5, 0.0]]
    assert f"{array} {array[0, 0]:.2f} {array!r}" == "[[1.5 0. ]] 1.50 <graft.Array of float64, shape (1, 2)>"
    duplicate = copy.deepcopy(array)
    array.fill(9)
    np.testing.assert_array_equal(np.asarray(duplicate), [[1.5, 0.0]])


@pytest.mark.parametrize(
    ("mistake", "built_in", "message"),
    [
        (lambda a: a[2], IndexError, "index 2 is outside an axis of size 2"),
        (lambda a: a[0, 0, 0], IndexError, "3 indices"),
        (lambda a: a[..., ...], IndexError, "one ellipsis"),
        (lambda a: a[:, [0, 3]], IndexError, "index 3 is outside an axis of size 3"),
        (lambda a: a.__setitem__([0.5], 1), IndexError, "must hold integers or bool"),
        (lambda a: a.__setitem__(a > 0, [2, 3]), ValueError, "2 values, but the mask selects 6"),
        (lambda a: a.__setitem__(a[0] > 0, 2), IndexError, "does not fit"),
        (lambda a: a.squeeze(0), ValueError, "size 1"),
        (lambda a: a * 10**400, OverflowError, "too large"),
        (lambda a: a[::0], ValueError, "zero"),
        (lambda a: a.reshape(4), ValueError, "6 elements"),
        (lambda a: a.transpose(0, 0), ValueError, "ax"),
        (lambda a: a.transpose(0, 2**32 + 1), OverflowError, "axes does not fit in 32 bits"),
        (lambda a: a.numpy(out=np.empty(6)), ValueError, r"out has shape \(6,\)"),
        (lambda a: a.numpy(out=np.empty((2, 3), "f4")), TypeError, "out is float32"),
        (lambda a: a.numpy(out=np.broadcast_to(0.0, (2, 3))), ValueError, "read-only"),
        (lambda a: a.__setitem__(0, [1, 2]), ValueError, "shape"),
        (bool, ValueError, "not one number"),
        (pickle.dumps, TypeError, "numpy()"),
        (lambda _: graft.empty((2**32, 2**32)), ValueError, "4294967296"),
        (lambda _: graft.empty(2**64 + 1), OverflowError, "shape does not fit in 64 bits"),
        (lambda _: graft.empty(-1), ValueError, "-1"),
        (lambda _: graft.empty(2.5), TypeError, "must be an integer"),  # type: ignore[arg-type]
        (lambda _: graft.empty([1] * 9), ValueError, "8"),
        (lambda _: graft.empty(1, "O"), TypeError, "dtype is object, but must be one of bool, uint8"),
        (lambda _: graft.asarray(["text"]), TypeError, "must be one of"),
        (lambda _: graft.asarray([[1], [2, 3]]), ValueError, "do not make an array"),
    ],
)
def test_mistakes_are_named_and_change_nothing(mistake: Any, built_in: type[Exception], message: str) -> None:
    array = graft.ones((2, 3))
    with pytest.raises(built_in, match=message) as caught:
        mistake(array)
    assert isinstance(caught.value, graft.Error)
    assert_same(array, np.ones((2, 3)))


@pytest.mark.parametrize("numbers", [(5000,), (-7, 20_000, 3), (2**40, -(2**45), -(2**31) - 1), (9000, 0), (0, 5000.0)])
def test_long_ranges(numbers):
    assert_same(graft.arange(*numbers), np.arange(*numbers))
