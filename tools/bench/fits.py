"""Fits beside CUDA C that is written for the one model; on the CPU beside a loop over SciPy's curve_fit.

The CUDA C takes ten steps and gives no errors. Its data are transposed beforehand, and that is not timed.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

import graft

from .harness import Row, Times, best_turns, check, device_time, wall_time
from .jobs import _example
from .peers import cuda_c, threads


class Case(NamedTuple):
    name: str
    model: str
    known: dict[str, Any]
    start: dict[str, float]
    truth: list[float]
    peer: str

    def values(self, _: object, *parameters: float) -> Any:
        return eval(compiled[self.model], {"exp": np.exp}, dict(zip(self.start, parameters), **self.known))

    def data(self, count: int) -> Any:
        """Counts, which repeat after 10,000 fits."""
        mean = self.values(None, *self.truth)
        some = np.random.default_rng(0).poisson(mean, (10_000, *mean.shape)).astype("f4")
        return np.resize(some, (count, *mean.shape))


SPOTS = Case(
    "Gaussian fits of 9 x 9",
    "floor + height * exp(-((y - row)**2 + (x - column)**2) / (2 * width**2))",
    {"y": np.arange(9.0)[:, None], "x": np.arange(9.0)},
    {"floor": 5, "height": 150, "row": 4, "column": 4, "width": 1},
    [10, 200, 4.3, 3.6, 1.3],
    "Spot, 9, 9",
)
DECAYS = Case(
    "fits of two decays to 256 samples",
    "floor + a * exp(-t / fast) + b * exp(-t / slow)",
    {"t": 0.05 * np.arange(256)},
    {"floor": 2, "a": 400, "fast": 0.3, "b": 400, "slow": 3},
    [5, 600, 0.5, 400, 2.5],
    "Decays, 1, 256",
)
compiled = {case.model: compile(case.model, case.name, "eval") for case in (SPOTS, DECAYS)}


def _in_errors(name: str, fit: graft.Fit, theirs: Any) -> None:
    """The peer's parameters, one row for each, must lie within a tenth of our errors."""
    ours, errors = (np.stack([each.numpy() for each in results.values()]) for results in (fit.parameters, fit.errors))
    count = theirs.shape[1]
    check(name, ours[:, :count] / errors[:, :count], theirs / errors[:, :count], tolerance=0.1)


def _by_hand(kernel: str, data: Any, start: Any) -> Any:
    """`data` is (samples, fits), and `start` is (5, fits)."""
    parameters, count = start.copy(), start.shape[1]
    cuda_c.launch("fits", kernel, (-(-count // 128),), (128,), data, parameters, count, 10)
    return parameters


def _on_gpu(case: Case, count: int, estimator: str) -> Row:
    host = case.data(count)
    data, known = graft.asarray(host), {name: graft.asarray(values, "f4") for name, values in case.known.items()}
    name = f"{count:,} {case.name}, {estimator.replace('_', ' ')}"

    def ours() -> graft.Fit:
        return graft.fit(case.model, data, case.start, known, axes=host.ndim - 1, estimator=estimator)

    def times() -> Times:
        import cupy

        turned = cupy.asarray(host).reshape(count, -1).T.copy()
        start = cupy.asarray(list(case.start.values()), "f4")[:, None].repeat(count, 1)
        kernel = f"fit<{case.peer}, {str(estimator == 'poisson').lower()}>"
        _in_errors(name, ours(), _by_hand(kernel, turned, start).get())
        return {"CUDA C": device_time(lambda: _by_hand(kernel, turned, start))}

    return Row(name, lambda: device_time(ours), times, 1)


def _localisation() -> Row:
    """From frames on the device to the count of molecules in each fine pixel."""
    job = _example("localisation")
    frames = job.film(job.plant(1000))

    def ours() -> graft.Array:
        picture: graft.Array = job.draw(job.localise(frames))
        picture.context.wait()
        return picture

    def theirs() -> Any:
        import cupy
        from cupyx.scipy import ndimage

        raw = cupy.from_dlpack(frames)
        smooth = ndimage.gaussian_filter(raw, (0, 1, 1), output="f4")
        is_peak = (smooth == ndimage.maximum_filter(smooth, (1, 3, 3))) & (smooth > 3 * job.FLOOR)
        n, y, x = cupy.nonzero(is_peak[:, 3:-3, 3:-3])
        down, across = cupy.mgrid[:7, :7].reshape(2, -1, 1)
        spots = raw[n, y + down, x + across].astype("f4")
        start = cupy.asarray([job.FLOOR, 0, 3, 3, job.WIDTH], "f4")[:, None].repeat(len(n), 1)
        start[1] = spots.max(0)
        _, _, row, column, width = _by_hand("fit<Spot, 7, 7, true>", spots, start)
        good = abs(width / job.WIDTH - 1) < 0.2
        fine = ((cupy.stack([y + row, x + column])[:, good] + 0.5) * job.ZOOM).astype("i4")
        picture = cupy.zeros((job.ZOOM * job.SIDE,) * 2, "i4")
        cupy.add.at(picture, tuple(fine), 1)
        cupy.cuda.get_current_stream().synchronize()
        return picture

    def times() -> Times:
        # The peer does not judge a fit by its cost, so it keeps a few more.
        counts = ours().numpy(), theirs().get()
        check("Localisation", np.minimum(*counts).sum() / counts[1].sum(), np.float64(1), tolerance=0.1)
        return {"CuPy and CUDA C": wall_time(theirs)}

    return Row("Localisation microscopy, 1,000 frames", lambda: wall_time(ours), times, 2)


def rows() -> Iterator[Row]:
    for estimator in "least_squares", "poisson":
        yield _on_gpu(SPOTS, 500_000, estimator)
        yield _on_gpu(DECAYS, 250_000, estimator)
    yield _localisation()


def _on_cpu(case: Case, count: int) -> Row:
    """SciPy holds Python's lock, so it is timed on one core for 200 fits, and credited with all the cores."""
    host = case.data(count)
    data = graft.asarray(host)

    def ours() -> graft.Fit:
        return graft.fit(case.model, data, case.start, case.known, axes=host.ndim - 1)

    def theirs() -> Any:
        from scipy.optimize import curve_fit

        start = list(case.start.values())
        return [curve_fit(lambda *each: case.values(*each).ravel(), [], y.ravel(), start)[0] for y in host[:200]]

    def times() -> Times:
        _in_errors(case.name, ours(), np.transpose(theirs()))
        best = best_turns({"curve_fit": theirs, "Graft": ours})
        best["curve_fit"] *= count / 200 / threads.COUNT
        return best

    return Row(f"{count:,} {case.name}", lambda: wall_time(ours), times, 20)


def cpu_rows() -> Iterator[Row]:
    yield _on_cpu(SPOTS, 50_000)
    yield _on_cpu(DECAYS, 25_000)
