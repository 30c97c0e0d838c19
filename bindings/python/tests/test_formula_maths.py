"""Each maths function, on edge values and random ones, against the C library's long double and its error bound."""

import ctypes
import re
import sys
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pytest
from common import ROOT, Values, assert_same, sample
from scipy import special

import graft

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="needs an 80-bit long double"),
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
]


def documented_bounds() -> dict[str, tuple[int, int]]:
    """The rows | `name name...` | ulps in f32 | ulps in f64 | of the manual."""
    page = (ROOT / "docs" / "formulas.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([\w ]+)` \| (\d+) \| (\d+) \|", page, re.MULTILINE)
    return {name: (int(single), int(double)) for names, single, double in rows for name in names.split()}


BOUNDS = documented_bounds()
ARITY = dict.fromkeys("atan2 copysign fdim fmax fmin fmod hypot pow remainder".split(), 2) | {"fma": 3}  # noqa: SIM905
NOT_IN_LONG_DOUBLE = {"ldexp", "scalbn", "nextafter"}


class LongDouble(ctypes.c_longdouble):
    """ctypes rounds a c_longdouble result to a float, but leaves a subclass's alone."""


def exact(name: str, arguments: list[Values]) -> Values:
    function = ctypes.CDLL("libm.so.6")[f"{name}l"]
    function.argtypes, function.restype = [ctypes.c_longdouble] * len(arguments), LongDouble
    rows = zip(*(argument.tolist() for argument in arguments))
    return np.frombuffer(b"".join(bytes(function(*row)) for row in rows), np.longdouble)


def edges(dtype: str) -> Values:
    limits = np.finfo(dtype)
    overflow = np.log(limits.max)
    positive: list[Any] = [0.0, limits.smallest_subnormal, limits.tiny, limits.eps]
    positive += [0.5, 0.5 - limits.epsneg / 2, 1 - limits.epsneg]
    positive += [1, 1 + limits.eps, 1.5, 2, 2.5, 3, np.pi / 2, np.pi, overflow - 0.01, overflow + 0.5, overflow + 10]
    positive += [1 / limits.eps - 0.5, 1e10, 1e22, limits.max, np.inf]
    return np.array([*positive, *(-value for value in positive), np.nan], dtype)


def arguments_for(name: str, dtype: str) -> list[Values]:
    """Every combination of edges; then runs of like values, since the CPU takes ordinary ones on vectors."""
    generator, arity = np.random.default_rng(0), ARITY.get(name, 1)

    def spread() -> Values:
        ranges = (-1, 1), (0.9, 1.1), (0, 3), (-10, 10), (-80, 80), (-200, -160), (160, 750), (0, 1e5)
        runs = [generator.uniform(low, high, 400) for low, high in ranges]
        near_zeros = generator.integers(1, 60_000, 400) * (np.pi / 2), np.arange(1, 401) * (np.pi / 2)
        anything = np.frombuffer(generator.bytes(800 * np.dtype(dtype).itemsize), dtype) + 0  # quiets NaNs
        return np.concatenate([*runs, *near_zeros, abs(anything), anything], dtype=dtype)

    corners = np.array(list(product(edges(dtype)[:: 3 if arity == 3 else 1], repeat=arity)), dtype).T
    return [np.concatenate([corner, spread()]) for corner in corners]


def test_the_manual_gives_every_function_a_bound() -> None:
    assert len(BOUNDS) >= 45
    assert {*ARITY, *NOT_IN_LONG_DOUBLE, "sin", "sqrt", "tgamma"} <= set(BOUNDS)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("name", sorted(set(BOUNDS) - NOT_IN_LONG_DOUBLE))
