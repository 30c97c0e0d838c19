"""Contexts, lifetimes, host arrays and fences."""

import signal
import subprocess
import sys

import numpy as np
import pytest
from common import assert_same, child_environment, run_python, sample

import graft

LONG_WORK = "let s = 0.0; for k in 0..4000 { s = sin(s + k + i) }; out[i] = s"


def test_a_context_describes_its_device() -> None:
    with graft.Context("CPU") as context:
        assert (context.is_gpu, context.fallback_reason, context.device.number) == (False, "", None)
        assert context.device.processors >= 1
        assert context.device.name in repr(context)
    assert ".".join(map(str, graft.library_version())) == graft.__version__
    with pytest.raises(graft.ArgumentError, match="device is 'tpu', but must be one of auto, gpu, cpu"):
        graft.Context("tpu")
    with pytest.raises(graft.DeviceError):
        graft.Context(len(graft.devices()))


@pytest.mark.gpu
def test_a_gpu_is_listed() -> None:
    context = graft.default_context()
    assert context.device in graft.devices()
    assert context.device.compute_capability >= 50
    assert context.stream != 0


def test_without_a_gpu_auto_says_why_it_chose_the_cpu() -> None:
    program = "import os, graft; del os.environ['GRAFT_DEVICE']; print(graft.default_context().fallback_reason)"
    assert "NVIDIA" in run_python("-c", program, GRAFT_DEVICE="cpu", CUDA_VISIBLE_DEVICES="-1").stdout


def test_memory_returns_when_arrays_go_and_is_bounded_by_the_budget() -> None:
    with graft.Context() as context:
        view = (graft.zeros(1 << 20, "u1", context=context) + 1)[::2]
        assert 1 << 20 <= context.usage().bytes_in_use < 2 << 20
        del view
        context.trim()
        assert context.usage()[:2] == (0, 0)
        context.set_budget(1 << 22)
        with pytest.raises(MemoryError, match="budget"):
            graft.empty(1 << 23, "u1", context=context)


def test_released_and_closed_objects_are_refused() -> None:
    with graft.Context() as context:
        array = graft.ones(3, context=context)
        view = array[1:]
        array.release()
        assert view.tolist() == [1, 1]
        with pytest.raises(graft.HandleError):
            array + 1
    with pytest.raises(graft.HandleError):
        view.numpy()
    context.close()


def test_only_copies_cross_contexts() -> None:
    host = sample((4, 5), "i2")
    here = graft.asarray(host)
    with graft.Context("cpu") as other:
        there = graft.asarray(here.T, context=other)
        assert there.context is (there + 1).context is graft.eval("a", a=there).context is other
        assert_same(there, host.T)
        with pytest.raises(graft.HandleError, match="context"):
            here.T + there


def test_the_default_context_can_be_replaced() -> None:
    before = graft.default_context()
    try:
        with graft.Context("cpu") as context:
            graft.set_default_context(context)
            assert graft.zeros(1).context is context
        assert graft.zeros(1).context is not context
    finally:
        graft.set_default_context(before)


def test_background_copies_through_host_arrays() -> None:
    context, frame = graft.default_context(), sample((64, 48), "u2")
    staged, device = graft.host_array(frame.shape, "f4"), graft.empty(frame.shape, "u2")
    start = context.fence()
    graft.copy(graft.pin(frame), device)
    graft.copy(device[::-1], staged)
    end = context.fence()
    assert end.wait(60)
    assert end.poll()
    assert 0 <= end.seconds_since(start) < 60
    np.testing.assert_array_equal(staged[:, ::-2].map(), frame[::-1, ::-2])
    with pytest.raises(graft.ArgumentError, match="packed"):
        graft.pin(frame.T)
    with pytest.raises(graft.ArgumentError, match="timeout"):
        end.wait(-1)


def test_mapped_memory_outlives_its_array_and_context() -> None:
    with graft.Context() as context:
        staged = graft.host_array(1 << 22, "u1", context=context)
        mapped = staged.map()
        staged.release()
    mapped[...] = 1
    assert mapped.sum() == 1 << 22
    del mapped
    with pytest.raises(graft.HandleError):
        context.usage()


def test_exit_with_live_objects_is_quiet() -> None:
    program = "import graft, numpy; a = graft.ones(9) + 1; f = graft.Formula('a'); m = graft.host_array(9).map()"
    finished = run_python("-c", program)
    assert (finished.returncode, finished.stderr) == (0, "")


@pytest.mark.gpu
@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_ends_a_long_wait() -> None:
    program = f"""
import graft, os, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
out = graft.eval({LONG_WORK!r}, out=graft.empty(1 << 26))
fence = out.context.fence()
try:
    print(fence.wait(0.001), flush=True)
    out.numpy()
except KeyboardInterrupt:
    print("interrupted", fence.poll(), flush=True)
os._exit(0)
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, env=child_environment()) as child:
        assert child.stdout
        assert child.stdout.readline() == b"False\n"
        with pytest.raises(subprocess.TimeoutExpired):
            child.wait(0.1)
        child.send_signal(signal.SIGINT)
        assert child.stdout.readline() == b"interrupted False\n"


def test_a_key_is_released_once_and_then_forgotten() -> None:
    """The library may give a released key to another object."""
    stranger = graft.asarray([1, 2, 3])
    array = graft.asarray([4])
    key = array._key
    array.release()
    assert array._key not in (key, stranger._key)
    with pytest.raises(graft.HandleError, match="was released"):
        array.numpy()
    array.release()
    del array
    assert stranger.numpy().tolist() == [1, 2, 3]
