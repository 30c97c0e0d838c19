"""Calipers, robust fits, phase correlation, and matching under masks and in batches."""

from typing import Any

import numpy as np
import parts
import pytest
from parts import Values
from scipy import ndimage, optimize
from skimage import data, registration

import graft
from graft import image


def direction(degrees: Any) -> Values:
    """Anticlockwise from the right, as (row, column)."""
    return np.stack([-np.sin(np.radians(degrees)), np.cos(np.radians(degrees))], axis=-1)


@pytest.mark.parametrize("degrees", [0, 90, 45, 3, 27, 200])
def test_an_edge_is_placed_at_any_angle_and_phase(degrees: float) -> None:
    random, misses = np.random.default_rng(1), []
    ways = np.outer([-20, -10, 0, 10, 20], direction(degrees + 90)), 9 * direction(degrees)
    for phase in np.arange(8) / 8:
        centre = 35 + phase * direction(degrees)
        scene = 50 + 150 * parts.coverage(lambda y, x: -x, (70, 70), (*centre, degrees, 1))
        edges = image.calipers(parts.exposed(scene, random), 35 + ways[0] - ways[1], 35 + ways[0] + ways[1]).numpy()
        misses += list((edges[:, 0, :2] - centre) @ direction(degrees))
        np.testing.assert_allclose(edges[:, 0, 2], 150, rtol=0.06)
    assert np.sqrt(np.mean(np.square(misses))) < 0.02


STRIPES = np.tile(np.repeat([10, 110, 80, 200, 195, 20], 12), (20, 1)).astype(np.uint8)


@pytest.mark.parametrize(
    ("arguments", "columns"),
    [
        ({}, [59.5]),
        ({"count": 3}, [11.5, 35.5, 59.5]),
        ({"count": 5}, [11.5, 23.5, 35.5, 59.5, np.nan]),
        ({"count": 3, "polarity": "Rising"}, [11.5, 35.5, np.nan]),
        ({"count": 3, "polarity": "falling", "min_contrast": 4}, [23.5, 47.5, 59.5]),
        ({"sigma": 2, "width": 7.5}, [59.5]),
    ],
)
def test_the_strongest_edges_come_in_the_order_met(arguments: dict[str, Any], columns: list[float]) -> None:
    edges = image.calipers(STRIPES, [[9.3, -1e4]], [[9.3, 1e4]], **arguments).numpy()
    np.testing.assert_allclose(edges[0, :, 1], columns, atol=1e-3)


def test_segments_that_meet_no_edge_give_nan() -> None:
    starts = [[50, 0], [9, 9], [np.nan, 0], [9, 13], [0, 0], [3, 5]]
    ends = [[50, 70], [9, 9], [9, 70], [9, 22], [0, 70], [17, 5]]
    assert np.isnan(image.calipers(STRIPES, starts, ends).numpy()).all()
    assert np.isnan(image.calipers(STRIPES, [[9, 0]], [[9, 70]], pose=np.full(5, np.nan)).numpy()).all()
    assert np.isnan(image.calipers(STRIPES[:0], [[9, 0]], [[9, 70]]).numpy()).all()


def test_calipers_follow_a_pose_to_a_bore() -> None:
    poses = [(70.2, 80.7, 33, 0.8), (75.5, 71.1, -120, 0.9)]
    frames = [parts.with_part("bracket", np.full((160, 160), 50.0), pose) for pose in poses]
    rays = direction(np.arange(32) * 11.25)
    rows = np.column_stack([poses, [1, 1]])
    edges = image.calipers(np.stack(frames)[..., None], (40, 50) + 14 * rays, (40, 50) + 30 * rays, pose=rows)
    for circle, pose in zip(image.fit_circle(edges).numpy(), poses):
        np.testing.assert_allclose(parts.in_part(circle[0], circle[1], pose), (40, 50), atol=0.01)
        radius = 22 * pose[3]  # A caliper's width cuts across the curve.
        assert circle[2] == pytest.approx(radius - (5**2 + 4) / (24 * radius), abs=0.01)


def spoiled(points: Values, random: np.random.Generator) -> tuple[Values, Values]:
    """With noise, then a run of 30% moved away and some NaN; and the good ones."""
    noisy = points + random.uniform(-0.1, 0.1, points.shape)
    bad = len(points) * 3 // 10
    outliers = noisy[:bad] + random.uniform(300, 600, (bad, 2)) * random.choice([-1, 1], (bad, 1)) * [1, 0.1]
    return np.concatenate([outliers, [[np.nan, 1], [2, np.inf]], noisy[bad:]]), noisy[bad:]


@pytest.mark.parametrize("count", [20, 700])
def test_fits_are_least_squares_over_the_good_points(count: int) -> None:
    random, turns = np.random.default_rng(count), np.linspace(0, 300, count)
    points, good = spoiled(np.add((900, 2000), np.outer(turns, direction(25))), random)
    axis = np.linalg.svd(good - good.mean(axis=0))[2][0]
    rms = np.std(good @ [axis[1], -axis[0]])
    expected = [*good.mean(axis=0), np.degrees(np.arctan(-axis[0] / axis[1])), rms]
    np.testing.assert_allclose(image.fit_line(points).numpy(), expected, atol=1e-7)

    points, good = spoiled((900, 2000) + 80 * direction(turns), random)
    best = optimize.least_squares(lambda p: np.hypot(*(good - p[:2]).T) - p[2], [900, 2000, 80], "3-point", xtol=1e-14)
    np.testing.assert_allclose(image.fit_circle(points).numpy(), [*best.x, np.sqrt(np.mean(best.fun**2))], atol=1e-5)


