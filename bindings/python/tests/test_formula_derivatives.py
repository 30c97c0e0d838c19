"""derivative() against complex steps, which are exact to rounding, and against closed forms."""

import numpy as np
import pytest
from common import affordable, assert_same
from scipy import special

import graft

X = np.array([0.11, 0.37, 0.62, 0.93])
STEP = 1e-30
NAMES = vars(np) | {"erf": special.erf, "erfc": special.erfc, "tgamma": special.gamma, "lgamma": special.loggamma}

ANALYTIC = [
    *[f"{name}(x)" for name in "exp exp2 expm1 log log2 log10 log1p sqrt sin cos tan sinh cosh tanh".split()],  # noqa: SIM905
    *[f"{name}(x)" for name in "arcsin arccos arctan arcsinh arctanh erf erfc tgamma lgamma sinc square".split()],  # noqa: SIM905
    *["arccosh(1 + x)", "x**3 - 1 / x", "x**2.5", "2.5**x", "x**x", "x**-2", "sin(x * x) / (1 + exp(-x))"],
]
CLOSED = {
    "cbrt(x)": X ** (-2 / 3) / 3,
    "hypot(x, 2 * x + 1)": (5 * X + 2) / np.hypot(X, 2 * X + 1),
    "atan2(x, 1 - x)": 1 / (X**2 + (1 - X) ** 2),
    "abs(x - 0.5)": np.sign(X - 0.5),
    "min(x, 0.5) + 2 * max(x, 0.5)": 1.0 + (X > 0.5),
    "clamp(3 * x, 1, 2)": np.array([0.0, 3, 3, 0]),
    "floor(9 * x) + (9 * x) % 2": np.full(4, 9.0),
    "fmod(2, x)": -np.floor(2 / X),
    "copysign(x, -1) + fma(x, x, x)": 2 * X,
    "ldexp(x, 3) + i32(x)": np.full(4, 8.0),
    "erfinv(x)": np.sqrt(np.pi) / 2 * np.exp(special.erfinv(X) ** 2),
    "j0(9 * x)": 9 * special.jvp(0, 9 * X),
    "j1(9 * x)": 9 * special.jvp(1, 9 * X),
    "i0(9 * x)": 9 * special.ivp(0, 9 * X),
    "i1(9 * x)": 9 * special.ivp(1, 9 * X),
    "abs(exp(complex(x, 2 * x)))": np.exp(X),
    "norm([x, 2 * x, 1])": 5 * X / np.sqrt(5 * X**2 + 1),
    "sum(solve([[x, 1], [0, 2]], [3, 4]))": -1 / X**2,
    "derivative(sin(2 * x), x)": -4 * np.sin(2 * X),
    "7": np.zeros(4),
}


def test_against_complex_steps():
    for text in affordable(ANALYTIC, on_gpu=12):
        expected = eval(text, NAMES | {"x": X + STEP * 1j}).imag / STEP
        assert_same(graft.eval(f"derivative({text}, x)", x=X), expected, text, epsilons=200)


def test_against_closed_forms():
    for text in affordable(CLOSED, on_gpu=12):
        assert_same(graft.eval(f"derivative({text}, x)", x=X), CLOSED[text], text, epsilons=200)


def test_through_branches_loops_functions_and_vectors():
    text = """
    fn step(v, rate) { if v > 0.5 { return v * rate }; return sin(v) + rate**2 }
    let history = zeros(30); let s = x
    for k in 0..30 { if k > 40 * x { break }; s = step(s, r); history[k] = s }
    let total = 0
    for k in 0..i32(40 * x) max 30 { total += history[k] * history[k + 1] }
    by_x = derivative(total, x); by_r = derivative(total, r)
    """

    def total(x, r):
        history, s = np.zeros(31, complex), x
        for k in range(min(int(40 * x.real) + 1, 30)):
            history[k] = s = s * r if s.real > 0.5 else np.sin(s) + r**2
        return (history[:-1] * history[1:])[: round(40 * x.real)].sum()

    results = graft.eval(text, x=X, r=0.7)
    np.testing.assert_allclose(results["by_x"].numpy(), [total(x + STEP * 1j, 0.7).imag / STEP for x in X], 1e-12)
    np.testing.assert_allclose(results["by_r"].numpy(), [total(x, 0.7 + STEP * 1j).imag / STEP for x in X], 1e-12)


def test_by_a_local_that_changes_in_a_loop():
    text = "let t = 1.0 + 0 * x; for k in 0..8 { let f = t * t - x; t -= f / derivative(f, t) }; t"
    assert_same(graft.eval(text, x=X), np.sqrt(X), epsilons=2)


def test_by_a_vector_gives_a_gradient_and_a_jacobian():
    text = (
        "let p = [x[i], 2.0]; g[i, :] = derivative(p[0] * p[1]**2, p); j[i, :, :] = derivative([p[0] * p[1], p[1]], p)"
    )
    results = graft.eval(text, x=X, g=graft.empty((4, 2)), j=graft.empty((4, 2, 2)))
    assert results["g"].tolist() == [[4, 4 * x] for x in X]
    assert results["j"].tolist() == [[[2, x], [0, 1]] for x in X]


def test_by_a_number_inside_and_outside_a_sum():
    results = graft.eval("inside = sum(derivative((x - c)**2, c)); outside = derivative(mean((x - c)**2), c)", x=X, c=2)
    assert results["inside"].item() == pytest.approx(-2 * (X - 2).sum())
    assert results["outside"].item() == pytest.approx(-2 * (X - 2).mean())


def test_samples_follow_their_coordinates():
    y, x = np.indices((6, 7))
    values = {"plane": 3.0 * y - 2 * x, "bowl": 1.0 * y * y + x * y, "u": 2 + X, "v": 3 - X}
    text = """a = derivative(linear(plane, u, v), u)
              b = derivative(cubic(bowl, u, v), u); c = derivative(cubic(bowl, u, v), v)"""
    results = graft.eval(text, **values)
    for name, expected in {"a": np.full(4, 3.0), "b": 7 + X, "c": 2 + X}.items():
        assert_same(results[name], expected, name, epsilons=64)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("derivative(x**p, x)", [0, 1, 0, 0]),
        ("derivative(x**(p + 0.5), p)", [0] * 4),
        ("derivative(x > 0 ? sqrt(x) : 2 * x, x)", [2] * 4),
        ("derivative(sinc(x) + j1(x), x)", [0.5] * 4),
        ("derivative(p + sqrt(x), p)", [1] * 4),
    ],
)
def test_zero_gives_no_nan_where_a_limit_exists(text, expected):
    formula = graft.Formula(f"let shape = x + p; {text}")
    assert formula(x=np.zeros(4), p=np.array([0, 1, 2, 2.5])).tolist() == expected


def test_a_derivative_has_the_precision_of_its_value():
    assert_same(graft.eval("derivative(a * gain**2, gain)", a=np.array([1, 2], "u1"), gain=3), np.array([6, 12], "f4"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("derivative(x, 2 * x)", "a value and a name"),
        ("over i in 0..4; derivative(x[i], i)", "let position = i"),
        ("derivative(amax(x), x)", "inside the reduction"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(graft.FormulaError, match=message):
        graft.eval(text, x=X)
