"""The runs in data/: are they what their libraries said, and what data/README.md says?"""

import ast
import itertools
import re

import nbformat
import numpy as np
import pandas as pd
import papermill
import pytest
from typer.testing import CliRunner

from biasvar._common.paths import DATA, NOTEBOOKS
from biasvar.cli import app
from biasvar.report import output_metadata
from biasvar.srbench import algorithms, load_problems, load_study, protocol
from biasvar.srbench.questions import solutions
from biasvar.srbench.runs import run_files
from biasvar.symbolic import parse
from biasvar.symbolic._operators import Operator

PROBLEMS = load_problems()
ON_THE_GRID = [name for name in algorithms.PAPERS if name not in ("DSR", "AIFeynman")]
LADDER = sorted(
    path.relative_to(DATA).as_posix()
    for path in [*DATA.glob("ladder/*/*"), *DATA.glob("large-budget/*")]
)
RESTARTS = [f"medium-searches/{name}" for name in algorithms.PAPERS]
PRINTS_ROUNDED = ("GP-GOMEA", "AFP", "AFP_FE", "EPLEX", "RILS-ROLS")


def budget_and_algorithm(folder):
    return folder.replace("large-budget", "large").split("/")[-2:]


def stored(algorithm):
    return pd.DataFrame(run_files.read(DATA / "small-budget" / algorithm))


@np.errstate(all="ignore")
def agrees(values, truth, run):
    rmse, reported = np.sqrt(np.mean((values - truth) ** 2)), np.sqrt(run.mse_test)
    return abs(rmse - reported) <= 0.05 * reported or abs(rmse - reported) <= 1e-5 * truth.std()


@np.errstate(all="ignore")
def in_single_precision(model, X):
    """As Operon computes. Next to a singularity, that can halve the error of a whole test set."""
    stack = []
    for node in model.program:
        if isinstance(node, Operator):
            value = node.value(*reversed([stack.pop() for _ in node.slopes]))
        else:
            value = X[:, node] if isinstance(node, int) else node
        stack.append(np.float32(value))
    return stack.pop().astype(float)


