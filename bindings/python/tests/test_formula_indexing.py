"""Subscripts, interpolation and loops in formulas, against NumPy and SciPy."""

from itertools import product
from typing import Any

import numpy as np
import pytest
from common import DTYPES, PADDING, Values, affordable, assert_same, sample
from scipy import ndimage

import graft

MARGIN, FILL = 40, 7


def test_subscripts_read_zero_outside() -> None:
    rows = np.array([0, 4, 5, -1, 2**31, 2**32 + 1, -(2**63), 2**63 - 1, 2])[:, None]
    columns = np.array([0, 6, 7, -1, -128, 3], "i1")
    inside = (rows >= 0) & (rows < 5) & (columns >= 0) & (columns < 7)
    for dtype in affordable(DTYPES, 4):
        host = sample((7, 10), dtype)
        result = graft.eval("a[r, c]", a=graft.asarray(host).T[::-2], r=rows, c=columns)
        assert_same(result, np.where(inside, host.T[::-2][rows % 5, columns % 7], dtype.type(0)))


@pytest.mark.parametrize("dtype", ["u1", "f2", "f4", "i8", "c8"])
def test_subscripts_that_rise_along_long_rows(dtype: str) -> None:
    host, x = sample((3, 3000), np.dtype(dtype)), np.arange(3000)
    for shift in 0, 1, -1, 1500, -2999, 3000, 2**31 - 1500, -(2**31):
        for text, columns in {
            "x + shift": x + shift,
            "shift + x - 2": x + shift - 2,
            "shift - x": shift - x,
            "min(x + 1, shift)": np.minimum(x + 1, shift),
            "max(x - 1, shift)": np.maximum(x - 1, shift),
            "x + x + shift": 2 * x + shift,
        }.items():
            a = graft.asarray(host)
            graft.eval(f"out[y, x] = a[y - 1, {text}]", a=a, shift=shift, out=a)
            expected = np.zeros_like(host)
            expected[1:] = np.where((columns >= 0) & (columns < 3000), host[:2, columns % 3000], host.dtype.type(0))
            assert_same(a, expected)


def test_subscripts_that_overflow_32_bits_stay_outside() -> None:
    ones, out = graft.ones(8, "u1"), graft.empty(8, "u1")
    for scale, offset in (2**32, 0), (1, 2**32), (2**31, 0), (-(2**32), 0), (2**61, 0), (0, 3):
        graft.eval("out[i] = a[i * scale + offset]", a=ones, scale=scale, offset=offset, out=out)
        assert out.tolist() == [0 <= i * scale + offset < 8 for i in range(8)]
    assert graft.eval("a[i]", a=ones, i=np.array([2**64 - 1, 2**63, 2**32, 1], "u8")).tolist() == [0, 0, 0, 1]
    assert graft.eval("out[i] = a[i] + linear(a, i + 0.5) + 1", a=ones[:0], out=out).tolist() == [1] * 8


@pytest.mark.parametrize("shape", [(1, 1), (2, 67), (37, 64), (0, 3)])
def test_a_stencil_into_its_own_input(shape: tuple[int, int]) -> None:
    host = sample(shape, "f4")
    array = graft.asarray(host)
    graft.eval("out[y, x] = a[y - 1, x] + 2 * a[y, x + 1] - a[y + 1, x - 1] + a[y, x]", a=array, out=array)
    weights = [[0, 1, 0], [0, 1, 2], [-1, 0, 0]]
    assert_same(array, ndimage.correlate(host, weights, mode="constant"))


@pytest.mark.parametrize("shape", [(1, 32, 64), (2, 33, 3), (3, 47, 65)])
@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1)])
def test_gathers_over_many_rows_write_only_their_view(shape: tuple[int, int, int], order: tuple[int, ...]) -> None:
    """From 32 rows, a GPU's thread takes a piece of a column."""
    table, plain, column = sample((3, 50), "i2"), sample(shape, "u1"), sample((shape[1], 1), "i1")
    p, y, x = np.indices(shape)
    wide = np.pad(table, ((0, 0), (0, 200))).astype("i8")
    for text, gathered in {
        "let s = table[p, y + x]": wide[p, y + x],
        "let s = 0; for k in 0..3 { s = s + table[k, y + 2 * x] }": wide[:, y + 2 * x].sum(0),
    }.items():
        expected = np.pad(gathered + plain + column, 8)
        canvas = graft.zeros([expected.shape[axis] for axis in order], "i4").transpose(order)
        out = canvas[8:-8, 8:-8, 8:-8]
        graft.eval(text + "; out[p, y, x] = s + plain + column", table=table, plain=plain, column=column, out=out)
        assert_same(canvas, expected.astype("i4"))


