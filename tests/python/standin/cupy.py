"""As much of CuPy as the package and its tests use, on the CPU stand-in, whose device memory NumPy can read."""

import ctypes
import threading
from types import SimpleNamespace

import numpy as np

driver = ctypes.CDLL("libcuda.so.1")
dtype = np.dtype
local = threading.local()


def check(name: str, *arguments: object) -> None:
    result = getattr(driver, name)(*arguments)
    assert result == 0, f"{name} gave {result}"


check("cuInit", 0)


def current_device() -> int:
    return getattr(local, "device", 0)


class Device:
    def __init__(self, number: int) -> None:
        self.id, self.context = number, ctypes.c_void_p()
        check("cuDevicePrimaryCtxRetain", ctypes.byref(self.context), number)

    def __enter__(self) -> None:
        self.earlier, local.device = current_device(), self.id
        check("cuCtxPushCurrent_v2", self.context)

    def __exit__(self, *error: object) -> None:
        local.device = self.earlier
        check("cuCtxPopCurrent_v2", ctypes.byref(ctypes.c_void_p()))


class Stream:
    def __init__(self, non_blocking: bool) -> None:
        made = ctypes.c_void_p()
        with Device(current_device()):
            check("cuStreamCreate", ctypes.byref(made), non_blocking)
        self.ptr = made.value

    def __enter__(self) -> "Stream":
        self.earlier, local.stream = get_current_stream(), self
        return self

    def __exit__(self, *error: object) -> None:
        local.stream = self.earlier

    def synchronize(self) -> None:
        check("cuStreamSynchronize", ctypes.c_void_p(self.ptr))

    def begin_capture(self) -> None:
        check("cuStreamBeginCapture_v2", ctypes.c_void_p(self.ptr), 2)

    def end_capture(self) -> SimpleNamespace:
        stream, graph, runnable = ctypes.c_void_p(self.ptr), ctypes.c_void_p(), ctypes.c_void_p()
        check("cuStreamEndCapture", stream, ctypes.byref(graph))
        with Device(current_device()):
            check("cuGraphInstantiateWithFlags", ctypes.byref(runnable), graph, ctypes.c_ulonglong(0))
        return SimpleNamespace(launch=lambda: check("cuGraphLaunch", runnable, stream))


def wait_for_null_stream() -> None:
    with Device(current_device()):
        check("cuStreamSynchronize", None)


def get_current_stream(device: int = -1) -> Stream | SimpleNamespace:
    return getattr(local, "stream", SimpleNamespace(ptr=0, synchronize=wait_for_null_stream))


cuda = SimpleNamespace(
    Device=Device,
    Stream=Stream,
    get_current_stream=get_current_stream,
    runtime=SimpleNamespace(getDevice=current_device),
)


class Allocation:
    """It has the exact size, so that the stand-in guards both its ends."""

    def __init__(self, size: int) -> None:
        address = ctypes.c_size_t()
        with Device(current_device()):
            check("cuMemAlloc_v2", ctypes.byref(address), ctypes.c_size_t(size or 1))
        self.address, self.size, self.device = address.value, size, current_device()
        self.__array_interface__ = {"shape": (size,), "typestr": "|u1", "data": (self.address, False), "version": 3}

    def __del__(self, free: object = driver.cuMemFree_v2, word: type = ctypes.c_size_t) -> None:
        free(word(self.address))


class ndarray:
    def __init__(self, shape: tuple[int, ...], dtype: object) -> None:
        self.memory = Allocation(int(np.prod(shape)) * np.dtype(dtype).itemsize)
        self.items = np.ndarray(shape, dtype, np.asarray(self.memory))

    def viewing(self, items: np.ndarray) -> "ndarray":
        view = object.__new__(ndarray)
        view.memory, view.items = self.memory, items
        return view

    def ready(self) -> np.ndarray:
        """The stand-in runs work only when it is waited for, so work on any other stream stays undone."""
        with self.device:
            check("cuStreamSynchronize", ctypes.c_void_p(get_current_stream().ptr))
        return self.items

    shape = property(lambda self: self.items.shape)
    strides = property(lambda self: self.items.strides)
    itemsize = property(lambda self: self.items.itemsize)
    nbytes = property(lambda self: self.items.nbytes)
    dtype = property(lambda self: self.items.dtype)
    device = property(lambda self: Device(self.memory.device))

    @property
    def data(self) -> SimpleNamespace:
        return SimpleNamespace(
            ptr=self.items.ctypes.data if self.items.size else 0, device_id=self.memory.device, mem=self.memory
        )

    @property
    def __cuda_array_interface__(self) -> dict[str, object]:
        return {**self.items.__array_interface__, "stream": get_current_stream().ptr or 1}

    def __dlpack_device__(self) -> tuple[int, int]:
        return 2, self.memory.device

    def __dlpack__(self, stream: int, **options: object) -> object:
        return self.ready().__dlpack__(**options)

    def __len__(self) -> int:
        return len(self.items)

    def __bool__(self) -> bool:
        return bool(self.ready())

    def __getitem__(self, index: object) -> "ndarray":
        return self.viewing(self.items[(*np.index_exp[index], ...)])

    def __setitem__(self, index: object, value: "ndarray | float") -> None:
        self.ready()[index] = value.ready() if isinstance(value, ndarray) else value

    def __floordiv__(self, number: int) -> "ndarray":
        return asarray(self.ready() // number)

    def __mod__(self, number: int) -> "ndarray":
        return asarray(self.ready() % number)

    def __add__(self, other: "ndarray") -> "ndarray":
        return asarray(self.ready() + other.ready())

    def __rsub__(self, number: int) -> "ndarray":
        return asarray(number - self.ready())

    def transpose(self, axes: tuple[int, ...]) -> "ndarray":
        return self.viewing(self.items.transpose(axes))

    def reshape(self, shape: tuple[int, ...]) -> "ndarray":
        return self.viewing(self.items.reshape(shape))

    def copy(self) -> "ndarray":
        return asarray(self.ready())

    def get(self) -> np.ndarray:
        return self.ready().copy()

    def set(self, items: np.ndarray) -> None:
        self.ready()[...] = items

    def item(self) -> object:
        return self.ready().item()

    def tolist(self) -> object:
        return self.ready().tolist()


def asarray(items: np.ndarray) -> ndarray:
    made = ndarray(np.shape(items), items.dtype)
    made.set(items)
    return made


def broadcast_to(array: ndarray, shape: tuple[int, ...]) -> ndarray:
    return array.viewing(np.broadcast_to(array.items, shape))


def copyto(target: ndarray, source: ndarray, casting: str) -> None:
    np.copyto(target.ready(), source.ready(), casting=casting)
