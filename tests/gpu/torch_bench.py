"""The benchmark's PyTorch jobs: their several ways do the same work, and each case gets its cells."""

import sys
from pathlib import Path

import pytest
import torch

sys.path.insert(0, str(Path(__file__).parents[2] / "tune/bench"))

from pytorch import complete
from pytorch_jobs import job_for


@pytest.mark.parametrize(
    ("family", "spec"),
    [
        ("axes", "op=sum scans=1 type=f64 inner=32"),
        ("axes", "op=sum scans=1 type=f64 length=32 offset=1"),
        ("top", "descending=1 indices=u32 type=f64 k=50"),
        ("top", "type=f32 rank_count=1 fractions=1"),
        ("gather", "width4=2 from=25"),
        ("aggregate", "groups=9 data=rising type=f64"),
        ("aggregate", "groups=50 data=zipf type=f64"),
    ],
)
def test_the_ways_of_a_job_agree(family: str, spec: str) -> None:
    arrays, calls = job_for(family, spec, 5000, "cuda")
    first, second = (call(*arrays) for call in calls.values())
    torch.testing.assert_close(first, second)


def test_only_a_job_that_pytorch_has_gets_cells() -> None:
    specs = {"plain": "op=sum type=f32", "ordered": "op=sum type=f32 fixed_order=1"}
    cells = [
        {"name": f"reduce/{case}/{mode}/warptune/1024", "bytes": 4100, "label": spec}
        for case, spec in specs.items()
        for mode in ("cold", "stream")
    ]
    for _ in range(2):
        assert complete({"benchmarks": cells}, lambda: None) == 0
        assert [cell["name"] for cell in cells[4:]] == [
            f"reduce/plain/{mode}/pytorch/1024" for mode in ("cold", "stream")
        ]
