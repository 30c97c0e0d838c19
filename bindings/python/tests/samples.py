"""Seeded test data."""

from typing import Any

import numpy as np

ORDERED_TYPES = ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"]


def random_values(shape: tuple[int, ...], dtype: str, seed: int = 0) -> Any:
    """Integers over their type's whole range, and normally distributed reals and complex numbers."""
    generator = np.random.default_rng(seed)
    if dtype == "?":
        return generator.random(shape) < 0.5
    if dtype[0] in "iu":
        return generator.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, np.dtype(dtype), endpoint=True)
    real = generator.normal(size=shape)
    return (real + 1j * generator.normal(size=shape) if dtype[0] == "c" else real).astype(dtype)
