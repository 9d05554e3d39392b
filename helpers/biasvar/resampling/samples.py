"""Which rows each model is trained on.

``labels`` are the rows' classes, or None in regression. ``units`` number the rows that are drawn
together, or are None where each row is drawn alone.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Rows = NDArray[np.intp]

DISTINCT = 0.632
"""The share of a table's rows that a bootstrap sample holds."""
_FOLDS = 5
_MIN_TIMES = 20


def bootstrap(
    size: int,
    rounds: int,
    seed: int,
    labels: NDArray[Any] | None = None,
    units: Rows | None = None,
    stratify: bool = False,
) -> Iterator[Rows]:
    """Samples drawn with replacement. One that would lack a class is given a unit that has it."""
    # The legacy generator's stream is frozen, and it gives the very samples that mlxtend draws.
    rng, spare = np.random.RandomState(seed), np.random.default_rng([seed, 2])
    classes = [] if labels is None else _members(labels)
    strata, members = classes if stratify else [np.arange(size)], _members(units)
    for _ in range(rounds):
        if members:
            rows = np.concatenate(
                [members[u] for u in rng.randint(len(members), size=len(members))]
            )
        else:
            rows = np.empty(size, np.intp)
            for stratum in strata:
                rows[stratum] = stratum[rng.randint(len(stratum), size=len(stratum))]
        yield rows if stratify else _with_classes(rows, classes, units, 1, spare)


def subsamples(
    size: int,
    share: float,
    rng: np.random.Generator,
    labels: NDArray[Any] | None = None,
    units: Rows | None = None,
) -> tuple[Rows, Rows]:
    """Two samples without copies, each with ``share`` of the units, and the least overlap.

    Each keeps five rows of every class that has them, so that it can fill an estimator's own folds.
    """
    place = places(size, rng, labels, units)
    reach = max(share, np.nextafter(place.min(), 1), 1 - place.max())
    classes = [] if labels is None else _members(labels)
    first, last = (
        np.sort(_with_classes(np.flatnonzero(inside), classes, units, _FOLDS, rng))
        for inside in (place < reach, 1 - place <= reach)
    )
    return first, last


def places(
    size: int, rng: np.random.Generator, labels: NDArray[Any] | None, units: Rows | None
) -> NDArray[np.float64]:
    """A random place between 0 and 1 for each row: one for a unit, or else even within a class."""
    if units is not None:
        codes = np.unique(units, return_inverse=True)[1]
        return places(codes.max() + 1, rng, None, None)[codes]
    place = np.empty(size)
    for rows in [np.arange(size)] if labels is None else _members(labels):
        place[rows] = (rng.permutation(len(rows)) + 0.5) / len(rows)
    return place


def units_of(size: int, groups: ArrayLike | None, time: ArrayLike | None) -> Rows | None:
    """A unit for each group, or else for each of about √rows blocks of consecutive times."""
    if groups is not None:
        units, name = pd.factorize(_column(groups, size, "groups"))[0], "groups"
    elif time is not None:
        ranks, count = time_ranks(time, size), round(size**0.5)
        # Rows of one time stay together, unless the times are so few as to be eras.
        if 1 < len(np.unique(ranks)) < _MIN_TIMES:
            ranks = ranks.argsort(kind="stable").argsort()
        blocks = ranks * count // size
        units, name = np.unique(blocks, return_inverse=True)[1], "time"
    else:
        return None
    if units.max() == 0:
        raise ValueError(f"{name} has only one value, so there is nothing to resample")
    return np.asarray(units, np.intp)


def time_ranks(time: ArrayLike, size: int) -> Rows:
    """For each row, how many rows are earlier."""
    column = _column(time, size, "time").infer_objects()
    ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered
    if column.dtype.kind not in "iufmM" and not ordered and column.dtype.name[:6] != "period":
        try:
            column = pd.to_datetime(column.astype(str), format="ISO8601", utc=True)
        except ValueError:
            raise ValueError(
                f"time must hold numbers, or dates such as 2024-03-31, not {column.iloc[0]!r}"
            ) from None
    return np.asarray(column.rank(method="min") - 1, np.intp)


def _column(values: Any, size: int, name: str) -> pd.Series:
    if np.shape(values) not in ((size,), (size, 1)):
        raise ValueError(f"{name} needs a value for each of {size:,} rows, not {np.shape(values)}")
    column = pd.DataFrame(values).iloc[:, 0]
    if column.hasnans:
        raise ValueError(f"{name} has {column.isna().sum():,} missing value(s); drop those rows")
    return column


def _members(values: NDArray[Any] | None) -> list[Rows]:
    """The rows of each value, in the values' order."""
    if values is None:
        return []
    counts = np.unique(values, return_counts=True)[1]
    return np.split(np.argsort(values, kind="stable"), np.cumsum(counts)[:-1])


def _with_classes(
    rows: Rows, classes: list[Rows], units: Rows | None, least: int, rng: np.random.Generator
) -> Rows:
    for members in classes:
        while len(absent := members[~np.isin(members, rows)]) > max(len(members) - least, 0):
            row = rng.choice(absent)
            rows = np.append(rows, row if units is None else np.flatnonzero(units == units[row]))
    return rows
