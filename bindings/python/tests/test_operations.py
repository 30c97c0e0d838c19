"""graft_elementwise, which serves C# and C++, agrees with Python's operators; and both have C's special cases."""

from itertools import product
from typing import Any

import numpy as np
import pytest
from common import DTYPES, affordable, assert_same, sample
from test_elementwise import on_device

import graft
from graft import _raw

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

NUMBERS = [True, 2, -2, 200, 70000, 2**63 + 5, 0.5, 2.0, 1 - 2j]
SIZES = [0.0, 1e-20, 0.3, 1.0, 2.0, 30.0, 1e10, 1e30, np.inf]
EDGES = np.array([*SIZES, *(-size for size in SIZES), np.nan])


def by_the_library(name: str, *operands: Any) -> graft.Array:
    names = {graft.Array: "array", bool: "truth", int: "integer", float: "real", complex: "complex"}
    kinds = ["unsigned_integer" if type(part) is int and part >= 2**63 else names[type(part)] for part in operands]
    arrays = [part for part in operands if isinstance(part, graft.Array)]
    integers = [(part + 2**63) % 2**64 - 2**63 for part in operands if isinstance(part, int)]
    parts = [
        [part] if type(part) is float else [part.real, part.imag] for part in operands if type(part) in (float, complex)
    ]
    reals = [value for part in parts for value in part]
    return graft.Array(_raw.elementwise(arrays, name, kinds, integers, reals, None), arrays[0].context)


@pytest.mark.parametrize("name", ["add", "divide", "power", "less", "equal", "logical_and", "bitwise_or", "maximum"])
def test_numbers_on_either_side(name: str) -> None:
    for dtype, number, is_first in affordable(product([*DTYPES, "f2"], NUMBERS, (False, True)), 3, name):
        operands = on_device([sample(9, dtype), number][:: -1 if is_first else 1])
        try:
            expected = getattr(graft, name)(*operands).numpy()
        except graft.Error:
            with pytest.raises(graft.Error):
                by_the_library(name, *operands)
        else:
            assert_same(by_the_library(name, *operands), expected, (dtype, number, is_first))


def test_every_operation_is_a_python_function() -> None:
    a = graft.asarray([3, 1, 2], "i2")
    for name in _raw.OPERATION.keys() - {"astype", "asin", "acos", "atan", "atan2", "asinh", "acosh", "atanh", "pow"}:
        count = 3 if name in ("where", "clip") else getattr(getattr(np, name), "nin", 1)
        operands = [a, a[::-1], 2][:count]
        if not graft.default_context().is_gpu:
            assert_same(by_the_library(name, *operands), getattr(graft, name)(*operands).numpy(), name)
    assert by_the_library("clip", a.astype("u1"), -5, 300).tolist() == [3, 1, 2]
    with pytest.raises(graft.ArgumentError, match="add takes 2 operands, but 1 are given"):
        by_the_library("add", a)


def assert_same_with_signs(result: Any, expected: Any, where: Any) -> None:
    tolerance = 32 * np.finfo(expected.dtype).eps
    for part in np.real, np.imag:
        ours, theirs = part(result)[where], part(expected)[where]
        np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=1e-37)
        np.testing.assert_array_equal(np.signbit(ours)[theirs == 0], np.signbit(theirs)[theirs == 0])


@pytest.mark.parametrize("dtype", ["c8", "c16"])
@pytest.mark.parametrize(
    "name",
    "arcsin arccos arctan arcsinh arccosh arctanh sin cos tan sinh cosh tanh log2 log10 sqrt rint".split(),  # noqa: SIM905
)
def test_complex_edges(name: str, dtype: str) -> None:
    z = np.array([complex(x, y) for x, y in product(EDGES, EDGES)], dtype)
    result, expected = getattr(graft, name)(z).numpy(), getattr(np, name)(z)
    # Beside a NaN, C leaves signs open.
    is_open = np.isnan(expected)
    assert_same_with_signs(result, expected, ~is_open)
    for part in np.real, np.imag:
        np.testing.assert_allclose(abs(part(result))[is_open], abs(part(expected))[is_open], rtol=1e-6)


def test_complex_functions_near_zero_and_their_directions() -> None:
    tiny = graft.asarray([1e-20 + 2e-20j])
    assert graft.log1p(tiny).item() == graft.expm1(tiny).item() == 1e-20 + 2e-20j
    z = sample(30, "c16")
    for name in "sign", "expm1", "log1p", "exp2", "reciprocal":
        assert_same(getattr(graft, name)(z[z != 0]), getattr(np, name)(z[z != 0]), name, 16)
    assert graft.sign([0j, 3e300 + 4e300j]).tolist() == [0, pytest.approx(0.6 + 0.8j)]
    assert graft.expm1([complex(np.inf, 0), complex(-np.inf, np.nan)]).tolist() == [np.inf, -1]


@pytest.mark.parametrize("name", ["floor_divide", "remainder", "power", "arctan2", "logaddexp", "nextafter"])
def test_real_edges(name: str) -> None:
    result = getattr(graft, name)(EDGES[:, None], EDGES).numpy()
    assert_same_with_signs(result, getattr(np, name)(EDGES[:, None], EDGES), ...)


def test_the_next_f16_of_every_value() -> None:
    halves = np.arange(2**16, dtype="u2").view("f2")
    for towards in np.float16(np.inf), np.float16(-3):
        assert_same(graft.nextafter(halves, towards), np.nextafter(halves, towards))


@pytest.mark.parametrize("name", ["nansum", "nanmean", "nanmin", "nanmax"])
def test_reductions_that_pass_over_nan(name: str) -> None:
    for dtype, axis, keepdims in affordable(product(["u1", "f2", "f4", "f8"], [None, 0, -1], [False, True]), 3, name):
        host = sample((4, 5), dtype)
        if dtype != "u1":
            host[1] = host[2, 3] = host[:, 0] = np.nan
            host[3, 1] = -np.inf
        expected = getattr(np, name)(host, axis, keepdims=keepdims)
        assert_same(getattr(graft, name)(host, axis, keepdims=keepdims), expected, (dtype, axis), 4)
