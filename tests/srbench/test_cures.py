"""Pruned runs and the other cures of notebook 13, against answers that are worked out by hand."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest

from biasvar._common.paths import DATA
from biasvar.srbench import load_problems, load_study, protocol
from biasvar.srbench.questions import cures, pruned_runs, pruning_effects, searches
from biasvar.srbench.runs import run_files
from biasvar.symbolic import parse

PROBLEM = load_problems()["feynman_I_12_1"]  # mu*Nn
WAVY = "mu*Nn + 0.3*sin({}*mu)"


def train(folder, formula, seeds=3, searches=1, noise=0.1, algorithm="mine", **more):
    """A folder as from ``biasvar train``, in which ``formula(seed, search)`` was found."""
    for seed, search in itertools.product(range(seeds), range(searches)):
        run = {"algorithm": algorithm, "dataset": PROBLEM.name, "target_noise": noise, "rows": 200}
        run |= {"random_state": seed, "search_seed": search, "dialect": "plain"}
        run |= {"symbolic_model": formula(seed, search), "process_time": 2.0}
        run_files.add(folder, run | more)
    return load_study(folder, points=200, equal_terms=False, second_sample=False)


def replaced(study, formula):
    """The study's runs, as if pruning had given ``formula(seed, search)`` in half a second."""
    runs = pruned_runs.with_tasks(study)
    formulas = list(map(formula, runs["seed"], runs["search_seed"].astype(int)))
    return runs.assign(pruned_model=formulas, pruning_seconds=0.5)


@pytest.fixture(scope="module")
def shipped():
    return pruned_runs.runs_to_store()


def test_the_stored_formulas_are_those_of_the_shipped_runs(shipped):
    assert sorted(pruned_runs.stored().index) == sorted(shipped["key"])


def test_a_sample_of_the_stored_formulas_is_found_again(shipped):
    runs = shipped.join(pruned_runs.stored()[["pruned_model", "pruning_seconds"]], on="key")
    runs = runs[runs["pruning_seconds"].lt(0.3) & runs["target_noise"].gt(0)]
    changed = runs[runs["pruned_model"].ne(runs["symbolic_model"])]
    same = []
    for run in changed.groupby("algorithm").sample(3, random_state=0).itertuples():
        data, (again, _) = run.task.data(), pruned_runs.prune_run(run.task)
        new, old = (
            np.sqrt(np.nanmean((run.task.read(one).predict(data.X_test) - data.y_test) ** 2))
            for one in (again, run.pruned_model)
        )
        same.append(abs(new - old) <= 1e-3 * old + 1e-6 * data.y_test.std())
    # Another processor rounds differently, which can change a cut of the greedy search.
    assert len(same) >= 30
    assert np.mean(same) >= 0.8


def test_the_runs_with_a_penalty_have_the_documented_design():
    runs = pd.DataFrame(run_files.read(DATA / "size-penalty" / "Operon-Pareto"))
    seeds = {(seed, 0) for seed in range(10)} | set(itertools.product(range(1), range(8)))
    grid = [(name, *pair) for name in list(load_problems())[::6] for pair in seeds]
    found = runs[["dataset", "random_state", "search_seed"]].itertuples(index=False)
    assert sorted(found) == sorted(grid)
    assert runs["failure"].isna().all()
    assert runs["params"].nunique() == 1


def test_ones_own_runs_are_pruned_once_and_then_cached(tmp_path, monkeypatch):
    monkeypatch.setenv("BIASVAR_CACHE", str(tmp_path / "cache"))
    runs = pruned_runs.with_tasks(train(tmp_path / "mine", lambda seed, _: WAVY.format(9 + seed)))
    first = pruned_runs.pruned(runs)
    assert list(first["pruned_model"]) == ["mu*Nn"] * 3
    monkeypatch.setattr(pruned_runs, "prune_run", None)
    pd.testing.assert_frame_equal(pruned_runs.pruned(runs), first)
    assert pruned_runs.pruned(runs, largest=5).empty


def test_a_formula_that_is_undefined_on_its_training_rows_stays():
    task = pruned_runs.Task(PROBLEM, 0.1, 0, 50, "log(mu - 3)", "plain", False)
    assert pruned_runs.prune_run(task)[0] == "log(mu - 3)"


def test_a_stored_formula_is_not_taken_for_other_training_rows(shipped):
    task = shipped["task"].iloc[0]
    others = [task._replace(rows=499), task._replace(seed=99), task._replace(target_noise=0.2)]
    assert not {one.key for one in others} & set(pruned_runs.stored().index)


def test_the_study_of_pruned_formulas_has_lost_the_variance_that_only_fitted_noise(tmp_path):
    study = train(tmp_path, lambda seed, search: f"mu*Nn + 0.{search + 1}*sin(40*mu)", 2, 3)
    before = searches.variance_parts(study).iloc[0]
    pruned = pruned_runs.pruned_study(study)
    after = searches.variance_parts(pruned).iloc[0]
    assert after["n_models"] == before["n_models"] == 6
    # The three weights have the deviation 0.1, and the sine has the mean square 1/2.
    truth_sd = study.cells["truth_sd"].iloc[0]
    assert before["search"] == pytest.approx(0.1 * 0.5**0.5 / truth_sd, rel=0.1)
    assert after["search"] == pytest.approx(0, abs=1e-6)
    assert pruned.name == f"{study.name}, pruned"


