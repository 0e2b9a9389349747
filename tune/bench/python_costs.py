"""Times calls from Python beside PyTorch, CuPy and, if it is installed, cuda.compute. It prints Markdown tables.

Each figure is the median wall time of one call in a loop that ends by waiting for the GPU, in microseconds.
"""

import ctypes
import functools
import importlib.util
import itertools
import statistics
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable
from unittest import mock

import cupy
import numpy as np
import torch

import warptune as wt
from warptune import _planning

Loop = Callable[[int], object]
C_LOOP = "void loop(int (*f)(void *, void *, long), void *h, void *a, long size, long n) { while (n--) f(h, a, size); }"


def looped(statement: str, **names: object) -> Loop:
    """The statement stands in the loop itself, so that no call of ours adds to its time."""
    scope = {"wt": wt, "torch": torch, "cupy": cupy, **names}
    exec(f"def loop(calls):\n for _ in range(calls): {statement}", scope)
    return scope["loop"]


def looped_in_c(statement: str, **names: object) -> Loop:
    """The call of the library that the statement makes, with the same struct."""
    plans, plan = [], _planning.plan
    with mock.patch.object(_planning, "plan", lambda *given: plans.append(plan(*given)) or plans[-1]):
        looped(statement, **names)(1)
    with tempfile.NamedTemporaryFile() as library:
        subprocess.run(
            ["cc", "-O2", "-shared", "-fPIC", "-xc", "-", "-o", library.name], input=C_LOOP.encode(), check=True
        )
        loop = ctypes.CDLL(library.name).loop
    loop.argtypes = [ctypes.c_size_t] * 5
    return functools.partial(loop, *struct.unpack_from("4Q", plans[0][3][0][0]))


def microseconds(loop: Loop, calls: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    loop(calls)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e6 / calls


def row(title: str, *loops: Loop | None, turns: int = 15) -> None:
    """The loops take turns, each for about 3 ms."""
    given = [loop for loop in loops if loop]
    calls = {loop: min(max(int(3000 / min(microseconds(loop, 1) for _ in range(3))), 1), 500) for loop in given}
    turns = turns if min(calls.values()) > 1 else 3
    rounds = [{loop: microseconds(loop, calls[loop]) for loop in given} for _ in range(turns)]
    cells = [f"{statistics.median(each[loop] for each in rounds):.1f}" if loop else "" for loop in loops]
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def cuda_compute(job: str, c: cupy.ndarray) -> Loop | None:
    if job not in ("sum", "cumsum") or not importlib.util.find_spec("cuda.compute"):
        return None
    import cuda.compute as compute

    call = (
        "reduce_into(h_init=zero, d_out=cupy.empty(1, c.dtype)"
        if job == "sum"
        else "inclusive_scan(d_out=cupy.empty_like(c)"
    )
    return looped(
        f"compute.{call}, d_in=c, op=compute.OpKind.PLUS, num_items=c.size)",
        compute=compute,
        c=c,
        zero=np.zeros(1, c.dtype),
    )


JOBS = {  # ours, PyTorch's and CuPy's
    "sum": ("wt.sum(x)", "torch.sum(x)", "cupy.sum(x)"),
    "cumsum": ("wt.cumsum(x)", "torch.cumsum(x, 0)", "cupy.cumsum(x)"),
    "argmax": ("wt.argmax(x)", "torch.argmax(x)", "cupy.argmax(x)"),
    "histogram, 256 bins": (
        "wt.histogram(x, 256, (0, 1))",
        "torch.histc(x, 256, 0, 1)",
        "cupy.histogram(x, 256, (0, 1))",
    ),
    "items above 0.5": ("wt.select(x, compare='>', value=0.5)", "x[x > 0.5]", "x[x > 0.5]"),
    "sums of rows of 256": ("wt.sum(m, 1)", "torch.sum(m, 1)", "cupy.sum(m, 1)"),
    "sums of 256 columns": ("wt.sum(m, 0)", "torch.sum(m, 0)", "cupy.sum(m, 0)"),
}


def warm_calls() -> None:
    print("| 2^10 items, with out= | From C | On tensors | On CuPy's arrays |\n|---|--:|--:|--:|")
    x = torch.rand(2**10, device="cuda")
    for name, out in (("sum", x.new_empty(())), ("cumsum", torch.empty_like(x))):
        call, views = f"wt.{name}(x, out=out)", {"x": cupy.from_dlpack(x), "out": cupy.from_dlpack(out)}
        row(name, looped_in_c(call, x=x, out=out), looped(call, x=x, out=out), looped(call, **views), turns=61)
    for title, call in (("number", "wt.sum(x, out=out, initial=next(new))"), ("length", "wt.sum(next(new), out=out)")):
        news = [
            itertools.cycle([a[:n] for n in range(513, 1025)] if title == "length" else range(10**5))
            for a in (x, views["x"])
        ]
        outs = x.new_empty(()), cupy.empty((), "float32")
        row(
            f"sum with a new {title}",
            None,
            *(looped(call, x=a, out=out, new=new) for a, out, new in zip((x, views["x"]), outs, news, strict=True)),
        )


def jobs() -> None:
    print("\n| Job | Items | On tensors | PyTorch | On CuPy's arrays | CuPy | cuda.compute |\n|---|---|" + "--:|" * 5)
    for (job, (ours, torchs, cupys)), size in itertools.product(JOBS.items(), (10, 26)):
        x = torch.rand(2**size, device="cuda")
        pairs = (ours, x), (torchs, x), (ours, cupy.from_dlpack(x)), (cupys, cupy.from_dlpack(x))
        loops = [looped(statement, x=array, m=array.reshape(-1, 256)) for statement, array in pairs]
        row(f"{job} | 2^{size}", *loops, cuda_compute(job, pairs[-1][1]))


def main() -> None:
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, CuPy {cupy.__version__}; float32\n")
    warm_calls()
    jobs()


if __name__ == "__main__":
    main()
