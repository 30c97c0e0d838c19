"""Fits, against SciPy, closed forms and the scatter of simulated data."""

import re

import numpy as np
import pytest
from common import ROOT, affordable
from fit_problems import PROBLEMS
from scipy import ndimage, optimize, special

import graft

CONVERGED, ITERATIONS, SINGULAR, NOT_FINITE, TOO_FEW = range(5)
DECAY = "height * exp(-t / tau) + floor"
DECAY_START = {"height": 50, "tau": 1, "floor": 1}
SPOT = "floor + height * exp(-((y - row)**2 + (x - column)**2) / (2 * width**2))"
Y, X = np.arange(7)[:, None], np.arange(7)


def decay(t, height, tau, floor):
    return height * np.exp(-t / tau) + floor


def decays(shape, samples=40, seed=0, noise=1):
    t = np.linspace(0, 10, samples)
    return t, decay(t, 100, 2, 5) + noise * np.random.default_rng(seed).normal(size=(*shape, samples))


def spot(floor, height, row, column, width):
    return floor + height * np.exp(-((Y - row) ** 2 + (X - column) ** 2) / (2 * width**2))


def stacked(results):
    return np.stack([values.numpy() for values in results.values()], -1)


def minimised(residuals, start, **options):
    return optimize.least_squares(residuals, start, "3-point", ftol=1e-15, xtol=1e-15, gtol=1e-15, **options)


@pytest.mark.parametrize("name", affordable(PROBLEMS, on_gpu=6))
def test_hard_problems_to_six_digits(name):
    problem = PROBLEMS[name]
    data = problem.data()
    fit = graft.fit(problem.model, data, dict(zip(problem.names, problem.start)), {"x": problem.x})
    assert fit.status.numpy() == CONVERGED
    # Terms of a sum may change places, so SciPy starts near our minimum. It must be as low as that near the truth.
    found = stacked(fit.parameters)
    np.testing.assert_allclose(found, problem.solved_by_scipy(data, found * (1 + 1e-4), "lm"), rtol=1e-6)
    lowest = np.sum((problem.values(problem.solved_by_scipy(data, problem.truth, "lm")) - data) ** 2) / 2
    assert fit.cost.numpy() == pytest.approx(lowest, rel=1e-6)


def test_large_residuals():
    x, start = np.arange(1, 21) / 5, {"a": 25, "b": 5, "c": -5, "d": -1}
    fit = graft.fit("(a + x * b - exp(x))**2 + (c + d * sin(x) - cos(x))**2", 0 * x, start, {"x": x})
    best = minimised(
        lambda p: (p[0] + x * p[1] - np.exp(x)) ** 2 + (p[2] + p[3] * np.sin(x) - np.cos(x)) ** 2, [25, 5, -5, -1]
    )
    assert fit.status.numpy() == CONVERGED
    assert fit.cost.numpy() == pytest.approx(best.cost, rel=1e-12)


@pytest.mark.parametrize("samples", [4, 40, 700])
@pytest.mark.parametrize(("dtype", "close"), [("f8", 1e-5), ("f4", 3e-3)])
@pytest.mark.parametrize("has_sigma", [False, True])
def test_as_curve_fit(samples, dtype, close, has_sigma):
    t, data = decays((2, 3), samples, noise=0.3)
    data, sigma = data.astype(dtype), np.linspace(0.2, 0.5, samples) if has_sigma else None
    fit = graft.fit(DECAY, data, DECAY_START, {"t": t}, sigma=sigma)
    assert (fit.cost.dtype, fit.covariance.shape, fit.status.dtype) == (dtype, (2, 3, 3, 3), np.int32)
    assert not fit.status.numpy().any()
    assert 2 < fit.iterations.numpy().min() <= fit.iterations.numpy().max() < 25
    for at in np.ndindex(2, 3):
        exact = data[at].astype("f8")
        best, covariance = optimize.curve_fit(decay, t, exact, [100, 2, 5], sigma, has_sigma, ftol=1e-14, xtol=1e-14)
        errors = np.sqrt(np.diag(covariance))
        assert np.all(abs(stacked(fit.parameters)[at] - best) < close * errors + 4 * np.finfo(dtype).eps * best)
        np.testing.assert_allclose(stacked(fit.errors)[at], errors, rtol=close)
        assert np.all(abs(fit.covariance.numpy()[at] - covariance) < 2 * close * np.outer(errors, errors))
        residuals = (decay(t, *best) - exact) / (sigma if has_sigma else 1)
        assert fit.cost.numpy()[at] == pytest.approx(residuals @ residuals / 2, rel=close)


