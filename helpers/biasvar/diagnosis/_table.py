"""The rows that a diagnosis uses, and how they are split."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from biasvar.resampling.fitting import take
from biasvar.resampling.samples import Rows, places, time_ranks, units_of

_TRAINING = 0.75
_MIN_ROWS = 20
_MIN_CLASS_ROWS = 5
_MAX_CLASSES = 50
_MIN_UNITS = 8


@dataclass(frozen=True, eq=False)
class Table:
    """In classification ``y`` indexes ``classes``. ``units`` are groups, or blocks of time."""

    X: Any
    y: NDArray[Any]
    classes: NDArray[Any] | None
    units: Rows | None
    grouped: bool
    ranks: Rows | None
    """The rows' order in time."""
    source: Rows
    """Where each row stands in the caller's table."""

    def strata(self, rows: Rows) -> tuple[NDArray[Any] | None, Rows | None]:
        """The labels and the units of ``rows``, as the samplers take them."""
        labels = None if self.classes is None else self.y[rows]
        return labels, None if self.units is None else self.units[rows]

    def split(self, rows: Rows, rng: np.random.Generator) -> tuple[Rows, Rows]:
        """Rows to train on, and rows held out: of other groups, and later in time."""
        labels, units = self.strata(rows)
        place = places(len(rows), rng, labels, units)
        if self.ranks is None:
            return rows[place <= _TRAINING], rows[place > _TRAINING]
        ranks = self.ranks[rows]
        late = ranks >= max(np.quantile(ranks, _TRAINING, method="higher"), ranks.min() + 1)
        if not self.grouped:
            return rows[~late], rows[late]
        # Hold out the groups that lie latest; chance decides between those that lie alike.
        lateness = pd.Series(late + 1e-9 * place).groupby(units).mean()
        held = lateness.rank(pct=True)[units].to_numpy() > _TRAINING
        return rows[~held & ~late], rows[held & late]


def column(X: Any, given: Any, name: str, size: int) -> pd.Series | None:
    """``groups`` or ``time``, from a column's name or from values."""
    if isinstance(given, str) and given:
        names = [str(one) for one in getattr(X, "columns", [])]
        found = [one for one in names if one.casefold() == given.strip().casefold()]
        if not found:
            near = difflib.get_close_matches(given, names, n=1)
            hint = f" Did you mean {near[0]!r}?" if near else ""
            raise ValueError(f"{name} must name a column of features, and {given!r} is none.{hint}")
        given = X.iloc[:, names.index(given if given in found else found[0])]
    if given is None or isinstance(given, str):
        return None
    if np.shape(given) != (size,):
        raise ValueError(f"{name} needs a value for each of {size:,} rows, not {np.shape(given)}")
    return pd.Series(given).reset_index(drop=True)


def prepare(
    X: Any,
    y: NDArray[Any],
    classify: bool,
    groups: pd.Series | None,
    time: pd.Series | None,
    limit: int,
    pairwise: bool,
    rng: np.random.Generator,
) -> tuple[Table, list[str]]:
    """The table to work on, and a sentence for each set of rows that was left out."""
    rows, notes, classes = np.arange(len(y)), [], None
    for name, values in (("group", groups), ("time", time)):
        if values is not None and (gaps := values.iloc[rows].isna().to_numpy()).any():
            notes.append(f"Rows without a {name} are left out: {gaps.sum():,}.")
            rows = rows[~gaps]
    if len(rows) > limit:
        notes.append(
            f"To save time, a random {limit:,} of the {len(rows):,} rows are used; max_rows "
            "changes that. Every result is for this sample, so more rows are at hand."
        )
        rows = np.sort(rng.choice(rows, limit, replace=False))
    if classify:
        classes, codes, counts = np.unique(y[rows], return_inverse=True, return_counts=True)
        if len(classes) > _MAX_CLASSES:
            raise ValueError(f"the target has over {_MAX_CLASSES} classes: is the task regression?")
        if (rare := counts < _MIN_CLASS_ROWS).any():
            names = ", ".join(map(str, classes[rare]))
            notes.append(f"Classes with under {_MIN_CLASS_ROWS} rows are left out: {names}.")
        rows, classes = rows[~rare[codes]], classes[~rare]
        if len(classes) < 2:
            raise ValueError(f"too few rows: two classes need {_MIN_CLASS_ROWS} rows each")
    elif len(rows) < _MIN_ROWS:
        raise ValueError(f"too few rows: {len(rows)}, where {_MIN_ROWS} are needed")
    group, when = (None if values is None else values.iloc[rows] for values in (groups, time))
    units = units_of(len(rows), group, when)
    for name, values in (("groups", group), ("time", when)):
        if values is not None and values.nunique() < (_MIN_UNITS if values is group else 4):
            raise ValueError(
                f"{name} has only {values.nunique()} different values, too few to hold some out "
                f"and resample the rest: {_MIN_UNITS} groups, or 4 times, are needed"
            )
    target = y[rows].astype(float) if classes is None else np.searchsorted(classes, y[rows])
    features = take(X, rows)[:, rows] if pairwise else take(X, rows)
    if isinstance(features, pd.DataFrame):
        features.attrs = {}  # pandas would copy them at every step of every fit.
    ranks = None if when is None else time_ranks(when, len(rows))
    return Table(features, target, classes, units, group is not None, ranks, rows), notes


def describe(table: Table, train: Rows, test: Rows) -> Iterator[str]:
    """What the target is taken for, and how the rows were split."""
    holds = "a quantity" if table.classes is None else f"{len(table.classes)} classes"
    yield f"The target is taken for {holds}."
    how = "drawn at random" if table.ranks is None else "the last in time"
    if table.grouped:
        how += ", from groups that no model trains on. Samples hold whole groups"
    elif table.ranks is not None:
        how += ". Samples hold whole blocks of time"
    yield f"{len(train):,} rows are for training. The {len(test):,} test rows are {how}."
    if lost := len(table.y) - len(train) - len(test):
        yield f"Keeping both groups and times apart leaves {lost:,} rows unused."
