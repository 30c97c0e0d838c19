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


MOST_TARGETS = 64


class Radar:
    def __init__(self, channels: int = 8, samples: int = 4096) -> None:
        self.iq = graft.zeros((channels, PULSES, samples, 2), np.int16)
        self.ranges = samples - len(CHIRP) + 1  # the echo of anything further is cut off
        chirp = graft.fft.fft(CHIRP.astype(np.complex64), n=samples)
        window = graft.signal.window("blackman_harris", PULSES, dtype=np.float32)[:, None]
        with graft.record() as self.pipeline:
            self.power = self._power(chirp, window)
            self.places = self._peaks(self.power)

    def _power(self, chirp: graft.Array, window: graft.Array) -> graft.Array:
        """The map of power by Doppler bin and range bin."""
        cube = graft.eval("complex(f32(i), f32(q))", i=self.iq[..., 0], q=self.iq[..., 1])
        graft.fft.fft(cube, out=cube)
        graft.eval("cube = cube * conj(chirp) * window", cube=cube, chirp=chirp, window=window)
        graft.fft.ifft(cube, out=cube)
        graft.fft.fft(cube, axis=1, out=cube)
        power: graft.Array = graft.eval("sum(real(z)**2 + imag(z)**2, axis=0)", z=cube[..., : self.ranges])
        return power

    @staticmethod
    def _peaks(power: graft.Array) -> graft.Array:
        noise, highest = graft.image.correlate(power, RING, border="wrap"), graft.image.dilate(power, 3, border="wrap")
        places, _ = graft.argwhere((power > THRESHOLD * noise) & (power == highest), capacity=MOST_TARGETS)
        return places.copy()

    def targets(self, iq: Any) -> list[tuple[int, int]]:
        """The Doppler bin and range bin of the first peaks that stand out from their surroundings."""
        self.iq[...] = iq
        self.pipeline.run()
        return [(doppler, delay) for doppler, delay in self.places.tolist() if doppler >= 0]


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
