import numpy as np
import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from biasvar.symbolic import DIALECTS, parse, rounding, squared_error, with_constants

A, B, K = sympy.symbols("a b k", real=True)
X = np.random.default_rng(0).uniform(0.5, 2, (5, 2))
Y = X.sum(axis=1)


def grow(children):
    """Pairs of text and the same formula built in SymPy, without our parser."""
    unary = st.sampled_from(
        [
            ("sin({})", sympy.sin),
            ("cos({})", sympy.cos),
            ("tanh({})", sympy.tanh),
            ("atan({})", sympy.atan),
            ("-({})", lambda x: -x),
            ("({})^3", lambda x: x**3),
            ("exp(-({})**2)", lambda x: sympy.exp(-(x**2))),
            ("sqrt(1 + ({})**2)", lambda x: sympy.sqrt(1 + x**2)),
            ("log(2 + sin({}))", lambda x: sympy.log(2 + sympy.sin(x))),
        ]
    )
    binary = st.sampled_from(
        [
            ("{} + {}", lambda x, y: x + y),
            ("{} - ({})", lambda x, y: x - y),
            ("({})*({})", lambda x, y: x * y),
            ("({})/(2 + cos({}))", lambda x, y: x / (2 + sympy.cos(y))),
            ("(2 + sin({}))**cos({})", lambda x, y: (2 + sympy.sin(x)) ** sympy.cos(y)),
        ]
    )

    def combine(rule, *parts):
        return rule[0].format(*(p[0] for p in parts)), rule[1](*(p[1] for p in parts))

    return st.builds(combine, unary, children) | st.builds(combine, binary, children, children)


FORMULAS = st.recursive(st.sampled_from([("a", A), ("b", B), ("0.75", K)]), grow, max_leaves=5)


def values(expression):
    return np.broadcast_to(sympy.lambdify([A, B, K], expression)(*X.T, 0.75), len(X))


@given(FORMULAS)
def test_values_and_gradients_equal_sympys(formula):
    text, expression = formula
    model = parse(text, ["a", "b"])
    np.testing.assert_allclose(model.predict(X), values(expression), rtol=1e-7, atol=1e-9)
    converted = model.to_sympy().subs({"a": A, "b": B})
    np.testing.assert_allclose(values(converted), values(expression), rtol=1e-7, atol=1e-9)

    places = [place for place, literal in model.literals.items() if literal == "0.75"]
    assume(places)
    loss, gradient = squared_error(model, places, X, Y)(np.full(len(places), 0.75))
    residuals = values(expression) - Y
    assert loss == pytest.approx(np.mean(residuals**2))
    slope = np.mean(2 * residuals * values(expression.diff(K)))
    assert gradient.sum() == pytest.approx(slope, rel=1e-6, abs=1e-8)


OPERATORS = {
    (dialect, name): operator
    for dialect in ("plain", "GP-GOMEA", "AFP", "gplearn", "DSR")
    for name, operator in {**DIALECTS[dialect].changes, **DIALECTS[dialect].extra_infix}.items()
} | {("plain", name): operator for name, operator in DIALECTS["plain"].functions.items()}
del OPERATORS["plain", "accumbounds"]  # It has no value anywhere.


@pytest.mark.parametrize("key", OPERATORS, ids=" ".join)
def test_every_row_of_the_operator_tables_agrees_with_itself(key):
    operator = OPERATORS[key]
    checked = 0
    for point in ([0.3, 0.7, 2.0], [1.6, -2.0, 0.5], [-0.4, 3.0, -1.0]):
        point = np.array(point[: len(operator.slopes)])
        with np.errstate(all="ignore"):
            value = operator.value(*point)
            if not np.isfinite(value):
                continue
            symbolic = operator.symbolic(sympy, *map(sympy.Float, point))
            assert float(symbolic) == pytest.approx(value)
            for slope, step in zip(operator.slopes, 1e-6 * np.eye(len(point)), strict=True):
                numeric = (operator.value(*point + step) - operator.value(*point - step)) / 2e-6
                if np.isfinite(numeric) and abs(numeric) < 1e4 and operator.name != "pow":
                    assert slope(*point, value) == pytest.approx(numeric, rel=1e-5, abs=1e-7)
        checked += 1
    assert checked


@pytest.mark.parametrize(
    ("dialect", "text", "expected"),
    [
        ("Operon", "((-0.000) + ((1.250 * X1) ^ 2))", {0: 5e-4, 1.25: 5e-4}),
        ("AFP", "((x_0*0.5)^3)", {0.5: 5e-4}),
        ("gplearn", "add(X0, 0.123456)", {0.123456: 5e-7}),
        ("GP-GOMEA", "0.500000+-0.000000*((x0*2.125000))", {0.5: 5e-7, 0: 5e-7}),
        ("GP-GOMEA", "(x0*2.125000)", {}),
        ("FFX", "0.25 + 12.5*max(0,1.80-X0) * max(0,X0-10.2)", {1.8: 5e-3, 10.2: 5e-2}),
        ("ITEA", "0.25*id(x_0) + 1.5", {}),
        ("plain", "2*x0**0.5 + 1.5e-3*x0**(-1.5) + pi", {1.5e-3: 5e-5}),
        ("plain", "2**(0.25*x0)", {0.25: 5e-3}),
    ],
)
def test_only_rounded_constants_may_move(dialect, text, expected):
    model = parse(text, ["a"], dialect)
    found = {model.program[place]: width for place, width in rounding(model).items()}
    assert found == pytest.approx(expected)


def test_other_constants_give_a_new_model():
    model = parse("1.5*a", ["a"])
    assert with_constants(model, {0: 2.0}).predict([[3]]).tolist() == [6]
    assert model.predict([[3]]).tolist() == [4.5]
