"""An estimator's bias and variance, from samples of one training table and from given test rows."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import indexable
from tqdm import tqdm

from biasvar._common.types import Floats
from biasvar.decomposition import ON_PROBABILITIES, clipping_note, decompose
from biasvar.resampling import samples
from biasvar.resampling._result import EstimatorDecomposition, component_fields
from biasvar.resampling.checks import (
    check_counts,
    checked_target,
    kind,
    may_have,
    with_columns_of,
)
from biasvar.resampling.cloning import cloneable
from biasvar.resampling.constants import ROUNDS_PER_WHOLE_FIT
from biasvar.resampling.duplicates import duplicate_groups
from biasvar.resampling.fitting import Failure, Fit, Learner, run
from biasvar.resampling.halves import Estimate, Evaluation, Stacks, stacked
from biasvar.resampling.pretrained import refuse_fitted_parts
from biasvar.resampling.samples import Draw, Sampler

_FITS_IN_A_DRAW = len(Draw._fields)


def decompose_estimator(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    X_test: Any,
    y_test: ArrayLike,
    loss: str | None = None,
    rounds: int = 200,
    seed: int = 0,
    sample_weight: ArrayLike | None = None,
    stratify: bool = False,
    n_jobs: int | None = None,
    progress: bool | None = None,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    sampling: str = "halves",
    fit_params: Mapping[str, Any] | None = None,
    fitted_elsewhere: bool = False,
) -> EstimatorDecomposition:
    """Split the test error of ``estimator``, trained on a table like ``X, y``.

    Parameters
    ----------
    estimator : scikit-learn estimator
        It is cloned, and stays as it was.
    X, y : whatever the estimator takes
        The training rows: an array, a frame, a sparse matrix or a list of texts, and their target.
    X_test, y_test
        The test rows. A frame's columns are matched by name.
    loss : {"squared", "zero_one", "brier", "log", "poisson"}, optional
        By default ``"zero_one"`` for a classifier, and else ``"squared"``.
    rounds : int
        How many models are fitted. The default sampling fits at least six (eleven for 0-1 loss).
    seed : int
        For the samples, and for each ``random_state`` inside the estimator that is None.
    sample_weight : array, optional
        Weights of the test rows.
    stratify : bool
        Every sample has the table's share of each class.
    n_jobs : int, optional
        Processes. The result does not depend on them.
    progress : bool, optional
        Whether to show a bar. By default only a terminal does.
    groups, time : array, optional
        Samples hold whole groups, or else blocks of time, and list their rows in time order.
    sampling : {"halves", "bootstrap"}
        ``"halves"`` trains on pairs of halves that share no row, and estimates what fresh tables
        would give. ``"bootstrap"`` draws mlxtend's samples, and gives its numbers.
    fit_params : dict, optional
        Passed to ``fit``. One with a value for each row follows its rows.
    fitted_elsewhere : bool
        States that any part that is already fitted, such as a ``FrozenEstimator``, has seen
        neither the training rows nor the test rows. Otherwise such a part is refused.

    Returns
    -------
    EstimatorDecomposition
        With ``error``, ``bias``, ``variance``, ``interval(term)`` and ``plot()``. ``y_test`` is
        noisy, so ``bias`` includes the irreducible error.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = load_diabetes(return_X_y=True)
    >>> test = {"X_test": X[300:], "y_test": y[300:]}
    >>> d = decompose_estimator(LinearRegression(), X[:300], y[:300], **test)
    >>> d.bias > 10 * d.variance
    True
    """
    if sampling not in ("halves", "bootstrap"):
        raise ValueError(f"sampling must be 'halves' or 'bootstrap', not {sampling!r}")
    check_counts(rounds=(rounds, 2), seed=(seed, 0))
    loss = _loss_for(estimator, loss)
    if not fitted_elsewhere:
        refuse_fitted_parts(estimator, X, y, fit_params)
    learner = _learner(estimator, X, y, X_test, groups, fit_params)
    truth = checked_target(y_test, X_test, "y_test", "X_test")
    if truth.shape[1:] != learner.y.shape[1:]:
        raise ValueError(
            f"y_test must have one value for each column of y, but their shapes are {truth.shape} "
            f"and {learner.y.shape}"
        )
    perfect = truth
    if loss in ON_PROBABILITIES:
        classes = _classes(learner.y, truth, loss)
        learner = replace(learner, methods=("predict_proba",), classes=classes)
        truth, perfect = np.searchsorted(classes, truth), truth[:, None] == classes
    # A wrong loss or weight should fail now, not after all the fits.
    decompose(perfect[None], truth, loss, sample_weight)

    sampler = _sampler(learner, groups, time, stratify, duplicates=sampling == "halves")
    evaluation = Evaluation(truth, loss, len(learner.y))
    weights = (
        np.ones(len(truth)) if sample_weight is None else np.ravel(sample_weight).astype(float)
    )
    if sampling == "bootstrap":
        stack = _bootstrap(learner, sampler, rounds, seed, stratify, n_jobs, progress)
        return _from_bootstrap(stack, evaluation, weights)
    if loss == "zero_one":  # One draw has too few models for a reliable majority vote.
        rounds = max(rounds, 1 + 2 * _FITS_IN_A_DRAW)
    stacks, notes = _halves(learner, sampler, rounds, seed, stratify, n_jobs, progress)
    return _from_halves(stacks, evaluation, weights, notes)


def bootstrap_predictions(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    X_test: Any,
    rounds: int = 200,
    seed: int = 0,
    stratify: bool = False,
    n_jobs: int | None = None,
    progress: bool | None = None,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    fit_params: Mapping[str, Any] | None = None,
    classes: NDArray[Any] | None = None,
    fitted_elsewhere: bool = False,
) -> NDArray[Any]:
    """What a copy of ``estimator`` for each bootstrap sample predicts for ``X_test``.

    Parameters
    ----------
    estimator, X, y, X_test, rounds, seed, stratify, n_jobs, progress, groups, time, fit_params
        As for ``decompose_estimator``.
    classes : array, optional
        The sorted labels. Given them, a third axis holds their probabilities.
    fitted_elsewhere : bool
        As for ``decompose_estimator``.

    Returns
    -------
    numpy.ndarray
        Of shape (rounds, test rows), for ``decompose``.

    Examples
    --------
    >>> from sklearn.dummy import DummyRegressor
    >>> bootstrap_predictions(DummyRegressor(), [[0], [1]], [3, 5], X_test=[[2]], rounds=4).shape
    (4, 1)
    """
    check_counts(rounds=(rounds, 2), seed=(seed, 0))
    if not fitted_elsewhere:
        refuse_fitted_parts(estimator, X, y, fit_params)
    learner = _learner(estimator, X, y, X_test, groups, fit_params)
    if classes is not None:
        learner = replace(learner, methods=("predict_proba",), classes=classes)
    sampler = _sampler(learner, groups, time, stratify, duplicates=False)
    return _bootstrap(learner, sampler, rounds, seed, stratify, n_jobs, progress)


def predictions_of(
    fits: Iterable[Fit], count: int, n_jobs: int | None, progress: bool | None
) -> list[Any]:
    """The one output of each fit, or its ``Failure``."""
    hidden = None if progress is None else not progress
    found: list[Any] = []
    for result in tqdm(run(fits, n_jobs), total=count, unit="fit", disable=hidden):
        if not result:
            raise ValueError(
                "the fitted estimator has no predict method, or the loss needs predict_proba and "
                "it has none"
            )
        found.append(result if isinstance(result, Failure) else next(iter(result.values())))
    return found


def _loss_for(estimator: Any, loss: str | None) -> str:
    (classifier, regressor), name = kind(estimator), type(estimator).__name__
    loss = loss or ("zero_one" if classifier else "squared")
    if loss == "zero_one" and regressor:
        raise ValueError(
            f"0-1 loss needs a classifier, but {name} is a regressor, whose "
            "predictions are continuous; use loss='squared'"
        )
    if loss in ON_PROBABILITIES and not may_have(estimator, "predict_proba"):
        raise ValueError(f"{loss} loss needs predict_proba from {name}")
    return loss


def _classes(y: NDArray[Any], y_test: NDArray[Any], loss: str) -> NDArray[Any]:
    if y.ndim > 1:
        raise ValueError(f"{loss} loss needs one target column")
    if (y.dtype.kind == "U") != (y_test.dtype.kind == "U"):
        raise ValueError("y and y_test must both be text labels, or both be numbers")
    return np.union1d(y, y_test)


def _learner(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    X_test: Any,
    groups: ArrayLike | None,
    fit_params: Mapping[str, Any] | None,
) -> Learner:
    target, (features,) = checked_target(y, X, "y", "X"), indexable(X)
    named = None
    if groups is not None:
        named = samples.checked_column(groups, len(target), "groups").to_numpy()
    X_test = with_columns_of(X, X_test)
    return Learner(
        cloneable(estimator), features, target, X_test, fit_params=fit_params or {}, groups=named
    )


def _sampler(
    learner: Learner,
    groups: ArrayLike | None,
    time: ArrayLike | None,
    stratify: bool,
    duplicates: bool,
) -> Sampler:
    y, size = learner.y, len(learner.y)
    if stratify and (groups is not None or time is not None or y.ndim > 1):
        raise ValueError("stratify needs one target column, and neither groups nor time")
    has_classes = stratify or (kind(learner.estimator)[0] and y.ndim == 1)
    return Sampler(
        size,
        labels=y if has_classes else None,
        units=samples.units_of(
            size, groups, time, duplicate_groups(learner.X, y) if duplicates else None
        ),
        ranks=None if time is None else samples.time_ranks(time, size),
    )


def _bootstrap(
    learner: Learner,
    sampler: Sampler,
    rounds: int,
    seed: int,
    stratify: bool,
    n_jobs: int | None,
    progress: bool | None,
) -> NDArray[Any]:
    states = np.random.default_rng(seed).integers(2**31, size=rounds).tolist()
    drawn = sampler.bootstrap(rounds, seed, stratify)
    fits = (Fit(learner, rows, state) for rows, state in zip(drawn, states, strict=True))
    return np.stack(predictions_of(fits, rounds, n_jobs, progress))


def _halves(
    learner: Learner,
    sampler: Sampler,
    rounds: int,
    seed: int,
    stratify: bool,
    n_jobs: int | None,
    progress: bool | None,
) -> tuple[Stacks, list[str]]:
    """A few of the rounds go to all the rows, and the others to draws of five fits."""
    rows, rng = np.arange(sampler.size), samples.stream(seed)
    if sampler.count_units(rows) < samples.MIN_UNITS:
        raise ValueError(
            f"at least {samples.MIN_UNITS} rows, groups or blocks of time are needed to halve the "
            "table; sampling='bootstrap' works with fewer"
        )
    draws = max(1, (rounds - 1 - rounds // ROUNDS_PER_WHOLE_FIT) // _FITS_IN_A_DRAW)
    wholes = max(1, rounds - _FITS_IN_A_DRAW * draws)

    def fits() -> Iterable[Fit]:
        for _ in range(wholes):
            yield Fit(learner, sampler.in_order(rows), int(rng.integers(2**31)))
        for _ in range(draws):
            for sample in sampler.draw(rows, rng, stratify):
                yield Fit(learner, sample, int(rng.integers(2**31)), may_fail=True)

    found = predictions_of(fits(), wholes + _FITS_IN_A_DRAW * draws, n_jobs, progress)
    starts = range(wholes, len(found), _FITS_IN_A_DRAW)
    by_draw = [found[start : start + _FITS_IN_A_DRAW] for start in starts]
    good = [draw for draw in by_draw if not any(isinstance(one, Failure) for one in draw)]
    causes = [one.cause for one in found if isinstance(one, Failure)]
    if not good:
        raise ValueError(
            f"the variance is estimated from fits to half of the rows, but the estimator failed on "
            f"every such sample ({causes[0]}); sampling='bootstrap' keeps the table's size"
        )
    notes = []
    if causes:
        notes.append(
            f"The estimator failed on {draws - len(good)} of the {draws} pairs of half-samples "
            f"({causes[0]}). The variance is estimated from the others, at all the test rows."
        )
    return stacked(found[:wholes], good), notes


def _from_bootstrap(
    stack: NDArray[Any], evaluation: Evaluation, weights: Floats
) -> EstimatorDecomposition:
    split = decompose(stack, evaluation.truth, evaluation.loss, weights)
    points = {
        name.removeprefix("point_"): values
        for name, values in vars(split).items()
        if name.startswith("point_")
    }
    return EstimatorDecomposition(
        loss=evaluation.loss,
        sampling="bootstrap",
        n_models=len(stack),
        clipped=getattr(split, "clipped", 0),
        notes=split.notes,
        _interval=split.interval,
        **component_fields(points, weights),
    )


def _from_halves(
    stacks: Stacks, evaluation: Evaluation, weights: Floats, notes: list[str]
) -> EstimatorDecomposition:
    estimate = Estimate.of_whole(evaluation, stacks)
    if estimate.is_heavy_tailed(weights):
        notes.append(
            "A few test rows account for most of the error, so this test set cannot tell how large "
            "the error and its components are. Their intervals have no upper end."
        )
    if clipped := sum(map(evaluation.count_clipped, stacks)):
        notes.append(clipping_note(clipped))
    return EstimatorDecomposition(
        loss=evaluation.loss,
        sampling="halves",
        n_models=sum(map(len, stacks)),
        clipped=clipped,
        notes=tuple(notes),
        _interval=partial(estimate.interval, weights),
        **component_fields(estimate.points(weights), weights),
    )
