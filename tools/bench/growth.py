"""How time and peak memory grow when a job has ten times the rows."""

from collections.abc import Callable, Iterator

import graft
from graft import image

from .harness import our_noise, wall_time

Job = Callable[[graft.Array], object]

JOBS: dict[str, Job] = {
    "Formula": lambda a: graft.eval("sqrt(a * a + 1)", a=a),
    "Variance of columns": lambda a: a.var(axis=0),
    "Real FFT in 2-D": graft.fft.rfft2,
    "Convolve with 200 taps": lambda a: graft.signal.convolve(a, a[0, :200]),
    "Sort": lambda a: graft.sort(a, axis=None),
    "Prefix sum": graft.cumsum,
    "Histogram": lambda a: graft.histogram(a, bins=100, range=(0, 255)),
    "Nonzero": lambda a: graft.flatnonzero(a > 128),
    "Matrix product": lambda a: a @ a[: a.shape[1], :256],
    "Gaussian": lambda a: image.gaussian(a, 3),
    "Median 9": lambda a: image.median(a, 9),
    "Open 15": lambda a: image.open(a, 15),
    "Resize": lambda a: image.resize(a, (a.shape[0] // 2, a.shape[1] // 2)),
    "Match": lambda a: image.match_template(a, a[:64, :64]),
    "Label and measure": lambda a: image.blobs(image.label(a > 200)[0]),
}


def _cost(job: Job, rows: int, columns: int) -> tuple[float, int]:
    with graft.Context() as context:
        a = our_noise("f4", rows, columns, context=context)

        def work() -> None:
            job(a)
            context.wait()

        return wall_time(work), context.usage().peak_bytes


def _table(rows: int, columns: int) -> Iterator[str]:
    yield f"| {rows} x {columns} f32 | Time (ms) | Ten times the rows: time | Peak memory |\n|---|---|---|---|"
    for name, job in JOBS.items():
        (time, memory), (more_time, more_memory) = _cost(job, rows, columns), _cost(job, 10 * rows, columns)
        yield f"| {name} | {time:.3g} | x {more_time / time:.1f} | x {more_memory / memory:.1f} |"


def table() -> Iterator[str]:
    return _table(4096, 4096)


def cpu_table() -> Iterator[str]:
    return _table(2048, 2048)
