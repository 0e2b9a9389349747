"""Times histograms beside PyTorch's, from Python, and prints a Markdown table. Run it from the project's root:

    PYTHONPATH=tests/gpu python3 tune/bench/pytorch.py build/libwarptune.so

The times are the GPU's, with a cold L2. A sleeping kernel keeps the host's time out, unless a call waits for the GPU.
"""

import statistics
import sys
from collections.abc import Callable

import torch
from binding import Handle

CASES = [("F32", 256), ("F32", 2048), ("U8", 256)]
SIZES = [14, 20, 24, 28]
SAMPLES = 15
SLEEP_CYCLES = 500_000


def cold_microseconds(call: Callable[[], object], flush: torch.Tensor) -> float:
    samples = []
    for _ in range(SAMPLES):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        flush.sum()
        torch.cuda._sleep(SLEEP_CYCLES)
        start.record()
        call()
        end.record()
        end.synchronize()
        samples.append(start.elapsed_time(end) * 1e3)
    return statistics.median(samples)


def compare(handle: Handle, kind: str, bins: int, count: int, flush: torch.Tensor) -> str:
    """Bounds and bins are powers of two, so PyTorch's arithmetic is exact and the counts must agree."""
    if kind == "U8":
        samples, upper = torch.randint(256, (count,), dtype=torch.uint8, device="cuda"), 256
    else:
        samples, upper = torch.rand(count, device="cuda"), 1
    counts = torch.empty(bins, dtype=torch.int32, device="cuda")
    fields = {"type": kind, "in": samples, "count": count, "out": counts, "out_type": "U32", "bins": bins,
              "lower": 0, "upper": upper, "closed_last": True}

    def ours() -> None:
        handle.call("histogram", torch.cuda.current_stream().cuda_stream, fields)

    def theirs() -> torch.Tensor:
        return torch.bincount(samples, minlength=bins) if kind == "U8" else torch.histc(samples, bins, 0, upper)

    ours()
    if not torch.equal(counts.long(), theirs().long()):
        raise SystemExit(f"{kind}, {bins} bins, {count} samples: the counts differ")
    return f"{cold_microseconds(ours, flush):.1f} / {cold_microseconds(theirs, flush):.1f}"


def main() -> None:
    handle = Handle(sys.argv[1])
    flush = torch.zeros(torch.cuda.get_device_properties(0).L2_cache_size // 2, device="cuda")
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}; us, warptune / PyTorch\n")
    print("| Samples | Bins |" + "".join(f" 2^{size} |" for size in SIZES))
    print("|---|---:|" + "---:|" * len(SIZES))
    for kind, bins in CASES:
        cells = [compare(handle, kind, bins, 1 << size, flush) for size in SIZES]
        print(f"| {kind.lower()} | {bins} | " + " | ".join(cells) + " |")
    handle.close()


main()
