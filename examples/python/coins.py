"""Evens out a photograph's lighting, and counts the coins. Usage: coins.py examples/data/coins.bmp mask.png"""

import argparse

import numpy as np
from PIL import Image

import graft


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photograph")
    parser.add_argument("picture", help="where to write the mask")
    arguments = parser.parse_args()

    raw = graft.asarray(np.asarray(Image.open(arguments.photograph).convert("L")))
    lighting = graft.image.open(raw, 101)  # No coin is as wide as this window, so only the table is left.
    flat = graft.eval("u8(raw - lighting)", raw=raw, lighting=lighting)
    level = graft.image.otsu(flat)
    mask = graft.image.median(graft.eval("u8(255 * (flat > level))", flat=flat, level=level), 9)
    _, count = graft.image.label(mask)
    Image.fromarray(mask.numpy()).save(arguments.picture)

    print(f"Device: {raw.context.device.name}")
    print(f"Threshold {int(level)}: {count} coins cover {(mask > 0).mean():.0%} of the picture")


if __name__ == "__main__":
    try:
        main()
    except (graft.Error, OSError, ValueError) as error:
        raise SystemExit(f"coins: {error}") from None
