"""Gives a results file of the benchmark a `pytorch` cell beside each `warptune` one whose job PyTorch has."""

import argparse
import collections
import functools
import json
import math
import re
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
from pytorch_jobs import Call, Job, job_for, tables

MOST_SAMPLES, CELL_US, BATCH_US, MOST_CALLS = 9, 5000, 800, 64
CYCLES_PER_US = 2000  # about: it only sizes a sleep
HOPELESS, HOPELESS_US = 2.5, 300  # a call so many times as slow as the best, and this long, is not tried on more items
OUTRUN, OUTRUN_US = 4, 2000  # nor is a job in which CUB is so many times as fast
TRIAL_COUNTS = 2**16, 2**20, 2**24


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
    """A tensor keeps its layout. Those of a list are pieces of one, and are copied alone."""
    if isinstance(array, list):
        return [each.clone() for each in array]
    return array.new_empty(0).set_(array.untyped_storage().clone(), array.storage_offset(), array.shape, array.stride())


def measure(call: Call, arrays: tuple, modes: dict[str, dict]) -> dict[str, list[float]]:
    """The first run loads the kernels. The second sizes the rest, or for a long call is the one sample of each mode."""
    call(*arrays)
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    once, host_us = stream(lambda *given: (start.record(), call(*given), end.record()), [arrays], 1)
    if once > CELL_US:
        return {"cold": [start.elapsed_time(end) * 1e3], "stream": [once]}
    samples = min(max(int(CELL_US / once), 2), MOST_SAMPLES)
    found = {"cold": cold(call, arrays, samples, host_us)} if "cold" in modes else {}
    if "stream" in modes:
        calls = min(max(int(BATCH_US / stream(call, [arrays], 2)[0]), 4), MOST_CALLS) if once < BATCH_US else 2
        more = min(2 * twice_l2().nbytes // max(modes["stream"]["bytes"], 1), calls - 1)
        copies = [arrays, *(tuple(map(copy_of, arrays)) for _ in range(more))]
        found["stream"] = [stream(call, copies, calls)[0] for _ in range(min(samples // 2, 5) or 1)]
    return found


def fastest(job: Job | None, modes: dict[str, dict], dropped: set[str]) -> dict[str, tuple[list[float], str]]:
    """For each mode, the samples and the name of the job's best call. It adds hopeless calls to `dropped`."""
    if not job or dropped >= job.calls.keys():
        return {}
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
    return dict(sorted(cases.items(), key=lambda item: item[0][0] == "aggregate"))  # its compiles are slow


def time_of_cub(name: str, times: dict[str, float]) -> float:
    return min(
        times.get(re.sub("/(pytorch|warptune)/", f"/{peer}/", name), math.inf) for peer in ("cub", "cub_composed")
    )


def is_outrun(cell: dict, times: dict[str, float]) -> bool:
    return cell["real_time"] > max(OUTRUN * time_of_cub(cell["name"], times), OUTRUN_US)


def outrun_on_less(family: str, spec: str, count: int, cub_us: float) -> set[str]:
    """The calls that take longer on a part of the items than CUB does on all. On all, some would take minutes."""
    outrun = set()
    for less in (each for each in TRIAL_COUNTS if 4 * each <= count):
        job = job_for(family, spec, less, "cuda")
        for name, call in job.calls.items() if job else ():
            if name not in outrun and all(stream(call, [job.arrays], 1)[0] > max(cub_us, OUTRUN_US) for _ in range(2)):
                outrun.add(name)
    return outrun


def complete(results: dict, save: Callable[[], None]) -> int:
    """Gives the number of jobs that failed."""
    failures, times = 0, {cell["name"]: cell.get("real_time") for cell in results["benchmarks"]}
    for (family, case, spec), counts in lacking(results["benchmarks"]).items():
        start, dropped, cells = time.perf_counter(), set(), []
        for count, modes in sorted(counts.items()):
            try:
                if count == min(counts):
                    dropped = outrun_on_less(
                        family, spec, count, max(time_of_cub(each["name"], times) for each in modes.values())
                    )
                best = fastest(job_for(family, spec, count, "cuda"), modes, dropped)
            except RuntimeError as error:  # such as no memory, or a size that PyTorch refuses
                print(f"{family}/{case} at {count}: {str(error).splitlines()[0]}", file=sys.stderr)
                failures += 1
                continue
            cells += [cell_beside(modes[mode], *found) for mode, found in best.items()]
            if best and all(is_outrun(cell, times) for cell in cells[-len(best) :]):
                break
        if cells:
            calls = ", ".join(dict.fromkeys(cell["call"] for cell in cells))
            print(f"{family}/{case}: {calls} ({time.perf_counter() - start:.2f} s)", flush=True)
            results["benchmarks"] += cells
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
    parser.add_argument("--draws", help="by default take the newest results/*/draws*.json instead")
    parser.add_argument("--compile", action="store_true", help="only fill the cache of torch.compile, for a later run")
    options = parser.parse_known_args()[0]
    if options.compile:
        for query in tables.EXAMPLES:
            tables.compiled(query)
        return
    usual = Path("results").glob("*/draws*.json" if options.draws else "*/bench.json")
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
