"""Holds every family, on PyTorch's tensors and streams, to PyTorch and NumPy. Usage: torch_agreement.py LIBRARY

The references run on the CPU. Floats that are summed are small whole numbers, so every grouping gives the same bits."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from binding import Handle

COUNT = 1_000_003
TYPE_NAMES = {torch.uint8: "U8", torch.int32: "I32", torch.int64: "I64", torch.float16: "F16", torch.bfloat16: "BF16",
              torch.float32: "F32", torch.float64: "F64"}


def call(name, x, **fields):
    """Each call has a handle of its own, which is destroyed with its work pending."""
    items = {} if "bit" in name else {"type": TYPE_NAMES[x.dtype]}
    handle = Handle(sys.argv[1])
    handle.call(name, torch.cuda.current_stream().cuda_stream, {"in": x, "count": x.numel(), **items, **fields})
    handle.close()


def whole_numbers(dtype, low, high, count=COUNT):
    """A view that starts one item into its storage."""
    return torch.from_numpy(np.random.default_rng(count).integers(low, high, count + 1)).to(dtype).cuda()[1:]


def empty(count, dtype=torch.int64):
    return torch.empty(count, dtype=dtype, device="cuda")


def agree(found, wanted):
    found, wanted = found.cpu(), torch.as_tensor(wanted).reshape(-1)
    torch.testing.assert_close(found, wanted.to(found.dtype), rtol=0, atol=0, equal_nan=True)


def sums_of_bfloat16_run_in_float32():
    x, out = whole_numbers(torch.bfloat16, -8, 9), empty(1, torch.float32)
    call("reduce", x, out=out, op="SUM", out_type="F32")
    agree(out, x.cpu().sum(dtype=torch.float32))


def argmax_gives_the_first_of_ties_and_the_first_nan():
    x, index = whole_numbers(torch.float32, 0, 1000), empty(1)
    for _ in range(2):
        call("reduce", x, op="ARGMAX", out_index=index)
        agree(index, x.cpu().argmax())
        agree(index, int(np.argmax(x.cpu().numpy())))
        x[777_777:777_780] = float("nan")


def minmax_of_float16_is_aminmax():
    x, out = whole_numbers(torch.float16, -2000, 2000), empty(2, torch.float16)
    call("reduce", x, out=out, op="MINMAX")
    agree(out, torch.stack(tuple(x.cpu().float().aminmax())))


def a_scan_is_cumsum_and_wraps_as_numpy_does():
    x, out = whole_numbers(torch.int32, -2**31, 2**31), empty(COUNT, torch.int32)
    call("scan", x, out=out, op="SUM")
    agree(out, np.cumsum(x.cpu().numpy(), dtype=np.int32))


def a_running_maximum_is_cummax_with_nan():
    x, out = whole_numbers(torch.float64, 0, 2**40), empty(COUNT, torch.float64)
    x[900_000] = float("nan")
    call("scan", x, out=out, op="MAX")
    agree(out, x.cpu().cummax(0).values)


def select_by_a_bool_tensor_is_masked_select_and_nonzero():
    x, out, indices, kept = whole_numbers(torch.float32, 0, 100), empty(COUNT, torch.float32), empty(COUNT), empty(1)
    mask = x < 30
    call("select", x, flags=mask, out=out, out_indices=indices, out_type="U64", out_count=kept)
    agree(out[:kept.item()], x.cpu().masked_select(mask.cpu()))
    agree(indices[:kept.item()], mask.cpu().nonzero())


def partition_keeps_both_sides_in_order():
    x, out, rest, kept = whole_numbers(torch.int64, -50, 50), empty(COUNT), empty(COUNT), empty(1)
    call("partition", x, compare="GREATER", value=7, out=out, out_rejected=rest, out_count=kept)
    items = x.cpu().numpy()
    agree(out[:kept.item()], items[items > 7])
    agree(rest[:COUNT - kept.item()], items[items <= 7])


def unique_is_unique_consecutive():
    x, out, lengths, runs = whole_numbers(torch.int32, 0, 3), empty(COUNT, torch.int32), empty(COUNT), empty(1)
    call("unique", x, out=out, out_lengths=lengths, out_type="U64", out_count=runs)
    wanted, wanted_lengths = x.cpu().unique_consecutive(return_counts=True)
    agree(out[:runs.item()], wanted)
    agree(lengths[:runs.item()], wanted_lengths)


def a_histogram_of_bytes_is_bincount():
    x, out = whole_numbers(torch.uint8, 0, 256), empty(256)
    call("histogram", x, out=out, out_type="U64", bins=256, lower=0, upper=256)
    agree(out, x.cpu().bincount(minlength=256))


def even_bins_with_a_closed_last_are_numpys_and_histc():
    x, out = (whole_numbers(torch.float64, -50, 1051).cpu() / 1000).cuda(), empty(100)
    call("histogram", x, out=out, out_type="U64", bins=100, lower=0.0, upper=1.0, closed_last=True)
    agree(out, np.histogram(x.cpu().numpy(), np.linspace(0, 1, 101))[0])
    # histc rounds as it multiplies, so only bins of a power of two are sure to be the same.
    call("histogram", x, out=out, out_type="U64", bins=64, lower=0.0, upper=1.0, closed_last=True)
    agree(out[:64], x.cpu().histc(64, 0, 1))


def explicit_edges_are_numpys():
    x, out, edges = whole_numbers(torch.float32, -10, 2600), empty(50), torch.arange(51.0) ** 2
    on_device = edges.cuda()
    call("histogram", x, out=out, out_type="U64", bins=50, edges=on_device, closed_last=True)
    agree(out, np.histogram(x.cpu().numpy(), edges.numpy())[0])


def bits_are_numpys_in_little_bit_order():
    x, out, count = whole_numbers(torch.uint8, 0, 256, COUNT // 8 + 2), empty(COUNT), empty(1)
    wanted = np.flatnonzero(np.unpackbits(x.cpu().numpy(), bitorder="little")[5:5 + COUNT])
    call("count_bits", x, count=COUNT, first_bit=5, out=count)
    agree(count, len(wanted))
    call("bit_indices", x, count=COUNT, first_bit=5, out=out, out_type="U64", out_count=count)
    agree(out[:count.item()], wanted)


def sums_by_offsets_are_reduceat():
    x, starts = whole_numbers(torch.float32, 0, 10), np.unique(np.random.default_rng(1).integers(0, COUNT, 5000))
    offsets, out = torch.from_numpy(np.append(starts, COUNT)).cuda(), empty(len(starts), torch.float32)
    call("reduce_segments", x, out=out, op="SUM",
         segments={"offsets": offsets, "offset_type": "I64", "count": len(starts)})
    agree(out, np.add.reduceat(x.cpu().numpy(), starts))


def scans_by_a_length_are_cumsum_along_rows():
    x, out = whole_numbers(torch.int64, -99, 99, 1000 * 777), empty(1000 * 777)
    call("scan_segments", x, out=out, op="SUM", segments={"length": 777})
    agree(out, x.cpu().view(1000, 777).cumsum(1))


def pytorchs_graph_replays_a_call_on_new_data():
    x, out, graph = torch.ones(100_000, dtype=torch.int64, device="cuda"), empty(100_000), torch.cuda.CUDAGraph()
    handle = Handle(sys.argv[1])
    with torch.cuda.graph(graph):
        handle.call("scan", torch.cuda.current_stream().cuda_stream,
                    {"type": "I64", "in": x, "count": x.numel(), "out": out, "op": "SUM"})
    handle.close()
    for value in (1, 2, 3):
        x.fill_(value)
        graph.replay()
        agree(out, x.cpu().cumsum(0))


def on_a_stream_of_its_own(test):
    with torch.cuda.stream(torch.cuda.Stream()):
        test()


# Side by side, since each compiles a kernel or two.
SIDE_BY_SIDE = [argmax_gives_the_first_of_ties_and_the_first_nan, minmax_of_float16_is_aminmax,
                a_scan_is_cumsum_and_wraps_as_numpy_does, a_running_maximum_is_cummax_with_nan,
                select_by_a_bool_tensor_is_masked_select_and_nonzero, partition_keeps_both_sides_in_order,
                unique_is_unique_consecutive, a_histogram_of_bytes_is_bincount,
                even_bins_with_a_closed_last_are_numpys_and_histc, explicit_edges_are_numpys,
                bits_are_numpys_in_little_bit_order, sums_by_offsets_are_reduceat,
                scans_by_a_length_are_cumsum_along_rows]

torch.set_num_threads(1)
sums_of_bfloat16_run_in_float32()
with ThreadPoolExecutor(len(SIDE_BY_SIDE)) as pool:
    outcomes = {test.__name__: pool.submit(on_a_stream_of_its_own, test) for test in SIDE_BY_SIDE}
failures = [f"{name}: {outcome.exception()!r}" for name, outcome in outcomes.items() if outcome.exception()]
if failures:
    sys.exit("\n".join(failures))
pytorchs_graph_replays_a_call_on_new_data()
