"""Train an estimator on many training sets, and split its error."""

import copy
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn import config_context, get_config
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.utils import _safe_indexing, indexable
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from biasvar.decomposition import SquaredDecomposition, ZeroOneDecomposition, decompose

__all__ = [
    "NoisyDecomposition",
    "bootstrap_predictions",
    "decompose_estimator",
    "decompose_simulation",
    "intervals",
]

_TrainingSet = tuple[Any, NDArray[Any], NDArray[np.intp] | None]
"""Features, target, and which of their rows to use, or None for all."""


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
) -> SquaredDecomposition | ZeroOneDecomposition:
    """Fit copies of ``estimator`` to bootstrap samples of ``X, y``, and split their test error.

    ``loss`` is ``"zero_one"`` for a classifier and ``"squared"`` otherwise, unless given.
    ``sample_weight`` weights the test rows. ``y_test`` is noisy, so the bias term holds the noise
    too. See ``bootstrap_predictions`` for the other arguments.
    """
    classifier, regressor = _kind(estimator)
    loss = loss or ("zero_one" if classifier else "squared")
    if loss == "zero_one" and regressor:
        raise ValueError(
            f"0-1 loss needs a classifier, but {type(estimator).__name__} is a regressor, whose "
            "predictions are continuous; use loss='squared'"
        )
    truth = _target(y_test, X_test, "y_test", "X_test")
    # A wrong loss or weight should fail now, not after all the fits.
    decompose(truth[None], truth, loss, sample_weight)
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
    )
    return decompose(predictions, truth, loss, sample_weight)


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
) -> NDArray[Any]:
    """Predictions (rounds, test rows) from a copy of ``estimator`` for each bootstrap sample.

    ``X`` is whatever the estimator takes: an array, a frame, a sparse matrix or a list of texts.
    ``stratify`` resamples within each class, so that no sample loses a rare one. A
    ``random_state`` left at None gets a new value in each round, drawn from ``seed``, and the
    result is the same at any ``n_jobs``. By default only a terminal shows ``progress``.
    """
    _check_counts(rounds=(rounds, 2), seed=(seed, 0))
    target = _target(y, X, "y", "X")
    (features,) = indexable(X)
    sets = ((features, target, rows) for rows in _samples(target, rounds, seed, stratify))
    return _train(estimator, sets, X_test, rounds, seed, n_jobs, progress)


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
    _check_counts(rounds=(rounds, 2), seed=(seed, 0), n_train=(n_train, 1), n_test=(n_test, 1))
    if not 0 <= noise < np.inf:
        raise ValueError(f"noise is a standard deviation, so it cannot be {noise!r}")
    if _kind(estimator)[0]:
        raise ValueError("a simulation adds noise to a numeric target, so it needs a regressor")
    rng = np.random.default_rng([seed, 1])

    def draw(rows: int, deviation: float) -> _TrainingSet:
        X = sample(rows, int(rng.integers(2**31)))
        y = _target(truth(X), X, "truth(X)", "X")
        return X, y + rng.normal(0, deviation, len(y)), None

    X_test, exact, _ = draw(n_test, 0)
    sets = (draw(n_train, noise) for _ in range(rounds))
    split = decompose(_train(estimator, sets, X_test, rounds, seed, n_jobs, progress), exact)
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
    stack, target = np.asarray(predictions), np.ravel(truth)
    weights = np.ones(len(target)) if sample_weight is None else np.ravel(sample_weight)
    # A point without weight adds nothing, and a resample of only such points has no mean.
    stack, target, weights = stack[:, weights > 0], target[weights > 0], weights[weights > 0]
    terms = ["error", "squared_bias", "variance"]
    if loss == "zero_one":
        terms = ["error", "bias", "variance", "net_variance"]
        # Whole numbers compare much faster than text, and in sorted order they break ties alike.
        codes = np.unique(np.vstack([stack, target]), return_inverse=True)[1]
        codes = codes.reshape(-1, len(target)).astype(np.min_scalar_type(codes.max()))
        stack, target = codes[:-1], codes[-1]
    rng, replicates = np.random.default_rng(seed), []
    for points in _samples(target, 400, seed, stratify):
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


