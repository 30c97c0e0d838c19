"""Owned and scattered writes, and loops that outlast a launch."""

import math

import numpy as np
import pytest
from common import DTYPES, affordable, assert_same, sample
from scipy import signal

import graft

ADD = "over i in 0..size(a, 0); total[bins[i]] += a[i]"
GENERATOR = np.random.default_rng(0)


def scattered(text, start, bins, values):
    return graft.eval(text, total=graft.asarray(start), bins=bins, a=values)


@pytest.mark.parametrize("transposed", [False, True])
def test_a_recurrence_reads_back_what_it_wrote(transposed):
    x = GENERATOR.normal(size=(37, 200))
    y = graft.empty((200, 37)).T if transposed else graft.empty((37, 200))
    text = "for t in 0..size(x, 1) { y[c, t] = 0.2 * x[c, t] + 1.1 * y[c, t - 1] - 0.3 * y[c, t - 2] }"
    graft.eval(text, x=x, y=y)
    np.testing.assert_allclose(y.numpy(), signal.lfilter([0.2], [1, -1.1, 0.3], x), atol=1e-13)


def test_one_element_may_own_a_whole_line():
    y = graft.asarray(np.arange(6))
    assert graft.eval("for t in 1..6 { y[t] = y[t] + y[t - 1] }", y=y).tolist() == [0, 1, 3, 6, 10, 15]


def test_owned_writes_leave_the_rest_and_drop_what_is_outside():
    out = graft.asarray(np.full((3, 4), 9, "u1"))
    graft.eval("j[n, 0] = a[n] * 100; j[n, a[n] + 1] = n", a=[1, 2, 3], j=out)
    assert out.tolist() == [[100, 9, 0, 9], [200, 9, 9, 1], [255, 9, 9, 9]]


def test_an_owned_output_may_be_its_own_input():
    rows = graft.asarray(np.arange(12).reshape(3, 4))
    graft.eval("for k in 0..4 { out[r, k] = a[r, 3 - k] }", a=rows, out=rows)
    assert rows.tolist() == np.arange(12).reshape(3, 4)[:, ::-1].tolist()


def test_indices_may_stand_in_any_order():
    a = sample((40, 50), "i2")
    assert_same(graft.eval("over y in 0..40, x in 0..50; out[x, y] = a[y, x]", a=a), a.T)


@pytest.mark.parametrize("count", [1, 37, 3000, 70_000])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_real_sums_are_rounded_once_whatever_the_order(count, dtype):
    bins = GENERATOR.integers(-1, min(count, 50) + 1, 6000) * max(count // 50, 1)
    values = (GENERATOR.normal(size=6000) * 10.0 ** GENERATOR.integers(-3, 4, 6000) * 2.0 ** (bins % 60)).astype(dtype)
    expected = np.zeros(count, dtype)
    for place in set(bins) & set(range(count)):
        expected[place] = math.fsum(values[bins == place])
    result = scattered(ADD, np.zeros(count, dtype), bins, values)
    assert_same(result, expected, epsilons=1)
    order = GENERATOR.permutation(6000)
    assert_same(scattered(ADD, np.zeros(count, dtype), bins[order], values[order]), result.numpy())


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([2**24] + [1] * 1000, 16778216),
        ([3e38, 3e38, -3e38], 3e38),
        ([3e38, 3e38], np.inf),
        ([1e-45, 1e-45, 1e-45], 3 * 2.0**-149),
        ([np.inf, 1, np.inf], np.inf),
        ([-np.inf, 1], -np.inf),
        ([np.inf, -np.inf], np.nan),
        ([1, np.nan], np.nan),
        ([0, -0.0], 0),
    ],
)
def test_edge_values_add_as_in_a_sum(values, expected):
    bins = np.array([1] * len(values) + [2])
    result = scattered(ADD, np.zeros(3, "f4"), bins, np.array([*values, 5], "f4"))
    assert_same(result, np.array([0, expected, 5], "f4"))


@pytest.mark.parametrize("update", ["+=", "min=", "max=", "="])
def test_every_type_scatters_as_numpy_does(update):
    bins = GENERATOR.integers(0, 40, 300)
    ordered = [dtype for dtype in DTYPES if dtype.kind != "c" or update in ("+=", "=")]
    for dtype in affordable(ordered, on_gpu=5, seed=update):
        start, values = sample(50, dtype), sample(300, dtype, 1)
        if update == "+=" and dtype.kind in "iu":
            start, values = start % 3, values % 3
        expected = start.copy()
        if update == "=":
            expected[bins] = values
        else:
            {"+=": np.add, "min=": np.minimum, "max=": np.maximum}[update].at(expected, bins, values)
        assert_same(scattered(ADD.replace("+=", update), start, bins, values), expected, dtype)


