"""Usage: vibration_monitor.py COMMAND... Checks the C# example, block by block, against SciPy on the whole record."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import scipy.signal

CHANNELS, BLOCK, BLOCKS, RATE, FACTOR, SEGMENT = 64, 8192, 5, 51_200, 8, 512
FIRE, ARM, HOLDOFF = 900, 500, 64


def record() -> Any:
    """Hum, noise and knocks at random times, some of them within another's hold-off or across a seam."""
    generator, time = np.random.default_rng(12), np.arange(BLOCKS * BLOCK)[:, None] / RATE
    strikes = 4000.0 * (generator.random((len(time), CHANNELS)) < 1e-3)
    ringing = np.exp(-time[:400] / 0.001) * np.sin(2 * np.pi * 6000 * time[:400])
    knocks = scipy.signal.fftconvolve(strikes, ringing, axes=0)[: len(time)]
    return np.rint(6000 * np.sin(2 * np.pi * 100 * time) + generator.normal(0, 200, knocks.shape) + knocks).astype(
        "<i2"
    )


def alarms_of(envelope: Any) -> list[tuple[int, int]]:
    alarms = []
    for channel, values in enumerate(envelope.T):
        decisive = np.flatnonzero((values >= FIRE) | (values < ARM))
        is_high, last = values[decisive] >= FIRE, -HOLDOFF - 1
        for sample in decisive[1:][is_high[1:] & ~is_high[:-1]]:
            if sample - last > HOLDOFF:
                alarms.append((last := int(sample), channel))
    return sorted(alarms)


def main() -> None:
    samples = record()
    with tempfile.TemporaryDirectory() as folder:
        given, written = Path(folder, "record"), Path(folder, "report")
        samples.tofile(given)
        subprocess.run([*sys.argv[1:], "vibration-monitor", given, written], check=True, stdout=subprocess.DEVNULL)
        spectra, pairs = np.split(np.fromfile(written, "<i4"), [(SEGMENT // 2 + 1) * CHANNELS])

    band = scipy.signal.sosfilt(scipy.signal.butter(4, [4000, 8000], "band", fs=RATE, output="sos"), samples, axis=0)
    taps = scipy.signal.firwin(20 * FACTOR + 1, 0.8 / FACTOR)
    envelope = scipy.signal.upfirdn(taps, abs(band), 1, FACTOR, axis=0)[: len(band) // FACTOR]
    power = scipy.signal.welch(envelope, RATE / FACTOR, nperseg=SEGMENT, axis=0)[1]
    # An f32 transform's error is a share of its greatest amplitude, and these spectra span 90 dB.
    amplitudes = np.sqrt(spectra.view("<f4").reshape(power.shape))
    np.testing.assert_allclose(amplitudes, np.sqrt(power), rtol=0, atol=1e-6 * np.sqrt(power.max()))
    np.testing.assert_array_equal(pairs.reshape(-1, 2), alarms := alarms_of(envelope))
    print(f"The spectra and {len(alarms)} alarms agree with SciPy")


if __name__ == "__main__":
    main()
