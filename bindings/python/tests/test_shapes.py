"""Shape models, against the poses at which parts were rendered."""

from typing import Any

import numpy as np
import parts
import pytest

import graft
from graft import image


@pytest.mark.parametrize("name", ["bracket", "wire", "plate", "gear", "camera"])
def test_a_part_is_found_at_any_angle(name: str) -> None:
    model, random = image.ShapeModel(parts.template(name)), np.random.default_rng(3)
    for setting, limit, score in ("plain", 0.02, 0.95), ("cluttered", 0.08, 0.8):
        frame, pose = parts.trial(name, setting, random, (320, 350))
        found = model.find(frame).numpy()
        assert found.shape == (1, 5)
        assert max(parts.errors(found[0], pose)) < limit
        assert found[0, 3] == 1
        assert score < found[0, 4] <= 1
    assert np.isnan(model.find(parts.trial(name, "absent", random, (320, 350))[0]).numpy()).all()


@pytest.mark.parametrize("setting", ["hidden", "cut"])
def test_the_score_is_the_visible_share(setting: str) -> None:
    frame, pose = parts.trial("bracket", setting, np.random.default_rng(4), (320, 350))
    found = image.ShapeModel(parts.template("bracket")).find(frame).numpy()[0]
    assert max(parts.errors(found, pose)) < 0.06
    assert found[4] == pytest.approx(0.7, abs=0.05)


def test_a_slender_part_is_found_with_an_end_outside_the_frame() -> None:
    model, random = image.ShapeModel(parts.template("wire")), np.random.default_rng(1)
    for _ in range(11):
        frame, pose = parts.trial("wire", "cut", random)
        assert max(parts.errors(model.find(frame).numpy()[0], pose)) < 0.15


def test_a_keyway_decides_a_round_parts_angle() -> None:
    model, random = image.ShapeModel(parts.template("washer")), np.random.default_rng(5)
    for _ in range(3):
        frame, pose = parts.trial("washer", "plain", random, (320, 320))
        assert max(parts.errors(model.find(frame).numpy()[0], pose)) < 0.06


def small_scene(poses: list[parts.Pose], shape: tuple[int, int]) -> parts.Values:
    scene = np.full(shape, 50.0)
    for pose in poses:
        scene = parts.with_part("bracket", scene, pose)
    return parts.exposed(scene, np.random.default_rng(6))


SMALL = small_scene([(29.5, 35, 0, 0.3)], (60, 71))


def test_several_parts_at_several_scales() -> None:
    poses = [(45.3, 50.1, 170, 0.27), (60.7, 150.2, -61, 0.36), (130.5, 80.8, 12, 0.31)]
    found = image.ShapeModel(SMALL, scales=(0.8, 1.3)).find(small_scene(poses, (180, 210)), 5).numpy()
    assert np.isnan(found[3:]).all()
    assert (np.diff(found[:3, 4]) <= 0).all()
    for row, pose in zip(sorted(found[:3].tolist()), poses):
        assert max(parts.errors(np.array(row), pose)) < 0.1
        assert row[3] == pytest.approx(pose[3] / 0.3, abs=0.003)


def test_overlaps_are_dropped_on_request() -> None:
    model, frame = image.ShapeModel(SMALL), small_scene([(50, 50, 0, 0.3), (36, 76, 180, 0.3)], (100, 130))
    assert np.isfinite(model.find(frame, 3, 0.7, max_overlap=0.6).numpy()[:, 0]).sum() == 2
    assert np.isfinite(model.find(frame, 3, 0.7, max_overlap=0.2).numpy()[:, 0]).sum() == 1


def test_polarity_angles_types_and_batches() -> None:
    pose = (44.2, 47.6, 200, 0.3)
    frame = small_scene([pose], (90, 96))
    batch = np.stack([frame, 255 - frame])[..., None]
    strict = image.ShapeModel(SMALL, angles=(190, 210)).find(batch / 255).numpy()
    assert strict[0, 0, 2] == pytest.approx(200, abs=0.1)
    assert np.isnan(strict[1]).all()
    either = image.ShapeModel(SMALL, polarity=False).find(batch.astype(np.uint16) * 200).numpy()
    assert max(*parts.errors(either[0, 0], pose), *parts.errors(either[1, 0], pose)) < 0.1
    assert np.isnan(image.ShapeModel(SMALL, angles=(-20, 20)).find(frame, min_score=0.7).numpy()).all()


def test_a_mask_leaves_edges_out() -> None:
    marked, mask = SMALL.copy(), np.ones(SMALL.shape, bool)
    marked[5:25:4, 40:68], mask[:28, 36:] = 255, False
    frame = small_scene([(44, 47, 30, 0.3)], (90, 96))
    assert image.ShapeModel(marked, mask).find(frame).numpy()[0, 4] > 0.95
    assert not image.ShapeModel(marked).find(frame).numpy()[0, 4] > 0.7


@pytest.mark.parametrize("frame", [np.zeros((0, 9)), np.zeros((1, 1)), np.ones((70, 70)), np.full((70, 70), np.nan)])
def test_nothing_is_found_in_nothing(frame: parts.Values) -> None:
    assert np.isnan(image.ShapeModel(SMALL).find(frame, 2, min_score=0).numpy()).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"template": np.full((40, 40), 7)}, "0 edge points"),
        ({"mask": np.zeros(SMALL.shape)}, "0 edge points"),
        ({"mask": np.ones((3, 3))}, "mask has shape"),
        ({"template": np.zeros((9, 9, 3))}, "3 channels"),
        ({"angles": (10, -10)}, "angles"),
        ({"scales": (0, 1)}, "scales"),
    ],
)
def test_refusals(arguments: dict[str, Any], message: str) -> None:
    with pytest.raises(graft.Error, match=message):
        image.ShapeModel(**{"template": SMALL, **arguments})


def test_a_recorded_station_follows_each_frame() -> None:
    model, turns = image.ShapeModel(SMALL), np.arange(16) * np.pi / 8
    rays = np.column_stack([np.sin(turns), np.cos(turns)])
    starts, ends = graft.asarray((12, 15) + 3 * rays), graft.asarray((12, 15) + 9 * rays)

    def station(frame: graft.Array) -> list[graft.Array]:
        pose = model.find(frame)
        bore = image.fit_circle(image.calipers(frame, starts, ends, 1, pose=pose))
        overlay = image.draw(image.render(frame, frame.shape), bore, (0, 255, 0), "circle")
        return [pose, bore, overlay, image.find_peaks(frame, 3), image.phase_correlate(frame, frame[::-1])]

    recorded = graft.compile(station)
    for pose in (44.2, 47.6, 200, 0.3), (40.5, 50.1, 15, 0.3), (47, 45, -80, 0.3):
        frame = graft.asarray(small_scene([pose], (90, 96)))
        results = [result.numpy() for result in recorded(frame)]
        for result, plain in zip(results, station(frame)):
            np.testing.assert_array_equal(result, plain.numpy())
        np.testing.assert_allclose(parts.in_part(*results[1][:2], pose), (40, 50), atol=0.3)
