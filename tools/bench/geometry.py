"""Geometry, labelling and template matching beside NPP and CuPy, or on the CPU beside SciPy."""

import ctypes
import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import graft
from graft import image

from .harness import Row, check, device_time, rotating, wall_time

SHAPE = (4096, 5120)
SMALLER = (2458, 3072)
EIGHT_WAYS = np.ones((3, 3))
NPP_LINEAR, NPP_EIGHT_WAYS = 2, 0


def _noise(shape: tuple[int, ...], seed: int = 0) -> Any:
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def _rotation(shape: tuple[int, int]) -> Any:
    """By 5 degrees about the centre."""
    cosine, sine = np.cos(np.radians(5)), np.sin(np.radians(5))
    turn, centre = np.array([[cosine, -sine], [sine, cosine]]), (np.array(shape) - 1) / 2
    return np.column_stack([turn, centre - turn @ centre])


def _resampling_row(
    name: str, shape: tuple[int, int], ours: Callable[..., object], **peers: Callable[..., object]
) -> Row:
    """Each function takes the source and `out`. The peers treat the edges differently, so the middle is compared."""
    import cupy

    frames = [_noise(SHAPE, seed) for seed in range(4)]
    source, out = rotating(*map(graft.asarray, frames)), graft.empty(shape, np.uint8)
    their_source, their_out = rotating(*map(cupy.asarray, frames)), cupy.empty(shape, np.uint8)
    ours(frames[0], out=out)
    middle = np.s_[300:-300, 300:-300]

    def on_next_frame(work: Callable[..., object]) -> None:
        work(their_source(), their_out)

    times = {}
    for peer, work in peers.items():
        work(cupy.asarray(frames[0]), their_out)
        check(f"{name}, {peer}", out.numpy()[middle], their_out.get()[middle], tolerance=1)
        times[peer] = device_time(functools.partial(on_next_frame, work))
    return Row(name, device_time(lambda: ours(source(), out=out)), times, 1.0)


def _resize() -> Row:
    from cupyx.scipy import ndimage

    from .peers import npp

    zoom = np.divide(SMALLER, SHAPE)

    def by_npp(source: Any, out: Any) -> None:
        whole, result = npp.Rect(0, 0, *SHAPE[::-1]), npp.Rect(0, 0, *SMALLER[::-1])
        mapping = map(ctypes.c_double, (zoom[1], zoom[0], 0, 0))
        arguments = source, npp.size_of(source), SHAPE[1], whole, out, SMALLER[1], result, *mapping, NPP_LINEAR
        npp.call("nppiResizeSqrPixel_8u_C1R", *arguments)

    return _resampling_row(
        "Resize to 0.6, linear",
        SMALLER,
        lambda source, out: image.resize(source, SMALLER, out=out),
        NPP=by_npp,
        CuPy=lambda source, out: ndimage.zoom(source, zoom, out, order=1, mode="nearest", grid_mode=True),
    )


def _rotate() -> Row:
    import cupy
    from cupyx.scipy import ndimage

    from .peers import npp

    matrix = _rotation(SHAPE)
    on_gpu, columns_first = cupy.asarray(matrix), (ctypes.c_double * 6)(*matrix[::-1, [1, 0, 2]].flat)

    def by_npp(source: Any, out: Any) -> None:
        whole = npp.Rect(0, 0, *SHAPE[::-1])
        arguments = source, npp.size_of(source), SHAPE[1], whole, out, SHAPE[1], whole, columns_first, NPP_LINEAR
        npp.call("nppiWarpAffineBack_8u_C1R", *arguments)

    return _resampling_row(
        "Rotate 5 degrees, linear",
        SHAPE,
        lambda source, out: image.warp(source, matrix, out=out),
        NPP=by_npp,
        CuPy=lambda source, out: ndimage.affine_transform(source, on_gpu, output=out, order=1),
    )


