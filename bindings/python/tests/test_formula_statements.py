"""Branches, loops, functions and domains, and the words that were plain names in release 1.0."""

import numpy as np
import pytest
from common import assert_same, sample
from scipy import ndimage

import graft

A = np.array([-2, 0, 3, 7], "i2")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("if a < 0 { out = -1 } else if a == 0 { out = 10 } else { out = a }", [-1, 10, 3, 7]),
        ("if a > 0\r\n{\r\n  out = a\r\n}\r\nelse\r\n{\r\n  out = 1\r\n}", [1, 1, 3, 7]),
        ("if a > 0 { out = a }", [0, 0, 3, 7]),
        ("let s = 0; for k in 0..9 { if k > a { break }; if k % 2 { continue }; s += k }; s", [0, 0, 2, 12]),
        ("let s = 0; for k in 0..a max 5 { s += 1 }; s", [0, 0, 3, 5]),
        ("let s = 0; for k in a..a + 9 max 2 { s += k }; s", [-3, 1, 7, 15]),
        ("let s = 0; for j in 0..3 { for k in 0..9 { if k >= a { break }; s += 1 } }; s", [0, 0, 9, 21]),
        ("let s = a; s += 4; s *= 3; s -= 1; s min= 30; s max= 6; s /= 2; s", [3, 5.5, 10, 15]),
        ("not a > 0 and a != 0 or a == 7", [True, False, False, True]),
        ("a < 0 ? -1 : a == 0 ? 5 : a", [-1, 5, 3, 7]),
        ("fn twice(v) { return 2 * v }; twice(a) + twice(0.25)", [-3.5, 0.5, 6.5, 14.5]),
        ("out = later(a); fn later(v) { v += 1; return v }", [-1, 1, 4, 8]),
        ("fn root(v) { for k in 0..9 { if k * k >= v { return k } }; return -1 }; root(a * 12)", [0, 0, 6, -1]),
        ("fn last(v) { return v[size(v, 0) - 1] }; a - last(a)", [-9, -7, -4, 0]),
        ("fn sin(v) { return v + 1 }; fn sum(v) { return -v }; sum(sin(a))", [1, -1, -4, -8]),
        ("over i in 0..size(a, 0) - 1; out[i] = a[i + 1] - a[i]", [2, 3, 4]),
        ("over i in 0..4; out = sum(a[i] * i)", 27),
        ("over i in 0..4; let s = 0; for k in 0..i + 1 { s += a[k] }; out[i] = s", [-2, -2, 1, 8]),
        ("clip(maximum(a, 1), 0, 5) + arctan2(0, 1)", [1, 1, 3, 5]),
    ],
)
def test_values(text, expected):
    assert graft.eval(text, a=A).tolist() == expected


@pytest.mark.parametrize("word", "if else break continue fn return over precision and or not derivative max in".split())  # noqa: SIM905
def test_a_new_word_is_still_a_name(word):
    assert graft.eval(f"{word} + 1", **{word: A}).tolist() == [-1, 1, 4, 8]
    assert graft.eval(f"{word} - 1", **{word: A}).tolist() == [-3, -1, 2, 6]
    assert graft.eval(f"for k in 0..2 {{ {word} }}", **{word: A}).tolist() == A.tolist()
    assert graft.eval(f"{word} = -a", a=A).tolist() == [2, 0, -3, -7]
    assert graft.eval(f"let {word} = a; {word}\n", a=A).tolist() == A.tolist()
    assert graft.eval(f"{word}[2]", **{word: A}).tolist() == 3


def test_an_unassigned_output_keeps_its_bound_value():
    out = graft.asarray(np.array([0.5, 1.5, 2.5, 3.5]))
    assert graft.eval("if a > 0 { out = a }", a=A, out=out).tolist() == [0.5, 1.5, 3, 7]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("for k in 0..n { out[i] = a[i] }", [0, 0, 0, 0]),  # as in release 1.0
        ("over i in 0..4; for k in 0..n { out[i] = a[i] }", [9, 9, 9, 9]),
        ("for k in 1..i { out[i] = k }", [9, 9, 1, 2]),
    ],
)
def test_a_loop_may_never_assign_its_output(text, expected):
    formula, values = graft.Formula(text), {"a": A, "n": 0}
    assert formula(out=graft.full(4, 9), **{name: values[name] for name in formula.inputs}).tolist() == expected


def test_precision_f32_keeps_f64_out_of_coordinates():
    text = "over y in 0..40, x in 0..50\nout[y, x] = sqrt((x - 20.5)**2 + (y * step)**2)"
    y, x = np.indices((40, 50))
    expected = np.hypot(x - 20.5, y * 0.3)
    assert_same(graft.eval(text, step=0.3), expected, epsilons=4)
    assert_same(graft.eval("precision f32\n" + text, step=0.3), expected.astype("f4"), epsilons=4)
    assert " 0 f64 operations" in graft.Formula("precision F32\n" + text).explain(step=0.3)
    assert " 0 f64 operations" not in graft.Formula(text).explain(step=0.3)
    assert graft.eval("precision f32; a * 0.5", a=np.ones(2)).dtype == np.float64


