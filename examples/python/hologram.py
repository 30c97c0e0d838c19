"""In-line holography: refocuses a 1024 x 1024 hologram on 100 planes, by its angular spectrum, and scores each."""

from __future__ import annotations

from typing import Any

import numpy as np

import graft

WAVELENGTH, PIXEL = 0.5e-6, 3.45e-6
DEPTHS = np.linspace(5.05e-3, 10e-3, 100)
PLANES_AT_ONCE = 10

# The phase reaches 126,000 rad, which f32 would miss by 0.01. So whole turns are taken out in f64 first.
TRANSFER = """
let turns = depth * waves
let phase = f32(turns - floor(turns)) * (2 * pi())
out = spectrum * complex(cos(phase), sin(phase))
"""


def waves_per_metre(size: int) -> Any:
    """For each plane wave of the spectrum, along the optical axis."""
    across = np.fft.fftfreq(size, PIXEL)
    return np.sqrt(WAVELENGTH**-2 - across[:, None] ** 2 - across**2)


class Microscope:
    def __init__(self, size: int = 1024) -> None:
        self.waves = graft.asarray(waves_per_metre(size))

    def propagate(self, spectrum: graft.Array, depths: graft.Array) -> graft.Array:
        """The field at each depth."""
        fields = graft.eval(TRANSFER, spectrum=spectrum, depth=depths[:, None, None], waves=self.waves)
        return graft.fft.ifft2(fields, out=fields)

    @graft.compile
    def _scores(self, hologram: Any, depths: Any) -> graft.Array:
        spectrum = graft.fft.fft2(graft.eval("sqrt(intensity)", intensity=hologram))
        back, scores = -depths, graft.empty(len(depths), np.float32)
        for first in range(0, len(depths), PLANES_AT_ONCE):
            some = slice(first, first + PLANES_AT_ONCE)
            graft.eval("var(abs(fields), axis=(1, 2))", fields=self.propagate(spectrum, back[some]), out=scores[some])
        return scores

    def focus_scores(self, hologram: Any, depths: Any = DEPTHS) -> Any:
        """One score for each depth. Opaque things score highest where they are in focus."""
        return self._scores(hologram, depths).numpy()


def particle_hologram(depth: float, size: int = 1024) -> Any:
    """A synthetic u8 hologram of opaque specks at one depth."""
    specks = np.random.default_rng(4).random((size // 4, size // 4)) < 0.005
    shadow = 1 - np.kron(specks, np.ones((4, 4)))
    field = np.fft.ifft2(np.fft.fft2(shadow) * np.exp(2j * np.pi * depth * waves_per_metre(size)))
    return np.clip(128 * abs(field) ** 2, 0, 255).round().astype(np.uint8)


def main() -> None:
    scores = Microscope().focus_scores(particle_hologram(6.2e-3))
    print(f"Specks at 6.2 mm are sharpest at {DEPTHS[scores.argmax()] * 1000:.1f} mm.")


if __name__ == "__main__":
    main()
