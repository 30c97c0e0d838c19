"""1-D convolution beside the same method: a CUDA C kernel for a few taps, and overlap-save by cuFFT for many."""

from collections.abc import Iterator
from typing import Any

import graft

from .harness import Row, Work, on_gpu
from .peers import cuda_c

COUNT = 1 << 24
BLOCK = 8192


def _directly(values: Any, kernel: Any, step: int, length: int) -> Work:
    import cupy

    blocks = -(-length // 1024)
    out = cupy.empty(blocks * 1024, "f4")

    def run() -> Any:
        cuda_c.launch("signal", f"convolve<{len(kernel)}, {step}>", (blocks,), (256,), values, kernel, out, COUNT)
        return out[:length]

    return run


def _by_overlap_save(values: Any, kernel: Any, length: int) -> Work:
    import cupy

    lead, hop = len(kernel) - 1, BLOCK - len(kernel) + 1
    blocks, out = cupy.empty((-(-length // hop), BLOCK), "f4"), cupy.empty(length, "f4")

    def run() -> Any:
        cuda_c.launch("signal", "cut_blocks", (len(blocks),), (512,), values, blocks, COUNT, BLOCK, lead)
        spectra = cupy.fft.rfft(blocks)
        spectra *= cupy.fft.rfft(kernel, BLOCK, norm="forward")
        filtered = cupy.fft.irfft(spectra, norm="forward")
        cuda_c.launch("signal", "join_blocks", (len(blocks),), (512,), filtered, out, length, BLOCK, lead)
        return out

    return run


def _row(values: Any, taps: int, step: int) -> Row:
    import cupy

    kernel, ours = values[:taps], graft.asarray(values)
    our_kernel = ours[:taps]
    result = graft.signal.convolve(ours, our_kernel, step=step)
    if taps <= 64:
        peers = {"CUDA C": _directly(values, kernel, step, len(result))}
    else:
        peers = {"cuFFT": _by_overlap_save(values, kernel, len(result))}

    def expected() -> Any:
        full = cupy.fft.irfft(cupy.fft.rfft(values, 2 * COUNT) * cupy.fft.rfft(kernel, 2 * COUNT))
        return full[: COUNT + taps - 1 : step]

    name = f"Convolve 2^24 f32 with {taps} taps, step {step}"
    return on_gpu(name, lambda: graft.signal.convolve(ours, our_kernel, step=step, out=result), peers, expected, 1e-4)


def rows() -> Iterator[Row]:
    import cupy

    values = cupy.random.default_rng(0).random(COUNT, cupy.float32) - 0.5
    return (_row(values, taps, step) for taps, step in ((16, 1), (64, 8), (1000, 1)))
