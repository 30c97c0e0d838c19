"""DLPack both ways with no copy: NumPy on the CPU, CuPy and PyTorch on the GPU."""

import subprocess
import sys
import weakref
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from common import DTYPES, assert_same, sample

import graft

SLOW_ONES = "let s = 0.0; for k in 0..2000 { s = sin(s + k + i) }; out[i] = s < 2"


@pytest.mark.parametrize("dtype", [*DTYPES, np.dtype("f2")], ids=str)
def test_numpy_both_ways(dtype: Any) -> None:
    host = sample((6, 8), dtype)[::-1, 1::2]
    array = graft.from_dlpack(host, copy=False)
    assert (array.address, array.strides, array.context.is_gpu) == (host.ctypes.data, host.strides, False)
    assert_same(array, host)
    back = np.from_dlpack(array.T)
    assert (back.ctypes.data, back.strides, back.dtype) == (host.ctypes.data, host.T.strides, dtype)
    array[0] = 1
    assert (host[0] == 1).all()


def test_borrowed_memory_lives_as_long_as_any_user() -> None:
    host = np.arange(5.0)
    alive = weakref.ref(host)
    view = graft.from_dlpack(host)[1:]
    formula = graft.Formula("sum(a)", context=view.context).bind(a=view)
    del host, view
    assert (formula().item(), alive() is None) == (10, False)
    del formula
    assert alive() is None


def test_lent_memory_is_freed_with_its_last_user() -> None:
    with graft.Context("cpu") as context:
        shared = np.from_dlpack(graft.ones(1 << 20, context=context))
        graft.zeros(1 << 20, context=context).__dlpack__()  # A capsule that nobody takes frees its array too.
        assert (shared.sum(), context.usage().bytes_in_use) == (1 << 20, 8 << 20)
        del shared
        assert context.usage().bytes_in_use == 0


def test_copies_where_sharing_is_impossible_or_unwanted() -> None:
    host = np.arange(4.0)
    assert graft.from_dlpack(host, copy=True).address != host.ctypes.data
    assert_same(graft.from_dlpack(host, context=graft.default_context()), host)
    np.testing.assert_array_equal(np.from_dlpack(graft.asarray(host), device="cpu"), host)
    assert_same(graft.from_dlpack(host[:0]), host[:0])
    assert np.from_dlpack(graft.from_dlpack(host[:0]).copy()).shape == (0,)
    host.flags.writeable = False
    assert graft.from_dlpack(host).address != host.ctypes.data
    with pytest.raises(graft.ArgumentError, match="read-only"):
        graft.from_dlpack(host, copy=False)
    with pytest.raises(graft.DTypeError, match="speaks DLPack"):
        graft.from_dlpack([1])


@pytest.mark.gpu
def test_cupy_both_ways_and_in_order() -> None:
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        theirs = cupy.zeros((512, 512), "f4")
        for _ in range(100):
            theirs += 1
        ours = graft.asarray(theirs.T[::2])
        assert (ours.address, ours.strides, ours.context) == (theirs.data.ptr, (8, 2048), graft.default_context())
        assert ours.mean().item() == 100
        made = graft.eval(SLOW_ONES, out=graft.zeros(1 << 20, "f4"))
        lent = cupy.from_dlpack(made)
        assert (lent.data.ptr, float(lent.min())) == (made.address, 1)


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", ["int64", "float16"])
def test_pytorch_both_ways(dtype: str) -> None:
    torch = pytest.importorskip("torch")
    theirs = torch.arange(12, device="cuda", dtype=getattr(torch, dtype)).reshape(3, 4)
    ours = graft.from_dlpack(theirs.T)
    assert ours.address == theirs.data_ptr()
    ours += 1
    back = torch.from_dlpack(ours)
    assert (back.data_ptr(), back.is_cuda) == (theirs.data_ptr(), True)
    assert back.T.tolist() == theirs.tolist() == np.arange(1, 13).reshape(3, 4).tolist()


BESIDE_PYTORCH = """
from concurrent.futures import ThreadPoolExecutor
import torch, graft
ones = torch.ones(1000, device="cuda")
def theirs(): return all((ones * k).sum().item() == 1000 * k for k in range(200))
def ours(): return all(int(graft.eval("sum(a * k)", a=graft.asarray([1, 2]), k=k)) == 3 * k for k in range(200))
assert theirs()
with ThreadPoolExecutor() as threads:
    assert all(threads.map(lambda work: work(), [ours, theirs, ours, theirs]))
graft._raw.shutdown()
assert theirs()
"""


@pytest.mark.gpu
def test_pytorch_works_before_during_and_after_our_calls() -> None:
    pytest.importorskip("torch")
    subprocess.run([sys.executable, "-c", BESIDE_PYTORCH], cwd=Path(graft.__file__).parents[1], check=True)
