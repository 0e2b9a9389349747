"""The library's own calls, under their C names. Each takes its arrays as flat, in C order."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, TypedDict

from ._running import Array, DTypeLike, Table, awaited, columns_in, like, runner, trimmed

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Code(TypedDict, total=False):
    """Options of every call that takes your own code."""

    declarations: str  # CUDA C that your expressions use
    params: dict[str, Array | float]  # what they see as `p`


class Items(Code, total=False):
    """Options that every call on items has."""

    device_count: Array  # an int64 on the GPU: only so many items count
    struct: str  # each row of the last axis is one item, a struct of this name


class Nulls(TypedDict, total=False):
    validity: Array  # a bit for each item, which is passed over if that is 0,
    validity_first_bit: int  # from this one


class Combining(Code, total=False):
    """Options of the calls that have an `op`."""

    init: float | Array  # comes before the first item
    map: str  # an expression in the item `x`, its index `i` and `p`
    identity: str  # of an `op` of your own
    commutative: bool  # whether its operands may change places
    out_struct: tuple[str, int]  # the result is a struct of this name, stored as so many items of `dtype`


class Operator(Combining, Items, Nulls, total=False):
    """Options of reduce, scan and their segments."""


class Test(Items, total=False):
    """Which items to keep. Give one of `flags`, `mask`, `compare` and `where`."""

    flags: Array  # a bool or a byte for each item
    mask: Array  # a bit for each item,
    first_bit: int  # from this one
    compare: Literal["<", "<=", "==", "!=", ">=", ">"]
    value: float | Array  # what `compare` compares with
    where: str  # an expression in the item `x`, its index `i` and `p`
    out_mask: Array  # gets a bit for each item, set if it was kept


class Selection(Test, Nulls, total=False):
    """Options of select."""


def reduce(
    a: Array,
    op: str = "sum",
    *,
    dtype: DTypeLike = None,
    out: Array = None,
    ddof: float = 0,
    fixed_order: bool = False,
    **options: Unpack[Operator],
) -> Array:
    """Combines all the items.

    `op` is sum, product, min, max, and, or, xor, minmax, argmin, argmax, mean, variance or mean_variance, or else an
    expression in `a` and `b`. With `fixed_order`, floats have the same bits on every GPU.
    """
    return runner()("reduce", a, op, dtype, out, ddof, fixed_order, options)


def reduce_arrays(
    arrays: Sequence[Array],
    op: str = "sum",
    *,
    return_total: bool = False,
    dtype: DTypeLike = None,
    out: Array = None,
    out_total: Array = None,
    **options: Unpack[Combining],
) -> Array:
    """A result for each of many arrays of one type, from one call; with `return_total` or `out_total`, also for all."""
    return runner()("reduce_arrays", {"*": list(arrays)}, op, return_total, dtype, out, out_total, options)


def scan(
    a: Array,
    op: str = "sum",
    *,
    exclusive: bool = False,
    dtype: DTypeLike = None,
    out: Array = None,
    out_total: Array = None,
    fixed_order: bool = False,
    **options: Unpack[Operator],
) -> Array:
    """Each item's running total, which leaves the item out if it is `exclusive`. `out_total` gets that of them all."""
    return runner()("scan", a, op, exclusive, dtype, out, out_total, fixed_order, options)


def reduce_segments(
    a: Array,
    op: str = "sum",
    *,
    offsets: Array = None,
    length: int | None = None,
    keys: Array = None,
    inner: int | None = None,
    ddof: float = 0,
    dtype: DTypeLike = None,
    out: Array = None,
    out_keys: Array = None,
    out_count: Array = None,
    **options: Unpack[Operator],
) -> Array:
    """A result for each segment. Give the segments' `offsets`, their one `length`, or `keys` whose runs they are.

    With `length` and `inner`, the items are [outer][length][inner], and the middle axis is reduced.
    With `keys` it returns the runs' keys and their results, and waits for the GPU unless `out_count` is given.
    """
    found = runner()(
        "reduce_segments", a, op, offsets, length, keys, inner, ddof, dtype, out, out_keys, out_count, options
    )
    if keys is None:
        return found
    return found[1:] if out_count is not None else trimmed(found[0], (found[1], out_keys), (found[2], out))


def scan_segments(
    a: Array,
    op: str = "sum",
    *,
    offsets: Array = None,
    length: int | None = None,
    keys: Array = None,
    inner: int | None = None,
    exclusive: bool = False,
    dtype: DTypeLike = None,
    out: Array = None,
    **options: Unpack[Operator],
) -> Array:
    """A scan that starts again in each segment. The segments are given as in reduce_segments."""
    return runner()("scan_segments", a, op, offsets, length, keys, inner, exclusive, dtype, out, options)