def test_components_before_and_after_are_those_of_the_offsets(tmp_path):
    study = train(tmp_path, lambda seed, _: f"mu*Nn + {(1, 3, 5)[seed]}")
    runs = replaced(study, lambda seed, _: f"mu*Nn + {(2, 2, 2.75)[seed]}*mu/mu")
    each, table = pruning_effects.before_and_after(runs, study)
    row, variance = table.iloc[0], np.var([2, 2, 2.75], ddof=1)
    assert list(each["rmse"]) == pytest.approx([2, 2 / 3, 0.55])
    assert row[
        ["variance_before", "squared_bias_before", "error_before"]
    ].tolist() == pytest.approx([4, 9 - 4 / 3, 35 / 3])
    assert row[["variance", "variance_change", "worse", "nodes"]].tolist() == pytest.approx(
        [variance / 4, (variance - 4) / (35 / 3), 1 / 3, 9 / 5], abs=1e-6
    )
    # An offset of 5 leaves an R² below 0.5.
    assert row[["solved_before", "solved_after"]].tolist() == pytest.approx([2 / 3, 1])


@pytest.mark.parametrize(("factor", "fits"), [(0.99, True), (1, False), (1.01, False)])
def test_a_run_fits_the_noise_if_it_beats_the_true_function(factor, fits, tmp_path):
    data = protocol.draw(PROBLEM, 0.1, 0, 200)
    noise = np.mean((data.y_train - data.X_train.prod(axis=1)) ** 2)
    study = train(tmp_path, lambda *_: "mu*Nn", seeds=1, mse_train=factor * noise)
    each, _ = pruning_effects.before_and_after(replaced(study, lambda *_: "mu*Nn"), study)
    assert list(each["fits_noise"]) == [fits]


@pytest.mark.parametrize("seed", range(5))
def test_agreement_counts_the_pairs_from_different_training_sets(seed):
    rng = np.random.default_rng(seed)
    forms, sets = rng.integers(3, size=8), list(map(str, rng.integers(4, size=8)))
    texts = [("{}*a", "a + {}", "{}*sin(a)")[form].format(rng.uniform(2, 3)) for form in forms]
    pairs = [(i, j) for i, j in itertools.combinations(range(8), 2) if sets[i] != sets[j]]
    found = pruning_effects.agreement([parse(text, ["a"]) for text in texts], sets)
    assert found == pytest.approx(np.mean([forms[i] == forms[j] for i, j in pairs]))


def test_searches_are_combined_within_a_training_set_and_their_times_add_up(tmp_path):
    offsets = [(-1, 2, 5), (3, 6, 9)]
    study = train(tmp_path, lambda seed, search: f"mu*Nn + {offsets[seed][search]}", 2, 3)
    runs = replaced(study, lambda seed, search: f"mu*Nn + {search + 1}")
    table = cures.combined(runs, study, {"lowest": lambda stack: stack.min(axis=0)})
    assert list(table["mse"]) == pytest.approx([4, 1, 4, 1, 36, 9, 4, 1])
    assert list(table["seconds"]) == [2, 6, 2.5, 7.5] * 2

    ratios = cures.against_one_search(table).set_index(["way", "pruned"])
    assert ratios.loc[("lowest", True), ["rmse", "time"]].tolist() == pytest.approx([1 / 3, 3.75])

    # The reference has only the second training set, so the first must not count.
    reference = table[table["random_state"].eq("1")].head(1)
    recipes = cures.against_reference(table, reference).set_index("recipe")
    found = recipes.loc["mine, lowest of 3", ["error", "time", "sets"]]
    assert found.tolist() == pytest.approx([9 / 36, 3, 1])


def test_the_penalty_is_compared_with_the_unpruned_algorithm(tmp_path):
    train(tmp_path / "plain", lambda seed, _: f"mu*Nn + {4 * seed}", algorithm="plain")
    train(tmp_path / "mine", lambda seed, _: f"mu*Nn + {2 * seed}")
    study = load_study(tmp_path, points=200, second_sample=False)
    runs = replaced(study, lambda seed, _: f"mu*Nn + {seed}")
    table = cures.against_no_penalty(pruning_effects.before_and_after(runs, study)[1], "plain")
    found = table.set_index("recipe").loc[["mine", "plain, pruned"], ["variance", "rmse"]]
    assert found.to_numpy() == pytest.approx(np.array([[1 / 4, 1 / 2], [1 / 16, 1 / 4]]))


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@pytest.mark.parametrize(("noise", "seeds", "searches"), [(0.1, 3, 2), (0, 1, 1)])
def test_the_notebook_prunes_ones_own_runs(noise, seeds, searches, run_notebook, tmp_path):
    folder, name = tmp_path / "mine", "R&D <$x^$> {1}"
    train(folder, lambda a, b: WAVY.format(9 + a + 3 * b), seeds, searches, noise, name)
    sources = dict.fromkeys(["source", "searches", "penalised"], [str(folder)])  # noqa: RUF024
    ran = run_notebook("13", points=200, **sources)
    assert list(ran.tables["experiments"]["nodes_after"]) == [3]
    assert not re.search(r"\b(nan|NaN|inf)\b", ran.words)
    assert ran.figures.keys() <= ran.tables.keys()


def test_the_notebook_refuses_runs_whose_training_rows_are_unknown(run_notebook, tmp_path):
    file = tmp_path / "runs.csv"
    file.write_text(f"algorithm,dataset,target_noise,symbolic_model\nmine,{PROBLEM.name},0,mu*Nn")
    with pytest.raises(ValueError, match="training rows"):
        run_notebook("13", source=[str(file)], points=200)
