"""Turns sorts, top-k and quantiles into calls of the library, which works along contiguous rows."""

from collections.abc import Sequence
from typing import Any

from ._arrays import BOOL, FLOAT32, FLOAT64, INT64, UINT64, DType, View, dtype_of, float_for, number_in, whole
from ._axes import Cut, one_axis
from ._header import constant
from ._inputs import offset_fields
from ._packing import Number, Params
from ._plan import Plan, Returned, planner
from ._reading import code_of, contiguous, flat, index_type, map_items, reading


class Rows:
    """An array as the rows along one of its axes, or as segments, and the fields that say so."""

    def __init__(self, plan: Plan, a: Any, axis: Any, offsets: Any, device_count: Any) -> None:
        given = plan.array(a, "a")
        self.plan, self.given, self.is_flat = plan, given, axis is None
        self.shape = (given.size,) if axis is None else given.shape
        self.axis = one_axis(axis or 0, len(self.shape))
        self.order = [0] if axis is None else given.order()
        self.axes = [*(k for k in self.order if k != self.axis), self.axis]
        self.length = self.shape[self.axis]
        if len(self.shape) > 1 and (offsets is not None or device_count is not None):
            raise ValueError(f"a has the shape {given.shape}, and with offsets or device_count it must be 1-D")
        self.segments = offset_fields(plan, offsets) or ({"length": self.length} if self.length < given.size else {})
        self.fields = {
            "type": given.dtype,
            "in": self.arranged(given),
            "count": given.size,
            "segments": self.segments,
            "device_count": plan.word(device_count, "device_count"),
        }

    def arranged(self, view: View) -> View:
        return contiguous(self.plan, view if self.is_flat else view.permuted(self.axes))

    def output(self, out: Any, name: str, dtype: DType, shape: Sequence[int]) -> View:
        return self.plan.output(self.plan.out(out, name), shape, dtype, self.axes, name, self.order)

    def mend_padding(self, items: View) -> None:
        """The library pads a short segment with the greatest byte, which is no bool."""
        if items.dtype == BOOL and ("offsets" in self.segments or self.fields["device_count"]):
            map_items(self.plan, reading(items, BOOL, "$x != 0"), items)

    def picked(self, out: Any, name: str, dtype: DType, length: int | None) -> View:
        """For so many items from each row or segment, or for one and no axis."""
        if "offsets" in self.segments:
            shape = [self.segments["count"], *([] if length is None else [length])]
            return self.plan.output(self.plan.out(out, name), shape, dtype, name=name)
        if length is not None:
            return self.output(out, name, dtype, [*self.shape[: self.axis], length, *self.shape[self.axis + 1 :]])
        order = [k - (k > self.axis) for k in self.axes[:-1]]
        shape = [*self.shape[: self.axis], *self.shape[self.axis + 1 :]]
        return self.plan.output(self.plan.out(out, name), shape, dtype, order, name, order)


@planner
def sort(
    plan: Plan,
    a: Any,
    axis: Any,
    descending: Any,
    offsets: Any,
    device_count: Any,
    gives_items: bool,
    values: Any,
    indexed: Any,
    out: Any,
    out_values: Any,
    out_indices: Any,
) -> Returned:
    is_one_item = not gives_items and axis in (0, -1) and not plan.array(a, "a").shape  # only argsort takes that
    rows = Rows(plan, a, None if is_one_item else axis, offsets, device_count)
    outputs, fields = {}, rows.fields | {"descending": descending}
    if gives_items:
        outputs["out"] = rows.output(out, "out", rows.given.dtype, rows.shape)
    if values is not None:
        values = plan.array(values, "values")
        if values.shape != rows.given.shape:
            raise ValueError(f"values has the shape {values.shape}, and a has {rows.given.shape}")
        fields |= {"values": rows.arranged(values), "value_type": values.dtype}
        outputs["out_values"] = rows.output(out_values, "out_values", values.dtype, rows.shape)
    elif out_values is not None:
        raise ValueError("out_values needs values")
    if indexed:
        fields["out_type"] = UINT64
        outputs["out_indices"] = rows.output(out_indices, "out_indices" if gives_items else "out", INT64, rows.shape)
    plan.launch("sort", fields | outputs)
    found = tuple(outputs.values())
    return found if len(found) > 1 else found[0]


