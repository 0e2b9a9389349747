"""Calls inside programs: kept plans, streams, graphs, threads, devices and other libraries' arrays."""

import gc
import os
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest

import warptune as wt
from support import ON_STANDIN, Framework, agree, driver_loads
from warptune import _frameworks, _plan, _planning

ITEMS = np.arange(24).reshape(4, 6)


@pytest.fixture
def planned(monkeypatch: pytest.MonkeyPatch) -> list[str]:
    """The planners that have run."""
    names, plan = [], _planning.plan
    monkeypatch.setattr(_planning, "plan", lambda *given: names.append(given[0][0]) or plan(*given))
    return names


def test_a_plan_serves_other_arrays_of_the_same_layout(xp: Framework, planned: list[str]) -> None:
    for shift in range(3):
        agree(xp, wt.sum(xp.put(ITEMS + shift), dtype=np.int64, initial=41), ITEMS.sum() + 24 * shift + 41)
    assert planned == ["total"]


def test_a_plan_serves_no_call_that_differs(xp: Framework) -> None:
    square = ITEMS[:, :4]
    array, other = xp.put(square), xp.put(square)
    agree(xp, wt.cumsum(array, 1), square.cumsum(1))
    agree(xp, wt.cumsum(array, 0), square.cumsum(0))
    agree(xp, wt.cumsum(xp.permute(array, (1, 0)), 1), square.T.cumsum(1))
    agree(xp, wt.cumsum(array, 1, out=array), square.cumsum(1))
    agree(xp, (wt.cumsum(other, 1, out=array), other), (square.cumsum(1), square))


@pytest.mark.skipif(not ON_STANDIN, reason="it makes the view with the stand-in's own method")
def test_a_plan_serves_no_array_of_the_other_byte_order(xp: Framework) -> None:
    array = xp.put(ITEMS)
    agree(xp, wt.sum(array), ITEMS.sum())
    with pytest.raises(TypeError, match="a is >i8"):
        wt.sum(array.viewing(array.items.view(">i8")))


def test_plans_keep_no_array_alive(xp: Framework) -> None:
    array = xp.put(ITEMS)
    watched = [weakref.ref(array), weakref.ref(wt.cumsum(array, 0))]
    del array
    gc.collect()
    assert [each() for each in watched] == [None, None]


def test_a_short_result_keeps_no_large_room_alive(xp: Framework) -> None:
    kept = wt.select(xp.put(np.arange(10**4)), compare=">", value=9997)
    agree(xp, kept, [9998, 9999])
    assert xp.held_bytes(kept) <= 512


def test_a_plan_serves_other_sizes_and_numbers(xp: Framework, planned: list[str]) -> None:
    for rows, columns, number in ((4, 6, 3), (3, 5, -7), (2, 12, 2**40), (4, 6, 3)):
        host = ITEMS.ravel()[: rows * columns].reshape(rows, columns)
        agree(xp, wt.prod(xp.put(host), 1, initial=np.int64(number)), host.prod(1, initial=number))
        kept = wt.select(xp.put(host / 10, np.float32), compare="==", value=rows / 10)
        agree(xp, kept, np.float32([rows / 10]))
    assert planned == ["total", "select"]


def test_a_kept_plan_serves_no_number_that_must_be_refused(xp: Framework) -> None:
    array = xp.put(ITEMS)
    wt.reduce_segments(array, length=6), wt.histogram(array, 3, (0.0, 1.0))
    with pytest.raises(ValueError, match="length is -6"):
        wt.reduce_segments(array, length=-6)
    with pytest.raises(ValueError, match="range is"):
        wt.histogram(array, 3, (0.0, -1.0))


def test_old_plans_make_way_for_new_ones(xp: Framework, planned: list[str]) -> None:
    nothing = xp.put(np.zeros((0, 2), int))
    for number in (*range(4100), 0):
        wt.sum(nothing, 1, dtype=type("int", (), {}) if number else int)  # a new object, and so a new key
    assert len(planned) == 4101


