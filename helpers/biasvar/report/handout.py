"""Handouts: a PDF and a notebook per lesson, and a course pack of them all."""

import io
import os
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

import nbformat
import pandas as pd
from nbformat import NotebookNode

from biasvar._common.outputs import Content, Outputs
from biasvar._common.spreadsheet import csv_text
from biasvar.report import excerpts, failures, gift, markdown, pdf, portable, students
from biasvar.report.document import document
from biasvar.report.execution import NotebookRun, execute, scratch
from biasvar.report.selection import Job

PACK = "course-pack"
_KEY_COLUMNS = ["seed", "notebook", "exercise", "quantity", "answer", "folder"]


def build(jobs: Sequence[Job], out: Path, style: pdf.Style, workers: int = -1) -> list[str]:
    """Run ``jobs``, write their handouts to ``out``, and describe those that failed."""
    _check({".": jobs}, out, style)
    with scratch() as folder:
        # Students' versions run with their solutions too, so that the numbers of both agree.
        return publish(execute(jobs, folder, workers, "pdf"), out, style)


def build_class(
    by_seed: Mapping[int, Sequence[Job]], out: Path, key: Path, style: pdf.Style, workers: int = -1
) -> list[str]:
    """Like ``build``, into a folder for each seed, and add all the checked answers to ``key``."""
    if key.suffix.lower() != ".csv" or key.is_dir():
        raise ValueError(f"--key must name a .csv file, not {key}")
    if not style.solutions and key.resolve().is_relative_to(out.resolve()):
        raise ValueError(f"--key {key} is in the students' folder, {out}; choose a place outside")
    homes = {seed: f"seed-{seed:02}" for seed in by_seed}
    _check({homes[seed]: jobs for seed, jobs in by_seed.items()}, out, style)
    Outputs(key.parent, "handout", "teacher").check(key.name)
    messages = []
    with scratch() as folder:
        every = [job for jobs in by_seed.values() for job in jobs]
        done = iter(execute(every, folder, workers, "pdf"))
        for seed, jobs in by_seed.items():
            runs = list(islice(done, len(jobs)))
            messages += [f"seed {seed}: {one}" for one in publish(runs, out, style, homes[seed])]
            if good := [run for run in runs if not run.failure]:
                _add_to_key(key, seed, out / homes[seed], good)
    return messages


def publish(
    runs: Sequence[NotebookRun], out: Path, style: pdf.Style, within: str = "."
) -> list[str]:
    """Write the lessons that succeeded, and the pack if all did, to the folder ``out / within``."""
    lessons, notebooks = [], {}
    files: dict[str, Content] = {}
    for run in (run for run in runs if not run.failure):
        notebook = portable.notebook(run)
        on_paper = excerpts.for_paper(notebook, style.code)
        if not style.solutions:
            notebook = students.without_solutions(notebook)
            on_paper = students.without_solutions(on_paper, keep_quizzes=True)
        lesson = pdf.Lesson(document(run.name, on_paper), run.folder)
        try:
            pdf.check_figures(on_paper)
            printed = pdf.typeset([lesson], style, pack=False)
        except ValueError as error:
            run.failure = f"to print:\n  {error}"
            continue
        files[_file(within, run.name, style, "pdf")] = printed
        if style.solutions and (questions := gift.questions(document(run.name, notebook))):
            files[_quiz_file(within, run.name)] = questions
        lessons.append(lesson)
        notebooks[_file(within, run.name, style, "ipynb")] = notebook
    if len(lessons) == len(runs):
        files[_file(within, PACK, style, "pdf")] = pdf.typeset(lessons, style, pack=True)

    handouts = _handouts(out, style)
    present = {*notebooks, *handouts.written(within)}
    for name, notebook in notebooks.items():
        _mend_links(notebook, present, within, style)
        handed_out = notebook if style.solutions else students.to_fill_in(notebook)
        files[name] = f"{nbformat.writes(handed_out)}\n"
    if files:
        handouts.write(files)
    return failures.describe(runs)


def _handouts(out: Path, style: pdf.Style) -> Outputs:
    return Outputs(out, "handout", "teacher" if style.solutions else "students")


def _file(within: str, name: str, style: pdf.Style, kind: str) -> str:
    edition = "-solutions" if style.solutions else ""
    return str(PurePosixPath(within, f"{name}{edition}.{kind}"))


def _quiz_file(within: str, name: str) -> str:
    """Moodle takes GIFT only from a file that it knows as text."""
    return str(PurePosixPath(within, f"{name}-quiz.gift.txt"))


def _check(by_folder: Mapping[str, Sequence[Job]], out: Path, style: pdf.Style) -> None:
    names = []
    for within, jobs in by_folder.items():
        for job in jobs:
            if job.name.lower() == PACK:
                raise ValueError(
                    f"a notebook called {PACK} would replace the course pack; rename it"
                )
            names += [_file(within, job.name, style, kind) for kind in ("ipynb", "pdf")]
            if job.source.resolve() == (out / names[-2]).resolve():
                raise ValueError(
                    f"{job.source} would be replaced by its handout; choose another --out"
                )
            if style.solutions:
                names.append(_quiz_file(within, job.name))
        names.append(_file(within, PACK, style, "pdf"))
    _handouts(out, style).check(*names)
    if not style.solutions:
        students.check_folder(out)


def _mend_links(
    notebook: NotebookNode, present: Collection[str], within: str, style: pdf.Style
) -> None:
    """A link to a lesson leads to its handout. Without one, and for any other file, it is text."""

    def mend(address: str) -> str | None:
        path, mark, anchor = address.partition("#")
        if re.match(r"[a-z]+:", path) or not Path(path).suffix:
            return address
        file = _file(within, Path(unquote(path)).stem, style, "ipynb")
        if path.endswith(".ipynb") and file in present:
            return f"{quote(Path(file).name)}{mark}{anchor}"
        return None

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = markdown.with_links(cell.source, mend)
        for bundle in (output.get("data", {}) for output in cell.get("outputs", [])):
            if "text/markdown" in bundle:
                bundle["text/markdown"] = markdown.with_links(bundle["text/markdown"], mend)


def _add_to_key(key: Path, seed: int, home: Path, runs: Sequence[NotebookRun]) -> None:
    """Replace the answers to the handouts that ``runs`` made in ``home``, and keep all others."""
    folder = Path(os.path.relpath(home.resolve(), key.resolve().parent)).as_posix()
    rows = [
        (seed, run.name, one.exercise, one.quantity, one.value, folder)
        for run in runs
        for one in students.answers_in(run.notebook.cells)
    ]
    table = _as_written(csv_text(pd.DataFrame(rows, columns=_KEY_COLUMNS, dtype=object)))
    keys = Outputs(key.parent, "handout", "teacher")
    with keys.lock:
        keys.check(key.name)
        if key.exists():
            earlier = _as_written(key.read_text("utf-8"))
            again = earlier["notebook"].isin([*table["notebook"], *(run.name for run in runs)])
            table = pd.concat([earlier[~(again & earlier["folder"].eq(folder))], table])
        table = table.sort_values("seed", key=pd.to_numeric, kind="stable")
        keys.write({key.name: table.to_csv(index=False, lineterminator="\n")})


def _as_written(text: str) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)
