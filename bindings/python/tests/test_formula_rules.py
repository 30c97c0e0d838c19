"""The formula language's text, bindings, corner cases and refusals."""

from typing import Any

import numpy as np
import pytest
from common import assert_same, sample

import graft

BYTES, SIGNED, WIDE = np.array([0, 3, 255], "u1"), np.array([-128, -3, 127], "i1"), np.array([-(2**63), -7, 2**63 - 1])
REALS = np.array([-2.5, 0.5, 1e10], "f4")
pytestmark = pytest.mark.filterwarnings("ignore::graft.FormulaWarning")

INPUTS = {"u": BYTES, "s": SIGNED, "w": WIDE, "f": REALS, "big": np.array([0, 2**63, 2**64 - 1], "u8")}


def evaluate(text: str, **more: Any) -> Any:
    formula, values = graft.Formula(text), INPUTS | more
    return formula(**{name: values[name] for name in (*formula.inputs, *more)})


@pytest.mark.parametrize(
    ("text", "dtype", "expected"),
    [
        ("(u - 255)**2", "i4", [65025, 63504, 0]),
        ("u * 2**40", "i4", [0, 2**31 - 1, 2**31 - 1]),
        ("u * 2**40 >> 39", "i4", [0, 6, 510]),
        ("w + 1", "i8", [1 - 2**63, -6, -(2**63)]),
        ("w // -1", "i8", [-(2**63), 7, 1 - 2**63]),
        ("w % -1 + w // 0 + w % 0", "i8", [0, 0, 0]),
        ("s // 2 * 10 + s % -5", "i4", [-643, -23, 627]),
        ("(w >> 64) + (w << 64) + (w >> 2**40)", "i8", [-2, -2, 0]),
        ("big // 3 + (big > 5)", "u8", [0, 2**63 // 3 + 1, (2**64 - 1) // 3 + 1]),
        ("abs(where(u > 100, u, -5)) + 0", "i4", [5, 5, 255]),
        ("abs(min(u, -5)) + abs(u & -1)", "i4", [5, 8, 260]),
        ("max(max(-s, -i16(u)), -w)", "i8", [128, 7, -127]),
        ("max(max(-s, -u), -(u + 1)) + min(-s, min(-u, s))", "i4", [0, 0, -382]),
        ("u / 2", "f4", [0, 1.5, 127.5]),
        ("i32(u) / 2 + w * 0", "f8", [0, 1.5, 127.5]),
        ("f % 2", "f4", [1.5, 0.5, 0]),
        ("f + w * 0 + 0.1", "f4", REALS + np.float32(0.1)),
        ("i8(f)", "i1", [-2, 0, 127]),
        ("u64(w)", "u8", [0, 0, 2**63 - 1]),
        ("i64(big)", "i8", [0, 2**63 - 1, 2**63 - 1]),
        ("i64(f * 1e20) // 2 + u16(sqrt(-1 - abs(f)))", "i8", [-(2**62), 2**62 - 1, 2**62 - 1]),
        ("max(u, s)", "i2", [0, 3, 255]),
        ("u & u8(s)", "u1", [0, 0, 127]),
        ("-2**2 + 2**3**2 + 0*u", "i4", [508] * 3),
        ("1 + 2*3 << 1 & 12 | 1", "i8", 13),
        ("7 / 2 + 1e1 + .5", "f8", 14),
        ("(\n u +  # within brackets, a line may end\r\n 1)", "i4", [1, 4, 256]),
        ("let sin = u; let size = 2;; out = sin * size(u, 0) + size", "i4", [2, 11, 767]),
    ],
)
def test_values_and_types(text: str, dtype: str, expected: Any) -> None:
    assert_same(evaluate(text), np.array(expected, dtype))


@pytest.mark.parametrize(
    ("text", "n", "expected"),
    [
        ("a * 10**n", -3, 2),
        ("a / 2**n", 64, 2000 / 2**64),
        ("a * (2**n + 1)", -1, 3000),
        ("let scale = 10**n; sqrt(scale) * a", -2, 200),
        ("a * 10**n", 30, 2e33),
        ("a * (-1)**n", -3, -2000),
        ("a * (3**n % 5)", 3, 4000),
    ],
)
def test_a_power_of_numbers_that_meets_a_real_is_real(text: str, n: int, expected: float) -> None:
    assert_same(graft.eval(text, a=np.array([2000.0]), n=n), np.array([expected], "f8"), epsilons=4)


def test_any_byte_but_zero_is_true() -> None:
    flags = graft.asarray(BYTES).view(bool)
    results = graft.eval("plus = b + b; same = b == (b != 0); total = sum(b); flipped = !b", b=flags)
    assert [result.tolist() for result in results.values()] == [[0, 2, 2], [True] * 3, 2, [True, False, False]]


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_complex_numbers(dtype: str) -> None:
    z, w, real = sample(99, dtype) + 0.125, sample(99, dtype, 1) + 0.125j, sample(99, "f4")
    expected = {
        "z * w - conj(z) + c": z * w - z.conj() + (1 - 2j),
        "z / w": z / w,
        "z**3 * x": z * z * z * real,
        "complex(imag(z), real(w)) + u8(x)": (z.imag + 1j * w.real) + real.round().clip(0),
        "abs(z * 1e30) * 1e-30": abs(z),
        "angle(z)": np.angle(z),
        "exp(z)": np.exp(z),
        "where(z == z && z != w, -z, 0)": -z,
        "sum(z)": z.sum(),
        "mean(w)": w.mean(),
        "var(z)": z.var(),
    }
    text = "\n".join(f"r{at} = {part}" for at, part in enumerate(expected))
    results = graft.eval(text, z=z, w=w, x=real, c=1 - 2j)
    for (part, value), result in zip(expected.items(), results.values()):
        assert_same(result, value, part, epsilons=8)


def test_bindings_last_and_unbound_outputs_are_fresh() -> None:
    formula = graft.Formula("let t = a * gain; x = x + t; y = t")
    assert (formula.inputs, formula.outputs) == (("a", "gain", "x"), ("x", "y"))
    total = graft.zeros(3)
    first = formula(a=BYTES, gain=1, x=total)["y"]
    second = formula(gain=2)["y"]
    assert (first.tolist(), second.tolist(), total.tolist()) == ([0, 3, 255], [0, 6, 510], [0, 9, 765])
    with pytest.raises(graft.FormulaError, match="gain"):
        formula(gain=None)
    with pytest.raises(graft.FormulaError, match="other"):
        formula(other=1)
    with pytest.raises(graft.DTypeError, match="the output y"):
        formula(y=np.zeros(3))
    with pytest.raises(graft.RangeError, match="gain does not fit in 64 bits"):
        formula(gain=2**63)


def test_every_input_is_read_before_any_output_is_written() -> None:
    host = np.arange(100_000, dtype="i4")
    array, other = graft.asarray(host), graft.asarray(-host)
    graft.eval("a = b; b = 2 * old", a=array, b=other, old=array[::-1])
    assert_same(array, -host)
    assert_same(other, 2 * host[::-1])
    with pytest.raises(graft.Error, match="overlap"):
        graft.eval("x = 1; y = 2", x=array[1:], y=array[:-1])


def test_new_numbers_and_sizes_compile_and_allocate_nothing() -> None:
    with graft.Context() as context:
        data, out = graft.ones(5000, "f4", context=context), graft.empty(5000, "f4", context=context)
        formula = graft.Formula("a * gain + offset", context=context).prepare(a=data, out=out, gain=0.5, offset=1)
        before = context.usage()
        for size, gain, offset in (5000, 2.0, 0), (1024, 1.0, 2**40), (77, 0.0, -1):
            assert formula(a=data[:size], out=out[:size], gain=gain, offset=offset)[-1].item() == np.float32(
                gain + offset
            )
        assert (context.usage().compilations, context.usage().allocations) == (before.compilations, before.allocations)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max(u, u, u)", "line 1, column 1: max takes 2 arguments, got 3"),
        ("x = u\ny = u ^ 2", r"line 2, column 7: .*\*\*.*xor"),
        ("u > 1 & u < 3", "parenthes|bracket"),
        ("frobnicate(u)", "frobnicate"),
        ("u +", "line 1, column 4"),
        ("(u", "line 1"),
        ("u € 2", "column 3"),
        ("", "output|empty"),
        ("99999999999999999999 + u", "64|large"),
        ("for k in 0..3 { out = sum(u) }", "loop"),
        ("x = u; y = x[0]", r"\bx\b"),
        ("sum(u, axis=1)", "rank 1 has axes -1 to 0"),
        ("big + s", "u64"),
        ("u[f]", "integer"),
        ("u[0, 0]", "rank|axes|axis"),
        ("u << 1.5", "integer"),
        ("f & 1", "integer"),
        ("complex(f, f) < 1", "complex"),
        ("linear(f, 0.5, border=bounce)", "mirror"),
        ("uniform(0.5, u, 0)", "integer"),
        ("let t = 0; for k in 0..1.5 { t = t + u }; out = t", "integer"),
        ("let t = 0; for k in 0..u { t = t + 1 }; out = t", "bound"),
        ("out[i] = u[i]", "bound"),
    ],
)
def test_mistakes_are_named(text: str, message: str) -> None:
    with pytest.raises(graft.Error, match=message) as caught:
        evaluate(text)
    assert caught.value.status in ("formula", "type", "shape")


