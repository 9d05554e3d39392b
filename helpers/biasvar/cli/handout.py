"""``biasvar handout``."""

from pathlib import Path
from typing import Annotated

from typer import Option

from biasvar.cli._notebooks import Files, Notebooks, Pairs, Workers, jobs


def handout(
    notebooks: Notebooks = None,
    pairs: Pairs = None,
    files: Files = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Where the files go.",
            show_default="build/handouts, or build/solutions",
        ),
    ] = None,
    solutions: Annotated[bool, Option("--solutions", help="The teacher's version.")] = False,
    title: Annotated[str, Option(help="The course's title, on every page.")] = "Bias and variance",
    paper: Annotated[str, Option(metavar="a4|letter", help="The paper size.")] = "a4",
    code: Annotated[bool, Option(help="Whether the PDFs show the code.")] = True,
    workers: Workers = -1,
) -> None:
    """Write a PDF and a notebook per lesson, and a course pack."""
    from biasvar.report.handout import build
    from biasvar.report.pdf import Style

    style = Style(title, paper.lower(), code, solutions)
    # Apart by default, so that sharing the students' folder gives no answer away.
    out = (out or Path("build", "solutions" if solutions else "handouts")).expanduser()
    chosen = jobs(notebooks, pairs, files)
    if failures := build(chosen, out, style, workers):
        done = f"Wrote {len(chosen) - len(failures)} handout(s) to {out}, and no course pack"
        raise ValueError("\n".join([*failures, done]))
    print(f"Wrote {len(chosen)} handout(s) and a course pack to {out}")
