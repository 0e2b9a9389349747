"""Turns NumPy's histogram and bincount into calls of the library."""

import itertools
import math
import sys
from typing import Any

from . import _numpy
from ._arrays import (
    BOOL,
    DTYPES,
    FLOAT64,
    INT64,
    UINT64,
    DType,
    View,
    dtype_of,
    float_for,
    number_in,
    whole,
)
from ._inputs import check_names, validity_fields
from ._packing import Number
from ._plan import Plan, planner
from ._reading import as_rows, code_of, contiguous, converted, map_items, reading
from ._tape import fixed, follow

MOST_CHANNELS = 4

# numpy.linspace, step for step: W is the type that it works in, and E that of the edges.
LINSPACE = """
E rounded(W edge) {
    if (sizeof(E) > 2 || sizeof(W) < 8)
        return E(edge);
    const float near = edge; // a double reaches a half through a float, which is made odd so as to round only once
    return E(near == edge || __float_as_uint(near) & 1 ? near : nextafterf(near, edge > near ? INFINITY : -INFINITY));
}
E edge(W first, W last, u64 i, u64 bins) {
    if (first > last) // the least and the greatest of no samples
        first = W(0.0f), last = W(1.0f);
    const W span = W(last - first);
    if (span - span != 0)
        return E(NAN);
    if (first == last)
        first = W(first - W(0.5f)), last = W(last + W(0.5f));
    const W step = W(W(last - first) / W(bins));
    return rounded(i == bins ? last : W(W(W(i) * step) + first));
}
"""


class Samples:
    """A call's samples, and the fields that say which of them count."""

    def __init__(
        self, plan: Plan, items: View, options: dict[str, Any], weights: Any = None, channels: Any = None
    ) -> None:
        check_names(options, _numpy.Samples.__annotations__)
        self.plan, self.accumulates, self.rows, count = plan, options.get("accumulate"), [], items.size
        self.fields: dict[str, Any] = {}
        if channels is not None:
            if not items.shape or not 0 < whole(channels, "channels") <= items.shape[-1] <= MOST_CHANNELS:
                raise ValueError(
                    f"channels is {channels}, and a has the shape {items.shape}: its last axis must hold "
                    f"at least so many samples, and at most {MOST_CHANNELS}"
                )
            self.rows, count = [channels], count // items.shape[-1]
            self.fields |= {"channels": items.shape[-1], "active_channels": channels, "count": count}
        if options.get("device_count") is not None:
            self.fields["device_count"] = plan.word(options["device_count"], "device_count")
        self.fields |= validity_fields(plan, options, count)
        self.weights = None if weights is None else plan.array(weights, "weights")
        if self.weights and self.weights.shape != items.shape:
            raise ValueError(f"weights has the shape {self.weights.shape}, and {items.name} has {items.shape}")
        if self.weights and self.fields.get("channels", 1) > 1:  # the library would say so after the edges are written
            raise ValueError("weights cannot go with channels")
        self.items = contiguous(plan, items) if self.fields or self.weights else items.in_memory_order()

    def find_ends(self, ends: View) -> None:
        fields = reading(self.items, ends.dtype, rows=True) | self.fields
        self.plan.launch("reduce", fields | {"op": "minmax", "out": ends}, is_main=False)

    def count(self, out: View | None, bins: int, dtype: DType, **fields: Any) -> View:
        """`dtype` is that of the result."""
        counts = self.plan.output(out, [*self.rows, bins], dtype)
        if self.accumulates and (not out or counts.memory is not out.memory):
            raise ValueError(f"accumulate needs an out that is contiguous {dtype.name}")
        fields |= {"out": counts, "out_type": UINT64, "bins": bins, "accumulate": self.accumulates}
        if self.weights:
            fields |= {
                "weights": contiguous(self.plan, self.weights),
                "weight_type": self.weights.dtype,
                "out_type": dtype,
            }
        if bins:
            items = as_rows(self.items) or as_rows(contiguous(self.plan, self.items)) or {}
            self.plan.launch("histogram", items | self.fields | fields)
        return counts


def bounds_of(limits: Any) -> tuple[list[float], list[DType]]:
    """The two numbers, and the types of those that are NumPy's."""
    is_sequence = isinstance(limits, tuple | list) or (type(limits).__module__ == "numpy" and limits.ndim == 1)
    if not is_sequence or len(limits) != 2 or None in map(number_in, limits):
        raise TypeError("range must be two numbers on the host")
    first, last = (follow(float, number_in(each)) for each in limits)
    if not follow(lambda first, last: math.isfinite(last - first) and first <= last, first, last):
        raise ValueError(f"range is ({first}, {last}), and must be finite and not fall")
    return [first, last], [dtype_of(each.dtype, "range") for each in limits if hasattr(each, "dtype")]


