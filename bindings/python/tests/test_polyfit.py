"""Polynomial fits, against NumPy."""

import numpy as np
import pytest

import graft

X = np.linspace(100, 160, 50)
Y = np.random.default_rng(0).normal(size=(50, 3)) + np.sin(X / 20)[:, None] * 30


@pytest.mark.parametrize("degree", [0, 1, 5])
@pytest.mark.parametrize("y", [Y, Y[:, 0].astype("f4"), Y[:, 1].astype("i2")], ids=["several", "f4", "i2"])
@pytest.mark.parametrize("weights", [None, np.linspace(1, 3, 50)], ids=["plain", "weighted"])
def test_as_numpy(degree, y, weights):
    expected = np.polyfit(X, y.astype("f8"), degree, w=weights)
    result = graft.polyfit(X, y, degree, w=weights)
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(result.numpy(), expected, rtol=1e-7)


@pytest.mark.parametrize("cov", [True, "unscaled"])
@pytest.mark.parametrize("y", [Y, Y[:, 0]], ids=["several", "one"])
def test_covariance(cov, y):
    for result, expected in zip(graft.polyfit(X, y, 2, w=X, cov=cov), np.polyfit(X, y, 2, w=X, cov=cov), strict=True):
        assert result.shape == expected.shape
        np.testing.assert_allclose(result.numpy(), expected, rtol=1e-7)


@pytest.mark.filterwarnings("ignore:Polyfit may be poorly")
def test_too_few_points_give_the_shortest_solution():
    arguments = [0, 1, 2], [1, 0, 4], 4
    np.testing.assert_allclose(graft.polyfit(*arguments).numpy(), np.polyfit(*arguments), atol=1e-12)


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        ((X, Y.T, 1), {}, "y has shape"),
        ((X, Y, -1), {}, "degree is -1"),
        ((X, Y, 1), {"w": [1, 2]}, "weights has shape"),
        ((X, Y, 1), {"full": True}, "full"),
        ((X[:2], Y[:2], 1), {"cov": True}, "more points"),
    ],
)
def test_errors(arguments, options, words):
    with pytest.raises(graft.Error, match=words):
        graft.polyfit(*arguments, **options)
