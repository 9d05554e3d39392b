"""Fit copies of an estimator to rows of a table, and gather what they predict."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn import config_context, get_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from threadpoolctl import ThreadpoolController

from biasvar._common.types import Rows
from biasvar.resampling.checks import flat, is_pairwise

Outputs = dict[str, NDArray[Any]]
"""What one fitted model gave for the test rows, by the name of its method."""


@dataclass(frozen=True, eq=False)
class Learner:
    """An estimator, the table whose rows it is fitted to, and the rows that it predicts."""

    estimator: Any
    X: Any
    y: NDArray[Any]
    X_test: Any
    methods: tuple[str, ...] = ("predict",)
    """Those of them that the fitted model has are called."""
    classes: NDArray[Any] | None = None
    """The sorted labels that the columns of ``predict_proba`` stand for."""
    fit_params: Mapping[str, Any] = field(default_factory=dict)
    groups: NDArray[Any] | None = None
    """They reach ``fit`` if a splitter inside the estimator asks for them."""

    @cached_property
    def _template(self) -> Any:
        return clone(self.estimator)

    @cached_property
    def _group_splitters(self) -> list[Any]:
        return list(filter(_splits_by_group, parts(self.estimator)))

    def outputs(self, rows: Rows, seed: int) -> Outputs:
        """What a copy that is fitted to ``rows`` predicts."""
        X_test = as_seen_by(self.estimator, self.X_test, rows, len(self.y))
        model = self.fitted(rows, seed)
        found = {m: getattr(model, m)(X_test) for m in self.methods if hasattr(model, m)}
        if "predict" in found:
            found["predict"] = flat(found["predict"], "the estimator's predictions")
        if "predict_proba" in found and self.classes is not None:
            seen = getattr(model, "classes_", np.unique(self.y[rows]))
            by_class = np.zeros((len(found["predict_proba"]), len(self.classes)))
            by_class[:, np.searchsorted(self.classes, seen)] = found["predict_proba"]
            found["predict_proba"] = by_class
        return found

    def fitted(self, rows: Rows, seed: int) -> Any:
        """A copy that is fitted to these ``rows`` of the table."""
        X = as_seen_by(self.estimator, take(self.X, rows), rows, len(self.y))
        # Copying a clone is quicker than cloning again.
        model = copy.deepcopy(self._template)
        _seed(model, seed)
        params = params_of_rows(self.fit_params, rows, len(self.y))
        routed = get_config()["enable_metadata_routing"]
        given = any(name.rpartition("__")[2] == "groups" for name in params)
        if self.groups is not None and self._group_splitters and not given:
            prefix, last = _last_step(self.estimator)
            # Routing takes groups to a splitter at any depth, but not every estimator supports it,
            # and it refuses the arguments that nobody has asked for.
            nested = any(one is not getattr(last, "cv", None) for one in self._group_splitters)
            routed = routed or (nested and not params)
            params["groups" if routed else f"{prefix}groups"] = self.groups[rows]
        with config_context(enable_metadata_routing=routed):
            model.fit(X, self.y[rows], **params)
        return model


class Fit(NamedTuple):
    learner: Learner
    rows: Rows
    seed: int
    may_fail: bool = False


class Failure(NamedTuple):
    """Why a fit that was allowed to fail did so."""

    cause: str


def cause(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"


def run(fits: Iterable[Fit], n_jobs: int | None) -> Iterator[Outputs | Failure]:
    """The outputs of each fit, in order. They are the same at any ``n_jobs``."""
    config = get_config()
    # Limited here as well, since fits that run in threads would not restore it in order.
    with _thread_pools().limit(limits=1):
        yield from Parallel(n_jobs, return_as="generator")(delayed(_run)(f, config) for f in fits)


def _run(fit: Fit, config: dict[str, Any]) -> Outputs | Failure:
    # The number of threads changes the order of sums, and joblib would make it depend on n_jobs.
    with _thread_pools().limit(limits=1), config_context(**config):
        try:
            return fit.learner.outputs(fit.rows, fit.seed)
        except (Exception, SystemExit) as error:
            if fit.may_fail:
                return Failure(cause(error))
            if isinstance(error, SystemExit):
                raise ValueError(f"the estimator called sys.exit({error.code!r})") from error
            raise


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def parts(value: Any) -> Iterator[Any]:
    """The estimators and splitters in ``value`` at any depth, those in a search's grid too."""
    if isinstance(value, type):
        return
    if hasattr(value, "get_params"):
        yield value
        yield from parts(value.get_params(deep=False))
    elif hasattr(value, "get_n_splits") or hasattr(value, "fit"):
        yield value
    elif isinstance(value, Mapping):
        yield from parts(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            if not isinstance(item, str | int | float | None):
                yield from parts(item)


def _seed(model: Any, seed: int) -> None:
    """Give every ``random_state`` that was left at None a value of its own."""
    for place, part in enumerate(parts(model)):
        if getattr(part, "random_state", 0) is None:
            part.random_state = (seed + place) % 2**31


def _last_step(model: Any, prefix: str = "") -> tuple[str, Any]:
    """What an argument of ``fit`` must begin with to reach the end of a pipeline, and that end."""
    if not isinstance(model, Pipeline):
        return prefix, model
    name, step = model.steps[-1]
    return _last_step(step, f"{prefix}{name}__")


def _splits_by_group(part: Any) -> bool:
    if not (hasattr(part, "get_n_splits") and hasattr(part, "get_metadata_routing")):
        return False
    return bool(part.get_metadata_routing().consumes("split", ["groups"]))


def take(X: Any, rows: Rows) -> Any:
    if isinstance(X, np.ndarray):
        return X.take(rows, axis=0)
    if isinstance(X, pd.DataFrame | pd.Series):
        # A repeated index would break any step that aligns frames on it.
        return X.take(rows).reset_index(drop=True)
    return _safe_indexing(X, rows)


def as_seen_by(estimator: Any, X: Any, rows: Rows, size: int) -> Any:
    """``X`` for a fit to ``rows``: a precomputed kernel keeps only their columns."""
    return columns_of(X, rows, size) if is_pairwise(estimator) else X


def columns_of(matrix: Any, rows: Rows, size: int) -> Any:
    matrix = matrix.tocsr() if hasattr(matrix, "tocsr") else np.asarray(matrix)
    if matrix.shape[1:] != (size,):
        raise ValueError(
            f"a precomputed kernel or distance needs a column for each of the {size:,} training "
            f"rows, not the shape {matrix.shape}"
        )
    return matrix[:, rows]


def params_of_rows(params: Mapping[str, Any], rows: Rows, size: int) -> dict[str, Any]:
    """The arguments for a fit to ``rows``: one with a value for each of ``size`` rows is cut."""
    return {
        name: take(value, rows) if _has_rows(value, size) else value
        for name, value in params.items()
    }


def _has_rows(value: Any, size: int) -> bool:
    if isinstance(value, list | tuple):
        return len(value) == size
    return getattr(value, "shape", ())[:1] == (size,)
