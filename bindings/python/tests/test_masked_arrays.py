"""Graft has no masks, and says so wherever one of NumPy's is dropped."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

import graft

ENTRANCES: dict[str, Callable[[Any], object]] = {
    "reduction": graft.sum,
    "asarray": lambda values: graft.asarray(values, "f4"),
    "list": lambda values: graft.asarray([values, values]),
    "operator": lambda values: graft.ones(3) + values,
    "assignment": lambda values: graft.ones(3).fill(values),
    "formula": lambda values: graft.eval("2 * a", a=values),
    "join": lambda values: graft.concatenate([values, [1.0]]),
    "fill": lambda values: graft.pad([1.0], 1, constant_values=values[1:]),
    "kernel": lambda values: graft.signal.convolve([1.0], values),
    "weights": lambda values: graft.image.correlate(np.ones((3, 3), "f4"), values[None]),
    "edges": lambda values: graft.histogram([1.0], values),
    "DLPack": graft.from_dlpack,
    "pin": graft.pin,
}


@pytest.mark.parametrize("name", ENTRANCES)
def test_a_hidden_value_gives_a_warning(name: str) -> None:
    with pytest.warns(UserWarning, match="filled") as caught:
        ENTRANCES[name](np.ma.array([1.0, 2.0, 1000.0], mask=[False, False, True]))
    assert {warning.filename for warning in caught} == {__file__}


@pytest.mark.filterwarnings("error")
def test_a_mask_that_hides_nothing_gives_none() -> None:
    assert graft.sum(np.ma.array([1, 2, 1000], mask=False)).item() == 1003
    assert graft.sum(np.ma.array([1, 2, 1000], mask=[False, False, True]).filled(0)).item() == 3
