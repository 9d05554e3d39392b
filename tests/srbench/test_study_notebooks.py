"""The study's notebooks on small, awkward sources. Their cells run in this process, for speed."""

import itertools
import re
import warnings

import nbformat
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from biasvar._paths import DATA, NOTEBOOKS
from biasvar.notebook import Page, _page
from biasvar.srbench import load_problems
from biasvar.srbench.questions import published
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


def with_a_latecomer():
    """One's own algorithm, the best of all, on ten of the others' 24 problems."""
    return pd.concat(
        [runs(["Operon", "GP-GOMEA", "FFX"], 24, [0.1], 5), runs(["mine"], 10, [0.1], 5, 0.01)]
    )


OTHER = "another picture"
TOO_SMALL = "too small to compare algorithms"
# AIFeynman is third here, and the last of SRBench's ten at noise 0.1.
MOVED = "The order is not SRBench's: places differ by up to 7."
CUT = ["Only 72 of 82 cells", "leave out mine"]
SOURCES = {
    "ten algorithms with gaps": (
        ten_algorithms_with_gaps,
        {
            "06": ["Only 110 of 127 cells", "Operon is clearly ahead by RMSE", MOVED],
            "07": [OTHER, "does not hold"],
            "00": ["Only 110 of 127 cells", "mainly bias. holds"],
        },
    ),
    "a latecomer": (
        with_a_latecomer,
        {"06": [*CUT, "where mine has run", "mine leads leads leads"], "07": CUT, "00": CUT},
    ),
    "one algorithm": (
        lambda: runs([ODD_NAME], 10, [0, 0.1], 5).drop(columns="mse_test"),
        {
            "05": ["R&D <$x^$> {1} plain 100 0"],
            "06": [TOO_SMALL, r"R\&D \<\$x\^\$\>"],
            "07": [TOO_SMALL, "not testable"],
            "00": [TOO_SMALL, "not testable"],
        },
    ),
    "a few problems, all solved": (
        lambda: runs(["Operon", "GP-GOMEA", "FFX"], 3, [0], 5, error=0),
        dict.fromkeys(["06", "07", "00"], ("and it has 3",)),
    ),
    "one model": (
        lambda: runs(["mine"], 1, [0.1], 1),
        {"06": [TOO_SMALL, "with M = 1"], "07": [TOO_SMALL], "00": ["no cell has 5 models"]},
    ),
}
# What the shipped runs show. In every source here, larger models are worse and errors are bias.
UNTRUE = r"less bias|less variance|mainly variance|variance for|also the most accurate|not SRBench"


def run(number, monkeypatch, **parameters):
    """All that the notebook says, its tables included."""
    said, namespace = [], {}
    monkeypatch.setattr(_page, "display", lambda bundle, **_: said.extend(bundle.values()))

    def lay_out(page, fig, name, caption, alt, data="", moving=None):
        assert isinstance(fig, Figure)
        fig.draw_without_rendering()
        names = [data or page.data] if isinstance(data, str) else data
        said.extend([caption, f"Data: {'; '.join(names)}"])

    monkeypatch.setattr(Page, "figure", lay_out)
    (path,) = NOTEBOOKS.glob(f"{number}_*.ipynb")
    with warnings.catch_warnings(action="error"):
        for cell in nbformat.read(path, 4).cells:
            if cell.cell_type == "code":
                exec(cell.source, namespace)  # noqa: S102
            if "parameters" in cell.metadata.get("tags", []):
                namespace |= parameters
    return re.sub(" +", " ", "\n".join(said))


@pytest.mark.parametrize("name", SOURCES)
def test_the_notebooks_stay_true(name, tmp_path, monkeypatch):
    build, expected = SOURCES[name]
    build().to_csv(tmp_path / "runs.csv", index=False)
    monkeypatch.setenv("BIASVAR_OUT", str(tmp_path))
    for number, phrases in expected.items():
        given = {"source": [str(tmp_path / "runs.csv")], "points": 200, "n_problems": 1}
        said = run(number, monkeypatch, **given)
        assert [phrase for phrase in phrases if phrase not in said] == []
        for true in (*phrases, "Operon, from biasvar's small-budget runs"):
            said = said.replace(true, "")
        assert not re.search(rf"\b(nan|NaN|inf|None|small-budget)\b|{UNTRUE}", said)
    assert len(pd.read_csv(tmp_path / "tables" / "00_claims.csv")) == 7
    assert len(pd.read_csv(tmp_path / "tables" / "06_cells.csv")) > 0


