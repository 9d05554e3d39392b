"""How much of an algorithm's error is bias, and how that changes with noise."""

import pandas as pd

from biasvar.srbench.stats import intervals
from biasvar.srbench.stats.measures import complete_blocks

SHARES = ("share", "null_share", "corrected_share")
FLIP_LEVEL = 0.1
"""Five models have 16 patterns of signs, so their test can reach 0.1, but not 0.05."""


def bias_shares(cells: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A row per algorithm and kind of share: the median over its cells that have any error."""
    return intervals.medians_by(cells.dropna(subset="share"), ["algorithm"], SHARES, seed)


def sign_flip_results(cells: pd.DataFrame) -> pd.DataFrame:
    """A row per algorithm: its exact cells, and the share of the rest with bias beyond the null."""
    exact = cells["share"].isna()
    marked = cells.assign(exact=exact, beyond=(cells["flip_p"] <= FLIP_LEVEL).mask(exact))
    groups = marked.astype({"beyond": float}).groupby("algorithm", as_index=False)
    return groups.agg(cells=("exact", "size"), exact=("exact", "sum"), beyond=("beyond", "mean"))


def medians_by_noise(cells: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Medians by algorithm and noise level, on the problems that it has at each of its levels."""
    rows: list[tuple[object, ...]] = [
        (algorithm, level, column, *intervals.median_estimate(group, column, seed))
        for algorithm, own in cells.groupby("algorithm")
        for level, group in complete_blocks(own, "target_noise").groupby("target_noise")
        for column in ("bias", "root_variance", "corrected_share")
    ]
    return intervals.estimate_table(rows, "algorithm", "target_noise", "measure")


def changes_with_noise(cells: pd.DataFrame, seed: int) -> pd.DataFrame:
    """From each algorithm's lowest noise level to its highest, paired by problem.

    The median factor by which each error grows, and the median change in the corrected share.
    """
    errors = ["rmse", "bias", "root_variance"]
    rows: list[tuple[object, ...]] = []
    for algorithm, own in cells.groupby("algorithm"):
        paired = complete_blocks(own, "target_noise").set_index("dataset")
        if paired.empty:
            continue
        ends = paired["target_noise"].min(), paired["target_noise"].max()
        quiet, noisy = (paired[paired["target_noise"] == level] for level in ends)
        change = (noisy[errors] / quiet[errors]).assign(
            corrected_share=noisy["corrected_share"] - quiet["corrected_share"], target_noise=0
        )
        rows += [
            (
                algorithm,
                *ends,
                column,
                *intervals.median_estimate(change.reset_index(), column, seed),
            )
            for column in (*errors, "corrected_share")
        ]
    return intervals.estimate_table(rows, "algorithm", "from_noise", "to_noise", "measure")
