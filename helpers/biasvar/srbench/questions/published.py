"""SRBench's published standings on the Feynman problems, for comparison with a study's own.

Computed from the median test error and size that SRBench (La Cava et al. 2021) gives for each
algorithm, problem and noise level, among the ten algorithms that the paper keeps.
"""

import pandas as pd

__all__ = ["MEAN_RANKS", "MEDIAN_SIZES", "places"]

LEVELS = (0.0, 0.001, 0.01, 0.1)

MEAN_RANKS = {
    "Operon": (3.32, 2.53, 3.53, 3.86),
    "GP-GOMEA": (2.92, 3.84, 3.35, 3.23),
    "AIFeynman": (2.55, 4.02, 4.67, 8.91),
    "AFP_FE": (4.73, 4.34, 4.02, 3.61),
    "EPLEX": (5.34, 5.02, 4.62, 3.92),
    "AFP": (6.10, 5.78, 5.55, 5.06),
    "gplearn": (6.86, 6.76, 6.77, 6.22),
    "ITEA": (7.22, 7.16, 7.03, 6.45),
    "DSR": (7.88, 7.49, 7.40, 6.91),
    "FFX": (7.95, 8.01, 7.84, 6.81),
}
"""By test error, at each of ``LEVELS``."""

MEDIAN_SIZES = dict(zip(MEAN_RANKS, (87, 44, 16, 58, 61, 43, 18, 20, 12, 261), strict=True))
"""As reported, over all noise levels."""


def places(mean_ranks: pd.DataFrame) -> pd.DataFrame:
    """A study's mean ranks by RMSE and SRBench's, where they share a level and two algorithms.

    The mean ranks are among different algorithms. The places are among those that both have.
    """
    theirs = pd.DataFrame(
        [
            (level, algorithm, rank)
            for algorithm, ranks in MEAN_RANKS.items()
            for level, rank in zip(LEVELS, ranks, strict=True)
        ],
        columns=["target_noise", "algorithm", "published_rank"],
    )
    ours = mean_ranks[mean_ranks["measure"] == "rmse"].rename(columns={"value": "rank"})
    both = ours.drop(columns="measure").astype({"target_noise": float, "algorithm": str})
    both = both.merge(theirs)
    both = both[both.duplicated("target_noise", keep=False)]
    levels = both.groupby("target_noise")
    both = both.assign(place=levels["rank"].rank(), published_place=levels["published_rank"].rank())
    return both.sort_values(["target_noise", "place"], ignore_index=True)
