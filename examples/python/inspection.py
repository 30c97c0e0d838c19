"""Inspects a part for defects: a camera's frame goes up, and only the table of defects comes back.

Usage: python inspection.py. It needs scikit-image for the picture that serves as the part.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import graft
from graft import image

SHAPE = (2048, 2448)
PATTERN_SIDE = 128
MOST_DEFECTS = 256

PLACE = """
let down = peak[0, 0] - row; let across = peak[0, 1] - column
shift[:] = [down, across]
matrix[:, :] = [[1, 0, down], [0, 1, across]]
"""

# Ellipses: row, column, half the height, half the width, change of grey.
PLANTED = np.array(
    [
        [330, 1010, 14, 14, -55],
        [560, 1850, 3, 90, 55],
        [850, 310, 6, 6, -55],
        [1330, 1370, 70, 3, -55],
        [1560, 690, 12, 24, 55],
        [1790, 2240, 9, 5, -55],
    ]
)


@dataclass(frozen=True)
class Recipe:
    """What a line is taught before it runs."""

    golden: NDArray[np.uint8]  # a good part, evenly lit
    care: NDArray[np.bool_]  # where a difference from it counts
    gain: NDArray[np.float32]  # undoes the uneven lighting
    dark: int = 12
    least_contrast: int = 25  # Otsu's method splits even a good part's noise in two, so the threshold has a floor
    pattern_at: tuple[int, int] = (760, 1230)

    @property
    def pattern(self) -> NDArray[np.uint8]:
        row, column = self.pattern_at
        return self.golden[row : row + PATTERN_SIDE, column : column + PATTERN_SIDE]


class Inspector:
    """A frame is one upload, one run and one download. The steps' results stay at hand as attributes."""

    def __init__(self, recipe: Recipe) -> None:
        golden, care, gain, pattern = map(graft.asarray, (recipe.golden, recipe.care, recipe.gain, recipe.pattern))
        self.raw = golden.copy()
        self.results = graft.zeros((1 + MOST_DEFECTS, 11))  # the shift and the count, and then the table
        with graft.record() as self.pipeline:
            self.flat = graft.eval("u8((raw - dark) * gain)", raw=self.raw, dark=recipe.dark, gain=gain)
            self.scores = image.match_template(self.flat, pattern)
            row, column = recipe.pattern_at
            matrix = graft.empty((2, 3))
            peak = image.find_peaks(self.scores)
            graft.eval(PLACE, peak=peak, row=row, column=column, shift=self.results[0, :2], matrix=matrix)
            self.aligned = image.warp(self.flat, matrix, border="nearest")
            self.smooth = image.median(self.aligned, 3)
            self.difference = graft.eval("u8(abs(a - b) * care)", a=self.smooth, b=golden, care=care)
            self.level = image.otsu(self.difference)
            self.mask = graft.eval(
                "d > max(i32(t), least)", d=self.difference, t=self.level, least=recipe.least_contrast
            )
            self.cleaned = image.open(image.close(self.mask, 5), 3)
            self.labels, self.results[0, 2] = image.label(self.cleaned, capacity=MOST_DEFECTS)
            image.blobs(self.labels, self.smooth, count=MOST_DEFECTS, out=self.results[1:])

    def run(self, frame: NDArray[np.uint8]) -> Any:
        """Gives the table of the first defects, in the golden image's coordinates."""
        self.raw[...] = frame
        self.pipeline.run()
        results = self.results.numpy()
        self.shift, self.count = results[0, :2], int(results[0, 2])
        return results[1:][: self.count]


def teach(picture: NDArray[np.uint8]) -> Recipe:
    down, across = (np.linspace(-0.5, 0.5, size, dtype=np.float32) for size in SHAPE)
    golden = 60 + image.resize(picture, SHAPE, "cubic").numpy() // 2
    return Recipe(golden, (abs(down[:, None]) < 0.48) & (abs(across) < 0.48), 1.1 + down[:, None] ** 2 + across**2)


def photograph(recipe: Recipe, shift: tuple[float, float], defects: NDArray[Any] = PLANTED) -> NDArray[np.uint8]:
    """Stands in for the camera: a flawed part, displaced, unevenly lit and noisy, in a padded bottom-up bitmap."""
    part = recipe.golden.astype(np.float32)
    for row, column, half_height, half_width, change in defects:
        down, across = np.ogrid[-half_height:half_height, -half_width:half_width]
        inside = (down / half_height) ** 2 + (across / half_width) ** 2 < 1
        part[row + down, column + across] += change * inside
    moved = image.warp(part, [[1, 0, -shift[0]], [0, 1, -shift[1]]], border="mirror").numpy()
    frame = np.zeros((SHAPE[0], SHAPE[1] + 4), np.uint8)[::-1, :-4]
    noise = np.random.default_rng(1).standard_normal(SHAPE, np.float32)
    frame[...] = np.rint(recipe.dark + moved / recipe.gain + 2 * noise)
    return frame


def main() -> None:
    from skimage import data

    recipe = teach(data.coins())
    inspector = Inspector(recipe)
    table = inspector.run(photograph(recipe, (7.3, -11.6)))
    print(f"The part lies at {inspector.shift[0]:+.2f} rows, {inspector.shift[1]:+.2f} columns.")
    for area, _, _, height, width, row, column, _, _, mean, _ in table:
        print(f"({row:6.1f}, {column:6.1f}): {area:3.0f} pixels in {height:.0f} x {width:.0f}, mean grey {mean:.1f}")


if __name__ == "__main__":
    main()
