"""SRBench's Feynman problems, and the study of the models trained on them."""

from biasvar.srbench.problems import Problem, load_problems

__all__ = ["Problem", "load_problems"]
