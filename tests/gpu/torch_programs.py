"""What only PyTorch has: its compiler, its streams, bfloat16, and tensors that are more than their items."""

import math
import runpy
from collections.abc import Callable
from pathlib import Path

import pytest
import torch

import warptune as wt
from warptune._frameworks import PyTorch, adapter

ROOT = Path(__file__).parents[2]


def numbers(*shape: int) -> torch.Tensor:
    return (torch.arange(math.prod(shape), device="cuda") * 7 % 11 - 3).float().view(shape)


def written_in_place(x: torch.Tensor) -> torch.Tensor:
    y = x * 2
    wt.cumsum(y, 1, out=y)
    return y + 1


def without_waiting(x: torch.Tensor) -> torch.Tensor:
    count = torch.empty((), dtype=torch.int64, device=x.device)
    kept = wt.select(x, where="x > p.least", params={"least": 0.5}, out_count=count)
    return wt.reduce(kept, device_count=count)


def orders(x: torch.Tensor) -> tuple[torch.Tensor, ...]:
    return wt.sort(x, 0), wt.argsort(x), wt.top_k(x, 3)[0], wt.kth(x, 1), wt.quantile(x, [0.25, 0.5], 1)


def tables(x: torch.Tensor) -> tuple[torch.Tensor, ...]:
    columns, count = {"x": x, "key": x.long() % 2}, x.new_empty((), dtype=torch.int64)
    keys, found = wt.group_by(columns["key"], columns, {"total": ("sum", "x")}, out_count=count)
    total = wt.aggregate(columns, {"total": ("sum", "x")}, where="x > 0")["total"]
    rows = wt.take((x, x[:, 0]), torch.arange(2, device=x.device))
    return keys[:2], found["total"][:2], total, *rows, wt.reduce_arrays([x, x[1:], x.T], "max")


def tables_in_pytorch(x: torch.Tensor) -> tuple[torch.Tensor, ...]:
    keys = torch.arange(2, device=x.device)
    totals = torch.stack([(x * (x.long() % 2 == key)).sum() for key in keys])
    return keys, totals, x.relu().sum(), x[:2], x[:2, 0], torch.stack([x.max(), x[1:].max(), x.max()])


