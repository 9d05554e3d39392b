"""ITEA (de França and Aldeia 2021), from the authors' Python package ``itea``."""

import sys
from importlib import metadata
from typing import Any

import numpy as np
from itea.regression import ITEA_regressor, ITExpr_regressor


def _mean_squared_error(a: Any, b: Any, squared: bool) -> float:
    return float(np.mean((a - b) ** 2) ** (1 if squared else 0.5))


# The package passes `squared=`, which scikit-learn 1.6 removed.
vars(sys.modules[ITExpr_regressor.__module__])["mean_squared_error"] = _mean_squared_error
# After the search it computes feature importances, with calls that current scikit-learn refuses.
ITEA_regressor._explain_bestsol = lambda *_: None

version = f"itea {metadata.version('itea')}"
est = ITEA_regressor(
    tfuncs={
        "id": lambda x: x,
        "tanh": np.tanh,
        "sin": np.sin,
        "cos": np.cos,
        "log": np.log,
        "exp": np.exp,
        "sqrtAbs": lambda x: np.sqrt(np.abs(x)),
    },
    expolim=(-1, 1),
    max_terms=2,
)
budgets = {
    "small": {"popsize": 60, "gens": 35},
    "medium": {"popsize": 400, "gens": 100},
    "large": {"popsize": 1130, "gens": 280},
    "srbench": {"popsize": 1414, "gens": 707},
}
effort = "gens"


def model(est: ITEA_regressor) -> str:
    """The package's notation, without its rounding."""
    best = est.bestsol_
    terms = []
    for weight, (function, powers) in zip(best.coef_, best.expr, strict=True):
        factors = [f"x_{i}" if p == 1 else f"x_{i}^{p}" for i, p in enumerate(powers) if p]
        terms.append(f"{float(weight)!r}*{function}({' * '.join(factors) or 1})")
    return " + ".join([*terms, repr(float(best.intercept_))])


def complexity(est: ITEA_regressor) -> int:
    return int(est.bestsol_.complexity())
