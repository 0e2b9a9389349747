"""Reduce, scan, segments, axes and arrays."""

from collections.abc import Callable

import torch
from torch import Tensor

from .spec import Call, Job, Spec, drawn_offsets, uniform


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
        call, x, op = along(spec, 0, scans), uniform(count, spec.type()), spec.word("op")
        if op == "sum" and spec.number("nullable"):  # PyTorch's masks have a byte for each item
            return Job(
                (x, torch.rand(count) < 0.75), {"where and sum": lambda x, valid: call(torch.where(valid, x, 0))}
            )
        if not scans and spec.number("rows"):
            length, gap = spec.number("row_length"), spec.number("row_gap")
            rows = uniform(-(-count // length) * (length + gap), x.dtype).view(-1, length + gap)
            return call and Job((rows,), {op: lambda rows: call(rows[:, :length], None)})
        return call and Job((x,), {"cumsum" if scans and op == "sum" else op: call})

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
    if lengths == "even":  # PyTorch is spared a last segment that is shorter
        return matrix(spec, count // length, length, 1)
    offsets, op = drawn_offsets(lengths, length, count), spec.word("op")
    if offsets is None or op not in ("sum", "min", "max", "mean") or not spec.type().is_floating_point:
        return None
    call = {"segment_reduce": lambda x, offsets: torch.segment_reduce(x, op, offsets=offsets, unsafe=True)}
    return Job((uniform(count, spec.type()), offsets), call)


def arrays(spec: Spec, count: int) -> Job | None:
    """A norm reads and works as a sum does, and is the only sum that PyTorch has for a list."""
    op, number, out = spec.word("op"), spec.number("arrays"), spec.type("out", spec.word("type"))
    power, has_total, _ = 1 + spec.number("squares"), spec.number("total"), spec.word("each")
    weights = torch.ones(number, dtype=torch.float64)
    if spec.word("sizes", "mixed") == "mixed":
        weights = torch.rand_like(weights).mul(20).exp2() * (torch.arange(number) % 32 != 31)
    weights[0] *= 20 * number if spec.word("sizes") == "giant" else 1
    spec.word("apart")  # PyTorch is spared that
    ends = (weights.cumsum(0) / weights.sum() * count).long() // 16 * 16
    pieces = [piece for piece in uniform(count, spec.type()).tensor_split(ends[:-1].tolist()) if len(piece)]

    def norms(pieces: list[Tensor]) -> object:
        each = torch._foreach_norm(pieces, power, dtype=out)
        return torch.stack(each).norm(power) if has_total else each

    calls = {"sum": {"_foreach_norm": norms}, "max": {"_foreach_max": torch._foreach_max}}.get(op)
    return calls and Job((pieces,), calls)
