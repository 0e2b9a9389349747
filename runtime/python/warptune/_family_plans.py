"""Fills in wt_invoke, whose family then checks the arguments."""

import keyword
from typing import Any

from ._arrays import dtype_of, host_number
from ._packing import Structs
from ._plan import Plan, planner
from ._reading import contiguous
from ._tuning import LOADED


def argument(plan: Plan, name: str, role: str, value: Any) -> dict[str, Any]:
    if role == "type":
        return {"type": dtype_of(value, name)}
    if role == "value":
        return {"value": host_number(value, name)}
    view = plan.array(value, name, written=role == "written")
    if role == "written" and not view.is_contiguous:
        raise ValueError(f"{name} is written, so it must be contiguous")
    return {"array": contiguous(plan, view), "type": view.dtype, "length": view.size}


@planner
def invoke(plan: Plan, key: str, given: dict[str, Any]) -> None:
    family, roles = LOADED[key]
    arguments = []
    for spelling, value in given.items():
        name = spelling[:-1] if spelling.endswith("_") and keyword.iskeyword(spelling[:-1]) else spelling
        if name not in roles:
            names = ", ".join(each + "_" * keyword.iskeyword(each) for each in roles)
            raise TypeError(f"there is no argument {spelling!r}, only {names}")
        arguments.append({"name": name, **argument(plan, spelling, roles[name], value)})
    plan.spellings |= {name: f"{name}_" for name in roles if keyword.iskeyword(name)}
    plan.launch("invoke", {"family": family, "arguments": Structs("wt_argument", arguments), "count": len(arguments)})