def test_indices_mix_with_plain_arrays_and_reductions() -> None:
    host, line = sample((3, 4, 5), "i2"), sample(3, "u1")
    out = graft.empty((5, 4, 3), "i8")
    results = graft.eval(
        "out[k, j, i] = a[i, j, k] * line + size(a, -1) * k; total = sum(a[i, j, k] + j, axis=1)",
        a=host,
        line=line,
        out=out[::-1],
    )
    assert_same(out[::-1], host.T.astype("i8") * line + 5 * np.arange(5)[:, None, None])
    assert_same(results["total"], host.T.sum(1, "i8") + 6)


def taps(method: str, at: Values) -> list[tuple[Values, Values]]:
    """Each sample's position and weight along one axis."""
    if method == "nearest" or at.dtype.kind == "i":
        return [(np.rint(at).astype(int), np.ones(at.shape))]
    base = np.floor(at).astype(int)
    if method == "linear":
        return [(base + k, 1 - abs(at - base - k)) for k in (0, 1)]
    near, far = np.polynomial.Polynomial([1, 0, -2.5, 1.5]), np.polynomial.Polynomial([2, -4, 2.5, -0.5])
    return [(base + k, (near if k in (0, 1) else far)(abs(at - base - k))) for k in (-1, 0, 1, 2)]


def interpolate(method: str, host: Values, border: str, coordinates: list[Values]) -> Any:
    options: Any = {"constant_values": FILL} if border == "constant" else {}
    padded = np.pad(host.astype(np.result_type(host, "f8")), MARGIN, PADDING[border], **options)
    corners = product(*(taps(method, at) for at in coordinates))
    return sum(
        padded[tuple(index + MARGIN for index, _ in corner)] * np.prod([weight for _, weight in corner], axis=0)
        for corner in corners
    )


@pytest.mark.parametrize("border", PADDING)
@pytest.mark.parametrize("method", ["nearest", "linear", "cubic"])
def test_interpolation(method: str, border: str) -> None:
    generator = np.random.default_rng(1)
    layouts = [((6,), "f"), ((1, 2), "ff"), ((5, 7), "ff"), ((4, 9), "if"), ((4, 5, 3), "ffi"), ((3, 4, 5), "fff")]
    for (shape, kinds), dtype in affordable(product(layouts, ["u1", "i4", "f4", "f8", "c8"]), 3, method + border):
        host = sample(shape, dtype) if dtype != "i4" else sample(shape, "i1").astype(dtype)
        spreads = generator.choice([1.5, 30], (len(shape), 300))
        coordinates = [generator.uniform(-spread, size + spread) for size, spread in zip(shape, spreads)]
        coordinates = [at.astype("i4" if kind == "i" else "f4") for at, kind in zip(coordinates, kinds)]
        names = "xyz"[: len(shape)]
        fill = f", fill={FILL}" if border == "constant" else ""
        text = f"{method}(a, {', '.join(names)}, border={border}{fill})"
        result = graft.eval(text, a=host, **dict(zip(names, coordinates)))
        expected = interpolate(method, host, border, [at.astype(f"{at.dtype.kind}8") for at in coordinates])
        np.testing.assert_allclose(result.numpy(), expected, rtol=0, atol=2e-6 * abs(expected).max(), err_msg=text)
        if method != "nearest":
            assert result.dtype == {"u1": "f4", "i4": "f8"}.get(dtype, dtype)


