"""An image array shows as a picture in Jupyter."""

import io

import numpy as np
import pytest
from common import Values, sample
from PIL import Image

import graft


def shown(host: Values) -> Values:
    return np.asarray(Image.open(io.BytesIO(graft.asarray(host)._repr_png_())))


@pytest.mark.parametrize("shape", [(17, 23), (17, 23, 3), (16, 16, 4)])
def test_bytes_show_as_they_are(shape: tuple[int, ...]) -> None:
    host = sample(shape, "u1")
    np.testing.assert_array_equal(shown(host), host)


def test_other_types_span_their_finite_values() -> None:
    ramp = np.arange(256).reshape(16, 16)
    host = (ramp * 0.5 - 7).astype("f4")
    host[3, :3] = np.nan, np.inf, -np.inf
    ramp[3, :3] = 0, 255, 0
    np.testing.assert_array_equal(shown(host), ramp)
    np.testing.assert_array_equal(shown(ramp > 99), 255 * (ramp > 99))
    assert not shown(np.full((16, 16), np.nan)).any() and not shown(np.full((16, 16), 7)).any()


def test_a_large_image_is_shrunk_and_keeps_its_thin_lines() -> None:
    host = np.zeros((16, 4096), "u1")
    host[:, 101] = 200
    picture = shown(host)
    assert picture.shape == (4, 1024) and (picture[:, 25] == 50).all()


def test_other_arrays_have_no_picture() -> None:
    for shape, dtype in ((), "u1"), (99, "u1"), ((3, 99), "f4"), ((20, 20, 5), "u1"), ((20, 20), "c8"), ((0, 20), "u1"):
        assert graft.zeros(shape, dtype)._repr_png_() is None
