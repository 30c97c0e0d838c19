"""The library's rules for the types of results are NumPy's."""

from itertools import product
from typing import Any

import common
import numpy as np
import pytest
from test_elementwise import EXACT, ROUNDED

import graft
from graft._types import result_types

DTYPES = [*common.DTYPES, np.dtype("f2")]
OPERANDS: list[Any] = [*DTYPES, int, float, complex]


def result_type(name: str, *operands: Any) -> Any:
    arrays = tuple(operand for operand in operands if isinstance(operand, np.dtype))
    return result_types(name, arrays, tuple(operand for operand in operands if isinstance(operand, type)))[0]


@pytest.mark.parametrize("name", EXACT + ROUNDED)
def test_element_wise_functions(name: str) -> None:
    function = getattr(np, name)
    for operands in product(DTYPES, *[OPERANDS] * (function.nin - 1)):
        try:
            expected = function.resolve_dtypes((*operands, None))[-1]
        except TypeError:
            with pytest.raises(graft.DTypeError, match=f"{name} does not take"):
                result_type(name, *operands)
            continue
        if expected == "f2" and np.dtype("f2") not in operands:
            expected = np.dtype("f4")
        assert result_type(name, *operands) == expected, operands


def test_common_types_of_three() -> None:
    for operands in product(DTYPES, DTYPES, OPERANDS):
        examples = [operand(0) if isinstance(operand, type) else operand for operand in operands]
        assert result_type("result_type", *operands) == np.result_type(*examples), operands


@pytest.mark.parametrize("name", ["sum", "prod", "cumsum", "mean", "var", "std", "min", "max", "any", "all", "fft"])
def test_functions_of_a_whole_array(name: str) -> None:
    function = getattr(np.fft if name == "fft" else np, name)
    for dtype in DTYPES:
        assert result_type(name, dtype) == function(np.ones(2, dtype)).dtype, dtype
