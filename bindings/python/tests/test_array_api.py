"""The array API standard of 2024.12, by property, with array-api-strict as the oracle."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from common import run_python

import graft

strict = pytest.importorskip("array_api_strict")
hypothesis = pytest.importorskip("hypothesis")
from hypothesis import strategies as st  # noqa: E402
from hypothesis.extra.array_api import make_strategies_namespace  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

xps = make_strategies_namespace(strict, api_version="2024.12")
LATER = {"isin", "broadcast_shapes"}  # than 2024.12
NAMES = sorted(
    name
    for name in set(strict.__all__) - LATER
    if "strict" not in name.lower() and name not in ("Device", "__version__")
)
ELEMENTWISE = [
    name for name in NAMES if getattr(getattr(strict, name), "__module__", "").endswith("elementwise_functions")
]
SHAPES = xps.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=4)

Draw = Callable[[Any], Any]


def by_property(examples: int) -> Any:
    def decorate(test: Any) -> Any:
        count = 2 if graft.default_context().is_gpu else examples
        fixed = hypothesis.settings(
            max_examples=count,
            derandomize=True,
            database=None,
            phases=[hypothesis.Phase.generate],
            deadline=None,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        return fixed(hypothesis.given(data=st.data())(test))

    return decorate


def arrays(shape: Any = SHAPES, dtype: Any = None) -> Any:
    """Reals are multiples of 1/4, whose sums and short products are exact, or else special values."""
    reals = st.sampled_from([0.0, -0.0, 0.25, -0.5, 1.0, -1.0, 2.0, -3.75, np.inf, -np.inf, np.nan])
    complexes = st.builds(complex, *[st.sampled_from([0.25, -0.5, 1.5, -2.0])] * 2)

    def of_type(chosen: Any) -> Any:
        is_real, is_complex = (strict.isdtype(chosen, kind) for kind in ("real floating", "complex floating"))
        return xps.arrays(chosen, shape, elements=reals if is_real else complexes if is_complex else None)

    return (xps.scalar_dtypes() if dtype is None else dtype).flatmap(of_type)


def ours(value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return type(value)(map(ours, value))
    if hasattr(value, "__dlpack__"):
        return graft.asarray(np.from_dlpack(value))
    return getattr(graft, repr(value).rpartition(".")[2]) if isinstance(value, type(strict.int8)) else value


def assert_agrees(result: Any, expected: Any) -> None:
    if isinstance(expected, (tuple, list)):
        assert getattr(result, "_fields", None) == getattr(expected, "_fields", None)
        for one, other in zip(result, expected, strict=True):
            assert_agrees(one, other)
    elif hasattr(expected, "__dlpack__"):
        wanted = np.from_dlpack(expected)
        assert (result.dtype, result.shape) == (wanted.dtype, wanted.shape)
        if wanted.dtype.kind in "fc":
            tolerance = 16 * np.finfo(wanted.dtype).eps
            np.testing.assert_allclose(result.numpy(), wanted, rtol=tolerance, atol=tolerance)
        else:
            np.testing.assert_array_equal(result.numpy(), wanted)
    else:
        assert result == ours(expected)


def compare(name: str, *arguments: Any, **options: Any) -> None:
    """Where the oracle refuses, the standard promises nothing."""
    try:
        with strict.ArrayAPIStrictFlags(api_version="2024.12"):
            expected = getattr(strict, name)(*arguments, **options)
    except (TypeError, ValueError, IndexError, OverflowError, AttributeError):
        hypothesis.reject()
    assert_agrees(getattr(graft, name)(*ours(arguments), **{key: ours(options[key]) for key in options}), expected)


@pytest.mark.parametrize("module", ["", "fft", "linalg"])
def test_every_name_is_there_and_takes_the_standards_arguments(module: str) -> None:
    theirs, mine = (getattr(whole, module, whole) for whole in (strict, graft))
    for name in set(theirs.__all__) - {"eig", "eigvals"} if module else NAMES:
        assert name in mine.__all__ or name.startswith("__"), name
        if inspect.isfunction(function := getattr(theirs, name)):
            parameters = inspect.signature(function).parameters.values()
            by_place = [0 for one in parameters if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)]
            first = [0 for one in parameters if one.kind == one.POSITIONAL_ONLY]
            named = {one.name: 0 for one in parameters if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY)}
            inspect.signature(getattr(mine, name)).bind(*by_place)
            inspect.signature(getattr(mine, name)).bind(*first, **named)


@pytest.mark.parametrize(
    "module", [graft, graft.fft, graft.image, graft.linalg, graft.ndimage, graft.random, graft.signal], ids=str
)
def test_each_public_module_lists_its_names(module: Any) -> None:
    assert len(set(module.__all__)) == len(module.__all__) > 0
    for name in module.__all__:
        assert getattr(getattr(module, name), "__name__", "") not in ("numpy", "annotations")


@pytest.mark.parametrize("name", ELEMENTWISE)
@by_property(6)
def test_elementwise(name: str, data: Any) -> None:
    first = data.draw(arrays())
    if len(inspect.signature(getattr(strict, name)).parameters) == 1:
        compare(name, first)
        return
    same_type = arrays(first.shape[1:], st.just(first.dtype))
    compare(name, first, data.draw(st.one_of(same_type, st.sampled_from([True, 2, -0.5]))))


def axis_of(draw: Draw, x: Any) -> int:
    hypothesis.assume(x.ndim)
    return int(draw(st.integers(-x.ndim, x.ndim - 1)))


def axes_of(draw: Draw, x: Any) -> Any:
    return draw(
        st.one_of(st.none(), xps.valid_tuple_axes(x.ndim), st.integers(-x.ndim, x.ndim - 1) if x.ndim else st.none())
    )


def reduction(draw: Draw, x: Any) -> Any:
    return [x], {"axis": axes_of(draw, x), "keepdims": draw(st.booleans())}


def running(draw: Draw, x: Any) -> Any:
    dtype = draw(st.sampled_from([None, x.dtype]))
    return [x], {"axis": axis_of(draw, x), "dtype": dtype, "include_initial": draw(st.booleans())}


def ordering(draw: Draw, x: Any) -> Any:
    # The standard does not say where NaN goes.
    return [x[x == x] if strict.any(x != x) else x], {"axis": axis_of(draw, x), "descending": draw(st.booleans())}


def counts(draw: Draw, shape: Any, most: int = 3) -> Any:
    return draw(xps.arrays(strict.int64, shape, elements=st.integers(0, max(most, 0))))


def along_last(draw: Draw, x: Any) -> Any:
    return [x, counts(draw, (*x.shape[:-1], 2), x.shape[-1] - 1 if x.ndim else 0)], {}


SMALL = st.integers(-3, 3)
CALLS: dict[str, Callable[[Draw, Any], Any]] = {
    **dict.fromkeys(["all", "any", "count_nonzero", "max", "mean", "min", "prod", "sum"], reduction),
    **dict.fromkeys(["cumulative_prod", "cumulative_sum"], running),
    **dict.fromkeys(["argsort", "sort"], ordering),
    **dict.fromkeys(["std", "var"], lambda draw, x: ([x], {"axis": axes_of(draw, x), "correction": 0.5})),
    **dict.fromkeys(["argmax", "argmin", "expand_dims", "unstack"], lambda draw, x: ([x], {"axis": axis_of(draw, x)})),
    **dict.fromkeys(["tril", "triu"], lambda draw, x: ([x], {"k": draw(SMALL)})),
    **dict.fromkeys(["concat", "stack"], lambda draw, x: ([[x, x]], {"axis": axis_of(draw, x)})),
    **dict.fromkeys(["nonzero", "ones_like", "zeros_like", "matrix_transpose"], lambda _, x: ([x], {})),
    **dict.fromkeys(["unique_all", "unique_counts", "unique_inverse"], lambda _, x: ([x[x == x]], {})),
    "result_type": lambda draw, x: ([x, draw(st.one_of(xps.scalar_dtypes(), st.sampled_from([1, 0.5, 1j])))], {}),
    "can_cast": lambda draw, _: (
        [draw(xps.integer_dtypes() | xps.unsigned_integer_dtypes()), draw(xps.integer_dtypes())],
        {},
    ),
    "astype": lambda draw, x: ([x, draw(st.sampled_from([strict.bool, strict.float32, strict.complex128]))], {}),
    "broadcast_arrays": lambda draw, x: ([x, draw(arrays())], {}),
    "broadcast_to": lambda draw, x: ([x, draw(xps.broadcastable_shapes(x.shape, min_dims=x.ndim, min_side=0))], {}),
    "diff": lambda draw, x: ([x], {"axis": axis_of(draw, x), "n": draw(st.integers(1, 3)), "append": x}),
    "eye": lambda draw, x: ([draw(SMALL), draw(SMALL)], {"k": draw(SMALL), "dtype": x.dtype}),
    "flip": lambda draw, x: ([x], {"axis": axes_of(draw, x)}),
    "full_like": lambda _, x: ([x, True], {}),
    "isdtype": lambda draw, x: ([x.dtype, draw(st.sampled_from(["numeric", ("bool", "integral"), strict.int8]))], {}),
    "linspace": lambda draw, _: ([draw(SMALL), 2.5, draw(SMALL)], {"endpoint": draw(st.booleans())}),
    "meshgrid": lambda draw, x: ([strict.reshape(x, (-1,))] * 3, {"indexing": draw(st.sampled_from(["xy", "ij"]))}),
    "moveaxis": lambda draw, x: ([x, axis_of(draw, x), axis_of(draw, x)], {}),
    "permute_dims": lambda draw, x: ([x, tuple(draw(st.permutations(range(x.ndim))))], {}),
    "repeat": lambda draw, x: (
        [x, draw(st.sampled_from([2, 0, counts(draw, x.shape[-1:])]))],
        {"axis": axis_of(draw, x)},
    ),
    "reshape": lambda draw, x: ([x, x.shape[::-1]], {"copy": draw(st.sampled_from([None, True, False]))}),
    "roll": lambda draw, x: ([x, draw(SMALL)], {"axis": axes_of(draw, x)}),
    "squeeze": lambda _, x: ([x[None, ..., None], (0, -1)], {}),
    "take": lambda draw, x: ([x, counts(draw, 3, 0)], {"axis": axis_of(draw, x)}),
    "take_along_axis": along_last,
    "tile": lambda draw, x: ([x, tuple(draw(st.lists(st.integers(0, 2), max_size=4)))], {}),
    "where": lambda draw, x: ([draw(arrays(x.shape, xps.boolean_dtypes())), x, 1], {}),
}


@pytest.mark.parametrize("name", CALLS)
@by_property(15)
def test_functions(name: str, data: Any) -> None:
    arguments, options = CALLS[name](data.draw, data.draw(arrays()))
    compare(name, *arguments, **options)


def test_hypothesis_can_make_our_arrays() -> None:
    mine = make_strategies_namespace(graft)

    @by_property(20)
    def check(data: Any) -> None:
        array = data.draw(mine.arrays(mine.scalar_dtypes(), SHAPES))
        subscript = data.draw(mine.indices(array.shape, allow_newaxis=True))
        np.testing.assert_array_equal(array[subscript].numpy(), array.numpy()[subscript])

    check()


def test_devices_copies_and_limits() -> None:
    array, other = graft.ones((2, 3)), graft.Context("cpu")
    assert array.__array_namespace__(api_version="2024.12") is graft and array.mT.shape == (3, 2)
    assert array.to_device(other).device is graft.zeros_like(array, device=other).device is other
    assert graft.asarray(array, copy=False) is array and graft.asarray(array, copy=True).address != array.address
    host = np.ones(3)
    assert np.shares_memory(host, np.from_dlpack(graft.asarray(host, device=other, copy=False)))
    assert graft.finfo(graft.complex64)[:2] == (32, 2**-23) and graft.iinfo(graft.uint8).max == 255
    assert list(graft.__array_namespace_info__().dtypes(kind="real floating")) == ["float32", "float64"]
    for mistake in (
        lambda: graft.asarray([1], copy=False),
        lambda: graft.reshape(array.T, (6,), copy=False),
        lambda: array.__array_namespace__(api_version="2099.12"),
    ):
        with pytest.raises(ValueError):
            mistake()


def test_scikit_learn_and_scipy_run_on_our_arrays() -> None:
    pytest.importorskip("sklearn")
    finished = run_python(Path(__file__).with_name("array_api_clients.py"))
    assert finished.stdout == "13 agree\n", finished.stderr
