"""What the correlations with model size say."""

from typing import Any

import pandas as pd

from biasvar._compat.srbench.findings.wording import (
    FEW,
    NO_BLOCKS,
    NO_CELLS,
    SIGNED,
    alike,
    extreme,
    names,
    number,
    sign,
    span,
)
from biasvar._compat.srbench.stats.measures import NAMES
from biasvar.srbench.questions import published
from biasvar.srbench.stats.correlations import ALGORITHM, ERRORS, FEWEST, PROBLEM, UNITS
from biasvar.srbench.stats.measures import MIN_RUNS

_NEEDS = {
    unit: f"it needs cells of {MIN_RUNS} models that differ in size and in error, from "
    + ("three problems" if unit == ALGORITHM else "three algorithms on one problem")
    for unit in UNITS
}


def _rows(table: pd.DataFrame, key: str, **wanted: str) -> dict[str, Any]:
    chosen = table[(table[list(wanted)] == list(wanted.values())).all(axis=1)]
    return {row[key]: row for _, row in chosen.iterrows()}


def counts_to_print(table: pd.DataFrame) -> pd.DataFrame:
    """From ``measures.sizes``."""
    theirs = table["algorithm"].map(published.MEDIAN_SIZES).astype(float)
    shown = table.assign(theirs=theirs).drop(columns="ratio")
    return shown.rename(columns=NAMES | {"theirs": "reported in SRBench"})


def two_counts(table: pd.DataFrame) -> str:
    """From ``measures.sizes``."""
    if table.empty:
        return NO_CELLS
    nodes = table.assign(value=table["nodes"], low=float("nan"), high=float("nan"))
    said = f"The median node count is {alike(nodes, ',.0f')}."
    if nodes["value"].nunique() > 1:
        said = (
            f"The median node count is lowest for {extreme(nodes, ',.0f')}, and highest for "
            f"{extreme(nodes, ',.0f', highest=True)}."
        )
    apart = table.loc[~table["ratio"].between(0.9, 1.1), "algorithm"]
    if apart.empty:
        return f"{said} In the median cell, each reported size is within 10% of the node count."
    return f"{said} In the median cell, the two counts differ by over 10% for {names(apart)}."


def link(correlations: pd.DataFrame, unit: str) -> str:
    """From ``size_correlations``: the reported size, in one unit."""
    rows = _rows(correlations, "measure", unit=unit, count="size")
    found = [column for column in ERRORS if column in rows]
    if not found:
        return f"{unit.capitalize()}, a link with size is not testable: {_NEEDS[unit]}."
    values = names(f"{span(rows[column], SIGNED)} with {NAMES[column]}" for column in found)
    said = f"{unit.capitalize()}, size correlates at {values}."
    tested = [column for column in found if pd.notna(rows[column]["low"])]
    if not tested:
        return f"{said} Without an interval, for want of problems, the signs are not testable."
    for way, word in ((-1, "lower"), (1, "higher")):
        if columns := [NAMES[column] for column in tested if sign(rows[column]) == way]:
            said += f" Larger models go with {word} {names(columns)}."
    if unsure := [NAMES[column] for column in tested if not sign(rows[column])]:
        said += f" No link is shown with {names(unsure)}."
    return said


def signs(correlations: pd.DataFrame, difficulty: pd.DataFrame) -> str:
    """From ``size_correlations`` and ``difficulty``: whether the units disagree, and why."""
    rmse = _rows(correlations, "unit", count="size", measure="rmse")
    ways = {unit: sign(row) for unit, row in rmse.items() if pd.notna(row["low"])}
    if len(ways) < 2:
        said = "Whether the sign depends on the unit is not testable on this data."
    elif {-1, 1} <= set(ways.values()):
        up, down = (names(unit for unit in ways if ways[unit] == way) for way in (1, -1))
        said = f"Here the signs differ. Size and RMSE correlate positively {up}, "
        said += f"and negatively {down}."
    else:
        said = "Here no two units give size and RMSE opposite signs that the intervals support."
    formula = {row.measure: row for row in difficulty.itertuples()}
    if len(formula) < 2:
        return said
    said += (
        " Within an algorithm, the size of the true formula correlates at "
        f"{span(formula['size'], SIGNED)} with the size of the models, and at "
        f"{span(formula['rmse'], SIGNED)} with their RMSE."
    )
    if sign(formula["size"]) == sign(formula["rmse"]) == 1:
        return (
            f"{said} So longer formulas come with both larger models and larger errors, which "
            "pushes the correlation within an algorithm upwards."
        )
    return f"{said} That does not establish that longer formulas raise both."


