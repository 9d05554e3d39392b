"""The form of the study's stored pages: short, and with the answer first."""

import ast
import re

import nbformat
import pytest

from biasvar._paths import NOTEBOOKS

PAGES = sorted([*NOTEBOOKS.glob("0[05-9]_*.ipynb"), *NOTEBOOKS.glob("11_*.ipynb")])


@pytest.fixture(params=PAGES, ids=lambda path: path.stem)
def cells(request):
    return nbformat.read(request.param, 4).cells


def shown(cells):
    """The text of each piece of prose, caption and table in turn, and None for a figure."""
    for cell in cells:
        if cell.cell_type == "markdown":
            yield cell.source
        for data in (output.data for output in cell.get("outputs", [])):
            yield None if "image/png" in data else data.get("text/markdown", data.get("text/plain"))


def code(cells):
    return "\n".join(cell.source for cell in cells if cell.cell_type == "code")


def test_it_has_under_2000_words_with_its_tables(cells):
    assert sum(len(piece.split()) for piece in shown(cells) if piece) < 2000


def test_it_opens_with_three_sentences_and_a_figure(cells):
    pieces = list(shown(cells))
    opening = pieces[: pieces.index(None)]
    answer = opening[-1].split("\n\n")[-1]
    assert len(opening) <= 2
    assert len(re.findall(r"\.(\s|$)", answer)) == 3


def test_prose_takes_under_a_fifth_of_its_code(cells):
    prose = [
        node.end_lineno - node.lineno + 1
        for node in ast.walk(ast.parse(code(cells)))
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("page.say", "page.note")
    ]
    assert 0 < 5 * sum(prose) < len(code(cells).splitlines())


def test_the_correlation_that_07_works_out_is_the_one_it_opens_with():
    page = "\n".join(filter(None, shown(nbformat.read(PAGES[3], 4).cells)))
    bias, variance = re.findall(r"[−+]\d\.\d\d(?= \()", page)[:2]
    assert re.search(rf"^ *size +\S+ +\S+ +{re.escape(bias)} +{re.escape(variance)}$", page, re.M)