@pytest.fixture
def ladder(tmp_path):
    """A folder of runs. The error falls as the budget grows, and FFX has no large budget."""
    for budget, off in {"small": 3, "medium": 2, "large": 1}.items():
        for algorithm in ["Operon", "ITEA", "FFX"][: 2 if budget == "large" else 3]:
            folder = run_files.folder_of(tmp_path / "rungs" / algorithm, budget)
            for problem, seed in itertools.product(PROBLEMS[:2], range(5)):
                place = {"dataset": problem.name, "target_noise": 0.1, "random_state": seed}
                found = {"symbolic_model": f"{problem.formula} + {off}", "dialect": "plain"}
                about = {"algorithm": algorithm, "search_seed": 0, "budget": budget}
                run_files.add(folder, about | place | found)
    return {"source": [str(tmp_path / "rungs")], "points": 200, "n_problems": 1}


@pytest.mark.parametrize("number", ["05", "06", "07"])
def test_the_page_and_its_figures_name_the_budget(number, ladder, monkeypatch):
    said = run(number, monkeypatch, **ladder, budget="medium")
    assert "This page shows rungs at budget medium." in said
    credits = set(re.findall("Data: (.*)", said)) - {"Operon, from biasvar's small-budget runs"}
    assert {credit.partition(";")[0] for credit in credits} == {"rungs at budget medium"}
    with pytest.raises(ValueError, match="'huge'; the source has small, medium, large"):
        run(number, monkeypatch, **ladder, budget="huge")
    with pytest.raises(ValueError, match="several budgets; set budget to one of small, medium"):
        run(number, monkeypatch, **ladder, budget="")


@pytest.mark.parametrize(
    ("given", "name", "errors"),
    [
        ({"budget": "small"}, "small", {"FFX": 9, "ITEA": 9, "Operon": 9}),
        ({"budget": "large"}, "large", {"ITEA": 1, "Operon": 1}),
        ({}, "large (FFX: medium)", {"FFX": 4, "ITEA": 1, "Operon": 1}),
    ],
)
def test_the_budget_chooses_the_runs(given, name, errors, ladder, tmp_path, monkeypatch):
    monkeypatch.setenv("BIASVAR_OUT", str(tmp_path))
    assert f"Data: rungs at budget {name}\n" in run("06", monkeypatch, **ladder, **given)
    cells = pd.read_csv(tmp_path / "tables" / "06_cells.csv")
    assert cells.groupby("algorithm")["error"].mean().to_dict() == pytest.approx(errors)


def test_the_overview_shows_the_top_of_a_ladder(ladder, monkeypatch):
    assert "shows rungs at budget large (FFX: medium)." in run("00", monkeypatch, **ladder)


def offsets_by_budget(offsets):
    """Ten problems. ``offsets`` has a mean for each algorithm and budget, and the spread is one."""
    rows = [
        (algorithm, budget, problem.name, 0.1, f"{problem.formula} + {mean + step}", "plain")
        for (algorithm, budget), mean in offsets.items()
        for problem in PROBLEMS[:10]
        for step in (-1, -1, 0, 1, 1)
    ]
    columns = ["algorithm", "budget", "dataset", "target_noise", "symbolic_model", "dialect"]
    return pd.DataFrame(rows, columns=columns)


def test_the_overview_says_whose_bias_was_the_budgets(tmp_path, monkeypatch):
    monkeypatch.setenv("BIASVAR_OUT", str(tmp_path))
    means = {"learns": (3, 0.5), "stuck": (3, 3), "quick": (0.5, 0.5)}
    offsets = {(a, b): m[i] for a, m in means.items() for i, b in enumerate(["small", "large"])}
    offsets_by_budget(offsets).to_csv(tmp_path / "runs.csv", index=False)
    said = run("00", monkeypatch, source=[str(tmp_path / "runs.csv")], points=200)
    assert (
        "At the highest budget, large, most of the error is variance for learns and quick" in said
    )
    assert "For learns, bias is the larger term at small and the smaller at large" in said
    assert "more bias than variance learns, stuck stuck" in said
    # The five steps have the sample variance 1 and the mean square 0.8.
    expected = {key: (mean**2 - 1 / 5) / (mean**2 + 0.8) for key, mean in offsets.items()}
    saved = pd.read_csv(tmp_path / "tables" / "00_shares_by_budget.csv")
    assert saved.set_index(["algorithm", "budget"])["value"].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize("second", [("other", "small"), ("other", "large")])