PAIRS = {
    "orders": (
        orders,
        lambda x: (
            x.sort(0).values,
            x.argsort(stable=True),
            x.topk(3).values,
            x.kthvalue(2).values,
            x.quantile(x.new_tensor([0.25, 0.5]), 1).double(),
        ),
    ),
    "tables": (tables, tables_in_pytorch),
    "waiting for tables": (
        lambda x: (*wt.unique(x, return_counts=True), *wt.select((x, x * 2), where="x > 0")),
        lambda x: (*x.unique(return_counts=True), x[x > 0], x[x > 0] * 2),
    ),
    "reductions": (
        lambda x: (
            wt.sum(x + 1, axis=0) * 2,
            wt.argmax(x.T, 1, keepdims=True),
            wt.max(x),
            wt.sum(x, dtype=torch.int32),
        ),
        lambda x: ((x + 1).sum(0) * 2, x.T.argmax(1, keepdim=True), x.max(), x.sum(dtype=torch.int32)),
    ),
    "out": (written_in_place, lambda x: (x * 2).cumsum(1) + 1),
    "sizes as arguments": (
        lambda x: wt.reduce_segments(x, length=x.shape[1], map="x * p.y[i] + p.n", params={"y": x, "n": x.shape[0]}),
        lambda x: (x * x + x.shape[0]).sum(1),
    ),
    "counts": (
        lambda x: (wt.histogram(x, 16, (-8, 8))[0], wt.bincount(x.flatten().long() + 3, length=11)),
        lambda x: (x.histc(16, -8, 8).long(), (x.flatten().long() + 3).bincount(minlength=11)),
    ),
    "no waiting": (without_waiting, lambda x: x[x > 0.5].sum()),
    "waiting": (
        lambda x: (wt.select(x, compare=">", value=0) * 2, *wt.nonzero(x)),
        lambda x: (x[x > 0] * 2, *x.nonzero(as_tuple=True)),
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_calls_compile_with_no_graph_break(name: str) -> None:
    """The second shape makes the sizes symbolic, and the third must find that graph good."""
    ours, theirs = PAIRS[name]
    torch.compiler.reset()
    compiled = torch.compile(ours, fullgraph=True, backend="aot_eager")
    for shape, stance in (((4, 6), "default"), ((5, 7), "default"), ((9, 8), "fail_on_recompile")):
        with torch.compiler.set_stance(stance):
            found = compiled(numbers(*shape))
        torch.testing.assert_close(found, theirs(numbers(*shape)), rtol=0, atol=0)


@pytest.mark.parametrize("mode", ["default", "reduce-overhead"])
def test_inductor_compiles_calls(mode: str) -> None:
    compiled = torch.compile(lambda x: wt.sum(written_in_place(x), 0), fullgraph=True, mode=mode)
    for shift in range(4):
        x = numbers(4, 6) + shift
        torch.testing.assert_close(compiled(x), PAIRS["out"][1](x).sum(0), rtol=0, atol=0)


def test_a_family_compiles_and_is_captured() -> None:
    softmax = wt.load_family(ROOT / "docs/families/softmax")

    def ours(x: torch.Tensor) -> torch.Tensor:
        out = torch.empty_like(x)
        softmax(out=out, logits=x, rows=x.shape[0], columns=x.shape[1])
        return out

    compiled = torch.compile(ours, fullgraph=True, backend="aot_eager")
    for shape in ((4, 6), (5, 7)):
        torch.testing.assert_close(compiled(numbers(*shape)), numbers(*shape).softmax(1))
    x, graph = numbers(4, 6), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        found = ours(x)
    x.mul_(2)
    graph.replay()
    torch.testing.assert_close(found, x.softmax(1))


def test_a_graph_holds_calls_of_several_steps() -> None:
    x, graph = numbers(40, 60), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        found = wt.argmax(x, 0), wt.cumsum(x, 0), wt.histogram(x, 1)[1]
    for _ in range(2):
        x.mul_(-2)
        graph.replay()
        torch.testing.assert_close(found, (x.argmax(0), x.cumsum(0), torch.stack([x.min(), x.max()])), rtol=0, atol=0)


@pytest.mark.parametrize("name", ["orders", "tables"])
def test_a_graph_holds_sorts_and_tables(name: str) -> None:
    (ours, theirs), x, graph = PAIRS[name], numbers(40, 60), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        found = ours(x)
    for _ in range(2):
        x.mul_(-3)
        graph.replay()
        torch.testing.assert_close(found, theirs(x), rtol=0, atol=0)


def test_no_call_waits_unless_its_size_depends_on_the_data() -> None:
    x, count = numbers(40, 60), torch.tensor(0, device="cuda")
    for is_warm in (False, True):
        torch.cuda.synchronize()
        torch.cuda._sleep(500_000_000 * is_warm)
        wt.mean(x, 0), wt.histogram(x), wt.histogram(x, [0, 1, 2]), wt.nonzero(x, out_count=count)
        orders(x), tables(x), wt.unique(x, True, True, True, out_count=count)
    assert not torch.cuda.current_stream().query()


def test_only_pytorchs_own_streams_are_promised_to_last() -> None:
    cupy = pytest.importorskip("cupy")
    borrowed = cupy.cuda.Stream()
    for stream, lasts in (
        (torch.cuda.Stream(), True),
        (torch.cuda.Stream(priority=-1), True),
        (torch.cuda.ExternalStream(borrowed.ptr), False),
    ):
        with torch.cuda.stream(stream):
            assert adapter(PyTorch).keeps_stream(0) == lasts
            assert wt.sum(torch.ones(5, device="cuda")).item() == 5


def test_tensors_and_cupy_arrays_mix_across_streams() -> None:
    cupy = pytest.importorskip("cupy")
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        y = cupy.arange(6, dtype="float32")
        assert wt.reduce(torch.ones(6, device="cuda"), map="x * p.y[i]", params={"y": y}).item() == 15


def test_results_are_ordinary_tensors_from_pytorchs_allocator() -> None:
    x = numbers(1024)
    before = torch.cuda.memory_allocated()
    found = wt.cumsum(x)
    assert torch.cuda.memory_allocated() - before == 4096
    assert found.resize_(5000).shape == (5000,)


def test_a_sorts_buffers_come_from_pytorchs_allocator_and_go_back() -> None:
    x = torch.rand(2**22, device="cuda")
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    wt.sort(x, out=x)
    assert torch.cuda.max_memory_allocated() > torch.cuda.memory_allocated() == before


def test_autograd_learns_that_out_was_written() -> None:
    x, weights = numbers(6), numbers(6).requires_grad_()
    loss = (x * weights).sum()
    wt.cumsum(x, out=x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        y = numbers(6)
        torch.testing.assert_close(wt.cumsum(y, out=y), x)


def test_long_columns() -> None:
    x = numbers(9001, 1000)
    torch.testing.assert_close((wt.sum(x, 0), wt.argmin(x, 0)), (x.sum(0), x.argmin(0)), rtol=0, atol=0)


def test_bfloat16_is_summed_in_float32() -> None:
    x = numbers(300, 50).bfloat16()
    found = wt.sum(x), wt.mean(x, 1), wt.argmin(x, 0)
    torch.testing.assert_close(
        found, (x.float().sum().bfloat16(), x.float().mean(1).bfloat16(), x.argmin(0)), rtol=0, atol=0
    )


@pytest.mark.parametrize(
    ("change", "kind", "message"),
    [
        (lambda x: x.cpu(), TypeError, "a is not on a CUDA GPU"),
        (lambda x: x.to("meta"), TypeError, "a is not on a CUDA GPU"),
        (lambda x: x.requires_grad_(), ValueError, "a requires a gradient"),
        (lambda x: x.to_sparse(), TypeError, "a is a sparse"),
        (torch._neg_view, ValueError, "resolve_neg"),
        (lambda x: x.to(torch.float8_e4m3fn), TypeError, "a is float8_e4m3fn"),
    ],
)
def test_a_kept_plan_serves_no_tensor_that_must_be_refused(
    change: Callable, kind: type[Exception], message: str
) -> None:
    x = numbers(6)
    wt.sum(x), wt.reduce_arrays([x, numbers(6)])
    with pytest.raises(kind, match=message):
        wt.sum(change(numbers(6)))
    with pytest.raises(kind, match=message.replace("a ", r"arrays\[1\] ", 1)):
        wt.reduce_arrays([x, change(numbers(6))])


def test_the_example(capsys: pytest.CaptureFixture) -> None:
    runpy.run_path(str(ROOT / "docs/examples/torch_sum.py"))
    assert capsys.readouterr().out == "200000000\n40000000000\n"


@pytest.mark.parametrize("name", ["sample_logits", "group_tokens"])
def test_an_example_agrees_with_pytorch(
    capsys: pytest.CaptureFixture, monkeypatch: pytest.MonkeyPatch, name: str
) -> None:
    """It checks its own results."""
    monkeypatch.syspath_prepend(ROOT / "docs/examples")
    runpy.run_path(str(ROOT / f"docs/examples/{name}.py"))
    assert capsys.readouterr().out.count("in PyTorch") == 3
