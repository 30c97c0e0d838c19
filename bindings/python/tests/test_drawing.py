"""Drawing, against each pixel's distance from the shape; and rendering."""

import numpy as np
import parts
import pytest
from common import Values, assert_same
from skimage import measure

import graft
from graft import image

SHAPE = (40, 50)
PIXELS = np.moveaxis(np.indices(SHAPE), 0, -1)


def drawn(shapes: object, kind: str | None = None, **arguments: object) -> Values:
    return image.draw(np.zeros(SHAPE, bool), shapes, 1, kind, **arguments).numpy()


def distance(a: Values, b: Values) -> Values:
    along = np.clip((PIXELS - a) @ (b - a) / ((b - a) @ (b - a)), 0, 1)
    return np.asarray(np.linalg.norm(PIXELS - a - along[..., None] * (b - a), axis=-1))


@pytest.mark.parametrize("thickness", [1, 4.5])
def test_outlines_cover_the_pixels_within_half_the_thickness(thickness: float) -> None:
    random = np.random.default_rng(0)
    lines, circles = random.uniform(-10, 60, (6, 4)), random.uniform(0, 40, (4, 3))
    near = np.min([distance(line[:2], line[2:]) for line in lines], axis=0)
    np.testing.assert_array_equal(drawn(lines, thickness=thickness), near < thickness / 2)
    corners = lines[:, :2]
    near = np.min([distance(a, b) for a, b in zip(corners, np.roll(corners, 1, axis=0))], axis=0)
    np.testing.assert_array_equal(drawn(corners, thickness=thickness), near < thickness / 2)
    outside = np.linalg.norm(PIXELS[..., None, :] - circles[:, :2], axis=-1) - circles[:, 2]
    np.testing.assert_array_equal(drawn(circles, thickness=thickness), (abs(outside) < thickness / 2).any(axis=-1))
    np.testing.assert_array_equal(drawn(circles[0], thickness=0), outside[..., 0] < 0)


def test_polygons_fill_by_the_even_odd_rule() -> None:
    for corners in np.random.default_rng(1).uniform(-10, 60, (4, 9, 2)):
        np.testing.assert_array_equal(drawn(corners), measure.grid_points_in_poly(SHAPE, corners))
    bow = drawn([[0, 0], [20, 20], [20, 0], [0, 20]])
    assert bow.sum(axis=1)[:21].tolist() == [*range(20, 0, -2), *range(0, 20, 2), 0]


def test_boxes_are_those_of_a_table_of_blobs() -> None:
    expected = np.zeros(SHAPE, bool)
    expected[3:13, 5:25] = True
    boxes = [[3, 5, 10, 20], [np.nan, 1, 5, 5], [20, 20, 0, 5]]
    np.testing.assert_array_equal(drawn(boxes, "box", thickness=0), expected)
    expected[4:12, 6:24] = False
    np.testing.assert_array_equal(drawn(boxes, "Box"), expected)


def test_a_region_follows_a_pose() -> None:
    pose = (20.3, 24.1, 31, 1.2)
    inside = parts.box(*parts.in_part(*np.indices(SHAPE), pose), 10, 30) < 0
    np.testing.assert_array_equal(drawn([-4.5, -14.5, 10, 30], "box", thickness=0, pose=[*pose, 1]), inside)
    assert not drawn([0, 0, 9], pose=np.full(5, np.nan)).any()


@pytest.mark.parametrize("dtype", ["u1", "i2", "f2", "f8"])
def test_only_the_drawn_pixels_of_a_view_change(dtype: str) -> None:
    canvas, expected = graft.ones((6, 9, 3), dtype), np.ones((6, 9, 3), dtype)
    image.draw(canvas[::-1, ::2], [[1, -1e9, 1, 1e9]], (7, 0, 200))
    expected[4, ::2] = 7, 0, 200
    assert_same(canvas, expected)
    with pytest.raises(graft.ArgumentError, match="colour holds 2"):
        image.draw(canvas, [[1, 1, 3]], (1, 2))


def test_rendering_scales_windows_and_colours() -> None:
    frame = np.random.default_rng(0).uniform(0, 4000, (12, 20)).astype(np.float32)
    means = frame.reshape(3, 4, 5, 4).mean(axis=(1, 3))
    levels = np.clip((means - 1800) / 400, 0, 1)[..., None].repeat(3, axis=2)
    np.testing.assert_allclose(image.render(frame, (3, 5), (1800, 2200)).numpy(), 255 * levels, atol=0.51)
    palette = np.arange(20, dtype=np.uint8).reshape(5, 4)
    frame = np.array([[10, np.nan], [50, 29]])
    assert_same(image.render(frame, (4, 2), palette=palette), palette[[[0, 0], [0, 0], [4, 2], [4, 2]]])
    colours = np.arange(24, dtype=np.uint8).reshape(1, 2, 4, 3)
    assert_same(image.render(colours, (2, 4), (0, 255)), colours)
    with pytest.raises(graft.ArgumentError, match="window"):
        image.render(frame, (2, 2), (3, 3))
