"""A diagnosis as pictures, as HTML, in a terminal, and as notebook 10."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from functools import partial

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from matplotlib.figure import Figure
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeRegressor
from typer.testing import CliRunner

from biasvar import decompose, decompose_curve, diagnose
from biasvar._common.numbers import number
from biasvar._common.parameters import ParameterError
from biasvar.cli import app
from biasvar.cli._text import aligned
from biasvar.diagnosis import units

RNG = np.random.default_rng(0)
ODD = r"<b>$\x $"
X = pd.DataFrame({"a": RNG.normal(size=200), ODD: RNG.choice(["p", "q"], 200)})
Y = X["a"] + RNG.normal(size=200)


@pytest.fixture(scope="module")
def report():
    return diagnose({ODD: Ridge(), "tree": DecisionTreeRegressor()}, X, Y, rounds=4, segments=ODD)


@pytest.fixture
def table(tmp_path):
    X.assign(y=Y, kind=np.where(Y > 0, "up", "down")).to_csv(tmp_path / "my.csv", index=False)
    return str(tmp_path / "my.csv")


def test_the_panels_draw_the_reports_numbers_and_change_no_style(report):
    before, axes = dict(mpl.rcParams), Figure().subplots(4)
    display = report.plot(ax=axes)
    display.figure_.draw_without_rendering()
    assert dict(mpl.rcParams) == before
    values = report.terms["value"].unstack(sort=False)
    widths = [[bar.get_width() for bar in axes[at].patches] for at in (0, 3)]
    assert widths[0] == pytest.approx([*values["bias"], *values["variance"]])
    assert widths[1] == pytest.approx([*report.segments["bias"], *report.segments["variance"]])
    lines = [list(line.get_ydata()) for line in axes[1].lines]
    assert lines == report.curve["value"].unstack(sort=False).T.to_numpy().tolist()
    drawn = np.concatenate([bars.lines[0].get_xdata() for bars in axes[2].containers])
    roots = np.sqrt(report.error) - np.sqrt(report.error - report.remedies["value"])
    assert sorted(drawn) == pytest.approx(sorted(roots))


@pytest.mark.parametrize("scoring", [None, "neg_mean_absolute_error", "r2"])
def test_results_and_gains_are_in_the_units_of_the_advice(quick, scoring):
    models = {"stiff": Ridge(500), "loose": Ridge()}
    report = quick(models, X[["a"]], Y, scoring=scoring)
    score = partial(cross_val_score, cv=report.folds, scoring=scoring or "neg_mean_squared_error")
    stiff, loose = (abs(score(one, X[["a"]], Y).mean()) for one in models.values())
    if scoring is None:
        stiff, loose = np.sqrt([stiff, loose])
    found = units.of(report, report.comparison)
    assert list(found["after"][list(models)]) == pytest.approx([stiff, loose])
    assert found["value"]["loose"] == pytest.approx(abs(stiff - loose))
    assert found["low"]["loose"] < found["value"]["loose"] < found["high"]["loose"]
    assert f"<td>{number(loose)}</td>" in report._repr_html_()
    assert f"<td>{number(abs(stiff - loose))} (" in report._repr_html_()


@pytest.mark.parametrize(
    ("scoring", "name"),
    [
        ("f1", "F1 score"),
        ("f1_score", "F1 score"),
        ("f1_macro", "macro-averaged F1 score"),
        ("average_precision", "average precision"),
        ("roc_auc", "ROC AUC"),
        ("roc_auc_ovr_weighted", "weighted one-vs-rest ROC AUC"),
        ("neg_brier_score", "Brier score"),
        ("net_profit", "net profit"),
    ],
)
def test_a_score_has_its_ordinary_name(report, scoring, name):
    assert units.measure(replace(report, scoring=scoring)) == name


def test_a_table_wraps_to_fit_a_terminal_and_loses_no_word():
    words = [f"word{at}" for at in range(30)]
    lines = aligned(pd.DataFrame({"a": ["x\x1by"], "b": [" ".join(words)]}), 40).splitlines()
    assert max(map(len, lines)) <= 40
    assert " ".join(lines).split() == ["a", "b", "x", "y", *words]


def test_a_plot_makes_its_own_figure_only_without_axes(report):
    ax = Figure().subplots()
    assert (report.plot(ax=ax).ax_, ax.has_data(), plt.get_fignums()) == (ax, True, [])
    assert report.plot().ax_.size == 4
    plt.close("all")


@pytest.mark.parametrize("loss", ["squared", "zero_one"])
def test_a_decomposition_draws_its_terms(loss):
    d = decompose([[1, 1, 0], [1, 0, 0], [0, 0, 0]], [1, 1, 0], loss)
    bars = d.plot(ax=Figure().subplots()).ax_.patches
    assert [bar.get_width() for bar in bars] == pytest.approx([d.error, d.bias, d.error - d.bias])


@pytest.mark.parametrize("depths", [[1, 3], [1, None]])
def test_a_curve_draws_its_terms(depths):
    curve = decompose_curve(DecisionTreeRegressor(), "max_depth", depths, X, Y, rounds=4)
    lines = curve.plot(ax=Figure().subplots()).ax_.lines
    assert np.array_equal(
        [line.get_ydata() for line in lines], [curve.error, curve.bias, curve.variance]
    )


def test_a_users_names_stay_text_in_html(report):
    assert r"&lt;b&gt;$\x $" in report._repr_html_()
    assert "<b>$" not in report._repr_html_()


def test_a_bar_shows_on_request(quick, capfd):
    quick(Ridge(), X, Y)
    assert capfd.readouterr().err == ""
    quick(Ridge(), X, Y, progress=True)
    assert "Fitting" in capfd.readouterr().err


def test_the_command_gives_pythons_result_as_text_and_as_strict_json(quick, table, tmp_path):
    (tmp_path / "m.py").write_text(
        "print(1)\nfrom sklearn.linear_model import Ridge\nestimator = Ridge(500)"
    )
    words = [
        "diagnose",
        table,
        "--target",
        "y",
        "--estimator",
        str(tmp_path / "m.py"),
        "--rounds",
        "4",
    ]
    read = pd.read_csv(table)
    expected = quick(Ridge(500), read.drop(columns="y"), read["y"])
    found = json.loads(
        CliRunner().invoke(app, [*words, "--json"]).stdout, parse_constant=pytest.fail
    )
    assert (found["advice"], found["best"]) == (expected.advice, expected.best)
    assert [row["value"] for row in found["terms"]] == pytest.approx(list(expected.terms["value"]))
    text = " ".join(CliRunner().invoke(app, words).stdout.split())
    assert text.startswith(expected.advice)
    before, after = np.sqrt(expected.comparison["error"][[expected.model, "linear model"]])
    assert f"linear model {number(after)} {number(before - after)} (" in text


@pytest.mark.parametrize(
    "parameters",
    [
        {"target": "y", "scoring": "r2", "segments": ["kind"]},
        {"target": "kind", "estimator": RandomForestClassifier(3), "loss": "zero_one"},
    ],
)
def test_notebook_10_on_ones_own_table(quick, run_notebook, table, parameters):
    ran = run_notebook("10", dataset=table, rounds=5, **parameters)
    terms = ran.tables["decomposition"].groupby("model")["value"]
    assert list(terms.sum()) == pytest.approx(list(2 * terms.first()))
    assert {"boosted trees", "random forest"} <= set(terms.first().index)
    assert ("segments" in ran.figures) >= ("segments" in parameters)
    assert "−0.0%" not in ran.words


def test_notebook_10_passes_on_its_options_and_its_code_runs(quick, run_notebook, tmp_path):
    labels = np.where(Y > 1, "up", "down")
    features = X.assign(day=np.arange(200), w=np.arange(200) % 3 + 1)
    features.assign(kind=labels).to_csv(tmp_path / "my.csv", index=False)
    shared = {"estimator": LogisticRegression(C=0.01), "time": "day", "scoring": "f1", "rounds": 5}
    own = {"target": "kind", "weights": "w", "positive": "up", "standard": False}
    ran = run_notebook("10", dataset=str(tmp_path / "my.csv"), **own, **shared)
    expected = quick(X=features, y=labels, sample_weight="w", pos_label="up", **shared)
    assert list(ran.tables["gains"]["value"]) == pytest.approx(list(expected.remedies["value"]))
    assert len(ran.tables["periods"]) == len(expected.by_period)
    names = {}
    exec(re.search(r"```python\n(.*?)\n```", ran.words, re.DOTALL)[1], names)  # noqa: S102
    assert repr(names["model"]) == repr(expected.estimator)


def test_a_mistake_in_notebook_10_costs_one_line(run_notebook, table):
    with pytest.raises(ParameterError, match="must be an instance"):
        run_notebook("10", dataset=table, target="y", estimator=Ridge)


def command(tmp_path, table, fit, *options):
    (tmp_path / "m.py").write_text(
        "import ctypes, os, sys\n"
        "from sklearn.linear_model import Ridge\n"
        "class Mine(Ridge):\n"
        "    def fit(self, X, y, sample_weight=None):\n"
        f"        {fit}\n"
        "        return super().fit(X, y, sample_weight)\n"
        "estimator = Mine()"
    )
    words = ["diagnose", table, "--target", "y", "--estimator", str(tmp_path / "m.py"), *options]
    return subprocess.run(
        [sys.executable, "-m", "biasvar", *words, "--rounds", "4"], capture_output=True, check=False
    )


@pytest.mark.skipif(sys.platform == "win32", reason="it calls the C library's puts")
def test_json_is_all_that_standard_output_holds(tmp_path, table):
    noisy = "os.write(1, b'direct'); ctypes.CDLL(None).puts(b'buffered')"
    done = command(tmp_path, table, noisy, "--json", "--jobs", "2")
    assert json.loads(done.stdout)["rows"] == 200
    assert b"direct" in done.stderr


def test_an_estimator_that_exits_is_a_failure(table, tmp_path):
    done = command(tmp_path, table, "sys.exit(0)")
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"SystemExit" in done.stderr


def test_the_command_takes_weights_and_a_positive_class(bare, tmp_path):
    labels, weights = np.where(Y > 0, "up", "down"), np.arange(200) % 3 + 1
    X.assign(kind=labels, w=weights).to_csv(tmp_path / "my.csv", index=False)
    words = ["diagnose", str(tmp_path / "my.csv"), "--target", "kind", "--rounds", "4", "--json"]
    words += ["--weights", "w", "--scoring", "f1", "--positive", "up"]
    found = json.loads(CliRunner().invoke(app, words).stdout)
    expected = bare(None, X, labels, sample_weight=weights, scoring="f1", pos_label="up")
    assert found["comparison"][0]["score"] == pytest.approx(expected.comparison["score"].iloc[0])
    assert found["pos_label"] == "up"


def test_the_axes_of_prices_have_no_factor_in_a_corner(quick):
    axes = Figure().subplots(4)
    quick(Ridge(), X, 1e5 * Y, segments=ODD).plot(ax=axes).figure_.draw_without_rendering()
    assert {axis.get_offset_text().get_text() for ax in axes for axis in (ax.xaxis, ax.yaxis)} == {
        ""
    }
    assert axes[1].yaxis.get_major_formatter()(2.5e9, 0) == "2.5 billion"


def test_a_plot_as_a_cells_last_line_adds_no_text_to_its_figure(report):
    assert DisplayFormatter().format(report.plot(kind="terms")) == ({}, {})
    plt.close("all")
