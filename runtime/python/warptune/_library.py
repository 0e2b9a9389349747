"""The library's own calls, under their C names. Each takes its arrays as flat, in C order."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Literal, TypedDict

from ._running import Array, DTypeLike, awaited, runner, trimmed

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


class Operator(Items, total=False):
    """Options of the calls that have an `op`."""

    init: float | Array  # comes before the first item
    map: str  # an expression in the item `x`, its index `i` and `p`
    identity: str  # of an `op` of your own
    commutative: bool  # whether its operands may change places
    out_struct: tuple[str, int]  # the result is a struct of this name, stored as so many items of `dtype`


class Test(Items, total=False):
    """Which items to keep. Give one of `flags`, `mask`, `compare` and `where`."""

    flags: Array  # a bool or a byte for each item
    mask: Array  # a bit for each item,
    first_bit: int  # from this one
    compare: Literal["<", "<=", "==", "!=", ">=", ">"]
    value: float | Array  # what `compare` compares with
    where: str  # an expression in the item `x`, its index `i` and `p`
    out_mask: Array  # gets a bit for each item, set if it was kept


def reduce(
    a: Array,
    op: str = "sum",
    *,
    dtype: DTypeLike = None,
    out: Array = None,
    validity: Array = None,
    validity_first_bit: int = 0,
    fixed_order: bool = False,
    **options: Unpack[Operator],
) -> Array:
    """Combines all the items.

    `op` is sum, product, min, max, and, or, xor, minmax, argmin or argmax, or else an expression in `a` and `b`.
    Items whose bit in `validity` is 0 are passed over. With `fixed_order`, floats have the same bits on every GPU.
    """
    return runner()("reduce", a, op, dtype, out, validity, validity_first_bit, fixed_order, options)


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
    dtype: DTypeLike = None,
    out: Array = None,
    out_keys: Array = None,
    out_count: Array = None,
    **options: Unpack[Operator],
) -> Array:
    """A result for each segment. Give the segments' `offsets`, their one `length`, or `keys` whose runs they are.

    With `keys` it returns the runs' keys and their results, and waits for the GPU unless `out_count` is given.
    """
    found = runner()("reduce_segments", a, op, offsets, length, keys, dtype, out, out_keys, out_count, options)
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
    exclusive: bool = False,
    dtype: DTypeLike = None,
    out: Array = None,
    **options: Unpack[Operator],
) -> Array:
    """A scan that starts again in each segment. The segments are given as in reduce_segments."""
    return runner()("scan_segments", a, op, offsets, length, keys, exclusive, dtype, out, options)


def _kept(found: tuple[Array, ...], out_count: Array, *outs: Array) -> Array:
    """`found` is a count and then arrays. One array is returned alone."""
    arrays = found[1:] if out_count is not None else trimmed(found[0], *zip(found[1:], outs, strict=True))
    return arrays[0] if len(arrays) == 1 else arrays


def select(
    a: Array,
    *,
    return_indices: bool = False,
    out: Array = None,
    out_indices: Array = None,
    out_count: Array = None,
    validity: Array = None,
    validity_first_bit: int = 0,
    **test: Unpack[Test],
) -> Array:
    """The items that pass a test, in order, and with `return_indices` or `out_indices` their indices too.

    It waits for the GPU, unless `out_count` is given. That int64 then gets the number kept, and the rest of each result
    is unspecified. Outputs need room for every item.
    """
    indexed = return_indices or out_indices is not None
    found = runner()("select", a, indexed, out, out_indices, out_count, validity, validity_first_bit, test)
    return _kept(found, out_count, out, *[out_indices] * indexed)


def partition(
    a: Array, *, out: Array = None, out_rejected: Array = None, out_count: Array = None, **test: Unpack[Test]
) -> tuple[Array, Array]:
    """The items that pass a test and those that fail it, both in order. `out_count` is as in select."""
    count, kept, rejected = runner()("partition", a, out, out_rejected, out_count, test)
    if out_count is not None:
        return kept, rejected
    size = math.prod(a.shape[:-1] if test.get("struct") is not None else a.shape)
    if test.get("device_count") is not None:
        size = min(size, awaited(test["device_count"]).item() % 2**64)
    return trimmed(count, (kept, out))[0], trimmed(size - count, (rejected, out_rejected))[0]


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
