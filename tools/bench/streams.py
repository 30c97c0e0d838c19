"""The line-scan web and the vibration monitor as pipelines, from host memory to host memory, beside CuPy.

These are the calls of the C and C# examples. CuPy's web does less: it does not join blobs across strips.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

import graft
from graft import image, signal

from .harness import Row, Times, check, host_noise, wall_time

TARGET = 1.1
STRIP, REACH, CAPACITY = (256, 8192), 2, 1024
BLOCK, FACTOR, SEGMENT, FIRE, ARM = (8192, 64), 8, 512, 900, 500


def _web() -> Row:
    y, x = np.ogrid[: STRIP[0], : STRIP[1]]
    is_spot = 4 * (y % 128 - 64) ** 2 + 49 * (x % 900 - 450) ** 2 < 6400
    strip, gains = (200 - 120 * is_spot + host_noise(STRIP) % 11).astype("u1"), np.full(STRIP[1], 1.01, "f4")
    raw, gain = graft.asarray(strip), graft.asarray(gains)
    flat = graft.full((STRIP[0] + 2 * REACH, STRIP[1]), 205, "u1")
    stream = image.BlobStream(STRIP[1], capacity=CAPACITY)
    with graft.record() as pipeline:
        flat[: 2 * REACH] = flat[-2 * REACH :]
        graft.eval("raw * gain", raw=raw, gain=gain, out=flat[2 * REACH :])
        blobs = stream.push(image.box(flat, 2 * REACH + 1, border="nearest")[REACH:-REACH] < 145)

    def ours() -> Any:
        raw[...] = strip
        pipeline.run()
        return np.array(blobs.table.numpy()[: int(blobs.count), 0])

    def times() -> Times:
        import cupy
        from cupyx.scipy import ndimage

        their_raw, their_gain, their_flat = cupy.asarray(strip), cupy.asarray(gains), cupy.asarray(flat.numpy())
        correct = cupy.ElementwiseKernel("uint8 raw, float32 gain", "uint8 flat", "flat = rintf(raw * gain)")

        def theirs() -> Any:
            their_raw.set(strip)
            their_flat[: 2 * REACH] = their_flat[-2 * REACH :]
            correct(their_raw, their_gain, their_flat[2 * REACH :])
            smooth = ndimage.uniform_filter(their_flat, 2 * REACH + 1, "f4", "nearest")
            labels, _ = ndimage.label(smooth[REACH:-REACH] < 144.5, cupy.ones((3, 3)))
            rows, columns = cupy.nonzero(labels)
            own = labels[rows, columns]
            return cupy.stack([cupy.bincount(own, weights)[1:] for weights in (None, rows, columns)]).get()[0]

        check("The web", np.sort(ours()), np.sort(theirs()))
        return {"CuPy": wall_time(theirs, 31)}

    return Row("Line-scan web, a strip", lambda: wall_time(ours, 31), times, TARGET)


def _monitor() -> Row:
    """CuPy has no trigger, so its side only finds where the envelope rises through the level."""
    block = np.random.default_rng(0).normal(0, 1000, BLOCK).astype("i2")
    sections, taps = signal.butter(4, [4, 8], "band", fs=51.2, output="sos"), signal.firwin(20 * FACTOR + 1, 0.1)
    raw, state = graft.asarray(block), graft.zeros((len(sections), 2, BLOCK[1]))
    history, armed = graft.zeros((len(taps) - 1, BLOCK[1]), "f4"), graft.zeros((2, BLOCK[1]), "i8")
    with graft.record() as pipeline:
        band, state[...] = signal.sosfilt(sections, raw, 0, state)
        envelope = signal.resample_block(taps, abs(band), 1, FACTOR, history, 0)
        fired = signal.trigger(envelope, FIRE, ARM, 64, 0, armed)
        alarms, _ = graft.argwhere(fired, capacity=CAPACITY)
        power = signal.welch(envelope, nperseg=SEGMENT, axis=0)[1]

    def ours() -> Any:
        raw[...] = block
        pipeline.run()
        return alarms.numpy(), power.numpy()

    def times() -> Times:
        import cupy
        from cupyx.scipy import signal as peer

        their_raw, their_sections, their_taps = (
            cupy.asarray(block),
            cupy.asarray(sections, "f4"),
            cupy.asarray(taps, "f4"),
        )
        their_state = cupy.zeros((len(sections), BLOCK[1], 4), "f4")
        recent = cupy.zeros((BLOCK[1], len(history) + BLOCK[0]), "f4")

        def theirs() -> Any:
            their_raw.set(block)
            band, after = peer.sosfilt(their_sections, their_raw.T.astype("f4", "C"), zi=their_state)
            their_state[...] = after.swapaxes(1, 2)  # CuPy 14 gives it turned.
            recent[:, : len(history)] = recent[:, BLOCK[0] :]
            cupy.abs(band, out=recent[:, len(history) :])
            slow = peer.upfirdn(their_taps, recent, 1, FACTOR)[:, len(history) // FACTOR :][:, : BLOCK[0] // FACTOR]
            rises = cupy.argwhere((slow[:, 1:] >= FIRE) & (slow[:, :-1] < FIRE))
            return rises.get(), peer.welch(slow, nperseg=SEGMENT)[1].get().T

        for _ in range(3):
            result, expected = ours()[1], theirs()[1]
        check("The monitor", result, expected, 1e-3 * expected.max())
        return {"CuPy": wall_time(theirs, 31)}

    return Row("Vibration monitor, a block", lambda: wall_time(ours, 31), times, TARGET)


def rows() -> Iterator[Row]:
    yield _web()
    yield _monitor()
