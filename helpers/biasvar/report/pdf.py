"""Documents as a PDF. Typst gets them as JSON, so that a user's text is never read as markup."""

import base64
import json
import re
import shutil
import tempfile
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import matplotlib
import typst
from nbformat import NotebookNode

from biasvar.report import prose
from biasvar.report.document import Block, CodeBlock, Document, Interactive, Picture, Prose, Quiz
from biasvar.report.execution import scratch

PAPERS = {"a4": "a4", "letter": "us-letter"}
_MATPLOTLIB_LACKS = re.compile(r"Glyph (\d+) .*missing from font")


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
    folder: Path
    """Holds the files that its run saved."""


def typeset(lessons: Sequence[Lesson], style: Style, pack: bool) -> bytes:
    """One lesson, or with ``pack`` several behind a title page with their contents."""
    links = {one.document.name: f"#lesson-{i}" for i, one in enumerate(lessons)} if pack else {}
    with scratch() as root:
        course = asdict(style) | {"paper": PAPERS[style.paper], "pack": pack}
        course["lessons"] = [_lesson(lesson, style, links, root) for lesson in lessons]
        return fill("handout.typ", course, root)


def fill(template: str, data: Mapping[str, Any], root: Path) -> bytes:
    """Compile ``template`` in the folder ``root``, where it finds ``data`` as ``course.json``."""
    text = json.dumps(data, ensure_ascii=False)
    fonts = _fonts(root / "fonts")
    _require_font(_without_a_font(text, fonts))
    (root / "course.json").write_text(text, "utf-8")
    main = shutil.copy(prose.TEMPLATES / template, root)
    try:
        return typst.compile(str(main), font_paths=fonts)
    except typst.TypstError as error:
        raise ValueError(f"Typst cannot typeset this notebook: {error}") from None


def check_figures(notebook: NotebookNode) -> None:
    """Refuse figures in which Matplotlib has drawn boxes. It says so only in a warning."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    printed = "\n".join(output.get("text", "") for output in outputs)
    _require_font([chr(int(code)) for code in _MATPLOTLIB_LACKS.findall(printed)])


def convert(document: Document, links: Mapping[str, str], root: Path) -> prose.Converted:
    """The prose as Typst, with its pictures under ``root``."""
    converted = prose.convert(document, "typst", links)
    for picture in converted.pictures:
        (root / picture["file"]).write_bytes(base64.b64decode(picture["base64"]))
    return converted


def entry(block: Block, folder: Path, root: Path) -> dict[str, Any]:
    """``block`` for a template. A picture goes under ``root``, as a vector if there is one."""
    if isinstance(block, Interactive):
        raise ValueError(f"cannot print {block.what}; tag that cell remove-output to leave it out")
    if isinstance(block, CodeBlock):
        return {"kind": block.kind, "short": block.short}
    if not isinstance(block, Picture):
        return asdict(block)
    (stem,) = block.for_slides or [f"figures/{block.name}"]
    vector = f"{stem}.pdf"
    if block.for_slides or vector in block.files:
        name, content = "figure.pdf", (folder / vector).read_bytes()
    else:
        name, content = f"figure{Path(block.file).suffix}", block.content
    file = Path(tempfile.mkdtemp(dir=root), name)
    file.write_bytes(content)
    words = {"kind": block.kind, "label": block.label, "caption": block.caption, "alt": block.alt}
    return words | {"file": file.relative_to(root).as_posix()}


def _fonts(folder: Path) -> typst.Fonts:
    """The installed ones, and Matplotlib's DejaVu for the symbols that Typst's own lack."""
    folder.mkdir()
    # Not Matplotlib's whole folder, in which one font has a box for every character.
    for file in Path(matplotlib.get_data_path(), "fonts", "ttf").glob("DejaVuSans*.ttf"):
        shutil.copy(file, folder)
    return typst.Fonts(font_paths=[str(folder)])


def _without_a_font(text: str, fonts: typst.Fonts) -> list[str]:
    """Typst draws an empty box for such a character, and objects only when it writes PDF/A."""
    unusual = sorted(one for one in set(text) if not one.isascii())
    visible = [one for one in unusual if unicodedata.category(one)[0] in "LNPS"]
    probe: Any = " ".join(visible).encode()
    try:
        typst.compile(probe, font_paths=fonts, pdf_standards=["a-2b"])
    except typst.TypstError as error:
        return [one for one in visible if f'"{one}"' in error.diagnostic]
    return []


def _require_font(characters: Sequence[str]) -> None:
    if characters:
        raise ValueError(
            f"no font was found for {' '.join(dict.fromkeys(characters))}; "
            "install one that has these characters, such as a Noto font"
        )


def _quiz(quiz: Quiz, converted: prose.Converted, solutions: bool) -> dict[str, Any]:
    options = []
    for one in quiz.options:
        option: dict[str, Any] = {"letter": one.letter, "text": converted.markup[one.text]}
        if solutions:
            option |= {"right": one.right, "why": converted.markup[one.why]}
        options.append(option)
    question = converted.markup[quiz.question]
    return {"kind": quiz.kind, "number": quiz.number, "question": question, "options": options}


def _lesson(lesson: Lesson, style: Style, links: dict[str, str], root: Path) -> dict[str, Any]:
    converted = convert(lesson.document, links, root)

    def any_entry(block: Block) -> dict[str, Any]:
        if isinstance(block, Prose):
            return {"kind": block.kind, "markup": converted.markup[block]}
        if isinstance(block, Quiz):
            return _quiz(block, converted, style.solutions)
        return entry(block, lesson.folder, root)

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
