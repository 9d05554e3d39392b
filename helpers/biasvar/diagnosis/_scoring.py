"""A scikit-learn scorer as a metric.

A score such as ROC AUC is no mean over rows. So the test rows of each fold are dealt into blocks,
and the jackknife says what each block adds to the fold's score.
"""

import math
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from biasvar._common.types import Floats, Rows
from biasvar.diagnosis._cross_validation import CrossValidation
from biasvar.diagnosis._fit_params import WEIGHTS
from biasvar.diagnosis._folds import FOLDS
from biasvar.diagnosis._metrics import blocks_of
from biasvar.diagnosis._models import ModelSpec
from biasvar.diagnosis._scorers import Scorer, declines_weights, score_method_of
from biasvar.resampling.fitting import Outputs, cause, columns_of, take
from biasvar.uncertainty import margin

_BLOCKS = 40
# Each model costs a call of the scorer for each block.
_MAX_MODELS = 2


class ScoreError(ValueError):
    """The scorer has no value for some model's predictions."""


@dataclass(frozen=True, eq=False)
class Score:
    """An error is how far the score falls short of that of perfect predictions."""

    cv: CrossValidation
    scorer: Scorer
    model: ModelSpec
    """The caller's first. A scorer that calls ``score`` means this model's method."""
    positive: Any = None
    """The label that the scorer sees as class 1, with the other as class 0."""

    @cached_property
    def _blocks(self) -> list[tuple[Rows, Rows]]:
        """For each fold: its places among the test rows, and the block of each."""
        count, folds = _BLOCKS // len(self.cv.folds), range(len(self.cv.folds))
        places = [np.flatnonzero(self.cv.fold_of_row == fold) for fold in folds]
        return [(rows, blocks_of(self.cv, rows, count)) for rows in places]

    @cached_property
    def weights(self) -> Floats:
        counts = [blocks.max() + 1 for _, blocks in self._blocks]
        return np.repeat(1 / np.array(counts) / len(counts), counts)

    @cached_property
    def parts(self) -> Rows:
        if len(self._blocks) < FOLDS:
            return np.arange(len(self.weights)) % FOLDS
        return np.repeat(np.arange(FOLDS), [blocks.max() + 1 for _, blocks in self._blocks])

    @cached_property
    def perfect(self) -> float:
        return self._of_labels(self.cv.truth, self.is_weighted)

    @cached_property
    def largest_error(self) -> float:
        return self.perfect - self._with_mistakes(np.ones(len(self.cv.tested), bool))

    @cached_property
    def is_weighted(self) -> bool:
        """Whether there are sample weights, and the scorer takes them."""
        if self.cv.table.weights is None or declines_weights(self.scorer):
            return False
        try:
            self._of_labels(self.cv.truth, weighted=True)
        except ScoreError as error:
            if isinstance(error.__cause__, TypeError):
                return False
            raise
        return True

    def check(self) -> None:
        """A scorer that does not suit the model should fail now, not after all the fits."""
        cv, perfect = self.cv, self.perfect
        last = replace(self, cv=replace(cv, folds=cv.folds[-1:], _encoded={}))
        outputs = {method: stack[0] for method, stack in last.cv.whole(self.model).items()}
        score = last._score(outputs, np.arange(len(last.cv.tested)), self.is_weighted)
        # The first row of each class in each fold
        first = ~pd.DataFrame({"fold": cv.fold_of_row, "class": cv.truth}).duplicated().to_numpy()
        if _exceeds(score, last.perfect) or _exceeds(self._with_mistakes(first), perfect):
            raise ValueError(
                "this score has no best value: wrong predictions can score higher than perfect "
                "ones, so there is no error to reduce. Choose a score for which higher is better "
                "and perfect predictions are best."
            )

    def _with_mistakes(self, wrong: NDArray[np.bool_]) -> float:
        """The score of labels that are wrong in these test rows, or −∞ if there is none."""
        truth, classes = self.cv.truth, self.cv.table.classes
        if classes is None:
            return -np.inf
        try:
            return self._of_labels((truth + wrong) % len(classes), self.is_weighted)
        except ScoreError:
            return -np.inf

    def _of_labels(self, predicted: NDArray[Any], weighted: bool) -> float:
        """The score of a model that predicts these values, and is certain of them."""
        classes = self.cv.table.classes
        if classes is None:  # A deviance refuses a prediction of exactly 0.
            outputs = {"predict": np.where(predicted == 0, 1e-300, predicted)}
        else:
            outputs = {"predict": predicted, "predict_proba": np.eye(len(classes))[predicted]}
            margins = 2 * outputs["predict_proba"] - 1
            outputs["decision_function"] = margins[:, 1] if len(classes) == 2 else margins
        return float(np.mean([self._score(outputs, rows, weighted) for rows, _ in self._blocks]))

    def errors(self, outputs: Outputs) -> Floats:
        count = min(len(outputs["predict"]), _MAX_MODELS)
        models = ({method: stack[at] for method, stack in outputs.items()} for at in range(count))
        return np.asarray(
            self.perfect - np.mean([self._pseudo_values(one) for one in models], axis=0)
        )

    def error_at(self, outputs: Outputs, rows: Rows) -> float:
        first = {method: stack[0] for method, stack in outputs.items()}
        return self.perfect - self._score(first, rows, self.is_weighted)

    def margin(self, values: Floats) -> float:
        return self.cv.overlap * margin(values, (), self.weights)

    def _pseudo_values(self, outputs: Outputs) -> Floats:
        pseudo_values = []
        for rows, blocks in self._blocks:
            score, count = self._score(outputs, rows, self.is_weighted), blocks.max() + 1
            without = np.full(count, score)
            for block in range(count if count > 1 else 0):
                try:
                    without[block] = self._score(outputs, rows[blocks != block], self.is_weighted)
                except ScoreError:  # The block holds all of a rare class.
                    continue
            pseudo_values.append(score + (count - 1) * (without.mean() - without))
        return np.concatenate(pseudo_values)

    def _score(self, outputs: Outputs, places: Rows, weighted: bool) -> float:
        table, rows = self.cv.table, self.cv.tested[places]
        X, y = take(table.X, rows), table.y[rows]
        answers, classes = {m: values[places] for m, values in outputs.items()}, table.classes
        if classes is None:
            model = _Regressor(X, answers, self._score_method)
        else:
            if self.positive is not None:
                answers = _exchanged(answers) if classes[0] == self.positive else answers
                y, classes = (y == self.positive).astype(int), np.arange(2)
            answers["predict"] = classes[answers["predict"]]
            model = _Classifier(X, answers, self._score_method)
            model.classes_ = classes
        params = {WEIGHTS: table.weights[rows]} if weighted and table.weights is not None else {}
        try:
            with warnings.catch_warnings(action="ignore"):
                score = float(self.scorer(model, X, y, **params))
        except (Exception, SystemExit) as error:
            raise ScoreError(f"scoring failed{self._lacking(rows)}. {cause(error)}") from error
        if not np.isfinite(score):
            raise ScoreError(f"scoring gave {score}{self._lacking(rows) or ' on a fold'}")
        return score

    def _lacking(self, rows: Rows) -> str:
        table = self.cv.table
        absent: Any = [] if table.classes is None else np.setdiff1d(table.classes, table.y[rows])
        return f" on a fold that has no test row of the class {absent[0]}" if len(absent) else ""

    def _score_method(self, *arguments: Any, **params: Any) -> float:
        return self._definition_of_score(*arguments, **params)

    @cached_property
    def _definition_of_score(self) -> Scorer:
        table, (train, test) = self.cv.table, self.cv.folds[-1]
        X = take(table.X, test)
        if table.pairwise:
            X = columns_of(X, table.sampler.in_order(train), len(table.y))
        fitted = self.cv.fitted(self.model)
        return score_method_of(fitted, self.model.estimator, X, table.y[test])


