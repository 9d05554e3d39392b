"""What SymPy and the libraries print is read as they mean it."""

import math
import random

import numpy as np
import pytest
import sympy

from biasvar.srbench.problems import load_problems
from biasvar.symbolic import parse, shapes, squared_error
from biasvar.symbolic.typeset import latex

UNARY = """sin cos tan cot sec csc asin acos atan acot asec acsc sinh cosh tanh coth sech csch asinh
acosh atanh exp log sqrt cbrt Abs sign floor ceiling frac erf erfc gamma
sinc"""
RELATIONS = [sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge, sympy.Eq, sympy.Ne]
X = np.random.default_rng(0).uniform(-2, 2, (40, 3))


def expression(rng, symbols, depth):
    if not depth:
        return rng.choice(symbols)
    a, b = (expression(rng, symbols, rng.randrange(depth)) for _ in range(2))
    number = rng.choice([2, -3, sympy.Rational(-2, 3), 1.5e-7, 0.25, sympy.pi, sympy.E])
    test = rng.choice(symbols) > 1
    forms = [
        lambda: a + number * b,
        lambda: (number - a) * b,
        lambda: a / (b + 3),
        lambda: a**number,
        lambda: a * sympy.Heaviside(test.lhs),
        lambda: sympy.Abs(a) ** -b,
        lambda: sympy.Mod(a, number) + sympy.EulerGamma * b,
        lambda: rng.choice([sympy.Max, sympy.Min])(a, b, number),
        lambda: sympy.atan2(a, b + 1),
        lambda: sympy.Piecewise((a, condition(rng, symbols, 2)), (b, test), (number, True)),
        lambda: sympy.Piecewise((a, condition(rng, symbols, 1)), (b, test)),
        *[lambda: getattr(sympy, rng.choice(UNARY.split()))(a)] * 8,
    ]
    return rng.choice(forms)()


def condition(rng, symbols, depth):
    if not depth:
        return rng.choice(RELATIONS)(rng.choice(symbols), rng.choice(symbols) / 2 + 0.25)
    a, b, c = (condition(rng, symbols, rng.randrange(depth)) for _ in range(3))
    return rng.choice([a & b, a | b | c, ~(a & b), sympy.Xor(a, b), sympy.ITE(a, b, c)])


def lambdified(symbols, formula):
    with np.errstate(all="ignore"):
        values = sympy.lambdify(symbols, formula, ["scipy", "numpy"])(*X.T)
    return np.broadcast_to(np.where(np.isreal(values), np.real(values), np.nan), len(X)).copy()


@pytest.mark.parametrize(
    ("dialect", "names", "count"),
    [("plain", "beta x_1 theta", 150), ("DSR", "x1:4", 40), ("AIFeynman", "x0:3", 40)],
)
def test_random_expressions_equal_lambdify(dialect, names, count):
    rng, symbols = random.Random(names), sympy.symbols(names, real=dialect == "plain" or None)
    compared = 0
    for _ in range(count):
        formula = expression(rng, symbols, 3)
        model = parse(str(formula), [symbol.name for symbol in symbols], dialect)
        if formula.has(sympy.I, sympy.zoo, sympy.ITE):  # lambdify cannot be asked about these.
            continue
        expected, found = lambdified(symbols, formula), model.predict(X)
        if dialect == "AIFeynman":
            expected[np.isnan(expected)] = 0
        finite = np.isfinite(expected)
        np.testing.assert_allclose(found[finite], expected[finite], 1e-7, 1e-9, err_msg=model.text)
        assert not np.isfinite(found[~finite]).any(), model.text
        assert latex(model)
        assert shapes.shape(model)
        compared += finite.any()
    assert compared > 0.8 * count


@pytest.mark.parametrize("name", ["acoth", "asech", "acsch"])
def test_functions_that_lambdify_leaves_undefined_below_zero(name):
    for x in (-1.5, -0.5, 0.5, 1.5):
        exact = getattr(sympy, name)(x)
        expected = pytest.approx(float(exact) if exact.is_real else math.nan, nan_ok=True)
        assert parse(f"{name}(a)", ["a"]).predict([[x]])[0] == expected


def test_random_conditions_equal_lambdify_and_return_to_sympy():
    rng, symbols = random.Random(0), sympy.symbols("a b c")
    for _ in range(40):
        formula = condition(rng, symbols, 2)
        model = parse(str(formula), ["a", "b", "c"])
        expected = [float(bool(formula.subs(zip(symbols, x, strict=True)))) for x in X[:6]]
        assert model.predict(X[:6]).tolist() == expected, model.text
        back = model.to_sympy()
        assert [float(back.subs(zip(symbols, x, strict=True))) for x in X[:6]] == expected


