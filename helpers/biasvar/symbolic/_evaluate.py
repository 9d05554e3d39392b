"""A program's values. A part that it repeats, as FFX does its hinges, is computed once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from biasvar.symbolic._operators import Node, Operator

Step = tuple[Node, Sequence[int], list[int]]
"""A node, the steps that give its arguments, and those whose values are not needed after it."""

_REMEMBERED = 4096
"""Parts beyond this many are computed wherever they stand, which bounds the memory."""


def plan(program: Sequence[Node]) -> list[Step]:
    steps: list[Step] = []
    known: dict[object, int] = {}
    last_use: dict[int, int] = {}
    stack: list[int] = []
    for node in program:
        arguments: Sequence[int] = ()
        if type(node) is Operator:
            arguments = stack[-len(node.slopes) :]
            del stack[-len(node.slopes) :]
            key: object = (node, *arguments)
        else:
            # As numbers, the constant 1.0 would equal column 1, and -0.0 would equal 0.0.
            key = node.hex() if isinstance(node, float) else node
        place = known.get(key)
        if place is None:
            place = len(steps)
            steps.append((node, arguments, []))
            for argument in arguments:
                last_use[argument] = place
            if place < _REMEMBERED:
                known[key] = place
        stack.append(place)
    for argument, place in last_use.items():
        steps[place][2].append(argument)
    return steps


@np.errstate(all="ignore")
def evaluate(steps: Sequence[Step], columns: NDArray[np.float64]) -> Any:
    """An array, or one number if the program has no variable."""
    values: list[Any] = []
    for node, arguments, spent in steps:
        if type(node) is Operator:
            values.append(node.value(*[values[place] for place in arguments]))
            for place in spent:
                values[place] = None
        else:
            values.append(columns[node] if type(node) is int else np.float64(node))  # type: ignore[arg-type]
    return values[-1]
