"""Sorts, top-k and quantiles give what NumPy's stable sort does."""

import warnings
from typing import Any

import numpy as np
import pytest

import warptune as wt
from support import Framework, agree, dice, draw_out, draw_shape, draw_view, pick, seeds, some_types

KEYS = some_types("float32")


def draw_keys(xp: Framework, rng: np.random.Generator, dtype: Any = None, has_nans: bool = True) -> tuple[Any, Any]:
    """There are many ties, and among floats both zeros, the infinities and NaN."""
    dtype = np.dtype(dtype or pick(rng, KEYS))
    rare = [np.nan, -np.inf, np.inf, -0.0] if dtype.kind == "f" and has_nans and rng.random() < 0.5 else [0]

    def fill(sides: tuple[int, ...]) -> np.ndarray:
        items = rng.integers(-20, 20, sides) if dtype.kind != "b" else rng.integers(0, 2, sides)
        return np.where(rng.random(sides) < 0.1, rng.choice(rare, sides), items).astype(dtype)

    return draw_view(xp, rng, draw_shape(rng) or (700,), fill)


def draw_axis(rng: np.random.Generator, host: np.ndarray) -> int | None:
    return pick(rng, [None, *range(-host.ndim, host.ndim)])


def stable_order(host: np.ndarray, axis: int | None, descending: bool) -> np.ndarray:
    ranks = np.searchsorted(np.unique(host), host)
    return np.argsort(-ranks if descending else ranks, axis, kind="stable")


def taken(host: np.ndarray, indices: np.ndarray, axis: int | None) -> np.ndarray:
    return host.ravel()[indices] if axis is None else np.take_along_axis(host, indices, axis)


@pytest.mark.parametrize("seed", seeds(6, 12))
def test_sort_and_argsort(xp: Framework, seed: int) -> None:
    rng = dice("sort", seed)
    array, host = draw_keys(xp, rng)
    axis, descending = draw_axis(rng, host), rng.random() < 0.4
    order = stable_order(host, axis, descending)
    agree(xp, wt.argsort(array, axis, descending=descending, out=draw_out(xp, rng, order)), order)
    wanted = taken(host, order, axis)
    found = wt.sort(array, axis, descending=descending, out=draw_out(xp, rng, wanted))
    agree(xp, found, wanted)
    assert xp.get(found).tobytes() == wanted.tobytes()


def test_values_move_with_keys_that_are_sorted_in_place(xp: Framework) -> None:
    host = np.float32([[3, 1, 3, 2], [0, 5, 4, 4]])
    array, values = xp.put(host), xp.put(np.arange(8).reshape(2, 4))
    found = wt.sort(array, descending=True, values=values, return_indices=True, out=array, out_values=values)
    assert found[0] is array
    agree(xp, found, (-np.sort(-host), [[0, 2, 3, 1], [5, 6, 7, 4]], [[0, 2, 3, 1], [1, 2, 3, 0]]))


def test_segments_and_counts_on_the_device(xp: Framework) -> None:
    array, offsets = xp.put([9, 5, 9, 5, 7, 1], np.float32), xp.put([0, 4, 5, 6], np.int32)
    agree(xp, wt.argsort(array, offsets=offsets), [1, 3, 0, 2, 0, 0])
    agree(xp, wt.sort(array, device_count=xp.put(3))[:3], np.float32([5, 9, 9]))
    best = np.float32([[9, 9], [7, -np.inf], [1, -np.inf]])
    agree(xp, wt.top_k(array, 2, offsets=offsets), (best, [[0, 2], [0, -1], [0, -1]]))
    agree(xp, wt.kth(array, 0, offsets=offsets), np.float32([5, 7, 1]))


def test_a_strided_out_keeps_what_lies_past_the_count(xp: Framework) -> None:
    array = xp.put([9, 0, 5, 0, 1, 0, 7], np.float32)
    wt.sort(array[::2], device_count=xp.put(2), out=array[::2])
    agree(xp, array, np.float32([5, 0, 9, 0, 1, 0, 7]))


