"""The site: a page per executed notebook, and an index. It loads nothing from the network."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import nbformat

from biasvar._common.outputs import Content, Outputs
from biasvar.report import (
    exploring,
    failures,
    glossary,
    output_metadata,
    portable,
    prose,
    search,
    students,
    web,
)
from biasvar.report.document import Document, Picture, document
from biasvar.report.execution import NotebookRun, execute, scratch
from biasvar.report.selection import Job, read

_STUDY = "study.json"
"""Says which study a page shows, so that its dots lead only to an explorer of the same."""


@dataclass(frozen=True)
class _WebPage:
    document: Document
    prose: prose.Converted
    address: str
    files: str
    """The address of the folder with its notebook, figures and tables."""
    tables: list[str]
    dots: dict[str, Any]


def build(jobs: Sequence[Job], out: Path, workers: int = -1, solutions: bool = True) -> list[str]:
    """Run ``jobs``, add their pages to the site in ``out``, and describe those that failed."""
    for name in {job.name.lower() for job in jobs} & {"index", exploring.NAME, glossary.NAME}:
        raise ValueError(f"a notebook called {name} would replace the site's {name}; rename it")
    _check(_site(out, solutions), [job.name for job in jobs])
    with scratch() as folder:
        runs = execute(jobs, folder, workers, "svg")
        print("Writing the pages", file=sys.stderr)
        return publish(runs, out, solutions, workers)


def publish(
    runs: Sequence[NotebookRun], out: Path, solutions: bool = True, workers: int = -1
) -> list[str]:
    """Replace the pages of the runs that succeeded. Every other page keeps its content."""
    files: dict[str, Content] = {}
    clear, messages = [], []
    ran = [run for run in runs if not run.failure]
    try:
        explorer = exploring.prepare(ran, workers)
    except ValueError as error:
        explorer, messages = {}, [f"The pages were written, but the explorer failed: {error}"]
    site = _site(out, solutions)
    links = _links([*_names(site), *(run.name for run in ran)])
    for run in ran:
        try:
            files |= _files(run, solutions, links)
            clear.append(f"files/{run.name}")
        except ValueError as error:
            run.failure = f"in its Markdown:\n  {error}"
    if files:
        if explorer:
            files |= explorer
            clear.append(exploring.NAME)
        with site.lock:
            site.write(files, clear)
            site.write(_pages(site))
    return failures.describe(runs) + messages


def _site(out: Path, solutions: bool) -> Outputs:
    return Outputs(out, "report", "teacher" if solutions else "students")


def _check(site: Outputs, names: Sequence[str]) -> None:
    assets = [*(asset.name for asset in web.ASSETS.iterdir()), "vega.js", "search-index.js"]
    site.check(
        "index.html",
        exploring.NAME,
        f"{exploring.NAME}.html",
        glossary.ADDRESS,
        *(f"{name}.html" for name in (*names, *_names(site))),
        *(f"files/{name}" for name in names),
        *(f"files/{name}/{name}.ipynb" for name in _names(site)),
        *(f"assets/{name}" for name in assets),
    )
    if site.audience == "students":
        students.check_folder(site.folder)


def _names(site: Outputs) -> list[str]:
    """Of the notebooks that the site holds."""
    return [Path(file).stem for file in site.written("files") if file.endswith(".ipynb")]


def _links(names: Sequence[str]) -> dict[str, str]:
    return {name: quote(f"{name}.html") for name in names}


def _files(run: NotebookRun, solutions: bool, links: Mapping[str, str]) -> dict[str, Content]:
    """The notebook, and what its cells show or state that they saved."""
    notebook = portable.notebook(run)
    if not solutions:
        notebook = students.without_solutions(notebook)
    content = document(run.name, notebook)
    # Find a fault now, while the earlier page is still there.
    prose.convert(content, "html", links)
    saved = [
        name for name in (*output_metadata.files(notebook), _STUDY) if (run.folder / name).exists()
    ]
    files = {name: portable.file(run, name) for name in saved}
    files |= {f"figures/{b.file}": b.content for b in content.blocks() if isinstance(b, Picture)}
    files[f"{run.name}.ipynb"] = f"{nbformat.writes(notebook)}\n".encode()
    return {f"files/{run.name}/{name}": one for name, one in files.items()}


def _pages(site: Outputs) -> dict[str, Content]:
    """Every page, since a new one changes the contents and the links of the others."""
    links = _links(_names(site))
    explorer = exploring.read_catalogue(site.folder)

    def page_of(name: str) -> _WebPage:
        home = f"files/{name}"
        notebook = read(site.folder / home / f"{name}.ipynb")
        content = document(name, notebook)
        tables = [Path(file).stem for file in site.written(f"{home}/tables")]
        dots = exploring.dots(site.folder / home, explorer)
        converted = prose.convert(content, "html", links)
        return _WebPage(content, converted, links[name], quote(home), tables, dots)

    pages = [page_of(name) for name in links]
    templates = web.templates()
    templates.globals.update(explorer=explorer, pages=pages)
    files: dict[str, Content] = {f"assets/{one.name}": one for one in web.ASSETS.iterdir()}
    if any(page.document.moves for page in pages):
        files["assets/vega.js"] = web.vega()
    entries = []
    for page in pages:
        files[f"{page.document.name}.html"] = templates.get_template("page.html").render(page=page)
        entries += search.sections(page.document, page.prose, page.address)
    if explorer:
        files[f"{exploring.NAME}.html"] = templates.get_template("explorer.html").render()
        entries += exploring.entries(explorer)
    terms = glossary.convert(links)
    files[glossary.ADDRESS] = templates.get_template("glossary.html").render(glossary=terms)
    entries += glossary.entries(terms)
    files["assets/search-index.js"] = search.script(entries)
    files["index.html"] = templates.get_template("index.html").render()
    return files
