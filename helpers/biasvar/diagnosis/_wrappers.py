"""Estimators that a diagnosis puts around the caller's, and may hand back as its advice."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils import ClassifierTags, RegressorTags, check_random_state
from sklearn.utils.metaestimators import available_if

from biasvar._common.types import Floats, Rows
from biasvar.decomposition import count_votes
from biasvar.diagnosis._fit_params import with_features, with_targets, with_weights
from biasvar.resampling.checks import count_rows, is_pairwise, kind
from biasvar.resampling.fitting import as_seen_by, params_of_rows, take
from biasvar.resampling.samples import Sampler, stream, time_ranks
from biasvar.tables import table_of

Scale = Literal["scaled", "log", "log1p"]


def _if_inner_has(method: str) -> Any:
    return available_if(lambda self: hasattr(getattr(self, "estimator_", self.estimator), method))


class NoFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """For a constant prediction, which should not fail on what a table holds."""

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def transform(self, X: Any) -> NDArray[Any]:
        return np.zeros((count_rows(X), 1))


class EncodedPipeline(Pipeline):  # type: ignore[misc]
    """A transformer and the step ``model``. Its ``fit`` takes the arguments of the model's own."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> Self:
        (_, encoder), (name, model) = self.steps
        features = encoder.fit_transform(X, y)
        params = {key.removeprefix(f"{name}__"): value for key, value in params.items()}
        params = with_features(params, encoder.transform)
        model.fit(features, y, **with_weights(model, params, sample_weight))
        return self


class StandardPipeline(EncodedPipeline):
    """The same for a standard model, whose penalties assume that the mean weight is 1."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> Self:
        return super().fit(
            X, y, None if sample_weight is None else relative(sample_weight), **params
        )


def relative(weights: Any) -> Floats:
    return np.asarray(np.asarray(weights, float) / np.mean(weights))


def seeded(estimator: Any, seed: int | None) -> Any:
    """A copy in which every ``random_state`` that is None has this seed."""
    unset = [name for name, value in estimator.get_params().items() if value is None]
    seeds = {name: seed for name in unset if name.rpartition("__")[2] == "random_state"}
    return clone(estimator).set_params(**seeds)


class _Wrapper(BaseEstimator):  # type: ignore[misc]
    estimator: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = is_pairwise(self.estimator)
        return tags


class TransformedTarget(RegressorMixin, _Wrapper):  # type: ignore[misc]
    """A regressor fitted to the standardised target, or to its logarithm.

    Unlike scikit-learn's ``TransformedTargetRegressor``, it transforms a validation set too. On the
    log scale it predicts at most the largest training target, since the exponential would turn one
    outlying row into an error that outweighs all others.
    """

    def __init__(self, estimator: Any, scale: Scale) -> None:
        self.estimator = estimator
        self.scale = scale

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **params: Any) -> Self:
        transformers = {
            "scaled": StandardScaler(),
            "log": FunctionTransformer(np.log, np.exp, check_inverse=False),
            "log1p": FunctionTransformer(np.log1p, np.expm1, check_inverse=False),
        }
        self.transformer_ = transformers[self.scale].fit(_as_column(y))
        params = with_weights(self.estimator, with_targets(params, self._forward), sample_weight)
        self.estimator_ = clone(self.estimator)
        self.estimator_.fit(X, self._forward(y), **params)
        self.highest_ = np.inf if self.scale == "scaled" else self._forward(y).max()
        return self

    def predict(self, X: Any) -> Floats:
        predicted = _as_column(self.estimator_.predict(X)).clip(max=self.highest_)
        return np.ravel(self.transformer_.inverse_transform(predicted))

    def _forward(self, y: Any) -> Floats:
        return np.ravel(self.transformer_.transform(_as_column(y)))


def _as_column(values: Any) -> Floats:
    return np.asarray(values, float).reshape(-1, 1)


class NumberedClasses(ClassifierMixin, _Wrapper):  # type: ignore[misc]
    """Any labels for a classifier that takes only 0, 1, 2 and so on, as XGBoost does."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **params: Any) -> Self:
        self.classes_ = np.unique(y)
        params = with_weights(self.estimator, with_targets(params, self._numbers), sample_weight)
        self.estimator_ = clone(self.estimator)
        self.estimator_.fit(X, self._numbers(y), **params)
        return self

    def _numbers(self, y: Any) -> Rows:
        if not np.isin(y, self.classes_).all():
            raise ValueError("the validation set has a class that the training rows lack")
        return np.searchsorted(self.classes_, np.ravel(y))

    def predict(self, X: Any) -> NDArray[Any]:
        return np.asarray(self.classes_[np.ravel(self.estimator_.predict(X)).astype(int)])

    @_if_inner_has("predict_proba")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return self.estimator_.predict_proba(X)

    @_if_inner_has("decision_function")  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Any:
        return self.estimator_.decision_function(X)


