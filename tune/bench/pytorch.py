"""Gives a results file of the benchmark a `pytorch` cell beside each `warptune` one whose job PyTorch has."""

import argparse
import collections
import functools
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch

from pytorch_jobs import Call, Job, job_for

MOST_SAMPLES, CELL_US, BATCH_US, MOST_CALLS = 9, 5000, 800, 64
CYCLES_PER_US = 2000  # about: it only sizes a sleep
HOPELESS, HOPELESS_US = 2.5, 300  # a call so many times as slow as the best, and this long, is not tried on more items


@functools.cache
def twice_l2() -> torch.Tensor:
    return torch.zeros(torch.cuda.get_device_properties().L2_cache_size // 2, device="cuda")


def cold(call: Call, arrays: tuple, samples: int, host_us: float) -> list[float]:
    """A sleeping kernel keeps the host's time out, unless the call waits for the GPU."""
    events = [(torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)) for _ in range(samples)]
    for start, end in events:
        twice_l2().sum()
        torch.cuda._sleep(int(CYCLES_PER_US * min(60 + 1.5 * host_us, 1000)))
        start.record()
        call(*arrays)
        end.record()
    torch.cuda.synchronize()
    return [start.elapsed_time(end) * 1e3 for start, end in events]


def stream(call: Call, copies: list[tuple], calls: int) -> tuple[float, float]:
    """The time of one call in a loop, and the host's part of it."""
    twice_l2().sum()
    torch.cuda.synchronize()
    start = time.perf_counter()
    for place in range(calls):
        call(*copies[place % len(copies)])
    queued = time.perf_counter()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e6 / calls, (queued - start) * 1e6 / calls


def copy_of(array: object) -> object:
    return array.clone() if torch.is_tensor(array) else list(map(copy_of, array)) if isinstance(array, list) else array


def measure(call: Call, arrays: tuple, modes: dict[str, dict]) -> dict[str, list[float]]:
    call(*arrays)
    once, host_us = stream(call, [arrays], 1)
    samples, found = min(max(int(CELL_US / once), 1), MOST_SAMPLES), {}
    if "cold" in modes:
        found["cold"] = cold(call, arrays, samples, host_us)
    if "stream" in modes and samples == 1:
        found["stream"] = [once]
    elif "stream" in modes:
        calls = min(max(int(BATCH_US / once), 2), MOST_CALLS)
        more = min(2 * twice_l2().nbytes // max(modes["stream"]["bytes"], 1), calls - 1)
        copies = [arrays, *(tuple(map(copy_of, arrays)) for _ in range(more))]
        found["stream"] = [stream(call, copies, calls)[0] for _ in range(min(samples, 5))]
    return found


def fastest(job: Job, modes: dict[str, dict], dropped: set[str]) -> dict[str, tuple[list[float], str]]:
    """For each mode, the samples and the name of the job's best call. It adds hopeless calls to `dropped`."""
    times = {name: measure(call, job.arrays, modes) for name, call in job.calls.items() if name not in dropped}
    best = {}
    for mode in modes:
        medians = {name: statistics.median(each[mode]) for name, each in times.items()}
        winner = min(medians, key=medians.__getitem__)
        best[mode] = times[winner][mode], winner
        dropped |= {name for name, us in medians.items() if us > max(HOPELESS * medians[winner], HOPELESS_US)}
    dropped -= {winner for _, winner in best.values()}
    return best


def cell_beside(ours: dict, samples: list[float], call: str) -> dict:
    low, median, high = statistics.quantiles(samples, method="inclusive") if len(samples) > 1 else samples * 3
    times = {"real_time": round(median, 3), "spread": round((high - low) / 2, 3)}
    return ours | {"name": ours["name"].replace("/warptune/", "/pytorch/"), **times, "call": call}


def lacking(cells: list[dict]) -> dict[tuple[str, str, str], dict[int, dict[str, dict]]]:
    """The `warptune` cells that have no `pytorch` one: by family, case and spec, then by count, then by mode."""
    names, cases = {cell["name"] for cell in cells}, collections.defaultdict(lambda: collections.defaultdict(dict))
    for cell in cells:
        if "label" in cell and cell["name"].replace("/warptune/", "/pytorch/") not in names:
            family, case, mode, _, count = cell["name"].split("/")
            cases[family, case, cell["label"]][int(count)][mode] = cell
    return cases


def complete(results: dict, save: Callable[[], None]) -> int:
    """Gives the number of jobs that failed."""
    failures = 0
    for (family, case, spec), counts in lacking(results["benchmarks"]).items():
        start, dropped, calls = time.perf_counter(), set(), []
        for count, modes in sorted(counts.items()):
            try:
                job = job_for(family, spec, count, "cuda")
                for mode, (samples, call) in (fastest(job, modes, dropped) if job else {}).items():
                    results["benchmarks"].append(cell_beside(modes[mode], samples, call))
                    calls += [call] * (call not in calls)
            except RuntimeError as error:  # such as no memory, or a size that PyTorch refuses
                print(f"{family}/{case} at {count}: {str(error).splitlines()[0]}", file=sys.stderr)
                failures += 1
            job = None  # its arrays make room for the next
        if calls:
            print(f"{family}/{case}: {', '.join(calls)} ({time.perf_counter() - start:.2f} s)", flush=True)
            save()
    return failures


def write(path: Path, results: dict, lines: list[str]) -> None:
    """`lines` keeps the text of the cells that were written before."""
    compact = functools.partial(json.dumps, separators=(",", ":"), ensure_ascii=False)
    lines += map(compact, results["benchmarks"][len(lines) :])
    cells, draft = ",\n".join(lines), path.with_name(path.name + ".new")
    text = f'{{"format": 1,\n"context": {compact(results["context"])},\n"benchmarks": [\n{cells}\n]}}\n'
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="The benchmark's other options are passed over.")
    parser.add_argument("--results", type=Path, help="by default the newest results/*/bench.json")
    parser.add_argument("--draws", help="by default take the newest results/*/draws.json instead")
    options = parser.parse_known_args()[0]
    usual = Path("results").glob("*/draws.json" if options.draws else "*/bench.json")
    path = options.results or max(usual, key=lambda each: each.stat().st_mtime, default=Path("results"))
    if not path.is_file():
        raise SystemExit(f"{path} is no results file: name one with --results")
    results = json.loads(path.read_text(encoding="utf-8-sig"))
    if results["format"] != 1 or results["context"]["gpu"] != torch.cuda.get_device_name():
        raise SystemExit(f"{path} is not a results file of format 1 for {torch.cuda.get_device_name()}")
    results["context"]["pytorch"], earlier = torch.__version__, len(results["benchmarks"])
    torch.manual_seed(1)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.empty(torch.cuda.mem_get_info()[0] // 2, dtype=torch.uint8, device="cuda")  # the allocator keeps it
        failures = complete(results, functools.partial(write, path, results, []))
    print(f"Added {len(results['benchmarks']) - earlier} pytorch cells to {path}; `tune report` has the new scores.")
    if failures:
        raise SystemExit(f"{failures} of PyTorch's jobs failed, and have no cells.")


if __name__ == "__main__":
    main()
