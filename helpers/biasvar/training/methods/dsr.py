"""DSR (Petersen et al. 2021), from SRBench's fork of its authors' source. It needs Python 3.7."""

from __future__ import annotations

from typing import Any

import numpy as np
from dsr import DeepSymbolicOptimizer
from pkg_resources import get_distribution
from sklearn.base import BaseEstimator


class _DSR(BaseEstimator):  # type: ignore[misc]
    """The package's own regressor takes no seed, and keeps its budget in a nested table."""

    def __init__(self, n_samples: int = 1000, batch_size: int = 1000, random_state: int = 0):
        self.n_samples, self.batch_size, self.random_state = n_samples, batch_size, random_state

    def fit(self, X: Any, y: Any) -> _DSR:
        # No function set means the default one, as in SRBench: it has no constants.
        task = {"task_type": "regression", "name": "", "function_set": None, "dataset": (X, y)}
        prior: dict[str, Any] = {name: {} for name in ("inverse", "trig", "const")}
        prior.update(length={"min_": 4, "max_": 30}, repeat={"tokens": "const", "max_": 3})
        training = {"n_samples": self.n_samples, "batch_size": self.batch_size, **_TRAINING}
        search = DeepSymbolicOptimizer(
            {"task": task, "prior": prior, "training": training, "controller": _CONTROLLER}
        )
        self.program_ = search.train(self.random_state)["program"]
        search.sess.close()
        return self

    def predict(self, X: Any) -> Any:
        return self.program_.execute(X)


_TRAINING = {
    "alpha": 0.5,
    "epsilon": 0.05,
    "baseline": "R_e",
    "b_jumpstart": False,
    "complexity_weight": 0.0,
    "const_optimizer": "scipy",
    "early_stopping": True,
    "hof": None,
    "summary": False,
    "verbose": False,
}
_CONTROLLER = {
    "learning_rate": 0.0005,
    "entropy_weight": 0.005,
    "observe_action": False,
    "embedding_size": 8,
    "max_length": 30,
    "summary": False,
}

# Numba compiles at the first fit. That is start-up, and no part of a run's time.
_DSR(n_samples=20, batch_size=20).fit(np.eye(3) + 1, np.arange(3.0))

version = f"dsr {get_distribution('dsr').version}"
est = _DSR()
budgets = {
    "small": {"batch_size": 250, "n_samples": 1000},
    "medium": {"batch_size": 1000, "n_samples": 30_000},
    "large": {"batch_size": 1000, "n_samples": 290_000},
    "srbench": {"batch_size": 1000, "n_samples": 1_000_000},
}
effort = "n_samples"


def model(est: _DSR) -> str:
    return str(est.program_.sympy_expr)


def complexity(est: _DSR) -> int:
    return len(est.program_.traversal)
