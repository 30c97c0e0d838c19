"""A pytest plug-in for an old release's tests. It drops those of refusals, since a later release may accept more."""

import inspect

import pytest


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    items[:] = [
        item
        for item in items
        if isinstance(item, pytest.Function) and "raises(" not in inspect.getsource(item.function)
    ]