def test_spots_reach_the_cramer_rao_bound():
    truth = np.array([10, 200, 3.2, 2.7, 1.3])
    spots = np.random.default_rng(1).poisson(spot(*truth), (8000, 7, 7)).astype("u2")
    start = {"floor": 5, "height": spots.max(axis=(1, 2)), "row": 3, "column": 3, "width": 1}
    fit = graft.fit(SPOT, spots, start, {"y": Y, "x": X}, axes=2, estimator="Poisson")
    slopes = np.array([spot(*(truth + 1e-30j * unit)).imag.ravel() * 1e30 for unit in np.eye(5)])
    bound = np.sqrt(np.diag(np.linalg.inv(slopes / spot(*truth).ravel() @ slopes.T)))
    assert not fit.status.numpy().any()
    np.testing.assert_allclose(stacked(fit.parameters).std(axis=0), bound, rtol=0.03)
    np.testing.assert_allclose(stacked(fit.errors).mean(axis=0), bound, rtol=0.01)
    assert np.all(abs(stacked(fit.parameters).mean(axis=0) - truth) < 0.1 * bound)


@pytest.mark.parametrize(("height", "floor"), [(20, 0.3), (1e6, 1e4)])
@pytest.mark.parametrize(("dtype", "close"), [("f8", 1e-4), ("i4", 2e-2)])
def test_poisson_maximises_the_likelihood(height, floor, dtype, close):
    t = np.linspace(0, 10, 64)
    counts = np.random.default_rng(2).poisson(decay(t, height, 1.5, floor), (5, 64))
    start = {"height": height / 3, "tau": 3, "floor": 2 * floor}
    fit = graft.fit(DECAY, counts.astype(dtype), start, {"t": t}, estimator="poisson")
    assert not fit.status.numpy().any()
    for own, found, errors, cost in zip(counts, stacked(fit.parameters), stacked(fit.errors), fit.cost.numpy()):

        def deviances(parameters, own=own):
            model = decay(t, *parameters)
            return np.sign(model - own) * np.sqrt(2 * abs(model - own + special.xlog1py(own, (own - model) / model)))

        best = minimised(deviances, [height, 1.5, floor], x_scale="jac", bounds=(0, np.inf))
        assert np.all(abs(found - best.x) < close * errors)
        assert cost == pytest.approx(best.cost, rel=1e-3)


def test_huber_resists_outliers_and_knows_its_errors():
    t, data = decays((1500,), 60, noise=0.5)
    data[np.random.default_rng(3).random(data.shape) < 0.05] += 40
    fit = graft.fit(DECAY, data, DECAY_START, {"t": t}, estimator="huber", sigma=0.5, threshold=1.345)
    assert not fit.status.numpy().any()
    found = stacked(fit.parameters)
    for at in range(3):
        best = minimised(lambda p, at=at: (decay(t, *p) - data[at]) / 0.5, [100, 2, 5], loss="huber", f_scale=1.345)
        np.testing.assert_allclose(found[at], best.x, rtol=1e-6)
        assert fit.cost.numpy()[at] == pytest.approx(best.cost)
    scatter = np.subtract(*np.quantile(found, [0.8413, 0.1587], axis=0)) / 2
    np.testing.assert_allclose(np.median(stacked(fit.errors), axis=0), scatter, rtol=0.1)


@pytest.mark.parametrize(
    "bounds", [{"tau": (0.5, 1.8)}, {"floor": (7, None), "height": (None, 95)}, {"tau": (1.9, 9), "height": (0, 1e3)}]
)
def test_bounds(bounds):
    t, data = decays((3,))
    fit = graft.fit(DECAY, data, DECAY_START, {"t": t}, bounds=bounds)
    assert not fit.status.numpy().any()
    low, high = np.array([bounds.get(name, (None, None)) for name in DECAY_START], float).T
    limits = np.nan_to_num(low, nan=-np.inf), np.nan_to_num(high, nan=np.inf)
    for own, found in zip(data, stacked(fit.parameters)):
        best = minimised(lambda p, own=own: decay(t, *p) - own, np.clip([90, 2, 5], *limits), bounds=limits)
        np.testing.assert_allclose(found, best.x, rtol=1e-6)


