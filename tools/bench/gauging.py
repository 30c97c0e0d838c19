"""Finding a part, phase correlation and unpacking. Nothing finds a part on a GPU, so that row is beside its goal."""

from collections.abc import Iterator

import numpy as np

import graft
from graft import image

from .harness import Row, Times, check, device_time, host_noise, on_cpu, wall_time

SHAPE = (3000, 4096)
FIND = "Find a 300-pixel part at any angle in 3000 x 4096"
PHASE = "Phase correlation, 2048 x 2048"
POSE = (1234.3, 2345.6, 37.0)
BRACKET = """
let v = cos(angle) * (i - row) + sin(angle) * (j - column); let u = cos(angle) * (j - column) - sin(angle) * (i - row)
let outside = min(max(abs(v - 60) - 50, abs(u) - 150), max(abs(v) - 110, abs(u + 100) - 50))
let ground = 60 + clutter * sign(sin(i / 31 + 3 * sin(j / 97)) * sin(j / 43 + 2 * sin(i / 71)))
out[i, j] = ground + (200 - ground) * clamp(0.5 - outside, 0, 1) + 2 * normal(1, i, j)"""


def bracket(shape: tuple[int, int], pose: tuple[float, float, float], clutter: float) -> graft.Array:
    out = graft.empty(shape, np.uint8)
    graft.eval(BRACKET, row=pose[0], column=pose[1], angle=np.radians(pose[2]), clutter=clutter, out=out)
    return out


def find_row(goal: float) -> Row:
    model, frame = image.ShapeModel(bracket((241, 321), (120, 160, 0), 0)), bracket(SHAPE, POSE, 30)

    def times() -> Times:
        check(FIND, model.find(frame).numpy()[0, :3] - POSE + 1, np.ones(3), tolerance=0.03)
        return {"the goal": goal}

    return Row(FIND, lambda: wall_time(lambda: model.find(frame).numpy()), times, 1)


def shifted_pair() -> tuple[graft.Array, graft.Array]:
    first = host_noise((2048, 2048)).astype(np.float32)
    return graft.asarray(first), graft.asarray(np.roll(first, (31, -7), (0, 1)))


def rows() -> Iterator[Row]:
    yield find_row(2)
    pair = shifted_pair()

    def by_cucim() -> Times:
        import cupy
        from cucim.skimage.registration import phase_cross_correlation  # type: ignore[import-not-found]

        theirs = [cupy.asarray(each.numpy()) for each in pair]
        shift = [float(value) for value in phase_cross_correlation(*theirs, upsample_factor=100)[0]]
        check(PHASE, image.phase_correlate(*pair).numpy(), np.array(shift), tolerance=1e-3)
        return {"cuCIM": wall_time(lambda: float(phase_cross_correlation(*theirs, upsample_factor=100)[0][0]))}

    yield Row(PHASE, lambda: wall_time(lambda: image.phase_correlate(*pair).numpy()), by_cucim, 3)

    raw, frame = graft.asarray(host_noise((SHAPE[0], SHAPE[1] * 3 // 2))), graft.empty(SHAPE, np.uint16)

    def by_copy() -> Times:
        import cupy

        source, target = cupy.empty((2, (raw.size + 2 * frame.size) // 2), np.uint8)
        return {"a copy of as many bytes": device_time(lambda: cupy.copyto(target, source))}

    name = "Unpack Mono12p, 3000 x 4096"
    yield Row(name, lambda: device_time(lambda: image.unpack(raw, "Mono12p", SHAPE, out=frame)), by_copy, 0.8)


def cpu_rows() -> Iterator[Row]:
    from skimage.registration import phase_cross_correlation

    yield find_row(100)
    pair = shifted_pair()
    hosts = [each.numpy() for each in pair]
    peers = {"scikit-image": lambda: phase_cross_correlation(*hosts, upsample_factor=100)[0]}
    yield on_cpu(PHASE, lambda: image.phase_correlate(*pair), peers, 1e-3)
