"""Recording, fusion and graft.compile, against NumPy."""

import dataclasses
import gc
import json
import math
import re
import threading
import weakref

import numpy as np
import pytest
import scipy.special
from common import assert_same, sample
from scipy import ndimage

import graft
from graft import image


def steps_of(function, *arrays):
    with graft.record() as pipeline:
        result = function(*arrays)
    return int(re.search(r"steps: (\d+)", pipeline.explain())[1]), pipeline, result


def counted(function):
    """The compiled function, and a list with an item for each recording."""
    recordings = []

    def noting(*arguments, **named):
        recordings.append(None)
        return function(*arguments, **named)

    return graft.compile(noting), recordings


def softmax(a):
    e = graft.exp(a - a.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda a: abs(a * a + 1 - a * 2) / 3 + (a - 4) * a, None),
        (lambda a: ((a - 1) ** 2).sum(), None),
        (lambda a: (a - a.mean(axis=1, keepdims=True)) / a.std(axis=1, keepdims=True), None),
        (lambda a: (a - a.mean(axis=1)[:, None]) / a.std(axis=1, ddof=1)[:, None], None),
        (lambda a: (a - a.min()) / (a.max() - a.min()), None),
        (softmax, lambda a: scipy.special.softmax(a, axis=1)),
    ],
)
@pytest.mark.parametrize("shape", [(9, 9), (5, 300)])
def test_operators_become_one_step(function, expected, shape):
    a, host = graft.zeros(shape, "f4"), sample(shape, "f4")
    steps, pipeline, result = steps_of(function, a)
    a[...] = host
    pipeline.run()
    assert steps == 1, pipeline.explain()
    np.testing.assert_allclose(result.numpy(), (expected or function)(host.astype("f8")), rtol=1e-5, atol=1e-6)


@pytest.mark.gpu
def test_rows_are_standardised_in_one_launch():
    _, pipeline, _ = steps_of(softmax, graft.zeros((50, 700), "f4"))
    assert "launches: 1; submissions: 1" in pipeline.explain()


def test_no_product_is_fused_into_a_later_sum():
    host = np.random.default_rng(0).random((3, 500), np.float32)
    function = graft.compile(lambda a: a[0] * a[1] + a[2])
    for _ in range(2):
        assert_same(function(graft.asarray(host)), host[0] * host[1] + host[2])


def test_dead_work_goes_and_intermediates_share_memory():
    def chain(a):
        image.gaussian(a, 3)
        for _ in range(8):
            a = image.box(a, 3)
        return a

    a = graft.zeros((64, 64), "f4")
    steps, pipeline, _ = steps_of(chain, a)
    pipeline.run()
    assert steps == 8
    assert f"workspace: {2 * a.nbytes}\n" in pipeline.explain()


@pytest.mark.parametrize("each_round", [lambda a, k: (a * k).cumsum(1).max(), lambda a, k: a.cumsum(1) * k])
def test_the_rounds_of_a_loop_share_memory(each_round):
    a = graft.zeros((1024, 1024), "f4")
    _, pipeline, _ = steps_of(lambda a: sum(each_round(a, k) for k in range(2, 14)), a)
    assert int(re.search(r"workspace: (\d+)", pipeline.explain())[1]) < 6 * a.nbytes


def test_a_pipeline_inside_another():
    x, total = graft.asarray([1, 2]), graft.zeros(2, int)
    with graft.record() as inner:
        total += x * 10
    with graft.record() as outer:
        inner.run()
        inner.run()
        shown = total + 1
    del inner
    total.fill(0)
    outer.run()
    assert shown.tolist() == [21, 41]


def test_routines_that_wait_inside_or_loop_long_are_replayed():
    picture, pattern = graft.zeros((20, 24), "f4"), graft.asarray(sample((4, 4), "f4"))
    limit = graft.asarray([3])
    search = "let n = 0; for k in 0..10000000 { if k >= limit { break }; n += 2 }; n"
    with graft.record() as pipeline:
        peaks = image.find_peaks(image.match_template(picture, pattern), 2)
        found = graft.eval(search, limit=limit)
    host = sample((20, 24), "f4", 1)
    host[7:11, 9:13], host[0, 0] = pattern.numpy(), 1e9
    picture[...], limit[...] = host, 40
    pipeline.run()
    np.testing.assert_allclose(peaks.numpy()[0], [7, 9, 1], atol=0.3)
    assert found.tolist() == [80]


