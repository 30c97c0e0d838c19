"""Random numbers, drawn on the device. The streams are Philox's, and so differ from NumPy's for the same seed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _raw
from ._arrays import Array, asarray, chosen_context, empty
from ._errors import ArgumentError, DTypeError, ShapeError
from ._marshal import to_numpy
from ._rearrange import take
from ._sorts import argsort
from ._types import Shape, as_shape, element_type

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._arrays import Operand
    from ._contexts import Context

__all__ = ["Generator", "default_rng"]

_EXACT_IN_A_REAL = 2**53


def _refuse_unless(holds: Any, message: str) -> None:
    if not np.all(holds):
        raise ArgumentError(message)


class Generator:
    """NumPy's Generator, from `default_rng`. Its state is on the device, so each run of a pipeline draws afresh.

    A parameter is a number or an array. One on the device is not checked, since that would wait.
    """

    def __init__(self, seed: Any = None, *, context: Context | None = None) -> None:
        try:
            sequence = seed if isinstance(seed, np.random.SeedSequence) else np.random.SeedSequence(seed)
        except (TypeError, ValueError):
            raise ArgumentError(f"seed is {seed!r}, but must be None, or integers that are not negative") from None
        self._state = asarray(sequence.generate_state(1, np.uint64).reshape(()), context=context)

    def _draw(
        self, distribution: str, pair: tuple[Any, Any], size: Shape | None, dtype: DTypeLike, out: Array | None = None
    ) -> Array:
        context = self._state.context
        if out is None:
            shape = np.broadcast_shapes(*map(np.shape, pair)) if size is None else size
            out = empty(shape, dtype, context=context)
        elif size is not None and as_shape(size, "size") != out.shape:
            raise ShapeError(f"size is {size}, but out has shape {out.shape}")
        numbers, arrays = [0.0, 0.0], list[Any]([None, None])
        for at, part in enumerate(pair):
            is_number = not isinstance(part, Array) and np.ndim(part) == 0
            if is_number and (distribution != "integers" or abs(int(part)) <= _EXACT_IN_A_REAL):
                numbers[at] = float(part)
            else:
                arrays[at] = asarray(part, context=context)
        _raw.fill_random(out, self._state, distribution, numbers[0], numbers[1], arrays[0], arrays[1])
        return out

    def random(self, size: Shape | None = None, dtype: DTypeLike = float, out: Array | None = None) -> Array:
        """Uniform reals from 0 up to 1, as float32 or float64."""
        return self._draw("uniform", (0, 1), size, dtype, out)

    def uniform(
        self, low: Operand = 0.0, high: Operand = 1.0, size: Shape | None = None, *, dtype: DTypeLike = float
    ) -> Array:
        """Uniform reals from `low` up to `high`."""
        return self._draw("uniform", (low, high), size, dtype)

    def standard_normal(self, size: Shape | None = None, dtype: DTypeLike = float, out: Array | None = None) -> Array:
        """Normal reals of mean 0 and deviation 1, as float32 or float64."""
        return self._draw("normal", (0, 1), size, dtype, out)

    def normal(
        self, loc: Operand = 0.0, scale: Operand = 1.0, size: Shape | None = None, *, dtype: DTypeLike = float
    ) -> Array:
        """Normal reals of mean `loc` and deviation `scale`."""
        if not isinstance(scale, Array):
            _refuse_unless(~(to_numpy(scale) < 0), "scale must be 0 or more")
        return self._draw("normal", (loc, scale), size, dtype)

    def poisson(self, lam: Operand = 1.0, size: Shape | None = None) -> Array:
        """Counts of mean `lam`, as int64."""
        if not isinstance(lam, Array):
            _refuse_unless((to_numpy(lam) >= 0) & (to_numpy(lam) <= 9e18), "lam must be from 0 to 9e18")
        return self._draw("poisson", (lam, 0), size, np.int64)

    def integers(
        self,
        low: Operand,
        high: Operand | None = None,
        size: Shape | None = None,
        dtype: DTypeLike = np.int64,
        endpoint: bool = False,
    ) -> Array:
        """Integers from `low` up to `high`, or from 0 up to `low`. With `endpoint`, the upper bound is one of them."""
        if (dtype := element_type(dtype)).kind not in "biu":
            raise DTypeError(f"dtype is {dtype}, but must be an integer type")
        least, most = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        # As Python's integers, bounds on the host cannot overflow.
        first, last = (
            bound if isinstance(bound, Array) else np.vectorize(int, "O")(np.asarray(bound, object))
            for bound in ((0, low) if high is None else (low, high))
        )
        bounds = [first, last if endpoint else last - 1]
        if not any(isinstance(bound, Array) for bound in bounds):
            _refuse_unless(bounds[0] <= bounds[1], "low must be below high")
        for at, bound in enumerate(bounds):
            if not isinstance(bound, Array):
                _refuse_unless((bound >= least) & (bound <= most), f"low and high must be within the range of {dtype}")
                bounds[at] = np.asarray(bound, dtype)
        return self._draw("integers", (bounds[0], bounds[1]), size, dtype)

    def permutation(self, x: Operand, axis: int = 0) -> Array:
        """The integers below `x` in a random order, or a copy of an array shuffled along an axis."""
        if isinstance(x, (int, np.integer)):
            return argsort(self.random(int(x)))
        array = asarray(x, context=self._state.context)
        return take(array, self.permutation(array.swapaxes(0, axis).shape[0]), axis, mode="clip")


def default_rng(seed: Any = None, *, context: Context | None = None, device: Context | None = None) -> Generator:
    """A generator. One seed gives the same numbers at every run; None takes a seed from the system."""
    return seed if isinstance(seed, Generator) else Generator(seed, context=chosen_context(context, device))
