"""Formulas that scatter, branch, step over a stencil and reduce whole lines."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import graft

from .harness import FRAME, Row, Times, Work, check, device_time, on_gpu
from .peers import cuda_c, pytorch

STENCIL = """
let s = 0
for i in 0..size(w, 0) { for j in 0..size(w, 1) {
  s += w[i, j] * a[y + i - size(w, 0) // 2, x + j - size(w, 1) // 2]
} }
out[y, x] = s
"""
ESCAPE_TIMES = """
precision f32
let c = complex(left + x * step, top + y * step)
let z = 0 * c; let n = 0
for k in 0..limit { if real(z)**2 + imag(z)**2 > 4 { break }; z = z * z + c; n += 1 }
out[y, x] = n
"""
RAYS = """
precision f32
fn scene(p) { return min(norm([p[0] - rint(p[0]), p[1] + 0.7, p[2] - rint(p[2])]) - 0.3, p[1] + 1) }
let ray = [(x - columns * 0.5) / rows, (rows * 0.25 - y) / rows, 1]
ray /= norm(ray)
let t = 0
for k in 0..200 { let gap = scene(t * ray); if gap < 0.001 or t > 20 { break }; t += gap }
out[y, x] = t
"""
SPARSE_PRODUCT = """
let s = 0
for k in starts[i]..starts[i + 1] max 4096 { s += values[k] * x[columns[k]] }
out[i] = s
"""
PICTURE = (2160, 3840)


def scatter_add(count: int, length: int, by_hand: bool = False) -> Row:
    import cupy

    generator = cupy.random.default_rng(0)
    bins, values = generator.integers(0, length, count, cupy.int32), generator.random(count, cupy.float32)
    total, our_total = cupy.empty(length, "f4"), cupy.empty(length, "f4")
    formula = graft.Formula("over i in 0..size(a, 0); total[bins[i]] += a[i]")
    formula.bind(a=values, bins=bins, total=graft.from_dlpack(our_total))

    def ours() -> Any:
        our_total.fill(0)
        return formula()

    def by_cupy() -> Any:
        total.fill(0)
        cupy.add.at(total, bins, values)
        return total

    def in_shared_memory() -> Any:
        total.fill(0)
        cuda_c.launch(
            "algorithms", "scatter_add", (264,), (1024,), bins, values, total, count, length, shared=4 * length
        )
        return total

    peers: dict[str, Work] = {"CUDA C": in_shared_memory} if by_hand else {"CuPy": by_cupy}
    if not by_hand:
        peers |= pytorch.work(
            lambda total, bins, values: total.zero_().index_add_(0, bins, values), total, bins, values
        )
    name = f"Scatter-add of {count / 1e6:g} million f32 into {length:,} bins"
    name += ", beside a kernel that is not repeatable" if by_hand else ""
    expected, tolerance = cupy.bincount(bins, values.astype("f8")), 1e-4 * count / length
    return on_gpu(name, ours, peers, lambda: expected, tolerance, None if by_hand else 1)


def stencil(side: int, dtype: str) -> Row:
    import cupy

    image = graft.from_dlpack((cupy.random.default_rng(0).random(FRAME, cupy.float32) * 255).astype(dtype))
    weights, out = np.random.default_rng(0).random((side, side), "f4") / side**2, graft.empty(FRAME, dtype)
    ours = graft.Formula(STENCIL).bind(a=image, w=weights, out=graft.empty(FRAME, dtype))

    def built_in() -> Any:
        return graft.image.correlate(image, weights, border="constant", out=out)

    name = f"{side} x {side} stencil, 4096 x 5120 {dtype[0]}{8 * int(dtype[1])}"
    tolerance = 1 if dtype[0] == "u" else 1e-3
    return on_gpu(name, ours, {"our correlate": built_in}, lambda: cupy.from_dlpack(built_in()).copy(), tolerance, 0.8)


def picture(name: str, formula: graft.Formula, kernel: str, dtype: str, *numbers: Any) -> Row:
    """Near an edge a last bit changes a pixel's path, so the sides need agree only on nearly all pixels."""
    import cupy

    out = cupy.empty(PICTURE, dtype)
    formula.bind(out=graft.empty(PICTURE, dtype))

    def theirs() -> Any:
        cuda_c.launch("algorithms", kernel, (PICTURE[1] // 32, PICTURE[0] // 4), (32, 4), out, *PICTURE, *numbers)
        return out

    def times() -> Times:
        differing = (abs(cupy.from_dlpack(formula()) - theirs()) > 0.01).mean()
        check(name, differing, cupy.zeros(()), 0.01)
        return {"CUDA C": device_time(theirs)}

    return Row(name, lambda: device_time(formula), times, cuda_c.TARGET)


def sparse_product() -> Row:
    import cupy
    from cupyx.scipy import sparse

    rows, generator = 2_000_000, cupy.random.default_rng(0)
    lengths = generator.integers(1, 16, rows)
    starts = cupy.hstack([cupy.zeros(1, "i4"), lengths.cumsum(dtype="i4")])
    near = cupy.searchsorted(starts, cupy.arange(int(starts[-1])), "right")
    columns = ((near + generator.integers(-2000, 2000, near.size)) % rows).astype("i4")
    values, x, y = (
        generator.random(near.size, cupy.float32),
        generator.random(rows, cupy.float32),
        cupy.empty(rows, "f4"),
    )
    matrix = sparse.csr_matrix((values, columns, starts), (rows, rows))
    ours = graft.Formula(SPARSE_PRODUCT).bind(starts=starts, columns=columns, values=values, x=x)
    ours.bind(out=graft.empty(rows, "f4"))

    def theirs() -> Any:
        cuda_c.launch("algorithms", "sparse_product", (-(-rows // 128),), (128,), starts, columns, values, x, y, rows)
        return y

    name = "Sparse product, 2 million rows of 1 to 15 f32"
    return on_gpu(name, ours, {"CUDA C": theirs}, lambda: matrix.copy() @ x, 1e-5, cuda_c.TARGET)


def softmax(rows: int, columns: int) -> Row:
    import cupy

    a = cupy.random.default_rng(0).standard_normal((rows, columns), cupy.float32)
    ours = graft.Formula("let e = exp(a - amax(a, axis=1)); out = e / sum(e, axis=1)").bind(a=a)

    def by_cupy() -> Any:
        powers = cupy.exp(a - a.max(1, keepdims=True))
        return powers / powers.sum(1, keepdims=True)

    peers = pytorch.work(lambda a: a.softmax(1), a) or {"CuPy": by_cupy}
    return on_gpu(f"Softmax, {rows} rows of {columns} f32", ours, peers, by_cupy, 1e-6, 0.9)


def rows() -> Iterator[Row]:
    yield from (scatter_add(4_500_000, length) for length in (3000, 16, 100_000))
    yield scatter_add(4_500_000, 3000, by_hand=True)
    yield from (stencil(*case) for case in ((9, "f4"), (9, "u1"), (5, "f4"), (15, "f4")))
    view = {"left": -2.2, "top": -1.08, "step": 0.001}
    escape = graft.Formula(ESCAPE_TIMES).bind(limit=500, **view)
    yield picture("Escape times, 2160 x 3840", escape, "escape_times", "i4", *map(np.float32, view.values()), 500)
    rays = graft.Formula(RAYS).bind(rows=PICTURE[0], columns=PICTURE[1])
    yield picture("Ray marching, 2160 x 3840", rays, "march_rays", "f4")
    yield sparse_product()
    yield from (softmax(*shape) for shape in ((32768, 1000), (8192, 4096), (1_000_000, 30), (1000, 30_000)))
