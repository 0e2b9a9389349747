"""The frameworks under test, behind one interface, and seeded arrays of every type and layout."""

import contextlib
import ctypes
import importlib
import os
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

ON_STANDIN = "STANDIN_BUILD" in os.environ
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "float32", "float64"]
TYPES = ["bool", *INTEGERS, *FLOATS]


def driver_loads() -> tuple[int, int]:
    """How many kernels the stand-in has compiled, and how many it holds: fields of tests/standin/control.h."""

    class Counts(ctypes.Structure):
        _fields_ = (("numbers", ctypes.c_long * 11), ("failed", ctypes.c_char * 64))

    counts = ctypes.CFUNCTYPE(Counts).in_dll(ctypes.CDLL("libcuda.so.1"), "standin_control")()
    return counts.numbers[1], counts.numbers[7]


def seeds(on_standin: int, on_gpu: int) -> range:
    """TEST_SEED=N moves them, and TEST_DRAWS=N multiplies their number."""
    first = 1000 * sum(os.environ.get("TEST_SEED", "").encode())
    return range(first, first + (on_standin if ON_STANDIN else on_gpu) * int(os.environ.get("TEST_DRAWS", 1)))


def some_types(*on_standin: str) -> list[str]:
    """Each new kernel costs the stand-in seconds."""
    return list(on_standin) if ON_STANDIN else TYPES


def dice(name: str, seed: int) -> np.random.Generator:
    return np.random.default_rng([zlib.crc32(name.encode()), seed])


class CuPy:
    reverses = True

    def __init__(self) -> None:
        self.module = importlib.import_module("cupy")
        self.kind, self.broadcast = self.module.ndarray, self.module.broadcast_to

    def put(self, items: Any, dtype: Any = None) -> Any:
        return self.module.asarray(np.array(items, dtype, order="C"))

    def get(self, array: Any) -> np.ndarray:
        return array.get()

    def held_bytes(self, array: Any) -> int:
        return array.data.mem.size

    def permute(self, array: Any, axes: tuple[int, ...]) -> Any:
        return array.transpose(axes)

    @contextlib.contextmanager
    def new_stream(self) -> Iterator[None]:
        self.module.cuda.get_current_stream().synchronize()  # `put` only starts its copy
        with self.module.cuda.Stream(non_blocking=True) as stream:
            yield
            stream.synchronize()

    def capture(self, work: Callable[[], Any]) -> tuple[Any, Callable[[], None]]:
        """Gives what `work` returned, and a function that replays it. It must be called on a new stream."""
        stream = self.module.cuda.get_current_stream()
        stream.begin_capture()
        result = work()
        return result, stream.end_capture().launch


class PyTorch:
    reverses = False

    def __init__(self) -> None:
        self.module = importlib.import_module("torch")
        self.kind, self.broadcast, self.permute = self.module.Tensor, self.module.broadcast_to, self.module.permute

    def put(self, items: Any, dtype: Any = None) -> Any:
        return self.module.from_numpy(np.array(items, dtype, order="C")).cuda()

    def get(self, array: Any) -> np.ndarray:
        return array.cpu().numpy()

    def held_bytes(self, array: Any) -> int:
        return array.untyped_storage().nbytes()

    @contextlib.contextmanager
    def new_stream(self) -> Iterator[None]:
        stream = self.module.cuda.Stream()
        with self.module.cuda.stream(stream):
            yield
            stream.synchronize()

    def capture(self, work: Callable[[], Any]) -> tuple[Any, Callable[[], None]]:
        graph = self.module.cuda.CUDAGraph()
        with self.module.cuda.graph(graph):
            result = work()
        return result, graph.replay


Framework = CuPy | PyTorch


def agree(xp: Framework, found: Any, wanted: Any, rtol: float = 0, atol: float = 0) -> None:
    """In framework, type, shape and value."""
    if isinstance(wanted, dict):
        assert list(found) == list(wanted)
        found, wanted = tuple(found.values()), tuple(wanted.values())
    if isinstance(wanted, tuple):
        assert isinstance(found, tuple)
        for pair in zip(found, wanted, strict=True):
            agree(xp, *pair, rtol, atol)
        return
    assert isinstance(found, xp.kind)
    found, wanted = xp.get(found), np.asarray(wanted)
    assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape)
    if rtol:
        np.testing.assert_allclose(found, wanted, rtol=rtol, atol=atol)
    else:
        np.testing.assert_array_equal(found, wanted)


def pick(rng: np.random.Generator, choices: Any) -> Any:
    return choices[rng.integers(len(choices))]


def draw_shape(rng: np.random.Generator) -> tuple[int, ...]:
    dimensions = pick(rng, [0, 1, 1, 2, 2, 2, 3, 3, 4])
    sides = [[1, 2, 3, 33, 700], [1, 2, 3, 5, 12, 37], [1, 2, 3, 4, 9], [1, 2, 3, 5]][dimensions - 1]
    return tuple(0 if rng.random() < 0.04 else pick(rng, sides) for _ in range(dimensions))


def draw_view(
    xp: Framework,
    rng: np.random.Generator,
    shape: tuple[int, ...],
    fill: Callable[..., np.ndarray],
    written: bool = False,
) -> tuple[Any, np.ndarray]:
    """One view on the GPU and on the host, in any mix of sliced, stepped, reversed, transposed and broadcast."""
    if rng.random() < 0.3 or not shape:
        host = np.asarray(fill(shape))
        return xp.put(host), host
    order = rng.permutation(len(shape)) if rng.random() < 0.5 else np.arange(len(shape))
    sides, slices = [], []
    for length in (shape[axis] for axis in order):
        margin, step, is_reversed, is_broadcast = *rng.choice([0, 0, 1], 2), *(rng.random(2) < 0.15)
        length = min(length, 1) if is_broadcast and not written else length
        sides.append(2 * margin + length * (step + 1))
        slices.append((slice(margin, margin + length * (step + 1), step + 1), is_reversed and xp.reverses))
    host = fill(sides)
    both = []
    for array, permute, broadcast in ((xp.put(host), xp.permute, xp.broadcast), (host, np.transpose, np.broadcast_to)):
        array = array[tuple(cut for cut, _ in slices)][
            tuple(slice(None, None, -1 if back else 1) for _, back in slices)
        ]
        array = permute(array, tuple(np.argsort(order).tolist()))
        both.append(array if written else broadcast(array, shape))
    return both[0], both[1]


def draw_out(xp: Framework, rng: np.random.Generator, wanted: Any) -> Any:
    """Most often None."""
    wanted = np.asarray(wanted)
    if rng.random() < 0.6:
        return None
    return draw_view(xp, rng, wanted.shape, lambda sides: np.ones(sides, wanted.dtype), written=True)[0]
