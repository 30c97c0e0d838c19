"""Arrays on a context's device, and the functions that make them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Union

import numpy as np

import graft

from . import _raw
from ._contexts import Context, default_context
from ._errors import ArgumentError, DTypeError, RangeError, ShapeError
from ._marshal import to_numpy, wrong_type
from ._types import Shape, as_shape, element_type, type_code
from ._view import View

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray
    from typing_extensions import TypeVarTuple, Unpack

    Operand = Union["Array", ArrayLike]
    Arguments = TypeVarTuple("Arguments")
    Operator = Callable[["Array", Operand], "Array"]

__all__ = ["Array", "arange", "asarray", "convert", "empty", "empty_like", "full", "ones", "zeros", "zeros_like"]

_OPERANDS = (View, int, float, complex, np.generic, np.ndarray, list, tuple)
CHOOSERS = (View, np.ndarray, list, tuple, range, bool, np.bool_)


def _operators(name: str) -> tuple[Operator, Operator, Operator]:
    """The plain, reflected and in-place methods for one of graft's element-wise functions."""

    def plain(self: Array, other: Operand) -> Any:
        # The commonest case goes straight to the plan that an earlier call made.
        if type(other) is Array and (plan := self._context._plans.get((name, None, self._dtype, other._dtype))):
            return plan.apply(self._context, (self._key, other._key))
        return getattr(graft, name)(self, other) if isinstance(other, _OPERANDS) else NotImplemented

    def reflected(self: Array, other: Operand) -> Any:
        return getattr(graft, name)(other, self) if isinstance(other, _OPERANDS) else NotImplemented

    def in_place(self: Array, other: Operand) -> Any:
        return getattr(graft, name)(self, other, out=self)

    return plain, reflected, in_place


def _method(name: str) -> Callable[..., Array]:
    """One of graft's functions as a method."""

    def method(self: Array, *arguments: object, **options: object) -> Any:
        return getattr(graft, name)(self, *arguments, **options)

    method.__doc__ = f"The same as graft.{name}."
    return method


def makes_no_view(subscript: object) -> bool:
    if not isinstance(subscript, tuple):
        return isinstance(subscript, CHOOSERS)
    for part in subscript:
        # Among other parts, an integer array of rank 0 counts as its value.
        if isinstance(part, CHOOSERS) and not (isinstance(part, View) and not part.shape and part.dtype.kind in "iu"):
            return True
    return False


