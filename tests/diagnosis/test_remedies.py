"""Thresholds, class weights and recent rows, and gains in the caller's units."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, get_scorer
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from xgboost import XGBRegressor

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(1500, 2)), columns=["a", "b"])
RARE = np.where(RNG.logistic(size=1500) < X["a"] - 3, "fraud", "honest")
DATES = pd.date_range("2020-01-01", periods=1500)
DRIFTING = np.where(np.arange(1500) < 500, -2, 2) * X["a"].to_numpy() + RNG.normal(size=1500)


@pytest.mark.parametrize("model", [LogisticRegression(), LinearSVC()])
def test_a_classifier_that_finds_no_positives_gets_a_threshold_and_class_weights(bare, model):
    weights = 1.0 + np.arange(1500) % 3
    report = bare(model, X, RARE, scoring="f1", sample_weight=weights)
    assert report.remedies.loc[["a decision threshold", "class weights"], "helps"].all()
    assert report.advice.startswith("The model is not significantly better than a constant")
    assert "e−" not in report.advice
    scores = []
    for train, test in report.folds:
        fitted = report.estimator.fit(X.iloc[train], RARE[train], sample_weight=weights[train])
        found = pickle.loads(pickle.dumps(fitted)).predict(X.iloc[test])
        scores.append(f1_score(RARE[test], found, pos_label="fraud", sample_weight=weights[test]))
    promised = report.comparison["score"].iloc[0] + report.remedies.loc[report.best, "value"]
    assert promised - 0.01 <= np.mean(scores) <= promised + 0.06


@pytest.mark.parametrize("scoring", ["roc_auc", "recall", None])
def test_no_threshold_is_tried_where_it_has_no_effect_or_only_a_trivial_one(bare, scoring):
    report = bare(LogisticRegression(), X[:400], RARE[:400], scoring=scoring)
    assert "a decision threshold" not in report.remedies.index
    assert ("class weights" in report.remedies.index) == (scoring == "recall")


def test_a_score_is_judged_against_the_lead_over_a_constant(bare):
    y, scoring = RARE == "fraud", "average_precision"
    report = bare(LogisticRegression(), X, y, scoring=scoring)
    own, constant = (
        cross_val_score(model, X, y, cv=report.folds, scoring=scoring).mean()
        for model in (LogisticRegression(), DummyClassifier())
    )
    assert [report.scale, report.lead.value] == pytest.approx([own - constant] * 2)
    assert "constant prediction" not in report.advice


def test_a_negated_error_is_reported_as_the_error(bare):
    y, scoring = 1e4 * (X["a"] + X["b"] ** 2), "neg_root_mean_squared_error"
    report = bare(Ridge(1e4), X, y, scoring=scoring)
    before, after = (
        -round(cross_val_score(one, X, y, cv=report.folds, scoring=get_scorer(scoring)).mean(), -2)
        for one in (Ridge(1e4), report.estimator)
    )
    assert f"RMSE from {before:,.0f} to {after:,.0f}" in report.advice


def test_a_drift_is_found_however_the_dates_are_given(bare):
    order = RNG.permutation(1500)
    shuffled, y, dates = X.iloc[order], DRIFTING[order], DATES[order]
    tables = [(shuffled, dates), (shuffled.assign(day=dates), "day")]
    reports = [bare(Ridge(), table, y, time=time) for table, time in tables]
    pd.testing.assert_frame_equal(reports[0].remedies, reports[1].remedies)
    assert list(reports[1].columns["column"]) == ["a", "b"]
    for report, (table, _) in zip(reports, tables, strict=True):
        assert report.best == "recent rows"
        assert "more rows" not in report.remedies.index
        rows = report.estimator.rows
        expected = Ridge().fit(X[-rows:], DRIFTING[-rows:]).predict(shuffled)
        assert report.estimator.fit(table, y).predict(table) == pytest.approx(expected)
    scoring = "neg_mean_squared_error"
    scores = cross_val_score(Ridge(), shuffled, y, cv=reports[0].folds, scoring=scoring)
    assert list(reports[0].by_period["error"]) == pytest.approx(-scores)
    assert reports[1].by_period["to"].iloc[-1] == DATES[-1]
    with pytest.raises(ValueError, match="time=dates"):
        reports[0].estimator.fit(shuffled[:900], y[:900])


@pytest.mark.parametrize("is_column", [False, True])
def test_early_stopping_holds_out_the_latest_rows_of_a_shuffled_table(bare, is_column):
    rng = np.random.default_rng(1)
    y, order = np.sign(X["a"]).to_numpy() + rng.normal(0, 0.3, 1500), rng.permutation(1500)
    table = X.assign(day=np.arange(1500)) if is_column else X
    model = XGBRegressor(n_estimators=200, max_depth=2, early_stopping_rounds=5, n_jobs=1)
    report = bare(model, table.iloc[order], y[order], time="day" if is_column else order)
    assert report.applied is None
    latest = [(table[1200:], y[1200:])]
    trees = model.fit(table[:1200], y[:1200], eval_set=latest, verbose=False).best_iteration + 1
    expected = XGBRegressor(n_estimators=trees, max_depth=2, n_jobs=1).fit(table, y)
    fitted = report.estimator.fit(table.iloc[order], y[order])
    assert fitted.predict(table) == pytest.approx(expected.predict(table))


def test_recent_rows_do_not_help_without_a_drift(bare):
    report = bare(Ridge(), X[500:], DRIFTING[500:], time=DATES[500:])
    assert not report.remedies.loc["recent rows", "helps"]


def test_a_model_that_ties_the_constant_gets_intervals_within_the_range_of_its_score(quick):
    report = quick(LogisticRegression(C=1e-3), X, RARE, scoring="f1")
    assert report.comparison["score"].iloc[0] == report.lead.value == 0
    gains = pd.concat([report.remedies, report.comparison.iloc[1:]])
    assert (gains["low"] >= 0).all()
    assert (gains["high"] > gains["low"]).all()
    assert report.comparison["score"].max() < report.scale < 1


def test_no_gain_exceeds_the_range_of_the_score(quick):
    report = quick(KNeighborsClassifier(), X[:60], X["a"][:60] > 1.2, scoring="f1")
    ends = pd.concat([report.remedies, report.comparison.iloc[1:]])[["low", "high"]]
    assert ends.abs().to_numpy().max() == pytest.approx(1)


def test_the_loss_from_a_constant_is_as_uncertain_as_the_lead_over_it(quick):
    report = quick(KNeighborsClassifier(1), X, RARE, scoring="f1")
    constant = report.comparison.loc["constant guess"]
    assert constant["score"] == 0
    assert constant["low"] < 1.1 * constant["value"]
    assert constant["low"] == pytest.approx(-report.lead.high, rel=0.15)


def test_a_small_lead_on_a_very_rare_class_is_significant(bare):
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=(60_000, 1))
    y = rng.random(60_000) < 0.006 * x[:, 0]
    report = bare(LogisticRegression(), x, y, scoring="average_precision")
    assert 0 < report.lead.low < 0.003 < report.lead.high
