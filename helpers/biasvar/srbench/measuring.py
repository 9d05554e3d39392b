"""The audit and the terms of one cell: one algorithm, problem, noise level and budget."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from biasvar._types import Floats
from biasvar.decomposition import decompose
from biasvar.srbench import protocol
from biasvar.srbench.problems import Problem
from biasvar.srbench.runs import audit
from biasvar.symbolic import Model

CELL = ["algorithm", "dataset", "target_noise"]
CLIP = 10
"""The check for poles clips errors at this many standard deviations of the truth."""
FLIPS = 199

_TERMS = ("error", "squared_bias", "variance", "median_rmse")
RESAMPLED = [f"resampled_{term}" for term in _TERMS]
COLUMNS = [
    *CELL,
    *("n_models", "error", "squared_bias", "rms_bias", "variance", "median_rmse", "model_size"),
    *("node_count", "truth_sd", "corrected_squared_bias", "corrected_variance"),
    *("reported_error", "reported_median_rmse", "points_dropped", "top_point_share"),
    *("flipped_squared_bias", "flipped_variance", "flip_p"),
    *(f"clipped_{term}" for term in _TERMS),
    *RESAMPLED,
    *("budget", "cpu_seconds"),
]
AUDIT_COLUMNS = [
    *("status", "detail", "node_count", "constants", "truth_sd"),
    *("printed_rmse", "used_rmse", "reproduced"),
]


@lru_cache(maxsize=32)
def points(problem: Problem, n: int, seed: int, stream: int) -> tuple[Floats, Floats]:
    X = problem.sample(n, (seed, stream))
    return X, problem.truth(X)


class Run(NamedTuple):
    """All that a cell's result depends on, of one row of the runs table."""

    algorithm: str
    dataset: str
    target_noise: float
    budget: str
    random_state: str
    symbolic_model: str
    dialect: str
    by_position: bool
    own_test_rows: bool
    mse_test: float
    model_size: float
    process_time: float
    detail: str


class Measured(NamedTuple):
    audits: list[dict[str, Any]]
    """The ``AUDIT_COLUMNS`` of each run."""
    row: dict[str, Any] | None
    """The cell's ``COLUMNS``, if any of its models is usable."""
    second_sample: bool
    """Whether the ``RESAMPLED`` columns were asked for."""


def measure_cell(
    runs: Sequence[Run], problem: Problem, n_points: int, seed: int, second_sample: bool
) -> Measured:
    X, truth = points(problem, n_points, seed, protocol.STUDY)
    audits, used, models = [], [], []
    predictions: dict[Model, Floats] = {}  # A deterministic search repeats its model.
    for run in runs:
        model, result = audit.audited_model(run, problem, *_audit_points(run, problem, seed))
        audits.append(result)
        if model is None:
            continue
        if model not in predictions:
            predictions[model] = model.predict(X)
        good = audit.defined(predictions[model])
        if audit.usable(good):
            used.append(run)
            models.append(model)
        else:
            result |= {
                "status": "non-finite",
                "detail": f"at {(~good).sum():,} of {len(X):,} points",
            }
    if not models:
        return Measured(audits, None, second_sample)
    row = _recorded(used, models)
    rng = np.random.default_rng([seed, zlib.crc32(repr([row[key] for key in CELL]).encode())])
    row |= _measure(np.array([predictions[model] for model in models]), truth, rng)
    if second_sample:
        row |= _resample(models, problem, n_points, seed)
    return Measured(audits, row, second_sample)


def _recorded(runs: Sequence[Run], models: Sequence[Model]) -> dict[str, Any]:
    """The columns that need no prediction."""
    seconds, sizes, mse = np.array([(r.process_time, r.model_size, r.mse_test) for r in runs]).T
    nodes = np.array([model.size for model in models], float)
    return {column: getattr(runs[0], column) for column in (*CELL, "budget")} | {
        "cpu_seconds": _median(seconds),
        "n_models": len(models),
        "model_size": _median(np.where(np.isnan(sizes), nodes, sizes)),
        "node_count": _median(nodes),
        "reported_error": mse.mean(),
        "reported_median_rmse": _median(np.sqrt(mse)),
    }


def _median(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else np.nan


def _audit_points(run: Run, problem: Problem, seed: int) -> tuple[Floats, Floats]:
    # Our own runs are checked on the very rows on which their library was tested.
    if run.own_test_rows:
        return points(problem, protocol.TEST_ROWS, int(run.random_state), protocol.TEST)
    return points(problem, protocol.TEST_ROWS, seed, protocol.AUDIT)


def _terms(errors: Floats, prefix: str) -> dict[str, float]:
    parts = decompose(errors, np.zeros(errors.shape[1]))
    median = float(np.median(np.sqrt(np.mean(errors**2, axis=1))))
    values = (parts.error, parts.squared_bias, parts.variance, median)
    return {prefix + term: value for term, value in zip(_TERMS, values, strict=True)}


def _measure(predictions: Floats, truth: Floats, rng: np.random.Generator) -> dict[str, float]:
    spread = float(truth.std())
    shared, predictions = audit.where_all_defined(predictions)
    if not shared.any():
        raise ValueError("the models of one cell are finite at no common point")
    errors = predictions - truth[shared]
    parts = decompose(errors, np.zeros(errors.shape[1]))
    total = parts.point_error.sum()
    # Random signs keep every model's error and make the true bias zero.
    signs = rng.choice([-1.0, 1.0], (FLIPS, len(errors))) / len(errors)
    products = errors @ errors.T / errors.shape[1]
    flipped = np.clip(np.einsum("fm,mn,fn->f", signs, products, signs), 0, parts.error)
    return {
        "error": parts.error,
        "squared_bias": parts.squared_bias,
        "variance": parts.variance,
        "median_rmse": float(np.median(np.sqrt(np.diag(products)))),
        "rms_bias": parts.rms_bias,
        "truth_sd": spread,
        "corrected_squared_bias": parts.corrected_squared_bias,
        "corrected_variance": parts.corrected_variance,
        "points_dropped": int((~shared).sum()),
        "top_point_share": float(parts.point_error.max() / total) if total else 0.0,
        "flipped_squared_bias": flipped[0],
        "flipped_variance": parts.error - flipped[0],
        "flip_p": (1 + np.sum(flipped >= parts.squared_bias * (1 - 1e-9))) / (1 + FLIPS),
    } | _terms(np.clip(errors, -CLIP * spread, CLIP * spread), "clipped_")


def _resample(models: Sequence[Model], problem: Problem, n: int, seed: int) -> dict[str, float]:
    X, truth = points(problem, n, seed, protocol.RESAMPLE)
    shared, predictions = audit.shared_predictions(models, X)
    return _terms(predictions - truth[shared], "resampled_") if shared.any() else {}
