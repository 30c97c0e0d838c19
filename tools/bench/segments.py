"""Segmentation and volumes beside CuPy and cuCIM, or on the CPU beside SciPy and scikit-image."""

import importlib
import runpy
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Optional

import numpy as np

import graft
from graft import image, ndimage

from .harness import Row, Times, check, host_noise, wall_time

IMAGE, VOLUME = (3000, 4096), (200, 500, 500)
CPU_IMAGE, CPU_VOLUME = (1000, 1024), (64, 128, 128)
PROPERTIES = [
    "area",
    "centroid",
    "perimeter",
    "orientation",
    "eccentricity",
    "euler_number",
]  # cuCIM's hulls take seconds


def _libraries(on_gpu: bool) -> Any:
    ndi, scikit = ("cupyx.scipy.ndimage", "cucim.skimage") if on_gpu else ("scipy.ndimage", "skimage")
    return SimpleNamespace(
        ndimage=importlib.import_module(ndi), scikit=lambda name: importlib.import_module(f"{scikit}.{name}")
    )


def _row(
    name: str,
    ours: Callable[..., Any],
    theirs: Callable[..., Any],
    inputs: tuple[Any, ...],
    target: Optional[float],
    tolerance: float = 0,
    wrong: float = 0,
    peer_on_gpu: bool = True,
) -> Row:
    """Times are by the clock, since several peers wait. A share `wrong` of the elements may differ."""
    context, arrays = graft.default_context(), [graft.asarray(each) for each in inputs]
    on_gpu = context.is_gpu and peer_on_gpu

    def times() -> Times:
        library, arrays_of = _libraries(on_gpu), importlib.import_module("cupy" if on_gpu else "numpy")
        operands = [arrays_of.asarray(each) for each in inputs]

        def peer() -> Any:
            result = theirs(library, *operands)
            if on_gpu:
                arrays_of.cuda.Device().synchronize()
            return result

        result, expected = ours(*arrays).numpy(), peer().get() if on_gpu else peer()
        if not wrong:
            check(name, result, expected, tolerance)
        elif (result != expected).mean() > wrong:
            raise AssertionError(f"{name}: {(result != expected).mean():.2%} of the elements differ")
        return {"CuPy or cuCIM" if on_gpu else "SciPy or scikit-image": wall_time(peer, 5 if on_gpu else 1)}

    def ours_to_the_end() -> None:
        ours(*arrays)
        context.wait()

    return Row(name, lambda: wall_time(ours_to_the_end), times, target if context.is_gpu else 1)


def _same(name: str, function: str, values: Any, target: float, *arguments: Any, tolerance: float = 0) -> Row:
    def call(module: Any, array: Any) -> Any:
        result = getattr(module, function)(array, *arguments)
        return result[0] if function == "label" else result

    return _row(
        name, lambda a: call(ndimage, a), lambda library, a: call(library.ndimage, a), (values,), target, tolerance
    )


def _landscape(shape: tuple[int, ...], sigma: float) -> Any:
    smooth = ndimage.gaussian_filter(host_noise(shape), sigma, output="f4").numpy()
    return (smooth - smooth.mean()) / smooth.std()


def _maze_row(land: Any) -> Row:
    """One corridor runs to and fro over the whole image. It may cost five times what an ordinary image does."""
    corridor, entrance = np.ones(land.shape, "f4"), np.zeros(land.shape, "f4")
    corridor[1::4, :-1] = corridor[3::4, 1:] = 0
    entrance[0, 0] = 1

    def time_of(seed: Any, mask: Any) -> float:
        pair = graft.asarray(seed), graft.asarray(mask)
        return wall_time(lambda: image.reconstruct(*pair).context.wait())

    def times() -> Times:
        check("The maze", image.reconstruct(entrance, corridor).numpy(), corridor)
        return {"our ordinary image": time_of(land - 1, land)}

    return Row("Reconstruction of a maze", lambda: time_of(entrance, corridor), times, 0.2)


def _measured(library: Any, labels: Any) -> Any:
    return library.scikit("measure").regionprops_table(labels, properties=PROPERTIES)["perimeter"]


