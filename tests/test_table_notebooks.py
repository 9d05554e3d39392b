"""The notebooks that take a user's table, over every kind of target and of column."""

import nbformat
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.stats import norm

from biasvar._paths import NOTEBOOKS
from biasvar.notebook import _page

ROWS = 120
SMALL = {
    "03": {"n_splits": 2},
    "04": {"n_repeats": 2, "n_sets": 2, "bag_size": 2},
    "10": {"rounds": 5},
}
RNG = np.random.default_rng(0)
SIGNAL = RNG.normal(size=ROWS)
SCORE = SIGNAL + RNG.normal(size=ROWS) / 2
FEATURES = pd.DataFrame(
    {
        "cost $ per $": SIGNAL,
        "R&D <2y": np.where(RNG.random(ROWS) < 0.2, np.nan, RNG.normal(size=ROWS)),
        "visits": RNG.poisson(3, ROWS),
        "huge": RNG.normal(size=ROWS) * 1e12,
        "member": RNG.random(ROWS) < 0.5,
        "town": RNG.choice(["Graz", "Łódź", "*Linz*", None], ROWS),
        "ticked": RNG.choice(["x", None], ROWS),
        "joined": pd.Timestamp("2024-01-01") + pd.to_timedelta(RNG.integers(400, size=ROWS), "D"),
        "patient": [f"P-{row // 4}" for row in range(ROWS)],
        "row": range(ROWS),
        "remark": [f"note number {row}, as typed" for row in range(ROWS)],
        "constant": 7,
        "empty": np.nan,
    }
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a notebook in this process, and return its prose and the tables that it saved."""
    shown = []
    monkeypatch.setattr(_page, "display", lambda bundle, **options: shown.append(bundle))
    # Figures are built but not painted, which is most of their cost.
    monkeypatch.setattr(Figure, "savefig", lambda *args, **options: None)

    def notebook(number, y, columns=FEATURES.columns, **parameters):
        out = tmp_path / str(len(list(tmp_path.iterdir())))
        out.mkdir()
        monkeypatch.setenv("BIASVAR_OUT", str(out))
        FEATURES[columns].assign(y=y).to_csv(out / "my.csv", index=False)
        given = SMALL[number] | {"dataset": str(out / "my.csv"), "target": "y"} | parameters
        (path,), namespace = NOTEBOOKS.glob(f"{number}_*.ipynb"), {}
        shown.clear()
        for cell in nbformat.read(path, 4).cells:
            if cell.cell_type == "code":
                exec(cell.source, namespace)  # noqa: S102
                namespace |= given if "parameters" in cell.metadata.get("tags", []) else {}
        prose = "\n".join(bundle.get("text/markdown", "") for bundle in shown)
        assert "nan" not in prose.split()
        return prose, {one.stem[3:]: pd.read_csv(one) for one in out.glob("tables/*.csv")}

    return notebook


def fractions(tables):
    """Every number that is no count, and so no label either."""
    values = [t.select_dtypes("number").to_numpy(float).ravel() for _, t in sorted(tables.items())]
    found = np.concatenate(values)
    return found[found % 1 > 0]


@pytest.mark.parametrize("number", SMALL)
@pytest.mark.parametrize(
    ("cuts", "words", "spellings"),
    [
        ([0.5], ["no", "yes"], [[0, 1], [-1.0, 1.0], [False, True]]),
        ([0, 0.8], ["a", "b", "c"], [[1, 2, 3]]),
    ],
    ids=["two", "three"],
)
def test_classes_give_the_same_numbers_however_they_are_spelt(run, number, cuts, words, spellings):
    codes = np.digitize(SCORE, cuts)
    expected = fractions(run(number, np.take(words, codes))[1])
    assert len(expected) > 20
    for labels in spellings:
        assert fractions(run(number, np.take(labels, codes))[1]) == pytest.approx(expected)


@pytest.mark.parametrize("number", SMALL)
@pytest.mark.parametrize("column", ["town", "joined"])
def test_a_table_of_one_column_that_is_no_number(run, number, column):
    _, tables = run(number, np.digitize(SCORE, [0.5]), [column])
    assert np.isfinite(fractions(tables)).sum() > 20


@pytest.mark.parametrize(
    ("y", "parameters", "said"),
    [
        (np.where(np.arange(ROWS) < 6, np.nan, SCORE), {}, "without a target are left out: 6"),
        (SCORE * 1e9, {"groups": "patient"}, "Samples hold whole groups"),
        (np.floor(np.exp(SCORE + 1)), {"loss": "poisson", "time": "joined"}, "Poisson deviance"),
        (np.floor(5 * norm.cdf(SCORE)), {"task": "regression"}, "taken for a quantity"),
        (np.digitize(SCORE, [0]) + 0.5, {"task": "classification", "loss": "log"}, "log loss"),
        (np.digitize(SCORE, [0.5]), {"loss": "zero_one"}, "weighted equally"),
        (np.digitize(SCORE, [0.5]), {"balanced": True, "max_rows": 80}, "80 of the 120 rows"),
    ],
    ids=["gaps", "huge", "counts", "grades", "halves", "votes", "balanced"],
)
def test_notebook_10_on_the_other_targets(run, y, parameters, said):
    prose, tables = run("10", y, **parameters)
    assert said in prose
    terms = tables["terms"].groupby("model")["value"]
    assert list(terms.sum()) == pytest.approx(list(2 * terms.first()))
    errors = tables["comparison"].set_index("model")["error"]
    assert errors["boosted trees"] < errors["constant guess"]


def test_notebook_10_compares_the_estimators_of_a_file(run, tmp_path):
    (tmp_path / "my_model.py").write_text(
        "from lightgbm import LGBMClassifier\nfrom sklearn.naive_bayes import GaussianNB\n"
        "estimator = {'*mine*': LGBMClassifier(n_estimators=5, n_jobs=1), "
        "'Bayes': GaussianNB()}"
    )
    prose, tables = run("10", np.digitize(SCORE, [0]), estimator=str(tmp_path / "my_model.py"))
    assert r"**\*mine\*** predicts y with an error of" in prose
    assert list(tables["terms"]["model"].unique()[:2]) == ["*mine*", "Bayes"]
    assert "pass groups='patient'" in prose
    assert "pass time='joined'" in prose
