"""The formula language's operators and type rules again, in NumPy, from docs/formulas.md.

Reals are computed in long double with a bound on how far a right result may lie from them, so the comparison holds
whether or not a device fuses a multiplication with an addition. An infinite bound means that any value may be right.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from typing import Any

import numpy as np
from common import DTYPES, Values

REAL = np.longdouble
TYPES = {"bool" if dtype.kind == "b" else f"{dtype.kind}{8 * dtype.itemsize}": dtype for dtype in DTYPES[:-2]}
LEVELS = ["||", "&&", "< <= > >= == !=", "|", "&", "<< >>", "+ -", "* / // %", "unary", "**", "atom"]
LEVEL = {symbol: level for level, symbols in enumerate(LEVELS) for symbol in symbols.split()}


class Refused(Exception):
    """The language does not allow this mix of types."""


@dataclass(frozen=True)
class Term:
    text: str
    type: str
    value: Values  # int64, uint64 or long double
    error: Values
    is_number: bool = False
    level: int = LEVEL["atom"]
    has_wrapped: bool = False  # A power of numbers has another value where it meets a real, which is not followed here.

    @property
    def is_real(self) -> bool:
        return self.type[0] == "f"

    # Arithmetic on narrow integers is stored as i32, but stays narrow and exact in 64 bits.
    @property
    def is_narrow(self) -> bool:
        return self.type in ("bool", "u8", "i8", "u16", "i16", "narrow")

    @property
    def dtype(self) -> np.dtype[Any]:
        return TYPES["i32" if self.type == "narrow" else self.type]


def _carrier(type_name: str) -> Any:
    return REAL if type_name[0] == "f" else np.uint64 if type_name == "u64" else np.int64


def _name_of(dtype: np.dtype[Any]) -> str:
    return next(name for name, candidate in TYPES.items() if candidate == dtype)


def leaf(text: str, value: Any) -> Term:
    """An array, or a Python number."""
    array = np.asarray(value)
    name = _name_of(array.dtype)
    return Term(text, name, array.astype(_carrier(name)), np.zeros(array.shape), not isinstance(value, np.ndarray))


def arithmetic_type(terms: Sequence[Term], needs_real: bool = False) -> str:
    elements = [term for term in terms if not term.is_number]
    if reals := [term.type for term in elements if term.is_real]:
        return max(reals)
    is_narrow = bool(elements) and all(term.is_narrow for term in elements)
    has_u64 = any(term.type == "u64" for term in elements)
    if has_u64 and any(term.dtype.kind == "i" for term in elements):
        raise Refused
    if needs_real or any(term.is_real for term in terms):
        return "f32" if is_narrow else "f64"
    return "u64" if has_u64 else "narrow" if is_narrow else "i64"


def wider_type(terms: Sequence[Term]) -> str:
    """For bit operators, min, max and where."""
    computed = arithmetic_type(terms)
    if computed[0] == "f":
        return computed
    widest = _name_of(np.result_type(*[term.dtype for term in terms if not term.is_number] or [TYPES["bool"]]))
    if widest == "bool" and any(term.type != "bool" for term in terms):
        return computed
    return "narrow" if widest == "i32" and computed == "narrow" else widest


def _rounded(term: Term, ulps: float = 0) -> Term:
    """Widens a real's bound by the rounding to its type, and by a function's own error."""
    limits = np.finfo(term.dtype)
    is_exact = (term.value.astype(term.dtype) == term.value) & (term.error == 0) & (ulps == 0)
    size = abs(term.value) + term.error
    error = term.error + np.where(is_exact, 0, (1 + ulps) * (limits.eps * size + limits.tiny))
    return replace(term, error=np.where(size < limits.max / 2, error, np.inf))


def _as(term: Term, type_name: str) -> Term:
    changed = replace(term, type=type_name, value=term.value.astype(_carrier(type_name)))
    if changed.is_real and term.has_wrapped:
        return replace(changed, error=changed.error + np.inf)
    return _rounded(changed) if changed.is_real and term.type != type_name else changed


def _apply(
    function: Callable[..., Any], terms: Sequence[Term], type_name: str, *, monotone: bool = True, ulps: float = 0
) -> Term:
    """The bound comes from the operands' corners, which is sound only for a function that is monotone in each."""
    value = np.asarray(function(*(term.value for term in terms))).astype(_carrier(type_name))
    error = np.zeros(value.shape, REAL)
    ends = [(term.value - term.error, term.value + term.error) if term.is_real else (term.value,) for term in terms]
    for corner in product(*ends):
        error = np.maximum(error, abs(np.asarray(function(*corner)).astype(REAL) - value))
    unknown = reduce(operator.or_, (np.isinf(term.error) if monotone else term.error > 0 for term in terms))
    unknown = unknown | np.isnan(error) | ((error > 0) & (type_name[0] != "f"))
    is_number = all(term.is_number for term in terms)
    result = Term("", type_name, value, np.where(unknown, np.inf, error), is_number)
    result = replace(result, has_wrapped=is_number and any(term.has_wrapped for term in terms))
    return _rounded(result, ulps) if result.is_real else result


