"""Transforms against SciPy's in long double, with errors relative to the peak."""

from __future__ import annotations

from typing import Any

import numpy as np
import pytest
import scipy.fft

import graft

# Every kind of radix, lengths that fill a block or overflow it, and large prime factors in one pass and in several.
LENGTHS = [1, 2, 3, 8, 15, 23, 29, 64, 77, 100, 131, 256, 323, 1000, 1009, 1024, 2448, 4096, 5999, 8192, 16384, 30030]
LENGTHS += [65537, 1 << 17]


def noise(shape: Any, dtype: Any) -> Any:
    parts = np.random.default_rng(1).normal(size=(2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def check(name: str, array: graft.Array, **options: Any) -> None:
    host = array.numpy()
    result = getattr(graft.fft, name)(array, **options)
    options.pop("out", None)
    exact = getattr(scipy.fft, name)(host.astype(np.result_type(host, np.longdouble)), **options)
    single = host.dtype in (np.float32, np.complex64)
    assert (result.shape, result.dtype.kind) == (exact.shape, exact.dtype.kind)
    assert np.finfo(result.dtype).bits == (32 if single else 64)
    assert abs(result.numpy() - exact).max() <= (1e-5 if single else 1e-13) * abs(exact).max()


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
@pytest.mark.parametrize("n", LENGTHS)
def test_rows_and_columns(n: int, dtype: Any) -> None:
    lines = 37 if n < 2000 else 3
    check("fft", graft.asarray(noise((lines, n), dtype)))
    check("ifft", graft.asarray(noise((n, lines), dtype)), axis=0)


@pytest.mark.parametrize(("n", "dtype"), [(n, "fd"[i % 2]) for i, n in enumerate([*LENGTHS[1::2], 1024, 1009, 65537])])
def test_real(n: int, dtype: str) -> None:
    check("rfft", graft.asarray(noise((3, n), dtype)))
    check("irfft", graft.asarray(noise((3, n // 2 + 1), dtype.upper())), n=n)


@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft"])
@pytest.mark.parametrize(("size", "n"), [(50, 24), (20, 45), (9, 41), (100, 40000)])
def test_cutting_and_padding(name: str, size: int, n: int) -> None:
    check(name, graft.asarray(noise((size, 3), np.float32)), n=n, axis=0)


@pytest.mark.parametrize("name", ["fft2", "rfft2", "irfft2"])
def test_what_is_cut_off_is_not_transformed(name: str) -> None:
    host = noise((2000, 6), np.float32)
    with graft.Context() as context:
        check(name, graft.asarray(host, context=context), s=(4, 1000))
        check(name, graft.asarray(host.T, context=context), s=(1000, 4))
        assert context.usage().peak_bytes < 1 << 20


@pytest.mark.parametrize("norm", [None, "ortho", "forward"])
@pytest.mark.parametrize("name", ["fft2", "ifft2", "rfft2", "irfft2", "fftn", "ifftn", "rfftn", "irfftn"])
def test_several_axes(name: str, norm: str | None) -> None:
    array = graft.asarray(noise((6, 10, 9), "d" if name[0] == "r" else "D"))
    check(name, array, norm=norm)
    check(name, array, s=(12, 5), axes=(2, 0), norm=norm)


@pytest.mark.parametrize("axis", range(4))
def test_views(axis: int) -> None:
    host = noise((7, 20, 12, 18), np.complex64)
    array = graft.asarray(host)
    view = array[1:, ::-2, 1::2, 3:].transpose(2, 0, 3, 1)
    check("fft", view, axis=axis)
    check("rfft", view.imag, axis=axis)
    frame = graft.zeros((12, 15, 6, 6), np.complex64)
    check("ifft", view, axis=axis, out=frame[1:-1].T[::-1])
    assert not frame.numpy()[[0, -1]].any()
    assert np.array_equal(array.numpy(), host)


def test_rank_8_with_no_axes_to_join() -> None:
    view = graft.asarray(noise((3,) * 8, np.complex64))[(slice(None, None, 2),) * 8]
    check("fftn", view, axes=(0, 3, 7))


@pytest.mark.parametrize("shape", [(64, 64), (37, 37), (2, 40000)])
def test_in_place_and_overlapping(shape: tuple[int, int]) -> None:
    array = graft.asarray(noise(shape, np.complex64))
    check("fft2", array, out=array)
    check("fft", array, out=array[::-1])


def test_a_batch_larger_than_the_scratch_space() -> None:
    n = 1 << 16
    impulses = graft.zeros((257, n), np.complex64)
    impulses[:, 1] = np.arange(257)
    graft.fft.fft(impulses, out=impulses)
    expected = np.outer(np.arange(257), np.exp(-2j * np.pi * np.arange(0, n, 1001) / n))
    np.testing.assert_allclose(impulses[:, ::1001].numpy(), expected, atol=257e-5)


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "i4", "u8"])
def test_integers_take_double_precision(dtype: str) -> None:
    check("rfft", graft.asarray(np.arange(12).astype(dtype)))


def test_nan_stays_in_its_line() -> None:
    host = noise((5, 64), np.float32)
    host[2, 7] = np.nan
    assert np.isnan(graft.fft.rfft(host).numpy()).any(axis=1).tolist() == [False, False, True, False, False]


def test_empty() -> None:
    assert graft.fft.rfft(graft.zeros((0, 8))).shape == (0, 5)
    assert graft.fft.fft(graft.zeros((2, 0)), n=3).tolist() == [[0] * 3] * 2
    with pytest.raises(graft.ShapeError, match="size 0"):
        graft.fft.fft(graft.zeros((2, 0)))


def test_errors() -> None:
    array = graft.zeros((4, 4), np.complex64)
    with pytest.raises(graft.DTypeError, match="must be real"):
        graft.fft.rfft(array)
    with pytest.raises(graft.ArgumentError, match="backward, ortho, forward"):
        graft.fft.fft(array, norm="unit")
    with pytest.raises(graft.ArgumentError, match="1 or more"):
        graft.fft.fft(array, -1)
    with pytest.raises(graft.ShapeError, match="rank 0"):
        graft.fft.fftn(array[0, 0])
    with pytest.raises(graft.ShapeError, match="too few"):
        graft.fft.irfft(array[:, :1])


@pytest.mark.parametrize("axes", [None, 1, (0, -1), ()])
def test_shifts(axes: Any) -> None:
    host = np.arange(60).reshape(3, 4, 5)
    for name in ("fftshift", "ifftshift"):
        expected = host if axes == () else getattr(np.fft, name)(host, axes)
        assert np.array_equal(getattr(graft.fft, name)(host, axes).numpy(), expected)


def test_frequencies_and_fast_lengths() -> None:
    assert graft.fft.fftfreq(4, 0.5).tolist() == [0, 0.5, -1, -0.5]
    assert graft.fft.rfftfreq(4, 0.5).tolist() == [0, 0.5, 1]
    assert [graft.fft.next_fast_len(n) for n in (1, 11, 1009, 4097, 2**30 - 1)] == [1, 12, 1024, 4116, 2**30]


@pytest.mark.gpu
@pytest.mark.parametrize(("rows", "n"), [((1 << 21) + 3, 1024), (1, 1 << 30)])
def test_huge(rows: int, n: int) -> None:
    if graft.default_context().usage().budget < 40e9:
        pytest.skip("needs 40 GB")
    impulses = graft.zeros((rows, n), np.complex64)
    impulses[-1, 1] = 1
    graft.fft.fft(impulses, out=impulses)
    step = n // 1000
    np.testing.assert_allclose(impulses[-1, ::step].numpy(), np.exp(-2j * np.pi * np.arange(0, n, step) / n), atol=1e-5)
    assert not impulses[:-1].any()
    del impulses
    graft.default_context().trim()
