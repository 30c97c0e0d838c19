"""Masks for the tests of segmentation."""

import numpy as np
from common import Values
from scipy import ndimage


def spiral(side: int) -> Values:
    """One corridor, a pixel wide, from the corner to the middle."""
    mask = np.zeros((side, side), bool)
    for low in range(0, side // 2, 2):
        high = side - 1 - low
        mask[low, max(low - 2, 0) : high + 1] = mask[low : high + 1, high] = mask[high, low : high + 1] = True
        mask[low + 2 : high + 1, low] = True
    return mask


def smooth_noise(shape: tuple[int, ...], seed: int = 0, sigma: float = 1.5) -> Values:
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), sigma)
    return np.asarray(noise / max(noise.std(), 1e-9))


def speckle(shape: tuple[int, ...], share: float, seed: int = 0) -> Values:
    return np.random.default_rng(seed).random(shape) < share