def test_sizes_that_depend_on_data():
    @graft.compile
    def measure(mask):
        labels, count = image.label(mask, capacity=8)
        return count, image.blobs(labels, capacity=8)

    for seed in range(3):
        mask = np.random.default_rng(seed).random((9, 12)) < 0.1
        labels, expected = ndimage.label(mask, np.ones((3, 3)))
        count, blobs = measure(mask)
        assert int(count) == int(blobs.count) == expected
        np.testing.assert_array_equal(blobs.area.numpy(), np.bincount(labels.ravel(), minlength=9)[1:9])


@pytest.mark.parametrize(
    ("function", "remedy"),
    [
        (float, "cannot be read"),
        (lambda a: 1 if a > 0 else 2, "graft.where"),
        (graft.nonzero, "capacity="),
        (lambda a: a[a > 0], "capacity="),
        (image.label, "capacity="),
        (lambda a: image.blobs(a.astype(int)), "capacity="),
        (lambda a: graft.take(a, [0]), "clip"),
        (graft.histogram, "range="),
        (lambda a: graft.linalg.solve(a, a), "statuses="),
        (lambda a: graft.wait(), "after"),
    ],
)
def test_what_waits_is_refused_with_the_remedy(function, remedy):
    a = graft.ones((1, 1))
    with pytest.raises(graft.RecordingError, match=remedy):
        graft.compile(function)(a)
    assert float(a) == 1


@pytest.mark.parametrize("dtype", ["f2", "f4", "u1"])
def test_a_float_operand_changes_without_a_new_recording(dtype):
    host = sample(5, dtype)
    scaled, recordings = counted(lambda x, s: graft.eval("a - s", a=s * x * s, s=s))
    results = [scaled(graft.asarray(host), s) for s in (2.0, 3.0, 0.1)]
    for result, s in zip(results, (2.0, 3.0, 0.1)):
        assert_same(result, graft.eval("a - s", a=s * host * s, s=s).numpy())
    assert len(recordings) == 1


@pytest.mark.parametrize(
    "use",
    [
        lambda x, s: x * (s + 1),
        lambda x, s: x * math.sin(s),
        lambda x, s: x * np.float32(s),
        lambda x, s: x * np.sqrt(s),
        lambda x, s: x * np.array([s, 1, 2]),
        lambda x, s: x + 1 if s > 2.5 else x,
        lambda x, s: x * len(f"{s:g}" * int(s)),
        lambda x, s: x**s,
        lambda x, s: x * s if isinstance(s, float) else x,
        lambda x, s: x * 1j * s,
        lambda x, s: graft.full(3, s) + x,
        lambda x, s: graft.quantile(x, s / 10),
    ],
)
def test_any_other_use_of_a_number_is_never_stale(use):
    compiled, x = graft.compile(use), graft.asarray([1.5, 2, 4], "f4")
    for s in 2.0, 3.0, 5.0, 2.0, 3, 4:
        assert_same(compiled(x, s), use(x, s).numpy(), s)


def test_each_layout_is_recorded_once_and_only_some_are_kept():
    doubled, recordings = counted(lambda a, *, by=2: a * by)
    square = graft.asarray(sample((4, 4), "i4"))
    for _ in range(2):
        for a in square, square.T, square[1], square[2], square.astype("f4"), square.numpy():
            assert_same(doubled(a), np.asarray(a) * 2)
        assert_same(doubled(square, by=3), square.numpy() * 3)
    assert len(recordings) == 6
    for by in range(100):
        doubled(square, by=by)
    assert graft.default_context().report().count("x pipeline") == 1
    assert int(re.search(r"(\d+) x pipeline", graft.default_context().report())[1]) < 64


def test_arrays_that_a_function_closes_over_are_read_afresh():
    offset, total = graft.asarray([1, 1]), graft.zeros(2, int)

    @graft.compile
    def shift(a):
        graft.add(total, a, out=total)
        return a + offset, total

    first, first_total = shift(offset)
    offset[...] = 5
    second, _ = shift(graft.asarray([10, 20]))
    offset = graft.asarray([100, 100])
    third, last_total = shift(graft.asarray([0, 1]))
    assert [first.tolist(), second.tolist(), third.tolist()] == [[2, 2], [15, 25], [100, 101]]
    assert [first_total.tolist(), last_total.tolist()] == [[1, 1], [11, 22]]


