"""PyTorch as a peer, where it is installed. It takes seconds to import; GRAFT_BENCH_PYTORCH=0 leaves it out."""

import importlib.util
import os
from collections.abc import Callable
from typing import Any

import graft


def is_wanted() -> bool:
    return os.environ.get("GRAFT_BENCH_PYTORCH") != "0" and importlib.util.find_spec("torch") is not None


def work(function: Callable[..., Any], *arrays: Any) -> dict[str, Callable[[], Any]]:
    """{"PyTorch": a call of function on tensors that share the arrays, in our stream}, or nothing without PyTorch."""
    if not is_wanted():
        return {}
    import torch

    torch.cuda.set_stream(torch.cuda.ExternalStream(graft.default_context().stream))
    tensors = [torch.from_dlpack(array) for array in arrays]
    return {"PyTorch": lambda: function(*tensors)}
