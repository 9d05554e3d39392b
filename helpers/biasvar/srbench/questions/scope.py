"""Can a page's data answer the study's questions, and what did it leave out?"""

import pandas as pd

from biasvar.srbench.runs.equal_terms import OTHER_ROWS, SPARE
from biasvar.srbench.stats.intervals import MIN_PROBLEMS
from biasvar.srbench.stats.measures import MIN_RUNS, complete_blocks
from biasvar.srbench.study import Study


def set_aside(runs: pd.DataFrame) -> list[str]:
    """What was done to compare ``runs`` on equal terms, as plain text."""
    found = []
    for (source, detail), own in runs[runs["status"].eq(OTHER_ROWS)].groupby(["source", "detail"]):
        found.append(
            f"{len(own):,} runs of {source} are left out, because they were {detail}. "
            "Train them with the same --rows."
        )
    if spare := runs["status"].eq(SPARE).sum():
        found.append(
            f"{spare:,} runs are set aside, so that all algorithms have equally many on a problem: "
            "fewer models would seem to vary less."
        )
    return found


def shortfalls(study: Study) -> list[str]:
    """What a reader must be told before any comparison of its algorithms, as plain text."""
    cells, found = study.cells, []
    blocks = complete_blocks(cells[cells["n_models"] >= MIN_RUNS])
    problems = blocks["dataset"].nunique()
    if problems < MIN_PROBLEMS:
        found.append(
            f"This data is too small to compare algorithms. That takes {MIN_PROBLEMS} problems on "
            f"which two of them have {MIN_RUNS} models each, and it has {problems}."
        )
    if blocks.empty:
        return found
    compared = cells["algorithm"].isin(blocks["algorithm"])
    for name, own in cells[~compared].groupby("algorithm"):
        lack = "too few runs"
        if (levels := set(own["target_noise"])) < set(blocks["target_noise"]):
            lack = "runs only at noise " + ", ".join(f"{level:g}" for level in sorted(levels))
        found.append(f"{name} has {lack}, so comparisons over all noise levels leave it out.")
    if len(blocks) < compared.sum():
        found.append(
            f"Only {len(blocks):,} of {len(cells):,} cells enter the comparisons over all noise "
            "levels. The rest have too few models, or lack a counterpart in another algorithm."
        )
    return found
