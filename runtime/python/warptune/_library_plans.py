"""Fills in the library's own calls. It checks what the library cannot see: the arrays' types and lengths."""

import math
from collections.abc import Collection
from typing import Any

from ._arrays import (
    BOOL,
    FLOAT64,
    INT64,
    UINT64,
    DType,
    View,
    as_weak,
    dtype_of,
    float_for,
    host_number,
    number_in,
    whole,
    widened,
)
from ._library import Combining, Items, Operator, Selection, Test
from ._packing import Number, Structs
from ._plan import Listed, Plan, Returned, planner
from ._reading import code_of, contiguous, map_items, reading
from ._running import TABLES

MOMENTS = ("mean", "variance", "mean_variance")
OPERATORS = ("sum", "product", "min", "max", "and", "or", "xor", "minmax", "argmin", "argmax", *MOMENTS)
PAIRS, INDEXED = ("minmax", "mean_variance"), ("argmin", "argmax")
COMPARISONS = {"<": "less", "<=": "less_equal", "==": "equal", "!=": "not_equal", ">=": "greater_equal", ">": "greater"}


def text(value: Any, name: str) -> str | None:
    if value is not None and (not isinstance(value, str) or "\0" in value):
        raise TypeError(f"{name} must be CUDA C text")
    return value


def member(plan: Plan, name: Any, value: Any) -> View | Number:
    if not (isinstance(name, str) and name.isascii() and name.isidentifier()):
        raise ValueError(f"params has the key {name!r}, which is no name in C")
    spelling = f"params[{name!r}]"
    number = number_in(value)
    if number is None:
        return contiguous(plan, plan.array(value, spelling))
    if hasattr(value, "dtype"):
        return Number(number, dtype_of(value.dtype, spelling))
    return Number(number, BOOL if isinstance(value, bool) else FLOAT64 if isinstance(value, float) else INT64)


def column(plan: Plan, value: Any, name: str, count: int) -> View:
    """An array with an element for each item."""
    view = plan.array(value, name)
    if view.size != count:
        raise ValueError(f"{name} has {view.size} items, and a has {count}")
    return contiguous(plan, view)


def bit_field(plan: Plan, value: Any, name: str, first_bit: int, count: int, written: bool = False) -> View | None:
    if value is None:
        return None
    view = plan.array(value, name, written)
    if view.dtype.kind not in "iu":
        raise TypeError(f"{name} is {view.dtype.name}, and bits are packed in integers")
    if first_bit + count > 8 * view.size * view.dtype.size:
        raise ValueError(f"{name} has {8 * view.size * view.dtype.size} bits, and the call needs {first_bit + count}")
    if written and not view.is_contiguous:
        raise ValueError(f"{name} must be contiguous")
    return contiguous(plan, view)


def check_names(options: dict[str, Any], known: Collection[str]) -> None:
    for name in options:
        if name not in known:
            raise TypeError(f"there is no argument {name!r}")


def code_from(plan: Plan, options: dict[str, Any], own: dict[str, View | Number]) -> dict[str, Any]:
    """The caller's declarations and params, with `own` among those."""
    params = options.get("params") or {}
    if not isinstance(params, dict):
        raise TypeError(f"params must be a dict, not {params.__class__.__name__}")
    members = {name: member(plan, name, value) for name, value in params.items()}
    return code_of(members | own, text(options.get("declarations"), "declarations") or "")


def validity_fields(plan: Plan, options: dict[str, Any], count: int) -> dict[str, Any]:
    if options.get("validity") is None and not options.get("validity_first_bit"):
        return {}
    first = whole(options.get("validity_first_bit", 0), "validity_first_bit", least=0)
    return {"validity": bit_field(plan, options.get("validity"), "validity", first, count), "validity_first_bit": first}


def offset_fields(plan: Plan, offsets: Any) -> dict[str, Any]:
    if offsets is None:
        return {}
    starts = plan.array(offsets, "offsets")
    if len(starts.shape) != 1 or not starts.size:
        raise ValueError(f"offsets has the shape {starts.shape}, and must be 1-D with at least one item")
    return {"offsets": contiguous(plan, starts), "offset_type": starts.dtype, "count": starts.size - 1}


