import copy
import io
import re
import subprocess
import sys

import nbformat
import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from biasvar._common.paths import ROOT
from biasvar.notebook._page import Page
from biasvar.plots import theme
from biasvar.report.document import document
from biasvar.report.execution import NotebookRun, execute
from biasvar.report.handout import publish
from biasvar.report.pdf import Lesson, Style, typeset
from biasvar.report.selection import plan, read_values
from biasvar.report.students import without_solutions

DRAW = np.random.default_rng(7).integers(10**5, 10**6)
COURSE = 'Stats #1: $x$ <b> *&* "q" \\ @a'
MARGIN = 59
"""Points, on A4."""
LAYOUT = """\
from biasvar.notebook import Page
from biasvar.plots import theme
Page("43").figure(theme.figure("Title")[0], "line", "A caption", "A line that rises")
Page("43").note("Untrue.", when=False)"""


@pytest.fixture(scope="module")
def handouts(lesson, tmp_path_factory):
    """Publish one run of the two notebooks, with seed 7, in any style."""
    jobs = plan([lesson.path, lesson.other], read_values([("seed", "7")], []))
    runs = execute(jobs, tmp_path_factory.mktemp("scratch"), -1, "pdf")

    def write(paper="a4", code=True, solutions=False):
        out = tmp_path_factory.mktemp("handouts")
        assert publish(copy.deepcopy(runs), out, Style(COURSE, paper, code, solutions)) == []
        return out

    return write


@pytest.fixture(scope="module")
def student(handouts):
    return handouts()


def words(page):
    """Each piece of text on a page, with its size and where it starts."""
    found = []

    def note(text, outer, inner, font, size):
        if text.strip():
            x = inner[4] * outer[0] + inner[5] * outer[2] + outer[4]
            found.append((text.strip(), size * abs(inner[0] * outer[0]), x))

    page.extract_text(visitor_text=note)
    return found


def test_students_get_no_trace_of_a_solution(student, pdf_text):
    files = sorted(path.name for path in student.glob("[!.]*"))
    lessons = [f"{name}.{kind}" for name in ("41_lesson", "42_other") for kind in ("ipynb", "pdf")]
    assert files == [*lessons, "course-pack.pdf"]
    texts = [pdf_text(student / name) for name in ("41_lesson.pdf", "course-pack.pdf")]
    notebook = nbformat.read(student / "41_lesson.ipynb", 4)
    for text in [*texts, re.sub(r'"image/png": "[^"]*"', "", nbformat.writes(notebook))]:
        assert "Double the draw." in text
        assert f"The draw is {DRAW}" in text
        assert not re.search(f"hidden|twice|solution|{2 * DRAW}", text, re.IGNORECASE)
    nbformat.validate(notebook)
    counts = [cell.execution_count for cell in notebook.cells if cell.get("execution_count")]
    assert counts == list(range(1, len(counts) + 1))
    assert sum(cell.source == "*Your answer:*" for cell in notebook.cells) == 2


def test_the_teacher_gets_the_answers_to_the_same_numbers(handouts, pdf_text):
    out = handouts(solutions=True)
    texts = [pdf_text(out / f"{name}-solutions.pdf") for name in ("41_lesson", "course-pack")]
    for text in [*texts, (out / "41_lesson-solutions.ipynb").read_text("utf-8")]:
        for part in ("Hidden prose", "Hidden title", "hidden comment", f"draw is {2 * DRAW}"):
            assert part in text


def test_a_users_text_is_printed_as_typed(lesson, pdf_text, handouts):
    text = pdf_text(handouts(code=False) / "41_lesson.pdf")
    assert COURSE in text
    for name in lesson.awkward:
        assert f"{name} in prose." in text
        assert f"{name} 0.25" in text


def test_paper_and_code_are_options(student, handouts, pdf_text):
    a4, letter = student / "41_lesson.pdf", handouts("letter", code=False) / "41_lesson.pdf"
    sizes = [[round(side) for side in PdfReader(p).pages[0].mediabox[2:]] for p in (a4, letter)]
    assert sizes == [[595, 842], [612, 792]]
    assert ["ax.plot(degrees)" in pdf_text(path) for path in (a4, letter)] == [True, False]
    assert "seed = 7" in pdf_text(letter)
    assert "page.figure" not in pdf_text(a4)


def test_figures_are_vector(student, pdf_text):
    assert not any(page.images for page in PdfReader(student / "41_lesson.pdf").pages)
    assert "A rising line" in pdf_text(student / "41_lesson.pdf")


def test_wide_content_is_whole_and_large_enough_to_read(student):
    pieces = [one for page in PdfReader(student / "41_lesson.pdf").pages for one in words(page)]
    assert max(x for *_, x in pieces) < 595 - MARGIN
    headers = [(text, size) for text, size, _ in pieces if re.search(r"measure_\d", text)]
    assert len(set(re.findall(r"measure_\d+", " ".join(text for text, _ in headers)))) == 16
    assert min(size for _, size in headers) > 7


