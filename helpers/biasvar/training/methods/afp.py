"""AFP: age-fitness Pareto optimisation (Schmidt and Lipson 2011), as ellyn implements it."""

from . import _ellyn

version, model, complexity = _ellyn.version, _ellyn.model, _ellyn.complexity
est = _ellyn.estimator(selection="afp")
budgets = {
    "small": {"popsize": 100, "g": 50},
    "medium": {"popsize": 500, "g": 65},
    "large": {"popsize": 1200, "g": 170},
    "srbench": {"popsize": 1414, "g": 353, "time_limit": 8 * 3600},
}
effort = "g"
