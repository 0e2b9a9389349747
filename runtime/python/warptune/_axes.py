"""NumPy's axes as the library takes them: items that are [outer][length][inner], in the order of memory."""

import math
import operator
from typing import Any

from ._arrays import FLOAT32, DType, View, whole
from ._plan import Plan
from ._reading import map_items, reading

TWICE_FROM = 2**19  # items; for fewer, a second launch costs more than a map does


def one_axis(axis: Any, dimensions: int) -> int:
    number = operator.index(whole(axis, "axis"))
    if not -dimensions <= number < dimensions:
        raise ValueError(f"axis is {number}, and the array has {dimensions} dimensions")
    return number % dimensions


def work_order(a: View, out: View | None) -> list[int]:
    """Nothing can be copied into another library's `out`, so the work must then go in C order."""
    return list(range(len(a.shape))) if out and out.memory.slot is None else a.order()


class Cut:
    """An array, and the axes of it that are reduced."""

    def __init__(self, a: View, axis: Any, keepdims: Any, out: View | None = None) -> None:
        every = range(len(a.shape))
        if axis is None or (not a.shape and axis in (0, -1)):
            axes = list(every)
        else:
            axes = [one_axis(each, len(a.shape)) for each in (axis if isinstance(axis, tuple | list) else [axis])]
        if len(set(axes)) < len(axes):
            raise ValueError(f"axis is {axis}, which names an axis twice")
        order, shown = work_order(a, out), [k for k in every if keepdims or k not in axes]
        self.given, self.out, self.items = a, out, a.permuted(order)
        self.reduced = [place for place, k in enumerate(order) if k in axes]  # among the axes of `items`
        self.kept = [place for place, k in enumerate(order) if k not in axes]
        self.length = math.prod(a.shape[k] for k in axes)
        self.shape = [1 if k in axes else a.shape[k] for k in shown]  # of the result,
        self.order = [shown.index(k) for k in order if k in shown]  # and its axes in the order of memory
        self.results = math.prod(self.shape)

    def refuse_no_items(self, remedy: str = "") -> None:
        if self.length == 0:
            raise ValueError(f"a has no items along the axis, so there is no result{remedy}")

    def output(self, plan: Plan, dtype: DType) -> View:
        return plan.output(self.out, self.shape, dtype, self.order, order=self.order)

    def in_rows(self) -> View:
        return self.items.permuted(self.kept + self.reduced)

    def in_three(self) -> tuple[View, dict[str, Any]]:
        """The items as [outer][length][inner], and the fields that say so."""
        last = max((k for k in self.reduced if self.items.shape[k] != 1), default=len(self.items.shape))
        outer, inner = [k for k in self.kept if k < last], [k for k in self.kept if k > last]
        fields = {"segments": {"length": self.length}, "inner": math.prod(self.items.shape[k] for k in inner)}
        return self.items.permuted(outer + self.reduced + inner), fields

    def reduce(self, plan: Plan, target: View, expression: str = "$x", is_main: bool = True, **fields: Any) -> None:
        """`fields` are `op`, and any `init` or `ddof`."""
        op, (items, segments) = fields["op"], self.in_three()
        if self.results == 1:
            whole_array = reading(self.items.in_memory_order(), target.dtype, expression, rows=True)
            plan.launch("reduce", whole_array | fields | {"out": target}, is_main)
        elif self.results and not self.length:
            nothing = {"count": self.results, "out_type": target.dtype}
            if op in ("mean", "variance"):
                map_items(plan, nothing | {"code": {"map": "NAN"}}, target)
            else:
                map_items(
                    plan, nothing | {"code": {"map": "0"}, "init": fields.get("init"), "exclusive": True}, target, op
                )
        elif self.items.is_contiguous and not items.is_contiguous and op != "variance" and items.size >= TWICE_FROM:
            self.reduce_twice(plan, target, expression, is_main, fields)
        elif self.results:
            fields |= segments | {"out": target}
            plan.launch("reduce_segments", reading(items, target.dtype, expression) | fields, is_main)

    def reduce_twice(self, plan: Plan, target: View, expression: str, is_main: bool, fields: dict[str, Any]) -> None:
        """Where a kept axis lies between reduced ones, those inside it go first."""
        sides, op = self.items.shape, fields["op"]
        last = max(k for k in self.reduced if sides[k] != 1)
        between = max(k for k in self.kept if k < last and sides[k] != 1)
        inside = Cut(self.items, [k for k in self.reduced if k > between], keepdims=True)
        is_half = target.dtype.kind == "f" and target.dtype.size == 2
        parts = plan.temporary(inside.shape, FLOAT32 if is_half else target.dtype)
        inside.reduce(plan, parts, expression, is_main, op=op)
        outside = Cut(parts, self.reduced, keepdims=True)
        if not is_half:
            return outside.reduce(plan, target, is_main=False, **fields)
        totals = plan.temporary(target.shape, FLOAT32)
        outside.reduce(plan, totals, is_main=False, op=op)
        rounded = reading(totals, target.dtype) | {"init": fields.get("init")}
        return map_items(plan, rounded, target, "sum" if op == "mean" else op)
