"""Input past a limit is refused before memory is taken for it, and below one, memory grows only with the job."""

from collections.abc import Callable

import numpy as np
import pytest

import graft

Routine = Callable[[graft.Array], object]

PAST_LIMITS: dict[str, Routine] = {
    "rank": lambda a: graft.empty((1,) * 9),
    "bytes": lambda a: graft.empty((2**32, 2**32)),
    "formula text": lambda a: graft.eval("a" + "+a" * 40_000, a=a),
    "brackets": lambda a: graft.eval("(" * 65 + "a" + ")" * 65, a=a),
    "names": lambda a: graft.Formula("+".join(f"v{number}" for number in range(400))),
    "operations": lambda a: graft.eval("let s = a; for k in 0..10**12 { s = s + k }; s", a=a),
    "FFT length": lambda a: graft.fft.fft(a, n=2**31),
    "bins": lambda a: graft.histogram(a, bins=2**31, range=(0, 1)),
    "sigma": lambda a: graft.image.gaussian(a, 1e7),
    "window side": lambda a: graft.image.box(a, 2**30),
    "window area": lambda a: graft.image.bilateral(a, 4001, 1, 1),
    "median area": lambda a: graft.image.median(a, 513),
    "resize": lambda a: graft.image.resize(a, (2**31, 2)),
    "list": lambda a: graft.histogram(a, bins=np.arange(2**24 + 1)),
}

JOBS: dict[str, Routine] = {
    "formula": lambda a: graft.eval("sqrt(a * a + 1)", a=a),
    "reduction": lambda a: a.var(axis=0),
    "FFT": graft.fft.rfft2,
    "sort": lambda a: graft.sort(a, axis=None),
    "prefix sum": graft.cumsum,
    "histogram": lambda a: graft.histogram(a, bins=100, range=(0, 1)),
    "matrix product": lambda a: a.T @ a,
    "Gaussian": lambda a: graft.image.gaussian(a, 3),
    "median": lambda a: graft.image.median(a, 3),
    "opening": lambda a: graft.image.open(a, 15),
    "resize": lambda a: graft.image.resize(a, (a.shape[0] // 2, 100)),
    "matching": lambda a: graft.image.match_template(a, a[:32, :32]),
    "labels": lambda a: graft.image.label(a > 0.5),
}


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_a_limit_refuses_under_a_memory_cap(name: str) -> None:
    with graft.Context() as context:
        small = graft.zeros((65, 65), "f4", context=context)
        context.set_budget(1 << 20)
        with pytest.raises(graft.LimitError):
            PAST_LIMITS[name](small)


@pytest.mark.parametrize("name", JOBS)
def test_ten_times_the_job_takes_about_ten_times_the_memory(name: str) -> None:
    def peak_bytes(rows: int) -> int:
        with graft.Context() as context:
            JOBS[name](graft.asarray(np.random.default_rng(0).random((rows, 256), "f4"), context=context))
            return context.usage().peak_bytes

    # Sizes are rounded up, hence 12. A routine may also change to a method that takes the scratch space it is
    # allowed: twice its input and output.
    input_bytes = 10240 * 256 * 4
    assert peak_bytes(10240) <= max(12 * peak_bytes(1024), 3 * 2 * input_bytes)