@pytest.mark.parametrize(
    ("dialect", "text", "expected"),
    [
        ("plain", "x_0*x_1", 6),
        ("plain", "X0 + X_1 + x[2] + X[:, 0] + x[:,1]", 6),
        ("plain", "inv(x1)", 0.5),
        ("plain", "relu(x2)", 0),
        ("plain", "(x0 > 0.5) - x1", -1),
        ("plain", "1.5f0*x0", 4.5),
        ("plain", "-2.5f-1*x2", 1),
        ("plain", "Piecewise((1/x0, Abs(x0) > 1.0e-5), (0.0, True))", 1 / 3),
        ("plain", "Piecewise((1, x0 < 0), (x1, x0 > 2))", 2),
        ("plain", "log(x0, 2)", math.log2(3)),
        ("plain", "atan2(x0, x1)", math.atan2(3, 2)),
        ("plain", "x0 > 1 & x1 > 5 | x2 + 1 < 0", 1),
        ("plain", "(x0 > 1)^2 + |x2 < 0| + x0 % 2", 3),
        ("plain", "cond(x2, 5) + cond(x0, x1) + greater(x0, x1) + logical_or(x2, x1)", 4),
        ("plain", "round(x1 + 0.5) + round(x0 + 0.5) + mod(x2, 3) + safe_sqrt(-x2)", 10),
        ("plain", "sqrt_abs(x2) + log2_abs(x2) + pow_abs(x2, 0.5) + atanh_clip(x1)", 6),
        ("plain", "acosh_abs(x2)", math.acosh(5)),
        ("plain", "Add(Mul(a, b, c), Sqrt(b*b), PSQRT(c))", -20),
        ("plain", "Heaviside(x1 - 2) + Heaviside(x1 - 2, 1) + factorial(x0)", 7.5),
        ("plain", "LambertW(x1*exp(x1)) + loggamma(x0)", 2 + math.log(2)),
        ("gplearn", "inv(X1)", 0.5),
        ("gplearn", "inv(sub(X1, X1))", 0),
        ("gplearn", "add(sqrt(c), sig(0.000))", 2.5),
        ("FFX", "1 + 2*max(0,1.80-c) * abs(b)**2", 47.4),
        ("ITEA", "2.0*PSQRT(c*a**(0)) + 1.0", 5),
        ("DSR", "exp(re(x1))*Abs(x3)/E**3 + im(x2) + arg(x3)", 4 + math.pi),
        ("DSR", "logabs(x3) + expneg(x2) + sigmoid(0)", math.log(4) + math.exp(-2) + 0.5),
        ("AIFeynman", "-0.500000000000*((x0+1))**(-1)+(2*(x1)+1)**2.0e+0", 24.875),
        ("AIFeynman", "acos(0.000000000000+(x1-1))+sqrt(-1.000000000000*(x2))*pi", 2 * math.pi),
        ("AIFeynman", "x0*(sqrt((-sin(pi)))+1)", 3),
        ("AIFeynman", "x0+sqrt(sin(pi+pi))+sqrt(tan(pi))+sqrt(-cos(pi/(1+1)))", 3),
        ("AIFeynman", "sin(1e-20)*1e20", 1),
    ],
)
def test_values_at_3_2_and_minus_4(dialect, text, expected):
    model = parse(text, ["a", "b", "c"], dialect)
    assert model.predict([[3, 2, -4]])[0] == pytest.approx(expected)
    assert float(model.to_sympy().subs({"a": 3, "b": 2, "c": -4})) == pytest.approx(expected)


@pytest.mark.parametrize("text", ["zoo*x1", "nan", "x1 + I*pi", "x1*AccumBounds(-1, 1)", "-oo"])
def test_what_sympy_makes_of_an_undefined_program(text):
    assert not np.isfinite(parse(text, ["I"], "DSR").predict([[2.0]])).any()


def test_a_name_loses_only_to_numbers_in_its_own_spelling():
    assert parse("x_1 - x0", ["x_1", "b"]).predict([[5, 7]]).tolist() == [0]
    assert parse("x_1 - x_0", ["x_1", "b"]).predict([[5, 7]]).tolist() == [2]
    assert parse("x1y + x", ["x1y", "x"]).predict([[5, 7]]).tolist() == [12]
    assert parse("E*x1", ["E"], "DSR").predict([[1]]).tolist() == [math.e]


@pytest.mark.parametrize("dialect", ["plain", "FFX", "gplearn", "ITEA"])
def test_every_problems_names_are_read(dialect):
    for problem in load_problems().values():
        names = problem.variables
        text = "+".join(f"({2.0**i})*({name})" for i, name in enumerate(names))
        found = parse(text, names, dialect).predict(np.eye(len(names)))
        assert found.tolist() == [2**i for i in range(len(names))]


def test_only_the_piece_in_force_has_a_slope():
    model = parse("Piecewise((2.0*log(a), a > 0), (3.0*a, True))", ["a"])
    rows, places = np.array([[math.e], [-1.0]]), [0, 7]
    loss, slopes = squared_error(model, places, rows, np.zeros(2))(np.array([2.0, 3.0]))
    assert (loss, *slopes) == pytest.approx((6.5, 2, 3))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 < a < 1", "not chained, at position 6"),
        ("Piecewise(a, a > 0)", r"expected \(value, condition\) but found 'a'"),
        ("Piecewise((a))", r"expected \(value, condition\) at position 10"),
        ("Piecewise((a, a > 0) + 1)", r"expected \(value, condition\)"),
        ("Piecewise((a, a > 0, 1))", r"expected \(value, condition\)"),
        ("Piecewise((a, True)", "never closed"),
        ("log(a, 2, 3)", "'log' takes 1 argument"),
        ("np.sinc(a)", "unknown function"),
        ("a = 1", "expected an operator"),
    ],
)
def test_what_has_no_single_meaning_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        parse(text, ["a"])


def test_conditions_are_typeset_as_mathematics():
    assert latex(parse("(a > 1) - 2", ["a"])) == r"\left({a} > 1\right) - 2"
    assert latex(parse("Piecewise((a, a <= 0), (1, True))", ["a"])) == (
        r"\begin{cases} {a} & {a} \le 0 \\ 1 & \text{otherwise} \end{cases}"
    )
