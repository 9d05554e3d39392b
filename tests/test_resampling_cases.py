"""Estimators and tables for which a plain bootstrap of the rows gives a wrong result, or none."""

import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import linear_model
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_wine, make_friedman1
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import AdaBoostRegressor
from sklearn.metrics import log_loss, pairwise_distances
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from biasvar import decompose, decompose_estimator
from biasvar.resampling import bootstrap_predictions, samples

X, Y = make_friedman1(120, noise=1, random_state=0)
TEST = dict(zip(("X_test", "y_test"), make_friedman1(50, noise=1, random_state=1), strict=True))


class Counter(ClassifierMixin, BaseEstimator):
    """Predicts how often it saw each row, given the rows' numbers."""

    def fit(self, X, y):
        self.rows_ = np.ravel(X)
        return self

    def predict(self, X):
        return np.bincount(self.rows_, minlength=len(X))


def counts(y, **options):
    rows = np.arange(len(y))[:, None]
    return bootstrap_predictions(Counter(), rows, y, X_test=rows, rounds=40, **options)


def test_a_grid_search_has_the_error_that_fresh_samples_give():
    search = GridSearchCV(DecisionTreeRegressor(), {"max_depth": [2, 3, 4, None]})
    X, y = make_friedman1(400, noise=3, random_state=0)
    X_test, y_test = make_friedman1(2000, noise=3, random_state=1)
    d = decompose_estimator(search, X, y, X_test=X_test, y_test=y_test, rounds=15)
    assert d.error == pytest.approx(19.5, rel=0.2)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "model", [linear_model.LassoCV(cv=3), linear_model.RidgeCV(np.logspace(-2, 3, 12))]
)
def test_a_tuned_penalty_comes_closer_to_fresh_samples_without_duplicates(model):
    rng = np.random.default_rng(0)

    def draw(rows):
        X = rng.normal(size=(rows, 50))
        return X, X[:, :5].sum(axis=1) + rng.normal(0, 2, rows)

    (X_test, y_test), tables = draw(1000), [draw(150) for _ in range(4)]
    fresh = np.mean([(model.fit(*table).predict(X_test) - y_test) ** 2 for table in tables])
    test = {"X_test": X_test, "y_test": y_test, "rounds": 3}
    ours, copies = (
        np.mean([decompose_estimator(model, *t, **test, sampling=way).error for t in tables])
        for way in ("halves", "bootstrap")
    )
    assert ours == pytest.approx(fresh, rel=0.15)
    assert ours < copies


@pytest.mark.parametrize(
    ("model", "width"),
    [
        (KNeighborsRegressor(1), 5),
        (KNeighborsRegressor(10), 5),
        (DecisionTreeRegressor(), 5),
        (linear_model.LinearRegression(), 30),
        (linear_model.Ridge(), 1500),
    ],
)
def test_one_table_gives_the_components_of_fresh_ones(model, width):
    def draw(rows):
        X = rng.normal(size=(rows, width))
        return X, X[:, 0] + X[:, 1] + rng.normal(size=rows)

    rng = np.random.default_rng(0)
    (X_test, y_test), tables = draw(300), [draw(150) for _ in range(40)]
    fresh = decompose([model.fit(*table).predict(X_test) for table in tables], y_test)
    found = [
        decompose_estimator(model, *t, X_test=X_test, y_test=y_test, rounds=16) for t in tables[:10]
    ]
    assert np.mean([d.error for d in found]) == pytest.approx(fresh.error, rel=0.07)
    assert np.mean([d.variance for d in found]) == pytest.approx(fresh.corrected_variance, rel=0.2)
    assert all(d.bias + d.variance == pytest.approx(d.error) for d in found)


def test_duplicates_of_rows_do_not_hide_the_variance():
    rows = np.random.default_rng(0).permutation(np.arange(120).repeat(4))
    plain, copied = (
        decompose_estimator(KNeighborsRegressor(1), X[some], Y[some], **TEST, rounds=50).variance
        for some in (np.arange(120), rows)
    )
    assert copied == pytest.approx(plain, rel=0.15)


