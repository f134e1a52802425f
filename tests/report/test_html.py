import re
import shutil

import numpy as np
import pytest

import mcdiag
from mcdiag.report import methods
from tests.plots.helpers import chains, with_stats

HOSTILE = "</script><img src=x onerror=alert(1)>`<b>`"


@pytest.fixture(scope="module")
def audit():
    draws = chains(10_000, draws=100, phi=0)
    shifted = chains(draws=100, seed=1)[..., 0] + np.c_[[0, 0, 1.5, 0]]
    return mcdiag.audit({"theta": draws, HOSTILE: shifted, "fixed": np.ones((4, 100))})


@pytest.fixture(scope="module")
def report(audit, tmp_path_factory):
    audit.to_html(path := tmp_path_factory.mktemp("report") / "run.html")
    return path


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on the PATH to open the report in")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def tab(browser, report):
    """The report in a browser, which must see no error, dialog or request."""
    tab, trouble = browser.new_page(), []
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, lambda what: trouble.append(what))
    tab.on("request", lambda r: r.url == report.as_uri() or trouble.append(r.url))
    tab.goto(report.as_uri())
    yield tab
    tab.close()
    assert trouble == []


def column(tab, number):
    return tab.locator(f"tbody td:nth-child({number})").all_inner_texts()


def test_ten_thousand_scalars_stay_small(report):
    assert report.stat().st_size < 5e6


def test_the_table_sorts_searches_and_turns_pages(tab, audit):
    assert column(tab, 1)[0] == HOSTILE
    tab.get_by_role("button", name="ess_bulk").click()
    assert column(tab, 1)[0] == audit.summary["ess_bulk"].idxmin()
    tab.get_by_role("button", name="ess_bulk").click()
    sizes = [int(cell) for cell in column(tab, 9)]
    assert sizes == audit.summary["ess_bulk"].nlargest(25).round().tolist()

    tab.get_by_role("button", name="scalar", exact=True).click()
    tab.click("#next")
    assert column(tab, 1)[:2] == ["theta[25]", "theta[26]"]
    tab.fill("#search", "THETA[999")
    assert column(tab, 1) == ["theta[999]", *(f"theta[999{digit}]" for digit in range(10))]
    tab.fill("#search", "no such name")
    assert tab.inner_text("#position") == "Nothing matches"


def test_a_hostile_name_stays_text_and_every_picture_loads(tab):
    assert HOSTILE in tab.inner_text("#findings")
    assert tab.locator("img:not(figure > img), article b").count() == 0
    assert tab.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert tab.locator("article").first.locator("img").count() == 1


def test_a_phone_shows_the_verdict_and_its_cause_without_scrolling(tab, audit):
    tab.set_viewport_size({"width": 360, "height": 700})
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    assert tab.inner_text("#verdict") == audit.verdict.upper()
    assert audit.findings[0].title in tab.inner_text("h1")
    assert tab.locator("article h2").first.bounding_box()["y"] < 500


def test_in_print_the_table_fits_the_page(tab):
    tab.set_viewport_size({"width": 672, "height": 1000})  # A4 within the margins
    tab.emulate_media(media="print")
    assert tab.evaluate("document.documentElement.scrollWidth") == 672
    assert not tab.is_visible("#search")


def test_the_card_is_compact_and_inert(audit):
    card = audit._repr_html_()
    assert audit.findings[0].title in card
    assert len(card) < 10_000
    assert set(re.findall(r"<(\w+)", card)) <= {"div", "span", "details", "summary", "code", "b"}
    assert "&lt;/script&gt;" in card


def test_the_methods_paragraph_is_true_to_a_healthy_run():
    draws = chains(3, draws=1000)
    audit = mcdiag.audit(with_stats(draws, diverging=draws[..., 0] > 9), burn_in=100)
    text = methods.paragraph(audit)
    assert "4 chains of 900 draws, after discarding the first 100 of each" in text
    rhat, bulk = re.search(r"at most ([\d.]+\d),.* at least ([\d,]+) and", text).groups()
    assert 0 <= float(rhat) - audit.summary["rhat"].max() < 0.001
    assert 0 <= audit.summary["ess_bulk"].min() - int(bulk.replace(",", "")) < 1
    assert "none diverged" in text
    assert "found no problem" in text
    assert "did not search for modes" in text


def test_the_methods_paragraph_owns_up(audit):
    text = methods.paragraph(audit)
    assert audit.findings[0].title.lower() in text
    assert "no problem" not in text
    assert "undefined for 1 scalar" in text
    assert "checks for stuck" in methods.paragraph(mcdiag.audit(chains(), ignore="stuck"))


def test_a_run_with_nothing_to_measure_still_has_a_report():
    page = mcdiag.audit(np.full((2, 3), np.nan)).to_html()
    assert "Some draws are NaN or infinite" in page
    assert "at most" not in page
