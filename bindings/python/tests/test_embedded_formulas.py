"""The library's own formulas, which the build embeds from .graft files."""

import re
from pathlib import Path

import pytest
from common import ROOT

import graft

ROUTINES = ROOT / "dll" / "routines"
FILES = sorted(ROUTINES.rglob("*.graft"))

pytestmark = pytest.mark.skipif(not ROUTINES.exists(), reason="needs the library's source")


def test_each_has_a_name_of_its_own() -> None:
    # Two of one name would be one C++ variable.
    assert len({path.stem for path in FILES}) == len(FILES) > 0


# Those in a folder named parts are joined into one text, and have gaps.
@pytest.mark.parametrize("path", [path for path in FILES if path.parent.name != "parts"], ids=lambda path: path.stem)
def test_each_parses(path: Path) -> None:
    text = path.read_text(encoding="utf-8")
    only_defines = all(line.startswith(("#", "fn ", " ", "}")) for line in text.splitlines() if line)
    supplied = re.findall(r"fn \w+\(.*?\)", text.partition("# The routine supplies")[2].partition("\n")[0])
    assert graft.Formula("".join(f"{head} {{ return 0 }}\n" for head in supplied) + text + "0" * only_defines).outputs