class Delegating(_Wrapper):
    """Once it is fitted, it predicts what ``estimator_`` does."""

    estimator_: Any

    def __sklearn_tags__(self) -> Any:
        tags, (classifier, regressor) = super().__sklearn_tags__(), kind(self.estimator)
        if classifier:
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        elif regressor:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags

    @property
    def classes_(self) -> Any:
        return self.estimator_.classes_

    def predict(self, X: Any) -> Any:
        return self._output("predict", X)

    @_if_inner_has("predict_proba")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return self._output("predict_proba", X)

    @_if_inner_has("decision_function")  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Any:
        return self._output("decision_function", X)

    def score(self, X: Any, y: Any, **params: Any) -> Any:
        return self.estimator_.score(X, y, **params)

    def _output(self, method: str, X: Any) -> Any:
        return getattr(self.estimator_, method)(X)


class Thresholded(ClassifierMixin, Delegating):  # type: ignore[misc]
    """Predicts ``label`` where its probability, or else its decision value, exceeds a threshold.

    Unlike scikit-learn's ``FixedThresholdClassifier``, it takes weights without metadata routing.
    """

    def __init__(self, estimator: Any, label: Any, threshold: float) -> None:
        self.estimator = estimator
        self.label = label
        self.threshold = threshold

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **params: Any) -> Self:
        self.labels_, self.estimator_ = np.unique(y), clone(self.estimator)
        if len(self.labels_) != 2 or self.label not in self.labels_:
            raise ValueError(f"a threshold needs two classes, of which one is {self.label!r}")
        self.estimator_.fit(X, y, **with_weights(self.estimator, params, sample_weight))
        return self

    def predict(self, X: Any) -> Any:
        code = self.labels_.tolist().index(self.label)
        if hasattr(self, "predict_proba"):
            values = np.asarray(self.predict_proba(X))[:, code]
        else:
            values = np.ravel(self.decision_function(X)) * (2 * code - 1)
        return self.labels_[np.where(values > self.threshold, code, 1 - code)]


class RecentRows(Delegating):
    """An estimator that is fitted to the latest ``rows`` of a table, in time order.

    With ``rows=None`` it gets them all.
    ``time`` is the name of a column, or a value for each row, or None for rows that are in order.
    An argument ``time`` of ``fit`` takes its place.
    """

    def __init__(self, estimator: Any, rows: int | None, time: Any = None) -> None:
        self.estimator = estimator
        self.rows = rows
        self.time = time

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, time: Any = None, **params: Any
    ) -> Self:
        y, time = np.ravel(y), self.time if time is None else time
        if time is None:
            time = np.arange(len(y))
        elif np.ndim(time) == 0:
            time = table_of(X)[time]
        elif len(time) != len(y):
            raise ValueError("pass the time of each of these rows, as in fit(X, y, time=dates)")
        latest = time_ranks(time, len(y)).argsort(kind="stable")[-(self.rows or len(y)) :]
        params = with_weights(self.estimator, params, sample_weight)
        self.estimator_ = clone(self.estimator)
        self.estimator_.fit(take(X, latest), y[latest], **params_of_rows(params, latest, len(y)))
        return self


