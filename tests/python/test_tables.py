"""Calls on several columns, and on many arrays."""

from typing import Any

import numpy as np
import pytest

import warptune as wt
from support import Framework, agree, dice, draw_out, draw_shape, draw_view, pick, seeds, some_types

RNG = np.random.default_rng(3)
TABLE = {
    "price": RNG.integers(1, 100, 1000).astype(np.float32),
    "shop": RNG.integers(-1, 9, 1000, np.int16),
    "place": RNG.integers(0, 50, (1000, 3), np.uint8),
}
KEYS = ["int64", "float32", "int8", "uint16", "bool", "float16"]
PRICE, SHOP = TABLE["price"], TABLE["shop"]


def put_table(xp: Framework, *names: str) -> dict[str, Any]:
    return {name: xp.put(TABLE[name]) for name in names or TABLE}


def rows_of(chosen: np.ndarray) -> dict[str, np.ndarray]:
    return {name: column[chosen] for name, column in TABLE.items()}


def test_select_moves_every_column(xp: Framework) -> None:
    found = wt.select(put_table(xp), compare=">", value=70, return_indices=True)
    agree(xp, found, (rows_of(PRICE > 70), np.flatnonzero(PRICE > 70)))
    agree(xp, wt.select(put_table(xp), flags=xp.put(SHOP > 3)), rows_of(SHOP > 3))
    columns, count = tuple(put_table(xp).values()), xp.put(0)
    wt.select(columns, compare=">", value=70, out=columns, out_count=count)
    agree(xp, tuple(column[: count.item()] for column in columns), tuple(rows_of(PRICE > 70).values()))


def test_select_takes_a_column_whose_rows_are_empty(xp: Framework) -> None:
    table = put_table(xp) | {"nothing": xp.put(np.zeros((1000, 0)))}
    wanted = rows_of(PRICE > 70) | {"nothing": np.zeros((np.sum(PRICE > 70), 0))}
    agree(xp, wt.select(table, compare=">", value=70), wanted)


@pytest.mark.parametrize("test", ["where", "compare", "flags"])
def test_partition_into_three(xp: Framework, test: str) -> None:
    tests = {
        "where": {"where": "price > 70"},
        "compare": {"compare": ">", "value": 70},
        "flags": {"flags": xp.put(PRICE > 70)},
    }
    found = wt.partition(put_table(xp), where_second="price > 20", **tests[test])
    agree(xp, found, (rows_of(PRICE > 70), rows_of((PRICE <= 70) & (PRICE > 20)), rows_of(PRICE <= 20)))


@pytest.mark.parametrize("seed", seeds(8, 16))
def test_take(xp: Framework, seed: int) -> None:
    rng = dice("take", seed)
    dtype, index = pick(rng, some_types("float32", "bool")), pick(rng, ["int64", "int64", "int32", "int8"])
    array, host = draw_view(xp, rng, draw_shape(rng), lambda sides: rng.integers(0, 99, sides).astype(dtype))
    axis = pick(rng, [None, *range(-host.ndim, host.ndim)])
    length = min(host.size if axis is None else host.shape[axis], 100)
    sides = pick(rng, [(), (1,), (40,), (3, 5)]) if length else (0,)
    indices, places = draw_view(xp, rng, sides, lambda sides: rng.integers(-length, length or 1, sides).astype(index))
    wanted = np.take(host, places, axis)
    agree(xp, wt.take(array, indices, axis, draw_out(xp, rng, wanted)), wanted)


def test_take_rows_of_over_a_mebibyte(xp: Framework) -> None:
    host = np.arange(2**18 + 2).reshape(2, -1)
    agree(xp, wt.take(xp.put(host), xp.put([1]), 0), host[1:])


def test_take_from_a_table(xp: Framework) -> None:
    agree(xp, wt.take(put_table(xp), xp.put([999, 0, -2])), rows_of(np.array([999, 0, -2])))


@pytest.mark.parametrize("outs", [(1, 0), (2, 1), (2, 2)])
def test_a_take_of_several_steps_writes_nothing_if_its_arrays_overlap(xp: Framework, outs: tuple[int, int]) -> None:
    host = np.arange(12).reshape(3, 2, 2)
    arrays = xp.put(host)
    with pytest.raises(ValueError, match="overlaps"):
        wt.take((arrays[0], arrays[1]), xp.put([1, 0]), 1, tuple(arrays[k] for k in outs))
    agree(xp, arrays, host)


@pytest.mark.parametrize("axis", [0, 1])
def test_an_index_out_of_range_gives_zero_and_is_counted(xp: Framework, axis: int) -> None:
    host, missing = np.float32([[1, 2], [2, 3]]), xp.put(-1)
    found = wt.take(xp.put(host), xp.put([1, 2, 2**64 - 1], np.uint64), axis, out_missing=missing)
    agree(xp, (found, missing), (np.float32([[2, 3], [0, 0], [0, 0]]).swapaxes(0, axis), 2))


