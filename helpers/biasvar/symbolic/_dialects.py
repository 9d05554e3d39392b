"""How each algorithm prints its models, and what its operators mean. A dialect is one row."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from biasvar.symbolic._operators import (
    ANALYTIC_QUOTIENT,
    FUNCTIONS,
    SHIFTED_DIV,
    SQRT_ABS,
    Operator,
    finite_or,
    protected_div,
    protected_log,
)

_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NAME = r"(?:(?:np|numpy|math)\.)?[^\W\d]\w*"
_INFIX = {"+": "add", "-": "sub", "*": "mul", "/": "div", "^": "pow", "**": "pow"}


@dataclass(frozen=True, eq=False)
class Dialect:
    """What one algorithm adds to, or changes in, ordinary infix notation."""

    variable: str
    """A pattern for a variable, whose digits give its column."""
    first: int = 0
    """The number of the first column."""
    changes: Mapping[str, Operator] = field(default_factory=dict)
    """Functions and infix operators (by the names in ``_INFIX``) with a meaning of their own."""
    extra_infix: Mapping[str, Operator] = field(default_factory=dict)
    """More operators with the precedence of a product."""
    signed_numbers: bool = False
    """Whether ``-0.5^2`` squares the negative number."""
    rounded: Literal["all", "none", "scaling", "hinges"] = "all"
    """Which constants lose digits in print."""
    decimals: int = 0
    """How many decimals are printed at least, before trailing zeros are dropped."""
    fallback: Literal["none", "nan_to_zero", "itea"] = "none"
    """What becomes of a prediction that is not finite."""

    @cached_property
    def functions(self) -> dict[str, Operator]:
        return {**FUNCTIONS, **self.changes}

    @cached_property
    def infix(self) -> dict[str, Operator]:
        return {**{sign: self.functions[name] for sign, name in _INFIX.items()}, **self.extra_infix}

    @cached_property
    def is_variable(self) -> re.Pattern[str]:
        return re.compile(self.variable)

    @cached_property
    def tokens(self) -> re.Pattern[str]:
        # With operators that are letters (x0aqx1), a variable ends at its last digit.
        glued = [self.variable, *map(re.escape, self.extra_infix)] if self.extra_infix else []
        indexed = [self.variable] if r"\[" in self.variable else []
        return re.compile("|".join([r"\*\*|[-+*/()]", _NUMBER, *glued, *indexed, _NAME, r"\S"]))


_ELLYN_FUNCTIONS = FUNCTIONS | {
    "div": protected_div(lambda size: size < 1e-6),
    "log": protected_log(lambda size: size < 1e-6),
    "sqrt": SQRT_ABS,
}
_ELLYN = Dialect(
    "x_[0-9]+",
    changes={name: finite_or(1.0, operator) for name, operator in _ELLYN_FUNCTIONS.items()},
    signed_numbers=True,
    decimals=3,
)
_PLAIN = Dialect("x[0-9]+")

DIALECTS = {
    "plain": _PLAIN,
    "Operon": Dialect("X[0-9]+", first=1),
    "GP-GOMEA": Dialect(
        "x[0-9]+",
        changes={"plog": finite_or(0.0, protected_log(lambda size: size <= 0)), "sqrt": SQRT_ABS},
        extra_infix={"p/": SHIFTED_DIV, "aq": ANALYTIC_QUOTIENT},
        rounded="scaling",
    ),
    "AFP": _ELLYN,
    "AFP_FE": _ELLYN,
    "EPLEX": _ELLYN,
    "gplearn": Dialect(
        "X[0-9]+",
        changes={
            "div": protected_div(lambda size: size <= 0.001),
            "log": protected_log(lambda size: size <= 0.001),
            "sqrt": SQRT_ABS,
        },
        decimals=3,
    ),
    "ITEA": Dialect(
        r"x\[ *: *, *[0-9]+ *\]|x_[0-9]+",
        changes={"sqrtAbs": SQRT_ABS},
        rounded="none",
        fallback="itea",
    ),
    "FFX": Dialect("X[0-9]+", rounded="hinges"),
    "DSR": replace(_PLAIN, first=1, rounded="none"),
    "AIFeynman": replace(_PLAIN, decimals=12, fallback="nan_to_zero"),
}


def find_dialect(name: str) -> Dialect:
    if name not in DIALECTS:
        raise ValueError(f"unknown dialect {name!r}; choose from {', '.join(DIALECTS)}")
    return DIALECTS[name]
