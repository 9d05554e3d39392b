"""Warnings about a diagnosis. Each comes from the values of the data, and none from a name."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc
from scipy.stats import kurtosis

from biasvar._common.types import Floats, Rows
from biasvar.decomposition import FLOOR
from biasvar.diagnosis._components import Components
from biasvar.diagnosis._dataset import Dataset, listed
from biasvar.diagnosis._fit_params import validation_features
from biasvar.diagnosis._gains import PairedTest
from biasvar.diagnosis._inputs import has_own_steps
from biasvar.diagnosis._models import ModelSpec
from biasvar.tables import table_of

_FEWEST_GROUPS, _FEWEST_IN_RUNS = 20, 8
"""A column with fewer values is an ordinary category, unless each value's rows are adjacent."""
_NO_TREND = 0.05
"""The R² of the levels' mean targets on their order, for numbers that are only labels."""
_MOSTLY = 0.5
"""A column is an ordinal scale if a trend along its levels explains this share of their effect."""
_FEWEST_TIMES = 4
_PERIODS = 10
_SIGNIFICANT = 1e-3
_FEW_OF_A_CLASS = 20
_NEARLY_NOTHING = 0.01


def of_leaks(columns: list[str]) -> Iterator[str]:
    if len(columns) == 1:
        yield (
            f"Check for a leak: the column {columns[0]!r} alone predicts the target almost "
            "perfectly. If it would not be known at the time of a real prediction, remove it and "
            "diagnose again."
        )
    elif columns:
        yield (
            f"Check for a leak: each of the columns {listed(columns)} alone predicts the target "
            "almost perfectly. Remove those that would not be known at the time of a real "
            "prediction, and diagnose again."
        )


def in_columns(table: Dataset) -> Iterator[str]:
    """A column that looks like groups or like time, and that the caller did not name as such."""
    free, ranks = table.features(table.groups, table.time), pd.Series(table.truth).rank().to_numpy()
    columns = [free[name] for name in free if isinstance(name, str) and name != table.weight_column]
    groups = [column.name for column in columns if _is_groups(column, ranks)]
    if groups and table.groups is None:
        which = "The column" if len(groups) == 1 else "Each of the columns"
        yield (
            f"{which} {listed(groups)} may identify groups: it has many values, and rows that "
            "share one have similar targets. If the model is to predict for groups that it has not "
            "seen, every error here is too low. In that case, name the column that holds the "
            f"groups: for example, pass groups={groups[0]!r} (or --groups in a terminal)."
        )
    if table.time is None:
        times = (one.name for one in columns if one.name not in groups and _is_time(one, ranks))
        for name in list(times)[:1]:
            yield (
                f"The column {name!r} may record time: it holds dates, or the table is sorted by "
                "it and the target changes along it. If the model is to predict later rows, every "
                f"error here may be too low. In that case, pass time={name!r} (or --time in a "
                "terminal)."
            )


def in_inputs(model: ModelSpec, table: Dataset) -> Iterator[str]:
    """What the caller's model gets, and should not."""
    if table.frame is None:
        return
    for features in validation_features(table.fit_params):
        if _overlaps(features, table.frame):
            yield (
                "The validation set in fit_params has rows that are also in X. A model that stops "
                "early on it has then seen test rows, so its error is too low. Use a validation "
                "set that shares no rows with X."
            )
            break
    if model.encoder is None and not has_own_steps(model.estimator):
        codes = [name for name, column in table.inputs.items() if _is_text_of_digits(column)]
        if codes:
            yield (
                f"These columns hold digits as text, which {model.name} may read as numbers: "
                f"{listed(codes)}. If they are codes, such as postcodes, one-hot encode them."
            )


def _overlaps(features: object, frame: pd.DataFrame) -> bool:
    """Whether more of the rows are in the frame than its own repeated rows would explain."""
    if np.shape(np.asarray(features))[1:] != frame.shape[1:]:
        return False
    theirs, ours = (_row_hashes(table_of(one)) for one in (features, frame))
    return bool(theirs.isin(ours).mean() > np.sqrt(ours.duplicated(keep=False).mean()))


def _row_hashes(frame: pd.DataFrame) -> pd.Series:
    columns = (one.astype(float if one.dtype.kind in "biuf" else str) for _, one in frame.items())
    return pd.util.hash_pandas_object(pd.concat(columns, axis=1), index=False)


def _is_text_of_digits(column: pd.Series) -> bool:
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return False
    values = np.asarray(column.dropna().iloc[:1000], object)
    return len(values) > 0 and all(isinstance(value, str) and value.isdigit() for value in values)


def _holds_dates(column: pd.Series) -> bool:
    if column.dtype.kind != "O":
        return bool(column.dtype.kind == "M")
    first = column.dropna().iloc[:100].astype(object).map(str)
    return len(first) > 0 and bool(first.str.match(r"\d{4}-\d\d-\d\d").all())


