import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from mlxtend.evaluate import bias_variance_decomp
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes, load_wine
from sklearn.dummy import DummyRegressor
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeRegressor
from sklearn.utils.validation import check_is_fitted

from biasvar import decompose, decompose_estimator
from biasvar.resampling import bootstrap_predictions, decompose_simulation
from biasvar.srbench import load_problems


def split(load):
    X, X_test, y, y_test = train_test_split(*load(return_X_y=True), random_state=0)
    return {"X": X, "y": y, "X_test": X_test, "y_test": y_test}


WINE, DIABETES = split(load_wine), split(load_diabetes)


def uniform(rows, seed):
    return np.random.default_rng(seed).uniform(size=(rows, 1))


def line(X):
    return 3 * X[:, 0]


@pytest.mark.parametrize(
    ("tree", "data", "theirs", "bias"),
    [
        (DecisionTreeClassifier(random_state=0), WINE, "0-1_loss", "bias"),
        (DecisionTreeRegressor(random_state=0), DIABETES, "mse", "squared_bias"),
    ],
)
def test_agrees_with_mlxtend(tree, data, theirs, bias):
    d = decompose_estimator(tree, **data, rounds=20, seed=3, sampling="bootstrap")
    expected = bias_variance_decomp(tree, *data.values(), theirs, 20, random_seed=3)
    assert (d.error, getattr(d, bias), d.variance) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("sampling", ["halves", "bootstrap"])
def test_the_variance_of_a_mean_has_its_closed_form(sampling):
    d = decompose_estimator(DummyRegressor(), **DIABETES, rounds=3000, sampling=sampling)
    assert d.variance == pytest.approx(DIABETES["y"].var() / len(DIABETES["y"]), rel=0.2)


def test_the_default_sampling_can_be_asked_for_by_name():
    default = decompose_estimator(DummyRegressor(), **DIABETES, rounds=6)
    named = decompose_estimator(DummyRegressor(), **DIABETES, rounds=6, sampling="halves")
    assert (named.sampling, named.variance) == ("halves", default.variance)


def test_a_seed_settles_the_result_at_any_n_jobs_even_for_a_random_estimator():
    model = make_pipeline(StandardScaler(), ExtraTreeRegressor(max_features=1))
    one, two, other = (
        decompose_estimator(model, **DIABETES, rounds=6, seed=seed, n_jobs=n_jobs).point_error
        for seed, n_jobs in [(1, 1), (1, 2), (2, 1)]
    )
    assert np.array_equal(one, two)
    assert not np.array_equal(one, other)
    assert model[-1].random_state is None


@pytest.mark.parametrize("labels", [("no", "yes"), (-1, 1), (False, True)])
@pytest.mark.parametrize("dtype", [None, object, "category"])
def test_any_labels_and_a_pipeline_that_picks_columns_by_name(labels, dtype):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.normal(size=80), "town": rng.choice(["a", "b"], 80)})
    X.index += 100
    codes = (X.age + rng.normal(size=80) > 0).astype(int)
    columns = make_column_transformer(
        (StandardScaler(), ["age"]), (OneHotEncoder(sparse_output=False), ["town"])
    )
    model = make_pipeline(columns.set_output(transform="pandas"), LogisticRegression())
    named, numbered = (
        decompose_estimator(model, X[:60], y[:60], X_test=X[60:], y_test=y[60:], rounds=3)
        for y in (pd.Series([labels[code] for code in codes], dtype=dtype), codes)
    )
    assert named.error == numbered.error > 0
    with pytest.raises(NotFittedError):
        check_is_fitted(model)


def test_texts_sparse_matrices_and_columns_of_targets():
    texts, y = ["good fine", "bad poor", "good", "poor"] * 5, ["up", "down"] * 10
    model = make_pipeline(CountVectorizer(), MultinomialNB())
    assert decompose_estimator(model, texts, y, X_test=texts, y_test=y, rounds=3).error == 0
    other = DIABETES | {
        "X": scipy.sparse.coo_matrix(DIABETES["X"]),
        "y": pd.DataFrame(DIABETES["y"]),
        "y_test": DIABETES["y_test"][:, None],
    }
    tree = DecisionTreeRegressor(max_depth=1)
    plain, odd = (decompose_estimator(tree, **data, rounds=3) for data in (DIABETES, other))
    assert odd.error == pytest.approx(plain.error)