class Array(View):
    """An array on a context's device, from `asarray`, `empty`, `zeros` and the like.

    Operators have NumPy's meanings and result types. They queue work and return; `numpy()` waits and downloads.
    """

    __slots__ = ()

    __add__, __radd__, __iadd__ = _operators("add")
    __sub__, __rsub__, __isub__ = _operators("subtract")
    __mul__, __rmul__, __imul__ = _operators("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floor_divide")
    __mod__, __rmod__, __imod__ = _operators("remainder")
    __pow__, __rpow__, __ipow__ = _operators("power")
    __and__, __rand__, __iand__ = _operators("bitwise_and")
    __or__, __ror__, __ior__ = _operators("bitwise_or")
    __xor__, __rxor__, __ixor__ = _operators("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _operators("left_shift")
    __rshift__, __rrshift__, __irshift__ = _operators("right_shift")
    __matmul__, __rmatmul__, __imatmul__ = _operators("matmul")
    __lt__, __gt__ = _operators("less")[:2]
    __le__, __ge__ = _operators("less_equal")[:2]
    __eq__ = _operators("equal")[0]  # type: ignore[assignment]
    __ne__ = _operators("not_equal")[0]  # type: ignore[assignment]
    __neg__, __pos__, __abs__, __invert__ = map(_method, ("negative", "positive", "absolute", "invert"))

    sum, prod, mean, var, std = map(_method, ("sum", "prod", "mean", "var", "std"))
    min, max, argmin, argmax, any, all = map(_method, ("min", "max", "argmin", "argmax", "any", "all"))
    astype, clip, conj, round = map(_method, ("astype", "clip", "conj", "round"))
    cumsum, argsort, nonzero, take = map(_method, ("cumsum", "argsort", "nonzero", "take"))
    dot = _method("dot")

    def __array_namespace__(self, /, *, api_version: str | None = None) -> Any:
        """The array API standard's functions, for libraries that are written to it."""
        if api_version not in (None, *graft._namespace.API_VERSIONS):
            raise ArgumentError(f"api_version is {api_version!r}, but the latest is {graft.__array_api_version__}")
        return graft

    @property
    def device(self) -> Context:
        """The standard's name for the context."""
        return self._context

    def to_device(self, device: Context, /, *, stream: None = None) -> Array:
        """A copy in another context, or this array in its own."""
        if stream is not None:
            raise ArgumentError("stream must be None: a context keeps to its own stream")
        return asarray(self, device=device)

    @property
    def mT(self) -> Array:
        """A view with the last two axes exchanged."""
        return self.swapaxes(-2, -1)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: object, out: Any = (None,), **rest: Any) -> Any:
        """Runs np.sin(a), or a NumPy array plus this one, on the device."""
        function: Any = getattr(graft, ufunc.__name__, None)
        if method == "at" and hasattr(function, "at") and isinstance(operands[0], Array):
            return function.at(*operands)
        if function is None or method != "__call__" or rest:
            return NotImplemented
        if isinstance(out[0], np.ndarray):
            return ufunc(*(part.numpy() if isinstance(part, Array) else part for part in operands), out=out)
        return function(*operands, out=out[0])

    @property
    def address(self) -> int:
        """The device address of the first element. Use it in the order of the context's stream."""
        return _raw.array_address(self)

    def __dlpack_device__(self) -> tuple[int, int]:
        return graft._dlpack.device_of(self._context)

    def __dlpack__(
        self, *, stream: Any = None, max_version: Any = None, dl_device: Any = None, copy: bool | None = None
    ) -> Any:
        """Shares the memory. Unless the consumer uses the context's own stream, it first waits for the queue."""
        return graft._dlpack.export(self, stream, max_version, dl_device, copy)

    def _part(self, view: Callable[[Array], int]) -> Array:
        return Array(view(self), self._context, None, self._owner)

    @property
    def real(self) -> Array:
        """A view of the real parts."""
        return self._part(_raw.array_real_part) if self._dtype.kind == "c" else self

    @property
    def imag(self) -> Array:
        """A view of the imaginary parts; zeros for a real array."""
        return self._part(_raw.array_imaginary_part) if self._dtype.kind == "c" else zeros_like(self)

    def copy(self) -> Array:
        """A packed copy."""
        return convert(self, self._dtype)

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy()

    def reshape(self, *shape: Shape) -> Array:
        """The same elements, in row-major order, with another shape: a view if the strides allow it, else a copy."""
        try:
            return super().reshape(*shape)
        except ShapeError:
            View.reshape(packed := empty_like(self), *shape)
            _raw.copy(self, packed)
            return View.reshape(packed, *shape)

    def ravel(self) -> Array:
        """The elements along one axis: a view if the strides allow it, else a copy."""
        return self.reshape(self.size)

    def flatten(self) -> Array:
        """A copy of the elements along one axis."""
        return self.copy().ravel()

    def fill(self, value: complex) -> None:
        """Sets every element."""
        self[...] = value

    def __getitem__(self, subscript: object) -> Array:
        """A view as in NumPy; or with masks or arrays of positions, a copy. Those on the device make it wait."""
        if makes_no_view(subscript):
            return graft._subscripts.read(self, subscript)
        return super().__getitem__(subscript)

    def __setitem__(self, subscript: object, value: Operand) -> None:
        """Writes host or device data through any of NumPy's subscripts, broadcast and cast as there."""
        if makes_no_view(subscript):
            graft._subscripts.write(self, subscript, value)
            return
        target = self if subscript is Ellipsis else super().__getitem__(subscript)
        if not isinstance(value, View):
            host = _on_host(value, self._dtype)
            if host.shape == target.shape:
                target._upload(host)
                return
            value = asarray(host, context=self._context)
        while value.ndim > target.ndim and value.shape[0] == 1:
            value = value[0]
        if value.dtype != self._dtype:
            value = asarray(value, self._dtype)
        _raw.copy(value, target)

    def item(self) -> Any:
        """Downloads the only element, as a Python number."""
        if self.size != 1:
            raise ShapeError(f"an array of shape {self.shape} is not one number: reduce it first, by any() or all()")
        return self.numpy().item()

    def tolist(self) -> Any:
        """Downloads the elements, as nested lists."""
        return self.numpy().tolist()

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __index__(self) -> int:
        if self.shape or self._dtype.kind not in "iu":
            raise DTypeError(f"{self!r} is not an integer")
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def _repr_png_(self) -> bytes | None:
        """Jupyter shows an image array as a picture."""
        return graft._picture.as_png(self)

    def __str__(self) -> str:
        return str(self.numpy())

    def __format__(self, specification: str) -> str:
        return format(self.numpy(), specification)


