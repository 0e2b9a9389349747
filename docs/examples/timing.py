"""How the examples time a function."""

import time
from collections.abc import Callable

import torch

CALLS = 50


def microseconds(function: Callable[..., object], *arguments: object) -> float:
    """The wall time of a call in a loop. The function must have been called before, so that its kernels are loaded."""
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(CALLS):
        function(*arguments)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / CALLS * 1e6
