"""The site: a page per executed notebook, and an index. It loads nothing from the network."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import jinja2
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from biasvar.report import folder, prose, search, students, vega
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
    """The figures that have a PDF."""


def build(jobs: Sequence[Job], out: Path, workers: int = -1, solutions: bool = True) -> list[str]:
    """Run ``jobs``, add their pages to the site in ``out``, and describe those that failed."""
    if any(job.name.lower() == "index" for job in jobs):
        raise ValueError("a notebook called index would replace the site's index; rename it")
    students.check_folder(out, solutions)
    with folder.scratch(out) as scratch:
        return publish(execute(jobs, scratch, workers, vector=True), out, solutions)


def publish(runs: Sequence[Run], out: Path, solutions: bool = True) -> list[str]:
    """Replace the pages of the runs that succeeded. Every other page keeps its content."""
    for run in runs:
        if not solutions:
            students.withhold_solutions(run)
        if not run.failure:
            _prepare(run)
    good = [run for run in runs if not run.failure]
    with folder.lock(out):
        students.check_folder(out, solutions)
        if not solutions:
            (out / students.MARKER).touch()
        for run in good:
            home = out / "files" / run.name
            home.parent.mkdir(exist_ok=True)
            if home.exists():
                home.rename(run.folder.with_name(f".old-{run.name}"))
            run.folder.rename(home)
        if good:
            _write_pages(out)
        return folder.keep_failures(runs, out)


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
    pages = []
    for path in notebooks:
        content = document(path.stem, read(path))
        tables = sorted(table.stem for table in path.parent.glob("tables/*.csv"))
        vectors = [figure.stem for figure in path.parent.glob("figures/*.pdf")]
        converted = prose.convert(content, "html", links)
        files = quote(f"files/{path.stem}")
        pages.append(_Page(content, converted, links[path.stem], files, tables, vectors))

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(prose.TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    lexer, formatter = PythonLexer(), HtmlFormatter(nowrap=True)
    templates.filters["python"] = lambda source: highlight(source, lexer, formatter)
    for asset in _ASSETS.iterdir():
        folder.write(out / "assets" / asset.name, asset.read_bytes())
    if any(page.document.moves for page in pages):
        folder.write(out / "assets" / "vega.js", vega.script())
    entries = []
    for page in pages:
        html = templates.get_template("page.html").render(page=page, pages=pages)
        folder.write(out / f"{page.document.name}.html", html)
        entries += search.sections(html, page.address)
    folder.write(out / "assets" / "search-index.js", search.script(entries))
    folder.write(out / "index.html", templates.get_template("index.html").render(pages=pages))
