"""Test images, and the tolerance that image routines keep."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

PIXEL_TYPES = [np.uint8, np.uint16, np.int16, np.float32]


def noise(shape: tuple[int, ...], dtype: Any, seed: int = 5) -> NDArray[Any]:
    """Random pixels over an integer type's whole range, or from 0 to 1."""
    random = np.random.default_rng(seed)
    if dtype == np.float32:
        return random.random(shape, np.float32)
    return np.asarray(random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True))


def assert_within_one_level(actual: NDArray[Any], expected: NDArray[Any], dtype: Any) -> None:
    """The expected values may be unrounded and unclipped. For f32, one level is that of a 16-bit image."""
    assert (actual.dtype, actual.shape) == (dtype, expected.shape)
    level = 2.0**-16
    if dtype != np.float32:
        level, expected = 1, np.clip(expected, np.iinfo(dtype).min, np.iinfo(dtype).max)
    np.testing.assert_allclose(actual.astype(np.float64), expected, rtol=0, atol=level)