@pytest.mark.parametrize("algorithm", ON_THE_GRID)
def test_an_algorithm_has_every_problem_under_one_documented_version(algorithm):
    runs = stored(algorithm)
    assert set(runs["dataset"]) == set(PROBLEMS)
    assert runs["failure"].isna().mean() > 0.95
    assert runs["version"].nunique() == runs["params"].nunique() == 1
    assert runs["version"][0] in (DATA / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("algorithm", ON_THE_GRID)
def test_an_algorithm_has_the_whole_grid_and_eight_good_runs_in_most_experiments(algorithm):
    runs = stored(algorithm)
    cell = ["dataset", "target_noise"]
    grid = itertools.product(PROBLEMS, (0, 0.001, 0.01, 0.1), range(10))
    assert sorted(runs[[*cell, "random_state"]].itertuples(index=False)) == sorted(grid)
    runs["good"] = runs["failure"].isna() & np.isfinite(runs["mse_test"].astype(float))
    assert (runs.groupby(cell)["good"].sum() >= 8).mean() >= 0.95


def share_that_agree(runs):
    """Of each algorithm and budget: the strings that give their library's error on its rows."""
    same = {}
    for (name, seed), own in runs.groupby(["dataset", "random_state"]):
        data = protocol.draw(PROBLEMS[name], 0, seed, rows=10)
        for run in own.itertuples():
            model = parse(run.symbolic_model, PROBLEMS[name].variables, run.dialect)
            same[run.Index] = agrees(model.predict(data.X_test), data.y_test, run)
            if not same[run.Index] and run.algorithm == "Operon" and run.budget != "small":
                same[run.Index] = agrees(in_single_precision(model, data.X_test), data.y_test, run)
    return pd.Series(same).groupby([runs["algorithm"], runs["budget"]]).mean()


@pytest.mark.parametrize(
    "folder",
    ["small-budget", "ladder", "large-budget", "medium-searches", "repeated-searches", "rows"],
)
def test_stored_strings_have_their_librarys_test_error(folder):
    runs = pd.concat(map(pd.read_parquet, DATA.glob(f"{folder}/**/*.parquet")), ignore_index=True)
    runs = runs[runs["failure"].isna()]
    # A model can be undefined on a test row, and then its library reports no error.
    assert np.isfinite(runs["mse_test"]).mean() > 0.98
    for (algorithm, _), share in share_that_agree(runs[np.isfinite(runs["mse_test"])]).items():
        assert share >= (0.95 if algorithm in PRINTS_ROUNDED else 0.99), algorithm


@pytest.mark.parametrize("source", ["ladder", "medium-searches", "repeated-searches"])
def test_the_audit_keeps_every_algorithm_and_nearly_every_run(source):
    study = load_study(source, equal_terms=False)
    assert not study.algorithms["excluded"].any()
    assert len(study.used) > 0.99 * len(study.runs)


def test_our_longest_runs_are_the_ladders_less_those_without_a_network():
    top, ours = (load_study(source, budget="large") for source in ("ladder", "large-budget"))
    whole = top.cells[top.cells["algorithm"].ne(algorithms.NO_NETWORK)]
    assert len(whole) < len(top.cells)
    pd.testing.assert_frame_equal(ours.cells, whole.reset_index(drop=True))
    assert load_study("large-budget", budget="medium").budgets == ["medium"]


@pytest.mark.parametrize("folder", LADDER)
def test_a_budget_has_one_documented_setting_and_the_problems_of_the_searches(folder):
    runs = pd.DataFrame(run_files.read(DATA / folder))
    assert set(runs["dataset"]) <= set(list(PROBLEMS)[::6])
    (setting,) = set(runs[["budget", "algorithm", "version", "params"]].itertuples(index=False))
    assert budget_and_algorithm(folder) == [setting.budget, setting.algorithm]
    assert setting.version in (DATA / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("folder", LADDER)
def test_a_budget_has_whole_seeds_and_four_fifths_good_runs_in_most_experiments(folder):
    runs = pd.DataFrame(run_files.read(DATA / folder))
    budget, algorithm = budget_and_algorithm(folder)
    seeds = {0.1: 10, 0: 8} if budget == "large" else {0.1: 10}
    seeds = {"AIFeynman": {0.1: 10}, "AIFeynman-whole": {0: 8}}.get(algorithm, seeds)
    cell = ["dataset", "target_noise"]
    cells = itertools.product(list(PROBLEMS)[::6], seeds)
    grid = [(problem, noise, seed) for problem, noise in cells for seed in range(seeds[noise])]
    assert sorted(runs[[*cell, "random_state"]].itertuples(index=False)) == sorted(grid)
    runs["good"] = runs["failure"].isna() & np.isfinite(runs["mse_test"].astype(float))
    enough = runs.groupby(cell)["good"].mean() >= 0.8
    assert enough.groupby("target_noise").mean().min() >= 0.9


def test_the_defaults_give_the_runs_that_notebook_06_shows(tmp_path):
    (notebook,) = NOTEBOOKS.glob("06_*.ipynb")
    shown = papermill.inspect_notebook(notebook)
    names = "source", "points", "seed", "budget", "equal_terms"
    theirs = load_study(**{name: ast.literal_eval(shown[name]["default"]) for name in names})
    ours = load_study()
    pd.testing.assert_frame_equal(ours.cells, theirs.cells)
    CliRunner().invoke(app, ["study", "--out", str(tmp_path / "study.csv")])
    assert list(pd.read_csv(tmp_path / "study.csv")["error"]) == pytest.approx(
        list(theirs.cells["error"])
    )


def test_the_whole_aifeynman_finds_the_most_true_formulas_as_in_srbench():
    study = load_study("large-budget")
    cells = study.cells[study.cells["algorithm"].isin(algorithms.PAPERS)]
    found = solutions.with_solutions(study, cells[cells["target_noise"] == 0])
    rates = found.groupby("algorithm")["solved"].mean()
    assert len(rates) == 10
    assert rates.idxmax() == "AIFeynman"


@pytest.mark.parametrize("folder", RESTARTS)
def test_the_restarts_repeat_the_first_seed_of_the_medium_budget_eight_times(folder):
    runs = pd.DataFrame(run_files.read(DATA / folder))
    grid = itertools.product(list(PROBLEMS)[::6], range(8))
    assert sorted(runs[["dataset", "search_seed"]].itertuples(index=False)) == sorted(grid)
    assert runs["failure"].isna().all()
    medium = pd.DataFrame(run_files.read(DATA / "ladder/medium" / folder.split("/")[1]))
    same = ["dataset", "random_state", "target_noise", "rows", "budget", "version", "params"]
    first = medium[medium["random_state"] == 0]
    assert set(runs[same].itertuples(index=False)) == set(first[same].itertuples(index=False))


@pytest.mark.parametrize("algorithm", [*ON_THE_GRID, "DSR", "RILS-ROLS", "Bingo"])
def test_the_repeated_searches_are_four_on_each_of_four_sets_of_the_medium_budget(algorithm):
    runs = pd.DataFrame(run_files.read(DATA / "repeated-searches" / algorithm))
    keys = ["dataset", "random_state", "search_seed"]
    grid = itertools.product(list(PROBLEMS)[::6], range(4), range(4))
    assert sorted(runs[keys].itertuples(index=False)) == sorted(grid)
    assert runs["failure"].isna().mean() > 0.99
    medium = pd.DataFrame(run_files.read(DATA / "ladder/medium" / algorithm))
    same = ["target_noise", "rows", "budget", "version", "params"]
    assert set(runs[same].itertuples(index=False)) == set(medium[same].itertuples(index=False))


@pytest.mark.parametrize("rows", [2000, 10_000])
@pytest.mark.parametrize("algorithm", ["Operon", "GP-GOMEA"])
def test_more_rows_repeat_the_medium_budget_where_noise_limits_srbench(algorithm, rows):
    published = pd.read_csv(DATA / "srbench_errors.csv", index_col="dataset")[algorithm]
    truths = (PROBLEMS[name].truth(PROBLEMS[name].sample(100_000, 0)) for name in published.index)
    noise = np.array([0.1 * np.sqrt(np.mean(truth**2)) for truth in truths])
    medium = pd.DataFrame(run_files.read(DATA / "ladder/medium" / algorithm))
    medium = medium[medium["dataset"].isin(published.index[published < noise / 10])]
    runs = pd.DataFrame(run_files.read(DATA / "rows" / str(rows) / algorithm))
    same = ["dataset", "random_state", "target_noise", "budget", "version", "params"]
    assert runs[same].values.tolist() == medium.query("random_state < 5")[same].values.tolist()
    assert set(runs["rows"]) == {rows}
    assert runs["failure"].isna().all()


def test_the_data_are_small_enough_to_ship():
    assert sum(path.stat().st_size for path in DATA.rglob("*.*")) < 25e6


def test_the_stored_pages_give_each_claim_one_verdict():
    def stored(number):
        return nbformat.read(next(NOTEBOOKS.glob(f"{number}_*.ipynb")), 4)

    shown = output_metadata.in_cells(stored("00").cells)
    _, *rows = next(one["cells"] for one in shown if one.get("name") == "00_verdicts")
    overview = {claim[0]: verdict.split(":")[0] for claim, *_, verdict in rows}
    assert len(overview) == 7
    pages = nbformat.writes(stored("06")) + nbformat.writes(stored("07"))
    assert overview == dict(re.findall(r"Verdict on claim (\d): ([^.]+)\.", pages))
