"""Reductions inside expressions, against NumPy's keepdims."""

import numpy as np
import pytest
from common import assert_same, sample
from scipy import special

import graft

SOFTMAX = "let e = exp(a - amax(a, axis={0})); out = e / sum(e, axis={0})"


@pytest.mark.parametrize("shape", [(1, 1), (70, 3), (9, 33), (5, 1000), (3, 4099), (1, 40_000)])
@pytest.mark.parametrize("axis", [0, 1])
def test_softmax_and_standardising(shape, axis):
    a = np.random.default_rng(0).normal(100, 3, shape).astype("f4")
    wide = a.astype("f8")
    assert_same(graft.eval(SOFTMAX.format(axis), a=a), special.softmax(wide, axis).astype("f4"), epsilons=16)
    scaled = graft.eval(f"(a - mean(a, axis={axis})) / sqrt(var(a, axis={axis}) + 1)", a=a)
    expected = (wide - wide.mean(axis, keepdims=True)) / np.sqrt(wide.var(axis, keepdims=True) + 1)
    np.testing.assert_allclose(scaled.numpy(), expected, atol=2e-5)


def test_a_line_that_fits_is_read_once():
    formula = graft.Formula(SOFTMAX.format(-1))
    told = formula.explain(a=np.zeros((50, 1000), "f4"))
    assert "pass 2" not in told and "8 bytes moved" in told


@pytest.mark.parametrize("axes", [(0,), (2,), (0, 2), (1, 2), (0, 1, 2)])
@pytest.mark.parametrize("name", ["sum", "amin", "amax", "any", "all"])
def test_axes_are_kept_inside_an_expression(name, axes):
    a = sample((4, 5, 7), "i2")[:, ::-1, 1:]
    kept = getattr(np, name)(a, axes, keepdims=True).astype("i8")
    results = graft.eval(f"kept = {name}(a, axis={axes}) + 1; full = a * {name}(a, axis={axes})", a=graft.asarray(a))
    assert results["kept"].tolist() == (kept + 1).tolist()
    assert results["full"].tolist() == (a * kept).tolist()


def test_reductions_nest_and_outputs_are_read_back():
    a = sample((6, 50), "f8")
    results = graft.eval(
        "m = mean(a, axis=1); d = sum(abs(a - m), axis=1); top = amax(std(a, axis=0)); p = argmax(a, axis=1) + 0", a=a
    )
    assert_same(results["m"], a.mean(1), epsilons=4)
    assert_same(results["d"], abs(a - a.mean(1, keepdims=True)).sum(1), epsilons=8)
    assert_same(results["top"], a.std(0).max(), epsilons=8)
    assert_same(results["p"], a.argmax(1, keepdims=True))


def test_a_reduced_value_counts_once_in_a_further_reduction():
    a = sample((6, 50), "i1")
    assert graft.eval("sum(amax(a, axis=1))", a=a).item() == a.max(1).sum()
    assert graft.eval("mean(sum(a, axis=0) + 0.0)", a=a).item() == pytest.approx(a.sum(0).mean())


@pytest.mark.parametrize("axis", [0, 1])
def test_in_place(axis):
    host = sample((40, 64), "f4")
    a = graft.asarray(host)
    graft.eval(f"a = a - amin(a, axis={axis})", a=a)
    assert_same(a, host - host.min(axis, keepdims=True))


def test_no_elements():
    assert graft.eval("a - mean(a, axis=1)", a=np.zeros((3, 0))).shape == (3, 0)
    assert graft.eval("sum(a, axis=1) + 1", a=np.zeros((2, 0))).tolist() == [[1], [1]]


@pytest.mark.parametrize("length", [3, 20, 700, 1500, 9000])
def test_deviations_of_huge_flat_and_spoilt_rows(length):
    rows = np.random.default_rng(0).normal(size=(9, length))
    rows[1] *= 1e30
    rows[2], rows[3], rows[4, 0], rows[5, -1], rows[6, 1] = 0.1, 1000 + rows[3] / 100, 1e4, -3e38, np.nan
    rows = rows.astype("f4")
    expected = rows.astype("f8").std(1, keepdims=True)
    expected[2] = 0
    for formula, a in ("std(a, axis=1) + 0 * a", rows), ("std(a, axis=1)", rows), ("std(a, axis=0)", rows.T.copy()):
        result = graft.eval(formula, a=a).numpy().reshape(9, -1)[:, :1]
        np.testing.assert_allclose(result, expected, rtol=5e-7, err_msg=formula)
