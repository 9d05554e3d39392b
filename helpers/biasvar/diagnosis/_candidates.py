"""The changes that are tried on a model."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import skew
from sklearn.base import clone

from biasvar.diagnosis._dataset import Dataset
from biasvar.diagnosis._estimators import library_of
from biasvar.diagnosis._fit_params import validation_features
from biasvar.diagnosis._hyperparameters import (
    is_bagging,
    is_search,
    more_trees,
    other_values,
    owners,
)
from biasvar.diagnosis._inputs import has_own_steps
from biasvar.diagnosis._models import ModelSpec
from biasvar.diagnosis._stopping import EarlyStopping, can_stop_early
from biasvar.diagnosis._wrappers import RecentRows
from biasvar.resampling.fitting import parts
from biasvar.tables import TableEncoder, roles

AVERAGING = "averaging"
THRESHOLD, CLASS_WEIGHTS, RECENT_ROWS = "a decision threshold", "class weights", "recent rows"
SIMPLER, RICHER, AS_FLEXIBLE = "a simpler model", "a richer model", "an equally flexible model"
OTHER_VALUE = "another hyperparameter value"

_ENOUGH_TREES = 100
_MOST_BOOSTED_TREES = 1000
_WINDOWS = (1 / 2, 1 / 4, 1 / 8, 1 / 16)
"""Shares of the training rows."""
_SHORTEST_WINDOW = 20
_SKEWED = 1.5
_UNLIKE_SCALES = 10


class Candidate(NamedTuple):
    remedy: str
    change: str
    model: ModelSpec
    for_table: Any = None
    """The estimator for the caller's table, where that is not ``model.for_table()``."""


def hyperparameter_paths(model: ModelSpec, table: Dataset, far: bool) -> list[list[Candidate]]:
    """Each path moves one hyperparameter ever further in one direction, if ``far`` allows that.

    The remedy is left empty, until the training error shows whether it is simpler or richer.
    """
    width = int(np.prod(getattr(table.X, "shape", ())[1:])) - len(table.unused)
    return [
        [_with_value("", model, name, one, more_trees(model.estimator, name, one)) for one in side]
        for name, side in other_values(model.estimator, width, far)
    ]


def candidates(model: ModelSpec, table: Dataset, loss: str) -> list[Candidate]:
    """The other changes that suit the model and the table."""
    estimator, found = model.estimator, []
    for prefix, owner in () if is_search(model.estimator) else owners(model.estimator):
        if is_bagging(owner) and owner.n_estimators < _ENOUGH_TREES:
            trees = min(6 * owner.n_estimators, 3 * _ENOUGH_TREES)
            found.append(_with_value(AVERAGING, model, f"{prefix}n_estimators", trees))
    if can_stop_early(estimator) and not validation_features(model.fit_params):
        trees = max(estimator.n_estimators or 0, _MOST_BOOSTED_TREES)
        stopping = EarlyStopping(
            clone(estimator).set_params(n_estimators=trees), table.time is not None
        )
        change = f"at most {trees:,} trees"
        found.append(Candidate("early stopping", change, replace(model, estimator=stopping)))
    if loss == "squared" and table.truth.min() >= 0 and skew(table.truth) > _SKEWED:
        change = "fit log(y)" if table.truth.min() > 0 else "fit log(1 + y)"
        logged = replace(model, target="log" if table.truth.min() > 0 else "log1p")
        found.append(Candidate("the target's logarithm", change, logged))
    if encoder := _scaler(model, table):
        scaled = replace(model, encoder=encoder)
        found.append(Candidate("scaled columns", "mean 0 and standard deviation 1", scaled))
    return found


def class_weights(model: ModelSpec) -> list[Candidate]:
    """For a classifier of the well-known libraries that has none yet."""
    return [
        _with_value(CLASS_WEIGHTS, model, f"{prefix}class_weight", "balanced")
        for prefix, owner in owners(model.estimator)
        if library_of(owner) and owner.get_params(deep=False).get("class_weight", "") is None
    ][:1]


def recent_rows(
    model: ModelSpec, table: Dataset, train_rows: int, all_rows: int
) -> list[Candidate]:
    """Fits to the latest rows only. ``table`` may be a sample of the caller's ``all_rows``."""
    if table.time is None or table.pairwise:
        return []
    found = []
    for share in _WINDOWS:
        rows = int(float(f"{share * train_rows * all_rows / len(table.y):.2g}"))
        if (sampled := rows * len(table.y) // all_rows) >= _SHORTEST_WINDOW:
            # A fold passes its rows in time order, which the caller's table need not have.
            tried = ModelSpec(model.name, RecentRows(model.for_table(), sampled), None, "as is")
            tried = replace(tried, fit_params=model.fit_params)
            advised = RecentRows(model.for_table(), rows, _time_of(table))
            found.append(Candidate(RECENT_ROWS, f"train on the last {rows:,} rows", tried, advised))
    return found


def in_time_order(estimator: Any, table: Dataset) -> Any:
    """An estimator that stops early on its last rows needs the caller's table sorted by time."""
    needs_order = any(isinstance(one, EarlyStopping) and one.last for one in parts(estimator))
    if not needs_order or isinstance(estimator, RecentRows):
        return estimator
    return RecentRows(estimator, None, _time_of(table))


def _time_of(table: Dataset) -> Any:
    """The name of the time column, or else each row's place in time if they are out of order."""
    assert table.time is not None
    assert table.sampler.ranks is not None
    if table.time.name is None and (np.diff(table.sampler.ranks) < 0).any():
        return table.sampler.ranks
    return table.time.name


def _with_value(
    remedy: str, model: ModelSpec, name: str, value: Any, also: dict[str, Any] | None = None
) -> Candidate:
    estimator, values = clone(model.estimator), {name: value, **(also or {})}
    estimator.set_params(**values)
    change = ", ".join(f"{name} = {value}" for name, value in values.items())
    return Candidate(remedy, change, replace(model, estimator=estimator))


def _scaler(model: ModelSpec, table: Dataset) -> TableEncoder | None:
    """An encoder that scales, for a model that may mind that the columns differ in scale."""
    estimator, features = model.estimator, table.inputs
    is_scaled = isinstance(model.encoder, TableEncoder) and model.encoder.scale
    is_of_trees = any(
        library_of(owner) == "catboost" or (library_of(owner) and hasattr(owner, "max_depth"))
        for _, owner in owners(estimator)
    )
    if is_scaled or is_of_trees or has_own_steps(estimator):
        return None
    role = roles(features)
    deviations = [features[name].astype(float).std() for name in role if role[name] == "number"]
    deviations += [1.0 for name in role if role[name] == "category"]
    if len(deviations) < 2 or max(deviations) < _UNLIKE_SCALES * min(deviations):
        return None
    classify = table.classes is not None
    return TableEncoder(tuple(role.items()), scale=True, named=True, classify=classify)
