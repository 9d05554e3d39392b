"""A site for students: runs without their solutions, in a folder that never held any."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from nbformat import NotebookNode

from biasvar.report.document import role
from biasvar.report.execution import Run
from biasvar.report.handout import without_solutions

MARKER = ".no-solutions"


def check_folder(out: Path, solutions: bool) -> None:
    """Refuse to mix the two kinds of site, since a run keeps the pages of earlier runs."""
    marked = (out / MARKER).exists()
    if solutions and marked:
        raise ValueError(f"{out} is a site without solutions; add --no-solutions or change --out")
    if not solutions and not marked and any((out / one).exists() for one in ("files", "failed")):
        raise ValueError(f"{out} holds pages with their solutions; give --out another folder")


def withhold_solutions(run: Run) -> None:
    """Drop the solution cells, and every file that the other cells are not known to have saved."""
    cells = run.notebook.cells
    hidden = _names(cell for cell in cells if role(cell) == "solution")
    shown = _names(cell for cell in cells if role(cell) != "solution") - hidden
    for file in [path for path in run.folder.rglob("*") if path.is_file()]:
        if file.stem.partition("_")[2] not in shown:
            file.unlink()
    run.notebook = without_solutions(run.notebook)


def _names(cells: Iterable[NotebookNode]) -> set[str]:
    """The names of their figures and tables, without the notebook's number."""
    names = set()
    for cell in cells:
        about = (one.get("metadata", {}).get("biasvar", {}) for one in cell.get("outputs", []))
        names |= {one["name"].partition("_")[2] for one in about if "name" in one}
        names |= set(_saved(cell))
    return names


def _saved(cell: NotebookNode) -> Iterator[str]:
    """``page.save`` leaves no output, so its names are read from the code."""
    with suppress(SyntaxError):  # IPython's own syntax, such as a magic.
        for call in ast.walk(ast.parse(cell.source if cell.cell_type == "code" else "")):
            if isinstance(call, ast.Call) and ast.unparse(call.func) == "page.save":
                given = [*call.args, *(word.value for word in call.keywords)]
                yield from (str(one.value) for one in given if isinstance(one, ast.Constant))
