"""The runs in data/: are they what their libraries said, and what data/README.md says?"""

import numpy as np
import pandas as pd
import pytest

from biasvar._paths import DATA
from biasvar.srbench import load_problems, protocol, run_files
from biasvar.symbolic import parse
from biasvar.training.algorithms import BUILT_IN

PROBLEMS = load_problems()
PRINTS_ROUNDED = ("GP-GOMEA", "AFP", "AFP_FE", "EPLEX")


@pytest.mark.parametrize("algorithm", BUILT_IN)
def test_stored_strings_have_their_librarys_test_error(algorithm):
    runs = pd.DataFrame(run_files.read(DATA / "runs" / algorithm))
    assert set(runs["dataset"]) == set(PROBLEMS)
    assert runs["failure"].isna().mean() > 0.95
    assert runs["version"].nunique() == runs["params"].nunique() == 1
    assert runs["version"][0] in (DATA / "README.md").read_text(encoding="utf-8")
    agree = []
    for (name, seed), group in runs[runs["failure"].isna()].groupby(["dataset", "random_state"]):
        data = protocol.draw(PROBLEMS[name], 0, seed, rows=10)
        for run in group.itertuples():
            model = parse(run.symbolic_model, PROBLEMS[name].variables, run.dialect)
            with np.errstate(all="ignore"):
                rmse = np.sqrt(np.mean((model.predict(data.X_test) - data.y_test) ** 2))
            reported = np.sqrt(run.mse_test)
            close = abs(rmse - reported) <= max(0.05 * reported, 1e-5 * data.y_test.std())
            # A model can be undefined on a test row. Its string must then be so too.
            agree.append(close if np.isfinite(reported) else not np.isfinite(rmse))
    assert np.mean(agree) >= (0.95 if algorithm in PRINTS_ROUNDED else 0.99)


def test_the_runs_are_small_enough_to_ship():
    assert sum(path.stat().st_size for path in (DATA / "runs").rglob("*.parquet")) < 15e6
