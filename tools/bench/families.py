"""The modules that measure. Each has `rows()`, of Rows, or `table()`, of Markdown, or those with the prefix `cpu_`."""

import contextlib
import importlib
import os
from types import ModuleType
from typing import Any

WITH_ROWS = (
    *("jobs", "streams", "formulas", "hand_written", "algorithms", "pipelines", "overheads", "from_c"),
    *("fft", "signal", "signal_filters", "sorts", "scans", "searching", "histograms"),
    *("linalg", "filters", "geometry", "colour", "blobs", "matching", "segments", "gauging", "fits"),
)
OTHER_TABLES = ("cliffs", "sweeps", "growth", "launches", "narrow")


def family(name: str) -> ModuleType:
    return importlib.import_module(f"{__package__}.{name}")


def on_device() -> Any:
    """Within it, peers on a GPU queue their work in Graft's stream."""
    return contextlib.nullcontext() if os.environ["GRAFT_DEVICE"] == "cpu" else family("harness").our_stream()
