"""What the extension calls when it has no plan for a call, or the library has failed."""

import itertools
from typing import Any, NoReturn

from . import _family_plans, _histogram_plans, _library_plans, _numpy_plans, _order_plans, _table_plans  # noqa: F401 (they fill PLANNERS)
from ._frameworks import framework_of
from ._header import constant
from ._packing import Step
from ._plan import PLANNERS, Listed, Plan
from ._running import CompileError, Error, Scope
from ._tape import Tape, from_word, is_word, symbol

EXCEPTIONS: dict[int, type[Exception]] = {
    constant("BAD_ARGUMENT"): ValueError,
    constant("OUT_OF_MEMORY"): MemoryError,
    constant("COMPILE_FAILED"): CompileError,
}
KINDS: dict[tuple[str, str], object] = {
    **dict.fromkeys([("builtins", "type"), ("numpy", "dtype"), ("numpy", "bool"), ("torch", "dtype")], True),
    **dict.fromkeys([("numpy", "float16"), ("numpy", "float32"), ("numpy", "float64")], float),
    ("numpy", "timedelta64"): False,
    ("numpy", "integer"): int,
}


def classify(kind: type) -> object:
    """The reader of a framework's arrays; int or float for NumPy's numbers; or else whether an object of this type may
    stand for its value."""
    framework, names = framework_of(kind), [(each.__module__, each.__name__) for each in kind.__mro__]
    return framework.reader if framework else next((KINDS[name] for name in names if name in KINDS), False)


def symbolic(arguments: tuple[Any, ...], made: Plan, tape: Tape) -> Any:
    """Puts a Symbol in the place of each of the words that survey.c found, and gives `made` those of its arrays."""
    registers = itertools.count()

    def next_symbol(kind: type = int, scalar: object = None) -> Any:
        register = next(registers)
        found = symbol(tape, register, from_word(tape.registers[register], kind))
        found.scalar = scalar
        return found

    def visit(value: Any) -> Any:
        kind, slot = type(value), made.slots.get(id(value))
        if kind in (tuple, list):
            return kind(map(visit, value))
        if kind is dict and list(value) == ["*"] and type(value["*"]) is list and value["*"]:
            return Listed(visit(value["*"][0]), next_symbol(), next_symbol())
        if kind is dict:
            return {name: visit(each) for name, each in value.items()}
        if slot is not None and slot not in made.sides:
            shape, strides = ([next_symbol() for _ in value.shape] for _ in range(2))
            made.sides[slot] = tuple(shape), tuple(strides)
        number = kind if kind in (int, float) else classify(kind)
        if number is float or (number is int and is_word(int(value))):
            return next_symbol(float if number is float else int, None if kind is number else value)
        return value

    return visit(arguments)


def plan(
    arguments: tuple[Any, ...], arrays: tuple[Any, ...], scope: Any, words: tuple[int, ...] | None, kept: object
) -> tuple[object, ...]:
    """Without `words` the plan serves this call alone."""
    made, tape = Plan(arrays, framework_of(type(arrays[0])) if arrays else None), Tape(words or ())
    scope, name, *rest = (scope, *arguments) if words is None else symbolic((scope, *arguments), made, tape)
    return made.finish(PLANNERS[name](made, *rest), Scope(*scope or ()), tape, kept)


def fail(status: int, message: bytes, step: tuple[bytearray, Step] | None) -> NoReturn:
    text = message.decode(errors="replace")
    if text.startswith("wt_"):
        text = text.partition(": ")[2]
    if step and status == constant("BAD_ARGUMENT"):
        text = step[1].reworded(text)
    raise EXCEPTIONS.get(status, Error)(text)
