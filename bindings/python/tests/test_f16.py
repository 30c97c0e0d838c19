"""float16 arrays against NumPy and SciPy. test_image_types.py has the image routines."""

from itertools import product
from typing import Any

import numpy as np
import pytest
import scipy.signal
from common import DTYPES, Values, affordable, assert_same, sample
from test_elementwise import EXACT, ROUNDED, compare

import graft

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

EVERY_VALUE = np.arange(1 << 16, dtype="u2").view("f2")
EDGES = np.array([0, -0.0, 6e-8, -6.1e-5, 0.1, 1, -1, 2049, 65504, -65504, np.inf, -np.inf, np.nan], "f2")


def noise(shape: int | tuple[int, ...], seed: int = 0) -> Values:
    return np.random.default_rng(seed).normal(0, 4, shape).astype("f2")


def assert_same_bits(result: graft.Array, expected: Values) -> None:
    """But for those of a NaN."""
    assert_same(result, expected)
    known = ~np.isnan(expected)
    np.testing.assert_array_equal(np.signbit(result.numpy()[known]), np.signbit(expected[known]))


def assert_rounded_once(result: graft.Array, exact: Values) -> None:
    """Within half a unit of f16, and the error of f32 arithmetic."""
    assert (result.dtype, result.shape) == (np.dtype("f2"), exact.shape)
    np.testing.assert_allclose(result.numpy().astype(float), exact, rtol=2**-11, atol=1e-6 * np.abs(exact).max())


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8"])
def test_every_value_widens_and_comes_back(dtype: str) -> None:
    wide = graft.asarray(EVERY_VALUE).astype(dtype)
    assert_same_bits(wide.real, EVERY_VALUE.astype(dtype).real)
    assert_same_bits(wide.real.astype("f2"), EVERY_VALUE)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_narrowing_rounds_once_to_even(dtype: str) -> None:
    finite = np.append(EVERY_VALUE[:0x7C00].astype(dtype), 65536).astype(dtype)
    ties = (finite[:-1] + finite[1:]) / 2
    limits = np.finfo(dtype)
    host = np.concatenate(
        [ties, np.nextafter(ties, 0), np.nextafter(ties, 1e6), [limits.max, limits.tiny]], dtype=dtype
    )
    host[1::2] *= -1
    assert_same_bits(graft.convert(host, "f2"), host.astype("f2"))


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "u2", "i4", "u8", "i8"])
def test_to_and_from_integers(dtype: str) -> None:
    host = sample(300, dtype)
    assert_same(graft.asarray(host).astype("f2"), host.astype("f2"))
    if dtype == "?":
        assert_same(graft.convert(EVERY_VALUE, dtype), EVERY_VALUE != 0)
        return
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    expected = [min(max(value, low), high) for value in np.nan_to_num(np.rint(EVERY_VALUE.astype(float))).tolist()]
    assert graft.convert(EVERY_VALUE, dtype).tolist() == expected
    assert graft.asarray([0.9, 2.5, 99.94], "f2").astype(dtype).tolist() == [0, 2, 99]


def test_copies_and_transfers_keep_every_bit() -> None:
    host = EVERY_VALUE.reshape(256, 256)
    array, staged = graft.empty(host.shape, "f2"), graft.host_array(host.shape, "f2")
    array[::-1].T[...] = host
    graft.copy(array.copy()[::-1].T, staged)
    array.context.wait()
    np.testing.assert_array_equal(staged.map().view("u2"), host.view("u2"))
    assert_same(array.view("u2"), host.view("u2").T[::-1])


def test_making_and_printing() -> None:
    above_a_tie = 1 + 2**-11 + 2**-40
    assert_same(graft.full(3, above_a_tie, "f2"), np.full(3, 1 + 2**-10, "f2"))
    array = graft.ones(3, "f2")
    assert_same(array, np.ones(3, "f2"))
    graft._raw.array_fill(array, above_a_tie)
    assert array.tolist() == [1 + 2**-10] * 3
    assert_same(graft.asarray(EDGES.astype(">f2")), EDGES)
    assert (str(graft.asarray(EDGES)), repr(array)) == (str(EDGES), "<graft.Array of float16, shape (3,)>")


