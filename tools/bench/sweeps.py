"""Each kind of work on images of other sizes, layouts and types than the listed ones, beside CuPy."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

import graft
from graft import image

from .harness import Row, check, device_time, rotating

FRAMES = 4
TURN = np.array([[0.9962, -0.0872, 60], [0.0872, 0.9962, -50]])


@dataclass(frozen=True)
class Layout:
    name: str
    shape: tuple[int, ...]
    dtype: str = "u1"
    margin: int = 0  # columns of the stored image that lie on each side of the view

    def noise(self) -> Any:
        import cupy

        rows, columns, *channels = self.shape
        stored = cupy.random.randint(0, 256, (rows, columns + 2 * self.margin, *channels), "u1").astype(self.dtype)
        return stored[:, self.margin : self.margin + columns]


LAYOUTS = (
    Layout("4096 x 5120 u8", (4096, 5120)),
    Layout("4093 x 5119", (4093, 5119)),
    Layout("Pitched", (4096, 5120), margin=64),
    Layout("Unaligned", (4096, 5120), margin=37),
    Layout("u16", (4096, 5120), "u2"),
    Layout("f32", (4096, 5120), "f4"),
    Layout("3 channels", (2368, 2944, 3)),
    Layout("480 x 640", (480, 640)),
)


@dataclass(frozen=True)
class Kind:
    """`ours` takes the image and `out`. `theirs` takes the image, and `ndimage` is CuPy's."""

    name: str
    ours: Callable[[graft.Array, Any], graft.Array]
    theirs: Callable[[Any, Any], Any]
    tolerance: float = 0


def _formula(text: str) -> Callable[[graft.Array, Any], graft.Array]:
    return lambda a, out: graft.eval(text, a=a, out=out)


def _per_channel(a: Any, value: float, other: float) -> tuple[float, ...]:
    return (value, value, other)[: a.ndim]


def _smaller(a: Any) -> tuple[int, ...]:
    return (a.shape[0] * 3 // 5, a.shape[1] * 3 // 5, *a.shape[2:])


def _rotated(a: Any, ndimage: Any) -> Any:
    import cupy

    matrix = TURN if a.ndim == 2 else np.insert(np.insert(TURN, 2, 0, axis=0), 2, [0, 0, 1], axis=1)
    return ndimage.affine_transform(a, cupy.asarray(matrix), order=1, mode="grid-constant")


def _fused(a: Any, _: Any) -> Any:
    import cupy

    return cupy.ElementwiseKernel("T a", "T out", "out = rintf(fmaxf(a - 12.f, 0) * 0.75f)")(a)


def _histogram(a: Any, _: Any) -> Any:
    import cupy

    return cupy.histogram(a, 256, (0, 256))[0]


# Positions in f32 lose up to a thousandth of a pixel in CuPy, and its filters truncate after each axis.
KINDS = (
    Kind("Formula", _formula("rint(max(a - 12, 0) * 0.75)"), _fused),
    Kind(
        "Transpose", lambda a, out: graft.eval("a", a=a.swapaxes(0, 1), out=out), lambda a, _: a.swapaxes(0, 1).copy()
    ),
    Kind(
        "Formula, transposed",
        lambda a, out: graft.eval("rint(max(a - 12, 0) * 0.75)", a=a.swapaxes(0, 1), out=out),
        lambda a, _: _fused(a.swapaxes(0, 1), _),
    ),
    Kind("Mean", _formula("mean(a)"), lambda a, _: a.mean(dtype="f4"), 0.01),
    Kind("Column means", _formula("mean(a, axis=0)"), lambda a, _: a.mean(0, "f4"), 0.01),
    Kind("Row means", _formula("mean(a, axis=1)"), lambda a, _: a.mean(1, "f4"), 0.01),
    Kind("Histogram", lambda a, _: graft.histogram(a, 256, (0, 256))[0], _histogram),
    Kind(
        "Gaussian, sigma 2",
        lambda a, out: image.gaussian(a, 2, out=out),
        lambda a, ndimage: ndimage.gaussian_filter(a, _per_channel(a, 2, 0), mode="mirror"),
        2,
    ),
    Kind(
        "Box 15",
        lambda a, out: image.box(a, 15, out=out),
        lambda a, ndimage: ndimage.uniform_filter(a, _per_channel(a, 15, 1), mode="mirror"),
        2,
    ),
    Kind(
        "Erode 15",
        lambda a, out: image.erode(a, 15, out=out),
        lambda a, ndimage: ndimage.minimum_filter(a, _per_channel(a, 15, 1), mode="mirror"),
    ),
    Kind(
        "Median 5",
        lambda a, out: image.median(a, 5, out=out),
        lambda a, ndimage: ndimage.median_filter(a, _per_channel(a, 5, 1), mode="mirror"),
    ),
    Kind(
        "Resize to 0.6",
        lambda a, out: image.resize(a, _smaller(a)[:2], out=out),
        lambda a, ndimage: ndimage.zoom(a, np.divide(_smaller(a), a.shape), order=1, mode="nearest", grid_mode=True),
        1,
    ),
    Kind("Rotate", lambda a, out: image.warp(a, TURN, out=out), _rotated, 1),
)


def measure(kind: Kind, layout: Layout) -> Row:
    import cupy
    from cupyx.scipy import ndimage

    frames = [layout.noise() for _ in range(FRAMES)]
    ours, theirs = rotating(*map(graft.asarray, frames)), rotating(*frames)
    expected = kind.theirs(frames[0], ndimage)
    out = graft.empty(expected.shape, expected.dtype)
    check(
        f"{kind.name}, {layout.name}",
        cupy.from_dlpack(kind.ours(graft.asarray(frames[0]), out)),
        expected,
        kind.tolerance,
    )
    peer = device_time(lambda: kind.theirs(theirs(), ndimage), 2)
    return Row(layout.name, device_time(lambda: kind.ours(ours(), out)), {"CuPy": peer})


def table() -> Iterator[str]:
    yield f"| Microseconds (ratio) | {' | '.join(layout.name for layout in LAYOUTS)} |\n{'|---' * (len(LAYOUTS) + 1)}|"
    for kind in KINDS:
        rows = [measure(kind, layout) for layout in LAYOUTS]
        yield f"| {kind.name} | {' | '.join(f'{1000 * row.ours:.0f} ({row.ratio:.1f})' for row in rows)} |"
