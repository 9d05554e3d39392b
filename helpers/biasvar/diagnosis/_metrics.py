"""The measure by which remedies are chosen: the loss itself, or the caller's scorer.

Both give an error for each of many observations, whose mean is the model's error. An observation
is a test row under a loss, and a block of test rows under a score.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from biasvar._common.types import Floats, Rows
from biasvar.decomposition import ON_PROBABILITIES
from biasvar.diagnosis._cross_validation import CrossValidation
from biasvar.diagnosis._folds import FOLDS, train_rows
from biasvar.resampling.fitting import Outputs
from biasvar.resampling.halves import Evaluation
from biasvar.resampling.samples import stream
from biasvar.uncertainty import margin

_UNITS = {
    "squared": "mean squared error",
    "zero_one": "misclassification rate",
    "brier": "Brier loss",
    "log": "log loss",
    "poisson": "Poisson deviance",
}


class Metric(Protocol):
    @property
    def weights(self) -> Floats:
        """Of each observation. They add up to 1."""

    @property
    def parts(self) -> Rows:
        """Each observation's fifth of the test rows. A change is chosen on the other four."""

    @property
    def largest_error(self) -> float:
        """The error of predictions that are all wrong, or infinity if there is no such limit."""

    def errors(self, outputs: Outputs) -> Floats:
        """The error of each observation, as a mean over the models."""

    def error_at(self, outputs: Outputs, rows: Rows) -> float:
        """One model's error on some of the test rows."""

    def margin(self, values: Floats) -> float:
        """The 95% margin of error for the mean of two models' differences."""


@dataclass(frozen=True, eq=False)
class Loss:
    """A loss that splits into bias and variance. Each test row is an observation."""

    cv: CrossValidation
    name: str
    balanced: bool

    @property
    def unit(self) -> str:
        """The loss in words."""
        words, classes = _UNITS[self.name], self.cv.table.classes
        if self.name == "brier" and classes is not None and len(classes) == 2:
            words = f"{words} (twice scikit-learn's)"
        if self.cv.table.weights is not None:
            words = f"weighted {words}"
        return f"{words}, classes weighted equally" if self.balanced else words

    @cached_property
    def evaluation(self) -> Evaluation:
        cv = self.cv
        return Evaluation(cv.truth, self.name, train_rows(cv.folds), cv.fold_of_row)

    @cached_property
    def weights(self) -> Floats:
        """Each fold counts equally, as in the mean of ``cross_val_score``."""
        cv, given = self.cv, self.cv.table.weights
        weights = np.ones(len(cv.tested)) if given is None else given[cv.tested]
        if self.balanced:
            weights = _shares(weights, cv.fold_of_row * len(cv.table.y) + cv.truth)
        return _shares(weights, cv.fold_of_row) / len(cv.folds)

    @cached_property
    def parts(self) -> Rows:
        if len(self.cv.folds) == FOLDS:
            return self.cv.fold_of_row
        return blocks_of(self.cv, np.arange(len(self.cv.tested)), FOLDS)

    @property
    def largest_error(self) -> float:
        return {"zero_one": 1, "brier": 2}.get(self.name, np.inf)

    def stack(self, outputs: Outputs) -> NDArray[Any]:
        return outputs["predict_proba" if self.name in ON_PROBABILITIES else "predict"]

    def errors(self, outputs: Outputs) -> Floats:
        return np.asarray(self.evaluation.losses(self.stack(outputs)).mean(axis=0))

    def error_at(self, outputs: Outputs, rows: Rows) -> float:
        weights = self.weights[rows]
        return float(self.errors(outputs)[rows] @ weights / (weights.sum() or 1))

    def margin(self, values: Floats) -> float:
        return self.cv.overlap * margin(values, (), self.weights, self.cv.units)


def errors_of(metric: Metric, outputs: Outputs | None) -> Floats | None:
    try:
        return None if outputs is None else metric.errors(outputs)
    except (ValueError, KeyError):  # such as a negative rate, or no probabilities
        return None


def _shares(weights: Floats, parts: Rows) -> Floats:
    """Each weight as a share of the total in its part."""
    codes = np.unique(parts, return_inverse=True)[1]
    totals = np.bincount(codes, weights)[codes]
    return np.asarray(weights / np.where(totals > 0, totals, 1))


def blocks_of(cv: CrossValidation, rows: Rows, count: int) -> Rows:
    """Deal some test rows into ``count`` blocks, which keep units whole and classes even."""
    sampler = cv.table.sampler.within(cv.tested)
    place = sampler.places(rows, stream(cv.seed, 4, count), stratify=True)
    return np.asarray(place * min(count, place.max() + 1) // (place.max() + 1), np.intp)
