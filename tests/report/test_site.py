"""The site, in headless Chromium."""

import os
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import nbformat
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from biasvar.report.site import publish

PHONE, DESKTOP = 360, 1280


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium; set CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Open a page. The test fails on any console error, and any request that is not for a file."""
    context = browser.new_context(offline=True)
    page, trouble = context.new_page(), []
    page.set_default_timeout(120_000)
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("requestfailed", lambda request: trouble.append(request.url))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or trouble.append(r.url))

    def open_page(path, width=DESKTOP):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        page.evaluate("document.fonts.ready")
        return page

    yield open_page
    context.close()
    assert trouble == []


def check(page):
    """What must hold on every page."""
    page.evaluate("for (const one of document.querySelectorAll('details')) one.open = true")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
    assert page.evaluate("[...document.images].every(one => one.naturalWidth && one.alt)"), page.url
    assert page.locator("h1").count() == 1
    assert page.locator("merror, span.math").count() == 0
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(one => one.id)")
    assert len(ids) == len(set(ids))
    for link in map(urlsplit, page.evaluate("[...document.links].map(one => one.href)")):
        if link.scheme == "file":
            target = Path(url2pathname(link.path))
            assert target.is_file()
            if link.fragment:
                assert f'id="{unquote(link.fragment)}"' in target.read_text("utf-8")


@pytest.fixture(scope="module")
def report(stored_runs, tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    runs = stored_runs(out / "scratch")
    assert publish(runs, out) == []
    return [out / f"{run.name}.html" for run in runs]


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_the_committed_notebooks_make_sound_pages(width, report, visit):
    check(visit(report[0].with_name("index.html"), width))
    for path in report:
        page = visit(path, width)
        check(page)
        assert page.locator("figure img").count() > 0, path.name
        assert "Data:" in page.inner_text(".settings"), path.name
        prose = " ".join(page.locator("main :is(p, li, h2, h3)").all_inner_texts())
        assert "$" not in prose, path.name
        assert "\\" not in prose, path.name


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_wide_tables_and_long_words_stay_on_the_page(width, site, visit):
    for path in site.out.glob("*.html"):
        check(visit(path, width))


def test_maths_is_typeset_in_the_bundled_font(site, visit):
    page = visit(site.out / "41_lesson.html")
    assert page.evaluate("[...document.fonts].map(font => font.status)") == ["loaded"]
    above, below = (part.bounding_box() for part in page.locator("mfrac > *").all())
    assert above["y"] + above["height"] < below["y"]
    assert page.locator("math[display=block] mtr").count() == 2


def test_a_users_text_is_shown_as_typed(site, lesson, visit):
    page = visit(site.out / "41_lesson.html")
    paragraphs, cells = (page.locator(tag).all_inner_texts() for tag in ("main p", "td"))
    for name in lesson.awkward:
        assert f"{name} in prose." in paragraphs
        assert name in cells
    assert page.locator("figcaption").first.inner_text() == f"Figure 41.1. Caption {site.label}"
    assert page.locator("figure img").first.get_attribute("alt") == f"Alt {site.label}"
    assert f"Data: {site.label}" in visit(site.out / "index.html").inner_text("main")


def test_a_page_shows_the_values_in_force_once(site, visit):
    page = visit(site.out / "41_lesson.html")
    shown = page.locator(".settings dt").all_inner_texts()[1:]
    assert shown == ["degrees = [2, 4, 9] changed", "noise = 0.5", "seed = 7 changed"]
    words = page.inner_text("main")
    assert words.count("seed =") == 1
    draw = np.random.default_rng(7).integers(10**5, 10**6)
    assert f"The draw is {draw}, for degrees [2, 4, 9]." in words


def test_links_lead_from_page_to_page_and_to_the_files(site, visit):
    page = visit(site.out / "index.html")
    page.click("text=A small lesson")
    assert page.locator("main a", has_text="a missing one").count() == 0
    assert "a missing one" in page.inner_text("main")
    for link, title in [
        ("main p a:text-is('the other')", "42 The other"),
        ("[rel=prev]", "41 A small lesson"),
        ("[rel=next]", "42 The other"),
        (".contents a:has-text('small')", "41 A small lesson"),
    ]:
        with page.expect_navigation():
            page.click(link)
        assert page.inner_text("h1") == title
    table = site.out / page.locator("figcaption a").first.get_attribute("href")
    assert list(pd.read_csv(table)) == ["R&D <2y", "share"]
    notebook = nbformat.read(site.out / page.get_attribute("header a[download]", "href"), 4)
    assert notebook.metadata.papermill.parameters.seed == 7


def test_code_and_answers_fold_away(site, visit):
    page = visit(site.out / "41_lesson.html")
    code, answer = page.locator(".code pre").first, page.get_by_text("Hidden prose.")
    assert (code.is_visible(), answer.is_visible()) == (True, False)
    assert "page.say" not in code.inner_text()
    page.locator("text=The whole cell").first.click()
    assert "page.say" in page.locator(".code").first.inner_text()
    page.click("text=Hide code")
    page.locator(".solution > summary").first.click()
    assert (code.is_visible(), answer.is_visible()) == (False, True)


def test_a_notebook_that_is_not_ours_makes_a_page_too(write_notebook, launch, visit, tmp_path):
    path = write_notebook(
        tmp_path / "my notes #1.ipynb",
        "## Top\n\n![a logo](https://example.invalid/a.png)\n\n```\nnever closed",
        "## Top\n\n\\begin{align}\na &= b\n\\end{align}",
        "import pandas as pd\npd.DataFrame({'a<b': [1, 2]})",
        "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2]);",
    )
    assert "Wrote 1" in launch("report", path, "--out", "out", cwd=tmp_path).communicate()[0]
    page = visit(tmp_path / "out" / "my notes #1.html")
    check(page)
    assert page.locator("th").all_inner_texts() == ["", "a<b"]
    assert [page.locator(tag).count() for tag in ("img", "math", "h2")] == [1, 1, 2]
