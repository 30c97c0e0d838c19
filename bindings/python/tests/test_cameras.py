"""Packed formats, against NumPy's bits and OpenCV's colours; and lens maps, against OpenCV's."""

import cv2
import numpy as np
import pytest
from common import Values, assert_same

import graft
from graft import image


def packed(pixels: Values, bits: int, in_pairs: bool) -> Values:
    flat = pixels.ravel()
    if not in_pairs:
        return np.packbits((flat[:, None] >> np.arange(bits) & 1).astype(bool), bitorder="little")
    first, second = np.append(flat, [0] * (flat.size % 2)).astype(int).reshape(-1, 2).T
    low = bits - 8
    triples = np.column_stack([first >> low, first % 2**low | second % 2**low << 4, second >> low])
    return triples.astype(np.uint8).ravel()[: (3 * flat.size + 1) // 2]


@pytest.mark.parametrize("shape", [(6, 16), (5, 7), (1, 1)])
@pytest.mark.parametrize(
    "name", ["Mono10p", "Mono12p", "Mono10Packed", "mono12packed", "BayerRG12p", "BayerBG10Packed"]
)
def test_packed_greys(name: str, shape: tuple[int, int]) -> None:
    bits = 10 if "10" in name else 12
    frames = np.random.default_rng(0).integers(0, 2**bits, (2, *shape), np.uint16)
    raw = np.stack([packed(frame, bits, name.endswith("d")) for frame in frames])
    assert_same(image.unpack(raw[0].tobytes(), name, shape), frames[0])
    assert_same(image.unpack(raw, name, shape), frames[..., None])
    with pytest.raises(graft.ShapeError, match=f"has {raw.shape[1]}$"):
        image.unpack(raw[0, 1:], name, shape)


def test_the_layouts_that_the_standards_draw() -> None:
    raw = bytes([0x21, 0x43, 0x65])
    assert image.unpack(raw, "Mono12p", (1, 2)).numpy().tolist() == [[0x321, 0x654]]
    assert image.unpack(raw, "Mono12Packed", (1, 2)).numpy().tolist() == [[0x213, 0x654]]


@pytest.mark.parametrize(
    ("name", "layout", "code"),
    [
        ("YUV422_8", (6, 10, 2), cv2.COLOR_YUV2BGR_YUY2),
        ("YUV422_8_UYVY", (6, 10, 2), cv2.COLOR_YUV2BGR_UYVY),
        ("NV12", (9, 10), cv2.COLOR_YUV2BGR_NV12),
    ],
)
def test_video_colours(name: str, layout: tuple[int, ...], code: int) -> None:
    raw = np.random.default_rng(0).integers(0, 256, layout, np.uint8)
    np.testing.assert_allclose(image.unpack(raw, name, (6, 10)).numpy(), cv2.cvtColor(raw, code).astype(int), atol=1)
    with pytest.raises(graft.ArgumentError, match="even width"):
        image.unpack(raw, name, (12, 5))


def test_full_range_colours() -> None:
    raw = np.random.default_rng(0).integers(0, 256, (6, 5, 4), np.uint8)
    expected = cv2.cvtColor(raw[..., [0, 3, 1, 2, 3, 1]].reshape(6, 10, 3), cv2.COLOR_YCrCb2BGR).astype(int)
    np.testing.assert_allclose(image.unpack(raw, "YCbCr422_8", (6, 10)).numpy(), expected, atol=1)
    np.testing.assert_allclose(
        image.unpack(raw[..., [1, 0, 3, 2]], "YCbCr422_8_CbYCrY", (6, 10)).numpy(), expected, atol=1
    )


@pytest.mark.parametrize("count", [4, 5, 8, 12])
def test_lens_maps(count: int) -> None:
    camera = np.array([[70, 0, 31.5], [0, 72, 20.25], [0, 0, 1]])
    distortion = np.random.default_rng(0).normal(0, 0.05, (1, count))
    columns, rows = cv2.initUndistortRectifyMap(camera, distortion, np.eye(3), camera, (60, 45), cv2.CV_32FC1)
    maps = image.lens_map(camera, distortion, (45, 60))
    np.testing.assert_allclose([each.numpy() for each in maps], [rows, columns], atol=1e-4)
    with pytest.raises(graft.ArgumentError, match="tilted"):
        image.lens_map(camera, np.ones(14), (45, 60))
