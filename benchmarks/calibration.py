"""How often diagnose is right, on simulated problems whose terms and gains come from fresh tables.

python benchmarks/calibration.py [TRIALS [SEED]]
"""

import sys
import warnings

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Lasso, LogisticRegression, PoissonRegressor, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from biasvar import decompose, decompose_estimator, diagnose
from biasvar.diagnosis import _models, _remedies

ROWS, TRAIN, FRESH_ROWS, FRESH_SETS, ROUNDS = 1200, 900, 8000, 80, 25
TERMS = ["error", "bias", "variance"]


def plain(truth, noise, width=5):
    def draw(rows, rng):
        X = rng.normal(size=(rows, width))
        return X, truth(*X.T[:5]) + noise * rng.normal(size=rows), {}

    return draw


def classes(truth):
    def draw(rows, rng):
        X = rng.normal(size=(rows, 5))
        return X, 1 * (rng.logistic(size=rows) < truth(*X.T)), {}

    return draw


def line(a, b, c, *_):
    return a + b / 2 - c / 2


def products(a, b, c, d, _):
    return a * b + c * d


def wave(a, b, c):
    return np.sin(a + b + c)


def ripple(a, b):
    return np.sin(3 * (a + b))


def counts(rows, rng):
    X = rng.normal(size=(rows, 3))
    return X, rng.poisson(np.exp(line(*X.T) / 2)), {}


def boxes(rows, rng):
    X = rng.integers(2, size=(rows, 2))
    return X, X[:, 0] * (1 + X[:, 1]) + rng.normal(size=rows), {}


def patients(rows, rng):
    """Four visits each. One feature, and half of the noise, belong to the patient."""
    who = np.arange(rows) // 4
    own, luck = rng.normal(size=(2, rows))[:, who]
    X = np.column_stack([rng.normal(size=(rows, 2)), own])
    return X, line(*X.T) + luck + rng.normal(size=rows), {"groups": who}


def series(rows, rng):
    """Features and noise each remember the row before."""
    drifting = lfilter([0.8], [1, -0.6], rng.normal(size=(4, rows)))
    return drifting[:3].T, line(*drifting) + drifting[3], {"time": np.arange(rows)}


def polynomial(degree):
    return make_pipeline(PolynomialFeatures(degree), Ridge())


CASES = {
    "ridge, a line": (Ridge(), plain(line, 1), "squared"),
    "ridge, patients": (Ridge(), patients, "squared"),
    "ridge, a series": (Ridge(), series, "squared"),
    "logistic, Brier": (LogisticRegression(), classes(line), "brier"),
    "logistic, log": (LogisticRegression(), classes(line), "log"),
    "Poisson, counts": (PoissonRegressor(alpha=1e-3), counts, "poisson"),
    "extra trees, boxes": (ExtraTreesRegressor(3, max_features=1), boxes, "squared"),
    "degree 1, products": (polynomial(1), plain(products, 1), "squared"),
    "degree 5, products": (polynomial(5), plain(products, 1), "squared"),
    "ridge, a bend": (Ridge(), plain(lambda a, b, *_: 2 * abs(a) + b, 1), "squared"),
    "strong lasso, sparse": (Lasso(1.0), plain(line, 0.5, width=20), "squared"),
    "neighbours, no noise": (KNeighborsRegressor(3), plain(wave, 0, 3), "squared"),
    "tree, a slanted wave": (DecisionTreeRegressor(), plain(ripple, 0.4, 2), "squared"),
    "depth 2, a line": (DecisionTreeRegressor(max_depth=2), plain(line, 1), "squared"),
    "tree, classes": (DecisionTreeClassifier(), classes(line), "brier"),
}