@pytest.mark.parametrize("name", EXACT + ROUNDED)
def test_element_wise_functions(name: str) -> None:
    values = np.concatenate([EDGES, noise(27)])
    operands = [values] if getattr(np, name).nin == 1 else [values[:, None], values]
    compare(name, *operands)
    if name in ("divide", "sqrt"):
        assert_same_bits(getattr(graft, name)(*operands), getattr(np, name)(*operands))


@pytest.mark.parametrize("name", ["add", "multiply", "maximum", "less", "equal"])
def test_beside_other_types_and_numbers(name: str) -> None:
    halves = np.concatenate([EDGES[:-3], noise(57)])
    numbers = [True, 2049, 10**6, 0.1, 1e-9, 2j, np.float16(0.1), np.float32(0.1), np.int8(3), np.int32(2049)]
    for other in affordable([*(sample(67, dtype) for dtype in DTYPES), *numbers], 5, name):
        compare(name, halves, other)
        compare(name, other, halves)
    for dtype in affordable(DTYPES, 2, name):
        compare(name, sample(67, dtype), np.float16(0.1))


def test_operators_and_functions_of_several_steps() -> None:
    host = noise(200)
    array = graft.asarray(host)
    assert_same((array * 3.3 + array) / 7 - array**2, (host * 3.3 + host) / 7 - host**2)
    assert_same(array.clip(-0.1, 2.2), host.clip(-0.1, 2.2))
    assert_same(array.round(1), host.round(1))
    assert_same(graft.where(array > 0.1, array, 0.3), np.where(host > 0.1, host, 0.3))
    assert_same(graft.add(array, array.T[::-1], out=graft.empty(200, "f4")), (host + host[::-1]).astype("f4"))
    array += graft.asarray(host, "f4") / 3
    host += host.astype("f4") / 3
    assert_same(array, host)


def test_no_result_is_f16_unless_an_operand_is() -> None:
    pixels = graft.asarray([[4, 9]], "u1")
    for result in graft.sqrt(pixels), graft.arctan2(pixels, pixels), graft.signal.convolve(pixels, pixels[0]):
        assert result.dtype == "f4"


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_reductions(axis: int | None) -> None:
    host = noise((37, 50)) * np.float16(100)  # Its variance is beyond f16.
    array = graft.asarray(host)
    for name in "min", "max", "argmin", "argmax", "any", "all":
        assert_same(getattr(array, name)(axis), getattr(host, name)(axis), name)
    for name in "sum", "mean", "std":
        assert_rounded_once(getattr(array, name)(axis), getattr(host, name)(axis, float))
    assert_rounded_once((array / 64).var(axis), (host / 64).var(axis, float))
    assert_rounded_once(array.std(axis, ddof=1), host.std(axis, float, ddof=1))
    assert_same(array.sum(axis, "f8"), host.sum(axis, float))


def test_sums_neither_stall_nor_overflow_on_the_way() -> None:
    ones = graft.ones(5000, "f2")
    assert_same(ones.sum(), np.float16(5000))
    assert_same(ones.cumsum(), np.arange(1, 5001).astype("f2"))
    assert_same(graft.cumsum(ones * 64, out=graft.empty(5000, "f4")), np.arange(1, 5001, dtype="f4") * 64)
    assert_same((ones * 60000).mean(), np.float16(60000))
    assert_same(graft.prod(np.array([1000, 1000, 1 / 512], "f2")), np.float16(1e6 / 512))
    assert_same(ones @ ones, np.float16(5000))


def test_scans_and_masks() -> None:
    host = noise((9, 70))
    array = graft.asarray(host)
    for axis in 0, 1:
        assert_rounded_once(array.cumsum(axis), host.cumsum(axis, float))
    assert_same(array[array > 1], host[host > 1])
    assert_same(graft.flatnonzero(EDGES), np.flatnonzero(EDGES))
    assert_rounded_once(graft.cumsum(array, 1, out=array), host.cumsum(1, float))


def test_rearranging() -> None:
    host = np.resize(EDGES, (5, 7))
    assert_same(graft.pad(host, 3, constant_values=0.1), np.pad(host, 3, constant_values=0.1))
    assert_same(graft.pad(host, 9, "reflect"), np.pad(host, 9, "reflect"))
    assert_same(graft.roll(host, 2, 1), np.roll(host, 2, 1))
    assert_same(graft.take(host, [6, -2], 1), np.take(host, [6, -2], 1))
    for dtype in "u1", "i2", "f2":
        parts = [host, np.ones((1, 7), dtype)]
        assert_same(graft.concatenate(parts), np.concatenate(parts))