def routine(
    function: Callable[[Unpack[Arguments], Array | None], int], *arguments: Unpack[Arguments], out: Array | None = None
) -> Array:
    """Calls a raw function that ends in `out`, and gives `out` or the new array."""
    key = function(*arguments, out)
    return Array(key, context_of(*arguments)) if out is None else out


def context_of(*values: object) -> Context:
    """The context of the first array or context among the values, or in a list among them; else the default."""
    for value in values:
        for item in value if isinstance(value, (list, tuple)) else (value,):
            if isinstance(item, (View, Context)):
                return item if isinstance(item, Context) else item._context
    return default_context()


def chosen_context(context: Context | None, device: Context | None) -> Context | None:
    """`device` is the array API standard's name for `context`."""
    if device is None:
        return context
    if not isinstance(device, Context):
        raise wrong_type(device, "device", "a graft.Context, such as an array's .device")
    if context not in (None, device):
        raise ArgumentError("context and device are one thing, so give only one of them")
    return device


def _on_host(values: ArrayLike, dtype: DTypeLike | None) -> NDArray[Any]:
    wanted = None if dtype is None else element_type(dtype)
    try:
        host = to_numpy(values, wanted)
    except OverflowError as error:
        raise RangeError(str(error)) from None
    except TypeError as error:
        raise DTypeError(f"the values do not make an array of {wanted}: {error}") from None
    except ValueError as error:
        raise ArgumentError(f"the values do not make an array: {error}") from None
    return host.astype(element_type(host.dtype), copy=False)


def empty(
    shape: Shape, dtype: DTypeLike | None = float, *, context: Context | None = None, device: Context | None = None
) -> Array:
    """A new array whose elements are undefined until they are written."""
    context = chosen_context(context, device) or default_context()
    return Array(_raw.array_create(context, type_code(dtype), as_shape(shape)), context, element_type(dtype))


def asarray(
    values: Operand,
    dtype: DTypeLike | None = None,
    *,
    context: Context | None = None,
    device: Context | None = None,
    copy: bool | None = None,
) -> Array:
    """Uploads whatever NumPy can make an array of, with any strides.

    An Array is returned as it is, and another library's GPU array is shared, unless another dtype or context is
    asked for. `copy=True` always copies, and `copy=False` is an error where a copy is needed.
    """
    if device is not None or copy is not None:
        return _copied_or_shared(values, dtype, chosen_context(context, device), copy)
    if not isinstance(values, (View, np.ndarray)) and graft._dlpack.is_on_gpu(values):
        values = graft.from_dlpack(values, context=context)
    if not isinstance(values, View):
        host = _on_host(values, dtype)
        array = empty(host.shape, host.dtype, context=context)
        array._upload(host)
        return array
    if isinstance(values, Array) and (context is None or context is values._context):
        array = values
    else:
        array = empty(values.shape, values.dtype, context=context or values._context)
        _raw.copy(values, array)
    return array if dtype is None or element_type(dtype) == array._dtype else array.astype(dtype)