def named(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, dict) or not all(isinstance(key, str) and "\0" not in key for key in value):
        raise TypeError(f"{name} must be a dict whose keys are text")
    return value


def columns_of(table: Any, name: str, model: Any = None) -> list[tuple[str, Any]]:
    """Each column with its spelling. With a `model`, the table is an output, which has the model's form or is None."""
    form = table if model is None else model
    if not isinstance(form, TABLES):
        return [(name, table)]
    keys = list(form) if isinstance(form, dict) else list(range(len(form)))
    if not keys:
        raise ValueError(f"{name} has no columns")
    if table is not None and not (
        isinstance(table, TABLES) and keys == list(table if isinstance(table, dict) else range(len(table)))
    ):
        raise ValueError(f"{name} must have the columns of a, in the same form and order")
    return [(f"{name}[{key!r}]", None if table is None else table[key]) for key in keys]


def item_fields(view: View, element: tuple[int, ...]) -> dict[str, Any]:
    """The fields of a wt_column whose items have the shape `element`."""
    if math.prod(element) == 1:
        return {"type": view.dtype, "in": view}
    return {"type": "struct", "in": view, "item_size": math.prod(element) * view.dtype.size}


class Input:
    """A call's items and its code, as the start of its fields."""

    def __init__(self, plan: Plan, a: View, options: dict[str, Any], known: Collection[str]) -> None:
        self.plan, self.options = plan, options
        check_names(options, known)
        self.view = contiguous(plan, a)
        self.shape, struct = self.view.shape, text(options.get("struct"), "struct")
        self.code = code_from(plan, options, {})
        self.element: tuple[int, ...] = ()  # the shape of one item
        if struct is not None:
            if not self.shape:
                raise ValueError("a has no axes, and with struct its last one holds each item")
            self.shape, self.element = self.shape[:-1], self.shape[-1:]
            self.code |= {"item_struct": struct, "item_size": self.element[0] * self.view.dtype.size}
        self.count = math.prod(self.shape)
        self.fields: dict[str, Any] = {
            "type": self.view.dtype if struct is None else "struct",
            "in": self.view,
            "count": self.count,
            "device_count": plan.word(options.get("device_count"), "device_count"),
            "code": self.code,
        }
        self.fields |= validity_fields(plan, options, self.count)

    def take_operator(self, op: Any, dtype: Any, out: View | None) -> tuple[DType, tuple[int, ...]]:
        """Gives the type and the shape of one result."""
        options, own = self.options, text(op, "op")
        if own is None or (own.isidentifier() and own not in (*OPERATORS, "a", "b")):
            raise ValueError(f"op is {op!r}, and must be an expression or one of {', '.join(OPERATORS)}")
        self.code |= {name: text(options.get(name), name) for name in ("map", "identity")}
        self.code |= {"op": None if op in OPERATORS else op, "commutative": options.get("commutative")}

        usual = widened(self.view.dtype) if op in ("sum", "product") else self.view.dtype
        usual = float_for(usual) if op in MOMENTS else usual
        result = dtype_of(dtype, "dtype") if dtype is not None else out.dtype if out else usual
        element = self.element if op not in OPERATORS else ()
        if options.get("out_struct") is not None:
            if not isinstance(options["out_struct"], tuple | list) or len(options["out_struct"]) != 2:
                raise TypeError("out_struct must be a struct's name and its number of items")
            name, length = options["out_struct"]
            element = (whole(length, "out_struct's length", least=1),)
            self.code |= {"out_struct": text(name, "out_struct"), "out_size": element[0] * result.size}
        elif element and result != self.view.dtype:
            raise TypeError(f"the result is {result.name}, and without out_struct it must be {self.view.dtype.name}")
        keeps_bools = self.view.dtype == BOOL and op in ("min", "max", "or", "xor", "minmax", "argmin", "argmax")
        if result == BOOL and not (keeps_bools and self.code["map"] is None):
            raise TypeError(f"op {op!r} may give numbers other than 0 and 1, so it needs a dtype other than bool")
        init = self.plan.scalar(options.get("init"), "init", result, math.prod(element))
        if result == BOOL and not isinstance(init, View):
            init = init != 0 if init is not None else True if op == "min" else None  # a byte's greatest is no bool
        self.fields |= {
            "op": op if op in OPERATORS else "custom",
            "out_type": "struct" if element else result,
            "init": init,
        }
        return result, element

    def take_segments(self, offsets: Any, length: Any, keys: Any, inner: Any) -> dict[str, Any]:
        segments: dict[str, Any] = {"length": None if length is None else whole(length, "length", least=1)}
        segments |= offset_fields(self.plan, offsets)
        if keys is not None:
            runs = column(self.plan, keys, "keys", self.count)
            segments |= {"keys": runs, "key_type": runs.dtype}
        self.fields |= {"segments": segments, "inner": None if inner is None else whole(inner, "inner", least=1)}
        return segments

    def take_test(self) -> None:
        plan, options = self.plan, self.options
        first_bit, compare = whole(options.get("first_bit", 0), "first_bit", least=0), options.get("compare")
        if compare not in (None, *COMPARISONS):
            raise ValueError(f"compare is {compare!r}, and must be one of {' '.join(COMPARISONS)}")
        if options.get("flags") is not None:
            flags = self.fields["flags"] = column(plan, options["flags"], "flags", self.count)
            if flags.dtype.size != 1:
                raise TypeError(f"flags is {flags.dtype.name}, and must be bools or bytes")
        self.fields |= {
            "mask": bit_field(plan, options.get("mask"), "mask", first_bit, self.count),
            "first_bit": first_bit,
            "compare": compare and COMPARISONS[compare],
            "value": plan.scalar(as_weak(options.get("value"), self.view.dtype), "value", self.view.dtype),
            "where": text(options.get("where"), "where"),
            "out_mask": bit_field(plan, options.get("out_mask"), "out_mask", 0, self.count, written=True),
        }

    def room(self, value: Any, name: str, dtype: DType, element: tuple[int, ...] = ()) -> View:
        """An output with room for a result of every item."""
        view = self.fields[name] = self.plan.room(self.plan.out(value, name), (self.count, *element), dtype, name)
        return view

    def launch(self, function: str, **fields: Any) -> None:
        self.plan.launch(function, self.fields | fields)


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