def test_halves_keep_enough_of_a_small_class_for_an_estimators_own_folds():
    y = np.repeat([0, 1], [100, 6])
    model = CalibratedClassifierCV(GaussianNB())
    assert decompose_estimator(model, X[:106], y, X_test=X[:106], y_test=y, rounds=6).notes == ()


@pytest.mark.parametrize("wrap", [lambda m: m, make_pipeline])
def test_precomputed_distances_give_the_result_of_the_rows(wrap):
    on_rows = decompose_estimator(KNeighborsRegressor(), X, Y, **TEST, rounds=5)
    model, between = wrap(KNeighborsRegressor(metric="precomputed")), pairwise_distances(X)
    test = TEST | {"X_test": pd.DataFrame(pairwise_distances(TEST["X_test"], X))}
    d = decompose_estimator(model, between, Y, **test, rounds=5)
    assert (d.error, d.variance) == pytest.approx((on_rows.error, on_rows.variance))


def test_a_precomputed_kernel_gives_the_result_of_the_rows():
    on_rows = decompose_estimator(SVR(kernel="linear"), X, Y, **TEST, rounds=3)
    test = TEST | {"X_test": TEST["X_test"] @ X.T}
    d = decompose_estimator(SVR(kernel="precomputed"), X @ X.T, Y, **test, rounds=3)
    assert d.error == pytest.approx(on_rows.error, rel=1e-3)


@pytest.mark.parametrize("loss", ["zero_one", "log"])
def test_xgboost_takes_a_class_of_two_rows(loss):
    model = pytest.importorskip("xgboost").XGBClassifier(n_estimators=2)
    y = np.repeat([0, 1, 2], [50, 2, 50])
    d = decompose_estimator(model, X[:102], y, X_test=X[:102], y_test=y, rounds=25, loss=loss)
    assert d.n_models == 25


