"""Sorts, and what rests on the order of items. That order is NumPy's: the zeros are equal, and NaN is greatest."""

from collections.abc import Sequence
from typing import Literal

from ._running import Array, Axes, runner, trimmed


def sort(
    a: Array,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
    values: Array = None,
    return_indices: bool = False,
    offsets: Array = None,
    device_count: Array = None,
    out: Array = None,
    out_values: Array = None,
    out_indices: Array = None,
) -> Array:
    """As numpy.sort. Every sort is stable, whatever `kind` and `stable` say. `out` may be `a`.

    After the sorted items come any `values`, which move with them, and with `return_indices` or `out_indices` what
    argsort gives. With `offsets`, each of those segments of a 1-D array is sorted by itself.
    """
    indexed = return_indices or out_indices is not None
    outs = out, out_values, out_indices
    return runner()("sort", a, axis, descending, offsets, device_count, True, values, indexed, *outs)


def argsort(
    a: Array,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
    offsets: Array = None,
    device_count: Array = None,
    out: Array = None,
) -> Array:
    """As numpy.argsort, and stable, when `descending` too. With `offsets`, indices count from their segment's start."""
    return runner()("sort", a, axis, descending, offsets, device_count, False, None, True, None, None, out)


def unique(
    ar: Array,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    equal_nan: bool = True,
    out_count: Array = None,
) -> Array:
    """As numpy.unique, of all the items.

    It waits for the GPU, unless `out_count` is given. That int64 then gets the number of distinct items, and the rest
    of each result but the inverse is unspecified.
    """
    count, *found = runner()("distinct", ar, return_index, return_inverse, return_counts, equal_nan, out_count)
    inverse = [found.pop()] if return_inverse else []
    if out_count is None:
        found = list(trimmed(count, *[(array, None) for array in found]))
    place = 2 if return_index else 1
    results = (*found[:place], *inverse, *found[place:])
    return results if len(results) > 1 else results[0]


def top_k(
    a: Array,
    k: int,
    axis: int | None = -1,
    *,
    smallest: bool = False,
    offsets: Array = None,
    device_count: Array = None,
    out: Array = None,
    out_indices: Array = None,
) -> tuple[Array, Array]:
    """The `k` greatest items along `axis`, or the `smallest`, and their indices: best first, and ties by index.

    With `offsets` there is a row for each segment of a 1-D array. Where one has under `k` items, the other indices
    are -1.
    """
    found: tuple[Array, Array] = runner()("top_k", a, k, axis, smallest, offsets, device_count, out, out_indices)
    return found


def kth(
    a: Array,
    ranks: int | Sequence[int],
    axis: int | None = -1,
    *,
    offsets: Array = None,
    device_count: Array = None,
    out: Array = None,
) -> Array:
    """What numpy.take(numpy.sort(a, axis), ranks, axis) gives, without the sort. Rank -1 is the greatest item."""
    return runner()("kth", a, ranks, axis, offsets, device_count, out)


def quantile(
    a: Array,
    q: float | Sequence[float] | Array,
    axis: Axes = None,
    out: Array = None,
    *,
    method: Literal["linear", "lower", "higher", "midpoint", "nearest"] = "linear",
    keepdims: bool = False,
) -> Array:
    """As numpy.quantile. Up to seven `q` on the host need no sort. One on the GPU is clamped to [0, 1]."""
    return runner()("quantile", a, q, axis, out, method, keepdims)