def other_measures(correlations: pd.DataFrame) -> str:
    """From ``size_correlations``: whether the node count or the corrected bias changes a sign."""
    tested = correlations.dropna(subset="low")
    ways = {(row["unit"], row["count"], row["measure"]): sign(row) for _, row in tested.iterrows()}
    pairs = [(u, y) for u, c, y in ways if c == "size" and y in ERRORS and (u, "nodes", y) in ways]
    if not pairs:
        return "Whether the way of counting changes a sign is not testable on this data."
    changed = [f"{NAMES[y]} {u}" for u, y in pairs if ways[u, "size", y] != ways[u, "nodes", y]]
    said = (
        f"With the node count as the size, the finding on the sign changes for {names(changed)}."
        if changed
        else "With the node count as the size, no finding on a sign changes."
    )
    rows = _rows(correlations, "measure", unit=PROBLEM, count="size")
    if {"bias", "corrected_bias"} <= set(rows):
        said += (
            " With the corrected bias in place of the paper's estimate, the correlation within a "
            f"problem is {span(rows['corrected_bias'], SIGNED)}, against "
            f"{number(rows['bias']['value'], SIGNED)}."
        )
    return said


def influence(correlations: pd.DataFrame, left_out: pd.DataFrame) -> str:
    """From ``size_correlations`` and ``leave_one_out``."""
    full = correlations[correlations["count"] == "size"]
    both = left_out.merge(full, on=["unit", "measure"], suffixes=("", "_all"))
    if both.empty:
        return "Not testable: no correlation remains when an algorithm is left out."
    both["shift"] = (both["value"] - both["value_all"]).abs().round(6)
    said = []
    for unit, rows in both.groupby("unit", sort=False):
        row = rows.loc[rows["shift"].idxmax()]
        said.append(
            f"{unit.capitalize()}, the largest change comes without {row['without']}: the "
            f"correlation with {NAMES[row['measure']]} goes from "
            f"{number(row['value_all'], SIGNED)} to {span(row, SIGNED)}."
            if row["shift"]
            else f"{unit.capitalize()}, no omission changes a correlation."
        )
    return " ".join(said)


def held_fixed(table: pd.DataFrame) -> str:
    """From ``error_held_fixed``: the reported size, in the first unit that has a result."""
    for unit in UNITS:
        if rows := _rows(table, "kind", unit=unit, count="size"):
            break
    else:
        return (
            "Whether accuracy distorts the link between size and variance is not testable: that "
            f"needs over {FEWEST} algorithms or problems, on which size and variance each have an "
            "order of their own, unlike that of the RMSE."
        )
    said = (
        f"{unit.capitalize()}, size and variance correlate at {span(rows['plain'], SIGNED)}, and "
        f"with the RMSE held fixed at {span(rows['partial'], SIGNED)}."
    )
    if pd.isna(rows["change"]["low"]):
        return f"{said} Without an interval, the paper's suspicion is not testable."
    said += f" The change is {span(rows['change'], SIGNED)}, so "
    said += (
        "accuracy does distort the link, as the paper suspects."
        if sign(rows["change"])
        else "the data does not establish the distortion that the paper suspects."
    )
    return (
        said
        + {
            1: " At equal accuracy, larger models vary more.",
            -1: " At equal accuracy, larger models vary less.",
            0: " At equal accuracy, no link between them is shown.",
        }[sign(rows["partial"])]
    )


def front(pareto: pd.DataFrame) -> str:
    """From ``pareto``."""
    if pareto.empty:
        return NO_BLOCKS
    on = pareto[pareto["on_front"]].sort_values("size_rank", kind="stable")
    reported, nodes = (list(on.loc[on["count"] == size, "algorithm"]) for size in ("size", "nodes"))
    said = f"By reported size, the front holds {names(reported)}"
    said += ", from the smallest to the most accurate." if len(reported) > 1 else " alone."
    same = set(reported) == set(nodes)
    said += (
        " The node count gives the same front."
        if same
        else f" By node count it holds {names(nodes)}."
    )
    if pareto["stability"].isna().all():
        return f"{said} {FEW}, so the firmness of the front is not testable."
    unsure = pareto.loc[pareto["stability"].between(0.05, 0.95), "algorithm"].unique()
    if len(unsure):
        return (
            f"{said} For {names(unsure)}, a place on the front depends on the sample of problems."
        )
    return f"{said} Each algorithm keeps its side of the front in over 95% of the resamples."
