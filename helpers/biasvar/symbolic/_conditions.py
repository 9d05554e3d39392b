"""Comparisons, logic and branches. A condition gives 1 or 0, and a positive number holds."""

from typing import Any

import numpy as np

from biasvar.symbolic._operators import Function, Operator, flat


def _holds(s: Any, x: Any) -> Any:
    """The SymPy condition that the number ``x`` stands for."""
    if x.is_Piecewise and [value for value, _ in x.args] == [1, 0] and x.args[1][1] == s.true:
        return x.args[0][1]
    return s.false if x is s.nan else x > 0


def _condition(name: str, test: Function, symbolic: Function, arity: int = 2) -> Operator:
    return Operator(
        name,
        lambda *x: 1.0 * test(*x),
        (flat,) * arity,
        lambda s, *x: s.Piecewise((1, symbolic(s, *x)), (0, True)),
    )


def _comparison(name: str, test: Function) -> Operator:
    def symbolic(s: Any, a: Any, b: Any) -> Any:
        return name == "ne" if s.nan in (a, b) else getattr(s, name.title())(a, b)

    return _condition(name, test, symbolic)


def _logic(name: str, test: Function, arity: int = 2) -> Operator:
    def symbolic(s: Any, *x: Any) -> Any:
        return getattr(s, name.title())(*(_holds(s, one) for one in x))

    return _condition(name, lambda *x: test(*(one > 0 for one in x)), symbolic, arity)


CONDITIONS = {
    operator.name: operator
    for operator in (
        _comparison("lt", np.less),
        _comparison("le", np.less_equal),
        _comparison("gt", np.greater),
        _comparison("ge", np.greater_equal),
        _comparison("eq", np.equal),
        _comparison("ne", np.not_equal),
        _logic("and", np.logical_and),
        _logic("or", np.logical_or),
        _logic("xor", np.logical_xor),
        _logic("not", np.logical_not, arity=1),
        _condition(
            "ite",
            lambda c, a, b: np.where(c > 0, a > 0, b > 0),
            lambda s, *x: s.ITE(*(_holds(s, one) for one in x)),
            arity=3,
        ),
    )
}

BRANCHES = {
    # One piece, with the later pieces as its third argument.
    "piecewise": Operator(
        "piecewise",
        lambda a, c, b: np.where(c > 0, a, b),
        (lambda a, c, b, y: 1.0 * (c > 0), flat, lambda a, c, b, y: 1.0 - (c > 0)),
        lambda s, a, c, b: s.Piecewise((a, _holds(s, c)), (b, True)),
    ),
    "cond": Operator(
        "cond",
        lambda c, a: np.where(c > 0, a, 0.0),
        (flat, lambda c, a, y: 1.0 * (c > 0)),
        lambda s, c, a: s.Piecewise((a, _holds(s, c)), (0, True)),
    ),
}
