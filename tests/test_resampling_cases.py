"""Estimators and tables for which a plain bootstrap of the rows gives a wrong result, or none."""

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, linear_model
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_wine, make_friedman1
from sklearn.dummy import DummyRegressor
from sklearn.metrics import log_loss, pairwise_distances
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from biasvar import decompose_estimator
from biasvar.resampling import bootstrap_predictions, intervals, samples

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
    assert d.sampling == "subsample"
    assert "GridSearchCV validates inside fit" in d.notes[0]


@pytest.mark.parametrize(
    "model", [linear_model.LassoCV(cv=3), linear_model.RidgeCV(np.logspace(-2, 3, 12))]
)
def test_a_tuned_penalty_comes_closer_to_fresh_samples_without_copies(model):
    rng = np.random.default_rng(0)

    def draw(rows):
        X = rng.normal(size=(rows, 50))
        return X, X[:, :5].sum(axis=1) + rng.normal(0, 2, rows)

    (X_test, y_test), tables = draw(1000), [draw(150) for _ in range(4)]
    fresh = np.mean([(model.fit(*table).predict(X_test) - y_test) ** 2 for table in tables])
    test = {"X_test": X_test, "y_test": y_test, "rounds": 3}
    ours, copies = (
        np.mean([decompose_estimator(model, *t, **test, sampling=way).error for t in tables])
        for way in ("auto", "bootstrap")
    )
    assert ours == pytest.approx(fresh, rel=0.15)
    assert ours < copies


@pytest.mark.parametrize(
    ("model", "sampling"),
    [
        (make_pipeline(StandardScaler(), linear_model.RidgeCV()), "subsample"),
        (ensemble.StackingRegressor([("a", SVR())], linear_model.Ridge()), "subsample"),
        (ensemble.HistGradientBoostingRegressor(max_iter=2, early_stopping=True), "subsample"),
        (ensemble.GradientBoostingRegressor(n_estimators=2, n_iter_no_change=1), "subsample"),
        (linear_model.SGDRegressor(early_stopping=True), "subsample"),
        (ensemble.HistGradientBoostingRegressor(max_iter=2), "bootstrap"),
        (ensemble.GradientBoostingRegressor(n_estimators=2), "bootstrap"),
        (linear_model.SGDRegressor(), "bootstrap"),
    ],
)
def test_only_estimators_that_validate_inside_fit_are_subsampled(model, sampling):
    d = decompose_estimator(model, X, Y, **TEST, rounds=2)
    assert (d.sampling, len(d.notes)) == (sampling, sampling == "subsample")


def test_a_subsample_has_no_copies_and_enough_of_a_small_class_for_five_folds():
    y = np.repeat([0, 1], [100, 6])
    seen = counts(y, sampling="subsample")
    assert seen.max() == 1
    assert (seen[:, :100].sum(axis=1) == 63).all()
    d = decompose_estimator(
        CalibratedClassifierCV(GaussianNB()), X[:106], y, X_test=X[:106], y_test=y, rounds=2
    )
    assert d.sampling == "subsample"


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


@pytest.mark.parametrize("sampling", ["bootstrap", "subsample"])
@pytest.mark.parametrize("groups", [None, np.arange(102) // 3])
def test_no_sample_loses_a_class(sampling, groups):
    seen = counts(np.repeat([0, 1, 2], [50, 2, 50]), sampling=sampling, groups=groups)
    assert seen[:, 50:52].sum(axis=1).min() >= 1


def test_a_target_of_two_columns_gives_the_mean_of_their_terms():
    def run(pick):
        y, y_test = (np.column_stack([v, v**2])[:, pick] for v in (Y, TEST["y_test"]))
        test = TEST | {"y_test": y_test}
        return decompose_estimator(linear_model.Ridge(), X, y, **test, rounds=4)

    both, first, second = run([0, 1]), run(0), run(1)
    assert both.squared_bias == pytest.approx((first.squared_bias + second.squared_bias) / 2)
    assert both.variance == pytest.approx((first.variance + second.variance) / 2)


@pytest.mark.parametrize("form", [np.array, list, lambda w: pd.Series(w, index=range(500, 620))])
def test_weights_follow_their_rows(form):
    y = np.arange(120) % 2 * 7.0
    fit_params = {"sample_weight": form(y / 7)}
    d = decompose_estimator(DummyRegressor(), X, y, **TEST, rounds=5, fit_params=fit_params)
    assert d.mean_prediction == pytest.approx(7)


@pytest.mark.parametrize("sampling", ["bootstrap", "subsample"])
def test_groups_and_blocks_of_time_are_drawn_whole(sampling):
    rng = np.random.default_rng(0)
    order, y = rng.permutation(100), np.arange(100) % 2
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(order, "D")
    names = [f"p{place // 10}" for place in order]
    for options in ({"groups": names}, {"time": days}, {"time": days.strftime("%Y-%m-%d")}):
        seen = counts(y, sampling=sampling, **options)[:, np.argsort(order)].reshape(40, 10, 10)
        assert (seen == seen[:, :, :1]).all()
        assert seen.std(axis=0).min() > 0


def test_the_variance_of_a_mean_over_groups_has_its_closed_form():
    y, groups = Y[:30].repeat(4), np.arange(30).repeat(4)
    d = decompose_estimator(DummyRegressor(), X, y, **TEST, rounds=600, groups=groups)
    assert d.variance == pytest.approx(y.var() / 30, rel=0.15)


def test_two_halves_share_no_row():
    first, second = samples.subsamples(101, 0.5, np.random.default_rng(0), np.arange(101) % 3)
    assert sorted([*first, *second]) == list(range(101))


def test_log_loss_of_text_labels_is_scikit_learns_on_the_same_samples():
    X, codes = load_wine(return_X_y=True)
    X, y = X[:, :2], np.array(["c", "a", "b"])[codes]
    d = decompose_estimator(GaussianNB(), X, y, X_test=X, y_test=y, loss="log", rounds=4, seed=2)
    drawn = np.random.RandomState(2).randint(len(y), size=(4, len(y)))
    stack = [GaussianNB().fit(X[rows], y[rows]).predict_proba(X) for rows in drawn]
    assert d.error == pytest.approx(np.mean([log_loss(y, p) for p in stack]))
    resampled = intervals(stack, np.searchsorted(["a", "b", "c"], y), "log").loc["bias"]
    assert list(resampled) == pytest.approx(d.interval("bias"), rel=0.1)


def test_a_class_that_only_the_test_rows_have_gets_no_probability():
    test = {"X_test": X[:1], "y_test": ["b"], "rounds": 2, "loss": "log"}
    d = decompose_estimator(GaussianNB(), X, ["a", "c"] * 60, **test)
    assert (d.error, d.clipped) == (pytest.approx(-np.log(1e-15)), 2)
