"""Small vectors and matrices inside a formula, against NumPy."""

import numpy as np
import pytest
from common import assert_same, sample

import graft

GENERATOR = np.random.default_rng(0)
P, Q = GENERATOR.normal(size=(2, 70, 3))
M = GENERATOR.normal(size=(70, 3, 3))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 * p[i, :] - sin(q[i, :])", 2 * P - np.sin(Q)),
        ("where(p[i, :] > 0, q[i, :], [1, 2, 3])", np.where(P > 0, Q, [1, 2, 3])),
        ("cross(p[i, :], q[i, :])", np.cross(P, Q)),
        ("dot(p[i, :], q[i, :])", np.vecdot(P, Q)),
        ("norm(p[i, :])", np.linalg.norm(P, axis=1)),
        ("m[i, :, :] @ p[i, :] + q[0, :]", np.einsum("nij,nj->ni", M, P) + Q[0]),
        ("p[i, :] @ m[i, :, :]", np.einsum("ni,nij->nj", P, M)),
        ("transpose(m[i, :, :]) @ m[i, :, :] + eye(3)", M.mT @ M + np.eye(3)),
        ("solve(m[i, :, :], p[i, :])", np.linalg.solve(M, P[..., None])[..., 0]),
        ("solve(m[i, :, :], eye(3))", np.linalg.inv(M)),
        ("solve([[0, 1], [2, 0]], [p[i, 0], p[i, 1]])", P[:, [1, 0]] * [0.5, 1]),
        ("m[i, :, 1]", M[:, :, 1]),
        ("sum(m[i, :, :], axis=0) + var(p[i, :])", M.sum(1) + P.var(1)[:, None]),
        ("argmax(p[i, :])", P.argmax(1)),
        ("p[i + 1, :]", np.vstack([P[1:], np.zeros(3)])),
    ],
)
def test_values(text, expected):
    out = graft.empty(expected.shape)
    formula = graft.Formula(f"out[i{', :' * (expected.ndim - 1)}] = {text}")
    formula(out=out, **{name: {"p": P, "q": Q, "m": M}[name] for name in formula.inputs})
    np.testing.assert_allclose(out.numpy(), expected, rtol=1e-11, atol=1e-14)


@pytest.mark.parametrize("size", [4, 16, 17, 1024])
def test_any_subscript_reads_and_writes(size):
    places = np.array([-(2**40), -1, 0, 1, size - 1, size, 2**32])
    text = f"let v = zeros({size}); v[1] = 2; v[k] += 5; total = sum(v); read = v[k]"
    results = graft.eval(text, k=places)
    assert results["total"].tolist() == [2, 2, 7, 7, 7, 2, 2]
    assert results["read"].tolist() == [0, 0, 5, 7, 5, 0, 0]


@pytest.mark.parametrize("length", [5, 40])
def test_each_row_is_sorted_in_a_local(length):
    rows = sample((50, length), "f4")
    text = """let v = a[r, :]
    for i in 1..size(v, 0) {
      for j in 0..i {
        let k = i - j
        if v[k - 1] <= v[k] { break }
        let t = v[k]; v[k] = v[k - 1]; v[k - 1] = t
      }
    }
    out[r, :] = v"""
    assert_same(graft.eval(text, a=rows, out=graft.empty(rows.shape, "f4")), np.sort(rows))


def test_normal_equations_fit_a_polynomial_to_each_row():
    x, y = np.linspace(-1, 1, 25), GENERATOR.normal(size=(9, 25))
    text = """let h = zeros(size(out, 1), size(out, 1)); let g = zeros(size(out, 1))
    for t in 0..size(x, 0) {
      for i in 0..size(g, 0) {
        g[i] += x[t]**i * y[n, t]
        for j in 0..size(g, 0) { h[i, j] += x[t]**(i + j) }
      }
    }
    out[n, :] = solve(h, g)"""
    fitted = graft.eval(text, x=x, y=y, out=graft.empty((9, 4)))
    np.testing.assert_allclose(fitted.numpy(), np.polynomial.polynomial.polyfit(x, y.T, 3).T, rtol=1e-9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("out = [a, a]", r"out\[i, :\]"),
        ("sum([a, a] + [1, 2, 3])", r"\(2\) and \(3\)"),
        ("sum([[a, a], [a]])", "rows differ"),
        ("sum([a, a] @ [1, 2, 3])", "inner sizes"),
        ("sum(solve([a, a], [1, 2]))", "square"),
        ("if [a, a] { out = 1 }", "one value"),
        ("sum(zeros(i64(a)))", "literal"),
        ("let v = [a, a]; v = [1, 2, 3]; v[0]", "shape"),
        ("let v = [a, a]; v[0.5]", "integers"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(graft.Error, match=message):
        graft.eval(text, a=P)
