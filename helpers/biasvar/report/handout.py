"""Handouts: a PDF and a notebook per lesson, and a course pack of them all."""

import copy
import json
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path

import nbformat
import pandas as pd
from nbformat import NotebookNode

from biasvar._spreadsheet import write_csv
from biasvar.notebook.exercises import Answer, seal
from biasvar.report import folder, pdf
from biasvar.report.document import document, group, role
from biasvar.report.execution import Run, execute
from biasvar.report.selection import Job, tags

PACK = "course-pack"
_KEY = """# Run all cells down to this one. Then check() tells you whether an answer is right.
check = page.checker("{}")"""


def build(jobs: Sequence[Job], out: Path, style: pdf.Style, workers: int = -1) -> list[str]:
    """Run ``jobs``, write their handouts to ``out``, and describe those that failed."""
    _refuse_to_replace(jobs, out)
    with folder.scratch(out) as scratch:
        # Students' versions run with their solutions too, so that the numbers of both agree.
        return publish(execute(jobs, scratch, workers, vector=True), out, style)


def build_class(
    by_seed: Mapping[int, Sequence[Job]], out: Path, key: Path, style: pdf.Style, workers: int = -1
) -> list[str]:
    """Like ``build``, into a folder for each seed, with all the checked answers in ``key``."""
    if key.suffix.lower() != ".csv" or key.is_dir():
        raise ValueError(f"--key must name a .csv file, not {key}")
    homes = {seed: out / f"seed-{seed:02}" for seed in by_seed}
    for seed, jobs in by_seed.items():
        _refuse_to_replace(jobs, homes[seed])
        if key.resolve().is_relative_to(homes[seed].resolve()):
            raise ValueError(f"--key {key} is in a student's folder; choose another")
    key.parent.mkdir(parents=True, exist_ok=True)
    failures, rows = [], []
    with folder.scratch(out) as scratch:
        every = [job for jobs in by_seed.values() for job in jobs]
        done = iter(execute(every, scratch, workers, vector=True))
        for seed, jobs in by_seed.items():
            runs = list(islice(done, len(jobs)))
            homes[seed].mkdir(exist_ok=True)
            # A partial notebook holds solutions, so it goes beside the key.
            failed = publish(runs, homes[seed], style, key.parent / f"failed-{homes[seed].name}")
            failures += [f"seed {seed}: {failure}" for failure in failed]
            for run in (run for run in runs if not run.failure):
                found = _answers(run.notebook.cells)
                rows += [(seed, run.name, one.exercise, one.quantity, one.value) for one in found]
    if len(failures) < len(every):
        columns = ["seed", "notebook", "exercise", "quantity", "answer"]
        write_csv(pd.DataFrame(rows, columns=columns, dtype=object), key)
    return failures


def _refuse_to_replace(jobs: Sequence[Job], out: Path) -> None:
    for job in jobs:
        if job.name.lower() == PACK:
            raise ValueError(f"a notebook called {PACK} would replace the course pack; rename it")
        if job.source.resolve().parent == out.resolve():
            raise ValueError(f"--out {out} holds {job.source.name} itself; choose another folder")


def publish(
    runs: Sequence[Run], out: Path, style: pdf.Style, failed: Path | None = None
) -> list[str]:
    """Write the lessons that succeeded, and the pack if all did. The rest go under ``failed``."""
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
        return folder.keep_failures(runs, failed or out)


def without_solutions(notebook: NotebookNode) -> NotebookNode:
    """The students' copy. An exercise whose solution has answers gets a cell that checks them."""
    result: NotebookNode = nbformat.v4.upgrade(copy.deepcopy(notebook))
    groups, result.cells = group(result.cells), []
    key = _KEY.format(seal(_answers(notebook.cells))) if _answers(notebook.cells) else ""
    for index, cells in enumerate(groups):
        if key and role(cells[0]) != "text":
            result.cells.append(_check_cell(key, "key"))
            key = ""
        if role(cells[0]) != "solution":
            result.cells += cells
        elif answers := _answers(cells):
            result.cells.append(_check_cell(_starter(answers), str(index), "exercise"))
    ran = [cell for cell in result.cells if cell.get("execution_count")]
    for count, cell in enumerate(ran, start=1):
        for counted in (cell, *(one for one in cell.outputs if "execution_count" in one)):
            counted.execution_count = count
    return result


def _answers(cells: Sequence[NotebookNode]) -> list[Answer]:
    outputs = (one for cell in cells if role(cell) == "solution" for one in cell.get("outputs", []))
    about = (one.get("metadata", {}).get("biasvar", {}) for one in outputs)
    return [Answer(**one["answer"]) for one in about if "answer" in one]


def _starter(answers: Sequence[Answer]) -> str:
    lines = []
    for exercise in dict.fromkeys(one.exercise for one in answers):
        wanted = [" ".join(one.quantity.split()) for one in answers if one.exercise == exercise]
        lines.append(f"answer = {', '.join(['...'] * len(wanted))}  # {', '.join(wanted)}")
        lines.append(f"check({json.dumps(exercise, ensure_ascii=False)}, answer)")
    return "\n".join(lines)


def _check_cell(source: str, name: str, *more: str) -> NotebookNode:
    metadata = {"tags": ["check", *more]}
    cell: NotebookNode = nbformat.v4.new_code_cell(source, id=f"check-{name}", metadata=metadata)
    return cell


def _with_room(notebook: NotebookNode) -> NotebookNode:
    """A copy with a cell for code and one for words after each exercise."""
    result = copy.deepcopy(notebook)
    groups, result.cells = group(result.cells), []
    for index, cells in enumerate(groups):
        result.cells += cells
        if role(cells[0]) == "exercise":
            if "check" not in tags(cells[-1]):
                result.cells.append(nbformat.v4.new_code_cell("", id=f"your-code-{index}"))
            words = nbformat.v4.new_markdown_cell("*Your answer:*", id=f"your-answer-{index}")
            result.cells.append(words)
    return result
