"""Inputs and comparisons for the tests of graft.signal."""

from typing import Any

import numpy as np
from common import Values

import graft


def noise(shape: Any, dtype: Any = "f8", seed: int = 0) -> Values:
    generator = np.random.default_rng(seed)
    values = generator.normal(size=shape) + 0.3
    if np.dtype(dtype).kind == "c":
        return np.asarray(values + 1j * generator.normal(size=shape), dtype)
    return np.asarray(values if np.dtype(dtype).kind == "f" else abs(values) * 30, dtype)


def wide(values: Values) -> Values:
    """For the oracle, which computes in double precision."""
    return values.astype(np.result_type(values.dtype, "f8"))


def assert_close(result: Any, expected: Values, data: Any = "f8", note: object = "", units: float = 1) -> None:
    """The result has the data's precision, and is off by at most 3e-6 or 1e-11 of the largest value, times `units`."""
    single = np.result_type(data, "f4").char in "fF"
    dtype = ("c8" if single else "c16") if np.iscomplexobj(expected) else ("f4" if single else "f8")
    assert isinstance(result, graft.Array), note
    assert (result.dtype, result.shape) == (dtype, expected.shape), note
    tolerance = units * (3e-6 if single else 1e-11) * abs(expected).max(initial=0)
    np.testing.assert_allclose(result.numpy(), expected, rtol=0, atol=tolerance, err_msg=str(note))
