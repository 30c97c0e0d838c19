"""The longest kernel of jobs that are hard to cut, as PyTorch's profiler sees it, with the launch time at 1 ms."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import graft
from graft import image

from .harness import our_noise
from .peers import pytorch


def _serpent(side: int) -> Any:
    """One blob that winds through the whole image."""
    return graft.eval(
        "out[y, x] = x % 2 == 0 || y == x // 2 % 2 * last", last=side - 1, out=graft.empty((side, side), "u1")
    )


JOBS: dict[str, Callable[[], object]] = {
    "A formula of 400,000 sines in f64": lambda: graft.eval(
        "for k in 0..400000 { a = sin(a) }", a=our_noise("f8", 10_000)
    ),
    "A sum of such formulas": lambda: graft.eval(
        "let x = a; for k in 0..400000 { x = sin(x) }; total = sum(x)", a=our_noise("f8", 10_000)
    ),
    "300,000 remainders of far-apart f64": lambda: graft.eval(
        "let x = 0; for k in 0..300000 { x = x + fmod(1e300 * (a + k), 1e-300) }; x", a=our_noise("f8", 1000)
    ),
    "Variance of 2^32 u8": lambda: our_noise("u1", 1 << 32).var(),
    "FFT of 2^27 + 29 c128": lambda: graft.fft.fft(our_noise("c16", (1 << 27) + 29)),
    "Convolve 2^28 f64 with 32 taps": lambda: graft.signal.convolve(our_noise("f8", 1 << 28), our_noise("f8", 32)),
    "Argsort of 2^29 f64": lambda: graft.argsort(our_noise("f8", 1 << 29)),
    "Prefix sums down 2^20 x 1024 f64": lambda: graft.cumsum(our_noise("f8", 1 << 20, 1024), 0),
    "Histogram of 2^30 f32 in 2^23 bins": lambda: graft.histogram(our_noise("f4", 1 << 30), 1 << 23, (0, 256)),
    "Product of 256 x 2^21 and its transpose, c128": lambda: (a := our_noise("c16", 256, 1 << 21)) @ a.T,
    "Solve 64 x 64 c128, 10^5 sides": lambda: graft.linalg.solve(
        our_noise("c16", 64, 64), our_noise("c16", 64, 100_000)
    ),
    "Correlate 1023 x 1023": lambda: image.correlate(our_noise("f4", 1024, 1024), np.ones((1023, 1023), "f4")),
    "Box 65535 x 65535": lambda: image.box(our_noise("u1", 8192, 8192), 65535),
    "Bilateral 1023 x 1023, 4 channels": lambda: image.bilateral(our_noise("u1", 256, 256, 4), 1023, 1000, 50),
    "Median 1023 x 1023, u8": lambda: image.median(our_noise("u1", 4096, 4096), 1023),
    "Median 511 x 511, f32": lambda: image.median(our_noise("f4", 256, 256), 511),
    "Resize 32768 x 32768 to one pixel": lambda: image.resize(our_noise("u1", 32768, 32768), (1, 1), "area"),
    "Label and measure one blob in 32768 x 32768": lambda: image.blobs(image.label(_serpent(32768))[0]),
    "Match 2048 x 2048 in 16384 x 16384": lambda: image.match_template(
        our_noise("u1", 16384, 16384), our_noise("u1", 2048, 2048)
    ),
}


def kernel_times(job: Callable[[], object]) -> list[float]:
    from torch.autograd import DeviceType
    from torch.profiler import ProfilerActivity, profile

    with profile(activities=[ProfilerActivity.CUDA]) as trace:
        job()
        graft.wait()
    return [event.device_time / 1000 for event in trace.events() if event.device_type == DeviceType.CUDA]


def table() -> Iterator[str]:
    if not pytorch.is_wanted():
        yield "This table needs PyTorch."
        return
    yield "| Job | Launches | All (ms) | Longest (ms) |\n|---|---|---|---|"
    context = graft.default_context()
    context.set_launch_time(1)
    for name, job in JOBS.items():
        times = kernel_times(job)
        yield f"| {name} | {len(times)} | {sum(times):.0f} | {max(times):.1f} |"
    context.set_launch_time(50)
    context.trim()
