"""Slides: for each notebook a page that needs no network, and a PDF."""

import base64
import mimetypes
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from biasvar._common.outputs import Content, Outputs
from biasvar.report import excerpts, failures, pdf, portable, prose, web
from biasvar.report.document import Block, Picture, TableBlock
from biasvar.report.execution import NotebookRun, execute, scratch
from biasvar.report.lecture import Lecture, lecture
from biasvar.report.selection import Job

_ASSETS = ("slides.css", "slides.js", "moving.css", "moving.js", "STIXTwoMath.woff2", "OFL.txt")


def build(jobs: Sequence[Job], out: Path, course: str, workers: int = -1) -> list[str]:
    """Run ``jobs``, write their slides to ``out``, and describe those that failed."""
    decks = [name for job in jobs for name in _names(job.name)]
    Outputs(out, "slides").check(*decks, *(f"assets/{name}" for name in (*_ASSETS, "vega.js")))
    with scratch() as folder:
        return publish(execute(jobs, folder, workers, "slides"), out, course)


def publish(runs: Sequence[NotebookRun], out: Path, course: str) -> list[str]:
    files: dict[str, Content] = {}
    for run in (run for run in runs if not run.failure):
        try:
            pdf.check_figures(run.notebook)
            notebook = portable.notebook(run)
            talk = lecture(run.name, notebook)
            on_paper = lecture(run.name, excerpts.for_paper(notebook))
            decks = _html(talk, course, run.folder), _pdf(on_paper, course, run.folder)
        except ValueError as error:
            run.failure = f"to print:\n  {error}"
            continue
        files |= zip(_names(run.name), decks, strict=True)
        files |= {f"assets/{name}": web.ASSETS / name for name in _ASSETS}
        if _moves(talk):
            files["assets/vega.js"] = web.vega()
    if files:
        Outputs(out, "slides").write(files)
    return failures.describe(runs)


def _names(notebook: str) -> tuple[str, str]:
    """They end in ``-slides``, so that they can share a folder with pages and handouts."""
    return f"{notebook}-slides.html", f"{notebook}-slides.pdf"


def _moves(talk: Lecture) -> bool:
    return any(isinstance(one.exhibit, Picture) and one.exhibit.moving for one in talk.slides)


def _html(talk: Lecture, course: str, home: Path) -> str:
    templates = web.templates()
    templates.filters["address"] = partial(_address, home=home)
    templates.filters["caption"] = _caption
    converted = prose.convert(talk.document, "html", {})
    page = templates.get_template("slides.html")
    return page.render(talk=talk, prose=converted, course=course, moves=_moves(talk))


def _address(picture: Picture, home: Path) -> str:
    kind, content = mimetypes.guess_type(picture.file)[0], picture.content
    if picture.for_slides:
        kind, content = "image/svg+xml", (home / f"{picture.for_slides[0]}.svg").read_bytes()
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _caption(exhibit: Block | None) -> str:
    """A figure that was drawn for the slide leaves the name of its data to this line."""
    if isinstance(exhibit, Picture) and exhibit.for_slides and exhibit.data:
        return f"{exhibit.caption} Data: {'; '.join(exhibit.data)}."
    return exhibit.caption if isinstance(exhibit, Picture | TableBlock) else ""


def _pdf(talk: Lecture, course: str, home: Path) -> bytes:
    with scratch() as root:
        converted = pdf.convert(talk.document, {}, root)
        slides = [
            {
                "heading": converted.markup[one.heading],
                "section": converted.markup[one.section].strip(),
                "caption": _caption(one.exhibit),
                "point": converted.markup[one.point].strip(),
                "exhibit": one.exhibit and pdf.entry(one.exhibit, home, root),
            }
            for one in talk.slides
        ]
        changed = [f"{one.name} = {one.value}" for one in talk.document.parameters if one.changed]
        about = {"course": course, "title": converted.title, "changed": changed}
        return pdf.fill("slides.typ", about | {"slides": slides}, root)
