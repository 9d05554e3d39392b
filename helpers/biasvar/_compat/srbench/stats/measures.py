import pandas as pd

from biasvar.srbench.stats.measures import MIN_RUNS
from biasvar.srbench.stats.measures import complete_blocks as complete
from biasvar.srbench.stats.measures import median_sizes as sizes
from biasvar.srbench.stats.measures import relative_errors as measure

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
