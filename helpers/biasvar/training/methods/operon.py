"""Operon (Burlacu, Kronberger and Kommenda 2020), from the package ``pyoperon``."""

from importlib import metadata

from pyoperon.sklearn import SymbolicRegressor

version = f"pyoperon {metadata.version('pyoperon')}"
est = SymbolicRegressor(
    allowed_symbols="add,sub,mul,div,exp,log,sin,cos,sqrt,square,constant,variable",
    optimizer_iterations=5,
    objectives=["r2"],
    max_length=50,
    max_depth=10,
    tournament_size=5,
    generations=100_000,
    n_threads=1,
)
budgets = {
    "small": {"population_size": 100, "pool_size": 100, "max_evaluations": 30_000},
    "medium": {"population_size": 500, "pool_size": 500, "max_evaluations": 180_000},
    "large": {"population_size": 500, "pool_size": 500, "max_evaluations": 1_000_000},
    "srbench": {"population_size": 500, "pool_size": 500, "max_evaluations": 1_000_000},
}
effort = "max_evaluations"


def model(est: SymbolicRegressor) -> str:
    return str(est.get_model_string(est.model_, 20))


def complexity(est: SymbolicRegressor) -> int:
    return int(est.stats_["model_complexity"])
