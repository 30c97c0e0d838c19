"""The user's own CUDA kernels."""

import ctypes

import numpy as np
import pytest
from common import assert_same

import graft

# data[thread] = data[thread] * scale + offset
PTX = """
.version 6.3
.target sm_50
.address_size 64
.visible .entry affine(.param .u64 data, .param .f32 scale, .param .f32 offset) {
  .reg .b64 address;
  .reg .b32 thread;
  .reg .f32 value, factor, term;
  ld.param.u64 address, [data];
  ld.param.f32 factor, [scale];
  ld.param.f32 term, [offset];
  mov.u32 thread, %tid.x;
  mad.wide.u32 address, thread, 4, address;
  ld.f32 value, [address];
  fma.rn.f32 value, value, factor, term;
  st.f32 [address], value;
  ret;
}
"""


@pytest.mark.gpu
def test_a_kernel_runs_in_the_contexts_order() -> None:
    affine = graft.Module(PTX).kernel("affine")
    data = graft.asarray(np.arange(32, dtype="f4")) + 1
    affine(1, 32, data, np.float32(2), ctypes.c_float(3))
    affine((1, 1), (16,), data[16:], np.float32(0), bytes(4))
    assert_same(data - 1, np.where(np.arange(32) < 16, 2 * np.arange(32) + 4, -1).astype("f4"))


@pytest.mark.gpu
def test_mistakes_are_refused_before_the_launch() -> None:
    module, data, one = graft.Module(PTX.encode()), graft.ones(32, "f4"), np.float32(1)
    affine = module.kernel("affine")
    with pytest.raises(graft.KernelError, match="nonsense"):
        graft.Module(PTX.replace("ret;", "nonsense;"))
    with pytest.raises(graft.KernelError, match="missing"):
        module.kernel("missing")
    with pytest.raises(graft.DTypeError, match=r"argument 1 is of type float.*np\.int32"):
        affine(1, 32, data, 1.0, one)
    for arguments in (data, one), (data, one, one, one), (data, np.float64(1), one), (data[::2], one, one):
        with pytest.raises(graft.Error, match=r"argument|contiguous"):
            affine(1, 16, *arguments)
    assert_same(data, np.ones(32, "f4"))


def test_the_cpu_has_no_kernels() -> None:
    with graft.Context("cpu") as context, pytest.raises(graft.UnsupportedError, match="CPU"):
        graft.Module(PTX, context=context)