def even_edges(plan: Plan, samples: Samples, bins: int, limits: Any, out: View | None) -> View:
    items = samples.items
    if limits is None and (samples.rows or samples.accumulates):
        raise ValueError("channels and accumulate need a range, or the edges as bins")
    members: dict[str, View | Number]
    if limits is None and items.size:
        work = dtype = float_for(items.dtype)
        ends = plan.temporary([2], items.dtype)
        samples.find_ends(ends)
        members, first, last = {"ends": ends}, "p.ends[0]", "p.ends[1]"
    else:
        numbers, types = bounds_of((0, 1) if limits is None else limits)
        work, dtype = float_for(*types), float_for(items.dtype, *types)
        members = {name: Number(number, FLOAT64) for name, number in zip(("first", "last"), numbers, strict=True)}
        first, last = "p.first", "p.last"
    edges = plan.output(out, [bins + 1], dtype, name="out_edges")
    code = code_of(
        members | {"bins": Number(bins, UINT64)}, f"typedef {work.library} W;typedef {dtype.library} E;{LINSPACE}"
    )
    code["map"] = f"edge(W({first}), W({last}), i, p.bins)"
    map_items(plan, {"count": bins + 1, "out_type": dtype, "code": code}, edges)
    return edges


def host_edges(plan: Plan, bins: Any, out: View | None) -> View:
    if isinstance(bins, tuple | list) and any(type(each).__module__ == "numpy" for each in bins):
        bins = sys.modules["numpy"].asarray(bins)
    numbers = bins.tolist() if hasattr(bins, "tolist") else list(bins)
    if not isinstance(numbers, list) or None in map(number_in, numbers):
        raise TypeError("bins must be a number of bins or a 1-D list of edges")
    if not all(low <= high for low, high in itertools.pairwise(numbers)):
        raise ValueError("bins must not fall")
    usual = "int64" if all(hasattr(each, "__index__") for each in numbers) else "float64"
    edges = plan.output(out, [len(numbers)], dtype_of(getattr(bins, "dtype", usual), "bins"), name="out_edges")
    if edges.dtype == INT64 and not all(-(2**63) <= each < 2**63 for each in numbers):
        raise ValueError("bins has an edge that int64 cannot hold: pass an array of the type that you mean")
    plan.upload(edges, numbers)
    return edges


@planner
def histogram(
    plan: Plan, a: Any, bins: Any, limits: Any, weights: Any, channels: Any, out: Any, out_edges: Any, options: Any
) -> tuple[View, View]:
    items, out_edges = plan.array(a, "a"), plan.out(out_edges, "out_edges")
    samples = Samples(plan, items, options, weights, channels)
    if isinstance(bins, str | float) or (hasattr(bins, "__index__") and not hasattr(bins, "__dlpack__")):
        given = edges = even_edges(plan, samples, whole(bins, "bins", least=1), limits, out_edges)
        is_small = items.dtype.size == 8 and limits is not None and all(-(2**53) < each < 2**53 for each in limits)
    elif isinstance(bins, tuple | list | range) or type(bins).__module__ == "numpy":
        given = edges = host_edges(plan, fixed(bins), out_edges)
        is_small = False
    elif out_edges:
        raise ValueError("out_edges has no use when bins is an array of edges")
    else:
        given = plan.array(bins, "bins")
        edges, is_small = contiguous(plan, given), False
    if len(edges.shape) != 1 or edges.size < 2:
        raise ValueError(f"bins has the shape {edges.shape}, and must be 1-D with at least two edges")
    # The library compares exactly. NumPy first rounds a sample to a double, which shows from 2^53.
    if items.dtype in (INT64, UINT64) and edges.dtype.kind == "f" and not is_small:
        samples.items = converted(plan, samples.items, FLOAT64)
    dtype = samples.weights.dtype if samples.weights else INT64
    if dtype == BOOL:
        raise TypeError("weights is bool, which cannot hold their sums")
    return samples.count(
        plan.out(out), edges.size - 1, dtype, edges=edges, edge_type=edges.dtype, closed_last=True
    ), given


def whole_numbers(plan: Plan, x: Any) -> View:
    items = plan.array(x, "x")
    if items.dtype.kind == "f":
        raise TypeError(f"x is {items.dtype.name}, and must be integers")
    if len(items.shape) != 1:
        raise ValueError(f"x has the shape {items.shape}, and must be 1-D")
    return items


@planner
def bincount_range(plan: Plan, x: Any, minlength: Any, options: Any) -> View:
    items = whole_numbers(plan, x)
    whole(minlength, "minlength", least=0)
    ends = plan.result([2], DTYPES["uint8"] if items.dtype == BOOL else items.dtype, "length or out")
    Samples(plan, items, options).find_ends(ends)
    return ends


@planner
def bincount(plan: Plan, x: Any, weights: Any, minlength: Any, length: Any, out: Any, options: Any) -> View:
    items, out = whole_numbers(plan, x), plan.out(out)
    bins = out.size if length is None else whole(length, "length", least=0)
    if whole(minlength, "minlength", least=0) > bins:
        raise ValueError(f"minlength is {minlength}, above the result's length of {bins}")
    plan.spellings["bins"] = "the result's length"
    dtype = INT64 if weights is None else out.dtype if out else FLOAT64
    return Samples(plan, items, options, weights).count(out, bins, dtype, lower=0, upper=bins)
