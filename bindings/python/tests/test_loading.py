"""What a user is told when the library is missing, wrong or old."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from common import run_python

import graft
from graft._library import find_library

OLD_GRAFT = "int graft_version(int* major, int* minor, int* patch) { *major = 0; *minor = 9; *patch = 1; return 0; }"

needs_compiler = pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="builds a library")


def complaint(library: Path) -> str:
    return run_python("-c", "import graft; graft.zeros(1)", GRAFT_LIBRARY=str(library)).stderr.splitlines()[-1]


def build(source: str, library: Path) -> Path:
    subprocess.run(["cc", "-shared", "-xc", "-", "-o", library], input=source, text=True, check=True)
    return library


def test_a_missing_library(tmp_path: Path) -> None:
    assert complaint(tmp_path / "none").endswith(f"GRAFT_LIBRARY names {tmp_path / 'none'}, which is not a file")


def test_a_path_that_is_not_ascii(tmp_path: Path) -> None:
    library = shutil.copy(find_library(), tmp_path / "großes 图.dll")
    finished = run_python("-c", "import graft; print(graft.ones(2).sum())", GRAFT_LIBRARY=str(library))
    assert finished.stdout == "2.0\n"


@needs_compiler
def test_another_library_and_the_wrong_bitness(tmp_path: Path) -> None:
    library = build("int other;", tmp_path / "other.so")
    assert complaint(library).endswith("is a library, but not Graft")
    library.write_bytes(library.read_bytes().replace(b"\x7fELF\x02", b"\x7fELF\x01", 1))
    assert f"this Python is 64-bit and {library} is not" in complaint(library)


@needs_compiler
def test_an_older_version(tmp_path: Path) -> None:
    expected = f"is Graft 0.9.1, which lacks graft_context_create: this package needs version {graft.__version__}"
    assert expected in complaint(build(OLD_GRAFT, tmp_path / "old.so"))
