import json
import math
from pathlib import Path

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from biasvar.symbolic import parse

GRAVITY = "m1 m2 G x1 x2"
WORDS = "x0 x_0 2 1e sin max p/ aq Piecewise(( True"

CASES = [
    ("AFP", "sqrt(|(x_0-7.0)|)", "a", [3], 2),
    ("AFP", "sqrt(|(sqrt(|x_0|)-7.0)|)", "a", [-9], 2),
    ("AFP", "(x_4-x_3)", GRAVITY, [0, 0, 0, 2, 7], 5),
    ("AFP_FE", "(-0.5^2)", "a", [1], 0.25),
    ("AFP_FE", "(x_0--0.5^3)", "a", [1], 1.125),
    ("EPLEX", "(3.0/x_0)", "a", [9e-7], 1),
    ("EPLEX", "(log(x_0)+log(-2.0))", "a", [0], math.log(2)),
    ("Operon", "(X5 - X4)", GRAVITY, [0, 0, 0, 2, 7], 5),
    ("Operon", "(((-0.5) * X1) ^ 2)", "a", [4], 4),
    ("gplearn", "sqrt(X0)", "a", [-9], 3),
    ("gplearn", "log(X0)", "a", [-9], math.log(9)),
    ("gplearn", "div(6.000, X0)", "a", [0], 1),
    ("gplearn", "add(div(6.000, X0), log(X0))", "a", [0.001], 1),
    ("GP-GOMEA", "1.0+-2.0*((x0p/-4.0))", "a", [8], 1 + 16 / 4.000001),
    ("GP-GOMEA", "(x0p/x1)", "a b", [2, 0], 2e6),
    ("GP-GOMEA", "(x0aqx1)--1", "a b", [5, 0.75], 5),
    ("GP-GOMEA", "(3.0aqplog(x0))+sqrt(-4.0)+(x0)^2", "a", [0], 5),
    ("ITEA", "2.0*np.sin(x[:,0]**(-1)*x[:,1]) + sqrtAbs(x[:,1])", "a b", [2, -4], 2 - 1.8185948537),
    ("ITEA", "2.0*id(x_0^-1 * x_1) + -0.5", "a b", [2, 6], 5.5),
    ("ITEA", "2.0*log(x_0) + -0.5", "a", [-1], -0.5),
    ("ITEA", "2.0*np.log(x[:,0]) + -0.5", "a", [-1], 0),
    ("FFX", "(1 + 2*max(0,1.80-X1) * log10(X0)) / (1.0 + X0^2)", "a b", [10, 0.8], 3 / 101),
    ("DSR", "x1*exp(x2 - x2)/x2", "x2 x1", [6, 3], 2),
    ("AIFeynman", "asin(x0) + 1", "a", [2], 0),
    ("AIFeynman", "atan(x0)/pi + 1/2", "a", [1], 0.75),
    ("plain", "I**2*R", "I R", [3, 2], 18),
    ("plain", "gamma*v/3", "gamma v", [2, 6], 4),
    ("plain", "E*pi", "E", [2], 2 * math.pi),
    ("plain", "-2^2 + 2**3**2 + 2**-1*4", "a", [0], 510),
    ("plain", "Max(a, 1, 7) - Abs(-a) + 1e-1 + .5 + ln(E)", "a", [2], 6.6),
    ("plain", "x2 - x1", GRAVITY, [10, 20, 40, 2, 7], 5),
    ("plain", "x1 - x0", GRAVITY, [10, 20, 40, 2, 7], 10),
    ("plain", "θ_1 * 2", "θ_1", [4], 8),
]


@pytest.mark.parametrize(("dialect", "text", "variables", "row", "expected"), CASES)
def test_values_by_hand_and_through_sympy(dialect, text, variables, row, expected):
    model = parse(text, variables.split(), dialect)
    assert model.predict([row])[0] == pytest.approx(expected)
    point = dict(zip(sympy.symbols(variables, seq=True), row, strict=True))
    assert float(model.to_sympy().subs(point)) == pytest.approx(expected)


def test_ellyn_turns_an_overflow_into_one():
    assert parse("(exp(x_0)+2.0)", ["a"], "AFP").predict([[1e4]]).tolist() == [3]


@pytest.mark.parametrize("text", ["zoo*a", "nan", "a + 2*I", "sqrt(-a)", "(-8)**(1/3)", "1/0"])
def test_plain_protects_nothing(text):
    assert not np.isfinite(parse(text, ["a"]).predict([[2.0]])).any()


def test_a_constant_fills_every_row_and_a_variable_is_a_copy():
    X = np.ones((3, 1))
    assert parse("4.5", ["a"]).predict(X).tolist() == [4.5] * 3
    parse("a", ["a"]).predict(X)[:] = 0
    assert X.all()


