import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, export_text

from biasvar.trees.cutting import cut_back, limits_of, loosen

LIMITS = st.fixed_dictionaries(
    {
        "max_depth": st.none() | st.integers(1, 9),
        "min_samples_split": st.integers(2, 60) | st.floats(0.01, 1),
        "max_leaf_nodes": st.none() | st.integers(2, 40),
        "ccp_alpha": st.just(0.0) | st.floats(0, 0.05),
    }
)


def data(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(200, 3))
    return X, np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] + rng.normal(size=200)


@given(st.integers(0, 99), st.lists(LIMITS, min_size=1, max_size=3), st.integers(1, 5))
def test_cutting_a_loosened_tree_equals_refitting(seed, limits, leaf):
    # With a continuous target, only splits that part the training rows alike can tie.
    X, y = data(seed)
    tree = DecisionTreeRegressor(min_samples_leaf=leaf, random_state=0)
    grown = loosen(tree, limits).fit(X, y)
    for limit in limits:
        cut, refitted = cut_back(grown, **limit), clone(tree).set_params(**limit).fit(X, y)
        np.testing.assert_allclose(cut.predict(X), refitted.predict(X))
        assert cut.get_n_leaves() == refitted.get_n_leaves()
        assert cut.get_depth() == refitted.get_depth()
        assert limits_of(cut) == limit


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("limit", [{"max_depth": 3}, {"max_leaf_nodes": 7}])
def test_a_weighted_classifier_is_cut_to_the_very_same_tree(criterion, limit):
    X, y = data(1)
    y, weights = np.digitize(y, [-1, 1]), np.random.default_rng(0).uniform(1, 2, 200)
    tree = DecisionTreeClassifier(criterion=criterion, class_weight="balanced", random_state=0)
    cut = cut_back(clone(tree).fit(X[:, :1], y, weights), **limit)
    refitted = tree.set_params(**limit).fit(X[:, :1], y, weights)
    assert export_text(cut, show_weights=True) == export_text(refitted, show_weights=True)


def test_every_alpha_on_the_pruning_path():
    X, y = data(2)
    tree = DecisionTreeClassifier(random_state=0).fit(X, y > 0)
    for alpha in tree.cost_complexity_pruning_path(X, y > 0).ccp_alphas:
        refitted = clone(tree).set_params(ccp_alpha=alpha).fit(X, y > 0)
        assert export_text(cut_back(tree, ccp_alpha=alpha)) == export_text(refitted)


def test_the_grown_tree_is_untouched_and_the_cut_one_is_an_ordinary_tree():
    X, y = data(3)
    tree = DecisionTreeRegressor(random_state=0).fit(X, y)
    stump = pickle.loads(pickle.dumps(cut_back(tree, max_depth=1)))
    assert tree.max_depth is None
    np.testing.assert_array_equal(tree.predict(X), y)
    assert sorted(stump.feature_importances_) == [0, 0, 1]