class Columns(Input):
    """The items that a test looks at, and the columns that move with them."""

    def __init__(self, plan: Plan, a: Any, test: dict[str, Any], known: Collection[str]) -> None:
        first, *others = (plan.array(column, name) for name, column in columns_of(a, "a"))
        super().__init__(plan, first, test, known)
        self.take_test()
        self.table, self.moved = a, [(self.fields, first.dtype, self.element)]
        if isinstance(a, dict) and test.get("where") is not None and test.get("struct") is None:
            self.fields |= {"type": None, "in": None}  # so the first column has its name, and is not `x`
            self.moved, others = [], [self.view, *others]
        for view in others:
            if view.shape[: len(self.shape)] != self.shape:
                raise ValueError(f"{view.name} has the shape {view.shape}, which must start with {self.shape}")
            element = view.shape[len(self.shape) :]
            self.moved.append((item_fields(contiguous(plan, view), element), view.dtype, element))
        columns = [fields for fields, _, _ in self.moved[len(self.moved) - len(others) :]]
        names = list(named(a, "a"))[len(a) - len(columns) :] if isinstance(a, dict) else []
        for fields, name in zip(columns, names, strict=False):
            fields["name"] = None if fields["type"] == "struct" else name
        self.fields |= {"columns": Structs("wt_column", columns), "column_count": len(columns)}

    def rooms(self, out: Any, field: str) -> list[View]:
        for (fields, dtype, element), (name, given) in zip(self.moved, columns_of(out, field, self.table), strict=True):
            fields[field] = self.plan.room(self.plan.out(given, name), (self.count, *element), dtype, name)
        return [fields[field] for fields, _, _ in self.moved]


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
    items = Columns(plan, a, test, Test.__annotations__)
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
