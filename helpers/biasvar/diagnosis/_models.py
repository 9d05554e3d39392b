"""The estimators of a diagnosis: the user's, the standard ones, and variants of a setting."""

import math
import runpy
import sys
import traceback
from collections.abc import Iterator, Mapping
from numbers import Real
from pathlib import Path
from typing import Any

from sklearn import dummy, ensemble, linear_model, tree
from sklearn.pipeline import Pipeline

from biasvar.resampling.fitting import kind

CONSTANT = "constant guess"
RIVALS = (CONSTANT, "linear model", "boosted trees")
"""The standard models that every diagnosis tries."""
_STANDARD = ("unpruned tree", "random forest", *RIVALS)

# A setting, and the factors that make the model richer. Their inverses make it simpler.
_SETTINGS: dict[str, tuple[float, ...]] = {
    "num_leaves": (3, 8),
    "max_leaf_nodes": (3, 8),
    "max_depth": (1.5, 2.5, 5),
    "learning_rate": (3, 10),
    "min_samples_leaf": (1 / 4, 1 / 16, 1 / 64),
    "n_neighbors": (1 / 2, 1 / 5, 1 / 15),
    "C": (10, 100),
    "alpha": (0.1, 0.01, 0.001),
    "n_knots": (2, 4),
    "degree": (1.5, 2, 3),
}
_FRACTIONAL = ("learning_rate", "C", "alpha")
_XGBOOST_DEFAULTS = {"max_depth": 6, "learning_rate": 0.3}
_MAX_SETTINGS = 3
_MAX_MONOMIALS = 2000


def named(estimator: Any) -> dict[str, Any]:
    """Estimators by name, from one, a dict of them, or the path of a file that defines either."""
    if isinstance(estimator, str | Path):
        estimator = _from_file(Path(estimator).expanduser())
    models = estimator if isinstance(estimator, Mapping) else {"your model": estimator}
    if not models:
        raise ValueError("estimator is an empty dict; give it at least one estimator by name")
    for model in models.values():
        kind(model)
    return {str(name): model for name, model in models.items()}


def _from_file(path: Path) -> Any:
    example = "such as estimator = Ridge(), or a dict of estimators by name"
    if path.suffix.lower() != ".py" or not path.is_file():
        raise ValueError(f"there is no Python file {str(path)!r}; it must define one, {example}")
    # As for a script, so that it can import its neighbours, in worker processes too.
    sys.path.append(str(path.resolve().parent))
    try:
        names = runpy.run_path(str(path))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise ValueError(f"{path.name}{''.join(lines[-1:])}: {cause(error)}") from error
    if "estimator" not in names:
        raise ValueError(f"{path.name} must define estimator, {example}")
    return names["estimator"]


def cause(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"


def standard(classify: bool, loss: str, balanced: bool, rows: int) -> dict[str, Any]:
    """Five models without a pipeline. The first stands in where the user gives none."""
    size = {"max_iter": 50, "max_leaf_nodes": 15, "min_samples_leaf": min(rows // 20 + 1, 20)}
    boosting = size | {"early_stopping": False}
    if classify:
        weights = {"class_weight": "balanced" if balanced else None}
        even = balanced and loss != "zero_one"
        models = (
            tree.DecisionTreeClassifier(**weights),
            ensemble.RandomForestClassifier(30, **weights),
            dummy.DummyClassifier(strategy="uniform" if even else "prior"),
            linear_model.LogisticRegression(max_iter=1000, **weights),
            ensemble.HistGradientBoostingClassifier(**boosting, **weights),
        )
    else:
        fit = "poisson" if loss == "poisson" else "squared_error"
        models = (
            tree.DecisionTreeRegressor(criterion=fit),
            ensemble.RandomForestRegressor(30, criterion=fit, max_features=1 / 3),
            dummy.DummyRegressor(),
            linear_model.PoissonRegressor(alpha=1e-3) if fit == "poisson" else linear_model.Ridge(),
            ensemble.HistGradientBoostingRegressor(loss=fit, **boosting),
        )
    return dict(zip(_STANDARD, models, strict=True))


def takes_the_table(estimator: Any) -> bool:
    """Whether the estimator is a pipeline, or a search or other wrapper around one."""
    inner = getattr(estimator, "estimator", getattr(estimator, "regressor", None))
    return isinstance(estimator, Pipeline) or (inner is not None and takes_the_table(inner))


def variants(estimator: Any, width: int) -> Iterator[tuple[bool, str, Any]]:
    """Changes of one setting: whether it makes the model richer, its full name, and its value."""
    settings, found = estimator.get_params(), []
    # A search would overrule the change, and has made its own.
    if any(name.endswith(("param_grid", "param_distributions")) for name in settings):
        return
    for short in _SETTINGS:
        for name in (name for name in settings if name.rpartition("__")[2] == short):
            owner = settings.get(name.rpartition("__")[0], estimator)
            found.append((name, _values(owner, short, settings[name], width)))
    for name, values in [one for one in found if one[1]][:_MAX_SETTINGS]:
        yield from ((richer, name, value) for value, richer in values.items())


def _values(owner: Any, name: str, value: Any, width: int) -> dict[float, bool]:
    if value is None and type(owner).__name__.startswith("XGB"):
        value = _XGBOOST_DEFAULTS.get(name)
    if name == "max_depth" and value in (None, -1, 0):
        return dict.fromkeys((3, 5, 8), False)
    kernel = getattr(owner, "kernel", "poly")
    if not isinstance(value, Real) or (name == "degree" and kernel != "poly"):
        return {}
    least = 2 if name in ("num_leaves", "max_leaf_nodes", "n_knots") else 1
    values = {}
    for factor in _SETTINGS[name]:
        for new, richer in ((float(value) * factor, True), (float(value) / factor, False)):
            whole = name not in _FRACTIONAL and not isinstance(value, float)
            values[max(round(new), least) if whole else float(f"{new:.2g}")] = richer
    return {
        new: richer
        for new, richer in sorted(values.items())
        if new != value
        and not (name == "learning_rate" and new > 1)
        and not (
            name == "degree" and richer and math.comb(width + int(new), width) > _MAX_MONOMIALS
        )
    }
