"""Can a search be too long? docs/ladder.md has the definitions."""

import numpy as np
import pandas as pd

from biasvar.srbench import protocol
from biasvar.srbench.cells import CELL, points
from biasvar.srbench.problems import load_problems
from biasvar.srbench.runs import audit
from biasvar.srbench.stats.intervals import without_round_off
from biasvar.srbench.study import Study

__all__ = ["against_noise"]


def against_noise(study: Study, cells: pd.DataFrame) -> pd.DataFrame:
    """From ``rung_cells``, a row for each algorithm and problem that has noise and two rungs.

    ``short`` and ``long`` are the RMSE on its lowest and its highest rung, in standard deviations
    of the noise. ``training``, ``rmse`` and ``root_variance`` are factors from one to the other.
    """
    keys, problems = [*CELL, "budget"], load_problems()
    used = study.runs[study.runs["status"].isin(audit.USED)]
    training = used["mse_train"].astype(float).groupby([used[key] for key in keys]).median() ** 0.5
    truths = {
        name: points(problems[name], study.points, study.seed, protocol.STUDY)[1]
        for name in cells["dataset"].unique()
    }
    rms = {name: np.sqrt(np.mean(truth**2)) for name, truth in truths.items()}
    cells = cells[cells["target_noise"] > 0].sort_values("budget", kind="stable")
    noise = cells["target_noise"] * cells["dataset"].map(rms).astype(float) / cells["truth_sd"]
    cells = cells.assign(
        in_noise=without_round_off(cells["rmse"] / noise),
        training=training.where(training > 0).reindex(cells.set_index(keys).index).to_numpy(),
    )
    low, high = cells.groupby(CELL).first(skipna=False), cells.groupby(CELL).last(skipna=False)
    factors = ["training", "rmse", "root_variance"]
    ends = (high[factors] / low[factors]).assign(short=low["in_noise"], long=high["in_noise"])
    return ends[high["budget"] > low["budget"]].reset_index()