@pytest.mark.parametrize("samples", [40, 300])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_bad_fit_says_why_and_spoils_no_other(samples, dtype):
    t, good = decays((10,), samples)
    data, times, taus = good.astype(dtype), np.tile(t, (10, 1)), np.ones(10)
    data[1], data[2, 2:], data[3, 7], taus[4], times[5], data[6] = np.nan, np.nan, np.inf, np.nan, 1, 0
    data[7, ::3] = times[7, ::3] = np.nan
    fit = graft.fit(DECAY, data, {**DECAY_START, "tau": taus}, {"t": times})
    statuses = fit.status.numpy()
    assert list(np.delete(statuses, 6)) == [0, TOO_FEW, TOO_FEW, NOT_FINITE, NOT_FINITE, SINGULAR, 0, 0, 0]
    assert statuses[6] != CONVERGED
    assert np.isnan(stacked(fit.parameters)[1:5]).all()
    assert np.isnan(fit.covariance.numpy()[1:6]).all()
    clean = graft.fit(DECAY, good.astype(dtype), {**DECAY_START, "tau": np.ones(10)}, {"t": np.tile(t, (10, 1))})
    np.testing.assert_array_equal(stacked(fit.parameters)[[0, 8, 9]], stacked(clean.parameters)[[0, 8, 9]])
    kept = ~np.isnan(data[7])
    best, covariance = optimize.curve_fit(decay, t[kept], good[7, kept], [100, 2, 5])
    np.testing.assert_allclose(stacked(fit.parameters)[7], best, rtol=1e-4)
    np.testing.assert_allclose(stacked(fit.errors)[7], np.sqrt(np.diag(covariance)), rtol=1e-3)


@pytest.mark.parametrize("samples", [12, 13])
def test_among_many_fits_some_miss_samples_or_overflow(samples):
    t, data = decays((20,), samples)
    data[3, 5], data[7, ::2], data[11, 0] = np.nan, np.nan, np.inf
    model, start = DECAY + " + 1 / (1 + exp(far / tau))", DECAY_START
    known = {"t": t, "far": np.where((np.arange(20)[:, None] == 15) & (t == 0), 1e4, 30)}
    few = graft.fit(model, data.astype("f4"), start, known)
    many = graft.fit(model, np.tile(data.astype("f4"), (820, 1, 1)), start, known)
    assert (many.status.numpy() == np.where(np.arange(20) == 11, NOT_FINITE, CONVERGED)).all()
    for fit in 0, 3, 7, 15:
        used = ~np.isnan(data[fit])
        expected = optimize.curve_fit(decay, t[used], data[fit, used], [50, 1, 1])[0]
        assert (abs(stacked(many.parameters)[:, fit] - expected) < 0.01 * stacked(few.errors)[fit]).all()


def test_other_failures():
    t, data = decays((2,))

    def statuses(*arguments, **options):
        return set(graft.fit(*arguments, {"t": t}, **options).status.numpy())

    assert statuses(DECAY, data, DECAY_START, max_iterations=2) == {ITERATIONS}
    assert statuses(DECAY, data, DECAY_START, sigma=t - 1) == {NOT_FINITE}
    assert statuses(DECAY, data - 20, DECAY_START, estimator="poisson") == {NOT_FINITE}
    assert statuses(DECAY, data * 1e-170, DECAY_START) == {NOT_FINITE}
    for dtype in "f4", "f8":
        assert statuses("a * b * exp(-t / 2)", data.astype(dtype), {"a": 3, "b": 7}) == {SINGULAR}
        assert statuses("a + 0 * b * t", data.astype(dtype), {"a": 3, "b": 7}) == {SINGULAR}
    assert list(graft.fit("a", np.empty((2, 0)), {"a": 1}).status.numpy()) == [TOO_FEW] * 2
    assert graft.fit("a", np.empty((0, 5)), {"a": 1}).covariance.shape == (0, 1, 1)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_data_without_noise(dtype):
    t, data = decays((), noise=0)
    fit = graft.fit(DECAY, data.astype(dtype), DECAY_START, {"t": t})
    assert fit.status.numpy() == CONVERGED
    np.testing.assert_allclose(stacked(fit.parameters), [100, 2, 5], rtol=100 * np.finfo(dtype).eps)
    exact = graft.fit("a + b * x", np.array([1, 3], dtype), {"a": 0, "b": 0}, {"x": [0, 1]})
    assert exact.status.numpy() == CONVERGED
    np.testing.assert_allclose(stacked(exact.parameters), [1, 2], rtol=1e-6)
    assert np.isposinf(stacked(exact.errors)).all()