@pytest.mark.parametrize("groups", [None, np.arange(102) // 3])
def test_no_sample_loses_a_class(groups):
    seen = counts(np.repeat([0, 1, 2], [50, 2, 50]), groups=groups)
    assert seen[:, 50:52].sum(axis=1).min() >= 1


def test_a_target_of_two_columns_gives_the_mean_of_their_components():
    def run(pick):
        y, y_test = (np.column_stack([v, v**2])[:, pick] for v in (Y, TEST["y_test"]))
        test = TEST | {"y_test": y_test}
        return decompose_estimator(linear_model.Ridge(), X, y, **test, rounds=30)

    both, first, second = run([0, 1]), run(0), run(1)
    assert both.squared_bias == pytest.approx(
        (first.squared_bias + second.squared_bias) / 2, rel=0.01
    )
    assert both.variance == pytest.approx((first.variance + second.variance) / 2, rel=0.01)


@pytest.mark.parametrize("form", [np.array, list, lambda w: pd.Series(w, index=range(500, 620))])
def test_weights_follow_their_rows(form):
    y = np.arange(120) % 2 * 7.0
    fit_params = {"sample_weight": form(y / 7)}
    d = decompose_estimator(DummyRegressor(), X, y, **TEST, rounds=5, fit_params=fit_params)
    assert d.point_error == pytest.approx((TEST["y_test"] - 7) ** 2)


@pytest.mark.parametrize("wrap", [lambda m: m, make_pipeline])
def test_groups_reach_a_search_whose_estimator_has_no_metadata_routing(wrap):
    search = GridSearchCV(AdaBoostRegressor(), {"n_estimators": [2]}, cv=GroupKFold(2))
    d = decompose_estimator(wrap(search), X, Y, **TEST, rounds=6, groups=np.arange(120) // 6)
    assert d.notes == ()


def test_an_estimator_that_exits_is_an_error():
    model = make_pipeline(FunctionTransformer(lambda X: sys.exit(0)), DummyRegressor())
    with pytest.raises(ValueError, match=r"sys.exit\(0\)"):
        decompose_estimator(model, X, Y, **TEST, rounds=6)


def test_every_test_row_counts_where_some_halves_cannot_be_fitted():
    class Fussy(DummyRegressor):
        def fit(self, X, y):
            if len(y) == 60 and {Y[0], Y[1]} <= set(y):
                raise ValueError("these two rows")
            return super().fit(X, y)

    test = TEST | {"y_test": np.append(TEST["y_test"][1:], 100)}
    d = decompose_estimator(Fussy(), X, Y, **test, rounds=50)
    assert d.error == pytest.approx(np.mean((test["y_test"] - Y.mean()) ** 2))
    assert "these two rows" in d.notes[0]


def test_groups_and_blocks_of_time_are_drawn_whole():
    rng = np.random.default_rng(0)
    order, y = rng.permutation(100), np.arange(100) % 2
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(order, "D")
    names = [f"p{place // 10}" for place in order]
    for options in ({"groups": names}, {"time": days}, {"time": days.strftime("%Y-%m-%d")}):
        seen = counts(y, **options)[:, np.argsort(order)].reshape(40, 10, 10)
        assert (seen == seen[:, :, :1]).all()
        assert seen.std(axis=0).min() > 0


def test_the_variance_of_a_mean_over_groups_has_its_closed_form():
    y, groups = Y[:30].repeat(4), np.arange(30).repeat(4)
    d = decompose_estimator(DummyRegressor(), X, y, **TEST, rounds=3000, groups=groups)
    assert d.variance == pytest.approx(y.var() / 30, rel=0.2)


@settings(max_examples=30)
@given(st.integers(0, 2**32 - 1), st.integers(8, 60), st.integers(1, 4))
def test_two_halves_share_no_unit_and_hold_their_trimmed_samples(seed, count, size):
    units = np.arange(count).repeat(size)
    sampler = samples.Sampler(len(units), units=units)
    draw = sampler.draw(np.arange(len(units)), np.random.default_rng(seed))
    assert sorted([*draw.first, *draw.second]) == list(range(len(units)))
    assert not set(units[draw.first]) & set(units[draw.second])
    assert set(draw.first_trimmed) < set(draw.first)
    assert set(draw.whole_trimmed) == {*draw.first_trimmed, *draw.second_trimmed}


def test_log_loss_of_text_labels_is_scikit_learns_on_the_same_samples():
    X, codes = load_wine(return_X_y=True)
    X, y = X[:, :2], np.array(["c", "a", "b"])[codes]
    d = decompose_estimator(
        GaussianNB(), X, y, X_test=X, y_test=y, loss="log", rounds=4, seed=2, sampling="bootstrap"
    )
    drawn = np.random.RandomState(2).randint(len(y), size=(4, len(y)))
    stack = [GaussianNB().fit(X[rows], y[rows]).predict_proba(X) for rows in drawn]
    assert d.error == pytest.approx(np.mean([log_loss(y, p) for p in stack]))
    split = decompose(stack, np.searchsorted(["a", "b", "c"], y), "log")
    assert d.interval("bias") == pytest.approx(split.interval("bias"))


def test_a_class_that_only_the_test_rows_have_gets_no_probability():
    test = {"X_test": X[:1], "y_test": ["b"], "rounds": 2, "loss": "log", "sampling": "bootstrap"}
    d = decompose_estimator(GaussianNB(), X, ["a", "c"] * 60, **test)
    assert (d.error, d.clipped) == (pytest.approx(-np.log(1e-15)), 2)


def test_trimmed_samples_take_a_small_class_from_their_own_half():
    sampler, rng = samples.Sampler(200, np.arange(200) < 16), np.random.default_rng(0)
    for _ in range(20):
        draw = sampler.draw(np.arange(200), rng, stratify=True)
        assert not set(draw.first) & set(draw.second)
        assert (draw.first_trimmed < 16).sum() >= 5
