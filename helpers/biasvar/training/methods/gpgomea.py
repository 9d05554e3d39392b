"""GP-GOMEA (Virgolin, Alderliesten, Witteveen and Bosman 2021), built from its authors' source."""

import ctypes
from importlib import metadata

from pyGPGOMEA import GPGOMEARegressor

version = f"pyGPGOMEA {metadata.version('pyGPGOMEA')}"
est = GPGOMEARegressor(
    functions="+_-_*_p/_plog_sqrt_sin_cos",
    gomea=True,
    gomfos="LT",
    ims=False,
    erc=True,
    linearscaling=True,
    initmaxtreeheight=6,
    time=-1,
    parallel=False,
    silent=True,
)
budgets = {
    "small": {"popsize": 40, "generations": 3},
    "medium": {"popsize": 70, "generations": 13},
    "large": {"popsize": 200, "generations": 37},
    "srbench": {"popsize": 1000, "evaluations": 1_000_000, "time": 8 * 3600},
}
effort = "generations"


def seed(est: GPGOMEARegressor, value: int) -> None:
    est.set_params(seed=value)
    # The library seeds Armadillo, but shuffles with the C library's generator.
    ctypes.CDLL(None).srand(value)


def model(est: GPGOMEARegressor) -> str:
    return str(est.get_model())


def complexity(est: GPGOMEARegressor) -> int:
    return int(est.get_n_nodes())