def test_the_overview_has_no_ladder_where_nobody_climbs(second, tmp_path, monkeypatch):
    offsets_by_budget({("mine", "small"): 3, second: 1}).to_csv(tmp_path / "runs.csv", index=False)
    said = run("00", monkeypatch, source=[str(tmp_path / "runs.csv")], points=200)
    assert "From 100 models in 20 cells" in said
    assert not re.search("highest budget|at each budget|ladder", said)


@pytest.mark.parametrize(
    ("errors", "phrases"),
    [
        ((0.8, 0.4, 0.1), ["clearly falls for 3 of 3", "falls by 8", "falls in 100% of these"]),
        ((0.1, 0.1, 0.2), [OTHER]),
        ((0, 0, 0), [OTHER, "every run 90"]),
    ],
)
def test_notebook_11_stays_true(errors, phrases, tmp_path, monkeypatch):
    rungs = [
        runs(["Operon", "FFX", ODD_NAME], 10, [0.1], 5, error).assign(budget=budget)
        for budget, error in zip(("small", "4", "large"), errors, strict=True)
    ]
    pd.concat(rungs).to_csv(tmp_path / "runs.csv", index=False)
    source = [str(tmp_path / "runs.csv")]
    said = run("11", monkeypatch, source=source, searches=source, points=200)
    assert [phrase for phrase in phrases if phrase not in said] == []
    assert ("belongs to the budget" in said) == (errors[0] > errors[-1])
    assert not re.search(r"\b(nan|NaN|inf|None)\b", said)


@pytest.mark.parametrize("factors", [(8, 2, 0.5), (2, 2, 2)])
def test_notebook_11_says_who_lags_behind_srbench(factors, tmp_path, monkeypatch):
    monkeypatch.setenv("BIASVAR_OUT", str(tmp_path))
    theirs = pd.read_csv(DATA / "srbench_errors.csv").set_index("dataset")[:10]
    gaps = {
        (algorithm, budget): factor * more
        for algorithm, factor in zip(("AFP", "Operon", "FFX"), factors, strict=True)
        for budget, more in {"small": 3, "large": 1}.items()
    }
    rows = [
        (algorithm, budget, name, 0.1, f"{load_problems()[name].formula} + {gap * error}", "plain")
        for (algorithm, budget), gap in gaps.items()
        for name, error in theirs[algorithm].items()
    ]
    columns = ["algorithm", "budget", "dataset", "target_noise", "symbolic_model", "dialect"]
    pd.DataFrame(rows * 5, columns=columns).to_csv(tmp_path / "runs.csv", index=False)
    source = [str(tmp_path / "runs.csv")]
    said = run("11", monkeypatch, source=source, searches=source, points=200)
    saved = pd.read_csv(tmp_path / "tables" / "11_gaps.csv").set_index(["algorithm", "budget"])
    assert saved["value"].to_dict() == pytest.approx(gaps)
    uneven = "At large, it is clearly wider than the median cell's for AFP, and clearly narrower"
    assert (f"{uneven} for FFX." in said) == ("uneven" in said) == (factors[0] != factors[1])


@pytest.mark.parametrize(
    ("errors", "training", "noise", "phrase"),
    [
        ((0.01, 0.03), (4, 1), 0.1, "clearly overfits for mine."),
        ((0.01, 0.03), (1, 4), 0.1, "mine 10 2.00 (2.00 to 2.00) 3.00 (3.00 to 3.00)"),
        ((0.03, 0.01), (4, 1), 0.1, "mine 10 0.50 (0.50 to 0.50) 0.33 (0.33 to 0.33)"),
        ((0.01, 0.03), (None, None), 0.1, "mine 10 3.00 (3.00 to 3.00)"),
        ((1, 3), (4, 1), 0.1, "In the shaded part"),
        ((0.01, 0.03), (4, 1), 0, "no noise, so there is none to fit"),
    ],
)
def test_notebook_11_says_who_overfits(errors, training, noise, phrase, tmp_path, monkeypatch):
    rungs = [
        runs(["mine"], 10, [noise], 5, error).assign(budget=budget, mse_train=fit)
        for budget, error, fit in zip(("small", "large"), errors, training, strict=True)
    ]
    pd.concat(rungs).to_csv(tmp_path / "runs.csv", index=False)
    source = [str(tmp_path / "runs.csv")]
    said = run("11", monkeypatch, source=source, searches=source, points=200)
    assert phrase in said
    assert ("clearly overfits" in said) == ("overfits" in phrase)
    assert not re.search(r"\b(nan|NaN|inf|None)\b", said)


