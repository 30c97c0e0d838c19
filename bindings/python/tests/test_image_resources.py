"""The image routines as guests: they keep to the budget, make short launches, and survive pixels that change."""

import sys
from collections.abc import Callable

import numpy as np
import pytest
from common import assert_same, run_python
from pictures import noise

import graft
from graft import image

# The call has a budget of its input, its result and 16 MiB. Prints how much more memory the process came to hold.
MEASURE = """
import resource, sys, graft
from graft import image
a, out = eval(sys.argv[1]), eval(sys.argv[2])
a[...] = out[...] = 0
a[:, ::2] = 1
graft.default_context().trim()
graft.default_context().set_budget(graft.default_context().usage().bytes_in_use + (16 << 20))
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
try:
    eval(sys.argv[3])
    print("done", end=" ")
except graft.OutOfMemoryError:
    print("refused", end=" ")
print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) >> 10)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of resident memory")
@pytest.mark.parametrize(
    ("source", "result", "call", "outcome"),
    [
        ("(1, 1), 'u1'", "(1, 1 << 23), 'u1'", "image.resize(a, out.shape, 'cubic', out=out)", "done"),
        ("(1, 1), 'u1'", "(1, 1 << 23), 'u1'", "image.resize(a, out.shape, 'area', out=out)", "done"),
        ("(4096, 4096), 'u1'", "(4096, 4096), 'i4'", "image.label(a, out=out)", "refused"),
        ("(1, 1), 'i4'", "(1 << 20, 11), 'f8'", "image.blobs(a, count=1 << 20, out=out)", "refused"),
        ("(200_000, 64), 'u1'", "(200_000, 64), 'u1'", "image.box(a, (65535, 1), out=out)", "done"),
        ("(200_000, 64), 'u1'", "(200_000, 64), 'u1'", "image.erode(a, (65535, 1), out=out)", "refused"),
        ("(96, 128), 'u1'", "(96, 128), 'u1'", "image.median(a, (65535, 16), out=out)", "refused"),
        ("(2000, 2000), 'i4'", "(2000, 2000), 'i4'", "image.dilate(a, 5, out=out)", "done"),
    ],
)
def test_the_cpu_keeps_to_its_budget(source: str, result: str, call: str, outcome: str) -> None:
    run = run_python("-c", MEASURE, f"graft.empty({source})", f"graft.empty({result})", call, GRAFT_DEVICE="cpu")
    assert run.returncode == 0, run.stderr
    assert run.stdout.split()[0] == outcome
    assert int(run.stdout.split()[1]) <= 20


# A thread keeps changing the pixels, from none set to every other one, while each routine reads them.
RACE = """
import threading, numpy as np, graft
from graft import image
def race(dtype, stripe, work):
    pixels, stop = np.zeros((256, 512), dtype), threading.Event()
    def rewrite():
        while not stop.is_set():
            pixels[:, ::2] = stripe
            pixels[...] = 0
    thread = threading.Thread(target=rewrite, daemon=True)
    thread.start()
    for _ in range(30):
        work(graft.from_dlpack(pixels))
    stop.set()
    thread.join()
def label(mask):
    labels, count = image.label(mask, 4)
    assert 0 <= int(labels.min()) <= int(labels.max()) == count
race("u1", 1, label)
race("i4", 2**31 - 1, lambda a: image.blobs(a, a, count=3))
race("f4", np.nan, lambda a: image.median(a[:40], 9))
race("u1", 255, lambda a: image.median(a[:40], 11))
race("i8", -1, lambda a: image.median(a[:40], 3))
race("f4", 1e30, lambda a: image.remap(a, a[:40], a[:40], "cubic"))
race("i4", 2**31 - 1, lambda a: image.look_up(a, np.arange(3)))
race("f4", 1e30, image.otsu)
race("f4", 1, lambda a: image.find_peaks(a[:40], 5))
race("u1", 1, graft.flatnonzero)
race("f4", np.nan, lambda a: graft.histogram(a, 9, (0, 1)))
race("f4", np.nan, lambda a: graft.sort(a, None))
race("i4", -1, lambda a: graft.sort(np.arange(a.size, 0, -1, "i4"), out=a.ravel()))
"""


def test_pixels_may_change_during_a_call() -> None:
    run = run_python("-c", RACE, GRAFT_DEVICE="cpu")
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("method", ["nearest", "linear", "cubic", "area"])
def test_a_wide_result_is_resized_in_bands(method: str) -> None:
    pixels = noise((1, 17_001, 3), np.float32)
    across, down = image.resize(pixels, (1, 40_003), method), image.resize(pixels.swapaxes(0, 1), (40_003, 1), method)
    np.testing.assert_allclose(across.numpy()[0], down.numpy()[:, 0], rtol=0, atol=1e-6)


LARGE_WINDOWS: dict[str, tuple[type, Callable[[graft.Array], graft.Array]]] = {
    "correlate": (np.float32, lambda a: image.correlate(a, noise((70, 40), np.float32))),
    "correlate a row": (np.float32, lambda a: image.correlate(a, noise((1, 100), np.float32))),
    "masked erode": (np.uint16, lambda a: image.erode(a, mask=noise((70, 40), np.float32) < 0.01)),
    "bilateral": (np.float32, lambda a: image.bilateral(a, 41, 10, 0.5)),
    "median by histogram": (np.uint8, lambda a: image.median(a, 41)),
    "median by wide histogram": (np.uint8, lambda a: image.median(a, 257)),
    "median by bisection": (np.int16, lambda a: image.median(a, (70, 40))),
    "median by bisection, in one part": (np.float32, lambda a: image.median(a, (1, 2))),
}


@pytest.mark.gpu
@pytest.mark.parametrize("name", LARGE_WINDOWS)
def test_a_tile_resumes_in_the_next_launch(name: str) -> None:
    dtype, work = LARGE_WINDOWS[name]
    pixels = noise((2, 70, 131, 3), dtype)
    with graft.Context() as context:
        context.set_launch_time(0.001)
        source = graft.asarray(pixels, context=context)
        before = context.usage().launches
        found = work(source).numpy()
        assert context.usage().launches > before + 2
    assert_same(work(graft.asarray(pixels)), found)