@pytest.mark.parametrize("shape", [(300_001,), (301, 703), (40_000, 3)])
def test_one_long_fit(shape):
    t, data = decays((), int(np.prod(shape)))
    fit = graft.fit(DECAY, data.astype("f4").reshape(shape), DECAY_START, {"t": t.reshape(shape)}, axes=len(shape))
    best, covariance = optimize.curve_fit(decay, t, data, [100, 2, 5])
    assert fit.status.numpy() == CONVERGED
    assert np.all(abs(stacked(fit.parameters) - best) < 0.02 * np.sqrt(np.diag(covariance)))
    np.testing.assert_allclose(stacked(fit.errors), np.sqrt(np.diag(covariance)), rtol=1e-3)


@pytest.mark.parametrize("count", [9, 13, 32])
def test_many_parameters(count):
    x = np.linspace(0, np.pi, 100)
    basis = np.cos(np.outer(x, np.arange(count)))
    data = np.random.default_rng(4).normal(size=(2, 100))
    model = " + ".join(f"p{k} * cos({k} * x)" for k in range(count))
    fit = graft.fit(model, data, {f"p{k}": 0 for k in range(count)}, {"x": x})
    best, squares, *_ = np.linalg.lstsq(basis, data.T, rcond=None)
    assert not fit.status.numpy().any()
    np.testing.assert_allclose(stacked(fit.parameters), best.T, atol=1e-10)
    expected = np.linalg.inv(basis.T @ basis) * squares[:, None, None] / (100 - count)
    np.testing.assert_allclose(fit.covariance.numpy(), expected, atol=1e-10)


def test_many_peaks_from_far_starts_within_bounds():
    x = np.linspace(0, 10, 120)
    truth = np.array([0.5, 4, 2, 0.3, 2, 4.2, 0.5, 7, 6, 0.4, 3, 8.3, 0.6])
    names = ["floor", *(f"{name}{k}" for k in range(4) for name in ("height", "centre", "width"))]
    model = "floor + " + " + ".join(f"height{k} / (1 + ((x - centre{k}) / width{k})**2)" for k in range(4))

    def spectrum(values):
        return eval(model, dict(zip(names, values), x=x))

    data = spectrum(truth) + np.random.default_rng(0).normal(0, 0.05, (3, len(x)))
    data[2] = np.nan
    start = np.array([0, *(value for centre in (2.4, 3.9, 6.4, 8) for value in (1, centre, 1))])
    bounds = dict.fromkeys(names[3::3], (0.05, 2))
    fit = graft.fit(model, data, dict(zip(names, start)), {"x": x}, bounds=bounds)
    assert fit.status.tolist() == [CONVERGED, CONVERGED, TOO_FEW]
    for row in 0, 1:
        best, covariance = optimize.curve_fit(
            lambda _, *values: spectrum(values), x, data[row], truth, xtol=1e-12, ftol=1e-12
        )
        np.testing.assert_allclose(stacked(fit.parameters)[row], best, rtol=1e-6)
        np.testing.assert_allclose(stacked(fit.errors)[row], np.sqrt(covariance.diagonal()), rtol=1e-4)


def test_a_model_may_use_the_whole_language_and_any_names():
    model = """
    fn model(v) { return v }
    fn solved(x, centre) { if abs(x - centre) > 1e3 { return 0 }; return exp(-(x - centre)**2) }
    let tally = 0
    for fit in 0..peaks { tally += shares[fit] * solved(data, trial + 2 * fit) }
    curve = status * model(tally)
    if (flags & 1) == 1 { curve = curve + row }
    """
    x, flags, shares = np.linspace(-3, 8, 50), np.arange(50), np.array([1, 0.5, 0.25])
    data = 7 * np.exp(-((x[:, None] - 0.4 - [0, 2, 4]) ** 2)) @ shares + 3 * (flags % 2)
    known = {"data": x, "flags": flags, "shares": shares, "peaks": 3}
    fit = graft.fit(model, data, {"status": 1, "trial": 0, "row": 0}, known)
    np.testing.assert_allclose(stacked(fit.parameters), [7, 0.4, 3], rtol=1e-10)


