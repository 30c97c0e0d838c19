"""Random programs against Python, and random formulas on extreme values against the CPU."""

import formula_extremes
import pytest
from common import affordable
from formula_programs import Program

import graft


@pytest.mark.parametrize("seed", range(8))
def test_random_programs(seed):
    for trial in affordable(range(60), on_gpu=8):
        Program(f"{seed} {trial}").check()


@pytest.mark.gpu
def test_extreme_values_give_the_bits_of_the_cpu():
    with graft.Context("cpu") as cpu:
        for seed in range(200):
            formula_extremes.compare(seed, graft.default_context(), cpu)
