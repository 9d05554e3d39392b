"""AFP_FE: AFP with co-evolved fitness estimates (Schmidt and Lipson 2008), in ellyn."""

from . import _ellyn

version, model, complexity = _ellyn.version, _ellyn.model, _ellyn.complexity
est = _ellyn.estimator(
    selection="afp",
    EstimateFitness=True,
    FE_pop_size=100,
    FE_ind_size=10,
    FE_train_size=10,
    FE_train_gens=10,
    FE_rank=True,
)
budgets = {
    "small": {"popsize": 100, "g": 50},
    "medium": {"popsize": 500, "g": 65},
    "large": {"popsize": 1200, "g": 170},
    # SRBench multiplies 353 generations by rows / FE_ind_size, so its time limit ends the run.
    "srbench": {"popsize": 1414, "g": 353_000, "time_limit": 8 * 3600},
}
effort = "g"