def test_a_call_may_interrupt_another(xp: Framework, monkeypatch: pytest.MonkeyPatch) -> None:
    """A finalizer may run while a result is allocated, and call the same function with other sizes."""
    kind, arrays, inner = type(_frameworks.framework_of(xp.kind)), [], []
    usual = kind.maker

    def maker(*given: Any) -> Any:
        def make(*sides: Any) -> Any:
            inner.extend([wt.cumsum(arrays.pop(), dtype="int64")] if arrays else [])
            return usual(*given)(*sides)

        return make

    monkeypatch.setattr(kind, "maker", maker)
    wt.cumsum(xp.put(ITEMS[0]), dtype="int64")
    arrays.append(xp.put(ITEMS[0, :3]))
    agree(xp, (wt.cumsum(xp.put(ITEMS[1]), dtype="int64"), *inner), (ITEMS[1].cumsum(), [0, 1, 3]))


def test_prepare_compiles_and_writes_nothing(xp: Framework) -> None:
    array, out = xp.put(ITEMS), xp.put(np.zeros((6, 4), int))
    for function, options in [
        (wt.cumsum, {"axis": 1, "out": xp.permute(out, (1, 0))}),
        (wt.select, {"compare": ">", "value": 3, "out": out.reshape((24,))}),
    ]:
        assert wt.prepare(function, array, **options) is None
        assert " (from " in wt.policy()
    agree(xp, out, np.zeros((6, 4), int))
    with pytest.raises(wt.CompileError, match="oops"):
        wt.prepare(wt.reduce, array, map="oops")
    agree(xp, wt.sum(array), ITEMS.sum())


@pytest.mark.skipif(not ON_STANDIN, reason="only the stand-in counts its kernels")
def test_after_a_range_is_prepared_no_size_in_it_compiles(xp: Framework) -> None:
    array, seen = xp.put(np.ones(3 * 2000, np.int16)), []

    def work(rows: int) -> Any:
        seen.append(rows)
        return wt.max(array[: 3 * rows].reshape((rows, 3)), axis=1, initial=7)

    before = driver_loads()
    wt.prepare_range(work, range(2000, 0, -1))
    assert {1, 2000} <= set(seen) and len(seen) < 1000
    loaded = driver_loads()
    assert loaded != before
    for rows in (1, 2, 341, 342, 683, 1365, 1366, 1999):
        agree(xp, work(rows), np.full(rows, 7, np.int16))
    assert driver_loads() == loaded

    wt.prepare_range(pytest.fail, range(0))
    with pytest.raises(wt.CompileError, match="oops"):
        wt.prepare_range(lambda n: wt.reduce(array[:n], map="oops"), range(1, 99))
    with pytest.raises(ValueError, match="negative size"):
        wt.prepare_range(work, range(-1, 5))
    with pytest.raises(TypeError, match="sizes must be a range, not list"):
        wt.prepare_range(work, [1, 2])


def test_work_runs_on_the_current_stream(xp: Framework) -> None:
    for _ in range(3):
        with xp.new_stream():
            array = xp.put(ITEMS)
            for _ in range(20):
                wt.cumsum(array, 1, out=array)
                array[:, 1:] = 0
            agree(xp, wt.sum(array), ITEMS[:, 0].sum())


def test_a_graph_replays_calls_on_new_data(xp: Framework) -> None:
    with xp.new_stream():
        array, count = xp.put(ITEMS), xp.put(0)

        def work() -> tuple[Any, ...]:
            kept = wt.select(array, compare=">", value=2, out_count=count)
            return wt.reduce(kept, device_count=count), wt.cumsum(array, 1), kept

        found, replay = xp.capture(work)
        for value in (1, 3, 4):
            array[...] = value
            replay()
            agree(xp, found[:2], (24 * value * (value > 2), np.full((4, 6), value).cumsum(1)))


def test_threads_call_at_once(xp: Framework) -> None:
    def work(shift: int) -> None:
        array = xp.put(ITEMS + shift)
        with xp.new_stream():
            for _ in range(30):
                agree(xp, wt.sum(array), ITEMS.sum() + 24 * shift)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(8)))


def test_an_ended_threads_handles_serve_the_next(xp: Framework) -> None:
    """A larger stack cannot lie where the last did, so each thread has a new pthread_t."""
    array, sums, handles = xp.put(ITEMS), [], []
    for mebibytes in range(9, 15):
        usual = threading.stack_size(mebibytes << 20)
        thread = threading.Thread(target=lambda: sums.append(wt.sum(array)))
        thread.start()
        threading.stack_size(usual)
        thread.join()
        while os.path.exists(f"/proc/self/task/{thread.native_id}"):  # join returns a little before its end
            time.sleep(0.001)
        handles.append(_plan.handle_for.cache_info().currsize)
    agree(xp, tuple(sums), (ITEMS.sum(),) * 6)
    assert handles == handles[:1] * 6


