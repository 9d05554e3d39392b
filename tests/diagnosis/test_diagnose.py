import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import (
    Lasso,
    LinearRegression,
    LogisticRegression,
    PoissonRegressor,
    Ridge,
)
from sklearn.metrics import brier_score_loss, log_loss, mean_poisson_deviance, pairwise_distances
from sklearn.metrics import zero_one_loss as wrong
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeRegressor

from biasvar import diagnose
from biasvar.diagnosis import _models
from biasvar.plots.diagnosis import learning_curve, terms_and_remedies

RNG = np.random.default_rng(0)
X, NOISE = RNG.normal(size=(800, 3)), RNG.normal(size=800)
LINE = X[:, 0] + NOISE
FRAME = pd.DataFrame(X, columns=["a", "b", "c"], index=range(1000, 1800))
LABELS = np.where(LINE > 0.5, "yes", "no")


@pytest.fixture(autouse=True)
def only_quick_rivals(monkeypatch):
    """Boosting would be nine tenths of these tests' time. The notebook's tests run it."""
    monkeypatch.setattr(_models, "RIVALS", (_models.CONSTANT, "linear model"))


def quick(*arguments, **options):
    return diagnose(*arguments, **{"rounds": 4} | options)


def terms(report):
    return report.terms.loc[report.model]["value"]


def test_a_tree_that_copies_the_noise_has_its_variance_and_no_bias():
    report = diagnose(DecisionTreeRegressor(), X[:, :1], LINE)
    assert list(terms(report)) == pytest.approx([2, 1, 1], rel=0.25)
    assert report.remedies.loc["a simpler model", "helps"]
    assert report.remedies.loc["averaging", "helps"]
    assert not report.remedies.loc["more rows", "helps"]


def test_the_variance_of_a_mean_falls_as_one_over_the_rows():
    curve = diagnose(DummyRegressor(), X, LINE, rounds=300).curve["value"].unstack()
    assert list(curve.index) == [75, 150, 300, 600]
    assert list(curve["variance"]) == pytest.approx(LINE.var() / curve.index, rel=0.3)
    assert list(curve["bias"] + curve["variance"]) == pytest.approx(list(curve["error"]))


def test_nothing_helps_the_right_model():
    report = diagnose(Ridge(), X, LINE)
    assert report.best is None
    assert report.advice.startswith("Nothing here helps")
    assert len(report.remedies) == 5


def test_a_gain_is_scikit_learns_on_rows_that_did_not_choose_it():
    y = X[:, 0] * X[:, 1] + 0.3 * NOISE
    model = make_pipeline(PolynomialFeatures(1), LinearRegression())
    report = quick(model, X, y)
    assert report.advice.startswith("Try a richer model (polynomialfeatures__degree = 2), which")
    train, test = report.train_rows, report.test_rows
    spoilt = y.copy()
    spoilt[test] = 0
    assert quick(model, X, spoilt).candidates.equals(report.candidates)
    before, after = (
        np.mean((m.fit(X[train], y[train]).predict(X[test]) - y[test]) ** 2)
        for m in (model, make_pipeline(PolynomialFeatures(2), LinearRegression()))
    )
    assert report.remedies.loc["a richer model", "value"] == pytest.approx(before - after)
    assert f"about {1 - after / before:.0%} of the error" in report.advice


def test_a_few_huge_gains_do_not_hide_a_clear_one():
    report = quick(make_pipeline(PolynomialFeatures(9), Ridge()), X, LINE)
    value, low, high = report.remedies.loc["a simpler model", ["value", "low", "high"]]
    assert 0 < low < value < high - value


def test_the_gain_of_averaging_allows_for_the_luck_of_the_copies():
    # Each copy's slope is shrunk to nothing or nearly, so their mean is mostly luck.
    reports = (quick(Lasso(LINE @ X[:, 0] / 800), X, LINE, rounds=r) for r in (8, 200))
    few, many = (report.remedies.loc["averaging"] for report in reports)
    assert few["low"] < many["value"] < few["high"]
    assert few["high"] - few["low"] > 2 * (many["high"] - many["low"])


def test_more_rows_help_neighbours_where_there_is_no_noise():
    assert diagnose(KNeighborsRegressor(3), X, np.sin(X.sum(axis=1))).best == "more rows"


@pytest.mark.parametrize(
    ("model", "loss", "score"),
    [
        (
            LogisticRegression(),
            None,
            lambda m, X, y: 2 * brier_score_loss(y == "yes", m.predict_proba(X)[:, 1]),
        ),
        (LogisticRegression(), "log", lambda m, X, y: log_loss(y, m.predict_proba(X))),
        (
            LogisticRegression(class_weight={"yes": 4}),
            "log",
            lambda m, X, y: log_loss(y, m.predict_proba(X)),
        ),
        (LinearSVC(dual=False), None, lambda m, X, y: wrong(y, m.predict(X))),
        (PoissonRegressor(), "poisson", lambda m, X, y: mean_poisson_deviance(y, m.predict(X))),
    ],
)
def test_each_loss_is_scikit_learns(model, loss, score):
    y = np.floor(np.exp(LINE / 2)) if loss == "poisson" else LABELS
    report = quick(model, X, y, loss=loss, balanced=False)
    train, test = report.train_rows, report.test_rows
    expected = score(model.fit(X[train], y[train]), X[test], y[test])
    assert report.comparison.loc["your model", "error"] == pytest.approx(expected)
    error, bias, variance = terms(report)
    assert error == pytest.approx(bias + variance)


