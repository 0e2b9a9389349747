"""Select, table, gather, histogram and aggregate."""

import functools
import math

import torch
from torch import Tensor

from .spec import Call, Job, Spec, uniform

PARTS = 512  # into which sums_by_group splits its rows
BURST = 3001


def percentiles(spec: Spec, count: int, dtype: torch.dtype) -> Tensor:
    """From 0 to 99; in bursts, equal for long stretches."""
    if spec.word("data") != "bursts":
        return uniform(count, dtype)
    return uniform(count // BURST + 1, dtype).repeat_interleave(BURST)[:count]


def select(spec: Spec, count: int) -> Job | None:
    test, keep, run = spec.word("test", "compare"), spec.number("keep", 50), spec.number("run", 1)
    x = percentiles(spec, count, spec.type())
    if test == "unique":
        runs, counts = (torch.rand(count) * run < 1).cumsum(0).to(x.dtype), bool(spec.number("lengths"))
        return Job((runs,), {"unique_consecutive": lambda runs: runs.unique_consecutive(return_counts=counts)})
    if test in ("flags", "mask"):
        return Job((x, x < keep), {"masked_select": torch.masked_select})
    if spec.number("indices") and spec.number("no_items"):
        return Job((x,), {"nonzero": lambda x: (x < keep).nonzero()})
    return Job((x,), {"masked_select": lambda x: x.masked_select(x < keep)}) if test == "compare" else None


def histogram(spec: Spec, count: int) -> Job | None:
    dtype, bins = spec.type(otherwise="u8"), spec.number("bins", 256)
    upper = spec.number("upper", 1 if dtype.is_floating_point else bins)
    lower = -upper // 2 if dtype == torch.int16 else 0
    power = {"uniform": 1, "skewed": 6, "constant": 0}.get(spec.word("data", "uniform"))
    if power is None:
        return None
    samples = (torch.rand(count) ** power if power else torch.full([count], 0.3)).mul_(upper).add_(lower)
    return Job((samples.to(dtype),), {"histc": lambda x: x.histc(bins, lower, lower + upper)})


def columns(spec: Spec, count: int) -> list[Tensor]:
    sizes = [size for size in (1, 2, 4, 8) for _ in range(spec.number(f"width{size}"))]
    return [uniform(count, getattr(torch, f"int{8 * size}")) for size in sizes]


def table(spec: Spec, count: int) -> Job:
    keep, _ = spec.number("keep", 50), spec.word("type")

    def by_indices(columns: list[Tensor]) -> list[Tensor]:
        rows = (columns[0] < keep).nonzero()[:, 0]
        return [column.index_select(0, rows) for column in columns]

    tested, further = percentiles(spec, count, torch.int32), columns(spec, count)
    del further[[column.dtype for column in further].index(torch.int32)]
    return Job(([tested, *further],), {"nonzero and index_select": by_indices})


def gather(spec: Spec, count: int) -> Job | None:
    rows, order = -(-count * spec.number("from", 100) // 100), spec.word("order", "random")
    indices = torch.randint(rows, [count]) if order == "random" else torch.arange(count) * rows // count
    calls = {
        "index_select": lambda indices, columns: [column.index_select(0, indices) for column in columns],
        "indexing": lambda indices, columns: [column[indices] for column in columns],
    }
    structs = [uniform(rows * spec.number("size") // 8, torch.int64).view(rows, -1)] if spec.number("structs") else []
    return (
        Job((indices.to(spec.type()), columns(spec, rows) + structs), calls) if order in ("random", "rising") else None
    )


def q6(ship_date: Tensor, discount: Tensor, quantity: Tensor, price: Tensor) -> Tensor:
    passes = (ship_date >= 8766) & (ship_date < 9131) & (discount >= 0.045) & (discount < 0.075) & (quantity < 24)
    return torch.where(passes, price * discount, 0).sum()


def sums_by_group(group: Tensor, *values: Tensor) -> Tensor:
    """For up to eight groups, in one pass. Left to split the rows itself, the compiler is several times as slow."""
    in_group = group.view(PARTS, -1, 1) == torch.arange(8, device=group.device)
    return torch.stack([torch.where(in_group, each.view(PARTS, -1, 1), 0).sum(1) for each in values]).sum(1)


def q1(ship_date: Tensor, discount: Tensor, quantity: Tensor, price: Tensor, tax: Tensor, *flags: Tensor) -> Tensor:
    group, discounted = torch.where(ship_date <= 10471, 2 * flags[0] + flags[1], 6), price * (1 - discount)
    return sums_by_group(group, quantity, price, discounted, discounted * (1 + tax), discount, torch.ones_like(tax))


def line_items(count: int, dtype: torch.dtype, width: int) -> tuple[Tensor, ...]:
    shipped, quantity = (
        8036 + uniform(count, torch.int32, 2406) + uniform(count, torch.int32, 121),
        1 + uniform(count, torch.int8, 50).to(dtype),
    )
    first = (
        shipped,
        uniform(count, torch.int8, 11).to(dtype) / 100,
        quantity,
        quantity * (900 + uniform(count, dtype, 1200)),
    )
    if width == len(first):
        return first
    returned = torch.where(shipped > 9283, 1, 2 * uniform(count, torch.uint8, 2))
    return *first, uniform(count, torch.int8, 9).to(dtype) / 100, returned, (shipped > 9298).to(torch.uint8)


EXAMPLES = {
    q1: lambda: line_items(2**24, torch.float64, 7),
    q6: lambda: line_items(2**24, torch.float64, 4),
    sums_by_group: lambda: (uniform(2**24, torch.int32, 8), uniform(2**24, torch.float32)),
}


@functools.cache
def compiled(query: Call) -> Call:
    """One compile serves every count. The first that it sees shapes its kernels, so that is a large one."""
    made = torch.compile(query, dynamic=True, fullgraph=True)
    with torch.device("cuda"):
        example = EXAMPLES[query]()
    made(*example)
    return made


def by_compiler(query: Call) -> dict[str, Call]:
    return {"torch.compile": lambda *columns: compiled(query)(*columns)}


def aggregate(spec: Spec, count: int) -> Job | None:
    query, groups = spec.word("query", "plain"), spec.number("groups", 8)
    if query in ("q1", "q6"):  # PyTorch is spared an offset and the rows past a whole part, which need more compiles
        spec.words.pop("offset", None)
        table = line_items(count - count % PARTS, torch.float64, 7 if query == "q1" else 4)
        return Job(table, by_compiler(q1 if query == "q1" else q6)) if count >= 2 * PARTS else None
    places = {
        "uniform": lambda: torch.rand(count, dtype=torch.float64) * groups,
        "zipf": lambda: torch.rand(count, dtype=torch.float64).mul_(math.log(groups + 1)).expm1_(),
        "equal": lambda: torch.full([count], 0.7 * groups, dtype=torch.float64),
        "rising": lambda: torch.arange(count, dtype=torch.float64) * groups / count,
    }.get(spec.word("data", "uniform"))
    if not places or not groups or query not in ("plain", "weighted"):
        return None
    keys, values = places().clamp_(max=groups - 0.5), uniform(count, spec.type(otherwise="f32"), 2)
    op = spec.word("op", "sum")
    spec.word("values"), op == "count" and spec.word("out")
    calls = {
        "sum": {
            "bincount": lambda keys, values: keys.bincount(values, groups),
            "index_add_": lambda keys, values: values.new_zeros(groups).index_add_(0, keys, values),
        },
        "count": {"histc": lambda keys, values: keys.histc(groups, 0, groups)},
        **{
            name: {
                "index_reduce_": lambda keys, values: values.new_zeros(groups).index_reduce_(0, keys, values, f"a{op}")
            }
            for name in ("min", "max")
        },
    }.get(op)
    if query == "plain":
        if (
            op == "sum"
            and groups == 8
            and count % PARTS == 0
            and count > PARTS
            and not spec.words.keys() - {"query", "groups", "data"}
        ):
            calls |= by_compiler(sums_by_group)
        return calls and Job((keys.to(spec.type("key")), values), calls)
    binned = {
        name: lambda x, weights, call=call: call((x * (groups / 100)).int(), weights) for name, call in calls.items()
    }
    return Job(((keys * (100 / groups)).to(spec.type("key", "f32")), values), binned)
