import io
from itertools import combinations

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris
from sklearn.tree import DecisionTreeClassifier

from biasvar import sweep
from biasvar.plots.sweeps import validation_curve
from biasvar.plots.trees import fitted, tree_top, whole_tree
from biasvar.plots.trees.layout import lay_out

IRIS = load_iris(return_X_y=True)
TREE = DecisionTreeClassifier(random_state=0)


def drawn_text(fig):
    """The strings as matplotlib will set them, none of which may be read as a formula."""
    fig.savefig(io.BytesIO(), format="png")
    read = [text._preprocess_math(text.get_text()) for text in fig.axes[0].texts]
    assert not any(is_formula for _, is_formula in read)
    return [string for string, _ in read]


@pytest.mark.parametrize("name", ["R&D <2y", "cost $ per $", 'a "b" \\N {c}', "größe"])
def test_true_counts_and_names_as_typed_without_a_system_graphviz(name, monkeypatch):
    monkeypatch.setenv("PATH", "")
    X, y = np.arange(10.0)[:, None], [0] * 8 + [1] * 2
    tree = DecisionTreeClassifier(class_weight="balanced").fit(X, y)
    texts = drawn_text(tree_top(tree, X, y, [name], ["stay", "leave"], "Title"))
    assert f"{name} ≤ 7.5?\nstay: 8\nleave: 2" in texts
    assert "leaf: leave\nstay: 0\nleave: 2" in texts


def test_an_indicator_is_asked_as_a_category_and_yes_leads_to_its_rows():
    X, y = np.array([[0.0]] * 3 + [[1.0]] * 2), [0, 0, 0, 1, 1]
    ax = tree_top(TREE.fit(X, y), X, y, ["plan = gold"], ["a", "b"], "Title").axes[0]
    texts = {text.get_text().split("\n")[0]: text for text in ax.texts}
    assert "plan = gold?" in texts
    assert texts["yes"].xy[1] == texts["leaf: b"].get_position()[1]


def test_a_threshold_has_the_digits_that_it_needs():
    X, y = np.array([[20240.0], [20241.0]]), [0, 1]
    question = drawn_text(tree_top(TREE.fit(X, y), X, y, ["day"], ["a", "b"], "Title"))[0]
    assert 20240 <= float(question.split("≤")[1].split("?")[0].replace(",", "")) < 20241


@pytest.mark.parametrize("data", [IRIS, load_digits(return_X_y=True)])
def test_boxes_and_answers_do_not_overlap(data):
    X, y = data
    names = [f"a rather long name for the feature number {i}" for i in range(X.shape[1])]
    fig = tree_top(TREE.fit(X, y), X, y, names, list("abcdefghij"), "Title")
    fig.draw_without_rendering()
    boxes = [(text.get_bbox_patch() or text).get_window_extent() for text in fig.axes[0].texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert fig.get_figheight() < 9


def test_whole_tree_has_every_edge_and_leaf_in_order():
    tree = TREE.fit(*IRIS)
    edges, *leaves = whole_tree(tree, ["a", "b", "c"], "Title").axes[0].collections
    assert len(edges.get_segments()) == tree.tree_.node_count - 1
    assert sum(len(group.get_offsets()) for group in leaves) == tree.get_n_leaves()
    inner, places = tree.tree_.children_left >= 0, lay_out(tree)
    assert all(places[tree.tree_.children_left[inner]] < places[tree.tree_.children_right[inner]])


def test_a_tree_of_one_node_is_drawn():
    X, y = np.zeros((3, 1)), [0, 0, 1]
    assert drawn_text(tree_top(TREE.fit(X, y), X, y, ["x"], ["a", "b"], "")) == [
        "leaf: a\na: 2\nb: 1"
    ]


def test_a_tree_with_too_many_leaves_is_cut_back(monkeypatch):
    monkeypatch.setattr(fitted, "MAX_LEAVES", 4)
    _, *leaves = whole_tree(TREE.fit(*IRIS), ["a", "b", "c"], "Title").axes[0].collections
    assert sum(len(group.get_offsets()) for group in leaves) == 4


def test_a_value_that_is_no_number_is_refused():
    with pytest.raises(ValueError, match="numbers"):
        validation_curve(sweep(TREE, "max_depth", [1, None], *IRIS))


def test_the_curve_shows_the_means_in_order_and_marks_the_best():
    scores = sweep(TREE, "ccp_alpha", [0.3, 0.0, 0.1], *IRIS)
    means = scores.groupby("value")["validation"].mean()
    _, validation, _, star = validation_curve(scores, log=True).axes[0].get_lines()
    np.testing.assert_allclose(validation.get_xydata(), means.reset_index())
    np.testing.assert_allclose(star.get_xydata(), [[means.idxmax(), means.max()]])


def test_a_negated_score_is_drawn_as_an_error_with_the_star_at_its_minimum():
    scores = sweep(TREE, "max_depth", [1, 2, 3], *IRIS, scoring="neg_brier_score")
    errors = -scores.groupby("value")["validation"].mean()
    ax = validation_curve(scores, negate=True, baseline=2 / 3).axes[0]
    _, validation, baseline, _, star = ax.get_lines()
    np.testing.assert_allclose(validation.get_ydata(), errors)
    np.testing.assert_allclose(baseline.get_ydata(), 2 / 3)
    np.testing.assert_allclose(star.get_xydata(), [[errors.idxmin(), errors.min()]])
