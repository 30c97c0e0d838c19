"""Runs every `>>>` example in the manual and in the package's docstring."""

import doctest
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