def _samples(y: NDArray[Any], rounds: int, seed: int, stratify: bool) -> Iterator[NDArray[np.intp]]:
    # The legacy generator's stream is frozen, and it gives the very samples that mlxtend draws.
    rng = np.random.RandomState(seed)
    groups = [np.flatnonzero(y == c) for c in np.unique(y)] if stratify else [np.arange(len(y))]
    for _ in range(rounds):
        rows = np.empty(len(y), np.intp)
        for group in groups:
            rows[group] = group[rng.randint(len(group), size=len(group))]
        yield rows


def _train(
    estimator: Any,
    sets: Iterable[_TrainingSet],
    X_test: Any,
    rounds: int,
    seed: int,
    n_jobs: int | None,
    progress: bool | None,
) -> NDArray[Any]:
    _kind(estimator)
    template, config = clone(estimator), get_config()
    unseeded = [
        name
        for name, value in template.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    states = np.random.default_rng(seed).integers(2**31, size=(rounds, len(unseeded))).tolist()
    # Where rounds run in order, the first checks the settings for all: a tenth of a small fit.
    later = (
        config | {"skip_parameter_validation": True} if effective_n_jobs(n_jobs) == 1 else config
    )
    configs = [config] + [later] * (rounds - 1)
    tasks = (
        delayed(_fit)(template, dict(zip(unseeded, state, strict=True)), data, X_test, own)
        for state, data, own in zip(states, sets, configs, strict=True)
    )
    hidden = None if progress is None else not progress
    # Limited here as well, since rounds that run in threads would not restore it in order.
    with _thread_pools().limit(limits=1):
        results = Parallel(n_jobs, return_as="generator")(tasks)
        return np.stack(list(tqdm(results, total=rounds, unit="fit", disable=hidden)))


def _fit(
    template: Any, states: dict[str, int], data: _TrainingSet, X_test: Any, config: dict[str, Any]
) -> NDArray[Any]:
    X, y, rows = data
    if rows is not None:
        X, y = _take(X, rows), y[rows]
    # The template is a clone already, and copying it is quicker than cloning it again.
    model = copy.deepcopy(template)
    if states:
        model.set_params(**states)
    # The number of threads changes the order of sums, and joblib would make it depend on n_jobs.
    with _thread_pools().limit(limits=1), config_context(**config):
        try:
            model.fit(X, y)
        except ValueError as error:
            if rows is not None and len(np.unique(y)) < len(np.unique(data[1])) <= 2:
                raise ValueError(
                    f"a bootstrap sample holds one class only; pass stratify=True. ({error})"
                ) from error
            raise
        return _flat(model.predict(X_test), "the estimator's predictions")


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _take(X: Any, rows: NDArray[np.intp]) -> Any:
    if isinstance(X, np.ndarray):
        return X.take(rows, axis=0)
    if isinstance(X, pd.DataFrame | pd.Series):
        # A repeated index would break any step that aligns frames on it.
        return X.take(rows).reset_index(drop=True)
    return _safe_indexing(X, rows)


def _kind(estimator: Any) -> tuple[bool, bool]:
    """Whether the estimator says that it is a classifier, and whether a regressor."""
    methods = ("fit", "predict", "get_params")
    if isinstance(estimator, type) or not all(hasattr(estimator, name) for name in methods):
        raise ValueError(
            f"estimator must be an instance with fit, predict and get_params, not {estimator!r}"
        )
    if not hasattr(estimator, "__sklearn_tags__"):
        return False, False
    return is_classifier(estimator), is_regressor(estimator)


def _flat(values: ArrayLike, name: str) -> NDArray[Any]:
    array = np.asarray(values)
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} must have one value for each row, not the shape {array.shape}")
    array = array.ravel()
    if array.dtype == object and not pd.isna(array).any():
        return np.array(array.tolist())
    return array


def _target(y: ArrayLike, X: Any, name: str, features: str) -> NDArray[Any]:
    target, rows = _flat(y, name), X.shape[0] if hasattr(X, "shape") else len(X)
    if len(target) != rows or rows == 0:
        raise ValueError(f"{features} has {rows:,} rows and {name} has {len(target):,}")
    bad = ~np.isfinite(target) if target.dtype.kind == "f" else pd.isna(target)
    if bad.any():
        raise ValueError(f"{name} has {bad.sum():,} missing or infinite value(s); drop those rows")
    return target


def _check_counts(**counts: tuple[int, int]) -> None:
    for name, (value, least) in counts.items():
        if not isinstance(value, Integral | int) or value < least:
            raise ValueError(f"{name} must be a whole number, at least {least}, not {value!r}")
