"""Reasons to doubt a diagnosis."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from biasvar.decomposition import FLOOR
from biasvar.diagnosis._trial import Trial

_DATES = {"date", "datetime", "timestamp"}
_PERIODS = {"time", "year", "quarter", "month", "week", "day", "period"}
_OWNER = re.compile(
    r"^id |\b([pu]?id|mrn|group|patient|subject|person|participant|user|customer|client|household"
    r"|account|session|device|school|hospital|site|store) ?(id|no|nr|nbr|num|number|code|key)?$"
)


def unnamed_structure(X: pd.DataFrame, groups: bool, time: bool) -> Iterator[str]:
    """A warning for columns that look like groups, and one for those that look like time."""
    checks = (
        (groups, _is_groups, "groups", "If rows with one value belong together", "a group"),
        (time, _is_time, "time", "If the model is to predict the future", "a time"),
    )
    for given, looks_like, option, condition, what in checks:
        if not given and (names := [repr(str(n)) for n, c in X.items() if looks_like(c)][:3]):
            yield (
                f"{' or '.join(names)} may name {what}. {condition}, this split leaks, and every "
                f"error is too low: pass {option}={names[0]} (to the notebook: -p {option} "
                f"{names[0]})."
            )


def _words(column: pd.Series) -> list[str]:
    found = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(column.name))
    return [word.lower() for word in found] or [""]


def _is_time(column: pd.Series) -> bool:
    words = _words(column)
    if column.dtype.kind == "M" or _DATES.intersection(words):
        return bool(column.nunique() >= 4)
    if column.dtype.kind not in "iuf" or not _PERIODS.intersection(words):
        return False
    ordered = column.is_monotonic_increasing or column.is_monotonic_decreasing
    return column.nunique() >= 4 and (ordered or words in (["year"], ["time"]))


def _is_groups(column: pd.Series) -> bool:
    values, words, numeric = column.dropna(), _words(column), column.dtype.kind in "biuf"
    if _is_time(column) or (numeric and (values.iloc[:1000].astype(float) % 1 != 0).any()):
        return False
    codes, distinct = values.factorize()
    if not 8 <= len(distinct) <= 0.9 * len(values):
        return False
    adjacent = (codes[1:] != codes[:-1]).sum() < len(distinct)
    named = bool(_OWNER.search(" ".join(words)))
    return named or (len(distinct) > 20 and (adjacent or not numeric))


def in_errors(
    trial: Trial, finals: dict[str, Any], constant: str, halves: dict[str, NDArray[Any]]
) -> Iterator[str]:
    """Warnings from each model's losses, and from its predictions after half the rows."""
    errors = {name: trial.mean(losses)[0] for name, losses in finals.items()}
    best = min(errors, key=errors.__getitem__)
    lead, width = trial.mean(finals[constant], finals[best])
    if not lead > width:
        yield "No model clearly beats a constant guess. Look for better features or more rows."
    elif errors[best] < 0.01 * errors[constant]:
        yield (
            f"The error of {best} is nearly nothing. Check for a leak: would every column be known "
            "at the time of a real prediction?"
        )
    if len(trial.test) < 100 or (trial.units is not None and len(set(trial.units)) < 5):
        yield "There are few independent test rows, so a real gain can go unseen."
    elif trial.table.classes is not None:
        counts = np.bincount(trial.truth, minlength=len(trial.table.classes))
        if counts.min() < 10:
            yield (
                f"The test rows hold only {counts.min()} of the class "
                f"{trial.table.classes[counts.argmin()]}, too few to judge the models on it."
            )
    for name, stack in halves.items():
        if clipped := getattr(trial.split(stack), "clipped", 0):
            yield (
                f"{clipped:,} of {stack.size:,} values that {name} predicted were below {FLOOR:g}, "
                "and were raised to it. Where such a value is wrong, this floor sets the loss."
            )
