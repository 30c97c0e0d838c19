"""Usage: negated_extremes.py PTX... Lists integer minima and maxima of a negated value that are chained to their like.

ptxas 13.0 for sm_90 joins such a pair into one VIMNMX3, and can lose the negation.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

NEGATION = re.compile(r"\b(?:neg\.s(?:16|32)\s+(%\w+),|sub\.s(?:16|32)\s+(%\w+), 0,)")
EXTREMES = [re.compile(rf"\b{name}\.[su](?:16|32)\s+(%\w+), (\S+), (\S+);") for name in ("min", "max")]


def suspects(function: str) -> Iterator[str]:
    negated = {by_neg or by_sub for by_neg, by_sub in NEGATION.findall(function)}
    for pattern in EXTREMES:
        extremes = list(pattern.finditer(function))
        results = {extreme[1] for extreme in extremes}
        operands = {operand for extreme in extremes for operand in extreme.groups()[1:]}
        for extreme in extremes:
            result, *own = extreme.groups()
            if negated.intersection(own) and (result in operands or results.intersection(own)):
                yield extreme[0]


if __name__ == "__main__":
    assert list(suspects("neg.s32 %r1, %r0; max.s32 %r3, %r1, %r2; max.s32 %r5, %r3, %r4;"))
    for name in sys.argv[1:]:
        for function in re.split(r"\.(?:entry|func)\b", Path(name).read_text()):
            for line in suspects(function):
                print(f"{name}: {function.partition('(')[0].strip()}: {line}")
