"""Slides: for each notebook a page that needs no network, and a PDF."""

import base64
import mimetypes
import tempfile
from collections.abc import Sequence
from pathlib import Path

import jinja2
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from biasvar.report import folder, pdf, prose, vega
from biasvar.report.document import Picture
from biasvar.report.execution import Run, execute
from biasvar.report.lecture import Lecture, lecture
from biasvar.report.selection import Job

_ASSETS = ("slides.css", "slides.js", "moving.css", "moving.js", "STIXTwoMath.woff2", "OFL.txt")


def build(jobs: Sequence[Job], out: Path, course: str, workers: int = -1) -> list[str]:
    """Run ``jobs``, write their slides to ``out``, and describe those that failed."""
    with folder.scratch(out) as scratch:
        return publish(execute(jobs, scratch, workers, vector=True), out, course)


def publish(runs: Sequence[Run], out: Path, course: str) -> list[str]:
    """The names end in ``-slides``, so that they replace no page or handout in the same folder."""
    files: dict[str, bytes | str] = {}
    for run in (run for run in runs if not run.failure):
        talk = lecture(run.name, run.notebook)
        try:
            page, printed = _html(talk, course), _pdf(talk, course, run.folder)
        except ValueError as error:
            run.failure = f"in its Markdown:\n  {error}"
            continue
        files |= {f"{run.name}-slides.html": page, f"{run.name}-slides.pdf": printed}
        for name in _ASSETS:
            files[f"assets/{name}"] = (Path(__file__).parent / "assets" / name).read_bytes()
        if _moves(talk):
            files["assets/vega.js"] = vega.script()
    with folder.lock(out):
        for name, content in files.items():
            folder.write(out / name, content)
        return folder.keep_failures(runs, out)


def _moves(talk: Lecture) -> bool:
    return any(isinstance(one.exhibit, Picture) and one.exhibit.moving for one in talk.slides)


def _html(talk: Lecture, course: str) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(prose.TEMPLATES), autoescape=True, trim_blocks=True
    )
    templates.filters["python"] = lambda c: highlight(c, PythonLexer(), HtmlFormatter(nowrap=True))
    templates.filters["address"] = _address
    converted = prose.convert(talk.document, "html", {})
    page = templates.get_template("slides.html")
    return page.render(talk=talk, prose=converted, course=course, moves=_moves(talk))


def _address(picture: Picture) -> str:
    kind, _ = mimetypes.guess_type(picture.file)
    return f"data:{kind};base64,{base64.b64encode(picture.content).decode()}"


def _pdf(talk: Lecture, course: str, home: Path) -> bytes:
    converted = prose.convert(talk.document, "typst", {})
    with tempfile.TemporaryDirectory(dir=home) as temporary:
        root = Path(temporary)
        slides = [
            {
                "heading": converted.markup[one.heading],
                "point": converted.markup[one.point].strip(),
                "exhibit": one.exhibit and pdf.entry(one.exhibit, home / "figures", root),
            }
            for one in talk.slides
        ]
        changed = [f"{one.name} = {one.value}" for one in talk.document.settings if one.changed]
        about = {"course": course, "title": converted.title, "changed": changed}
        return pdf.fill("slides.typ", about | {"slides": slides}, root)
