"""The least that must be done to a table before a user's estimator takes it.

No list of estimators decides this. Each form of the table is tried in turn, from the caller's own
to a plain matrix, and the first that the estimator fits is kept.
"""

import warnings
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from biasvar.diagnosis._cross_validation import CrossValidation, FitError
from biasvar.diagnosis._dataset import Dataset
from biasvar.diagnosis._fit_params import with_weights
from biasvar.diagnosis._folds import Fold
from biasvar.diagnosis._models import ModelSpec
from biasvar.diagnosis._stopping import EarlyStopping, can_stop_early, patience_of
from biasvar.resampling.fitting import parts
from biasvar.tables import CategoryEncoder, TableEncoder, roles, table_of

AS_IT_IS = "the table unchanged"


class Accepted(NamedTuple):
    model: ModelSpec
    note: str
    has_probabilities: bool


def accepted(
    name: str, estimator: Any, weights: Any, table: Dataset, folds: list[Fold], seed: int
) -> Accepted:
    """The estimator with the first form of the features and the labels that it takes."""
    # An estimator may refuse labels that skip a number, as those of a fold that lacks a class do.
    fold = folds[-1]
    if table.classes is not None:
        fold = min(reversed(folds), key=lambda one: len(np.unique(table.y[one.train])))
    cv, failures = CrossValidation(table, [fold], seed), []
    has_validation = any(name.startswith("eval_") for name in table.fit_params)
    if is_wrapped := can_stop_early(estimator) and patience_of(estimator) and not has_validation:
        estimator = EarlyStopping(estimator, last=table.time is not None)
    params = with_weights(estimator, table.fit_params, weights)
    targets: list[Any] = ["as is"] if table.classes is None else ["as is", "numbered"]
    for encoder, words in _forms(table, has_own_steps(estimator)):
        for target in targets:
            model = ModelSpec(name, estimator, encoder, target, params)
            try:
                with warnings.catch_warnings(action="ignore"):
                    found = cv.whole(model)
            except FitError as error:
                failures.append(error)
                continue
            labels = " Its classes are numbered from 0." if target == "numbered" else ""
            note = f"{name[:1].upper()}{name[1:]} gets {words}.{labels}"
            if is_wrapped:
                note += (
                    " It stops early on a fifth of each training set, and is then fitted to all."
                )
            return Accepted(model, note, "predict_proba" in found)
    first, last = failures[0], failures[-len(targets)]
    if first.cause == last.cause:
        raise first
    raise ValueError(f"{first} It also failed with the table encoded as numbers: {last.cause}")


def has_own_steps(estimator: Any) -> bool:
    """A pipeline picks its own columns, so none is blanked for it."""
    return any(isinstance(part, Pipeline) for part in parts(estimator))


def _forms(table: Dataset, picks_columns: bool) -> Iterator[tuple[Any, str]]:
    """The encoder of each form of the table, and that form in words."""
    if table.frame is None:
        yield None, AS_IT_IS
        return
    zeroed = None if picks_columns else table.group_column
    if zeroed is not None or table.weight_column is not None:
        names = {"zeroed": zeroed, "dropped": table.weight_column}
        changes = [] if zeroed is None else [f"with zeros in the group column {zeroed!r}"]
        if table.weight_column is not None:
            changes.append(f"without the weight column {table.weight_column!r}")
        encoder = FunctionTransformer(withheld, kw_args=names)
        yield encoder, f"the table {' and '.join(changes)}"
    yield None, AS_IT_IS

    # A number needs no encoding, so the estimator gets it even if it may be an identifier.
    role = {
        name: "number" if table.frame[name].dtype.kind in "biuf" else kind
        for name, kind in roles(table.inputs).items()
        if name != table.date_column
    }
    # What cannot be encoded becomes zeros and stays, since a hyperparameter may count the columns.
    used = {name: kind for name, kind in role.items() if kind not in ("identifier", "constant")}
    kept = [name for name in table.frame if name != table.weight_column]
    columns = tuple((name, used.get(name, "blank")) for name in kept)
    classify = table.classes is not None
    if {"category", "date"} & set(role.values()):
        words = "the table with text converted to pandas categories, and dates to numbers of days"
        yield CategoryEncoder(columns), words
    words = "the table encoded as numbers"
    if any(table.frame[name].hasnans for name in role if role[name] in ("number", "date")):
        encoder = TableEncoder(columns, fill=False, named=True, classify=classify)
        yield encoder, f"{words}, with its missing values left in place"
        words = f"{words}, with missing values filled by the training median"
    yield TableEncoder(columns, named=True, classify=classify), words
    encoder = TableEncoder(tuple(used.items()), classify=classify)
    yield encoder, f"{words}, as an array without column names"


def withheld(X: Any, zeroed: Hashable | None, dropped: Hashable | None) -> pd.DataFrame:
    frame = table_of(X).copy(deep=False)
    if zeroed is not None:
        frame[zeroed] = 0
    return frame.loc[:, [name != dropped for name in frame]]
