"""Random programs with every kind of statement, each written twice: as a formula, and as Python for one element.

Python's own if, for, break and return are the reference. All values are whole numbers, so the comparison is exact.
"""

import random
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

import graft

MODULUS = 1009
SCATTERED = {"total": "+=", "least": "min=", "most": "max=", "last": "="}


def wrap(value):
    return (value + 2**63) % 2**64 - 2**63


def get(values, place):
    return values[place] if 0 <= place < len(values) else 0


def put(values, place, value):
    if 0 <= place < len(values):
        values[place] = value


# Each form's formula, and its Python.
EXPRESSIONS = [
    *[(f"({{0}} {sign} {{1}})", f"wrap({{0}} {sign} {{1}})") for sign in "++--*"],
    *[(f"({{0}} {sign} {{1}})", f"int({{0}} {sign} {{1}})") for sign in ("<", "<=", "==", "!=")],
    *[(f"{name}({{0}}, {{1}})",) * 2 for name in ("min", "max")],
    ("(-{0})", "wrap(-{0})"),
    ("abs({0})", "wrap(abs({0}))"),
    ("({0} % 7)",) * 2,
    ("({0} // 3)",) * 2,
    ("({0} and {1})", "int(bool({0} and {1}))"),
    ("({0} or not {1})", "int(bool({0} or not {1}))"),
    ("({0} > 2 ? {1} : {2})", "({1} if {0} > 2 else {2})"),
    ("dot([{0}, 2], [3, {1}])", "wrap(3 * {0} + 2 * {1})"),
    ("amax([[1, 2], [-1, 3]] @ [{0} % 9, {1} % 9])", "max({0} % 9 + 2 * ({1} % 9), 3 * ({1} % 9) - {0} % 9)"),
]


