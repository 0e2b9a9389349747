"""GPU primitives that tune themselves, on PyTorch's and CuPy's arrays.

A call runs on its arrays' device and their library's current stream, and gives that library's arrays. Any other DLPack
or CUDA-array-interface array serves too, with `out=`.
"""

from ._core import version as __version__
from ._library import (
    bit_indices,
    count_bits,
    partition,
    reduce,
    reduce_arrays,
    reduce_segments,
    scan,
    scan_segments,
    select,
    unique_consecutive,
)
from ._numpy import (
    argmax,
    argmin,
    bincount,
    compress,
    count_nonzero,
    cumprod,
    cumsum,
    flatnonzero,
    histogram,
    max,
    mean,
    min,
    nonzero,
    prod,
    sum,
    var,
)
from ._order import argsort, kth, quantile, sort, top_k, unique
from ._running import CompileError, Error, policy
from ._tables import aggregate, group_by, take
from ._tuning import Family, load_family, pinned, prepare, prepare_range, tuning

__all__ = [
    "CompileError",
    "Error",
    "Family",
    "__version__",
    "aggregate",
    "argmax",
    "argmin",
    "argsort",
    "bincount",
    "bit_indices",
    "compress",
    "count_bits",
    "count_nonzero",
    "cumprod",
    "cumsum",
    "flatnonzero",
    "group_by",
    "histogram",
    "kth",
    "load_family",
    "max",
    "mean",
    "min",
    "nonzero",
    "partition",
    "pinned",
    "policy",
    "prepare",
    "prepare_range",
    "prod",
    "quantile",
    "reduce",
    "reduce_arrays",
    "reduce_segments",
    "scan",
    "scan_segments",
    "select",
    "sort",
    "sum",
    "take",
    "top_k",
    "tuning",
    "unique",
    "unique_consecutive",
    "var",
]
