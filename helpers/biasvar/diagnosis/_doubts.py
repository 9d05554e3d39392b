"""Reasons to doubt a diagnosis."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from biasvar._types import Floats
from biasvar.decomposition import FLOOR, decompose
from biasvar.diagnosis._split import Split
from biasvar.diagnosis._table import Table
from biasvar.tables import words_of

_DATES = {"date", "datetime", "timestamp"}
_PERIODS = {"time", "year", "quarter", "month", "week", "day", "period", *_DATES}
_OWNER = re.compile(
    r"^id |\b([pu]?id|mrn|group|patient|subject|person|participant|user|customer|client|household"
    r"|account|session|device|school|hospital|site|store) ?(id|no|nr|nbr|num|number|code|key)?$"
)
_FEW_OF_A_CLASS = 20
_NEARLY_NOTHING = 0.01


def of_leaks(columns: list[str]) -> Iterator[str]:
    for name in columns[:3]:
        yield (
            f"Check for a leak: {name!r} alone predicts the target almost perfectly. If it would "
            "not be known at the time of a real prediction, leave it out and diagnose again."
        )


def in_columns(table: Table) -> Iterator[str]:
    """A column that looks like groups or like time, and that the caller did not name."""
    free = table.features(table.groups, table.time)
    columns = [free[name] for name in free if isinstance(name, str)]
    if table.groups is None:
        for column in [column for column in columns if _is_groups(column, table)][:1]:
            yield (
                f"{column.name!r} may name a group: its rows have targets alike. If the model is "
                f"to serve new groups, every error here is too low: pass groups={column.name!r}."
            )
    if table.time is None:
        for column in [column for column in columns if _is_time(column)][:1]:
            yield (
                f"{column.name!r} may say when a row arose. If the model is to predict later rows, "
                f"every error here may be too low: pass time={column.name!r}."
            )


def _is_time(column: pd.Series) -> bool:
    """Dates are. A name is no sign without the table being in its order: a loan has a "time"."""
    words = set(words_of(column.name))
    if column.dtype.kind == "M":
        return bool(column.nunique() >= 4)
    if column.dtype.kind not in "iuf":
        is_iso = column.dropna().iloc[:100].map(str).str.match(r"\d{4}-\d\d-\d\d").all()
        return bool(is_iso and column.map(str).nunique() >= 4)
    ordered = column.is_monotonic_increasing or column.is_monotonic_decreasing
    return bool(_PERIODS & words and ordered and column.nunique() >= 4)


def _is_groups(column: pd.Series, table: Table) -> bool:
    is_number = column.dtype.kind in "biuf"
    if _is_time(column) or (is_number and (column.dropna().iloc[:1000] % 1 != 0).any()):
        return False
    codes, distinct = (column if is_number else column.map(str)).factorize(use_na_sentinel=False)
    if not 8 <= len(distinct) <= 0.9 * len(column):
        return False
    is_named = bool(_OWNER.search(" ".join(words_of(column.name))))
    in_runs = (codes[1:] != codes[:-1]).sum() < len(distinct)
    # A category with many rows for each value will come again in new data.
    are_small = len(column) / len(distinct) <= 20 and (in_runs or not is_number)
    return (is_named or (len(distinct) > 20 and are_small)) and _are_alike(codes, table.truth)


def _are_alike(codes: np.ndarray, target: Floats) -> bool:
    """The F test of an analysis of variance, on the target's ranks."""
    ranks, counts = pd.Series(target).rank().to_numpy(), np.bincount(codes)
    within = np.sum((ranks - (np.bincount(codes, ranks) / counts)[codes]) ** 2)
    between = len(ranks) * ranks.var() - within
    freedoms = len(counts) - 1, len(ranks) - len(counts)
    if within == 0:
        return True
    return bool(fdtrc(*freedoms, (between / freedoms[0]) / (within / freedoms[1])) < 1e-3)


def in_errors(name: str, split: Split, best: Floats, constant: Floats) -> Iterator[str]:
    """From a model's terms, and the losses of the best model tried and of a constant guess."""
    loss, trial = split.loss, split.loss.trial
    if split.estimate.is_heavy_tailed(split.weights):
        yield (
            "A few rows make most of the error, so this table cannot tell how large the terms are, "
            "and their intervals have no upper end. Check those rows. If large targets are real, "
            "judge the target's logarithm, or use scoring='neg_mean_absolute_error'."
        )
    elif best @ loss.weights < _NEARLY_NOTHING * (constant @ loss.weights):
        yield (
            "The lowest error is nearly nothing. Check for a leak: would every column be known at "
            "the time of a real prediction?"
        )
    elif not (constant - best) @ loss.weights > loss.margin(constant - best):
        yield "No model clearly beats a constant guess. Look for better features or more rows."
    if trial.table.classes is not None:
        counts = np.bincount(trial.truth, minlength=len(trial.table.classes))
        if counts.min() < _FEW_OF_A_CLASS:
            yield (
                f"The test rows hold only {counts.min()} of the class "
                f"{trial.table.classes[counts.argmin()]}, too few to judge the models on it."
            )
    stack = loss.stack(split.whole)
    if clipped := getattr(decompose(stack, trial.truth, loss.name), "clipped", 0):
        yield (
            f"{clipped:,} of {stack.size:,} values that {name} predicted were below {FLOOR:g}, "
            "and were raised to it. Where such a value is wrong, this floor sets the loss."
        )
    if split.failure is not None:
        yield (
            f"{split.failure} The terms rest on the samples that worked, which predict "
            f"{np.mean(split.weights > 0):.0%} of the test rows."
        )
