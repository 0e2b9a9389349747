"""PyTorch's calls for a case, from its spec. tune/workloads/ says what each family's words mean.

The data is of the same kind as the case's. PyTorch has few operators for unsigned types, so signed ones stand in.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

Call = Callable[..., object]
TYPES = {f"{sign}{bits}": getattr(torch, f"int{bits}") for sign in "iu" for bits in (8, 16, 32, 64)}
TYPES |= {"u8": torch.uint8, "f16": torch.float16, "bf16": torch.bfloat16, "f32": torch.float32, "f64": torch.float64}


class Job(NamedTuple):
    arrays: tuple
    calls: dict[str, Call]  # each takes the arrays, and all give the same


class Spec:
    """A word that nothing has asked for makes it another job than PyTorch's."""

    def __init__(self, text: str) -> None:
        self.words = dict(word.split("=", 1) for word in text.split())
        self.unread = set(self.words)

    def word(self, name: str, otherwise: str = "") -> str:
        self.unread.discard(name)
        return self.words.get(name, otherwise)

    def number(self, name: str, otherwise: int = 0) -> int:
        return int(self.word(name) or otherwise)

    def type(self, name: str = "type", otherwise: str = "i32") -> torch.dtype:
        return TYPES[self.word(name, otherwise)]


def uniform(count: int, dtype: torch.dtype, upper: int = 100) -> Tensor:
    if dtype.is_floating_point:
        return torch.empty(count, dtype=dtype).uniform_(0, upper)
    return torch.randint(upper, (count,), dtype=dtype)


def power_law_offsets(count: int) -> Tensor:
    ends = (4 / (1 - torch.rand(count // 4 + 1))).clamp(max=2**20).long().cumsum(0)
    return torch.cat([ends.new_zeros(1), ends[ends < count], ends.new_full([1], count)])


# ---- Reduce, scan, segments and axes


def along(spec: Spec, dim: int | None, scans: bool) -> Call | None:
    op, out = spec.word("op", "sum"), spec.type("out", spec.word("type", "i32"))
    spec.word("data"), spec.word("indices"), spec.word("no_out")
    if scans:
        return {
            "sum": lambda x, dim=dim: x.cumsum(dim, dtype=out),
            "product": lambda x, dim=dim: x.cumprod(dim, dtype=out),
            "min": lambda x, dim=dim: x.cummin(dim)[0],
            "max": lambda x, dim=dim: x.cummax(dim)[0],
        }.get(op)
    return {
        "sum": lambda x, dim=dim: x.sum(dim, dtype=out),
        "min": lambda x, dim=dim: x.amin(dim),
        "max": lambda x, dim=dim: x.amax(dim),
        "minmax": lambda x, dim=dim: x.aminmax(dim=dim),
        "argmin": lambda x, dim=dim: x.argmin(dim),
        "argmax": lambda x, dim=dim: x.argmax(dim),
        "mean": lambda x, dim=dim: x.mean(dim, dtype=out),
        "variance": lambda x, dim=dim: as_floats(x, out).var(dim, correction=0),
        "mean_variance": lambda x, dim=dim: torch.var_mean(as_floats(x, out), dim, correction=0),
    }.get(op)


def as_floats(x: Tensor, dtype: torch.dtype) -> Tensor:
    return x if x.is_floating_point() else x.to(dtype)


def whole_array(scans: bool) -> Callable[[Spec, int], Job | None]:
    def make(spec: Spec, count: int) -> Job | None:
        call = along(spec, 0, scans)
        return call and Job((uniform(count, spec.type()),), {"cumsum" if scans else spec.word("op"): call})

    return make


def matrix(spec: Spec, outer: int, length: int, inner: int) -> Job | None:
    scans = bool(spec.number("scans"))
    call, x = along(spec, 1, scans), uniform(outer * length * inner, spec.type()).view(outer, length, inner)
    if not call:
        return None
    calls = {"along the axis": call}
    # PyTorch's scan gives a thread to each column and a few to each row, so it can gain by a transposed copy.
    if scans and inner > 1:
        calls["along rows of a copy"] = lambda x: call(x.mT.contiguous(), 2).mT.contiguous()
    elif scans and outer > 1:
        calls["down columns of a copy"] = lambda x: call(x[..., 0].T.contiguous(), 0).T.contiguous()[..., None]
    return Job((x,), calls)


def axes(spec: Spec, count: int) -> Job | None:
    spec.word("dense"), spec.word("by")
    inner = min(spec.number("inner", 1), max(count, 2))
    length = min(spec.number("length", count), max(count // inner, 1))
    return matrix(spec, count // (length * inner), length, inner)


def segments(spec: Spec, count: int) -> Job | None:
    lengths, length = spec.word("lengths", "even"), min(spec.number("length", 1), count)
    if spec.word("by", "offsets") == "keys":
        return None
    if lengths == "even" and count % length == 0:
        return matrix(spec, count // length, length, 1)
    if lengths != "power" or spec.word("op") != "sum" or not spec.type().is_floating_point:
        return None
    call = {"segment_reduce": lambda x, offsets: torch.segment_reduce(x, "sum", offsets=offsets, unsafe=True)}
    return Job((uniform(count, spec.type()), power_law_offsets(count)), call)


# ---- Select and histogram


def select(spec: Spec, count: int) -> Job | None:
    test, keep, x = spec.word("test", "compare"), spec.number("keep", 50), uniform(count, spec.type())
    if test == "unique":
        runs = (torch.rand(count) * spec.number("run", 1) < 1).cumsum(0, dtype=x.dtype)
        return Job((runs,), {"unique_consecutive": torch.unique_consecutive})
    if test == "flags":
        return Job((x, uniform(count, torch.uint8) < keep), {"masked_select": torch.masked_select})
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


FAMILIES: dict[str, Callable[[Spec, int], Job | None]] = {
    "reduce": whole_array(scans=False),
    "scan": whole_array(scans=True),
    "segments": segments,
    "axes": axes,
    "select": select,
    "histogram": histogram,
}


def shifted(array: Tensor, items: int) -> Tensor:
    return array.new_empty(items + array.numel())[items:].view(array.shape).copy_(array)


def job_for(family: str, text: str, count: int, device: str) -> Job | None:
    """None where PyTorch does not have the job."""
    spec = Spec(text)
    if family not in FAMILIES or spec.word("type", "i32") not in TYPES:
        return None
    with torch.device(device):
        job, offset = FAMILIES[family](spec, count), spec.number("offset")
    if not job or spec.unread:
        return None
    return job._replace(arrays=tuple(shifted(each, offset) for each in job.arrays)) if offset else job
