"""The site: a page per executed notebook, and an index. It loads nothing from the network."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from biasvar.report import exploring, folder, prose, search, students, vega
from biasvar.report.document import Document, Picture, document
from biasvar.report.execution import Run, execute
from biasvar.report.selection import Job, read

_ASSETS = Path(__file__).parent / "assets"


@dataclass(frozen=True)
class _Page:
    document: Document
    prose: prose.Converted
    address: str
    files: str
    """The address of the folder with its notebook, figures and tables."""
    tables: list[str]
    vectors: list[str]
    """The figures that have an SVG."""
    dots: dict[str, Any]


def build(jobs: Sequence[Job], out: Path, workers: int = -1, solutions: bool = True) -> list[str]:
    """Run ``jobs``, add their pages to the site in ``out``, and describe those that failed."""
    for name in {job.name.lower() for job in jobs} & {"index", exploring.NAME}:
        raise ValueError(f"a notebook called {name} would replace the site's {name}; rename it")
    students.check_folder(out, solutions)
    with folder.scratch(out) as scratch:
        runs = execute(jobs, scratch, workers, "svg", partial(exploring.prepare_early, workers))
        return publish(runs, out, solutions, workers)


def publish(runs: Sequence[Run], out: Path, solutions: bool = True, workers: int = -1) -> list[str]:
    """Replace the pages of the runs that succeeded. Every other page keeps its content."""
    for run in runs:
        if not solutions:
            students.withhold_solutions(run)
        if not run.failure:
            _prepare(run)
    good = [run for run in runs if not run.failure]
    try:
        explorer, failures = exploring.prepare(good, workers), []
    except ValueError as error:
        explorer, failures = None, [f"The pages were written, but the explorer failed: {error}"]
    with folder.lock(out):
        students.check_folder(out, solutions)
        if not solutions:
            (out / students.MARKER).touch()
        for run in good:
            folder.move(run.folder, out / "files" / run.name)
        if explorer:
            folder.move(explorer, out / exploring.NAME)
        if good:
            _write_pages(out)
        return folder.keep_failures(runs, out) + failures


def _prepare(run: Run) -> None:
    content = document(run.name, run.notebook)
    try:
        prose.convert(content, "html", {})
    except ValueError as error:
        run.failure = f"in its Markdown:\n  {error}"
    folder.write(run.folder / f"{run.name}.ipynb", run.notebook)
    for block in content.blocks():
        if isinstance(block, Picture):
            folder.write(run.folder / "figures" / block.file, block.content)


def _write_pages(out: Path) -> None:
    """Write every page, since a new one changes the contents and the links of the others."""
    notebooks = sorted(one for one in out.glob("files/*/*.ipynb") if one.stem == one.parent.name)
    links = {path.stem: quote(f"{path.stem}.html") for path in notebooks}
    pages, explorer = [], exploring.read_catalogue(out)
    for path in notebooks:
        content = document(path.stem, notebook := read(path))
        tables = sorted(table.stem for table in path.parent.glob("tables/*.csv"))
        vectors = [figure.stem for figure in path.parent.glob("figures/*.svg")]
        converted = prose.convert(content, "html", links)
        files = quote(f"files/{path.stem}")
        dots = exploring.dots(path.parent, notebook, explorer)
        pages.append(_Page(content, converted, links[path.stem], files, tables, vectors, dots))

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(prose.TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    lexer, formatter = PythonLexer(), HtmlFormatter(nowrap=True)
    templates.filters["python"] = lambda source: highlight(source, lexer, formatter)
    templates.globals["explorer"] = explorer
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    for asset in _ASSETS.iterdir():
        folder.write(out / "assets" / asset.name, asset.read_bytes())
    if any(page.document.moves for page in pages):
        folder.write(out / "assets" / "vega.js", vega.script())
    entries = []
    for page in pages:
        html = templates.get_template("page.html").render(page=page, pages=pages)
        folder.write(out / f"{page.document.name}.html", html)
        entries += search.sections(html, page.address)
    if explorer:
        folder.write(
            out / f"{exploring.NAME}.html", templates.get_template("explorer.html").render()
        )
        entries += exploring.entries(explorer)
    folder.write(out / "assets" / "search-index.js", search.script(entries))
    folder.write(out / "index.html", templates.get_template("index.html").render(pages=pages))