def _label(name: str, mask: Any, target: float | None) -> Row:
    """NPP numbers its own way, and leaves some blobs in pieces: it is only checked never to join two."""
    import cupy
    from cupyx.scipy import ndimage

    from .peers import npp

    ours, theirs = graft.asarray(mask), cupy.asarray(mask)
    out, their_out = graft.empty(SHAPE, np.int32), cupy.empty(SHAPE, np.int32)
    size = ctypes.c_int()
    npp.call("nppiLabelMarkersUFGetBufferSize_32u_C1R", npp.size_of(theirs), ctypes.byref(size), context=False)
    scratch = cupy.empty(size.value, np.uint8)
    arguments = theirs, SHAPE[1], their_out, 4 * SHAPE[1], npp.size_of(theirs), NPP_EIGHT_WAYS, scratch
    peers = {"NPP": device_time(lambda: npp.call("nppiLabelMarkersUF_8u32u_C1R", *arguments), 1)}
    markers = their_out.copy()
    peers["CuPy"] = wall_time(lambda: (ndimage.label(theirs, EIGHT_WAYS, their_out), cupy.cuda.Device().synchronize()))
    row = Row(name, wall_time(lambda: image.label(ours, out=out), 20), peers, target)
    check(name, cupy.asarray(out.numpy()), their_out)
    labels_by_marker = cupy.zeros(mask.size + 1, np.int32)
    labels_by_marker[markers] = their_out
    check(f"{name}, NPP", labels_by_marker[markers], their_out)
    return row


def _match() -> Iterator[Row]:
    import cupy

    from .peers import npp
    from .peers.cupy_inspection import match_template

    frame = _noise((2048, 2048))
    pattern = frame[700:828, 900:1028]
    ours, theirs = [graft.asarray(frame), graft.asarray(pattern)], [cupy.asarray(frame), cupy.asarray(pattern)]
    out = image.match_template(*ours)
    their_out, size = cupy.empty(out.shape, np.float32), ctypes.c_size_t()
    npp.call("nppiValidNormLevelGetBufferHostSize_8u32f_C1R", npp.size_of(theirs[0]), ctypes.byref(size))
    arguments = [item for array in theirs for item in (array, array.shape[1], npp.size_of(array))]
    arguments += [their_out, their_out.strides[0], cupy.empty(size.value, np.uint8)]
    npp_time = device_time(lambda: npp.call("nppiCrossCorrValid_NormLevel_8u32f_C1R", *arguments), 1)
    check("Match, NPP", out.numpy(), their_out.get(), tolerance=1e-2)
    check("Match, CuPy", out.numpy(), match_template(*theirs).get(), tolerance=1e-4)
    name, our_time = "Match 128 x 128 in 2048 x 2048", device_time(lambda: image.match_template(*ours, out=out))
    yield Row(name, our_time, {"NPP": npp_time}, 20)
    yield Row(f"{name}, beside the same method", our_time, {"CuPy": device_time(lambda: match_template(*theirs))}, 1)


def rows() -> Iterator[Row]:
    yield _resize()
    yield _rotate()
    yield _label("Label, 8-connected, half of the pixels set", _noise(SHAPE) < 128, 4)
    yield _label("Label, 8-connected, round blobs", image.resize(_noise((256, 320)), SHAPE, "cubic").numpy() > 180, 4)
    yield from _match()


def cpu_rows() -> Iterator[Row]:
    from scipy import ndimage

    shape, smaller = (1000, 1280), (600, 768)
    frame = _noise(shape)
    source, mask, matrix = graft.asarray(frame), graft.asarray(frame < 128), _rotation(shape)
    cases: dict[str, tuple[Callable[[], graft.Array], Callable[[], Any], int]] = {
        "Resize 1000 x 1280 to 0.6": (
            lambda: image.resize(source, smaller),
            lambda: ndimage.zoom(frame, 0.6, order=1, mode="nearest", grid_mode=True),
            1,
        ),
        "Rotate 1000 x 1280": (
            lambda: image.warp(source, matrix),
            lambda: ndimage.affine_transform(frame, matrix, order=1, mode="grid-constant"),
            1,
        ),
        "Label 1000 x 1280": (lambda: image.label(mask)[0], lambda: ndimage.label(frame < 128, EIGHT_WAYS)[0], 0),
    }
    for name, (ours, theirs, tolerance) in cases.items():
        check(name, ours().numpy(), theirs(), tolerance)
        yield Row(name, wall_time(ours), {"SciPy": wall_time(theirs)}, 0.5)
