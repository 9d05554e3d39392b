import pytest

from biasvar.symbolic import parse
from biasvar.symbolic.typeset import latex


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(q1 + 1.23456)/theta", r"\frac{{q}_{1} + 1.23}{{\theta}}"),
        ("q1 - (theta - 2)", r"{q}_{1} - \left({\theta} - 2\right)"),
        ("(-2)^2*-3", r"{\left(-2\right)}^{2}\,\left(-3\right)"),
        ("q1 + -2*3e-7", r"{q}_{1} -2 \cdot 3 \times 10^{-7}"),
        ("sqrt(abs(pi))", r"\sqrt{\left|{\pi}\right|}"),
    ],
)
def test_brackets_appear_where_the_meaning_needs_them(text, expected):
    assert latex(parse(text, ["q1", "theta"])) == expected


@pytest.mark.parametrize("joint", ["+", "*", "/"])
def test_a_long_formula_is_cut_and_says_so(joint):
    shown = latex(parse(joint.join(["sin(2.5*a)"] * 300), ["a"]), longest=30)
    assert r"\cdots" in shown
    assert 1 <= shown.count("sin") <= 8
