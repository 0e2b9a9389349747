"""Fills in wt_gather and wt_aggregate."""

import math
from typing import Any

from ._arrays import BOOL, DTYPES, FLOAT64, INT64, UINT64, DType, View, dtype_of, whole, widened
from ._axes import one_axis
from ._header import constant
from ._inputs import bit_field, check_names, code_from, columns_of, item_fields, named, spell_columns, text
from ._order_plans import find_distinct
from ._packing import Number, Structs
from ._plan import Plan, planner
from ._reading import code_of, contiguous, converted, flat, index_type, map_items, reading
from ._tables import Rows

OPERATORS = ("sum", "count", "min", "max")
LARGEST_ROW = 2**20  # bytes, in wt_gather
KEY, LEAST = "the keys of group_by", "least_key_of_group_by"  # the column and the param that it adds
FEW_GROUPS = 2**16

# Item i of a result that is [outer][taken][inner], from items that are [outer][length][inner].
TAKEN = """
auto taken(const params &p, I i) {
    const I inner = has_inner ? p.inner : 1, row = i / inner;
    const auto index = p.indices[row % p.taken];
    const u64 place = u64(index) + (index < 0 ? p.length : 0);
    return place < p.length ? p.items[(u64(row / p.taken) * p.length + place) * inner + i % inner] : 0;
}
"""


def take_by_map(plan: Plan, items: View, indices: View, axis: int, target: View, missing: View | None) -> None:
    """wt_gather takes rows alone, and not the largest."""
    bits, index, length = DTYPES[f"uint{8 * items.dtype.size}"], index_type(target), Number(items.shape[axis], UINT64)
    members: dict[str, View | Number] = {"items": items._replace(dtype=bits), "indices": indices, "length": length}
    inner = math.prod(items.shape[axis + 1 :])
    members |= {"taken": Number(indices.size, index), "inner": Number(inner, index)}
    declarations = f"typedef {index.library} I;constexpr bool has_inner = {int(bool(inner != 1))};{TAKEN}"
    code = code_of(members, declarations) | {"map": "taken(p, I(i))"}
    map_items(plan, {"count": target.size, "out_type": bits, "code": code}, target)
    if missing:
        is_missing = reading(indices, INT64, "u64($x) + ($x < 0 ? p.length : 0) >= p.length", {"length": length})
        plan.launch("reduce", is_missing | {"op": "sum", "out": missing}, is_main=False)


@planner
def take(
    plan: Plan, a: Any, indices: Any, axis: Any, out: Any, out_missing: Any, device_count: Any
) -> tuple[View, ...]:
    indices = plan.array(indices, "indices")
    if indices.dtype.kind == "f":
        raise TypeError(f"indices is {indices.dtype.name}, and must be integers")
    indices = contiguous(plan, indices) if indices.dtype.size >= 4 else converted(plan, indices, DTYPES["int32"])
    missing, count = plan.word(out_missing, "out_missing", written=True), plan.word(device_count, "device_count")
    is_table, columns, targets, rows = isinstance(a, tuple | list | dict), [], [], None
    for (name, column), (out_name, given) in zip(columns_of(a, "a"), columns_of(out, "out", a), strict=True):
        items = plan.array(column, name)
        items = flat(plan, items) if (axis is None and not is_table) or not items.shape else contiguous(plan, items)
        place = one_axis(axis or 0, len(items.shape))
        shape = [*items.shape[:place], *indices.shape, *items.shape[place + 1 :]]
        targets.append(plan.output(plan.out(given, out_name), shape, items.dtype, name=out_name))
        if rows is not None and items.shape[place] != rows:
            raise ValueError(f"{name} has {items.shape[place]} rows, and the first column has {rows}")
        rows = items.shape[place]
        element = items.shape[place + 1 :]
        if math.prod(items.shape[:place]) == 1 and 0 < math.prod(element) * items.dtype.size <= LARGEST_ROW:
            columns.append(item_fields(items, element) | {"out": targets[-1]})
        elif count:
            raise ValueError("device_count serves a take of rows alone, each of at most 1 MiB")
        else:
            take_by_map(plan, items, indices, place, targets[-1], missing)
    if columns:
        fields = {"count": indices.size, "in_count": rows, "indices": indices, "index_type": indices.dtype}
        fields |= {"columns": Structs("wt_column", columns[1:]), "column_count": len(columns) - 1}
        spell_columns(plan, columns[1:], has_own=True)
        plan.launch("gather", columns[0] | fields | {"wrap": True, "out_missing": missing, "device_count": count})
    return tuple(targets)


