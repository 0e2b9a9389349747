"""Your own kernels, which policy calls run, and when they compile."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator
from typing import Any

from . import _core
from ._running import Array, DTypeLike, Prepared, Scope, runner

VECTOR_BYTES = 16
LOADED: dict[str, tuple[int, dict[str, str]]] = {}  # by name and edition: the address, and each argument's role


class Family:
    """A kernel of your own, from load_family."""

    def __init__(self, name: str, key: str) -> None:
        self.name, self._key = name, key

    def __call__(self, /, **arguments: Array | float | DTypeLike) -> None:
        """Runs the policy that was tuned for the nearest problem, and so fills the arrays that are its outputs.

        The arguments have the names that family.lua gives them. Add an underscore to one that Python keeps, as `in_`.
        """
        runner()("invoke", self._key, arguments)

    def __repr__(self) -> str:
        return f"<warptune family {self.name}({', '.join(LOADED[self._key][1])})>"


def load_family(folder: str | os.PathLike[str]) -> Family:
    """Reads a folder with a family.lua, and runs its Lua. `python -m warptune new NAME` writes one."""
    address, name, edition, roles = _core.load_family(folder)
    LOADED[f"{name} {edition}"] = address, roles
    return Family(name, f"{name} {edition}")


@contextlib.contextmanager
def _scope(**changes: Any) -> Iterator[None]:
    earlier = _core.swap_scope(tuple(Scope(*_core.scope() or ())._replace(**changes)))
    try:
        yield
    finally:
        _core.swap_scope(earlier)


def prepare(function: Callable[..., object], /, *arguments: Any, **options: Any) -> None:
    """Checks, plans and compiles what function(*arguments, **options) would run, but launches and writes nothing.

    `function` is one of this package's, or a Family. One that waits for the GPU is prepared up to its first wait.
    """
    with _scope(prepares=True), contextlib.suppress(Prepared):
        function(*arguments, **options)


def prepare_range(work: Callable[[int], object], sizes: range) -> None:
    """Prepares the calls that work(n) makes, for every n in `sizes`. It runs `work` for only some of them.

    wt.prepare_range(lambda n: wt.sum(x[:n], axis=1), range(1, 257))
    """
    if not isinstance(sizes, range):
        raise TypeError(f"sizes must be a range, not {type(sizes).__name__}")
    falling = sizes if sizes.step < 0 else sizes[::-1]
    if falling and falling[-1] < 0:
        raise ValueError(f"sizes is {sizes}, which holds a negative size")
    # The search needs each plan to serve one run of sizes, and a kernel may also depend on a size's remainder.
    for alike in filter(None, (falling[first::VECTOR_BYTES] for first in range(VECTOR_BYTES))):
        _core.prepare_range(functools.partial(prepare, work), alike[-1], alike[0], -alike.step)


def tuning(seconds: float = 10) -> contextlib.AbstractContextManager[None]:
    """Each call that this thread makes in the block is first tuned for about `seconds`, on copies of its arrays.

    The winner is stored, and serves that call and later ones, in other processes too.
    """
    if not isinstance(seconds, int | float):
        raise TypeError(f"seconds must be a number, not {type(seconds).__name__}")
    return _scope(role="tuning", setting=float(seconds))


def pinned(policy: str) -> contextlib.AbstractContextManager[None]:
    """The calls that this thread makes in the block run `policy`, which is written as policy() gives it."""
    if not isinstance(policy, str) or "\0" in policy:
        raise TypeError("policy must be text")
    return _scope(role="pinned", setting=policy)
