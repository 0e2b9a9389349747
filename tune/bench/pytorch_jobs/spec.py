"""A case's spec, what is made of it, and data that several families share."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

Call = Callable[..., object]
TYPES = {f"{sign}{bits}": getattr(torch, f"int{bits}") for sign in "iu" for bits in (8, 16, 32, 64)}
TYPES |= {"u8": torch.uint8, "f16": torch.float16, "bf16": torch.bfloat16, "f32": torch.float32, "f64": torch.float64}


class Job(NamedTuple):
    arrays: tuple
    calls: dict[str, Call]  # each takes the arrays, and all give the same


class Spec:
    """A word that nothing has asked for makes it another job than PyTorch's."""

    def __init__(self, text: str) -> None:
        self.words = dict(word.split("=", 1) for word in text.split())
        self.unread = set(self.words)

    def word(self, name: str, otherwise: str = "") -> str:
        self.unread.discard(name)
        return self.words.get(name, otherwise)

    def number(self, name: str, otherwise: int = 0) -> int:
        return int(self.word(name) or otherwise)

    def type(self, name: str = "type", otherwise: str = "i32") -> torch.dtype:
        return TYPES[self.word(name, otherwise)]


def uniform(count: int, dtype: torch.dtype, upper: int = 100) -> Tensor:
    if dtype.is_floating_point:
        return torch.empty(count, dtype=dtype).uniform_(0, upper)
    return torch.randint(upper, (count,), dtype=dtype)


def offsets_of(lengths: Tensor, count: int) -> Tensor:
    ends = lengths.long().cumsum(0)
    return torch.cat([ends.new_zeros(1), ends[ends < count], ends.new_full([1], count)])


def drawn_offsets(lengths: str, length: int, count: int) -> Tensor | None:
    if lengths == "power":
        return offsets_of((4 / (1 - torch.rand(count // 4 + 1))).clamp(max=2**20), count)
    return offsets_of(torch.randint(2 * length + 1, [count // length + 1]), count) if lengths == "random" else None