@pytest.mark.parametrize("border", PADDING)
def test_linear_agrees_with_scipy(border: str) -> None:
    host, (y, x) = sample((6, 9), "f8"), np.random.default_rng(2).uniform(-5, 14, (2, 500))
    mode = {"wrap": "grid-wrap", "constant": "grid-constant"}.get(border, border)
    result = graft.eval(f"linear(a, y, x, border={border})", a=host, y=y, x=x)
    np.testing.assert_allclose(result.numpy(), ndimage.map_coordinates(host, [y, x], order=1, mode=mode), atol=1e-13)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_wild_coordinates(dtype: str) -> None:
    at = np.array([5.36e9, -5.36e9, 2.0**32 + 1, 1e30, -1e30, np.inf, -np.inf, np.nan], dtype)
    host = np.array([1, 2, 3], "f4")
    text = "; ".join(
        f"{method}_{border} = {method}(a, at, border={border}{', fill=fill' * (border == 'constant')})"
        for method in ("nearest", "linear", "cubic")
        for border in PADDING
    )
    for name, result in graft.eval(text, a=host, at=at, fill=FILL).items():
        values = result.numpy()
        if name.endswith("constant"):
            assert values.tolist() == [FILL] * 8, name
        elif name.endswith("_nearest"):
            assert values[:5].tolist() == [3, 1, 3, 3, 1], name
        else:
            assert np.isin(values[:5], host).all(), name


def test_nested_loops_make_a_filter() -> None:
    host, weights = sample((9, 21), "u1"), sample((3, 5), "i1")
    text = """
    let s = 0
    for j in 0..size(w, 0) {
      let row = 0
      for i in -radius..radius + 1 { row = row + w[j, i + radius] * a[y + j - 1, x + i] }
      s = s + row
    }
    out[y, x] = s"""
    result = graft.eval(text, a=host, w=weights, radius=2, out=graft.empty(host.shape, "i8"))
    assert_same(result, ndimage.correlate(host.astype("i8"), weights, mode="constant"))


def test_locals_carry_over_in_order() -> None:
    formula = graft.Formula("let p = a; let q = 1; for k in first..last { let t = p; p = q; q = t + q + k }; out = p")
    start = np.array([0, 1, 255], "u1")
    for first, last in (0, 0), (5, 2), (0, 1), (-3, 4), (2**40, 2**40 + 3), (0, 80):
        p, q = start.astype("i8"), np.ones(3, "i8")
        for k in range(first, last):
            p, q = q, p + q + k
        formula(a=start, first=first, last=last, out=(out := graft.empty(3, "i8")))
        assert_same(out, p, (first, last))


def test_a_local_has_the_widest_type_assigned_to_it() -> None:
    single, double = np.ones(2, "f4"), np.full(2, 0.1)
    assert_same(graft.eval("let s = 0; for k in 0..3 { s = s + a }; out = s", a=single), 3 * single)
    assert_same(graft.eval("let s = 0.1; for k in 0..0 { s = a }; out = s", a=single), np.full(2, 0.1, "f4"))
    text = "let s = a; let t = s; for k in 0..2 { t = s; s = b }; out = t"
    assert_same(graft.eval(text, a=single, b=double), double)


def test_cutting_work_into_short_launches_changes_no_bit() -> None:
    text = """
    let s = 0
    for k in 0..50 { s = s + sin(a[y, x + k] + normalf(1, y * 1000 + x, k)) }
    out[y, x] = s; total = sum(s); rows = var(s, axis=1)"""
    host, runs = sample((300, 501), "f4"), []
    with graft.Context() as context:
        array = graft.asarray(host, context=context)
        for milliseconds in 1000, 0.001:
            context.set_launch_time(milliseconds)
            results = graft.eval(text, a=array, out=graft.empty_like(array))
            runs.append(([result.numpy().tobytes() for result in results.values()], context.usage().launches))
        assert runs[0][0] == runs[1][0]
        assert runs[1][1] > 3 * runs[0][1] or not context.is_gpu


def test_back_projection() -> None:
    angles, size = 30, 33
    sinogram, theta = sample((angles, size), "f4"), np.arange(angles) * np.pi / angles
    text = """
    let s = 0
    for a in 0..size(sino, 0) {
      s = s + linear(sino, a, centre + (x - mid)*cosine[a] - (y - mid)*sine[a])
    }
    image[y, x] = s * pi() / size(sino, 0)"""
    tables = {"cosine": np.cos(theta).astype("f4"), "sine": np.sin(theta).astype("f4")}
    result = graft.eval(text, sino=sinogram, centre=16.25, mid=16, image=graft.empty((size, size), "f4"), **tables)
    y, x = np.mgrid[-16:17, -16:17]
    expected = sum(
        np.interp(16.25 + x * np.cos(angle) - y * np.sin(angle), np.arange(-1, size + 1), np.pad(row, 1))
        for angle, row in zip(theta, sinogram)
    )
    np.testing.assert_allclose(result.numpy(), expected * np.pi / angles, atol=3e-5)
