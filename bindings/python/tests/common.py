"""Inputs and comparisons that several test files share."""

import os
import random
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

import graft

Values = NDArray[Any]
Case = TypeVar("Case")

ROOT = Path(__file__).resolve().parents[3]
DTYPES = [np.dtype(code) for code in ("?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8", "c8", "c16")]

# np.pad's names for the borders.
PADDING: dict[str, Any] = {
    "mirror": "reflect",
    "reflect": "symmetric",
    "nearest": "edge",
    "wrap": "wrap",
    "constant": "constant",
}


def sample(shape: int | tuple[int, ...], dtype: Any, seed: int = 0) -> Values:
    """Integers that are small, extreme or anything; reals and complex numbers that are multiples of 1/4."""
    generator = np.random.default_rng(seed)
    dtype = np.dtype(dtype)
    small = generator.integers(-40, 41, shape)
    if dtype.kind == "b":
        return np.asarray(small > 0)
    if dtype.kind == "f":
        return np.asarray(small / 4, dtype)
    if dtype.kind == "c":
        return np.asarray((small + 1j * generator.integers(-40, 41, shape)) / 4, dtype)
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    choices = [
        np.asarray(small // 4 if low else abs(small) // 4, dtype),
        generator.choice(np.array([low, low + 1, high - 1, high], dtype), shape),
        generator.integers(low, high, shape, dtype, endpoint=True),
    ]
    return np.asarray(np.choose(generator.integers(0, 5, shape) % 4 % 3, choices), dtype)


def affordable(cases: Iterable[Case], on_gpu: int, seed: str = "") -> list[Case]:
    """Every case on the CPU, and a fixed few on a GPU, where each new kernel takes 40 ms to compile."""
    listed = list(cases)
    if len(listed) <= on_gpu or not graft.default_context().is_gpu:
        return listed
    return random.Random(seed).sample(listed, on_gpu)


def assert_same(result: Any, expected: Any, note: object = "", epsilons: float = 0) -> None:
    """Checks the type, the shape and the values, which for reals may be off by some epsilons of themselves."""
    expected = np.asarray(expected)
    assert isinstance(result, graft.Array), note
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape), note
    if expected.dtype.kind in "fc" and epsilons:
        tolerance = epsilons * float(np.finfo(expected.dtype).eps)
        np.testing.assert_allclose(result.numpy(), expected, rtol=tolerance, err_msg=str(note))
    else:
        np.testing.assert_array_equal(result.numpy(), expected, err_msg=str(note))


def child_environment(**variables: str) -> dict[str, str]:
    return {**os.environ, "PYTHONPATH": str(Path(graft.__file__).parents[1]), **variables}


def run_python(*arguments: object, **variables: str) -> subprocess.CompletedProcess[str]:
    """Runs a new Python that imports the same graft."""
    command = [sys.executable, *map(str, arguments)]
    environment = child_environment(**variables)
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", timeout=120, check=False)
