"""An estimator's terms, from samples of one table or from fresh sets of a known function."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import indexable

from biasvar.decomposition import (
    ON_PROBABILITIES,
    Decomposition,
    SquaredDecomposition,
    decompose,
)
from biasvar.resampling import samples
from biasvar.resampling.fitting import (
    TrainingSet,
    check_counts,
    checked_target,
    kind,
    train,
    validating_parts,
)


@dataclass(frozen=True, eq=False)
class NoisyDecomposition:
    """``error = squared_bias + variance + noise``: the expected loss on a new, noisy point."""

    error: float
    squared_bias: float
    variance: float
    noise: float
    against_truth: SquaredDecomposition = field(repr=False)
    """The first two terms in full: per point, and corrected for the number of models."""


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
    sampling: str = "auto",
    fit_params: Mapping[str, Any] | None = None,
) -> Decomposition:
    """Fit copies of ``estimator`` to samples of ``X, y``, and split their test error.

    ``loss`` is ``"zero_one"`` for a classifier and ``"squared"`` otherwise, unless given; Brier and
    log loss use ``predict_proba``. ``sample_weight`` weights the test rows. ``y_test`` is noisy, so
    the bias term holds the noise too. The result's ``sampling`` and ``notes`` say how the samples
    were drawn. See ``bootstrap_predictions`` for the other arguments.
    """
    (classifier, regressor), name = kind(estimator), type(estimator).__name__
    loss = loss or ("zero_one" if classifier else "squared")
    if loss == "zero_one" and regressor:
        raise ValueError(
            f"0-1 loss needs a classifier, but {name} is a regressor, whose "
            "predictions are continuous; use loss='squared'"
        )
    target, truth = (
        checked_target(y, X, "y", "X"),
        checked_target(y_test, X_test, "y_test", "X_test"),
    )
    if truth.shape[1:] != target.shape[1:]:
        raise ValueError(
            f"y_test must have one value for each column of y, but their shapes are {truth.shape} "
            f"and {target.shape}"
        )
    classes, perfect = None, truth
    if loss in ON_PROBABILITIES:
        if not hasattr(estimator, "predict_proba") or truth.ndim > 1:
            raise ValueError(f"{loss} loss needs one target column, and predict_proba from {name}")
        if (target.dtype.kind == "U") != (truth.dtype.kind == "U"):
            raise ValueError("y and y_test must both be text labels, or both be numbers")
        classes = np.union1d(target, truth)
        truth, perfect = np.searchsorted(classes, truth), truth[:, None] == classes
    # A wrong loss or weight should fail now, not after all the fits.
    decompose(perfect[None], truth, loss, sample_weight)
    sampling, notes = _sampling(estimator, sampling, len(target), classes is not None)
    predictions = bootstrap_predictions(
        estimator,
        X,
        y,
        X_test=X_test,
        rounds=rounds,
        seed=seed,
        stratify=stratify,
        n_jobs=n_jobs,
        progress=progress,
        groups=groups,
        time=time,
        sampling=sampling,
        fit_params=fit_params,
        classes=classes,
    )
    split = decompose(predictions, truth, loss, sample_weight)
    return replace(split, sampling=sampling, notes=notes + split.notes)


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
    sampling: str = "auto",
    fit_params: Mapping[str, Any] | None = None,
    classes: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """Predictions (rounds, test rows) from a copy of ``estimator`` for each sample of the rows.

    ``X`` is whatever the estimator takes: an array, a frame, a sparse matrix or a list of texts.
    ``sampling`` is ``"bootstrap"``, ``"subsample"`` (63% of the rows, without copies), or
    ``"auto"``, which subsamples for an estimator that validates inside ``fit``. Samples hold whole
    ``groups``, or else blocks of ``time``, and a classifier's hold every class. ``stratify`` also
    keeps the size of each class. ``fit_params`` with a value for each row follow their rows. Given
    the sorted ``classes``, a third axis holds their probabilities. A ``random_state`` left at None
    gets a new value in each round, drawn from ``seed``, and the result is the same at any
    ``n_jobs``. By default only a terminal shows ``progress``.
    """
    check_counts(rounds=(rounds, 2), seed=(seed, 0))
    target, labels = checked_target(y, X, "y", "X"), None
    size, (features,) = len(target), indexable(X)
    units = samples.units_of(size, groups, time)
    if stratify and (units is not None or target.ndim > 1):
        raise ValueError("stratify needs one target column, and neither groups nor time")
    if stratify or (kind(estimator)[0] and target.ndim == 1):
        labels = target
    if _sampling(estimator, sampling, size, classes is not None)[0] == "bootstrap":
        drawn = samples.bootstrap(size, rounds, seed, labels, units, stratify)
    else:
        rng = np.random.default_rng([seed, 3])
        drawn = (
            samples.subsamples(size, samples.DISTINCT, rng, labels, units)[0] for _ in range(rounds)
        )
    sets = ((features, target, rows) for rows in drawn)
    return train(estimator, sets, X_test, rounds, seed, n_jobs, progress, classes, fit_params)


def _sampling(
    estimator: Any, wanted: str, size: int, probabilities: bool
) -> tuple[str, tuple[str, ...]]:
    if wanted not in ("auto", "bootstrap", "subsample"):
        raise ValueError(f"sampling must be 'auto', 'bootstrap' or 'subsample', not {wanted!r}")
    kind(estimator)
    part = next(validating_parts(estimator, size, probabilities), None)
    if wanted != "auto" or not part:
        return wanted.replace("auto", "bootstrap"), ()
    return "subsample", (
        f"{part} validates inside fit, where it would meet a bootstrap sample's copies on both "
        f"sides. Each sample is {samples.DISTINCT:.0%} of the rows, without copies.",
    )


def decompose_simulation(
    estimator: Any,
    sample: Callable[[int, int], Any],
    truth: Callable[[Any], ArrayLike],
    *,
    noise: float,
    n_train: int,
    n_test: int = 1000,
    rounds: int = 200,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> NoisyDecomposition:
    """Split a regressor's error in three, on fresh training sets from a known function.

    ``sample(rows, seed)`` draws features, and ``truth(X)`` gives their exact target. Training
    targets get normal noise with the standard deviation ``noise``, whose square is the third term.
    """
    check_counts(rounds=(rounds, 2), seed=(seed, 0), n_train=(n_train, 1), n_test=(n_test, 1))
    if not 0 <= noise < np.inf:
        raise ValueError(f"noise is a standard deviation, so it cannot be {noise!r}")
    if kind(estimator)[0]:
        raise ValueError("a simulation adds noise to a numeric target, so it needs a regressor")
    rng = np.random.default_rng([seed, 1])

    def draw(rows: int, deviation: float) -> TrainingSet:
        X = sample(rows, int(rng.integers(2**31)))
        y = checked_target(truth(X), X, "truth(X)", "X")
        return X, y + rng.normal(0, deviation, len(y)), None

    X_test, exact, _ = draw(n_test, 0)
    sets = (draw(n_train, noise) for _ in range(rounds))
    split = decompose(train(estimator, sets, X_test, rounds, seed, n_jobs, progress), exact)
    power = float(noise) ** 2
    return NoisyDecomposition(split.error + power, split.squared_bias, split.variance, power, split)


def intervals(
    predictions: ArrayLike,
    truth: ArrayLike,
    loss: str = "squared",
    sample_weight: ArrayLike | None = None,
    *,
    seed: int = 0,
    stratify: bool = False,
) -> pd.DataFrame:
    """The terms of ``decompose`` as rows, with an ``estimate`` and its 95% ``low`` and ``high``.

    Models and test points are both resampled. With ``stratify`` each class keeps its number of
    points, as it does in a stratified split; each class then needs some tens of them. The
    intervals do not cover what another training table would have given.
    """
    whole = decompose(predictions, truth, loss, sample_weight)
    stack, target = np.asarray(predictions), np.asarray(truth)
    target = target.ravel() if stack.ndim == 2 or loss in ON_PROBABILITIES else target
    weights = np.ones(len(target)) if sample_weight is None else np.ravel(sample_weight)
    # A point without weight adds nothing, and a resample of only such points has no mean.
    stack, target, weights = stack[:, weights > 0], target[weights > 0], weights[weights > 0]
    terms = ["error", "squared_bias" if loss == "squared" else "bias", "variance"]
    if loss == "zero_one":
        terms = ["error", "bias", "variance", "net_variance"]
        # Whole numbers compare much faster than text, and in sorted order they break ties alike.
        codes = np.unique(np.vstack([stack, target[None]]), return_inverse=True)[1]
        codes = codes.reshape(-1, *target.shape).astype(np.min_scalar_type(codes.max()))
        stack, target = codes[:-1], codes[-1]
    rng, replicates, labels = np.random.default_rng(seed), [], target if stratify else None
    for points in samples.bootstrap(len(target), 400, seed, labels, stratify=stratify):
        models = rng.integers(len(stack), size=len(stack))
        counts = np.bincount(points, minlength=len(target))
        split = decompose(stack[models], target, loss, counts * weights)
        replicates.append([getattr(split, term) for term in terms])
    estimate = np.array([getattr(whole, term) for term in terms])
    # Repeated models agree too well, which shifts the replicates: keep their spread only.
    spread = np.quantile(replicates, [0.025, 0.975], axis=0) - np.mean(replicates, axis=0)
    floor = [-1 if term == "net_variance" else 0 for term in terms]
    low, high = np.clip(estimate + spread, floor, 1 if loss == "zero_one" else np.inf)
    low, high = np.minimum(low, estimate), np.maximum(high, estimate)
    return pd.DataFrame({"estimate": estimate, "low": low, "high": high}, index=terms)