def test_notebook_11_says_whether_to_restart(tmp_path, monkeypatch):
    # Against a long run that is off by 1. The first search has the lowest training error.
    offsets = {"lucky": [0.5, 3, 4], "spread": [2, -2, 0.3], "slow": [2, 3, 4], "same": [1.001] * 3}
    offsets["even"] = [2, 1, 1]
    columns = ["algorithm", "dataset", "budget", "random_state", "search_seed", "symbolic_model"]
    ladder, short = [], []
    for problem, (name, own) in itertools.product(PROBLEMS[:10], offsets.items()):
        for budget, seed in itertools.product(("small", "large"), range(5)):
            ladder.append((name, problem.name, budget, seed, 0, f"{problem.formula} + 1"))
        for search, offset in enumerate(own):
            short.append((name, problem.name, "small", 0, search, f"{problem.formula} + {offset}"))
    for file, rows, seconds in ("ladder", ladder, 10), ("short", short, 5):
        table = pd.DataFrame(rows, columns=columns).assign(target_noise=0.1, dialect="plain")
        table = table.assign(mse_train=table["search_seed"] + 1, process_time=seconds)
        table.to_csv(tmp_path / f"{file}.csv", index=False)
    given = {"source": [str(tmp_path / "ladder.csv")], "searches": [str(tmp_path / "short.csv")]}
    said = run("11", monkeypatch, **given, points=200)
    assert "spread 1.5 2.00 (2.00 to 2.00) 0.10 (0.10 to 0.10) 0.30 (0.30 to 0.30)" in said
    assert "**Restart** lucky, and take the best. That took 1.5 times as long." in said
    assert "**Restart** spread, and take the mean or the median." in said
    assert "**Run once** for slow: that beats every way to combine 3 runs." in said
    assert "**Save the time** for same: a short search is typically within 5%." in said
    assert "For even, these problems do not settle it." in said


def test_notebook_11_refuses_a_single_budget(tmp_path, monkeypatch):
    runs(["Operon", "FFX"], 2, [0.1], 5).to_csv(tmp_path / "runs.csv", index=False)
    with pytest.raises(ValueError, match="five seeds at each of two budgets"):
        run("11", monkeypatch, source=[str(tmp_path / "runs.csv")], points=200)


def test_a_parameter_opens_any_problem(tmp_path, monkeypatch):
    runs(["FFX"], 3, [0, 0.1], 2).assign(budget="small").to_csv(tmp_path / "runs.csv", index=False)
    given = {"source": [str(tmp_path / "runs.csv")], "points": 200}
    said = run("06", monkeypatch, **given, problem=PROBLEMS[2].name, noise=0.0)
    assert f"FFX on {PROBLEMS[2].name}, {PROBLEMS[2].formula}, at noise 0." in said
    assert "not SRBench's result" in said
    with pytest.raises(ValueError, match="the nearest: feynman"):
        run("06", monkeypatch, **given, problem="feynman_I_6_3")


@pytest.mark.parametrize(
    ("algorithms", "problems", "error", "phrases"),
    [
        ([ODD_NAME], 2, 0.1, [OTHER]),
        (["Operon", "FFX"], 10, 0.1, ["For FFX and Operon, the search causes most"]),
        (["Operon", "FFX"], 2, 0, ["The control passes"]),
    ],
)
def test_notebook_08_stays_true(algorithms, problems, error, phrases, tmp_path, monkeypatch):
    table = runs(algorithms, problems, [0.1], 12, error)
    table.assign(random_state=table.index % 3, search_seed=table.index % 4).to_csv(
        tmp_path / "runs.csv", index=False
    )
    given = [str(tmp_path / "runs.csv")]
    said = run("08", monkeypatch, searches=given, source=given, points=200)
    assert ("The control passes" in said) == (error == 0)
    assert [phrase for phrase in phrases if phrase not in said] == []
    assert not re.search(r"\b(nan|NaN|inf|None|small-budget)\b", said)


def test_notebook_08_refuses_runs_without_repeats(tmp_path, monkeypatch):
    runs(["mine"], 2, [0.1], 5).to_csv(tmp_path / "runs.csv", index=False)
    with pytest.raises(ValueError, match="two --search-seeds"):
        run("08", monkeypatch, searches=[str(tmp_path / "runs.csv")], points=200)


@pytest.mark.parametrize(
    ("problems", "seeds", "phrases"),
    [
        (["feynman_I_12_1"], 3, ["Problems drawn: 1,", "beyond the ranges 3"]),
        (["friedman_1", "diabetes"], 3, ["friedman_1 R&D", "diabetes R&D"]),
        (["friedman_1", "diabetes", "feynman_I_12_1"], 1, [OTHER, "real tables 1"]),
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
