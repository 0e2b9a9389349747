"""Lets one plan serve many sizes and numbers.

A planner is given each of them as a Symbol, which works like the number and records on a tape what is done with it.
Arithmetic is recorded as such. A comparison gives a plain bool, and the tape then requires that outcome. Any other use
requires the very same value. The extension replays the tape on a later call's numbers, and if all that it requires
still holds, the planner would have taken the same path.
"""

import operator
import struct
from collections.abc import Callable, Iterable
from typing import Any

from . import _core
from ._header import constant

OPPOSITES = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt"}
NEUTRALS = {"add": 0, "sub": 0, "mul": 1, "floordiv": 1}


def is_word(value: object) -> bool:
    return type(value) is int and -(2**63) <= value < 2**63


def to_word(value: float) -> int:
    word: int = struct.unpack("q", struct.pack("d", value))[0] if isinstance(value, float) else int(value)
    return word


def from_word(word: int, kind: type) -> Any:
    return struct.unpack("d", struct.pack("q", word))[0] if kind is float else word


class Tape:
    def __init__(self, words: Iterable[int]) -> None:
        self.registers = list(words)
        self.operations: dict[tuple[str, int, int, object], int] = {}  # each with its register or its address
        self.stores: list[tuple[int, int, int]] = []
        self.constants: dict[int, int] = {}

    def new_register(self, word: int) -> int:
        self.registers.append(word)
        return len(self.registers) - 1

    def register_of(self, value: Any) -> int:
        if isinstance(value, Symbol):
            return value.register
        if value not in self.constants:
            self.constants[value] = self.new_register(value)
        return self.constants[value]

    def record(self, code: str, a: Any, b: Any, result: float, function: object = None) -> Any:
        key = code, self.register_of(a), self.register_of(b), function
        if key not in self.operations:
            self.operations[key] = self.new_register(to_word(result))
        return symbol(self, self.operations[key], result)

    def require(self, code: str, a: Any, b: Any) -> None:
        self.operations[code, self.register_of(a), self.register_of(b), None] = 0

    def packed(self) -> tuple[bytearray, object]:
        """As plans.c reads it, and what that points to."""
        words: list[int] = []
        for (code, a, b, function), to in self.operations.items():
            words += constant(f"TAPE_{code}"), to, a, b, id(function)
        for address, register, size in self.stores:
            words += constant("TAPE_STORE"), address, register, size, 0
        registers = bytearray(struct.pack(f"{len(self.registers)}q", *self.registers))
        head = True, False, _core.address_of(registers), len(words) // 5
        functions = [function for *_, function in self.operations]
        return bytearray(struct.pack(f"{4 + len(words)}q", *head, *words)), (registers, functions)


def fixed(value: Any) -> Any:
    """The caller's own number for a Symbol, also in a tuple or a list. The plan then serves no other."""
    if type(value) in (tuple, list):
        return type(value)(map(fixed, value))
    if not isinstance(value, Symbol):
        return value
    value.tape.require("eq", value, to_word(value.value))
    return value.value if value.scalar is None else value.scalar


def present(value: Any) -> Any:
    """The value in this call, which must not decide anything."""
    return value.value if isinstance(value, Symbol) else value


def follow(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls `function`, which gives a number or a bool, now and whenever the Symbols among `arguments` have changed.

    There may be two of those.
    """
    values = list(map(present, arguments))
    result, places = function(*values), [k for k, each in enumerate(arguments) if isinstance(each, Symbol)]
    if not places:
        return result
    if not isinstance(result, float | bool) and not is_word(result):
        fixed(arguments)
        return result

    def again(*words: int) -> int | None:
        for place, word in zip(places, words[: len(places)], strict=True):
            values[place] = from_word(word, type(values[place]))
        found = function(*values)
        return to_word(found) if type(found) is type(result) and (type(found) is not int or is_word(found)) else None

    first, last = arguments[places[0]], arguments[places[-1]]
    made = first.tape.record("call", first, last, result, again)
    return fixed(made) if isinstance(result, bool) else made


def followed(function: Callable[..., Any], is_reflected: bool = False) -> Callable[..., Any]:
    def method(*operands: Any) -> Any:
        if not all(isinstance(each, int | float) for each in operands):
            return NotImplemented
        return follow(function, *(operands[::-1] if is_reflected else operands))

    return method


def calculated(code: str, is_reflected: bool = False) -> Callable[..., Any]:
    """The extension does this to whole numbers by itself."""
    function = getattr(operator, code)

    def method(self: "Symbol", other: Any) -> Any:
        if not is_word(self.value) or not is_word(present(other)):
            return followed(function, is_reflected)(self, other)
        a, b = (other, self) if is_reflected and code not in ("add", "mul") else (self, other)
        if type(b) is int and b == NEUTRALS.get(code):
            return a
        result = function(present(a), present(b))
        return self.tape.record(code, a, b, result) if is_word(result) else function(*fixed([a, b]))

    return method


def compared(code: str, is_reflected: bool = False) -> Callable[..., Any]:
    function = getattr(operator, code)

    def method(self: "Symbol", other: Any) -> Any:
        if not is_word(self.value) or not isinstance(other, int):
            return followed(function, is_reflected)(self, other)
        a, b = (other, self) if is_reflected else (self, other)
        outcome = function(present(a), present(b))
        if is_word(int(present(other))):  # every word compares alike with one that is out of range
            self.tape.require(code if outcome else OPPOSITES[code], a, b)
        return outcome

    return method


def fixing(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self: function(fixed(self))


class Symbol:
    def __init__(self, tape: Tape, register: int, value: float) -> None:
        self.tape, self.register, self.value = tape, register, value
        self.scalar: Any = None  # NumPy's own, if the caller gave one

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that isinstance takes it for an int or a float."""
        return type(self.value)

    @property
    def dtype(self) -> object:
        return self.scalar.dtype

    __add__, __radd__ = calculated("add"), calculated("add", True)
    __sub__, __rsub__ = calculated("sub"), calculated("sub", True)
    __mul__, __rmul__ = calculated("mul"), calculated("mul", True)
    __floordiv__, __rfloordiv__ = calculated("floordiv"), calculated("floordiv", True)
    __mod__, __rmod__ = calculated("mod"), calculated("mod", True)
    __eq__, __ne__ = compared("eq"), compared("ne")
    __lt__, __gt__ = compared("lt"), compared("lt", True)
    __ge__, __le__ = compared("ge"), compared("ge", True)
    __float__, __int__, __hash__, __repr__ = fixing(float), fixing(int), fixing(hash), fixing(str)

    def __format__(self, how: str) -> str:
        return format(fixed(self), how)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __neg__(self) -> Any:
        return self * -1

    def __abs__(self) -> Any:
        return -self if self < 0 else self


class Whole(Symbol):
    __index__ = fixing(int)


def symbol(tape: Tape, register: int, value: float) -> Symbol:
    return (Symbol if isinstance(value, float) else Whole)(tape, register, value)
