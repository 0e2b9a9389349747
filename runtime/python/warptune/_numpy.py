"""The functions that have NumPy's names, arguments and results."""

from __future__ import annotations

import builtins
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ._library import Nulls
from ._running import Array, Axes, DTypeLike, awaited, runner, trimmed

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Samples(Nulls, total=False):
    """Options of histogram and bincount."""

    accumulate: bool  # add to the counts that `out` holds
    device_count: Array  # an int64 on the GPU: only so many samples count


def sum(
    a: Array,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Array = None,
    keepdims: bool = False,
    initial: float | Array = None,
) -> Array:
    """As numpy.sum. Bools and integers are summed in 64 bits, unless `dtype` says otherwise."""
    return runner()("total", a, "sum", axis, dtype, out, keepdims, initial)


def prod(
    a: Array,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Array = None,
    keepdims: bool = False,
    initial: float | Array = None,
) -> Array:
    """As numpy.prod. Bools and integers are multiplied in 64 bits, unless `dtype` says otherwise."""
    return runner()("total", a, "product", axis, dtype, out, keepdims, initial)


def min(a: Array, axis: Axes = None, out: Array = None, keepdims: bool = False, initial: float | Array = None) -> Array:
    """As numpy.min. A NaN is passed on."""
    return runner()("extreme", a, "min", axis, out, keepdims, initial)


def max(a: Array, axis: Axes = None, out: Array = None, keepdims: bool = False, initial: float | Array = None) -> Array:
    """As numpy.max. A NaN is passed on."""
    return runner()("extreme", a, "max", axis, out, keepdims, initial)


def argmin(a: Array, axis: int | None = None, out: Array = None, *, keepdims: bool = False) -> Array:
    """As numpy.argmin: the index of the first NaN, or else of the first least item."""
    return runner()("arg_extreme", a, "argmin", axis, out, keepdims)


def argmax(a: Array, axis: int | None = None, out: Array = None, *, keepdims: bool = False) -> Array:
    """As numpy.argmax: the index of the first NaN, or else of the first greatest item."""
    return runner()("arg_extreme", a, "argmax", axis, out, keepdims)


def mean(a: Array, axis: Axes = None, dtype: DTypeLike = None, out: Array = None, keepdims: bool = False) -> Array:
    """As numpy.mean. Bools and integers give float64, and 16-bit floats are summed in float32."""
    return runner()("moment", a, "mean", axis, dtype, out, keepdims, 0)


def var(
    a: Array, axis: Axes = None, dtype: DTypeLike = None, out: Array = None, ddof: float = 0, keepdims: bool = False
) -> Array:
    """As numpy.var, in one pass. The types are as in mean."""
    return runner()("moment", a, "variance", axis, dtype, out, keepdims, ddof)


def count_nonzero(a: Array, axis: Axes = None, *, keepdims: bool = False, out: Array = None) -> Array:
    """As numpy.count_nonzero, but the count stays on the GPU."""
    return runner()("count_nonzero", a, axis, keepdims, out)


def cumsum(a: Array, axis: int | None = None, dtype: DTypeLike = None, out: Array = None) -> Array:
    """As numpy.cumsum. `out` may be `a`."""
    return runner()("cumulative", a, "sum", axis, dtype, out)


def cumprod(a: Array, axis: int | None = None, dtype: DTypeLike = None, out: Array = None) -> Array:
    """As numpy.cumprod. `out` may be `a`."""
    return runner()("cumulative", a, "product", axis, dtype, out)


def flatnonzero(a: Array, *, out: Array = None, out_count: Array = None) -> Array:
    """As numpy.flatnonzero. `out` needs room for an index of every item.

    It waits for the GPU, unless `out_count` is given. That int64 then gets the number of indices, and the rest of the
    result is unspecified.
    """
    count, indices = runner()("flatnonzero", a, out, out_count)
    return indices if out_count is not None else trimmed(count, (indices, out))[0]


def nonzero(a: Array, *, out_count: Array = None) -> tuple[Array, ...]:
    """As numpy.nonzero: an array of indices for each axis. `out_count` is as in flatnonzero."""
    flat, shape = flatnonzero(a, out_count=out_count), a.shape
    if len(shape) == 0:
        raise ValueError("a has no axes, so it has no indices: use flatnonzero")
    indices = []
    for length in reversed(shape[1:]):
        indices.append(flat % (length or 1))
        flat = flat // (length or 1)
    return (flat, *reversed(indices))


def compress(
    condition: Array, a: Array, axis: int | None = None, out: Array = None, *, out_count: Array = None
) -> Array:
    """As numpy.compress: the slices of `a` along `axis` where the 1-D `condition` is not zero.

    It waits for the GPU, unless `out_count` is given. The result is then flat, with room for every item of `a`, and
    that int64 gets the number of items kept.
    """
    if out_count is not None:
        return runner()("compress", condition, a, axis, out, out_count)[1]
    count, items = runner()("compress", condition, a, axis, None, None)
    (kept,) = trimmed(count, (items, None))
    if axis is not None and len(a.shape) > 1:
        shape = list(a.shape)
        shape[axis] = 1
        others = math.prod(shape)
        shape[axis] = kept.shape[0] // others if others else count_nonzero(condition).item()
        kept = kept.reshape(shape)
    if out is None:
        return kept
    if tuple(out.shape) != tuple(kept.shape):
        raise ValueError(f"out has the shape {tuple(out.shape)}, and the result has {tuple(kept.shape)}")
    out[...] = kept
    return out


def histogram(
    a: Array,
    bins: int | Sequence[float] | Array = 10,
    range: tuple[float, float] | None = None,
    *,
    weights: Array = None,
    channels: int | None = None,
    out: Array = None,
    out_edges: Array = None,
    **options: Unpack[Samples],
) -> tuple[Array, Array]:
    """As numpy.histogram: the counts and the edges. `bins` is a number of even bins, or their edges.

    It does not wait for the GPU. So where NumPy would refuse the samples' own range as not finite, every edge is NaN.
    With `channels`, the last axis holds a pixel's samples, and each of the first so many gets a row of counts.
    """
    counts, edges = runner()("histogram", a, bins, range, weights, channels, out, out_edges, options)
    return counts, edges


def bincount(
    x: Array,
    weights: Array = None,
    *,
    minlength: int = 0,
    length: int | None = None,
    out: Array = None,
    **options: Unpack[Samples],
) -> Array:
    """As numpy.bincount. Weights are summed in float64, or in the type of `out`.

    It waits for the GPU, unless `length` or `out` sets the result's length. Items outside it are then dropped.
    """
    if length is None and out is None:
        least, greatest = awaited(runner()("bincount_range", x, minlength, options)).tolist()
        if least < 0:
            raise ValueError(f"x holds {least}, and must have no negative items")
        length = builtins.max(greatest + 1 if least <= greatest else 0, minlength)
    return runner()("bincount", x, weights, minlength, length, out, options)
