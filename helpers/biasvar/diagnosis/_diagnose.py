"""The steps of a diagnosis, in order."""

import io
import sys
import warnings
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.pipeline import Pipeline
from sklearn.utils import indexable
from tqdm import tqdm

from biasvar.decomposition import ON_PROBABILITIES, check_loss
from biasvar.diagnosis import _doubts, _models, _table
from biasvar.diagnosis._evidence import examine
from biasvar.diagnosis._models import CONSTANT
from biasvar.diagnosis._result import Diagnosis
from biasvar.diagnosis._trial import Trial
from biasvar.resampling.fitting import check_counts, checked_target, is_pairwise, kind
from biasvar.tables import column_report, is_classification, preprocessor

_MAX_CELLS = 1_000_000


def diagnose(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    groups: ArrayLike | str | None = None,
    time: ArrayLike | str | None = None,
    loss: str | None = None,
    task: str = "auto",
    balanced: bool | None = None,
    standard: bool = False,
    rounds: int = 25,
    max_rows: int = 0,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Diagnosis:
    """Split an estimator's error, try the remedies, and say which helps.

    ``estimator`` is one, a dict of them by name, the path of a Python file that defines either as
    ``estimator``, or None for an unpruned tree. The advice is for the first. If ``X`` is a frame,
    an estimator that is no pipeline gets ``tables.preprocessor`` in front of it.

    A quarter of the rows is held out: whole ``groups``, the last in ``time``, or else at random.
    Both are a column's name or a value for each row. ``loss`` is ``"brier"`` for classifiers with
    probabilities, ``"zero_one"`` for others, and ``"squared"`` in regression, unless given.
    ``balanced`` gives every class the same weight, by default only under 0-1 loss. ``standard``
    splits the error of four standard models too. About ``rounds`` copies of a model are trained at
    each size, and a third as many of a standard one. A table is sampled to ``max_rows``, or by
    default to a million cells, but to between 500 and 20,000 rows. By default only a terminal shows
    ``progress``.
    """
    check_counts(rounds=(rounds, 4), seed=(seed, 0), max_rows=(max_rows, 20 if max_rows else 0))
    own = {} if estimator is None else _models.named(estimator)
    target = checked_target(y, X, "y", "X")
    classify, loss = _task(own, target, task, loss)
    balanced = classify and (loss == "zero_one" if balanced is None else balanced)
    group = _table.column(X, groups, "groups", len(target))
    when = _table.column(X, time, "time", len(target))

    pairwise, is_frame = any(map(is_pairwise, own.values())), isinstance(X, pd.DataFrame)
    (features,) = indexable(np.asarray(X) if pairwise and is_frame else X)
    width = int(np.prod(getattr(features, "shape", ())[1:]))
    limit = max_rows or int(np.clip(_MAX_CELLS // max(width, 1), 500, 20_000))
    rng = np.random.default_rng(seed)
    table, notes = _table.prepare(features, target, classify, group, when, limit, pairwise, rng)
    train, test = table.split(np.arange(len(table.y)), rng)
    trial = Trial(table, train, test, loss, balanced, seed, n_jobs)
    notes += _table.describe(table, train, test)
    if trial.units is not None and len(set(trial.units)) < 2:
        raise ValueError("the test rows hold only one group or block of time, and two are needed")
    if balanced:
        notes.append("Every class has the same weight in the error, and in the standard models.")

    usual = _models.standard(classify, loss, balanced, len(train))
    if not own:
        notes.append(f"No estimator was given, so the advice is for an {next(iter(usual))}.")
    doubts, columns = [], None
    if isinstance(table.X, pd.DataFrame | np.ndarray) and table.X.ndim == 2 and not pairwise:
        known = pd.DataFrame(table.X).drop(columns=_names(group), errors="ignore")
        encoder = preprocessor(known, scale=True)
        usual = {n: m if n == CONSTANT else _behind(encoder, m) for n, m in usual.items()}
        if is_frame:
            bare = {n: m for n, m in own.items() if not _models.takes_the_table(m)}
            own |= {name: _behind(encoder, model) for name, model in bare.items()}
            free = X.drop(columns=_names(group, when), errors="ignore")
            doubts = list(_doubts.unnamed_structure(free, group is not None, when is not None))
            notes, columns = [*X.attrs.get("notes", []), *notes], column_report(known)
            if unlabelled := X.attrs.get("rows_without_target"):
                notes.insert(0, f"Rows without a target are left out: {unlabelled:,}.")
            if repeats := known.iloc[np.r_[train, test]].duplicated().iloc[len(train) :].sum():
                notes.append(f"Test rows with the very features of another row: {repeats:,}.")
    else:
        usual = {CONSTANT: usual[CONSTANT]}
    # A standard model keeps its place if one of the user's has its name.
    usual = {f"{n} (standard)" if n in own else n: m for n, m in usual.items()}
    own = own or dict([next(iter(usual.items()))])
    rivals = {n: m for n, m in usual.items() if standard or n.startswith(_models.RIVALS)}
    rivals = {name: model for name, model in rivals.items() if name not in own}

    hidden = None if progress is None else not progress
    # A kernel passes the process's own stream to its notebook, and to the terminal that runs it.
    shown = partial(tqdm, unit="model", disable=hidden, leave=False, file=sys.__stderr__)
    # Hundreds of fits would repeat each warning, and each line that a library prints.
    with warnings.catch_warnings(record=True) as caught, redirect_stdout(io.StringIO()):
        warnings.simplefilter("default")
        for category in (DeprecationWarning, ResourceWarning):
            warnings.simplefilter("ignore", category)
        found = examine(trial, own, rivals, standard, (rounds + 1) // 2, width, shown)
    heard = {w.category.__name__: str(w.message).strip().partition("\n")[0] for w in caught}
    doubts += [f"A fit gave a {category}: {message}" for category, message in heard.items()]
    return replace(
        found, notes=(*notes, *found.notes), warnings=(*doubts, *found.warnings), columns=columns
    )


def _names(*columns: pd.Series | None) -> list[Any]:
    return [column.name for column in columns if column is not None]


def _task(models: dict[str, Any], y: NDArray[Any], task: str, loss: str | None) -> tuple[bool, str]:
    """Whether to classify, and by which loss."""
    if task not in ("auto", "classification", "regression"):
        raise ValueError(f"task must be auto, classification or regression, not {task!r}")
    if y.ndim > 1:
        raise ValueError("y must be one column; decompose_estimator takes several")
    signs = {f"task is {task}": task == "classification"} if task != "auto" else {}
    if loss:
        check_loss(loss)
        signs[f"loss is {loss}"] = loss not in ("squared", "poisson")
    for name, model in models.items():
        if any(kinds := kind(model)):
            signs[f"{name} is a {'classifier' if kinds[0] else 'regressor'}"] = kinds[0]
    if y.dtype.kind not in "biuf":
        signs["the target holds text"] = True
    if len(set(signs.values())) > 1:
        raise ValueError(f"these do not agree on classes or numbers: {'; '.join(signs)}")
    classify = next(iter(signs.values())) if signs else is_classification(y)
    hard = [name for name, model in models.items() if not hasattr(model, "predict_proba")]
    if hard and loss in ON_PROBABILITIES:
        raise ValueError(f"{loss} loss needs predict_proba, which {hard[0]} lacks; use zero_one")
    if loss == "poisson" and y.min() < 0:
        raise ValueError("Poisson loss needs counts, and the target has negative values")
    return classify, loss or ("squared" if not classify else "zero_one" if hard else "brier")


def _behind(encoder: Any, model: Any) -> Pipeline:
    return Pipeline([("table", encoder), ("biasvar_model", model)])
