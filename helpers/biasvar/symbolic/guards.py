"""A model without the protection that it does not need on some rows."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from biasvar.symbolic._model import Model
from biasvar.symbolic._operators import DIV, SHIFTED_DIV, Operator


@np.errstate(all="ignore")
def without_idle_guards(model: Model, X: ArrayLike) -> Model:
    """The same values on ``X``, but for the 1e-6 by which GP-GOMEA shifts every divisor.

    SymPy can take minutes over guards inside one another.
    """
    columns, program = model.columns(X), list(model.program)
    stack: list[Any] = []
    for place, node in enumerate(model.program):
        if not isinstance(node, Operator):
            stack.append(columns[node] if isinstance(node, int) else np.float64(node))
            continue
        arguments = [stack.pop() for _ in node.slopes][::-1]
        stack.append(node.value(*arguments))
        if node is SHIFTED_DIV and np.all(arguments[1]):
            program[place] = DIV
        plain = node.unguarded
        while plain and np.array_equal(plain.value(*arguments), stack[-1]):
            program[place], plain = plain, plain.unguarded
    return replace(model, program=tuple(program))