def test_the_contents_give_each_lessons_page(student):
    pages = [page.extract_text() for page in PdfReader(student / "course-pack.pdf").pages]
    for title in ("41 A small lesson", "Exercises", "42 The other"):
        number = int(re.search(rf"{title}[ .\u2060]+(\d+)", pages[0])[1])
        assert title in pages[number - 1]


def test_the_committed_notebooks_print_without_answers_or_stranded_headings(stored_runs, tmp_path):
    runs = stored_runs(tmp_path / "scratch")
    lessons = [Lesson(document(r.name, without_solutions(r.notebook)), r.folder) for r in runs]
    pack = typeset(lessons, Style("Course", "a4", code=True, solutions=False), pack=True)
    pages = [words(page) for page in PdfReader(io.BytesIO(pack)).pages]
    for *_, (last, size, _), _page_number in pages[1:]:
        assert size < 12, last

    def phrases(text):
        tokens = re.findall(r"[a-z_]{2,}", text.lower())
        return set(zip(*(tokens[i:] for i in range(6)), strict=False))

    sides = {True: "", False: ""}
    for run in runs:
        for cell in run.notebook.cells:
            said = [one.get("data", {}).get("text/markdown", "") for one in cell.get("outputs", [])]
            sides["solution" in cell.metadata.get("tags", [])] += " ".join([cell.source, *said, ""])
    on_paper = phrases(" ".join(text for page in pages for text, *_ in page))
    answers = phrases(sides[True]) - phrases(sides[False])
    assert not answers & on_paper
    assert min(len(answers), len(phrases(sides[False]) & on_paper)) > 1000


def test_the_command_keeps_the_two_versions_apart(lesson, biasvar, pdf_text, tmp_path):
    options = ["--title", "My course", "--paper", "Letter", "--no-code", "-p", "seed", 5]
    biasvar("handout", lesson.other, "--solutions", *options, cwd=tmp_path)
    assert [path.name for path in (tmp_path / "build").iterdir()] == ["solutions"]
    text = pdf_text(tmp_path / "build" / "solutions" / "42_other-solutions.pdf")
    assert "My course" in text
    assert "other has 5 3" in text
    assert "assert" not in text


def test_a_students_notebook_converts_cleanly_by_the_manuals_command(run_notebook, tmp_path):
    layout = nbformat.v4.new_code_cell(LAYOUT, metadata={"jupyter": {"source_hidden": True}})
    layout.outputs = run_notebook([layout], draw=True).outputs
    slider = nbformat.v4.new_markdown_cell("Move the slider.", metadata={"tags": ["screen-only"]})
    cells = [nbformat.v4.new_code_cell("in_view"), slider, layout]
    run = NotebookRun("mine", nbformat.v4.new_notebook(cells=cells), tmp_path)
    assert publish([run], tmp_path, Style(COURSE, "a4", True, False)) == []
    manual = (ROOT / "docs" / "teaching.md").read_text("utf-8").replace("\\\n", "")
    words = re.search(r"^ +jupyter (nbconvert .*)", manual, re.MULTILINE)[1].split()
    command = [sys.executable, "-m", *("mine.ipynb" if ".ipynb" in w else w for w in words)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "warning" not in done.stderr.lower()
    page = (tmp_path / "mine.html").read_text("utf-8")
    assert re.findall(r'<img[^>]* alt="(.*?)"', page) == ["A line that rises"]
    assert ("in_view" in page, "import</span>" in page, "the slider" in page) == (
        True,
        False,
        False,
    )


def printed(cells, tmp_path):
    """The text of each page of a handout made from ``cells``, which are not run."""
    run = NotebookRun("43_plain", nbformat.v4.new_notebook(cells=cells), tmp_path, "")
    assert publish([run], tmp_path / "out", Style(COURSE, "a4", True, False)) == []
    return [page.extract_text() for page in PdfReader(tmp_path / "out" / "43_plain.pdf").pages]


def test_a_short_table_in_prose_stays_on_one_page(tmp_path):
    table = "| a | b |\n|---|---|\n" + "".join(f"| row{row} | x |\n" for row in range(8))
    cells = [nbformat.v4.new_markdown_cell(f"A line.\n\n{table}") for _ in range(12)]
    pages = printed(cells, tmp_path)
    assert len(pages) > 2
    assert [page.count("row0") for page in pages] == [page.count("row7") for page in pages]


def test_a_name_of_data_with_a_semicolon_stays_one_name(monkeypatch):
    outputs = []

    def display(bundle, metadata, raw):
        outputs.append(nbformat.v4.new_output("display_data", bundle, metadata=metadata))

    monkeypatch.setattr("biasvar.notebook._page.display", display)
    page = Page("43", "north; south; north.csv")
    page.table(pd.DataFrame({"a": [1]}), "one", "A table")
    page.figure(theme.figure("Title")[0], "two", "A figure", "Alt", data=[page.data, "ranks"])
    page.table(pd.DataFrame({"a": [1]}), "three", "A table", data="ranks, of 2021")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("x", outputs=outputs)])
    assert document("43_plain", notebook).data == ["north; south; north.csv", "ranks, of 2021"]