@pytest.mark.parametrize("method", ["linear", "cubic"])
def test_a_model_may_sample_an_image(method):
    generator = np.random.default_rng(5)
    texture = ndimage.gaussian_filter(generator.normal(size=(60, 60)), 3) * 1000
    shifts = generator.uniform(-1.5, 1.5, (200, 2))
    shifts[:100] = np.rint(shifts[:100])
    moved = [ndimage.shift(texture, -shift)[20:36, 20:36] for shift in shifts] + generator.normal(size=(200, 16, 16))
    known = {"texture": texture, "y": np.arange(20, 36)[:, None], "x": np.arange(20, 36)}
    model = f"gain * {method}(texture, y + down, x + across)"
    fit = graft.fit(model, moved.astype("f4"), {"down": 0.1, "across": 0.1, "gain": 1}, known, axes=2)
    assert not fit.status.numpy().any()
    np.testing.assert_allclose(stacked(fit.parameters)[:, :2], shifts, atol=0.03)


def test_views_and_broadcasting():
    t, data = decays((3, 4))
    stretch = np.arange(1, 5.0)
    turned = graft.asarray(np.ascontiguousarray(data.T[::-1])).T[:, :, ::-1]
    known = {"t": t * stretch[:, None]}
    fit = graft.fit(DECAY, turned, {**DECAY_START, "height": np.full((3, 1), 80), "tau": stretch}, known)
    plain = graft.fit(DECAY, data, DECAY_START, {"t": t})
    np.testing.assert_allclose(fit.parameters["tau"].numpy(), plain.parameters["tau"].numpy() * stretch, rtol=1e-8)


@pytest.mark.parametrize(
    ("model", "changes", "words"),
    [
        ("a * x + b", {}, "reads b, which is neither a parameter nor known"),
        ("a * x", {"start": {"a": 1, "b": 2}}, "start has 'b', which the model does not use"),
        ("a", {}, "known has 'x', which the model does not use"),
        ("a * x", {"start": {"a": 1, "x": 2}}, "x is in both"),
        ("let u = x\na * u ^ 2", {}, r"line 2, column 7: \^ is not an operator"),
        ("let u = x\n\na * (u & a)", {}, "line 3, column 8"),
        ("a * x[0, 1]", {}, "line 1, column 5: x has rank 1"),
        ("u = a; v = x", {}, "one output"),
        ("a * x / sum(x)", {}, "cannot reduce over the samples"),
        ("complex(a, x)", {}, "is complex"),
        ("x[i32(a)] + x", {}, "both whole and by subscripts"),
        ("a * x", {"known": {"x": np.ones(4)}}, r"x has shape \(4,?\), which does not broadcast to \(3, 5\)"),
        ("a * x", {"start": {"a": np.ones(5)}}, "the start of a has shape"),
        ("a * x", {"start": {"a": 1j}}, "the start of a is complex"),
        ("x", {"start": {}}, "no parameters"),
        ("a * x", {"start": [1]}, "start"),
        ("a * x", {"axes": 3}, "axes is 3"),
        ("a * x", {"sigma": np.ones(3)}, "sigma has shape"),
        ("a * x", {"sigma": 1, "estimator": "poisson"}, "sigma is given"),
        ("a * x", {"estimator": "cauchy"}, "estimator"),
        ("a * x", {"threshold": 2}, "only the huber"),
        ("a * x", {"bounds": {"x": (0, 1)}}, "bounds has 'x'"),
        ("a * x", {"bounds": {"a": (1, 0)}}, "the bounds of a are 1 and 0"),
        ("a * x", {"max_iterations": 10**6}, "max_iterations is"),
        ("a * x", {"tolerance": float("nan")}, "tolerance is"),
        ("a * x", {"data": np.ones((3, 5), "c8")}, "must be real"),
        ("+".join(f"p{k}" for k in range(33)) + "+x", {"start": {f"p{k}": 0 for k in range(33)}}, "32 parameters"),
    ],
)
def test_errors(model, changes, words):
    arguments = {"data": np.ones((3, 5)), "start": {"a": 1}, "known": {"x": np.arange(5)}, **changes}
    with pytest.raises(graft.Error, match=words):
        graft.fit(model, **arguments)


