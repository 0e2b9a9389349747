"""Fills in the library's own calls. It checks what the library cannot see: the arrays' types and lengths."""

import math
from collections.abc import Collection
from typing import Any

from ._arrays import BOOL, FLOAT64, INT64, UINT64, DType, View, as_weak, dtype_of, number_in, whole, widened
from ._library import Items, Operator, Test
from ._packing import Number
from ._plan import Plan, planner
from ._reading import code_of, contiguous, map_items, reading

OPERATORS = ("sum", "product", "min", "max", "and", "or", "xor", "minmax", "argmin", "argmax")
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


class Input:
    """A call's items and its code, as the start of its fields."""

    def __init__(self, plan: Plan, a: Any, options: dict[str, Any], known: Collection[str]) -> None:
        self.plan, self.options = plan, options
        check_names(options, known)
        self.view = contiguous(plan, plan.array(a, "a"))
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

    def take_validity(self, validity: Any, first_bit: Any) -> None:
        self.fields |= validity_fields(self.plan, {"validity": validity, "validity_first_bit": first_bit}, self.count)

    def take_operator(self, op: Any, dtype: Any, out: View | None) -> tuple[DType, tuple[int, ...]]:
        """Gives the type and the shape of one result."""
        options, own = self.options, text(op, "op")
        if own is None or (own.isidentifier() and own not in (*OPERATORS, "a", "b")):
            raise ValueError(f"op is {op!r}, and must be an expression or one of {', '.join(OPERATORS)}")
        self.code |= {name: text(options.get(name), name) for name in ("map", "identity")}
        self.code |= {"op": None if op in OPERATORS else op, "commutative": options.get("commutative")}

        usual = widened(self.view.dtype) if op in ("sum", "product") else self.view.dtype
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

    def take_segments(self, offsets: Any, length: Any, keys: Any) -> dict[str, Any]:
        segments: dict[str, Any] = {"length": None if length is None else whole(length, "length", least=1)}
        segments |= offset_fields(self.plan, offsets)
        if keys is not None:
            runs = column(self.plan, keys, "keys", self.count)
            segments |= {"keys": runs, "key_type": runs.dtype}
        self.fields["segments"] = segments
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

    def room_for_items(self, value: Any, name: str) -> View:
        return self.room(value, name, self.view.dtype, self.element)

    def room(self, value: Any, name: str, dtype: DType, element: tuple[int, ...] = ()) -> View:
        """An output with room for a result of every item."""
        view = self.fields[name] = self.plan.room(self.plan.out(value, name), (self.count, *element), dtype, name)
        return view

    def launch(self, function: str, **fields: Any) -> None:
        self.plan.launch(function, self.fields | fields)


@planner
def reduce(
    plan: Plan, a: Any, op: Any, dtype: Any, out: Any, validity: Any, first_bit: Any, fixed_order: Any, options: Any
) -> View:
    items, out = Input(plan, a, options, Operator.__annotations__), plan.out(out)
    gives_index = op in ("argmin", "argmax")
    result, element = items.take_operator(op, dtype, None if gives_index else out)
    items.take_validity(validity, first_bit)
    target = plan.output(out, (2,) if op == "minmax" else element, INT64 if gives_index else result)
    items.launch("reduce", fixed_order=fixed_order, **{"out_index" if gives_index else "out": target})
    if op == "minmax" and result == BOOL:  # the least of no bytes is 255
        map_items(plan, reading(target, BOOL, "$x != 0"), target)
    return target


@planner
def scan(
    plan: Plan, a: Any, op: Any, exclusive: Any, dtype: Any, out: Any, out_total: Any, fixed_order: Any, options: Any
) -> View:
    items, out = Input(plan, a, options, Operator.__annotations__), plan.out(out)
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
    dtype: Any,
    out: Any,
    out_keys: Any,
    out_count: Any,
    options: Any,
) -> View | tuple[View, ...]:
    items, given = Input(plan, a, options, Operator.__annotations__), plan.out(out)
    result, element = items.take_operator(op, dtype, given)
    segments = items.take_segments(offsets, length, keys)
    if keys is not None:
        found = plan.count(out_count), items.room(out_keys, "out_keys", segments["key_type"])
        results = items.room(out, "out", result, element)
        items.launch("reduce_segments", out_count=found[0])
        return *found, results
    count = -(-items.count // segments["length"]) if segments["length"] else segments.get("count", 0)
    target = plan.output(given, (count, *element), result)
    items.launch("reduce_segments", out=target, out_keys=plan.out(out_keys), out_count=plan.out(out_count, "out_count"))
    return target


@planner
def scan_segments(
    plan: Plan,
    a: Any,
    op: Any,
    offsets: Any,
    length: Any,
    keys: Any,
    exclusive: Any,
    dtype: Any,
    out: Any,
    options: Any,
) -> View:
    items, out = Input(plan, a, options, Operator.__annotations__), plan.out(out)
    result, element = items.take_operator(op, dtype, out)
    items.take_segments(offsets, length, keys)
    target = plan.output(out, items.shape + element, result)
    items.launch("scan_segments", out=target, exclusive=exclusive)
    return target


@planner
def select(
    plan: Plan,
    a: Any,
    indexed: Any,
    out: Any,
    out_indices: Any,
    out_count: Any,
    validity: Any,
    first_bit: Any,
    test: Any,
) -> tuple[View, ...]:
    items = Input(plan, a, test, Test.__annotations__)
    items.take_test()
    items.take_validity(validity, first_bit)
    found = [plan.count(out_count), items.room_for_items(out, "out")]
    if indexed:
        found.append(items.room(out_indices, "out_indices", INT64))
    items.launch("select", out_count=found[0], out_type=UINT64 if indexed else None)
    return tuple(found)


@planner
def partition(plan: Plan, a: Any, out: Any, out_rejected: Any, out_count: Any, test: Any) -> tuple[View, ...]:
    items = Input(plan, a, test, Test.__annotations__)
    items.take_test()
    found = plan.count(out_count), items.room_for_items(out, "out"), items.room_for_items(out_rejected, "out_rejected")
    items.launch("partition", out_count=found[0])
    return found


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
    items = Input(plan, a, options, Items.__annotations__)
    found = [plan.count(out_count), items.room_for_items(out, "out")]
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