@pytest.mark.parametrize("shape", [(2000,), (70, 13)])
def test_sorts(shape: tuple[int, ...]) -> None:
    host = np.random.default_rng(0).choice(np.concatenate([EVERY_VALUE, EDGES.repeat(1000)]), shape)
    for axis in range(host.ndim):
        order = np.argsort(host, axis, "stable")
        assert_same(graft.argsort(host, axis), order)
        assert_same_bits(graft.sort(host, axis), np.take_along_axis(host, order, axis))
    values, places = graft.top_k(host, 5)
    assert_same(places, np.argsort(-host, -1, "stable")[..., :5])
    assert_same(values, -np.sort(-host)[..., :5])
    array = graft.asarray(host)
    assert_same(graft.sort(array, descending=True, out=array), -np.sort(-host))


def test_quantiles() -> None:
    host = noise((7, 40))
    assert_same(graft.median(host, 1), np.median(host, 1))
    assert_same(graft.quantile(host, 0.3, 0, method="lower"), np.quantile(host, 0.3, 0, method="lower"))
    assert_rounded_once(graft.quantile(host, 0.3, 1), np.quantile(host.astype(float), 0.3, 1))
    assert_same(graft.median(np.array([-65504, 65504], "f2")), np.float16(0))


@pytest.mark.parametrize("options", [{}, {"bins": 7, "range": (-3, 9)}, {"bins": [-np.inf, 0.1, 0.5, 20]}])
def test_histograms(options: dict[str, Any]) -> None:
    host = noise(3000)
    counts, edges = graft.histogram(host, **options)
    assert_same(edges, np.histogram_bin_edges(host, **options))
    assert_same(counts, np.histogram(host.astype(float), edges.numpy().astype(float))[0])


@pytest.mark.parametrize("name", ["fft", "ifft2", "rfft", "irfft"])
def test_transforms_have_single_precision(name: str) -> None:
    host = noise((6, 30))
    result, expected = getattr(graft.fft, name)(host), getattr(np.fft, name)(host.astype("f4"))
    assert result.dtype == expected.dtype
    np.testing.assert_allclose(result.numpy(), expected, atol=1e-5 * abs(expected).max())


@pytest.mark.parametrize("taps", [5, 200])
def test_convolution(taps: int) -> None:
    signal, kernel = noise(300), noise(taps, 1)
    for name in "convolve", "correlate":
        exact = getattr(scipy.signal, name)(signal.astype(float), kernel.astype(float))
        assert_rounded_once(getattr(graft.signal, name)(signal, kernel), exact)
    assert_same(graft.signal.window("hann", taps, dtype="f2"), scipy.signal.get_window("hann", taps).astype("f2"))


def test_types_of_products() -> None:
    halves = np.ones(3, "f2")
    for dtype, (ours, theirs) in affordable(
        product(DTYPES, [(graft.matmul, np.matmul), (graft.signal.convolve, np.convolve)]), 6
    ):
        for operands in (halves, np.ones(3, dtype)), (np.ones(3, dtype), halves):
            assert_same(ours(*operands), theirs(*operands), dtype)
    assert_same(graft.signal.convolve(halves[:0], halves), halves[:0])
    assert_same(graft.matmul(halves[:0], halves[:0]), np.float16(0))


def test_matrices() -> None:
    left, right = noise((3, 9, 20)), noise((9, 20), 1).T
    exact = left.astype(float) @ right.astype(float)
    assert_rounded_once(graft.matmul(left, right), exact)
    unrounded = graft.matmul(left, right, graft.empty(exact.shape, "f4"))
    np.testing.assert_allclose(unrounded.numpy(), exact, atol=1e-6 * abs(exact).max())
    positive = (left.astype(float) @ left.swapaxes(1, 2) + 300 * np.eye(9)).astype("f2")
    assert_rounded_once(graft.linalg.cholesky(positive), np.linalg.cholesky(positive.astype(float)))
    assert_rounded_once(graft.linalg.solve(positive, left), np.linalg.solve(positive.astype(float), left.astype(float)))


def test_a_rank_filter_fills_with_an_f16() -> None:
    wide = graft.empty((1, 1), "f4")
    graft.image.dilate(np.zeros((1, 1), "f2"), 3, border="constant", fill=0.1, out=wide)
    assert wide.item() == float(np.float16(0.1))
