"""Calls under torch.compile, as one custom operator. An eager call never comes here, since an operator is slow."""

import json
from typing import Any

import torch

from . import _core, _planning  # noqa: F401 (it fills PLANNERS)
from ._frameworks import PyTorch, adapter
from ._plan import PLANNERS, Plan, planner

PLACE = "\0"  # a key that no column and no param can have


@planner
def into(plan: Plan, results: list[Any], name: str, *arguments: Any) -> Any:
    plan.supplied = list(results)
    return PLANNERS[name](plan, *arguments)


@torch.library.custom_op("warptune::run", mutates_args=["written"])
def run(recipe: str, read: list[torch.Tensor], written: list[torch.Tensor], sizes: list[int]) -> None:
    """`recipe` is the arguments of `into` as JSON, in which {PLACE: k} stands for the kth of the three lists' items."""
    given = [*read, *written, *sizes]
    _core.call("into", *json.loads(recipe, object_hook=lambda item: given[item[PLACE]] if PLACE in item else item))


@torch.compiler.allow_in_graph
def call(name: str, *arguments: Any) -> Any:
    """Plans the call on the compiler's tensors, which have no memory, to learn what it writes and returns."""
    arguments = torch.utils._pytree.tree_map_only(torch.SymFloat, float, arguments)
    leaves = {id(leaf): leaf for leaf in torch.utils._pytree.tree_leaves(arguments)}.values()
    arrays = [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)]
    plan = Plan(list(arrays), adapter(PyTorch))
    pick = plan.picker(PLANNERS[name](plan, *arguments))

    slots = {memory.slot for memory in plan.written}
    read = [array for slot, array in enumerate(arrays) if slot not in slots]
    written = [array for slot, array in enumerate(arrays) if slot in slots]
    made = {
        view.memory: arrays[0].new_empty_strided(view.shape, view.strides, dtype=getattr(torch, view.dtype.name))
        for view in plan.results
    }
    written += made.values()
    sizes = [leaf for leaf in leaves if isinstance(leaf, torch.SymInt)]
    places = {id(each): {PLACE: place} for place, each in enumerate([*read, *written, *sizes])}
    recipe = json.dumps([list(made.values()), name, *arguments], default=lambda each: places.get(id(each), str(each)))
    run(recipe, read, written, sizes)
    return pick(arrays + [made.get(view.memory) for view in plan.made])
