"""PyTorch's own sample inputs give PyTorch's values. `pytest -rP` shows how many were refused, and why."""

import collections
from collections.abc import Callable
from typing import Any

import pytest
import torch
from torch.utils._pytree import tree_map_only

import warptune as wt


def reduction(function: Callable) -> Callable:
    def call(x: torch.Tensor, dim: Any = None, keepdim: bool = False, **options: Any) -> torch.Tensor:
        """To PyTorch an empty list of axes means all of them, and to NumPy none."""
        axis = (tuple(dim) or None) if isinstance(dim, tuple | list) else dim
        return function(x, axis, keepdims=keepdim, **options)

    return call


def masked_select(x: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    x, mask = torch.broadcast_tensors(x, mask)
    return wt.select(x, flags=mask)


def nonzero(x: torch.Tensor, as_tuple: bool = False) -> Any:
    return wt.nonzero(x) if as_tuple else torch.stack(wt.nonzero(x), 1)


def unique_consecutive(x: torch.Tensor, return_inverse: bool, dim: int | None, return_counts: bool) -> Any:
    lacking = {name: True for name, given in (("return_inverse", return_inverse), ("dim", dim is not None)) if given}
    return wt.unique_consecutive(x, return_counts=return_counts, **lacking)


def along(function: Callable) -> Callable:
    """To PyTorch a 0-d tensor has one axis."""

    def call(x: torch.Tensor, *arguments: Any, **options: Any) -> Any:
        found = function(torch.atleast_1d(x), *arguments, **options)
        return found if x.ndim else tree_map_only(torch.Tensor, lambda each: each.reshape(()), found)

    return call


def var(x: torch.Tensor, dim: Any = None, unbiased: bool = True, keepdim: bool = False, correction: Any = None) -> Any:
    dim, unbiased = (None, dim) if isinstance(dim, bool) else (dim, unbiased)
    return reduction(wt.var)(x, dim, keepdim, ddof=int(unbiased) if correction is None else correction)


def topk(x: torch.Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> torch.Tensor:
    best, indices = wt.top_k(x, k, dim, smallest=not largest)
    assert torch.equal(x.gather(dim, indices), best)
    return best


def kthvalue(x: torch.Tensor, k: int, dim: int = -1, keepdim: bool = False) -> torch.Tensor:
    return wt.kth(x, [k - 1] if keepdim else k - 1, dim)


def unique(x: torch.Tensor, sorted: bool, return_inverse: bool, return_counts: bool, dim: int | None) -> Any:
    return wt.unique(x, False, return_inverse, return_counts, equal_nan=False, **({} if dim is None else {"axis": dim}))


def quantile(x: torch.Tensor, q: Any, dim: Any = None, keepdim: bool = False, interpolation: str = "linear") -> Any:
    return wt.quantile(x, q, dim, method=interpolation, keepdims=keepdim)


OURS = {
    **{name: reduction(getattr(wt, name)) for name in ("sum", "prod", "mean", "argmin", "argmax", "count_nonzero")},
    "amin": reduction(wt.min),
    "amax": reduction(wt.max),
    "cumsum": lambda x, dim, **options: wt.cumsum(x, dim, **options).view_as(x),  # NumPy gives a 0-d array an axis
    "cumprod": lambda x, dim, **options: wt.cumprod(x, dim, **options).view_as(x),
    "nonzero": nonzero,
    "masked_select": masked_select,
    "unique_consecutive": unique_consecutive,
    "bincount": wt.bincount,
    "var": var,
    "sort": along(
        lambda x, dim=-1, descending=False, stable=True: wt.sort(x, dim, descending=descending, return_indices=True)
    ),
    "argsort": along(lambda x, dim=-1, descending=False, stable=True: wt.argsort(x, dim, descending=descending)),
    "topk": along(topk),
    "kthvalue": along(kthvalue),
    "unique": unique,
    "quantile": quantile,
    "take": wt.take,
    "index_select": along(lambda x, dim, index: wt.take(x, index.view(-1), dim)),
    "histc": lambda x, bins=100, min=0, max=0: wt.histogram(x, bins, (min, max) if min != max else None)[0],
}
# PyTorch leaves the order of ties open, unless it is told to be stable.
THEIRS = {
    "sort": lambda x, dim=-1, descending=False, stable=True: tuple(x.sort(dim=dim, descending=descending, stable=True)),
    "argsort": lambda x, dim=-1, descending=False, stable=True: x.argsort(dim=dim, descending=descending, stable=True),
    "topk": lambda x, k, dim=-1, largest=True, sorted=True: x.topk(k, dim, largest).values,
    "kthvalue": lambda *arguments, **options: torch.kthvalue(*arguments, **options).values,
}
REFUSALS = ("no argument", "unexpected keyword", "a has no axes", "a is complex", "dtype is complex")


# The samples take seconds to import, so only four of the processes get these tests.
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.xdist_group(f"samples{k % 4}")) for k, name in enumerate(OURS)]
)
def test_samples(name: str) -> None:
    """Types are NumPy's, so only values and shapes are compared."""
    from torch.testing._internal.common_methods_invocations import op_db

    operator = next(each for each in op_db if each.name == name and not each.variant_test_name)
    tally = collections.Counter()
    for dtype in (torch.float32, torch.int64):
        for sample in operator.sample_inputs("cuda", dtype) if operator.supports_dtype(dtype, "cuda") else ():
            wanted = THEIRS.get(name, operator)(sample.input, *sample.args, **sample.kwargs)
            try:
                found = OURS[name](sample.input, *sample.args, **sample.kwargs)
            except (TypeError, ValueError) as error:
                assert any(text in str(error) for text in REFUSALS), f"{sample.summary()}: {error}"
                tally[str(error)] += 1
                continue
            found, wanted = tree_map_only(torch.Tensor, torch.Tensor.cpu, (found, wanted))
            torch.testing.assert_close(found, wanted, check_dtype=False, rtol=1e-4, atol=1e-4, equal_nan=True)
            tally["agree"] += 1
    print(f"{name}: {dict(tally)}")
    assert tally["agree"]