def _kept(found: tuple[Array, ...], out_count: Array, *outs: Array) -> Array:
    """`found` is a count and then arrays. One array is returned alone."""
    arrays = found[1:] if out_count is not None else trimmed(found[0], *zip(found[1:], outs, strict=True))
    return arrays[0] if len(arrays) == 1 else arrays


def _outs(a: Table, out: Table) -> list[Array]:
    return [None] * len(columns_in(a)) if out is None else columns_in(out)


def select(
    a: Table,
    *,
    return_indices: bool = False,
    out: Table = None,
    out_indices: Array = None,
    out_count: Array = None,
    **test: Unpack[Selection],
) -> Table:
    """The items that pass a test, in order, and with `return_indices` or `out_indices` their indices too.

    `a` may be a tuple or a dict of columns, which all move in one call. `where` sees those of a dict by name.
    Otherwise the first column has the items that are tested.

    It waits for the GPU, unless `out_count` is given. That int64 then gets the number kept, and the rest of each result
    is unspecified. Outputs need room for every item.
    """
    indexed = return_indices or out_indices is not None
    count, *found = runner()("select", a, indexed, out, out_indices, out_count, test)
    if out_count is None:
        found = list(trimmed(count, *zip(found, _outs(a, out) + [out_indices] * indexed, strict=True)))
    return (like(a, found[:-1]), found[-1]) if indexed else like(a, found)


def partition(
    a: Table,
    *,
    where_second: str | None = None,
    out: Table = None,
    out_second: Table = None,
    out_rejected: Table = None,
    out_count: Array = None,
    out_second_count: Array = None,
    **test: Unpack[Test],
) -> tuple[Table, ...]:
    """The items that pass a test and those that fail it, both in order. `a` and `out_count` are as in select.

    With the expression `where_second`, those that fail the test and pass this make a third part, between the two.
    `out_second_count` then goes with `out_count`.
    """
    outs = (out, out_rejected) if where_second is None else (out, out_second, out_rejected)
    found = runner()("partition", a, where_second, out, out_second, out_rejected, out_count, out_second_count, test)
    counts, columns, width = list(found[: len(outs) - 1]), found[len(outs) - 1 :], len(columns_in(a))
    parts = [columns[width * k : width * (k + 1)] for k in range(len(outs))]
    if out_count is None:
        first = columns_in(a)[0]
        size = math.prod(first.shape[:-1] if test.get("struct") is not None else first.shape)
        if test.get("device_count") is not None:
            size = min(size, awaited(test["device_count"]).item() % 2**64)
        counts.append(size - (counts[0] if where_second is None else counts[0] + counts[1]))
        parts = [
            trimmed(count, *zip(part, _outs(a, given), strict=True))
            for count, part, given in zip(counts, parts, outs, strict=True)
        ]
    return tuple(like(a, part) for part in parts)


def unique_consecutive(
    a: Array,
    *,
    values: Array = None,
    return_counts: bool = False,
    equal: str | None = None,
    out: Array = None,
    out_values: Array = None,
    out_lengths: Array = None,
    out_count: Array = None,
    **options: Unpack[Items],
) -> Array:
    """The first item of each run of equal items; then those of `values`, and the runs' lengths, if they are asked for.

    This is wt_unique. `equal` is an expression in the neighbours `a` and `b`. `out_count` is as in select.
    """
    counted = return_counts or out_lengths is not None
    found = runner()("unique", a, values, counted, equal, out, out_values, out_lengths, out_count, options)
    return _kept(found, out_count, out, *[out_values] * (values is not None), *[out_lengths] * counted)


def count_bits(
    a: Array, count: int | None = None, *, first_bit: int = 0, out: Array = None, device_count: Array = None
) -> Array:
    """How many of `count` bits from `first_bit` on are set. Bit i is bit i % 8 of byte i // 8."""
    return runner()("count_bits", a, count, first_bit, out, device_count)


def bit_indices(
    a: Array,
    count: int | None = None,
    *,
    first_bit: int = 0,
    out: Array = None,
    out_count: Array = None,
    device_count: Array = None,
) -> Array:
    """The indices of the set bits, counted from `first_bit`. `out_count` is as in select."""
    return _kept(runner()("bit_indices", a, count, first_bit, out, out_count, device_count), out_count, out)