def find_distinct(
    plan: Plan, given: View, indexed: Any, inverted: Any, counted: Any, equal_nan: Any, out_count: Any
) -> tuple[View, ...]:
    """Gives the count and the items, and then any of the first indices, the counts and the inverse."""
    items = flat(plan, given if indexed or inverted else given.in_memory_order())
    count, keys = plan.count(out_count), plan.result(items.shape, items.dtype, "a tensor or a CuPy array")
    firsts = plan.result(items.shape, INT64, "") if indexed else None
    lengths = plan.result(items.shape, INT64, "") if counted else None
    index = UINT64 if firsts else index_type(items)
    sources = firsts or (plan.temporary(items.shape, index) if inverted else None)
    fields = {"type": items.dtype, "count": items.size, "out": keys}
    plan.launch("sort", fields | {"in": items, "out_indices": sources, "out_type": sources and index})

    equal = "{a} == {b} || ({a} != {a} && {b} != {b})" if equal_nan and items.dtype.kind == "f" else None
    inverse = None
    if sources and inverted:  # each item's run is numbered, and the numbers are sorted back to where the items were
        runs, inverse = plan.temporary(items.shape, INT64), plan.result(given.shape, INT64, "")
        is_first = f"i > 0 && !({(equal or '{a} == {b}').format(a='p.keys[i - 1]', b='$x')})"
        plan.launch("scan", reading(keys, INT64, is_first, {"keys": keys}) | {"op": "sum", "out": runs}, is_main=False)
        back = {"type": index, "in": sources, "count": items.size, "value_type": INT64, "values": runs}
        plan.launch("sort", back | {"out_values": inverse}, is_main=False)
    fields |= {"in": keys, "out_count": count, "equal": equal and equal.format(a="a", b="b")}
    fields |= {"value_type": firsts and INT64, "values": firsts, "out_values": firsts}
    plan.launch("unique", fields | {"out_lengths": lengths, "out_type": lengths and UINT64}, is_main=False)
    return tuple(view for view in (count, keys, firsts, lengths, inverse) if view)


@planner
def distinct(plan: Plan, ar: Any, *options: Any) -> tuple[View, ...]:
    return find_distinct(plan, plan.array(ar, "ar"), *options)


@planner
def top_k(
    plan: Plan, a: Any, k: Any, axis: Any, smallest: Any, offsets: Any, device_count: Any, out: Any, out_indices: Any
) -> tuple[View, View]:
    rows, k = Rows(plan, a, axis, offsets, device_count), whole(k, "k", least=0)
    if offsets is None and k > rows.length:
        raise ValueError(f"k is {k}, and a has {rows.length} items along the axis")
    best, indices = rows.picked(out, "out", rows.given.dtype, k), rows.picked(out_indices, "out_indices", INT64, k)
    if best.size:
        outputs = {"out": best, "out_indices": indices, "out_type": UINT64}
        plan.launch("top_k", rows.fields | outputs | {"k": k, "smallest": smallest})
        rows.mend_padding(best)
    return best, indices


def host_array(numbers: Sequence[float], dtype: DType) -> Params:
    return Params({str(k): Number(number, dtype) for k, number in enumerate(numbers)})


def rank_fields(ranks: Sequence[int]) -> dict[str, Any]:
    return {"ranks": host_array(ranks, INT64), "rank_count": len(ranks)}


@planner
def kth(plan: Plan, a: Any, ranks: Any, axis: Any, offsets: Any, device_count: Any, out: Any) -> View:
    rows, given = Rows(plan, a, axis, offsets, device_count), host_list(ranks)
    places = [whole(rank, "ranks") for rank in ([ranks] if given is None else given)]
    for rank in places if offsets is None else ():
        if not -rows.length <= rank < rows.length:
            raise ValueError(f"ranks has {rank}, and a has {rows.length} items along the axis")
    target = rows.picked(out, "out", rows.given.dtype, None if given is None else len(places))
    plan.spellings["rank_count"] = "the number of ranks"
    if target.size:
        plan.launch("kth", rows.fields | rank_fields(places) | {"out": target})
        rows.mend_padding(target)
    return target


# ---- Quantiles

# Result i is a quantile of one row of `items`. A row is sorted, or has the two items around each quantile and then the
# greatest. The arithmetic is NumPy's: Q is the type of q, W the one that it works in, and R that of the result.
QUANTILE = """
R quantile(const params &p, u64 i, Q q) {
    const auto *row = p.items + i % p.rows * p.width;
    const Q place = Q(p.length - 1) * (q > 1 ? Q(1) : q > 0 ? q : Q(0));
    const u64 low = u64(place) < p.length ? u64(place) : p.length - 1;
    const auto *pair = row + (p.is_sorted ? low : i / p.rows * 2);
    const auto a = pair[0], b = pair[low + 1 < p.length], greatest = row[p.width - 1];
    const Q t = place - Q(low);
    const auto between = [&](Q share) {
        const W span = W(b) - W(a);
        return R(share < 0.5 ? W(a) + span * W(share) : W(b) - span * W(1 - share));
    };
    return greatest != greatest ? R(greatest) : R(%s);
}
"""
METHODS = {
    "linear": "between(t)",
    "midpoint": "between(t > 0 ? 0.5 : 0)",
    "lower": "a",
    "higher": "t > 0 ? b : a",
    "nearest": "t > 0.5 || (t == 0.5 && low % 2) ? b : a",
}
AT_ONCE = 11  # the fractions that `params` has room for


