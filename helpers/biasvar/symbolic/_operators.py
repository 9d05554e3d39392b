"""The operators of arithmetic and analysis, each with its value, its slopes and its SymPy form."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy

Function = Callable[..., Any]


@dataclass(frozen=True, slots=True, eq=False)
class Operator:
    """One row of the table.

    ``slopes`` has one function per argument, called with the arguments and then the result.
    ``symbolic`` and ``domain`` get the SymPy module first, so that reading and evaluating a
    model never pays for importing it. ``domain`` is the condition for a real, finite result.
    """

    name: str
    value: Function
    slopes: tuple[Function, ...]
    symbolic: Function
    domain: Function | None = None
    unguarded: "Operator | None" = None
    """The operator that this one replaces where it is undefined."""


Node = Operator | int | float
"""A step of a postfix program: an operator, the column of a variable, or a constant."""


def flat(*values: Any) -> float:
    return 0.0


def _unary(
    name: str, value: Function, slope: Function, domain: Function | None = None, sympy: str = ""
) -> Operator:
    """An operator of one argument, which SymPy knows by ``sympy`` or else by ``name``."""
    return Operator(name, value, (slope,), lambda s, x: getattr(s, sympy or name)(x), domain)


def _after(outer: Operator, inner: Operator, name: str) -> Operator:
    """``outer(inner(x))`` as one operator."""

    def slope(x: Any, y: Any) -> Any:
        between = inner.value(x)
        return outer.slopes[0](between, y) * inner.slopes[0](x, between)

    def domain(s: Any, x: Any) -> Any:
        steps = ((inner, x), (outer, inner.symbolic(s, x)))
        return s.And(*(step.domain(s, at) for step, at in steps if step.domain))

    return Operator(
        name,
        lambda x: outer.value(inner.value(x)),
        (slope,),
        lambda s, x: outer.symbolic(s, inner.symbolic(s, x)),
        domain,
    )


def _special(name: str) -> Function:
    """A function of ``scipy.special``, which is imported only if a model calls for it."""
    return lambda x: getattr(scipy.special, name)(x)


def _lambert(x: Any) -> Any:
    return np.where(x < -1 / np.e, np.nan, _special("lambertw")(x).real)


def _power(a: Any, b: Any) -> Any:
    # NumPy's general power is ten times slower than two products.
    if isinstance(b, float) and b == 3:
        return np.multiply(np.square(a), a)
    return np.power(a, b)


def _power_is_real(s: Any, a: Any, b: Any) -> Any:
    whole = b.is_Number and float(b).is_integer()
    if whole:
        return s.true if b >= 0 else s.Ne(a, 0)
    return (a > 0) | (s.Eq(a, 0) & (b >= 0))


def _positive(s: Any, x: Any) -> Any:
    return x > 0


def _within_one(s: Any, x: Any) -> Any:
    return s.Abs(x) <= 1


# fmt: off
ADD = Operator("add", np.add, (lambda a, b, y: 1.0, lambda a, b, y: 1.0), lambda s, a, b: a + b)
SUB = Operator("sub", np.subtract, (lambda a, b, y: 1.0, lambda a, b, y: -1.0),
               lambda s, a, b: a - b)
MUL = Operator("mul", np.multiply, (lambda a, b, y: b, lambda a, b, y: a), lambda s, a, b: a * b)
DIV = Operator("div", np.divide, (lambda a, b, y: 1 / b, lambda a, b, y: -y / b),
               lambda s, a, b: a / b, lambda s, a, b: s.Ne(b, 0))
POW = Operator("pow", _power,
               (lambda a, b, y: b * _power(a, b - 1), lambda a, b, y: y * np.log(a)),
               lambda s, a, b: a**b,
               _power_is_real)
NEG = Operator("neg", np.negative, (lambda x, y: -1.0,), lambda s, x: -x)
ABS = _unary("abs", np.abs, lambda x, y: np.sign(x), sympy="Abs")

_TABLE = (
    ADD, SUB, MUL, DIV, POW, NEG, ABS,
    _unary("sin", np.sin, lambda x, y: np.cos(x)),
    _unary("cos", np.cos, lambda x, y: -np.sin(x)),
    _unary("tan", np.tan, lambda x, y: 1 + y * y),
    _unary("cot", lambda x: 1 / np.tan(x), lambda x, y: -1 - y * y),
    _unary("asin", np.arcsin, lambda x, y: 1 / np.sqrt(1 - x * x), _within_one),
    _unary("acos", np.arccos, lambda x, y: -1 / np.sqrt(1 - x * x), _within_one),
    _unary("atan", np.arctan, lambda x, y: 1 / (1 + x * x)),
    _unary("sinh", np.sinh, lambda x, y: np.cosh(x)),
    _unary("cosh", np.cosh, lambda x, y: np.sinh(x)),
    _unary("tanh", np.tanh, lambda x, y: 1 - y * y),
    _unary("asinh", np.arcsinh, lambda x, y: 1 / np.sqrt(x * x + 1)),
    _unary("acosh", np.arccosh, lambda x, y: 1 / np.sqrt(x * x - 1), lambda s, x: x >= 1),
    _unary("atanh", np.arctanh, lambda x, y: 1 / (1 - x * x), lambda s, x: s.Abs(x) < 1),
    _unary("exp", np.exp, lambda x, y: y),
    _unary("log", np.log, lambda x, y: 1 / x, _positive),
    _unary("sqrt", np.sqrt, lambda x, y: 0.5 / y, lambda s, x: x >= 0),
    _unary("sign", np.sign, flat),
    _unary("floor", np.floor, flat),
    _unary("ceil", np.ceil, flat, sympy="ceiling"),
    Operator("id", np.positive, (lambda x, y: 1.0,), lambda s, x: x),
    Operator("square", np.square, (lambda x, y: 2 * x,), lambda s, x: x**2),
    Operator("cube", lambda x: _power(x, 3.0), (lambda x, y: 3 * x * x,), lambda s, x: x**3),
    Operator("cbrt", np.cbrt, (lambda x, y: 1 / (3 * y * y),),
             lambda s, x: s.sign(x) * s.cbrt(s.Abs(x))),
    Operator("log10", np.log10, (lambda x, y: 1 / (x * np.log(10)),),
             lambda s, x: s.log(x, 10), _positive),
    Operator("log2", np.log2, (lambda x, y: 1 / (x * np.log(2)),),
             lambda s, x: s.log(x, 2), _positive),
    Operator("log1p", np.log1p, (lambda x, y: 1 / (1 + x),),
             lambda s, x: s.log(1 + x), lambda s, x: x > -1),
    Operator("max", np.maximum, (lambda a, b, y: 1.0 * (a >= b), lambda a, b, y: 1.0 * (a < b)),
             lambda s, a, b: s.Max(a, b)),
    Operator("min", np.minimum, (lambda a, b, y: 1.0 * (a <= b), lambda a, b, y: 1.0 * (a > b)),
             lambda s, a, b: s.Min(a, b)),
    Operator("inv", lambda x: np.divide(1, x), (lambda x, y: -y * y,),
             lambda s, x: 1 / x, lambda s, x: s.Ne(x, 0)),
    Operator("mod", np.mod, (lambda a, b, y: 1.0, lambda a, b, y: -np.floor(a / b)),
             lambda s, a, b: s.Mod(a, b), lambda s, a, b: s.Ne(b, 0)),
    Operator("atan2", np.arctan2,
             (lambda a, b, y: b / (a * a + b * b), lambda a, b, y: -a / (a * a + b * b)),
             lambda s, a, b: s.atan2(a, b)),
    Operator("relu", lambda x: np.maximum(x, 0.0), (lambda x, y: 1.0 * (x > 0),),
             lambda s, x: s.Max(x, 0)),
    Operator("sigmoid", _special("expit"), (lambda x, y: y * (1 - y),),
             lambda s, x: 1 / (1 + s.exp(-x))),
    Operator("expm1", np.expm1, (lambda x, y: y + 1,), lambda s, x: s.exp(x) - 1),
    Operator("round", np.rint, (flat,), lambda s, x: s.Piecewise(
        (2 * s.floor(x / 2 + s.S.Half), s.Eq(s.Mod(2 * x, 2), 1)), (s.floor(x + s.S.Half), True))),
    Operator("atanhclip", lambda x: np.arctanh(np.mod(x + 1, 2) - 1),
             (lambda x, y: np.cosh(y) ** 2,), lambda s, x: s.atanh(s.Mod(x + 1, 2) - 1)),
    Operator("acoshabs", lambda x: np.arccosh(abs(x) + 1), (lambda x, y: np.sign(x) / np.sinh(y),),
             lambda s, x: s.acosh(s.Abs(x) + 1)),
    _unary("heaviside", lambda x: np.heaviside(x, 0.5), flat, sympy="Heaviside"),
    _unary("frac", lambda x: np.mod(x, 1), lambda x, y: 1.0),
    _unary("sinc", lambda x: np.sinc(x / np.pi), lambda x, y: (np.cos(x) - y) / x),
    _unary("erf", _special("erf"), lambda x, y: 2 * np.exp(-x * x) / np.sqrt(np.pi)),
    _unary("erfc", _special("erfc"), lambda x, y: -2 * np.exp(-x * x) / np.sqrt(np.pi)),
    _unary("gamma", _special("gamma"), lambda x, y: y * _special("psi")(x)),
    _unary("loggamma", _special("loggamma"), lambda x, y: _special("psi")(x), _positive),
    _unary("factorial", lambda x: _special("gamma")(x + 1),
           lambda x, y: y * _special("psi")(x + 1)),
    _unary("lambertw", _lambert, lambda x, y: np.exp(-y) / (1 + y),
           lambda s, x: x >= -1 / s.E, "LambertW"),
    # SymPy prints these three unless it is told that the variables are real.
    Operator("re", np.positive, (lambda x, y: 1.0,), lambda s, x: x),
    Operator("im", lambda x: 0.0 * x, (flat,), lambda s, x: s.S.Zero),
    Operator("arg", lambda x: np.arctan2(0.0, x), (flat,), lambda s, x: s.atan2(0, x)),
    # And this for a value that has no limit, such as sin(oo).
    Operator("accumbounds", lambda a, b: np.nan * a, (flat, flat),
             lambda s, a, b: s.nan, lambda s, a, b: s.false),
)

SQRT_ABS = Operator("sqrt", lambda x: np.sqrt(np.abs(x)), (lambda x, y: 0.5 * np.sign(x) / y,),
                    lambda s, x: s.sqrt(s.Abs(x)))
ANALYTIC_QUOTIENT = Operator(
    "aq", lambda a, b: a / np.sqrt(1 + np.square(b)),
    (lambda a, b, y: 1 / np.sqrt(1 + b * b), lambda a, b, y: -y * b / (1 + b * b)),
    lambda s, a, b: a / s.sqrt(1 + b**2))
# DSR's stand-in for the harmonic numbers.
HARMONIC_SERIES = Operator(
    "harmonic", lambda x: np.euler_gamma + np.log(x) + 0.5 / x - x**-2.0 / 12 + x**-4.0 / 120,
    (lambda x, y: 1 / x - 0.5 / x**2 + x**-3.0 / 6 - x**-5.0 / 30,),
    lambda s, x: s.EulerGamma + s.log(x) + 1 / (2 * x) - x**-2 / 12 + x**-4 / 120, _positive)

FUNCTIONS = {operator.name: operator for operator in _TABLE}
FUNCTIONS |= {
    "sqrtabs": SQRT_ABS,
    "aq": ANALYTIC_QUOTIENT,
    "powabs": Operator("powabs", lambda a, b: np.power(abs(a), b),
                       (lambda a, b, y: b * y / a, lambda a, b, y: y * np.log(abs(a))),
                       lambda s, a, b: s.Abs(a) ** b),
    # After a comma, the number of arguments of a function's second form.
    "atan,2": FUNCTIONS["atan2"],
    "log,2": Operator("log", lambda a, b: np.log(a) / np.log(b),
                      (lambda a, b, y: 1 / (a * np.log(b)), lambda a, b, y: -y / (b * np.log(b))),
                      lambda s, a, b: s.log(a, b), lambda s, a, b: (a > 0) & (b > 0) & s.Ne(b, 1)),
    "heaviside,2": Operator("heaviside", np.heaviside, (flat, lambda a, b, y: 1.0 * (a == 0)),
                            lambda s, a, b: s.Heaviside(a, b)),
}
# fmt: on

_RECIPROCALS = {"sec": "cos", "csc": "sin", "sech": "cosh", "csch": "sinh", "coth": "tanh"}
_COMPOSED = {
    **{name: ("inv", of) for name, of in _RECIPROCALS.items()},
    **{f"a{name}": (f"a{of}", "inv") for name, of in (_RECIPROCALS | {"cot": "tan"}).items()},
    **{f"{name}abs": (name, "abs") for name in ("log", "log2", "log10", "log1p")},
    "expneg": ("exp", "neg"),
    "quart": ("square", "square"),
}
FUNCTIONS |= {name: _after(FUNCTIONS[f], FUNCTIONS[g], name) for name, (f, g) in _COMPOSED.items()}


def _away_from_zero(b: Any) -> Any:
    return np.where(b < 0, b - 1e-6, b + 1e-6)


SHIFTED_DIV = Operator(
    "div",
    lambda a, b: a / _away_from_zero(b),
    (lambda a, b, y: 1 / _away_from_zero(b), lambda a, b, y: -y / _away_from_zero(b)),
    lambda s, a, b: s.Piecewise((a / (b - 1e-6), b < 0), (a / (b + 1e-6), True)),
)


def _unless(bad: Any, fill: float, values: Any) -> Any:
    """``values``, with ``fill`` where ``bad``. Most arrays have no such place and skip the copy."""
    return np.where(bad, fill, values) if np.any(bad) else values


def protected_div(near_zero: Function) -> Operator:
    """Division that gives 1 where ``near_zero(|b|)``."""
    return Operator(
        "div",
        lambda a, b: _unless(near_zero(abs(b)), 1.0, np.divide(a, b)),
        (
            lambda a, b, y: _unless(near_zero(abs(b)), 0.0, 1 / b),
            lambda a, b, y: _unless(near_zero(abs(b)), 0.0, -y / b),
        ),
        lambda s, a, b: s.Piecewise((1, near_zero(s.Abs(b))), (a / b, True)),
        unguarded=DIV,
    )


def protected_log(near_zero: Function) -> Operator:
    """The logarithm of ``|x|``, and 0 where ``near_zero(|x|)``."""
    return Operator(
        "log",
        lambda x: _unless(near_zero(abs(x)), 0.0, np.log(abs(x))),
        (lambda x, y: _unless(near_zero(abs(x)), 0.0, 1 / x),),
        lambda s, x: s.Piecewise((0, near_zero(s.Abs(x))), (s.log(s.Abs(x)), True)),
        unguarded=FUNCTIONS["logabs"],
    )


def protected_inv(near_zero: Function) -> Operator:
    """``1/x``, and 0 where ``near_zero(|x|)``."""
    return Operator(
        "inv",
        lambda x: _unless(near_zero(abs(x)), 0.0, np.divide(1, x)),
        (lambda x, y: -y * y,),
        lambda s, x: s.Piecewise((0, near_zero(s.Abs(x))), (1 / x, True)),
        unguarded=FUNCTIONS["inv"],
    )


def with_exact_zeros(operator: Operator) -> Operator:
    """A circular function that is 0 where SymPy's is. NumPy's ``sin(pi)`` is 1e-16."""

    def value(x: Any) -> Any:
        result = operator.value(x)
        return _unless((abs(result) < 1e-14) & (abs(x) > 1), 0.0, result)

    return replace(operator, value=value)


def finite_or(fill: float, operator: Operator) -> Operator:
    """``operator``, with ``fill`` in place of a result that is not finite."""

    def value(*arguments: Any) -> Any:
        result = operator.value(*arguments)
        finite = np.isfinite(result)
        return result if finite.all() else np.where(finite, result, fill)

    def flat_where_filled(slope: Function) -> Function:
        def guarded(*values: Any) -> Any:
            if not np.any(values[-1] == fill):
                return slope(*values)
            return np.where(np.isfinite(operator.value(*values[:-1])), slope(*values), 0.0)

        return guarded

    def symbolic(s: Any, *arguments: Any) -> Any:
        result = operator.symbolic(s, *arguments)
        if operator.domain is None:
            return result
        return s.Piecewise((result, operator.domain(s, *arguments)), (fill, True))

    slopes = tuple(map(flat_where_filled, operator.slopes))
    return replace(
        operator, value=value, slopes=slopes, symbolic=symbolic, domain=None, unguarded=operator
    )
