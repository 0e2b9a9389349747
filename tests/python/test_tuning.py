"""Users' families, pinned policies, and tuning on a call's own arrays."""

import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest

import warptune as wt
from support import Framework, agree
from warptune import _frameworks

FAMILIES = Path(__file__).parents[2] / "docs/families"
ITEMS = np.random.default_rng(2).integers(-5, 5, 1000).astype(np.float32)


@pytest.fixture(scope="module")
def starter(tmp_path_factory: pytest.TempPathFactory) -> wt.Family:
    folder = tmp_path_factory.mktemp("families") / "average"
    subprocess.run([sys.executable, "-m", "warptune", "new", folder], check=True)
    return wt.load_family(folder)


def test_a_new_family_runs_by_its_arguments_names(xp: Framework, starter: wt.Family) -> None:
    out = xp.put(ITEMS * 0)
    starter(out=out, in_=xp.put(ITEMS.repeat(2))[::2], count=np.int64(1000), radius=0)
    agree(xp, out, ITEMS)


def test_a_familys_type_is_chosen_by_its_arrays_or_by_name(xp: Framework) -> None:
    softmax, logits = wt.load_family(FAMILIES / "softmax"), ITEMS.reshape(10, 100)
    arguments = {"out": xp.put(logits), "logits": xp.put(logits), "rows": 10, "columns": 100}
    softmax(**arguments)
    agree(xp, arguments["out"], np.exp(logits) / np.exp(logits).sum(1, keepdims=True), rtol=1e-5)
    with pytest.raises(ValueError, match="type is float16, and must be float32"):
        softmax(**arguments, type="float16")


def test_buffers_come_from_the_framework_and_go_back(xp: Framework, monkeypatch: pytest.MonkeyPatch) -> None:
    normalize, out = wt.load_family(FAMILIES / "normalize"), xp.put(ITEMS * 0)
    kind, lent = type(_frameworks.framework_of(xp.kind)), []
    usual = kind.maker

    def maker(*given: object) -> object:
        def make(*sides: object) -> object:
            array = usual(*given)(*sides) if not lent else 1 // 0
            lent.append(weakref.ref(array))
            return array

        return make

    monkeypatch.setattr(kind, "maker", maker)
    normalize(out=out, x=xp.put(ITEMS), count=1000, length=2.0)
    agree(xp, out, 2 * ITEMS / np.linalg.norm(ITEMS), rtol=1e-5)
    assert [each() for each in lent] == [None]
    with pytest.raises(ZeroDivisionError):
        normalize(out=out, x=xp.put(ITEMS), count=1000)


def test_a_familys_refusals_name_the_argument(xp: Framework, starter: wt.Family) -> None:
    items = xp.put(ITEMS)
    good = {"out": xp.put(ITEMS), "in_": items, "count": 1000, "radius": 1}
    for change, kind, message in [
        ({"in_": items[1:]}, ValueError, "^in_ has 999 items, and needs 1000$"),
        ({"in_": xp.put(ITEMS, np.int32)}, ValueError, "^in_ is int32, and must be float32$"),
        ({"out": items}, ValueError, "in_ overlaps out"),
        ({"out": items[::2]}, ValueError, "out is written, so it must be contiguous"),
        ({"count": items}, TypeError, "count must be a number on the host"),
        ({"radius": 65}, ValueError, "radius must be from"),
        ({"size": 1}, TypeError, "no argument 'size', only out, in_, count, radius"),
    ]:
        with pytest.raises(kind, match=message):
            starter(**good | change)
    with pytest.raises(ValueError, match="no/such"):
        wt.load_family("no/such")


def test_a_pinned_policy_serves_its_block_alone(xp: Framework) -> None:
    items = xp.put(ITEMS)
    wt.mean(items)
    usual = wt.policy()
    with wt.pinned("pairwise"):
        agree(xp, wt.mean(items), ITEMS.mean())
        assert wt.policy().startswith("pairwise")
        with wt.pinned(usual):
            wt.mean(items)
            assert wt.policy() == usual.partition(" (from")[0] + " (from the caller)"
    with pytest.raises(ValueError, match="no_such"), wt.pinned("no_such"):
        wt.mean(items)
    wt.mean(items)
    assert wt.policy() == usual


def test_a_call_is_tuned_on_its_own_arrays(xp: Framework) -> None:
    items = xp.put(ITEMS)
    options = {"map": "x * p.y[i] + 1", "params": {"y": xp.put(ITEMS)}}
    with wt.tuning(seconds=3):
        agree(xp, wt.reduce(items, **options), (ITEMS * ITEMS + 1).sum())
    agree(xp, (wt.reduce(items, **options), items), ((ITEMS * ITEMS + 1).sum(), ITEMS))
    assert "(from the database" in wt.policy()
    with pytest.raises(ValueError, match="seconds must be from"), wt.tuning(0):
        wt.sum(items)