def test_aggregate_by_groups(xp: Framework) -> None:
    aggregations = {
        "taxed": ("sum", "price * p.rate"),
        "rows": "count",
        "dearest": ("max", "price"),
        "seen": ("a | b", "1u << int(price) % 32", "uint32", "0"),
    }
    valid = np.arange(1003) % 7 > 0
    validity = {"price": (xp.put(np.packbits(valid, bitorder="little")), 3)}
    options = {"where": "i % 2 == 0", "group": "shop", "groups": 10, "params": {"rate": 1.5}, "validity": validity}
    found = wt.aggregate(put_table(xp, "price", "shop"), aggregations, **options)
    rows = [(shop == SHOP) & (np.arange(1000) % 2 == 0) for shop in range(10)]
    prices = [PRICE[each & valid[3:]] for each in rows]
    wanted = {
        "taxed": [each.sum(dtype=float) * 1.5 for each in prices],
        "rows": [each.sum() for each in rows],
        "dearest": [each.max(initial=-np.inf) for each in prices],
        "seen": np.uint32([np.bitwise_or.reduce(1 << each.astype(int) % 32) for each in prices]),
    }
    agree(xp, found, wanted)


def test_aggregate_with_no_group_fills_out(xp: Framework) -> None:
    out = {"total": xp.put(0, np.int32)}
    found = wt.aggregate(
        {"the `shop`": xp.put(SHOP)}, {"total": ("sum", "the `shop`")}, device_count=xp.put(77), out=out
    )
    assert found["total"] is out["total"]
    agree(xp, found, {"total": SHOP[:77].sum(dtype=np.int32)})


@pytest.mark.parametrize("waits", [True, False])
@pytest.mark.parametrize("seed", seeds(3, 6))
def test_group_by(xp: Framework, seed: int, waits: bool) -> None:
    rng = dice("group_by", seed)
    dtype = np.dtype(KEYS[seed % len(KEYS)])
    choices = rng.integers(-99, 99, 12) * pick(rng, [1, 2**40] if dtype.itemsize == 8 else [1])
    choices = np.append(choices, np.nan) if dtype.kind == "f" else choices
    array, keys = draw_view(xp, rng, (1000,), lambda sides: rng.choice(choices, sides).astype(dtype))
    count = None if waits else xp.put(0)
    aggregations = {"total": ("sum", "price"), "rows": "count"}
    found = wt.group_by(array, put_table(xp, "price"), aggregations, where="price > 97", out_count=count)
    if not waits:
        found = found[0][: count.item()], {name: each[: count.item()] for name, each in found[1].items()}
    distinct, inverse, rows = np.unique(keys[PRICE > 97], return_inverse=True, return_counts=True)
    agree(xp, found, (distinct, {"total": np.float32(np.bincount(inverse, PRICE[PRICE > 97])), "rows": rows}))


def test_group_by_sorts_integers_that_lie_far_apart(xp: Framework) -> None:
    keys, columns = xp.put([2**62, -(2**62), 2**62]), {"key": xp.put([4, 5, 6])}
    agree(xp, wt.group_by(keys, columns, {"sum": ("sum", "`key`")}), ([-(2**62), 2**62], {"sum": [5, 10]}))
    none = np.zeros(0, int)
    agree(xp, wt.group_by(keys[:0], {}, {"rows": "count"}), (none, {"rows": none}))


@pytest.mark.parametrize("seed", seeds(4, 8))
def test_weights(xp: Framework, seed: int) -> None:
    rng = dice("weights", seed)
    dtype = pick(rng, some_types("float32", "int64"))
    array, host = draw_view(xp, rng, (700,), lambda sides: rng.integers(0, 40, sides, np.int32))
    weights, amounts = draw_view(xp, rng, (700,), lambda sides: rng.integers(0, 3, sides).astype(dtype))
    agree(xp, wt.bincount(array, weights), np.bincount(host, amounts))
    if dtype != "bool":
        agree(xp, wt.histogram(array, 9, (3, 30), weights=weights), np.histogram(host, 9, (3, 30), weights=amounts))


@pytest.mark.parametrize("seed", seeds(3, 6))
def test_reduce_arrays(xp: Framework, seed: int) -> None:
    """The second list has another length, and must not get the first's results."""
    rng = dice("reduce_arrays", seed)
    dtype = pick(rng, some_types("float32"))
    for count in (pick(rng, [2, 300]), 5):
        pairs = [
            draw_view(xp, rng, draw_shape(rng), lambda sides: rng.integers(0, 4, sides).astype(dtype))
            for _ in range(count)
        ]
        found = wt.reduce_arrays([array for array, _ in pairs], map="x * x", dtype=float, return_total=True)
        wanted = np.array([np.square(host, dtype=float).sum() for _, host in pairs])
        agree(xp, found, (wanted, wanted.sum()))
