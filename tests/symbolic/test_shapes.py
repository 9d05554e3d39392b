import pytest
from apted import APTED
from apted.helpers import Tree
from hypothesis import given
from hypothesis import strategies as st

from biasvar.symbolic import parse, shapes


def shape(text, dialect="plain"):
    return shapes.shape(parse(text, ["a", "b"], dialect))


LEAVES = st.sampled_from(["a", "b", "2.5", "0.75"])
FORMULAS = st.recursive(
    LEAVES,
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*/"), inner)
        | st.builds("{}({})".format, st.sampled_from(["sin", "exp", "-"]), inner)
    ),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a", "{x0}"),
        ("sin(2) + 3", "{c}"),
        ("1 + 2*a + 3", "{+{*{c}{x0}}{c}}"),
        ("a - b", "{+{*{c}{x1}}{x0}}"),
        ("a*a/b", "{*{^-1{x1}}{^2{x0}}}"),
        ("(a*b)**-2*b", "{*{^-1{x1}}{^-2{x0}}}"),
        ("a + a", "{*{c}{x0}}"),
        ("a/a", "{c}"),
        ("a**0.5", "{pow{x0}{c}}"),
        ("(a + b)**2", "{^2{+{x0}{x1}}}"),
    ],
)
def test_shapes_worked_by_hand(text, expected):
    assert shape(text) == expected


def test_dialects_share_their_shapes():
    assert shape("mul(X0, add(0.3, X1))", "gplearn") == shape("((X2 + 7) * X1)", "Operon")


@given(FORMULAS, FORMULAS, FORMULAS, st.sampled_from("+*"))
def test_order_and_grouping_do_not_matter(x, y, z, op):
    assert shape(f"{x} {op} {y}") == shape(f"{y} {op} {x}")
    assert shape(f"({x} {op} {y}) {op} {z}") == shape(f"{x} {op} ({y} {op} {z})")


@given(FORMULAS)
def test_constants_are_masked(text):
    assert shape(text) == shape(text.replace("2.5", "17.25").replace("0.75", "0.125"))


@pytest.mark.parametrize(
    ("first", "second", "edits"),
    [("sin(a)", "cos(a)", 1), ("a", "sin(cos(a))", 2), ("a*b", "a + b", 1), ("a", "2*b", 3)],
)
def test_distances_worked_by_hand(first, second, edits):
    assert shapes.distance(shape(first), shape(second)) == edits


@given(FORMULAS, FORMULAS, FORMULAS)
def test_the_distance_is_a_metric(x, y, z):
    x, y, z = map(shape, (x, y, z))
    between = shapes.distance(x, y)
    assert between == shapes.distance(y, x) >= abs(shapes.nodes(x) - shapes.nodes(y))
    assert (between == 0) == (x == y)
    assert between <= shapes.distance(x, z) + shapes.distance(z, y)


TREES = st.recursive(
    st.sampled_from(["{a}", "{b}", "{^-2}"]),
    lambda inner: st.builds(
        lambda label, children: "{" + label + "".join(children) + "}",
        st.sampled_from(["+", "*", "a"]),
        st.lists(inner, min_size=1, max_size=4),
    ),
    max_leaves=20,
)


@given(TREES, TREES)
def test_the_distance_is_that_of_another_algorithm(x, y):
    theirs = APTED(Tree.from_text(x), Tree.from_text(y)).compute_edit_distance()
    assert shapes.distance(x, y) == theirs


def test_a_deep_formula_has_a_shape_but_no_distance():
    deep = shape("sin(" * 4000 + "a" + ")" * 4000)
    assert shapes.nodes(deep) == 4001
    with pytest.raises(ValueError, match="4,001 nodes; the limit is 200"):
        shapes.distance(deep, "{c}")
    deepest = "sin(" * 199 + "{}" + ")" * 199
    assert shapes.distance(shape(deepest.format("a")), shape(deepest.format("b"))) == 1
