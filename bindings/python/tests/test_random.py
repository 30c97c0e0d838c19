"""The generator's distributions, by seeded tests of fit."""

from typing import Any

import numpy as np
import pytest
from scipy import stats

import graft

COUNT = 20_000


def assert_fits(draws: graft.Array, law: Any) -> None:
    """A chi-square test over the law's own twentieths."""
    edges = np.unique(law.ppf(np.linspace(0, 1, 21)[1:-1]))
    expected = np.diff(law.cdf(edges), prepend=0, append=1) * draws.size
    found = np.bincount(np.searchsorted(edges, draws.numpy().ravel()), minlength=len(expected))
    assert not found[expected == 0].any()
    assert stats.chisquare(found[expected > 0], expected[expected > 0]).pvalue > 1e-4


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_reals(dtype: str) -> None:
    generator = graft.random.default_rng(1)
    assert generator.random(3, dtype).dtype == dtype
    assert_fits(generator.random(COUNT, dtype), stats.uniform())
    assert_fits(generator.uniform(-2, 5, COUNT, dtype=dtype), stats.uniform(-2, 7))
    assert_fits(generator.standard_normal(COUNT, dtype), stats.norm())
    rows = generator.normal([[0], [100]], graft.asarray([[1], [5]]), (2, COUNT), dtype=dtype)
    assert_fits(rows[1], stats.norm(100, 5))


@pytest.mark.parametrize("mean", [0.3, 4, 9.99, 10, 77, 1e4, 1e9])
def test_poisson(mean: float) -> None:
    assert_fits(graft.random.default_rng(2).poisson(mean, COUNT), stats.poisson(mean))


def test_poisson_of_an_image_and_of_a_huge_mean() -> None:
    generator = graft.random.default_rng(3)
    counts = generator.poisson(graft.asarray(np.repeat([[0], [3], [200]], COUNT, 1), "u1"))
    assert counts.dtype == "i8" and not counts[0].any()
    assert_fits(counts[2], stats.poisson(200))
    assert_fits(generator.poisson(1e16, COUNT), stats.norm(1e16, 1e8))


def test_integers() -> None:
    generator = graft.random.default_rng(4)
    assert_fits(generator.integers(-3, 8, COUNT, "i1"), stats.randint(-3, 8))
    assert_fits(generator.integers(255, size=COUNT, dtype="u1", endpoint=True), stats.randint(0, 256))
    assert_fits(generator.integers(2, size=COUNT, dtype=bool), stats.randint(0, 2))
    # A plain remainder would favour the lowest third of the first range twofold.
    for low, high, dtype in (0, 3 << 62, "u8"), (0, 2**64, "u8"), (-(2**63), 2**63, "i8"), (-(2**62), 2**63, "i8"):
        draws = generator.integers(low, high, COUNT, dtype)
        assert_fits(draws.astype(float), stats.uniform(float(low), float(high - low)))
        assert_fits(draws & 7, stats.randint(0, 8))
    assert generator.integers([1, 2**62 + 1], [2, 2**62 + 2]).tolist() == [1, 2**62 + 1]
    assert sorted(generator.permutation(50).tolist()) == list(range(50)) != generator.permutation(50).tolist()


def test_a_seed_repeats_on_every_device_and_calls_differ() -> None:
    first, again = graft.random.default_rng(5), graft.random.default_rng(5, context=graft.Context("cpu"))
    draws = first.random(COUNT).numpy(), first.random(COUNT).numpy(), graft.random.default_rng(6).random(COUNT).numpy()
    np.testing.assert_array_equal(draws[0], again.random(COUNT).numpy())
    assert abs(np.corrcoef(draws) - np.eye(3)).max() < 4 / COUNT**0.5
    assert graft.random.default_rng().random().shape == ()
    out = graft.zeros((4, 6))
    assert first.random(out=out[:, ::2]).all() and not out[:, 1::2].any()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda g: g.integers(3, 3), "below high"),
        (lambda g: g.integers(300, dtype="u1"), "range of uint8"),
        (lambda g: g.normal(0, -1), "scale"),
        (lambda g: g.poisson([1, np.nan]), "lam"),
        (lambda g: g.random(2, "i4"), "f32 or f64"),
        (lambda g: g.normal([0, 1], size=3), "does not broadcast"),
        (lambda _: graft.random.default_rng(-1), "seed"),
    ],
)
def test_mistakes(mistake: Any, message: str) -> None:
    with pytest.raises(graft.Error, match=message):
        mistake(graft.random.default_rng(0))


def test_each_run_of_a_recording_draws_afresh() -> None:
    def noisy(generator: Any) -> Any:
        return lambda a: a + generator.random(a.shape) - generator.integers(9, size=a.shape)

    compiled, plain = graft.compile(noisy(graft.random.default_rng(8))), noisy(graft.random.default_rng(8))
    for _ in range(4):
        assert compiled(graft.ones(5)).tolist() == plain(graft.ones(5)).tolist()
