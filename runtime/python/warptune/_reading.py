"""Gives the library an array of any strides: as it lies, as rows, or through a map that works out each address."""

from typing import Any

from ._arrays import DTYPES, INT64, UINT32, UINT64, DType, View
from ._packing import Number, Params
from ._plan import Plan

MOST_RUNS = 7  # that `params` has room for


def code_of(members: dict[str, View | Number], declarations: str = "") -> dict[str, Any]:
    """The fields of a wt_code for these params and declarations."""
    if not members:
        return {"declarations": declarations or None}
    params = Params(members)
    text = f"{params.declaration()}\n#line 1\n{declarations}"
    return {"declarations": text, "params": params, "params_size": params.layout()[1]}


def index_type(a: View) -> DType:
    """A GPU divides 32-bit numbers several times as fast."""
    return UINT32 if a.size < 2**32 else UINT64


def as_rows(a: View) -> dict[str, Any] | None:
    """The fields for an array that is contiguous, or has contiguous rows."""
    fields = {"type": a.dtype, "in": a, "count": a.size}
    if a.is_contiguous:
        return fields
    (_, stride), *inner = a.runs()
    if len(inner) == 1 and inner[0][1] == 1 and stride > inner[0][0]:
        return {**fields, "row_length": inner[0][0], "row_stride": stride * a.dtype.size}
    return None


def gathering(a: View) -> tuple[dict[str, View | Number], str]:
    """The params and the text of `item(p, i)`, which loads item i in C order."""
    runs, index = a.runs(), index_type(a)
    if len(runs) > MOST_RUNS:
        raise ValueError(
            f"{a.name} has {len(runs)} axes that do not follow each other in memory; the limit is {MOST_RUNS}"
        )
    members: dict[str, View | Number] = {"items": a}
    # Each run's quotient counts the times that it has ended, and the address then jumps to the next one's start.
    members["step"], body = Number(runs[-1][1] if runs else 0, INT64), ""
    for k in range(len(runs) - 1, 0, -1):
        length, stride = runs[k]
        if index == UINT32:  # a multiplication is quicker still
            divisor, quotient = (2**63 - 1) // length + 1, f"__umul64hi(2 * p.divisor{k}, i)"
        else:
            divisor, quotient = length, f"i / p.divisor{k}"
        members[f"divisor{k}"] = Number(divisor, UINT64)
        members[f"jump{k}"] = Number(runs[k - 1][1] - length * stride, INT64)
        body += f"i = {quotient}; at += i64(i) * p.jump{k}; "
    body = f"i64 at = i64(i) * p.step; {body}return p.items[at];"
    return members, f"auto item(const params &p, {index.library} i) {{ {body} }}"


def reading(
    a: View, dtype: DType, expression: str = "$x", members: dict[str, View | Number] | None = None, rows: bool = False
) -> dict[str, Any]:
    """The fields that give an operator `expression` as `dtype`, for each item `$x` and its index `$i` in C order."""
    fields = as_rows(a) if rows or a.is_contiguous else None
    is_plain = dtype.size >= a.dtype.size and (dtype.kind == "f" or a.dtype.kind != "f")
    if fields and expression == "$x" and is_plain:
        return {**fields, "out_type": dtype}
    own, declarations = ({}, "") if fields else gathering(a)
    item = "x" if fields else "item(p, i)"
    item = f"float({item})" if a.dtype.kind == "f" and a.dtype.size == 2 else item
    if expression == "$x" and a.dtype.kind == "f" and dtype.kind in "iu":  # NumPy wraps, and a GPU would saturate
        expression = "$x < 0 ? u64(i64($x)) : u64($x)"
    text = expression.replace("$x", item).replace("$i", f"{index_type(a).library}(i)")
    code = {**code_of(own | (members or {}), declarations), "map": text}
    return {**(fields or {"count": a.size}), "out_type": dtype, "code": code}


def map_items(plan: Plan, fields: dict[str, Any], target: View, op: str = "sum") -> None:
    """Writes each mapped item to `target`, through segments of one item. Only a scan can work in place."""
    fields = {**fields, "out": target, "op": op, "segments": {"length": 1}}
    if "in" in fields or "exclusive" in fields:
        plan.launch("scan_segments", fields, is_main=False)
    else:
        plan.launch("reduce_segments", fields | {"inner": 1}, is_main=False)


def converted(plan: Plan, a: View, dtype: DType) -> View:
    copy = plan.temporary(a.shape, dtype, a.name)
    map_items(plan, reading(a, dtype), copy)
    return copy


def contiguous(plan: Plan, a: View) -> View:
    """The array, or a copy of its bits in C order."""
    if a.is_contiguous:
        return a
    bits = DTYPES[f"uint{8 * a.dtype.size}"]
    copy = plan.temporary(a.shape, a.dtype, a.name)
    map_items(plan, reading(a._replace(dtype=bits), bits), copy)
    return copy


def flat(plan: Plan, a: View) -> View:
    return contiguous(plan, a)._replace(shape=(a.size,), strides=(1,))
