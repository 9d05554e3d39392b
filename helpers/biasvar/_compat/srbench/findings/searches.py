"""What repeated searches show, in sentences. They are plain text."""

import pandas as pd

from biasvar._compat.srbench.findings.wording import (
    FEW,
    PERCENT,
    SIGNED,
    count,
    extent,
    names,
    portion,
    sign,
    span,
)

CONTROL = "FFX"
NO_REPEATS = "Not testable: no cell has two training sets, and two searches on one of them."


def _rows(medians: pd.DataFrame, measure: str) -> pd.DataFrame:
    return medians[medians["measure"] == measure]


def scope(cells: pd.DataFrame) -> str:
    if cells.empty:
        return NO_REPEATS
    sets, models = (int(cells[column].median()) for column in ("n_sets", "n_models"))
    return (
        f"There are {count(cells['n_models'].sum(), 'model')} of "
        f"{count(cells['algorithm'].nunique(), 'algorithm')} on "
        f"{count(cells['dataset'].nunique(), 'problem')}, at noise level "
        f"{cells['target_noise'].iloc[0]:g}. The median cell has {models} models from {sets} "
        "training sets."
    )


def control(cells: pd.DataFrame) -> str:
    own = cells[cells["algorithm"] == CONTROL]
    if own.empty:
        return f"These runs lack {CONTROL}, so they have no control."
    if own["search"].eq(0).all():
        return (
            f"The control passes: {CONTROL} makes no random choice, and its search part is exactly "
            f"zero on {'all ' * (len(own) > 1)}{count(len(own), 'problem')}."
        )
    return (
        f"The control fails: {CONTROL} makes no random choice, yet its search part is above zero "
        f"on {own['search'].gt(0).sum()} of {count(len(own), 'problem')}. Some of what this page "
        "calls search has another cause."
    )


def causes(medians: pd.DataFrame) -> str:
    shares = _rows(medians, "share")
    if shares.empty:
        return "Not testable: no algorithm has a variance to split."
    if shares["low"].isna().all():
        return f"The search's share is {extent(shares['value'], PERCENT)}. {FEW}."
    search, data = shares["low"] > 0.5, shares["high"] < 0.5
    groups = {
        "The search causes most of the variance of": shares[search],
        "The data causes most of the variance of": shares[data],
        "The intervals leave the main cause open for": shares[~search & ~data],
    }
    return " ".join(
        f"{start} {names(rows['algorithm'])} (the search's share: "
        f"{extent(rows['value'], PERCENT)})."
        for start, rows in groups.items()
        if len(rows)
    )


def poles(medians: pd.DataFrame) -> str:
    both = _rows(medians, "share").merge(_rows(medians, "clipped_share"), on="algorithm")
    if both.empty:
        return ""
    moved = (both["value_x"] - both["value_y"]).abs().max()
    return (
        "With errors clipped at ten standard deviations, to tame poles, no algorithm's share moves "
        f"by more than {count(max(1, round(100 * moved + 0.5)), 'percentage point')}."
    )


def likeness(summary: pd.DataFrame) -> str:
    known = summary.dropna(subset="value")
    if known.empty:
        return "Not testable: no cell has enough pairs of different shapes to rank."
    signs = pd.Series([sign(row) for row in known.itertuples()], known.index)
    groups = {
        "Pairs that behave more alike also look more alike for": known[signs > 0],
        "Pairs that behave more alike look less alike for": known[signs < 0],
        "No link is shown for": known[signs == 0],
    }
    said = [
        f"{start} {names(rows['algorithm'])} (rank correlation {extent(rows['value'], SIGNED)})."
        for start, rows in groups.items()
        if len(rows)
    ]
    if len(skipped := summary[summary["compared"].eq(0)]):
        said.append(f"The formulas of {names(skipped['algorithm'])} are too large to compare.")
    same = (summary["same_shape"] * summary["compared"]).sum() / summary["compared"].sum()
    return f"{' '.join(said)} Of all pairs compared, {portion(same)} have the same shape."


def averaging(medians: pd.DataFrame, measure: str, what: str) -> str:
    """``what`` names the models that are averaged."""
    rows = _rows(medians, measure)
    if rows.empty:
        return ""
    best = rows.loc[rows["value"].idxmin()]
    said = (
        f"Averaging {what} multiplies the RMSE by {span(best, '.2f', [1])} for {best['algorithm']}"
    )
    said += f", and by up to {rows['value'].max():.2f} for the others." if len(rows) > 1 else "."
    if rows["high"].isna().all():
        return said
    gain, loss = rows[rows["high"] < 1], rows[rows["low"] > 1]
    said += f" The gain is clear for {names(gain['algorithm']) if len(gain) else 'no algorithm'}."
    return said + (f" It clearly harms {names(loss['algorithm'])}." if len(loss) else "")