def test_weights_apply_to_the_test_rows():
    chosen = WINE["y_test"] == 1
    plain, weighted = (
        decompose_estimator(DecisionTreeClassifier(), **WINE, rounds=5, sample_weight=weights)
        for weights in (None, chosen)
    )
    assert weighted.error == pytest.approx(plain.point_error[chosen].mean())


def test_stratified_samples_keep_the_size_of_each_class():
    X, y = uniform(20, 0), np.arange(20) == 0
    shares = bootstrap_predictions(DummyRegressor(), X, 1 * y, X_test=X, rounds=20, stratify=True)
    assert shares == pytest.approx(1 / 20)


def test_progress_shows_on_request_and_stays_out_of_captured_output(capsys):
    decompose_estimator(DummyRegressor(), **DIABETES, rounds=3)
    assert capsys.readouterr().err == ""
    decompose_estimator(DummyRegressor(), **DIABETES, rounds=7, progress=True)
    assert "7/7" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"loss": "zero_one"}, "LinearRegression is a regressor"),
        ({"loss": "mse"}, "loss must be one of"),
        ({"loss": "brier"}, "predict_proba from LinearRegression"),
        ({"sampling": "jackknife"}, "sampling must be"),
        ({"groups": [1, 2]}, "groups needs a value for each of 331 rows"),
        ({"groups": np.ones(331)}, "only one value"),
        ({"groups": [None] * 331}, "331 missing"),
        ({"time": ["spring"] * 331}, "numbers, or dates"),
        ({"time": range(331), "stratify": True}, "neither groups nor time"),
        ({"estimator": SVR(kernel="precomputed")}, "a column for each of the 331"),
        ({"rounds": 1}, "rounds must be"),
        ({"rounds": 2.5}, "rounds must be"),
        ({"seed": -1}, "seed must be"),
        ({"estimator": LinearRegression}, "must be an instance"),
        ({"estimator": StandardScaler()}, "fit and predict"),
        ({"y": DIABETES["y"][1:]}, "X has 331 rows and y has 330"),
        ({"y_test": DIABETES["X_test"]}, "y_test must have one value"),
        ({"y": DIABETES["y"] * np.nan}, "y has 331 missing"),
        ({"sample_weight": [1, 2]}, "sample_weight"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        decompose_estimator(**{"estimator": LinearRegression(), **DIABETES, **change})


@settings(max_examples=15)
@given(st.integers(0, 2**32 - 1), st.integers(6, 13), st.integers(1, 4), st.booleans())
def test_the_components_add_up(seed, rounds, depth, stratify):
    tree = DecisionTreeClassifier(max_depth=depth)
    d = decompose_estimator(tree, **WINE, rounds=rounds, seed=seed, stratify=stratify)
    assert d.n_models == max(rounds, 11)
    assert d.error == pytest.approx(d.bias + d.net_variance)


@pytest.mark.parametrize("sampling", ["halves", "bootstrap"])
@pytest.mark.parametrize("loss", ["squared", "zero_one", "brier", "log", "poisson"])
def test_every_field_of_the_result_agrees_with_the_others(loss, sampling):
    numeric = loss in ("squared", "poisson")
    tree = DecisionTreeRegressor() if numeric else DecisionTreeClassifier()
    data = DIABETES if numeric else WINE
    weights = np.arange(len(data["y_test"]))
    d = decompose_estimator(
        tree, **data, loss=loss, sampling=sampling, rounds=11, sample_weight=weights
    )
    d = pickle.loads(pickle.dumps(d))
    assert d.n_models == 11
    assert d.point_error == pytest.approx(d.point_bias + d.point_net_variance)
    assert d.net_variance == pytest.approx(d.harmful_variance - d.helpful_variance)
    for name, points in vars(d).items():
        if isinstance(points, np.ndarray):
            mean = getattr(d, name.removeprefix("point_"))
            assert np.average(points, weights=weights) == pytest.approx(mean)
    for term in ("error", "bias", "variance", "net_variance"):
        value, low, high = d.interval(term)
        assert low <= value == pytest.approx(getattr(d, term))
        assert value <= high
    assert hasattr(d, "squared_bias") == (loss == "squared")


@pytest.mark.parametrize("rounds", [2, 11, 26])
def test_the_zero_one_split_is_that_of_fresh_tables_at_any_rounds(rounds):
    rng, tree = np.random.default_rng(0), DecisionTreeClassifier(random_state=0)

    def draw(rows):
        X = rng.normal(size=(rows, 4))
        return X, 1 * (rng.logistic(size=rows) < 2 * X[:, 0] + X[:, 1] - 1)

    (X_test, y_test), tables = draw(1000), [draw(200) for _ in range(61)]
    fresh = decompose([tree.fit(*table).predict(X_test) for table in tables], y_test, "zero_one")
    # Which label sorts first must not matter.
    for labels in (np.array([0, 1]), np.array([1, 0])):
        test = {"X_test": X_test, "y_test": labels[y_test], "rounds": rounds}
        found = [decompose_estimator(tree, X, labels[y], **test) for X, y in tables[:8]]
        for term in ("bias", "net_variance"):
            mean = np.mean([getattr(d, term) for d in found])
            assert mean == pytest.approx(getattr(fresh, term), abs=0.03)


@pytest.mark.parametrize("rounds", [2, 26])
def test_the_bias_for_an_unpredictable_rare_class_is_its_share(rounds):
    rng, tree = np.random.default_rng(0), DecisionTreeClassifier(max_features=2)
    X, y = rng.normal(size=(4000, 20)), 1 * (rng.uniform(size=4000) < 0.05)
    test = {"X_test": X[2000:], "y_test": y[2000:], "rounds": rounds}
    d = decompose_estimator(tree, X[:2000], y[:2000], **test)
    assert d.bias == pytest.approx(y[2000:].mean(), abs=0.015)
    assert d.net_variance <= d.variance


def test_fresh_sets_give_the_closed_form_for_a_mean():
    d = decompose_simulation(DummyRegressor(), uniform, line, noise=2, n_train=10, rounds=1000)
    assert d.noise == 4
    assert d.squared_bias == pytest.approx(9 / 12, rel=0.1)
    assert d.variance == pytest.approx((9 / 12 + 4) / 10, rel=0.15)
    assert d.error == pytest.approx(d.squared_bias + d.variance + d.noise)


def test_on_fresh_sets_a_full_tree_duplicates_the_noise_and_has_no_bias():
    d = decompose_simulation(DecisionTreeRegressor(), uniform, line, noise=1, n_train=200)
    assert d.variance == pytest.approx(1, abs=0.05)
    assert abs(d.against_truth.corrected_squared_bias) < 0.005


def test_a_feynman_problem_serves_as_the_truth_at_any_n_jobs():
    problem = load_problems()["feynman_I_12_2"]
    one, two = (
        decompose_simulation(
            ExtraTreeRegressor(), problem.sample, problem.truth, noise=0.01, n_train=50, n_jobs=n
        )
        for n in (1, 2)
    )
    assert one.error == two.error > one.noise


@pytest.mark.parametrize(
    ("model", "noise", "message"),
    [(DummyRegressor(), -1, "deviation"), (LogisticRegression(), 1, "needs a regressor")],
)
def test_a_simulation_refuses_what_has_no_meaning(model, noise, message):
    with pytest.raises(ValueError, match=message):
        decompose_simulation(model, uniform, line, noise=noise, n_train=10)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_an_invalid_setting_is_named(n_jobs):
    X, y = np.arange(20.0)[:, None], np.arange(20.0)
    tree = DecisionTreeRegressor(min_samples_split=1)
    with pytest.raises(ValueError, match="'min_samples_split' parameter"):
        decompose_estimator(tree, X, y, X_test=X, y_test=y, rounds=4, n_jobs=n_jobs)