def test_error_bound(name: str, dtype: str) -> None:
    arguments = arguments_for(name, dtype)
    names = "xyz"[: len(arguments)]
    result = graft.eval(f"{name}({', '.join(names)})", **dict(zip(names, arguments))).numpy()
    truth = exact(name, arguments)
    rounded = truth.astype(dtype)
    assert result.dtype == dtype

    ulp = np.spacing(np.minimum(abs(rounded), np.finfo(dtype).max / 2 * 1.5))
    if name == "lgamma":  # Around its zeros below -2, the bound is absolute.
        ulp = np.where(arguments[0] < -2, np.maximum(ulp, np.finfo(dtype).eps * 8), ulp)
    is_same = (result == rounded) | (np.isnan(result) & np.isnan(rounded))
    beyond = np.longdouble(2) ** np.finfo(dtype).maxexp  # Infinity is one unit past the largest number.
    distance = abs(result.astype(np.longdouble).clip(-beyond, beyond) - truth)
    error = np.nan_to_num(np.where(is_same, 0, distance / ulp), nan=np.inf)
    worst = error.argmax()
    where = [argument[worst] for argument in arguments]
    # Bounds count from the correctly rounded result, which is itself up to half a unit off.
    assert error[worst] < BOUNDS[name][dtype == "f8"] + 0.501, f"{name}{where} is {result[worst]}, not {truth[worst]}"
    if name not in ("fmin", "fmax"):  # C leaves their choice between two zeros open.
        zeros = truth == 0
        np.testing.assert_array_equal(np.signbit(result[zeros]), np.signbit(truth[zeros]))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_exact_functions_and_operators_on_edge_values(dtype: str) -> None:
    x, y = np.meshgrid(edges(dtype), edges(dtype))
    n = np.array([0, 1, -1, 100, -140, 1100, -1060, 2**31 - 1, -(2**31), 40000], "i4")[np.indices(x.shape)[0] % 10]
    expected = {
        "x + y": x + y,
        "x * y": x * y,
        "x / y": x / y,
        "x % y": x % y,
        "x // y": x // y,
        "min(x, y)": np.minimum(x, y),
        "max(x, y)": np.maximum(x, y),
        "clamp(x, -1, 2)": x.clip(-1, 2),
        "sign(x)": np.sign(x),
        "x * 0 + (x - x)": x * 0 + (x - x),
        "(x < y) + 2*(x >= y) + 4*(x != y) + 8*!x": (1 * (x < y) + 2 * (x >= y) + 4 * (x != y) + 8 * (x == 0)).astype(
            "i4"
        ),
        "isnan(x)": np.isnan(x),
        "isinf(x)": np.isinf(x),
        "isfinite(x)": np.isfinite(x),
        "signbit(x)": np.signbit(x),
        "nextafter(x, y)": np.nextafter(x, y),
        "ldexp(x, n)": np.ldexp(x, n),
        "scalbn(y, n)": np.ldexp(y, n),
    }
    results = graft.eval("\n".join(f"r{at} = {text}" for at, text in enumerate(expected)), x=x, y=y, n=n)
    for (text, value), result in zip(expected.items(), results.values()):
        assert_same(result, value, text)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_minus_zero_is_less_than_zero(dtype: str) -> None:
    a, b = np.array([[0, 0, -0.0, -0.0], [0, -0.0, 0, -0.0]], dtype)
    results = graft.eval("least = min(a, b); most = max(a, b)", a=a, b=b)
    assert np.signbit(results["least"].numpy()).tolist() == [False, True, True, True]
    assert np.signbit(results["most"].numpy()).tolist() == [False, False, False, True]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_special_functions(dtype: str) -> None:
    """For those that swing, the bound is absolute. That of j0 and j1 on a GPU is the one that NVIDIA states."""
    generator, epsilon = np.random.default_rng(0), float(np.finfo(dtype).eps)
    x = np.concatenate([generator.uniform(-reach, reach, 300) for reach in (1e-3, 1, 8, 80)]).astype(dtype)
    x = np.append(x, np.array([0, 1, -1, np.nan], dtype))
    functions = {"erfinv": special.erfinv, "i0": special.i0, "i1": special.i1, "sinc": np.sinc}
    functions |= {"j0": partial(special.jv, 0), "j1": partial(special.jv, 1)}
    results = graft.eval("; ".join(f"{name} = {name}(x)" for name in functions), x=x)
    for name, function in functions.items():
        floor = 0 if name in ("erfinv", "i0", "i1") else 16 * epsilon
        floor = max(floor, 5e-12) if name[0] == "j" and graft.default_context().is_gpu else floor
        assert results[name].dtype == dtype
        np.testing.assert_allclose(results[name].numpy(), function(x.astype("f8")), 16 * epsilon, floor, err_msg=name)


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8"])
def test_bits_are_counted_in_the_width_of_the_type(dtype: str) -> None:
    values, width = sample(100, dtype), 8 * np.dtype(dtype).itemsize
    patterns = [value % 2**width for value in values.tolist()]
    results = graft.eval("ones = popcount(a); zeros = leading_zeros(a)", a=values)
    assert results["ones"].tolist() == [bin(pattern).count("1") for pattern in patterns]
    assert results["zeros"].tolist() == [width - pattern.bit_length() for pattern in patterns]


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_complex_edge_values(dtype: str) -> None:
    parts = [0, 2, -4, np.inf, -np.inf, np.nan]
    z = np.array([complex(*pair) for pair in product(parts, repeat=2)], dtype)
    results = graft.eval("root = sqrt(z); power = exp(z); logarithm = log(z); length = abs(z)", z=z)
    for result, function in zip(results.values(), (np.sqrt, np.exp, np.log, np.abs)):
        for part in np.real, np.imag:  # C leaves the sign open where an angle is lost.
            np.testing.assert_allclose(
                abs(part(result.numpy())), abs(part(function(z))), 1e-6, err_msg=function.__name__
            )
    z = z[np.isfinite(z.real) | np.isfinite(z.imag)]
    assert_same(graft.eval("complex(3, 1) / z", z=z), (3 + 1j) / z, epsilons=4)


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_complex_functions(dtype: str) -> None:
    z, w = sample(500, dtype) + 0.125, sample(500, dtype, 1) / 8
    names = ["exp", "log", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh"]
    results = graft.eval("; ".join(f"{name} = {name}(z)" for name in names) + "; power = z**w", z=z, w=w)
    for name in names:
        assert_same(results[name], getattr(np, name)(z.astype(np.clongdouble)).astype(dtype), name, epsilons=8)
    assert_same(results["power"], (z.astype(np.clongdouble) ** w).astype(dtype), epsilons=16)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("name", ["sin", "cos", "exp", "exp2", "tanh", "atan", "log", "log2", "log10"])
def test_no_result_depends_on_its_neighbours(name, dtype):
    generator = np.random.default_rng(0)
    x = np.sort(generator.standard_normal(20_000) * 10.0 ** generator.integers(-3, 5, 20_000)).astype(dtype)
    order = generator.permutation(len(x))
    in_order, shuffled = (graft.eval(f"{name}(x)", x=values).numpy() for values in (x, x[order]))
    np.testing.assert_array_equal(in_order[order], shuffled)
