"""Notebooks 01 to 04: their numbers against independent answers, and what they then conclude."""

import re
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats
from sklearn.datasets import load_wine
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier

from biasvar._paths import NOTEBOOKS
from biasvar.notebook import _page

QUICK = {
    "01": {"n_sets": 20},
    "02": {"n_samples": 30},
    "03": {"n_splits": 2},
    "04": {"n_repeats": 2, "n_sets": 2, "bag_size": 2},
}

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


def cells_of(number):
    return nbformat.read(next(NOTEBOOKS.glob(f"{number}_*.ipynb")), 4).cells


@pytest.fixture
def run(monkeypatch):
    """Run a notebook in this process, which spares a kernel: its variables, and its ``words``."""
    said = []

    def display(bundle, **_):
        said.append(bundle.get("text/markdown") or bundle["text/plain"])

    monkeypatch.delenv("BIASVAR_OUT", raising=False)
    monkeypatch.setattr(_page, "display", display)
    monkeypatch.setattr(Figure, "savefig", lambda *args, **options: None)

    def run(number, **parameters):
        namespace = {"In": []}
        for cell in cells_of(number):
            if cell.cell_type == "code":
                namespace["In"].append(cell.source)
                exec(cell.source, namespace)  # noqa: S102
            if "parameters" in cell.metadata.get("tags", []):
                assert parameters.keys() <= namespace.keys()
                namespace |= QUICK[number] | parameters
        words = "\n".join(said)
        assert not re.search(r"\b(nan|inf)\b|\de[-−](1[3-9]|[2-9]\d)", words)
        return SimpleNamespace(**namespace | {"words": words})

    return run


@pytest.mark.parametrize("number", QUICK)
def test_a_lesson_opens_with_three_sentences_and_a_figure(number):
    title, *rest = cells_of(number)
    _, answer = title.source.split("\n\n")
    assert len(re.findall(r"\.(?:\s|$)", answer)) == 3
    opening = rest[: [cell.cell_type for cell in rest].index("markdown")]
    assert sum("image/png" in output.data for cell in opening for output in cell.outputs) == 1


def test_the_polynomials_have_the_closed_forms_terms(run):
    page = run("01", n_sets=1000)
    simulated = page.terms.set_index("degree").loc[[2, 4, 9]]
    np.testing.assert_allclose(simulated["variance"], [0.0102, 0.0166, 0.262], rtol=0.05)
    np.testing.assert_allclose(simulated["bias²"], [0.222, 0.0066, 0], rtol=0.05, atol=0.001)
    assert (page.best, page.underfits, page.overfits, page.twice) == (3, True, True, True)
    assert page.touch.mean() >= 0.9
    assert page.averaging["members"].tolist() == [1, 2, 4, 8, 16, 32]
    np.testing.assert_allclose(page.averaging.eval("members * variance"), 0.262, rtol=0.1)
    np.testing.assert_allclose(page.gap["difference"], [0.008, 0.032, 0.056, 0.08], atol=0.004)


def test_without_noise_nothing_overfits(run):
    page = run("01", noise=0.0)
    assert (page.best, page.curve["variance"].max()) == (9, 0)
    assert "underfits" in page.words
    assert not re.search("overfits|double descent|Ridge cuts|midway", page.words)


def test_a_constant_from_two_sets(run):
    page = run("01", degrees=[0], n_sets=2, seed=3)
    np.testing.assert_allclose(page.exact[0].point_variance, 0.2**2 / 10)
    assert not re.search("overfits|midway", page.words)


def test_more_coefficients_than_points(run):
    page = run("01", degrees=[12, 12], n_sets=3)
    assert page.terms["degree"].tolist() == [12]
    assert (page.underfits, page.overfits) == (False, True)


def test_the_tree_by_hand_is_scikit_learns(run):
    page = run("02", seed=5, noise=0.0, depths=[3], n_samples=20)
    np.testing.assert_allclose(page.by_gini.iloc[0], [70 / 144, 16 / 36, 10 / 36, 1 / 8])
    assert page.by_entropy["parent"][0] == pytest.approx(stats.entropy([7, 5], base=2))
    assert page.by_variance["parent"][0] == pytest.approx(1640 / 12 - (120 / 12) ** 2)
    assert page.check["our split"].tolist() == page.check["its split"].tolist()
    np.testing.assert_allclose(page.check["our gain"], page.check["its gain"])
    assert page.questions == ["months ≤ 16", "bill ≤ 50", "months ≤ 3", "bill ≤ 103"]
    # One depth shows no trade, and without noise copying does no harm.
    assert not re.search("deepest|tree that averages", page.words)


