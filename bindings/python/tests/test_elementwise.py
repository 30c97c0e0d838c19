"""Operators and element-wise functions have NumPy's values and result types, for every mix of types."""

import operator
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import Any

import numpy as np
import pytest
from common import DTYPES, affordable, assert_same, sample

import graft

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

EXACT = """add subtract multiply floor_divide remainder minimum maximum fmin fmax bitwise_and bitwise_or bitwise_xor
left_shift right_shift less less_equal greater greater_equal equal not_equal logical_and logical_or logical_xor negative
positive sign square conjugate invert logical_not isnan isinf isfinite floor ceil trunc rint
copysign nextafter signbit""".split()  # noqa: SIM905
ROUNDED = """divide power absolute sqrt cbrt hypot exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan
arctan2 sinh cosh tanh arcsinh arccosh arctanh logaddexp""".split()  # noqa: SIM905
FOR_COMPLEX = """add subtract multiply divide equal not_equal negative positive square conjugate absolute isnan isinf
isfinite logical_and logical_or logical_xor logical_not exp log sqrt""".split()  # noqa: SIM905
SCALARS = [True, 0, 3, -2, 200, 2**63 + 5, 2.5, 1 - 2j, np.uint8(200), np.int64(-3), np.float32(0.1), np.float64(0.1)]


def on_device(operands: Any) -> list[Any]:
    return [graft.asarray(part) if isinstance(part, np.ndarray) else part for part in operands]


def compare(name: str, *operands: Any) -> None:
    note = name, [getattr(part, "dtype", part) for part in operands]
    ours, theirs = getattr(graft, name), getattr(np, name)
    if name not in FOR_COMPLEX and any(map(np.iscomplexobj, operands)):
        return
    try:
        expected = theirs(*operands)
    except (TypeError, OverflowError, ValueError) as refusal:
        with pytest.raises(graft.Error) as caught:
            ours(*on_device(operands))
        assert isinstance(caught.value, TypeError) == isinstance(refusal, TypeError), note
        return
    if expected.dtype == np.float16 and not any(getattr(part, "dtype", None) == np.float16 for part in operands):
        expected = theirs(*operands, dtype="f4")
    assert_same(ours(*on_device(operands)), expected, note, 0 if name in EXACT and expected.dtype.kind != "c" else 8)


@pytest.mark.parametrize("name", EXACT + ROUNDED)
def test_arrays_of_every_type(name: str) -> None:
    for dtypes in affordable(product(DTYPES, repeat=getattr(np, name).nin), 2, name):
        operands = [sample(67, dtype, seed) for seed, dtype in enumerate(dtypes)]
        if name == "power":
            operands[1] = (operands[1].real % 5).astype(dtypes[1])
        compare(name, *operands)


@pytest.mark.parametrize(
    "name", ["add", "subtract", "divide", "floor_divide", "maximum", "less", "equal", "bitwise_or"]
)
def test_scalars_on_either_side(name: str) -> None:
    for dtype, scalar in affordable(product(DTYPES, SCALARS), 3, name):
        if dtype.kind == "b" and scalar == 2**63 + 5:
            continue  # NumPy refuses even to compare these.
        compare(name, sample(67, dtype), scalar)
        compare(name, scalar, sample(67, dtype))


@pytest.mark.parametrize("name", ["logical_and", "logical_or", "logical_xor"])
def test_any_scalar_but_zero_is_true(name: str) -> None:
    scalars: list[Any] = [0.5, -1e-300, 0.0, np.nan, np.inf, 256, 2**40, 1j, np.float32(0.25), np.uint64(2**63)]
    for dtype, scalar in affordable(product(("?", "u1", "f4", "c8"), scalars), 4, name):
        host = np.array([0, 1], dtype)
        expected = getattr(np, name)(host, bool(scalar))
        assert_same(getattr(graft, name)(graft.asarray(host), scalar), expected, (dtype, scalar))
        assert_same(getattr(graft, name)(scalar, graft.asarray(host)), expected, (dtype, scalar))
        assert_same(graft.where(scalar, graft.asarray(host), host[::-1]), host if scalar else host[::-1])


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_whole_powers_of_complex_numbers_are_exact(dtype: str) -> None:
    host = np.array([-2, 1j, 1 - 1j, -0.5j, -1], dtype)
    array = graft.asarray(host)
    for exponent in 0, 1, 2, 3, 7, 16, -1, -3, 3.0, 3 + 0j, np.int8(5), np.array([3, 99, -4, 0, 98], "i1"):
        assert_same(array**exponent, host**exponent, exponent)
    assert (graft.asarray([-4, 2j], dtype) ** 0.5).tolist() == [2j, 1 + 1j]
    assert ((-2) ** graft.asarray([3, 0], dtype)).tolist() == [-8, 1]
    assert (graft.zeros(3, dtype) ** np.array([0, 3, 2.5], "f4")).tolist() == [1, 0, 0]
    assert_same(array ** (1.5 + 1j), host ** (1.5 + 1j), epsilons=8)
    assert graft.power(array, 3, out=graft.empty(5, "c16")).tolist() == (host**3).tolist()