def test_escape_times_are_those_of_a_plain_loop():
    text = """
    fn escape(c, limit) {
      let z = 0 * c; let n = 0
      for k in 0..limit { if abs(z) > 2 { break }; z = z * z + c; n += 1 }
      return n
    }
    over y in 0..rows, x in 0..columns
    steps[y, x] = escape(complex(left + x * step, top + y * step), 30)
    """

    def escape(c):
        z, n = 0, 0
        while n < 30 and abs(z) <= 2:
            z, n = z * z + c, n + 1
        return n

    steps = graft.eval(text, rows=21, columns=37, left=-2.01, top=-1.01, step=0.1)
    assert steps.tolist() == [[escape(complex(-2.01 + x * 0.1, -1.01 + y * 0.1)) for x in range(37)] for y in range(21)]


@pytest.mark.parametrize("dtype", ["u1", "f4", "f8"])
@pytest.mark.parametrize("shape", [(70, 150), (5, 9)])
def test_a_stencil_is_a_correlation(shape, dtype):
    image, weights = sample(shape, dtype), sample((5, 3), "f4", 1)
    text = """over y in 0..size(a, 0), x in 0..size(a, 1)
    let s = 0
    for i in 0..size(w, 0) { for j in 0..size(w, 1) { s += w[i, j] * a[y + i - 2, x + j - 1] } }
    out[y, x] = s"""
    assert "as a stencil" in graft.Formula(text).explain(a=image, w=weights)
    expected = ndimage.correlate(image.astype("f8"), weights, mode="constant")
    assert graft.eval(text, a=image, w=weights).tolist() == expected.tolist()


def test_explain_names_types_passes_and_work():
    formula = graft.Formula("let t = a * gain; out = t - mean(t)")
    told = formula.explain(a=np.ones((300, 200), "u2"), gain=0.5)
    for part in "a: u16 input", "gain: f64 number", "t: f32 local", "out: f32 output", "pass 2:", "6 bytes moved":
        assert part in told, told


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("while a > 0 { out = 1 }", "there is no while"),
        ("a[0][1]", r"a\[i, j\]"),
        ("a^2", r"\*\*"),
        ("a * 1.0f", "drop the f"),
        ("a * 1j", r"complex\(0, 1\)"),
        ("2*pi*a", r"pi\(\)"),
        ("max(a, axis=0)", "amax"),
        ("out = a // the input", "write # before"),
        ("// the input\nout = a", "write # before"),
        ("a /* note */ + 1", "write # before"),
        ("a * 1,5", "1.5"),
        ("a − 1", "'−'.*write -"),  # noqa: RUF001
        ("a × 2", r"'×'.*write \*"),  # noqa: RUF001
        ("nearest(a, 0, border=“wrap”)", "'“'.*write \""),
        ("a\u2009+ 1", "U.2009.*a space"),
        ("np.sin(a)", "no prefix"),
        ("for k in 0..a { out = k }", "max 1000"),
        ("if a > 0 { break }", "inside a loop"),
        ("if a > 0 { let t = 1 }; out = t", "inside an if"),
        ("fn f(v) { return v + a }; f(1)", "sees only its arguments"),
        ("fn f(v) { if v { return 1 } }; f(a)", "without a return"),
        ("fn f(v) { return v }; f(a, a)", "takes 1 argument, got 2"),
        ("fn f(v) { return g(v) }; fn g(v) { return f(v) }; f(a)", "no recursion"),
        ("over i in 1..4; out[i] = a[i]", "from 0"),
        ("precision f16; a", "f32 or f64"),
    ],
)
def test_messages_name_the_remedy(text, remedy):
    with pytest.raises(graft.FormulaError, match=remedy):
        graft.eval(text, a=A)


def test_an_index_cannot_be_bound():
    with pytest.raises(graft.FormulaError, match=r"bin is an index.*let bin ="):
        graft.eval("total[bin] += a", total=graft.zeros(4), bin=A, a=A)


DOUBLING = "".join(f"fn f{n + 1}(v) {{ return f{n}(v) + f{n}(v + 1) }}\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("fn f0(v) { return v }\n" + DOUBLING + "f40(a)", "inlined"),
        ("let v = zeros(33, 33); a", "1,024"),
        ("let v = zeros(2**40); a", "1,024"),
        (
            "let m = eye(32) * a + [" + ", ".join(map(str, range(32))) + "]; " + "m = m @ m + a; " * 40 + "sum(m)",
            r"2\^18|2\^21",
        ),
        ("".join(f"let v{n} = zeros(1000); v{n}[a] = 1; out = v{n}[a + 1]; " for n in range(9)), "4096"),
        ("if a { " * 65 + "out = 1" + " }" * 65, "64"),
        ("if a == 0 { out = 0 }" + " else if a == 1 { out = 1 }" * 2000, "512"),
        ("let s = 0; for k in 0..a max 2**40 { s += k }; s", r"2\^32"),
        ("let t = f64(a); let u = sin(t); " + "u = derivative(u * sin(u), t); " * 40 + "u", r"derivatives|2\^18"),
    ],
    ids=["inlining", "matrix", "vector", "products", "tables", "blocks", "chain", "rounds", "derivatives"],
)
def test_limits(text, cause):
    with pytest.raises(graft.LimitError, match=cause):
        graft.eval(text, a=A)
