"""The tests run on the default context, which GRAFT_DEVICE chooses. Those marked `gpu` need it to be a GPU."""

import importlib.util
import sys
from pathlib import Path

import pytest

if importlib.util.find_spec("graft") is None:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import graft


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "gpu: needs the default context to be on a GPU")


def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.get_closest_marker("gpu") and not graft.default_context().is_gpu:
        pytest.skip("needs a GPU")
