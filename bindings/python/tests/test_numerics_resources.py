"""What sorts, counts and matrix routines ask of the device: scratch space, short launches and large sizes."""

import sys
from collections.abc import Callable, Iterator

import pytest
from common import run_python
from samples import random_values

import graft

Work = Callable[[graft.Array], graft.Array]
LONG_WORK: dict[str, Work] = {
    "cumsum": graft.cumsum,
    "cumsum down": lambda a: graft.cumsum(a, 0),
    "nonzero": graft.flatnonzero,
    "histogram": lambda a: graft.histogram(a, 100, (-3, 3))[0],
    "sort": lambda a: graft.sort(a, None),
    "sort down": lambda a: graft.sort(a, 0),
    "argsort": graft.argsort,
    "median": graft.median,
    "median down": lambda a: graft.median(a.reshape(-1, 100), 0),
    "matmul": lambda a: a[:200] @ a[:200].T,
    "thin matmul": lambda a: a @ a[0],
    "solve": lambda a: graft.linalg.solve(
        a.reshape(-1, 5, 5), a[0, :5], statuses=graft.empty_like(a[:, :100].ravel(), "i4")
    ),
}

# Each would take far more than its budget, and may be refused. It prints the most that the process grew by, in MiB.
UNDER_A_BUDGET = """
import contextlib, resource, graft
graft.default_context().set_budget(16 << 20)
one, line = graft.ones(1, "f4"), graft.ones(1 << 18, "f4")
start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
for work in (
    lambda: graft.histogram(one, 1 << 26, (0, 1)),
    lambda: graft.histogram(one, 1 << 23, (0, 1)),
    lambda: graft.signal.window("hann", 1 << 25),
    lambda: graft.signal.window("hann", 1 << 20),
    lambda: graft.signal.convolve(line, line),
    lambda: graft.fft.fft(one, 1_000_003),
    lambda: graft.fft.fft(one, 100_003),
    lambda: graft.linalg.solve([[1.0]], line[None]),
    lambda: graft.argsort(line),
):
    with contextlib.suppress(graft.OutOfMemoryError):
        work()
print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - start) >> 10)
"""


@pytest.fixture
def context() -> Iterator[graft.Context]:
    with graft.Context() as own:
        yield own


@pytest.mark.parametrize("name", LONG_WORK)
def test_scratch_space_is_bounded_and_reused(context: graft.Context, name: str) -> None:
    values = graft.asarray(random_values((400, 2500), "f4"), context=context)
    size = values.nbytes + LONG_WORK[name](values).nbytes
    first = context.usage()
    assert first.peak_bytes <= 3 * size * 1.125  # The cache rounds sizes up.
    LONG_WORK[name](values)
    assert context.usage().allocations == first.allocations


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak as Linux gives it")
def test_the_budget_bounds_the_process() -> None:
    child = run_python("-c", UNDER_A_BUDGET, GRAFT_DEVICE="cpu")
    assert child.returncode == 0, child.stderr
    assert int(child.stdout) < 32


@pytest.mark.gpu
@pytest.mark.parametrize("name", LONG_WORK)
def test_short_launches_change_no_result(context: graft.Context, name: str) -> None:
    values = graft.asarray(random_values((400, 2500), "f4"), context=context)
    whole = LONG_WORK[name](values).numpy()
    launches = context.usage().launches
    context.set_launch_time(0.001)
    assert LONG_WORK[name](values).numpy().tobytes() == whole.tobytes()
    assert context.usage().launches > 2 * launches


@pytest.mark.gpu
def test_past_2_to_the_32_elements(context: graft.Context) -> None:
    if context.usage().budget < 60e9:
        pytest.skip("needs 60 GB")
    middle, last = 1 << 31, (1 << 32) + 4
    values = graft.zeros(last + 1, "u1", context=context)
    values[7], values[middle], values[last] = 200, 3, 3
    assert graft.flatnonzero(values).tolist() == [7, middle, last]
    assert graft.histogram(values, 256, (0, 256))[0][:4].tolist() == [last - 2, 0, 0, 2]
    assert graft.sort(values)[-4:].tolist() == [0, 3, 3, 200]
    assert graft.top_k(values, 3)[1].tolist() == [7, middle, last]
    assert graft.argsort(values[: middle + 9])[-3:].tolist() == [middle + 8, middle, 7]
    assert graft.cumsum(values[: middle + 9])[middle - 1 : middle + 1].tolist() == [200, 203]
