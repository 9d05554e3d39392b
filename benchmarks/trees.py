"""Cutting one tree back, beside refitting: the tutorial's sweeps, and bias and variance by depth.

    python benchmarks/trees.py [DATASET]

DATASET is telco (the default), tutorial, or the path of a copy of the tutorial's table.
"""

import sys

import numpy as np
from _pair import compare
from mlxtend.evaluate import bias_variance_decomp
from sklearn.base import clone
from sklearn.model_selection import train_test_split, validation_curve
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import resample

from biasvar import load_table, sweep
from biasvar.tables import preprocessor
from biasvar.trees.depths import decompose_depths, grow
from biasvar.trees.task import classification_task

SWEEPS = {
    "max_depth": range(1, 50),
    "min_samples_split": range(2, 5000, 25),
    "max_leaf_nodes": range(2, 200, 10),
}
ROUNDS = 10
TREE = DecisionTreeClassifier(class_weight="balanced", random_state=0)


def close(ours, theirs):
    # Tied splits fall at random, so the two agree as two seeds do, and not to the last digit.
    return np.allclose(ours, theirs, rtol=0, atol=0.02)


def one_sweep(name, values, X, y):
    def ours():
        scores = sweep(TREE, name, values, X, y, cv=5, scoring="f1")
        return [scores[side].to_numpy().reshape(-1, 5).mean(1) for side in ("train", "validation")]

    def theirs():
        options = {"param_name": name, "param_range": values, "cv": 5, "scoring": "f1"}
        return np.mean(validation_curve(TREE, X, y, **options), axis=2)

    compare(f"sweep of {len(values)} values of {name}", "validation_curve", ours, theirs, close, 10)


def by_depth(X, X_test, y, y_test):
    depths = range(1, 26)

    def ours():
        state = np.random.RandomState(0)
        models = grow(TREE, (resample(X, y, random_state=state) for _ in range(ROUNDS)))
        terms = decompose_depths(models, depths, X_test, y_test, "zero_one")
        return terms[["error", "bias", "variance"]].to_numpy()

    def theirs():
        trees = (clone(TREE).set_params(max_depth=depth) for depth in depths)
        options = {"num_rounds": ROUNDS, "random_seed": 0}
        return [bias_variance_decomp(tree, X, y, X_test, y_test, **options) for tree in trees]

    compare(f"bias and variance at {len(depths)} depths", "mlxtend", ours, theirs, close, 10)


def main(dataset="telco"):
    task = classification_task(*load_table(dataset), max_rows=25_000, seed=0)
    encoded = preprocessor(task.X).fit_transform(task.X)
    X, X_test, y, y_test = train_test_split(
        encoded, task.y, test_size=0.2, stratify=task.y, random_state=0
    )
    for name, values in SWEEPS.items():
        one_sweep(name, values, X, y)
    by_depth(X, X_test, y, y_test)


if __name__ == "__main__":
    main(*sys.argv[1:])
