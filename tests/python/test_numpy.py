"""The functions with NumPy's names give NumPy's values, types and shapes."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

import warptune as wt
from support import FLOATS, INTEGERS, TYPES, Framework, agree, dice, draw_shape, draw_view, pick, seeds
from warptune import _axes, _plan

MOMENTS = ("mean", "var")


def filler(rng: np.random.Generator, dtype: str, name: str, is_cast: bool = False) -> Callable[..., np.ndarray]:
    """Floats are such that every grouping gives the same sum or product, even in float16."""

    def fill(shape: tuple[int, ...]) -> np.ndarray:
        if dtype in INTEGERS and not is_cast and name not in MOMENTS:
            items = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
            return items | 1 if "prod" in name else np.where(rng.random(shape) < 0.3, items.dtype.type(0), items)
        if dtype not in FLOATS or is_cast:
            return (rng.random(shape) < (0.99 if "prod" in name else 0.1)).astype(dtype)
        items = rng.choice([1.0, -1.0] if "prod" in name else [-2.0, -1.0, -0.0, 0.0, 1.0, 2.0], shape)
        return np.where(rng.random(shape) < pick(rng, [0, 0, 0.02]), pick(rng, [np.nan, np.inf]), items).astype(dtype)

    return fill


def hold_to_numpy(xp: Framework, rng: np.random.Generator, name: str, takes: str) -> None:
    """`takes` lists the arguments to draw beside the array and one axis."""
    shape, options = draw_shape(rng), {}
    if shape and rng.random() < 0.75:
        axes = [int(axis) - len(shape) * int(rng.integers(2)) for axis in rng.permutation(len(shape))]
        options["axis"] = (
            tuple(axes[: rng.integers(len(axes) + 1)]) if "axes" in takes and rng.random() < 0.4 else axes[0]
        )
    if "keepdims" in takes:
        options["keepdims"] = rng.random() < 0.3
    if "dtype" in takes and rng.random() < 0.3:
        options["dtype"] = pick(rng, FLOATS[1:] if name in MOMENTS else TYPES)
    if "initial" in takes and rng.random() < 0.25:
        options["initial"] = 1
    if "ddof" in takes and rng.random() < 0.4:
        options["ddof"] = 1
    out_type = pick(rng, [None] * 6 + ["the same"] * 3 + ["float64" if "dtype" in takes else "int64"])
    is_cast = "dtype" in options or out_type not in (None, "the same")
    array, host = draw_view(xp, rng, shape, filler(rng, pick(rng, TYPES), name, is_cast))
    print(name, host.dtype, host.shape, host.strides, options, out_type)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            wanted = np.asarray(getattr(np, name)(host, **options))
        except ValueError:
            with pytest.raises(ValueError, match="a has no items"):
                getattr(wt, name)(array, **options)
            return
    if out_type:
        wanted = wanted if out_type == "the same" else wanted.astype(out_type)
        options["out"] = draw_view(xp, rng, wanted.shape, lambda sides: np.ones(sides, wanted.dtype), written=True)[0]
    found = getattr(wt, name)(array, **options)
    assert out_type is None or found is options["out"]
    if name not in MOMENTS:
        return agree(xp, found, wanted)
    # NumPy's own variance of halves is summed in halves.
    rounding = np.finfo(options.get("dtype", host.dtype if host.dtype.kind == "f" else float)).eps
    return agree(xp, found, wanted, rounding * (1 if name == "mean" else 64), rounding)


@pytest.mark.parametrize("seed", seeds(12, 14))
@pytest.mark.parametrize(
    ("name", "takes"),
    [
        ("sum", "axes keepdims dtype initial"),
        ("prod", "axes keepdims dtype initial"),
        ("min", "axes keepdims initial"),
        ("max", "axes keepdims initial"),
        ("argmin", "keepdims"),
        ("argmax", "keepdims"),
        ("mean", "axes keepdims dtype"),
        ("var", "axes keepdims dtype ddof"),
        ("count_nonzero", "axes keepdims"),
        ("cumsum", "dtype"),
        ("cumprod", "dtype"),
    ],
    ids=lambda text: text.split()[0],
)
def test_any_type_shape_and_strides(xp: Framework, name: str, takes: str, seed: int) -> None:
    hold_to_numpy(xp, dice(name, seed), name, takes)


@pytest.mark.parametrize(
    ("name", "dtype", "options"),
    [
        ("sum", "float16", {"initial": 1}),
        ("sum", "bool", {"dtype": bool}),
        ("mean", "float32", {}),
        ("var", "float32", {}),
    ],
)
def test_axes_with_a_kept_one_between_them(
    xp: Framework, monkeypatch: pytest.MonkeyPatch, name: str, dtype: str, options: Any
) -> None:
    monkeypatch.setattr(_axes, "TWICE_FROM", 1)
    host = (dice(name, 0).random((4, 3, 2, 2, 8)) < 0.02).astype(dtype)
    agree(
        xp, getattr(wt, name)(xp.put(host), (0, 2, 4), **options), getattr(np, name)(host, (0, 2, 4), **options), 1e-6
    )


@pytest.mark.parametrize("name", ["sum", "argmax", "var", "cumsum"])
def test_a_transposed_array_takes_one_call_and_no_copy(
    xp: Framework, monkeypatch: pytest.MonkeyPatch, name: str
) -> None:
    host, plans, finish = np.float32(dice(name, 0).integers(0, 9, (2, 4, 1, 8, 3))), [], _plan.Plan.finish
    monkeypatch.setattr(_plan.Plan, "finish", lambda plan, *rest: plans.append(plan) or finish(plan, *rest))
    axes = 4, 1, 2, 0, 3
    agree(xp, getattr(wt, name)(xp.permute(xp.put(host), axes), 1), getattr(np, name)(host.transpose(axes), 1), 1e-6)
    ((step,), made, deliveries) = plans[0].steps, plans[0].made, plans[0].deliveries
    assert ("code" in step.fields, len(made), deliveries) == (False, 1, {})


def test_a_variance_keeps_its_digits_beside_a_large_mean(xp: Framework) -> None:
    host = np.float32(dice("var", 0).normal(1e6, 1, (700, 3)))
    for axis in (None, 0):
        agree(xp, wt.var(xp.put(host), axis), np.float32(host.var(axis, float)), 1e-4)


@pytest.mark.parametrize("seed", seeds(8, 12))
def test_nonzero(xp: Framework, seed: int) -> None:
    rng = dice("nonzero", seed)
    array, host = draw_view(xp, rng, draw_shape(rng) or (1,), filler(rng, pick(rng, TYPES), "nonzero"))
    agree(xp, wt.nonzero(array), np.nonzero(host))


@pytest.mark.parametrize("seed", seeds(12, 14))
def test_compress(xp: Framework, seed: int) -> None:
    rng = dice("compress", seed)
    array, host = draw_view(xp, rng, draw_shape(rng), filler(rng, pick(rng, TYPES), "compress"))
    axis = pick(rng, [None, *range(-host.ndim, host.ndim)])
    length = max((host.size if axis is None else host.shape[axis]) - int(rng.integers(2)), 0)
    kind = pick(rng, ["bool", "bool", "float16", "int32"])
    condition, flags = draw_view(xp, rng, (length,), lambda sides: rng.integers(0, 2, sides).astype(kind))
    wanted = np.compress(flags, host, axis)
    agree(xp, wt.compress(condition, array, axis), wanted)
    out = xp.put(np.zeros_like(wanted))
    assert wt.compress(condition, array, axis, out) is out
    agree(xp, out, wanted)


@pytest.mark.parametrize("seed", seeds(16, 24))
def test_histogram_has_numpys_edges_and_counts(xp: Framework, seed: int) -> None:
    """Many samples lie on an edge, or would but for rounding."""
    rng = dice("histogram", seed)
    dtype = pick(rng, FLOATS * 2 + INTEGERS)
    scale = 10 if dtype in FLOATS else 1
    array, host = draw_view(xp, rng, draw_shape(rng), lambda sides: (rng.integers(0, 37, sides) / scale).astype(dtype))
    limits = pick(rng, [None, None, (0, 36 / scale), (0.1, 2.9), (np.float32(0.3), np.float32(30)), (2, 2)])
    bins = pick(rng, [1, 10, 28, 36, [0, 1, 1, 3], np.linspace(0, 3, 31)])
    wanted = np.histogram(host, bins, limits)
    agree(xp, wt.histogram(array, bins, limits), wanted)
    agree(xp, wt.histogram(array, xp.put(wanted[1])), wanted)


@pytest.mark.parametrize("seed", seeds(6, 16))
def test_histogram_of_some_samples_and_channels(xp: Framework, seed: int) -> None:
    rng = dice("samples", seed)
    count, width = pick(rng, [5, 700]), pick(rng, [None, None, 1, 3, 4])
    dtype, options = pick(rng, ["uint8", "float32"]), {}
    array, host = draw_view(xp, rng, (count, width or 2), lambda sides: rng.integers(0, 99, sides).astype(dtype))
    pixels = host if width else host.reshape(-1, 1)
    counted = np.ones(len(pixels), bool)
    if rng.random() < 0.6:
        bits = rng.random(len(pixels) + 3) < 0.7
        bits[3:5] = True
        options |= {"validity": xp.put(np.packbits(bits, bitorder="little")), "validity_first_bit": 3}
        counted &= bits[3:]
    if rng.random() < 0.6:
        options["device_count"] = xp.put(len(pixels) - 2)
        counted[-2:] = False
    if width:
        options["channels"] = int(rng.integers(width)) + 1
    limits = (10, 90) if width or rng.random() < 0.5 else None
    wanted = [np.histogram(pixels[counted, k], 7, limits) for k in range(options.get("channels", 1))]
    counts = np.array([each[0] for each in wanted]) if width else wanted[0][0]
    found = wt.histogram(array, 7, limits, **options)
    agree(xp, found, (counts, wanted[0][1]))
    agree(xp, wt.histogram(array, found[1], out=found[0], accumulate=True, **options)[0], 2 * counts)


def test_histogram_keeps_the_greatest_of_integers_past_doubles(xp: Framework) -> None:
    times = np.array([2**60 + 1, 2**60 + 2**20 - 1, 2**60 + 2**21 + 1])
    agree(xp, wt.histogram(xp.put(times), 2), np.histogram(times, 2))


def test_a_range_that_is_not_finite_shows_in_every_edge(xp: Framework) -> None:
    for samples in ([1.0, np.inf], [-1e308, 1e308]):
        assert np.isnan(xp.get(wt.histogram(xp.put(samples), 3)[1])).all()


def test_a_histogram_in_which_no_sample_counts_has_numpys_edges(xp: Framework) -> None:
    for host in (np.ones(3, int), np.ones(3)):
        agree(xp, wt.histogram(xp.put(host), 2, device_count=xp.put(0)), np.histogram(host[:0], 2))


def test_a_list_of_numpys_numbers_gives_edges_of_their_type(xp: Framework) -> None:
    host, bins = np.float32([0.1, 0.5, 2]), list(np.float32([0.1, 1]))
    agree(xp, wt.histogram(xp.put(host), bins), np.histogram(host, bins))


@pytest.mark.parametrize("dtype", ["int8", "uint8", "uint64"])
def test_floats_wrap_in_an_integer_dtype(xp: Framework, dtype: str) -> None:
    agree(xp, wt.cumsum(xp.put([-1.5, 300, 2.5], "float32"), dtype=dtype), np.array([-1, 299, 301]).astype(dtype))


def test_bincount(xp: Framework) -> None:
    host = dice("bincount", 0).integers(0, 50, 999, np.int32)
    for items in (host, host[:0]):
        for minlength in (0, 60):
            agree(xp, wt.bincount(xp.put(items), minlength=minlength), np.bincount(items, minlength=minlength))
    agree(xp, wt.bincount(xp.put(host), length=7), np.bincount(host)[:7])
    agree(xp, wt.bincount(xp.put(host), device_count=xp.put(3)), np.bincount(host[:3]))
    with pytest.raises(ValueError, match="x holds -1"):
        wt.bincount(xp.put(host - 1))


@pytest.mark.parametrize("axis", [None, 1])
def test_argmax_takes_the_first_of_the_two_zeros_and_the_first_nan(xp: Framework, axis: int | None) -> None:
    for host in np.float32([[[-1, -0.0, 0.0], [-np.inf] * 3], [[9, np.nan, np.nan], [0.0, -0.0, 0.0]]]):
        agree(xp, wt.argmax(xp.put(host), axis), np.argmax(host, axis))


def test_an_axis_with_no_items_gives_the_identity_or_initial(xp: Framework) -> None:
    host = np.zeros((3, 0), np.float32)
    agree(xp, wt.prod(xp.put(host), 1), np.prod(host, 1))
    agree(xp, wt.prod(xp.put(host), 1, initial=5), np.prod(host, 1, initial=5))


def test_cumsum_runs_in_place_along_either_axis(xp: Framework) -> None:
    host = np.arange(12).reshape(3, 4)
    for axis in (0, 1):
        array = xp.put(host)
        agree(xp, wt.cumsum(array, axis, out=array), np.cumsum(host, axis))


def test_results_of_unknown_length_have_a_form_that_does_not_wait(xp: Framework) -> None:
    host, count = np.array([0, 7, 0, 8, 9], np.uint8), xp.put(0)
    found: Any = wt.flatnonzero(xp.put(host), out_count=count), wt.compress(xp.put(host), xp.put(host), out_count=count)
    assert [array.shape for array in found] == [(5,), (5,)]
    agree(xp, (count, found[0][:3], found[1][:3]), (3, [1, 3, 4], host[[1, 3, 4]]))


def test_a_sum_of_negative_zeros_has_numpys_sign(xp: Framework) -> None:
    host = np.full((3, 2), -0.0, np.float32)
    for name, options in [("sum", {}), ("sum", {"axis": 1}), ("sum", {"initial": -0.0}), ("mean", {}), ("cumsum", {})]:
        found, wanted = xp.get(getattr(wt, name)(xp.put(host), **options)), getattr(np, name)(host, **options)
        assert found.tobytes() == wanted.tobytes(), (name, options)
