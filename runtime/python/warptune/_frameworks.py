"""PyTorch and CuPy, whose streams and allocators calls use. Neither is imported unless its array has been seen."""

import abc
import functools
import operator
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from . import _core
from ._arrays import DType, dtype_of, inverse

Sides = tuple[tuple[int, ...], tuple[int, ...]]  # a shape, and strides in the framework's own unit
Maker = Callable[[tuple[int, ...], tuple[int, ...]], Any]


class Layout(NamedTuple):
    device: int
    dtype: DType
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in items


def on_the_host(name: str) -> TypeError:
    return TypeError(f"{name} is not on a CUDA GPU: move it there first")


def in_items(name: str, strides: Sequence[int], dtype: DType) -> tuple[int, ...]:
    if any(stride % dtype.size for stride in strides):
        raise ValueError(f"{name} has strides that are no multiple of its {dtype.size}-byte items")
    return tuple(stride // dtype.size for stride in strides)


class Framework(abc.ABC):
    # How the extension reads an array without running Python. With DLPack's table it needs no `describe`, which gives
    # the address, the device, the type, the stride of neighbouring items, the shape and the strides. An array is left
    # for `layout` to refuse unless a descriptor and a method, which is bound to any array, both give False for it.
    table: object = None
    describe: Callable[[Any], tuple[Any, ...]]
    refusers: tuple[object, object] = None, None
    mark_written: Callable[[tuple[Any, ...]], None] | None = None  # is told which of the caller's arrays a call wrote

    @functools.cached_property
    def reader(self) -> object:
        return _core.make_reader(self.table, self.describe, self.stream, self.contiguous, *self.refusers)

    @abc.abstractmethod
    def layout(self, array: Any, name: str, sides: Sides | None = None) -> Layout:
        """Raises for an array that calls cannot use. `sides` stand for the array's own."""

    @abc.abstractmethod
    def stream(self, device: int) -> int: ...

    def keeps_stream(self, device: int) -> bool:
        """Whether the current stream is never destroyed."""
        return False

    @abc.abstractmethod
    def maker(self, dtype: DType, device: int, order: Sequence[int] = ()) -> Maker:
        """A function of a shape and strides that allocates a dense array, whose axes lie in memory in this order."""

    @abc.abstractmethod
    def contiguous(self, array: Any) -> Any: ...

    @abc.abstractmethod
    def copy(self, target: Any, source: Any, axes: Sequence[int]) -> None:
        """Converts `source`, with its axes in that order, into `target`."""

    @abc.abstractmethod
    def upload(self, target: Any, numbers: Sequence[float]) -> None: ...


class PyTorch(Framework):
    def __init__(self) -> None:
        self.torch: Any = sys.modules["torch"]
        tensor = self.torch.Tensor
        self.table = getattr(tensor, "__dlpack_c_exchange_api__", None)  # from PyTorch 2.10
        self.describe = lambda x: (x.data_ptr(), x.get_device(), x.dtype, 1, tuple(x.shape), x.stride())
        self.refusers = tensor.requires_grad, tensor.is_neg.__get__(self.torch.empty(0, device="meta"))
        self.mark_written = self.torch._C._increment_version  # so that a backward pass refuses the old items

    def layout(self, array: Any, name: str, sides: Sides | None = None) -> Layout:
        if not array.is_cuda:
            raise on_the_host(name)
        if array.requires_grad:
            raise ValueError(f"{name} requires a gradient, and warptune computes none: pass {name}.detach()")
        if array.layout != self.torch.strided or array.is_nested:
            raise TypeError(f"{name} is a sparse or nested tensor, and must be a dense one")
        if array.is_neg():
            raise ValueError(f"{name} is a view that PyTorch has yet to negate: pass {name}.resolve_neg()")
        return Layout(array.get_device(), dtype_of(array.dtype, name), *(sides or (tuple(array.shape), array.stride())))

    def stream(self, device: int) -> int:
        return int(self.torch._C._cuda_getCurrentRawStream(device))

    def keeps_stream(self, device: int) -> bool:
        """A stream of PyTorch's pool has a small odd number for its id. An ExternalStream has its address."""
        return bool(self.torch._C._cuda_getCurrentStream(device)[0] % 2)

    def maker(self, dtype: DType, device: int, order: Sequence[int] = ()) -> Maker:
        """torch.empty takes half of a small call's time, so this allocates as torch.compile's own code does.

        DLPack's table has an allocator too, but its tensors cannot be resized and ignore record_stream.
        """
        torch, kind = self.torch, getattr(self.torch, dtype.name)
        current, allocate = torch._C._cuda_getDevice, torch._C._dynamo.guards._empty_strided_cuda
        return lambda shape, strides: (
            allocate(shape, strides, kind)
            if current() == device
            else torch.empty_strided(shape, strides, dtype=kind, device=device)
        )

    def contiguous(self, array: Any) -> Any:
        return array.contiguous()

    def copy(self, target: Any, source: Any, axes: Sequence[int]) -> None:
        target.copy_(source.permute(tuple(axes)))

    def upload(self, target: Any, numbers: Sequence[float]) -> None:
        target.copy_(self.torch.tensor(numbers, dtype=target.dtype, device="cpu"), non_blocking=True)


class CuPy(Framework):
    def __init__(self) -> None:
        self.cupy: Any = sys.modules["cupy"]
        self.describe = operator.attrgetter("data.ptr", "data.device_id", "dtype", "itemsize", "shape", "strides")
        self.current_stream = self.cupy.cuda.get_current_stream

    def contiguous(self, array: Any) -> Any:
        with array.device:
            return array.copy()

    def layout(self, array: Any, name: str, sides: Sides | None = None) -> Layout:
        dtype, (shape, strides) = dtype_of(array.dtype, name), sides or (array.shape, array.strides)
        return Layout(array.data.device_id, dtype, shape, in_items(name, strides, dtype))

    def stream(self, device: int) -> int:
        stream: int = self.current_stream(device).ptr
        return stream

    def maker(self, dtype: DType, device: int, order: Sequence[int] = ()) -> Maker:
        cupy, kind, current = self.cupy, self.cupy.dtype(dtype.name), self.cupy.cuda.runtime.getDevice

        def make(shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
            if current() == device:
                return cupy.ndarray(shape, kind)
            with cupy.cuda.Device(device):
                return cupy.ndarray(shape, kind)

        if list(order) == sorted(order):
            return make
        back = inverse(order)
        return lambda shape, strides: make(tuple([shape[axis] for axis in order]), ()).transpose(back)

    def copy(self, target: Any, source: Any, axes: Sequence[int]) -> None:
        with target.device:
            self.cupy.copyto(target, source.transpose(axes), casting="unsafe")

    def upload(self, target: Any, numbers: Sequence[float]) -> None:
        with target.device:
            target.set(sys.modules["numpy"].array(numbers, target.dtype))


@functools.cache
def adapter(kind: Callable[[], Framework]) -> Framework:
    return kind()


def framework_of(kind: Any) -> Framework | None:
    """A tensor subclass that does its own dispatch need not hold its items, so it is not taken for a tensor."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch and issubclass(kind, torch.Tensor) and kind.__torch_dispatch__ is torch.Tensor.__torch_dispatch__:
        return adapter(PyTorch)
    return adapter(CuPy) if cupy and issubclass(kind, cupy.ndarray) else None