def host_list(value: Any) -> list[Any] | None:
    is_list = isinstance(value, tuple | list | range) or (type(value).__module__ == "numpy" and value.ndim == 1)
    return list(value) if is_list else None


def host_fractions(q: Any) -> tuple[list[float], tuple[int, ...], DType | None] | None:
    """The numbers, their shape, and their type unless it is Python's own."""
    given = host_list(q)
    if given is None and number_in(q) is None:
        return None
    listed = [q] if given is None else given
    numbers: list[Any] = [number_in(each) for each in listed]
    for each, number in zip(listed, numbers, strict=True):
        if number is None or not 0 <= number <= 1:
            raise ValueError(f"q has {each}, and must be numbers from 0 to 1")
    usual = INT64 if numbers and all(isinstance(each, int) for each in numbers) else FLOAT64
    dtype = dtype_of(q.dtype, "q") if hasattr(q, "dtype") else None if given is None and usual == FLOAT64 else usual
    return numbers, () if given is None else (len(numbers),), dtype


def ranked(plan: Plan, items: View, rows: int, length: int, fractions: list[float]) -> dict[str, View | Number]:
    """The params that QUANTILE reads. Without `fractions` the rows are sorted."""
    places = rank_fields([0, 1] * len(fractions) + [0])
    places["fractions"] = host_array([each for each in fractions for _ in range(2)] + [1], FLOAT64)
    width = places["rank_count"] if fractions else length
    picked = plan.temporary([rows, width], items.dtype)
    fields = {"type": items.dtype, "in": contiguous(plan, items), "count": items.size, "out": picked}
    fields |= {"segments": {"length": length} if rows > 1 else None}
    plan.launch(*(("kth", fields | places) if fractions else ("sort", fields)))
    sizes = {"rows": rows, "width": width, "length": length, "is_sorted": int(not fractions)}
    return {"items": picked, **{name: Number(size, UINT64) for name, size in sizes.items()}}


@planner
def quantile(plan: Plan, a: Any, q: Any, axis: Any, out: Any, method: Any, keepdims: Any) -> View:
    cut, host = Cut(plan.array(a, "a"), axis, keepdims), host_fractions(q)
    if not isinstance(method, str) or method not in METHODS:
        raise ValueError(f"method is {method!r}, and must be one of {', '.join(METHODS)}")
    cut.refuse_no_items()
    on_gpu = None if host else contiguous(plan, plan.array(q, "q"))
    numbers, sides, kind = host or ([], on_gpu.shape, on_gpu.dtype)  # type: ignore[union-attr]
    items, is_whole = cut.in_rows(), kind is not None and kind.kind != "f"
    if method == "linear" and is_whole:
        method = "lower"
    strong = [kind] if kind and not is_whole else []
    result = float_for(items.dtype, *strong) if method in ("linear", "midpoint") else items.dtype
    order = [*range(len(sides)), *(len(sides) + k for k in cut.order)]
    target = plan.output(plan.out(out), [*sides, *cut.shape], result, order, order=order)
    if not target.size:
        return target

    fraction = FLOAT32 if kind == FLOAT32 else FLOAT64
    is_few = fraction == FLOAT64 and 2 * len(numbers) < constant("MAX_RANKS")  # wt_kth works in doubles
    members = ranked(plan, items, cut.results, cut.length, numbers if is_few else [])
    types = {"Q": fraction, "W": float_for(result, FLOAT32), "R": result}
    text = "".join(f"typedef {dtype.library} {name};" for name, dtype in types.items())
    text += QUANTILE.replace("%s", METHODS[method])

    def write(first: int, count: int, fractions: dict[str, View | Number], chosen: str) -> None:
        code = code_of(members | fractions, text) | {"map": f"quantile(p, i, Q({chosen}))"}
        part = target._replace(offset=target.offset + first * cut.results * result.size)
        map_items(plan, {"count": count * cut.results, "out_type": result, "code": code}, part)

    if on_gpu:
        write(0, on_gpu.size, {"q": on_gpu}, "p.q[i / p.rows]")
    for first in range(0, len(numbers), AT_ONCE):
        some = numbers[first : first + AT_ONCE]
        padded = {f"q{k}": Number(each, FLOAT64) for k, each in enumerate((some + [0] * AT_ONCE)[:AT_ONCE])}
        chosen = "".join(f"i / p.rows == {k} ? p.q{k} : " for k in range(1, AT_ONCE)) + "p.q0"
        write(first, len(some), dict(padded), chosen)
    return target
