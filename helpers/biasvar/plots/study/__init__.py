"""The figures of the symbolic regression study."""

from biasvar.plots.study._audit import reported_against_recomputed, rounding_effect
from biasvar.plots.study._budgets import (
    against_seconds,
    budget_paths,
    gap_by_budget,
    long_against_noise,
    moving_budget,
    order_by_budget,
    shares_by_budget,
    short_against_long,
    solution_rates,
    terms_by_budget,
)
from biasvar.plots.study._captions import about
from biasvar.plots.study._cells import one_problem, problem_map, the_idea, worked_cell
from biasvar.plots.study._harder import inside_and_outside, size_against_variance, terms_by_problem
from biasvar.plots.study._ranks import (
    beside_published,
    critical_differences,
    mean_ranks,
    median_measures,
)
from biasvar.plots.study._searches import (
    averaging,
    by_training_set,
    look_against_behaviour,
    search_shares,
)
from biasvar.plots.study._sizes import correlations, held_fixed, left_out, pareto, three_units
from biasvar.plots.study._terms import against_error, against_recorded, bias_shares, noise_trend

__all__ = [
    "about",
    "against_error",
    "against_recorded",
    "against_seconds",
    "averaging",
    "beside_published",
    "bias_shares",
    "budget_paths",
    "by_training_set",
    "correlations",
    "critical_differences",
    "gap_by_budget",
    "held_fixed",
    "inside_and_outside",
    "left_out",
    "long_against_noise",
    "look_against_behaviour",
    "mean_ranks",
    "median_measures",
    "moving_budget",
    "noise_trend",
    "one_problem",
    "order_by_budget",
    "pareto",
    "problem_map",
    "reported_against_recomputed",
    "rounding_effect",
    "search_shares",
    "shares_by_budget",
    "short_against_long",
    "size_against_variance",
    "solution_rates",
    "terms_by_budget",
    "terms_by_problem",
    "the_idea",
    "three_units",
    "worked_cell",
]
