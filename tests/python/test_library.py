"""The library's own calls, with each kind of option."""

import numpy as np
import pytest

import warptune as wt
from support import FLOATS, Framework, agree

ITEMS = np.random.default_rng(1).integers(-50, 50, 1000, np.int32)
BITS = np.packbits(ITEMS > 0, bitorder="little")


def test_reduce_has_every_shape_of_result(xp: Framework) -> None:
    items = xp.put(ITEMS)
    agree(xp, wt.reduce(items, init=2**40), ITEMS.sum() + 2**40)
    agree(xp, wt.reduce(items, "minmax"), np.int32([ITEMS.min(), ITEMS.max()]))
    agree(xp, wt.reduce(items, "argmin"), ITEMS.argmin())


def test_reduce_takes_nulls_and_values_on_the_device(xp: Framework) -> None:
    found = wt.reduce(
        xp.put(ITEMS[3:]), validity=xp.put(BITS), validity_first_bit=3, device_count=xp.put(500), init=xp.put(7)
    )
    agree(xp, found, ITEMS[3:503].clip(0).sum() + 7)


def test_a_map_sees_arrays_and_numbers_by_name(xp: Framework) -> None:
    for scale, shift in ((0.5, -3), (2.0, 2**40)):
        params = {
            "on": True,
            "y": xp.put(np.repeat(ITEMS, 2))[::2],
            "tiny": np.int8(-2),
            "scale": scale,
            "shift": shift,
        }
        code = {
            "declarations": "#define TWICE(v) (2 * (v))",
            "map": "p.on * TWICE(x * p.y[i]) * p.scale + p.shift + p.tiny",
        }
        agree(
            xp, wt.reduce(xp.put(ITEMS), dtype=float, params=params, **code), np.sum(2 * ITEMS**2 * scale + shift - 2)
        )


def test_a_scan_of_structs_keeps_its_operands_in_order(xp: Framework) -> None:
    maps = np.stack([np.sign(ITEMS) | 1, ITEMS], 1)
    wanted = maps.copy()
    for k in range(1, len(maps)):
        wanted[k] = wanted[k - 1] * maps[k, 0] + [0, maps[k, 1]]
    code = {"declarations": "struct affine { int m, c; };", "struct": "affine", "identity": "{1, 0}"}
    total = xp.put([0, 0], np.int32)
    agree(xp, wt.scan(xp.put(maps), "{a.m * b.m, a.c * b.m + b.c}", out_total=total, **code), wanted)
    agree(xp, total, wanted[-1])


def test_a_map_turns_items_into_a_struct(xp: Framework) -> None:
    code = {"declarations": "struct sums { double x, xx; };", "map": "{double(x), double(x * x)}", "identity": "{0, 0}"}
    found = wt.reduce(
        xp.put(ITEMS), "{a.x + b.x, a.xx + b.xx}", dtype=float, out_struct=("sums", 2), commutative=True, **code
    )
    agree(xp, found, np.float64([ITEMS.sum(), (ITEMS**2).sum()]))


def test_an_exclusive_scan(xp: Framework) -> None:
    agree(xp, wt.scan(xp.put(ITEMS), exclusive=True, init=5), np.cumsum(ITEMS) - ITEMS + 5)


def test_segments_by_offsets_and_by_a_length(xp: Framework) -> None:
    starts = np.int32([0, 10, 11, 600, 1000])
    agree(xp, wt.reduce_segments(xp.put(ITEMS), "max", offsets=xp.put(starts)), np.maximum.reduceat(ITEMS, starts[:-1]))
    agree(xp, wt.reduce_segments(xp.put(ITEMS), length=300), np.add.reduceat(ITEMS, [0, 300, 600, 900]))
    agree(xp, wt.scan_segments(xp.put(ITEMS), length=100), ITEMS.reshape(10, 100).cumsum(1).ravel())