def score_from(perfect: float, error: float) -> float:
    """The score with this error. A score of zero stays zero, whatever the rounding."""
    return 0.0 if math.isclose(perfect, error, rel_tol=1e-12) else perfect - error


def _exceeds(score: float, perfect: float) -> bool:
    return score > perfect and not math.isclose(score, perfect, abs_tol=1e-9)


def _exchanged(answers: Outputs) -> Outputs:
    """The same predictions, with the two classes in the other order."""
    ways: dict[str, Any] = {
        "predict": lambda codes: 1 - codes,
        "predict_proba": np.fliplr,
        "decision_function": np.negative,
    }
    return {method: ways[method](values) for method, values in answers.items()}


class _Replay:
    """Gives a scorer the stored predictions, so that no model has to be kept or to predict anew."""

    def __init__(self, X: Any, answers: Outputs, scorer: Scorer) -> None:
        self.X, self.answers, self.scorer = X, answers, scorer

    def predict(self, X: Any) -> Any:
        return self._answer("predict", X)

    @available_if(lambda self: "predict_proba" in self.answers)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return self._answer("predict_proba", X)

    @available_if(lambda self: "decision_function" in self.answers)  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Any:
        return self._answer("decision_function", X)

    def _answer(self, method: str, X: Any) -> Any:
        if X is not self.X:
            given, own = (pd.DataFrame(np.asarray(table)) for table in (X, self.X))
            if not given.equals(own):
                raise ValueError("a scorer can have predictions only for the X that it is given")
        return self.answers[method]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        params = {} if sample_weight is None else {WEIGHTS: sample_weight}
        return self.scorer(self, X, y, **params)


class _Regressor(_Replay, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    pass


class _Classifier(_Replay, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    pass
