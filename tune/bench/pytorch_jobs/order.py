"""Sort and top."""

import torch
from torch import Tensor

from .spec import Job, Spec, drawn_offsets


def keys(spec: Spec, count: int) -> Tensor | None:
    """As tune/workloads/keys.c has them: for an integer type, -8 to 8 stands for its whole range."""
    dtype, kind = spec.type(otherwise="f32"), spec.word("data", "normal")
    bits = 8 * dtype.itemsize

    def scaled(numbers: Tensor) -> Tensor:
        if dtype.is_floating_point:
            return numbers
        return numbers.clamp_(-7.99, 7.99).add_(8 * (dtype == torch.uint8)).mul_(2.0 ** (bits - 4))

    def rising() -> Tensor:
        return torch.linspace(-7, 7, count, dtype=torch.float64)

    def any_integers() -> Tensor:
        return torch.empty(count, dtype=dtype).random_(torch.iinfo(dtype).min, None)

    kinds = {
        "normal": lambda: scaled(torch.randn(count, dtype=torch.float64 if bits == 64 else torch.float32)),
        "uniform": lambda: torch.rand(count, dtype=dtype) if dtype.is_floating_point else any_integers(),
        "rising": lambda: scaled(rising()),
        "falling": lambda: scaled(-rising()),
        "nearly": lambda: scaled(torch.where(torch.rand(count) < 0.01, 14 * torch.rand(count) - 7, rising())),
        "equal": lambda: torch.full([count], 3),
        "two": lambda: torch.randint(2, [count]),
        "few": lambda: torch.randint(1000, [count]),
        "zipf": lambda: torch.rand(count).mul_(20).exp2_().long(),
        "range": lambda: torch.randint(2 ** (40 if bits == 64 else bits // 2), [count]) + 3 * 2 ** (bits - 5),
        "period": lambda: scaled(torch.rand(count) + 6 * (torch.arange(count) % 4096 == 0)),
        "low": lambda: torch.randint(16, [count]),
        "zeros": lambda: scaled(torch.randn(count)) * (torch.rand(count) < 1 / 3),
    }
    return kinds[kind]().to(dtype) if kind in kinds else None


def key_rows(spec: Spec, count: int) -> Tensor | None:
    """PyTorch has no row that is shorter than the others, so it is spared any such."""
    by, length, _ = spec.word("by", "whole"), min(spec.number("length", count), count), spec.word("full_rows")
    x = keys(spec, count - count % length)
    return None if x is None or spec.word("lengths", "even") != "even" else x if by == "whole" else x.view(-1, length)


def top(spec: Spec, count: int) -> Job | None:
    x, k, largest, _ = key_rows(spec, count), spec.number("k"), bool(spec.number("descending")), spec.word("indices")
    if x is None:
        return None
    if (spec.number("rank_count"), spec.number("fractions")) == (1, 1):
        median = {"median": lambda x: x.median() if x.ndim == 1 else x.median(1).values}
        return Job((x,), median | {"kthvalue": lambda x: x.kthvalue((x.shape[-1] + 1) // 2).values})
    k = min(k, x.shape[-1])
    calls = {
        "topk": lambda x: x.topk(k, largest=largest),
        "sort": lambda x: [each[..., :k] for each in x.sort(descending=largest, stable=True)],
    }
    return Job((x,), calls) if k else None


def sort_segments(spec: Spec, count: int) -> Job | None:
    """PyTorch has no segments, so it sorts all the keys and then, stably, their segments' numbers."""
    x, length, _ = keys(spec, count), spec.number("length", 1), spec.word("by")
    lengths = spec.word("lengths").replace("mixed", "random")  # the two sorts take as long for any lengths
    offsets = drawn_offsets(lengths, length, count)
    if x is None or offsets is None:
        return None

    def twice(x: Tensor, offsets: Tensor) -> Tensor:
        in_order, places = x.sort()
        return in_order[torch.bucketize(places, offsets, right=True, out_int32=True).argsort(stable=True)]

    return Job((x, offsets), {"two sorts": twice})


def sort(spec: Spec, count: int) -> Job | None:
    """PyTorch always gives the indices too, and values can only follow those."""
    if spec.word("lengths", "even") != "even":
        return sort_segments(spec, count)
    x, size = key_rows(spec, count), spec.number("values")
    options = {"descending": bool(spec.number("descending")), "stable": bool(size or spec.number("indices"))}
    if x is None or size not in (0, 1, 2, 4, 8):
        return None
    if not size:
        return Job((x,), {"sort": lambda x: x.sort(**options)})
    values = torch.zeros_like(x, dtype=getattr(torch, f"int{8 * size}"))
    return Job((x, values), {"sort and gather": lambda x, values: values.gather(-1, x.sort(**options).indices)})
