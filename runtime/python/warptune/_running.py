"""What the public functions share. torch.compile traces all of it."""

import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from . import _core

Array: TypeAlias = Any
"""A PyTorch tensor, a CuPy array, or any other array on a GPU that has DLPack or the CUDA array interface."""
DTypeLike: TypeAlias = Any
"""A type of PyTorch's or NumPy's, or a name such as "float32"."""
Table: TypeAlias = Any
"""An array, or a tuple, list or dict of columns that have as many rows as each other."""
Axes: TypeAlias = int | tuple[int, ...] | None

LITTLE_BYTES = 2**16
TABLES = (tuple, list, dict)
TUNE = os.path.join(os.path.dirname(__file__), "tune")


class Error(RuntimeError):
    """The driver, the GPU or NVRTC is missing or has failed."""


class CompileError(Error):
    """Your own CUDA code has a mistake. The message is the compiler's."""


class Scope(NamedTuple):
    """How a thread's calls run. The extension holds it as a plain tuple, or None."""

    role: str = "main"  # or pinned, or tuning
    setting: object = None  # the policy, or the seconds
    prepares: bool = False


class Prepared(Exception):
    """Ends a function that is being prepared, where it would wait for a result."""


def policy() -> str:
    """The policy that this thread's last call ran, and where it came from."""
    return _core.policy()


def runner() -> Callable[..., Any]:
    """The function that runs a planner, given its name and its arguments."""
    return _core.call


def traced_runner() -> Callable[..., Any]:
    from ._compiled import call

    return call  # type: ignore[no-any-return]


# torch.compile traces this in the place of `runner`. Asking it whether it is at work would slow every eager call.
runner._torchdynamo_inline = traced_runner  # type: ignore[attr-defined]


def columns_in(table: Table) -> list[Array]:
    return list(table.values() if isinstance(table, dict) else table) if isinstance(table, TABLES) else [table]


def like(table: Table, columns: Sequence[Array]) -> Table:
    """These columns, in the form that `table` has."""
    if isinstance(table, dict):
        return dict(zip(table, columns, strict=True))
    return tuple(columns) if isinstance(table, TABLES) else columns[0]


def is_eager() -> bool:
    return runner() is _core.call


def awaited(result: Array) -> Array:
    """For a result that the host is about to read."""
    if is_eager() and Scope(*_core.scope() or ()).prepares:
        raise Prepared
    return result


def trimmed(count: Array, *pairs: tuple[Array, Array | None]) -> tuple[Array, ...]:
    """Waits for `count`, and cuts each array to it. A pair is an array and the `out` that it is, or None."""
    length = awaited(count).item()
    return tuple(array[:length] if out is not None else _shrunk(array, length) for array, out in pairs)


def _shrunk(array: Array, length: int) -> Array:
    """A view would keep all the memory, so a short result is copied unless that is little."""
    if is_eager() and (array.nbytes <= LITTLE_BYTES or 2 * length >= array.shape[0]):
        return array[:length]
    return array[:length].clone() if hasattr(array, "clone") else array[:length].copy()