def _truth(term: Term) -> Term:
    unknown = (term.error > 0) & ~(abs(term.value) > term.error) if term.is_real else term.error > 0
    return replace(term, type="bool", value=np.asarray(term.value != 0, np.int64), error=np.where(unknown, np.inf, 0))


def _saturate(value: Values, dtype: np.dtype[Any]) -> Values:
    whole = np.nan_to_num(np.rint(value.astype(REAL)))
    return np.asarray(np.clip(whole, REAL(np.iinfo(dtype).min), REAL(np.iinfo(dtype).max)))


def converted(term: Term, type_name: str) -> Term:
    if type_name == "bool":
        result = _truth(term)
    elif type_name[0] == "f":
        result = _as(term, type_name)
    else:
        result = _apply(lambda value: _saturate(value, TYPES[type_name]), [term], type_name)
    return replace(result, text=f"{type_name}({term.text})", level=LEVEL["atom"], is_number=False)


_PLAIN: dict[str, Any] = {"+": np.add, "-": np.subtract, "*": np.multiply, "//": np.floor_divide, "%": np.remainder}
_BITS: dict[str, Any] = {"&": np.bitwise_and, "|": np.bitwise_or, "xor": np.bitwise_xor}
_SHIFTS: dict[str, Any] = {"<<": np.left_shift, ">>": np.right_shift}
_COMPARISONS = dict(zip(LEVELS[2].split(), map(vars(operator).__getitem__, ("lt", "le", "gt", "ge", "eq", "ne"))))
_KEEPING: dict[str, Any] = {"min": np.minimum, "max": np.maximum}
_REAL: dict[str, Any] = {"sqrt": np.sqrt, "exp": np.exp, "log": np.log, "tanh": np.tanh, "atan": np.arctan}


def _operate(symbol: str, terms: Sequence[Term]) -> Term:
    if symbol in ("&&", "||"):
        return _apply(np.logical_and if symbol == "&&" else np.logical_or, [*map(_truth, terms)], "bool")
    common = arithmetic_type(terms, needs_real=symbol == "/")
    is_real = common[0] == "f"
    if is_real and (symbol in _BITS or symbol in _SHIFTS):
        raise Refused
    left, right = (_as(term, common) for term in terms)
    if symbol in _COMPARISONS:
        pair = [left, right] if is_real else terms
        return _apply(_COMPARISONS[symbol], pair, "bool", monotone=symbol not in ("==", "!="))
    if symbol == "/":
        right = replace(right, error=np.where(abs(right.value) > right.error, right.error, np.inf))
        return _apply(np.divide, [left, right], common)
    if symbol == "**":
        power = _apply(np.power, [left, right], common, monotone=False, ulps=4 * is_real)
        wraps = power.is_number and not is_real and (abs(left.value.astype(REAL)) ** right.value >= 2**63).any()
        return replace(power, has_wrapped=power.has_wrapped or wraps)
    if symbol in _BITS:
        return _apply(_BITS[symbol], [left, right], wider_type(terms))
    result = _apply({**_PLAIN, **_SHIFTS}[symbol], [left, right], common, monotone=symbol not in ("//", "%"))
    return replace(result, error=result.error + _hidden_error(symbol, left, right, result)) if is_real else result


def _hidden_error(symbol: str, left: Term, right: Term, result: Term) -> Any:
    """Rounding that an apparently exact real result does not show."""
    if symbol == "//":  # A quotient past the type's whole numbers is rounded twice.
        ulp = np.finfo(result.dtype).eps * abs(result.value)
        return np.where(ulp > 0.25, 2 * ulp, 0)
    if symbol in ("+", "-"):  # Long double cannot hold the sum of two doubles of very different sizes.
        small, large = np.minimum(abs(left.value), abs(right.value)), np.maximum(abs(left.value), abs(right.value))
        return np.where((small > 0) & (large > 2**10 * small), np.finfo(REAL).eps * large, 0)
    return 0


def _bracketed(term: Term, level: int) -> str:
    return term.text if term.level >= level else f"({term.text})"


def binary(symbol: str, left: Term, right: Term) -> Term:
    """Writes only the brackets that the language needs, which tests its precedence."""
    level = LEVEL[symbol]
    needs = [level, level + 1]
    if symbol == "**":
        needs = [level + 1, LEVEL["unary"]]
    elif symbol in _COMPARISONS:
        needs = [LEVEL["<<"]] * 2
    text = f"{_bracketed(left, needs[0])} {symbol} {_bracketed(right, needs[1])}"
    return replace(_operate(symbol, [left, right]), text=text, level=level)