def test_segments_have_what_whole_arrays_have(xp: Framework) -> None:
    items, cube, starts = xp.put(ITEMS), ITEMS.reshape(10, 20, 5), xp.put([1, 4, 6, 6])
    agree(xp, wt.reduce_segments(items, "argmax", offsets=starts), [ITEMS[1:4].argmax(), ITEMS[4:6].argmax(), -1])
    ends = np.stack([cube.min(1).ravel(), cube.max(1).ravel()], 1)
    agree(xp, wt.reduce_segments(items, "minmax", length=20, inner=5), ends)
    moments = np.stack([cube.mean((1, 2)), cube.var((1, 2), ddof=1)], 1)
    agree(xp, wt.reduce_segments(items, "mean_variance", length=100, ddof=1), moments, 1e-12, 1e-12)
    agree(xp, wt.reduce_segments(items, length=100, validity=xp.put(BITS)), cube.clip(0).sum((1, 2)))
    agree(xp, wt.scan_segments(items, length=20, inner=5, validity=xp.put(BITS)), cube.clip(0).cumsum(1).ravel())
    agree(xp, wt.scan(items, validity=xp.put(BITS)), ITEMS.clip(0).cumsum())


def test_segments_by_keys(xp: Framework) -> None:
    keys = np.int16(ITEMS > 0)
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    agree(xp, wt.reduce_segments(xp.put(ITEMS), keys=xp.put(keys)), (keys[starts], np.add.reduceat(ITEMS, starts)))


@pytest.mark.parametrize("test", ["flags", "mask", "compare", "where"])
def test_select_by_each_test(xp: Framework, test: str) -> None:
    options = {
        "flags": {"flags": xp.put(ITEMS > 0)},
        "mask": {"mask": xp.put(BITS)},
        "compare": {"compare": ">", "value": 0},
        "where": {"where": "x > p.least", "params": {"least": 0}},
    }[test]
    mask = xp.put(np.zeros_like(BITS))
    found = wt.select(xp.put(ITEMS), return_indices=True, out_mask=mask, **options)
    agree(xp, (*found, mask), (ITEMS[ITEMS > 0], np.flatnonzero(ITEMS > 0), BITS))


def test_partition_with_a_count_on_the_device(xp: Framework) -> None:
    for count in (700, 5000):
        items = ITEMS[:count]
        found = wt.partition(xp.put(ITEMS), compare="<=", value=xp.put(9, np.int32), device_count=xp.put(count))
        agree(xp, found, (items[items <= 9], items[items > 9]))


def test_partition_takes_none_for_no_struct(xp: Framework) -> None:
    found = wt.partition(xp.put(ITEMS), compare="<=", value=9, struct=None)
    agree(xp, found, (ITEMS[ITEMS <= 9], ITEMS[ITEMS > 9]))


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("dtype", FLOATS)
def test_only_pythons_own_numbers_are_rounded_to_the_items_type(xp: Framework, dtype: str) -> None:
    values = [0.1, -0.7, 2049, 2051, 2**24 + 1, 2**53 + 1, 65519.0, 65520.0, 1e-7, 3e-45, 5e-324, -1e39]
    host = np.array(values).astype(dtype)
    for value in (*values, np.float64(0.1), np.nan):
        agree(xp, wt.select(xp.put(host), compare="==", value=value), host[host == value])


def test_a_bool_result_is_0_or_1(xp: Framework) -> None:
    flags = xp.put([True, False])
    for found, wanted in [
        (wt.reduce(flags[:0], "min"), 1),
        (wt.reduce(flags[:0], "minmax"), [1, 0]),
        (wt.reduce(flags, "max", init=5), 1),
        (wt.top_k(flags, 3, offsets=xp.put([0, 2]), smallest=True)[0], [[0, 1, 1]]),
        (wt.scan(flags, "min", exclusive=True), [1, 1]),
    ]:
        assert xp.get(found).view(np.uint8).tolist() == wanted


def test_unique_consecutive(xp: Framework) -> None:
    signs = np.sign(ITEMS)
    starts = np.flatnonzero(np.diff(signs, prepend=2))
    found = wt.unique_consecutive(xp.put(signs), values=xp.put(ITEMS), return_counts=True)
    agree(xp, found, (signs[starts], ITEMS[starts], np.diff(starts, append=len(signs))))


def test_bits(xp: Framework) -> None:
    agree(xp, wt.count_bits(xp.put(BITS)), np.sum(ITEMS > 0))
    agree(xp, wt.bit_indices(xp.put(BITS), 900, first_bit=5), np.flatnonzero(ITEMS[5:905] > 0))


def test_a_mistake_in_code_has_its_own_line(xp: Framework) -> None:
    with pytest.raises(wt.CompileError, match=r"declarations\W2\W.*oops"):
        wt.reduce(xp.put(ITEMS), map="x", params={"k": 1}, declarations="struct fine {};\nconstexpr int bad = oops;")