READY = re.findall(r"\| (.+) \| `(.+)` \|", (ROOT / "docs" / "fits.md").read_text("utf-8").split("\n## ")[3])


@pytest.mark.parametrize(("title", "model"), affordable(READY, on_gpu=4))
def test_the_manuals_models(title, model):
    y, x, t = np.arange(9.0)[:, None], np.arange(9.0), np.linspace(0, 12, 81).reshape(9, 9)
    dy, dx, fine = y - 4.3, x - 3.8, np.arange(-60, 61) / 8
    u, v = dx * np.cos(0.4) + dy * np.sin(0.4), dy * np.cos(0.4) - dx * np.sin(0.4)
    expected = {
        "Gaussian peak": 3 + 90 * np.exp(-(dx**2) / 4.5),
        "Gaussian spot": 3 + 90 * np.exp(-(dy**2 + dx**2) / 4.5),
        "Turned elliptical spot": 3 + 90 * np.exp(-(u**2) / 12.5 - v**2 / 4.5),
        "Spot, summed over each pixel": 3
        + 900 * np.outer(*(np.diff(special.ndtr((np.arange(10) - c) / 1.5)) for c in (4.8, 4.3))),
        "Decay": 3 + 90 * np.exp(-t),
        "Two decays": 3 + 36 * np.exp(-t) + 54 * np.exp(-t / 4),
        "Inversion recovery": abs(90 - 180 * np.exp(-t)),
        "Lorentzian peak": 3 + 90 * 2.25 / (2.25 + dx**2),
        "Pseudo-Voigt peak": 3 + 36 * 2.25 / (2.25 + dx**2) + 54 * 0.5 ** (dx**2 / 2.25),
        "Measured point-spread function": 3 + 900 * np.exp(-(dy**2 + dx**2) / 4.5),
    }[title]
    truth = {"floor": 3, "height": 90, "photons": 900, "row": 4.3, "column": 3.8, "width": 1.5, "length": 2.5}
    truth |= {"turn": 0.4, "tau": 1, "slow_tau": 4, "share": 0.4}
    known = {"y": y, "x": x, "t": t, "psf": np.exp(-(fine[:, None] ** 2 + fine**2) / 4.5), "zoom": 8, "middle": 60}
    names = graft.Formula(model).inputs
    start = {name: 1.15 * truth[name] for name in names if name in truth}
    fit = graft.fit(model, expected + np.zeros((9, 9)), start, {n: known[n] for n in names if n in known}, axes=2)
    assert fit.status.numpy() == CONVERGED
    np.testing.assert_allclose(stacked(fit.parameters), [truth[name] for name in start], rtol=1e-3)


def test_counts_with_no_background():
    spots = np.random.default_rng(6).poisson(spot(0, 30, 3.2, 2.7, 0.9), (300, 7, 7))
    start = {"floor": 2, "height": 50, "row": 3, "column": 3, "width": 1}
    fit = graft.fit(SPOT, spots, start, {"y": Y, "x": X}, axes=2, estimator="poisson")
    assert not fit.status.numpy().any()
    assert fit.parameters["row"].numpy().std() == pytest.approx(fit.errors["row"].numpy().mean(), rel=0.12)


@pytest.mark.parametrize("samples", [40, 300])
def test_a_recorded_fit_follows_its_data_and_starts(samples):
    t, first = decays((3,), samples)
    times = graft.asarray(t)

    def lifetimes(data, stretch):
        start = {**DECAY_START, "height": data[:, 0] * 1}
        return graft.fit(DECAY, data, start, {"t": times * stretch}, max_iterations=15).parameters["tau"] * 1

    compiled = graft.compile(lifetimes)
    for data, stretch in (first, 1.0), (first[::-1] * 1e3, 0.7), (first + 1, 1.2):
        arguments = graft.asarray(data), graft.asarray(stretch)
        np.testing.assert_array_equal(compiled(*arguments).numpy(), lifetimes(*arguments).numpy())
        np.testing.assert_allclose(compiled(*arguments).numpy(), 2 * stretch, rtol=0.05)
