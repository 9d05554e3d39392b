"""One long search, or several short ones on the same training set?"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from biasvar._paths import DATA
from biasvar.srbench import protocol
from biasvar.srbench.cells import CELL, points
from biasvar.srbench.problems import load_problems
from biasvar.srbench.runs import audit, sources
from biasvar.srbench.runs.budgets import in_order
from biasvar.srbench.stats.intervals import Floats, without_round_off
from biasvar.srbench.study import Study, load_study

__all__ = ["against_one_long_run", "load_restarts"]

Way = Callable[[Floats, Floats], Floats]
"""One prediction from several, given as (searches, points), and their training errors."""


def load_restarts(source: Sequence[str], points: int, seed: int) -> Study:
    """Like ``load_study``, but ``ladder`` stands for our longest runs with several searches."""
    ours = DATA / ("restarts" if (DATA / "restarts").exists() else "searches")
    paths = [ours if item == "ladder" else item for item in sources.split(source)]
    return load_study(paths, points=points, seed=seed)


def against_one_long_run(ladder: Study, restarts: Study, ways: Mapping[str, Way]) -> pd.DataFrame:
    """A row per cell: the RMSE of each way to combine short runs, over that of one long run.

    The long run is on the ladder's next rung, and had the same training set. Where a cell has
    several such sets, it gives their median. ``seconds`` is the ratio of the two CPU times.
    """
    long, short = (s.runs[s.runs["status"].isin(audit.USED)] for s in (ladder, restarts))
    order, on = in_order([*long["budget"], *short["budget"]]), [*CELL, "random_state"]
    rungs = dict(list(long.groupby(on)))
    problems, rows = load_problems(), []
    for (*key, budget), runs in short.groupby([*on, "budget"]):
        others = rungs.get(tuple(key), long[:0])
        above = others[others["budget"].map(order.index) > order.index(budget)]
        if len(runs) < 2 or above.empty or runs["mse_train"].isna().any():
            continue
        one = above.loc[above["budget"].map(order.index).idxmin()]
        problem = problems[one["dataset"]]
        X, truth = points(problem, ladder.points, ladder.seed, protocol.STUDY)
        stack = np.array(
            [audit.read_model(run, problem).predict(X) for run in (one, *runs.itertuples())]
        )
        shared = audit.defined(stack).all(axis=0)
        stack, truth = stack[:, shared], truth[shared]
        combined = [way(stack[1:], runs["mse_train"].to_numpy(float)) for way in ways.values()]
        errors = np.sqrt(np.mean((np.array([stack[0], *combined]) - truth) ** 2, axis=1))
        errors = np.maximum(errors, audit.EXACT * truth.std())
        seconds = runs["process_time"].sum(skipna=False) / np.float64(one["process_time"])
        ratios = without_round_off([seconds, *errors[1:] / errors[0]])
        rows.append((*key[:3], budget, one["budget"], len(runs), *ratios))
    cell = [*CELL, "short", "long"]
    table = pd.DataFrame(rows, columns=[*cell, "searches", "seconds", *ways])
    highest = table.groupby("algorithm")["short"].transform(lambda own: in_order(own)[-1])
    return table[table["short"] == highest].groupby(cell, as_index=False).median()
