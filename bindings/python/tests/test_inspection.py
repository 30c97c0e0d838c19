"""The inspection example: each step against OpenCV or SciPy, fed our previous result, and the planted defects."""

import runpy
from pathlib import Path

import cv2
import numpy as np
from pictures import assert_within_one_level
from scipy import ndimage
from skimage import data

import graft

EXAMPLE = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "python" / "inspection.py"))
PLANTED, Inspector, photograph, teach = (EXAMPLE[name] for name in ("PLANTED", "Inspector", "photograph", "teach"))


def test_each_step_matches_its_oracle() -> None:
    recipe = teach(data.coins())
    frame, ours = photograph(recipe, (7.3, -11.6)), Inspector(recipe)
    table = ours.run(frame)
    flat, aligned, smooth, difference = (
        step.numpy() for step in (ours.flat, ours.aligned, ours.smooth, ours.difference)
    )

    assert_within_one_level(flat, (frame.astype(np.float32) - recipe.dark) * recipe.gain, np.uint8)
    # OpenCV's own error reaches 3e-4 in the smooth background.
    np.testing.assert_allclose(
        ours.scores.numpy(), cv2.matchTemplate(flat, recipe.pattern, cv2.TM_CCOEFF_NORMED), atol=1e-3
    )
    np.testing.assert_allclose(ours.shift, (7.3, -11.6), atol=0.1)
    assert_within_one_level(aligned, ndimage.shift(flat, -ours.shift, np.float32, order=1, mode="nearest"), np.uint8)
    np.testing.assert_array_equal(smooth[1:-1, 1:-1], cv2.medianBlur(aligned, 3)[1:-1, 1:-1])
    np.testing.assert_array_equal(difference, cv2.absdiff(smooth, recipe.golden) * recipe.care)
    level = cv2.threshold(difference, 0, 1, cv2.THRESH_OTSU)[0]
    assert ours.level.item() == level
    mask = (difference > max(level, recipe.least_contrast)).view(np.uint8)
    np.testing.assert_array_equal(ours.mask.numpy(), mask)
    cleaned = cv2.morphologyEx(
        cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((5, 5))), cv2.MORPH_OPEN, np.ones((3, 3))
    )
    np.testing.assert_array_equal(ours.cleaned.numpy(), cleaned)
    labels, count = ndimage.label(cleaned, np.ones((3, 3)))
    np.testing.assert_array_equal(ours.labels.numpy(), labels)

    assert len(table) == count == len(PLANTED)
    for row, (number, box) in zip(table, enumerate(ndimage.find_objects(labels), 1)):
        inside, corner = labels[box] == number, np.array([box[0].start, box[1].start])
        greys, centre = smooth[box][inside], corner + ndimage.center_of_mass(inside)
        np.testing.assert_allclose(
            row, [inside.sum(), *corner, *inside.shape, *centre, min(greys), max(greys), greys.mean(), 0]
        )
    np.testing.assert_allclose(table[:, 5:7], PLANTED[:, :2], atol=1)


def test_brick_and_a_good_part() -> None:
    recipe = teach(data.brick())
    inspector = Inspector(recipe)
    np.testing.assert_allclose(inspector.run(photograph(recipe, (-20.5, 3.2)))[:, 5:7], PLANTED[:, :2], atol=1)
    assert len(inspector.run(photograph(recipe, (0.4, 30), defects=PLANTED[:0]))) == 0


def test_a_frame_is_one_upload_one_run_and_one_download_and_allocates_nothing() -> None:
    recipe = teach(data.coins())
    inspector, frame = Inspector(recipe), photograph(recipe, (1, 2))
    inspector.run(frame)
    before = graft.default_context().usage()
    with graft.profile() as profile:
        assert len(inspector.run(frame)) == len(PLANTED)
    after = graft.default_context().usage()
    assert (after.allocations, after.compilations) == (before.allocations, before.compilations)
    rows = [line.split()[:2] for line in profile.table().splitlines() if line.startswith("graft_")]
    calls = [(name, count) for name, count in rows if not name.startswith("graft_fence")]
    assert calls == [("graft_array_upload", "1"), ("graft_pipeline_run", "1"), ("graft_array_download", "1")]
