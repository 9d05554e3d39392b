"""A document's Markdown as HTML with MathML, or as Typst, by one call of pandoc."""

import json
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pypandoc

from biasvar.report.document import Document, Prose

TEMPLATES = Path(__file__).parent / "templates"

_CODE_OR_FORMULA = re.compile(
    r"(?P<ticks>(?<!\\)`+).*?(?P=ticks)"
    r"|(?<!\\)\$\$(?P<inner>.+?)\$\$"
    r"|(?P<bare>^\\begin\{(?P<name>[a-z]+\*?)\}.+?\\end\{(?P=name)\})",
    re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True)
class Converted:
    title: str
    summary: str
    """The first paragraph, in the target format."""
    headings: list[dict[str, str]]
    """The ``id`` and ``text`` of each second-level heading."""
    markup: dict[Prose, str]


def convert(
    document: Document, to: Literal["html", "typst"], links: Mapping[str, str]
) -> Converted:
    """``links`` maps a notebook's name to its address. A link to any other becomes plain text."""
    blocks = [block for block in document.blocks() if isinstance(block, Prose)]
    # Without a last line break, pandoc leaves a table's last row out of the table.
    sources = [_one_line_formulas(block.markdown) + "\n" for block in blocks]
    request = {"to": to, "links": links, "sources": sources}
    done = subprocess.run(
        [pypandoc.get_pandoc_path(), "lua", str(TEMPLATES / "prose.lua")],
        input=json.dumps(request),
        capture_output=True,
        encoding="utf-8",
    )
    # Pandoc only warns of a formula that it cannot read, and would print it as raw TeX.
    if done.returncode or (answer := json.loads(done.stdout)).get("warning"):
        cause = done.stderr if done.returncode else answer["warning"]
        raise ValueError(" ".join(cause.split()))
    markup = dict(zip(blocks, answer["markup"], strict=True))
    return Converted(
        answer["title"] or document.name, answer["summary"], answer["headings"], markup
    )


def _one_line_formulas(markdown: str) -> str:
    """Jupyter finds formulas first. CommonMark would see a list in a line that starts with +."""

    def flatten(match: re.Match[str]) -> str:
        formula = match["inner"] or match["bare"]
        return f"$${' '.join(formula.split())}$$" if formula else match[0]

    return _CODE_OR_FORMULA.sub(flatten, markdown)