@pytest.mark.parametrize(("text", "size"), [("a", 1), ("-2*a", 3), ("-a", 2), ("sin((a+1))^2", 6)])
def test_size_counts_nodes_as_written(text, size):
    assert parse(text, ["a"]).size == size


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wobble(x0)", "unknown function 'wobble' at position 0"),
        ("a + x7", "'x7' among 2 variables.* at position 4"),
        ('__import__("os")', "unknown function '__import__'"),
        ("a + c", "unknown name 'c' at position 4"),
        ("a.real", "found '.' at position 1"),
        ("a b", "expected an operator but found 'b' at position 2"),
        ("a +", "the end of the text at position 3"),
        ("", "the end of the text at position 0"),
        ("2*(a + b", "never closed at position 2"),
        ("a)", r"unmatched '\)' at position 1"),
        ("(a|", r"unmatched '\|' at position 2"),
        ("(a, b)", "found ',' at position 2"),
        ("sin(a, b)", "'sin' takes 1 argument.* at position 0"),
        ("(" * 6000 + "a" + ")" * 6000, "nested over 5,000 deep"),
        ("-" * 6000 + "a", "nested over 5,000 deep"),
        ("a+" * 500_000 + "a", "the limit is 1,000,000"),
        (None, "must be text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_text_is_refused_with_its_position(text, message):
    with pytest.raises(ValueError, match=message):
        parse(text, ["a", "b"])


def test_wrong_arguments_are_named():
    with pytest.raises(ValueError, match="unknown dialect 'Eureqa'"):
        parse("1", ["a"], "Eureqa")
    with pytest.raises(ValueError, match="'X0' among 1 variables, numbered from 1"):
        parse("X0", ["a"], "Operon")
    with pytest.raises(ValueError, match=r"shape \(rows, 1\)"):
        parse("a", ["a"]).predict(np.ones((3, 2)))


def test_long_and_deep_models_work():
    long = parse(" + ".join(f"{i}*a**{i % 7}" for i in range(5000)), ["a"])
    assert long.predict([[1.0]])[0] == int(long.to_sympy().subs("a", 1)) == 5000 * 4999 / 2
    assert parse("(" * 3000 + "a" + "+1)" * 3000, ["a"]).predict([[1.0]])[0] == 3001


@given(st.lists(st.tuples(st.sampled_from("+-*"), st.integers(0), st.integers(0)), max_size=8))
def test_a_part_that_is_repeated_has_its_value_in_every_place(joins):
    X = np.random.default_rng(0).uniform(-1, 1, (20_000, 2))  # more than one block of rows
    parts = [("a", X[:, 0]), ("b", X[:, 1]), ("1.0", np.ones(len(X))), ("0", np.zeros(len(X)))]
    for sign, *places in joins:
        (left, x), (right, y) = (parts[-1 - place % len(parts)] for place in places)
        parts.append((f"({left} {sign} {right})", {"+": x + y, "-": x - y, "*": x * y}[sign]))
    text, expected = parts[-1]
    np.testing.assert_array_equal(parse(text, ["a", "b"]).predict(X), expected)


def test_a_zero_keeps_its_sign():
    assert parse("atan(a/0.0) - atan(a/-0.0)", ["a"]).predict([[1.0]])[0] == math.pi


def test_sympy_does_not_work_out_a_tower_of_powers():
    assert parse("9**9**9**9", ["a"]).to_sympy() == sympy.oo


@given(
    st.lists(st.sampled_from([*"()|,+-*/^.<&~ ", *WORDS.split()])),
    st.sampled_from(["plain", "AFP", "GP-GOMEA", "ITEA"]),
)
def test_any_text_is_a_model_or_a_value_error_with_a_position(tokens, dialect):
    try:
        outcome = parse("".join(tokens), ["a"], dialect).predict([[0.5]]).shape
    except ValueError as error:
        outcome = "at position" in str(error)
    assert outcome in ((1,), True)


def check_predictions(path):
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    assert lines
    for line in lines:
        names = [f"v{i}" for i in range(len(line["X"][0]))]
        values = parse(line["model"], names, line["dialect"]).predict(line["X"])
        expected = np.array(line["prediction"], dtype=float)
        np.testing.assert_allclose(values, expected, rtol=1e-2, atol=1e-6, err_msg=line["model"])


def test_each_librarys_own_predictions():
    check_predictions(Path(__file__).parents[1] / "samples" / "predictions.jsonl")


def test_all_reference_predictions(reference):
    check_predictions(reference / "model_predictions.jsonl")
