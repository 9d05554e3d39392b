"""Trees on two columns of a table, where their regions can be drawn, at every depth."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from biasvar._common.types import Floats
from biasvar.trees.depths import Ensemble, decompose_depths, grow, mean_output
from biasvar.trees.scoring import brier_losses, unchecked
from biasvar.trees.task import subsample

Sample = tuple[Floats, NDArray[np.intp]]

_SETS = 10
_ROWS = 400
_DEPTHS = range(1, 13)
_CELLS = 48
"""Along each side of the picture."""


@dataclass(frozen=True, eq=False)
class Plane:
    columns: list[int]
    samples: list[Sample]
    models: dict[int, list[Ensemble]]
    """For each number of trees, a model for each sample."""
    table: pd.DataFrame
    """By ``trees`` and ``depth``: the Brier scores ``train`` and ``error``, and the components."""
    edges: Floats
    """Of the cells of a grid over the samples: (2, cells + 1)."""

    def regions(self, depth: int, trees: int, sample: int) -> NDArray[np.intp]:
        """The class that one model predicts in each cell, with a row for each height."""
        x, y = np.meshgrid(*(self.edges[:, 1:] + self.edges[:, :-1]) / 2)
        points = unchecked(np.column_stack([x.ravel(), y.ravel()]))
        ensemble = self.models[trees][sample]
        votes = mean_output(ensemble, depth, points, ensemble[0].classes_)
        return np.asarray(votes.round(12).argmax(axis=1)).reshape(x.shape)


def on_two_columns(
    tree: Any, old: Sample, new: Sample, seed: int, bag_sizes: Sequence[int] = (1,)
) -> Plane:
    """Grow ``tree``, alone or bagged, on small samples of ``old``, and measure it on ``new``.

    Both are ``X, y``, with classes numbered from 0. The ``error`` is the Brier score on ``new``.
    It is measured against the labels, so ``bias`` includes the irreducible error.
    """
    X, y = old
    rng = np.random.default_rng(seed)
    columns = _best_pair(tree, X, y)
    samples = [subsample(X[:, columns], y, min(_ROWS, len(y) // 2), rng) for _ in range(_SETS)]
    X_new, y_new = new[0][:, columns], new[1]
    k = y.max() + 1
    truth = np.eye(k)[y_new]

    models, tables = {}, []
    for size in bag_sizes:
        ensembles = models[size] = grow(tree, samples, size if size > 1 else None, seed)
        table = decompose_depths(ensembles, _DEPTHS, X_new, truth, "squared")
        # These are means over the classes, and the Brier score of more than two is their sum.
        table[["error", "bias", "variance"]] *= k if k > 2 else 1
        table["trees"] = size
        table["train"] = _training_errors(ensembles, samples)
        tables.append(table[["trees", "depth", "train", "error", "bias", "variance"]])
    edges = _edges(X[:, columns])
    return Plane(columns, samples, models, pd.concat(tables, ignore_index=True), edges)


def _training_errors(ensembles: Sequence[Ensemble], sets: Sequence[Sample]) -> list[float]:
    """At each depth, the mean Brier score of the ensembles, each on its own set."""

    def error(ensemble: Ensemble, sample: Sample, depth: int) -> float:
        X, y = sample
        return float(
            brier_losses(mean_output(ensemble, depth, unchecked(X), ensemble[0].classes_), y).mean()
        )

    pairs = list(zip(ensembles, sets, strict=True))
    return [float(np.mean([error(*pair, depth) for pair in pairs])) for depth in _DEPTHS]


def _edges(points: Floats) -> Floats:
    # A few far values would squeeze the rest into a corner.
    low, high = np.quantile(points, [0.005, 0.995], axis=0)
    margin = np.where(high > low, (high - low) / 30, 1)
    return np.linspace(low - margin, high + margin, _CELLS + 1).T


def _best_pair(tree: Any, X: Floats, y: NDArray[np.intp]) -> list[int]:
    """The two columns on which a small tree is purest. Yes-or-no columns make a poor picture."""
    small = clone(tree).set_params(max_depth=4)
    order: list[int] = np.argsort(
        -small.fit(X, y).feature_importances_.round(12), kind="stable"
    ).tolist()
    graded = [column for column in order if len(np.unique(X[:, column])) > 2]
    if len(graded) < 2:
        chosen = graded + [column for column in order if column not in graded]
        # A table of one column is drawn against itself.
        return chosen[:2] if len(chosen) > 1 else [chosen[0], chosen[0]]

    def impurity(pair: tuple[int, int]) -> float:
        nodes = small.fit(X[:, pair], y).tree_
        mass = nodes.impurity * nodes.weighted_n_node_samples
        return round(float(mass[nodes.children_left < 0].sum()), 9)

    return list(min(combinations(graded[:4], 2), key=impurity))
