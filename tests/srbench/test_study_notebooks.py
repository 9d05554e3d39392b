"""The study's notebooks on small, awkward sources. Their cells run in this process, for speed."""

import itertools
import re
import warnings

import nbformat
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from biasvar._paths import NOTEBOOKS
from biasvar.notebook import Page, _page
from biasvar.srbench import load_problems, published
from biasvar.srbench.runs import run_files

PROBLEMS = list(load_problems().values())
ODD_NAME = "R&D <$x^$> {1}"


def runs(algorithms, problems, levels, models, error=0.1):
    """Each algorithm's models are larger and worse than those of the one before."""
    rng, rows = np.random.default_rng(0), []
    for problem in PROBLEMS[:problems]:
        scale = error * problem.truth(problem.sample(100)).std()
        for level in levels:
            for place, algorithm in enumerate(algorithms, 1):
                for offset in scale * 1.5**place * rng.normal(1, 0.5, models):
                    model = f"{problem.formula} + {offset:.9f}" + " + 0" * place
                    rows.append((algorithm, problem.name, level, model, "plain", offset**2))
    columns = ["algorithm", "dataset", "target_noise", "symbolic_model", "dialect", "mse_test"]
    return pd.DataFrame(rows, columns=columns)


def ten_algorithms_with_gaps():
    full = runs(published.MEAN_RANKS, 12, [0.1], 5).iloc[6:]
    return pd.concat([full, runs(["Operon", "FFX"], 3, [0.01], 5), runs(["DSR"], 2, [1], 2)])


SOURCES = {
    "ten algorithms with gaps": (
        ten_algorithms_with_gaps,
        {
            "06": ["ranked on 11 problems", "belongs to Operon", "are in SRBench's order"],
            "07": ["Larger models go with higher RMSE", "Verdict: **does not hold**"],
            "00": ["mainly bias.* **Holds.**", "leave out 3 cells"],
        },
    ),
    "one algorithm": (
        lambda: runs([ODD_NAME], 10, [0, 0.1], 5).drop(columns="mse_test"),
        {
            "06": ["Not testable: no two algorithms", "no cell has a recorded test error"],
            "07": ["Within a problem, a link with size is not testable"],
            "00": ["claims 1, 2, 3, 4, 5, 6 and 7 are not testable", r"R\&D \<\$x\^\$\>"],
        },
    ),
    "a few problems, all solved": (
        lambda: runs(["Operon", "GP-GOMEA", "FFX"], 3, [0], 5, error=0),
        {
            "06": ["no error to split", "whether this order is real is not testable"],
            "07": ["the front holds Operon alone"],
            "00": ["all have the same mean rank"],
        },
    ),
    "one model": (
        lambda: runs(["mine"], 1, [0.1], 1),
        {
            "06": ["One model has no variance", "Not testable: no cell has 5 models"],
            "07": ["Not testable: no cell has 5 models"],
            "00": ["The median cell has one model"],
        },
    ),
}


def run(number, monkeypatch, **parameters):
    """All that the notebook says, its tables included."""
    said, namespace = [], {}
    monkeypatch.setattr(_page, "display", lambda bundle, **_: said.extend(bundle.values()))

    def lay_out(page, fig, name, caption, alt, data=""):
        assert isinstance(fig, Figure)
        fig.draw_without_rendering()
        said.append(caption)

    monkeypatch.setattr(Page, "figure", lay_out)
    (path,) = NOTEBOOKS.glob(f"{number}_*.ipynb")
    with warnings.catch_warnings(action="error"):
        for cell in nbformat.read(path, 4).cells:
            if cell.cell_type == "code":
                exec(cell.source, namespace)  # noqa: S102
            if "parameters" in cell.metadata.get("tags", []):
                namespace |= parameters
    return "\n".join(said)


