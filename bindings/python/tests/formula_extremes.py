"""Random formulas on negative and extreme values, whose bits must be the same on two contexts.

They use only operations that round in one way. Chains of min and max are frequent: NVIDIA's compiler joins them.
"""

import random
import warnings

import numpy as np
from common import DTYPES, sample

import graft

INTEGER_NUMBERS = [0, 1, -1, 2, -5, 127, -128, 255, 256, -32768, 65535, 2**31 - 1, -(2**31), 2**32, -(2**62)]
REAL_NUMBERS = [0.5, -0.25, 1e-40, -1e30, 3e38, 1e300, 2.0**31, -(2.0**63)]
EDGES = [np.nan, np.inf, -np.inf, -0.0, 1e-42, -3e38, 2.0**31, -(2.0**31) - 1, 2.0**63, 0.5, 2.5]

FOR_ANY = [
    *["min({}, {})", "max({}, {})", "(-{})"] * 4,
    *["max(max({}, {}), {})", "min({}, min({}, {}))", "max(-{}, -{})", "min(-{}, {})", "clamp({}, {}, {})"],
    *["abs({})", "sign({})", "where({}, {}, {})", "({} ** 2)", "(!{})"],
    *[f"({{}} {symbol} {{}})" for symbol in ("+", "-", "-", "*", "//", "%", "<", ">=", "==", "&&")],
    *[f"{name}({{}})" for name in ("u8", "i8", "u16", "i16", "u32", "i32", "i64")],
]
FOR_INTEGERS = [*[f"({{}} {symbol} {{}})" for symbol in ("&", "|", "<<", ">>")], "xor({}, {})", "(~{})", "popcount({})"]
FOR_REALS = ["({} / {})", *[f"{name}({{}})" for name in ("f16", "f32", "f64", "sqrt", "floor", "rint")]]


def inputs_for(chooser, has_reals):
    types = [dtype for dtype in DTYPES[1:] if dtype.kind in "iu" and dtype != "u8"] + ["u1", "i2", "u2"]
    inputs = {}
    for name in "abc":
        inputs[name] = sample(1001, chooser.choice(types + ["f4", "f8"] * 4 * has_reals), chooser.getrandbits(32))
        if inputs[name].dtype.kind == "f":
            inputs[name][chooser.sample(range(1001), 330)] = EDGES * 30
    numbers = INTEGER_NUMBERS + REAL_NUMBERS * has_reals
    return inputs | {"n": chooser.choice(numbers)}, numbers


def compare(seed, first, second):
    chooser = random.Random(seed)
    has_reals = chooser.random() < 0.4
    inputs, numbers = inputs_for(chooser, has_reals)

    def expression(depth):
        if depth == 0:
            return f"({chooser.choice(numbers)!r})" if chooser.random() < 0.15 else chooser.choice("aaabbbcccn")
        form = chooser.choice(FOR_ANY + (FOR_REALS if has_reals else FOR_INTEGERS))
        return form.format(expression(depth - 1), *(expression(chooser.randrange(depth)) for _ in range(2)))

    text = f"let unused = a; out = {expression(chooser.randint(1, 4))}; least = amin(out)"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", graft.FormulaWarning)
        formulas = [graft.Formula(text, context=context) for context in (first, second)]
        used = {name: inputs[name] for name in formulas[0].inputs}
        ours, theirs = (formula(**used) for formula in formulas)
    note = f"{text} with { {name: getattr(value, 'dtype', value) for name, value in used.items()} }"
    for name in ours:
        np.testing.assert_array_equal(ours[name].numpy(), theirs[name].numpy(), note, strict=True)
