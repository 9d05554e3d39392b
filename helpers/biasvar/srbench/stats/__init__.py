"""Statistics over the study's cells, as numbers. docs/claims.md defines each of them."""

from biasvar.srbench.stats.checks import recorded_errors
from biasvar.srbench.stats.correlations import (
    correlations_without_each,
    difficulty_correlations,
    partial_correlations,
    scaled_ranks,
    size_correlations,
    term_correlations,
)
from biasvar.srbench.stats.intervals import MIN_PROBLEMS, estimate_in, medians_by
from biasvar.srbench.stats.measures import (
    complete_blocks,
    fullest_level,
    median_sizes,
    relative_errors,
)
from biasvar.srbench.stats.ranks import (
    friedman_table,
    mean_ranks,
    median_measures,
    overall_ranks,
    pair_table,
    pareto_front,
    rank_tests,
)
from biasvar.srbench.stats.shares import (
    bias_shares,
    changes_with_noise,
    medians_by_noise,
    sign_flip_results,
)

__all__ = [
    "MIN_PROBLEMS",
    "bias_shares",
    "changes_with_noise",
    "complete_blocks",
    "correlations_without_each",
    "difficulty_correlations",
    "estimate_in",
    "friedman_table",
    "fullest_level",
    "mean_ranks",
    "median_measures",
    "median_sizes",
    "medians_by",
    "medians_by_noise",
    "overall_ranks",
    "pair_table",
    "pareto_front",
    "partial_correlations",
    "rank_tests",
    "recorded_errors",
    "relative_errors",
    "scaled_ranks",
    "sign_flip_results",
    "size_correlations",
    "term_correlations",
]
