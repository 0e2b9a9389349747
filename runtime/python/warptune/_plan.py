"""A plan in the making: the arrays that a call allocates, and the steps that it takes."""

import functools
import itertools
import math
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from . import _core
from ._arrays import DTYPES, INT64, UINT64, DType, Memory, View, c_strides, inverse, number_in
from ._foreign import LEGACY_STREAM, take_foreign
from ._frameworks import Framework, Layout, Sides, framework_of
from ._packing import Params, Step, Structs
from ._running import TUNE, Scope
from ._tape import Tape, fixed

Planner = TypeVar("Planner", bound=Callable[..., Any])
Returned = View | tuple[View, ...] | None
PLANNERS: dict[str, Callable[..., Any]] = {}


def planner(function: Planner) -> Planner:
    """Lets the public functions name `function`. It takes a Plan, and returns a View, a tuple of them or None."""
    PLANNERS[function.__name__] = function
    return function


@functools.cache
def handle_for(seat: int, keeps_stream: bool, has_framework: bool, role: str) -> int:
    """Destroying a handle would wait for the GPU, so each stays, for the next thread that gets the same seat."""
    return _core.create_handle(keeps_stream, has_framework)


class Listed(NamedTuple):
    """What becomes of an argument {"*": list} whose arrays the extension has read."""

    first: Any
    length: int
    address: int  # of their wt_items


class Launch(NamedTuple):
    function: str
    fields: dict[str, Any]
    role: str | None  # which of the thread's handles it runs on


def views_in(fields: dict[str, Any]) -> Iterator[tuple[str, View]]:
    """The arrays of a struct and of those within it, each with its field's name."""
    for name, value in fields.items():
        if isinstance(value, View):
            yield name, value
        for inner in value.items if isinstance(value, Structs) else [value] if isinstance(value, dict) else ():
            yield from views_in(inner)