class Problem:
    """A case, with so many fresh rows and tables that its true terms and gains are known."""

    def __init__(self, model, draw, loss, rng):
        self.model, self.draw, self.loss, self.rng = model, draw, loss, rng
        self.X, self.y, _ = draw(FRESH_ROWS, rng)
        self.soft = loss in ("brier", "log")
        usual = _models.standard(self.soft, loss, False, TRAIN)
        rivals = {name: make_pipeline(StandardScaler(), usual[name]) for name in _models.RIVALS}
        self.changes = _remedies.candidates(model, rivals, self.X.shape[1])
        del self.changes[_remedies.UNCHANGED]

        doubled = [draw(2 * TRAIN, rng)[:2] for _ in range(FRESH_SETS // 2)]
        tables = [
            half for X, y in doubled for half in zip(np.split(X, 2), np.split(y, 2), strict=True)
        ]
        split = decompose(self.predict(model, tables), self.y, loss)
        variance = split.variance * FRESH_SETS / (FRESH_SETS - 1)
        self.terms = pd.Series([split.error, split.error - variance, variance], TERMS)
        self.more_rows = split.error - self.error(self.predict(model, doubled))
        keys = [*self.changes, ("averaging", "")]
        gains = pd.concat([self.gains(keys, *table) for table in tables[:10]], axis=1).mean(axis=1)
        gains["more rows", ""] = self.more_rows
        self.shares = (gains / split.error).groupby(level=0).max().sort_values(ascending=False)

    def predict(self, model, tables):
        fits = (clone(model).fit(*table) for table in tables)
        return np.array([(f.predict_proba if self.soft else f.predict)(self.X) for f in fits])

    def error(self, stack):
        return decompose(stack, self.y, self.loss).error

    def gains(self, keys, X, y):
        """What each change gains on the fresh rows, for one training table."""
        after = {}
        for key in keys:
            if key[0] == "averaging":
                orders = [self.rng.permutation(len(y)) for _ in range((ROUNDS + 1) // 2)]
                halves = [(X[r], y[r]) for order in orders for r in np.array_split(order, 2)]
                after[key] = self.error([self.predict(self.model, halves).mean(axis=0)])
            else:
                after[key] = self.error(self.predict(self.changes[key], [(X, y)]))
        return self.error(self.predict(self.model, [(X, y)] * 3)) - pd.Series(after)

    def trial(self, with_peers):
        X, y, structure = self.draw(ROWS, self.rng)
        shared = {"loss": self.loss, "seed": int(self.rng.integers(2**31)), "progress": False}
        report = diagnose(self.model, X, y, **shared, **structure)
        train, test, terms = report.train_rows, report.test_rows, report.terms.loc[report.model]
        measured = report.remedies.drop("more rows").set_index("change", append=True)
        row = {
            "advice": report.best or "nothing",
            **covers(terms, self.terms),
            "gains": covers(measured, self.gains(measured.index, X[train], y[train])).all(),
            "forecast": covers(report.remedies.loc["more rows"], self.more_rows),
            "disjoint": terms["value"]["variance"] / self.terms["variance"],
        }
        shared |= {name: values[train] for name, values in structure.items()}
        shared |= {"X_test": X[test], "y_test": y[test], "rounds": ROUNDS}
        for way in ("bootstrap", "subsample") if with_peers else ():
            d = decompose_estimator(self.model, X[train], y[train], sampling=way, **shared)
            row[way] = d.variance * ROUNDS / (ROUNDS - 1) / self.terms["variance"]
        return row


def covers(found, true):
    return (found["low"] - 1e-9 <= true) & (true <= found["high"] + 1e-9)


def measure(name, trials, seed):
    problem = Problem(*CASES[name], np.random.default_rng([seed, list(CASES).index(name)]))
    rows = pd.DataFrame(problem.trial(with_peers=number < 10) for number in range(trials))
    shares = problem.shares
    # Clearly best: ahead of every other remedy by a tenth of the error.
    right = shares.index[0] if shares.iloc[0] - shares.iloc[1] >= 0.1 else "no clear best"
    right = "nothing" if shares.iloc[0] < _remedies.WORTHWHILE else right
    print(f"{name}: true gains {shares.round(3).to_dict()}", file=sys.stderr, flush=True)
    return rows.assign(case=name, right=right, named=(rows["advice"] == right) * 1.0)


def main(trials=20, seed=4104):
    warnings.simplefilter("ignore")
    rows = pd.concat(measure(name, trials, seed) for name in CASES)
    rows.loc[(rows["right"] == "no clear best").to_numpy(), "named"] = np.nan
    ways, covered = ["bootstrap", "subsample", "disjoint"], [*TERMS, "gains", "forecast"]
    cases = rows.groupby(["case", "right"], sort=False)[["named", *covered, *ways]].mean()
    print(cases.astype(float).round(2).to_string())
    idle = rows[rows["right"] == "nothing"]
    clear = rows[~rows["right"].isin(["nothing", "no clear best"])]
    for what, hits, goal, met in (
        ("false advice", idle["named"] == 0, "at most 5%", lambda share: share <= 0.05),
        ("best remedy named", clear["named"] == 1, "at least 80%", lambda share: share >= 0.8),
    ):
        verdict = "met" if met(hits.mean()) else "MISSED"
        print(f"{what}: {hits.sum()} of {len(hits)}, {hits.mean():.1%} (goal {goal}: {verdict})")
    for name in covered:
        print(f"95% intervals that cover the true {name}: {rows[name].mean():.1%} of {len(rows)}")
    for way in ways:
        low, middle, high = cases[way].quantile([0, 0.5, 1])
        print(f"variance over the true one, {way}: {low:.2f} to {high:.2f}, median {middle:.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
