"""PyTorch's calls for a case, from its spec. tune/workloads/ says what each family's words mean.

The data is of the same kind as the case's. PyTorch has few operators for unsigned types, so signed ones stand in.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from . import order, reductions, tables
from .spec import TYPES, Call, Job, Spec

__all__ = ["Call", "Job", "job_for", "tables"]

FAMILIES: dict[str, Callable[[Spec, int], Job | None]] = {
    "reduce": reductions.whole_array(scans=False),
    "scan": reductions.whole_array(scans=True),
    "segments": reductions.segments,
    "axes": reductions.axes,
    "arrays": reductions.arrays,
    "sort": order.sort,
    "top": order.top,
    "select": tables.select,
    "table": tables.table,
    "gather": tables.gather,
    "histogram": tables.histogram,
    "aggregate": tables.aggregate,
}


def shifted(array: Tensor | list, items: int) -> Tensor | list:
    if isinstance(array, list):
        return [shifted(each, items) for each in array]
    return array.new_empty(items + array.numel())[items:].view(array.shape).copy_(array)


def job_for(family: str, text: str, count: int, device: str) -> Job | None:
    """None where PyTorch does not have the job."""
    spec = Spec(text)
    if family not in FAMILIES or spec.word("type", "i32") not in TYPES:
        return None
    count -= count // 3 * spec.number("device_count")  # PyTorch is told it, as CUB is
    with torch.device(device):
        job, offset = FAMILIES[family](spec, count), spec.number("offset")
    if not job or spec.unread:
        return None
    return job._replace(arrays=tuple(shifted(each, offset) for each in job.arrays)) if offset else job