@dataclass
class Scope:
    readable: list
    assignable: list = field(default_factory=list)
    vectors: list = field(default_factory=list)
    table: str = "table"
    in_function: bool = False
    in_loop: bool = False
    in_branch: bool = False
    depth: int = 0

    def inner(self, **changes):
        lists = {name: list(getattr(self, name)) for name in ("readable", "assignable", "vectors")}
        return replace(self, depth=self.depth + 1, **lists, **changes)


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.shape = self.random.choice([(1, 1), (3, 5), (2, 40), (33, 3)])
        self.formula, self.python, self.indent, self.names, self.functions = [], [], 0, 0, []
        self.outputs = self.random.sample(["some", "own", *SCATTERED], self.random.randint(0, 3))
        for _ in range(self.random.randint(0, 2)):
            self.function()
        self.line("over y in 0..size(a, 0), x in 0..size(a, 1)", "def element(y, x, a, b, n, table, own, out):")
        self.indent += 1
        scope = Scope(["a", "b", "n", "y", "x"])
        for _ in range(self.random.randint(1, 2)):
            self.local(scope)
            self.statements(scope)
        value = " + ".join(["a", *scope.assignable])
        self.line(f"result[y, x] = {value}", f"out['result'] = {value}; yield")

    def line(self, formula, python):
        self.formula.append("  " * self.indent + formula)
        self.python.append("  " * self.indent + python)

    @contextmanager
    def block(self, formula, python):
        self.line(formula + " {", python + ":")
        self.indent += 1
        yield
        self.line("}", "pass")
        self.indent -= 1

    def name(self, letter):
        self.names += 1
        return f"{letter}{self.names}"

    def chance(self, share):
        return self.random.random() < share

    def expression(self, scope, depth=2):
        if depth == 0:
            return (f"({self.random.randint(-4, 9)})" if self.chance(0.2) else self.random.choice(scope.readable),) * 2
        forms = [(f"{scope.table}[{{0}} % 14 - 1]", f"get({scope.table}, {{0}} % 14 - 1)")]
        forms += [(f"{name}({{0}}, {{1}}, {scope.table})",) * 2 for name in self.functions]
        forms += [
            (f"{name}[{{0}} % {size + 2} - 1]", f"get({name}, {{0}} % {size + 2} - 1)") for name, size in scope.vectors
        ]
        if "own" in self.outputs and not scope.in_function:
            forms.append(("own[y, x, {0} % 5]", "get(own, {0} % 5)"))
        form = self.random.choice(forms if self.chance(0.3) else EXPRESSIONS)
        operands = [self.expression(scope, self.random.randrange(depth)) for _ in range(3)]
        return tuple(form[side].format(*(operand[side] for operand in operands)) for side in (0, 1))

    def small(self, scope):
        return tuple(f"{text} % {MODULUS}" for text in self.expression(scope))

    def function(self):
        name = self.name("f")
        scope = Scope(["p", "q"], self.random.choice([[], ["p"]]), table="data", in_function=True, depth=1)
        with self.block(f"fn {name}(p, q, data)", f"def {name}(p, q, data)"):
            self.local(scope)
            self.statements(scope)
            self.line(*(f"return {text}" for text in self.small(scope)))
        self.functions.append(name)

    def statements(self, scope):
        room = 8 * len(self.functions) + (8 if scope.in_function else 30)
        kinds = [self.local, self.assignment, self.assignment, self.vector]
        kinds += [self.branch, self.branch, self.loop] if scope.depth < 3 and len(self.formula) < room else []
        kinds += [self.write] * len(self.outputs) if not scope.in_function else []
        kinds += [self.reduction] if scope.depth == 0 else []
        for _ in range(self.random.randint(1, 3) + 2 * (scope.depth == 0)):
            self.random.choice(kinds)(scope)
        if scope.in_branch and scope.in_loop and self.chance(0.5):
            self.line(*[self.random.choice(["break", "continue"])] * 2)
        elif scope.in_branch and scope.in_function and self.chance(0.5):
            self.line(*(f"return {text}" for text in self.small(scope)))

    def local(self, scope):
        name, (formula, python) = self.name("t"), self.small(scope)
        self.line(f"let {name} = {formula}", f"{name} = {python}")
        scope.readable += [name] * 2
        scope.assignable.append(name)

    def assignment(self, scope):
        name, (formula, python) = self.random.choice(scope.assignable), self.small(scope)
        how = self.random.choice(["=", "+=", "-=", "min=", "max="])
        update = f"{name} = {how[:3]}({name}, {python})" if how[0] == "m" else f"{name} {how} {python}"
        self.line(f"{name} {how} {formula}", update)

    def vector(self, scope):
        if not scope.vectors or self.chance(0.2):
            name, size = self.name("v"), self.random.choice([2, 5, 20])
            formula, python = self.small(scope)
            self.line(f"let {name} = zeros({size}) + {formula}", f"{name} = [{python}] * {size}")
            scope.vectors.append((name, size))
        name, size = self.random.choice(scope.vectors)
        place, value = [f"{text} % {size + 2} - 1" for text in self.expression(scope, 1)], self.small(scope)
        self.line(f"{name}[{place[0]}] = {value[0]}", f"put({name}, {place[1]}, {value[1]})")

    def branch(self, scope):
        for word in [("if", "if"), *[("else if", "elif")] * self.random.choice([0, 0, 1])]:
            tests = (f"{start} {text} % 3 == 0" for start, text in zip(word, self.expression(scope, 1)))
            with self.block(*tests):
                self.statements(scope.inner(in_branch=True))
        if self.chance(0.4):
            with self.block("else", "else"):
                self.statements(scope.inner(in_branch=True))

    def loop(self, scope):
        name, first, end = self.name("k"), self.expression(scope, 1), self.expression(scope, 1)
        count = self.random.randint(0, 4)
        headers = [(f"-1..{count}", f"range(-1, {count})")]
        headers.append((f"{first[0]} % 5..{end[0]} % 8 max {count}", f"range({first[1]} % 5, {end[1]} % 8)[:{count}]"))
        if not scope.in_function:
            headers += [("0..n", "range(n)"), ("x..min(x + 2, y + 2)", "range(x, min(x + 2, y + 2))")]
        formula, python = self.random.choice(headers)
        with self.block(f"for {name} in {formula}", f"for {name} in {python}"):
            inner = scope.inner(in_loop=True, in_branch=False)
            inner.readable.append(name)
            self.statements(inner)

    def write(self, scope):
        name, place, value = self.random.choice(self.outputs), self.expression(scope, 1), self.small(scope)
        if name == "some":
            self.line(f"some[y, x] = {value[0]}", f"out['some'] = {value[1]}")
        elif name == "own":
            self.line(f"own[y, x, {place[0]} % 5] = {value[0]}", f"put(own, {place[1]} % 5, {value[1]})")
        else:
            formula = f"{name}[{place[0]} % 9 - 1] {SCATTERED[name]} {value[0]}"
            self.line(formula, f"out.setdefault('{name}', []).append(({place[1]} % 9 - 1, {value[1]}))")

    def reduction(self, scope):
        name, (formula, python) = self.name("r"), self.small(scope)
        kind, axis = self.random.choice(["sum", "amin", "amax", "argmax"]), self.random.choice([0, 1, 1])
        self.line(
            f"let {name} = {kind}({formula} + a % 2, axis={axis})", f"{name} = yield '{kind}', {axis}, {python} + a % 2"
        )
        scope.readable += [name] * 2

    def expected(self, inputs, arrays):
        """Each element is a generator, which waits at a reduction for all the others."""
        names = {"wrap": wrap, "get": get, "put": put}
        exec("\n".join(self.python), names)
        places = list(np.ndindex(self.shape))
        outs, own = [{} for _ in places], arrays["own"].tolist()
        a, b, table = inputs["a"].tolist(), inputs["b"].tolist(), inputs["table"].tolist()
        elements = [
            names["element"](y, x, a[y][x], b[x], inputs["n"], table, own[y][x], out)
            for (y, x), out in zip(places, outs)
        ]
        answers = [None] * len(places)
        while (questions := [element.send(answer) for element, answer in zip(elements, answers)])[0]:
            kind, axis, _ = questions[0]
            values = np.reshape([question[2] for question in questions], self.shape)
            answers = np.broadcast_to(getattr(np, kind)(values, axis, keepdims=True), self.shape).ravel().tolist()
        arrays = {name: array.copy() for name, array in arrays.items()} | {"own": np.array(own)}
        combine = {"total": lambda old, new: old + new, "least": min, "most": max, "last": lambda _, new: new}
        for place, out in zip(places, outs):
            for name, written in out.items():
                if name not in SCATTERED:
                    arrays[name][place] = written
                    continue
                for at, value in written:
                    put(arrays[name], at, combine[name](get(arrays[name], at), value))
        return arrays

    def check(self, context=None):
        generator = np.random.default_rng(self.random.getrandbits(32))

        def integers(shape):
            limits = np.iinfo(self.random.choice(["u1", "i1", "u2", "i2", "i4"]))
            return generator.integers(limits.min, limits.max, shape, limits.dtype, endpoint=True)

        inputs = {"a": integers(self.shape), "b": integers(self.shape[1]), "table": integers(11)}
        inputs["n"] = self.random.randint(0, 3)
        shapes = {"result": self.shape, "some": self.shape, "own": (*self.shape, 4)} | dict.fromkeys(SCATTERED, 7)
        arrays = {name: generator.integers(0, MODULUS, shape) for name, shape in shapes.items()}
        text = "\n".join(self.formula)
        try:
            formula = graft.Formula(text, context=context)
            values = inputs | {name: graft.asarray(array, context=context) for name, array in arrays.items()}
            formula(**{name: values[name] for name in {*formula.inputs, *formula.outputs}})
        except graft.Error as error:
            raise AssertionError(text) from error
        for name, expected in self.expected(inputs, arrays).items():
            np.testing.assert_array_equal(values[name].numpy(), expected, f"{name} of\n{text}")
