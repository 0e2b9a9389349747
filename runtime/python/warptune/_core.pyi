from typing import Any

version: str

def call(planner: str, /, *arguments: object) -> Any:
    """Runs the plan for these arguments, which it gets from _planning.plan unless it has kept one."""

def swap_scope(scope: object, /) -> object:
    """Sets what this thread's plans are given as their scope, and returns what that was."""

def scope() -> tuple[Any, ...] | None: ...
def prepare_range(work: object, least: int, greatest: int, step: int, /) -> None:
    """Calls work(size), which prepares calls, for enough sizes to meet every plan. `least` may not be the greater."""

def policy() -> str: ...
def seat() -> int:
    """A number that no other live thread has. It passes to a new thread when this one ends."""

def make_reader(
    table: object, describe: object, stream: object, contiguous: object, attribute: object, method: object, /
) -> object:
    """Framework says what the parts are."""

def create_handle(streams_outlive_work: bool, has_framework: bool, /) -> int: ...
def load_family(folder: object, /) -> tuple[int, str, str, dict[str, str]]:
    """Its address, name and edition, and each argument's role: read, written, value or type."""

def borrow_memory(device: int, stream: int, size: int, /) -> tuple[int, object]:
    """An address in the driver's pool, and an object whose end gives it back in the stream's order."""

def address_of(memory: bytes | bytearray, /) -> int: ...
def device_of(address: int, /) -> int:
    """It is negative for an address that CUDA does not know."""

def open_capsule(capsule: object, /) -> tuple[int, tuple[int, int, int], tuple[int, ...], tuple[int, ...], bool]:
    """A DLPack tensor's address, type, shape and strides, which are empty for C order, and whether it is read-only."""

def header() -> list[tuple[str, str, int, str]]: ...
