"""Turns NumPy's reductions, scans and selections into calls of the library."""

import math
import operator
from typing import Any

from ._arrays import BOOL, FLOAT32, INT64, UINT64, DType, View, dtype_of, float_for, whole, widened
from ._packing import Number
from ._plan import Plan, planner
from ._reading import MOST_RUNS, code_of, contiguous, flat, index_type, map_items, reading

BAND_ROWS = 16
LEAST_FOR_BANDS = 2**23  # items; on an H100, bands lost at 2^21 and won at 2^26

# ---- Axes and types


def one_axis(axis: Any, dimensions: int) -> int:
    number = operator.index(whole(axis, "axis"))
    if not -dimensions <= number < dimensions:
        raise ValueError(f"axis is {number}, and the array has {dimensions} dimensions")
    return number % dimensions


def split(a: View, axis: Any, keepdims: Any) -> tuple[View, int, list[int]]:
    """The array with the axes to reduce moved to the end, how many others it has, and the result's shape."""
    every = range(len(a.shape))
    if axis is None or (not a.shape and axis in (0, -1)):
        axes = list(every)
    else:
        axes = [one_axis(each, len(a.shape)) for each in (axis if isinstance(axis, tuple | list) else [axis])]
    if len(set(axes)) < len(axes):
        raise ValueError(f"axis is {axis}, which names an axis twice")
    kept = [k for k in every if k not in axes]
    shape = [a.shape[k] if k in kept else 1 for k in (every if keepdims else kept)]
    return a.permuted(kept + axes), len(kept), shape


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


def reduce_last(
    plan: Plan, a: View, kept: int, op: str, target: View, init: Any = None, is_main: bool = True, **how: Any
) -> None:
    """Reduces all but the first `kept` axes. `how` goes to `reading`, and only with `members` does order matter."""
    a = a if "members" in how else a.in_memory_order(kept)
    fields, length = {"out": target, "op": op, "init": init}, math.prod(a.shape[kept:])
    if target.size == 1:
        plan.launch("reduce", reading(a, target.dtype, rows=True, **how) | fields, is_main)
    elif "members" not in how and is_down_long_columns(a, kept):
        reduce_by_bands(plan, a, kept, op, target, init, is_main, how)
    elif target.size and length:
        fields["segments"] = {"length": length}
        plan.launch("reduce_segments", reading(a, target.dtype, **how) | fields, is_main)
    elif target.size:
        nothing = {"count": target.size, "out_type": target.dtype, "code": {"map": "0"}}
        map_items(plan, nothing | {"init": init, "exclusive": True}, target, op)


def is_down_long_columns(a: View, kept: int) -> bool:
    if not 0 < kept < len(a.shape) or a.size < LEAST_FOR_BANDS or len(a.runs()) >= MOST_RUNS:
        return False
    return a.shape[kept] >= 2 * BAND_ROWS and 0 < abs(a.strides[kept - 1]) < a.strides[-1]


