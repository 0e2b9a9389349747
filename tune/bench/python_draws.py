"""Draws calls of the Python package from a seed, checks each against PyTorch, and times it beside PyTorch."""

import argparse
import collections
import datetime
import functools
import math
import multiprocessing
import os
import random
import re
import statistics
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import torch
from pytorch import cell_beside, measure, write
from pytorch_jobs import Call

import warptune as wt

WIDE, INTEGERS = ("float32", "float32", "float64"), ("uint8", "int16", "int32", "int64")
FLOATS = (*WIDE, "float16", "bfloat16")
NUMBERS = FLOATS + INTEGERS
TOLERANCES = {torch.float64: 1e-9, torch.float32: 1e-4, torch.float16: 4e-3, torch.bfloat16: 3e-2}
LARGEST_BITS, MOST_CHECKERS, WORST, TURNS = 26, 12, 12, 3
LONGEST_COLUMN = 2**18  # PyTorch takes seconds to scan a longer one

# The family, our call, PyTorch's, and the types of x. Of x's axes {axis} is one, and {axes} one, several or all. {k} is
# at most x's length along {axis}, and {bins} any number. `Draw.arrays` makes the arrays beside x.
CALLS = [
    ("reduce", "wt.sum(x, {axes})", "x.sum({axes})", NUMBERS),
    ("reduce", "wt.max(x, {axes})", "x.amax({axes})", NUMBERS),
    ("reduce", "wt.min(x, {axes})", "x.amin({axes})", NUMBERS),
    ("reduce", "wt.mean(x, {axes})", "x.mean({axes})", FLOATS),
    ("reduce", "wt.var(x, {axes})", "x.var({axes}, correction=0)", FLOATS),
    ("reduce", "wt.argmax(x, {axis})", "x.argmax({axis})", NUMBERS),
    ("reduce", "wt.argmin(x)", "x.argmin()", NUMBERS),
    ("reduce", "wt.prod(x, {axis})", "x.prod({axis})", INTEGERS),
    ("reduce", "wt.count_nonzero(x, {axes})", "x.count_nonzero({axes})", NUMBERS),
    ("scan", "wt.cumsum(x, {axis})", "x.cumsum({axis})", FLOATS),
    ("scan", "wt.cumsum(x, {axis})", "x.cumsum({axis})", INTEGERS),
    ("scan", "wt.cumprod(x, {axis})", "x.cumprod({axis})", INTEGERS),
    ("segments", "wt.reduce_segments(x, 'sum', offsets=offsets)",
     "torch.segment_reduce(x.flatten(), 'sum', offsets=offsets, unsafe=True)", FLOATS),
    ("arrays", "wt.reduce_arrays(pieces, map='x * x').sqrt_()", "torch.stack(torch._foreach_norm(pieces))", WIDE),
    ("select", "wt.select(x, compare='>', value=1)", "x[x > 1]", NUMBERS),
    ("select", "wt.flatnonzero(x)", "x.flatten().nonzero()[:, 0]", NUMBERS),
    ("select", "wt.compress(kept, x, {axis})", "x.index_select({axis}, kept.nonzero()[:, 0])", NUMBERS),
    ("select", "wt.unique_consecutive(x, return_counts=True)", "x.unique_consecutive(return_counts=True)", INTEGERS),
    ("gather", "wt.take(x, places, {axis})", "x.index_select({axis}, places)", NUMBERS),
    ("sort", "wt.sort(x, {axis})", "x.sort({axis}).values", NUMBERS),
    ("sort", "wt.argsort(x, {axis}, descending=True)", "x.argsort(dim={axis}, descending=True, stable=True)", NUMBERS),
    ("sort", "wt.unique(x, return_counts=True)", "x.unique(return_counts=True)", WIDE + INTEGERS),
    ("top", "wt.top_k(x, {k}, {axis})[0]", "x.topk({k}, {axis}).values", NUMBERS),
    ("top", "wt.kth(x, {k} - 1, {axis})", "x.kthvalue({k}, {axis}).values", NUMBERS),
    ("top", "wt.quantile(x, 0.75, {axis})", "x.quantile(0.75, {axis})", WIDE),
    ("histogram", "wt.histogram(x, 64, (-8, 8))[0]", "x.histc(64, -8, 8)", ("float64",)),
    ("histogram", "wt.bincount(keys, length={bins})", "keys.bincount(minlength={bins})", ("int64",)),
    ("aggregate", "wt.bincount(keys, x.flatten(), length={bins})", "keys.bincount(x.flatten(), {bins})", WIDE),
    ("aggregate", "wt.aggregate(dict(x=x.flatten(), key=keys), SUM, group='key', groups={bins})['sum']",
     "x.new_zeros({bins}).index_add_(0, keys, x.flatten())", WIDE),
    ("aggregate", "wt.group_by(keys, dict(x=x.flatten()), SUM)[1]['sum']", "grouped(keys, x.flatten())", WIDE),
]  # fmt: skip
VIEWS = ("plain", "plain", "offset", "transposed", "narrowed")