def test_nan_wins_a_scattered_extreme():
    for update, third in ("min=", -1), ("max=", 2):
        result = scattered(ADD.replace("+=", update), [0, np.nan, 0, 7], [0, 0, 1, 2, 2], [np.nan, 1, 1, -1, 2])
        assert_same(result, np.array([np.nan, np.nan, third, 7]))


def test_a_scattered_sum_of_bytes_saturates_once():
    assert scattered(ADD, np.full(2, 100, "u1"), [0, 0, 1], [200, -250, 200]).tolist() == [50, 255]


def test_a_scatter_reaches_any_view_and_whole_rows():
    whole = graft.zeros((4, 12), "f4")
    labels, rows = GENERATOR.integers(0, 6, 500), sample((500, 3), "f4")
    text = "over i in 0..size(labels, 0); if labels[i] != 2 { sums[labels[i], :] -= rows[i, :] }"
    graft.eval(text, sums=whole[1:, ::-2].T, labels=labels, rows=rows)
    expected = np.zeros((4, 12), "f4")
    np.subtract.at(expected[1:, ::-2].T, labels[labels != 2], rows[labels != 2])
    assert_same(whole, expected)


def test_a_scatter_may_follow_a_reduction_and_read_an_array_that_it_overlaps():
    host = GENERATOR.integers(0, 90, 100)
    data = graft.asarray(host)
    graft.eval("over i in 0..100; let k = a[i] - amin(a[i]); total[k] += 1", a=data, total=data)
    assert_same(data, host + np.bincount(host - host.min(), minlength=100))


def test_nothing_to_scatter_changes_nothing():
    assert scattered(ADD, np.ones(2), np.zeros(0, int), np.zeros(0)).tolist() == [1, 1]
    assert scattered(ADD, np.ones(0), [0], [1.0]).tolist() == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("over i in 0..4; total[i // 2] += total[0]", "only a second formula"),
        ("over i in 0..4; total[i // 2] += 1; total[0] max= 2", "just one of"),
        ("over i in 0..4; total[i // 2] *= 2", "just one of"),
        ("over i in 0..4; total[i] = total[i - 1] + 1", "recurrence"),
        ("over i in 0..4; total[k] += 1", "let place = k"),
        ("over i in 0..4; total[i / 2] += 1", "integers"),
        ("over i in 0..4; total[0, 0] += 1", "rank 1"),
    ],
)
def test_mistakes_are_named_and_change_nothing(text, message):
    total = graft.ones(4)
    with pytest.raises(graft.Error, match=message):
        graft.eval(text, total=total)
    assert total.tolist() == [1] * 4


@pytest.fixture
def short_launches():
    with graft.Context() as context:
        context.set_launch_time(0.001)
        yield context


def test_a_long_loop_resumes_with_all_its_locals(short_launches):
    text = """let v = zeros(20); let s = f64(0); let odd = bool(0)
    for j in 0..3 {
      for k in 0..ends[i] max 10000000 { v[k % 20] += 1; s += k; odd = !odd; if k == 5 { marks[i, j] += k } }
    }
    total[i] = s + v[3] + odd; votes[i % 2] += s"""
    ends = np.array([0, 7, 5001, 6000] * 20)
    outputs = {"total": (80,), "marks": (80, 3), "votes": (2,)}
    arrays = {name: graft.zeros(shape, context=short_launches) for name, shape in outputs.items()}
    formula = graft.Formula("over i in 0..80\n" + text, context=short_launches)
    assert "several launches" in formula.explain(ends=ends, **arrays)
    formula()
    # 18,000 rounds, of some 200 cycles each, take over a millisecond.
    assert short_launches.usage().launches > 50 or not short_launches.is_gpu
    sums = 3 * ends * (ends - 1) / 2
    assert_same(arrays["total"], sums + 3 * ((ends + 16) // 20) + ends % 2)
    assert_same(arrays["marks"], np.repeat(5.0 * (ends > 5), 3).reshape(80, 3))
    assert_same(arrays["votes"], np.array([sums[::2].sum(), sums[1::2].sum()]))


def test_a_loop_past_the_old_limit_of_operations_takes_short_launches():
    text = "let s = a; for k in 0..n { s = (s * 5 + 1) & 1048575 }; each = s; total = sum(s)"
    results = graft.eval(text, a=np.arange(3), n=2 * 2**20)  # The generator's period is 2^20.
    assert (results["each"].tolist(), results["total"].item()) == ([0, 1, 2], 3)