def reduce_by_bands(
    plan: Plan, a: View, kept: int, op: str, target: View, init: Any, is_main: bool, how: dict[str, Any]
) -> None:
    """A segment that runs down a column uses little of each sector that it loads, unless its neighbours are near. So
    this reduces bands of a few rows, in which they are, and then the bands' results."""
    rows, step = a.shape[kept], a.strides[kept]
    bands, is_half = rows // BAND_ROWS, target.dtype.kind == "f" and target.dtype.size == 2
    parts = plan.temporary([-(-rows // BAND_ROWS), *a.shape[:kept]], FLOAT32 if is_half else target.dtype)
    for first, count, height in ((0, bands, BAND_ROWS), (bands, 1, rows % BAND_ROWS)):
        if height:
            source = a._replace(
                offset=a.offset + first * BAND_ROWS * step * a.dtype.size,
                shape=(count, *a.shape[:kept], height, *a.shape[kept + 1 :]),
                strides=(BAND_ROWS * step, *a.strides),
            )
            offset = parts.offset + first * target.size * parts.dtype.size
            part = parts._replace(offset=offset, shape=(count, *a.shape[:kept]))
            reduce_last(plan, source, kept + 1, op, part, is_main=is_main and first == 0, **how)
    totals = plan.temporary(target.shape, FLOAT32) if is_half else target
    reduce_last(plan, parts.permuted([*range(1, kept + 1), 0]), kept, op, totals, None if is_half else init, False)
    if is_half:
        map_items(plan, reading(totals, target.dtype) | {"init": init}, target, op)


def refuse_no_items(a: View, kept: int, remedy: str = "") -> None:
    if math.prod(a.shape[kept:]) == 0:
        raise ValueError(f"a has no items along the axis, so there is no result{remedy}")


@planner
def total(plan: Plan, a: Any, op: str, axis: Any, dtype: Any, out: Any, keepdims: Any, initial: Any) -> View:
    items, kept, shape = split(plan.array(a, "a"), axis, keepdims)
    out = plan.out(out)
    work = working_type(items, dtype, out, widened(items.dtype))
    init = plan.scalar(initial, "initial", work)
    if work == BOOL and not isinstance(init, View):
        init = op == "product" if init is None else init != 0
    elif init is None and op == "sum" and work.kind == "f":
        init = 0  # so that a sum of -0 is +0
    op, expression = arithmetic(op, work)
    target = plan.output(out, shape, work)
    plan.spellings["init"] = "initial"
    reduce_last(plan, items, kept, op, target, init, expression=expression)
    return target


@planner
def extreme(plan: Plan, a: Any, op: str, axis: Any, out: Any, keepdims: Any, initial: Any) -> View:
    items, kept, shape = split(plan.array(a, "a"), axis, keepdims)
    init = plan.scalar(initial, "initial", items.dtype)
    if init is None:
        refuse_no_items(items, kept, " without initial")
    elif items.dtype == BOOL and not isinstance(init, View):
        init = init != 0
    target = plan.output(plan.out(out), shape, items.dtype)
    plan.spellings["init"] = "initial"
    reduce_last(plan, items, kept, op, target, init)
    return target


@planner
def arg_extreme(plan: Plan, a: Any, op: str, axis: Any, out: Any, keepdims: Any) -> View:
    items, kept, shape = split(plan.array(a, "a"), axis if axis is None else whole(axis, "axis"), keepdims)
    refuse_no_items(items, kept)
    target = plan.output(plan.out(out), shape, INT64)
    if target.size == 1:
        plan.launch("reduce", reading(items, items.dtype, rows=True) | {"op": f"arg{op}", "out_index": target})
        return target
    best = plan.temporary(shape, items.dtype)
    reduce_last(plan, items, kept, op, best)
    members = {"best": best, "length": Number(items.shape[-1], index_type(items))}
    first = "$x == p.best[$i / p.length] || $x != $x ? i64($i % p.length) : INT64_MAX"
    reduce_last(plan, items, kept, "min", target, expression=first, members=members)
    return target


@planner
def mean(plan: Plan, a: Any, axis: Any, dtype: Any, out: Any, keepdims: Any) -> View:
    items, kept, shape = split(plan.array(a, "a"), axis, keepdims)
    result = float_for(items.dtype) if dtype is None else dtype_of(dtype, "dtype")
    if result.kind != "f":
        raise TypeError(f"dtype is {result.name}, and a mean needs a float")
    out = plan.out(out)
    target = plan.output(out, shape, float_for(result, out.dtype) if out and dtype is None else result)
    sums = plan.temporary(shape, FLOAT32) if target.dtype.size == 2 else target
    reduce_last(plan, items, kept, "sum", sums, 0)
    length: dict[str, View | Number] = {"length": Number(math.prod(items.shape[kept:]), INT64)}
    map_items(plan, reading(sums, target.dtype, "$x / double(p.length)", length), target)
    return target


@planner
def count_nonzero(plan: Plan, a: Any, axis: Any, keepdims: Any, out: Any) -> View:
    items, kept, shape = split(plan.array(a, "a"), axis, keepdims)
    target = plan.output(plan.out(out), shape, INT64)
    reduce_last(plan, items, kept, "sum", target, expression="$x" if items.dtype == BOOL else "$x != 0")
    return target


@planner
def cumulative(plan: Plan, a: Any, op: str, axis: Any, dtype: Any, out: Any) -> View:
    items, out = plan.array(a, "a"), plan.out(out)
    work = working_type(items, dtype, out, widened(items.dtype))
    if axis is not None:
        axis = one_axis(axis, len(items.shape) or 1)
    if axis is None or not items.shape:
        target, length = plan.output(out, [items.size], work), items.size
    else:
        axes = [*(k for k in range(len(items.shape)) if k != axis), axis]
        target, length = plan.output(out, items.shape, work, axes), items.shape[axis]
        items = items.permuted(axes)
    op, expression = arithmetic(op, work)
    fields = reading(items, work, expression) | {"op": op, "out": target}
    if length == items.size:
        plan.launch("scan", fields)
    elif items.size:
        plan.launch("scan_segments", fields | {"segments": {"length": length}})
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