def test_shapes_that_do_not_fit_change_nothing() -> None:
    out = graft.ones(3)
    with pytest.raises(graft.ShapeError, match=r"3.*4|4.*3"):
        evaluate("u + other", other=np.zeros(4), out=out)
    with pytest.raises(graft.ShapeError, match="out"):
        evaluate("u + other", other=np.zeros((2, 1)), out=out)
    with pytest.raises(graft.DTypeError, match="complex"):
        evaluate("complex(f, f)", out=out)
    assert out.tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("u" + " " * 65536, "64 KiB|65536"),
        ("(" * 65 + "u" + ")" * 65, "64"),
        ("(" * 30000, "64"),
        ("let t = u; for j in 0..2**32 { for k in 0..2**32 { t = t * 3 + k } }; out = t", "operations"),
        ("let t = u; for k in -2**62 * 2..2**62 { t = t * 3 + k }; out = t", "operations"),
    ],
    ids=["text", "brackets", "unclosed", "loops", "bounds"],
)
def test_limits(text: str, message: str) -> None:
    with pytest.raises(graft.LimitError, match=message):
        evaluate(text)


def test_as_many_arrays_and_numbers_as_the_limits_allow() -> None:
    def total(arrays: int, numbers: int) -> Any:
        values: dict[str, Any] = {f"a{at}": BYTES for at in range(arrays)} | {f"n{at}": at for at in range(numbers)}
        return graft.eval(" + ".join(values), **values).tolist()

    assert total(63, 256) == [63 * int(value) + 255 * 128 for value in BYTES]
    for arrays, numbers, message in (65, 0, "64"), (1, 257, "256"):
        with pytest.raises(graft.LimitError, match=message):
            total(arrays, numbers)


@pytest.mark.parametrize("text", ["-" * 60000 + "u", "u" + "+0" * 30000, "u" + "**1" * 20000], ids=["-", "+", "**"])
def test_long_chains_give_the_answer_or_a_refusal(text: str) -> None:
    with graft.Context("cpu") as context:
        try:
            assert graft.Formula(text, context=context)(u=BYTES).tolist() == BYTES.tolist()
        except graft.LimitError as refusal:
            assert "deep" in str(refusal)