def unary(symbol: str, term: Term) -> Term:
    if symbol == "!":
        result = _apply(np.logical_not, [_truth(term)], "bool")
    elif symbol == "-":
        result = _apply(np.negative, [term], arithmetic_type([term]))
    elif term.is_real:
        raise Refused
    else:
        ones = {"bool": 1, "u8": 2**8 - 1, "u16": 2**16 - 1, "u32": 2**32 - 1, "u64": 2**64 - 1}.get(term.type, -1)
        result = _apply(lambda value: value ^ ones, [term], term.type)
    return replace(result, text=symbol + _bracketed(term, LEVEL["unary"]), level=LEVEL["unary"])


def _chosen(term: Term, type_name: str) -> Term:
    """A negative number that is chosen for a u64 gives 0."""
    return converted(term, type_name) if type_name == "u64" else _as(term, type_name)


def call(name: str, *terms: Term) -> Term:
    if name == "xor":
        result = _operate(name, terms)
    elif name == "clamp":
        result = call("min", call("max", *terms[:2]), terms[2])
    elif name in _REAL:
        common = arithmetic_type(terms, needs_real=True)
        result = _apply(_REAL[name], [_as(terms[0], common)], common, ulps=0 if name == "sqrt" else 4)
    elif name in _KEEPING:
        common = wider_type(terms)
        result = _apply(_KEEPING[name], [_chosen(term, common) for term in terms], common)
    elif name == "where":
        common, choice = wider_type(terms[1:]), _truth(terms[0])
        yes, no = (_chosen(term, common) for term in terms[1:])
        error = choice.error + np.where(choice.value, yes.error, no.error)
        is_number = yes.is_number and no.is_number
        result = Term("", common, np.where(choice.value, yes.value, no.value), error, is_number)
        result = replace(result, has_wrapped=is_number and (yes.has_wrapped or no.has_wrapped))
    else:
        assert name == "abs"
        result = replace(terms[0], value=abs(terms[0].value), type=arithmetic_type(terms))
        result = replace(result, type=terms[0].type) if terms[0].dtype.kind in "bu" else result
    return replace(result, text=f"{name}({', '.join(term.text for term in terms)})", level=LEVEL["atom"])


def subscripted(name: str, table: Values, index: Term) -> Term:
    if index.is_real:
        raise Refused
    inside = (index.value >= 0) & (index.value < len(table))
    element = leaf(f"{name}[{index.text}]", np.where(inside, table[index.value % len(table)], table.dtype.type(0)))
    return replace(element, error=index.error)


def reduced(name: str, term: Term, axes: Any) -> Term:
    """`term` must have the domain's shape."""
    text = f"{name}({term.text}{'' if axes is None else f', axis={axes}'})"
    if name in ("any", "all", "count"):
        term = _truth(term)
    elif name in ("mean", "var"):
        term = _as(term, arithmetic_type([term], needs_real=True))
    value = np.asarray(getattr(np, {"count": "sum"}.get(name, name))(term.value, axes))
    worst = term.error.max(axes)
    if name in ("any", "all", "count", "argmin", "argmax"):
        type_name = "bool" if name in ("any", "all") else "i64"
        return Term(text, type_name, value.astype(np.int64), np.where(worst > 0, np.inf, 0))
    if name in ("amin", "amax"):
        return Term(text, term.type, value, worst)
    if not term.is_real:
        return Term(text, "u64" if term.type == "u64" else "i64", value, worst)
    slack = term.error + 16 * np.finfo(term.dtype).eps * abs(term.value)
    if name == "var":
        deviation = abs(term.value - term.value.mean(axes, keepdims=True))
        slack = 4 * slack.max(axes, keepdims=True) * (deviation + slack.max(axes, keepdims=True))
    return _rounded(Term(text, term.type, value, slack.sum(axes) if name == "sum" else slack.mean(axes)), ulps=4)


def check(result: Values, term: Term, note: object) -> float:
    """Compares a stored result with a term, and gives the share of its elements that could be checked."""
    stored = converted(term, _name_of(result.dtype))
    value, error = (np.broadcast_to(part, result.shape) for part in (stored.value, stored.error))
    wrong = np.isfinite(error) & ~(abs(result.astype(REAL) - value) <= error)
    assert not wrong.any(), f"{note}\ngot {result[wrong][:5]}, expected {value[wrong][:5]} within {error[wrong][:5]}"
    return float(np.isfinite(error).mean()) if error.size else 1
