"""Windows around points, against slices of a padded image."""

import numpy as np
import pytest
from common import PADDING, assert_same, sample

import graft
from graft import image


def by_numpy(picture, centres, rows, columns, border="constant", fill=0):
    margin = 20
    options = {"constant_values": fill} if border == "constant" else {}
    padded = np.pad(picture, [(margin, margin)] * 2 + [(0, 0)] * (picture.ndim - 2), PADDING[border], **options)
    corners = np.rint(centres).astype(int) + margin - [rows // 2, columns // 2]
    return np.stack([padded[top : top + rows, left : left + columns] for top, left in corners])


CENTRES = np.array([[0, 0], [5, 7], [10, 12], [-3, 14], [4, 2]])


@pytest.mark.parametrize("border", PADDING)
@pytest.mark.parametrize(("shape", "dtype"), [((11, 13), "u2"), ((11, 13, 3), "f4"), ((11, 13), "i8")])
def test_one_image(border, shape, dtype):
    picture = sample(shape, dtype)
    result = image.patches(picture, CENTRES, (4, 7), border=border, fill=9)
    assert_same(result, by_numpy(picture, CENTRES, 4, 7, border, 9))


def test_batches():
    pictures = sample((3, 11, 13, 2), "u1")
    expected = np.stack([by_numpy(picture, CENTRES + n, 5, 5) for n, picture in enumerate(pictures)])
    centres = np.stack([CENTRES + n for n in range(3)])
    assert_same(image.patches(pictures, centres, 5), expected)
    numbered = np.dstack([np.repeat(np.arange(3)[:, None], 5, 1), centres])
    assert_same(image.patches(pictures, numbered, 5), expected)
    assert_same(image.patches(graft.asarray(pictures)[..., 1], numbered[::-1, 0], 5), expected[::-1, 0, ..., 1])


def test_centres_that_are_real_or_missing():
    picture = sample((11, 13), "f8")
    centres = np.array([[2.4, 6.7], [np.nan, 3], [1e30, 2]])
    result = image.patches(picture, centres, 3, fill=np.nan).numpy()
    np.testing.assert_array_equal(result[0], picture[1:4, 6:9])
    assert np.isnan(result[1:]).all()
    assert not image.patches(picture[None], [[-1, 4, 4], [1, 4, 4]], 3, border="wrap").numpy().any()
    assert image.patches(picture, np.empty((0, 2)), 3).shape == (0, 3, 3)


@pytest.mark.parametrize(
    ("shape", "centres", "size", "words"),
    [
        ((5, 5), (3, 4), 3, "centres has shape"),
        ((5, 5), (3, 3), 3, "image has shape"),
        ((2, 5, 5, 1), (3, 2), 3, "for 2 images"),
        ((5, 5), (3, 2), 0, "the size is 0 by 0"),
    ],
)
def test_errors(shape, centres, size, words):
    with pytest.raises(graft.Error, match=words):
        image.patches(np.ones(shape), np.ones(centres), size)