def test_astype_truncates_and_wraps() -> None:
    for source, target in affordable(product(DTYPES, DTYPES), 15):
        host = sample(67, source)
        if source.kind in "fc" and target.kind == "u":
            host = abs(host).astype(source)  # NumPy leaves a negative real's conversion undefined.
        assert_same(graft.asarray(host).astype(target), host.astype(target), (source, target))


def test_convert_rounds_and_saturates() -> None:
    assert_same(graft.convert([0.5, 1.5, -3, 300, np.nan], "u1"), np.array([0, 2, 0, 255, 0], "u1"))


@pytest.mark.parametrize(
    "name",
    ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift", "lt", "ge"],
)
def test_operators_plain_reflected_and_in_place(name: str) -> None:
    left, right = sample((3, 5), "u1"), sample(5, "u1", 1) % 7 + 1
    function = getattr(operator, f"__{name}__")
    assert_same(function(graft.asarray(left), graft.asarray(right)), function(left, right))
    assert_same(function(left, graft.asarray(right)), function(left, right))
    assert_same(function(5, graft.asarray(right)), function(5, right))
    if name not in ("truediv", "lt", "ge"):
        array = graft.asarray(left)
        assert getattr(operator, f"__i{name}__")(array, right) is array
        assert_same(array, function(left, right))


def test_unary_operators_and_other_objects() -> None:
    host = sample(9, "i1")
    array = graft.asarray(host)
    for function in operator.neg, operator.pos, operator.abs, operator.invert, np.sign, lambda a: a**2:
        assert_same(function(array), function(host))
    assert (array == "text") is False  # type: ignore[comparison-overlap]
    host += array
    np.testing.assert_array_equal(host, (array + array).numpy())


def test_where_clip_angle_and_round() -> None:
    mask, byte, real, wave = sample(9, "?"), sample(9, "u1"), sample(9, "f4"), sample(9, "c8")
    cases: list[tuple[Any, ...]] = [
        ("where", mask, byte, real),
        ("where", real, byte, 3),
        ("where", mask, 1.5, 0),
        ("where", True, wave, 2),
        ("clip", byte, -5, 100),
        ("clip", byte, 2.5, None),
        ("clip", real, -1, byte),
        ("angle", wave),
        ("round", real),
        ("round", real / 7, 2),
        ("round", byte // 2, -1),
    ]
    for name, *operands in cases:
        assert_same(getattr(graft, name)(*on_device(operands)), getattr(np, name)(*operands), name, 4)


def test_out_is_written_by_numpys_rules() -> None:
    host = sample((2, 9), "u1")
    array = graft.asarray(host)
    for dtype in "u1", "i1", "i4", "f8":
        out = graft.empty((4, 9), dtype)[::-2]
        assert graft.add(array, array[0], out=out) is out
        assert_same(out, np.add(host, host[0], out=np.empty((2, 9), dtype)))
    with pytest.raises(graft.DTypeError, match="gives float64, which does not go into out's uint8"):
        array /= 2
    with pytest.raises(graft.ShapeError):
        graft.add(array, 1, out=array[0])
    with pytest.raises(graft.DTypeError, match="takes 2 operands, got 3"):
        graft.add(array, array, array)
    assert_same(array, host)


def test_an_array_plus_its_own_transpose() -> None:
    array = graft.asarray(np.arange(10000).reshape(100, 100))
    array += array.T
    assert_same(array, 101 * np.add.outer(np.arange(100), np.arange(100)))


def test_threads_keep_their_own_scalars() -> None:
    zero = graft.zeros(1, "i4")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda number: (zero + number).item(), range(1000))) == list(range(1000))
