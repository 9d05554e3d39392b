"""Notebooks 01 and 02 say what is true at the edges of their parameters."""

import re
from pathlib import Path

import nbformat
import pytest

from biasvar.notebook import Page

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"


@pytest.fixture
def run(monkeypatch):
    """Run a notebook's cells in this process, which spares a kernel, and return its words."""
    said = []
    monkeypatch.delenv("BIASVAR_OUT", raising=False)
    monkeypatch.setattr(Page, "say", lambda self, markdown: said.append(markdown))
    monkeypatch.setattr(Page, "figure", lambda self, fig, name, words, *a, **k: said.append(words))

    def run(number, skip=None, **parameters):
        namespace = {}
        for cell in nbformat.read(next(NOTEBOOKS.glob(f"{number}_*.ipynb")), 4).cells:
            tags = cell.metadata.get("tags", [])
            if cell.cell_type == "code" and skip not in tags:
                exec(cell.source, namespace)  # noqa: S102
            if "parameters" in tags:
                assert parameters.keys() <= namespace.keys()
                namespace.update(parameters)
        words = "\n".join(said)
        assert not re.search(r"\b(nan|inf)\b|e[-−](1[3-9]|[2-9]\d)", words)
        return words

    return run


pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


def test_the_default_polynomials_tell_the_papers_story(run):
    words = run("01", skip="solution")
    assert "leaves $0$" in words
    assert re.search(r"Degree 2 .*underfits", words)
    assert re.search(r"Degree 9 .*overfits", words)
    assert not re.search(r"Degree 4 .*fits", words)
    assert "least at **degree 3**, where it is 0.0198" in words
    assert "this is **double descent**" in words


def test_without_noise_nothing_overfits(run):
    words = run("01", noise=0.0, n_sets=20)
    assert "nothing to trade" in words
    assert "no variance for either cure" in words
    assert "no clear double descent" in words
    assert "overfits" not in words
    assert not re.search(r"Degree 9 .*underfits", words)


def test_a_constant_from_two_sets(run):
    words = run("01", degrees=[0], n_sets=2, seed=3)
    assert "same variance everywhere: $\\sigma^2/n$, or 0.004" in words
    assert "With so few sets" in words


def test_more_coefficients_than_points_are_explained(run):
    words = run("01", degrees=[12, 12], n_sets=3)
    assert re.search(r"Degree 12 .*overfits", words)
    assert words.count("Its 13 coefficients outnumber the 10 points") == 1


def test_the_tree_by_hand_is_scikit_learns(run):
    words = run("02", skip="solution", seed=5, noise=0.0, depths=[3], n_samples=20)
    assert "agree for 3 of the 3 criteria" in words
    assert "months ≤ 16, bill ≤ 50, months ≤ 3 and bill ≤ 103. These are exactly" in words
    assert "harmless with so little noise" in words
    assert "Add more `depths`" in words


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
    ],
)
def test_a_meaningless_value_is_refused_by_name(run, number, name, value):
    with pytest.raises(ValueError, match=name):
        run(number, **{name: value})
