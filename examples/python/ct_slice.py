"""Computed tomography: filtered back-projection of 1800 parallel views of 2048 detectors.

That is 7.5 billion samples: milliseconds on a GPU, and most of a minute on two CPU cores.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from progress_bar import with_progress_bar

import graft

OPEN_BEAM = 60000.0  # counts with nothing in the way

# Each detector's value with the step to the next, so that a sample is one read where `linear` would take two.
WITH_SLOPES = "pairs[a, k] = complex(views[a, k - 1], views[a, k] - views[a, k - 1])"

BACK_PROJECTION = """
let across = f32(x - middle); let up = f32(middle - y)
let total = 0
for a in 0..size(pairs, 0) {
  let place = fma(up, sine[a], middle + 1 + across * cosine[a])
  let k = i32(floor(place))
  total = total + fma(place - f32(k), imag(pairs[a, k]), real(pairs[a, k]))
}
image[y, x] = total * pi() / size(pairs, 0)
"""


def ramp_filter(length: int) -> Any:
    """The half spectrum of the band-limited ramp. Sampling |f| itself would offset the image."""
    distance = np.minimum(np.arange(length), length - np.arange(length))
    kernel = np.where(distance % 2 == 1, -1 / (np.pi * np.maximum(distance, 1)) ** 2, 0)
    kernel[0] = 0.25
    return np.fft.rfft(kernel).real.astype(np.float32)


class Tomograph:
    def __init__(self, views: int = 1800, detectors: int = 2048) -> None:
        angles = np.arange(views) * np.pi / views
        self.detectors = detectors
        self.length = graft.fft.next_fast_len(2 * detectors)  # so that the filter does not wrap around
        self.ramp = graft.asarray(ramp_filter(self.length))
        self.cosine, self.sine = (graft.asarray(table, np.float32) for table in (np.cos(angles), np.sin(angles)))

    @graft.compile
    def _reconstruct(self, sinogram: Any) -> graft.Array:
        paths = graft.eval("-log(max(counts, 1) / open) * n", counts=sinogram, open=OPEN_BEAM, n=self.detectors)
        spectra = graft.fft.rfft(paths, n=self.length)
        spectra *= self.ramp
        views = graft.fft.irfft(spectra, n=self.length)[:, : self.detectors]
        pairs = graft.empty((len(views), self.detectors + 1), np.complex64)
        graft.eval(WITH_SLOPES, views=views, pairs=pairs)
        image = graft.empty((self.detectors, self.detectors), np.float32)
        middle = self.detectors // 2
        graft.eval(BACK_PROJECTION, pairs=pairs, cosine=self.cosine, sine=self.sine, middle=middle, image=image)
        return image

    def slice(self, sinogram: Any, out: Any = None) -> Any:
        """The attenuation of each pixel, per width of the whole field, in `out` or a new NumPy array."""
        return self._reconstruct(sinogram).numpy(out)


def disc_sinogram(radius: float, down: float, across: float, views: int = 1800, detectors: int = 2048) -> Any:
    """Synthetic u16 counts behind a disc of attenuation 1. Lengths are in widths of the field, from its centre."""
    angles = np.arange(views)[:, None] * np.pi / views
    offset = (np.arange(detectors) - detectors // 2) / detectors - (across * np.cos(angles) - down * np.sin(angles))
    chord = 2 * np.sqrt(np.maximum(radius**2 - offset**2, 0))
    return (OPEN_BEAM * np.exp(-chord)).round().astype(np.uint16)


def main() -> None:
    tomograph, sinogram = Tomograph(), disc_sinogram(0.25, 0.1, -0.05)
    image = with_progress_bar(lambda: tomograph.slice(sinogram))
    print(f"A disc of attenuation 1 comes back as {image[1100:1300, 800:1000].mean():.4f}.")


if __name__ == "__main__":
    main()
