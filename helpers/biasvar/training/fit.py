"""One fit: train, print the model, and score it with the library's own predictions."""

import inspect
import random
import time
from typing import Any

import numpy as np

from biasvar.srbench import catalogue, protocol
from biasvar.training import algorithms


def fit(
    algorithm: str, budget: str, rows: int, problem: str, noise: float, seed: int, search_seed: int
) -> dict[str, Any]:
    method = algorithms.load(algorithm)
    data = catalogue.draw(problem, noise, seed, rows)
    est = algorithms.estimator(algorithm, budget)
    _seed(method, est, protocol.library_seed(problem, seed, search_seed))

    # Every library gets row-major copies: some assume that order, and some edit their input.
    X_train, y_train = data.X_train.copy(), data.y_train.copy()
    if hasattr(method, "pre_train"):
        method.pre_train(est, X_train, y_train)
    cpu, wall = time.process_time(), time.perf_counter()
    est.fit(X_train, y_train)
    result: dict[str, Any] = {
        "process_time": round(time.process_time() - cpu, 2),
        "time_time": round(time.perf_counter() - wall, 2),
    }

    takes_X = "X" in inspect.signature(method.model).parameters
    result["symbolic_model"] = str(method.model(est, X_train) if takes_X else method.model(est))
    if getattr(method, "complexity", None):
        result["model_size"] = int(method.complexity(est))
    for part, X, y in (("train", data.X_train, data.y_train), ("test", data.X_test, data.y_test)):
        errors = np.asarray(est.predict(X.copy()), dtype=float).reshape(y.shape) - y
        result[f"mse_{part}"] = float(np.mean(errors**2))
        result[f"mae_{part}"] = float(np.mean(np.abs(errors)))
        result[f"r2_{part}"] = float(1 - np.mean(errors**2) / np.var(y))
    return result


def _seed(method: Any, est: Any, value: int) -> None:
    random.seed(value)
    np.random.seed(value)  # noqa: NPY002 - for libraries that draw from the global generator
    if callable(getattr(method, "seed", None)):
        method.seed(est, value)
    else:
        names = [name for name in est.get_params() if name.split("__")[-1] == "random_state"]
        est.set_params(**dict.fromkeys(names, value))