def test_other_threads_run_during_a_compile(xp: Framework, monkeypatch: pytest.MonkeyPatch) -> None:
    """Python never takes the GIL from a thread here, so the other one runs only if the call gives it up."""
    array, out, woken, plan = xp.put(ITEMS), xp.put(0), threading.Event(), _planning.plan
    ran = []
    other = threading.Thread(target=lambda: ran.append(woken.wait()))
    other.start()
    monkeypatch.setattr(_planning, "plan", lambda *given: (plan(*given), woken.set())[0])
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        with pytest.raises(wt.CompileError):
            wt.reduce(array, map="oops", out=out)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        woken.set()
        other.join()


@pytest.mark.skipif(not ON_STANDIN, reason="it needs a second GPU")
def test_work_runs_on_the_arrays_device(xp: Framework) -> None:
    with xp.module.cuda.Device(1):
        array = xp.put(ITEMS)
    found = wt.sum(array)
    assert found.device.id == 1
    agree(xp, found, ITEMS.sum())
    with pytest.raises(ValueError, match="out is on GPU 0, and the other arrays are on GPU 1"):
        wt.sum(array, out=xp.put(0))


def test_policy_names_what_ran(xp: Framework) -> None:
    wt.sum(xp.put(ITEMS))
    assert " (from " in wt.policy()


def by_interface(array: Any, **changes: object) -> SimpleNamespace:
    return SimpleNamespace(__cuda_array_interface__=array.__cuda_array_interface__ | changes, owner=array)


def by_dlpack(array: Any) -> SimpleNamespace:
    return SimpleNamespace(__dlpack__=array.__dlpack__, __dlpack_device__=array.__dlpack_device__)


def by_older_dlpack(array: Any) -> SimpleNamespace:
    return SimpleNamespace(
        __dlpack__=lambda stream: array.__dlpack__(stream=stream), __dlpack_device__=array.__dlpack_device__
    )


@pytest.mark.parametrize("foreign", [by_interface, by_dlpack, by_older_dlpack])
def test_other_libraries_arrays_serve_with_out(xp: Framework, foreign: Any) -> None:
    array, sums = foreign(xp.permute(xp.put(ITEMS), (1, 0))), xp.put(np.zeros(6, int))
    out = foreign(sums)
    assert wt.sum(array, 1, out=out) is out
    agree(xp, sums, ITEMS.sum(0))
    agree(xp, wt.sum(array, out=xp.put(0)), ITEMS.sum())
    wt.argmin(array, 1, out=out)  # it takes working memory
    agree(xp, sums, ITEMS.argmin(0))
    edges = xp.put(np.zeros(7))
    wt.histogram(array, 6, out=out, out_edges=foreign(edges))
    agree(xp, (sums, edges), np.histogram(ITEMS, 6))
    with pytest.raises(TypeError, match="out is needed"):
        wt.sum(array)
    with pytest.raises(ValueError, match="out must be int64 and contiguous"):
        wt.sum(array, 1, out=foreign(xp.put(np.zeros(12, int))[::2]))


def test_what_an_interface_says_is_heeded(xp: Framework) -> None:
    array, out, host = xp.put(ITEMS), xp.put(0), np.zeros((4, 6), int)
    for changes, kind, message in [
        ({"data": (host.ctypes.data, False)}, TypeError, "a is not on a CUDA GPU"),
        ({"typestr": ">i8"}, TypeError, "a is >i8"),
        ({"strides": (48, 4)}, ValueError, "a has strides that are no multiple"),
        ({"mask": array}, TypeError, "a is a masked array"),
        ({"stream": 2}, ValueError, "a is in use on stream 0x2"),
    ]:
        with pytest.raises(kind, match=message):
            wt.sum(by_interface(array, **changes), out=out)
    with pytest.raises(ValueError, match="out is read-only"):
        wt.sum(array, out=by_interface(out, data=(out.__cuda_array_interface__["data"][0], True)))
