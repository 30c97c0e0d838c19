"""Each kind of work on images of other sizes, layouts and types than the listed ones, checked against the CPU."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Optional

import numpy as np

import graft
from graft import image

from .harness import Row, check, device_time, our_noise, rotating

FRAMES = 4
TURN = np.array([[0.9962, -0.0872, 60], [0.0872, 0.9962, -50]])
FORMULA = "rint(max(a - 12, 0) * 0.75)"

Kind = Callable[[graft.Array, Any], graft.Array]  # of the image and `out`


@dataclass(frozen=True)
class Layout:
    name: str
    shape: tuple[int, ...]
    dtype: str = "u1"
    margin: int = 0  # columns of the stored image that lie on each side of the view

    def noise(self) -> graft.Array:
        rows, columns, *channels = self.shape
        return our_noise(self.dtype, rows, columns + 2 * self.margin, *channels)[:, self.margin : self.margin + columns]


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


KINDS: dict[str, Kind] = {
    "Formula": lambda a, out: graft.eval(FORMULA, a=a, out=graft.empty_like(a) if out is None else out),
    "Transpose": lambda a, out: graft.eval("a", a=a.swapaxes(0, 1), out=out),
    "Formula, transposed": lambda a, out: KINDS["Formula"](a.swapaxes(0, 1), out),
    "Mean": lambda a, out: graft.eval("mean(a)", a=a, out=out),
    "Column means": lambda a, out: graft.eval("mean(a, axis=0)", a=a, out=out),
    "Row means": lambda a, out: graft.eval("mean(a, axis=1)", a=a, out=out),
    "Histogram": lambda a, _: graft.histogram(a, 256, (0, 256))[0],
    "Gaussian, sigma 2": lambda a, out: image.gaussian(a, 2, out=out),
    "Box 15": lambda a, out: image.box(a, 15, out=out),
    "Erode 15": lambda a, out: image.erode(a, 15, out=out),
    "Median 5": lambda a, out: image.median(a, 5, out=out),
    "Resize to 0.6": lambda a, out: image.resize(a, (a.shape[0] * 3 // 5, a.shape[1] * 3 // 5), out=out),
    "Rotate": lambda a, out: image.warp(a, TURN, out=out),
}


def _timer(name: str, layout: Layout, cpu: Optional[graft.Context] = None) -> Callable[[], float]:
    kind, frame = KINDS[name], rotating(*(layout.noise() for _ in range(FRAMES)))
    out = kind(frame(), None)
    if cpu:
        expected = kind(graft.asarray(frame(), context=cpu), None)
        rounds = name.startswith(("Gaussian", "Box", "Resize", "Rotate")) and layout.dtype != "f4"
        check(f"{name}, {layout.name}", out.numpy(), expected.numpy(), 1 if rounds else 0.01)
    return lambda: device_time(lambda: kind(frame(), out), 2 * FRAMES)


def table() -> Iterator[str]:
    yield f"| Microseconds | {' | '.join(layout.name for layout in LAYOUTS)} |\n{'|---' * (len(LAYOUTS) + 1)}|"
    with graft.Context("cpu") as cpu:
        for name in KINDS:
            yield f"| {name} | {' | '.join(f'{1000 * _timer(name, layout, cpu)():.0f}' for layout in LAYOUTS)} |"


def cells() -> Iterator[Row]:
    """The table as rows with no peer, for comparing two libraries."""
    return (Row(f"{name}, {layout.name}", _timer(name, layout), dict) for name in KINDS for layout in LAYOUTS)