def grouped(keys: torch.Tensor, x: torch.Tensor) -> torch.Tensor:
    distinct, inverse = keys.unique(return_inverse=True)
    return x.new_zeros(len(distinct)).index_add_(0, inverse, x)


def names_in(call: str) -> list[str]:
    return re.findall(r"\w+", re.sub("'.*?'", "", call))


class Draw(NamedTuple):
    number: int
    family: str
    ours: str
    theirs: str
    dtype: str
    shape: tuple[int, ...]
    view: str
    axis: int
    bins: int

    def __str__(self) -> str:
        return f"{self.ours} on {self.view} {self.dtype} {list(self.shape)}"

    def items(self, shape: tuple[int, ...]) -> torch.Tensor:
        dtype = getattr(torch, self.dtype)
        return torch.randn(shape, dtype=dtype) if dtype.is_floating_point else torch.randint(100, shape, dtype=dtype)

    def arrays(self, device: str) -> dict[str, object]:
        """Those that the calls name."""
        torch.manual_seed(self.number)
        count, length = math.prod(self.shape), self.shape[self.axis]
        views = {
            "plain": lambda: self.items(self.shape),
            "offset": lambda: self.items((count + 1,))[1:].view(self.shape),
            "transposed": lambda: self.items((self.shape[-1], *self.shape[:-1])).movedim(0, -1),
            "narrowed": lambda: self.items((*self.shape[:-1], self.shape[-1] + 3))[..., : self.shape[-1]],
        }
        cuts = functools.cache(lambda: torch.randint(count, [min(self.bins, count)]).sort().values)
        makers = {
            "x": views[self.view],
            "keys": lambda: torch.randint(self.bins, [count]),
            "kept": lambda: torch.rand(length) < 0.5,
            "places": lambda: torch.randint(length, [length]),
            "offsets": lambda: torch.cat([torch.tensor([0]), cuts(), torch.tensor([count])]),
            "pieces": lambda: [each for each in self.items((count,)).tensor_split(cuts()[::64].tolist()) if len(each)],
        }
        with torch.device(device):
            return {name: make() for name, make in makers.items() if name in names_in(self.ours)}

    def calls(self, names: dict[str, object]) -> list[Call]:
        scope = {"wt": wt, "torch": torch, "grouped": grouped, "SUM": {"sum": ("sum", "x")}}
        return [eval(f"lambda {', '.join(names)}: {text}", scope) for text in (self.ours, self.theirs)]


def magnitude(dice: random.Random, most: float) -> int:
    """From 1 to `most`, with every doubling as likely as any other."""
    return int(most ** dice.random())


def draw(seed: int, number: int) -> Draw:
    dice = random.Random(f"{seed} {number}")
    family, ours, theirs, types = CALLS[number % len(CALLS)]
    left, shape = 16 * magnitude(dice, 2 ** (LARGEST_BITS - 4 - 2 * ("quantile" in ours))), []  # PyTorch's limit
    for _ in range(dice.choice((0, 1, 1, 2, 3))):
        shape.append(min(1 + magnitude(dice, left / 2), left))
        left //= shape[-1]
    shape = dice.sample([*shape, left], len(shape) + 1)
    axis, bins, dimensions = dice.randrange(len(shape)), magnitude(dice, 2**16), range(len(shape))
    if family == "scan" and shape[axis] > LONGEST_COLUMN:
        axis = len(shape) - 1
    axes = dice.choice((axis, axis, tuple(sorted(dice.sample(dimensions, dice.randint(1, len(shape)))))))
    words = {"axis": axis, "axes": axes, "bins": bins, "k": magnitude(dice, min(shape[axis], 4096))}
    view = dice.choice(VIEWS) if "x" in names_in(ours) else "plain"
    texts = ours.format(**words), theirs.format(**words)
    return Draw(number, family, *texts, dice.choice(types), tuple(shape), view, axis, bins)


