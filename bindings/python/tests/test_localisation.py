"""The localisation example, against the planted places and the Cramér-Rao bound."""

import runpy

import numpy as np
from common import ROOT, run_python
from PIL import Image
from scipy import spatial

PATH = ROOT / "examples" / "python" / "localisation.py"
EXAMPLE = runpy.run_path(str(PATH))


def bound_of_row(offsets):
    """The root of the mean variance, over spots at these offsets from their windows' centres."""
    y, x = np.mgrid[-3:4, -3:4].reshape(2, -1, 1)

    def spot(floor, height, row, column, width):
        return floor + height * np.exp(-((y - row) ** 2 + (x - column) ** 2) / (2 * width**2))

    truth = [EXAMPLE["FLOOR"], EXAMPLE["HEIGHT"], *offsets.T, EXAMPLE["WIDTH"]]
    slopes = np.array([spot(*(a + 1e-30j * b for a, b in zip(truth, unit))).imag * 1e30 for unit in np.eye(5)])
    return np.sqrt(np.linalg.inv(np.einsum("isn,jsn->nij", slopes / spot(*truth), slopes))[:, 2, 2].mean())


def test_places_reach_the_bound():
    planted = EXAMPLE["plant"](12)
    places = EXAMPLE["localise"](EXAMPLE["film"](planted))
    good = places.numpy()[np.isfinite(places.numpy()[:, 0])]
    truth = np.column_stack([np.repeat(100 * np.arange(12), planted.shape[1]), planted.reshape(-1, 2)])
    tree = spatial.KDTree(truth)
    is_alone = tree.query(truth, 2)[0][:, 1] > 8
    distances, nearest = tree.query(good[:, :3] * [100, 1, 1])
    chosen = is_alone[nearest]
    assert len(set(nearest[chosen])) == chosen.sum() > 0.99 * is_alone.sum()
    assert np.mean(distances < 0.3) > 0.98
    misses = good[chosen, 1:3] - truth[nearest[chosen], 1:]
    bound = bound_of_row(truth[:200, 1:] - np.rint(truth[:200, 1:]))
    np.testing.assert_allclose(np.sqrt(np.mean(misses**2)), bound, rtol=0.05)
    np.testing.assert_allclose(good[chosen, 3].mean(), bound, rtol=0.02)

    expected = np.zeros((5120, 5120), np.int32)
    np.add.at(expected, tuple(np.floor((good[:, 1:3].T + 0.5) * 10).astype(int)), 1)
    assert np.array_equal(EXAMPLE["draw"](places).numpy(), expected)


def test_the_program_writes_its_picture(tmp_path):
    finished = run_python(PATH, tmp_path / "picture.bmp", 2)
    assert "of 400 molecules to 0.04" in finished.stdout, finished.stderr
    picture = np.asarray(Image.open(tmp_path / "picture.bmp"))
    assert (picture.shape, picture.max()) == ((5120, 5120), 255)
