"""Puts the library in the wheel: from the folder that GRAFT_BINARIES names, or else built from this checkout."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BINARIES = ("libgraft.so", "graft.dll", "graft-helper.exe")
WINDOWS_TAGS = {b"\x64\x86": "win_amd64", b"\x4c\x01": "win32"}
ADVICE = "Install that, or install a ready-made wheel, or set GRAFT_BINARIES to a folder of Graft's zip."


def platform_tag(folder: Path) -> str:
    """The platform that the library itself says it needs."""
    if (folder / "graft.dll").is_file():
        image = (folder / "graft.dll").read_bytes()
        machine = int.from_bytes(image[60:64], "little") + 4
        return WINDOWS_TAGS[image[machine : machine + 2]]
    if not (folder / "libgraft.so").is_file():
        sys.exit(f"{folder} holds neither graft.dll nor libgraft.so")
    glibc = max(map(int, re.findall(rb"GLIBC_2\.(\d+)", (folder / "libgraft.so").read_bytes())))
    return f"manylinux_2_{glibc}_x86_64"


def missing_tools() -> list[str]:
    toolkits = (os.environ.get("CUDA_PATH", ""), "/usr/local/cuda")
    has_nvcc = shutil.which("nvcc") or any(shutil.which("nvcc", path=f"{home}/bin") for home in toolkits if home)
    compiler = "cl" if sys.platform == "win32" else "g++"
    missing = [tool for tool in ("cmake", "ninja", compiler) if not shutil.which(tool)]
    return missing if has_nvcc else [*missing, "nvcc (the CUDA Toolkit, 12.9 or later)"]


def build_library(root: Path) -> Path:
    if missing := missing_tools():
        sys.exit(f"Graft cannot be built from source, since PATH lacks {', '.join(missing)}.\n{ADVICE}")
    folder = root / "build" / "wheel"
    preset = "msvc" if sys.platform == "win32" else "linux"
    targets = os.environ.get("GRAFT_GPU_TARGETS", "all")
    configure = ["cmake", "--preset", preset, "-B", str(folder), "-DGRAFT_TESTS=OFF", f"-DGRAFT_GPU_TARGETS={targets}"]
    if subprocess.call(configure, cwd=root):
        sys.exit(f"CMake says above what is missing. Graft needs the headers of fmt and xsimd.\n{ADVICE}")
    if subprocess.call(["cmake", "--build", str(folder), "--target", "graft"]):
        sys.exit("Graft did not compile: see above. It needs a C++20 compiler and CUDA 12.9 or later.")
    return folder


class LibraryHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return  # The package then finds the checkout's own build.
        given = os.environ.get("GRAFT_BINARIES")
        folder = Path(given).resolve() if given else build_library(Path(self.root))
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform_tag(folder)}"
        files = [*(folder / name for name in BINARIES), folder.parent / "THIRD-PARTY-NOTICES.txt"]
        build_data["force_include"] |= {str(file): f"graft/{file.name}" for file in files if file.is_file()}