@pytest.mark.parametrize("name", SOURCES)
def test_the_notebooks_stay_true(name, tmp_path, monkeypatch):
    build, expected = SOURCES[name]
    build().to_csv(tmp_path / "runs.csv", index=False)
    monkeypatch.setenv("BIASVAR_OUT", str(tmp_path))
    for number, phrases in expected.items():
        said = run(number, monkeypatch, source=[str(tmp_path / "runs.csv")], points=200)
        assert [phrase for phrase in phrases if phrase not in said] == []
        assert not re.search(r"\b(nan|NaN|inf|None|small-budget)\b|\de-(1[3-9]|[2-9]\d)", said)
    assert len(pd.read_csv(tmp_path / "tables" / "00_claims.csv")) == 7
    assert len(pd.read_csv(tmp_path / "tables" / "06_cells.csv")) > 0


def test_a_parameter_opens_any_problem(tmp_path, monkeypatch):
    runs(["mine"], 3, [0, 0.1], 2).assign(budget="small").to_csv(tmp_path / "runs.csv", index=False)
    given = {"source": [str(tmp_path / "runs.csv")], "points": 200}
    said = run("06", monkeypatch, **given, problem=PROBLEMS[2].name, noise=0.0)
    assert f"mine on {PROBLEMS[2].name} at noise 0," in said
    assert "not SRBench's result" in said
    with pytest.raises(ValueError, match="the nearest: feynman"):
        run("06", monkeypatch, **given, problem="feynman_I_6_3")


@pytest.mark.parametrize(
    ("algorithms", "problems", "error", "phrases"),
    [
        ([ODD_NAME], 2, 0.1, ["so they have no control", "there is no interval"]),
        (["Operon", "FFX"], 10, 0.1, ["The control fails", "The search causes most"]),
        (["Operon", "FFX"], 2, 0, ["The control passes", "no algorithm has a variance to split"]),
    ],
)
def test_notebook_08_stays_true(algorithms, problems, error, phrases, tmp_path, monkeypatch):
    table = runs(algorithms, problems, [0.1], 12, error)
    table.assign(random_state=table.index % 3, search_seed=table.index % 4).to_csv(
        tmp_path / "runs.csv", index=False
    )
    given = [str(tmp_path / "runs.csv")]
    said = run("08", monkeypatch, searches=given, source=given, points=200)
    assert [phrase for phrase in phrases if phrase not in said] == []
    assert not re.search(r"\b(nan|NaN|inf|None|small-budget)\b", said)


def test_notebook_08_refuses_runs_without_repeats(tmp_path, monkeypatch):
    runs(["mine"], 2, [0.1], 5).to_csv(tmp_path / "runs.csv", index=False)
    with pytest.raises(ValueError, match="two --search-seeds"):
        run("08", monkeypatch, searches=[str(tmp_path / "runs.csv")], points=200)


@pytest.mark.parametrize(
    ("problems", "seeds", "phrases"),
    [
        (["feynman_I_12_1"], 3, ["RMSE changes by a factor", "no models of these problems"]),
        (["friedman_1", "diabetes"], 3, ["On friedman", "On diabetes", "0 of 0 problems"]),
        (["friedman_1", "diabetes", "feynman_I_12_1"], 1, ["Not testable"]),
    ],
)
def test_notebook_09_stays_true(problems, seeds, phrases, tmp_path, monkeypatch):
    for problem, seed in itertools.product(problems, range(seeds)):
        group = {"fey": "Feynman", "fri": "Friedman", "dia": "black-box"}[problem[:3]]
        found = {"symbolic_model": f"0.{seed + 1}*x0", "dialect": "plain", "data_group": group}
        place = {"dataset": problem, "target_noise": 0.0, "random_state": seed, "search_seed": 0}
        run_files.add(tmp_path / "mine", {"algorithm": ODD_NAME, "rows": 50} | place | found)
    said = run("09", monkeypatch, runs=[str(tmp_path / "mine")], points=200)
    assert [phrase for phrase in phrases if phrase not in said] == []
    assert not re.search(r"\b(nan|NaN|inf|None|small-budget)\b", said)
