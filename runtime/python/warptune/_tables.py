"""Tables: columns that are gathered, grouped and aggregated together."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

from ._library import Code
from ._running import Array, Table, awaited, is_eager, like, runner, trimmed

if TYPE_CHECKING:
    from typing_extensions import Unpack

Aggregation: TypeAlias = str | tuple[Any, ...]
"""(op, value), (op, value, dtype), or for an operator of your own (op, value, dtype, identity); or "count"."""


class Rows(Code, total=False):
    """Options of the calls on a table's rows."""

    where: str  # an expression that rows must pass
    validity: dict[str, Array | tuple[Array, int]]  # by a column's name: its bitmap, alone or with the first row's bit


def take(
    a: Table,
    indices: Array,
    axis: int | None = None,
    out: Table = None,
    *,
    out_missing: Array = None,
    device_count: Array = None,
) -> Table:
    """As numpy.take, but an index out of range gives zero, and the int64 `out_missing` gets how many there were.

    `a` may be a tuple or a dict of columns. Their rows are then taken in one call, and the result is one too.
    """
    return like(a, runner()("take", a, indices, axis, out, out_missing, device_count))


def aggregate(
    columns: dict[str, Array],
    aggregations: dict[str, Aggregation],
    *,
    group: str | None = None,
    groups: int | None = None,
    device_count: Array = None,
    out: dict[str, Array] | None = None,
    **options: Unpack[Rows],
) -> dict[str, Array]:
    """Filters, groups and aggregates the rows in one call, and gives each aggregation's results by its name.

    `where`, `group` and each aggregation's value are expressions in the columns' names, the row's index `i` and `p`.
    A row counts if `group` is from 0 to `groups` - 1. An op is sum, count, min or max, or an expression in `a` and `b`.
    """
    found = runner()("aggregate", columns, aggregations, group, groups, device_count, out, options)
    return dict(zip(aggregations, found, strict=True))


def group_by(
    keys: Array,
    columns: dict[str, Array],
    aggregations: dict[str, Aggregation],
    *,
    out_count: Array = None,
    **options: Unpack[Rows],
) -> tuple[Array, dict[str, Array]]:
    """The distinct keys of the rows that pass `where`, in order, and what aggregate gives for the rows of each.

    It waits for the GPU, unless `out_count` is given. That int64 then gets the number of groups, and the rest of each
    result is unspecified.
    """
    run, may_look = runner(), out_count is None and is_eager()
    ends = run("key_range", keys) if may_look else None
    count, *found = run(
        "group_by", keys, ends if ends is None else awaited(ends).tolist(), columns, aggregations, out_count, options
    )
    distinct, *results = found if out_count is not None else trimmed(count, *[(array, None) for array in found])
    return distinct, dict(zip(aggregations, results, strict=True))
