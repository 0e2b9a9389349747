"""Lays a call's fields out as the library's structs, and words its refusals as Python spells them."""

import re
import struct
from typing import Any, NamedTuple

from . import _core
from ._arrays import DTYPES, DType, View
from ._header import HEADER, constant
from ._tape import Symbol, fixed, follow, present

FORMATS = {"bool": "?", "uint32_t": "I", "uint64_t": "Q", "size_t": "Q", "double": "d"}
INTEGER_FORMATS = {1: "b", 2: "h", 4: "i", 8: "q"}
SPELLINGS = {
    **{dtype.library: dtype.name for dtype in DTYPES.values()},
    **{f"WT_{dtype.library.upper()}": dtype.name for dtype in DTYPES.values()},
    "out_type": "dtype",
    "WT_CUSTOM": "code of your own",
    **{f"WT_{op.upper()}": repr(op) for op in ("variance", "mean_variance", "argmin", "argmax", "count")},
    "WT_STRUCT": "a struct",
    "wt_reduce": "reduce",
    "code.item_size": "the size of the last axis",
    "code.params_size": "the size of params",
    "segments.offset_type": "the type of offsets",
}


def bits_of(value: float, code: str) -> int:
    return int.from_bytes(struct.pack(code, value), "little", signed=True)


def put(block: bytearray, at: int, code: str, value: Any) -> None:
    """As struct.pack_into, and a Symbol's tape stores each later value there."""
    struct.pack_into(code, block, at, fixed(value) if code == "?" else present(value))
    if code == "?" or not isinstance(value, Symbol):
        return
    size = struct.calcsize(code)
    if code in "efd":
        value = value if code == "d" and isinstance(value, float) else follow(bits_of, value, code)
    elif code != "q":
        least = 0 if code.isupper() else -(2 ** (8 * size - 1))
        value.tape.require("ge", value, least)
        if size < 8:
            value.tape.require("lt", value, least + 2 ** (8 * size))
    value.tape.stores.append((_core.address_of(block) + at, value.register, size))


class Structs(NamedTuple):
    """A list in host memory."""

    kind: str
    items: list[dict[str, Any]]


class Number(NamedTuple):
    value: float
    dtype: DType


class Params(NamedTuple):
    """A `struct params`, whose members are pointers and numbers."""

    members: dict[str, View | Number]

    def declaration(self) -> str:
        def declare(name: str, value: View | Number) -> str:
            kind = "bool" if value.dtype.kind == "b" else value.dtype.library
            return f"const {kind} *{name};" if isinstance(value, View) else f"{kind} {name};"

        return f"struct params {{ {' '.join(declare(*member) for member in self.members.items())} }};"

    def layout(self) -> tuple[list[int], int]:
        """Each member's offset, and the size."""
        sizes = [8 if isinstance(value, View) else value.dtype.size for value in self.members.values()]
        offsets, end = [], 0
        for size in sizes:
            offsets.append(end + -end % size)
            end = offsets[-1] + size
        return offsets, end + -end % max(sizes)


class Step:
    """One call of the library, with the memory that its struct points to."""

    def __init__(self, function: str, fields: dict[str, Any], spellings: dict[str, str]) -> None:
        self.function = function
        self.spellings = dict(spellings)
        self.kept: list[object] = []
        self.patches: list[Any] = []
        self.size = HEADER["size"][f"{function}_args"][0]
        self.args = self.structs(f"{function}_args", [fields])

    def for_handle(self, handle: int) -> tuple[bytearray, "Step"]:
        """As run.c reads it."""
        words = HEADER["function"][self.function][0], handle, self.args, self.size, len(self.patches) // 3
        block = bytearray(8 * (len(words) + len(self.patches)))
        for place, word in enumerate((*words, *self.patches)):
            put(block, 8 * place, "q", word)
        self.patches.clear()
        return block, self

    def keep(self, memory: bytes | bytearray) -> int:
        self.kept.append(memory)
        return _core.address_of(memory)

    def structs(self, kind: str, items: list[dict[str, Any]], name: str = "") -> int:
        size = HEADER["size"][kind][0]
        block = bytearray(size * len(items))
        for place, fields in enumerate(items):
            self.put_struct(block, place * size, kind, fields, f"{name}[{place}]." if name else "")
        return self.keep(block)

    def put_struct(self, block: bytearray, start: int, kind: str, fields: dict[str, Any], prefix: str) -> None:
        layout = HEADER[kind]
        for name, value in fields.items():
            if value is None:
                continue
            offset, c_type = layout[name]
            at = start + offset
            if isinstance(value, View):
                self.spellings[prefix + name] = value.name
            try:
                if isinstance(value, Structs):
                    put(block, at, "Q", self.structs(*value, name) if value.items else 0)
                elif c_type == "pointer":
                    self.put_pointer(block, at, value)
                elif c_type == "wt_scalar":
                    self.put_scalar(block, at, value)
                elif c_type in FORMATS:
                    put(block, at, FORMATS[c_type], value)
                elif isinstance(value, dict):
                    self.put_struct(block, at, c_type, value, f"{name}.")
                else:
                    struct.pack_into("i", block, at, constant(value.library if isinstance(value, DType) else value))
            except (struct.error, OverflowError) as error:
                raise ValueError(f"{self.spellings.get(name, name)} has a value that does not fit: {error}") from None

    def put_pointer(self, block: bytearray, at: int, value: Any) -> None:
        if isinstance(value, View) and value.memory.slot is not None:
            self.patches += _core.address_of(block) + at, value.memory.slot, value.offset
            return
        if isinstance(value, View):
            self.kept.append(value.memory)
            value = value.offset
        elif isinstance(value, str):
            value = self.keep(value.encode(errors="surrogateescape"))
        elif isinstance(value, Params):
            value = self.params(value)
        put(block, at, "Q", value)

    def put_scalar(self, block: bytearray, at: int, value: View | float) -> None:
        if isinstance(value, View):
            struct.pack_into("q", block, at, constant("SCALAR_DEVICE"))
            self.put_pointer(block, at + 8, value)
            return
        is_real = isinstance(value, float) or not -(2**63) <= value < 2**64
        kind, code = ("REAL", "d") if is_real else ("INT", "q") if value < 2**63 else ("UINT", "Q")
        struct.pack_into("q", block, at, constant(f"SCALAR_{kind}"))
        put(block, at + 8, code, value)

    def params(self, params: Params) -> int:
        offsets, size = params.layout()
        block = bytearray(size)
        for at, value in zip(offsets, params.members.values(), strict=True):
            if isinstance(value, View):
                self.put_pointer(block, at, value)
                continue
            _, kind, width, _ = value.dtype
            code = {2: "e", 4: "f", 8: "d"}[width] if kind == "f" else INTEGER_FORMATS[width]
            put(block, at, code.upper() if kind == "u" else code, value.value)
        return self.keep(block)

    def reworded(self, refusal: str) -> str:
        """The library names the field `in` only at the start or the end of a message."""

        def spell(word: re.Match[str]) -> str:
            plain = word[0].removeprefix("code.").removeprefix("segments.")
            if word[1] and word[0] not in self.spellings and word[1] in self.spellings:  # a field of a listed struct
                return f"the {word[2][1:]} of {self.spellings[word[1]]}" if word[2] else self.spellings[word[1]]
            return self.spellings.get(word[0]) or SPELLINGS.get(word[0], plain)

        return re.sub(
            r"^in\b|\bin$|\b(?!in\b)(?:((?:columns|aggregations|arrays|arguments)\[\d+\])|\w+)(\.\w+)?", spell, refusal
        )
