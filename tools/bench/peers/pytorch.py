"""PyTorch as a peer, where it is installed. It takes seconds to import; GRAFT_BENCH_PYTORCH=0 leaves it out."""

import functools
import importlib.util
import os
from collections.abc import Callable
from typing import Any

import graft


def is_wanted() -> bool:
    return os.environ.get("GRAFT_BENCH_PYTORCH") != "0" and importlib.util.find_spec("torch") is not None


def work(function: Callable[..., Any], *arrays: Any) -> dict[str, Callable[[], Any]]:
    """{"PyTorch": a call of function on tensors that share the arrays, in our stream}, or nothing without PyTorch."""

    @functools.cache
    def tensors() -> list[Any]:
        import torch

        torch.cuda.set_stream(torch.cuda.ExternalStream(graft.default_context().stream))
        return [torch.from_dlpack(array) for array in arrays]

    return {"PyTorch": lambda: function(*tensors())} if is_wanted() else {}
