"""Documents as a PDF. Typst gets them as JSON, so that a user's text is never read as markup."""

import json
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import matplotlib
import typst

from biasvar.report import prose
from biasvar.report.document import Block, Document, Picture, Prose

PAPERS = {"a4": "a4", "letter": "us-letter"}


@dataclass(frozen=True)
class Style:
    course: str
    paper: str
    code: bool
    solutions: bool

    def __post_init__(self) -> None:
        if self.paper not in PAPERS:
            raise ValueError(f"the paper must be a4 or letter, not {self.paper!r}")


@dataclass(frozen=True)
class Lesson:
    document: Document
    figures: Path
    """Holds the vector versions of its figures."""


def typeset(lessons: Sequence[Lesson], style: Style, scratch: Path, pack: bool) -> bytes:
    """One lesson, or with ``pack`` several behind a title page with their contents."""
    links = {one.document.name: f"#lesson-{i}" for i, one in enumerate(lessons)} if pack else {}
    with tempfile.TemporaryDirectory(dir=scratch) as temporary:
        root = Path(temporary)
        course = asdict(style) | {"paper": PAPERS[style.paper], "pack": pack}
        course["lessons"] = [_lesson(lesson, style, links, root) for lesson in lessons]
        return fill("handout.typ", course, root)


def fill(template: str, data: Mapping[str, Any], root: Path) -> bytes:
    """Compile ``template`` in the folder ``root``, where it finds ``data`` as ``course.json``."""
    (root / "course.json").write_text(json.dumps(data), "utf-8")
    main = shutil.copy(prose.TEMPLATES / template, root)
    # Matplotlib's DejaVu has the symbols that Typst's own fonts lack.
    fonts = Path(matplotlib.get_data_path(), "fonts", "ttf")
    try:
        return typst.compile(str(main), font_paths=[str(fonts)])
    except typst.TypstError as error:
        raise ValueError(f"Typst cannot set it: {error}") from None


def entry(block: Block, figures: Path, root: Path) -> dict[str, Any]:
    """``block`` for a template. A picture goes under ``root``, as a vector if there is one."""
    if not isinstance(block, Picture):
        return asdict(block)
    vector = (figures / block.file).with_suffix(".pdf")
    file = Path(tempfile.mkdtemp(dir=root), vector.name if vector.exists() else block.file)
    file.write_bytes(vector.read_bytes() if vector.exists() else block.content)
    place = file.relative_to(root).as_posix()
    return vars(block) | {"content": None, "moving": None, "file": place}


def _lesson(lesson: Lesson, style: Style, links: dict[str, str], root: Path) -> dict[str, Any]:
    converted = prose.convert(lesson.document, "typst", links)

    def any_entry(block: Block) -> dict[str, Any]:
        if isinstance(block, Prose):
            return {"kind": block.kind, "markup": converted.markup[block]}
        return entry(block, lesson.figures, root)

    parts = []
    for part in lesson.document.parts:
        # Code in an exercise belongs to the question.
        code = style.code or part.role == "exercise"
        blocks = [any_entry(block) for block in part.blocks if code or block.kind != "code"]
        parts.append({"role": part.role, "blocks": blocks})
    document = lesson.document
    return {
        "number": document.number,
        "title": converted.title,
        "data": document.data,
        "parts": parts,
    }
