"""decompose_estimator beside mlxtend, and how loading a table grows with its rows."""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from _pair import compare, peak_megabytes, timed
from mlxtend.evaluate import bias_variance_decomp
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from biasvar import decompose_estimator, load_table
from biasvar.tables import preprocessor

QUICK = "--quick" in sys.argv
TUTORIAL_ROWS = 100 if QUICK else 22_067


def beside_mlxtend(dataset, n_jobs, goal, rounds=200):
    table, target = load_table(dataset)
    rounds = 6 if QUICK else rounds
    matrix = preprocessor(table).fit_transform(table)
    if dataset == "telco":
        # mlxtend takes neither frames nor text labels.
        tree, loss, target = DecisionTreeClassifier(random_state=0), "0-1_loss", target == "Yes"
    else:
        tree, loss = DecisionTreeRegressor(random_state=0), "mse"
    target = target.to_numpy(int if dataset == "telco" else float)
    X, X_test, y, y_test = train_test_split(matrix, target, random_state=0)

    def ours(sampling):
        test = {"X_test": X_test, "y_test": y_test, "rounds": rounds, "sampling": sampling}
        return decompose_estimator(tree, X, y, **test, n_jobs=n_jobs, progress=False)

    def same(d, theirs):
        return np.allclose([d.error, d.variance], theirs[::2], rtol=1e-12)

    def same_error(d, theirs):
        return np.isclose(d.error, theirs[0], rtol=0.5)

    for sampling, agree in (("bootstrap", same), ("halves", same_error)):
        compare(
            f"{rounds} trees on {dataset}, sampling={sampling}, n_jobs={n_jobs}",
            "mlxtend",
            partial(ours, sampling),
            lambda: bias_variance_decomp(tree, X, y, X_test, y_test, loss, rounds, random_seed=0),
            agree,
            goal,
            time.process_time if n_jobs == 1 else time.perf_counter,
            repeats=1 if QUICK else 5,
        )


def load_and_encode(path, **options):
    X, _ = load_table(path, "churn", **options)
    return preprocessor(X).fit_transform(X)


def growth(folder, **options):
    X, y = load_table("telco")
    costs = []
    for rows in (TUTORIAL_ROWS, 10 * TUTORIAL_ROWS):
        table = X.assign(churn=y).sample(rows, replace=True, random_state=0)
        table["customer"] = [f"C-{row}" for row in range(rows)]
        table["joined"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(table.index % 999, "D")
        table.to_csv(folder / "table.csv", index=False)
        work = partial(load_and_encode, folder / "table.csv", **options)
        costs.append((timed(work)[1], peak_megabytes(work)))
    (seconds, megabytes), ratios = costs[1], np.divide(costs[1], costs[0])
    print(
        f"load and encode {rows:,} rows, options {options}: {ratios[0]:.1f}× the time and "
        f"{ratios[1]:.1f}× the memory of a tenth of them (goal at most 12×: "
        f"{'met' if ratios.max() <= 12 else 'MISSED'}); {seconds:.3g} s; peak {megabytes:.0f} MB",
        flush=True,
    )


if __name__ == "__main__":
    beside_mlxtend("telco", n_jobs=1, goal=1)
    beside_mlxtend("concrete", n_jobs=1, goal=1, rounds=1000)
    if not QUICK:
        beside_mlxtend("telco", n_jobs=2, goal=1.7)
    with tempfile.TemporaryDirectory() as name:
        growth(Path(name))
        growth(Path(name), sep=",")
