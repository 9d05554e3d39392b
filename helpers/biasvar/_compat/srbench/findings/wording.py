"""Numbers, names and intervals as a sentence or a printed table shows them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from biasvar.notebook import portion as portion
from biasvar.srbench.stats.intervals import MIN_PROBLEMS
from biasvar.srbench.stats.measures import MIN_RUNS

NO_CELLS = f"Not testable: no cell has {MIN_RUNS} models or more."
NO_BLOCKS = (
    f"Not testable: no two algorithms have {MIN_RUNS} models each for the same problem and noise."
)
FEW = f"With fewer than {MIN_PROBLEMS} problems there is no interval"

SIGNED, PERCENT, RANK = "+z.2f", "z.0%", ".1f"


def number(value: float, spec: str = "") -> str:
    """By default two significant digits, without an exponent where a reader expects none."""
    if not spec and 9.95 <= abs(value) < 1e9:
        return f"{float(f'{value:.2g}'):,.0f}"
    return format(value, spec or "#.2g").replace("-", "−")


def span(estimate: Any, spec: str = "", bounds: Iterable[float] = (0,)) -> str:
    """``0.42 (0.38 to 0.47)``, from anything that has a ``value``, a ``low`` and a ``high``.

    Two decimals become three if they would hide on which side of a bound the interval ends.
    """
    if np.isnan(estimate.value):
        return "not testable"
    if any(1e-6 < abs(end - b) < 0.005 for b in bounds for end in (estimate.low, estimate.high)):
        spec = spec.replace(".2f", ".3f")
    value, low, high = (number(x, spec) for x in (estimate.value, estimate.low, estimate.high))
    return value if np.isnan(estimate.low) else f"{value} ({low} to {high})"


def names(items: Iterable[object]) -> str:
    *rest, last = [f"{item:g}" if isinstance(item, float) else str(item) for item in items]
    return f"{', '.join(rest)} and {last}" if rest else last


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def extent(values: "pd.Series[float]", spec: str = "") -> str:
    """``from 0.1 to 0.9``, or the one value if both ends read the same."""
    low, high = number(values.min(), spec), number(values.max(), spec)
    return low if low == high else f"from {low} to {high}"


def extreme(table: pd.DataFrame, spec: str, highest: bool = False) -> str:
    """The algorithm with the lowest ``value`` (all of them, in a tie), and that value."""
    best = table[table["value"] == (table["value"].max() if highest else table["value"].min())]
    shown = span(best.iloc[0], spec) if len(best) == 1 else number(best["value"].iloc[0], spec)
    return f"{names(best['algorithm'])}, at {shown}"


def alike(table: pd.DataFrame, spec: str) -> str:
    """The ``value`` that all the table's algorithms share, and their names."""
    shown = span(table.iloc[0], spec) if len(table) == 1 else number(table["value"].iloc[0], spec)
    return f"{shown} for {names(table['algorithm'])}"


def sign(estimate: Any) -> int:
    """+1 or -1 if the interval excludes zero, and otherwise 0."""
    return int(estimate.low > 0) - int(estimate.high < 0)


def grid(
    table: pd.DataFrame, rows: dict[str, str], across: str, columns: dict[str, str], spec: str = ""
) -> pd.DataFrame:
    """A table to print, with an interval in each place. The two mappings choose and rename."""
    wanted = table[table[across].isin(list(columns))]
    shown = wanted.assign(shown=[span(row, spec) for row in wanted.itertuples()])
    wide = shown.pivot(index=list(rows), columns=across, values="shown")
    wide = (
        wanted[list(rows)]
        .drop_duplicates()
        .join(wide.reindex(columns=list(columns)), on=list(rows))
    )
    return wide.astype(object).fillna("not testable").rename(columns=rows | columns)
