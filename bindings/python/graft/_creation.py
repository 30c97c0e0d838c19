"""More ways to make an array."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from . import _raw
from ._arrays import Array, asarray, chosen_context, context_of, empty_like, routine, zeros
from ._errors import ArgumentError
from ._marshal import choice, i64
from ._reshaping import broadcast_arrays

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._arrays import Operand
    from ._contexts import Context

__all__ = ["eye", "full_like", "linspace", "meshgrid", "ones_like", "tril", "triu"]


def full_like(
    x: Operand, /, fill_value: complex, dtype: DTypeLike | None = None, *, device: Context | None = None
) -> Array:
    """One value, with another array's shape, and by default its dtype and context."""
    result = empty_like(x, dtype, device=device)
    result[...] = fill_value
    return result


def ones_like(x: Operand, /, dtype: DTypeLike | None = None, *, device: Context | None = None) -> Array:
    """Ones, with another array's shape, and by default its dtype and context."""
    result = empty_like(x, dtype, device=device)
    _raw.array_fill(result, 1)
    return result


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    k: int = 0,
    dtype: DTypeLike | None = None,
    *,
    context: Context | None = None,
    device: Context | None = None,
) -> Array:
    """A matrix with ones on diagonal `k`, and zeros elsewhere."""
    result = zeros((n_rows, n_rows if n_cols is None else n_cols), dtype, context=context, device=device)
    rows, columns = result.shape
    first = max(i64(k, "k"), -k * columns)
    if (count := min(rows + min(k, 0), columns - max(k, 0))) > 0:
        _raw.array_fill(result.ravel()[first :: columns + 1][:count], 1)
    return result


def linspace(
    start: complex,
    stop: complex,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: DTypeLike | None = None,
    context: Context | None = None,
    device: Context | None = None,
) -> Array:
    """numpy.linspace, made on the host and uploaded."""
    if i64(num, "num") < 0:
        raise ArgumentError(f"num is {num}, but must be 0 or more")
    values = np.linspace(np.asarray(start), np.asarray(stop), num, endpoint, dtype=dtype)
    return asarray(values, context=chosen_context(context, device) or context_of(start, stop))


def meshgrid(*arrays: Operand, indexing: str = "xy", sparse: bool = False, copy: bool = True) -> list[Array]:
    """A grid's coordinates, from those along each axis. With "xy", the first two axes change places."""
    axes = list(range(len(arrays)))
    if choice(indexing, "indexing", {"ij": 0, "xy": 1}) and len(axes) > 1:
        axes[:2] = 1, 0
    context = context_of(*arrays)
    lines = [asarray(array, context=context) for array in arrays]
    grids = [
        line.reshape([line.size if at == axis else 1 for at in range(len(axes))]) for line, axis in zip(lines, axes)
    ]
    return [grid.copy() if copy else grid for grid in (grids if sparse else broadcast_arrays(*grids))]


def tril(x: Operand, /, k: int = 0) -> Array:
    """Each matrix, with zeros above diagonal `k`."""
    return routine(_raw.triangle, asarray(x), False, k)


def triu(x: Operand, /, k: int = 0) -> Array:
    """Each matrix, with zeros below diagonal `k`."""
    return routine(_raw.triangle, asarray(x), True, k)