def quoted(name: Any) -> str:
    """A column's name as an expression, whatever text it holds."""
    return "`" + str(name).replace("`", "``") + "`"


class Query:
    """The fields of a wt_aggregate."""

    def __init__(self, plan: Plan, columns: Any, options: dict[str, Any]) -> None:
        check_names(options, Rows.__annotations__)
        self.plan, self.options = plan, options
        self.columns: dict[str, dict[str, Any]] = {}
        self.aggregations: list[dict[str, Any]] = []
        for name, column in named(columns, "columns").items():
            self.add_column(name, plan.array(column, f"columns[{name!r}]"))
        for name, given in named(options.get("validity") or {}, "validity").items():
            if name not in self.columns:
                raise ValueError(f"validity has the key {name!r}, which is no column")
            bits, first = given if isinstance(given, tuple | list) and len(given) == 2 else (given, 0)
            first = whole(first, f"the first bit of validity[{name!r}]", least=0)
            bits = bit_field(plan, bits, f"validity[{name!r}]", first, self.rows)
            self.columns[name] |= {"validity": bits, "validity_first_bit": first}

    def check_length(self, items: View) -> None:
        if self.columns and items.size != self.rows:
            raise ValueError(f"{items.name} has {items.size} items, and the first column has {self.rows}")

    def add_column(self, name: str, items: View) -> None:
        self.check_length(items)
        self.rows: int = items.size
        self.plan.spellings[f"columns[{len(self.columns)}]"] = items.name
        self.columns[name] = {"name": name, "type": items.dtype, "in": contiguous(self.plan, items)}

    def add_aggregation(self, name: str, given: Any, out: View | None) -> DType:
        """Gives the type of its results."""
        parts = [given] if isinstance(given, str) else given
        if not isinstance(parts, tuple | list) or not 1 <= len(parts) <= 4:
            raise TypeError(f'{name} must be "count", (op, value), (op, value, dtype) or (op, value, dtype, identity)')
        op, value, dtype, identity = [*parts, None, None, None][:4]
        op, value, identity = (
            text(op, f"the op of {name}"),
            text(value, name),
            text(identity, f"the identity of {name}"),
        )
        if op is None or (op.isidentifier() and op not in OPERATORS):
            raise ValueError(f"{name} has the op {op!r}, which must be an expression or one of {', '.join(OPERATORS)}")
        value = quoted(value) if value in self.columns else value
        usual = next((column["type"] for name, column in self.columns.items() if quoted(name) == value), FLOAT64)
        usual = INT64 if op == "count" else widened(usual) if op == "sum" or usual == BOOL else usual
        result = dtype_of(dtype, f"the dtype of {name}") if dtype is not None else out.dtype if out else usual
        if result == BOOL:
            raise TypeError(f"{name} may give numbers other than 0 and 1, so it needs a dtype other than bool")
        self.plan.spellings[f"aggregations[{len(self.aggregations)}]"] = name
        own = {"op": op} if op in OPERATORS else {"op": "custom", "combine": op}
        self.aggregations.append(own | {"value": value, "identity": identity, "type": result})
        return result

    def launch(self, outs: list[View], members: dict[str, View | Number], **fields: Any) -> None:
        if not self.columns:
            raise ValueError("columns is empty")
        aggregations = [each | {"out": out} for each, out in zip(self.aggregations, outs, strict=True)]
        fields |= {"columns": Structs("wt_column", list(self.columns.values())), "column_count": len(self.columns)}
        fields |= {"aggregations": Structs("wt_aggregation", aggregations), "aggregation_count": len(aggregations)}
        fields |= {"where": text(self.options.get("where"), "where"), "count": self.rows}
        self.plan.spellings |= {
            "column_count": "the number of columns",
            "aggregation_count": "the number of aggregations",
        }
        self.plan.launch("aggregate", fields | {"code": code_from(self.plan, self.options, members)})