def _copied_or_shared(values: Operand, dtype: DTypeLike | None, context: Context | None, copy: bool | None) -> Array:
    is_foreign = not isinstance(values, View) and hasattr(values, "__dlpack_device__")
    if is_foreign and copy is False:
        values = graft.from_dlpack(values, copy=False, context=context or default_context())
    elif is_foreign and graft._dlpack.is_on_gpu(values):
        values = graft.from_dlpack(values, context=context)
    array = asarray(values, dtype, context=context)
    if copy is False and array is not values:
        raise ArgumentError("copy is False, but an upload, another dtype or another context needs a copy")
    return array.copy() if copy and array is values else array


def _filled(value: float, shape: Shape, dtype: DTypeLike | None, context: Context | None) -> Array:
    array = empty(shape, dtype, context=context)
    _raw.array_fill(array, value)
    return array


def zeros(
    shape: Shape, dtype: DTypeLike | None = float, *, context: Context | None = None, device: Context | None = None
) -> Array:
    """A new array of zeros."""
    return _filled(0, shape, dtype, chosen_context(context, device))


def ones(
    shape: Shape, dtype: DTypeLike | None = float, *, context: Context | None = None, device: Context | None = None
) -> Array:
    """A new array of ones."""
    return _filled(1, shape, dtype, chosen_context(context, device))


def full(
    shape: Shape,
    value: complex | None = None,
    dtype: DTypeLike | None = None,
    *,
    context: Context | None = None,
    device: Context | None = None,
    fill_value: complex | None = None,
) -> Array:
    """A new array of one value, which NumPy and the standard call `fill_value`."""
    given = fill_value if value is None else value
    if given is None:
        raise ArgumentError("full needs a value")
    host = _on_host(given, dtype)
    array = empty(shape, host.dtype, context=context, device=device)
    array[...] = host
    return array


def arange(
    start: float,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DTypeLike | None = None,
    context: Context | None = None,
    device: Context | None = None,
) -> Array:
    """numpy.arange(stop) or (start, stop, step). Only a long range of integers, with no dtype, needs no upload."""
    numbers: tuple[Any, Any, Any] = (0, start, step) if stop is None else (start, stop, step)
    is_whole = dtype is None and step != 0 and all(isinstance(each, int) and abs(each) < 2**61 for each in numbers)
    if is_whole and (count := len(range(*numbers))) > 4096:
        result = empty(count, "int64", context=context, device=device)
        graft.eval("out[i] = first + i * step", first=numbers[0], step=step, out=result)
        return result
    return asarray(np.arange(start, stop, step), dtype, context=context, device=device)


def empty_like(array: Operand, dtype: DTypeLike | None = None, *, device: Context | None = None) -> Array:
    """A new array with another's shape and context, and by default its dtype."""
    model = array if isinstance(array, View) else _on_host(array, None)
    return empty(model.shape, model.dtype if dtype is None else dtype, device=device or context_of(model))


def zeros_like(array: Operand, dtype: DTypeLike | None = None, *, device: Context | None = None) -> Array:
    """Zeros with another array's shape and context, and by default its dtype."""
    result = empty_like(array, dtype, device=device)
    _raw.array_fill(result, 0)
    return result


def convert(array: Operand, dtype: DTypeLike, *, out: Array | None = None) -> Array:
    """A copy as another type. Unlike `astype`, integers round to nearest even and saturate; NaN gives 0."""
    return routine(_raw.convert, asarray(array), type_code(dtype), out=out)
