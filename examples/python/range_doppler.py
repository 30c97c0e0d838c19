"""Pulse-Doppler radar: finds the targets in 8 channels of 128 pulses of 4096 interleaved I/Q samples."""

from __future__ import annotations

from typing import Any

import numpy as np

import graft

PULSES = 128
CHIRP = np.exp(0.8j * np.pi * np.arange(-128, 128) ** 2 / 256)
THRESHOLD = 100.0  # times the mean power in the ring: enough to pass over a strong echo's side lobes

# The cells whose power tells the local noise: all within 6 Doppler and 8 range bins, less those of the target itself.
RING = np.ones((13, 17), np.float32)
RING[3:-3, 6:-6] = 0
RING /= RING.sum()


class Radar:
    def __init__(self, channels: int = 8, samples: int = 4096) -> None:
        self.iq = graft.empty((channels, PULSES, samples, 2), np.int16)
        self.cube = graft.empty((channels, PULSES, samples), np.complex64)
        self.ranges = samples - len(CHIRP) + 1  # the echo of anything further is cut off
        self.unpack = graft.Formula("complex(f32(i), f32(q))").bind(i=self.iq[..., 0], q=self.iq[..., 1], out=self.cube)
        self.match = graft.Formula("cube = cube * conj(chirp) * window").bind(
            cube=self.cube,
            chirp=graft.fft.fft(CHIRP.astype(np.complex64), n=samples),
            window=graft.signal.window("blackman_harris", PULSES, dtype=np.float32)[:, None],
        )
        self.combine = graft.Formula("sum(real(z)**2 + imag(z)**2, axis=0)").bind(z=self.cube[..., : self.ranges])
        self.detect = graft.Formula("power > threshold * noise && power == highest").bind(threshold=THRESHOLD)

    def power(self, iq: Any) -> graft.Array:
        """The map of power by Doppler bin and range bin."""
        self.iq[...] = iq
        self.unpack()
        graft.fft.fft(self.cube, out=self.cube)
        self.match()
        graft.fft.ifft(self.cube, out=self.cube)
        graft.fft.fft(self.cube, axis=1, out=self.cube)
        power: graft.Array = self.combine()
        return power

    def targets(self, iq: Any) -> list[tuple[int, int]]:
        """The Doppler bin and range bin of each peak that stands out from its surroundings."""
        power = self.power(iq)
        noise = graft.image.correlate(power, RING, border="wrap")
        peaks = self.detect(power=power, noise=noise, highest=graft.image.dilate(power, 3, border="wrap"))
        dopplers, ranges = graft.nonzero(peaks)
        return list(zip(dopplers.tolist(), ranges.tolist()))


def echoes(targets: dict[tuple[int, int], float], channels: int = 8, samples: int = 4096) -> Any:
    """Synthetic samples, given each target's amplitude by its Doppler bin and range bin."""
    random = np.random.default_rng(3)
    iq = random.normal(0, 2, (channels, PULSES, samples, 2))
    for (doppler, delay), amplitude in targets.items():
        turns = doppler * np.arange(PULSES) / PULSES + random.random((channels, 1))
        iq.view(complex)[:, :, delay : delay + len(CHIRP), 0] += (
            amplitude * np.exp(2j * np.pi * turns)[..., None] * CHIRP
        )
    return iq.round().astype(np.int16)


def main() -> None:
    planted = {(20, 500): 20000.0, (32, 503): 2.0, (100, 3000): 5.0}
    print(f"Planted {list(planted)}; the second is 80 dB below the first.")
    print(f"Found   {Radar().targets(echoes(planted))}")


if __name__ == "__main__":
    main()
