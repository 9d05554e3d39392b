"""SRBench's Feynman problems, and the study of the models trained on them."""

from biasvar.srbench.problems import Problem, load_problems
from biasvar.srbench.runs.sources import name_of_all as source_name
from biasvar.srbench.study import SMALL_BUDGET, Study, load_study

__all__ = [
    "SMALL_BUDGET",
    "Problem",
    "Study",
    "load_problems",
    "load_study",
    "source_name",
    "stats",
]
