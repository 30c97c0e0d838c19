"""Random numbers against Philox4x32-10 written in NumPy, itself checked against the published vectors."""

from typing import Any

import numpy as np
import pytest
from common import Values, assert_same, sample
from scipy import stats

import graft

# Counter, key and result, from kat_vectors in D. E. Shaw Research's Random123.
PUBLISHED = [
    ("00000000 00000000 00000000 00000000", "00000000 00000000", "6627e8d5 e169c58d bc57ac4c 9b00dbd8"),
    ("ffffffff ffffffff ffffffff ffffffff", "ffffffff ffffffff", "408f276d 41c83b0e a20bc7c6 6d5451fd"),
    ("243f6a88 85a308d3 13198a2e 03707344", "a4093822 299f31d0", "d16cfe09 94fdcceb 5001e420 24126ea1"),
]
NORMAL_STREAM = 0x4E4F524D << 32
WORD = 2**32 - 1


def philox(seed: Values, identity: Values, k: Values) -> list[Values]:
    a, b, c, d = identity & WORD, identity >> 32, k & WORD, k >> 32
    low_key, high_key = seed & WORD, seed >> 32
    for _ in range(10):
        first, second = a * 0xD2511F53, c * 0xCD9E8D57
        a, b, c, d = (second >> 32) ^ b ^ low_key, second & WORD, (first >> 32) ^ d ^ high_key, first & WORD
        low_key, high_key = (low_key + 0x9E3779B9) & WORD, (high_key + 0xBB67AE85) & WORD
    return [a, b, c, d]


def fraction(high: Values, low: Values, bits: int) -> Any:
    return ((high << 32 | low) >> (64 - bits)) / 2**bits


def normals(seed: Values, identity: Values, k: Values, bits: int = 53) -> Any:
    a, b, c, d = philox(seed ^ NORMAL_STREAM, identity, (k // 2).astype("u8"))
    angle = 2 * np.pi * fraction(c, d, bits)
    return np.sqrt(-2 * np.log(1 - fraction(a, b, bits))) * np.where(k % 2 == 0, np.cos(angle), np.sin(angle))


def words(text: str) -> Values:
    return np.array([int(word, 16) for word in text.split()], "<u4")


@pytest.mark.parametrize(("counter", "key", "expected"), PUBLISHED)
def test_published_vectors(counter: str, key: str, expected: str) -> None:
    seed, (identity, k) = words(key).view("u8"), words(counter).view("u8").reshape(2, 1)
    np.testing.assert_array_equal(np.concatenate(philox(seed, identity, k)), words(expected))
    numbers = {name: int(value.view("i8")[0]) for name, value in {"seed": seed, "id": identity, "k": k}.items()}
    bits = int(expected.replace(" ", "")[:16], 16) >> 11
    assert graft.eval("uniform(seed, id, k)", **numbers).item() == bits / 2**53


@pytest.mark.parametrize("dtype", ["u8", "i8", "i4", "u1"])
def test_every_distribution_has_the_documented_bits(dtype: str) -> None:
    values = {name: sample(5000, dtype, at) for at, name in enumerate(("seed", "id", "k"))}
    text = "; ".join(f"{name} = {name}(seed, id, k)" for name in ("uniform", "uniformf", "normal", "normalf"))
    results = graft.eval(text, **values)
    seed, identity, k = (value.astype("u8") for value in values.values())
    for suffix, bits, real in ("", 53, "f8"), ("f", 24, "f4"):
        a, b, _, _ = philox(seed, identity, k)
        assert_same(results["uniform" + suffix], fraction(a, b, bits).astype(real))
        normal = normals(seed, identity, values["k"], bits)
        assert results["normal" + suffix].dtype == real
        np.testing.assert_allclose(results["normal" + suffix].numpy(), normal, rtol=0, atol=32 * 2.0**-bits)


@pytest.mark.parametrize("first", [0, 1, -4, 6])
@pytest.mark.parametrize("end", [-7, 0, 1, 2, 9, 12, 2**30 * -4])
def test_a_loop_draws_each_step_once_and_in_order(first: int, end: int) -> None:
    text = f"""let x = 0; let steps = 0
               for t in {first}..end {{ let z = normal(3, p, t); x = x / 2 + z + (t & 1); steps = steps + 1 }}
               out[p] = x + 100 * steps"""
    paths, expected = np.arange(50, dtype="u8"), np.zeros(50)
    for t in range(first, end):
        expected = expected / 2 + normals(np.full(1, 3, "u8"), paths, np.full(1, t)) + t % 2
    result = graft.eval(text, end=end, out=graft.empty(50))
    np.testing.assert_allclose(result.numpy(), expected + 100 * max(end - first, 0), rtol=0, atol=1e-12)


def test_the_distributions_are_right_and_independent() -> None:
    text = """u[p] = uniform(5, p, 0); later[p] = uniform(5, p, 1); other[p] = uniformf(6, p, 0)
              n[p] = normal(5, p, 0); single[p] = normalf(5, p + 1, 0); pair[p] = normal(5, p, 1)"""
    names = {"u": "uniform", "later": "uniform", "other": "uniform", "n": "norm", "single": "norm", "pair": "norm"}
    results = graft.eval(text, **{name: graft.empty(100_000) for name in names})
    draws = np.array([results[name].numpy() for name in names])
    assert all(stats.kstest(row, law).pvalue > 0.001 for row, law in zip(draws, names.values()))
    assert abs(np.corrcoef([*draws, abs(draws[3])]) - np.eye(7)).max() < 4 / np.sqrt(100_000)
