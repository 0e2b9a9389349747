"""A plan that is kept for other numbers gives what planning them afresh would."""

import math
import operator
import random
from typing import Any

import pytest

from support import Framework, agree, seeds
from warptune import _core
from warptune._arrays import INT64, View
from warptune._plan import Plan, planner
from warptune._tape import follow

NUMBERS = [0, 1, 1, 2, 2, 3, 7, 12, -1, -5, 2**31, 2**62, -(2**63), 2**63 - 1, 2**64]
OPERATIONS = [
    *(operator.add, operator.sub, operator.mul) * 3,
    lambda a, b: a // b if b else a,
    lambda a, b: a % b if b else a,
    lambda a, b: a if a <= b else b + 1,
    lambda a, b: a if a > b or a == 2 * b else -b,
    lambda a, b: abs(a) + (10, 20)[b % 2],
    lambda a, b: follow(math.gcd, a, b),
    lambda a, b: follow(math.floor, 0.5 * a - b) if a * 0.25 < 3 else b,
]


def formula(seed: int, numbers: Any) -> Any:
    dice, values = random.Random(seed), [*numbers, 3]
    for _ in range(5):
        values.append(dice.choice(OPERATIONS)(*dice.sample(values[-4:], 2)))
    return values[-1] % 1000003


@planner
def formula_as_init(plan: Plan, a: Any, seed: str, numbers: Any) -> View:
    items, out = plan.array(a, "a"), plan.result((), INT64, "out")
    fields = {"type": INT64, "in": items, "count": items.size, "out": out, "op": "sum"}
    plan.launch("reduce", fields | {"init": formula(int(seed), numbers)})
    return out


@pytest.mark.parametrize("seed", seeds(30, 30))
def test_any_formula(xp: Framework, seed: int) -> None:
    dice, zero = random.Random(seed), xp.put([0])
    for _ in range(40):
        numbers = dice.choices(NUMBERS, k=3)
        agree(xp, _core.call("formula_as_init", zero, str(seed), numbers), formula(seed, numbers))