def test_balanced_classes_count_alike():
    report = quick(LogisticRegression(), X, LABELS, loss="zero_one")
    assert report.comparison.loc["constant guess", "error"] == pytest.approx(0.5)
    assert report.by_target["error"].mean() == pytest.approx(terms(report)["error"])
    votes = report.zero_one.loc["your model", "value"]
    assert votes["net_variance"] == pytest.approx(
        votes["harmful_variance"] - votes["helpful_variance"]
    )


def test_clipped_probabilities_are_counted():
    report = quick(DecisionTreeClassifier(), X, LABELS, loss="log")
    assert any("800 of 1,600 values" in warning for warning in report.warnings)


def test_naming_the_groups_stops_the_leak_that_was_warned_of():
    who = np.arange(800) // 8
    table, y = FRAME.iloc[who].assign(Patient=[f"p{n}" for n in who]), NOISE[who]
    leaky = quick(DecisionTreeRegressor(), table, y)
    assert "pass groups='Patient'" in leaky.warnings[0]
    assert terms(leaky)["error"] < 0.05
    whole = quick(DecisionTreeRegressor(), table, y, groups="patient")
    assert not set(who[whole.train_rows]) & set(who[whole.test_rows])
    assert terms(whole)["error"] > 1
    assert "Patient" not in set(whole.columns["column"])
    assert "No model clearly beats a constant" in " ".join(whole.warnings)
    assert "may name" not in " ".join(whole.warnings)


@pytest.mark.parametrize("distinct", [4, 200])
def test_the_test_rows_are_the_last_in_time(distinct):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(RNG.permutation(800) % distinct, "D")
    table = FRAME.assign(seen=days)
    assert "pass time='seen'" in quick(Ridge(), table, LINE).warnings[0]
    report = quick(Ridge(), table, LINE, time="seen")
    assert days[report.train_rows].max() < days[report.test_rows].min()
    assert (len(report.test_rows), report.warnings) == (200, ())
    assert np.isfinite(report.remedies["low"]).all()


