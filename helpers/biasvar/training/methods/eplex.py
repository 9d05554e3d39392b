"""EPLEX: epsilon-lexicase selection (La Cava, Spector and Danai 2016), in ellyn."""

from . import _ellyn

version, model, complexity = _ellyn.version, _ellyn.model, _ellyn.complexity
est = _ellyn.estimator(selection="epsilon_lexicase")
budgets = {
    "small": {"popsize": 70, "g": 35},
    "medium": {"popsize": 150, "g": 80},
    "large": {"popsize": 420, "g": 215},
    "srbench": {"popsize": 707, "g": 707, "time_limit": 8 * 3600},
}
effort = "g"
