"""Turns the arguments that calls share into fields. It checks what the library cannot see: types and lengths."""

import math
from collections.abc import Collection
from typing import Any

from ._arrays import (
    BOOL,
    FLOAT64,
    INT64,
    DType,
    View,
    as_weak,
    dtype_of,
    float_for,
    number_in,
    whole,
    widened,
)
from ._packing import Number, Structs
from ._plan import Plan
from ._reading import code_of, contiguous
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


def spell_columns(plan: Plan, columns: list[dict[str, Any]], has_own: bool) -> None:
    """`has_own` says that another column comes before these, as the call's own `in`."""
    plan.spellings |= {f"columns[{k}]": fields["in"].name for k, fields in enumerate(columns)}
    plan.spellings["column_count"] = "the number of columns after the first" if has_own else "the number of columns"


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


class Columns(Input):
    """The items that a test looks at, and the columns that move with them."""

    def __init__(
        self, plan: Plan, a: Any, test: dict[str, Any], known: Collection[str], where_second: Any = None
    ) -> None:
        first, *others = (plan.array(column, name) for name, column in columns_of(a, "a"))
        super().__init__(plan, first, test, known)
        self.take_test()
        self.table, self.moved = a, [(self.fields, first.dtype, self.element)]
        has_expression = test.get("where") is not None or where_second is not None
        if isinstance(a, dict) and has_expression and test.get("struct") is None:
            if test.get("compare") is None:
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
        columns = [fields for fields in columns if fields.get("item_size") != 0]  # those have nothing to move
        self.fields |= {"columns": Structs("wt_column", columns), "column_count": len(columns)}
        spell_columns(plan, columns, has_own=self.fields["in"] is not None)

    def rooms(self, out: Any, field: str) -> list[View]:
        for (fields, dtype, element), (name, given) in zip(self.moved, columns_of(out, field, self.table), strict=True):
            fields[field] = self.plan.room(self.plan.out(given, name), (self.count, *element), dtype, name)
        return [fields[field] for fields, _, _ in self.moved]
