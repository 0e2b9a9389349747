"""Types, and arrays as plans see them: everything but the address."""

import math
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

from ._tape import Whole, follow


class DType(NamedTuple):
    name: str  # NumPy's
    kind: str  # b, i, u or f
    size: int
    library: str  # its name in the library and in kernels


DTYPES = {
    each.name: each
    for each in (
        DType("bool", "b", 1, "u8"),
        *(DType(f"int{bits}", "i", bits // 8, f"i{bits}") for bits in (8, 16, 32, 64)),
        *(DType(f"uint{bits}", "u", bits // 8, f"u{bits}") for bits in (8, 16, 32, 64)),
        *(DType(f"float{bits}", "f", bits // 8, f"f{bits}") for bits in (16, 32, 64)),
        DType("bfloat16", "f", 2, "bf16"),
    )
}
BOOL, INT64, UINT32, UINT64, FLOAT32, FLOAT64 = map(
    DTYPES.__getitem__, ("bool", "int64", "uint32", "uint64", "float32", "float64")
)
OTHER_NAMES = {"int": "int64", "float": "float64", "bool_": "bool", "longlong": "int64", "ulonglong": "uint64"}


def dtype_of(value: object, name: str) -> DType:
    """`name` says whose type it is."""
    text = value.__name__ if isinstance(value, type) else str(value).removeprefix("torch.")
    dtype = DTYPES.get(OTHER_NAMES.get(text, text))
    if dtype is None:
        raise TypeError(f"{name} is {text}, and warptune has only {', '.join(DTYPES)}")
    return dtype


def widened(dtype: DType) -> DType:
    """The type of NumPy's sums and products."""
    return dtype if dtype.kind == "f" else UINT64 if dtype.kind == "u" else INT64


def float_for(*dtypes: DType) -> DType:
    """NumPy's choice of a float for a mix of types."""
    if all(each.kind != "f" for each in dtypes):
        return FLOAT64
    size = max(each.size if each.kind == "f" else min(2 * each.size, 8) for each in dtypes)
    halves = {each for each in dtypes if each.kind == "f" and each.size == size == 2}
    return FLOAT32 if len(halves) > 1 else halves.pop() if halves else DTYPES[f"float{8 * size}"]


def as_weak(value: Any, dtype: DType) -> Any:
    """NumPy and PyTorch round a number of Python's own to the type of the floats that it meets."""
    is_weak = value.__class__ in (int, float) and not hasattr(value, "dtype") and dtype.kind == "f"
    return follow(rounded, value, dtype) if is_weak else value


def rounded(value: float, dtype: DType) -> float:
    if not abs(value) < 2**1023:
        return value
    digits, top = {"f16": (11, 16), "bf16": (8, 128), "f32": (24, 128), "f64": (53, 1024)}[dtype.library]
    step = 2.0 ** (max(math.frexp(value)[1], 3 - top) - digits)
    nearest = round(value / step) * step
    return nearest if abs(nearest) < 2**top else nearest * math.inf


def whole(value: Any, name: str, least: int | None = None) -> int:
    """A symbolic size stays so."""
    if not hasattr(value, "__index__") or hasattr(value, "__dlpack__"):
        raise TypeError(f"{name} must be a whole number, not {value.__class__.__name__}")
    number: int = value if isinstance(value, Whole) or type(value).__name__ == "SymInt" else operator.index(value)
    if least is not None and number < least:
        raise ValueError(f"{name} is {number}, and must be at least {least}")
    return number


def number_in(value: Any) -> float | None:
    """Python's own number for one of Python's or NumPy's, and otherwise None."""
    if type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0:
        value = value.item()
    return value if isinstance(value, int | float) or type(value).__name__ == "SymInt" else None


def host_number(value: Any, name: str) -> float:
    number = number_in(value)
    if number is None:
        raise TypeError(f"{name} must be a number on the host, not {value.__class__.__name__}")
    return number


class Memory:
    """What an array lies in. That of the call's own framework has a slot in the list of a running plan's arrays."""

    def __init__(self, slot: int | None, owner: object = None, capsule: object = None) -> None:
        self.slot = slot
        self.owner, self.capsule = owner, capsule  # without a slot: the array, and what DLPack gave for it

    def find(self, arrays: Sequence[Any]) -> Any:
        return self.owner if self.slot is None else arrays[self.slot]


class View(NamedTuple):
    name: str  # of the argument, for messages
    memory: Memory
    offset: int  # bytes from the slot's address, or without a slot the address itself
    dtype: DType
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in items

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_contiguous(self) -> bool:
        return [stride for _, stride in self.runs()] in ([], [1])

    def runs(self) -> list[tuple[int, int]]:
        """The fewest lengths and strides that visit the items in C order, from the outermost."""
        runs: list[tuple[int, int]] = []
        for length, stride in zip(self.shape, self.strides, strict=True):
            if length == 0:
                return []
            if runs and runs[-1][1] == length * stride:
                runs[-1] = (runs[-1][0] * length, stride)
            elif length != 1:
                runs.append((length, stride))
        return runs

    def permuted(self, axes: Sequence[int]) -> "View":
        shape, strides = tuple([self.shape[k] for k in axes]), tuple([self.strides[k] for k in axes])
        return View(self.name, self.memory, self.offset, self.dtype, shape, strides)

    def order(self) -> list[int]:
        """Its axes as they lie in memory, from the outermost."""
        axes = list(range(len(self.shape)))
        return axes if self.is_contiguous else sorted(axes, key=lambda axis: -abs(self.strides[axis]))

    def in_memory_order(self) -> "View":
        """For work that takes the items in any order: the axes are turned to run as memory does."""
        if self.is_contiguous:
            return self
        return self.ends()[0]._replace(strides=tuple(map(abs, self.strides))).permuted(self.order())

    def ends(self) -> tuple["View", "View"]:
        """Views that start at its first byte and after its last."""
        reaches = [(length - 1) * stride * self.dtype.size for length, stride in self.runs()]
        low, high = sum(min(reach, 0) for reach in reaches), sum(max(reach, 0) for reach in reaches)
        return self._replace(offset=self.offset + low), self._replace(offset=self.offset + high + self.dtype.size)


def c_strides(shape: Sequence[int], order: Sequence[int] = ()) -> tuple[int, ...]:
    """Those of a dense array whose axes lie in memory in this order, from the outermost."""
    strides, size = [0] * len(shape), 1
    for axis in reversed(order or range(len(shape))):
        strides[axis], size = size, size * (shape[axis] or 1)
    return tuple(strides)


def inverse(axes: Sequence[int]) -> list[int]:
    return sorted(range(len(axes)), key=axes.__getitem__)