class Plan:
    def __init__(self, arrays: Sequence[Any], framework: Framework | None) -> None:
        """`arrays` are the arguments that belong to `framework`, in the order of their slots."""
        self.arrays, self.framework = arrays, framework
        self.slots = {id(array): slot for slot, array in enumerate(arrays)}
        self.sides: dict[int, Sides] = {}  # by slot, where they are symbolic
        self.taken: set[int] = set()
        self.device = -1
        self.stream: int | None = None
        self.spellings: dict[str, str] = {}
        self.supplied: list[Any] = []  # results that torch.compile has allocated
        self.made: list[View] = []
        self.orders: dict[Memory, Sequence[int]] = {}  # of the axes of each of those in memory
        self.results: list[View] = []
        self.rooms: list[View] = []  # outputs whose length the library does not know
        self.written: list[Memory] = []  # of the arguments
        self.filled: list[View] = []  # those that the steps so far write
        self.checks: list[Launch] = []  # they run before any step
        self.steps: list[Launch | Callable[[Sequence[Any]], None]] = []
        self.deliveries: dict[Memory, tuple[View, Sequence[int]]] = {}

    # ---- Arguments

    def array(self, value: Any, name: str, written: bool = False) -> View:
        slot = self.slots.get(id(value))
        if self.framework and slot is not None:
            memory, offset, layout = Memory(slot), 0, self.framework.layout(value, name, self.sides.get(slot))
            self.taken.add(slot)
        else:
            memory, offset, layout = self.foreign_array(value, name, written)
        if self.device < 0:
            self.device = layout.device
        elif layout.device not in (-1, self.device):
            raise ValueError(f"{name} is on GPU {layout.device}, and the other arrays are on GPU {self.device}")
        view = View(name, memory, offset, layout.dtype, layout.shape, layout.strides)
        if written and any(stride == 0 for _, stride in view.runs()):
            raise ValueError(f"{name} is broadcast, so it cannot be written")
        self.written += [memory] * written
        return view

    def foreign_array(self, value: Any, name: str, written: bool) -> tuple[Memory, int, Layout]:
        if other := framework_of(type(value)):
            other.layout(value, name)
        if self.framework and self.stream is None:
            device = self.framework.layout(self.arrays[0], "another array").device
            self.stream = self.framework.stream(device) or LEGACY_STREAM
        taken = take_foreign(value, name, self.stream)
        if written and taken.read_only:
            raise ValueError(f"{name} is read-only")
        if self.stream and taken.stream and taken.stream != self.stream:
            raise ValueError(f"{name} is in use on stream {taken.stream:#x}, and the call runs on {self.stream:#x}")
        self.stream = self.stream or taken.stream
        return Memory(None, value, taken.capsule), taken.address, taken.layout

    def word(self, value: Any, name: str, written: bool = False) -> View | None:
        """A count in device memory, or None."""
        view = None if value is None else self.array(value, name, written)
        if view and (view.size != 1 or view.dtype not in (INT64, UINT64)):
            raise ValueError(f"{name} must be one int64, and is {view.dtype.name} of shape {view.shape}")
        return view

    def scalar(self, value: Any, name: str, dtype: DType, size: int = 1) -> View | float | None:
        """A number, or `size` items of `dtype` in device memory, or None."""
        number = number_in(value)
        if value is None or number is not None:
            return number
        view = self.array(value, name)
        if view.size != size or view.dtype != dtype or not view.is_contiguous:
            raise ValueError(f"{name} must be a number, or {size} {dtype.name} on the GPU")
        return view

    # ---- Arrays that are written

    def temporary(
        self, shape: Sequence[int], dtype: DType, name: str = "working memory", order: Sequence[int] = ()
    ) -> View:
        """Its axes lie in memory in this order, by default C's."""
        if not self.framework:
            self.stream = self.stream or LEGACY_STREAM
            address, owner = _core.borrow_memory(max(self.device, 0), self.stream, math.prod(shape) * dtype.size)
            return View(name, Memory(None, owner), address, dtype, tuple(shape), c_strides(shape, order))
        memory = Memory(len(self.arrays) + len(self.made))
        self.orders[memory] = order
        self.made.append(View(name, memory, 0, dtype, tuple(shape), c_strides(shape, order)))
        return self.made[-1]

    def result(self, shape: Sequence[int], dtype: DType, name: str, order: Sequence[int] = ()) -> View:
        if self.supplied:
            return self.array(self.supplied.pop(0), name)
        if not self.framework:
            raise TypeError(f"{name} is needed, since only PyTorch and CuPy arrays bring an allocator")
        self.results.append(self.temporary(shape, dtype, name, order))
        return self.results[-1]

    def out(self, value: Any, name: str = "out") -> View | None:
        return None if value is None else self.array(value, name, written=True)

    def output(
        self,
        out: View | None,
        shape: Sequence[int],
        dtype: DType,
        axes: Sequence[int] = (),
        name: str = "out",
        order: Sequence[int] = (),
    ) -> View:
        """Contiguous memory for a result, with its axes in the order `axes`.

        It ends up in `out`, or in a new array whose axes lie in memory in the order `order`.
        """
        if out and out.shape != tuple(shape):
            raise ValueError(f"{out.name} has the shape {out.shape}, and the result has {tuple(shape)}")
        out = out or self.result(shape, dtype, name, order)
        axes = axes or range(len(shape))
        if out.dtype == dtype and out.permuted(axes).is_contiguous:
            return out.permuted(axes)
        if out.memory.slot is None:
            raise ValueError(
                f"{out.name} must be {dtype.name} and contiguous along the work's axis, or PyTorch's or CuPy's"
            )
        target = self.temporary(out.permuted(axes).shape, dtype, out.name)
        self.deliveries[target.memory] = out, inverse(axes)
        return target

    def room(self, out: View | None, shape: Sequence[int], dtype: DType, name: str) -> View:
        """For a result whose length depends on the data, and is at most that of `shape`."""
        if out is None:
            return self.result(shape, dtype, name)
        fits = len(out.shape) == len(shape) and out.shape[0] >= shape[0] and out.shape[1:] == tuple(shape[1:])
        if not fits or out.dtype != dtype or not out.is_contiguous:
            raise ValueError(f"{name} must be contiguous {dtype.name} with room for the shape {tuple(shape)}")
        self.rooms.append(out._replace(shape=tuple(shape)))
        return self.rooms[-1]

    def count(self, value: Any, name: str = "out_count") -> View:
        return self.word(value, name, written=True) or self.result((), INT64, name)

    # ---- Steps

    def launch(self, function: str, fields: dict[str, Any], is_main: bool = True) -> None:
        """A main step is one that policy() reports, and that is pinned and tuned."""
        params: Params = fields.get("code", {}).get("params") or Params({})
        views = list(views_in(fields))
        outputs = [view for name, view in views if name.startswith("out")]
        for written in outputs:
            for read in params.members.values():
                self.keep_apart(read, written, may_coincide=False)
            for _, other in views if any(written is room for room in self.rooms) else ():
                self.keep_apart(other, written, may_coincide=True)
        # The library sees one step at a time, and so would refuse this one only after the earlier ones had written.
        used = [view for view in (*(view for _, view in views), *params.members.values()) if isinstance(view, View)]
        for written, other in itertools.product(self.filled + outputs if self.filled else (), used):
            if other.memory is not written.memory:
                self.keep_apart(other, written, may_coincide=False)
        self.filled += [view for view in outputs if view.memory in self.written]
        self.steps.append(Launch(f"wt_{function}", fields, "main" if is_main else "side"))

    def keep_apart(self, read: object, written: View, may_coincide: bool) -> None:
        if not isinstance(read, View) or read is written or not read.size or not written.size:
            return
        if not any(view.memory in (read.memory, written.memory) for view in self.made):
            ends = zip(("read", "read_end", "written", "written_end"), (*read.ends(), *written.ends()), strict=True)
            self.checks.append(Launch("apart", {**dict(ends), "may_coincide": may_coincide}, None))

    def upload(self, target: View, numbers: Sequence[float]) -> None:
        framework, numbers = self.framework, fixed(numbers)
        if framework is None or target.memory.slot is None:
            raise TypeError(f"{target.name} must be PyTorch's or CuPy's to take numbers from the host")
        if target.memory in self.written:
            self.filled.append(target)
        self.steps.append(lambda arrays: framework.upload(target.memory.find(arrays), numbers))

    # ---- The end

    def final(self, view: View) -> View:
        return self.deliveries[view.memory][0] if view.memory in self.deliveries else view

    def finish(self, returned: Returned, scope: Scope, tape: Tape, kept: object) -> tuple[object, ...]:
        """The plan as run.c reads it. It holds none of the framework's arrays."""
        if len(self.taken) < len(self.arrays):  # the plan might depend on its items, and be kept for other ones
            raise TypeError("an array on the GPU was given for an argument that must be a value on the host")
        framework, device = self.framework, max(self.device, 0)
        stream = framework.stream(device) if framework else self.stream or LEGACY_STREAM
        kind = _core.seat(), bool(framework and framework.keeps_stream(device)), bool(framework)
        handles = {"main": handle_for(*kind, scope.role), "side": handle_for(*kind, "side"), None: 0}
        steps = self.packed_steps(scope, handles)
        makers, mark, lender = [], None, None
        if framework:
            for view in self.made:
                registers = [tape.register_of(side) for side in (*view.shape, *view.strides)]
                maker = framework.maker(view.dtype, device, self.orders[view.memory])
                makers.append((maker, struct.pack(f"{len(registers)}q", *registers)))
            lender = framework.maker(DTYPES["uint8"], device)
        if framework and not scope.prepares:
            steps = [*self.fetches(framework), *steps]
            steps += [copying(framework, out.memory, work, axes) for work, (out, axes) in self.deliveries.items()]
            slots = [memory.slot for memory in self.written if memory.slot is not None]
            mark = (framework.mark_written, tuple(slots)) if framework.mark_written and slots else None
        place, (operations, used) = struct.pack("qQQ", device, stream, handles["main"]), tape.packed()
        return operations, place, tuple(makers), tuple(steps), mark, self.choice(returned), lender, (kept, used)

    def fetches(self, framework: Framework) -> Iterator[object]:
        """What lies past a count on the device is not written, so working memory first gets that from `out`."""
        is_partial = any(isinstance(step, Launch) and step.fields.get("device_count") for step in self.steps)
        for work in self.made if is_partial else ():
            out, axes = self.deliveries.get(work.memory, (None, ()))
            if out and out.dtype != work.dtype:
                raise TypeError(f"{out.name} is {out.dtype.name}, and with device_count must be {work.dtype.name}")
            if out:
                yield copying(framework, work.memory, out.memory, inverse(axes))

    def packed_steps(self, scope: Scope, handles: dict[str | None, int]) -> list[object]:
        steps: list[object] = []
        for step in (*self.checks, *self.steps):
            if not isinstance(step, Launch):
                steps += [] if scope.prepares else [step]
                continue
            if step.role == "main" and scope.role != "main":
                is_pinned = scope.role == "pinned"
                fields = {"policy": scope.setting} if is_pinned else {"seconds": scope.setting, "command": TUNE}
                steps.append(Step(scope.role, fields, {}).for_handle(handles["main"]))
            fields = step.fields | {"prepare": True} if scope.prepares and step.role else step.fields
            steps.append(Step(step.function, fields, self.spellings).for_handle(handles[step.role]))
        return steps

    def choice(self, returned: Returned) -> object:
        """Where the results are, as run.c reads it: slots are quicker than a function."""
        views = [returned] if isinstance(returned, View) else returned or ()
        slots = tuple(self.final(view).memory.slot for view in views)
        return (
            self.picker(returned) if not slots or None in slots else slots[0] if isinstance(returned, View) else slots
        )

    def picker(self, returned: Returned) -> Callable[[Sequence[Any]], Any]:
        if returned is None:
            return lambda arrays: None
        if isinstance(returned, View):
            return self.final(returned).memory.find
        memories = [self.final(view).memory for view in returned]
        return lambda arrays: tuple([memory.find(arrays) for memory in memories])


def copying(
    framework: Framework, target: Memory, source: Memory, axes: Sequence[int]
) -> Callable[[Sequence[Any]], None]:
    return lambda arrays: framework.copy(target.find(arrays), source.find(arrays), axes)
