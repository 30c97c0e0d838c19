"""The OCT, radar, hologram and CT examples against their oracles. A GPU runs them at full size."""

from __future__ import annotations

import importlib
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal
from skimage.transform import iradon

import graft


@pytest.fixture(autouse=True)
def _find_examples(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "examples" / "python")


def sized(small: Any, full: Any) -> Any:
    return full if graft.default_context().is_gpu else small


def catmull_rom(rows: Any, positions: Any) -> Any:
    """Zero outside the rows."""
    padded = np.pad(rows, ((0, 0), (1, 2)))
    whole = np.floor(positions).astype(int)
    t = positions.astype(float) - whole
    a, b, c, d = (padded[:, whole + k] for k in range(4))
    return b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2


def test_oct() -> None:
    job = importlib.import_module("oct_scan")
    depths = np.linspace(100, 600, sized(200, 1000)).round()
    frame = job.mirror_frame(depths)
    scanner = job.Scanner(len(depths))
    image = scanner.image(frame).numpy()

    window = scipy.signal.get_window("hann", job.PIXELS) * np.exp(-1j * job.dispersion(job.EVEN))
    echo = np.fft.fft(catmull_rom(frame - frame.mean(axis=0), job.POSITIONS) * window)[:, : job.PIXELS // 2].T
    expected = np.clip((20 * np.log10(abs(echo)) - job.FLOOR_DB) * 255 / job.RANGE_DB, 0, 255)
    assert abs(image - expected).max() < 0.6
    assert np.array_equal(image.argmax(axis=0), depths)

    allocations = graft.default_context().usage().allocations
    assert np.array_equal(scanner.image(frame).numpy(), image)
    assert graft.default_context().usage().allocations == allocations


def test_range_doppler() -> None:
    job = importlib.import_module("range_doppler")
    size = sized((4, 1024), (8, 4096))
    planted = {(20, 500): 20000.0, (32, 503): 2.0, (127, 3): 5.0}
    iq = job.echoes(planted, *size)
    radar = job.Radar(*size)

    matched = scipy.signal.correlate(iq[..., 0] + 1j * iq[..., 1], job.CHIRP[None, None], "valid", method="fft")
    window = scipy.signal.get_window("blackmanharris", job.PULSES)[:, None]
    power = (abs(np.fft.fft(matched * window, axis=1)) ** 2).sum(axis=0)
    targets = radar.targets(iq)
    assert abs(np.sqrt(radar.power.numpy()) - np.sqrt(power)).max() < 1e-6 * np.sqrt(power.max())

    noise = scipy.ndimage.correlate(power, job.RING, mode="wrap")
    peaks = (power > job.THRESHOLD * noise) & (power == scipy.ndimage.maximum_filter(power, 3, mode="wrap"))
    assert targets == list(zip(*peaks.nonzero())) == list(planted)


def test_hologram() -> None:
    job = importlib.import_module("hologram")
    size = sized(256, 1024)
    hologram = job.particle_hologram(job.DEPTHS[61], size)
    microscope = job.Microscope(size)
    scores = microscope.focus_scores(hologram)
    assert scores.argmax() == 61

    start = np.sqrt(hologram.astype(np.float32))
    depths = job.DEPTHS[[0, 61, 99]]
    transfer = np.exp(-2j * np.pi * depths[:, None, None] * job.waves_per_metre(size))
    expected = np.fft.ifft2(np.fft.fft2(start.astype(float)) * transfer)
    np.testing.assert_allclose(scores[[0, 61, 99]], abs(expected).var(axis=(1, 2)), rtol=1e-4)
    fields = microscope.propagate(graft.fft.fft2(start), graft.asarray(-depths))
    assert abs(fields.numpy() - expected).max() < 1e-5 * abs(expected).max()
    restored = microscope.propagate(graft.fft.fft2(fields), graft.asarray(depths))
    assert abs(restored.numpy() - start).max() < 1e-5 * start.max()


def test_ct_slice_equals_iradon() -> None:
    job = importlib.import_module("ct_slice")
    views, detectors = 180, 200
    sinogram = job.disc_sinogram(0.25, 0.1, -0.05, views, detectors)
    expected = iradon(-np.log(sinogram.T / job.OPEN_BEAM) * detectors, np.arange(views) * 180 / views)
    inside = np.hypot(*(np.indices(expected.shape) - detectors // 2)) < detectors // 2 - 1
    assert abs(job.Tomograph(views, detectors).slice(sinogram) - expected)[inside].max() < 1e-4


def test_ct_slice_gives_a_disc_its_attenuation() -> None:
    job = importlib.import_module("ct_slice")
    views, detectors = sized((180, 200), (1800, 2048))
    image = job.Tomograph(views, detectors).slice(job.disc_sinogram(0.25, 0.1, -0.05, views, detectors))
    down, across = (np.indices(image.shape) - detectors // 2) / detectors
    assert abs(image[np.hypot(down - 0.1, across + 0.05) < 0.22] - 1).max() < 0.02