def _rows(shape: tuple[int, ...], volume_shape: tuple[int, ...]) -> Iterator[Row]:
    land, volume = _landscape(shape, 8), _landscape(volume_shape, 3)
    mask, sparse = land > 0.3, host_noise(shape) + (land < 3.5).astype("u2") > 0
    yield _same("Distance transform", "distance_transform_edt", mask, 1.5, tolerance=1e-3)
    yield _same("Distance transform, few zeros", "distance_transform_edt", sparse, 1.5, tolerance=1e-3)
    yield _same("Distance transform of a volume", "distance_transform_edt", volume > 0, 1.5, tolerance=1e-3)
    yield _same("Fill holes", "binary_fill_holes", land > -0.3, 3)
    yield _same("Label a volume", "label", volume > 1, 3)
    yield _same("Gaussian of a volume", "gaussian_filter", volume, 2, 2, tolerance=1e-4)
    yield _same("Median of a volume", "median_filter", volume, 2, 3)
    yield _same("Opening of a volume", "binary_opening", volume > 0, 2)
    yield _same("Cubic zoom of a volume", "zoom", volume[::2, ::2, ::2].copy(), 2, 2, None, 3, "mirror", tolerance=1e-3)
    yield _row(
        "Canny",
        lambda a: image.canny(a, 2, 0.3, 0.8),
        lambda library, a: library.scikit("feature").canny(a, 2, 0.3, 0.8, mode="nearest"),
        (land,),
        3,
        wrong=1e-3,
    )
    yield _row(
        "Reconstruction",
        image.reconstruct,
        lambda library, a, b: library.scikit("morphology").reconstruction(a, b),
        (land - 1, land),
        3,
    )
    yield _maze_row(land)
    labels, count = ndimage.label(mask)
    yield _row(
        "Shape measures",
        lambda a: image.measure(a, count=count, properties=PROPERTIES).perimeter,
        _measured,
        (labels.numpy(),),
        3,
        0.1,
    )
    depth = ndimage.distance_transform_edt(mask).astype("f4")
    markers = image.label(image.local_maxima(depth, 5))[0].numpy()
    yield _row(
        "Watershed",
        image.watershed,
        lambda library, a, b, c: library.scikit("segmentation").watershed(a, b, mask=c),
        (-depth.numpy(), markers, mask),
        100,
        wrong=0.01,
        peer_on_gpu=False,
    )


def _nuclei_by_peers(library: Any, stack: Any, example: Any) -> Any:
    """The number of nuclei. cuCIM has no watershed, so that step runs on the CPU."""
    import cupy
    from skimage.segmentation import watershed

    spacing, nd = example["SPACING"], library.ndimage
    smooth = nd.gaussian_filter(stack, [0.5 / step for step in spacing])
    mask = nd.binary_fill_holes(smooth > library.scikit("filters").threshold_otsu(smooth))
    depth = nd.distance_transform_edt(mask, spacing, float64_distances=False)
    peaks = (depth == nd.maximum_filter(depth, [2 * round(3 / step) + 1 for step in spacing])) & (depth > 1.5)
    seeds, _ = nd.label(peaks, cupy.ones((3, 3, 3)))
    labels = cupy.asarray(watershed((-depth).get(), seeds.get(), mask=mask.get()))
    kept = 1 + cupy.flatnonzero(cupy.bincount(labels.ravel())[1:] * np.prod(spacing) >= 27)
    return len(nd.mean(stack, labels, kept).get())


def _job() -> Row:
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "python" / "nuclei.py"))
    stack = example["synthetic_stack"]((96, 985, 985)).numpy()

    def ours() -> int:
        return len(example["nuclei"](stack, example["SPACING"], 0.5, 3))

    def times() -> Times:
        import cupy

        counts: list[int] = []
        time = wall_time(lambda: counts.append(_nuclei_by_peers(_libraries(True), cupy.asarray(stack), example)), 1)
        check("Nuclei", np.array(ours()), np.array(counts[0]), 0.02 * counts[0])
        return {"CuPy, with scikit-image's watershed": time}

    return Row("Nuclei in a stack of 96 x 985 x 985", lambda: wall_time(ours), times, 1.1)


def rows() -> Iterator[Row]:
    yield from _rows(IMAGE, VOLUME)
    yield _job()


def cpu_rows() -> Iterator[Row]:
    return _rows(CPU_IMAGE, CPU_VOLUME)
