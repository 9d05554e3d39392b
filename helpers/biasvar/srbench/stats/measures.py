"""The cells that can be compared, in units that do not depend on the problem."""

from typing import Literal

import numpy as np
import pandas as pd

from biasvar.srbench.cells import CELL
from biasvar.srbench.problems import load_problems
from biasvar.srbench.runs.audit import EXACT
from biasvar.srbench.stats.intervals import MIN_PROBLEMS, steady
from biasvar.symbolic import parse

MIN_RUNS = 5

NAMES = {
    "rmse": "RMSE",
    "bias": "bias",
    "root_variance": "variance",
    "size": "reported size",
    "nodes": "node count",
    "corrected_bias": "corrected bias",
    "null_bias": "sign-flipped bias",
    "null_root_variance": "sign-flipped variance",
    "formula_size": "size of the true formula",
}
"""What prose calls each column. A variance and its root have the same ranks."""
MAIN = ("rmse", "bias", "root_variance", "size")


def measure(
    cells: pd.DataFrame,
    errors: Literal["raw", "clipped", "resampled"] = "raw",
    min_runs: int = MIN_RUNS,
) -> pd.DataFrame:
    """A row for each of the study's cells that has ``min_runs`` models or more.

    Errors are roots, relative to the truth's standard deviation, and floored at ``EXACT``. The
    corrected bias keeps the sign of its square. A cell without error has no bias share.
    """
    prefix = "" if errors == "raw" else f"{errors}_"
    cells = cells[(cells["n_models"] >= min_runs) & cells[f"{prefix}error"].notna()]
    terms = ("error", "squared_bias", "variance", "median_rmse")
    error, squared_bias, variance, rmse = (cells[prefix + term].astype(float) for term in terms)
    spread = cells["truth_sd"].astype(float)

    def relative(square: "pd.Series[float]") -> "pd.Series[float]":
        return (square**0.5 / spread).clip(lower=EXACT)

    corrected = squared_bias - variance / (cells["n_models"] - 1).where(cells["n_models"] > 1)
    # Where one model holds all the error, the two terms cancel and leave only round-off.
    corrected = corrected.mask(corrected.abs() < 1e-9 * error, 0.0)
    size = relative(corrected.abs())
    inexact = error.where(relative(error) > EXACT)
    problems = load_problems()
    formulas = {
        name: parse(problems[name].formula, problems[name].variables).size
        for name in cells["dataset"].unique()
    }
    columns = {
        "rmse": (rmse / spread).clip(lower=EXACT),
        "bias": relative(squared_bias),
        "root_variance": relative(variance),
        "corrected_bias": (np.sign(corrected) * size).mask(size <= EXACT, 0.0),
        "size": cells["model_size"],
        "nodes": cells["node_count"],
        "formula_size": cells["dataset"].map(formulas),
        "share": squared_bias / inexact,
        "corrected_share": corrected / inexact,
    }
    if errors == "raw":
        columns |= {
            "null_bias": relative(cells["flipped_squared_bias"]),
            "null_root_variance": relative(cells["flipped_variance"]),
            "null_share": cells["flipped_squared_bias"] / inexact,
            "flip_p": cells["flip_p"].where(inexact.notna()),
        }
    numbers = {name: steady(values) for name, values in columns.items()}
    return cells[[*CELL, "n_models"]].assign(**numbers).reset_index(drop=True)


def complete(cells: pd.DataFrame, compared: str = "algorithm") -> pd.DataFrame:
    """The cells of the blocks in which every compared algorithm (or noise level) is present.

    All are compared if that leaves ``MIN_PROBLEMS`` problems. If not, those with the fewest cells
    are left out until it does, or failing that, until one block remains. Empty if no two meet.
    """
    block = [column for column in CELL if column != compared]
    order = cells.groupby(compared).size().sort_values(ascending=False, kind="stable").index
    for needed in (MIN_PROBLEMS, 1):
        for number in range(len(order), 1, -1):
            kept = cells[cells[compared].isin(order[:number])]
            kept = kept[kept.groupby(block)[compared].transform("size") == number]
            if kept["dataset"].nunique() >= needed:
                return kept
    return cells.iloc[:0]


def coverage(study_cells: pd.DataFrame) -> pd.DataFrame:
    """A row per noise level: its cells, how many are too short, and the blocks that remain."""
    rows = []
    for level, cells in study_cells.groupby("target_noise"):
        blocks = complete(cells[cells["n_models"] >= MIN_RUNS])
        compared = set(blocks["algorithm"])
        fewest, most = cells["n_models"].min(), cells["n_models"].max()
        rows.append(
            {
                "noise": level,
                "cells": len(cells),
                "models per cell": f"{most}" if fewest == most else f"{fewest} to {most}",
                "short cells": int((cells["n_models"] < MIN_RUNS).sum()),
                "algorithms ranked": len(compared),
                "complete blocks": blocks["dataset"].nunique(),
                "not ranked": ", ".join(sorted(set(cells["algorithm"]) - compared)) or "none",
            }
        )
    return pd.DataFrame(rows)


def fullest_level(study_cells: pd.DataFrame) -> float:
    """The highest noise level among those that have nearly the most cells to compare."""
    long = (study_cells["n_models"] >= MIN_RUNS).groupby(study_cells["target_noise"]).sum()
    return float(long[long >= 0.9 * long.max()].index.max())


def sizes(cells: pd.DataFrame) -> pd.DataFrame:
    """A row per algorithm: its median size both ways, and the median of their ratio."""
    both = cells.assign(ratio=cells["size"] / cells["nodes"])
    table = both.groupby("algorithm", as_index=False)[["size", "nodes", "ratio"]].median()
    return table.sort_values("nodes", kind="stable", ignore_index=True)