@planner
def aggregate(
    plan: Plan, columns: Any, aggregations: Any, group: Any, groups: Any, device_count: Any, out: Any, options: Any
) -> tuple[View, ...]:
    query, targets = Query(plan, columns, options), []
    groups = None if groups is None else whole(groups, "groups", least=1)
    for name in named(out or {}, "out"):
        if name not in named(aggregations, "aggregations"):
            raise ValueError(f"out has the key {name!r}, which is no aggregation")
    for name, given in named(aggregations, "aggregations").items():
        view = plan.out((out or {}).get(name), f"out[{name!r}]")
        dtype = query.add_aggregation(f"aggregations[{name!r}]", given, view)
        targets.append(plan.output(view, () if groups is None else (groups,), dtype, name=f"out[{name!r}]"))
    count = plan.word(device_count, "device_count")
    query.launch(targets, {}, group=text(group, "group"), groups=groups, device_count=count)
    return tuple(targets)


@planner
def key_range(plan: Plan, keys: Any) -> View | None:
    """The least and the greatest key, where those tell more than the type does."""
    items = plan.array(keys, "keys")
    if items.dtype.kind == "f" or items.dtype.size == 1 or not items.size:
        return None
    ends = plan.result([2], items.dtype, "a tensor or a CuPy array")
    plan.launch("reduce", reading(items.in_memory_order(), items.dtype) | {"op": "minmax", "out": ends}, is_main=False)
    return ends


@planner
def group_by(
    plan: Plan, keys: Any, ends: Any, columns: Any, aggregations: Any, out_count: Any, options: Any
) -> tuple[View, ...]:
    """Each key that may occur gets a group, and those that have no rows are then dropped."""
    query, items = Query(plan, columns, options), plan.array(keys, "keys")
    query.check_length(items)
    if KEY in query.columns or LEAST in named(options.get("params") or {}, "params"):
        raise ValueError(f"group_by keeps the column's name {KEY!r} and the param's name {LEAST!r} for itself")
    for name, given in (("columns", columns), ("aggregations", named(aggregations, "aggregations"))):
        if len(given) >= (limit := constant(f"MAX_{name}")):
            raise ValueError(f"the number of {name} is {len(given)}, above group_by's limit of {limit - 1}")
    if ends is None and items.dtype.kind != "f" and items.dtype.size <= 2:
        least = -(2 ** (8 * items.dtype.size - 1)) if items.dtype.kind == "i" else 0
        ends = least, least + 2 ** (8 * items.dtype.size) - 1
    if ends and ends[1] < 2**63 and ends[1] - ends[0] < max(FEW_GROUPS, min(items.size, 2**30)):
        least, groups = ends[0], ends[1] - ends[0] + 1
        names, code = plan.temporary([groups], items.dtype), code_of({"least": Number(least, INT64)})
        map_items(plan, {"count": groups, "out_type": items.dtype, "code": code | {"map": "p.least + i64(i)"}}, names)
    else:
        least, groups = 0, items.size
        _, names, items = find_distinct(plan, items, False, True, False, True, None)
    query.add_column(KEY, items)
    types = [
        query.add_aggregation(f"aggregations[{name!r}]", given, None)
        for name, given in named(aggregations, "aggregations").items()
    ]
    room = max(groups, 1)
    *totals, sizes = [plan.temporary([room], dtype) for dtype in (*types, query.add_aggregation("", "count", None))]
    query.launch([*totals, sizes], {LEAST: Number(least, INT64)}, group=f"i64({quoted(KEY)}) - p.{LEAST}", groups=room)

    count = plan.count(out_count)
    found = [plan.result([groups], each.dtype, "a tensor or a CuPy array") for each in (names, *totals)]
    moved = [item_fields(each, ()) | {"out": out} for each, out in zip((names, *totals), found, strict=True)]
    fields = {"type": INT64, "in": sizes, "count": groups, "compare": "not_equal", "value": 0, "out_count": count}
    plan.launch("select", fields | {"columns": Structs("wt_column", moved), "column_count": len(moved)}, is_main=False)
    return count, *found