def test_argsort_gives_a_single_item_an_axis(xp: Framework) -> None:
    agree(xp, wt.argsort(xp.put(3, np.float32)), np.argsort(np.float32(3)))


def test_a_large_top_k_keeps_its_buffers_to_the_end(xp: Framework) -> None:
    host = dice("large", 0).permutation(6000).astype(np.float32).reshape(2, 3000)
    agree(xp, wt.top_k(xp.put(host), 2500, smallest=True), (np.sort(host)[:, :2500], np.argsort(host)[:, :2500]))


@pytest.mark.parametrize("seed", seeds(5, 8))
def test_unique(xp: Framework, seed: int) -> None:
    rng = dice("unique", seed)
    array, host = draw_keys(xp, rng)
    returns = [bool(each) for each in rng.integers(0, 2, 3)]
    equal_nan = any(returns[:2]) or rng.random() < 0.7
    agree(xp, wt.unique(array, *returns, equal_nan=equal_nan), np.unique(host, *returns, equal_nan=equal_nan))


def test_unique_has_a_form_that_does_not_wait(xp: Framework) -> None:
    count = xp.put(0)
    items, inverse = wt.unique(xp.put([7, 3, 7], np.float32), return_inverse=True, out_count=count)
    agree(xp, (count, items[:2], inverse), (2, np.float32([3, 7]), [1, 0, 1]))


@pytest.mark.parametrize("seed", seeds(6, 10))
def test_top_k(xp: Framework, seed: int) -> None:
    rng = dice("top_k", seed)
    array, host = draw_keys(xp, rng)
    axis, smallest = draw_axis(rng, host), rng.random() < 0.4
    order = stable_order(host, axis, not smallest)
    k = min(pick(rng, [0, 1, 2, 8, 8, 50]), order.shape[axis or 0])
    order = np.take(order, np.arange(k), axis)
    found = wt.top_k(array, k, axis, smallest=smallest, out_indices=draw_out(xp, rng, order))
    agree(xp, found, (taken(host, order, axis), order))


@pytest.mark.parametrize("seed", seeds(5, 8))
def test_kth(xp: Framework, seed: int) -> None:
    rng = dice("kth", seed)
    array, host = draw_keys(xp, rng)
    axis = draw_axis(rng, host)
    length = host.size if axis is None else host.shape[axis]
    if length == 0:
        with pytest.raises(ValueError, match="a has 0 items"):
            wt.kth(array, 0, axis)
        return
    ranks = rng.integers(-length, length, pick(rng, [None, 1, 3])).tolist()
    wanted = np.take(np.sort(host, axis), ranks, axis)
    agree(xp, wt.kth(array, ranks, axis, out=draw_out(xp, rng, wanted)), wanted)


@pytest.mark.parametrize("seed", seeds(10, 20))
def test_quantile(xp: Framework, seed: int) -> None:
    rng = dice("quantile", seed)
    array, host = draw_keys(xp, rng, pick(rng, [each for each in KEYS if each not in ("bool", "int8", "uint64")]))
    axes = [int(axis) for axis in rng.permutation(host.ndim)]
    options = {
        "axis": pick(rng, [None, axes[0], axes[0], tuple(axes[:2])]),
        "method": pick(rng, ["linear"] * 4 + ["lower", "higher", "midpoint", "nearest"]),
        "keepdims": rng.random() < 0.3,
    }
    few, many = [0.25, 0.5, 1.0, 0.1], np.linspace(0, 1, 13)
    q = pick(rng, [0.5, rng.random(), 1, np.float32(0.1), few, np.float32(few), many, many.tolist()])
    given = xp.put(q) if isinstance(q, np.ndarray) and rng.random() < 0.5 else q
    print(host.dtype, host.shape, q, options)
    if host.size == 0:
        return
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        wanted = np.asarray(np.quantile(host, q, **options))
    rounding = 4 * max(
        np.finfo(each).eps for each in (host.dtype, np.asarray(q).dtype, float) if np.dtype(each).kind == "f"
    )
    found = wt.quantile(array, given, out=draw_out(xp, rng, wanted), **options)
    agree(xp, found, wanted, rtol=rounding, atol=20 * rounding)
