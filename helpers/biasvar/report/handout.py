"""Handouts: a PDF and a notebook per lesson, and a course pack of them all."""

import copy
from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from biasvar.report import folder, pdf
from biasvar.report.document import document, group, role
from biasvar.report.execution import Run, execute
from biasvar.report.selection import Job

PACK = "course-pack"


def build(jobs: Sequence[Job], out: Path, style: pdf.Style, workers: int = -1) -> list[str]:
    """Run ``jobs``, write their handouts to ``out``, and describe those that failed."""
    for job in jobs:
        if job.name.lower() == PACK:
            raise ValueError(f"a notebook called {PACK} would replace the course pack; rename it")
        if job.source.resolve().parent == out.resolve():
            raise ValueError(f"--out {out} holds {job.source.name} itself; choose another folder")
    with folder.scratch(out) as scratch:
        # Students' versions run with their solutions too, so that the numbers of both agree.
        return publish(execute(jobs, scratch, workers, vector=True), out, style)


def publish(runs: Sequence[Run], out: Path, style: pdf.Style) -> list[str]:
    """Write the lessons that succeeded, and the pack if all did."""
    suffix = "-solutions" if style.solutions else ""
    files: dict[str, bytes | NotebookNode] = {}
    lessons = []
    for run in runs:
        if run.failure:
            continue
        notebook = run.notebook if style.solutions else without_solutions(run.notebook)
        lesson = pdf.Lesson(document(run.name, notebook), run.folder / "figures")
        try:
            files[f"{run.name}{suffix}.pdf"] = pdf.typeset([lesson], style, run.folder, pack=False)
        except ValueError as error:
            run.failure = f"in its Markdown:\n  {error}"
            continue
        files[f"{run.name}{suffix}.ipynb"] = notebook if style.solutions else _with_room(notebook)
        lessons.append(lesson)
    if len(lessons) == len(runs):
        files[f"{PACK}{suffix}.pdf"] = pdf.typeset(lessons, style, runs[0].folder, pack=True)
    with folder.lock(out):
        for name, content in files.items():
            folder.write(out / name, content)
        return folder.keep_failures(runs, out)


def without_solutions(notebook: NotebookNode) -> NotebookNode:
    result = copy.deepcopy(notebook)
    result.cells = [cell for cell in result.cells if role(cell) != "solution"]
    ran = [cell for cell in result.cells if cell.get("execution_count")]
    for count, cell in enumerate(ran, start=1):
        for counted in (cell, *(one for one in cell.outputs if "execution_count" in one)):
            counted.execution_count = count
    return result


def _with_room(notebook: NotebookNode) -> NotebookNode:
    """A copy with two cells to answer in after each exercise."""
    result: NotebookNode = nbformat.v4.upgrade(copy.deepcopy(notebook))
    groups, result.cells = group(result.cells), []
    for index, cells in enumerate(groups):
        result.cells += cells
        if role(cells[0]) == "exercise":
            result.cells += [
                nbformat.v4.new_code_cell("", id=f"your-code-{index}"),
                nbformat.v4.new_markdown_cell("*Your answer:*", id=f"your-answer-{index}"),
            ]
    return result
