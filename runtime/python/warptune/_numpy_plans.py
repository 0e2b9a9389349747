"""Turns NumPy's reductions, scans and selections into calls of the library."""

import math
from typing import Any

from ._arrays import BOOL, INT64, UINT64, DType, View, dtype_of, float_for, host_number, whole, widened
from ._axes import Cut, one_axis, work_order
from ._packing import Number
from ._plan import Plan, planner
from ._reading import code_of, contiguous, flat, index_type, reading

# ---- Types


def working_type(a: View, dtype: Any, out: View | None, usual: DType) -> DType:
    """Without `dtype`, NumPy works in a type that holds both the items and `out`."""
    if dtype is not None:
        return dtype_of(dtype, "dtype")
    if out is None or out.dtype == usual:
        return usual
    if "f" in (a.dtype.kind, out.dtype.kind):
        return float_for(a.dtype, out.dtype)
    return a.dtype if out.dtype == BOOL else out.dtype


def arithmetic(op: str, dtype: DType) -> tuple[str, str]:
    """The library's operator and the expression, since NumPy's sum of bools is `or` and their product `and`."""
    return ({"sum": "max", "product": "min"}[op], "$x != 0") if dtype == BOOL else (op, "$x")


# ---- Reductions


@planner
def total(plan: Plan, a: Any, op: str, axis: Any, dtype: Any, out: Any, keepdims: Any, initial: Any) -> View:
    cut = Cut(plan.array(a, "a"), axis, keepdims, plan.out(out))
    work = working_type(cut.items, dtype, cut.out, widened(cut.items.dtype))
    init = plan.scalar(initial, "initial", work)
    if work == BOOL and not isinstance(init, View):
        init = op == "product" if init is None else init != 0
    elif init is None and op == "sum" and work.kind == "f":
        init = 0  # so that a sum of -0 is +0
    op, expression = arithmetic(op, work)
    target = cut.output(plan, work)
    plan.spellings["init"] = "initial"
    cut.reduce(plan, target, expression, op=op, init=init)
    return target


@planner
def extreme(plan: Plan, a: Any, op: str, axis: Any, out: Any, keepdims: Any, initial: Any) -> View:
    cut = Cut(plan.array(a, "a"), axis, keepdims, plan.out(out))
    init = plan.scalar(initial, "initial", cut.items.dtype)
    if init is None:
        cut.refuse_no_items(" without initial")
    elif cut.items.dtype == BOOL and not isinstance(init, View):
        init = init != 0
    target = cut.output(plan, cut.items.dtype)
    plan.spellings["init"] = "initial"
    cut.reduce(plan, target, op=op, init=init)
    return target


@planner
def arg_extreme(plan: Plan, a: Any, op: str, axis: Any, out: Any, keepdims: Any) -> View:
    cut = Cut(plan.array(a, "a"), axis if axis is None else whole(axis, "axis"), keepdims, plan.out(out))
    cut.refuse_no_items()
    target, (items, fields) = cut.output(plan, INT64), cut.in_three()
    if cut.results == 1:
        plan.launch("reduce", reading(cut.given, items.dtype, rows=True) | {"op": op, "out_index": target})
    elif cut.results:
        fields |= {"op": op, "out_indices": target, "index_type": UINT64}
        plan.launch("reduce_segments", reading(items, items.dtype) | fields)
    return target


@planner
def moment(plan: Plan, a: Any, op: str, axis: Any, dtype: Any, out: Any, keepdims: Any, ddof: Any) -> View:
    cut = Cut(plan.array(a, "a"), axis, keepdims, plan.out(out))
    result = float_for(cut.items.dtype) if dtype is None else dtype_of(dtype, "dtype")
    if result.kind != "f":
        raise TypeError(f"dtype is {result.name}, and a {op} needs a float")
    target = cut.output(plan, float_for(result, cut.out.dtype) if cut.out and dtype is None else result)
    cut.reduce(plan, target, op=op, ddof=host_number(ddof, "ddof"))
    return target


@planner
def count_nonzero(plan: Plan, a: Any, axis: Any, keepdims: Any, out: Any) -> View:
    cut = Cut(plan.array(a, "a"), axis, keepdims, plan.out(out))
    target = cut.output(plan, INT64)
    cut.reduce(plan, target, "$x" if cut.items.dtype == BOOL else "$x != 0", op="sum")
    return target


@planner
def cumulative(plan: Plan, a: Any, op: str, axis: Any, dtype: Any, out: Any) -> View:
    items, out = plan.array(a, "a"), plan.out(out)
    work = working_type(items, dtype, out, widened(items.dtype))
    if axis is not None:
        axis = one_axis(axis, len(items.shape) or 1)
    if axis is None or not items.shape:
        target, length, inner = plan.output(out, [items.size], work), items.size, 1
    else:
        order = work_order(items, out)
        target, length = plan.output(out, items.shape, work, order, order=order), items.shape[axis]
        items = items.permuted(order)
        inner = math.prod(items.shape[order.index(axis) + 1 :])
    op, expression = arithmetic(op, work)
    fields = reading(items, work, expression) | {"op": op, "out": target}
    if length == items.size:
        plan.launch("scan", fields)
    elif items.size:
        plan.launch("scan_segments", fields | {"segments": {"length": length}, "inner": inner})
    return target


# ---- Selections


@planner
def flatnonzero(plan: Plan, a: Any, out: Any, out_count: Any) -> tuple[View, View]:
    items = plan.array(a, "a")
    indices, count = plan.room(plan.out(out), [items.size], INT64, "out"), plan.count(out_count)
    fields = {"count": items.size, "out_indices": indices, "out_type": UINT64, "out_count": count}
    items = contiguous(plan, items)
    by_value = {"type": items.dtype, "in": items, "compare": "not_equal", "value": 0}
    plan.launch("select", fields | ({"flags": items} if items.dtype.size == 1 else by_value))
    return count, indices


@planner
def compress(plan: Plan, condition: Any, a: Any, axis: Any, out: Any, out_count: Any) -> tuple[View, View]:
    items, flags = plan.array(a, "a"), plan.array(condition, "condition")
    if axis is None or not items.shape:
        items = flat(plan, items)
    axis = one_axis(axis or 0, len(items.shape))
    if len(flags.shape) != 1 or flags.size > items.shape[axis]:
        raise ValueError(
            f"condition has the shape {flags.shape}, and must be 1-D with at most {items.shape[axis]} items"
        )
    items = contiguous(plan, items._replace(shape=(*items.shape[:axis], flags.size, *items.shape[axis + 1 :])))
    flags, index = contiguous(plan, flags), index_type(items)
    test: dict[str, Any] = {"flags": flags}
    if flags.size != items.size or flags.dtype.size > 1:
        sides = {"inner": math.prod(items.shape[axis + 1 :]), "length": flags.size}
        code = code_of({"condition": flags, **{name: Number(side, index) for name, side in sides.items()}})
        test = {"where": f"p.condition[{index.library}(i) / p.inner % p.length] != 0", "code": code}
    kept, count = plan.room(plan.out(out), [items.size], items.dtype, "out"), plan.count(out_count)
    plan.launch(
        "select", {"type": items.dtype, "in": items, "count": items.size, "out": kept, "out_count": count} | test
    )
    return count, kept
