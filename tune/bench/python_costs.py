"""Times calls from Python beside PyTorch, CuPy and, if it is installed, cuda.compute. It prints Markdown tables.

Each figure is the median wall time of one call in a loop that ends by waiting for the GPU, in microseconds.
Arguments choose the tables: warm, peers and functions. Any others keep only the functions whose call has that text.
"""

import ctypes
import functools
import importlib.util
import itertools
import re
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import ClassVar
from unittest import mock

import cupy
import numpy as np
import torch

import warptune as wt
from warptune import _planning

Loop = Callable[[int], object]
COUNTS = (5003, 1_000_003, 16_000_057)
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


def peers() -> None:
    print("\n| Job | Items | On tensors | PyTorch | On CuPy's arrays | CuPy | cuda.compute |\n|---|---|" + "--:|" * 5)
    for (job, (ours, torchs, cupys)), size in itertools.product(JOBS.items(), (10, 26)):
        x = torch.rand(2**size, device="cuda")
        pairs = (ours, x), (torchs, x), (ours, cupy.from_dlpack(x)), (cupys, cupy.from_dlpack(x))
        loops = [looped(statement, x=array, m=array.reshape(-1, 256)) for statement, array in pairs]
        row(f"{job} | 2^{size}", *loops, cuda_compute(job, pairs[-1][1]))


class Inputs(dict):
    """The arrays that FUNCTIONS names, each made when it is first used. Most have about `n` items."""

    RECIPES: ClassVar = {
        "x": "torch.randn(n)",
        "half": "x.bfloat16()",
        "shifted": "torch.randn(n + 1)[1:]",
        "zipf": "(1 / (1 - torch.rand(n))).clamp(max=9999).long()",
        "few": "torch.randint(50, [n])",
        "ids": "torch.randint(max(n // 8, 1), [n]) << 20",
        "places": "torch.randint(n, [n])",
        "m7": "x[: n // 7 * 7].view(-1, 7)",
        "m1001": "x[: n // 1001 * 1001].view(-1, 1001)",
        "logits": "torch.randn(max(n // 50257, 1), 50257).bfloat16()",
        "images": "torch.randn(max(n // 12544, 2), 64, 14, 14)",
        "rows": "torch.randint(len(m1001), [len(m1001)])",
        "grads": "[torch.randn(max(int(n / 300 * 4 * (k / 300) ** 3), 1)) for k in range(300)]",
    }

    def __missing__(self, name: str) -> object:
        with torch.device("cuda"):
            self[name] = eval(self.RECIPES[name], {"torch": torch, "n": self["n"]}, self)
        return self[name]


FUNCTIONS = {  # our call, and PyTorch's
    "wt.sum(m7, 1)": "m7.sum(1)",
    "wt.sum(m7, 0)": "m7.sum(0)",
    "wt.sum(m1001.T, 1)": "m1001.T.sum(1)",
    "wt.sum(m1001[:, :500], 1)": "m1001[:, :500].sum(1)",
    "wt.sum(images, (0, 2, 3))": "images.sum((0, 2, 3))",
    "wt.mean(half)": "half.mean()",
    "wt.var(shifted)": "shifted.var(correction=0)",
    "wt.var(m1001, 1)": "m1001.var(1, correction=0)",
    "wt.var(images, (0, 2, 3))": "images.var((0, 2, 3), correction=0)",
    "wt.argmax(logits, 1)": "logits.argmax(1)",
    "wt.argmax(m1001, 0)": "m1001.argmax(0)",
    "wt.cumsum(m1001, 0)": "m1001.cumsum(0)",
    "wt.cumsum(m1001, 1)": "m1001.cumsum(1)",
    "wt.reduce_arrays(grads, map='x * x').sqrt_()": "torch._foreach_norm(grads)",
    "wt.sort(shifted)": "shifted.sort()",
    "wt.argsort(zipf)": "zipf.argsort(stable=True)",
    "wt.sort(m7)": "m7.sort()",
    "wt.argsort(m1001)": "m1001.argsort(stable=True)",
    "wt.sort(m1001, 0)": "m1001.sort(0)",
    "wt.argsort(logits, descending=True)": "logits.argsort(descending=True)",
    "wt.unique(zipf, return_counts=True)": "zipf.unique(return_counts=True)",
    "wt.unique(ids, return_inverse=True)": "ids.unique(return_inverse=True)",
    "wt.top_k(x, 100)": "x.topk(100)",
    "wt.top_k(zipf, 1000)": "zipf.topk(1000)",
    "wt.top_k(logits, 50)": "logits.topk(50)",
    "wt.top_k(m7, 2)": "m7.topk(2)",
    "wt.top_k(m1001, 500)": "m1001.topk(500)",
    "wt.kth(x, (n - 1) // 2)": "x.median()",
    "wt.quantile(m1001, 0.9, 1)": "m1001.quantile(0.9, 1)",
    "wt.take(x, places)": "x.take(places)",
    "wt.take(m1001, rows, 0)": "m1001.index_select(0, rows)",
    "wt.take(m1001, few[:999], 1)": "m1001.index_select(1, few[:999])",
    "wt.select((x, few, half), where='x > 1')": "(k := (x > 1).nonzero()[:, 0], x[k], few[k], half[k])",
    "wt.bincount(zipf, x, length=10000)": "zipf.bincount(x, 10000)",
    "wt.histogram(x, 99, (-9, 9), weights=x)": "x.new_zeros(99).index_add_(0, (x * 5.5 + 49.5).int(), x)",
    "wt.aggregate({'x': x, 'k': few}, {'s': ('sum', 'x')}, group='k', groups=50)": (
        "x.new_zeros(50).index_add_(0, few, x)"
    ),
    "wt.group_by(zipf, {'x': x}, {'s': ('sum', 'x')})": "grouped(zipf, x)",
    "wt.group_by(ids, {'x': x}, {'s': ('sum', 'x')})": "grouped(ids, x)",
}


def grouped(keys: torch.Tensor, x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    distinct, inverse = keys.unique(return_inverse=True)
    return distinct, x.new_zeros(len(distinct)).index_add_(0, inverse, x)


def function_loops(n: int, texts: list[str]) -> dict[str, list[Loop]]:
    inputs, loops = Inputs(n=n), {}
    for ours, theirs in FUNCTIONS.items():
        if not texts or any(text in ours for text in texts):
            names = {name: inputs[name] for name in re.findall(r"\w+", ours) if name in (*Inputs.RECIPES, "n")}
            loops[ours] = [looped(statement, grouped=grouped, **names) for statement in (ours, theirs)]
    return loops


def functions(texts: list[str]) -> None:
    print(f"\n| Call | {' | '.join(f'n = {n} | PyTorch' for n in COUNTS)} |\n|---|" + "--:|" * 2 * len(COUNTS))
    tables = [function_loops(n, texts) for n in COUNTS]
    for call in tables[0]:
        row(f"`{call}`", *(loop for table in tables for loop in table[call]), turns=5)


def main() -> None:
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, CuPy {cupy.__version__}; float32\n")
    texts = [text for text in sys.argv[1:] if text not in ("warm", "peers", "functions")]
    for name, table in {"warm": warm_calls, "peers": peers, "functions": lambda: functions(texts)}.items():
        if name in sys.argv[1:] or not sys.argv[1:] or (texts and name == "functions"):
            table()


if __name__ == "__main__":
    main()
