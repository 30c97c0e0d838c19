"""Formulas that are legal, but surely not what was meant. Their values stay those of release 1.0."""

import warnings

import numpy as np
import pytest

import graft

BYTES, WORDS = np.array([0, 7, 200], "u1"), np.array([0, 1, 65535], "u2")
VALUES = {"b": BYTES, "w": WORDS, "z": WORDS[::-1], "x": np.array([1.0, 2, 4]), "gain": 3}


def evaluate(text):
    formula = graft.Formula(text)
    values = VALUES | {"y": graft.ones(3)}
    return formula(**{name: values[name] for name in {*formula.inputs, *formula.outputs} & set(values)})


@pytest.mark.parametrize(
    ("text", "warning", "expected"),
    [
        ("out = x*2\n+ 1", "line 2, column 1: .*round brackets", [1, 1, 1]),
        ("out = x*2\r\n  - b", "line 2, column 3: .*round brackets", [0, -7, -200]),
        ("y[i] = x[i] + 0.5 * y[i - 1]", "line 1, column 21: .*no recurrence.*loop", [1, 2.5, 4.5]),
        ("b | 256", r"saturate at 255.*i32\(x\)", [255, 255, 255]),
        ("max(b, 300)", "saturate at 255", [255, 255, 255]),
        ("where(x > 1, -1, b)", "saturate at 0", [0, 0, 0]),
        ("(w - z)**2", r"saturate at 2147483647.*i64\(x\)", [2**31 - 1, 0, 2**31 - 1]),
    ],
)
def test_a_surprise_gets_one_warning(text, warning, expected):
    with pytest.warns(graft.FormulaWarning, match=warning) as caught:
        assert evaluate(text).tolist() == expected
    assert [one.filename for one in caught] == [__file__]


@pytest.mark.parametrize(
    "text",
    [
        "(b - 9)**2 + w * b",
        "out = (x*2\n+ 1)",
        "let t = x * 2\n-t",
        "y[i] = y[i + 1] - y[i - 1]",
        "y[i] = x[i] - x[i - 1]",
        "where(x > 1, 0, b) | 128",
        "i64(w - z)**2",
        "sum((w - z)**2)",
        "y = (w - z)**2",
        "w * gain",
        "u8(b + 300)",
    ],
)
def test_ordinary_formulas_get_none(text):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert evaluate(text).size in (1, 3)
