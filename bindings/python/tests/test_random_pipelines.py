"""Random sequences of calls, with views, aliasing and steps in place, give the same bits recorded and plain."""

import os
import random

import numpy as np
import pytest
from common import affordable, sample

import graft
from graft import image

SHAPE = (6, 6)
DTYPES = ("?", "u1", "i2", "i4", "u8", "f2", "f4", "f4", "f8", "c8")
UNARY = ("negative", "absolute", "sqrt", "exp", "sin", "square", "isnan", "floor", "logical_not")
BINARY = ("add", "subtract", "multiply", "divide", "maximum", "less", "power", "bitwise_and", "floor_divide")
FORMULAS = (
    "a * b + a",
    "precision f32\nover y in 0..6, x in 0..6; out[y, x] = a * 0.1 + b + y / (x + 3)",
    "if a != 0 { out = b }",
    "if a != 0 { out = b } else { out = a * 2 }",
    "let s = 0 * a; for k in 0..3 { s = s * b + k }; s",
    "over y in 0..6, x in 0..6; out[y, x] = a[y, x - 1] + b",
    "over y in 0..6, x in 0..6; out[y, x] = a[y, x] - b",
    "over y in 0..6, x in 0..6; out[y, x] = a[x, y] * size(a, 0) + b",
    "fn twice(v) { return v + v }\ntwice(a) - twice(b * 3)",
    "count(a != 0, axis=0) + b",
    "out = a - b; other = out * out",
)


def view(draw, a):
    if a.ndim != 2:
        return a.reshape(a.size, 1) if draw.random() < 0.5 else a.reshape(1, a.size)
    return draw.choice(
        [lambda: a.T, lambda: a[::-1], lambda: a[:, :1], lambda: a[0], lambda: a[:, ::-1], lambda: a[...]]
    )()


def exact_reduction(draw, a):
    """Sums of reals may differ in their last bits."""
    names = ["any"] + ["max", "argmin"] * (a.dtype.kind != "c") + ["sum", "sum"] * (a.dtype.kind in "biu")
    axis = draw.choice([None, *range(a.ndim)])
    return getattr(graft, draw.choice(names))(a, axis, keepdims=draw.random() < 0.6)


def formula(draw, a, b):
    result = graft.eval(draw.choice(FORMULAS), a=a, b=b)
    return result["other"] if isinstance(result, dict) else result


def assign(a, b):
    a[...] = b
    return a


def step(draw, arrays):
    a, b = (arrays[-1 - min(int(draw.expovariate(0.4)), len(arrays) - 1)] for _ in range(2))
    number = draw.choice([2, 3, 0.5, 1.7, -1])
    unary, binary = (getattr(graft, draw.choice(names)) for names in (UNARY, BINARY))
    choices = [
        *[lambda: unary(a), lambda: binary(a, b), lambda: binary(a, number), lambda: view(draw, a)] * 2,
        *[lambda: exact_reduction(draw, a), lambda: formula(draw, a, b)] * 2,
        lambda: binary(a, b, out=draw.choice([a, b])),
        lambda: graft.add(a, b, out=a),
        lambda: assign(a, b),
        lambda: assign(a, number),
        lambda: a.astype(draw.choice(DTYPES)),
        lambda: graft.convert(a, draw.choice(DTYPES)),
        lambda: graft.full(SHAPE, number, "f4"),
        lambda: graft.zeros(SHAPE, "i2") + 2,
        lambda: graft.asarray(sample(SHAPE, "f4", 7)),
        lambda: image.median(a, 3, out=draw.choice([None, b])),
        lambda: graft.cumsum(a, 0),
        lambda: graft.roll(a, 1, 0),
        lambda: graft.sort(a, out=draw.choice([None, a])),
    ]
    return draw.choice(choices)()


def program(seed, inputs):
    """A call that is refused is left out, recorded or not."""
    draw, arrays = random.Random(seed), list(inputs)
    for _ in range(draw.randint(3, 16)):
        try:
            made = step(draw, arrays)
        except (graft.DTypeError, graft.ShapeError, graft.ArgumentError, graft.FormulaError, graft.UnsupportedError):
            continue
        if made.size <= 36:
            arrays.append(made)
    return [arrays[-1], *draw.sample(arrays, draw.randint(0, 2))]


def inputs_for(seed, data_seed, *, aliased=False):
    dtypes = random.Random(seed).choices(DTYPES, k=2)
    first, second = (graft.asarray(sample(SHAPE, dtype, data_seed + at)) for at, dtype in enumerate(dtypes))
    return [first, second, first[...] if aliased else graft.asarray(sample(SHAPE, dtypes[0], data_seed + 2))]


def assert_same_bits(found, expected, note):
    for ours, theirs in zip(found, expected, strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), note
        ours, theirs = ours.numpy(), theirs.numpy()
        np.testing.assert_array_equal(ours, theirs, err_msg=note)
        known = ~np.isnan(ours)
        assert ours[known].tobytes() == theirs[known].tobytes() or ours.dtype.kind == "c", note


SEEDS = range(int(os.environ.get("GRAFT_TEST_PIPELINES", "600")))
FEW = int(os.environ.get("GRAFT_TEST_PIPELINES", "60"))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("part", range(4))
def test_recorded(part):
    for seed in affordable(SEEDS, FEW)[part::4]:
        recorded = inputs_for(seed, 0)
        with graft.record() as pipeline:
            results = program(seed, recorded)
        for data_seed in 10, 20:
            plain = inputs_for(seed, data_seed)
            for array, values in zip(recorded, plain):
                array[...] = values
            pipeline.run()
            assert_same_bits(results + recorded, program(seed, plain) + plain, f"seed {seed}\n{pipeline.explain()}")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("part", range(4))
def test_compiled_on_arrays_that_come_to_overlap(part):
    for seed in affordable(SEEDS, FEW)[part::4]:
        compiled = graft.compile(program)
        for data_seed, aliased in (0, seed % 3 == 0), (10, False), (20, True), (30, False):
            ours, plain = (inputs_for(seed, data_seed, aliased=aliased) for _ in range(2))
            assert_same_bits(compiled(seed, ours) + ours, program(seed, plain) + plain, f"seed {seed}, {data_seed}")