@pytest.mark.parametrize("who", [np.arange(800) % 40, np.arange(800) // 10])
def test_groups_and_time_are_both_kept_apart(who):
    report = quick(Ridge(), X, LINE, groups=who, time=np.arange(800))
    assert report.train_rows.max() < report.test_rows.min()
    assert not set(who[report.train_rows]) & set(who[report.test_rows])
    assert len(report.train_rows) >= 450


@pytest.mark.parametrize("name", ["patient_nbr", "subject#", "userid", "ID_owner", "StoreNo"])
def test_numbered_groups_are_known_by_their_name(name):
    table = FRAME.assign(**{name: np.arange(800) % 50, "patient_age": np.arange(800) % 60})
    assert quick(Ridge(), table, LINE).warnings[0].startswith(f"{name!r} may name a group")


def test_a_class_with_few_test_rows_is_named():
    y = np.where(np.arange(800) < 12, "rare", LABELS)
    assert "only 3 of the class rare" in quick(LogisticRegression(), X, y).warnings[0]


def test_ordinary_columns_get_no_warning():
    rows = np.arange(800)
    table = FRAME.assign(age=20 + rows * 7 % 50, month=1 + rows % 12, row_id=rows, town=LABELS)
    assert quick(Ridge(), table, LINE).warnings == ()


def test_rows_that_are_left_out_are_named():
    y, groups = np.where(np.arange(800) < 3, "rare", LABELS), [*range(790)] + [None] * 10
    said = " ".join(quick(LogisticRegression(), X, y, groups=groups).notes)
    assert "without a group are left out: 10" in said
    assert "under 5 rows are left out: rare" in said
    report = quick(Ridge(), X, LINE, max_rows=100)
    assert "a random 100 of the 800 rows" in report.notes[0]
    assert len({*report.train_rows, *report.test_rows}) == 100


def test_a_file_of_boosters_and_a_pipeline_is_compared_row_by_row(tmp_path):
    pytest.importorskip("xgboost")
    (tmp_path / "my_model.py").write_text(
        "from lightgbm import LGBMClassifier\nfrom xgboost import XGBClassifier\n"
        "from sklearn import compose, linear_model, pipeline\n"
        "only_a = compose.make_column_transformer(('passthrough', ['a']))\n"
        "estimator = {'xgb': XGBClassifier(n_estimators=5, learning_rate=1), "
        "'lgbm': LGBMClassifier(n_estimators=5, n_jobs=1), "
        "'linear model': pipeline.make_pipeline(only_a, linear_model.LogisticRegression())}"
    )
    table = FRAME.assign(town=["Graz", "Linz"] * 400)
    report = quick(tmp_path / "my_model.py", table, LABELS)
    assert list(report.terms.index.unique("model")) == ["xgb", "lgbm", "linear model"]
    assert "linear model (standard)" in report.comparison.index
    errors, lead = report.comparison["error"], report.comparison.loc["linear model"]
    assert lead["value"] == pytest.approx(errors["xgb"] - errors["linear model"])
    assert lead["low"] > 0
    assert ("a simpler model", "max_depth = 2") in report.candidates.index


def test_a_search_over_a_pipeline_gets_the_table_as_it_is():
    pipeline = make_pipeline(make_column_transformer((OneHotEncoder(), ["town"])), Ridge())
    search = GridSearchCV(pipeline, {"ridge__alpha": [1]}, cv=2)
    report = quick(search, FRAME.assign(town=LABELS), LINE)
    assert terms(report)["error"] < LINE.var() / 2
    assert "a simpler model" not in report.remedies.index


def test_texts_and_precomputed_distances():
    texts = [f"a {label} word" for label in LABELS]
    report = quick(make_pipeline(CountVectorizer(), MultinomialNB()), texts, LABELS)
    assert "Check for a leak" in report.warnings[0]
    on_rows = quick(KNeighborsRegressor(), X, LINE, max_rows=200)
    model = KNeighborsRegressor(metric="precomputed")
    assert quick(model, pairwise_distances(X), LINE, max_rows=200).terms.equals(on_rows.terms)


def test_a_class_of_ones_own_gives_the_same_result_in_two_processes(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from sklearn.tree import ExtraTreeRegressor\n"
        "class Mine(ExtraTreeRegressor): pass\nestimator = Mine()"
    )
    two = quick(str(tmp_path / "mine.py"), X, LINE, n_jobs=2)
    assert two.remedies.equals(quick(ExtraTreeRegressor(), X, LINE).remedies)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "there is no Python file"),
        ("model = 1", "my.py must define estimator"),
        ("estimator = (", "my.py: SyntaxError.*line 1"),
        ("\nimport wobble", "my.py, line 2: ModuleNotFoundError: No module named 'wobble'"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("estimator = {}", "empty dict"),
        ("from sklearn.svm import SVR as estimator", "must be an instance"),
        ("from sklearn.svm import SVR\nestimator = {'odd': SVR(C=-1)}", "odd failed on 600.*'C'"),
    ],
)
def test_a_wrong_file_or_a_failed_fit_names_its_cause(source, message, tmp_path):
    if source:
        (tmp_path / "my.py").write_text(source)
    with pytest.raises(ValueError, match=message):
        diagnose(tmp_path / "my.py", X, LINE)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": LABELS}, "your model is a regressor; the target holds text"),
        ({"loss": "log"}, "loss is log; your model is a regressor"),
        ({"loss": "mse"}, "loss must be"),
        ({"loss": "poisson"}, "negative"),
        ({"task": "ranking"}, "task must be"),
        ({"estimator": LinearSVC(), "y": LABELS, "loss": "brier"}, "needs predict_proba"),
        ({"estimator": LinearSVC()}, "over 50 classes"),
        ({"groups": "aa"}, "Did you mean 'a'"),
        ({"groups": LABELS}, "only 2 different values"),
        ({"time": LABELS}, "numbers, or dates"),
        ({"time": [1, 2]}, "each of 800 rows"),
        ({"y": X}, "one column"),
        ({"X": X[:9], "y": LINE[:9]}, "too few rows"),
        ({"max_rows": 5}, "max_rows"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        diagnose(**{"estimator": Ridge(), "X": FRAME, "y": LINE} | change)


def test_it_shows_itself_and_draws_its_numbers_with_names_as_typed(capfd):
    report = quick({r"<b>$\x $": Ridge(), "tree": DecisionTreeRegressor()}, X, LINE, progress=True)
    assert "Trying the remedies" in capfd.readouterr().err
    assert r"&lt;b&gt;$\x $" in report._repr_html_()
    assert "<b>$" not in report._repr_html_()
    first, second = terms_and_remedies(report), learning_curve(report)
    for figure in (first, second):
        figure.draw_without_rendering()
    values = report.terms["value"].unstack(sort=False)
    widths = [bar.get_width() for bar in first.axes[0].patches]
    assert widths == pytest.approx([*values["bias"], *values["variance"]])
    drawn = np.concatenate([bars.lines[0].get_xdata() for bars in first.axes[1].containers])
    assert sorted(drawn) == sorted(report.remedies["value"])
    lines = [list(line.get_ydata()) for line in second.axes[0].lines]
    assert lines == report.curve["value"].unstack(sort=False).T.to_numpy().tolist()