class Subsampled(Delegating):
    """An estimator that is fitted to a random sample of about ``rows``, which holds every class."""

    def __init__(self, estimator: Any, rows: int, random_state: int | None = None) -> None:
        self.estimator = estimator
        self.rows = rows
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        y, rng = np.ravel(y), stream(check_random_state(self.random_state).randint(2**31))
        sampler = Sampler(len(y), y if kind(self.estimator)[0] else None)
        rows, _ = sampler.pair(np.arange(len(y)), rng, share=min(self.rows / len(y), 1))
        params = params_of_rows(with_weights(self.estimator, {}, sample_weight), rows, len(y))
        self.estimator_ = clone(self.estimator).fit(take(X, rows), y[rows], **params)
        return self


class _Blend(BaseEstimator):  # type: ignore[misc]
    """A weighted mean of models. Unlike voting estimators, it needs no routing for weights.

    ``random_state`` goes to every model that has no seed of its own.
    """

    def __init__(
        self, estimators: list[Any], weights: list[float], random_state: int | None = None
    ) -> None:
        self.estimators = estimators
        self.weights = weights
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.estimators_ = [
            seeded(one, self.random_state).fit(X, y, sample_weight=sample_weight)
            for one in self.estimators
        ]
        return self

    def _mean(self, method: str, X: Any) -> Any:
        stack = [getattr(one, method)(X) for one in self.estimators_]
        return np.average(stack, axis=0, weights=self.weights)


class BlendRegressor(RegressorMixin, _Blend):  # type: ignore[misc]
    def predict(self, X: Any) -> Any:
        return self._mean("predict", X)


class BlendClassifier(ClassifierMixin, _Blend):  # type: ignore[misc]
    @property
    def classes_(self) -> Any:
        return self.estimators_[0].classes_

    def predict(self, X: Any) -> Any:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def predict_proba(self, X: Any) -> Any:
        return self._mean("predict_proba", X)


class _Averaged(Delegating):
    """The mean of fits to half the rows. scikit-learn's bagging drops a frame's names."""

    def __init__(
        self, estimator: Any, n_estimators: int = 10, random_state: int | None = None
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **params: Any) -> Self:
        params = with_weights(self.estimator, params, sample_weight)
        y, rng = np.ravel(y), stream(check_random_state(self.random_state).randint(2**31))
        sampler = Sampler(len(y), y if isinstance(self, ClassifierMixin) else None)
        pairs = (sampler.pair(np.arange(len(y)), rng) for _ in range(self.n_estimators))
        self.halves_ = [rows for pair in pairs for rows in pair][: self.n_estimators]
        self.estimators_, self.size_ = [clone(self.estimator) for _ in self.halves_], len(y)
        for member, rows in zip(self.estimators_, self.halves_, strict=True):
            features = as_seen_by(self.estimator, take(X, rows), rows, len(y))
            member.fit(features, y[rows], **params_of_rows(params, rows, len(y)))
        self.estimator_ = self.estimators_[0]
        return self

    def _output(self, method: str, X: Any) -> Any:
        return self._stack(method, X).mean(axis=0)

    def _stack(self, method: str, X: Any) -> NDArray[Any]:
        tables = (as_seen_by(self.estimator, X, rows, self.size_) for rows in self.halves_)
        members = zip(self.estimators_, tables, strict=True)
        return np.array([getattr(member, method)(table) for member, table in members])


class AveragedRegressor(RegressorMixin, _Averaged):  # type: ignore[misc]
    pass


class AveragedClassifier(ClassifierMixin, _Averaged):  # type: ignore[misc]
    def predict(self, X: Any) -> Any:
        labels = self._stack("predict", X).reshape(self.n_estimators, -1)
        return self.classes_[count_votes(labels, self.classes_).argmax(axis=0)]