@pytest.fixture
def wine(tmp_path):
    """A small table with three classes, a stray one, and names that look like markup."""
    X, y = load_wine(return_X_y=True, as_frame=True)
    table = X.rename(columns={"proline": "cost $ per $"})
    table["Grape"] = np.array(["*a*", "b $1$", "<c>"])[y]
    table.loc[:1, "Grape"] = "stray"
    table.to_csv(tmp_path / "wine.csv", sep=";", decimal=",", index=False)
    options = {"decimal": ","}
    return {"dataset": str(tmp_path / "wine.csv"), "target": "grape", "read_options": options}


def test_three_classes_are_scored_by_their_mean_f1(run, wine):
    page = run("03", **wine)
    assert "140 training rows and 36 test rows" in page.words
    assert "left out: stray (2)" in page.words
    shown = page.rivals.set_index(["model", "rows"]).loc["unpruned tree", "test"]["F1"]
    predicted = page.tree.predict(page.X_test)
    assert shown == pytest.approx(f1_score(page.y_test, predicted, average="macro"))


def test_tuning_on_three_classes_scores_as_scikit_learn_does(run, wine):
    page = run("04", **wine)
    assert "left out: stray (2)" in page.words
    stump = DecisionTreeClassifier(max_depth=1, class_weight="balanced", random_state=0)
    expected = cross_val_score(stump, page.X_train, page.y_train, cv=page.folds, scoring="f1_macro")
    np.testing.assert_allclose(page.at(page.by_depth, 1)["validation"], expected)
    rival = page.answers["logistic regression"]
    theirs, ours = (f1_score(page.y_test, p, average="macro") for p in (rival, page.tuned))
    assert page.ahead["logistic regression"].value == pytest.approx(theirs - ours)

    # Hard folds swamp a steady lead, unless the folds are paired.
    luck, gains = np.array([0.3, 0.9, 0.5, 0.7, 0.4]), np.array([0.02, 0.03, 0.025, 0.02, 0.03])
    found = page.lead(*(pd.DataFrame({"validation": s}) for s in (luck + gains, luck)))
    plain = stats.ttest_rel(luck + gains, luck).confidence_interval()
    assert found.low > 0
    assert found.high - found.low == pytest.approx((plain.high - plain.low) * np.sqrt(1 + 5 / 4))


@pytest.mark.parametrize("number", ["03", "04"])
def test_where_one_question_settles_all_nothing_overfits(run, number, tmp_path):
    x = np.random.default_rng(0).random((100, 2)).round(3)
    table = pd.DataFrame({"a": x[:, 0] + (x[:, 0] > 0.6), "b": x[:, 1], "y": x[:, 0] > 0.6})
    table.to_csv(tmp_path / "easy.csv", index=False)
    page = run(number, dataset=str(tmp_path / "easy.csv"), target="y")
    assert (page.depth, page.by_depth["validation"].min()) == (1, 1)
    assert not re.search("overfits|underfit|falls from|clearly worse|matters far", page.words)
    assert _page.ANOTHER_PICTURE in page.words


def test_the_tutorials_figures_are_reproduced_on_its_own_table(run, reference):
    table = reference / "churn_prediction_simple.csv"
    page = run("03", dataset=str(table), target="churn", n_splits=5)
    assert "17,653 training rows and 4,414 test rows" in page.words
    assert page.on_test["support"][:2].tolist() == [3559, 855]
    assert "8 of its 8 figures pass" in page.words


def test_a_regression_target_is_sent_to_notebook_10(run):
    with pytest.raises(ValueError, match="Notebook 10"):
        run("03", dataset="concrete")


@pytest.mark.parametrize(
    ("number", "name", "value"),
    [
        ("01", "n_sets", 1),
        ("01", "n_sets", 10**9),
        ("01", "noise", -0.1),
        ("01", "noise", float("nan")),
        ("01", "degrees", []),
        ("01", "degrees", [-1]),
        ("01", "n_points", 1),
        ("01", "x0", 2.0),
        ("01", "seed", -1),
        ("02", "depths", [0]),
        ("02", "n_samples", 3),
        ("02", "noise", -1.0),
        ("03", "n_splits", 1),
        ("03", "max_rows", 5),
        ("04", "n_repeats", 1),
        ("04", "bag_size", 1),
    ],
)
def test_a_meaningless_value_is_refused_by_name(run, number, name, value):
    with pytest.raises(ValueError, match=name):
        run(number, **{name: value})
