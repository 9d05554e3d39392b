"""The runs in data/: are they what their libraries said, and what data/README.md says?"""

import functools
import re

import numpy as np
import pandas as pd
import pytest

from biasvar._paths import DATA
from biasvar.srbench import load_problems, protocol, run_files
from biasvar.symbolic import parse
from biasvar.training.algorithms import BUILT_IN

PROBLEMS = load_problems()
PRINTS_ROUNDED = ("GP-GOMEA", "AFP", "AFP_FE", "EPLEX")
SHORT_OF_THE_GOAL = pytest.mark.xfail(
    reason="six decimals of the outer scaling are too few at low noise; see data/README.md",
    raises=AssertionError,
    strict=True,
)


def stored(algorithm):
    return pd.DataFrame(run_files.read(DATA / "runs" / algorithm))


@np.errstate(all="ignore")
def agrees(run, predictions, data):
    rmse, reported = np.sqrt(np.mean((predictions - data.y_test) ** 2)), np.sqrt(run.mse_test)
    if not np.isfinite(reported):
        # A model can be undefined on a test row. Its string must then be so too.
        return not np.isfinite(rmse)
    return abs(rmse - reported) <= max(0.05 * reported, 1e-5 * data.y_test.std())


@functools.cache
def misses(algorithm):
    """The runs whose string lacks their library's test error, and their share of the good runs."""
    runs, found = stored(algorithm).query("failure.isna()"), []
    for (name, seed), group in runs.groupby(["dataset", "random_state"]):
        data = protocol.draw(PROBLEMS[name], 0, seed, rows=10)
        for run in group.itertuples():
            model = parse(run.symbolic_model, PROBLEMS[name].variables, run.dialect)
            if not agrees(run, model.predict(data.X_test), data):
                found.append(run)
    return found, len(found) / len(runs)


@pytest.mark.parametrize("algorithm", BUILT_IN)
def test_an_algorithm_has_every_problem_under_one_documented_version(algorithm):
    runs = stored(algorithm)
    assert set(runs["dataset"]) == set(PROBLEMS)
    assert runs["failure"].isna().mean() > 0.95
    assert runs["version"].nunique() == runs["params"].nunique() == 1
    assert runs["version"][0] in (DATA / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "algorithm",
    [pytest.param(a, marks=[SHORT_OF_THE_GOAL] if a == "GP-GOMEA" else []) for a in BUILT_IN],
)
def test_stored_strings_have_their_librarys_test_error(algorithm):
    assert misses(algorithm)[1] <= (0.05 if algorithm in PRINTS_ROUNDED else 0.01)


def test_every_miss_of_gp_gomea_is_the_rounding_of_its_outer_scaling():
    """Its models are a + b*f, with a and b from least squares on the training rows."""
    runs, _ = misses("GP-GOMEA")
    assert runs
    for run in runs:
        problem = PROBLEMS[run.dataset]
        data = protocol.draw(problem, run.target_noise, run.random_state, rows=500)
        *printed, inner = re.match(r"(-?[\d.]+)\+(-?[\d.]+)\*(.*)", run.symbolic_model).groups()
        f = parse(inner, problem.variables, run.dialect)
        values = f.predict(data.X_train)
        b = np.cov(values, data.y_train)[0, 1] / values.var(ddof=1)
        a = data.y_train.mean() - b * values.mean()
        assert [a, b] == pytest.approx(list(map(float, printed)), abs=5.1e-7)
        assert agrees(run, a + b * f.predict(data.X_test), data)


def test_the_runs_are_small_enough_to_ship():
    assert sum(path.stat().st_size for path in (DATA / "runs").rglob("*.parquet")) < 15e6