def test_methods_and_results_of_any_form():
    @dataclasses.dataclass
    class Pair:
        low: graft.Array
        note: str

    class Camera:
        def __init__(self, dark):
            self.dark = graft.asarray(dark)

        @graft.compile
        def correct(self, frame):
            flat = frame - self.dark
            return {"flat": flat, "again": flat, "pair": Pair(flat.min(), "low"), "frame": frame, "turned": flat[::-1]}

        @graft.compile
        def drift(self):
            self.dark = self.dark + 1

    camera = Camera(1)
    for dark, values in (1, [5, 6]), (1, [7, 9]), (3, [7, 9]):
        if dark != 1:
            camera.dark = graft.asarray(dark)
        result = camera.correct(frame := graft.asarray(values))
        assert result["flat"].tolist() == result["turned"].tolist()[::-1] == [value - dark for value in values]
        assert (int(result["pair"].low), result["pair"].note) == (values[0] - dark, "low")
        assert result["again"] is result["flat"]
        assert result["frame"] is frame
    with pytest.raises(graft.RecordingError, match="in place"):
        camera.drift()


def test_what_is_made_inside_is_released_unless_it_is_kept():
    seen = {}

    @graft.compile
    def function(a):
        seen["lost"], seen["kept"] = a + 1, graft.keep(a + 2)
        return a

    function(graft.asarray([1]))
    function(graft.asarray([10]))
    assert seen["kept"].tolist() == [12]
    with pytest.raises(graft.HandleError):
        seen["lost"].numpy()


def test_a_compiled_function_holds_neither_arguments_nor_results():
    with graft.Context() as context:
        function = graft.compile(lambda a: a * 2 + 1)
        for _ in range(3):
            assert function(graft.ones(1000, context=context)).tolist()[0] == 3
        assert context.usage().bytes_in_use == 0


def test_foreign_memory_lives_as_long_as_a_pipeline_uses_it():
    used, unused = np.ones(4), np.ones(4)
    watched = weakref.ref(used), weakref.ref(unused)
    source, idle, result = graft.pin(used), graft.pin(unused), graft.empty(4)
    with graft.record() as pipeline:
        graft.copy(source, result)
    del used, unused, source, idle
    gc.collect()
    assert watched[1]() is None
    graft.wait()
    watched[0]()[...] = 3
    pipeline.run()
    assert result.tolist() == [3] * 4
    del pipeline
    assert watched[0]() is None


def test_threads_share_a_compiled_function():
    function, wrong = graft.compile(lambda a, s: a * s + 1), []

    def work(number):
        for turn in range(30):
            if function(graft.full(3, turn, "f8"), float(number)).tolist() != [turn * number + 1] * 3:
                wrong.append((number, turn))

    threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert not wrong


def test_a_profile_lists_calls_and_a_pipelines_steps():
    a = graft.zeros((16, 16), "f4")
    _, pipeline, result = steps_of(lambda a: image.box(a * 2 + 1, 3), a)
    with graft.profile() as profile:
        for _ in range(3):
            a[...] = np.ones((16, 16), "f4")
            pipeline.run()
        result.numpy()
    rows = {line[:38].strip(): line[38:].split() for line in profile.table().splitlines()}
    assert (rows["graft_array_upload"][0], rows["graft_array_upload"][4]) == ("3", str(3 * a.nbytes))
    assert rows["graft_pipeline_run"][0] == rows["step 1: 2 formulas, fused"][0] == rows["step 2: graft_box"][0] == "3"
    assert rows["graft_array_download"][6] == "1"
    events = [event for event in json.loads(profile.trace())["traceEvents"] if event["name"] == "step 2: graft_box"]
    assert sorted(event["pid"] for event in events) == [1, 1, 1, 2, 2, 2]
    assert result.tolist()[0][0] == pytest.approx(3)


def test_the_report():
    with graft.Context() as context:
        kept = [graft.empty((3, 5), "u2", context=context) for _ in range(2)]
        with pytest.raises(graft.FormulaError):
            graft.eval("a +", a=kept[0])
        report = context.report()
    for words in graft.__version__, graft.default_context().device.name, "2 x array of u16, shape (3, 5)", "line 1":
        assert words in report


def test_a_thread_limit_changes_no_result():
    host = np.random.default_rng(0).random((700, 900), np.float32)
    with graft.Context("cpu") as context:
        a = graft.asarray(host, context=context)
        results = []
        for threads in 1, 0:
            context.set_threads(threads)
            results.append((image.gaussian(a, 9).sum() + graft.sort(a.ravel())[1000]).item())
        with pytest.raises(graft.ArgumentError, match="count"):
            context.set_threads(-1)
    assert results[0] == results[1]
