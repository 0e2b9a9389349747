"""Fills in the library's own calls."""

from typing import Any

from ._arrays import (
    BOOL,
    INT64,
    UINT64,
    DType,
    View,
    host_number,
    whole,
)
from ._inputs import INDEXED, PAIRS, Columns, Input, bit_field, column, text
from ._library import Combining, Items, Operator, Selection, Test
from ._packing import Structs
from ._plan import Listed, Plan, Returned, planner
from ._reading import contiguous, map_items, reading


def reduction(items: Input, op: Any, dtype: Any, out: View | None) -> tuple[DType, tuple[int, ...]]:
    """The type and the shape of what Python gets for one reduction."""
    result, element = items.take_operator(op, dtype, None if op in INDEXED else out)
    return (INT64, ()) if op in INDEXED else (result, (2,) if op in PAIRS else element)


def mend_bools(plan: Plan, op: Any, target: View) -> None:
    if op == "minmax" and target.dtype == BOOL:  # the least of no bytes is 255
        map_items(plan, reading(target, BOOL, "$x != 0"), target)


@planner
def reduce(plan: Plan, a: Any, op: Any, dtype: Any, out: Any, ddof: Any, fixed_order: Any, options: Any) -> View:
    items, out = Input(plan, plan.array(a, "a"), options, Operator.__annotations__), plan.out(out)
    result, element = reduction(items, op, dtype, out)
    target = plan.output(out, element, result)
    output = {"out_index" if op in INDEXED else "out": target}
    items.launch("reduce", fixed_order=fixed_order, ddof=host_number(ddof, "ddof"), **output)
    mend_bools(plan, op, target)
    return target


def listed_fields(plan: Plan, arrays: Any) -> tuple[View, dict[str, Any]]:
    """The first array, and the list. The extension has read it, unless it has one that is foreign or to be refused."""
    if isinstance(arrays, Listed):
        return plan.array(arrays.first, "arrays[0]"), {"arrays": arrays.address, "array_count": arrays.length}
    views = [plan.array(each, f"arrays[{k}]") for k, each in enumerate(arrays["*"])]
    if not views:
        raise ValueError("arrays is empty, so the result has no type and no GPU")
    for view in views:
        if view.dtype != views[0].dtype:
            raise TypeError(f"{view.name} is {view.dtype.name}, and arrays[0] is {views[0].dtype.name}")
    items = [{"in": contiguous(plan, view), "count": view.size} for view in views]
    return views[0], {"arrays": Structs("wt_items", items), "array_count": len(items)}


@planner
def reduce_arrays(
    plan: Plan, arrays: Any, op: Any, totalled: Any, dtype: Any, out: Any, out_total: Any, options: Any
) -> Returned:
    (first, fields), out, total = listed_fields(plan, arrays), plan.out(out), plan.out(out_total, "out_total")
    items = Input(plan, first._replace(shape=(), strides=()), options, Combining.__annotations__)
    result, element = reduction(items, op, dtype, out or total)
    fields["out"] = target = plan.output(out, (fields["array_count"], *element), result)
    if totalled or total:
        fields["out_total"] = total = plan.output(total, element, result, name="out_total")
    items.launch("reduce_arrays", **fields, **{"in": None, "count": None})
    return (target, total) if total else target


@planner
def scan(
    plan: Plan, a: Any, op: Any, exclusive: Any, dtype: Any, out: Any, out_total: Any, fixed_order: Any, options: Any
) -> View:
    items, out = Input(plan, plan.array(a, "a"), options, Operator.__annotations__), plan.out(out)
    result, element = items.take_operator(op, dtype, out)
    target, total = plan.output(out, items.shape + element, result), plan.out(out_total, "out_total")
    total = total and plan.output(total, element, result)
    items.launch("scan", out=target, out_total=total, exclusive=exclusive, fixed_order=fixed_order)
    return target