def widened(array: object) -> object:
    if isinstance(array, list):
        return list(map(widened, array))
    return array.double() if array.is_floating_point() else array


def check(drawn: Draw, device: str = "cuda") -> str:
    """Gives what differs from PyTorch's result in float64, or nothing."""
    arrays = drawn.arrays(device)
    ours, theirs = drawn.calls(arrays)
    try:
        results = ours(*arrays.values()), theirs(*map(widened, arrays.values()))
        for found, wanted in zip(*(each if isinstance(each, tuple) else [each] for each in results), strict=True):
            rounds = found.is_floating_point() and drawn.family not in ("select", "gather", "sort")
            tolerance = TOLERANCES[getattr(torch, drawn.dtype)] if rounds else 0
            usual = max(wanted.abs().max().item(), 1) if rounds and wanted.numel() else 0
            torch.testing.assert_close(found.to(wanted.dtype), wanted, rtol=0, atol=tolerance * usual)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return ""


def cells_of(drawn: Draw) -> list[dict]:
    """Ours and then PyTorch's, in each mode."""
    arrays, count = drawn.arrays("cuda"), math.prod(drawn.shape)
    size = count * getattr(torch, drawn.dtype).itemsize
    name = f"{drawn.family}/draw_{drawn.number + 1}/{{}}/warptune/{count}"
    modes = {mode: {"name": name.format(mode), "time_unit": "us", "bytes": size} for mode in ("cold", "stream")}
    # They take turns, so that a slow moment of the host's falls on both, or on a part of one's samples.
    turns = [measure(call, tuple(arrays.values()), modes) for call in drawn.calls(arrays) * TURNS]
    ours, theirs = ({mode: [us for turn in turns[k::2] for us in turn[mode]] for mode in modes} for k in (0, 1))
    return [
        each
        for mode, cell in modes.items()
        for each in (
            cell_beside(cell, ours[mode], drawn.ours) | {"name": cell["name"], "label": str(drawn)},
            cell_beside(cell, theirs[mode], drawn.theirs),
        )
    ]


def print_scores(cells: list[dict]) -> None:
    """As in the report, each family counts once."""
    for mode in ("cold", "stream"):
        ranked, families = [], collections.defaultdict(list)
        for ours, theirs in zip(cells[::2], cells[1::2], strict=True):
            family, _, its_mode, *_ = ours["name"].split("/")
            if its_mode == mode:
                families[family].append(theirs["real_time"] / ours["real_time"])
                ranked.append((families[family][-1], ours["real_time"], ours["label"]))
        mean = statistics.geometric_mean(map(statistics.geometric_mean, families.values()))
        print(f"\n{mode}: {mean:.2f} times as fast as PyTorch, over {len(ranked)} draws. The worst:")
        for score, microseconds, label in sorted(ranked)[:WORST]:
            print(f"{score:6.2f}x {microseconds:10.1f} us  {label}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=100, help="how many (default: 100)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--results", type=Path, help="where the JSON goes, such as results/h200/draws-python.json")
    options = parser.parse_args()
    if options.draws < 1:
        parser.error("--draws must be at least 1")
    draws = [draw(options.seed, number) for number in range(options.draws)]

    # Several processes check, and so compile the kernels side by side. They fork before this one has a context.
    with ProcessPoolExecutor(
        min(len(os.sched_getaffinity(0)), MOST_CHECKERS), multiprocessing.get_context("fork")
    ) as pool:
        wrong = {drawn: why for drawn, why in zip(draws, pool.map(check, draws), strict=True) if why}
    for drawn, why in wrong.items():
        print(f"WRONG: {drawn}\n{why}", flush=True)
    with torch.cuda.stream(torch.cuda.Stream()):
        cells = [cell for drawn in draws if drawn not in wrong for cell in cells_of(drawn)]
    if options.results:
        gpu = torch.cuda.get_device_properties()
        context = {"gpu": gpu.name, "arch": 10 * gpu.major + gpu.minor, "sm_count": gpu.multi_processor_count}
        context |= {"warptune": wt.__version__, "pytorch": torch.__version__, "date": str(datetime.date.today())}
        context |= {"seed": options.seed, "family": "the Python package"}
        write(options.results, {"context": context, "benchmarks": cells}, [])
    if cells:
        print_scores(cells)
    if wrong:
        raise SystemExit(f"{len(wrong)} draws were wrong, and have no cells.")


if __name__ == "__main__":
    main()
