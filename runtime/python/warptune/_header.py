"""What warptune.h declares, as the extension's compiler laid it out."""

from collections import defaultdict

from . import _core

# By a struct's name, each field's offset and C type. The groups "size", "constant" and "function" have numbers alone.
HEADER: defaultdict[str, dict[str, tuple[int, str]]] = defaultdict(dict)
for _group, _name, _number, _type in _core.header():
    HEADER[_group][_name] = _number, _type


def constant(name: str) -> int:
    return HEADER["constant"][f"WT_{name.upper()}"][0]