@planner
def reduce_segments(
    plan: Plan,
    a: Any,
    op: Any,
    offsets: Any,
    length: Any,
    keys: Any,
    inner: Any,
    ddof: Any,
    dtype: Any,
    out: Any,
    out_keys: Any,
    out_count: Any,
    options: Any,
) -> View | tuple[View, ...]:
    items, given = Input(plan, plan.array(a, "a"), options, Operator.__annotations__), plan.out(out)
    result, element = reduction(items, op, dtype, given)
    segments = items.take_segments(offsets, length, keys, inner)
    items.fields |= {"ddof": host_number(ddof, "ddof"), "index_type": UINT64 if op in INDEXED else None}
    if keys is not None:
        found = [plan.count(out_count), items.room(out_keys, "out_keys", segments["key_type"])]
        found.append(plan.room(given, (items.count, *element), result, "out"))
        items.fields["out_count"] = found[0]
    else:
        count = -(-items.count // segments["length"]) if segments["length"] else segments.get("count", 0)
        found = [plan.output(given, (count, *element), result)]
        items.fields |= {"out_keys": plan.out(out_keys), "out_count": plan.out(out_count, "out_count")}
    items.launch("reduce_segments", **{"out_indices" if op in INDEXED else "out": found[-1]})
    mend_bools(plan, op, found[-1])
    return found[0] if keys is None else tuple(found)


@planner
def scan_segments(
    plan: Plan,
    a: Any,
    op: Any,
    offsets: Any,
    length: Any,
    keys: Any,
    inner: Any,
    exclusive: Any,
    dtype: Any,
    out: Any,
    options: Any,
) -> View:
    items, out = Input(plan, plan.array(a, "a"), options, Operator.__annotations__), plan.out(out)
    result, element = items.take_operator(op, dtype, out)
    items.take_segments(offsets, length, keys, inner)
    target = plan.output(out, items.shape + element, result)
    items.launch("scan_segments", out=target, exclusive=exclusive)
    return target


@planner
def select(plan: Plan, a: Any, indexed: Any, out: Any, out_indices: Any, out_count: Any, test: Any) -> tuple[View, ...]:
    items = Columns(plan, a, test, Selection.__annotations__)
    found = [plan.count(out_count), *items.rooms(out, "out")]
    if indexed:
        found.append(items.room(out_indices, "out_indices", INT64))
    items.launch("select", out_count=found[0], out_type=UINT64 if indexed else None)
    return tuple(found)


@planner
def partition(
    plan: Plan,
    a: Any,
    where_second: Any,
    out: Any,
    out_second: Any,
    out_rejected: Any,
    out_count: Any,
    out_second_count: Any,
    test: Any,
) -> tuple[View, ...]:
    """Gives the counts, and then the columns of each part."""
    items = Columns(plan, a, test, Test.__annotations__, where_second)
    counts, found = {"out_count": plan.count(out_count)}, items.rooms(out, "out")
    if where_second is not None:
        if (out_count is None) != (out_second_count is None):
            raise ValueError("give both out_count and out_second_count, or neither")
        counts["out_second_count"] = plan.count(out_second_count, "out_second_count")
        found += items.rooms(out_second, "out_second")
    elif out_second is not None or out_second_count is not None:
        raise ValueError("out_second and out_second_count need where_second")
    found += items.rooms(out_rejected, "out_rejected")
    items.launch("partition", where_second=text(where_second, "where_second"), **counts)
    return *counts.values(), *found


@planner
def unique(
    plan: Plan,
    a: Any,
    values: Any,
    counted: Any,
    equal: Any,
    out: Any,
    out_values: Any,
    out_lengths: Any,
    out_count: Any,
    options: Any,
) -> tuple[View, ...]:
    items = Input(plan, plan.array(a, "a"), options, Items.__annotations__)
    found = [plan.count(out_count), items.room(out, "out", items.view.dtype, items.element)]
    if values is not None:
        values = column(plan, values, "values", items.count)
        found.append(items.room(out_values, "out_values", values.dtype))
        items.fields |= {"values": values, "value_type": values.dtype}
    elif out_values is not None:
        raise ValueError("out_values needs values")
    if counted:
        found.append(items.room(out_lengths, "out_lengths", INT64))
    items.launch("unique", equal=text(equal, "equal"), out_count=found[0], out_type=UINT64 if counted else None)
    return tuple(found)


def bits(plan: Plan, a: Any, count: Any, first_bit: Any, device_count: Any) -> dict[str, Any]:
    first_bit = whole(first_bit, "first_bit", least=0)
    if count is None:
        view = plan.array(a, "a")
        count = max(8 * view.size * view.dtype.size - first_bit, 0)
    count = whole(count, "count", least=0)
    fields = {"in": bit_field(plan, a, "a", first_bit, count), "count": count, "first_bit": first_bit}
    return fields | {"device_count": plan.word(device_count, "device_count")}


@planner
def count_bits(plan: Plan, a: Any, count: Any, first_bit: Any, out: Any, device_count: Any) -> View:
    fields, target = bits(plan, a, count, first_bit, device_count), plan.output(plan.out(out), (), INT64)
    plan.launch("count_bits", fields | {"out": target})
    return target


@planner
def bit_indices(
    plan: Plan, a: Any, count: Any, first_bit: Any, out: Any, out_count: Any, device_count: Any
) -> tuple[View, View]:
    fields = bits(plan, a, count, first_bit, device_count)
    kept, indices = plan.count(out_count), plan.room(plan.out(out), [fields["count"]], INT64, "out")
    plan.launch("bit_indices", fields | {"out": indices, "out_type": UINT64, "out_count": kept})
    return kept, indices
