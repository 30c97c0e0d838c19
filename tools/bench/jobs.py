"""The jobs' examples, from host memory to host memory, beside the same jobs in CuPy.

The CuPy versions keep their tables on the device, upload into ready arrays, and fuse each element-wise step into one
kernel.
"""

import functools
import importlib
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import graft

from .harness import Row, Times, Work, check, wall_time
from .peers import cuda_c

TARGET = 2
FRAMES = 2000


@dataclass(frozen=True)
class Job:
    name: str
    ours: Work
    theirs: Work
    tolerance: float

    def check(self) -> None:
        check(self.name, np.asarray(self.ours()), np.asarray(self.theirs()), self.tolerance)


def _example(name: str) -> Any:
    sys.path.append(str(Path(__file__).parents[2] / "examples" / "python"))
    return importlib.import_module(name)


def _uploader(cp: Any, host: Any) -> Callable[[], Any]:
    array = cp.empty(host.shape, host.dtype)

    def upload() -> Any:
        array.set(host)
        return array

    return upload


def _oct(cp: Any, pinned: bool = False) -> Job:
    import cupyx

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
    lines, grey = cp.empty(frame.shape, cp.complex64), cp.empty((job.PIXELS // 2, len(frame)), cp.uint8)
    our_image = np.empty(grey.shape, np.uint8)
    their_image = (cupyx.empty_pinned if pinned else np.empty)(grey.shape, np.uint8)
    if pinned:
        captured, shown = graft.pin(frame), graft.pin(our_image)
    upload = _uploader(cp, frame)

    def ours() -> Any:
        if not pinned:
            return scanner.image(frame).numpy(our_image)
        graft.copy(scanner.image(captured), shown)
        graft.wait()
        return our_image

    def theirs() -> Any:
        raw = upload()
        resample(raw, raw.mean(axis=0, dtype=cp.float32), positions, window, lines)
        return display(cp.fft.fft(lines)[:, : job.PIXELS // 2].T, job.FLOOR_DB, 255 / job.RANGE_DB, grey).get(
            out=their_image
        )

    return Job("OCT frame, pinned" if pinned else "OCT frame", ours, theirs, 1)


def _radar(cp: Any) -> Job:
    from cupyx.scipy import ndimage
    from scipy.signal import get_window

    job = _example("range_doppler")
    iq, radar = job.echoes({(20, 500): 20000.0, (32, 503): 2.0}), job.Radar()
    weights = np.fft.fft(job.CHIRP, iq.shape[2]).conj() * get_window("blackmanharris", job.PULSES)[:, None]
    match, ring = cp.asarray(weights, cp.complex64), cp.asarray(job.RING)
    energy = cp.ReductionKernel("complex64 z", "float32 power", "norm(z)", "a + b", "power = a", "0")
    upload = _uploader(cp, iq)

    def theirs() -> Any:
        cube = cp.fft.fft(upload().astype(cp.float32).view(cp.complex64)[..., 0])
        cube *= match
        power = energy(cp.fft.fft(cp.fft.ifft(cube)[..., : radar.ranges], axis=1), axis=0)
        loud = power > job.THRESHOLD * ndimage.correlate(power, ring, mode="wrap")
        return cp.argwhere(loud & (power == ndimage.maximum_filter(power, 3, mode="wrap"))).get()

    return Job("Range-Doppler map and peaks", lambda: radar.targets(iq), theirs, 0)


def _hologram(cp: Any) -> Job:
    from cupyx.scipy.fft import ifft2

    job = _example("hologram")
    hologram, microscope = job.particle_hologram(6.2e-3), job.Microscope()
    waves, depths = cp.asarray(job.waves_per_metre(1024)), cp.asarray(-job.DEPTHS).reshape(-1, job.PLANES_AT_ONCE, 1, 1)
    transfer = cp.ElementwiseKernel(
        "complex64 spectrum, float64 waves, float64 depth",
        "complex64 field",
        """double turns = depth * waves; float s, c;
        sincospif(2 * float(turns - floor(turns)), &s, &c); field = spectrum * complex<float>(c, s);""",
    )
    upload = _uploader(cp, hologram)

    def theirs() -> Any:
        spectrum = cp.fft.fft2(cp.sqrt(upload(), dtype=cp.float32), norm="forward")
        moments = cp.zeros((*depths.shape[:2], 2))
        for some, sums in zip(depths, moments):
            fields = ifft2(transfer(spectrum, waves, some), norm="forward", overwrite_x=True)
            cuda_c.launch("formulas", "amplitude_moments", (128, len(some)), (256,), fields, sums, hologram.size)
        mean, square = moments.get().reshape(-1, 2).T / hologram.size
        return square - mean**2

    return Job("Hologram, 100 planes", lambda: microscope.focus_scores(hologram), theirs, 1e-3)


def _ct(cp: Any) -> Job:
    job = _example("ct_slice")
    sinogram, tomograph = job.disc_sinogram(0.25, 0.1, -0.05), job.Tomograph()
    angles = np.arange(1800) * np.pi / 1800
    cosine, sine, ramp = (
        cp.asarray(table, cp.float32) for table in (np.cos(angles), np.sin(angles), job.ramp_filter(4096))
    )
    upload, pixels = _uploader(cp, sinogram), cp.empty((2048, 2048), cp.float32)
    our_image, their_image = np.empty((2, 2048, 2048), np.float32)

    def theirs() -> Any:
        paths = cp.log(upload() / cp.float32(job.OPEN_BEAM)) * -2048
        views = cp.fft.irfft(cp.fft.rfft(paths, 4096) * ramp)
        return cuda_c.back_project(views, cosine, sine, pixels).get(out=their_image)

    return Job("CT slice", lambda: tomograph.slice(sinogram, our_image), theirs, 1e-3)


def _inspection(_: Any) -> Job:
    from skimage import data

    from .peers.cupy_inspection import CupyInspector

    job = _example("inspection")
    recipe = job.teach(data.coins())
    frame, ours, theirs = job.photograph(recipe, (7.3, -11.6)), job.Inspector(recipe), CupyInspector(recipe)
    check("Inspection", ours.run(frame)[:, 5:7], job.PLANTED[:, :2], tolerance=1)
    return Job("Inspection", lambda: ours.run(frame)[:, :10], lambda: theirs.run(frame), 2)


def _options(cp: Any) -> Job:
    """The two sides draw different numbers, so they agree only as two samples do."""
    job, paths = _example("option_pricing"), 10**6
    pricer, payoffs = job.Pricer(paths), cp.empty((2, paths))
    simulate = cp.ElementwiseKernel(
        "float64 spot, float64 strike, int32 steps, float64 drift, float64 shock, float64 discount",
        "float64 european, float64 asian",
        """curandStatePhilox4_32_10_t state; curand_init(1, i, 0, &state);
        double x = log(spot), total = 0;
        for (int t = 0; t < steps; t += 2) {
          double2 z = curand_normal2_double(&state);
          total += x += drift + shock * z.x; total += x += drift + shock * z.y;
        }
        european = discount * fmax(exp(x) - strike, 0.0); asian = discount * fmax(exp(total / steps) - strike, 0.0);""",
        preamble="#include <curand_kernel.h>",
    )
    step = job.YEARS / job.STEPS
    market = (job.RATE - job.VOLATILITY**2 / 2) * step, job.VOLATILITY * step**0.5, np.exp(-job.RATE * job.YEARS)

    def theirs() -> Any:
        simulate(job.SPOT, job.STRIKE, job.STEPS, *market, *payoffs)
        rows = []
        for payoff in payoffs:  # CuPy sorts and sums whole arrays far faster than a few long rows.
            price = payoff.mean()
            error = cp.sqrt(cp.square(payoff - price).mean() / (paths - 1))
            rows.append(cp.hstack([price, error, cp.quantile(payoff, [0.5, 0.95])]))
        return cp.stack(rows).get()

    table = pricer.run(1)
    check("Option prices", table[:, 0] / table[:, 1], list(job.EXACT.values()) / table[:, 1], 4)
    return Job("Option pricing", lambda: pricer.run(1), theirs, 0.3)


def _rings(cp: Any) -> Job:
    job = _example("diffraction_rings")
    correction = job.flat_field(job.SHAPE)
    frames = [job.powder_frame(correction, seed) for seed in range(2)] * 5
    ours = job.Integrator(correction, job.CENTRE, job.RINGS)
    frame, gains = cp.empty(job.SHAPE, cp.int32), cp.asarray(correction)
    geometry = [*job.SHAPE, *map(np.float32, (*job.CENTRE, ours.rings_per_pixel)), job.RINGS]

    def theirs() -> Any:
        sums = cp.zeros((len(frames), job.RINGS, 3))
        for host, own in zip(frames, sums):
            frame.set(host)
            cuda_c.launch("algorithms", "rings", (528,), (512,), frame, gains, own, *geometry, shared=12 * job.RINGS)
        mean = sums[..., 1] / sums[..., 0]
        return cp.nan_to_num(cp.stack([mean, sums[..., 2] / sums[..., 0] - mean**2], -1)).get()

    def agreed(profiles: Any) -> Any:
        return np.nan_to_num(profiles[..., 0])

    return Job("Diffraction rings, 10 frames", lambda: agreed(ours.profiles(frames)), lambda: agreed(theirs()), 0.1)


def _median(job: Job) -> Iterator[Row]:
    def times() -> Times:
        job.check()
        return {"CuPy": wall_time(job.theirs, 31)}

    yield Row(job.name, lambda: wall_time(job.ours, 31), times, TARGET)


def _frame_times(job: Job) -> Iterator[Row]:
    """The two sides take turns, so that our threads fall asleep between frames, as they do behind a camera."""

    @functools.cache
    def in_turns() -> Any:
        job.check()
        times = np.empty((FRAMES, 2))
        for frame, side in np.ndindex(FRAMES, 2):
            start = time.perf_counter()
            (job.ours, job.theirs)[side]()
            times[frame, side] = (time.perf_counter() - start) * 1000
        return times

    def percentile(rank: float) -> Times:
        return dict(zip(("Graft", "CuPy"), np.percentile(in_turns(), rank, axis=0)))

    yield Row(job.name, lambda: wall_time(job.ours, 201), lambda: percentile(50), TARGET)
    yield Row(f"{job.name}, 99.9th percentile", None, lambda: percentile(99.9))


def _measure(make: Callable[[Any], Job], timer: Callable[[Job], Iterator[Row]]) -> Iterator[Row]:
    """Each side starts with no memory, and its peak is all that it took from the driver, cache included."""
    import cupy

    def our_peak() -> float:
        usage = context.usage()
        return (usage.bytes_in_use + usage.bytes_cached) / 2**20

    outer, pool = graft.default_context(), cupy.cuda.MemoryPool()
    cupy.fft.config.get_plan_cache().clear()
    with graft.Context() as context, cupy.cuda.using_allocator(pool.malloc):
        graft.set_default_context(context)
        try:
            job = make(cupy)
            yield from timer(job)
            yield Row(f"{job.name}, peak device memory (MiB)", our_peak, lambda: {"CuPy": pool.total_bytes() / 2**20})
        finally:
            graft.set_default_context(outer)


def rows() -> Iterator[Row]:
    yield from _measure(_oct, _frame_times)
    yield from _measure(lambda cp: _oct(cp, pinned=True), _frame_times)
    for make in _inspection, _radar, _hologram, _ct, _options, _rings:
        yield from _measure(make, _median)
