"""Prints the manual's table of a shape model's errors: python shape_accuracy.py [POSES]"""

import sys

import numpy as np
import parts

from graft import image

SETTINGS = "plain", "cluttered", "hidden", "cut"


def cell(model: image.ShapeModel, name: str, setting: str, poses: int) -> str:
    random = np.random.default_rng(1)
    trials = (parts.trial(name, setting, random) for _ in range(poses))
    errors = np.array([parts.errors(model.find(frame).numpy()[0], pose) for frame, pose in trials])
    missed, right = np.isnan(errors[:, 0]), (errors < 1).all(axis=1)
    if setting == "absent":
        return str(np.sum(~missed))
    place, angle = np.sqrt(np.mean(errors[right] ** 2, axis=0))
    counts = {"missed": missed.sum(), "wrong": np.sum(~missed & ~right)}
    return f"{place:.3f}, {angle:.3f}°" + "".join(f"; {count} {word}" for word, count in counts.items() if count)


if __name__ == "__main__":
    for part in (*parts.OUTLINES, *parts.PHOTOGRAPHS):
        made, count = image.ShapeModel(parts.template(part)), int(sys.argv[1]) if sys.argv[1:] else 50
        print(
            "|", " | ".join([part, *(cell(made, part, each, count) for each in (*SETTINGS, "absent"))]), "|", flush=True
        )
