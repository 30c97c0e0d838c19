"""Peaks against SciPy, and the trigger against a plain loop."""

from typing import Any

import numpy as np
import pytest
import scipy.signal
from common import Values
from signals import assert_close, noise

import graft
from graft import signal

CONDITIONS: list[dict[str, Any]] = [
    {},
    {"height": 1, "threshold": (0.1, None)},
    {"height": (np.linspace(-1, 3, 600), 40), "plateau_size": (None, 3)},
    {"prominence": 2},
    {"width": (1.5, 9), "wlen": 14.2, "rel_height": 0.8},
    {"width": (None, None), "rel_height": 1, "plateau_size": 1},
]


def assert_peaks(x: Values, **conditions: Any) -> None:
    (peaks, properties), (expected, measures) = (
        signal.find_peaks(x, **conditions),
        scipy.signal.find_peaks(x, **conditions),
    )
    np.testing.assert_array_equal(peaks.numpy(), expected, strict=True)
    assert properties.keys() == measures.keys()
    for name, values in measures.items():
        assert properties[name].dtype == values.dtype, name
        np.testing.assert_allclose(properties[name].numpy(), values, rtol=1e-12, atol=1e-12, err_msg=name)


@pytest.mark.parametrize("conditions", CONDITIONS)
def test_find_peaks(conditions: dict[str, Any]) -> None:
    walk = noise(600).cumsum() - 0.3 * np.arange(600)
    spoiled = noise(600, "f4")
    spoiled[::97] = np.nan
    for x in (walk, spoiled, np.repeat(noise(300, "i2") // 15, 2), np.rint(walk / 2).astype("i2")):
        assert_peaks(x, **conditions)


def test_bases_and_plateaus_that_lie_far_away() -> None:
    for size in (4096, 5003):
        walk = noise(size, seed=size).cumsum() - 0.3 * np.arange(size)
        for x in (walk.astype("f4"), np.rint(walk / 9)):
            assert_peaks(x, width=0, plateau_size=0)
            assert_peaks(x, width=0, wlen=301, rel_height=1.5)


@pytest.mark.parametrize("distance", [1, 2.5, 7, 90, 10**9])
def test_distance(distance: float) -> None:
    assert_peaks(noise(700, "f4"), distance=distance)
    assert_peaks(noise(700, "f4"), distance=distance, prominence=2, height=(None, 2.5))
    assert_peaks(np.arange(300, dtype="f4") * (np.arange(300) % 2).astype("f4"), distance=distance)


@pytest.mark.parametrize(
    "x", [[], [1], [1, 2], [1, 2, 1], [2, 2, 2], [1, 2, 2], [0, *[5] * 62, 0], [0, 5, 5, 6, 6, 6, 0, 0]]
)
def test_short_signals_and_plateaus(x: list[int]) -> None:
    assert_peaks(np.array(x, "f4"), plateau_size=1, width=0, distance=2)


@pytest.mark.parametrize("capacity", [0, 5, 300])
def test_a_fixed_capacity(capacity: int) -> None:
    x = noise(400, "f4")
    expected, measures = scipy.signal.find_peaks(x, distance=5, prominence=1)
    peaks, properties, count = signal.find_peaks(x, distance=5, prominence=1, capacity=capacity)
    spare = max(capacity - len(expected), 0)
    assert (count.shape, int(count)) == ((), len(expected))
    np.testing.assert_array_equal(peaks.numpy(), np.r_[expected[:capacity], [-1] * spare])
    np.testing.assert_allclose(
        properties["prominences"].numpy(), np.r_[measures["prominences"][:capacity], [np.nan] * spare]
    )


def fired_by_loop(x: Values, fire: float, arm: float, holdoff: int) -> Values:
    if arm > fire:
        return fired_by_loop(-x, -fire, -arm, holdoff)
    fired, armed, last = np.zeros(len(x), bool), False, -holdoff - 1
    for t, value in enumerate(x):
        if value >= fire:
            if armed and t - last > holdoff:
                fired[t], last = True, t
            armed = False
        elif value < arm:
            armed = True
    return fired


@pytest.mark.parametrize(("fire", "arm", "holdoff"), [(1, 1, 0), (1.5, -0.5, 0), (1, 0, 3), (-1, 0.5, 70)])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_trigger(fire: float, arm: float, holdoff: int, dtype: str) -> None:
    x = np.rint(2 * noise((2, 700, 3), dtype)) / 2
    x[:, ::50] = np.nan
    expected = np.apply_along_axis(fired_by_loop, 1, x, fire, arm, holdoff)
    assert expected.any()
    np.testing.assert_array_equal(signal.trigger(x, fire, arm, holdoff, 1).numpy(), expected, strict=True)
    state = graft.zeros((2, 2, 3), "i8")
    blocks = [signal.trigger(block, fire, arm, holdoff, 1, state) for block in np.split(x, [1, 1, 33, 300], 1)]
    np.testing.assert_array_equal(graft.concatenate(blocks, 1).numpy(), expected)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda x: signal.find_peaks(x[None]), "one axis"),
        (lambda x: signal.find_peaks(x, distance=0.5), "distance"),
        (lambda x: signal.find_peaks(x, prominence=1, wlen=1), "wlen"),
        (lambda x: signal.find_peaks(x, width=x), "width holds an array"),
        (lambda x: signal.find_peaks(x, height=x[1:]), "height has shape"),
        (lambda x: signal.trigger(x, np.nan), "NaN"),
        (lambda x: signal.trigger(x, 1, state=graft.zeros(2)), "i64"),
        (lambda x: signal.trigger(x, 1, state=np.zeros(2, "i8")), "in place"),
    ],
)
def test_refusals(call: Any, words: str) -> None:
    with pytest.raises(graft.Error, match=words):
        call(np.ones(9))


def test_a_recorded_stream_carries_its_state() -> None:
    sos, taps, record = signal.butter(4, 0.2, output="sos"), signal.firwin(21, 0.3), noise((3, 2400), "f4")
    block, state = graft.zeros((3, 800), "f4"), graft.zeros((2, 3, 2))
    history, armed = graft.zeros((3, 20), "f4"), graft.zeros((3, 2), "i8")
    with graft.record() as pipeline:
        band, state[...] = signal.sosfilt(sos, block, zi=state)
        slow = signal.resample_block(taps, band, 1, 2, history)
        fired, power = signal.trigger(slow, 0.6, 0.2, state=armed), signal.welch(slow, nperseg=64)[1]
        peaks = signal.find_peaks(slow[0], distance=9, prominence=0.3, capacity=5)[0]
    armed.fill(0)
    whole = scipy.signal.upfirdn(taps, scipy.signal.sosfilt(sos, record), 1, 2)[:, :1200]
    edges = np.apply_along_axis(fired_by_loop, 1, whole, 0.6, 0.2, 0)
    for samples, expected, marks in zip(*(np.split(each, 3, 1) for each in (record, whole, edges))):
        block[...] = samples
        pipeline.run()
        assert_close(slow, expected, "f4")
        assert_close(power, scipy.signal.welch(expected, nperseg=64)[1], "f4")
        np.testing.assert_array_equal(fired.numpy(), marks)
        assert peaks.tolist() == scipy.signal.find_peaks(expected[0], distance=9, prominence=0.3)[0][:5].tolist()
