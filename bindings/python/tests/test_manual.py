"""Runs every `>>>` example in the manual and in the package's docstring."""

import doctest
import operator
import re
from pathlib import Path

import pytest
from common import ROOT

import graft

TEXTS = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
PAGES = [page for page in TEXTS if "\n>>> " in page.read_text(encoding="utf-8")]


def test_the_guides_are_among_the_pages() -> None:
    assert {"formula-guide.md", "python.md"} <= {page.name for page in PAGES}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page: Path) -> None:
    # A fence would otherwise count as the last example's output.
    text = page.read_text(encoding="utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner().run(examples) == (0, text.count("\n>>> "))


def test_the_packages_docstring() -> None:
    assert doctest.testmod(graft) == (0, 2)


def test_the_names_that_newcomers_are_sent_to() -> None:
    text = (ROOT / "docs" / "coming-from.md").read_text(encoding="utf-8")
    names = set(re.findall(r"`graft\.([a-z][\w.]*)", text))
    table = text.partition("In `graft.image` |")[2].partition("\n\n")[0]
    names |= {f"image.{name}" for row in table.splitlines()[2:] for name in re.findall(r"`(\w+)`", row.split("|")[2])}
    assert len(names) > 40
    for name in names:
        assert operator.attrgetter(name)(graft)
