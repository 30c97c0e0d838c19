"""The OCT, radar, hologram and CT examples, from host memory to host memory, beside the same jobs in CuPy.

The CuPy versions keep their tables on the device, and fuse each element-wise step into one kernel.
"""

import importlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .harness import Row, Work, check, wall_time

TARGET = 2


def _example(name: str) -> Any:
    sys.path.append(str(Path(__file__).parents[2] / "examples" / "python"))
    return importlib.import_module(name)


def _row(name: str, ours: Work, theirs: Work, tolerance: float) -> Row:
    check(name, np.asarray(ours()), np.asarray(theirs()), tolerance)
    return Row(name, wall_time(ours), {"CuPy": wall_time(theirs)}, TARGET)


def _oct(cp: Any) -> Row:
    job = _example("oct_scan")
    frame, scanner = job.mirror_frame(np.linspace(100, 600, 1000)), job.Scanner()
    window = cp.asarray(np.hanning(job.PIXELS + 1)[:-1] * np.exp(-1j * job.dispersion(job.EVEN)), cp.complex64)
    positions = cp.asarray(job.POSITIONS)
    resample = cp.ElementwiseKernel(
        "raw uint16 frame, raw float32 mean, float32 pos, complex64 window",
        "complex64 line",
        """int k = pos; float t = pos - k, v[4];
        for (int j = 0, at = k - 1; j < 4; ++j, ++at) v[j] = at & ~2047 ? 0 : frame[(i & ~2047) + at] - mean[at];
        line = window * (v[1] + t / 2 * (v[2] - v[0] + t * (2 * v[0] - 5 * v[1] + 4 * v[2] - v[3]
                                                            + t * (3 * (v[1] - v[2]) + v[3] - v[0]))));""",
    )
    display = cp.ElementwiseKernel(
        "complex64 z, float32 low, float32 gain",
        "uint8 grey",
        "grey = rintf(fminf(fmaxf((20 * log10f(abs(z)) - low) * gain, 0), 255))",
    )
    lines = cp.empty(frame.shape, cp.complex64)

    def theirs() -> Any:
        raw = cp.asarray(frame)
        resample(raw, raw.mean(axis=0, dtype=cp.float32), positions, window, lines)
        return display(cp.fft.fft(lines)[:, : job.PIXELS // 2].T, job.FLOOR_DB, 255 / job.RANGE_DB).get()

    return _row("OCT frame", lambda: scanner.image(frame), theirs, 1)


def _radar(cp: Any) -> Row:
    from cupyx.scipy import ndimage
    from scipy.signal import get_window

    job = _example("range_doppler")
    iq, radar = job.echoes({(20, 500): 20000.0, (32, 503): 2.0}), job.Radar()
    weights = np.fft.fft(job.CHIRP, iq.shape[2]).conj() * get_window("blackmanharris", job.PULSES)[:, None]
    match, ring = cp.asarray(weights, cp.complex64), cp.asarray(job.RING)
    energy = cp.ReductionKernel("complex64 z", "float32 power", "norm(z)", "a + b", "power = a", "0")

    def theirs() -> Any:
        cube = cp.fft.fft(cp.asarray(iq).astype(cp.float32).view(cp.complex64)[..., 0])
        cube *= match
        power = energy(cp.fft.fft(cp.fft.ifft(cube)[..., : radar.ranges], axis=1), axis=0)
        loud = power > job.THRESHOLD * ndimage.correlate(power, ring, mode="wrap")
        return cp.argwhere(loud & (power == ndimage.maximum_filter(power, 3, mode="wrap"))).get()

    return _row("Range-Doppler map and peaks", lambda: radar.targets(iq), theirs, 0)


def _hologram(cp: Any) -> Row:
    job = _example("hologram")
    hologram, microscope = job.particle_hologram(6.2e-3), job.Microscope()
    waves, depths = cp.asarray(job.waves_per_metre(1024)), cp.asarray(-job.DEPTHS).reshape(-1, job.PLANES_AT_ONCE, 1, 1)
    transfer = cp.ElementwiseKernel(
        "complex64 spectrum, float64 waves, float64 depth",
        "complex64 field",
        """double turns = depth * waves; float s, c;
        sincospif(2 * float(turns - floor(turns)), &s, &c); field = spectrum * complex<float>(c, s);""",
    )

    def theirs() -> Any:
        spectrum = cp.fft.fft2(cp.sqrt(cp.asarray(hologram), dtype=cp.float32))
        scores = []
        for some in depths:
            # CuPy's var() over a few long rows is far slower than two means.
            amplitude = abs(cp.fft.ifft2(transfer(spectrum, waves, some))).reshape(len(some), -1)
            amplitude -= amplitude.mean(axis=1, keepdims=True)
            scores.append(cp.square(amplitude, out=amplitude).mean(axis=1))
        return cp.concatenate(scores).get()

    return _row("Hologram, 100 planes", lambda: microscope.focus_scores(hologram), theirs, 1e-3)


def _ct(cp: Any) -> Row:
    job = _example("ct_slice")
    sinogram, tomograph = job.disc_sinogram(0.25, 0.1, -0.05), job.Tomograph()
    angles = np.arange(1800) * np.pi / 1800
    cosine, sine, ramp = (
        cp.asarray(table, cp.float32) for table in (np.cos(angles), np.sin(angles), job.ramp_filter(4096))
    )
    back_project = cp.ElementwiseKernel(
        "raw float32 views, raw float32 cosine, raw float32 sine",
        "float32 pixel",
        """float across = i % 2048 - 1024, down = i / 2048 - 1024, total = 0;
        for (int a = 0; a < 1800; ++a) {
          float at = 1024 + across * cosine[a] - down * sine[a], whole = floorf(at);
          unsigned k = int(whole);
          float left = k < 2048 ? views[a * 4096 + k] : 0, right = k + 1 < 2048 ? views[a * 4096 + k + 1] : 0;
          total += left + (at - whole) * (right - left);
        }
        pixel = total * (3.14159265f / 1800);""",
    )

    def theirs() -> Any:
        paths = cp.log(cp.asarray(sinogram) / cp.float32(job.OPEN_BEAM)) * -2048
        views = cp.fft.irfft(cp.fft.rfft(paths, 4096) * ramp)
        return back_project(views, cosine, sine, size=2048**2).reshape(2048, 2048).get()

    return _row("CT slice", lambda: tomograph.slice(sinogram), theirs, 1e-3)


def rows() -> Iterator[Row]:
    import cupy

    for job in _oct, _hologram, _ct, _radar:
        yield job(cupy)
