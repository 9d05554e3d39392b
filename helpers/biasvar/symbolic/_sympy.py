"""A model as a SymPy expression, built node by node and never from text."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import sympy

from biasvar.symbolic._conditions import BRANCHES, CONDITIONS
from biasvar.symbolic._operators import ADD, FUNCTIONS, NEG, POW, SUB, Node, Operator

_NAMED = {math.pi: sympy.pi, math.e: sympy.E}


def to_sympy(
    program: Sequence[Node],
    literals: Mapping[int, str],
    variables: Sequence[str],
    fallback: str,
    fill: float,
) -> sympy.Expr:
    try:
        expression, conditions = _build(program, literals, variables, fallback)
        if not conditions:
            return expression
        return sympy.Piecewise((expression, sympy.And(*conditions)), (fill, True))
    except RecursionError:
        raise ValueError("the model is nested too deeply for SymPy") from None
    except (TypeError, ZeroDivisionError) as error:
        raise ValueError(f"SymPy cannot hold the model: {error}") from None


def _build(
    program: Sequence[Node], literals: Mapping[int, str], variables: Sequence[str], fallback: str
) -> tuple[sympy.Expr, list[Any]]:
    """The formula, and the conditions under which it needs no fallback."""
    symbols = [sympy.Symbol(name) for name in variables]
    # An entry is the terms of a sum, because SymPy takes quadratic time to add them one by one.
    stack: list[list[Any]] = []
    conditions = []
    for place, node in enumerate(program):
        if isinstance(node, int):
            stack.append([symbols[node]])
        elif isinstance(node, float):
            stack.append([_number(node, literals.get(place))])
        elif node.name in (ADD.name, SUB.name):
            terms = stack.pop()
            stack[-1] += terms if node.name == ADD.name else [-term for term in terms]
        else:
            arguments = [sympy.Add(*stack.pop()) for _ in node.slopes][::-1]
            stack.append([_apply(node, arguments)])
            if fallback != "none" and node.domain:
                conditions.append(_domain(node, arguments, fallback))
    return sympy.Add(*stack[0]), conditions


def _apply(operator: Operator, arguments: list[Any]) -> Any:
    if all(argument.is_number for argument in arguments) and operator is not NEG:
        # Fold constants as predict does: SymPy would go complex, or work out 9**9**9 exactly.
        with np.errstate(all="ignore"):
            value = float(operator.value(*(np.float64(_real(a)) for a in arguments)))
        exact = all(not argument.has(sympy.Float) for argument in arguments)
        huge = operator.name == POW.name and abs(_real(arguments[1])) > 64
        if not exact or huge or not math.isfinite(value):
            return _number(value, None)
    if sympy.nan in arguments and operator.name not in CONDITIONS | BRANCHES:
        return sympy.nan
    return operator.symbolic(sympy, *arguments)


def _domain(operator: Operator, arguments: list[Any], fallback: str) -> Any:
    assert operator.domain
    if sympy.nan in arguments:
        return False
    if fallback == "nan_to_zero" and operator is FUNCTIONS["div"]:
        # An infinite quotient is left alone; only 0/0 is NaN.
        return sympy.Ne(arguments[0], 0) | sympy.Ne(arguments[1], 0)
    return operator.domain(sympy, *arguments)


def _real(number: Any) -> float:
    return float(number) if number.is_extended_real else math.nan


def _number(value: float, literal: str | None) -> Any:
    if literal and literal.lstrip("-").isdigit() and abs(value) < 2**53:
        return sympy.Integer(int(value))
    if literal is None and value in _NAMED:
        return _NAMED[value]
    return sympy.Float(value)
