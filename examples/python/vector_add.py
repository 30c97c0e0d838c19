"""Runs your own CUDA kernel. Usage: nvcc -ptx examples/c/vector_add.cu && vector_add.py vector_add.ptx"""

import argparse
from pathlib import Path

import numpy as np

import graft

COUNT, THREADS = 1_000_000, 256


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", type=Path, help="PTX, a cubin or a fatbin")
    add = graft.Module(parser.parse_args().image).kernel("vector_add")

    a = graft.asarray(np.arange(COUNT, dtype=np.float32))
    b, c = 2 * a, graft.empty_like(a)
    add((COUNT + THREADS - 1) // THREADS, THREADS, a, b, c, np.int32(COUNT))

    right = np.count_nonzero(c.numpy() == 3 * np.arange(COUNT))
    print(f"{right} of {COUNT} sums right on {c.context.device.name}")


if __name__ == "__main__":
    try:
        main()
    except graft.Error as error:
        raise SystemExit(error) from None
