"""Writes the generated files or, with --check, lists those that are out of date."""

import importlib
import pkgutil
import sys
from pathlib import Path

from .description import Api

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def generate() -> dict[str, str]:
    """Asks every module here that has `outputs` for its files, by path from the repository's root."""
    api = Api(HERE.parent)
    files: dict[str, str] = {}
    for found in pkgutil.iter_modules([str(HERE)]):
        if not found.name.startswith("_"):
            module = importlib.import_module(f"{__package__}.{found.name}")
            files |= module.outputs(api) if hasattr(module, "outputs") else {}
    return files


def main() -> None:
    files = {ROOT / name: text.encode() for name, text in generate().items()}
    stale = [path for path, content in files.items() if not path.exists() or path.read_bytes() != content]
    if "--check" in sys.argv and stale:
        sys.exit(f"Out of date; run `python -m api.generator`: {', '.join(map(str, stale))}")
    for path in stale:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(files[path])


main()
