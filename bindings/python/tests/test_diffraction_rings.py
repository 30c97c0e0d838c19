"""The diffraction example, against NumPy in f64."""

import runpy

import numpy as np
import pytest
from common import ROOT, run_python

PATH = ROOT / "examples" / "python" / "diffraction_rings.py"
EXAMPLE = runpy.run_path(str(PATH))


def by_numpy(frame, correction, centre, rings, rings_per_pixel):
    y, x = np.nonzero(frame >= 0)
    values = frame[y, x] * correction[y, x].astype("f8")
    radius = np.hypot(y - centre[0], x - centre[1]) * rings_per_pixel
    inner = radius.astype(int)
    bins, shares = np.hstack([inner, inner + 1]), np.hstack([inner + 1 - radius, radius - inner])
    weight = np.bincount(bins, shares, rings + 1)
    mean = np.bincount(bins, shares * np.tile(values, 2), rings + 1) / weight
    variance = np.bincount(bins, shares * (np.tile(values, 2) - mean[bins]) ** 2, rings + 1) / weight
    return weight[:rings], mean[:rings], variance[:rings]


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize(
    ("shape", "centre", "rings"), [((2167, 2070), (1090.3, 1021.8), 2000), ((600, 90), (-3, 9), 77)]
)
def test_profiles(shape, centre, rings):
    correction = EXAMPLE["flat_field"](shape)
    frame = EXAMPLE["powder_frame"](correction, 1, centre)
    integrator = EXAMPLE["Integrator"](correction, centre, rings)
    first, dead, again = integrator.profiles([frame, np.full_like(frame, -2), frame])
    weight, mean, variance = by_numpy(frame, correction, centre, rings, integrator.rings_per_pixel)
    live = weight > 1
    assert live.mean() > 0.9
    # An f32 radius of 2,000 rings is known to 1e-4 of a ring.
    np.testing.assert_allclose(first[live, 0], mean[live], rtol=3e-4)
    np.testing.assert_allclose(first[live, 1], variance[live], rtol=2e-3)
    np.testing.assert_array_equal(again, first)
    assert np.isnan(dead).all()


def test_the_program_finds_the_planted_ring():
    finished = run_python(PATH)
    assert "the first ring lies at 75 pixels" in finished.stdout, finished.stderr