def _is_time(column: pd.Series, ranks: Floats) -> bool:
    if _holds_dates(column):
        return bool(column.map(str).nunique() >= _FEWEST_TIMES)
    if column.dtype.kind not in "iuf" or column.nunique() < _FEWEST_TIMES:
        return False
    is_sorted = column.is_monotonic_increasing or column.is_monotonic_decreasing
    return is_sorted and _means_differ(np.arange(len(ranks)) * _PERIODS // len(ranks), ranks)


def _is_groups(column: pd.Series, ranks: Floats) -> bool:
    is_number = column.dtype.kind in "biuf"
    if _holds_dates(column) or (is_number and (column.dropna().iloc[:1000] % 1 != 0).any()):
        return False
    codes, distinct = _in_order(column)
    in_runs = (codes[1:] != codes[:-1]).sum() < len(distinct)
    if not (_FEWEST_IN_RUNS if in_runs else _FEWEST_GROUPS) <= len(distinct) <= 0.9 * len(column):
        return False
    if not _means_differ(codes, ranks) or _is_ordinal(codes, ranks):
        return False
    return not is_number or _is_unordered(codes, ranks)


def _in_order(column: pd.Series) -> tuple[Rows, pd.Index]:
    """Each row's level, and the levels. Text is sorted so that "B2" comes before "B10"."""
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        column = column.cat.codes
    if column.dtype.kind in "biuf":
        codes, distinct = column.factorize(sort=True, use_na_sentinel=False)
        return codes, distinct
    codes, distinct = column.astype(object).map(str).factorize(use_na_sentinel=False)
    order = np.argsort([re.sub(r"\d+", lambda run: run[0].zfill(20), one) for one in distinct])
    return np.argsort(order)[codes], distinct[order]


def _by_level(codes: Rows, ranks: Floats) -> tuple[Rows, Floats, float]:
    """Each level's count and mean, and the variance within the levels."""
    counts = np.bincount(codes)
    means = np.bincount(codes, ranks) / counts
    return counts, means, float(np.sum((ranks - means[codes]) ** 2) / (len(ranks) - len(counts)))


def _means_differ(codes: Rows, ranks: Floats) -> bool:
    """The F test of an analysis of variance, with fewer degrees of freedom for a rare class.

    A level of one or two rows then has an extreme mean far more often than the F test allows for.
    """
    counts, means, within = _by_level(codes, ranks)
    if within == 0:
        return True
    levels, rows = len(counts), len(ranks)
    between = counts @ (means - ranks.mean()) ** 2 / (levels - 1)
    # The variance of the sum of squares, as a multiple of what it is for normal values.
    uneven = np.sum(1 / counts) - levels**2 / rows
    inflation = 1 + max(kurtosis(ranks), 0) * uneven / (2 * (levels - 1))
    freedoms = np.array([levels - 1, rows - levels]) / inflation
    return bool(fdtrc(*freedoms, between / within) < _SIGNIFICANT)


def _is_ordinal(codes: Rows, ranks: Floats) -> bool:
    """Whether a trend along the levels, as along grades from A1 to G5, is most of their effect."""
    counts, means, within = _by_level(codes, ranks)
    beyond_chance = counts @ (means - ranks.mean()) ** 2 - (len(counts) - 1) * within
    of_trend = np.corrcoef(codes, ranks)[0, 1] ** 2 * len(ranks) * ranks.var()
    return bool(of_trend - within > _MOSTLY * beyond_chance)


def _is_unordered(codes: Rows, ranks: Floats) -> bool:
    """Whether neighbouring numbers differ in their targets about as much as any two do.

    That holds for the numbers of patients. The target changes smoothly along a count or an age.
    """
    counts, means, within = _by_level(codes, ranks)
    steps = np.diff(means) ** 2
    if steps.mean() < means.var():  # For unordered levels it is twice the variance.
        return False
    trend = np.corrcoef(np.arange(len(means)), means)[0, 1] ** 2
    if trend > max(_NO_TREND, 10 / len(means)):  # By chance it is about 1 / levels.
        return False
    # The steps must be real, and not merely a few: capped, their squared z-scores are chi-squared.
    of_chance = within * (1 / counts[1:] + 1 / counts[:-1])
    squares = np.minimum(steps / np.maximum(of_chance, 1e-12), 9)[::2]
    return bool(chdtrc(len(squares), squares.sum()) < _SIGNIFICANT)


def in_errors(name: str, components: Components, best: Floats, constant: Floats) -> Iterator[str]:
    """From a model's error, and the losses of the best model tried and of a constant."""
    loss, cv = components.loss, components.loss.cv
    if components.is_heavy_tailed:
        yield (
            "A few rows cause most of the error, so the error and its components are very "
            "uncertain, and their intervals have no upper end. Check those rows. If their large "
            "targets are real, consider predicting the logarithm of the target, or pass "
            "scoring='neg_mean_absolute_error'."
        )
    elif best @ loss.weights < _NEARLY_NOTHING * (constant @ loss.weights):
        yield (
            "The best model has under 1% of the error of a constant prediction. Check for a leak: "
            "would every column be known at the time of a real prediction?"
        )
    elif not PairedTest(loss).gain(constant, best).low > 0:
        yield (
            "No model is significantly better than a constant prediction. Look for more "
            "informative features, or collect more rows."
        )
    if cv.table.classes is not None:
        counts = np.bincount(cv.truth, minlength=len(cv.table.classes))
        if counts.min() < _FEW_OF_A_CLASS:
            yield (
                f"The test rows hold only {counts.min()} of the class "
                f"{cv.table.classes[counts.argmin()]}, which is too few to tell how well any "
                "model predicts it."
            )
    stack = loss.stack(components.whole)
    if clipped := loss.evaluation.count_clipped(stack):
        yield (
            f"{clipped:,} of {stack.size:,} values that {name} predicted were below {FLOOR:g}, and "
            "were raised to it, because the loss takes their logarithm. Where such a prediction is "
            "wrong, the size of the loss depends on this arbitrary limit."
        )
