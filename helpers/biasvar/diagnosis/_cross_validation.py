"""Train models in each fold, and line up what they predict for the rows that they never saw."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from biasvar._common.types import Rows
from biasvar.diagnosis._dataset import Dataset
from biasvar.diagnosis._fit_params import WEIGHTS, with_features
from biasvar.diagnosis._folds import Fold, train_rows
from biasvar.diagnosis._models import ModelSpec
from biasvar.diagnosis._wrappers import relative
from biasvar.resampling import fitting
from biasvar.resampling.fitting import Failure, Fit, Learner, Outputs, take
from biasvar.resampling.samples import Sampler, stream
from biasvar.tables import TableEncoder

Drawing = Callable[[Sampler, Rows, np.random.Generator], Sequence[Rows]]
"""Draws samples that belong together, such as two halves, from all the rows of a sampler."""

_MAX_KEPT_CELLS = 100_000_000
_ROUNDING = 1e-10


class FitError(ValueError):
    """An estimator raised an error, or predicted what no loss can judge."""

    def __init__(self, name: str, rows: int, cause: str) -> None:
        super().__init__(f"{name} failed on {rows:,} training rows. {cause}")
        self.cause = cause


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """Its results are arrays (models, test rows[, classes]), by the method that gave them.

    One model of such an array is one fit in each fold. Classes are places in ``table.classes``.
    """

    table: Dataset
    folds: list[Fold]
    seed: int
    n_jobs: int | None = None
    methods: tuple[str, ...] = ("predict", "predict_proba")
    on_fit: Callable[[], object] = lambda: None
    _encoded: dict[tuple[Any, int], tuple[Any, Any, Any]] = field(default_factory=dict)

    @cached_property
    def tested(self) -> Rows:
        """The test rows, fold after fold."""
        return np.concatenate([fold.test for fold in self.folds])

    @cached_property
    def fold_of_row(self) -> Rows:
        return np.repeat(np.arange(len(self.folds)), [len(fold.test) for fold in self.folds])

    @cached_property
    def truth(self) -> NDArray[Any]:
        return self.table.truth[self.tested]

    @cached_property
    def units(self) -> Rows | None:
        return self.table.sampler.within(self.tested).units

    @cached_property
    def overlap(self) -> float:
        """Nadeau and Bengio's factor on a standard error, for the folds' shared training rows."""
        return float(np.sqrt(1 + len(self.tested) / train_rows(self.folds)))

    def whole(self, model: ModelSpec) -> Outputs:
        """One fit to all the training rows of each fold."""
        by_fold = self._run(model, lambda sampler, rows, _: [sampler.in_order(rows)], 1, 0)
        for (found,) in by_fold:
            if isinstance(found, FitError):
                raise found
        return _lined_up([draws[0] for draws in by_fold])

    def fitted(self, model: ModelSpec) -> Any:
        """``model.for_table()``, fitted to the training rows of the last fold."""
        learner = self._learner(model, len(self.folds) - 1, encodes_itself=True)
        rows = self.table.sampler.within(self.folds[-1].train).in_order(np.arange(len(learner.y)))
        return learner.fitted(rows, self.seed % 2**31)

    def sampled(
        self, model: ModelSpec, drawing: Drawing, count: int, salt: int
    ) -> tuple[list[Outputs], NDArray[np.bool_], FitError | None]:
        """The outputs of ``count`` draws, the rows for which they hold, and why any failed.

        Within a fold, the draws that worked stand in for those that did not. The rows of a fold
        where none worked have placeholders. The same ``salt`` gives every model the same samples.
        """
        by_fold = self._run(model, drawing, count, salt)
        failures = [draw for draws in by_fold for draw in draws if isinstance(draw, FitError)]
        good = [[draw for draw in draws if not isinstance(draw, FitError)] for draws in by_fold]
        worked = np.array([bool(draws) for draws in good])
        if not worked.any():
            raise failures[0]
        example = good[worked.argmax()][0]
        for number, fold in enumerate(self.folds):
            if not worked[number]:
                first_row = np.zeros(len(fold.test), np.intp)
                good[number] = [[{m: v[first_row] for m, v in one.items()} for one in example]]
        found = [_lined_up([draws[at % len(draws)] for draws in good]) for at in range(count)]
        return found, worked[self.fold_of_row], next(iter(failures), None)

    def _run(self, model: ModelSpec, drawing: Drawing, count: int, salt: int) -> list[list[Any]]:
        """For each fold and draw: the outputs of its fits, or the error of one of them.

        A ``salt`` of 0 is kept for fits to all of a fold's training rows.
        """
        places: list[tuple[int, int, int]] = []
        # Medians and categories may come from all of a fold's training rows. A target's means may
        # not: they would tell each half what the other holds.
        by_sample = salt > 0 and isinstance(model.encoder, TableEncoder)
        by_sample = by_sample and model.encoder.learns_from_target(self.table.frame)

        def fits() -> Iterator[Fit]:
            for number, fold in enumerate(self.folds):
                rng = stream(self.seed, 1, salt, number)
                sampler = self.table.sampler.within(fold.train)
                learner = self._learner(model, number, encodes_itself=by_sample)
                for draw in range(count):
                    for rows in drawing(sampler, np.arange(sampler.size), rng):
                        places.append((number, draw, len(rows)))
                        yield Fit(learner, rows, int(rng.integers(2**31)), may_fail=True)

        found: list[list[Any]] = [[[] for _ in range(count)] for _ in self.folds]
        for at, result in enumerate(fitting.run(fits(), self.n_jobs)):
            self.on_fit()
            number, draw, rows = places[at]
            result = result if isinstance(result, Failure) else self._checked(result, number)
            if isinstance(result, Failure):
                found[number][draw] = FitError(model.name, rows, result.cause)
            elif isinstance(found[number][draw], list):
                found[number][draw].append(result)
        return found

    def _learner(self, model: ModelSpec, number: int, encodes_itself: bool) -> Learner:
        table, (train, _) = self.table, self.folds[number]
        params = fitting.params_of_rows(model.fit_params, train, len(table.y))
        if model.is_standard and WEIGHTS in params:
            params[WEIGHTS] = relative(params[WEIGHTS])
        try:
            X, X_test, encoder = self._features(None if encodes_itself else model.encoder, number)
            if encoder is not None:
                params = with_features(params, encoder.transform)
        except (ValueError, TypeError) as error:
            raise FitError(model.name, len(train), fitting.cause(error)) from error
        return Learner(
            model.for_table() if encodes_itself else model.for_target(),
            X,
            table.y[train],
            X_test,
            methods=("predict",) if table.classes is None else self.methods,
            classes=table.classes,
            fit_params=params,
            groups=None if table.groups is None else table.groups.to_numpy()[train],
        )

    def _features(self, encoder: Any, number: int) -> tuple[Any, Any, Any]:
        """A fold's training and test features and its fitted encoder, cached if they are small."""
        if (encoder, number) in self._encoded:
            return self._encoded[encoder, number]
        table, (train, test) = self.table, self.folds[number]
        X, X_test = take(table.X, train), take(table.X, test)
        if table.pairwise:
            X, X_test = (fitting.columns_of(rows, train, len(table.y)) for rows in (X, X_test))
        if encoder is None:
            return X, X_test, None
        fitted = clone(encoder)
        X, X_test = fitted.fit_transform(X, table.y[train]), fitted.transform(X_test)
        if X.size + sum(kept.size for kept, *_ in self._encoded.values()) > _MAX_KEPT_CELLS:
            self._encoded.clear()
        self._encoded[encoder, number] = X, X_test, fitted
        return X, X_test, fitted

    def _checked(self, found: Outputs, number: int) -> Outputs | Failure:
        classes, rows = self.table.classes, len(self.folds[number].test)
        if "predict" not in found or found["predict"].shape != (rows,):
            return Failure("It did not predict one value for each row.")
        if classes is not None:
            if not np.isin(found["predict"], classes).all():
                return Failure("It predicted labels that the target does not have.")
            found["predict"] = np.searchsorted(classes, found["predict"].astype(classes.dtype))
            # A model whose training rows lacked a class has no decision value for it.
            shape = (rows,) if len(classes) == 2 else (rows, len(classes))
            if np.shape(found.get("decision_function", [])) != shape:
                found.pop("decision_function", None)
        else:
            # The residuals of an exact fit are rounding errors, and neither bias nor variance.
            truth = self.truth[self.fold_of_row == number]
            is_exact = np.abs(found["predict"] - truth) <= _ROUNDING * truth.std()
            found["predict"] = np.where(is_exact, truth, found["predict"])
        if not all(np.isfinite(values).all() for values in found.values()):
            return Failure("It predicted values that are missing or infinite.")
        return found


def _lined_up(by_fold: list[list[Outputs]]) -> Outputs:
    """The fits of one draw in each fold, as arrays over the draw's models and all test rows."""
    methods = set.intersection(*(set(fit) for fits in by_fold for fit in fits))
    return {
        method: np.hstack([np.stack([fit[method] for fit in fits]) for fits in by_fold])
        for method in methods
    }
