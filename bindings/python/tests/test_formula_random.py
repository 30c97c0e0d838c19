"""Random formulas on random types, shapes and strides, against the reference in formula_reference.py."""

import os
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import formula_reference as reference
import numpy as np
import pytest
from common import sample
from formula_reference import TYPES, Refused, Term

import graft

SEEDS = int(os.environ.get("GRAFT_TEST_FORMULA_SEEDS", "8"))
BINARY = "+ + - - * * / // % & | << >> < <= > >= == != && ||".split()  # noqa: SIM905
CALLS = {"min": 2, "max": 2, "clamp": 3, "where": 3, "xor": 2, "abs": 1, "sqrt": 1, "exp": 1, "log": 1, "tanh": 1}
NUMBERS = [0, 1, 2, 3, 7, 255, 1000, 2**31, 2**40 + 1, 0.5, 0.25, 3.0, 0.1]
REDUCTIONS = ["sum", "mean", "var", "amin", "amax", "argmin", "argmax", "any", "all", "count"]
GUARD = 1
ATOM = reference.LEVEL["atom"]

pytestmark = pytest.mark.filterwarnings("ignore::graft.FormulaWarning")


class Trial:
    """One random formula, with its bindings and the value that the reference gives each part."""

    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        sizes = [1, 2, 3, 5, 16, 17, 33]
        self.shape = self.random.choice(
            [(4099,), (7, 528), tuple(self.random.choices(sizes, k=self.random.randint(0, 3)))]
        )
        self.is_packed = self.random.random() < 0.3
        self.bindings: dict[str, Any] = {}
        self.lines: list[str] = []
        self.leaves = [self.input(f"a{at}", is_whole=at == 0) for at in range(self.random.randint(1, 3))]
        self.whole = self.leaves[0]
        self.table = self.bindings["table"] = sample(11, self.random.choice(list(TYPES.values())))

    def layout(self, shape: tuple[int, ...], dtype: Any) -> tuple[graft.Array, Any]:
        """An array full of GUARD, and a function that views part of it, or of its download, in the given shape."""
        order = list(range(len(shape)))
        if not self.is_packed and self.random.random() < 0.3:
            self.random.shuffle(order)
        steps = [1 if self.is_packed else self.random.choice([1, 1, 1, 1, -1, 2]) for _ in shape]
        margins = [0 if self.is_packed else self.random.choice([0, 1, 16]) for _ in shape]
        spans = [shape[axis] * abs(step) for axis, step in zip(order, steps)]
        inside = tuple(slice(margin, margin + span) for margin, span in zip(margins, spans))
        stepped = tuple(slice(None, None, step) for step in steps)
        whole = graft.asarray(np.full([span + 2 * margin for span, margin in zip(spans, margins)], GUARD, dtype))
        return whole, lambda array: array[(*inside, ...)][(*stepped, ...)].transpose(np.argsort(order))

    def input(self, name: str, is_whole: bool) -> Term:
        shape = self.shape
        if not is_whole and self.random.random() < 0.4:
            shape = tuple(self.random.choice([1, size]) for size in shape[self.random.randint(0, 1) :])
        host = sample(shape, self.random.choice([*TYPES.values(), *["u1", "f4"] * 2]), self.random.getrandbits(32))
        whole, view = self.layout(shape, host.dtype)
        self.bindings[name] = view(whole)
        self.bindings[name][...] = host
        return reference.leaf(name, host)

    def number(self) -> Term:
        value = self.random.choice(NUMBERS)
        if self.random.random() < 0.5:
            return reference.leaf(repr(value), value)
        name = f"n{self.random.getrandbits(32)}"
        self.bindings[name] = value * self.random.choice([1, -1])
        return reference.leaf(name, self.bindings[name])

    def term(self, depth: int) -> Term:
        if depth == 0:
            return self.number() if self.random.random() < 0.25 else self.random.choice(self.leaves)
        while True:
            with suppress(Refused):
                return self.operation(lambda: self.term(self.random.randrange(depth)))

    def telling_term(self, depth: int) -> Term:
        """A term that is not undefined nearly everywhere, as the logarithm of negative numbers is."""
        while True:
            term = self.term(depth)
            if np.isfinite(term.error).mean() > 0.4:
                return term

    def operation(self, operand: Any) -> Term:
        choice = self.random.random()
        if choice < 0.05:
            return reference.subscripted("table", self.table, operand())
        if choice < 0.55:
            return reference.binary(self.random.choice(BINARY), operand(), operand())
        if choice < 0.6:
            exponent = self.random.randint(0, 3)
            return reference.binary("**", operand(), reference.leaf(str(exponent), exponent))
        if choice < 0.7:
            return reference.unary(self.random.choice("-!~"), operand())
        if choice < 0.8:
            return reference.converted(operand(), self.random.choice(list(TYPES)))
        name = self.random.choice(list(CALLS))
        return reference.call(name, *(operand() for _ in range(CALLS[name])))

    def local(self) -> None:
        term, name = self.telling_term(3), f"t{len(self.lines)}"
        self.lines.append(f"let {name} = {term.text}")
        self.leaves.append(replace(term, text=name, level=ATOM))

    def loop(self) -> None:
        """The body is drawn again for each round, from the same random state, so only its values differ."""
        initial = carried = self.term(2)
        first = self.random.randint(-3, 3)
        rounds = range(first, first + self.random.randint(1, 9))
        leaves, state = self.leaves, self.random.getstate()
        for k in rounds:
            self.random.setstate(state)
            self.leaves = [*leaves, *[replace(carried, text="s", level=ATOM)] * 3, reference.leaf("k", k)]
            carried = self.term(3)
            self.leaves = leaves
            if (carried.type, carried.is_number) != (initial.type, initial.is_number):
                raise Refused  # The reference does not widen a local.
        self.lines += [f"let s = {initial.text}", f"for k in {first}..{rounds.stop} {{ s = {carried.text} }}"]
        self.leaves += [replace(carried, text="s", level=ATOM)] * 2

    def outputs(self) -> Iterator[tuple[Term, tuple[int, ...]]]:
        """Terms with their shapes. The first output fixes the domain, whichever arrays the rest read."""
        self.local()
        for _ in range(3):
            with suppress(Refused):
                self.loop()
                break
        yield self.whole, self.shape
        axes = self.random.sample(range(-len(self.shape), 0), self.random.randint(0, len(self.shape)))
        for _ in range(4):
            term = self.telling_term(4)
            if self.random.random() < 0.75:
                yield term, self.shape
                continue
            name = self.random.choice(REDUCTIONS)
            spread = {part: np.broadcast_to(getattr(term, part), self.shape) for part in ("value", "error")}
            over = None if not axes else axes[0] if name.startswith("arg") or len(axes) == 1 else tuple(axes)
            term = reference.reduced(name, replace(term, value=spread["value"], error=spread["error"]), over)
            yield term, term.value.shape

    def run(self) -> Iterator[float]:
        expected = {f"r{at}": pair for at, pair in enumerate(self.outputs())}
        guarded = {}
        for name, (term, shape) in expected.items():
            self.lines.append(f"{name} = {term.text}")
            if self.random.random() < 0.4:
                whole, view = guarded[name] = self.layout(shape, self.random.choice(list(TYPES.values())))
                self.bindings[name] = view(whole)
        formula = graft.Formula(self.random.choice(["; ", "\n", "  # a comment\r\n"]).join(self.lines))
        used = {name: self.bindings[name] for name in {*formula.inputs, *guarded}}
        results = formula(**used)
        for name, (term, shape) in expected.items():
            note = "\n".join([f"{name} in", *self.lines, str(used)])
            assert results[name].shape == shape, note
            assert name in guarded or results[name].dtype == term.dtype, note
            yield reference.check(results[name].numpy(), term, note)
        for whole, view in guarded.values():
            host = whole.numpy()
            view(host)[...] = GUARD
            assert (host == GUARD).all(), self.lines


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_formulas(seed: int) -> None:
    trials = 12 if graft.default_context().is_gpu else 30
    with np.errstate(all="ignore"):
        checked = [share for trial in range(trials) for share in Trial(f"{seed} {trial}").run()]
    assert np.mean(checked) > 0.75