def on_ellipse(p: Any, turns: Values) -> Values:
    return (
        p[:2] + np.outer(p[2] * np.cos(turns), direction(p[4])) + np.outer(p[3] * np.sin(turns), direction(p[4] + 90))
    )


@pytest.mark.parametrize("ellipse", [(300, 400, 90, 30, -35), (50, 60, 41, 38, 80)])
def test_an_ellipse_is_fitted_by_geometric_distance(ellipse: tuple[float, ...]) -> None:
    turns = np.linspace(0, 6, 40)
    points, good = spoiled(on_ellipse(np.array(ellipse), turns), np.random.default_rng(2))
    start = [*ellipse, *turns[-len(good) :]]
    best = optimize.least_squares(
        lambda p: (on_ellipse(p, p[5:]) - good).ravel(), start, "3-point", xtol=1e-14, ftol=1e-14
    )
    expected = [*best.x[:5], np.sqrt(2 * np.mean(best.fun**2))]
    np.testing.assert_allclose(image.fit_ellipse(points).numpy(), expected, atol=1e-4)


def test_exact_few_and_degenerate_points() -> None:
    ring = (5, 7) + 3 * direction(np.arange(6) * 50.0)
    in_line, same, few = np.outer(np.arange(6), [0.3, 0.7]), np.ones((6, 2)), ring.copy()
    few[2:] = np.nan
    batch = np.stack([ring, in_line, same, few])
    np.testing.assert_allclose(image.fit_circle(batch).numpy(), [[5, 7, 3, 0], *[[np.nan] * 4] * 3], atol=1e-9)
    np.testing.assert_allclose(image.fit_circle(ring[:3]).numpy(), [5, 7, 3, 0], atol=1e-9)
    ellipses = image.fit_ellipse(batch).numpy()
    np.testing.assert_allclose(ellipses[0, :4], [5, 7, 3, 3], atol=1e-7)
    assert np.isnan(ellipses[1:]).all()
    assert np.isnan(image.fit_line(batch).numpy()[:, 0]).tolist() == [False, False, True, False]
    assert np.isnan(image.fit_line(ring[:0]).numpy()).all()
    with pytest.raises(graft.ShapeError, match="points has shape"):
        image.fit_line(np.ones((4, 5)))


@pytest.mark.parametrize("shape", [(64, 64), (45, 71), (1, 50)])
@pytest.mark.parametrize("dtype", ["u1", "f4", "f8"])
def test_phase_correlation_is_scikit_images(shape: tuple[int, int], dtype: str) -> None:
    a = data.camera()[150 : 150 + shape[0], 220 : 220 + shape[1]] * 0.7 + 30
    shifts = [(3.37, -7.81), (-0.5, 0.04), (-20.2, 11)]
    moved = np.stack([np.fft.ifft2(ndimage.fourier_shift(np.fft.fft2(a), shift)).real for shift in shifts])
    a, moved = a.astype(dtype), moved.astype(dtype)
    expected = [registration.phase_cross_correlation(a * 1.0, b * 1.0, upsample_factor=400)[0] for b in moved]
    np.testing.assert_allclose(image.phase_correlate(a, moved).numpy(), expected, atol=0.005)
    np.testing.assert_allclose(image.phase_correlate(a, moved[0]).numpy(), expected[0], atol=0.005)
    assert np.isnan(image.phase_correlate(a, np.full_like(a, 3)).numpy()).all()


def masked_scores(a: Values, pattern: Values, mask: Values) -> Values:
    patches = np.lib.stride_tricks.sliding_window_view(a.astype(float), mask.shape, (0, 1))[..., mask]
    patches, kept = patches - patches.mean(axis=-1, keepdims=True), (pattern[mask] - pattern[mask].mean(axis=0)).T
    energies = (patches**2).sum(axis=(2, 3)) * (kept**2).sum()
    return np.asarray((patches * kept).sum(axis=(2, 3)) / np.sqrt(np.where(energies > 0, energies, 1)))


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
@pytest.mark.parametrize("channels", [1, 3])
def test_matching_under_a_mask_and_with_a_pattern_for_each_image(dtype: str, channels: int) -> None:
    random = np.random.default_rng(0)
    batch = random.integers(0, 255, (3, 21, 26, channels)).astype(dtype)
    batch[:, :9, :9] = 17
    patterns, mask = batch[:, 10:16, 5:12], random.random((6, 7)) < 0.6
    for given, used in (mask, mask), (None, np.ones_like(mask)):
        expected = [masked_scores(a, pattern, used) for a, pattern in zip(batch, patterns)]
        scores = image.match_template(batch, patterns, given).numpy()[..., 0]
        np.testing.assert_allclose(scores, expected, atol=2e-5)
        assert not scores[:, :4, :3].any()
    assert not image.match_template(batch[0], patterns[0], mask & False).numpy().any()
