"""The terms that one table gives, over those of fresh tables."""

import numpy as np
import pandas as pd
from _problems import (
    classes,
    counts,
    friedman,
    line,
    log_normal,
    patients,
    plain,
    products,
    rare,
    series,
    steep,
)
from _truth import covers, predictions, tally, terms_at_rows
from sklearn.ensemble import (
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import (
    LassoCV,
    LinearRegression,
    LogisticRegression,
    PoissonRegressor,
    Ridge,
)
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from biasvar import decompose_estimator

ROWS, TEST_ROWS, ROUNDS = 300, 500, 50
TERMS = ["error", "bias", "variance"]
SEARCH = GridSearchCV(DecisionTreeRegressor(), {"max_depth": [2, 4, None]}, cv=3)
BOOSTING = HistGradientBoostingRegressor(max_iter=20, learning_rate=0.3, max_leaf_nodes=8)
BALANCED = {"class_weight": "balanced"}

FINITE_TAILS = {
    "least squares": (LinearRegression(), plain(line, 1), "squared"),
    "least squares, 60 columns": (LinearRegression(), plain(line, 1, 60), "squared"),
    "ridge, 200 columns": (Ridge(10), plain(line, 1, 200), "squared"),
    "ridge, 1,500 columns": (Ridge(), plain(line, 1, 1500), "squared"),
    "ridge, patients": (Ridge(), patients, "squared"),
    "ridge, a series": (Ridge(), series, "squared"),
    "tuned lasso": (LassoCV(cv=3, alphas=10), plain(line, 1, 40), "squared"),
    "1 neighbour": (KNeighborsRegressor(1), friedman, "squared"),
    "10 neighbours": (KNeighborsRegressor(10), friedman, "squared"),
    "unpruned tree": (DecisionTreeRegressor(), friedman, "squared"),
    "tree of depth 3": (DecisionTreeRegressor(max_depth=3), friedman, "squared"),
    "forest": (RandomForestRegressor(10), friedman, "squared"),
    "boosted trees": (BOOSTING, friedman, "squared"),
    "search over depths": (SEARCH, friedman, "squared"),
    "Poisson": (PoissonRegressor(alpha=1e-3), counts, "poisson"),
    "logistic, Brier": (LogisticRegression(), classes(line), "brier"),
    "logistic, log": (LogisticRegression(), classes(line), "log"),
    "logistic, 0-1": (LogisticRegression(), classes(steep), "zero_one"),
    "tree, 0-1": (DecisionTreeClassifier(), classes(steep), "zero_one"),
    "5 neighbours, 0-1": (KNeighborsClassifier(), classes(steep), "zero_one"),
    "forest, 0-1": (RandomForestClassifier(10), classes(steep), "zero_one"),
    "weighted logistic, 0-1": (LogisticRegression(**BALANCED), classes(rare), "zero_one"),
    "weighted tree, 0-1": (
        DecisionTreeClassifier(min_samples_leaf=5, **BALANCED),
        classes(rare),
        "zero_one",
    ),
}
HEAVY_TAILS = {
    "degree 4": (make_pipeline(PolynomialFeatures(4), Ridge()), plain(products, 1), "squared"),
    "tree, log-normal": (DecisionTreeRegressor(), log_normal, "squared"),
}
CASES = FINITE_TAILS | HEAVY_TAILS


def measure(name, trials, fresh, rng):
    model, draw, loss = CASES[name]
    X, y, structure = draw(20 * TEST_ROWS, rng)
    tables = (draw(ROWS, rng)[:2] for _ in range(fresh))
    true = terms_at_rows(predictions(model, tables, X, loss), y, loss)
    weights = 1 / np.bincount(y)[y] if name.startswith("weighted") else np.ones(len(y))
    for trial in range(trials):
        test = np.arange(TEST_ROWS) + trial % 20 * TEST_ROWS
        *table, options = draw(ROWS, rng)
        options |= {"X_test": X[test], "y_test": y[test], "sample_weight": weights[test]}
        options |= {"loss": loss, "rounds": ROUNDS, "seed": trial, "progress": False}
        together = structure["groups"][test] if "groups" in structure else None
        together = test // 25 if "time" in structure else together
        for way in ("halves", "stratified", "bootstrap"):
            if way == "stratified" and loss != "zero_one":
                continue
            how = {"stratify": True} if way == "stratified" else {"sampling": way}
            d = decompose_estimator(model, *table, **options, **how)
            row = {"case": name, "way": way}
            for term in TERMS:
                row[term] = getattr(d, term)
                row[f"true {term}"] = np.average(true[term][test], weights=weights[test])
                everywhere = np.average(true[term], weights=weights)
                row[f"covers {term}"] = covers(d.interval(term, together), everywhere)
            yield row | {"no upper end": np.isinf(d.interval("error").high)}


def report(trials, seed, quick, only):
    names = [name for name in CASES if only in name][:: 10 if quick else 1]
    rows = pd.DataFrame(
        row
        for name in names
        for row in measure(
            name, trials, 3 if quick else 200, np.random.default_rng([seed, *name.encode()])
        )
    )
    means = rows.groupby(["way", "case"], sort=False).mean()
    for term in TERMS:
        means[term] /= means.pop(f"true {term}")
    print("Each term over the true one, and how often its interval covers that:")
    print(
        means.drop(columns="bias")
        .sort_index(level="way", sort_remaining=False)
        .round(2)
        .to_string()
    )
    ours = rows[rows["way"] == "halves"]
    for tails, cases in (("finite", FINITE_TAILS), ("heavy", HEAVY_TAILS)):
        for term in TERMS:
            tally(
                f"{tails} tails, the {term} is covered",
                ours[ours["case"].isin(cases)][f"covers {term}"],
            )
