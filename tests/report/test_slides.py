"""Lectures: what goes on a slide, and the slides in headless Chromium and as a PDF."""

import re

import nbformat
import numpy as np
import pytest
from pypdf import PdfReader

from biasvar.report.lecture import lecture
from biasvar.report.slides import publish

PROSE = """\
# Title

One. Two is **bold**.

## Topic

An aside on $a. B$ that only the speaker needs.

The whole area of a circle is

$$
A = \\pi r^2,

$$

where $r$ is the radius. It is positive.

Filler FILLER. **First claim. Second claim.** More filler.

```
code = x**2

more = y**2
```

| a | b |
|---|---|
| 1 | 2 |""".replace("FILLER", "word " * 60)

SPILLS = """[...document.querySelectorAll(".body")]
  .filter(one => one.scrollHeight > one.clientHeight + 1 || one.scrollWidth > one.clientWidth + 1)
  .map(one => one.parentNode.id)"""


def test_a_slide_takes_the_point_and_the_notes_take_the_rest():
    cells = [
        nbformat.v4.new_markdown_cell(PROSE),
        nbformat.v4.new_markdown_cell("**Left out.**", metadata={"tags": ["no-slide"]}),
        nbformat.v4.new_code_cell("unseen = 1"),
        nbformat.v4.new_code_cell("seen = 1", metadata={"tags": ["slide"]}),
    ]
    *words, code = lecture("45_plain", nbformat.v4.new_notebook(cells=cells)).slides
    assert [" ".join(one.point.markdown.split()) for one in words] == [
        "- One. - Two is **bold**.",
        r"The whole area of a circle is $$ A = \pi r^2, $$ where $r$ is the radius.",
        "**First claim. Second claim.**",
        "| a | b | |---|---| | 1 | 2 |",
    ]
    assert re.search("only the speaker.*It is positive", words[1].notes.markdown, re.DOTALL)
    assert "More filler" in words[2].notes.markdown
    assert (code.heading.markdown, code.exhibit.short) == ("Topic", "seen = 1")


@pytest.fixture(scope="module")
def course(stored_runs, tmp_path_factory):
    out = tmp_path_factory.mktemp("slides")
    assert publish(stored_runs(out / "scratch")[:5], out, "Course") == []
    return sorted(out.glob("*.html"))


@pytest.mark.parametrize("number", range(5))
def test_every_slide_of_the_course_fits_and_is_a_page_of_the_pdf(number, course, visit):
    page = visit(course[number])
    if page.locator("script.moving").count():
        page.wait_for_selector("div.moving")
    assert page.evaluate(SPILLS) == []
    assert page.evaluate("[...document.images].every(one => one.naturalWidth && one.alt)")
    for point in page.locator(".point").all_inner_texts():
        assert not re.search(r"\*\*|\\|\$|\| |Exercise \d\.|Answer,", point)
        assert len(re.findall("[a-z]{2,}", point)) < 90
    pages = PdfReader(course[number].with_suffix(".pdf")).pages
    headings = page.locator("h1, .heading").all_inner_texts()
    assert len(pages) == len(headings) > 10
    for printed, heading in zip(pages, headings, strict=True):
        assert heading in " ".join(printed.extract_text().split())


def test_a_lecturer_needs_only_the_keyboard(course, visit):
    page = visit(course[0])
    slider = page.get_by_role("slider", name="degree")
    slider.wait_for()
    with page.expect_popup() as opened:
        page.keyboard.press("n")
    for key in ("ArrowRight", "Space"):
        page.keyboard.press(key)
    assert page.url.endswith("#3")
    slider.focus()
    page.keyboard.press("End")
    assert "variance 0.2622" in page.inner_text(".reading")
    assert page.url.endswith("#3")
    page.keyboard.press("PageDown")
    assert abs(page.locator("[id='4']").bounding_box()["y"]) < 1
    assert "stack their predictions" in opened.value.inner_text("body")
    assert "stack their predictions" not in page.inner_text("body")
    opened.value.keyboard.press("Home")
    assert page.url.endswith("#1")


def test_a_dark_phone_gets_a_page_to_scroll(course, visit):
    page = visit(course[3], 360)
    page.emulate_media(color_scheme="dark")
    page.wait_for_selector("div.moving")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    style = page.evaluate("({...getComputedStyle(document.body)})")
    assert style["fontSize"] == "16px"
    assert max(map(int, re.findall(r"\d+", style["backgroundColor"]))) < 50


def test_the_command_takes_parameters_and_keeps_text_as_text(
    lesson, launch, visit, pdf_text, tmp_path
):
    label, title = " ".join(lesson.awkward[:4]), " ".join(lesson.awkward[2:4])
    values = ["-p", "label", label, "-p", "seed", 7, "-p", "rounds", 0, "--title", title]
    run = launch("slides", lesson.path, lesson.other, *values, cwd=tmp_path)
    printed, out = run.communicate()[0], tmp_path / "build" / "slides"
    assert (run.returncode, "no rounds" in printed, "Wrote 1" in printed) == (1, True, True)
    page = visit(out / "41_lesson-slides.html")
    assert str(np.random.default_rng(7).integers(10**5, 10**6)) in page.content()
    assert "Hidden" not in page.content()
    for shown in (page.inner_text("body"), pdf_text(out / "41_lesson-slides.pdf")):
        for typed in (title, f"Names {label}", "seed = 7", *lesson.awkward):
            assert typed in shown
