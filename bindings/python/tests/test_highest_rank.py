"""Whatever has a result of rank 8 or less works on an array of rank 8."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import scipy.signal
from common import sample

import graft

SHAPE = (2, 1, 3, 1, 2, 2, 3, 3)
Work = Callable[[Any, Any], Any]


def assign(a: Any, mask: Any, values: Any) -> Any:
    a[mask] = values
    return a


# Each takes the module, which is graft or NumPy, and a complex array.
WORK: dict[str, Work] = {
    "real": lambda _, z: z.real,
    "imag": lambda _, z: z[..., ::-2].T.imag,
    "view": lambda _, z: z.view("f8"),
    "angle": lambda module, z: module.angle(z),
    "sum of no axes": lambda _, z: z.sum(()),
    "var of no axes": lambda _, z: z.real.var((), keepdims=True),
    "argmax": lambda _, z: z.real.argmax(2, keepdims=True),
    "cumsum": lambda _, z: z.cumsum(2),
    "sort": lambda module, z: module.sort(z.real, 2),
    "median": lambda module, z: module.median(z.real, (2, 7), keepdims=True),
    "quantiles": lambda module, z: module.quantile(z.real, [0.1, 0.7], 2),
    "histogram": lambda module, z: module.histogram(z.real, 5, weights=z.imag)[0],
    "argwhere": lambda module, z: module.argwhere(z.real > 0),
    "mask": lambda _, z: z[z.real > 0],
    "leading mask": lambda _, z: z[np.array([False, True])],
    "write through a mask": lambda _, z: assign(z, z.real > 0, z[z.real > 0] * 2),
    "write through a leading mask": lambda _, z: assign(z, np.array([True, True]), z * 2),
    "compress": lambda module, z: module.compress([True, False, True], z, 2),
    "take": lambda _, z: z.take([2, 0], 6),
    "pad": lambda module, z: module.pad(z, 1, constant_values=2),
    "roll": lambda module, z: module.roll(z, 1, (0, 7)),
    "concatenate": lambda module, z: module.concatenate([z, z], 3),
    "stack": lambda module, z: module.stack([z[0], z[1]], 7),
    "FFT": lambda module, z: module.fft.fftn(z),
    "real FFT": lambda module, z: module.fft.irfft(module.fft.rfft(z.real, axis=2), 5, axis=2),
    "matmul": lambda _, z: z @ z,
    "matmul by a vector": lambda _, z: z @ np.arange(3.0),
    "solve": lambda module, z: module.linalg.solve(z + 40 * np.eye(3), z),
    "cholesky": lambda module, z: module.linalg.cholesky(z.real + 40 * np.eye(3)),
}


@pytest.mark.parametrize("name", WORK)
def test_against_numpy(name: str) -> None:
    host = sample(SHAPE, "c16")
    result = WORK[name](graft, graft.asarray(host)).numpy()
    np.testing.assert_allclose(result, WORK[name](np, host), atol=1e-11, strict=True)


@pytest.mark.parametrize("taps", [2, 200])
def test_convolve(taps: int) -> None:
    host, kernel = sample(SHAPE, "c16"), sample(taps, "f8")
    expected = scipy.signal.convolve(host, kernel.reshape(1, 1, -1, 1, 1, 1, 1, 1))
    np.testing.assert_allclose(graft.signal.convolve(host, kernel, axis=2).numpy(), expected, atol=1e-10)


def test_parts_are_views() -> None:
    array = graft.zeros(SHAPE, "c8")
    array.real[...] = 1
    array.imag[...] = 2
    np.testing.assert_array_equal(array, np.full(SHAPE, 1 + 2j))
