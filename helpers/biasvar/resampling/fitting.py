"""Fit copies of an estimator, and stack what they predict."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn import config_context, get_config
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.utils import _safe_indexing, get_tags
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from biasvar.resampling.samples import Rows

TrainingSet = tuple[Any, NDArray[Any], Rows | None]
"""Features, target, and which of their rows to use, or None for all."""


def train(
    estimator: Any,
    sets: Iterable[TrainingSet],
    X_test: Any,
    rounds: int,
    seed: int,
    n_jobs: int | None = None,
    progress: bool | None = False,
    classes: NDArray[Any] | None = None,
    fit_params: Mapping[str, Any] | None = None,
) -> NDArray[Any]:
    """Each set's model's predictions, or its probabilities of the sorted ``classes``."""
    kind(estimator)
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
    shared = (X_test, classes, fit_params or {}, is_pairwise(template))
    tasks = (
        delayed(_fit)(template, dict(zip(unseeded, state, strict=True)), data, own, *shared)
        for state, data, own in zip(states, sets, configs, strict=True)
    )
    hidden = None if progress is None else not progress
    # Limited here as well, since rounds that run in threads would not restore it in order.
    with _thread_pools().limit(limits=1):
        results = Parallel(n_jobs, return_as="generator")(tasks)
        return np.stack(list(tqdm(results, total=rounds, unit="fit", disable=hidden)))


def _fit(
    template: Any,
    states: dict[str, int],
    data: TrainingSet,
    config: dict[str, Any],
    X_test: Any,
    classes: NDArray[Any] | None,
    fit_params: Mapping[str, Any],
    pairwise: bool,
) -> NDArray[Any]:
    X, y, rows = data
    if rows is not None:
        fit_params = {
            name: take(value, rows) if _has_rows(value, len(y)) else value
            for name, value in fit_params.items()
        }
        if pairwise:
            X, X_test = (_columns(matrix, rows, len(y)) for matrix in (X, X_test))
        X, y = take(X, rows), y[rows]
    # The template is a clone already, and copying it is quicker than cloning it again.
    model = copy.deepcopy(template)
    if states:
        model.set_params(**states)
    # The number of threads changes the order of sums, and joblib would make it depend on n_jobs.
    with _thread_pools().limit(limits=1), config_context(**config):
        try:
            model.fit(X, y, **fit_params)
        except ValueError as error:
            if rows is not None and len(np.unique(y)) < len(np.unique(data[1])) <= 2:
                raise ValueError(
                    f"a bootstrap sample holds one class only; pass stratify=True. ({error})"
                ) from error
            raise
        if classes is None:
            return _flat(model.predict(X_test), "the estimator's predictions")
        found = model.predict_proba(X_test)
    probabilities = np.zeros((len(found), len(classes)))
    probabilities[:, np.searchsorted(classes, getattr(model, "classes_", np.unique(y)))] = found
    return probabilities


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def take(X: Any, rows: Rows) -> Any:
    if isinstance(X, np.ndarray):
        return X.take(rows, axis=0)
    if isinstance(X, pd.DataFrame | pd.Series):
        # A repeated index would break any step that aligns frames on it.
        return X.take(rows).reset_index(drop=True)
    return _safe_indexing(X, rows)


def _columns(matrix: Any, rows: Rows, size: int) -> Any:
    matrix = matrix.tocsr() if hasattr(matrix, "tocsr") else np.asarray(matrix)
    if matrix.shape[1:] != (size,):
        raise ValueError(
            f"a precomputed kernel or distance needs a column for each of the {size:,} training "
            f"rows, not the shape {matrix.shape}"
        )
    return matrix[:, rows]


def _has_rows(value: Any, size: int) -> bool:
    if isinstance(value, list | tuple):
        return len(value) == size
    return getattr(value, "shape", ())[:1] == (size,)


def kind(estimator: Any) -> tuple[bool, bool]:
    """Whether the estimator says that it is a classifier, and whether a regressor."""
    methods = ("fit", "predict", "get_params")
    if isinstance(estimator, type) or not all(hasattr(estimator, name) for name in methods):
        raise ValueError(
            f"estimator must be an instance with fit, predict and get_params, not {estimator!r}"
        )
    if not hasattr(estimator, "__sklearn_tags__"):
        return False, False
    return is_classifier(estimator), is_regressor(estimator)


def is_pairwise(estimator: Any) -> bool:
    """Whether the estimator takes a precomputed kernel or distance in place of features."""
    return hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.pairwise


def validating_parts(estimator: Any, size: int, probabilities: bool) -> Iterator[str]:
    """The names of the estimator and its parts that hold rows out inside ``fit``."""
    for part in (estimator, *estimator.get_params().values()):
        if isinstance(part, type) or not hasattr(part, "get_params"):
            continue
        name, own = type(part).__name__, part.get_params(deep=False)
        patient = "validation_fraction" in own and own.get("n_iter_no_change") is not None
        stops = own.get("early_stopping", patient)
        if (
            # Only a chain takes cv=None for no folds at all.
            ("cv" in own and not (own["cv"] is None and name.endswith("Chain")))
            or (size > 10_000 if stops == "auto" else stops)
            or (probabilities and own.get("probability") is True)
        ):
            yield name


def _flat(values: ArrayLike, name: str) -> NDArray[Any]:
    """One value for each row, or a row of them for a target of several columns."""
    array = np.asarray(values)
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} must have one value for each row, not the shape {array.shape}")
    array = array.ravel() if array.shape[1:] == (1,) else array
    if array.dtype == object and not pd.isna(array).any():
        return np.array(array.tolist())
    return array


def checked_target(y: ArrayLike, X: Any, name: str, features: str) -> NDArray[Any]:
    target, rows = _flat(y, name), X.shape[0] if hasattr(X, "shape") else len(X)
    if len(target) != rows or rows == 0:
        raise ValueError(f"{features} has {rows:,} rows and {name} has {len(target):,}")
    bad = ~np.isfinite(target) if target.dtype.kind == "f" else pd.isna(target)
    if bad.any():
        raise ValueError(f"{name} has {bad.sum():,} missing or infinite value(s); drop those rows")
    return target


def check_counts(**counts: tuple[int, int]) -> None:
    for name, (value, least) in counts.items():
        if not isinstance(value, Integral | int) or value < least:
            raise ValueError(f"{name} must be a whole number, at least {least}, not {value!r}")
