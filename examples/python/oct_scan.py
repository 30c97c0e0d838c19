"""Optical coherence tomography: turns a frame of 1000 spectra of 2048 pixels into a depth image."""

from __future__ import annotations

from typing import Any

import numpy as np

import graft

PIXELS = 2048
FLOOR_DB, RANGE_DB = 40.0, 80.0

# The spectrometer's pixels are not evenly spaced in wavenumber, and the two arms' glass does not match.
EVEN = np.linspace(0, 1, PIXELS)
WAVENUMBERS = EVEN + 0.08 * EVEN * (1 - EVEN)
POSITIONS = np.interp(EVEN, WAVENUMBERS, np.arange(PIXELS)).astype(np.float32)


def dispersion(wavenumber: Any) -> Any:
    return 150 * (wavenumber - 0.5) ** 2


RESAMPLE = "line[r, k] = (cubic(raw, r, pos[k]) - cubic(background, pos[k])) * window[k]"
DISPLAY = "u8((20 * log10(abs(echo)) - floor) * (255 / range))"


class Scanner:
    def __init__(self, lines: int = 1000) -> None:
        self.raw = graft.zeros((lines, PIXELS), np.uint16)
        positions = graft.asarray(POSITIONS)
        window = (graft.signal.window("hann", PIXELS) * np.exp(-1j * dispersion(EVEN))).astype(np.complex64)
        with graft.record() as self.pipeline:
            background = graft.eval("mean(f32(raw), axis=0)", raw=self.raw)
            line = graft.empty((lines, PIXELS), np.complex64)
            graft.eval(RESAMPLE, raw=self.raw, background=background, pos=positions, window=window, line=line)
            graft.fft.fft(line, out=line)
            self.grey: graft.Array = graft.eval(DISPLAY, echo=line[:, : PIXELS // 2].T, floor=FLOOR_DB, range=RANGE_DB)

    def image(self, frame: Any) -> graft.Array:
        """Queues a frame, from ordinary or pinned memory. Gives the u8 image on the device, with depth downwards."""
        self.raw[...] = frame
        self.pipeline.run()
        return self.grey


def mirror_frame(depths: Any) -> Any:
    """Synthetic fringes of a mirror that lies at the given depth, in bins, under each line."""
    random = np.random.default_rng(2)
    phase = 2 * np.pi * np.outer(depths, WAVENUMBERS * (PIXELS - 1) / PIXELS) + dispersion(WAVENUMBERS)
    fringes = 0.05 * np.cos(phase + random.uniform(0, 2 * np.pi, (len(depths), 1)))
    source = 30000 * np.exp(-(((WAVENUMBERS - 0.5) / 0.4) ** 2))
    return (source * (1 + fringes) + random.normal(0, 5, phase.shape)).round().astype(np.uint16)


def main() -> None:
    depths = np.linspace(100, 600, 1000).round()
    found = Scanner().image(mirror_frame(depths)).numpy().argmax(axis=0)
    print(f"A tilted mirror from bin 100 to 600 peaks from {found[0]} to {found[-1]}.")


if __name__ == "__main__":
    main()
